//! Which of the architectures that nvcc's flags name a file is built for.
//!
//! nvcc builds the device code once for each, and a GPU runs the highest that it can. We build it
//! once, and the runtime then reports a compute capability that would pick that code.

use std::path::Path;

use super::compiler::Compiler;
use super::{Error, Options, Result, in_parallel};

/// The least compute capability that the runtime reports, as `__CUDA_ARCH__` writes it.
pub(super) const BASELINE: u32 = 800;

/// Those that nvcc 13.0 lists. We take any other too.
pub(super) const ARCHITECTURES: &[u32] = &[75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121];

impl Options {
    /// `__CUDA_ARCH_LIST__`
    pub(super) fn architecture_list(&self) -> Vec<u32> {
        let mut list = self.architectures.clone();
        list.extend(list.is_empty().then_some(BASELINE));
        list.sort_unstable();
        list.dedup();
        list
    }

    /// `__CUDA_ARCH__`. It stays near the baseline, since code for a later GPU uses more that we lack.
    pub(super) fn architecture(&self) -> u32 {
        let list = self.architecture_list();
        *list.iter().find(|&&it| it >= BASELINE).or(list.last()).unwrap_or(&BASELINE)
    }
}

/// What an object tells the runtime, since another object may raise the compute capability.
pub(super) struct Coverage {
    /// The architecture that it is built for, and the next ones that have the same device code.
    pub served: Vec<u32>,
    /// The first one after those.
    pub unserved: Option<u32>,
}

impl Coverage {
    pub fn of(compiler: &Compiler, file: &Path) -> Result<Self> {
        let mut served = compiler.options.architecture_list();
        served.retain(|&it| it >= compiler.options.architecture());
        if served.len() == 1 {
            return Ok(Self { served, unserved: None });
        }
        let texts = in_parallel(&served, |&it| Ok(compiler.device_code_for(file, it).ok()))?;
        let same = 1 + texts[1..].iter().take_while(|&text| *text == texts[0]).count();
        let unserved = served.split_off(same).first().copied();
        Ok(Self { served, unserved })
    }
}

/// The value of `__CUDA_ARCH__` for `sm_80`, `compute_90a`, `native` and their kin.
pub fn parse_architecture(name: &str) -> Result<u32> {
    if matches!(name, "native" | "all" | "all-major") {
        return Ok(BASELINE);
    }
    let version = ["sm_", "compute_", "lto_"].iter().find_map(|prefix| name.strip_prefix(prefix));
    version
        .and_then(|version| version.trim_end_matches(['a', 'f']).parse::<u32>().ok())
        .filter(|version| (10..1000).contains(version))
        .map(|version| version * 10)
        .ok_or_else(|| {
            Error::message(format!("unknown architecture `{name}`")).help("write it as `sm_80`")
        })
}

/// What a value of `-arch` adds to `__CUDA_ARCH_LIST__`.
pub(super) fn parse_architectures(name: &str) -> Result<Vec<u32>> {
    let all = ARCHITECTURES.iter().map(|version| version * 10);
    Ok(match name {
        "all" => all.collect(),
        "all-major" => all.filter(|&it| it % 100 == 0 || it < BASELINE).collect(),
        _ => vec![parse_architecture(name)?],
    })
}
