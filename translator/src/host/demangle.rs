//! Decodes the part of the Itanium C++ ABI's mangling that spells concrete types and values.
//!
//! Each function reads the rule in the comment above it.

use std::rc::Rc;

use super::term::Term;

const MAX_DEPTH: usize = 2048;

const BUILTINS: &[(&str, &str)] = &[
    ("v", "void"),
    ("b", "bool"),
    ("c", "char"),
    ("a", "signed char"),
    ("h", "unsigned char"),
    ("w", "wchar_t"),
    ("s", "short"),
    ("t", "unsigned short"),
    ("i", "int"),
    ("j", "unsigned"),
    ("l", "long"),
    ("m", "unsigned long"),
    ("x", "long long"),
    ("y", "unsigned long long"),
    ("n", "__int128"),
    ("o", "unsigned __int128"),
    ("f", "float"),
    ("d", "double"),
    ("e", "long double"),
    ("g", "__float128"),
    ("z", "..."),
    ("Ds", "char16_t"),
    ("Di", "char32_t"),
    ("Da", "auto"),
    ("Dc", "decltype(auto)"),
    ("Dn", "decltype(nullptr)"),
];
const QUALIFIERS: &[(&str, &str)] = &[("r", "__restrict__"), ("V", "volatile"), ("K", "const")];
const INDIRECTIONS: &[(&str, &str)] = &[("P", "*"), ("R", "&"), ("O", "&&")];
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
    rest: &'a str,
    substitutions: Vec<Rc<Term>>,
    depth: usize,
}

impl<'a> Decoder<'a> {
    /// Starts inside a name, after `scopes` names that later ones may refer back to.
    pub fn new(rest: &'a str, scopes: &[&str]) -> Self {
        let mut decoder = Self { rest, substitutions: Vec::new(), depth: 0 };
        scopes.iter().fold(None, |scope, &name| Some(decoder.remember(named(scope, name))));
        decoder
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, prefix: &str) -> Result<()> {
        self.eat(prefix).then_some(()).ok_or(Failure::Unsupported)
    }

    fn eat_among(&mut self, table: &[(&str, &'static str)]) -> Option<&'static str> {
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

    fn remember(&mut self, term: Rc<Term>) -> Rc<Term> {
        self.substitutions.push(term.clone());
        term
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        let result = if self.depth > MAX_DEPTH { Err(Failure::TooDeep) } else { read(self) };
        self.depth -= 1;
        result
    }

    /// builtin | substitution [arguments] | name | compound
    pub fn ty(&mut self) -> Result<Rc<Term>> {
        if let Some(name) = self.eat_among(BUILTINS) {
            return Ok(Rc::new(Term::Builtin(name)));
        }
        let term = match self.substitution()? {
            Some(term) if !self.rest.starts_with('I') => return Ok(term),
            Some(template) => self.instance(template)?,
            None => self.nested(Self::compound)?,
        };
        Ok(self.remember(term))
    }

    /// qualifiers type | (P | R | O) type | A length _ type | F types E | M type type | name
    fn compound(&mut self) -> Result<Rc<Term>> {
        let qualifiers: Vec<_> = std::iter::from_fn(|| self.eat_among(QUALIFIERS)).collect();
        if !qualifiers.is_empty() {
            let qualify = |term, qualifier| Rc::new(Term::Qualified(qualifier, term));
            return Ok(qualifiers.into_iter().fold(self.ty()?, qualify));
        }
        let term = if let Some(operator) = self.eat_among(INDIRECTIONS) {
            Term::Indirect(operator, self.ty()?)
        } else if self.eat("A") {
            let length = self.digits().to_string();
            self.expect("_")?;
            Term::Array { length, element: self.ty()? }
        } else if self.eat("FY") || self.eat("F") {
            Term::Function(self.types()?)
        } else if self.eat("M") {
            Term::MemberPointer { class: self.ty()?, member: self.ty()? }
        } else if self.eat("Dp") {
            self.ty().map(|_| Term::Dependent)?
        } else {
            return self.name();
        };
        Ok(Rc::new(term))
    }

    /// type* E
    fn types(&mut self) -> Result<Vec<Rc<Term>>> {
        let mut types = Vec::new();
        while !self.eat("E") {
            types.push(self.ty()?);
        }
        Ok(types)
    }

    /// S [base-36 number] _ | Sa | Sb | ...
    fn substitution(&mut self) -> Result<Option<Rc<Term>>> {
        if let Some(name) = self.eat_among(STD_NAMES) {
            return Ok(Some(named(Some(named(None, "std")), name)));
        }
        if self.rest.starts_with("St") || !self.eat("S") {
            return Ok(None);
        }
        let number = self.take_while(|letter| letter.is_ascii_alphanumeric());
        self.expect("_")?;
        let index = usize::from_str_radix(number, 36).map_or(0, |number| number.saturating_add(1));
        self.substitutions.get(index).cloned().map(Some).ok_or(Failure::Unsupported)
    }

    /// N component+ E | component [arguments]
    ///
    /// The whole name is left for the caller to remember, as that of a function never is.
    fn name(&mut self) -> Result<Rc<Term>> {
        let is_nested = self.eat("N");
        let mut name = match self.substitution()? {
            Some(scope) => self.component(Some(scope))?,
            None => {
                let scope = self.eat("St").then(|| named(None, "std"));
                self.component(scope)?
            }
        };
        while if is_nested { !self.eat("E") } else { self.rest.starts_with('I') } {
            self.remember(name.clone());
            name = self.component(Some(name))?;
        }
        Ok(name)
    }

    /// arguments | T [number] _ | [L] source-name (B source-name)*
    fn component(&mut self, scope: Option<Rc<Term>>) -> Result<Rc<Term>> {
        if self.rest.starts_with('I') {
            return self.instance(scope.ok_or(Failure::Unsupported)?);
        }
        if self.eat("T") {
            self.digits();
            return self.expect("_").map(|()| Rc::new(Term::Dependent));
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
        Ok(named(scope, if name.starts_with("_GLOBAL__N") { "" } else { name }))
    }

    /// length identifier
    fn source_name(&mut self) -> Result<&'a str> {
        let length = self.digits().parse().map_err(|_| Failure::Unsupported)?;
        let name;
        (name, self.rest) = self.rest.split_at_checked(length).ok_or(Failure::Unsupported)?;
        Ok(name)
    }

    /// I argument* E
    fn instance(&mut self, template: Rc<Term>) -> Result<Rc<Term>> {
        self.expect("I")?;
        let mut arguments = Vec::new();
        self.arguments(&mut arguments)?;
        Ok(Rc::new(Term::Instance { template, arguments }))
    }

    /// (J argument* E | X ad L literal E | X L literal E | L literal | type)* E
    fn arguments(&mut self, arguments: &mut Vec<Rc<Term>>) -> Result<()> {
        self.nested(|decoder| {
            while !decoder.eat("E") {
                if decoder.eat("J") {
                    decoder.arguments(arguments)?;
                } else if decoder.eat("X") {
                    let is_address = decoder.eat("ad");
                    decoder.expect("L")?;
                    let value = decoder.literal()?;
                    decoder.expect("E")?;
                    arguments.push(if is_address { Rc::new(Term::Address(value)) } else { value });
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

    /// _Z name type* E | type [n] digits E
    fn literal(&mut self) -> Result<Rc<Term>> {
        if self.eat("_Z") {
            let name = self.name()?;
            // The parameter's type picks among overloads, so the signature is not needed.
            return self.types().map(|_| name);
        }
        let ty = self.ty()?;
        if matches!(*ty, Term::Builtin("float" | "double" | "long double")) {
            return Err(Failure::Unsupported);
        }
        let sign = if self.eat("n") { -1 } else { 1 };
        let value = match self.digits() {
            "" => 0,
            digits => digits.parse::<u64>().map_err(|_| Failure::Unsupported)?,
        };
        self.expect("E")?;
        Ok(Rc::new(Term::Integer { ty, value: sign * i128::from(value) }))
    }
}

fn named(scope: Option<Rc<Term>>, name: &str) -> Rc<Term> {
    Rc::new(Term::Name { scope, name: name.into() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spell(mangled: &str) -> Result<String> {
        Decoder::new(mangled, &[]).ty()?.spell().ok_or(Failure::TooDeep)
    }

    #[test]
    fn spells_types_and_values() {
        for (mangled, text) in [
            ("PVKf", "float volatile const*"),
            ("PA2_A3_Ki", "int const(*)[2][3]"),
            ("PFPFivEfE", "int(*(*)(float))(void)"),
            ("N1a1BIS0_IiES1_EE", "::a::B<::a::B<int>, ::a::B<int>>"),
            ("N12_GLOBAL__N_13TagB5cxx11E", "::Tag"),
            ("St5arrayIfLm4EE", "::std::array<float, (unsigned long)4>"),
            ("1AIJLin3ELb1EEJEL1E2EE", "::A<(int)-3, true, (::E)2>"),
            ("1AILm18446744073709551615EE", "::A<(unsigned long)18446744073709551615ul>"),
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
