//! The toolkit's `nvidia-smi`, from which build scripts learn what to compile for.
//!
//! NVIDIA's own, if there is one, gets every question but that of the compute capability.

use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use culantro_runtime::Settings;
use culantro_runtime::internal::visible_devices;

use super::architectures::BASELINE;
use super::cc::print;
use super::{Error, Result, toolkit};

pub const NAME: &str = "nvidia-smi";
const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";
const CAPABILITY: &str = "compute_cap";

/// Whether this executable was run by that name.
pub fn is_called() -> bool {
    env::args_os().next().is_some_and(|it| Path::new(&it).ends_with(NAME))
}

pub fn run(arguments: &[OsString]) -> Result<()> {
    let words = Vec::from_iter(arguments.iter().map(|it| it.to_string_lossy()));
    if let Some(theirs) = nvidias().filter(|_| !words.iter().any(|it| it.contains(CAPABILITY))) {
        return Err(forward(&theirs, arguments));
    }
    let query = Query::parse(words.iter().map(|it| &**it))?;
    let devices = Settings::from_env().and_then(|it| visible_devices(&it));
    let names = Vec::from_iter(devices.map_err(Error::message)?.into_iter().map(|it| it.name));
    print(query.answer(&names)?.as_bytes())
}

/// It must open NVIDIA's `libcuda`, and not the toolkit's.
fn forward(theirs: &Path, arguments: &[OsString]) -> Error {
    let mut command = Command::new(theirs);
    let own = toolkit::installed(toolkit::LIBRARY_FOLDER).map(|it| it.path);
    if let Some(path) = env::var_os(LIBRARY_PATH) {
        let others =
            env::split_paths(&path).filter(|it| own.is_none() || it.canonicalize().ok() != own);
        command.env(LIBRARY_PATH, env::join_paths(others).unwrap_or_default());
    }
    Error::file("run", theirs)(command.args(arguments).exec())
}

/// Every toolkit of ours has this name as a link to its `nvcc`.
fn nvidias() -> Option<PathBuf> {
    let is_theirs = |path: &PathBuf| path.canonicalize().is_ok_and(|it| it.ends_with(NAME));
    env::split_paths(&env::var_os("PATH")?).map(|it| it.join(NAME)).find(is_theirs)
}

#[derive(Default)]
struct Query<'a> {
    /// Without any, it lists the devices.
    fields: Vec<&'a str>,
    omits_header: bool,
    device: Option<&'a str>,
}

impl<'a> Query<'a> {
    fn parse(mut words: impl Iterator<Item = &'a str>) -> Result<Self> {
        let mut query = Self::default();
        while let Some(word) = words.next() {
            let (name, attached) =
                word.split_once('=').map_or((word, None), |it| (it.0, Some(it.1)));
            let mut value = || attached.or_else(|| words.next()).ok_or_else(|| unanswered(word));
            match name {
                "-L" | "--list-gpus" => {}
                "--query-gpu" => query.fields = value()?.split(',').map(str::trim).collect(),
                "--format" => query.omits_header = value()?.contains("noheader"),
                "-i" | "--id" => query.device = Some(value()?),
                _ => return Err(unanswered(word)),
            }
        }
        Ok(query)
    }

    fn answer(&self, names: &[String]) -> Result<String> {
        let is_wanted = |index: &usize| self.device.is_none_or(|it| it == index.to_string());
        let rows: Vec<_> = (0..names.len())
            .filter(is_wanted)
            .map(|it| self.row(it, names))
            .collect::<Result<_>>()?;
        if rows.is_empty() {
            return Err(Error::message("there is no such device"));
        }
        let header =
            (!self.fields.is_empty() && !self.omits_header).then(|| self.fields.join(", "));
        Ok(header.into_iter().chain(rows).map(|line| line + "\n").collect())
    }

    fn row(&self, index: usize, names: &[String]) -> Result<String> {
        if self.fields.is_empty() {
            return Ok(format!("GPU {index}: {}", names[index]));
        }
        let cells = self.fields.iter().map(|&field| match field {
            CAPABILITY => Ok(format!("{}.{}", BASELINE / 100, BASELINE / 10 % 10)),
            "index" => Ok(index.to_string()),
            "count" => Ok(names.len().to_string()),
            "name" | "gpu_name" => Ok(names[index].replace(',', "")),
            _ => Err(unanswered(field)),
        });
        Ok(cells.collect::<Result<Vec<_>>>()?.join(", "))
    }
}

fn unanswered(what: &str) -> Error {
    Error::message(format!("Culantro's {NAME} does not know `{what}`"))
        .help("it has `-L`, and `--query-gpu` with `compute_cap`, `count`, `index` and `name`")
}
