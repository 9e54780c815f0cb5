use super::{check, describe, show::join};
use crate::front::lex::tokenize;
use crate::front::token::{Pos, Token, TokenKind, Tokens};

fn each_token(source: &[u8], show: impl Fn(&Tokens, Pos, &Token) -> String) -> String {
    match tokenize(source) {
        Ok(tokens) => {
            let own = tokens.tokens.iter().take_while(|token| token.kind != TokenKind::End);
            let texts = (0..).zip(own).map(|(index, token)| show(&tokens, Pos(index), token));
            texts.collect::<Vec<_>>().join(" ")
        }
        Err(malformed) => describe(&malformed.tokens, &malformed.diagnostic),
    }
}

fn texts(source: &[u8]) -> String {
    each_token(source, |_, _, token| token.text.to_string())
}

#[test]
fn tokens() {
    check(
        |source| texts(source.as_bytes()),
        &[
            ("a>>=b->*c...", "a > > = b ->* c ..."),
            ("k<<<1,2>>>()", "k <<< 1 , 2 > > > ( )"),
            ("operator<<<T>", "operator << < T >"),
            ("V<::T> a<:1:> <%%>", "V < :: T > a [ 1 ] { }"),
            ("a and not b __asm__", "a && ! b asm"),
            ("1'000 1e+3f 0x1p-2 .5 1.e3_km", "1'000 1e+3f 0x1p-2 .5 1.e3_km"),
            (r#"u8"a\"b"_s L'\'' R"x(a")\)x""#, r#"u8"a\"b"_s L'\'' "a\")\\""#),
            (r"caf\U000000e9 café", "café café"),
            ("\u{feff}it's\r\nopen", "it ' s open"),
            ("f(a]", "1 `]`: expected `)`, found `]`"),
            ("a\n}", "2 `}`: unmatched `}`"),
            ("{\n{}", "1 `{`: this `{` is never closed"),
        ],
    );
}

#[test]
fn bytes_that_are_not_utf8_become_escapes() {
    assert_eq!(texts(b"\"caf\xe9\" R\"(\xff1)\""), r#""caf\351" "\3771""#);
}

#[test]
fn line_markers_place_tokens() {
    let source = "# 1 \"a \\\"b\\\".cu\"\nx\n# 7 \"s.h\" 1 3 4\n\ny R\"(\n)\" z\n# 2 \"a \\\"b\\\".cu\" 3\nw";
    let places = each_token(source.as_bytes(), |tokens, _, token| {
        let file = &tokens.files[token.file as usize];
        format!("{}:{}{}", file.path.display(), token.line, if file.is_system { "!" } else { "" })
    });
    assert_eq!(places, "a \"b\".cu:1 s.h:8! s.h:8! s.h:9! a \"b\".cu:2");
}

#[test]
fn pack_is_a_stack() {
    let source = "a\n#pragma pack(push, 2)\nb\n#pragma pack(push, mark, 1)\n#pragma pack(push)\nc\n\
                  #pragma pack(pop, mark)\nd\n#pragma pack(pop)\ne\n#pragma pack(4)\nf\n#pragma pack()\ng";
    let packs = each_token(source.as_bytes(), |tokens, pos, _| {
        tokens.pack_at(pos).unwrap_or(0).to_string()
    });
    assert_eq!(packs, "0 2 1 2 0 4 0");
}

#[test]
fn unroll_counts_have_their_macros_expanded() {
    let count = |source: &str| {
        let tokens = tokenize(format!("{source}\nfor").as_bytes()).unwrap();
        join(tokens.unrolls.values(), |unroll| {
            unroll.count.map_or("all".into(), |span| tokens.spell(span))
        })
    };
    check(
        count,
        &[
            ("#pragma unroll", "all"),
            ("#pragma nounroll", "1"),
            ("#define A (B>>1)\n#define B 8\n#pragma unroll A", "( 8 >> 1 )"),
            ("#define A 2\n#undef A\n#pragma unroll A", "A"),
            ("#define A A+1\n#pragma unroll A", "A + 1"),
            ("#define M(a, b) a*b\n#pragma unroll M(M(1,2),(3,4))", "1 * 2 * ( 3 , 4 )"),
            ("#define P(a) a##0\n#pragma unroll P(1)", ""),
        ],
    );
}
