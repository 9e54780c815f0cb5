//! Launches.

use crate::api::cudart::List;
use crate::api::cudart::arguments::{ArgumentList, Extra, with_arguments};
use crate::api::cudart::kernels::Attribute;
use crate::core::{Address, Dim3, Launch};
use crate::error::{Code, Result};
use crate::state::constants::*;
use crate::state::handles::Handle;
use crate::state::{attributes, launches};

/// `CUlaunchConfig`.
#[repr(C)]
struct Configuration {
    grid: Dim3,
    block: Dim3,
    shared: u32,
    stream: Handle,
    attributes: List<Attribute>,
    attribute_count: u32,
}

/// `cuda.h` names every attribute, and not only the hints. Some values of the others ask nothing.
fn check(attribute: &Attribute) -> Result<()> {
    match (attribute.id, attribute.value.first_words()) {
        (CU_LAUNCH_ATTRIBUTE_COOPERATIVE, [0, ..])
        | (CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, [1, 1, 1]) => Ok(()),
        (id, _) => attributes::check(id).map_err(|_| {
            Code::NotSupported.because(format!("Culantro does not support launch attribute {id}"))
        }),
    }
}

calls! {
    cuLaunchKernel(
        kernel: Address, grid_x: u32, grid_y: u32, grid_z: u32, x: u32, y: u32, z: u32,
        shared: u32, stream: Handle, list: ArgumentList, extra: Extra
    ) => {
        let launch = Launch::new([grid_x, grid_y, grid_z], [x, y, z]).shared(shared as usize);
        with_arguments(kernel, list, extra, |it| launches::launch(kernel, launch, stream, &it))
    };

    cuLaunchKernelEx(
        configuration: Option<&Configuration>, kernel: Address, list: ArgumentList, extra: Extra
    ) => {
        let it = configuration.ok_or(Code::InvalidValue)?;
        it.attributes.first(it.attribute_count as usize)?.iter().try_for_each(check)?;
        let launch = Launch::new(it.grid, it.block).shared(it.shared as usize);
        let stream = it.stream;
        with_arguments(kernel, list, extra, |it| launches::launch(kernel, launch, stream, &it))
    };
}
