//! Fills the cache with the kernels of built programs, without running them.

use std::path::PathBuf;

use culantro_runtime::internal::Image;
use culantro_runtime::{Device, Settings};
use rayon::prelude::*;

use super::cc::print;
use super::{Error, Result, on_big_stack, progress};

/// A kernel that the device cannot build is reported, and the others are built all the same.
pub fn warm(programs: &[PathBuf]) -> Result<()> {
    let mut images = Vec::new();
    for path in programs {
        let found = Image::all_within(&std::fs::read(path).map_err(Error::file("read", path))?);
        if found.is_empty() {
            let message =
                format!("`{}` holds no device code from this version of Culantro", path.display());
            return Err(Error::message(message)
                .help("name the program or the shared library that holds the kernels"));
        }
        images.extend(found);
    }
    let mut kernels = Vec::new();
    for image in &images {
        let count = image.kernel_names().map_err(Error::message)?.len();
        kernels.extend((0..count).map(|index| (image, index)));
    }
    let settings = Settings::from_env().map_err(Error::message)?;
    let device = Device::with_settings(&settings).map_err(Error::message)?;
    progress::add_kernels(kernels.len());
    let build = |&(image, index): &(&Image, usize)| {
        let failure = device.warm(image, index).err();
        progress::finish_kernel();
        failure.map(|it| it.to_string())
    };
    let failures: Vec<_> = progress::shown("building for", device.info().name.clone(), || {
        on_big_stack(|| {
            device.warm_small(&images);
            Ok(match device.builds_in_parallel() {
                true => kernels.par_iter().filter_map(build).collect(),
                false => kernels.iter().filter_map(build).collect(),
            })
        })
    })?;
    let built = kernels.len() - failures.len();
    print(
        format!("Built {built} of {} kernels for {}\n", kernels.len(), device.info().name)
            .as_bytes(),
    )?;
    if failures.is_empty() { Ok(()) } else { Err(Error::message(failures.join("\n"))) }
}
