//! Beginning, ending and asking about stream capture.

use super::EdgeData;
use crate::api::cudart::{List, Out, status};
use crate::error::{Code, require};
use crate::lock;
use crate::state::constants::*;
use crate::state::graphs::with_graph;
use crate::state::handles::Handle;
use crate::state::{capture, streams};

keep_linked!();

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamBeginCapture(stream: Handle, mode: u32) -> Code {
    status(|| capture::begin(&streams::find(stream)?, None, &[], mode))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamBeginCaptureToGraph(
    stream: Handle,
    graph: Handle,
    after: List<Handle>,
    _: List<EdgeData>,
    count: usize,
    mode: u32,
) -> Code {
    status(|| {
        let after = after.first(count)?;
        with_graph(graph, |graph| after.iter().try_for_each(|&it| graph.node(it).map(drop)))?;
        capture::begin(&streams::find(stream)?, Some(graph), after, mode)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamEndCapture(stream: Handle, graph: Out<Handle>) -> Code {
    status(|| {
        graph.offer(Handle::NULL);
        capture::end(&streams::find(stream)?).map(|made| graph.offer(made))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamIsCapturing(stream: Handle, capture_status: Out<u32>) -> Code {
    let (graph, nodes, edges, count) = (Out::NOWHERE, Out::NOWHERE, Out::NOWHERE, Out::NOWHERE);
    cudaStreamGetCaptureInfo(stream, capture_status, Out::NOWHERE, graph, nodes, edges, count)
}

/// The array of nodes lasts until the stream is next used.
#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamGetCaptureInfo(
    stream: Handle,
    capture_status: Out<u32>,
    id: Out<u64>,
    graph: Out<Handle>,
    nodes: Out<*const Handle>,
    edges: Out<*const EdgeData>,
    count: Out<usize>,
) -> Code {
    status(|| {
        let entry = streams::find(stream)?;
        // Unlike work in the legacy stream, a question about it invalidates nothing.
        if entry.is_legacy && capture::blocks_legacy(entry.stream.device()) {
            return Err(Code::StreamCaptureImplicit.into());
        }
        let Some(position) = &*lock(&entry.capturing) else {
            return capture_status.put(cudaStreamCaptureStatusNone);
        };
        id.offer(position.capture.graph.0 as u64);
        graph.offer(position.capture.graph);
        nodes.offer(position.frontier.as_ptr());
        edges.offer(std::ptr::null());
        count.offer(position.frontier.len());
        capture_status.put(position.status())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamUpdateCaptureDependencies(
    stream: Handle,
    nodes: List<Handle>,
    _: List<EdgeData>,
    count: usize,
    flags: u32,
) -> Code {
    status(|| {
        // The program may pass the very array that is about to change.
        let (entry, nodes) = (streams::find(stream)?, nodes.first(count)?.to_vec());
        require(flags <= cudaStreamSetCaptureDependencies)?;
        let capturing = &mut *lock(&entry.capturing);
        let position = capturing.as_mut().ok_or(Code::IllegalState)?;
        if flags == cudaStreamSetCaptureDependencies {
            let captured = &mut lock(&position.capture.progress).nodes;
            position.frontier.drain(..).for_each(|node| _ = captured.remove(&node));
        }
        position.extend(&nodes);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaThreadExchangeStreamCaptureMode(mode: Option<&mut u32>) -> Code {
    status(|| {
        let mode = mode.filter(|it| **it <= cudaStreamCaptureModeRelaxed);
        mode.map(|mode| *mode = capture::exchange_mode(*mode)).ok_or(Code::InvalidValue.into())
    })
}
