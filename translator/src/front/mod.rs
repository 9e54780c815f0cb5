//! Preprocessed text to syntax: tokens, an index of declarations, and parsers that run on demand.

pub mod ast;
pub mod item;
pub mod keyword;
pub mod lex;
pub mod token;
