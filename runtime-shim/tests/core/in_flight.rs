//! Copies, fills, pinned memory and graphs from Rust, and the order that safe code gets among them.

use std::sync::mpsc::{Sender, channel};

use culantro_runtime::{Code, Device, Launch, Program, Result, Stream, StreamKind};

use crate::support::both_paths;
use crate::typed::{add, container};

/// A stream whose work waits until the sender is dropped.
fn held_stream(device: &Device) -> Result<(Stream, Sender<()>)> {
    let (stream, (sender, receiver)) = (device.stream(StreamKind::NonBlocking)?, channel());
    stream.call_on_host(move |_| _ = receiver.recv())?;
    Ok((stream, sender))
}

#[test]
fn copies_and_fills_reach_just_their_elements() -> Result<()> {
    let [device, other] = both_paths();
    for (device, other) in [(&device, &other), (&other, &device)] {
        let mut doubles = device.zeroed::<f64>(13)?;
        doubles.slice_mut(1..12).fill(1.5)?;
        assert_eq!(doubles.to_vec()?, [&[0.0][..], &[1.5; 11], &[0.0]].concat());
        let mut triples = device.zeroed::<[u8; 3]>(3)?;
        triples.fill([1, 2, 1])?;
        triples.slice_mut(2..).fill([7; 3])?;
        triples.slice_mut(..0).fill([3, 4, 5])?;
        assert_eq!(triples.to_vec()?, [[1, 2, 1], [1, 2, 1], [7; 3]]);

        let (mut words, mut values) = (device.upload(&[1u32, 2, 3, 4])?, [0; 4]);
        let (mut front, mut back) = words.split_at_mut(2);
        front.copy_from(&back)?;
        back.fill(0x0102_0304)?;
        words.to_buffer()?.read(&mut values)?;
        assert_eq!(values, [3, 4, 0x0102_0304, 0x0102_0304]);

        let foreign = other.upload(&[9u32; 4])?;
        assert_eq!(words.copy_from(foreign.slice(1..)).unwrap_err().code(), Code::InvalidValue);
        assert_eq!(words.copy_from_async(device, &foreign).unwrap_err().code(), Code::InvalidValue);
        assert_eq!(words.fill_async(other, 0).unwrap_err().code(), Code::InvalidResourceHandle);
        words.copy_from(&foreign)?;
        assert_eq!(words.to_vec()?, [9; 4]);
        assert!(device.pinned::<u64>(0)?.view()?.is_empty());
    }
    Ok(())
}

#[test]
fn work_in_other_streams_follows_a_copy_that_has_yet_to_run() -> Result<()> {
    for device in both_paths() {
        let (mut input, mut output) = (device.pinned::<u32>(3)?, device.pinned::<u32>(3)?);
        let (mut middle, mut apart) = (device.zeroed::<u32>(3)?, device.zeroed::<u32>(1)?);
        input.view_mut()?.copy_from_slice(&[1, 2, 3]);
        let (second, (first, gate)) =
            (device.stream(StreamKind::NonBlocking)?, held_stream(&device)?);
        middle.copy_from_async(&first, &input)?;
        // These conflict with nothing, so they do not wait.
        apart.fill_async(&second, 5)?;
        assert_eq!((&*input.view()?, apart.to_vec()?), (&[1, 2, 3][..], vec![5]));

        output.copy_from_async(&second, &middle)?;
        assert!(!second.is_done()?);
        drop(gate);
        input.view_mut()?.fill(0);
        assert_eq!(*output.view()?, [1, 2, 3]);
    }
    Ok(())
}

#[test]
fn an_asynchronous_write_takes_its_values_at_once() -> Result<()> {
    for device in both_paths() {
        let (mut buffer, mut pinned) = (device.zeroed::<u32>(2)?, device.pinned::<u32>(1)?);
        let ((stream, gate), mut values) = (held_stream(&device)?, vec![1]);
        pinned.view_mut()?[0] = 2;
        buffer.slice_mut(..1).write_async(&stream, &values)?;
        buffer.slice_mut(1..).write_async(&stream, &pinned.view()?)?;
        (values[0], pinned.view_mut()?[0]) = (0, 0);
        drop(gate);
        assert_eq!(buffer.to_vec()?, [1, 2]);
    }
    Ok(())
}

#[test]
fn a_graph_keeps_its_buffers_and_never_runs_under_a_view() -> Result<()> {
    for device in both_paths() {
        let (program, all_free) = (Program::new(container(0)), device.free_bytes()?);
        let (mut input, mut output) = (device.pinned::<u64>(1)?, device.pinned::<u64>(1)?);
        let graph = device.capture(|on| {
            let (mut sum, mut term) = (device.zeroed::<u64>(1)?, device.zeroed::<u64>(1)?);
            sum.fill_async(on, 100)?;
            term.copy_from_async(on, &input)?;
            add(&program, on, &mut sum, &term)?;
            add(&program, on, &mut sum, &device.upload(&[10u64])?)?;
            output.copy_from_async(on, &sum)
        })?;
        assert_eq!((output.to_vec()?, device.free_bytes()?), (vec![0], all_free - 24));
        let outer = device.capture(|on| graph.launch(on))?;
        drop(graph);
        for term in [1, 2] {
            input.view_mut()?[0] = term;
            outer.launch(&device.stream(StreamKind::NonBlocking)?)?;
            assert_eq!(*output.view()?, [110 + term]);
        }

        let view = output.view()?;
        assert_eq!(outer.launch(&device).unwrap_err().code(), Code::IllegalState);
        drop(view);
        std::mem::forget(input.view_mut()?);
        assert_eq!(outer.launch(&device).unwrap_err().code(), Code::IllegalState);
        drop(outer);
        assert_eq!(device.free_bytes()?, all_free);
        let failed = device.capture(|_| Err(Code::NotReady.into()));
        assert_eq!(failed.err().map(|it| it.code()), Some(Code::NotReady));
    }
    Ok(())
}

#[test]
fn a_symbol_has_slices() -> Result<()> {
    let (device, program) = (Device::new()?, &*Box::leak(Box::new(Program::new(container(6)))));
    let (halves, whole) = (program.symbol::<[u32; 2]>(0), program.symbol::<u64>(0));
    halves.slice_mut(&device, 1..)?.copy_from(halves.slice(&device, ..1)?)?;
    add(program, &device, whole.as_slice_mut(&device)?, &device.upload(&[1u64])?)?;
    assert_eq!(halves.read(&device)?, [7, 6]);
    Ok(())
}

#[test]
fn a_bad_launch_says_what_is_wrong() -> Result<()> {
    let kernel = Program::new(container(0)).kernel(0, &Device::new()?)?;
    for (launch, wanted) in [
        (Launch::new(1, 2048), "its block has 2048 threads along x, and the most is 1024"),
        (Launch::new(1, [64, 32]), "its block has 2048 threads, and the most is 1024"),
        (Launch::new([1, 0], 1), "its grid is empty: it has 0 blocks along y"),
        (Launch::new([1, 1, 65536], 1), "65536 blocks along z, and the most is 65535"),
        (
            Launch::new(1, 1).shared(1 << 16),
            "65536 bytes of dynamic shared memory, and its limit is 49152",
        ),
    ] {
        let error = kernel.validate(launch).unwrap_err();
        assert!(error.to_string().starts_with("cannot launch `add<int>(int*)`: "), "{error}");
        assert!(
            error.to_string().contains(wanted) && error.code() == Code::InvalidValue,
            "{error}"
        );
    }
    Ok(())
}
