//! Writes a program's source and headers to a temporary folder, where the preprocessor reads them.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use super::Program;
use super::options::Settings;
use super::prelude::Prelude;
use crate::driver::compiler::{joined, operand};
use crate::driver::{Error, Result, toolkit};
use crate::sema::NAME_EXPRESSION;

const SOURCE: &str = "source";
const HEADERS: &str = "headers";
const PRELUDE_MACROS: &str = "prelude.h";
const MACROS: &str = "macros.h";
const START: &str = "culantro/nvrtc_start.h";

pub struct Files {
    folder: TempDir,
    pub source: PathBuf,
    /// Each path, or start of paths, and what the program calls it.
    names: Vec<(PathBuf, String)>,
}

impl Files {
    /// Also tells the preprocessor of them.
    pub fn write(program: &Program, prelude: &Prelude, settings: &mut Settings) -> Result<Self> {
        let folder = toolkit::scratch()?;
        let name = Path::new(OsStr::from_bytes(program.name));
        let source = folder.path().join(SOURCE).join(name.file_name().unwrap_or(SOURCE.as_ref()));
        let names = vec![
            (folder.path().join(MACROS), "options".into()),
            (folder.path().join(HEADERS).join(""), String::new()),
            (source.clone(), name.display().to_string()),
        ];
        let mut files = Self { folder, source, names };
        files
            .write_all(program, prelude, settings)
            .map_err(Error::file("write to", files.folder.path()))?;
        files.announce(program, settings);
        Ok(files)
    }

    /// The arguments with which the preprocessor takes the prelude as read.
    pub fn after_prelude(&self) -> [OsString; 2] {
        ["-imacros".into(), self.path(PRELUDE_MACROS).into()]
    }

    pub fn folders(&self) -> Vec<PathBuf> {
        [SOURCE, HEADERS].map(|it| self.path(it)).into()
    }

    /// Puts the program's own names for its files into a message.
    pub fn with_own_names(&self, message: &str) -> String {
        let rename = |text: String, (path, name): &(PathBuf, String)| {
            text.replace(&*path.to_string_lossy(), name)
        };
        self.names.iter().rev().fold(message.into(), rename)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write_all(
        &mut self,
        program: &Program,
        prelude: &Prelude,
        settings: &Settings,
    ) -> io::Result<()> {
        put(&self.path(PRELUDE_MACROS), &prelude.macros())?;
        put(&self.path(MACROS), &settings.macros)?;
        let aliases = aliases(program);
        for &[name, text] in program.headers {
            let file = aliased(name, &aliases);
            let path = self.path(HEADERS).join(OsStr::from_bytes(file));
            put(&path, &with_aliases(text, &aliases))?;
            if file != name {
                self.names.push((path, String::from_utf8_lossy(name).into()));
            }
        }
        let mut source = with_aliases(program.source, &aliases);
        for expression in program.name_expressions {
            let start =
                format!("\n\n#line 1 \"name expression\"\nusing {NAME_EXPRESSION} = decltype(");
            source.extend([start.as_bytes(), expression, b");\n"].concat());
        }
        put(&self.source, &source)
    }

    fn announce(&self, program: &Program, settings: &mut Settings) {
        let (options, aliases) = (&mut settings.options, aliases(program));
        options.includes.insert(0, self.path(HEADERS));
        let arguments = &mut options.preprocessor_arguments;
        arguments.extend([
            "-include".into(),
            self.path(MACROS).into(),
            "-include".into(),
            START.into(),
        ]);
        for name in &settings.pre_includes {
            arguments.extend([
                "-include".into(),
                OsStr::from_bytes(aliased(name.as_bytes(), &aliases)).into(),
            ]);
        }
        arguments.push(joined("-iquote", self.path(HEADERS)));
        if !settings.skips_source_folder {
            let folder = Path::new(OsStr::from_bytes(program.name)).parent().unwrap_or("".as_ref());
            arguments.push(joined("-iquote", operand(&folder.join("."))));
        }
        // The preprocessor splits a map at its last `=`.
        for (path, name) in &self.names {
            let mut map = joined("-fmacro-prefix-map=", path);
            map.push(format!("={}", name.replace('=', "_")));
            arguments.push(map);
        }
    }
}

fn put(path: &Path, text: &[u8]) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text))
}

/// A header's name, and the one that its file has.
type Alias<'a> = (&'a [u8], String);

/// For those whose names, such as `../a.h`, would lead out of the folder.
fn aliases<'a>(program: &Program<'a>) -> Vec<Alias<'a>> {
    let is_odd =
        |name: &&[u8]| name.split(|&it| it == b'/').any(|it| matches!(it, b"" | b"." | b".."));
    let odd = program.headers.iter().map(|it| it[0]).filter(is_odd);
    odd.zip(0..).map(|(name, number)| (name, format!("culantro-header-{number}.h"))).collect()
}

fn aliased<'a>(name: &'a [u8], aliases: &'a [Alias]) -> &'a [u8] {
    aliases.iter().find(|it| it.0 == name).map_or(name, |it| it.1.as_bytes())
}

/// Has each `#include` of such a header name its file.
fn with_aliases(text: &[u8], aliases: &[Alias]) -> Vec<u8> {
    let mut result = Vec::with_capacity(text.len());
    for line in text.split_inclusive(|&it| it == b'\n') {
        let directive = line.trim_ascii_start().strip_prefix(b"#").map(<[u8]>::trim_ascii_start);
        let is_include = directive.is_some_and(|it| it.starts_with(b"include"));
        match Vec::from_iter(line.splitn(3, |it| is_include && b"\"<>".contains(it)))[..] {
            [before, name, after] if aliased(name, aliases) != name => {
                result.extend([before, b"<", aliased(name, aliases), b">", after].concat());
            }
            _ => result.extend(line),
        }
    }
    result
}
