//! Reads and writes the escapes of literals, names and line markers.

use super::scan;
use crate::front::token::TokenKind;

/// One element of a literal.
#[derive(Clone, Copy)]
pub enum Element {
    /// A byte of the text, or the value of a numeric escape.
    Unit(u32),
    /// A universal character name.
    Character(char),
}

/// The elements of `text`, which lies between quotes.
pub fn elements(mut text: &[u8]) -> impl Iterator<Item = Element> {
    std::iter::from_fn(move || {
        let (element, rest) = match text {
            [] => return None,
            [b'\\', b'0'..=b'7', ..] => digits(&text[1..], 8, 3),
            [b'\\', b'x', rest @ ..] => digits(rest, 16, usize::MAX),
            [b'\\', b'u', rest @ ..] => universal(rest, 4),
            [b'\\', b'U', rest @ ..] => universal(rest, 8),
            [b'\\', letter, rest @ ..] => (Element::Unit(control(*letter).into()), rest),
            [byte, rest @ ..] => (Element::Unit((*byte).into()), rest),
        };
        text = rest;
        Some(element)
    })
}

/// The bytes that `text`, which lies between quotes, stands for.
pub fn unescape(text: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for element in elements(text) {
        match element {
            Element::Unit(unit) => bytes.push(unit as u8),
            Element::Character(letter) => bytes.extend(letter.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes
}

fn digits(text: &[u8], radix: u32, most: usize) -> (Element, &[u8]) {
    let digits = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    let (value, count) = digits.fold((0u32, 0), |(value, count), digit| {
        (value.wrapping_mul(radix).wrapping_add(digit), count + 1)
    });
    (Element::Unit(value), &text[count..])
}

fn universal(text: &[u8], count: usize) -> (Element, &[u8]) {
    let (code, rest) = digits(text, 16, count);
    let letter = char::from_u32(code.value()).unwrap_or(char::REPLACEMENT_CHARACTER);
    (Element::Character(letter), rest)
}

impl Element {
    pub fn value(self) -> u32 {
        match self {
            Element::Unit(unit) => unit,
            Element::Character(letter) => letter.into(),
        }
    }
}

fn control(letter: u8) -> u8 {
    match letter {
        b'a' => 0x07,
        b'b' => 0x08,
        b'e' | b'E' => 0x1b,
        b'f' => 0x0c,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'v' => 0x0b,
        other => other,
    }
}

/// The UTF-8 text of a token, with the same meaning as its bytes. A raw string becomes a plain one.
pub fn spelling(kind: TokenKind, bytes: &[u8]) -> String {
    match kind {
        TokenKind::Word => String::from_utf8_lossy(&unescape(bytes)).into_owned(),
        TokenKind::String => in_utf8(&without_raw_quotes(bytes).unwrap_or_else(|| bytes.to_vec())),
        _ => in_utf8(bytes),
    }
}

fn without_raw_quotes(literal: &[u8]) -> Option<Vec<u8>> {
    let quote = literal.iter().position(|&byte| byte == b'"')?;
    let prefix = literal[..quote].strip_suffix(b"R")?;
    let (contents, length) = scan::raw(&literal[quote..])?;
    let mut plain = [prefix, b"\""].concat();
    for &byte in contents {
        match byte {
            b'\\' | b'"' | b'\n' | b'\r' => plain.extend(byte.escape_ascii()),
            _ => plain.push(byte),
        }
    }
    plain.extend(&literal[quote + length - 1..]);
    Some(plain)
}

fn in_utf8(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("\\{byte:03o}")));
    }
    text
}
