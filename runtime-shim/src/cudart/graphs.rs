//! Building, instantiating, updating and launching graphs.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use super::constants::cudaGraphExecUpdateSuccess;
use super::copies::{self, Copy3D};
use super::graph::{Graph, Node};
use super::handles::{Handle, Handles};
use super::kernels::{self, ArgumentList};
use super::work::{HostFunction, Work};
use super::{Out, closing_status, require, status, streams};
use crate::error::{Code, Result};
use crate::{Address, Completion, Dim3, Event, Extent, Launch, lock};

static GRAPHS: Handles<Mutex<GraphEntry>> = Handles::new(Code::InvalidValue);
static NODES: Handles<NodeEntry> = Handles::new(Code::InvalidValue);
static INSTANCES: Handles<Mutex<Instance>> = Handles::new(Code::InvalidValue);

/// What a `cudaGraph_t` names.
struct GraphEntry {
    graph: Graph,
    /// The handle of each node.
    nodes: Vec<Handle>,
}

/// What a `cudaGraphNode_t` names.
struct NodeEntry {
    graph: Handle,
    index: usize,
}

/// What a `cudaGraphExec_t` names: a copy of a graph, which later changes to that do not touch.
struct Instance {
    source: Handle,
    graph: Graph,
    /// The graph in order, if it has not changed since.
    sequence: Option<Work>,
    /// The end of its last launch. The next waits for that, even in another stream.
    last_launch: Option<Event>,
}

/// `cudaKernelNodeParams`.
#[repr(C)]
struct KernelNode {
    stub: Address,
    grid: Dim3,
    block: Dim3,
    shared: u32,
    arguments: ArgumentList,
    extra: Address,
}

/// `cudaMemsetParams`.
#[repr(C)]
struct FillNode {
    to: Address,
    pitch: usize,
    value: u32,
    element_size: u32,
    width: usize,
    height: usize,
}

/// `cudaHostNodeParams`.
#[repr(C)]
struct HostNode {
    function: Option<HostFunction>,
    data: usize,
}

/// `cudaGraphExecUpdateResultInfo`.
#[repr(C)]
struct UpdateResult {
    result: u32,
    nodes: [Handle; 2],
}

/// An array of nodes. Only C makes one, and it vouches for the length that it gives beside it.
#[repr(transparent)]
struct NodeList(*const Handle);

impl NodeList {
    fn indexes(&self, count: usize, graph: Handle) -> Result<Vec<usize>> {
        require(count == 0 || !self.0.is_null())?;
        // SAFETY: see the type.
        (0..count).map(|place| index_in(graph, unsafe { *self.0.add(place) })).collect()
    }
}

fn index_in(graph: Handle, node: Handle) -> Result<usize> {
    let node = NODES.get(node)?;
    require(node.graph == graph).map(|()| node.index)
}

/// Gives a graph, and each of its nodes, a handle.
pub fn adopt(graph: Graph) -> Handle {
    let count = graph.nodes.len();
    let entry = Arc::new(Mutex::new(GraphEntry { graph, nodes: Vec::new() }));
    let graph = GRAPHS.add(entry.clone());
    lock(&entry).nodes.extend((0..count).map(|index| NODES.add(NodeEntry { graph, index })));
    graph
}

fn copy_of(graph: Handle) -> Result<Graph> {
    Ok(lock(&*GRAPHS.get(graph)?).graph.clone())
}

fn with_node<T>(node: Handle, act: impl FnOnce(&mut Node) -> Result<T>) -> Result<T> {
    let node = NODES.get(node)?;
    act(&mut lock(&*GRAPHS.get(node.graph)?).graph.nodes[node.index])
}

fn kernel_work(described: Option<&KernelNode>) -> Result<Work> {
    let it = described.filter(|it| it.extra == Address(0)).ok_or(Code::InvalidValue)?;
    let launch = Launch::new(it.grid, it.block).shared(it.shared as usize);
    kernels::postpone(kernels::find(it.stub)?, launch, it.arguments)
}

fn fill_work(described: Option<&FillNode>) -> Result<Work> {
    let it =
        described.filter(|it| [1, 2, 4].contains(&it.element_size)).ok_or(Code::InvalidValue)?;
    let size = it.element_size as usize;
    let extent = Extent { width: it.width.saturating_mul(size), height: it.height, depth: 1 };
    let to = copies::rows(it.to, if it.height == 1 { extent.width } else { it.pitch });
    Ok(Work::Fill { to, extent, value: it.value, size })
}

fn host_work(described: Option<&HostNode>) -> Result<Work> {
    let work = described.and_then(|it| Some(Work::Host { function: it.function?, data: it.data }));
    Ok(work.ok_or(Code::InvalidValue)?)
}

fn replace_launch(node: &mut Node, described: Option<&KernelNode>) -> Result<()> {
    require(matches!(node.work, Work::Launch { .. }))?;
    kernel_work(described).map(|work| node.work = work)
}

fn add_node(graph: Handle, after: Vec<usize>, work: Work) -> Result<Handle> {
    let entry = GRAPHS.get(graph)?;
    let entry = &mut *lock(&entry);
    let index = entry.graph.add(work, BTreeSet::from_iter(after));
    entry.nodes.push(NODES.add(NodeEntry { graph, index }));
    Ok(entry.nodes[index])
}

/// Defines a call that adds a node, from an expression that describes its work.
macro_rules! node_kinds {
    ($($add:ident($($name:ident: $type:ty),*) => $work:expr;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $add(
            node: Out<Handle>,
            graph: Handle,
            after: NodeList,
            count: usize,
            $($name: $type),*
        ) -> Code {
            status(|| node.put_with(|| add_node(graph, after.indexes(count, graph)?, $work)))
        }
    )*};
}

node_kinds! {
    cudaGraphAddKernelNode(described: Option<&KernelNode>) => kernel_work(described)?;
    cudaGraphAddMemcpyNode(described: Option<&Copy3D>) => copies::copy_3d(described)?;
    cudaGraphAddMemcpyNode1D(to: Address, from: Address, size: usize, kind: u32)
        => copies::copy_1d(to, from, size, kind)?;
    cudaGraphAddMemsetNode(described: Option<&FillNode>) => fill_work(described)?;
    cudaGraphAddHostNode(described: Option<&HostNode>) => host_work(described)?;
    cudaGraphAddChildGraphNode(child: Handle) => copy_of(child)?.sequence()?;
    cudaGraphAddEmptyNode() => Work::Nothing;
}

#[unsafe(no_mangle)]
extern "C" fn cudaGraphCreate(graph: Out<Handle>, flags: u32) -> Code {
    status(|| graph.put_with(|| require(flags == 0).map(|()| adopt(Graph::default()))))
}

#[unsafe(no_mangle)]
extern "C" fn cudaGraphClone(clone: Out<Handle>, graph: Handle) -> Code {
    status(|| clone.put_with(|| copy_of(graph).map(adopt)))
}

#[unsafe(no_mangle)]
extern "C" fn cudaGraphDestroy(graph: Handle) -> Code {
    closing_status(|| {
        let entry = GRAPHS.remove(graph)?;
        lock(&entry).nodes.iter().try_for_each(|&node| NODES.remove(node).map(drop))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaGraphAddDependencies(
    graph: Handle,
    from: NodeList,
    to: NodeList,
    edge_data: Address,
    count: usize,
) -> Code {
    status(|| {
        require(edge_data == Address(0))?;
        let edges = from.indexes(count, graph)?.into_iter().zip(to.indexes(count, graph)?);
        let entry = GRAPHS.get(graph)?;
        let nodes = &mut lock(&entry).graph.nodes;
        edges
            .into_iter()
            .try_for_each(|(from, to)| require(from != to && nodes[to].after.insert(from)))
    })
}

/// With no array, it gives the count. Otherwise the count comes in as the array's length.
#[unsafe(no_mangle)]
unsafe extern "C" fn cudaGraphGetNodes(
    graph: Handle,
    array: *mut Handle,
    count: Option<&mut usize>,
) -> Code {
    status(|| {
        let (count, mut nodes) =
            (count.ok_or(Code::InvalidValue)?, lock(&*GRAPHS.get(graph)?).nodes.clone());
        if array.is_null() {
            *count = nodes.len();
            return Ok(());
        }
        let given = nodes.len().min(*count);
        nodes.resize(*count, Handle::NULL);
        // SAFETY: the program vouches for the array's length.
        unsafe { array.copy_from(nodes.as_ptr(), nodes.len()) };
        *count = given;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaGraphNodeGetType(node: Handle, kind: Out<u32>) -> Code {
    status(|| with_node(node, |node| kind.put(node.kind())))
}

#[unsafe(no_mangle)]
extern "C" fn cudaGraphKernelNodeSetParams(node: Handle, described: Option<&KernelNode>) -> Code {
    status(|| with_node(node, |node| replace_launch(node, described)))
}

#[unsafe(no_mangle)]
extern "C" fn cudaGraphInstantiate(instance: Out<Handle>, source: Handle, flags: u64) -> Code {
    status(|| {
        instance.put_with(|| {
            let graph = require(flags == 0).and_then(|()| copy_of(source))?;
            let sequence = Some(graph.sequence()?);
            Ok(INSTANCES.add(Mutex::new(Instance { source, graph, sequence, last_launch: None })))
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaGraphInstantiateWithFlags(out: Out<Handle>, source: Handle, flags: u64) -> Code {
    cudaGraphInstantiate(out, source, flags)
}

#[unsafe(no_mangle)]
extern "C" fn cudaGraphExecDestroy(instance: Handle) -> Code {
    closing_status(|| INSTANCES.remove(instance).map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn cudaGraphExecKernelNodeSetParams(
    instance: Handle,
    node: Handle,
    described: Option<&KernelNode>,
) -> Code {
    status(|| {
        let instance = INSTANCES.get(instance)?;
        let Instance { source, graph, sequence, .. } = &mut *lock(&instance);
        *sequence = None;
        let node = graph.nodes.get_mut(index_in(*source, node)?).ok_or(Code::InvalidValue)?;
        replace_launch(node, described)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaGraphExecUpdate(instance: Handle, graph: Handle, out: Out<UpdateResult>) -> Code {
    status(|| {
        let (instance, graph) = (INSTANCES.get(instance)?, copy_of(graph)?);
        let instance = &mut *lock(&instance);
        let result = instance.graph.compare(&graph);
        out.put(UpdateResult { result, nodes: [Handle::NULL; 2] })?;
        if result != cudaGraphExecUpdateSuccess {
            return Err(Code::GraphExecUpdateFailure.into());
        }
        (instance.graph, instance.sequence) = (graph, None);
        Ok(())
    })
}

/// A hint.
#[unsafe(no_mangle)]
extern "C" fn cudaGraphUpload(instance: Handle, stream: Handle) -> Code {
    status(|| INSTANCES.get(instance).and_then(|_| streams::find(stream)).map(drop))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudaGraphLaunch(instance: Handle, stream: Handle) -> Code {
    status(|| {
        let (instance, entry) = (INSTANCES.get(instance)?, streams::find(stream)?);
        let Instance { graph, sequence, last_launch, .. } = &mut *lock(&instance);
        let stream = entry.uncaptured("cudaGraphLaunch")?;
        let work = sequence.take().map_or_else(|| graph.sequence(), Ok)?;
        last_launch.iter().try_for_each(|event| stream.wait_for(event))?;
        // SAFETY: the program vouches for its kernels and its addresses.
        unsafe { sequence.insert(work).run(stream, Completion::Async) }?;
        stream.record().map(|event| *last_launch = Some(event))
    })
}
