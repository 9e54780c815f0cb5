//! In-order queues, the commands that they take, and events. Only the calls that say so block.

use std::ptr::{null, null_mut};

use opencl_sys as cl;

use super::context::Context;
use super::drivers::Driver;
use super::library::{Failure, Raw, call, create, query};
use super::memory::Buffer;
use super::program::Kernel;

/// NVIDIA's driver counts the patterns of a fill, and the rows before a rectangle, in 32 bits. So
/// past this offset, those commands are given parts of the buffer.
const LARGEST_OFFSET: usize = 1 << 30;

type Outcome<T = ()> = Result<T, Failure>;

/// Enqueues a command that waits for no event and makes none.
macro_rules! enqueue {
    ($name:ident($($argument:expr),*)) => {
        call!($name($($argument,)* 0, null(), null_mut()))
    };
}

owner!(QueueObject, clReleaseCommandQueue);

/// An in-order queue.
#[derive(Debug)]
pub struct Queue {
    object: QueueObject,
    driver: &'static Driver,
}

/// Evenly spaced rows of bytes. `start` is an offset into a buffer, or an address on the host.
#[derive(Clone, Copy, Debug)]
pub struct Rows {
    pub start: usize,
    pub pitch: usize,
}

impl Rows {
    pub fn packed(start: usize, width: usize) -> Rows {
        Rows { start, pitch: width }
    }

    pub(super) fn is_contiguous(self, [width, height]: [usize; 2]) -> bool {
        height == 1 || self.pitch == width
    }

    pub(super) fn skip(self, rows: usize) -> Rows {
        Rows { start: self.start + rows * self.pitch, ..self }
    }
}

/// How many of some rows one command can take. Drivers count its bytes in 32 bits, and NVIDIA's
/// wants the whole pitch of the last row to lie in the buffer.
fn rows_at_once(ends: &[(&Buffer, Rows)], host_pitch: usize, height: usize) -> Outcome<usize> {
    let most = ends.iter().try_fold(height, |most, (buffer, Rows { start, pitch })| {
        Ok(most.min(LARGEST_OFFSET.min(buffer.size()? - start) / pitch))
    });
    Ok(most?.min(LARGEST_OFFSET / host_pitch).max(1))
}

impl Queue {
    pub fn new(context: &Context) -> Outcome<Queue> {
        Queue::with_properties(context, 0)
    }

    /// One whose events have times. That slows every command in it.
    pub fn timed(context: &Context) -> Outcome<Queue> {
        Queue::with_properties(context, cl::CL_QUEUE_PROFILING_ENABLE)
    }

    fn with_properties(context: &Context, properties: u64) -> Outcome<Queue> {
        let (driver, context, device) = (context.driver, context.raw(), context.device());
        // SAFETY: the device is the context's.
        let raw = unsafe { create!(clCreateCommandQueue(context, device, properties)) }?;
        Ok(Queue { object: QueueObject(raw), driver })
    }

    pub(super) fn raw(&self) -> Raw {
        self.object.0
    }

    /// Where rows start in a buffer, or in the part of it that is given too. Only a driver that
    /// needs a part is given one, as PoCL crashes on a rectangle in one.
    fn origin(
        &self,
        buffer: &Buffer,
        rows: Rows,
        height: usize,
    ) -> Outcome<(Option<Buffer>, [usize; 3])> {
        let is_far = rows.start >= LARGEST_OFFSET && self.driver.has_32_bit_origins;
        let start = if is_far { rows.start % LARGEST_OFFSET } else { rows.start };
        let part = is_far.then(|| buffer.part(rows.start - start, start + height * rows.pitch));
        Ok((part.transpose()?, [start % rows.pitch, start / rows.pitch, 0]))
    }

    pub fn flush(&self) -> Outcome {
        // SAFETY: the queue is alive.
        unsafe { call!(clFlush(self.raw())) }
    }

    /// Blocks until every command has run.
    pub fn finish(&self) -> Outcome {
        if !self.driver.finish_waits {
            self.mark()?.wait()?;
        }
        // SAFETY: the queue is alive.
        unsafe { call!(clFinish(self.raw())) }
    }

    /// An event that completes after every command so far. The queue is flushed, as it must be
    /// before another queue waits for the event.
    pub fn mark(&self) -> Outcome<Event> {
        let mut raw = null_mut();
        // SAFETY: the queue is alive, and there is room for one event.
        unsafe { call!(clEnqueueMarkerWithWaitList(self.raw(), 0, null(), &mut raw)) }?;
        let event = Event(raw);
        self.flush().map(|()| event)
    }

    /// Makes later commands wait for an event.
    pub fn wait_for(&self, event: &Event) -> Outcome {
        // SAFETY: the list holds one live event.
        unsafe { call!(clEnqueueBarrierWithWaitList(self.raw(), 1, &event.0, null_mut())) }
    }

    /// Makes the driver find room for a new buffer, which it would otherwise put off.
    pub fn commit(&self, buffer: &Buffer) -> Outcome {
        if buffer.pointer().is_some() {
            return self.fill(buffer, 0, 1, &[0]);
        }
        let flags = cl::CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
        // SAFETY: the list holds one live buffer.
        unsafe { enqueue!(clEnqueueMigrateMemObjects(self.raw(), 1, &buffer.raw(), flags)) }
    }

    pub fn fill(&self, buffer: &Buffer, offset: usize, size: usize, pattern: &[u8]) -> Outcome {
        let end = offset + size;
        if end <= LARGEST_OFFSET {
            return self.fill_whole(buffer, offset, size, pattern);
        }
        let mut starts = (offset - offset % LARGEST_OFFSET..end).step_by(LARGEST_OFFSET);
        starts.try_for_each(|start| {
            let (skipped, length) = (offset.saturating_sub(start), LARGEST_OFFSET.min(end - start));
            self.fill_whole(&buffer.part(start, length)?, skipped, length - skipped, pattern)
        })
    }

    fn fill_whole(&self, buffer: &Buffer, offset: usize, size: usize, pattern: &[u8]) -> Outcome {
        // A driver may store one pattern at a time, so the pattern is repeated where it can be.
        let repeated: [u8; 16] = std::array::from_fn(|index| pattern[index % pattern.len()]);
        let width = [16, 4].into_iter().find(|&it| (offset | size).is_multiple_of(it));
        let pattern = width.map_or(pattern, |it| &repeated[..it]);
        let (bytes, length) = (pattern.as_ptr().cast(), pattern.len());
        if let Some(start) = buffer.pointer().map(|it| (it.address + offset) as Raw) {
            // SAFETY: OpenCL copies the pattern, and the range lies in a block.
            return unsafe {
                enqueue!(clEnqueueSVMMemFill(self.raw(), start, bytes, length, size))
            };
        }
        // SAFETY: OpenCL copies the pattern, and checks the range.
        unsafe {
            enqueue!(clEnqueueFillBuffer(self.raw(), buffer.raw(), bytes, length, offset, size))
        }
    }

    /// Copies `shape`, a width and a height, between buffers. The two places must not overlap.
    pub fn copy(&self, to: (&Buffer, Rows), from: (&Buffer, Rows), shape: [usize; 2]) -> Outcome {
        if let Some(context) = to.0.block_context().or(from.0.block_context()) {
            return self.copy_with_block(context, [to, from], shape);
        }
        let ((target, to), (source, from), [width, height]) = (to, from, shape);
        if to.is_contiguous(shape) && from.is_contiguous(shape) {
            let (source, target, size) = (source.raw(), target.raw(), width * height);
            // SAFETY: the objects are alive, and OpenCL checks the ranges.
            return unsafe {
                enqueue!(clEnqueueCopyBuffer(
                    self.raw(),
                    source,
                    target,
                    from.start,
                    to.start,
                    size
                ))
            };
        }
        let most = rows_at_once(&[(target, to), (source, from)], 1, height)?;
        if most < height {
            return (0..height).step_by(most).try_for_each(|row| {
                let shape = [width, most.min(height - row)];
                self.copy((target, to.skip(row)), (source, from.skip(row)), shape)
            });
        }
        let (source_part, from_origin) = self.origin(source, from, height)?;
        let (target_part, to_origin) = self.origin(target, to, height)?;
        let region = [width, height, 1];
        // SAFETY: as above; each origin and the region are three sizes.
        unsafe {
            enqueue!(clEnqueueCopyBufferRect(
                self.raw(),
                source_part.as_ref().unwrap_or(source).raw(),
                target_part.as_ref().unwrap_or(target).raw(),
                from_origin.as_ptr(),
                to_origin.as_ptr(),
                region.as_ptr(),
                from.pitch,
                0,
                to.pitch,
                0
            ))
        }
    }

    /// Copies from the host.
    ///
    /// # Safety
    /// The host's rows must stay readable until the command has run.
    pub unsafe fn write(&self, to: (&Buffer, Rows), from: Rows, shape: [usize; 2]) -> Outcome {
        // SAFETY: the caller vouches for the host's rows.
        unsafe { self.transfer(true, to, from, shape) }
    }

    /// Copies to the host.
    ///
    /// # Safety
    /// The host's rows must stay writable, and otherwise unused, until the command has run.
    pub unsafe fn read(&self, to: Rows, from: (&Buffer, Rows), shape: [usize; 2]) -> Outcome {
        // SAFETY: the caller vouches for the host's rows.
        unsafe { self.transfer(false, from, to, shape) }
    }

    unsafe fn transfer(
        &self,
        is_write: bool,
        (buffer, rows): (&Buffer, Rows),
        host: Rows,
        shape: [usize; 2],
    ) -> Outcome {
        macro_rules! either {
            ($write:ident, $read:ident, $buffer:expr, $($argument:expr),*) => {
                // SAFETY: OpenCL checks the buffer's range, and the caller the host's.
                unsafe {
                    if is_write {
                        enqueue!($write(self.raw(), $buffer, 0, $($argument,)* host.start as Raw))
                    } else {
                        enqueue!($read(self.raw(), $buffer, 0, $($argument,)* host.start as Raw))
                    }
                }
            };
        }
        if let Some(context) = buffer.block_context() {
            // SAFETY: the caller vouches for the host's rows.
            return unsafe {
                self.transfer_with_block(context, is_write, (buffer, rows), host, shape)
            };
        }
        let [width, height] = shape;
        if rows.is_contiguous(shape) && host.is_contiguous(shape) {
            let (raw, size) = (buffer.raw(), width * height);
            return either!(clEnqueueWriteBuffer, clEnqueueReadBuffer, raw, rows.start, size);
        }
        let most = rows_at_once(&[(buffer, rows)], host.pitch, height)?;
        if most < height {
            return (0..height).step_by(most).try_for_each(|row| {
                let shape = [width, most.min(height - row)];
                // SAFETY: the caller vouches for the host's rows.
                unsafe { self.transfer(is_write, (buffer, rows.skip(row)), host.skip(row), shape) }
            });
        }
        let (part, origin) = self.origin(buffer, rows, height)?;
        let [host_origin, region] = [[0; 3], [width, height, 1]];
        either!(
            clEnqueueWriteBufferRect,
            clEnqueueReadBufferRect,
            part.as_ref().unwrap_or(buffer).raw(),
            origin.as_ptr(),
            host_origin.as_ptr(),
            region.as_ptr(),
            rows.pitch,
            0,
            host.pitch,
            0
        )
    }

    /// Copies bytes from the host, and blocks until every command has run.
    pub fn write_now(&self, buffer: &Buffer, offset: usize, bytes: &[u8]) -> Outcome {
        let (host, size) = (bytes.as_ptr().cast(), bytes.len());
        // SAFETY: the call blocks, so the bytes outlive it.
        unsafe {
            match buffer.pointer() {
                Some(it) => self.copy_bytes([it.address + offset, host as usize], size, true),
                None => {
                    enqueue!(clEnqueueWriteBuffer(self.raw(), buffer.raw(), 1, offset, size, host))
                }
            }
        }?;
        self.finish()
    }

    /// Copies bytes to the host, and blocks until they are there.
    pub fn read_now(&self, buffer: &Buffer, offset: usize, bytes: &mut [u8]) -> Outcome {
        let (host, size) = (bytes.as_mut_ptr().cast(), bytes.len());
        // SAFETY: the call blocks, so the bytes outlive it.
        unsafe {
            match buffer.pointer() {
                Some(it) => self.copy_bytes([host as usize, it.address + offset], size, true),
                None => {
                    enqueue!(clEnqueueReadBuffer(self.raw(), buffer.raw(), 1, offset, size, host))
                }
            }
        }
    }

    /// Runs a kernel with the arguments that it has now. An event costs time, so it is optional.
    ///
    /// # Safety
    /// The kernel must touch no memory but that of its arguments.
    pub unsafe fn run(
        &self,
        kernel: &Kernel,
        range: [[usize; 3]; 2],
        wants_event: bool,
    ) -> Outcome<Option<Event>> {
        // SAFETY: the caller vouches for the kernel.
        unsafe { self.run_at(kernel, None, range, wants_event) }
    }

    /// The same, perhaps with a global offset.
    ///
    /// # Safety
    /// As for [`Queue::run`].
    pub unsafe fn run_at(
        &self,
        kernel: &Kernel,
        offset: Option<&[usize; 3]>,
        [global, local]: [[usize; 3]; 2],
        wants_event: bool,
    ) -> Outcome<Option<Event>> {
        let offset = offset.map_or(null(), |it| it.as_ptr());
        let mut raw = null_mut();
        let event = if wants_event { &raw mut raw } else { null_mut() };
        let (kernel, global, local) = (kernel.raw(), global.as_ptr(), local.as_ptr());
        // SAFETY: each shape is three sizes; the caller vouches for the kernel.
        unsafe {
            call!(clEnqueueNDRangeKernel(
                self.raw(),
                kernel,
                3,
                offset,
                global,
                local,
                0,
                null(),
                event
            ))
        }?;
        Ok(wants_event.then(|| Event(raw)))
    }
}

owner!(
    /// The completion of a command, or of something that the host does.
    Event,
    clReleaseEvent
);

impl Event {
    /// An event that stays incomplete until [`Event::complete`] is called.
    pub fn user_event(context: &Context) -> Outcome<Event> {
        // SAFETY: the context is alive.
        unsafe { create!(clCreateUserEvent(context.raw())) }.map(Event)
    }

    pub fn complete(&self) -> Outcome {
        // SAFETY: the event is alive, and OpenCL checks its kind.
        unsafe { call!(clSetUserEventStatus(self.0, cl::CL_COMPLETE)) }
    }

    /// Blocks until the event is complete.
    pub fn wait(&self) -> Outcome {
        // SAFETY: the list holds one live event.
        unsafe { call!(clWaitForEvents(1, &self.0)) }
    }

    /// Whether it is complete. A command that was aborted is an error.
    pub fn is_complete(&self) -> Outcome<bool> {
        // SAFETY: the event is alive, and the status is an `int`.
        let status =
            unsafe { query!(i32, clGetEventInfo(self.0, cl::CL_EVENT_COMMAND_EXECUTION_STATUS)) }?;
        Failure::check("clGetEventInfo", status.min(cl::CL_COMPLETE))
            .map(|()| status == cl::CL_COMPLETE)
    }

    /// When a complete command began and ended, in nanoseconds on the device's clock.
    pub fn times(&self) -> Outcome<(u64, u64)> {
        Ok((self.time(cl::CL_PROFILING_COMMAND_START)?, self.time(cl::CL_PROFILING_COMMAND_END)?))
    }

    /// When it was queued, on the same clock.
    pub fn queued_time(&self) -> Outcome<u64> {
        self.time(cl::CL_PROFILING_COMMAND_QUEUED)
    }

    fn time(&self, key: u32) -> Outcome<u64> {
        // SAFETY: the event is alive, and a time is a `ulong`.
        unsafe { query!(u64, clGetEventProfilingInfo(self.0, key)) }
    }
}
