//! Launches.

use crate::api::cudart::List;
use crate::api::cudart::arguments::{ArgumentList, Extra, with_arguments};
use crate::api::cudart::kernels::{Attribute, with_attributes};
use crate::core::{Address, Dim3, Launch};
use crate::error::Code;
use crate::state::handles::Handle;
use crate::state::launches;

keep_linked!();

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

calls! {
    cuLaunchKernel(
        kernel: Address, grid_x: u32, grid_y: u32, grid_z: u32, x: u32, y: u32, z: u32,
        shared: u32, stream: Handle, list: ArgumentList, extra: Extra
    ) => {
        let launch = Launch::new([grid_x, grid_y, grid_z], [x, y, z]).shared(shared as usize);
        with_arguments(kernel, list, extra, |it| launches::launch(kernel, launch, stream, &it))
    };

    cuLaunchCooperativeKernel(
        kernel: Address, grid_x: u32, grid_y: u32, grid_z: u32, x: u32, y: u32, z: u32,
        shared: u32, stream: Handle, list: ArgumentList
    ) => {
        let launch = Launch::new([grid_x, grid_y, grid_z], [x, y, z]).shared(shared as usize);
        launches::launch(kernel, launch.cooperative(), stream, &list)
    };

    cuLaunchKernelEx(
        configuration: Option<&Configuration>, kernel: Address, list: ArgumentList, extra: Extra
    ) => {
        let it = configuration.ok_or(Code::InvalidValue)?;
        let launch = Launch::new(it.grid, it.block).shared(it.shared as usize);
        let launch = with_attributes(launch, it.attributes.first(it.attribute_count as usize)?)?;
        let stream = it.stream;
        with_arguments(kernel, list, extra, |it| launches::launch(kernel, launch, stream, &it))
    };
}
