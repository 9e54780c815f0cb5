//! The concrete types and values that a mangled name spells, and their text in C++.

use std::rc::Rc;

/// The longest text of one argument. Substitutions let a short name stand for a huge one.
const MAX_TEXT: usize = 16 << 20;

#[derive(Debug)]
pub enum Term {
    Builtin(&'static str),
    /// A name in a namespace or a class. That of an anonymous namespace is empty.
    Name {
        scope: Option<Rc<Term>>,
        name: String,
    },
    /// The elements of a pack stand among the other arguments.
    Instance {
        template: Rc<Term>,
        arguments: Vec<Rc<Term>>,
    },
    /// `const`, `volatile` or `__restrict__`
    Qualified(&'static str, Rc<Term>),
    /// `*`, `&` or `&&`
    Indirect(&'static str, Rc<Term>),
    MemberPointer {
        class: Rc<Term>,
        member: Rc<Term>,
    },
    Array {
        length: String,
        element: Rc<Term>,
    },
    /// The result, and then the parameters.
    Function(Vec<Rc<Term>>),
    Integer {
        ty: Rc<Term>,
        value: i128,
    },
    Address(Rc<Term>),
    /// A template parameter, in the signature of a function whose address is an argument.
    Dependent,
}

impl Term {
    /// The arguments, if this is an instance of a template whose name starts with `prefix`.
    pub fn arguments_of(&self, prefix: &str) -> Option<&[Rc<Term>]> {
        let Term::Instance { template, arguments } = self else { return None };
        matches!(&**template, Term::Name { name, .. } if name.starts_with(prefix))
            .then_some(arguments)
    }

    /// Text that means the same at the end of the unit, unless it would be too long.
    pub fn spell(&self) -> Option<String> {
        let mut speller = Speller::default();
        speller.whole(self)?;
        Some(speller.text)
    }

    /// Whether a `*` that points to it needs parentheses.
    fn has_suffix(&self) -> bool {
        match self {
            Term::Qualified(_, term) => term.has_suffix(),
            _ => matches!(self, Term::Array { .. } | Term::Function(_)),
        }
    }
}

#[derive(Default)]
struct Speller {
    text: String,
}

impl Speller {
    fn push(&mut self, text: &str) -> Option<()> {
        self.text.push_str(text);
        (self.text.len() <= MAX_TEXT).then_some(())
    }

    fn whole(&mut self, term: &Term) -> Option<()> {
        self.prefix(term)?;
        self.suffix(term)
    }

    fn list(&mut self, open: &str, terms: &[Rc<Term>], close: &str) -> Option<()> {
        self.push(open)?;
        for (index, term) in terms.iter().enumerate() {
            self.push(if index > 0 { ", " } else { "" })?;
            self.whole(term)?;
        }
        self.push(close)
    }

    /// What would stand before a declarator's name.
    fn prefix(&mut self, term: &Term) -> Option<()> {
        match term {
            Term::Builtin(name) => self.push(name),
            Term::Name { scope, name } => {
                scope.iter().try_for_each(|scope| self.prefix(scope))?;
                self.push(if name.is_empty() { "" } else { "::" })?;
                self.push(name)
            }
            Term::Instance { template, arguments } => {
                self.prefix(template)?;
                self.list("<", arguments, ">")
            }
            Term::Qualified(qualifier, term) => {
                self.prefix(term)?;
                self.push(&format!(" {qualifier}"))
            }
            Term::Indirect(operator, target) => {
                self.prefix(target)?;
                self.push(if target.has_suffix() { "(" } else { "" })?;
                self.push(operator)
            }
            Term::MemberPointer { class, member } => {
                self.prefix(member)?;
                self.push("(")?;
                self.prefix(class)?;
                self.push("::*")
            }
            Term::Array { element, .. } => self.prefix(element),
            Term::Function(types) => self.prefix(types.first()?),
            Term::Integer { ty, value } => self.integer(ty, *value),
            Term::Address(name) => {
                self.push("&")?;
                self.prefix(name)
            }
            Term::Dependent => None,
        }
    }

    fn suffix(&mut self, term: &Term) -> Option<()> {
        match term {
            Term::Qualified(_, term) => self.suffix(term),
            Term::Indirect(_, target) => {
                self.push(if target.has_suffix() { ")" } else { "" })?;
                self.suffix(target)
            }
            Term::MemberPointer { member, .. } => {
                self.push(")")?;
                self.suffix(member)
            }
            Term::Array { length, element } => {
                self.push(&format!("[{length}]"))?;
                self.suffix(element)
            }
            Term::Function(types) => {
                let (result, parameters) = types.split_first()?;
                self.list("(", parameters, ")")?;
                self.suffix(result)
            }
            _ => Some(()),
        }
    }

    /// The cast gives an `auto` parameter its type, and stands for an enumerator.
    fn integer(&mut self, ty: &Term, value: i128) -> Option<()> {
        match ty {
            Term::Builtin("bool") => return self.push(if value == 0 { "false" } else { "true" }),
            Term::Builtin("decltype(nullptr)") => return self.push("nullptr"),
            Term::Builtin("int") if value >= 0 => return self.push(&value.to_string()),
            _ => {}
        }
        self.push("(")?;
        self.whole(ty)?;
        let is_long = i64::try_from(value.abs()).is_ok();
        self.push(&format!("){value}{}", if is_long { "" } else { "ul" }))
    }
}
