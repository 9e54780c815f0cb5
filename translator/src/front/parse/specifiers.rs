//! What comes before a declarator: the type that it starts from, keywords and attributes.

use super::{NameKind, Parser};
use crate::diagnostic::{Diagnostic, Result};
use crate::front::ast::{Argument, Fundamental, Qualifiers, Type, TypeKind};
use crate::front::item::{Attribute, Flags};
use crate::front::keyword::Keyword;
use crate::front::token::{Pos, Span, Symbol};

/// The words of each fundamental type, sorted, less a redundant `int` or `signed`.
const FUNDAMENTALS: &[(&str, Fundamental)] = &[
    ("", Fundamental::Int),
    ("unsigned", Fundamental::UnsignedInt),
    ("float", Fundamental::Float),
    ("double", Fundamental::Double),
    ("void", Fundamental::Void),
    ("bool", Fundamental::Bool),
    ("char", Fundamental::Char),
    ("char signed", Fundamental::SignedChar),
    ("char unsigned", Fundamental::UnsignedChar),
    ("short", Fundamental::Short),
    ("short unsigned", Fundamental::UnsignedShort),
    ("long", Fundamental::Long),
    ("long unsigned", Fundamental::UnsignedLong),
    ("long long", Fundamental::LongLong),
    ("long long unsigned", Fundamental::UnsignedLongLong),
    ("double long", Fundamental::LongDouble),
    ("wchar_t", Fundamental::WideChar),
    ("char16_t", Fundamental::Char16),
    ("char32_t", Fundamental::Char32),
    ("__int128", Fundamental::Int128),
    ("__int128 signed", Fundamental::Int128),
    ("__int128_t", Fundamental::Int128),
    ("__int128 unsigned", Fundamental::UnsignedInt128),
    ("__uint128_t", Fundamental::UnsignedInt128),
    ("__float128", Fundamental::Float128),
];

#[derive(Default)]
pub struct Specifiers {
    /// Absent before a constructor, a destructor and a conversion.
    pub ty: Option<Type>,
    pub flags: Flags,
    pub attributes: Vec<Attribute>,
    /// The class or enum that they define.
    pub defined: Option<Span>,
}

impl Qualifiers {
    pub(super) fn add(&mut self, word: &str) {
        self.is_const |= word == "const";
        self.is_volatile |= word == "volatile";
    }

    pub(super) fn apply(self, ty: Type) -> Type {
        if self == Self::default() {
            return ty;
        }
        Type { pos: ty.pos, kind: TypeKind::Qualified(self, Box::new(ty)) }
    }
}

impl Parser<'_> {
    /// specifiers: (attribute | keyword | named-type)*
    ///
    /// The first name is taken for a type without asking: callers in doubt have asked already.
    pub(super) fn specifiers(&mut self) -> Result<Specifiers> {
        let (mut specifiers, mut qualifiers) = (Specifiers::default(), Qualifiers::default());
        let (mut words, mut named, mut pos) = (Vec::new(), None, self.cursor.pos);
        loop {
            specifiers.attributes.extend(self.cursor.attributes()?);
            let has_type = named.is_some() || !words.is_empty();
            if !has_type {
                pos = self.cursor.pos;
            }
            match self.cursor.keyword() {
                Some(Keyword::Qualifier) => qualifiers.add(self.cursor.bump()),
                Some(Keyword::Specifier) => self.cursor.specifier(&mut specifiers.flags),
                Some(Keyword::Type) if named.is_none() => words.push(&**self.cursor.bump()),
                // The name was a concept's, which matters only to a parameter, and the index has it.
                _ if matches!(named, Some(TypeKind::Named(_))) && self.cursor.at_placeholder() => {
                    named = None
                }
                _ if has_type => break,
                _ => match self.named_type()? {
                    Some(kind) => named = Some(kind),
                    None => break,
                },
            }
        }
        if let Some(TypeKind::Defined(span)) = named {
            specifiers.defined = Some(span);
        }
        let kind = if words.is_empty() { named } else { Some(keyword_type(words, pos)?) };
        specifiers.ty = kind.map(|kind| qualifiers.apply(Type { pos, kind }));
        Ok(specifiers)
    }

    /// The type of `specifiers`, which have just been read and must have one.
    pub(super) fn base_type(&self, specifiers: &Specifiers) -> Result<Type> {
        specifiers.ty.clone().ok_or_else(|| self.cursor.expected("a type"))
    }

    /// named-type: class | enum | `decltype(...)` | trait | [`typename`] name
    fn named_type(&mut self) -> Result<Option<TypeKind>> {
        let kind = if self.cursor.keyword() == Some(Keyword::Tag) {
            self.tagged_type()?
        } else if self.cursor.at_type_trait() {
            let (name, arguments) = self.trait_call()?;
            TypeKind::Trait(if &*name == "typeof" { "__typeof__".into() } else { name }, arguments)
        } else if self.cursor.at("typename") || self.at_name() && !self.cursor.at("operator") {
            TypeKind::Named(self.type_name()?)
        } else if !self.cursor.eat("decltype") {
            return Ok(None);
        } else if self.cursor.ahead(1).at("auto") && self.cursor.ahead(2).at(")") {
            self.cursor.group("(")?;
            TypeKind::DecltypeAuto
        } else {
            TypeKind::Decltype(Box::new(self.enclosed("(")?))
        };
        Ok(Some(kind))
    }

    /// trait: word `(` arguments `)`
    pub(super) fn trait_call(&mut self) -> Result<(Symbol, Vec<Argument>)> {
        let name = self.cursor.bump().clone();
        let read = |this: &mut Self| this.group("(", |this| this.list(Self::argument));
        Ok((name, self.memoized(|this| &mut this.argument_lists, read)?))
    }

    /// `struct A`, or a whole definition, whose inside is the index's to read.
    fn tagged_type(&mut self) -> Result<TypeKind> {
        let start = self.cursor.pos;
        if &**self.cursor.bump() == "enum" && self.cursor.keyword() == Some(Keyword::Tag) {
            self.cursor.bump();
        }
        self.cursor.attributes()?;
        while self.cursor.keyword() == Some(Keyword::Specifier) {
            self.cursor.bump();
        }
        if !matches!(self.cursor.text(), ":" | "{") {
            let pos = self.cursor.pos;
            let name = self.type_name()?;
            let is_final =
                self.cursor.at("final") && matches!(self.cursor.ahead(1).text(), ":" | "{");
            if !is_final && !matches!(self.cursor.text(), ":" | "{") {
                return Ok(TypeKind::Elaborated(name));
            }
            self.declared.push((self.unit.tokens[pos].text.clone(), NameKind::Type));
        }
        while !self.cursor.is_done() && !self.cursor.at("{") {
            match self.cursor.text() {
                "<" => _ = self.unit.angles(&[]).list(&mut self.cursor)?,
                _ => self.cursor.skip(),
            }
        }
        self.cursor.braces()?;
        self.cursor.attributes()?;
        Ok(TypeKind::Defined(self.cursor.since(start)))
    }

    /// The one keyword or name before the `(` or `{` of a functional cast.
    pub(super) fn simple_type(&mut self) -> Result<Type> {
        let pos = self.cursor.pos;
        let kind = match self.cursor.keyword() {
            Some(Keyword::Type) => {
                let mut words = Vec::new();
                // nvcc, unlike the standard, takes `unsigned int(x)`.
                while self.cursor.keyword() == Some(Keyword::Type) {
                    words.push(&**self.cursor.bump());
                }
                keyword_type(words, pos)?
            }
            _ => self.named_type()?.ok_or_else(|| self.cursor.expected("a type"))?,
        };
        Ok(Type { pos, kind })
    }
}

/// The type that some [`Keyword::Type`]s make, in any order.
fn keyword_type(mut words: Vec<&str>, pos: Pos) -> Result<TypeKind> {
    let spelling = words.join(" ");
    if spelling == "auto" {
        return Ok(TypeKind::Auto);
    }
    words.sort_unstable();
    let is_complex = remove(&mut words, "_Complex");
    if is_complex && words.is_empty() {
        words.push("double");
    }
    if words.iter().all(|&word| matches!(word, "int" | "long" | "short" | "signed" | "unsigned")) {
        remove(&mut words, "int");
        if !words.contains(&"unsigned") {
            remove(&mut words, "signed");
        }
    }
    let key = words.join(" ");
    let Some(&(_, fundamental)) = FUNDAMENTALS.iter().find(|(words, _)| *words == key) else {
        return Err(Diagnostic::new(pos, format!("`{spelling}` is not a type")));
    };
    let kind = TypeKind::Fundamental(fundamental);
    Ok(if is_complex { TypeKind::Complex(Box::new(Type { pos, kind })) } else { kind })
}

/// Removes `word` once, and tells whether it was there.
fn remove(words: &mut Vec<&str>, word: &str) -> bool {
    words.iter().position(|&other| other == word).map(|index| words.remove(index)).is_some()
}
