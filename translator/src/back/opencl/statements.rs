//! Statements. Each body has braces.

use super::{INDENT, Printer, literals};
use crate::helpers;
use crate::ir::*;

impl Printer<'_> {
    pub fn block(&self, block: &[Stmt], depth: usize, out: &mut String) {
        for (index, statement) in block.iter().enumerate() {
            match &statement.kind {
                StmtKind::Label(name) => line(depth - 1, &label(name, &block[index + 1..]), out),
                _ => self.statement(statement, depth, out),
            }
        }
    }

    fn statement(&self, statement: &Stmt, depth: usize, out: &mut String) {
        *out += &self.line_mark(statement.pos);
        let text = match &statement.kind {
            StmtKind::Block(block) => return self.braced("{", block, "}", depth, out),
            StmtKind::If { condition, then, otherwise } => {
                return self.branches("", condition, [then, otherwise], depth, out);
            }
            StmtKind::Loop(parts) if parts.is_over_threads() => {
                return self.thread_loop(parts, depth, out);
            }
            StmtKind::Loop(parts) => return self.repeat(parts, depth, out),
            StmtKind::Switch { value, cases } => return self.switch(value, cases, depth, out),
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
        line(depth, &(text + ";"), out);
    }

    fn local(&self, local: LocalId) -> &Local {
        &self.function.expect("statements stand in functions").locals[local]
    }

    fn definition(&self, local: LocalId, value: Option<&Expr>) -> String {
        self.variable(self.local(local)) + &self.start(value)
    }

    fn start(&self, value: Option<&Expr>) -> String {
        value.map(|value| format!(" = {}", self.initializer(value))).unwrap_or_default()
    }

    fn braced(&self, open: &str, block: &[Stmt], close: &str, depth: usize, out: &mut String) {
        line(depth, open, out);
        self.block(block, depth + 1, out);
        line(depth, close, out);
    }

    fn branches(
        &self,
        start: &str,
        condition: &Expr,
        [then, otherwise]: [&Block; 2],
        depth: usize,
        out: &mut String,
    ) {
        *out += &self.line_mark(condition.pos);
        line(depth, &format!("{start}if ({}) {{", self.condition(condition)), out);
        self.block(then, depth + 1, out);
        match &otherwise[..] {
            [] => line(depth, "}", out),
            [Stmt { kind: StmtKind::If { condition, then, otherwise }, .. }] => {
                self.branches("} else ", condition, [then, otherwise], depth, out);
            }
            _ => self.braced("} else {", otherwise, "}", depth, out),
        }
    }

    fn repeat(&self, parts: &Loop, depth: usize, out: &mut String) {
        match self.loop_start(&parts.init) {
            Some(start) => self.started_loop(&start, parts, depth, out),
            None => {
                line(depth, "{", out);
                self.block(&parts.init, depth + 1, out);
                self.started_loop("", parts, depth + 1, out);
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
        self.braced(&open, &parts.body, "}", depth, out);
    }

    /// What a `for` starts with, if that fits in its head.
    fn loop_start(&self, init: &[Stmt]) -> Option<String> {
        let is_plain_number = |it: &Local| {
            self.module.parts(it.ty).is_empty() && !it.is_volatile && it.align.is_none()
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
                    is_alike.then(|| local.name.clone() + &self.start(value.as_ref()))
                }
                _ => None,
            }
        });
        Some(parts.collect::<Option<Vec<_>>>()?.join(", "))
    }

    fn started_loop(&self, start: &str, parts: &Loop, depth: usize, out: &mut String) {
        match parts.unroll {
            Some(Unroll::Full) => line(depth, "#pragma unroll", out),
            Some(Unroll::Costly) => line(depth, "CULANTRO_COSTLY_UNROLL", out),
            Some(Unroll::By(count)) => line(depth, &format!("#pragma unroll {count}"), out),
            None => {}
        }
        let condition = parts.condition.as_ref().map(|it| self.condition(it));
        let step = parts.step.as_ref().map(|it| self.expr(it));
        let mark = parts.condition.as_ref().map(|it| self.line_mark(it.pos)).unwrap_or_default();
        *out += &mark;
        let (open, close) = match (condition, step) {
            (Some(test), _) if parts.tests_last => {
                ("do {".to_owned(), format!("{mark}}} while ({test});"))
            }
            (Some(test), None) if start.is_empty() => {
                (format!("while ({test}) {{"), "}".to_owned())
            }
            (test, step) => {
                let [test, step] =
                    [test, step].map(|part| part.map(|it| format!(" {it}")).unwrap_or_default());
                (format!("for ({start};{test};{step}) {{"), "}".to_owned())
            }
        };
        self.braced(&open, &parts.body, &close, depth, out);
    }

    fn switch(&self, value: &Expr, cases: &[Case], depth: usize, out: &mut String) {
        line(depth, &format!("switch ({}) {{", self.condition(value)), out);
        let ty = match self.module.types[value.ty] {
            Type::Int(int) if int.bits >= 32 => int,
            _ => IntType::INT,
        };
        for case in cases {
            let values = case
                .values
                .iter()
                .map(|it| format!("case {}", literals::integer(*it, ty, &self.tokens[value.pos])));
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
        let sections: String = sections
            .iter()
            .map(|it| format!(" : {}", it.join(", ")).trim_end().to_owned())
            .collect();
        format!(
            "asm{}({}{sections})",
            if asm.is_volatile { " volatile" } else { "" },
            quoted(&asm.template)
        )
    }
}

/// In C a label belongs to a statement, which a declaration is not.
fn label(name: &str, after: &[Stmt]) -> String {
    let is_bare = after.first().is_none_or(|next| matches!(next.kind, StmtKind::Declare(..)));
    format!("{name}:{}", if is_bare { ";" } else { "" })
}

fn line(depth: usize, text: &str, out: &mut String) {
    out.extend(std::iter::repeat_n(INDENT, depth).chain([text, "\n"]));
}
