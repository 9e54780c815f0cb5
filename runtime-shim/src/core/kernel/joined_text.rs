//! Joins the texts of several kernels into one, in which each has its own names.
//!
//! ```text
//! #define scale scale__2
//! float scale(float x) { ... }
//! #undef scale
//! ```
//!
//! A name that this misses is defined twice, so the driver refuses the whole.

use std::collections::BTreeSet;

/// What a name in a text becomes, if the text has this place.
pub fn name_at(name: &str, place: usize) -> String {
    format!("{name}__{place}")
}

/// The lines that would change the meaning of the texts after this one.
pub fn lasting_pragmas(text: &str) -> Vec<&str> {
    text.lines().filter(|it| it.starts_with("#pragma") && !it.contains("EXTENSION")).collect()
}

/// `options` may define macros, which all the texts share.
pub fn join(texts: impl IntoIterator<Item = String>, options: &str) -> String {
    let mut joined = String::new();
    for (place, text) in texts.into_iter().enumerate() {
        let (declared, macros) = names_in(&text);
        let declared = &declared - &macros;
        joined.extend(declared.iter().map(|it| format!("#define {it} {}\n", name_at(it, place))));
        joined.extend([&text, "\n"]);
        let own = declared.iter().chain(macros.iter().filter(|it| !options.contains(**it)));
        joined.extend(own.map(|it| format!("#undef {it}\n")));
    }
    joined
}

/// Words and single marks, without comments and literals.
fn tokens(line: &str) -> impl Iterator<Item = &str> {
    let (mut rest, is_word) = (line, |it: char| it.is_alphanumeric() || it == '_');
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let first = rest.chars().next().filter(|_| !rest.starts_with("//"))?;
        let mut is_escaped = true;
        let closes = |it| {
            let is_plain = !is_escaped;
            is_escaped = is_plain && it == '\\';
            is_plain && it == first
        };
        let end = match first {
            '"' | '\'' => rest.find(closes).map(|it| it + 1),
            _ if is_word(first) => rest.find(|it| !is_word(it)),
            _ => Some(first.len_utf8()),
        };
        let token;
        (token, rest) = rest.split_at(end.unwrap_or(rest.len()));
        Some(token)
    })
}

/// What a text declares outside its functions, and the macros that it defines.
fn names_in(text: &str) -> (BTreeSet<&str>, BTreeSet<&str>) {
    let (mut declared, mut macros) = (BTreeSet::new(), BTreeSet::new());
    let (mut depth, mut previous, mut is_directive) = (0, "", false);
    let mut is_enum = false;
    for line in text.lines() {
        is_directive |= line.trim_start().starts_with('#');
        if is_directive {
            macros
                .extend(line.trim_start().strip_prefix("#define").and_then(|it| tokens(it).next()));
            is_directive = line.ends_with('\\');
            continue;
        }
        for token in tokens(line) {
            let is_name = previous.starts_with(char::is_alphabetic);
            let is_tag = matches!(previous, "struct" | "union" | "enum");
            is_enum = depth == 0 && token == "enum" || is_enum && !matches!(token, "}" | ";" | "(");
            if is_enum && depth == 1 && token != "}" && matches!(previous, "{" | ",") {
                declared.insert(token);
            }
            if depth == 0 && is_name && !is_tag && matches!(token, "(" | "[" | "{" | "=" | ";") {
                declared.insert(previous);
            }
            depth += i32::from(matches!(token, "(" | "[" | "{"));
            depth -= i32::from(matches!(token, ")" | "]" | "}"));
            previous = token;
        }
    }
    (declared, macros)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_text_declares_is_its_own() {
        let text = r#"
            // A comment(with) a { brace.
            #define AT(p) \
                other(p)
            typedef struct __attribute__((may_alias)) { int field; } Plain;
            struct Node { Plain inner[2]; };
            constant char table[3] = "{\"\\";
            typedef enum { OFF, ON = 2, } State;
            constant uint limit = 7;
            static __attribute__((noinline)) float scale(float x) { return x == '}' ? sin(x) : 0; }
            kernel void run(global Plain *p) { enum { unseen }; }
        "#;
        let (declared, macros) = names_in(text);
        assert_eq!(
            Vec::from_iter(declared),
            ["Node", "OFF", "ON", "Plain", "State", "limit", "run", "scale", "table"]
        );
        assert_eq!(Vec::from_iter(macros), ["AT"]);
    }
}
