//! Preprocessed text to syntax: tokens, an index of declarations, and parsers that run on demand.

mod angles;
pub mod ast;
pub(crate) mod cursor;
mod index;
pub mod instantiations;
pub mod item;
pub(crate) mod keyword;
pub mod lex;
mod outline;
pub mod parse;
pub mod term;
#[cfg(test)]
mod tests;
pub mod token;
pub mod traits;

pub use index::Unit;
