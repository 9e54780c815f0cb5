//! What the user chose through the environment.

use std::env;
use std::path::PathBuf;

use crate::error::{Code, Result};

/// When a launch uses a kernel that was rebuilt for the facts of that launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Specialize {
    /// Never.
    Off,
    /// When it measured faster on earlier launches.
    Measure,
    /// Whenever its facts hold.
    Always,
}

/// How the runtime should behave. The default takes nothing from the environment.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// A device's index, or a part of its name or its platform's.
    pub device: Option<String>,
    /// Use plain OpenCL 1.2: no shared virtual memory and no vendor's code.
    pub portable: bool,
    /// If unset, variants are measured on the NVIDIA path and off elsewhere.
    pub specialize: Option<Specialize>,
    /// Where built programs are kept. If unset, nothing is kept.
    pub cache: Option<PathBuf>,
    /// Report builds and choices of variant on standard error.
    pub log: bool,
}

const SWITCH: &[(&str, bool)] = &[("0", false), ("1", true)];
const SPECIALIZE: &[(&str, Specialize)] = &[
    ("0", Specialize::Off),
    ("1", Specialize::Measure),
    ("measure", Specialize::Measure),
    ("always", Specialize::Always),
];

impl Settings {
    /// Reads the `CULANTRO_*` variables. One that is empty counts as unset.
    pub fn from_env() -> Result<Settings> {
        Ok(Settings {
            device: text("CULANTRO_DEVICE"),
            portable: choice("CULANTRO_PORTABLE", SWITCH)?.unwrap_or(false),
            specialize: choice("CULANTRO_SPECIALIZE", SPECIALIZE)?,
            cache: cache_directory(),
            log: choice("CULANTRO_LOG", SWITCH)?.unwrap_or(false),
        })
    }
}

/// The folder for everything that Culantro caches: `CULANTRO_CACHE_DIR`, or the XDG place.
pub fn cache_directory() -> Option<PathBuf> {
    let path = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    path("CULANTRO_CACHE_DIR").or_else(|| {
        let xdg = path("XDG_CACHE_HOME").filter(|folder| folder.is_absolute());
        Some(xdg.or_else(|| Some(path("HOME")?.join(".cache")))?.join("culantro"))
    })
}

fn text(name: &str) -> Option<String> {
    Some(env::var_os(name)?.to_string_lossy().into_owned()).filter(|value| !value.is_empty())
}

fn choice<T: Copy>(name: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
    let Some(value) = text(name) else { return Ok(None) };
    let Some((_, chosen)) = choices.iter().find(|(spelling, _)| *spelling == value) else {
        let spellings: Vec<&str> = choices.iter().map(|(spelling, _)| *spelling).collect();
        let message = format!("{name} is `{value}`; it must be one of {}", spellings.join(", "));
        return Err(Code::InitializationError.because(message));
    };
    Ok(Some(*chosen))
}
