//! The interface for Rust programs, and how it meets the C interface.

use std::ffi::c_void;
use std::ptr::from_ref;

use culantro_runtime::manifest::{Container, EmbeddedKernel, FORMAT_VERSION, Variable};
use culantro_runtime::{Code, Device, Launch, Program, Ptr, PtrMut, Queue, Result, StreamKind};

use crate::support::accumulate;

unsafe extern "C" {
    fn __culantroRegisterModule(container: *const u8, size: usize) -> *mut c_void;
    fn __culantroRegisterVariable(module: *mut c_void, host: *const u64, index: u32);
    fn cudaGetSymbolAddress(pointer: &mut *mut u64, symbol: *const u64) -> u32;
    fn cudaMemcpy(to: *mut u64, from: *const u64, size: usize, kind: u32) -> u32;
}

const DEVICE_TO_DEVICE: u32 = 3;

/// Three kernels that do the same, and a variable that starts as `initial`.
pub fn container(initial: u8) -> &'static [u8] {
    let kernels = ["add<int>(int*)", "twice(int*)", "twice(float*)"].map(|name| {
        let mut lowering = accumulate();
        lowering.manifest.cuda_name = name.into();
        EmbeddedKernel { lowerings: vec![lowering] }
    });
    let variable =
        Variable { name: "v".into(), size: 8, initial: vec![initial], relocations: vec![] };
    let (kernels, variables) = (kernels.into(), vec![variable]);
    Container { format: FORMAT_VERSION, kernels, variables }.to_bytes().leak()
}

/// A launcher, as a build script would write it.
pub fn add<'a>(
    program: &Program,
    on: &impl Queue,
    sum: impl Into<PtrMut<'a, u64>>,
    term: impl Into<Ptr<'a, c_void>>,
) -> Result<()> {
    let (sum, term) = (sum.into(), term.into());
    let parameters = [from_ref(&sum).cast(), from_ref(&term).cast()];
    // SAFETY: the kernel takes two pointers, and uses one word at each.
    unsafe { program.launch(0, on, Launch::new([1, 1], 1).shared(0), &parameters) }
}

#[test]
fn kernels_take_buffers_slices_and_one_buffer_twice() -> Result<()> {
    let (device, program) = (Device::new()?, Program::new(container(0)));
    let (mut sums, terms) = (device.zeroed::<u64>(3)?, device.upload(&[1u64, 20])?);
    program.build(0, &device)?;
    add(&program, &device, &mut sums, &terms)?;
    add(&program, &device.stream(StreamKind::Blocking)?, sums.slice_mut(2..), terms.slice(1..=1))?;
    let in_place = PtrMut::<u64>::from(&mut sums);
    add(&program, &device, in_place, in_place)?;
    assert_eq!(sums.to_vec()?, [2, 0, 20]);

    // SAFETY: the launch is refused.
    let error = unsafe { program.launch(0, &device, Launch::new(1, 1), &[]) }.unwrap_err();
    assert_eq!(error.to_string(), "`add<int>(int*)` takes 2 arguments, not 0");
    let names = ["add<int>", "add", "twice", "twice(float*)"];
    assert_eq!(names.map(|name| program.find(name)), [Some(0), None, None, Some(2)]);
    let spaced = [" add < int >", "twice (float * )", "twice(flo at*)"];
    assert_eq!(spaced.map(|name| program.find(name)), [Some(0), Some(2), None]);
    assert_eq!(program.build(3, &device).unwrap_err().code(), Code::InvalidDeviceFunction);
    Ok(())
}

#[test]
fn buffers_check_their_lengths_and_free_themselves() -> Result<()> {
    let device = crate::support::open(&crate::support::settings());
    let all_free = device.free_bytes()?;
    let mut pairs = device.upload(&[[1u8, 2], [3, 4]])?;
    assert_eq!(pairs.write(&[[0, 0]]).unwrap_err().code(), Code::InvalidValue);
    assert!(
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| _ = pairs.slice(1..3))).is_err()
    );
    assert_eq!(pairs.slice(1..).slice(..1).to_vec()?, [[3, 4]]);
    assert!(pairs.slice(2..).to_vec()?.is_empty() && device.zeroed::<f32>(0)?.to_vec()?.is_empty());
    assert_eq!(device.zeroed::<f32>(usize::MAX).unwrap_err().code(), Code::MemoryAllocation);
    assert_eq!(device.free_bytes()?, all_free - 4);
    drop(pairs);
    assert_eq!(device.free_bytes()?, all_free);
    Ok(())
}

#[test]
fn c_sees_the_same_buffers_and_variables() -> Result<()> {
    static HOST_SIDE: u64 = 0;
    let (device, registered) = (Device::new()?, container(5));
    let mut variable = std::ptr::null_mut();
    // SAFETY: the container lasts, and the symbol is the one that is registered.
    unsafe {
        let module = __culantroRegisterModule(registered.as_ptr(), registered.len());
        __culantroRegisterVariable(module, &HOST_SIDE, 0);
        assert_eq!(cudaGetSymbolAddress(&mut variable, &HOST_SIDE), 0);
    }
    let program: &Program = Box::leak(Box::new(Program::new(container(5))));
    let (symbol, mut buffer) = (program.symbol::<u64>(0), device.zeroed::<u64>(1)?);
    assert_eq!(symbol.read(&device)?, 5);
    symbol.write(&device, &77)?;
    // SAFETY: each end holds one word.
    assert_eq!(unsafe { cudaMemcpy(buffer.as_mut_ptr(), variable, 8, DEVICE_TO_DEVICE) }, 0);
    assert_eq!(buffer.to_vec()?, [77]);
    assert_eq!(program.symbol::<u32>(0).read(&device).unwrap_err().code(), Code::InvalidSymbol);
    Ok(())
}

#[cfg(feature = "opencl3")]
#[test]
fn buffers_go_to_opencl3_and_back() -> Result<()> {
    use opencl3::command_queue::CommandQueue;
    use opencl3::context::Context;
    use opencl3::device::{CL_DEVICE_TYPE_ALL, get_all_devices};
    use opencl3::memory::ClMem;

    let device = Device::new()?;
    let id = get_all_devices(CL_DEVICE_TYPE_ALL).unwrap()[0];
    let context = Context::from_device(&id.into()).unwrap();
    let queue = CommandQueue::create_default_with_properties(&context, 0, 0).unwrap();
    let mut theirs = device.upload(&[1i32, 2, 3])?.to_opencl(&context)?;
    // SAFETY: the fill is within the buffer, which holds numbers.
    let ours = unsafe {
        queue.enqueue_fill_buffer(&mut theirs, &[9], 4, 4, &[]).unwrap();
        culantro_runtime::Buffer::from_opencl(&device, &queue, theirs)?
    };
    assert_eq!(ours.to_vec()?, [1, 9, 3]);

    // In the program's own context, one `cl_mem` changes hands.
    let (shared, program) = (Device::from_opencl(&context)?, Program::new(container(0)));
    let theirs = device.upload(&[5u64, 7])?.into_opencl(&context)?;
    let handle = theirs.get();
    // SAFETY: it holds numbers.
    let mut ours = unsafe { culantro_runtime::Buffer::from_opencl(&shared, &queue, theirs) }?;
    add(&program, &shared, ours.slice_mut(1..), &shared.upload(&[10u64])?)?;
    let (theirs, mut values) = (ours.into_opencl(&context)?, [0; 2]);
    // SAFETY: the read blocks.
    unsafe { queue.enqueue_read_buffer(&theirs, 1, 0, &mut values, &[]) }.unwrap();
    assert_eq!((theirs.get(), theirs.reference_count().unwrap(), values), (handle, 1, [5, 17]));
    Ok(())
}
