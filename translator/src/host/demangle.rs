//! Decodes the part of the Itanium C++ ABI's mangling that spells concrete types and values.
//!
//! Each function reads the rule in the comment above it.

use crate::front::ast::{Fundamental, Qualifiers, ReferenceKind};
use crate::front::term::{FunctionTerm, Term, TermId, Terms};

const MAX_DEPTH: usize = 2048;

const FUNDAMENTALS: &[(&str, Fundamental)] = &[
    ("v", Fundamental::Void),
    ("b", Fundamental::Bool),
    ("c", Fundamental::Char),
    ("a", Fundamental::SignedChar),
    ("h", Fundamental::UnsignedChar),
    ("w", Fundamental::WideChar),
    ("s", Fundamental::Short),
    ("t", Fundamental::UnsignedShort),
    ("i", Fundamental::Int),
    ("j", Fundamental::UnsignedInt),
    ("l", Fundamental::Long),
    ("m", Fundamental::UnsignedLong),
    ("x", Fundamental::LongLong),
    ("y", Fundamental::UnsignedLongLong),
    ("n", Fundamental::Int128),
    ("o", Fundamental::UnsignedInt128),
    ("f", Fundamental::Float),
    ("d", Fundamental::Double),
    ("e", Fundamental::LongDouble),
    ("g", Fundamental::Float128),
    ("Ds", Fundamental::Char16),
    ("Di", Fundamental::Char32),
];
const REFERENCES: &[(&str, ReferenceKind)] =
    &[("R", ReferenceKind::Lvalue), ("O", ReferenceKind::Rvalue)];
/// What ends the type of a function.
const FUNCTION_ENDS: &[(&str, Option<ReferenceKind>)] =
    &[("E", None), ("RE", Some(ReferenceKind::Lvalue)), ("OE", Some(ReferenceKind::Rvalue))];
const STD_NAMES: &[(&str, &str)] = &[
    ("Sa", "allocator"),
    ("Sb", "basic_string"),
    ("Ss", "string"),
    ("Si", "istream"),
    ("So", "ostream"),
    ("Sd", "iostream"),
];

/// Why a name has no [`Term`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// It names a lambda, an unnamed type, or a type that a function defines.
    Local,
    TooDeep,
    Unsupported,
}

type Result<T> = std::result::Result<T, Failure>;

pub struct Decoder<'a> {
    pub terms: Terms,
    rest: &'a str,
    substitutions: Vec<TermId>,
    depth: usize,
}

impl<'a> Decoder<'a> {
    /// Starts inside a name, after `scopes` names that later ones may refer back to.
    pub fn new(rest: &'a str, scopes: &[&str]) -> Self {
        let mut decoder =
            Self { terms: Terms::default(), rest, substitutions: Vec::new(), depth: 0 };
        scopes.iter().fold(None, |scope, &name| {
            let name = decoder.named(scope, name);
            Some(decoder.remember(name))
        });
        decoder
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, prefix: &str) -> Result<()> {
        self.eat(prefix).then_some(()).ok_or(Failure::Unsupported)
    }

    fn eat_among<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        table.iter().find(|(code, _)| self.eat(code)).map(|&(_, meaning)| meaning)
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let length = self.rest.len() - self.rest.trim_start_matches(wanted).len();
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn digits(&mut self) -> &'a str {
        self.take_while(|letter| letter.is_ascii_digit())
    }

    fn remember(&mut self, term: TermId) -> TermId {
        self.substitutions.push(term);
        term
    }

    fn named(&mut self, scope: Option<TermId>, name: &str) -> TermId {
        self.terms.add(Term::Name { scope, name: name.into() })
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        let result = if self.depth > MAX_DEPTH { Err(Failure::TooDeep) } else { read(self) };
        self.depth -= 1;
        result
    }

    /// builtin | substitution [arguments] | name | compound
    pub fn ty(&mut self) -> Result<TermId> {
        if let Some(builtin) = self.builtin() {
            return Ok(self.terms.add(builtin));
        }
        let term = match self.substitution()? {
            Some(term) if !self.rest.starts_with('I') => return Ok(term),
            Some(template) => self.instance(template)?,
            None => self.nested(Self::compound)?,
        };
        Ok(self.remember(term))
    }

    /// fundamental | Dn | Da | Dc
    fn builtin(&mut self) -> Option<Term> {
        if self.eat("Dn") {
            return Some(Term::Nullptr);
        }
        if self.eat("Da") || self.eat("Dc") {
            return Some(Term::Dependent);
        }
        self.eat_among(FUNDAMENTALS).map(Term::Fundamental)
    }

    /// [r] [V] [K]
    ///
    /// Sema's types do not hold `__restrict__`.
    fn qualifiers(&mut self) -> Qualifiers {
        self.eat("r");
        Qualifiers { is_volatile: self.eat("V"), is_const: self.eat("K") }
    }

    /// qualifiers (function | type) | (P | R | O) type | A [length] _ type | M type type | name
    fn compound(&mut self) -> Result<TermId> {
        let (is_qualified, qualifiers) =
            (self.rest.starts_with(['r', 'V', 'K']), self.qualifiers());
        let term = if self.rest.starts_with('F') || self.rest.starts_with("DoF") {
            self.function(qualifiers)?
        } else if is_qualified {
            Term::Qualified(qualifiers, self.ty()?)
        } else if self.eat("P") {
            Term::Pointer(self.ty()?)
        } else if let Some(kind) = self.eat_among(REFERENCES) {
            Term::Reference(self.ty()?, kind)
        } else if self.eat("A") {
            let length = self.digits().parse().ok();
            self.expect("_")?;
            Term::Array { length, element: self.ty()? }
        } else if self.eat("M") {
            Term::MemberPointer { class: self.ty()?, member: self.ty()? }
        } else if self.eat("Dp") {
            self.ty().map(|_| Term::Dependent)?
        } else {
            return self.name();
        };
        Ok(self.terms.add(term))
    }

    /// [Do] F [Y] type parameters
    fn function(&mut self, qualifiers: Qualifiers) -> Result<Term> {
        let is_noexcept = self.eat("Do");
        self.expect("F")?;
        self.eat("Y");
        let result = self.ty()?;
        self.eat("v");
        let (parameters, is_variadic, reference) = self.parameters()?;
        Ok(Term::Function(FunctionTerm {
            result,
            parameters,
            is_variadic,
            qualifiers,
            reference,
            is_noexcept,
        }))
    }

    /// type* [z] [R | O] E
    fn parameters(&mut self) -> Result<(Vec<TermId>, bool, Option<ReferenceKind>)> {
        let mut types = Vec::new();
        loop {
            let is_variadic = self.eat("z");
            if let Some(reference) = self.eat_among(FUNCTION_ENDS) {
                return Ok((types, is_variadic, reference));
            }
            types.push(self.ty()?);
        }
    }

    /// S [base-36 number] _ | Sa | Sb | ...
    fn substitution(&mut self) -> Result<Option<TermId>> {
        if let Some(name) = self.eat_among(STD_NAMES) {
            let std = self.named(None, "std");
            return Ok(Some(self.named(Some(std), name)));
        }
        if self.rest.starts_with("St") || !self.eat("S") {
            return Ok(None);
        }
        let number = self.take_while(|letter| letter.is_ascii_alphanumeric());
        self.expect("_")?;
        let index = usize::from_str_radix(number, 36).map_or(0, |number| number.saturating_add(1));
        self.substitutions.get(index).copied().map(Some).ok_or(Failure::Unsupported)
    }

    /// N qualifiers [R | O] component+ E | component [arguments]
    ///
    /// The whole name is left for the caller to remember, as that of a function never is.
    fn name(&mut self) -> Result<TermId> {
        let is_nested = self.eat("N");
        if is_nested {
            self.qualifiers();
            self.eat_among(REFERENCES);
        }
        let mut name = match self.substitution()? {
            Some(scope) => self.component(Some(scope))?,
            None => {
                let scope = self.eat("St").then(|| self.named(None, "std"));
                self.component(scope)?
            }
        };
        while if is_nested { !self.eat("E") } else { self.rest.starts_with('I') } {
            self.remember(name);
            name = self.component(Some(name))?;
        }
        Ok(name)
    }

    /// arguments | T [number] _ | [L] source-name (B source-name)*
    fn component(&mut self, scope: Option<TermId>) -> Result<TermId> {
        if self.rest.starts_with('I') {
            return self.instance(scope.ok_or(Failure::Unsupported)?);
        }
        if self.eat("T") {
            self.digits();
            return self.expect("_").map(|()| self.terms.add(Term::Dependent));
        }
        if self.rest.starts_with(['Z', 'U']) {
            return Err(Failure::Local);
        }
        self.eat("L");
        let name = self.source_name()?;
        // The closure of a lambda in the initialiser of a variable is `variable M Ul...`.
        if name.starts_with("$_") || name.starts_with("._anon") || self.rest.starts_with("MUl") {
            return Err(Failure::Local);
        }
        while self.eat("B") {
            self.source_name()?;
        }
        Ok(self.named(scope, if name.starts_with("_GLOBAL__N") { "" } else { name }))
    }

    /// length identifier
    fn source_name(&mut self) -> Result<&'a str> {
        let length = self.digits().parse().map_err(|_| Failure::Unsupported)?;
        let name;
        (name, self.rest) = self.rest.split_at_checked(length).ok_or(Failure::Unsupported)?;
        Ok(name)
    }

    /// I argument* E
    fn instance(&mut self, template: TermId) -> Result<TermId> {
        self.expect("I")?;
        let mut arguments = Vec::new();
        self.arguments(&mut arguments)?;
        Ok(self.terms.add(Term::Instance { template, arguments }))
    }

    /// (J argument* E | X expression E | L literal | type)* E
    fn arguments(&mut self, arguments: &mut Vec<TermId>) -> Result<()> {
        self.nested(|decoder| {
            while !decoder.eat("E") {
                if decoder.eat("J") {
                    decoder.arguments(arguments)?;
                } else if decoder.eat("X") {
                    let value = decoder.expression()?;
                    decoder.expect("E")?;
                    arguments.push(value);
                } else {
                    arguments.push(if decoder.eat("L") {
                        decoder.literal()?
                    } else {
                        decoder.ty()?
                    });
                }
            }
            Ok(())
        })
    }

    /// tl type expression* E | [ad] L literal
    fn expression(&mut self) -> Result<TermId> {
        if self.eat("tl") {
            let (ty, mut parts) = (self.ty()?, Vec::new());
            while !self.eat("E") {
                parts.push(self.nested(Self::expression)?);
            }
            return Ok(self.terms.add(Term::Aggregate { ty, parts }));
        }
        let is_address = self.eat("ad");
        let value = self.expect("L").and_then(|()| self.literal())?;
        Ok(if is_address { self.terms.add(Term::Address(value)) } else { value })
    }

    /// _Z name parameters | type [n] digits E | type hexadecimal-bits E
    fn literal(&mut self) -> Result<TermId> {
        if self.eat("_Z") {
            let name = self.name()?;
            // The parameter's type picks among overloads, so the signature is not needed.
            return self.parameters().map(|_| self.terms.add(Term::Declaration(name)));
        }
        let ty = self.ty()?;
        if let Term::Fundamental(kind @ (Fundamental::Float | Fundamental::Double)) = self.terms[ty]
        {
            let digits = self.take_while(|letter| matches!(letter, '0'..='9' | 'a'..='f'));
            let mut value = u64::from_str_radix(digits, 16).map_err(|_| Failure::Unsupported)?;
            if kind == Fundamental::Float {
                value = f64::from(f32::from_bits(value as u32)).to_bits();
            }
            return self.expect("E").map(|()| self.terms.add(Term::Float { ty, value }));
        }
        if let Term::Fundamental(Fundamental::LongDouble) | Term::Array { .. } = self.terms[ty] {
            return Err(Failure::Unsupported);
        }
        let sign = if self.eat("n") { -1 } else { 1 };
        let value = match self.digits() {
            "" => 0,
            digits => digits.parse::<u128>().map_err(|_| Failure::Unsupported)?,
        };
        self.expect("E")?;
        Ok(self.terms.add(Term::Integer { ty, value: value.cast_signed().wrapping_mul(sign) }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spell(mangled: &str) -> Result<String> {
        let mut decoder = Decoder::new(mangled, &[]);
        let ty = decoder.ty()?;
        decoder.terms.spell(&[ty]).ok_or(Failure::TooDeep)
    }

    #[test]
    fn spells_types_and_values() {
        for (mangled, text) in [
            ("PVKf", "float volatile const*"),
            ("PA2_A3_Ki", "int const(*)[2][3]"),
            ("PFPFivEfE", "int(*(*)(float))()"),
            (
                "1AIM1BKDoFviREPS2_E",
                "::A<void(::B::*)(int) const& noexcept, void(::B::**)(int) const& noexcept>",
            ),
            ("N1a1BIS0_IiES1_EE", "::a::B<::a::B<int>, ::a::B<int>>"),
            ("N12_GLOBAL__N_13TagB5cxx11E", "::Tag"),
            ("St5arrayIfLm4EE", "::std::array<float, (unsigned long)4>"),
            ("1AIJLin3ELb1EEJEL1E2EE", "::A<-3, true, (::E)2>"),
            ("1AILm18446744073709551615EE", "::A<(unsigned long)18446744073709551615>"),
            ("1AIXadL_Z5twiceIiET_S1_EEPS_IiEE", "::A<&::twice<int>, ::A<int>*>"),
        ] {
            assert_eq!(spell(mangled).as_deref(), Ok(text), "{mangled}");
        }
    }

    #[test]
    fn refuses_what_has_no_name_or_no_end() {
        assert_eq!(spell("1AIZ4mainE5LocalE"), Err(Failure::Local));
        assert_eq!(spell("1AIS7_E"), Err(Failure::Unsupported));
        assert_eq!(spell("9short"), Err(Failure::Unsupported));
        assert_eq!(spell("1AIi"), Err(Failure::Unsupported));
    }
}
