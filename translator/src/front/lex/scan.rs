//! Finds where one token of preprocessed text ends.

use crate::front::token::TokenKind;

/// The kind and the length of the token that `text`, which is not empty, starts with.
pub fn token(text: &[u8]) -> (TokenKind, usize) {
    match text {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (TokenKind::Number, number(text)),
        // A quote that nothing closes is punctuation that no grammar accepts.
        [b'"' | b'\'', ..] => literal(text, 0).unwrap_or((TokenKind::Punctuation, 1)),
        _ => match word(text) {
            0 => (TokenKind::Punctuation, punctuation(text)),
            length => literal(text, length).unwrap_or((TokenKind::Word, length)),
        },
    }
}

/// The length of the identifier that `text` starts with.
pub fn word(text: &[u8]) -> usize {
    let mut end = 0;
    while end < text.len() {
        match text[end] {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | 0x80.. => end += 1,
            b'\\' if matches!(text.get(end + 1), Some(b'u' | b'U')) => end += 2,
            _ => break,
        }
    }
    end
}

/// The length of what `text` starts with, up to a line's end.
pub fn line(text: &[u8]) -> usize {
    text.iter().position(|&byte| byte == b'\n').unwrap_or(text.len())
}

fn number(text: &[u8]) -> usize {
    let mut end = 1;
    loop {
        match text[end..] {
            [b'e' | b'E' | b'p' | b'P', b'+' | b'-', ..] => end += 2,
            [b'\'', digit, ..] if digit.is_ascii_alphanumeric() => end += 1,
            [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.', ..] => end += 1,
            _ => return end,
        }
    }
}

/// The string or character, with its suffix, whose opening quote is at `quote`.
fn literal(text: &[u8], quote: usize) -> Option<(TokenKind, usize)> {
    let kind = match text.get(quote) {
        Some(b'"') => TokenKind::String,
        Some(b'\'') => TokenKind::Character,
        _ => return None,
    };
    let quoted = match &text[..quote] {
        b"" | b"L" | b"u" | b"U" | b"u8" => escaped(&text[quote..])?,
        b"R" | b"LR" | b"uR" | b"UR" | b"u8R" if kind == TokenKind::String => {
            raw(&text[quote..])?.1
        }
        _ => return None,
    };
    Some((kind, quote + quoted + word(&text[quote + quoted..])))
}

/// The length of the literal that `text` starts with, from quote to quote.
pub fn escaped(text: &[u8]) -> Option<usize> {
    let mut end = 1;
    loop {
        match *text.get(end)? {
            b'\n' => return None,
            b'\\' => end += 2,
            byte if byte == text[0] => return Some(end + 1),
            _ => end += 1,
        }
    }
}

/// The contents and the length of the `"delimiter(contents)delimiter"` that `text` starts with.
pub fn raw(text: &[u8]) -> Option<(&[u8], usize)> {
    const LONGEST_OPENING: usize = 18;
    let open = text.iter().take(LONGEST_OPENING).position(|&byte| byte == b'(')?;
    let closing = [b")", &text[1..open], b"\""].concat();
    let rest = &text[open + 1..];
    let length = rest.windows(closing.len()).position(|window| window == closing)?;
    Some((&rest[..length], open + 1 + length + closing.len()))
}

/// No token but `>` itself starts with `>`: only the parser knows which ones close templates.
fn punctuation(text: &[u8]) -> usize {
    match text {
        [b'<', b':', b':', next, ..] if !matches!(next, b':' | b'>') => 1,
        [b'<', b'<', b'<' | b'=', ..]
        | [b'<', b'=', b'>', ..]
        | [b'-', b'>', b'*', ..]
        | [b'.', b'.', b'.', ..] => 3,
        [b'<' | b'=' | b'!' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^', b'=', ..]
        | [b'<', b'<' | b':' | b'%', ..]
        | [b'-' | b':' | b'%', b'>', ..]
        | [b'.', b'*', ..] => 2,
        [first @ (b':' | b'+' | b'-' | b'&' | b'|' | b'#'), second, ..] if first == second => 2,
        _ => 1,
    }
}
