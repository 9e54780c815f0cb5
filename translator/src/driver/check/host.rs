//! What blocks a file's host code: the compiler's errors, and calls of functions that we lack.

use std::path::Path;

use culantro_runtime::internal::support::{Feature, missing_feature};
use rustc_hash::FxHashSet;

use super::Blocker;
use crate::driver::sources::Sources;
use crate::driver::{Error, Place, report};
use crate::front::token::Tokens;

/// After these, a compiler's errors mostly follow from one another.
const MOST_ERRORS: usize = 10;

/// Those of the host compiler, or else our own.
pub fn errors(error: &Error, file: &Path) -> Vec<Blocker> {
    let text = error.to_string();
    let lines = text.lines().filter(|_| error.located().is_empty());
    let found: Vec<_> = lines.filter_map(compiler_error).take(MOST_ERRORS).collect();
    if found.is_empty() { Blocker::all_of(error, file) } else { found }
}

/// `path:line:column: error: message`
fn compiler_error(line: &str) -> Option<Blocker> {
    let (place, message) = line.split_once(": error: ").or(line.split_once(": fatal error: "))?;
    let number = |text: &'_ str| {
        let (rest, digits) = text.rsplit_once(':')?;
        Some((rest.to_owned(), digits.parse().ok()?))
    };
    let (rest, last) = number(place).unwrap_or((place.into(), 0));
    let place = match number(&rest) {
        Some((file, line)) => Place { file, line, column: last },
        None => Place { file: rest, line: last, column: 0 },
    };
    let message = message.replace(['\'', '‘', '’'], "`");
    let cause = message.split("; did you mean").next()?.into();
    Some(blame_feature(Blocker { cause, ..Blocker::new(message, place) }))
}

/// If the first name that a message quotes is part of a feature that we lack, that is the cause.
pub fn blame_feature(blocker: Blocker) -> Blocker {
    let name = blocker.message.split('`').nth(1).unwrap_or_default();
    match missing_feature(name) {
        Some(feature) => lacking(feature, name, blocker.place.clone()),
        None => blocker,
    }
}

fn lacking(feature: &Feature, name: &str, place: Place) -> Blocker {
    let blocker = Blocker::new(format!("{} (`{name}`)", feature.message()), place);
    Blocker { cause: feature.name.into(), ..blocker }
}

/// Those of some undeclared names that are part of a feature that we lack, each at its first use.
pub fn missing_names<'a>(tokens: &Tokens, names: impl Iterator<Item = &'a str>) -> Vec<Blocker> {
    let mut sources = Sources::new(tokens);
    let blocker = |name| {
        let feature = missing_feature(name)?;
        let pos = tokens.all().positions().find(|&pos| &*tokens[pos].text == name)?;
        Some(lacking(feature, name, report::place(&mut sources, pos)))
    };
    names.filter_map(blocker).collect()
}

/// Only a call that is compiled blocks a build, and a header's unused inline functions make many.
/// So `assembly` says which count. Without it, those in the source file itself do.
pub fn missing_calls(tokens: &Tokens, assembly: Option<&[u8]>, source: &Path) -> Vec<Blocker> {
    let assembly = assembly.map(String::from_utf8_lossy);
    let compiled: Option<FxHashSet<&str>> = assembly.as_ref().map(|text| {
        let code = text.lines().filter(|line| !line.contains('"'));
        code.flat_map(|line| line.split(|it: char| !it.is_alphanumeric() && it != '_')).collect()
    });
    let (mut sources, mut seen) = (Sources::new(tokens), FxHashSet::default());
    let call_at = |pos| {
        let token = &tokens[pos];
        let (name, file) = (&*token.text, tokens.files.get(token.file as usize)?);
        let counts = compiled.as_ref().map_or_else(|| file.path == source, |it| it.contains(name));
        if !counts || file.is_system || !token.is_identifier() || !seen.insert(name) {
            return None;
        }
        let feature = missing_feature(name).filter(|it| it.functions().any(|it| it == name))?;
        Some(lacking(feature, name, report::place(&mut sources, pos)))
    };
    tokens.all().positions().filter_map(call_at).collect()
}
