//! Executable graphs: copies of graphs, which can be updated and launched.

use std::sync::Mutex;

use super::constants::*;
use super::graph::Graph;
use super::graphs::{sequence_of, snapshot};
use super::handles::{Handle, Handles};
use super::work::Work;
use super::{graph_memory, graphs, streams};
use crate::core::{Completion, Event};
use crate::error::{Code, Result, require};
use crate::lock;

static INSTANCES: Handles<Mutex<Instance>> = Handles::new(Code::InvalidValue);

/// What a `cudaGraphExec_t` names. Its nodes keep the handles that they have in its source.
struct Instance {
    graph: Graph,
    flags: u64,
    /// The graph in order, if it has not changed since.
    sequence: Option<Work>,
    /// The end of its last launch. The next waits for that, even in another stream.
    last_launch: Option<Event>,
}

pub fn instantiate(source: Handle, flags: u64) -> Result<Handle> {
    let known = cudaGraphInstantiateFlagAutoFreeOnLaunch
        | cudaGraphInstantiateFlagUpload
        | cudaGraphInstantiateFlagUseNodePriority;
    require(flags & !u64::from(known) == 0)?;
    let graph = snapshot(source)?;
    let sequence = Some(graph.sequence()?);
    Ok(INSTANCES.add(Mutex::new(Instance { graph, flags, sequence, last_launch: None })))
}

pub fn change(instance: Handle, act: impl FnOnce(&mut Graph) -> Result<()>) -> Result<()> {
    let instance = INSTANCES.get(instance)?;
    let Instance { graph, sequence, .. } = &mut *lock(&instance);
    *sequence = None;
    act(graph)
}

pub fn replace_in_instance(instance: Handle, node: Handle, mut work: Work) -> Result<()> {
    if let Work::Child(child) = work {
        work = sequence_of(child)?;
        graphs::destroy(child)?;
    }
    change(instance, |graph| graph.node(node)?.replace(work))
}

pub fn flags(instance: Handle) -> Result<u64> {
    Ok(lock(&*INSTANCES.get(instance)?).flags)
}

pub fn destroy(instance: Handle) -> Result<()> {
    INSTANCES.remove(instance).map(drop)
}

/// # Safety
/// As for [`Work::run`], of each node.
pub unsafe fn launch(instance: Handle, stream: Handle) -> Result<()> {
    let (instance, entry) = (INSTANCES.get(instance)?, streams::for_work(stream)?);
    let Instance { graph, flags, sequence, last_launch } = &mut *lock(&instance);
    let work = sequence.take().map_or_else(|| graph.sequence(), Ok)?;
    let work = sequence.insert(work);
    if let Some(position) = &mut *lock(&entry.capturing) {
        return position.append(work.clone());
    }
    let frees = *flags & u64::from(cudaGraphInstantiateFlagAutoFreeOnLaunch) != 0;
    let mut works = graph.nodes.values().map(|node| &node.work);
    require(
        frees || !works.any(|it| matches!(it, Work::Allocate(it) if graph_memory::is_live(it))),
    )?;
    last_launch.iter().try_for_each(|event| entry.stream.wait_for(event))?;
    // SAFETY: the caller vouches for the kernels and the addresses.
    unsafe { work.run(&entry.stream, Completion::Async) }?;
    entry.stream.record_untimed().map(|event| *last_launch = Some(event))
}
