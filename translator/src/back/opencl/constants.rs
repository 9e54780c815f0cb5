//! The definitions of named constants, and the numbers that stand outside expressions.

use super::Printer;
use super::wrap::line;
use crate::ir::*;
use std::sync::Arc;

const HEADING: &str =
    "// To change a constant, translate again: some of its uses may have been worked out.\n";

impl Printer<'_> {
    pub fn constants(&self) -> String {
        let constants = self.program.wording.constants.iter().map(|id| &self.module.globals[*id]);
        let constants: Vec<&Global> = constants.collect();
        let share_enum = |one: &&Global, other: &&Global| {
            one.pos == other.pos && [one.storage, other.storage] == [Storage::Enumerator; 2]
        };
        let mut out = String::from(if constants.is_empty() { "" } else { HEADING });
        for group in constants.chunk_by(share_enum) {
            let values = group.iter().filter_map(|it| Some((&it.name, it.initializer.as_ref()?)));
            if group[0].storage == Storage::Enumerator {
                line(0, &(self.enumeration(values) + ";"), &mut out);
                continue;
            }
            for (name, value) in values {
                let mut text = String::new();
                // Each line needs room for its backslash.
                line(1, &format!("#define {name} {}", self.operand(value)), &mut text);
                let lines: Vec<&str> = text.lines().map(|it| &it[super::INDENT.len()..]).collect();
                out += &(lines.join(" \\\n") + "\n");
            }
        }
        out
    }

    pub fn enumeration<'a>(&self, values: impl Iterator<Item = (&'a String, &'a Expr)>) -> String {
        let values =
            values.map(|(name, value)| self.assigned(format!("{name} ="), &self.expr(value)));
        let list = values.reduce(|list, value| self.spaced(list + ",", &value));
        format!("enum {{ {} }}", self.group(list.unwrap_or_default()))
    }

    /// How the source wrote a length or a label, if one of some formulas has its value.
    pub fn written(&self, formulas: &[Arc<Formula>], value: i128) -> Option<String> {
        let formula = formulas.iter().find(|it| it.integer() == Some(value))?;
        let expr = self.program.wording.integers.get(&(self.id, formula.pos, value))?;
        (!matches!(expr.kind, ExprKind::Int(_))).then(|| self.expr(expr))
    }
}
