//! Graphs: making and ending them, and their edges.

pub mod capture;
pub mod instances;
pub mod memory;
pub mod nodes;
pub mod user_objects;

use std::collections::BTreeSet;
use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;

use super::{List, Out, closing_status, status};
use crate::error::{Code, Result, require};
use crate::state::graph::{Graph, Node};
use crate::state::graphs;
use crate::state::graphs::{with_graph, with_node};
use crate::state::handles::Handle;

keep_linked!();

/// `cudaGraphEdgeData`. Its other values only let a node start early, so every edge is a plain one.
pub type EdgeData = [u8; 8];

/// With no array, it gives the count. Otherwise the count comes in as the array's length.
fn give_nodes(
    nodes: Vec<Handle>,
    array: &Out<Handle>,
    edges: &Out<EdgeData>,
    count: Option<&mut usize>,
) -> Result<()> {
    let count = count.ok_or(Code::InvalidValue)?;
    if array.is_null() {
        *count = nodes.len();
        return Ok(());
    }
    for place in 0..*count {
        array.at(place).offer(nodes.get(place).copied().unwrap_or(Handle::NULL));
        edges.at(place).offer(EdgeData::default());
    }
    *count = nodes.len().min(*count);
    Ok(())
}

/// Changes the sources of some nodes. A change that has no effect is an error.
fn change_edges(
    graph: Handle,
    [from, to]: [&[Handle]; 2],
    change: impl Fn(&mut BTreeSet<Handle>, Handle) -> bool,
) -> Result<()> {
    with_graph(graph, |graph| {
        from.iter().zip(to).try_for_each(|(&from, &to)| {
            graph.node(from)?;
            require(from != to && change(&mut graph.node(to)?.after, from))
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphCreate(graph: Out<Handle>, flags: u32) -> Code {
    status(|| graph.put_with(|| require(flags == 0).map(|()| graphs::create())))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphClone(copy: Out<Handle>, graph: Handle) -> Code {
    status(|| copy.put_with(|| graphs::clone(graph)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphNodeFindInClone(
    found_node: Out<Handle>,
    node: Handle,
    copy: Handle,
) -> Code {
    status(|| {
        with_graph(copy, |Graph { nodes, .. }| {
            let found = nodes.iter().find(|(_, it)| it.origin == node && node != Handle::NULL);
            found_node.put(*found.ok_or(Code::InvalidValue)?.0)
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphDestroy(graph: Handle) -> Code {
    closing_status(|| graphs::destroy(graph))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphDestroyNode(node: Handle) -> Code {
    closing_status(|| graphs::destroy_node(node))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphAddDependencies(
    graph: Handle,
    from: List<Handle>,
    to: List<Handle>,
    _: List<EdgeData>,
    count: usize,
) -> Code {
    status(|| change_edges(graph, [from.first(count)?, to.first(count)?], BTreeSet::insert))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphRemoveDependencies(
    graph: Handle,
    from: List<Handle>,
    to: List<Handle>,
    _: List<EdgeData>,
    count: usize,
) -> Code {
    let remove = |after: &mut BTreeSet<Handle>, source| after.remove(&source);
    status(|| change_edges(graph, [from.first(count)?, to.first(count)?], remove))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphGetNodes(
    graph: Handle,
    nodes: Out<Handle>,
    count: Option<&mut usize>,
) -> Code {
    let all = |graph: &mut Graph| Ok(graph.nodes.keys().copied().collect());
    status(|| give_nodes(with_graph(graph, all)?, &nodes, &Out::NOWHERE, count))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphGetRootNodes(
    graph: Handle,
    nodes: Out<Handle>,
    count: Option<&mut usize>,
) -> Code {
    let roots = |Graph { nodes, .. }: &mut Graph| {
        Ok(nodes.iter().filter(|(_, it)| it.after.is_empty()).map(|(&root, _)| root).collect())
    };
    status(|| give_nodes(with_graph(graph, roots)?, &nodes, &Out::NOWHERE, count))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphGetEdges(
    graph: Handle,
    from: Out<Handle>,
    to: Out<Handle>,
    edges: Out<EdgeData>,
    count: Option<&mut usize>,
) -> Code {
    status(|| {
        require(from.is_null() == to.is_null())?;
        let (sources, targets) =
            with_graph(graph, |graph| Ok(graph.edges().map(<(_, _)>::from).unzip()))?;
        give_nodes(sources, &from, &edges, count.as_deref().copied().as_mut())?;
        give_nodes(targets, &to, &edges, count)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphNodeGetDependencies(
    node: Handle,
    nodes: Out<Handle>,
    edges: Out<EdgeData>,
    count: Option<&mut usize>,
) -> Code {
    let sources = |node: &mut Node| Ok(node.after.iter().copied().collect());
    status(|| give_nodes(with_node(node, sources)?, &nodes, &edges, count))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphNodeGetDependentNodes(
    node: Handle,
    nodes: Out<Handle>,
    edges: Out<EdgeData>,
    count: Option<&mut usize>,
) -> Code {
    let targets = |graph: &mut Graph| {
        Ok(graph.edges().filter_map(|[from, to]| (from == node).then_some(to)).collect())
    };
    status(|| give_nodes(with_graph(graphs::graph_of(node)?, targets)?, &nodes, &edges, count))
}

/// The flags choose among details that are not printed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphDebugDotPrint(
    graph: Handle,
    path: *const c_char,
    _: u32,
) -> Code {
    status(|| {
        require(!path.is_null())?;
        // SAFETY: the program vouches for its string.
        let path = OsStr::from_bytes(unsafe { CStr::from_ptr(path) }.to_bytes());
        let text = with_graph(graph, |graph| Ok(graph.to_dot()))?;
        Ok(std::fs::write(path, text).map_err(|_| Code::OperatingSystem)?)
    })
}
