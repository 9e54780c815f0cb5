//! Launches each of the example's kernels, and checks its numbers.

use culantro_example::kernels::{self, Bits, Evaluator, Leaf, Mode, Tight, float3, float4};
use culantro_runtime::half::{bf16, f16};
use culantro_runtime::{Code, Device, Launch, Ptr, PtrMut, Result, StreamKind};

#[test]
fn the_program_prints_its_result() {
    let output =
        std::process::Command::new(env!("CARGO_BIN_EXE_culantro-example")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "[2.0, 4.0, 6.0]\n", "{output:?}");
}

#[test]
fn slices_and_calls_in_place() -> Result<()> {
    let (device, launch) = (Device::new()?, Launch::new(1, 32));
    let (x, mut values) =
        (device.upload(&[0.0f32, 1.0, 2.0])?, device.upload(&[1.0f32, 2.0, 10.0, 20.0])?);
    unsafe { kernels::saxpy(&device, launch, 2, 1.0, x.slice(1..), values.slice_mut(2..))? };
    let both = PtrMut::from(values.slice_mut(1..));
    unsafe { kernels::saxpy(&device, launch, 3, 2.0, both, both)? };
    assert_eq!(values.to_vec()?, [1.0, 6.0, 33.0, 66.0]);
    Ok(())
}

#[test]
fn an_evaluator_is_one_value() -> Result<()> {
    let device = Device::new()?;
    let (inputs, mut out) =
        (device.upload(&[1.0f32, 2.0, 3.0, 4.0])?, device.upload(&[100.0f32; 2])?);
    let evaluator = Evaluator {
        size: 2,
        mode: Mode::Accumulate,
        left: Leaf { data: (&inputs).into() },
        right: Leaf { data: inputs.slice(2..).into() },
        out: (&mut out).into(),
        ..Evaluator::default()
    };
    unsafe { kernels::evaluate(&device, Launch::new(1, 32), evaluator)? };
    assert_eq!(out.to_vec()?, [103.0, 108.0]);
    Ok(())
}

#[test]
fn vectors_unions_packed_structs_and_null() -> Result<()> {
    let (device, launch) = (Device::new()?, Launch::new(1, 1));
    let (mut points, extra) =
        (device.zeroed::<float4>(1)?, device.upload(&[Tight { tag: 1, weight: 6 }])?);
    let (by, scale) = (float3 { x: 1.0, y: 2.0, z: 3.0 }, Bits { value: 0.5 });
    unsafe { kernels::offset_points(&device, launch, &mut points, by, &extra, scale)? };
    assert_eq!(points.to_vec()?, [float4 { x: 1.0, y: 2.0, z: 3.0, w: 3.5 }]);
    unsafe { kernels::offset_points(&device, launch, &mut points, by, Ptr::null(), scale)? };
    assert_eq!(points.to_vec()?[0].w, 0.5);
    Ok(())
}

#[test]
fn halves_and_untyped_buffers() -> Result<()> {
    let device = Device::new()?;
    let (halves, mut narrowed) = (device.upload(&[f16::from_f32(1.5)])?, device.zeroed::<bf16>(1)?);
    let mut bits = device.zeroed::<u16>(1)?;
    unsafe {
        kernels::narrow(&device, Launch::new(1, 1), &halves, &mut narrowed, f16::from_f32(4.0))?;
        kernels::copy_bytes(&device, Launch::new(1, 2), &narrowed, &mut bits)?;
    }
    assert_eq!(bits.to_vec()?, [bf16::from_f32(6.0).to_bits()]);
    Ok(())
}

#[test]
fn streams_events_and_dynamic_shared_memory() -> Result<()> {
    let device = Device::new()?;
    let (values, mut total) = (device.upload(&[1, 2, 3, 4])?, device.zeroed::<i32>(1)?);
    let stream = device.stream(StreamKind::NonBlocking)?;
    unsafe { kernels::block_sum_int(&stream, Launch::new(1, 4).shared(16), &values, &mut total)? };
    device.default_stream().wait_for(&stream.record()?)?;
    assert_eq!(total.to_vec()?, [10]);
    Ok(())
}

#[test]
fn a_graph_goes_from_pinned_memory_to_pinned_memory() -> Result<()> {
    let device = Device::new()?;
    let (mut input, mut output) = (device.pinned::<f32>(2)?, device.pinned::<f32>(2)?);
    let (mut x, mut y) = (device.zeroed(2)?, device.zeroed(2)?);
    let graph = device.capture(|on| {
        x.copy_from_async(on, &input)?;
        y.fill_async(on, 1.0)?;
        unsafe { kernels::saxpy(on, Launch::new(1, 32), 2, 2.0, &x, &mut y)? };
        output.copy_from_async(on, &y)
    })?;
    for step in [1.0, 2.0] {
        input.view_mut()?.copy_from_slice(&[step, 10.0]);
        graph.launch(&device)?;
        assert_eq!(*output.view()?, [2.0 * step + 1.0, 21.0]);
    }
    Ok(())
}

#[test]
fn host_code_shares_buffers_and_symbols() -> Result<()> {
    let device = Device::new()?;
    let mut values = device.upload(&[1, 1, 2, 2])?;
    assert_eq!(kernels::WEIGHTS.read(&device)?, [1, 1]);
    kernels::WEIGHTS.write(&device, &[3, 5])?;
    assert_eq!(unsafe { culantro_example::weigh_all(values.as_mut_ptr(), 4) }, 0);
    unsafe { kernels::weigh(&device, Launch::new(1, 2), &mut values)? };
    assert_eq!(values.to_vec()?, [9, 25, 6, 10]);
    Ok(())
}

#[test]
fn kernels_are_found_by_name() -> Result<()> {
    let (device, launch) = (Device::new()?, Launch::new(1, 2).shared(8));
    let (values, mut total) = (device.upload(&[4, 5])?, device.zeroed::<i32>(1)?);
    let kernel = kernels::SHAPES.find("block_sum<int>").expect("the build script asks for it");
    let pointers = [values.as_ptr(), total.as_mut_ptr()];
    let arguments = pointers.each_ref().map(|pointer| std::ptr::from_ref(pointer).cast());
    unsafe { kernels::SHAPES.launch(kernel, &device, launch, &arguments)? };
    assert_eq!(total.to_vec()?, [9]);
    assert_eq!(kernels::SHAPES.find("block"), None);
    Ok(())
}

#[test]
fn a_buffer_of_other_opencl_code_is_lent_to_a_kernel() -> Result<()> {
    use opencl3::{command_queue::CommandQueue, context::Context, device, memory};

    let id = device::get_all_devices(device::CL_DEVICE_TYPE_ALL).unwrap()[0];
    let context = Context::from_device(&id.into()).unwrap();
    let queue = CommandQueue::create_default_with_properties(&context, 0, 0).unwrap();
    let mut values = [1.0f32, 2.0];
    let (flags, start) = (memory::CL_MEM_COPY_HOST_PTR, values.as_mut_ptr().cast());
    let cl_buffer = unsafe { memory::Buffer::<f32>::create(&context, flags, 2, start) }.unwrap();

    let device = Device::from_opencl(&context)?;
    let x = device.upload(&[10.0f32, 20.0])?;
    let mut y = unsafe { culantro_runtime::Buffer::from_opencl(&device, &queue, cl_buffer)? };
    unsafe { kernels::saxpy(&device, Launch::new(1, 32), 2, 2.0, &x, &mut y)? };
    let cl_buffer = y.into_opencl(&context)?;

    unsafe { queue.enqueue_read_buffer(&cl_buffer, 1, 0, &mut values, &[]) }.unwrap();
    assert_eq!(values, [21.0, 42.0]);
    Ok(())
}

#[test]
fn misuse_is_an_error() -> Result<()> {
    let device = Device::new()?;
    let mut values = device.zeroed::<i32>(2)?;
    assert_eq!(values.write(&[1]).unwrap_err().code(), Code::InvalidValue);
    assert!(unsafe { kernels::weigh(&device, Launch::new(0, 1), &mut values) }.is_err());
    assert!(device.zeroed::<u64>(usize::MAX).is_err());
    assert!(device.upload::<f32>(&[])?.to_vec()?.is_empty());
    Ok(())
}
