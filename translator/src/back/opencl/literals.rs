//! Numbers and strings, spelled so that they read back as the same bits.

use crate::front::token::{Token, TokenKind};
use crate::ir::IntType;

/// A literal of `int` or a wider type. It follows the token that it stands at, if that is a number
/// in hexadecimal or a character.
pub fn integer(value: i128, ty: IntType, token: &Token) -> String {
    const LIMITS: [(i128, IntType, &str); 3] = [
        (i32::MIN as i128, IntType::INT, "INT_MIN"),
        (i64::MIN as i128, IntType::LONG, "LONG_MIN"),
        (u64::MAX as i128, IntType::ULONG, "ULONG_MAX"),
    ];
    if let Some((_, _, name)) = LIMITS.iter().find(|row| (row.0, row.1) == (value, ty)) {
        return (*name).to_owned();
    }
    let suffix = match ty {
        IntType::UINT => "u",
        IntType::LONG => "L",
        IntType::ULONG => "UL",
        _ => "",
    };
    let is_same_character = matches!(token.text.as_bytes(), [b'\'', byte @ b' '..=b'~', b'\''] if i128::from(*byte) == value);
    match token.kind {
        TokenKind::Character if is_same_character && suffix.is_empty() => token.text.to_string(),
        TokenKind::Number if value > 9 && token.text.to_ascii_lowercase().starts_with("0x") => {
            format!("{value:#x}{suffix}")
        }
        _ => format!("{value}{suffix}"),
    }
}

/// A constant expression cannot choose a NaN's bits, and NVIDIA's `INFINITY` is none.
pub fn floating(value: f64, is_double: bool, is_constant: bool) -> String {
    let sign = if value.is_sign_negative() { "-" } else { "" };
    match (value.is_nan(), value.is_infinite(), is_double) {
        (true, _, _) if is_constant => format!("{sign}(0.0f / 0.0f)"),
        (_, true, _) if is_constant => format!("{sign}(1.0f / 0.0f)"),
        (true, _, true) => format!("as_double({:#x}UL)", value.to_bits()),
        (true, _, false) => format!("as_float({:#x}u)", (value as f32).to_bits()),
        (_, true, true) => format!("{sign}HUGE_VAL"),
        (_, true, false) => format!("{sign}INFINITY"),
        (_, _, true) => format!("{value:?}"),
        (_, _, false) => format!("{:?}f", value as f32),
    }
}

pub fn string(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b'"' | b'\\' | b'\n' | b'\t' => text.extend(byte.escape_ascii().map(char::from)),
            // Two of these could start a trigraph.
            b'?' if text.ends_with('?') => text += "\\?",
            b' '..=b'~' => text.push(char::from(byte)),
            _ => text += &format!("\\{byte:03o}"),
        }
    }
    text + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_read_back_as_the_same_bits() {
        for value in [0.1, -0.0, 1e-45, 16_777_216.0, f32::MAX, f32::MIN_POSITIVE] {
            let text = floating(value.into(), false, false);
            assert!(text.contains(['.', 'e']), "{text} is an integer to C");
            assert_eq!(
                text.trim_end_matches('f').parse::<f32>().map(f32::to_bits),
                Ok(value.to_bits())
            );
        }
    }

    #[test]
    fn a_string_stays_one_string() {
        assert_eq!(string(b"a\"\\??/\n\x001\xff"), r#""a\"\\?\?/\n\0001\377""#);
    }
}
