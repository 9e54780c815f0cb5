//! The values and types of numbers, characters and strings.

use super::Parser;
use crate::diagnostic::{Diagnostic, Result};
use crate::front::ast::{Expr, ExprKind, Fundamental, Name};
use crate::front::lex::escape::{self, Element};
use crate::front::token::{Pos, TokenKind};

/// The types that an integer may have, in the order in which they are tried: each with its
/// greatest value, whether it is unsigned, and how many `l`s it answers to.
const INTEGER_TYPES: [(Fundamental, u64, bool, usize); 6] = [
    (Fundamental::Int, i32::MAX as u64, false, 0),
    (Fundamental::UnsignedInt, u32::MAX as u64, true, 0),
    (Fundamental::Long, i64::MAX as u64, false, 1),
    (Fundamental::UnsignedLong, u64::MAX, true, 1),
    (Fundamental::LongLong, i64::MAX as u64, false, 2),
    (Fundamental::UnsignedLongLong, u64::MAX, true, 2),
];

impl Parser<'_> {
    pub(super) fn number(&mut self) -> Result<ExprKind> {
        let (pos, text) = (self.cursor.pos, self.cursor.bump());
        let digits = text.replace('\'', "");
        let (digits, user_suffix) = digits.split_at(digits.find('_').unwrap_or(digits.len()));
        let Some(mut value) = number(&digits.to_ascii_lowercase()) else {
            return Err(Diagnostic::new(pos, format!("`{text}` is not a valid number")));
        };
        match &mut value {
            _ if user_suffix.is_empty() => {}
            ExprKind::Integer(_, ty) => *ty = Fundamental::UnsignedLongLong,
            ExprKind::Floating(_, ty) => *ty = Fundamental::LongDouble,
            _ => {}
        }
        Ok(with_suffix(value, user_suffix, pos))
    }

    pub(super) fn character(&mut self) -> Result<ExprKind> {
        let (pos, text) = (self.cursor.pos, self.cursor.bump());
        let (prefix, contents, suffix) = split_literal(text, '\'');
        let value = match (prefix, escape::unescape(contents.as_bytes()).as_slice()) {
            ("" | "u8", &[byte]) => Some(ExprKind::Integer((byte as i8).into(), Fundamental::Char)),
            ("", bytes @ [_, _, ..]) => {
                let value = bytes.iter().fold(0, |value: i32, &byte| value << 8 | i32::from(byte));
                Some(ExprKind::Integer(value.into(), Fundamental::Int))
            }
            ("L", _) => wide_character(contents, Fundamental::WideChar),
            ("u", _) => wide_character(contents, Fundamental::Char16),
            ("U", _) => wide_character(contents, Fundamental::Char32),
            _ => None,
        };
        let value =
            value.ok_or_else(|| Diagnostic::new(pos, format!("{text} is not one character")))?;
        Ok(with_suffix(value, suffix, pos))
    }

    /// Joins adjacent strings.
    pub(super) fn string(&mut self) -> Result<ExprKind> {
        let (pos, mut bytes, mut is_wide, mut user_suffix) =
            (self.cursor.pos, Vec::new(), false, "");
        while self.cursor.kind() == TokenKind::String {
            let (prefix, contents, suffix) = split_literal(self.cursor.bump(), '"');
            is_wide |= !matches!(prefix, "" | "u8");
            user_suffix = user_suffix.max(suffix);
            bytes.extend(escape::unescape(contents.as_bytes()));
        }
        if is_wide {
            return Ok(ExprKind::Unsupported("a wide string"));
        }
        Ok(with_suffix(ExprKind::String(bytes), user_suffix, pos))
    }
}

/// The prefix, the contents and the suffix of a quoted literal.
fn split_literal(text: &str, quote: char) -> (&str, &str, &str) {
    let (prefix, rest) = text.split_once(quote).unwrap_or_default();
    let (contents, suffix) = rest.rsplit_once(quote).unwrap_or_default();
    (prefix, contents, suffix)
}

/// A user-defined literal is a call of its operator.
fn with_suffix(value: ExprKind, suffix: &str, pos: Pos) -> ExprKind {
    if suffix.is_empty() {
        return value;
    }
    let length = match &value {
        ExprKind::String(bytes) => {
            Some(ExprKind::Integer(bytes.len() as i128, Fundamental::UnsignedLong))
        }
        _ => None,
    };
    let callee = ExprKind::Name(Name::plain(format!("operator\"\"{suffix}").into(), pos));
    let arguments = std::iter::once(value).chain(length).map(|kind| Expr { pos, kind });
    ExprKind::Call(Expr { pos, kind: callee }.into(), arguments.collect())
}

fn wide_character(contents: &str, ty: Fundamental) -> Option<ExprKind> {
    let codes: Vec<u32> = if contents.starts_with('\\') {
        escape::elements(contents.as_bytes()).map(Element::value).collect()
    } else {
        contents.chars().map(u32::from).collect()
    };
    match (codes.as_slice(), ty) {
        (&[code], Fundamental::WideChar) => Some(ExprKind::Integer((code as i32).into(), ty)),
        (&[0x1_0000..=u32::MAX], Fundamental::Char16) => None,
        (&[code], _) => Some(ExprKind::Integer(code.into(), ty)),
        _ => None,
    }
}

/// `text` is in lower case, without separators.
fn number(text: &str) -> Option<ExprKind> {
    match (text.strip_prefix("0x"), text.strip_prefix("0b")) {
        (Some(digits), _) if digits.contains('p') => floating(digits, hexadecimal_float),
        (Some(digits), _) => integer(digits, 16),
        (_, Some(digits)) => integer(digits, 2),
        _ if text.contains(['.', 'e']) => floating(text, decimal_float),
        _ => integer(text, if text.starts_with('0') { 8 } else { 10 }),
    }
}

fn integer(text: &str, radix: u32) -> Option<ExprKind> {
    let (digits, suffix) = text.split_at(text.find(['u', 'l']).unwrap_or(text.len()));
    if !matches!(suffix, "" | "u" | "l" | "ul" | "lu" | "ll" | "ull" | "llu") {
        return None;
    }
    let value = u64::from_str_radix(digits, radix).ok()?;
    let (wants_unsigned, longs) = (suffix.contains('u'), suffix.matches('l').count());
    // A decimal number turns unsigned only when no signed type holds it, as nvcc has it.
    let may_be_unsigned = wants_unsigned || radix != 10 || value > i64::MAX as u64;
    let (ty, ..) = INTEGER_TYPES.into_iter().find(|&(_, greatest, is_unsigned, rank)| {
        value <= greatest
            && rank >= longs
            && if is_unsigned { may_be_unsigned } else { !wants_unsigned }
    })?;
    Some(ExprKind::Integer(value.into(), ty))
}

/// `read` is told whether to round to `float`: by way of `double`, that would round twice.
fn floating(text: &str, read: fn(&str, bool) -> Option<f64>) -> Option<ExprKind> {
    if ["f16", "f32", "f64", "f128", "f32x", "f64x"].iter().any(|suffix| text.ends_with(suffix)) {
        return Some(ExprKind::Unsupported("a number of an extended floating type"));
    }
    let digits = text.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
    let ty = match &text[digits.len()..] {
        "" => Fundamental::Double,
        "f" => Fundamental::Float,
        "l" => Fundamental::LongDouble,
        "q" => Fundamental::Float128,
        "i" | "if" | "fi" | "il" | "li" => {
            return Some(ExprKind::Unsupported("an imaginary number"));
        }
        _ => return None,
    };
    Some(ExprKind::Floating(read(digits, ty == Fundamental::Float)?, ty))
}

fn decimal_float(text: &str, is_single: bool) -> Option<f64> {
    if is_single { text.parse::<f32>().ok().map(f64::from) } else { text.parse().ok() }
}

/// `1.8p3`, rounded to nearest, ties to even.
fn hexadecimal_float(text: &str, is_single: bool) -> Option<f64> {
    let (digits, exponent) = text.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut significand = 0u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if significand >> 100 == 0 {
            significand = significand << 4 | digit;
        } else {
            // Digits this far down only break a tie.
            significand |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    let (precision, least_exponent) = if is_single { (24, -149) } else { (53, -1074) };
    let width = i64::from(u128::BITS - significand.leading_zeros());
    let excess = (width - precision).max(least_exponent - exponent).clamp(0, 120);
    if excess > 0 {
        let is_odd = significand >> excess & 1;
        significand = (significand + (1 << (excess - 1)) - 1 + is_odd) >> excess;
    }
    // In two exact steps, since one power of two might not be a double.
    let exponent = (exponent + excess).clamp(-2000, 2000) as i32;
    let value = significand as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2);
    Some(if is_single { f64::from(value as f32) } else { value })
}
