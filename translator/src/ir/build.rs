//! Small constructors for the passes. None of them checks types: the verifier does.

use super::*;

impl IntType {
    pub const CHAR: Self = Self { bits: 8, is_signed: true };
    pub const UCHAR: Self = Self { bits: 8, is_signed: false };
    pub const INT: Self = Self { bits: 32, is_signed: true };
    pub const UINT: Self = Self { bits: 32, is_signed: false };
    pub const LONG: Self = Self { bits: 64, is_signed: true };
    pub const ULONG: Self = Self { bits: 64, is_signed: false };
}

/// The handles of the types that every pass needs, so that none must borrow the module for them.
#[derive(Clone, Copy, Debug)]
pub struct Basics {
    pub void: TypeId,
    pub bool: TypeId,
    pub char: TypeId,
    pub uchar: TypeId,
    pub int: TypeId,
    pub uint: TypeId,
    pub long: TypeId,
    pub ulong: TypeId,
    pub float: TypeId,
}

impl Module {
    pub fn basics(&mut self) -> Basics {
        let mut intern = |ty| self.types.intern(ty);
        Basics {
            void: intern(Type::Void),
            bool: intern(Type::Bool),
            char: intern(Type::Int(IntType::CHAR)),
            uchar: intern(Type::Int(IntType::UCHAR)),
            int: intern(Type::Int(IntType::INT)),
            uint: intern(Type::Int(IntType::UINT)),
            long: intern(Type::Int(IntType::LONG)),
            ulong: intern(Type::Int(IntType::ULONG)),
            float: intern(Type::Float),
        }
    }

    /// An unqualified pointer.
    pub fn pointer_to(&mut self, pointee: TypeId, space: Space) -> TypeId {
        let pointer = PointerType { pointee, space, is_const: false, is_volatile: false };
        self.types.intern(Type::Pointer(pointer))
    }

    pub fn array_of(&mut self, element: TypeId, length: u64) -> TypeId {
        self.types.intern(Type::Array { element, length })
    }

    /// A struct of our own making. Asking twice for one gives the same type.
    pub fn generated_record(
        &mut self,
        name: &str,
        fields: Vec<Field>,
        size: u64,
        align: u64,
    ) -> TypeId {
        let types = |fields: &[Field]| fields.iter().map(|field| field.ty).collect::<Vec<_>>();
        let is_same = |it: &Record| {
            it.cpp_name.is_empty() && it.name == name && types(&it.fields) == types(&fields)
        };
        let known = self.records.iter().find(|(_, record)| is_same(record)).map(|(id, _)| id);
        let id = known.unwrap_or_else(|| {
            self.records.add(Record {
                name: name.to_owned(),
                fields,
                size,
                align,
                ..<_>::default()
            })
        });
        self.types.intern(Type::Record(id))
    }

    /// A global, as a place.
    pub fn global(&self, pos: Pos, global: GlobalId) -> Expr {
        Expr::new(pos, self.globals[global].ty, ExprKind::Global(global))
    }

    /// What ends one function by passing its parameters to another.
    pub fn forwarding(&self, from: FunctionId, to: FunctionId) -> Stmt {
        let [ours, theirs] = [from, to].map(|id| &self.functions[id]);
        let arguments = ours.parameters.iter().zip(&theirs.parameters).map(|(&given, &taken)| {
            Expr::local(ours.pos, ours.locals[given].ty, given).cast(theirs.locals[taken].ty)
        });
        let call = Expr::new(ours.pos, theirs.result, ExprKind::Call(to, arguments.collect()));
        let kind = match self.types[ours.result] {
            Type::Void => StmtKind::Expr(call),
            _ => StmtKind::Return(Some(call.cast(ours.result))),
        };
        Stmt::new(ours.pos, kind)
    }

    /// Rewrites each function in turn. Meanwhile the module holds that function's signature, but
    /// not its body.
    pub fn rewrite_functions(&mut self, mut rewrite: impl FnMut(&mut Module, &mut Function)) {
        for id in self.functions.handles() {
            self.rewrite_function(id, &mut rewrite);
        }
    }

    pub fn rewrite_function<R>(
        &mut self,
        id: FunctionId,
        rewrite: impl FnOnce(&mut Module, &mut Function) -> R,
    ) -> R {
        let body = std::mem::take(&mut self.functions[id].body);
        let mut function = Function { body, ..self.functions[id].clone() };
        let result = rewrite(self, &mut function);
        self.functions[id] = function;
        result
    }
}

impl Function {
    /// A function of our own making, as yet without parameters or a body.
    pub fn generated(name: impl Into<String>, comment: &str, pos: Pos, result: TypeId) -> Self {
        Self { comment: Some(comment.to_owned()), ..Self::new(name, pos, result) }
    }

    pub fn new(name: impl Into<String>, pos: Pos, result: TypeId) -> Self {
        Self {
            name: name.into(),
            cpp_name: String::new(),
            pos,
            comment: None,
            source: None,
            passages: None,
            is_library: true,
            inlining: Inlining::Free,
            parameters: Vec::new(),
            result,
            locals: Arena::default(),
            body: Vec::new(),
        }
    }

    /// Adds a parameter after the others, and gives it as a place.
    pub fn add_parameter(&mut self, name: impl Into<String>, ty: TypeId) -> Expr {
        let parameter = self.locals.add(Local::new(name, ty));
        self.parameters.push(parameter);
        Expr::local(self.pos, ty, parameter)
    }
}

impl Local {
    pub fn new(name: impl Into<String>, ty: TypeId) -> Self {
        Self {
            name: name.into(),
            ty,
            is_volatile: false,
            align: None,
            is_per_thread: false,
            declarator: None,
            promise: None,
        }
    }
}

impl Field {
    pub fn new(name: impl Into<String>, ty: TypeId, offset: u64) -> Self {
        Self { name: name.into(), ty, offset, is_volatile: false, declarator: None }
    }
}

impl Arena<Local> {
    /// Adds a local that starts as `value`. Gives its declaration, and it as a place.
    pub fn declare(&mut self, name: impl Into<String>, value: Expr) -> (Stmt, Expr) {
        let local = self.add(Local::new(name, value.ty));
        let place = Expr::local(value.pos, value.ty, local);
        (Stmt::new(value.pos, StmtKind::Declare(local, Some(value))), place)
    }
}

impl Global {
    pub fn new(name: impl Into<String>, pos: Pos, ty: TypeId, storage: Storage) -> Self {
        let name = name.into();
        Self {
            name,
            pos,
            ty,
            storage,
            is_volatile: false,
            align: None,
            initializer: None,
            declarator: None,
        }
    }
}

impl Stmt {
    pub fn new(pos: Pos, kind: StmtKind) -> Self {
        Self { pos, kind }
    }

    /// An `if` without an `else`.
    pub fn when(condition: Expr, then: Block) -> Self {
        Self::new(condition.pos, StmtKind::If { condition, then, otherwise: Vec::new() })
    }
}

/// Each of these takes its position from its first operand.
impl Expr {
    pub fn int(pos: Pos, ty: TypeId, value: impl Into<i128>) -> Self {
        Self::new(pos, ty, ExprKind::Int(value.into()))
    }

    pub fn local(pos: Pos, ty: TypeId, local: LocalId) -> Self {
        Self::new(pos, ty, ExprKind::Local(local))
    }

    pub fn builtin(
        pos: Pos,
        ty: TypeId,
        intrinsic: impl Into<Intrinsic>,
        arguments: Vec<Expr>,
    ) -> Self {
        Self::new(pos, ty, ExprKind::Builtin(intrinsic.into(), arguments))
    }

    pub fn field(self, ty: TypeId, index: usize) -> Self {
        Self::new(self.pos, ty, ExprKind::Field(Box::new(self), index))
    }

    pub fn index(self, ty: TypeId, index: Expr) -> Self {
        Self::new(self.pos, ty, ExprKind::Index(Box::new(self), Box::new(index)))
    }

    pub fn deref(self, ty: TypeId) -> Self {
        Self::new(self.pos, ty, ExprKind::Deref(Box::new(self)))
    }

    pub fn address(self, ty: TypeId) -> Self {
        Self::new(self.pos, ty, ExprKind::AddressOf(Box::new(self)))
    }

    pub fn unary(self, op: UnaryOp) -> Self {
        Self::new(self.pos, self.ty, ExprKind::Unary(op, Box::new(self)))
    }

    /// An operation whose result has this operand's type.
    pub fn binary(self, op: BinaryOp, right: Expr) -> Self {
        Self::new(self.pos, self.ty, ExprKind::Binary(op, Box::new(self), Box::new(right)))
    }

    pub fn compare(self, bool: TypeId, op: BinaryOp, right: Expr) -> Self {
        Self { ty: bool, ..self.binary(op, right) }
    }

    pub fn assign(self, value: Expr) -> Self {
        Self::new(self.pos, self.ty, ExprKind::Assign(Box::new(self), Box::new(value)))
    }

    pub fn select(self, then: Expr, otherwise: Expr) -> Self {
        let (pos, ty) = (self.pos, then.ty);
        let [condition, then, otherwise] = [self, then, otherwise].map(Box::new);
        Self::new(pos, ty, ExprKind::Conditional(condition, then, otherwise))
    }

    /// Converts it, unless it has that type. The output spells the cast only where C needs it.
    pub fn cast(self, ty: TypeId) -> Self {
        if self.ty == ty {
            return self;
        }
        Self::new(self.pos, ty, ExprKind::Cast { value: Box::new(self), is_implicit: true })
    }

    /// Its value, after some statements have run.
    pub fn after(self, statements: Block) -> Self {
        if statements.is_empty() {
            return self;
        }
        Self::new(self.pos, self.ty, ExprKind::Sequence(statements, Box::new(self)))
    }

    pub fn statement(self) -> Stmt {
        Stmt::new(self.pos, StmtKind::Expr(self))
    }

    /// Moves it out, and leaves a zero of its type.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::new(self.pos, self.ty, ExprKind::Zero))
    }
}

pub fn zero(pos: Pos, ty: TypeId) -> Expr {
    Expr::new(pos, ty, ExprKind::Zero)
}

pub fn not(condition: Expr) -> Expr {
    match condition.kind {
        ExprKind::Unary(UnaryOp::Not, operand) => *operand,
        _ => condition.unary(UnaryOp::Not),
    }
}

pub fn assignment(place: Expr, value: Expr) -> Stmt {
    place.assign(value).statement()
}

pub fn break_unless(condition: Expr) -> Stmt {
    let leave = Stmt::new(condition.pos, StmtKind::Break);
    Stmt::when(not(condition), vec![leave])
}
