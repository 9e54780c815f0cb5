//! Refuses in an optimised build what an unoptimised one would.
//!
//! The host compiler reports a call of a function that we lack, or of a `__device__` function, only
//! if it makes code for it. So a file that may hold such a call is also compiled with `-O0`.

use std::path::Path;

use culantro_runtime::internal::support::FEATURES;
use rustc_hash::FxHashSet;

use super::compiler::{Compiler, Language};
use super::pass::HostPass;
use super::{Options, Result};
use crate::front::lex;
use crate::front::token::{Token, Tokens};
use crate::host::host_calls;

/// The same options without optimisation, if they have any.
fn plain(options: &Options) -> Option<Options> {
    let mut levels =
        options.host_arguments.iter().filter(|it| it.as_encoded_bytes().starts_with(b"-O"));
    levels.next_back().filter(|it| *it != "-O0" && !options.dry_run)?;
    let mut plain = Options { verbose: false, ..options.clone() };
    plain.host_arguments.extend(["-O0", "-g0", "-w"].map(Into::into));
    Some(plain)
}

fn names_missing_function(tokens: &Tokens) -> bool {
    let missing: FxHashSet<_> = FEATURES.iter().flat_map(|it| it.functions()).collect();
    let is_users = |it: &Token| tokens.files.get(it.file as usize).is_some_and(|it| !it.is_system);
    tokens.tokens.iter().any(|it| is_users(it) && missing.contains(&*it.text))
}

/// Other errors do not count: some of the C library's macros compile only with optimisation.
fn refusal(outcome: Result<Vec<u8>>) -> Result<()> {
    let Err(error) = outcome else { return Ok(()) };
    let text = error.to_string();
    let is_missing = FEATURES.iter().any(|it| text.contains(&it.message()));
    if is_missing || !error.located().is_empty() { Err(error) } else { Ok(()) }
}

pub fn check_host_pass(host: &HostPass, options: &Options) -> Result<()> {
    let Some(plain) = plain(options) else { return Ok(()) };
    let may_call = names_missing_function(&host.unit.tokens)
        || host_calls::may_be_refused(&host.unit, &host.captures, &host.rewritten.exemptions);
    if may_call { refusal(host.assembly(&Compiler::new(&plain)?)) } else { Ok(()) }
}

/// For a C or C++ file.
pub fn check_file(file: &Path, language: Language, options: &Options) -> Result<()> {
    let Some(plain) = plain(options) else { return Ok(()) };
    let compiler = Compiler::new(&plain)?;
    let run = |arguments: &[&str]| {
        compiler.run_within(compiler.reading(file, language)?.args(arguments), lex::MAX_BYTES)
    };
    let Ok(text) = run(&["-E"]) else { return Ok(()) };
    let tokens = lex::tokenize(&text).unwrap_or_else(|malformed| malformed.tokens);
    if names_missing_function(&tokens) { refusal(run(&["-S", "-o", "-"])) } else { Ok(()) }
}
