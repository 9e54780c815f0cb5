//! How the source put things: its comments, its names for constants, and its qualifiers.
//!
//! None of this has a meaning, and it is only gathered for a text that people will read. A pass may
//! lose any of it, or leave it on code that it no longer describes. So whatever reads it checks it
//! against the IR.

use super::{BinaryOp, Expr, ExprKind, Module, Type, UnaryOp};
use crate::front::token::{Pos, Span};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A longer formula is forgotten, and only its value stays.
const MOST_TERMS: usize = 64;

/// What the source wrote for a number that sema worked out, such as `BLOCK_SIZE - 1`.
#[derive(Clone, Debug)]
pub struct Formula {
    pub pos: Pos,
    pub ty: Type,
    /// An `Int` or a `Float`.
    pub value: ExprKind,
    pub kind: FormulaKind,
    terms: usize,
}

#[derive(Clone, Debug)]
pub enum FormulaKind {
    /// One token.
    Literal,
    /// Something that C cannot say, such as a call of a `constexpr` function.
    Opaque,
    Name(ConstantName, Option<Arc<Formula>>),
    Cast(Arc<Formula>),
    Unary(UnaryOp, Arc<Formula>),
    Binary(BinaryOp, Arc<Formula>, Arc<Formula>),
}

/// A constant variable, an enumerator or a template's parameter.
#[derive(Clone, Debug)]
pub struct ConstantName {
    pub name: String,
    /// The enumerators of one enum share it.
    pub declared: Pos,
    pub is_enumerator: bool,
    /// It belongs to a function, or to one instantiation of a template.
    pub is_local: bool,
}

impl Formula {
    /// That of a literal of at most 64 bits.
    pub fn new(module: &Module, literal: &Expr, kind: FormulaKind) -> Option<Arc<Self>> {
        let ty = module.types[literal.ty];
        let is_number = matches!(literal.kind, ExprKind::Int(_) | ExprKind::Float(_));
        if !is_number || module.size_of(literal.ty) > 8 {
            return None;
        }
        let terms = 1 + kind.operands().map(|it| it.terms).sum::<usize>();
        let (kind, terms) = match kind {
            _ if terms <= MOST_TERMS => (kind, terms),
            FormulaKind::Name(name, _) => (FormulaKind::Name(name, None), 1),
            _ => return None,
        };
        Some(Arc::new(Self { pos: literal.pos, ty, value: literal.kind.clone(), kind, terms }))
    }

    /// A literal keeps its formula when it is converted, so that may now need a cast.
    pub fn of(module: &Module, literal: &Expr) -> Option<Arc<Self>> {
        match &literal.formula {
            Some(own) if own.ty == module.types[literal.ty] && own.comes_to(&literal.kind) => {
                Some(own.clone())
            }
            Some(own) => Self::new(module, literal, FormulaKind::Cast(own.clone())),
            None => Self::new(module, literal, FormulaKind::Opaque),
        }
    }

    /// That of the literal to which an operation on literals was folded.
    pub fn of_operation(module: &Module, operation: &Expr, result: &Expr) -> Option<Arc<Self>> {
        let kind = match &operation.kind {
            ExprKind::Unary(op, operand) if operand.formula.is_some() => {
                FormulaKind::Unary(*op, Self::of(module, operand)?)
            }
            ExprKind::Binary(op, left, right)
                if left.formula.is_some() || right.formula.is_some() =>
            {
                FormulaKind::Binary(*op, Self::of(module, left)?, Self::of(module, right)?)
            }
            _ => return None,
        };
        Self::new(module, result, kind)
    }

    pub fn comes_to(&self, literal: &ExprKind) -> bool {
        match (&self.value, literal) {
            (ExprKind::Int(own), ExprKind::Int(other)) => own == other,
            (ExprKind::Float(own), ExprKind::Float(other)) => own.to_bits() == other.to_bits(),
            _ => false,
        }
    }

    pub fn integer(&self) -> Option<i128> {
        if let ExprKind::Int(value) = self.value { Some(value) } else { None }
    }

    /// Visits the tokens of its terms, and of those in the definitions of its names.
    pub fn each_pos(&self, visit: &mut dyn FnMut(Pos)) {
        visit(self.pos);
        self.kind.operands().for_each(|it| it.each_pos(visit));
    }
}

impl FormulaKind {
    fn operands(&self) -> impl Iterator<Item = &Arc<Formula>> {
        let operands = match self {
            Self::Literal | Self::Opaque => [None, None],
            Self::Name(_, definition) => [definition.as_ref(), None],
            Self::Cast(operand) | Self::Unary(_, operand) => [Some(operand), None],
            Self::Binary(_, left, right) => [Some(left), Some(right)],
        };
        operands.into_iter().flatten()
    }
}

/// How the user declared a variable or a field.
#[derive(Clone, Debug)]
pub struct Declarator {
    /// Its name's token.
    pub pos: Pos,
    /// Those of its dimensions, outermost first.
    pub lengths: Vec<Arc<Formula>>,
    pub is_const: bool,
    pub is_restrict: bool,
}

/// The macros that expanded to some tokens, innermost first. The key is the first token and the
/// last, less the brackets and casts around them.
pub type MacroUses = FxHashMap<(Pos, Pos), Vec<MacroName>>;

#[derive(Clone, Debug)]
pub struct MacroName {
    pub name: String,
    /// A later definition has a greater one.
    pub rank: usize,
}

/// A parameter, a statement or a brace of a function's source, with the comments around it.
#[derive(Clone, Debug)]
pub struct Passage {
    /// Of a statement that holds others, only its head.
    pub tokens: Span,
    pub kind: PassageKind,
    pub above: Vec<Remark>,
    /// The comment that ends its line.
    pub beside: Option<String>,
    /// If it leaves no code, the comments above it may go to a passage that starts before this.
    pub reach: Pos,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassageKind {
    Parameter,
    Statement,
    /// `case` or `default`
    Case,
    /// `{` or `else`
    Opening,
    /// A `}`, with the start of the statement before it, and of the one that it ends.
    Closing {
        last: Option<Pos>,
        owner: Option<Pos>,
    },
}

/// A line without code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remark {
    Blank,
    /// Without its markers.
    Comment(String),
}
