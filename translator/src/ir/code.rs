//! The IR's statements and expressions.

use std::sync::Arc;

use super::{Formula, FunctionId, GlobalId, Intrinsic, LocalId, TypeId};
use crate::front::token::Pos;

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub struct Stmt {
    pub pos: Pos,
    pub kind: StmtKind,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    /// Every local but a parameter is declared once, before its uses.
    Declare(LocalId, Option<Expr>),
    Expr(Expr),
    Block(Block),
    If {
        condition: Expr,
        then: Block,
        otherwise: Block,
    },
    Loop(Box<Loop>),
    /// Control falls from one case into the next, as in C. The cases share one scope.
    Switch {
        value: Expr,
        cases: Vec<Case>,
    },
    Break,
    Continue,
    Return(Option<Expr>),
    /// Its name is unique in its function.
    Label(String),
    Goto(String),
    Asm(Box<Asm>),
}

/// C's `for`; also `while`, which has no `init` and no `step`, and `do`.
#[derive(Clone, Debug)]
pub struct Loop {
    pub init: Block,
    pub condition: Option<Expr>,
    pub step: Option<Expr>,
    pub body: Block,
    /// It is a `do` loop, and has no `init` and no `step`.
    pub tests_last: bool,
    pub unroll: Option<Unroll>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unroll {
    Full,
    By(u32),
    /// In full, except by a driver that would take too long.
    Costly,
    /// In full, except in a variant that fixes integers.
    UnlessFolded,
}

#[derive(Clone, Debug, Default)]
pub struct Case {
    pub values: Vec<i128>,
    /// Those of some of the values.
    pub formulas: Vec<Arc<Formula>>,
    pub is_default: bool,
    pub body: Block,
}

/// Inline PTX, with its constraints. An output is a place.
#[derive(Clone, Debug)]
pub struct Asm {
    pub template: String,
    pub is_volatile: bool,
    pub outputs: Vec<(String, Expr)>,
    pub inputs: Vec<(String, Expr)>,
    pub clobbers: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub pos: Pos,
    pub ty: TypeId,
    pub kind: ExprKind,
    /// How the source wrote it, if it is a number.
    pub formula: Option<Arc<Formula>>,
}

/// `String`, `Local`, `Global`, `Deref`, and a `Field` or `Index` of a place are *places*: they
/// can be assigned and have an address. Anywhere else, a place stands for the value in it.
#[derive(Clone, Debug)]
pub enum ExprKind {
    /// An integer in its type's range, or a `bool`.
    Int(i128),
    /// A value of its type, which may be infinite or NaN.
    Float(f64),
    /// A null pointer, or a zeroed record or array. Of type `void`, it does nothing.
    Zero,
    /// An array of bytes, without the final zero that its type counts.
    String(Vec<u8>),
    /// A record's fields or an array's elements, evaluated in order; those left out are zero.
    /// That of a union sets its first field. An array is a value only within an `Aggregate` or as
    /// the initialiser of a variable, and is then an `Aggregate` or `Zero`.
    Aggregate(Vec<Expr>),
    Local(LocalId),
    Global(GlobalId),
    /// By index into the record's fields.
    Field(Box<Expr>, usize),
    /// An element of an array, which is a place, or `pointer[index]`. The index is any integer.
    /// An array decays as the address of its element 0.
    Index(Box<Expr>, Box<Expr>),
    Deref(Box<Expr>),
    /// Its pointer type may have more or fewer qualifiers than the place.
    AddressOf(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    /// Both operands have one promoted type, except in a shift, in `pointer ± integer` (the
    /// pointer comes first), and in `And` and `Or`, which take `bool`s. Comparisons give `bool`.
    /// The difference of two pointers counts elements.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// The value has the place's type and is evaluated first. The result is no place.
    Assign(Box<Expr>, Box<Expr>),
    /// `place op= value`, with the value evaluated first. The place is converted to the value's
    /// type and the result converted back; a shift only promotes it, and a pointer stays one.
    Compound(BinaryOp, Box<Expr>, Box<Expr>),
    /// `++` or `--`, of a number or a pointer. The result is no place.
    Step {
        place: Box<Expr>,
        is_increment: bool,
        is_postfix: bool,
    },
    /// Both arms have the result's type. The result is no place.
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    /// Converts between numbers, `bool`s and pointers, or to `void`, with CUDA's meaning.
    /// `is_implicit` says that the source does not spell it.
    Cast {
        value: Box<Expr>,
        is_implicit: bool,
    },
    /// Each argument has its parameter's type.
    Call(FunctionId, Vec<Expr>),
    /// A call of an intrinsic. Our headers declare one with `culantro_builtin("name")`.
    Builtin(Intrinsic, Vec<Expr>),
    /// Runs the statements, then gives the value, which is no place. What they declare lives to
    /// the end of the block, or of the loop iteration, that holds the whole expression.
    Sequence(Block, Box<Expr>),
    /// Evaluates each in turn, for its effects. It has type `void`, and is only ever the whole
    /// step of a loop, where hoisting leaves it in place of a `Sequence`.
    Comma(Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    Complement,
    /// Of a `bool`.
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    And,
    Or,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

impl BinaryOp {
    const SPELLINGS: [(Self, &str); 18] = [
        (Self::Add, "+"),
        (Self::Subtract, "-"),
        (Self::Multiply, "*"),
        (Self::Divide, "/"),
        (Self::Remainder, "%"),
        (Self::ShiftLeft, "<<"),
        (Self::ShiftRight, ">>"),
        (Self::BitAnd, "&"),
        (Self::BitOr, "|"),
        (Self::BitXor, "^"),
        (Self::And, "&&"),
        (Self::Or, "||"),
        (Self::Equal, "=="),
        (Self::NotEqual, "!="),
        (Self::Less, "<"),
        (Self::LessEqual, "<="),
        (Self::Greater, ">"),
        (Self::GreaterEqual, ">="),
    ];

    pub fn spelling(self) -> &'static str {
        Self::SPELLINGS[self as usize].1
    }

    pub fn from_spelling(spelling: &str) -> Option<Self> {
        Self::SPELLINGS.iter().find(|row| row.1 == spelling).map(|row| row.0)
    }

    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }
}

impl Expr {
    pub fn new(pos: Pos, ty: TypeId, kind: ExprKind) -> Self {
        Self { pos, ty, kind, formula: None }
    }

    pub fn is_place(&self) -> bool {
        match &self.kind {
            ExprKind::Field(record, _) => record.is_place(),
            kind => matches!(
                kind,
                ExprKind::String(_)
                    | ExprKind::Local(_)
                    | ExprKind::Global(_)
                    | ExprKind::Deref(_)
                    | ExprKind::Index(..)
            ),
        }
    }
}

impl Loop {
    /// Whether it runs over the threads of a work-item. Its head declares the thread's slot, and
    /// then its indices.
    pub fn is_over_threads(&self) -> bool {
        let condition = self.condition.as_ref().map(|it| &it.kind);
        matches!(condition, Some(ExprKind::Builtin(Intrinsic::EachThread, _)))
    }
}
