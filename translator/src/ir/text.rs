//! The IR as text, with nothing left implicit: two functions mean the same if their texts are.
//!
//! ```text
//! fn twice(p%0: *global int) -> void
//!   do (*= 2:int (Deref p%0):int):int
//! ```
//!
//! An expression is its operator, its operands in the order of their evaluation, and its type.

use super::*;

/// What the kernels reach: records, variables, and then functions. `helpers` has the name of each
/// intrinsic that has been resolved.
pub fn module(module: &Module, helpers: &[&str]) -> String {
    let records = module.live_types().into_iter().filter_map(|id| {
        let Record { fields, size, is_union, .. } = module.record(id)?;
        let field = |it: &Field| format!("{}: {} at {}", it.name, ty(module, it.ty), it.offset);
        let fields = fields.iter().map(field).collect::<Vec<_>>().join(", ");
        let keyword = if *is_union { "union" } else { "struct" };
        Some(format!("{keyword} {} {{ {fields} }} of {size} bytes\n", ty(module, id)))
    });
    let functions = module.live_functions();
    let named: std::collections::BTreeSet<GlobalId> =
        functions.iter().flat_map(|id| module.functions[*id].globals()).collect();
    let globals = named.into_iter().map(|id| {
        let Global { name, storage, ty: own, .. } = &module.globals[id];
        format!("global {name}@{}: {} {storage:?}\n", id.index(), ty(module, *own))
    });
    let functions = functions.iter().map(|id| {
        let kind = if module.kernels.iter().any(|it| it.function == *id) { "kernel " } else { "" };
        format!("{kind}{}\n", write(module, &module.functions[*id], helpers))
    });
    records.chain(globals).chain(functions).collect()
}

pub fn function(module: &Module, function: &Function) -> String {
    write(module, function, &[])
}

fn write(module: &Module, function: &Function, helpers: &[&str]) -> String {
    let mut writer = Writer { module, function, helpers, text: String::new(), depth: 0 };
    let parameters: Vec<String> =
        function.parameters.iter().map(|it| writer.variable(*it)).collect();
    let (name, result) = (&function.name, ty(module, function.result));
    writer.text = format!("fn {name}({}) -> {result}", parameters.join(", "));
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
        Type::Record(record) => format!("{}#{}", module.short_name(id), record.index()),
        _ => module.short_name(id).to_owned(),
    }
}

struct Writer<'a> {
    module: &'a Module,
    function: &'a Function,
    helpers: &'a [&'a str],
    text: String,
    depth: usize,
}

impl Writer<'_> {
    fn variable(&self, id: LocalId) -> String {
        let local = &self.function.locals[id];
        let volatile = if local.is_volatile { " volatile" } else { "" };
        let align = local.align.map(|align| format!(" align {align}")).unwrap_or_default();
        let each = if local.is_per_thread { " per thread" } else { "" };
        let promise = local.promise.map(|it| format!(" {it:?}")).unwrap_or_default();
        format!(
            "{}%{}: {}{volatile}{align}{each}{promise}",
            local.name,
            id.index(),
            ty(self.module, local.ty)
        )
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
                let test = match (&it.condition, it.tests_last) {
                    (None, _) => "",
                    (_, false) => " while",
                    (_, true) => " do-while",
                };
                format!(
                    "loop{test}{}",
                    it.unroll.map(|it| format!(" unroll {it:?}")).unwrap_or_default()
                )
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
            ExprKind::Local(local) => {
                return self.text +=
                    &format!(" {}%{}", self.function.locals[*local].name, local.index());
            }
            ExprKind::Global(global) => {
                return self.text +=
                    &format!(" {}@{}", self.module.globals[*global].name, global.index());
            }
            ExprKind::Int(value) => {
                return self.text += &format!(" {value}:{}", ty(self.module, expr.ty));
            }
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
                format!(
                    "{}{}",
                    if *is_postfix { "post" } else { "pre" },
                    if *is_increment { "++" } else { "--" }
                )
            }
            ExprKind::Conditional(..) => "?".to_owned(),
            ExprKind::Cast { .. } => "Cast".to_owned(),
            ExprKind::Call(callee, _) => {
                format!("Call {}#{}", self.module.functions[*callee].name, callee.index())
            }
            ExprKind::Builtin(Intrinsic::Resolved(it), _) if *it < self.helpers.len() => {
                self.helpers[*it].to_owned()
            }
            ExprKind::Builtin(name, _) => format!("{name:?}"),
            ExprKind::Sequence(..) => "Sequence".to_owned(),
            ExprKind::Comma(_) => "Comma".to_owned(),
            leaf => format!("{leaf:?}"),
        };
        self.text += &format!(" ({operator}");
        expr.children(&mut |child| self.child(child));
        self.text += &format!("):{}", ty(self.module, expr.ty));
    }
}
