//! Preprocesses a file past the headers that are not there. An empty file stands in for each.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use culantro_runtime::internal::support::{CCCL, READ_ON_MACRO, missing_library};
use tempfile::TempDir;

use super::tree::{self, Tree};
use super::{Blocker, File, Source, host};
use crate::driver::compiler::{Compiler, joined};
use crate::driver::{Error, Options, Place, Result, cccl, toolkit};
use crate::front::lex::escape::unescape;
use crate::front::token::Tokens;
use crate::host::outside_calls;

/// Each costs a run of the preprocessor.
const MOST_MISSING: usize = 200;
const SHORTEST_PREFIX: usize = 3;
/// The stand-ins lie this deep in their scratch folder, so that `../../config.h` stays inside it.
const NESTING: &str = "1/2/3/4/5/6/7/8";

pub struct Reader<'a> {
    source: &'a Source,
    tree: &'a Tree,
    scratch: TempDir,
    /// The source's, and what it takes to find every header.
    pub options: Options,
    pub file: File,
    /// The user's files that it includes.
    pub includes: BTreeSet<PathBuf>,
    /// Whether it includes any of CUDA's headers.
    pub uses_cuda: bool,
    /// How the names of each missing library or header may begin, in lower case, and its cause.
    prefixes: BTreeSet<(String, String)>,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a Source, tree: &'a Tree) -> Result<Self> {
        let (scratch, mut options) = (toolkit::scratch()?, source.options.clone());
        let stand_ins = scratch.path().join(NESTING);
        fs::create_dir_all(&stand_ins).map_err(Error::file("make", &stand_ins))?;
        options.preprocessor_arguments.push(joined("-idirafter", stand_ins));
        options.defines.push(READ_ON_MACRO.into());
        options.host_arguments.extend(["-w", "-O0"].map(Into::into));
        let (file, includes) = (File::new(&source.path), BTreeSet::new());
        Ok(Self {
            source,
            tree,
            scratch,
            options,
            file,
            includes,
            uses_cuda: false,
            prefixes: BTreeSet::new(),
        })
    }

    /// Runs the preprocessor until it finds every header.
    pub fn read(&mut self, preprocess: impl Fn(&Compiler) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let mut supplied = BTreeSet::new();
        loop {
            let compiler = Compiler::new(&self.options)?;
            let (outcome, own_headers) = (preprocess(&compiler), compiler.headers.path.clone());
            let error = match outcome {
                Ok(text) => {
                    self.note_includes(&text, &own_headers);
                    return Ok(text);
                }
                Err(error) => error,
            };
            let not_found = host::errors(&error, &self.source.path)
                .into_iter()
                .find_map(|it| Some((header_not_found(&it.message)?.to_owned(), it.place)));
            match not_found
                .filter(|it| supplied.len() < MOST_MISSING && supplied.insert(it.0.clone()))
            {
                Some((header, place)) => self.supply(&header, place, &own_headers)?,
                None => return Err(error),
            }
        }
    }

    fn supply(&mut self, header: &str, place: Place, own_headers: &Path) -> Result<()> {
        let library = missing_library(header);
        let may_search = self.source.is_guessed && library.is_none_or(|it| *it == CCCL);
        let found =
            self.tree.folder_with(header.as_ref(), &self.source.path).filter(|_| may_search);
        if let Some(folder) = found {
            self.file.assumed_includes.push(folder.display().to_string());
            self.options.includes.push(folder);
            return Ok(());
        }
        let is_unknown = library == Some(&CCCL) && cccl::is_installed(own_headers);
        if is_unknown || !self.note_library(header, &place) {
            let message = format!("`{header}` was not found");
            self.note_prefixes(header, &message);
            self.file.missing_headers.push(Blocker::new(message, place));
            self.file.partial = true;
        }
        if stays_inside(header.as_ref()) {
            let path = self.scratch.path().join(NESTING).join(header);
            let made = fs::create_dir_all(path.parent().unwrap_or(&path));
            made.and_then(|()| fs::write(&path, ""))
                .map_err(Error::file("stand in for", header.as_ref()))?;
        }
        Ok(())
    }

    /// Gives whether the header belongs to a library that we lack.
    fn note_library(&mut self, header: &str, place: &Place) -> bool {
        let Some(library) = missing_library(header) else { return false };
        let message = format!("{} (`{header}`)", library.message());
        let cause = library.name.into();
        self.file.block([Blocker { cause, ..Blocker::new(message, place.clone()) }]);
        for path in library.prefixes.split_whitespace() {
            self.note_prefixes(path, library.name);
        }
        (self.file.partial, self.uses_cuda) = (true, true);
        true
    }

    /// A library's names begin as its header or its folder does, at times without CUDA's `cu`.
    fn note_prefixes(&mut self, path: &str, cause: &str) {
        let parts = Path::new(path).iter().filter_map(|it| it.to_str()?.split('.').next());
        let words = parts.flat_map(|it| [it, it.strip_prefix("cu").unwrap_or(it)]);
        let words = words.filter(|it| it.len() >= SHORTEST_PREFIX);
        self.prefixes.extend(words.map(|it| (it.to_lowercase(), cause.to_owned())));
    }

    /// Lists, with each missing library or header, the functions of it that these tokens call.
    pub fn note_calls(&mut self, tokens: &Tokens) {
        if self.prefixes.is_empty() {
            return;
        }
        for name in outside_calls::undeclared_calls(tokens) {
            let lower = name.to_lowercase();
            let fitting = self.prefixes.iter().filter(|it| lower.starts_with(&it.0));
            let Some((_, cause)) = fitting.max_by_key(|it| it.0.len()) else { continue };
            let mut blockers = self.file.missing_headers.iter_mut().chain(&mut self.file.blockers);
            if let Some(blocker) = blockers.find(|it| it.cause == *cause) {
                blocker.calls.insert(name);
            }
        }
    }

    /// A line marker with the flag 2 ends an included file, and names the line after its `#include`.
    fn note_includes(&mut self, text: &[u8], own_headers: &Path) {
        let text = String::from_utf8_lossy(text);
        let mut previous: Option<(PathBuf, bool)> = None;
        for (line, path, flags) in text.lines().filter_map(line_marker) {
            if let Some((ended, is_system)) = previous.filter(|_| flags.contains('2')) {
                if let Ok(header) = ended.strip_prefix(own_headers) {
                    let place =
                        Place { file: path.clone(), line: line.saturating_sub(1), column: 0 };
                    let header = header.to_string_lossy();
                    if missing_library(&header)
                        .is_some_and(|it| it.headers().any(|it| it == header))
                    {
                        self.note_library(&header, &place);
                    }
                    self.uses_cuda = true;
                } else if !is_system {
                    self.includes.insert(tree::real(&ended));
                }
            }
            previous = Some((path.into(), flags.contains('3')));
        }
    }
}

/// `# 12 "path" flags`
fn line_marker(line: &str) -> Option<(u32, String, &str)> {
    let (number, rest) = line.strip_prefix("# ")?.split_once(" \"")?;
    let (path, flags) = rest.rsplit_once('"')?;
    let path = String::from_utf8_lossy(&unescape(path.as_bytes())).into();
    Some((number.parse().ok()?, path, flags))
}

/// As GCC says it, or as clang does.
fn header_not_found(message: &str) -> Option<&str> {
    let by_clang = || Some(message.strip_prefix('`')?.split_once("` file not found")?.0);
    message.strip_suffix(": No such file or directory").or_else(by_clang)
}

fn stays_inside(header: &Path) -> bool {
    let ups = header.components().filter(|it| *it == Component::ParentDir).count();
    header.is_relative() && ups <= Path::new(NESTING).components().count()
}
