//! The typed, structured program that sema makes and the passes rewrite.
//!
//! It is C without its implicit parts. References are pointers, methods are functions, and every
//! conversion, constructor call and destructor call is written out. Types, records, variables and
//! functions live in arenas; a function owns its statements and expressions as trees.

mod build;
mod code;
mod image;
mod intrinsic;
pub mod link;
pub mod ptx;
mod query;
pub mod rewrite;
pub mod text;
mod types;
pub mod verify;
mod visit;
mod wording;

pub use build::*;
pub use code::*;
pub use image::Image;
pub use intrinsic::*;
pub use types::*;
pub use visit::{Child, each_block_mut, each_inner_block, each_stmt};
pub use wording::*;

use crate::arena::{Arena, Handle, Interner};
use crate::front::token::{Pos, Span};
use std::sync::Arc;

pub type FunctionId = Handle<Function>;
pub type GlobalId = Handle<Global>;
pub type LocalId = Handle<Local>;

/// Kernels and all that they reach. It may also hold functions, records and globals that no
/// kernel reaches; such a function may have an empty body.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub types: Interner<Type>,
    pub records: Arena<Record>,
    pub globals: Arena<Global>,
    pub functions: Arena<Function>,
    pub kernels: Vec<Kernel>,
    /// The variables that were asked for by name, in order.
    pub symbols: Vec<GlobalId>,
    /// The driver fills them in.
    pub macro_uses: Arc<MacroUses>,
}

#[derive(Clone, Debug)]
pub struct Kernel {
    /// Its parameters are CUDA's, by value, with the host's layout.
    pub function: FunctionId,
    /// The C++ spelling of each parameter's type.
    pub parameter_types: Vec<String>,
    /// The arguments of `__launch_bounds__`.
    pub max_block_threads: Option<u32>,
    pub min_blocks: Option<u32>,
}

/// Like every name in the IR, `name` is a wish: an identifier, but perhaps a taken or reserved one.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    /// `Leaf<float>::coeff(long) const`
    pub cpp_name: String,
    /// The name's token in the definition.
    pub pos: Pos,
    /// The comment above it in the source, without its markers. The driver fills it in.
    pub comment: Option<String>,
    /// The tokens of its body, with the braces.
    pub source: Option<Span>,
    /// The driver fills them in.
    pub passages: Option<Arc<Vec<Passage>>>,
    /// It is defined in one of our headers, or in the system's.
    pub is_library: bool,
    pub inlining: Inlining,
    pub parameters: Vec<LocalId>,
    pub result: TypeId,
    pub locals: Arena<Local>,
    pub body: Block,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inlining {
    #[default]
    Free,
    Always,
    Never,
}

/// A parameter, a variable or a temporary in private memory.
#[derive(Clone, Debug)]
pub struct Local {
    pub name: String,
    pub ty: TypeId,
    pub is_volatile: bool,
    /// An alignment stricter than its type's.
    pub align: Option<u64>,
    /// It is an array with an element for each thread of a work-item, whatever its type's length.
    pub is_per_thread: bool,
    pub declarator: Option<Arc<Declarator>>,
    pub promise: Option<Promise>,
}

/// What a variable's declaration says of it, beyond its type. Only the last passes add one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Promise {
    Const,
    Restrict,
    /// It is an `int` that C knows as a constant, and is declared at the top of its function.
    Enumerator,
}

/// A variable that outlives a call, whether a namespace, a class or a function declares it.
#[derive(Clone, Debug)]
pub struct Global {
    pub name: String,
    /// The name's token in the definition.
    pub pos: Pos,
    pub ty: TypeId,
    pub storage: Storage,
    pub is_volatile: bool,
    /// An alignment stricter than its type's.
    pub align: Option<u64>,
    /// Made of `Int`, `Float`, `Zero`, `Aggregate`, and addresses within globals and strings.
    /// Without one, a variable that is not shared starts as zero.
    pub initializer: Option<Expr>,
    pub declarator: Option<Arc<Declarator>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// `__device__`, or a function's `static`.
    Device,
    /// `__constant__`
    Constant,
    /// `__shared__`
    Shared,
    /// `extern __shared__`. All of these start at one address; an array of them has length 0.
    DynamicShared,
    /// A `constexpr` or `const` table that the host cannot name as a symbol.
    ReadOnly,
    /// Local memory through which warps talk, sized at launch. It is an array of length 0.
    Scratch { bytes: u64, bytes_per_thread: u64 },
    /// Each thread has its own, which the kernel declares. Only passes make these.
    Thread,
    /// A `#define` of its initialiser, or one of OpenCL's own if it has none. Only the last passes
    /// make these.
    Macro,
    /// Likewise, but an `int` in an `enum`. Those with one position share their `enum`.
    Enumerator,
}
