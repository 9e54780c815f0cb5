//! Fills the cache with the kernels of built programs, without running them.
//!
//! Some drivers compile one program at a time in each process, so many kernels are shared out among
//! copies of this one.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use culantro_runtime::internal::Image;
use culantro_runtime::{Device, Settings};
use rayon::prelude::*;

use super::cc::print;
use super::{Error, Result, on_big_stack, progress};

/// Fewer kernels than this do not repay the start of a process.
const SMALLEST_SHARE: usize = 16;
/// Each takes some of the device's memory.
const MOST_PROCESSES: usize = 8;

/// Why a kernel was not built, if it was not.
type Outcome = Option<String>;

/// A kernel that the device cannot build is reported, and the others are built all the same.
pub fn warm(programs: &[PathBuf]) -> Result<()> {
    let (images, device) = (images_in(programs)?, open()?);
    let (count, name) = (kernels_of(&images)?.len(), &device.info().name);
    let shares =
        (count / SMALLEST_SHARE).min(rayon::current_num_threads()).clamp(1, MOST_PROCESSES);
    progress::add_kernels(count);
    let outcomes = progress::shown("building for", name.clone(), || {
        on_big_stack(|| {
            if shares == 1 {
                device.warm_small(&images);
            }
            std::thread::scope(|scope| {
                let others =
                    (1..shares).map(|it| scope.spawn(move || delegate(programs, [it, shares])));
                let others = Vec::from_iter(others);
                let mut all = build(&device, &images, [0, shares], |_| progress::finish_kernel())?;
                for other in others {
                    all.extend(other.join().expect("it only reads a pipe")?);
                }
                Ok(all)
            })
        })
    })?;
    let failures = Vec::from_iter(outcomes.into_iter().flatten());
    print(format!("Built {} of {count} kernels for {name}\n", count - failures.len()).as_bytes())?;
    if failures.is_empty() { Ok(()) } else { Err(Error::message(failures.join("\n"))) }
}

/// Builds one of so many shares for [`warm`], and prints each outcome as a line of JSON.
pub fn warm_share(programs: &[PathBuf], share: [usize; 2]) -> Result<()> {
    let (images, device) = (images_in(programs)?, open()?);
    let tell = |it: &Outcome| _ = print(format!("{}\n", serde_json::json!([it])).as_bytes());
    on_big_stack(|| build(&device, &images, share, tell)).map(drop)
}

fn delegate(programs: &[PathBuf], share: [usize; 2]) -> Result<Vec<Outcome>> {
    let own = std::env::current_exe().map_err(Error::io("find this executable"))?;
    let mut command = Command::new(own);
    command.args(["warm", "--share"]).args(share.map(|it| it.to_string())).arg("--").args(programs);
    let mut child = command.stdout(Stdio::piped()).spawn().map_err(Error::io("start a process"))?;
    let lines = BufReader::new(child.stdout.take().expect("it is piped")).split(b'\n');
    // A driver may print lines of its own.
    let told = lines.map_while(|it| it.ok()).filter_map(|it| serde_json::from_slice(&it).ok());
    let outcomes =
        told.map(|[it]: [Outcome; 1]| it).inspect(|_| progress::finish_kernel()).collect();
    match child.wait().map_err(Error::io("wait for a process"))? {
        status if status.success() => Ok(outcomes),
        status => Err(Error::message(format!("a process that built kernels ended with {status}"))),
    }
}

fn build(
    device: &Device,
    images: &[Image],
    [share, shares]: [usize; 2],
    tell: impl Fn(&Outcome) + Sync,
) -> Result<Vec<Outcome>> {
    let own = Vec::from_iter(kernels_of(images)?.into_iter().skip(share).step_by(shares.max(1)));
    let build_one = |&(image, index): &(&Image, usize)| {
        let outcome = device.warm(image, index).err().map(|it| it.to_string());
        tell(&outcome);
        outcome
    };
    Ok(match device.builds_in_parallel() {
        true => own.par_iter().map(build_one).collect(),
        false => own.iter().map(build_one).collect(),
    })
}

fn open() -> Result<Device> {
    Device::with_settings(&Settings::from_env().map_err(Error::message)?).map_err(Error::message)
}

fn images_in(programs: &[PathBuf]) -> Result<Vec<Image>> {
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
    Ok(images)
}

fn kernels_of(images: &[Image]) -> Result<Vec<(&Image, usize)>> {
    let mut kernels = Vec::new();
    for image in images {
        let count = image.kernel_names().map_err(Error::message)?.len();
        kernels.extend((0..count).map(|index| (image, index)));
    }
    Ok(kernels)
}
