//! Finds the lowerings of a kernel that a device can run, or says what it lacks.

use crate::core::discovery::DeviceInfo;
use crate::core::features::Feature;
use crate::error::{Code, Result};
use crate::manifest::{EmbeddedKernel, KernelManifest, Lowering, Source};

/// Best first, and all with the same arithmetic. Otherwise the error says what the last one lacks.
pub fn usable_lowerings<'a>(
    info: &DeviceInfo,
    embedded: &'a EmbeddedKernel,
) -> Result<Vec<&'a Lowering>> {
    let mut usable: Vec<_> =
        embedded.lowerings.iter().filter(|it| obstacle(info, it).is_none()).collect();
    if let Some(&best) = usable.first() {
        let software = |it: &Lowering| (it.numerics.soft_doubles, it.numerics.soft_division);
        usable.retain(|it| software(it) == software(best));
        return Ok(usable);
    }
    let last = embedded.lowerings.last().and_then(|it| Some((&it.manifest, obstacle(info, it)?)));
    Err(last.map_or(Code::NoKernelImageForDevice.into(), |(manifest, obstacle)| {
        Code::NoKernelImageForDevice
            .because(format!("cannot run `{}`: {obstacle}", manifest.cuda_name))
    }))
}

/// The same, with each length of a declared array of shared memory as a lowering of its own.
pub fn sized_lowerings(info: &DeviceInfo, embedded: &EmbeddedKernel) -> Result<Vec<Lowering>> {
    Ok(usable_lowerings(info, embedded)?
        .into_iter()
        .flat_map(|it| info.in_each_length(it))
        .collect())
}

fn obstacle(info: &DeviceInfo, lowering: &Lowering) -> Option<String> {
    let (DeviceInfo { name, path, .. }, bytes) = (info, argument_bytes(&lowering.manifest));
    let needs = lowering.needs.iter().map(String::as_str);
    if let Some(need) = needs.chain([Feature::Addresses64.name()]).find(|it| !info.meets(it)) {
        return Some(match Feature::from_name(need) {
            Some(feature) => format!("it needs {}, which {name} lacks", feature.title()),
            None => format!("it needs `{need}`, which {name} lacks on its {path} path"),
        });
    }
    if bytes > info.properties.max_argument_bytes {
        return Some(format!("it needs room for {bytes} bytes of arguments, which {name} lacks"));
    }
    if lowering.numerics.keeps_denormals && !info.has(Feature::Denormals) && !info.allows_flushing {
        return Some(format!(
            "{name} flushes denormal floats (below 1.2e-38) to zero, where CUDA keeps them. \
             Build with `-ftz=true`, or set CULANTRO_DENORMALS=flush, to accept that"
        ));
    }
    let functions = &lowering.numerics.in_float;
    (!functions.is_empty() && !info.allows_double_maths_in_float).then(|| {
        format!(
            "it calls `{}` in double precision, and {name} has no doubles. \
             Set CULANTRO_DOUBLE_MATHS=float to compute such calls in float",
            functions.join("`, `")
        )
    })
}

fn argument_bytes(manifest: &KernelManifest) -> usize {
    let size = |source: &Source| match *source {
        Source::Bytes { size, .. } => size as usize,
        _ => size_of::<u64>(),
    };
    manifest.arguments.iter().map(|argument| size(&argument.source)).sum()
}
