//! The syntax of types, expressions, declarations and statements. No name in it is resolved.

use serde::{Deserialize, Serialize};

use super::item::{Attribute, Flags, TemplateParameter};
use super::token::{Pos, Span, Symbol};

/// `::a::b<T>::c`
#[derive(Clone, Debug)]
pub struct Name {
    pub is_global: bool,
    /// At least one.
    pub segments: Vec<Segment>,
}

#[derive(Clone, Debug)]
pub struct Segment {
    pub pos: Pos,
    pub word: Word,
    pub arguments: Option<Vec<Argument>>,
}

#[derive(Clone, Debug)]
pub enum Word {
    /// An identifier, or an operator's name as the index spells it.
    Plain(Symbol),
    /// `~T`
    Destructor,
    /// `operator T`
    Conversion(Box<Type>),
    /// `decltype(e)`, before a `::`.
    Decltype(Box<Expr>),
}

/// An argument of a template, of a trait or of `sizeof`.
///
/// A lone name is always an [`ExprKind::Name`], whether it names a type, a template or a value.
#[derive(Clone, Debug)]
pub enum Argument {
    Type(Type),
    Expr(Expr),
    Expansion(Box<Argument>, PackNames),
}

/// The unqualified identifiers of a pattern, less those of the expansions and `sizeof...` nested
/// in it. The packs among them are the ones that it expands.
pub type PackNames = Vec<Symbol>;

/// A type, with its declarator folded in.
#[derive(Clone, Debug)]
pub struct Type {
    pub pos: Pos,
    pub kind: TypeKind,
}

#[derive(Clone, Debug)]
pub enum TypeKind {
    Fundamental(Fundamental),
    /// With or without `typename`.
    Named(Name),
    /// `struct A` or `enum E`, without a body.
    Elaborated(Name),
    /// A class or an enum defined in place: from its keyword to the attributes after its body.
    Defined(Span),
    Auto,
    DecltypeAuto,
    Decltype(Box<Expr>),
    /// `typeof(...)` in any spelling, `__underlying_type(T)` and their kin.
    Trait(Symbol, Vec<Argument>),
    Qualified(Qualifiers, Box<Type>),
    Pointer(Box<Type>),
    MemberPointer {
        class: Name,
        member: Box<Type>,
    },
    LvalueReference(Box<Type>),
    RvalueReference(Box<Type>),
    Array(Box<Type>, Option<Box<Expr>>),
    Function(Box<FunctionType>),
    /// `_Complex T`
    Complex(Box<Type>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Fundamental {
    Void,
    Bool,
    Char,
    /// What `char` means on a target where it has no sign. The parser never gives this.
    CharWithoutSign,
    SignedChar,
    UnsignedChar,
    WideChar,
    /// The same for `wchar_t`.
    WideCharWithoutSign,
    Char16,
    Char32,
    Short,
    UnsignedShort,
    Int,
    UnsignedInt,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
    Int128,
    UnsignedInt128,
    Float,
    Double,
    LongDouble,
    Float128,
}

impl Fundamental {
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Void => "void",
            Self::Bool => "bool",
            Self::Char | Self::CharWithoutSign => "char",
            Self::SignedChar => "signed char",
            Self::UnsignedChar => "unsigned char",
            Self::WideChar | Self::WideCharWithoutSign => "wchar_t",
            Self::Char16 => "char16_t",
            Self::Char32 => "char32_t",
            Self::Short => "short",
            Self::UnsignedShort => "unsigned short",
            Self::Int => "int",
            Self::UnsignedInt => "unsigned int",
            Self::Long => "long",
            Self::UnsignedLong => "unsigned long",
            Self::LongLong => "long long",
            Self::UnsignedLongLong => "unsigned long long",
            Self::Int128 => "__int128",
            Self::UnsignedInt128 => "unsigned __int128",
            Self::Float => "float",
            Self::Double => "double",
            Self::LongDouble => "long double",
            Self::Float128 => "__float128",
        }
    }
}

/// `const` and `volatile`. `__restrict__` promises nothing that we rely on, and is not kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
}

#[derive(Clone, Debug)]
pub struct FunctionType {
    /// `void` for a constructor and a destructor; the target of a conversion; `auto` before a
    /// trailing type, and in a lambda.
    pub result: Type,
    /// The type after `->`, to parse once the parameters are in scope.
    pub trailing_result: Option<Span>,
    /// Empty for `(void)`.
    pub parameters: Vec<Parameter>,
    /// It ends in C's `...`.
    pub is_variadic: bool,
    pub qualifiers: Qualifiers,
    pub reference: Option<ReferenceKind>,
    /// The condition of its `noexcept`, which is empty if it has none.
    pub noexcept: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ReferenceKind {
    Lvalue,
    Rvalue,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    /// Empty if it has none.
    pub name: Symbol,
    pub pos: Pos,
    pub ty: Type,
    /// Present if it is declared with `...`.
    pub pack: Option<PackNames>,
    pub default: Option<Span>,
}

/// One declarator, with the specifiers that apply to it.
#[derive(Clone, Debug)]
pub struct Declarator {
    /// The last segment of its name, as the index spells it; empty if it has none.
    pub name: Symbol,
    pub pos: Pos,
    /// The names of a structured binding.
    pub bindings: Vec<Symbol>,
    pub ty: Type,
    pub flags: Flags,
    pub attributes: Vec<Attribute>,
    pub initializer: Option<Initializer>,
}

#[derive(Clone, Debug)]
pub enum Initializer {
    /// `= e`, where `e` may be a list.
    Equals(Expr),
    Parentheses(Vec<Expr>),
    /// An [`ExprKind::List`].
    Braces(Expr),
}

/// `name(...)` or `name{...}`, after the colon of a constructor.
#[derive(Clone, Debug)]
pub struct MemberInitializer {
    pub name: Name,
    pub initializer: Initializer,
    pub pack: Option<PackNames>,
}

/// An operator's `pos` is its own token, a call's is its callee's, a member's is its name's.
#[derive(Clone, Debug)]
pub struct Expr {
    pub pos: Pos,
    pub kind: ExprKind,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// An integer, a character, `true` or `false`, with the type that C++ gives it.
    Integer(i128, Fundamental),
    /// Already rounded to its type.
    Floating(f64, Fundamental),
    /// Adjacent literals, joined and unescaped, without the final zero.
    String(Vec<u8>),
    Nullptr,
    This,
    Name(Name),
    Parenthesized(Box<Expr>),
    /// `+ - ! ~ * & ++ --`
    Prefix(&'static str, Box<Expr>),
    /// `++ --`
    Postfix(&'static str, Box<Expr>),
    /// Any binary operator by its usual spelling, assignments, `,`, `.*`, `->*` and GNU's `?:`
    /// among them.
    Binary(&'static str, Box<Expr>, Box<Expr>),
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    /// The callee does not name a type.
    Call(Box<Expr>, Vec<Expr>),
    Subscript(Box<Expr>, Box<Expr>),
    Member {
        object: Box<Expr>,
        is_arrow: bool,
        name: Name,
    },
    Cast(CastKind, Box<Type>, Box<Expr>),
    /// `T(...)`, `T{...}` and the compound literal `(T){...}`.
    Construct(Box<Type>, Box<Initializer>),
    /// `{a, b}`
    List(Vec<Expr>),
    /// `.field = value`, in a list.
    Designated(Symbol, Box<Expr>),
    /// `pattern...`, in a list of arguments or initialisers.
    Expansion(Box<Expr>, PackNames),
    /// `(pattern op ... op initial)` and its three kin.
    Fold {
        operator: &'static str,
        pattern: Box<Expr>,
        names: PackNames,
        initial: Option<Box<Expr>>,
        is_left: bool,
    },
    SizeOf(Box<Argument>),
    AlignOf(Box<Argument>),
    SizeOfPack(Symbol),
    Noexcept(Box<Expr>),
    /// A builtin that takes types: `__is_class(T)`, `__is_constructible(T, A...)`.
    Trait(Symbol, Vec<Argument>),
    /// `__builtin_offsetof(T, a.b[1])`. The member is an expression that starts with a name.
    OffsetOf(Box<Type>, Box<Expr>),
    New {
        placement: Vec<Expr>,
        ty: Box<Type>,
        initializer: Option<Box<Initializer>>,
    },
    /// `kernel<<<configuration>>>(arguments)`
    Launch {
        kernel: Box<Expr>,
        configuration: Vec<Expr>,
        arguments: Vec<Expr>,
    },
    Delete {
        is_array: bool,
        pointer: Box<Expr>,
    },
    Lambda(std::rc::Rc<Lambda>),
    /// `requires (parameters) { requirements }`
    Requires(Box<FunctionType>, Vec<Requirement>),
    /// `({ ... })`, with the span of its braces.
    Statements(Span),
    /// `throw`, `typeid`, a wide string: well-formed, but never translated.
    /// It holds what to call the construct in a message.
    Unsupported(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CastKind {
    CStyle,
    Static,
    Reinterpret,
    Const,
    Dynamic,
}

/// Each is parsed only once those before it are met.
#[derive(Clone, Copy, Debug)]
pub enum Requirement {
    /// `e;` or `{ e } noexcept -> concept;`
    Expression { value: Span, is_noexcept: bool, concept: Option<Span> },
    /// `typename T::type;`
    Type(Span),
    /// `requires constraint;`
    Nested(Span),
}

#[derive(Clone, Debug)]
pub struct Lambda {
    pub default_capture: Option<CaptureMode>,
    pub captures: Vec<Capture>,
    /// Those that it declares, and one for each `auto` among its parameters.
    pub template: std::rc::Rc<[TemplateParameter]>,
    pub signature: FunctionType,
    /// What follows the `requires` before its body.
    pub requires: Option<Span>,
    pub is_mutable: bool,
    pub is_consteval: bool,
    /// With its braces.
    pub body: Span,
}

impl Lambda {
    /// It starts with `[]`.
    pub fn has_no_captures(&self) -> bool {
        self.default_capture.is_none() && self.captures.is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaptureMode {
    Copy,
    Reference,
}

/// `this` is a reference capture named `this`, and `*this` a copy capture of that name.
#[derive(Clone, Debug)]
pub struct Capture {
    pub name: Symbol,
    pub pos: Pos,
    pub mode: CaptureMode,
    pub initializer: Option<Expr>,
}

/// What a [`StatementKind::Simple`] or a condition turns out to be, once names are known.
#[derive(Clone, Debug)]
pub enum Simple {
    Expr(Expr),
    /// `defined` is the span of a [`TypeKind::Defined`] among the specifiers.
    Declaration {
        defined: Option<Span>,
        declarators: Vec<Declarator>,
    },
    /// `using`, `namespace` or `static_assert`: the statement is the index's to read.
    Item,
    Asm(Asm),
}

#[derive(Clone, Debug)]
pub struct Asm {
    pub template: String,
    pub is_volatile: bool,
    /// Constraints, and their operands.
    pub outputs: Vec<(String, Expr)>,
    pub inputs: Vec<(String, Expr)>,
    pub clobbers: Vec<String>,
}

/// The outline of a statement. Its spans, which end before any `;`, are parsed in order, each
/// once the declarations before it are known.
#[derive(Clone, Debug)]
pub struct Statement {
    pub pos: Pos,
    pub kind: StatementKind,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    /// Also the empty statement.
    Block(Vec<Statement>),
    /// An expression or a declaration.
    Simple(Span),
    If {
        is_constexpr: bool,
        init: Option<Span>,
        condition: Span,
        then: Box<Statement>,
        otherwise: Option<Box<Statement>>,
    },
    Switch {
        init: Option<Span>,
        value: Span,
        body: Box<Statement>,
    },
    Loop {
        head: LoopHead,
        unroll: Option<Unroll>,
        body: Box<Statement>,
    },
    /// A label stands in its block before the statement that it marks, and does not hold it.
    Case(Span),
    Default,
    Label(Symbol),
    Goto(Symbol),
    Break,
    Continue,
    Return(Option<Span>),
    Try,
}

#[derive(Clone, Debug)]
pub enum LoopHead {
    For { init: Option<Span>, condition: Option<Span>, step: Option<Span> },
    Range { init: Option<Span>, declaration: Span, range: Span },
    While(Span),
    DoWhile(Span),
}

/// `#pragma unroll`. The count's tokens, with macros expanded, lie after the unit's own, so its
/// names are looked up as if they stood at the end of the unit.
#[derive(Clone, Copy, Debug)]
pub struct Unroll {
    pub count: Option<Span>,
}

/// What [`ExprKind::Unsupported`] calls a `throw`.
pub const THROW: &str = "`throw`";
