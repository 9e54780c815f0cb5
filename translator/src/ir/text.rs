//! The IR as text, with nothing left implicit: two functions mean the same if their texts are.
//!
//! ```text
//! fn twice(p%0: *global int) -> void
//!   do (*= (Int(2)):int (Deref %0):int):int
//! ```

use super::*;

pub fn function(module: &Module, function: &Function) -> String {
    let mut writer = Writer { module, function, text: String::new(), depth: 0 };
    let parameters: Vec<String> =
        function.parameters.iter().map(|it| writer.variable(*it)).collect();
    writer.text = format!(
        "fn {}({}) -> {}",
        function.name,
        parameters.join(", "),
        ty(module, function.result)
    );
    writer.block(&function.body);
    writer.text
}

pub fn ty(module: &Module, id: TypeId) -> String {
    match module.types[id] {
        Type::Pointer(it) => {
            let [constant, volatile] = [(it.is_const, " const"), (it.is_volatile, " volatile")]
                .map(|(is_there, word)| if is_there { word } else { "" });
            format!("*{}{constant}{volatile} {}", it.space.name(), ty(module, it.pointee))
        }
        Type::Array { element, length } => format!("[{length}]{}", ty(module, element)),
        Type::Record(record) => format!("{}{record:?}", module.short_name(id)),
        _ => module.short_name(id).to_owned(),
    }
}

struct Writer<'a> {
    module: &'a Module,
    function: &'a Function,
    text: String,
    depth: usize,
}

impl Writer<'_> {
    fn variable(&self, id: LocalId) -> String {
        let local = &self.function.locals[id];
        let volatile = if local.is_volatile { " volatile" } else { "" };
        let align = local.align.map(|align| format!(" align {align}")).unwrap_or_default();
        format!("{}%{}: {}{volatile}{align}", local.name, id.index(), ty(self.module, local.ty))
    }

    fn block(&mut self, block: &Block) {
        self.depth += 1;
        for statement in block {
            self.text += &format!("\n{}{}", "  ".repeat(self.depth), self.head(statement));
            statement.children(&mut |child| self.child(child));
        }
        self.depth -= 1;
    }

    fn head(&self, statement: &Stmt) -> String {
        match &statement.kind {
            StmtKind::Declare(local, _) => format!("let {}", self.variable(*local)),
            StmtKind::Expr(_) => "do".to_owned(),
            StmtKind::Block(_) => "block".to_owned(),
            StmtKind::If { .. } => "if".to_owned(),
            StmtKind::Loop(it) => {
                format!("loop {:?}", (it.condition.is_some(), it.tests_last, it.unroll))
            }
            StmtKind::Switch { cases, .. } => {
                format!(
                    "switch {:?}",
                    cases.iter().map(|it| (&it.values, it.is_default)).collect::<Vec<_>>()
                )
            }
            StmtKind::Return(_) => "return".to_owned(),
            StmtKind::Asm(asm) => {
                let constraints: Vec<_> =
                    asm.outputs.iter().chain(&asm.inputs).map(|it| &it.0).collect();
                format!("asm {:?}", (&asm.template, asm.is_volatile, constraints, &asm.clobbers))
            }
            leaf => format!("{leaf:?}"),
        }
    }

    fn child(&mut self, child: Child<&Block, &Expr>) {
        match child {
            Child::Block(block) => {
                self.text += " {";
                self.block(block);
                self.text += " }";
            }
            Child::Expr(expr) => self.expr(expr),
        }
    }

    fn expr(&mut self, expr: &Expr) {
        let operator = match &expr.kind {
            ExprKind::Local(local) => return self.text += &format!(" %{}", local.index()),
            ExprKind::Float(value) => format!("Float {value:?} {:#x}", value.to_bits()),
            ExprKind::Aggregate(_) => "Aggregate".to_owned(),
            ExprKind::Field(_, index) => format!("Field {index}"),
            ExprKind::Index(..) => "Index".to_owned(),
            ExprKind::Deref(_) => "Deref".to_owned(),
            ExprKind::AddressOf(_) => "AddressOf".to_owned(),
            ExprKind::Unary(op, _) => format!("{op:?}"),
            ExprKind::Binary(op, ..) => op.spelling().to_owned(),
            ExprKind::Assign(..) => "=".to_owned(),
            ExprKind::Compound(op, ..) => format!("{}=", op.spelling()),
            ExprKind::Step { is_increment, is_postfix, .. } => {
                format!("Step {is_increment} {is_postfix}")
            }
            ExprKind::Conditional(..) => "?".to_owned(),
            ExprKind::Cast { .. } => "Cast".to_owned(),
            ExprKind::Call(callee, _) => format!("Call {callee:?}"),
            ExprKind::Builtin(name, _) => format!("Builtin {name}"),
            ExprKind::Sequence(..) => "Sequence".to_owned(),
            ExprKind::Comma(_) => "Comma".to_owned(),
            leaf => format!("{leaf:?}"),
        };
        self.text += &format!(" ({operator}");
        expr.children(&mut |child| self.child(child));
        self.text += &format!("):{}", ty(self.module, expr.ty));
    }
}
