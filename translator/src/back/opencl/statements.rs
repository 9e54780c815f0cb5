//! Statements. Each body has braces.

use super::comments::{Notes, beside};
use super::wrap::{bracketed, line};
use super::{Printer, literals};
use crate::helpers;
use crate::ir::*;

impl Printer<'_> {
    pub fn block(&self, block: &[Stmt], depth: usize, out: &mut String) {
        for (index, statement) in block.iter().enumerate() {
            let notes = self.placed.of(statement);
            self.remarks(notes.map_or(&[], |it| &it.above), depth, out);
            match &statement.kind {
                StmtKind::Label(name) => {
                    head(notes, depth - 1, &label(name, &block[index + 1..]), out)
                }
                _ => self.statement(statement, notes, depth, out),
            }
            if let Some(notes) = notes {
                beside(notes.closing.as_ref(), out.len(), depth, out);
                self.remarks(&notes.below, depth, out);
            }
        }
    }

    fn statement(&self, statement: &Stmt, notes: Option<&Notes>, depth: usize, out: &mut String) {
        *out += &self.line_mark(statement.pos);
        let text = match &statement.kind {
            StmtKind::Block(block) => return self.braced(notes, ["{", "}"], block, depth, out),
            StmtKind::If { condition, then, otherwise } => {
                return self.branches(("", notes), condition, [then, otherwise], depth, out);
            }
            StmtKind::Loop(parts) if parts.is_over_threads() => {
                return self.thread_loop(parts, depth, out);
            }
            StmtKind::Loop(parts) => return self.repeat(notes, parts, depth, out),
            StmtKind::Switch { value, cases } => {
                return self.switch(notes, value, cases, depth, out);
            }
            StmtKind::Declare(local, value) => self.definition(*local, value.as_ref()),
            StmtKind::Expr(expr) => self.expr(expr),
            StmtKind::Break => "break".to_owned(),
            StmtKind::Continue => "continue".to_owned(),
            StmtKind::Return(None) => "return".to_owned(),
            StmtKind::Return(Some(value)) => format!("return {}", self.expr(value)),
            StmtKind::Label(name) => format!("{name}:"),
            StmtKind::Goto(name) => format!("goto {name}"),
            StmtKind::Asm(asm) => self.asm(asm),
        };
        head(notes, depth, &(text + ";"), out);
    }

    fn local(&self, local: LocalId) -> &Local {
        &self.function.expect("statements stand in functions").locals[local]
    }

    fn definition(&self, local: LocalId, value: Option<&Expr>) -> String {
        match (self.local(local), value) {
            (Local { name, promise: Some(Promise::Enumerator), .. }, Some(value)) => {
                self.enumeration([(name, value)].into_iter())
            }
            (local, _) => self.started(self.variable(local), value),
        }
    }

    fn started(&self, variable: String, value: Option<&Expr>) -> String {
        match value {
            Some(value) => self.assigned(variable + " =", &self.initializer(value)),
            None => variable,
        }
    }

    fn braced(
        &self,
        notes: Option<&Notes>,
        [open, close]: [&str; 2],
        block: &[Stmt],
        depth: usize,
        out: &mut String,
    ) {
        head(notes, depth, open, out);
        self.block(block, depth + 1, out);
        line(depth, close, out);
    }

    fn branches(
        &self,
        (start, notes): (&str, Option<&Notes>),
        condition: &Expr,
        [then, otherwise]: [&Block; 2],
        depth: usize,
        out: &mut String,
    ) {
        *out += &self.line_mark(condition.pos);
        head(notes, depth, &format!("{start}if {} {{", bracketed(&self.condition(condition))), out);
        if let Some(notes) = notes.filter(|_| !start.is_empty()) {
            self.remarks(&notes.above, depth + 1, out);
        }
        self.block(then, depth + 1, out);
        match &otherwise[..] {
            [] => line(depth, "}", out),
            [only @ Stmt { kind: StmtKind::If { condition, then, otherwise }, .. }] => {
                self.branches(
                    ("} else ", self.placed.of(only)),
                    condition,
                    [then, otherwise],
                    depth,
                    out,
                );
            }
            _ => self.braced(None, ["} else {", "}"], otherwise, depth, out),
        }
    }

    fn repeat(&self, notes: Option<&Notes>, parts: &Loop, depth: usize, out: &mut String) {
        match self.loop_start(&parts.init) {
            Some(start) => self.started_loop(notes, &start, parts, depth, out),
            None => {
                line(depth, "{", out);
                self.block(&parts.init, depth + 1, out);
                self.started_loop(notes, "", parts, depth + 1, out);
                line(depth, "}", out);
            }
        }
    }

    fn thread_loop(&self, parts: &Loop, depth: usize, out: &mut String) {
        let names = parts.init.iter().filter_map(|statement| match statement.kind {
            StmtKind::Declare(local, _) => Some(self.local(local).name.as_str()),
            _ => None,
        });
        let open = format!(
            "{} ({}) {{",
            helpers::name(Intrinsic::EachThread),
            names.collect::<Vec<_>>().join(", ")
        );
        self.braced(None, [&open, "}"], &parts.body, depth, out);
    }

    /// What a `for` starts with, if that fits in its head.
    fn loop_start(&self, init: &[Stmt]) -> Option<String> {
        let is_plain_number = |it: &Local| {
            self.module.parts(it.ty).is_empty()
                && !it.is_volatile
                && it.align.is_none()
                && it.promise.is_none()
        };
        let parts = init.iter().enumerate().map(|(index, statement)| {
            match (&init[0].kind, &statement.kind) {
                (StmtKind::Expr(_), StmtKind::Expr(expr)) => Some(self.expr(expr)),
                (_, StmtKind::Declare(local, value)) if index == 0 => {
                    Some(self.definition(*local, value.as_ref()))
                }
                (StmtKind::Declare(first, _), StmtKind::Declare(local, value)) => {
                    let (first, local) = (self.local(*first), self.local(*local));
                    let is_alike =
                        first.ty == local.ty && is_plain_number(first) && is_plain_number(local);
                    is_alike.then(|| self.started(local.name.clone(), value.as_ref()))
                }
                _ => None,
            }
        });
        let parts = parts.collect::<Option<Vec<_>>>()?.into_iter();
        Some(parts.reduce(|list, it| self.spaced(list + ",", &it)).unwrap_or_default())
    }

    fn started_loop(
        &self,
        notes: Option<&Notes>,
        start: &str,
        parts: &Loop,
        depth: usize,
        out: &mut String,
    ) {
        match parts.unroll {
            Some(Unroll::Full) => line(depth, "#pragma unroll", out),
            Some(Unroll::Costly) => line(depth, "CULANTRO_COSTLY_UNROLL", out),
            Some(Unroll::UnlessFolded) => {
                *out += "#ifndef CULANTRO_FOLDED\n#pragma unroll\n#endif\n"
            }
            Some(Unroll::By(count)) => line(depth, &format!("#pragma unroll {count}"), out),
            None => {}
        }
        let condition = parts.condition.as_ref().map(|it| self.condition(it));
        let step = parts.step.as_ref().map(|it| self.expr(it));
        let mark = parts.condition.as_ref().map(|it| self.line_mark(it.pos)).unwrap_or_default();
        *out += &mark;
        let (open, close) = match (condition, step) {
            (Some(test), _) if parts.tests_last => {
                ("do {".to_owned(), format!("{mark}}} while {};", bracketed(&test)))
            }
            (Some(test), None) if start.is_empty() => {
                (format!("while {} {{", bracketed(&test)), "}".to_owned())
            }
            (test, step) => {
                let parts =
                    [test, step].into_iter().fold(start.to_owned(), |parts, part| match part {
                        Some(part) => self.spaced(parts + ";", &part),
                        None => parts + ";",
                    });
                (format!("for {} {{", bracketed(&self.group(parts))), "}".to_owned())
            }
        };
        self.braced(notes, [&open, &close], &parts.body, depth, out);
    }

    fn switch(
        &self,
        notes: Option<&Notes>,
        value: &Expr,
        cases: &[Case],
        depth: usize,
        out: &mut String,
    ) {
        head(notes, depth, &format!("switch {} {{", bracketed(&self.condition(value))), out);
        let ty = match self.module.types[value.ty] {
            Type::Int(int) if int.bits >= 32 => int,
            _ => IntType::INT,
        };
        for case in cases {
            if let Some(notes) = case.body.first().and_then(|it| self.placed.of(it)) {
                self.remarks(&notes.above_label, depth, out);
            }
            let values = case.values.iter().map(|it| {
                let number = || literals::integer(*it, ty, &self.tokens[value.pos]);
                format!("case {}", self.written(&case.formulas, *it).unwrap_or_else(number))
            });
            let names: Vec<String> =
                values.chain(case.is_default.then(|| "default".to_owned())).collect();
            if let Some((last, others)) = names.split_last() {
                others.iter().for_each(|name| line(depth, &format!("{name}:"), out));
                line(depth, &label(last, &case.body), out);
            }
            self.block(&case.body, depth + 1, out);
        }
        line(depth, "}", out);
    }

    fn asm(&self, asm: &Asm) -> String {
        let quoted = |text: &String| literals::string(text.as_bytes());
        let operands = |operands: &[(String, Expr)]| {
            operands
                .iter()
                .map(|(constraint, it)| format!("{}({})", quoted(constraint), self.expr(it)))
                .collect()
        };
        let mut sections: Vec<Vec<String>> = vec![
            operands(&asm.outputs),
            operands(&asm.inputs),
            asm.clobbers.iter().map(quoted).collect(),
        ];
        while sections.last().is_some_and(Vec::is_empty) {
            sections.pop();
        }
        let text =
            sections.into_iter().fold(self.string(asm.template.as_bytes()), |text, items| {
                let list = items.into_iter().reduce(|list, it| self.spaced(list + ",", &it));
                self.spaced(
                    text,
                    &list.map_or(":".to_owned(), |it| format!(": {}", self.group(it))),
                )
            });
        format!(
            "asm{}{}",
            if asm.is_volatile { " volatile" } else { "" },
            bracketed(&self.group(text))
        )
    }
}

/// In C a label belongs to a statement, which a declaration is not.
fn label(name: &str, after: &[Stmt]) -> String {
    let is_bare = after.first().is_none_or(|next| matches!(next.kind, StmtKind::Declare(..)));
    format!("{name}:{}", if is_bare { ";" } else { "" })
}

/// The first line of a statement.
fn head(notes: Option<&Notes>, depth: usize, text: &str, out: &mut String) {
    let start = out.len();
    line(depth, text, out);
    beside(notes.and_then(|it| it.beside.as_ref()), start, depth, out);
}
