//! Random control flow. Where lanes part ways, a ballot gives each way its mask, so that the warp
//! operations there are well defined.

use crate::expressions::{Type, Value};
use crate::statements::{Context, Writer};

const DEEPEST: u32 = 4;

/// Which threads agree on a branch or on the length of a loop.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Agreement {
    Block,
    Warp,
    /// None need agree, and a ballot tells them which do.
    Counted,
    None,
}

impl Writer {
    pub fn statements(&mut self, at: &mut Context, count: u32) {
        for _ in 0..count {
            match self.rng.u32(..if at.depth < DEEPEST { 16 } else { 1 }) {
                1 | 2 => self.branch(at),
                3 => self.repeat(at),
                4 if self.rng.bool() => self.switch(at),
                5..=7 if at.may_jump => {
                    let jump = if self.rng.bool() { "break" } else { "continue" };
                    let test = self.expressions(at).condition(1);
                    self.line(at, format!("if {test} {jump};"));
                }
                _ => self.simple_statement(at),
            }
        }
    }

    /// Some lanes run `exit`, and the mask forgets them.
    pub fn leave(&mut self, at: &Context, exit: &str) {
        let (name, test) = (self.name("c"), self.expressions(at).condition(1));
        let rarely = self.rng.u32(2..6);
        self.line(at, format!("bool {name} = {test} && thread() % {rarely} == 1;"));
        if let Some(mask) = &at.mask {
            self.line(at, format!("{mask} = ballot({mask}, !{name});"));
        }
        self.line(at, format!("if ({name}) {exit}"));
    }

    fn body(&mut self, mut inside: Context) {
        inside.depth += 1;
        let count = self.rng.u32(1..4);
        self.statements(&mut inside, count);
    }

    /// A number from 0 to 2, and the context of the code that it governs.
    fn choice(&mut self, at: &Context) -> (Agreement, String, Context) {
        let agreement = match self.rng.u32(..6) {
            0 => Agreement::Block,
            1 => Agreement::Warp,
            2..=4 if at.mask.is_some() => Agreement::Counted,
            _ => Agreement::None,
        };
        let salt = self.rng.u32(..3);
        let number = match agreement {
            Agreement::Block => format!("(block() + threads() + {salt})"),
            Agreement::Warp => format!("(block() + thread() / 32 + {salt})"),
            _ => self.expressions(at).any(2).cast(Type::Uint).text,
        };
        let name = self.name("n");
        self.line(at, format!("const unsigned {name} = {number} % 3;"));
        let mut inside = at.clone();
        inside.is_uniform &= agreement == Agreement::Block;
        inside.mask = inside.mask.filter(|_| agreement != Agreement::None);
        (agreement, name, inside)
    }

    /// Declares a new mask for the code inside, if lanes may differ there.
    fn narrow(&mut self, at: &Context, agreement: Agreement, inside: &mut Context, test: &str) {
        if let (Agreement::Counted, Some(mask)) = (agreement, &at.mask) {
            let name = self.name("m");
            self.line(at, format!("unsigned {name} = ballot({mask}, {test});"));
            inside.mask = Some(name);
        }
    }

    fn branch(&mut self, at: &Context) {
        let (agreement, number, mut then) = self.choice(at);
        let mut otherwise = then.clone();
        self.narrow(at, agreement, &mut then, &format!("{number} != 0"));
        if let (Agreement::Counted, Some(all), Some(taken)) = (agreement, &at.mask, &then.mask) {
            otherwise.mask = Some(format!("({all} & ~{taken})"));
        }
        self.line(at, format!("if ({number}) {{"));
        self.body(then);
        if self.rng.bool() {
            self.line(at, "} else {");
            self.body(otherwise);
        }
        self.line(at, "}");
    }

    fn switch(&mut self, at: &Context) {
        let (agreement, number, mut inside) = self.choice(at);
        if let (Agreement::Counted, Some(mask)) = (agreement, &at.mask) {
            let name = self.name("m");
            self.line(at, format!("unsigned {name} = match({mask}, {number});"));
            inside.mask = Some(name);
        }
        self.line(at, format!("switch ({number}) {{"));
        for label in ["case 1", "default", "case 0"] {
            self.line(at, format!("{label}: {{"));
            self.body(inside.clone());
            let falls = agreement != Agreement::Counted && self.rng.bool();
            self.line(at, if falls { "}" } else { "} break;" });
        }
        self.line(at, "}");
    }

    fn repeat(&mut self, at: &Context) {
        let (agreement, count, mut inside) = self.choice(at);
        let counter = self.name("i");
        inside.scope.constants.push(Value::new(Type::Uint, &counter));
        inside.may_jump = inside.mask.is_none() && !inside.is_uniform;
        self.narrow(at, agreement, &mut inside, "true");
        let test = format!("{counter} <= {count}");
        match (agreement, &inside.mask) {
            (Agreement::Counted, Some(mask)) => {
                let test = format!("({mask} = ballot({mask}, {test})) >> lane() & 1");
                self.line(at, format!("for (unsigned {counter} = 0; {test}; ++{counter}) {{"));
                if self.rng.bool() {
                    self.leave(&Context { depth: at.depth + 1, ..inside.clone() }, "break;");
                }
            }
            _ if self.rng.bool() => {
                self.line(at, format!("for (unsigned {counter} = 0; {test}; {counter}++) {{"));
            }
            _ => {
                self.line(at, format!("unsigned {counter} = 0;"));
                self.line(at, "do {");
                self.body(inside);
                return self.line(at, format!("}} while (++{test});"));
            }
        }
        self.body(inside);
        self.line(at, "}");
    }
}
