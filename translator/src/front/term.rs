//! Concrete types and values, as a mangled name spells them. The host compiler chooses a kernel's
//! template arguments, and they reach sema in this form.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::ast::{Fundamental, Qualifiers, ReferenceKind};

/// The longest text of a list of terms. They share their parts, so a few may stand for a huge one.
const MAX_TEXT: usize = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TermId(usize);

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub enum Term {
    Fundamental(Fundamental),
    /// The type of `nullptr`.
    Nullptr,
    /// A name in a namespace or a class. That of an unnamed namespace is empty.
    Name {
        scope: Option<TermId>,
        name: String,
    },
    /// The elements of a pack stand among the other arguments.
    Instance {
        template: TermId,
        arguments: Vec<TermId>,
    },
    Qualified(Qualifiers, TermId),
    Pointer(TermId),
    Reference(TermId, ReferenceKind),
    MemberPointer {
        class: TermId,
        member: TermId,
    },
    Array {
        element: TermId,
        length: Option<u64>,
    },
    Function(FunctionTerm),
    Integer {
        ty: TermId,
        value: i128,
    },
    /// The bits of a `double` that equals it.
    Float {
        ty: TermId,
        value: u64,
    },
    /// An object or an array: its parts in turn, less any zeros at the end.
    Aggregate {
        ty: TermId,
        parts: Vec<TermId>,
    },
    /// A function, a variable or a field, by its name.
    Declaration(TermId),
    /// That of a [`Term::Declaration`].
    Address(TermId),
    /// A template parameter or an `auto`, in the signature of a function that is an argument.
    Dependent,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct FunctionTerm {
    pub result: TermId,
    pub parameters: Vec<TermId>,
    pub is_variadic: bool,
    pub qualifiers: Qualifiers,
    pub reference: Option<ReferenceKind>,
    pub is_noexcept: bool,
}

/// Each term refers only to earlier ones.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Terms(Vec<Term>);

/// The arguments of one instantiation. What is no template has none.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct TemplateArguments {
    pub terms: Terms,
    /// For each template parameter: its argument, or those of a pack.
    pub lists: Vec<Vec<TermId>>,
}

impl TemplateArguments {
    pub fn is_empty(&self) -> bool {
        self.lists.is_empty()
    }

    /// `float, 4`, for people to read. `None` if it would be too long.
    pub fn spell(&self) -> Option<String> {
        self.terms.spell(&self.lists.concat())
    }
}

impl std::ops::Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.0[id.0]
    }
}

impl Terms {
    pub fn add(&mut self, term: Term) -> TermId {
        self.0.push(term);
        TermId(self.0.len() - 1)
    }

    /// The arguments, if this is an instance of a template whose name starts with `prefix`.
    pub fn arguments_of(&self, id: TermId, prefix: &str) -> Option<&[TermId]> {
        let Term::Instance { template, ref arguments } = self[id] else { return None };
        matches!(&self[template], Term::Name { name, .. } if name.starts_with(prefix))
            .then_some(arguments)
    }

    pub fn spell(&self, ids: &[TermId]) -> Option<String> {
        let mut speller = Speller { terms: self, text: String::new() };
        speller.list(ids)?;
        Some(speller.text)
    }
}

struct Speller<'a> {
    terms: &'a Terms,
    text: String,
}

impl Speller<'_> {
    fn push(&mut self, text: impl fmt::Display) -> Option<()> {
        fmt::write(&mut self.text, format_args!("{text}")).ok()?;
        (self.text.len() <= MAX_TEXT).then_some(())
    }

    fn list(&mut self, ids: &[TermId]) -> Option<()> {
        for (index, &id) in ids.iter().enumerate() {
            self.push(if index > 0 { ", " } else { "" })?;
            self.prefix(id)?;
            self.suffix(id)?;
        }
        Some(())
    }

    fn qualifiers(&mut self, cv: Qualifiers) -> Option<()> {
        self.push(if cv.is_volatile { " volatile" } else { "" })?;
        self.push(if cv.is_const { " const" } else { "" })
    }

    /// Whether a `*` that points to it needs parentheses.
    fn has_suffix(&self, id: TermId) -> bool {
        match self.terms[id] {
            Term::Qualified(_, inner) => self.has_suffix(inner),
            ref term => matches!(term, Term::Array { .. } | Term::Function(_)),
        }
    }

    fn indirection(&mut self, target: TermId, operator: &str) -> Option<()> {
        self.prefix(target)?;
        self.push(if self.has_suffix(target) { "(" } else { "" })?;
        self.push(operator)
    }

    /// What would stand before a declarator's name.
    fn prefix(&mut self, id: TermId) -> Option<()> {
        match self.terms[id] {
            Term::Fundamental(fundamental) => self.push(fundamental.spelling()),
            Term::Nullptr => self.push("decltype(nullptr)"),
            Term::Name { scope, ref name } => {
                scope.map_or(Some(()), |scope| self.prefix(scope))?;
                self.push(if name.is_empty() { "" } else { "::" })?;
                self.push(name)
            }
            Term::Instance { template, ref arguments } => {
                self.prefix(template)?;
                self.push("<")?;
                self.list(arguments)?;
                self.push(">")
            }
            Term::Qualified(cv, inner) => {
                self.prefix(inner)?;
                self.qualifiers(cv)
            }
            Term::Pointer(target) => self.indirection(target, "*"),
            Term::Reference(target, kind) => self.indirection(target, ampersands(kind)),
            Term::MemberPointer { class, member } => {
                self.prefix(member)?;
                self.push("(")?;
                self.prefix(class)?;
                self.push("::*")
            }
            Term::Array { element, .. } => self.prefix(element),
            Term::Function(ref function) => self.prefix(function.result),
            Term::Integer { ty, value } => self.integer(ty, value),
            Term::Float { value, .. } => self.push(f64::from_bits(value)),
            Term::Aggregate { ty, ref parts } => {
                self.list(&[ty])?;
                self.push("{")?;
                self.list(parts)?;
                self.push("}")
            }
            Term::Address(declaration) => self.prefix(declaration),
            Term::Declaration(name) => {
                self.push("&")?;
                self.prefix(name)
            }
            Term::Dependent => self.push("auto"),
        }
    }

    fn suffix(&mut self, id: TermId) -> Option<()> {
        match self.terms[id] {
            Term::Qualified(_, inner) => self.suffix(inner),
            Term::Pointer(target) | Term::Reference(target, _) => {
                self.push(if self.has_suffix(target) { ")" } else { "" })?;
                self.suffix(target)
            }
            Term::MemberPointer { member, .. } => {
                self.push(")")?;
                self.suffix(member)
            }
            Term::Array { element, length } => {
                self.push(length.map_or("[]".into(), |length| format!("[{length}]")))?;
                self.suffix(element)
            }
            Term::Function(ref function) => {
                self.push("(")?;
                self.list(&function.parameters)?;
                self.push(if function.is_variadic { "...)" } else { ")" })?;
                self.qualifiers(function.qualifiers)?;
                self.push(function.reference.map_or("", ampersands))?;
                self.push(if function.is_noexcept { " noexcept" } else { "" })?;
                self.suffix(function.result)
            }
            _ => Some(()),
        }
    }

    /// A cast stands for an enumerator.
    fn integer(&mut self, ty: TermId, value: i128) -> Option<()> {
        match self.terms[ty] {
            Term::Fundamental(Fundamental::Bool) => self.push(value != 0),
            Term::Fundamental(Fundamental::Int) => self.push(value),
            Term::Nullptr => self.push("nullptr"),
            _ => {
                self.push("(")?;
                self.list(&[ty])?;
                self.push(format_args!("){value}"))
            }
        }
    }
}

fn ampersands(kind: ReferenceKind) -> &'static str {
    match kind {
        ReferenceKind::Lvalue => "&",
        ReferenceKind::Rvalue => "&&",
    }
}
