//! Builds random expressions, writes each with as few spaces and parentheses as C++ allows, and
//! checks that it parses to the tree that it was built as.

use super::{Conventions, TEMPLATES, outcome, show, unit};
use crate::front::parse;

const COUNT: usize = 10_000;

// How tightly an expression binds. The binary operators lie between.
const COMMA: usize = 0;
const ASSIGNMENT: usize = 1;
const CAST: usize = 13;
const UNARY: usize = 14;
const POSTFIX: usize = 15;

/// Those that look like brackets, casts or declarators come up more often.
const BINARY: &[(usize, &str)] = &[
    (2, "||"),
    (3, "&&"),
    (4, "|"),
    (5, "^"),
    (6, "& &"),
    (7, "== !="),
    (8, "< < < > > > <= >="),
    (9, "<< >> >>"),
    (10, "+ - -"),
    (11, "* * / %"),
    (12, ".* ->*"),
];

/// Each type's text and tree. As an argument, a lone name has no mark.
const TYPES: &[(&str, &str, &str)] = &[
    ("T", "T", ""),
    ("ns::U", "ns::U", ""),
    ("V<V<T>>", "V<V<T>>", ""),
    ("int", "Int", "type "),
    ("const T*", "ptr(const(T))", "type "),
    ("T(*)[a]", "ptr([a]T)", "type "),
];

/// The types that one word or name spells, and so a functional cast can.
const SIMPLE_TYPES: usize = 4;

#[derive(Clone)]
struct Sample {
    text: String,
    tree: String,
    level: usize,
    /// It has a `>` outside any brackets, which would close a template's arguments.
    has_greater: bool,
}

impl Sample {
    fn new(level: usize, parts: &[&str], tree: String) -> Self {
        let mut text = String::new();
        for part in parts {
            if would_merge(&text, part) {
                text.push(' ');
            }
            text.push_str(part);
        }
        Self { text, tree, level, has_greater: false }
    }

    fn grouped(self) -> Self {
        Self::new(POSTFIX, &["(", &self.text, ")"], format!("(group {})", self.tree))
    }

    fn at_least(self, level: usize) -> Self {
        if self.level < level { self.grouped() } else { self }
    }
}

fn would_merge(before: &str, after: &str) -> bool {
    let (Some(last), Some(first)) = (before.chars().last(), after.chars().next()) else {
        return false;
    };
    last.is_alphanumeric() && first.is_alphanumeric()
        || last.is_ascii_digit() && first == '.'
        || last == first && "+-&<".contains(last)
        || last == '>' && matches!(after, ">" | ">>" | ">=" | "=" | ">>=")
}

/// A linear congruential generator, so that every run sees the same expressions.
struct Generator(u64);

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split(' ').collect::<Vec<_>>())
    }

    fn operand(&mut self, depth: usize, level: usize) -> Sample {
        self.expression(depth).at_least(level)
    }

    fn expression(&mut self, depth: usize) -> Sample {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf() };
        match self.below(20) {
            0 => self.leaf(),
            1..=2 => self.expression(depth).grouped(),
            3..=9 => self.binary(depth),
            10 => self.loose(depth),
            11..=12 => self.prefix(depth),
            13..=14 => self.cast(depth),
            15..=16 => self.postfix(depth),
            17..=18 => self.template_call(depth),
            _ => self.size(depth),
        }
    }

    fn leaf(&mut self) -> Sample {
        let text = self.word("a b size ns::c 3");
        Sample::new(POSTFIX, &[text], if text == "3" { "3:Int" } else { text }.into())
    }

    fn binary(&mut self, depth: usize) -> Sample {
        let extra = [BINARY[6], BINARY[7], BINARY[9]];
        let (level, operators) = self.pick(&[BINARY, &extra].concat());
        let operator = self.word(operators);
        infix(self.operand(depth, level), operator, self.operand(depth, level + 1), level)
    }

    /// A comma, an assignment or a conditional.
    fn loose(&mut self, depth: usize) -> Sample {
        let (left, right) = (self.operand(depth, ASSIGNMENT + 1), self.operand(depth, ASSIGNMENT));
        match self.word(", = >>= *= ? ?") {
            "," => infix(left, ",", right, COMMA),
            "?" => {
                let middle = self.expression(depth);
                let tree = format!("(? {} {} {})", left.tree, middle.tree, right.tree);
                let has_greater = left.has_greater || middle.has_greater || right.has_greater;
                let parts = [&left.text, "?", &middle.text, ":", &right.text];
                Sample { has_greater, ..Sample::new(ASSIGNMENT, &parts, tree) }
            }
            operator => infix(left, operator, right, ASSIGNMENT),
        }
    }

    fn prefix(&mut self, depth: usize) -> Sample {
        let (operator, operand) = (self.word("- + * & ! ~ ++ --"), self.operand(depth, CAST));
        Sample::new(UNARY, &[operator, &operand.text], format!("({operator} {})", operand.tree))
    }

    fn cast(&mut self, depth: usize) -> Sample {
        if self.below(3) == 0 {
            let ((text, tree, _), value) = (self.pick(&TYPES[..SIMPLE_TYPES]), self.leaf());
            let tree = format!("(make {tree} [{}])", value.tree);
            return Sample::new(POSTFIX, &[text, "(", &value.text, ")"], tree);
        }
        let ((text, tree, _), value) = (self.pick(TYPES), self.operand(depth, CAST));
        Sample::new(CAST, &["(", text, ")", &value.text], format!("(CStyle {tree} {})", value.tree))
    }

    fn postfix(&mut self, depth: usize) -> Sample {
        let Sample { text, tree, .. } = self.operand(depth, POSTFIX);
        let inner = self.operand(depth, ASSIGNMENT);
        let (suffix, tree) = match self.word("[ ( ( . -> ++ --") {
            "[" => (format!("[{}]", inner.text), format!("(index {tree} {})", inner.tree)),
            "(" => (format!("({})", inner.text), format!("(call {tree} [{}])", inner.tree)),
            access @ ("." | "->") => (format!("{access}size"), format!("({access} {tree} size)")),
            step => (step.into(), format!("(post{step} {tree})")),
        };
        Sample::new(POSTFIX, &[&text, &suffix], tree)
    }

    fn template_call(&mut self, depth: usize) -> Sample {
        let (argument, argument_tree) = if self.below(2) == 0 {
            self.type_argument()
        } else {
            let value = self.operand(depth, ASSIGNMENT + 1);
            let value = if value.has_greater { value.grouped() } else { value };
            (value.text, value.tree)
        };
        let (callee, callee_tree) = match self.word("f ns::f a.get") {
            "a.get" => ("a.get", format!("(. a get<{argument_tree}>)")),
            name => (name, format!("{name}<{argument_tree}>")),
        };
        let value = self.operand(depth, ASSIGNMENT);
        let tree = format!("(call {callee_tree} [{}])", value.tree);
        Sample::new(POSTFIX, &[callee, "<", &argument, ">(", &value.text, ")"], tree)
    }

    fn type_argument(&mut self) -> (String, String) {
        let (text, tree, mark) = self.pick(TYPES);
        (text.into(), format!("{mark}{tree}"))
    }

    fn size(&mut self, depth: usize) -> Sample {
        let (text, tree) = if self.below(2) == 0 {
            let (text, tree) = self.type_argument();
            (format!("({text})"), tree)
        } else {
            let Sample { text, tree, .. } = self.operand(depth, UNARY);
            // Parentheses around the whole operand are part of `sizeof`.
            let inner = tree.strip_prefix("(group ").and_then(|rest| rest.strip_suffix(')'));
            (text, inner.unwrap_or(&tree).to_string())
        };
        Sample::new(UNARY, &["sizeof", &text], format!("(sizeof {tree})"))
    }
}

fn infix(left: Sample, operator: &str, right: Sample, level: usize) -> Sample {
    let has_greater = left.has_greater || right.has_greater || matches!(operator, ">" | ">>");
    let tree = format!("({operator} {} {})", left.tree, right.tree);
    Sample { has_greater, ..Sample::new(level, &[&left.text, operator, &right.text], tree) }
}

#[test]
fn random_expressions_parse_to_their_trees() {
    let (mut generator, mut unit) = (Generator(1), unit(TEMPLATES));
    for index in 0..COUNT {
        let Sample { text, tree, .. } = generator.expression(2 + index % 4);
        let span = unit.tokens.append(&text).unwrap();
        let parsed = parse::expression(&unit, span, &mut Conventions);
        assert_eq!(outcome(&unit, parsed.map(|parsed| show::expr(&parsed))), tree, "{text}");
    }
}
