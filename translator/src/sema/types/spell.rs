//! Types and template arguments as C++ spells them, for messages and comments.

use super::{Signature, Ty, TypeKind};
use crate::front::ast::{Qualifiers, ReferenceKind};
use crate::sema::Sema;
use crate::sema::classes::ClassId;
use crate::sema::names::{ScopeId, ScopeKind};
use crate::sema::templates::Arg;

/// Template arguments nested deeper than this are shown as `...`: the full spelling of an
/// expression template grows exponentially.
const MAX_DEPTH: usize = 5;
const MAX_IDENTIFIER: usize = 40;

fn qualifier_words(cv: Qualifiers) -> impl Iterator<Item = &'static str> {
    [(cv.is_const, "const"), (cv.is_volatile, "volatile")]
        .into_iter()
        .filter_map(|(on, word)| on.then_some(word))
}

fn reference_sign(kind: ReferenceKind) -> &'static str {
    match kind {
        ReferenceKind::Lvalue => "&",
        ReferenceKind::Rvalue => "&&",
    }
}

impl Sema<'_> {
    pub(in crate::sema) fn spell(&self, ty: Ty) -> String {
        self.spell_around(ty, String::new(), 0)
    }

    /// Spells a type around the part of its declarator that is already written.
    fn spell_around(&self, ty: Ty, inner: String, depth: usize) -> String {
        let suffix: String = qualifier_words(ty.cv).map(|word| format!(" {word}")).collect();
        let grouped =
            || if inner.starts_with(['*', '&']) { format!("({inner})") } else { inner.clone() };
        let name = match self.kind(ty) {
            TypeKind::Pointer(to) => {
                return self.spell_around(*to, format!("*{suffix}{inner}"), depth);
            }
            TypeKind::Reference(to, kind) => {
                return self.spell_around(*to, format!("{}{inner}", reference_sign(*kind)), depth);
            }
            TypeKind::MemberPointer { class, member } => {
                return self.spell_around(
                    *member,
                    format!(" {}::*{inner}", self.spell(*class)),
                    depth,
                );
            }
            TypeKind::Array(element, length) => {
                let length = length.map(|length| length.to_string()).unwrap_or_default();
                return self.spell_around(
                    element.with(ty.cv),
                    format!("{}[{length}]", grouped()),
                    depth,
                );
            }
            TypeKind::Function(signature) => {
                let tail = self.spell_parameters(signature);
                return self.spell_around(signature.result, grouped() + &tail, depth);
            }
            TypeKind::Fundamental(fundamental) => fundamental.spelling().to_string(),
            TypeKind::Nullptr => "std::nullptr_t".to_string(),
            TypeKind::Class(class) => self.spell_class_at(*class, depth),
            TypeKind::Enum(id) => match &*self.enums[*id].name {
                "" => "(unnamed enum)".to_string(),
                name => self.spell_prefix(self.enums[*id].scope, depth) + name,
            },
            TypeKind::Unsupported(what, of) if of.is(Ty::VOID) => what.to_string(),
            TypeKind::Unsupported(what, of) => format!("{what} {}", self.spell(*of)),
            TypeKind::Param(pos) => self.unit.tokens[*pos].text.to_string(),
            _ => "...".to_string(),
        };
        qualifier_words(ty.cv).map(|word| format!("{word} ")).chain([name, inner]).collect()
    }

    /// `(int, float) const`
    pub(in crate::sema) fn spell_parameters(&self, signature: &Signature) -> String {
        let parameters =
            signature.parameters.iter().map(|&ty| self.spell_around(ty, String::new(), 2));
        let parameters: Vec<_> =
            parameters.chain(signature.is_variadic.then(|| "...".to_string())).collect();
        let after = qualifier_words(signature.qualifiers)
            .chain(signature.reference.map(reference_sign))
            .chain(signature.is_noexcept().then_some("noexcept"));
        format!(
            "({}){}",
            parameters.join(", "),
            after.map(|word| format!(" {word}")).collect::<String>()
        )
    }

    pub(in crate::sema) fn spell_class(&self, class: ClassId) -> String {
        self.spell_class_at(class, 0)
    }

    fn spell_class_at(&self, id: ClassId, depth: usize) -> String {
        let class = &self.classes[id];
        let name = self.short_name(id);
        let arguments =
            class.template.as_ref().map(|(_, arguments)| self.spell_arguments_at(arguments, depth));
        format!("{}{name}{}", self.spell_prefix(class.parent, depth), arguments.unwrap_or_default())
    }

    /// `a::B<int>::`, for what `scope` declares. Nested arguments go without their namespaces.
    pub(in crate::sema) fn spell_prefix(&self, scope: ScopeId, depth: usize) -> String {
        let Some(parent) = self.scopes[scope].parent else { return String::new() };
        match &self.scopes[scope].kind {
            ScopeKind::Class(class) => self.spell_class_at(*class, depth) + "::",
            ScopeKind::Namespace { name, is_inline: false } if depth == 0 && !name.is_empty() => {
                format!("{}{name}::", self.spell_prefix(parent, depth))
            }
            ScopeKind::Function => String::new(),
            _ => self.spell_prefix(parent, depth),
        }
    }

    /// `<float, 4>`
    pub(in crate::sema) fn spell_arguments(&self, arguments: &[Arg]) -> String {
        self.spell_arguments_at(arguments, 0)
    }

    fn spell_arguments_at(&self, arguments: &[Arg], depth: usize) -> String {
        if depth >= MAX_DEPTH {
            return "<...>".to_string();
        }
        let spelled: Vec<_> =
            Arg::flatten(arguments).iter().map(|arg| self.spell_argument(arg, depth + 1)).collect();
        format!("<{}>", spelled.join(", "))
    }

    fn spell_argument(&self, argument: &Arg, depth: usize) -> String {
        match *argument {
            Arg::Type(ty) => self.spell_around(ty, String::new(), depth),
            Arg::Value(value, ty) => self.spell_value(value, ty),
            Arg::Template(template) => self.templates[template].name.to_string(),
            _ => "...".to_string(),
        }
    }

    fn spell_value(&self, value: i128, ty: Ty) -> String {
        if ty.is(Ty::BOOL) {
            return (value != 0).to_string();
        }
        if let Some(constant) = self.constants.get(&(value, ty.unqualified())) {
            return constant.spelling.clone();
        }
        let name = match self.enum_of(ty) {
            Some(id) => self.enumerator_name(id, value),
            None if self.pointee(ty).is_some() => {
                self.addressed_function(value).map(|id| &*self.decl_of(id).name)
            }
            None => None,
        };
        name.map_or_else(|| value.to_string(), str::to_string)
    }

    /// That of a class or an enum.
    pub(in crate::sema) fn type_identifier(&self, ty: Ty) -> String {
        match (self.class_of(ty), self.enum_of(ty)) {
            (Some(class), _) => self.class_identifier(class),
            (_, Some(id)) if !self.enums[id].name.is_empty() => self.enums[id].name.to_string(),
            _ => "Unnamed".to_string(),
        }
    }

    /// `Leaf_float`
    pub(in crate::sema) fn class_identifier(&self, class: ClassId) -> String {
        let arguments =
            self.classes[class].template.as_ref().map_or(&[][..], |(_, arguments)| arguments);
        self.identifier(self.short_name(class).to_string(), arguments)
    }

    /// A name with a word for each template argument, so long as that keeps it short. Unlike a
    /// number, the words stay the same when the program gains another instantiation.
    pub(in crate::sema) fn identifier(&self, name: String, arguments: &[Arg]) -> String {
        let words: String = Arg::flatten(arguments)
            .iter()
            .map(|it| format!("_{}", self.argument_word(it)))
            .collect();
        if name.len() + words.len() <= MAX_IDENTIFIER { name + &words } else { name }
    }

    /// A word for an argument, to tell instantiations apart by: `float`, `4`, `Add`.
    pub(in crate::sema) fn argument_word(&self, argument: &Arg) -> String {
        let spelled = match *argument {
            Arg::Type(ty) => match self.class_of(ty) {
                Some(class) => self.classes[class].name.to_string(),
                None => self.spell_around(ty.unqualified(), String::new(), MAX_DEPTH),
            },
            _ => self.spell_argument(argument, MAX_DEPTH),
        };
        let spelled = spelled.replace("unsigned ", "u").replace('*', " ptr").replace('-', "m");
        let words: Vec<_> =
            spelled.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        words.join("_")
    }
}
