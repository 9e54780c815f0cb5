use super::{Conventions, check, outcome, show, snippet, with_deep_stack};
use crate::front::parse;
use crate::front::token::Span;

fn statement(source: &str) -> String {
    let (unit, span) = snippet(source);
    outcome(&unit, parse::simple(&unit, span, &mut Conventions).map(|read| show::simple(&read)))
}

#[test]
fn names_settle_ambiguities() {
    check(
        statement,
        &[
            ("k*(a)-b*c", "(- (* k (group a)) (* b c))"),
            ("k*(T)-b*c", "(* (* k (CStyle T (- b))) c)"),
            ("j<n>>m", "(< j (>> n m))"),
            ("f<n>>m", "(> f<n> m)"),
            ("x<z||y>(h-i)", "(|| (< x z) (> y (group (- h i))))"),
            ("f<z||y>(h-i)", "(call f<(|| z y)> [(- h i)])"),
            ("-a[i]++", "(- (post++ (index a i)))"),
            ("(g)(a), (T)(a)", "(, (call (group g) [a]) (CStyle T (group a)))"),
            (
                "x = (T(a)) + (T()) + (T){a}",
                "(= x (+ (+ (group (make T [a])) (group (make T []))) (make T {a})))",
            ),
            ("a.size<b>(c)", "(> (< (. a size) b) (group c))"),
            ("a->get<b>(c)", "(call (-> a get<b>) [c])"),
            ("a.V<T>::template get<b>()", "(call (. a V<T>::get<b>) [])"),
            ("f<V<D::size < n>::T>()", "(call f<V<(< D::size n)>::T> [])"),
            (
                "f<T(), T(a), T*, a >= b>()",
                "(call f<type fn() -> T, (make T [a]), type ptr(T), (>= a b)> [])",
            ),
            (
                "sizeof(T)*sizeof(a)[b]*sizeof(int[a])",
                "(* (* (sizeof T) (sizeof (index (group a) b))) (sizeof type [a]Int))",
            ),
        ],
    );
}

#[test]
fn what_can_be_a_declaration_is_one() {
    check(
        statement,
        &[
            ("T * a, b", "let a: ptr(T), b: T"),
            ("t * a", "(* t a)"),
            ("T(a)", "let a: T"),
            ("T(a).g()", "(call (. (make T [a]) g) [])"),
            ("T()(a)", "(call (make T []) [a])"),
            ("const T& r(x)", "let r: ref(const(T)) [x]"),
            ("T v(U(a), b), w(U)", "let v: T [(make U [a]), b], w: fn(U) -> T"),
            ("int T = a, b = T * a", "let T: Int = a, b: Int = (* T a)"),
            ("D::x * a", "(* D::x a)"),
            ("typename D::x * a", "let a: ptr(D::x)"),
            ("What a = (What)b", "let a: What = (CStyle What b)"),
            ("long unsigned int const *const a[b]", "let a: [b]const(ptr(const(UnsignedLong)))"),
            (
                "int (*(*p)[n])(T), (U::*m)() const",
                "let p: ptr([n]ptr(fn(T) -> Int)), m: U::ptr(fn() const -> Int)",
            ),
            ("auto& [a, b] = c", "let a+b: ref(auto) = c"),
            ("struct S { int x; } s{.x = a}", "let s: defined {.x = a}"),
            ("extern __shared__ __attribute__((aligned(8))) char s[]", "let s: []Char @aligned"),
            ("__typeof__(a) b, c", "let b: __typeof__(a), c: __typeof__(a)"),
            ("[[likely]] a = b", "(= a b)"),
            ("using namespace ns", "item"),
        ],
    );
}

#[test]
fn a_condition_declares_only_with_an_initializer() {
    let condition = |source: &str| {
        let (unit, span) = snippet(source);
        let is_semicolon = |&pos: &_| &*unit.tokens[pos].text == ";";
        let marks: Vec<_> = span.positions().filter(is_semicolon).collect();
        let span = match marks[..] {
            [first, second] => Span { start: first.next(), end: second },
            _ => Span { start: span.start.next(), end: span.end.previous() },
        };
        show::simple(&parse::simple(&unit, span, &mut Conventions).unwrap())
    };
    check(
        condition,
        &[
            ("(T(a))", "(make T [a])"),
            ("(; T(a); g())", "(make T [a])"),
            ("(T a = b)", "let a: T = b"),
        ],
    );
}

#[test]
fn other_expressions() {
    check(
        statement,
        &[
            ("a = b ? c, d : e >>= {g}", "(= a (? b (, c d) (>>= e {g})))"),
            ("a.*b->*c", "(->* (.* a b) c)"),
            (
                "p->~T(), a.operator T*(), operator+(a)",
                "(, (, (call (-> p ~) []) (call (. a operator ptr(T)) [])) (call operator+ [a]))",
            ),
            (
                "::new (p) T(a), new (T), new T*[a][b]",
                "(, (, (new [p] T [a]) (new [] T )) (new [] [a][b]ptr(T) ))",
            ),
            ("static_cast<What&&>(a)", "(Static rref(What) a)"),
            (
                "g(h(xs...) + ns::y + sizeof...(z)...)",
                "(call g [(+ (+ (call h [xs...[\"xs\"]]) ns::y) (count z))...[\"h\", \"ns\"]])",
            ),
            ("(a + ... + xs), (xs >> ... >> a)", "(, (left + xs [a]) (right >> xs [a]))"),
            ("(... && xs), (xs, ...)", "(, (left && xs []) (right , xs []))"),
            (
                "g(__is_same(T, int), __is_heap(a))",
                "(call g [(__is_same T, type Int), (call __is_heap [a])])",
            ),
            ("__builtin_offsetof(T, U.a[b])", "(offsetof T (index (. U a) b))"),
            (
                "[=, &a, b = c, *this] __device__ (auto d) mutable -> T {}",
                "(lambda Some(Copy) [Reference a(), Copy b(c), Copy this()] mutable fn(auto d) trailing -> auto)",
            ),
            ("a = ({ b; })", "(= a statements)"),
            ("k<<<a, b>>>(c)", "(launch k [a, b] c)"),
            ("asm volatile(\"a\" \"b\" :: \"r\"(c) : \"memory\")", "asm ab [] [r c] [memory]"),
        ],
    );
}

#[test]
fn literals() {
    check(
        statement,
        &[
            ("2147483648", "2147483648:Long"),
            ("0x8000'0000", "2147483648:UnsignedInt"),
            ("0xFFFFFFFFFFFFFFFFLL", "18446744073709551615:UnsignedLongLong"),
            ("017u", "15:UnsignedInt"),
            ("0b101", "5:Int"),
            ("0x1e", "30:Int"),
            ("1.e2", "100.0:Double"),
            // By way of `double` this would round down to 1.
            ("1.00000005960464477539062500001f", "1.0000001192092896:Float"),
            ("0x1.8p1", "3.0:Double"),
            ("0x1.000001p0f", "1.0:Float"),
            ("0x1.000003p0f", "1.000000238418579:Float"),
            ("0x1p-1074", "5e-324:Double"),
            (r"'\xff'", "-1:Char"),
            ("'ab'", "24930:Int"),
            ("U'é'", "233:Char32"),
            (r#""a\1011\n" "\u00e9""#, r#""aA1\n\xc3\xa9""#),
            ("2_km", "(call operator\"\"_km [2:UnsignedLongLong])"),
            ("__null", "0:Long"),
        ],
    );
}

#[test]
fn errors() {
    check(
        statement,
        &[
            ("g(a b)", "1 `b`: expected `)`, found `b`"),
            ("a = b\nc = d", "1 `b`: expected `;` after `b`"),
            ("int a = ", "1 `;`: expected an expression, found `;`"),
            ("a = (b + )", "1 `)`: expected an expression, found `)`"),
            ("long char a", "1 `long`: `long char` is not a type"),
            ("a = 09", "1 `09`: `09` is not a valid number"),
            ("a = ''", "1 `''`: '' is not one character"),
            ("V<int a", "1 `a`: expected the end of the type, found `a`"),
        ],
    );
}

#[test]
fn deep_and_long_input_is_refused() {
    with_deep_stack(|| {
        let shapes =
            [("(", ")"), ("-", ""), ("(T)", ""), ("a=", ""), ("f<", ">"), ("g(", ")"), ("T{", "}")];
        for (open, close) in shapes {
            let source = format!("x = {}a{}", format!("{open} ").repeat(3000), close.repeat(3000));
            assert!(statement(&source).ends_with("1000 levels deep"), "{open}");
        }
        assert!(statement(&format!("a{}", "+a".repeat(20_000))).ends_with("10000 operators"));
    });
}

/// Each level is read as a type and then as an expression: 2^100 readings, were none remembered.
#[test]
fn failed_attempts_are_not_repeated() {
    with_deep_stack(|| {
        for (open, close) in
            [("V<T(", "::x + a)>"), ("(T(U[", "] + a))"), ("sizeof(decltype(", ")(a))")]
        {
            let source = format!("x = {}a{}", open.repeat(100), close.repeat(100));
            assert!(statement(&source).starts_with("(= x "), "{open}");
        }
    });
}
