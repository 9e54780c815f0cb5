//! Stream capture: work goes into a graph instead of running, and events carry the capture from
//! one stream to another.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use super::constants::*;
use super::graph::Graph;
use super::handles::Handle;
use super::streams::{self, StreamEntry};
use super::work::Work;
use super::{Out, graphs, require, status};
use crate::error::{Code, Error, Result};
use crate::lock;

#[derive(Default)]
struct Capture {
    graph: Graph,
    /// The streams that take part, starting with the one that began it. Empty once it has ended.
    members: Vec<Arc<StreamEntry>>,
    is_spoiled: bool,
}

/// A place in a capture: where a stream has got to, or where an event was recorded.
#[derive(Clone, Default)]
pub struct Position {
    capture: Arc<Mutex<Capture>>,
    /// The nodes that new work comes after.
    frontier: BTreeSet<usize>,
}

impl Position {
    pub fn append(&mut self, work: Work) -> Result<()> {
        let mut capture = lock(&self.capture);
        if capture.is_spoiled {
            return Err(Code::StreamCaptureInvalidated.into());
        }
        self.frontier = [capture.graph.add(work, std::mem::take(&mut self.frontier))].into();
        Ok(())
    }

    /// Makes the whole capture fail, since a graph without this call's work would be wrong.
    pub fn spoil(&self, error: Error) -> Error {
        lock(&self.capture).is_spoiled = true;
        error
    }
}

fn is_legacy(stream: Handle) -> bool {
    [Handle::NULL, streams::LEGACY].contains(&stream)
}

/// Makes a stream's later work come after a place in a capture.
pub fn join(stream: Handle, place: &Position) -> Result<()> {
    if lock(&place.capture).members.is_empty() {
        return Err(Code::InvalidValue.into());
    }
    if is_legacy(stream) {
        return Err(place.spoil(Code::StreamCaptureImplicit.into()));
    }
    let entry = streams::find(stream)?;
    match &mut *lock(&entry.capturing) {
        Some(own) if Arc::ptr_eq(&own.capture, &place.capture) => {
            own.frontier.extend(&place.frontier);
        }
        Some(own) => return Err(own.spoil(place.spoil(Code::StreamCaptureMerge.into()))),
        outside @ None => {
            *outside = Some(place.clone());
            lock(&place.capture).members.push(entry.clone());
        }
    }
    Ok(())
}

fn end(entry: &Arc<StreamEntry>) -> Result<Graph> {
    let position = lock(&entry.capturing).clone().ok_or(Code::IllegalState)?;
    if !lock(&position.capture).members.first().is_some_and(|it| Arc::ptr_eq(it, entry)) {
        return Err(position.spoil(Code::StreamCaptureUnmatched.into()));
    }
    let Capture { graph, members, is_spoiled } = std::mem::take(&mut *lock(&position.capture));
    members.iter().for_each(|member| *lock(&member.capturing) = None);
    if is_spoiled {
        Err(Code::StreamCaptureInvalidated.into())
    } else if !graph.leaves().is_subset(&position.frontier) {
        Err(Code::StreamCaptureUnjoined.into())
    } else {
        Ok(graph)
    }
}

/// The mode says which calls outside the capture CUDA would refuse meanwhile. Here they just run.
#[unsafe(no_mangle)]
extern "C" fn cudaStreamBeginCapture(stream: Handle, mode: u32) -> Code {
    status(|| {
        require(mode <= cudaStreamCaptureModeRelaxed)?;
        if is_legacy(stream) {
            return Err(Code::StreamCaptureUnsupported.into());
        }
        let entry = streams::find(stream)?;
        let capturing = &mut *lock(&entry.capturing);
        if capturing.is_some() {
            return Err(Code::IllegalState.into());
        }
        lock(&capturing.insert(Position::default()).capture).members.push(entry.clone());
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaStreamEndCapture(stream: Handle, graph: Out<Handle>) -> Code {
    status(|| {
        graph.put(Handle::NULL)?;
        graph.put(graphs::adopt(end(&streams::find(stream)?)?))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaStreamIsCapturing(stream: Handle, capture_status: Out<u32>) -> Code {
    status(|| {
        capture_status.put(match &*lock(&streams::find(stream)?.capturing) {
            None => cudaStreamCaptureStatusNone,
            Some(it) if lock(&it.capture).is_spoiled => cudaStreamCaptureStatusInvalidated,
            Some(_) => cudaStreamCaptureStatusActive,
        })
    })
}
