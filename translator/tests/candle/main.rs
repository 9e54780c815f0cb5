//! Real input: the CUDA files of the published crate candle-kernels, unmodified.

mod floats;
#[cfg(feature = "cli")]
mod models;
mod package;
mod quantized;

use std::sync::atomic::{AtomicUsize, Ordering};

use culantro_runtime::{Code, Device, Launch, Program, Result};

use package::{FILES, program};

#[test]
fn every_kernel_is_translated() {
    let counts = std::thread::scope(|scope| {
        FILES.map(|file| scope.spawn(|| program(file).len())).map(|thread| thread.join().unwrap())
    });
    assert_eq!(counts.iter().sum::<usize>(), 755, "{counts:?}");
}

/// Has the driver build a kernel. One that the device's local memory cannot hold is printed.
fn build(program: &Program, index: usize, device: &Device) -> Result<()> {
    let kernel = program.kernel(index, device)?;
    match kernel.validate(Launch::new(1, 1)) {
        Err(error) if error.code() == Code::LaunchOutOfResources => println!("too large: {error}"),
        outcome => outcome.and_then(|()| kernel.build())?,
    }
    Ok(())
}

fn build_every_kernel(file: &str) -> Result<()> {
    let (program, device, next) = (program(file), Device::new()?, AtomicUsize::new(0));
    let work = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let indices = indices.take_while(|&index| index < program.len());
        indices.filter_map(|index| build(program, index, &device).err()).collect::<Vec<_>>()
    };
    let errors: Vec<_> = std::thread::scope(|scope| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|it| it.join().unwrap()).map(|it| it.to_string()).collect()
    });
    assert!(errors.is_empty(), "{}", errors.join("\n"));
    let mut most_shared = 0;
    for index in 0..program.len() {
        most_shared =
            most_shared.max(program.kernel(index, &device)?.manifest().static_shared_bytes);
    }
    let (count, name) = (program.len(), &device.info().name);
    println!("{file}: {count} kernels on {name}, with at most {most_shared} bytes of `__shared__`");
    Ok(())
}

macro_rules! every_kernel_builds {
    ($($file:ident)*) => {
        mod every_kernel_builds {$(
            #[test]
            #[ignore = "it takes minutes"]
            fn $file() -> super::Result<()> {
                super::build_every_kernel(stringify!($file))
            }
        )*}
    };
}

every_kernel_builds!(affine binary cast conv fill indexing quantized reduce sort ternary unary);
