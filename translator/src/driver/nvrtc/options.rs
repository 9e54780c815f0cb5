//! Reads NVRTC's options. Most mean what nvcc's flag of the same name does.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use crate::driver::flags::{self, table::FLAGS, table::Takes};
use crate::driver::{Error, Options, Result, Warnings};

#[derive(Default)]
pub struct Settings {
    pub options: Options,
    /// A header that does what `-D` and `-U` ask.
    pub macros: Vec<u8>,
    pub pre_includes: Vec<OsString>,
    /// `sm_80` and not `compute_80`, for which there is no cubin.
    pub names_real_architecture: bool,
    /// `--no-source-include`
    pub skips_source_folder: bool,
    pub is_quiet: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    AsNvcc,
    Architecture,
    /// Unlike nvcc, NVRTC does not split its value at commas.
    Define,
    Undefine,
    Include,
    PreInclude,
    /// Defines a macro.
    Announce(&'static str),
    NoSourceInclude,
    Quiet,
    Ignore,
    /// Asks for one of NVIDIA's intermediate forms.
    Refuse,
}

/// The long names of nvcc's flags that NVRTC has too.
const AS_NVCC: &str = "device-c device-w relocatable-device-code extensible-whole-program \
    device-debug generate-line-info dopt Ofast-compile ptxas-options maxrregcount ftz prec-sqrt \
    prec-div fmad use_fast_math extra-device-vectorization gen-opt-lto jump-table-density \
    device-stack-protector frandom-seed std Wreorder restrict optimization-info \
    display-error-number no-display-error-number diag-error diag-suppress diag-warn \
    brief-diagnostics time split-compile fdevice-syntax-only fdevice-time-trace recursion-depth";

/// An option's names after `--` and after `-`, whether it has a value, and what it does.
type Row = (&'static str, &'static str, bool, Effect);

const OWN: &[Row] = &[
    ("gpu-architecture", "arch", true, Effect::Architecture),
    ("define-macro", "D", true, Effect::Define),
    ("undefine-macro", "U", true, Effect::Undefine),
    ("include-path", "I", true, Effect::Include),
    ("pre-include", "include", true, Effect::PreInclude),
    ("no-source-include", "no-source-include", false, Effect::NoSourceInclude),
    (
        "device-as-default-execution-space",
        "default-device",
        false,
        Effect::Announce("__CULANTRO_DEVICE_BY_DEFAULT__"),
    ),
    ("device-int128", "device-int128", false, Effect::Announce("__CUDACC_RTC_INT128__")),
    ("device-float128", "device-float128", false, Effect::Ignore),
    ("minimal", "minimal", false, Effect::Announce("__CUDACC_RTC_MINIMAL__")),
    ("disable-warnings", "w", false, Effect::Quiet),
    ("warning-as-error", "Werror", true, Effect::Ignore),
    ("modify-stack-limit", "modify-stack-limit", true, Effect::Ignore),
    ("builtin-move-forward", "builtin-move-forward", true, Effect::Ignore),
    ("builtin-initializer-list", "builtin-initializer-list", true, Effect::Ignore),
    ("no-cache", "no-cache", false, Effect::Ignore),
    ("pch", "pch", false, Effect::Ignore),
    ("create-pch", "create-pch", true, Effect::Ignore),
    ("use-pch", "use-pch", true, Effect::Ignore),
    ("pch-dir", "pch-dir", true, Effect::Ignore),
    ("pch-verbose", "pch-verbose", true, Effect::Ignore),
    ("pch-messages", "pch-messages", true, Effect::Ignore),
    ("instantiate-templates-in-pch", "instantiate-templates-in-pch", true, Effect::Ignore),
    ("dlink-time-opt", "dlto", false, Effect::Refuse),
    ("optix-ir", "optix-ir", false, Effect::Refuse),
];

pub fn parse(words: &[&[u8]]) -> Result<Settings> {
    let (mut settings, mut for_nvcc) = (Settings::default(), Vec::new());
    let mut includes = Vec::new();
    settings.macros = definition(b"__CUDACC_RTC__");
    let mut words = words.iter().map(|it| it.trim_ascii());
    while let Some(word) = words.next() {
        let unknown = || Error::message(format!("unknown option `{}`", word.escape_ascii()));
        let ((long, _, has_value, effect), attached) = find(word).ok_or_else(unknown)?;
        let value = attached.or_else(|| if has_value { words.next() } else { Some(b"") });
        let value = value.ok_or_else(|| Error::message(format!("`--{long}` needs a value")))?;
        let value = OsStr::from_bytes(value);
        match effect {
            Effect::AsNvcc | Effect::Architecture => {
                for_nvcc.push(format!("--{long}").into());
                for_nvcc.extend(has_value.then(|| value.into()));
            }
            Effect::Define => settings.macros.extend(definition(value.as_bytes())),
            Effect::Undefine => {
                settings.macros.extend([b"#undef ", value.as_bytes(), b"\n\n"].concat())
            }
            Effect::Announce(name) => settings.macros.extend(definition(name.as_bytes())),
            Effect::Include => includes.push(value.into()),
            Effect::PreInclude => settings.pre_includes.push(value.into()),
            Effect::NoSourceInclude => settings.skips_source_folder = true,
            Effect::Quiet => settings.is_quiet = true,
            Effect::Ignore => {}
            Effect::Refuse => return Err(Error::message(format!("`--{long}` is not supported"))),
        }
        if effect == Effect::Architecture {
            settings.names_real_architecture = value.as_bytes().starts_with(b"sm_");
        }
    }
    settings.options =
        Options { includes, warnings: Warnings::ToLog, ..flags::parse(for_nvcc)?.options };
    Ok(settings)
}

/// The directive for `NAME` or `NAME=VALUE`. A blank line ends it, whatever it ends with.
fn definition(text: &[u8]) -> Vec<u8> {
    let mut parts = text.splitn(2, |&it| it == b'=');
    let (name, value) = (parts.next().unwrap_or_default(), parts.next().unwrap_or(b"1"));
    let line = [b"#define ", name, b" ", value].concat();
    line.into_iter().map(|it| if it == b'\n' { b' ' } else { it }).chain(*b"\n\n").collect()
}

/// The option that a word spells, and the value attached to it.
fn find(word: &[u8]) -> Option<(Row, Option<&[u8]>)> {
    let shared = FLAGS.iter().filter(|flag| AS_NVCC.split_whitespace().any(|it| it == flag.0));
    let shared = shared.map(|flag| (flag.0, flag.1, flag.2 != Takes::Nothing, Effect::AsNvcc));
    OWN.iter().copied().chain(shared).find_map(|row @ (long, short, has_value, _)| {
        let after =
            |dashes: &str, name: &str| word.strip_prefix((dashes.to_owned() + name).as_bytes());
        match after("--", long).or_else(|| after("-", short))? {
            [] => Some((row, None)),
            [b'=', value @ ..] if has_value => Some((row, Some(value))),
            value if has_value && short.len() == 1 => Some((row, Some(value.trim_ascii()))),
            _ => None,
        }
    })
}
