//! Declarators, parameters and type-ids.

use super::specifiers::Specifiers;
use super::{NameKind, Parser};
use crate::diagnostic::{Diagnostic, Result};
use crate::front::ast::{
    Declarator, Expr, FunctionType, Fundamental, Initializer, Name, Parameter, Qualifiers,
    ReferenceKind, Type, TypeKind, Word,
};
use crate::front::cursor::{MAX_NESTING, too_deep};
use crate::front::item::{Attribute, Flags, FunctionBody, Item, ItemKind};
use crate::front::keyword::Keyword;
use crate::front::token::{Pos, Symbol};

/// What kind of declarator is due.
#[derive(Clone, Copy)]
enum Form<'i> {
    /// Without a name.
    Abstract,
    /// With or without a name.
    Parameter,
    /// With a name. Parentheses after it may hold an initialiser.
    Local,
    /// With the name that the index found.
    Indexed(&'i Item),
}

/// One step from a type to another.
enum Derivation {
    Pointer(Qualifiers),
    MemberPointer(Name, Qualifiers),
    Reference(ReferenceKind),
    Array(Option<Box<Expr>>),
    /// Its result is yet to be set.
    Function(Box<FunctionType>),
}

/// What a declarator holds.
#[derive(Default)]
struct Parts {
    name: Option<(Symbol, Pos)>,
    bindings: Vec<Symbol>,
    /// The type of `operator T`.
    conversion: Option<Type>,
    /// In the order in which they apply to the specifiers' type.
    derivations: Vec<(Pos, Derivation)>,
    is_pack: bool,
    flags: Flags,
    attributes: Vec<Attribute>,
}

impl Parts {
    fn derive(&mut self, base: Type) -> Result<Type> {
        if let Some(&(pos, _)) = self.derivations.get(MAX_NESTING) {
            return Err(too_deep(pos));
        }
        Ok(self.derivations.drain(..).fold(base, |ty, (pos, derivation)| derivation.apply(ty, pos)))
    }

    fn into_declarator(
        mut self,
        base: Type,
        specifiers: &Specifiers,
        start: Pos,
    ) -> Result<Declarator> {
        let ty = self.derive(base)?;
        let (name, pos) = self.name.unwrap_or_else(|| ("".into(), start));
        let attributes = specifiers.attributes.iter().cloned().chain(self.attributes).collect();
        let (bindings, flags) = (self.bindings, self.flags);
        Ok(Declarator { name, pos, bindings, ty, flags, attributes, initializer: None })
    }
}

impl Derivation {
    fn apply(self, ty: Type, pos: Pos) -> Type {
        let (ty, none) = (Box::new(ty), Qualifiers::default());
        let (kind, qualifiers) = match self {
            Self::Pointer(qualifiers) => (TypeKind::Pointer(ty), qualifiers),
            Self::MemberPointer(class, qualifiers) => {
                (TypeKind::MemberPointer { class, member: ty }, qualifiers)
            }
            Self::Reference(ReferenceKind::Lvalue) => (TypeKind::LvalueReference(ty), none),
            Self::Reference(ReferenceKind::Rvalue) => (TypeKind::RvalueReference(ty), none),
            Self::Array(length) => (TypeKind::Array(ty, length), none),
            Self::Function(mut function) => {
                function.result = *ty;
                (TypeKind::Function(function), none)
            }
        };
        qualifiers.apply(Type { pos, kind })
    }
}

impl FunctionType {
    /// `auto ()`
    pub(super) fn nullary(pos: Pos) -> Self {
        Self {
            result: Type { pos, kind: TypeKind::Auto },
            trailing_result: None,
            parameters: Vec::new(),
            is_variadic: false,
            qualifiers: Qualifiers::default(),
            reference: None,
            noexcept: None,
        }
    }
}

impl Parser<'_> {
    /// type-id: specifiers abstract-declarator
    pub(super) fn type_id(&mut self) -> Result<Type> {
        self.unnamed_type(|this, parts| this.declarator(Form::Abstract, parts))
    }

    /// conversion-type: specifiers pointer*
    pub(super) fn conversion_type(&mut self) -> Result<Type> {
        self.unnamed_type(|this, parts| this.pointers(Form::Abstract, parts))
    }

    /// new-type: specifiers pointer* (`[` expression `]`)*
    pub(super) fn new_type(&mut self) -> Result<Type> {
        self.unnamed_type(|this, parts| {
            this.pointers(Form::Abstract, parts)?;
            let first = parts.derivations.len();
            while this.cursor.at("[") {
                parts.derivations.push((this.cursor.pos, this.array()?));
            }
            parts.derivations[first..].reverse();
            Ok(())
        })
    }

    fn unnamed_type(&mut self, read: fn(&mut Self, &mut Parts) -> Result<()>) -> Result<Type> {
        let (specifiers, mut parts) = (self.specifiers()?, Parts::default());
        let base = self.base_type(&specifiers)?;
        read(self, &mut parts)?;
        refuse_type_attributes(specifiers.attributes.iter().chain(&parts.attributes))?;
        parts.derive(base)
    }

    /// A declarator in a function, less its initialiser. Its name is in scope from here on.
    pub(super) fn local_declarator(&mut self, specifiers: &Specifiers) -> Result<Declarator> {
        let (start, base) = (self.cursor.pos, self.base_type(specifiers)?);
        let mut parts = Parts { flags: specifiers.flags, ..Parts::default() };
        self.declarator(Form::Local, &mut parts)?;
        let declarator = parts.into_declarator(base, specifiers, start)?;
        let kind = if declarator.flags.is_typedef { NameKind::Type } else { NameKind::Value };
        self.declared.push((declarator.name.clone(), kind));
        Ok(declarator)
    }

    pub(super) fn indexed_declarator(
        &mut self,
        item: &Item,
        specifiers: &Specifiers,
    ) -> Result<Declarator> {
        let mut parts = Parts::default();
        if !item.name.is_empty() {
            self.declarator(Form::Indexed(item), &mut parts)?;
        }
        let base = match parts.conversion.take().or_else(|| specifiers.ty.clone()) {
            Some(ty) => ty,
            None => Type { pos: item.pos, kind: TypeKind::Fundamental(Fundamental::Void) },
        };
        let mut declarator = parts.into_declarator(base, specifiers, item.pos)?;
        if self.cursor.at("(") {
            declarator.initializer = Some(Initializer::Parentheses(self.call_arguments()?));
        }
        Ok(declarator)
    }

    /// declarator: pointer* [`...`] [name | `(` declarator `)` | `[` names `]`] suffix*
    fn declarator(&mut self, form: Form, parts: &mut Parts) -> Result<()> {
        self.pointers(form, parts)?;
        parts.is_pack |= matches!(form, Form::Parameter) && self.cursor.eat("...");
        let first_suffix = parts.derivations.len();
        if self.at_nested_declarator(form) {
            self.group("(", |this| this.declarator(form, parts))?;
        } else {
            self.declarator_name(form, parts)?;
        }
        let inner = parts.derivations.split_off(first_suffix);
        self.suffixes(form, parts)?;
        parts.derivations[first_suffix..].reverse();
        parts.derivations.extend(inner);
        Ok(())
    }

    /// pointer: (`*` | name `::` `*`) qualifier* | `&` | `&&`
    fn pointers(&mut self, form: Form, parts: &mut Parts) -> Result<()> {
        loop {
            self.decorations(parts)?;
            let pos = self.cursor.pos;
            let derivation = if let Some(kind) = self.reference() {
                Derivation::Reference(kind)
            } else if self.cursor.eat("*") {
                Derivation::Pointer(self.decorations(parts)?)
            } else if self.at_member_pointer(form) {
                let class = self.type_name()?;
                self.cursor.expect("::")?;
                self.cursor.expect("*")?;
                Derivation::MemberPointer(class, self.decorations(parts)?)
            } else {
                return Ok(());
            };
            parts.derivations.push((pos, derivation));
        }
    }

    fn reference(&mut self) -> Option<ReferenceKind> {
        if self.cursor.eat("&") {
            Some(ReferenceKind::Lvalue)
        } else {
            self.cursor.eat("&&").then_some(ReferenceKind::Rvalue)
        }
    }

    fn at_member_pointer(&self, form: Form) -> bool {
        let is_name = matches!(form, Form::Indexed(item) if name_start(item) == self.cursor.pos);
        !is_name && self.unit.angles(&[]).past_member_pointer(self.cursor).is_some()
    }

    /// Qualifiers, attributes and CUDA's keywords, in any order.
    fn decorations(&mut self, parts: &mut Parts) -> Result<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        loop {
            parts.attributes.extend(self.cursor.decorations(&mut parts.flags)?);
            if self.cursor.keyword() != Some(Keyword::Qualifier) {
                return Ok(qualifiers);
            }
            qualifiers.add(self.cursor.bump());
        }
    }

    /// Whether a `(` before any name holds a declarator, rather than parameters.
    fn at_nested_declarator(&mut self, form: Form) -> bool {
        let start = self.cursor;
        if !start.at("(") || matches!(form, Form::Local | Form::Indexed(_)) {
            return start.at("(");
        }
        self.cursor.bump();
        let is_nested = self.cursor.attributes().is_ok()
            && (matches!(self.cursor.text(), "*" | "&" | "&&" | "(" | "[")
                || self.at_member_pointer(form)
                || matches!(form, Form::Parameter)
                    && self.cursor.at_identifier()
                    && !self.at_type());
        self.cursor = start;
        is_nested
    }

    fn declarator_name(&mut self, form: Form, parts: &mut Parts) -> Result<()> {
        let pos = self.cursor.pos;
        match form {
            Form::Abstract => {}
            Form::Parameter if !self.cursor.at_identifier() => {}
            Form::Local if self.cursor.at("[") => {
                parts.bindings =
                    self.group("[", |this| this.list(|this| this.cursor.identifier()))?;
                if parts.bindings.is_empty() {
                    return Err(self.cursor.moved_to(pos.next()).expected("a name"));
                }
            }
            Form::Parameter | Form::Local => parts.name = Some((self.cursor.identifier()?, pos)),
            Form::Indexed(item) => {
                parts.name = Some((item.name.clone(), item.pos));
                self.cursor.pos = item.pos;
                if self.cursor.eat("~") {
                    self.cursor.bump();
                } else if let Word::Conversion(ty) = self.word()? {
                    parts.conversion = Some(*ty);
                }
                if self.cursor.at("<") {
                    self.unit.angles(&[]).list(&mut self.cursor)?;
                }
            }
        }
        Ok(())
    }

    /// suffix: `[` [expression] `]` | `(` parameters `)` ... | attribute | `asm` `(` label `)`
    ///
    /// It stops before parentheses that hold an initialiser.
    fn suffixes(&mut self, form: Form, parts: &mut Parts) -> Result<()> {
        loop {
            parts.attributes.extend(self.cursor.decorations(&mut parts.flags)?);
            let pos = self.cursor.pos;
            let derivation = match self.cursor.text() {
                "[" => self.array()?,
                "(" if self.may_be_initializer(form) => {
                    match self.attempt(|this| this.function(parts)) {
                        Ok(function) => function,
                        Err(_) if !self.at_declared_parameter() => return Ok(()),
                        Err(error) => return Err(error),
                    }
                }
                "(" => self.function(parts)?,
                "asm" => {
                    self.cursor = self.cursor.ahead(1).skipped();
                    continue;
                }
                _ => return Ok(()),
            };
            parts.derivations.push((pos, derivation));
        }
    }

    fn may_be_initializer(&self, form: Form) -> bool {
        match form {
            Form::Abstract | Form::Parameter => false,
            Form::Local => true,
            Form::Indexed(item) => {
                matches!(item.kind, ItemKind::Function(_, FunctionBody::Absent))
                    && self.unit.tokens[item.pos].text == item.name
                    && self.cursor.skipped().is_done()
            }
        }
    }

    /// `(const ...` or `(T name`, which no initialiser starts with.
    fn at_declared_parameter(&self) -> bool {
        let (first, second) = (self.cursor.ahead(1), self.cursor.ahead(2));
        first.keyword() == Some(Keyword::Qualifier)
            || first.at_identifier() && second.at_identifier()
    }

    fn array(&mut self) -> Result<Derivation> {
        if self.cursor.ahead(1).at("]") {
            self.cursor.skip();
            return Ok(Derivation::Array(None));
        }
        Ok(Derivation::Array(Some(Box::new(self.enclosed("[")?))))
    }

    /// `(` parameters `)` qualifier* [`&` | `&&`] [exceptions] [`->` type] (`override` | `final`)*
    fn function(&mut self, parts: &mut Parts) -> Result<Derivation> {
        let mut function = self.parameter_clause()?;
        function.qualifiers = self.decorations(parts)?;
        function.reference = self.reference();
        let mut start = self.cursor;
        if self.cursor.eat_exception_specification() {
            let is_throw = &**start.bump() == "throw";
            let condition = start.group("(").map_or(start.since(start.pos), |inside| inside.rest());
            function.noexcept = (!is_throw || condition.is_empty()).then_some(condition);
        }
        self.decorations(parts)?;
        self.trailing_result(&mut function)?;
        while self.cursor.eat("override") || self.cursor.eat("final") {}
        Ok(Derivation::Function(Box::new(function)))
    }

    pub(super) fn trailing_result(&mut self, function: &mut FunctionType) -> Result<()> {
        if self.cursor.eat("->") {
            function.trailing_result = Some(self.unit.angles(&[]).skip_type(&mut self.cursor)?);
        }
        Ok(())
    }

    /// `(` [parameter (`,` parameter)*] [[`,`] `...`] `)`
    pub(super) fn parameter_clause(&mut self) -> Result<FunctionType> {
        let (mut function, outer) = (FunctionType::nullary(self.cursor.pos), self.declared.len());
        let read = self.group("(", |this| {
            if this.cursor.at("void") && this.cursor.ahead(1).is_done() {
                this.cursor.bump();
            }
            let mut has_more = !this.cursor.is_done();
            while has_more && !this.cursor.at("...") {
                let mut parameter = this.parameter()?;
                // `f(int...)` has no pack to expand.
                function.is_variadic = parameter.pack.take_if(|names| names.is_empty()).is_some();
                function.parameters.push(parameter);
                has_more = this.cursor.eat(",");
            }
            function.is_variadic |= this.cursor.eat("...");
            Ok(())
        });
        self.declared.truncate(outer);
        read.map(|()| function)
    }

    /// The same, where nothing but parameters can stand.
    pub(super) fn certain_parameters(&mut self) -> Result<FunctionType> {
        let was_tentative = std::mem::take(&mut self.is_tentative);
        let parameters = self.parameter_clause();
        self.is_tentative = was_tentative;
        parameters
    }

    /// parameter: specifiers declarator [`=` default]
    pub(super) fn parameter(&mut self) -> Result<Parameter> {
        let start = self.cursor.pos;
        if self.is_tentative && !self.at_type() {
            return Err(self.cursor.expected("a type"));
        }
        let (specifiers, mut parts) = (self.specifiers()?, Parts::default());
        let base = self.base_type(&specifiers)?;
        self.declarator(Form::Parameter, &mut parts)?;
        let (is_pack, is_auto) = (parts.is_pack, is_auto(&base));
        let Declarator { name, pos, ty, attributes, .. } =
            parts.into_declarator(base, &specifiers, start)?;
        refuse_type_attributes(&attributes)?;
        let pack = is_pack.then(|| {
            let mut names = self.pack_names(self.cursor.since(start));
            if is_auto && names.is_empty() {
                names.push(name.clone());
            }
            names
        });
        self.declared.push((name.clone(), NameKind::Value));
        let default = self.cursor.eat("=").then(|| self.skip_to(&[","]));
        Ok(Parameter { name, pos, ty, pack, default })
    }
}

fn name_start(item: &Item) -> Pos {
    item.qualifier.map_or(item.pos, |qualifier| qualifier.start)
}

fn is_auto(ty: &Type) -> bool {
    match &ty.kind {
        TypeKind::Qualified(_, inner) => is_auto(inner),
        kind => matches!(kind, TypeKind::Auto),
    }
}

/// A type-id and a parameter keep no attributes, so one that would change the type is an error.
fn refuse_type_attributes<'t>(attributes: impl IntoIterator<Item = &'t Attribute>) -> Result<()> {
    for Attribute { name, pos, .. } in attributes {
        if matches!(&**name, "mode" | "vector_size" | "ext_vector_type") {
            return Err(Diagnostic::new(*pos, format!("the attribute `{name}` is not supported")));
        }
    }
    Ok(())
}
