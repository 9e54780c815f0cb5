use super::show::join;
use super::{check, outcome, unit, with_deep_stack};
use crate::front::ast::{LoopHead, Statement, StatementKind};
use crate::front::item::{FunctionBody, ItemKind};
use crate::front::token::{Span, Tokens};

fn show(tokens: &Tokens, statement: &Statement) -> String {
    let spans = |spans: &[Option<Span>]| join(spans, |&span| join(span, |span| tokens.spell(span)));
    let inner = |statement: &Statement| show(tokens, statement);
    match &statement.kind {
        StatementKind::Block(statements) => format!("{{{}}}", join(statements, inner)),
        StatementKind::Simple(span) => tokens.spell(*span),
        StatementKind::If { init, condition, then, otherwise, .. } => {
            let branches = join([then].into_iter().chain(otherwise), |branch| inner(branch));
            format!("if({}; {branches})", spans(&[*init, Some(*condition)]))
        }
        StatementKind::Switch { value, body, .. } => {
            format!("switch({}; {})", tokens.spell(*value), inner(body))
        }
        StatementKind::Loop { head, unroll, body } => {
            let (word, head) = match *head {
                LoopHead::For { init, condition, step } => ("for", spans(&[init, condition, step])),
                LoopHead::Range { declaration, range, .. } => {
                    ("each", spans(&[Some(declaration), Some(range)]))
                }
                LoopHead::While(condition) => ("while", tokens.spell(condition)),
                LoopHead::DoWhile(condition) => ("do", tokens.spell(condition)),
            };
            let unroll = join(unroll, |unroll| format!("unroll({}) ", spans(&[unroll.count])));
            format!("{unroll}{word}({head}; {})", inner(body))
        }
        StatementKind::Case(value) => format!("Case({})", tokens.spell(*value)),
        StatementKind::Return(value) => format!("Return({})", spans(&[*value])),
        other => format!("{other:?}"),
    }
}

fn outline(body: &str) -> String {
    let unit = unit(&format!("void f() {{ {body} }}"));
    let ItemKind::Function(_, FunctionBody::Defined { block, .. }) = unit.items[0].kind else {
        panic!("no body");
    };
    outcome(&unit, unit.outline(block).map(|all| join(&all, |each| show(&unit.tokens, each))))
}

#[test]
fn statements() {
    check(
        outline,
        &[
            ("", ""),
            ("T a{1}; ; { g([] { return; }); }", "T a{1}, {}, {g([] { return; })}"),
            ("if (a) if (b; c) d; else e;", "if(, a; if(b, c; d, e))"),
            ("if constexpr (a) {} else if (b) c;", "if(, a; {}, if(, b; c))"),
            ("for (;;) for (T a : b ? c : d) break;", "for(, , ; each(T a, b ? c : d; Break))"),
            ("do while (a); while (b); return;", "do(b; while(a; {})), Return()"),
            ("if (a)\n#pragma unroll 2\nfor (b; c; d) e;", "if(, a; unroll(2) for(b, c, d; e))"),
            (
                "switch (a) { case b ? 1 : 2: [[fallthrough]]; default: }",
                "switch(a; {Case(b ? 1 : 2), {}, Default, {}})",
            ),
            ("switch (a) case 1: b; c;", "switch(a; {Case(1), b}), c"),
            ("switch (a) { if (b) case 1: c; d; }", "switch(a; {if(, b; {Case(1), c}), d})"),
            ("x: y: goto x;", "Label(\"x\"), Label(\"y\"), Goto(\"x\")"),
            ("try {} catch (...) {} a;", "Try, a"),
        ],
    );
}

#[test]
fn errors() {
    check(
        outline,
        &[
            ("a = b\nreturn;", "1 `b`: expected `;` after `b`"),
            ("return a", "1 `}`: expected `;`, found `}`"),
            ("if a;", "1 `a`: expected `(`, found `a`"),
            ("while () {}", "1 `)`: expected an expression, found `)`"),
            ("for (a; b) {}", "1 `)`: expected `;`, found `)`"),
            ("a;\nelse b;", "2 `else`: this `else` follows no `if`"),
            ("if (a) b; c;\nelse {}", "2 `else`: this `else` follows no `if`"),
            ("a;\nif (b)\n", "3 `}`: expected a statement, found `}`"),
            ("if (a) b; else\n", "2 `}`: expected a statement, found `}`"),
            (
                "do {} while (a)\nb;",
                "1 `do`: this `do` needs one statement, and then `while (...);`",
            ),
            ("a;\ndo {} b;", "2 `do`: this `do` needs one statement, and then `while (...);`"),
        ],
    );
}

#[test]
fn deep_nesting_is_refused() {
    with_deep_stack(|| {
        assert!(outline(&format!("{};", "if (a) ".repeat(5000))).ends_with("1000 levels deep"));
    });
}
