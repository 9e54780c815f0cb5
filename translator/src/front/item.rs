//! The index: what each declaration of a namespace or a class declares, and where its parts lie.
//!
//! It is built without resolving a name, and its spans are parsed only when a kernel reaches
//! them, so host code that we cannot parse is harmless.

use std::rc::Rc;

use super::token::{Pos, Span, Symbol};

/// The names under which special members are indexed. An operator is indexed by its spelling
/// without spaces: `operator+`, `operator()`, `operatornew[]`.
pub const CONSTRUCTOR: &str = "<constructor>";
pub const DESTRUCTOR: &str = "<destructor>";
pub const CONVERSION: &str = "<conversion>";

/// The name under which the deduction guides of a class template are indexed, as functions.
pub fn guide_name(template: &str) -> Symbol {
    format!("<guide of {template}>").into()
}

/// The name of the template parameter, or of the deduced type, that the `auto` at `pos` stands for.
pub fn auto_name(pos: Pos) -> Symbol {
    format!("auto {}", pos.0).into()
}

/// One declared name. `struct A {} a, *b;` gives three items, the class first.
#[derive(Debug)]
pub struct Item {
    pub kind: ItemKind,
    /// Empty for what has no name.
    pub name: Symbol,
    /// The name's first token; for what has no name, the keyword's.
    pub pos: Pos,
    /// The `template <...>` headers, outermost first. That of `template <>` is empty.
    pub templates: Vec<Rc<[TemplateParameter]>>,
    /// `A::B<T>` in `void A::B<T>::f() {}` and in `struct A::B<T>::C {}`.
    pub qualifier: Option<Span>,
    /// What lies between the angle brackets after the name of a specialisation.
    pub arguments: Option<Span>,
    pub is_friend: bool,
    pub access: Access,
}

impl Item {
    /// What follows the `requires` after its declarator.
    pub fn trailing_requires(&self) -> Option<Span> {
        match &self.kind {
            ItemKind::Function(declared, _) => declared.requires,
            _ => None,
        }
    }

    /// It has a `template <>`, of its own or for a class around it.
    pub fn is_explicit_specialization(&self) -> bool {
        self.templates.iter().any(|header| header.is_empty())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Public,
    Protected,
    Private,
}

#[derive(Debug)]
pub enum ItemKind {
    /// `namespace a::b {}` gives two, nested. The items of `extern "C" {}` join their parent's.
    Namespace {
        is_inline: bool,
        items: Vec<Rc<Item>>,
    },
    NamespaceAlias {
        target: Span,
    },
    UsingNamespace {
        target: Span,
    },
    UsingEnum {
        target: Span,
    },
    /// `using A<T>::name;`, with the span of `A<T>`, which is empty in `using ::name;`.
    /// `using A::A;` is indexed as `A`, like any other name.
    Using {
        scope: Span,
        /// `...` follows the name.
        is_expansion: bool,
    },
    /// `using name = type;`
    Alias {
        target: Span,
    },
    /// A definition, or a declaration such as `struct A;`.
    Class(ClassHead),
    /// `friend class A<T>;` or `friend T;`, with the span of the name. The item has none.
    FriendClass(Span),
    Enum(EnumHead),
    Typedef(Declared),
    /// A name followed by parentheses. In a namespace it may yet be a variable: `dim3 b(n);`.
    Function(Declared, FunctionBody),
    /// A variable or a field.
    Variable(Declared),
    /// What follows its `=`.
    Concept(Span),
    /// What lies between its parentheses.
    StaticAssert(Span),
}

/// The parts of a typedef, function or variable.
#[derive(Clone, Copy, Debug)]
pub struct Declared {
    /// All before the declaration's first declarator, less template headers. It may be empty.
    pub specifiers: Span,
    /// This item's declarator, with trailing attributes; less initialiser, width and body.
    pub declarator: Span,
    /// `= value` with its `=`, or `{values}` with its braces.
    pub initializer: Option<Span>,
    pub bit_width: Option<Span>,
    /// What follows the `requires` after a function's declarator.
    pub requires: Option<Span>,
    /// The keywords among its specifiers.
    pub flags: Flags,
}

/// The keywords of a declaration that are no part of its type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    pub is_typedef: bool,
    pub is_static: bool,
    pub is_extern: bool,
    pub is_constexpr: bool,
    /// It then `is_constexpr` too.
    pub is_consteval: bool,
    /// It is so whatever the arguments of templates. Otherwise `explicit(...)` may give a condition.
    pub is_explicit: bool,
    pub explicit_if: Option<Span>,
    pub is_virtual: bool,
    pub is_mutable: bool,
    pub is_thread_local: bool,
    pub global: bool,
    pub device: bool,
    pub host: bool,
    pub shared: bool,
    pub constant: bool,
    pub managed: bool,
    pub force_inline: bool,
    pub no_inline: bool,
}

#[derive(Clone, Debug)]
pub enum FunctionBody {
    Absent,
    Defaulted,
    Deleted,
    Pure,
    /// `initializers` follows the colon of a constructor; `block` has its braces.
    Defined {
        initializers: Option<Span>,
        block: Span,
    },
}

#[derive(Debug)]
pub struct ClassHead {
    /// The `struct`, `class` or `union` token.
    pub keyword: Pos,
    pub bases: Vec<BaseSpecifier>,
    /// With its braces.
    pub body: Option<Span>,
    /// Those after the keyword, and those straight after the body.
    pub attributes: Vec<Attribute>,
    pub is_final: bool,
    /// A union or struct with no name and no declarator, whose members join the enclosing scope.
    pub is_anonymous_member: bool,
    /// The `#pragma pack` in force.
    pub pack: Option<u64>,
}

#[derive(Debug)]
pub struct BaseSpecifier {
    /// The class's name, with the `...` of an expansion.
    pub name: Span,
    pub is_virtual: bool,
    pub access: Access,
}

#[derive(Debug)]
pub struct EnumHead {
    /// The `enum` token.
    pub keyword: Pos,
    pub is_scoped: bool,
    pub underlying: Option<Span>,
    /// Absent from a declaration without a body.
    pub enumerators: Option<Vec<Enumerator>>,
    pub attributes: Vec<Attribute>,
}

#[derive(Debug)]
pub struct Enumerator {
    pub name: Symbol,
    pub pos: Pos,
    pub value: Option<Span>,
}

/// `__attribute__((name(...)))`, `[[name(...)]]`, `alignas(...)` or `__launch_bounds__(...)`.
#[derive(Clone, Debug)]
pub struct Attribute {
    /// Less its namespace and outer underscores: `aligned`, `launch_bounds`. `alignas` is `aligned`.
    pub name: Symbol,
    pub pos: Pos,
    /// What lies between its parentheses.
    pub arguments: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct TemplateParameter {
    pub kind: TemplateParameterKind,
    /// Empty if it has none.
    pub name: Symbol,
    pub pos: Pos,
    pub is_pack: bool,
    pub default: Option<Span>,
    /// `C<A>` in `C<A> T` and in `C<A> auto`.
    pub concept: Option<Span>,
    /// What follows the `requires` after the header whose last parameter this is.
    pub requires: Option<Span>,
}

#[derive(Clone, Copy, Debug)]
pub enum TemplateParameterKind {
    Type,
    /// With the span of its declaration, less the default.
    Value(Span),
    Template,
}
