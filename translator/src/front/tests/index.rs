use std::rc::Rc;

use super::show::{self, join};
use super::{Conventions, check, outcome, snippet, unit, with_deep_stack};
use crate::front::item::{FunctionBody, Item, ItemKind, TemplateParameterKind};
use crate::front::token::Span;
use crate::front::{Unit, parse};

fn items(unit: &Unit, items: &[Rc<Item>]) -> String {
    items.iter().map(|each| item(unit, each)).collect::<Vec<_>>().join("; ")
}

fn item(unit: &Unit, item: &Item) -> String {
    let spell = |span| unit.tokens.spell(span);
    let part = |before, span: Option<Span>, after| {
        join(span, |span| format!("{before}{}{after}", spell(span)))
    };
    let (kind, rest) = match &item.kind {
        ItemKind::Namespace { items: inner, .. } => {
            ("namespace", format!(" {{{}}}", items(unit, inner)))
        }
        ItemKind::NamespaceAlias { target } | ItemKind::Alias { target } => {
            ("alias", format!(" = {}", spell(*target)))
        }
        ItemKind::UsingNamespace { target } => ("using", spell(*target)),
        ItemKind::Using { scope, .. } => ("using", format!(" from {}", spell(*scope))),
        ItemKind::Class(class) => {
            let bases: String =
                class.bases.iter().map(|base| format!(" :{}", spell(base.name))).collect();
            let members = outcome(unit, unit.members(class).map(|members| items(unit, &members)));
            let kind = if class.is_anonymous_member { "anonymous" } else { "class" };
            (kind, bases + &join(class.body, |_| format!(" {{{members}}}")))
        }
        ItemKind::Enum(head) => {
            let values = join(head.enumerators.iter().flatten(), |each| {
                format!("{}{}", each.name, part("=", each.value, ""))
            });
            ("enum", format!(" {{{values}}}"))
        }
        ItemKind::Typedef(_) => ("typedef", String::new()),
        ItemKind::FriendClass(name) => ("class", spell(*name)),
        ItemKind::Function(_, FunctionBody::Defined { initializers, .. }) => {
            ("fn", part(" :", *initializers, "") + " {}")
        }
        ItemKind::Function(_, FunctionBody::Absent) => ("fn", String::new()),
        ItemKind::Function(_, body) => ("fn", format!(" {body:?}")),
        ItemKind::Variable(parts) => {
            ("var", part(" :", parts.bit_width, "") + &part(" ", parts.initializer, ""))
        }
        ItemKind::UsingEnum { target } => ("using enum", spell(*target)),
        ItemKind::Concept(clause) => ("concept", spell(*clause)),
        ItemKind::StaticAssert(condition) => ("assert", spell(*condition)),
    };
    let (qualifier, arguments) = (part("", item.qualifier, "::"), part("<", item.arguments, ">"));
    let friend = if item.is_friend { "friend " } else { "" };
    format!("{}{friend}{kind} {qualifier}{}{arguments}{rest}", headers(unit, item), item.name)
}

fn headers(unit: &Unit, item: &Item) -> String {
    let headers = item.templates.iter().map(|header| {
        let parameters = join(header.iter(), |parameter| {
            let kind = match parameter.kind {
                TemplateParameterKind::Type => "",
                TemplateParameterKind::Value(_) => "#",
                TemplateParameterKind::Template => "^",
            };
            let default = join(parameter.default, |span| format!("={}", unit.tokens.spell(span)));
            format!(
                "{kind}{}{}{default}",
                parameter.name,
                if parameter.is_pack { "..." } else { "" }
            )
        });
        format!("<{parameters}> ")
    });
    headers.collect()
}

fn indexed(source: &str) -> String {
    let unit = unit(source);
    items(&unit, &unit.items)
}

#[test]
fn namespaces_and_declarators() {
    check(
        indexed,
        &[
            (
                "namespace a::b { int x; } namespace c = a::b;",
                "namespace a {namespace b {var x}}; alias c = a::b",
            ),
            ("extern \"C\" { int f(); } extern \"C\" int g() {}", "fn f; fn g {}"),
            ("struct A {} a, *b = &a, c{};", "class A {}; var a; var b = &a; var c {}"),
            ("int (*p)(int), (f)(int), *(*g(int))[2], A::*m;", "var p; fn f; fn g; var m"),
            (
                "typedef struct { int x; } P, *Q; struct P *r;",
                "class  {var x}; typedef P; typedef Q; var r",
            ),
            ("int f() asm(\"g\") __attribute__((pure)), x;", "fn f; var x"),
            (
                "using ::a; using T = int*; using namespace b;",
                "using a from ; alias T = int*; using b",
            ),
            ("enum class E : char { a, b = 1 < 2, c = 3 > 2, };", "enum E {a, b=1 < 2, c=3 > 2}"),
            (
                "A::A() : x(1), B<int>{2} {} A::~A() {}",
                "fn A::<constructor> :x(1), B<int>{2} {}; fn A::<destructor> {}",
            ),
            ("long operator\"\"_k(long); auto f() -> A<B> {}", "fn operator\"\"_k; fn f {}"),
        ],
    );
}

#[test]
fn members() {
    check(
        indexed,
        &[
            (
                "struct A : B<1, 2>, virtual C... { A(); ~A() = default; };",
                "class A :B<1, 2> :C... {fn <constructor>; fn <destructor> Defaulted}",
            ),
            ("struct A { A (*p)(); operator B<C>*() const; };", "class A {var p; fn <conversion>}"),
            (
                "struct A { A operator>>=(A), operator()(); void *operator new[](T); };",
                "class A {fn operator>>=; fn operator(); fn operatornew[]}",
            ),
            (
                "struct A { int a : 2, : 0; union { int b; }; };",
                "class A {var a :2; var  :0; anonymous  {var b}}",
            ),
            (
                "class A { friend class B; friend A operator<< <>(A) {} };",
                "class A {friend class B; friend fn operator<<<> {}}",
            ),
            (
                "struct A { virtual void f() const & final = 0; using B::B; };",
                "class A {fn f Pure; using B from B}",
            ),
            (
                "struct A { int a\n int b; }; int c;",
                "class A {1 `a`: expected `;` after `a`}; var c",
            ),
        ],
    );
}

#[test]
fn templates() {
    check(
        indexed,
        &[
            (
                "template <class T, int... N, template <class> class C = D> struct A;",
                "<T, #N..., ^C=D> class A",
            ),
            (
                "template <typename T::U n, T* = nullptr, void (*f)(T)> int x;",
                "<#n, #=nullptr, #f> var x",
            ),
            (
                "template <> template <class U> void A<int>::f<U*>() {}",
                "<> <U> fn A<int>::f<U*> {}",
            ),
            (
                "template <int N> struct A<N, (N > 1), N >= 2, N < 3> {};",
                "<#N> class A<N, (N > 1), N >= 2, N < 3> {}",
            ),
            (
                "template <int> int s; int a = s<1, 2>, b = s < 1, c = 2 > 1;",
                "<#> var s; var a = s<1, 2>; var b = s < 1; var c = 2 > 1",
            ),
            (
                "template <int> int s; template <int s, bool = s < 1> int f(A<s>);",
                "<#> var s; <#s, #=s < 1> fn f",
            ),
            (
                "template <int> int s; typename A<T::s < 1>::B f() {} int g;",
                "<#> var s; fn f {}; var g",
            ),
            (
                "template void f<int>(); extern template class A<int>; template <class T> A(T) -> A<T>;",
                "<T> fn <guide of A>",
            ),
        ],
    );
}

fn first_declared(source: &str) -> String {
    let unit = unit(source);
    let (ItemKind::Function(parts, _) | ItemKind::Variable(parts)) = &unit.items[0].kind else {
        panic!("{source} declares no function or variable");
    };
    let declarator = parse::declared(&unit, &unit.items[0], parts, &mut Conventions);
    outcome(&unit, declarator.map(|declarator| show::declarator(&declarator)))
}

#[test]
fn indexed_declarations_parse() {
    check(
        first_declared,
        &[
            ("T b(n);", "b: T [n]"),
            ("T b(U);", "b: fn(U) -> T"),
            ("What A<1>::g(What) const {}", "g: fn(What) const -> What"),
            ("A::operator const T&() {}", "<conversion>: fn() -> ref(const(T))"),
            ("A<T>::~A() {}", "<destructor>: fn() -> Void"),
            (
                "auto g(int a = 1, T&&... b) noexcept(a) -> U;",
                "g: fn(Int a =, rref(T)... b) trailing -> auto",
            ),
            ("int g(void), h;", "g: fn() -> Int"),
            ("int g(int...);", "g: fn(Int) variadic -> Int"),
            (
                "__global__ void __launch_bounds__(64) k(T *__restrict__ p) {}",
                "k: fn(ptr(T) p) -> Void @launch_bounds",
            ),
            ("alignas(8) int a[2][3] [[gnu::unused]];", "a: [2:Int][3:Int]Int @aligned @unused"),
            ("__global__ void k(int) oops {}", "1 `oops`: expected `;`, found `oops`"),
        ],
    );
}

#[test]
fn local_items_need_no_semicolon() {
    let local = |source: &str| {
        let (unit, span) = snippet(source);
        outcome(&unit, unit.items_in(span).map(|found| items(&unit, &found)))
    };
    check(
        local,
        &[
            (
                "struct L { L() {} struct M { int x; }; }",
                "class L {fn <constructor> {}; class M {var x}}",
            ),
            ("union { int a; }", "anonymous  {var a}"),
            ("using P = V<int>", "alias P = V<int>"),
            ("static_assert(a, \"b\")", "assert a, \"b\""),
        ],
    );
}

#[test]
fn deep_nesting_is_refused() {
    with_deep_stack(|| {
        let source = format!("int {}f{}() {{}}", "(".repeat(5000), ")".repeat(5000));
        assert!(first_declared(&format!("__global__ {source}")).ends_with("1000 levels deep"));
    });
}
