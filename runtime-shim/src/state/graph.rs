//! A graph of work. It runs as a sequence in one stream, which is one of the orders that it allows.

use std::collections::{BTreeMap, BTreeSet};

use super::attributes::Attributes;
use super::constants::*;
use super::handles::Handle;
use super::user_objects::References;
use super::work::Work;
use crate::error::{Code, Result};

#[derive(Clone)]
pub struct Node {
    pub work: Work,
    /// The nodes that must run first.
    pub after: BTreeSet<Handle>,
    /// The node that it is a clone of.
    pub origin: Handle,
    pub is_enabled: bool,
    pub attributes: Attributes,
    /// Where a kernel's arguments lie, once the program has asked.
    pub argument_addresses: Vec<usize>,
}

/// Handles only grow, so the nodes stand in the order that they were added in.
#[derive(Clone, Default)]
pub struct Graph {
    pub nodes: BTreeMap<Handle, Node>,
    pub objects: References,
}

impl Node {
    pub fn new(work: Work, after: BTreeSet<Handle>) -> Node {
        let (attributes, argument_addresses) = Default::default();
        Node { work, after, origin: Handle::NULL, is_enabled: true, attributes, argument_addresses }
    }

    /// Its `cudaGraphNodeType`.
    pub fn kind(&self) -> u32 {
        kind_of(&self.work)
    }

    /// Gives it other work of the same kind.
    pub fn replace(&mut self, mut work: Work) -> Result<()> {
        let is_memory = matches!(work, Work::Allocate(_) | Work::Free(_));
        if kind_of(&work) != self.kind() || is_memory {
            return Err(Code::InvalidValue.into());
        }
        // That is an attribute of the node, and none of its parameters.
        if let (Work::Launch { launch: old, .. }, Work::Launch { launch, .. }) =
            (&self.work, &mut work)
        {
            launch.is_cooperative |= old.is_cooperative;
        }
        self.work = work;
        Ok(())
    }
}

fn kind_of(work: &Work) -> u32 {
    match work {
        Work::Launch { .. } => cudaGraphNodeTypeKernel,
        Work::Copy { .. } => cudaGraphNodeTypeMemcpy,
        Work::Fill { .. } => cudaGraphNodeTypeMemset,
        Work::Host { .. } => cudaGraphNodeTypeHost,
        Work::Child(_) | Work::Sequence(_) => cudaGraphNodeTypeGraph,
        Work::Nothing | Work::Hold(_) => cudaGraphNodeTypeEmpty,
        Work::Wait(_) => cudaGraphNodeTypeWaitEvent,
        Work::Record(_) => cudaGraphNodeTypeEventRecord,
        Work::Allocate(_) => cudaGraphNodeTypeMemAlloc,
        Work::Free(_) => cudaGraphNodeTypeMemFree,
    }
}

impl Graph {
    pub fn node(&mut self, node: Handle) -> Result<&mut Node> {
        Ok(self.nodes.get_mut(&node).ok_or(Code::InvalidValue)?)
    }

    /// Each edge's source, and its target.
    pub fn edges(&self) -> impl Iterator<Item = [Handle; 2]> {
        self.nodes.iter().flat_map(|(&to, node)| node.after.iter().map(move |&from| [from, to]))
    }

    /// The nodes that no other comes after.
    pub fn leaves(&self) -> BTreeSet<Handle> {
        let inner: BTreeSet<Handle> = self.edges().map(|[from, _]| from).collect();
        self.nodes.keys().filter(|node| !inner.contains(node)).copied().collect()
    }

    /// The enabled nodes' work, each after all that it waits for. A cycle is an error.
    pub fn sequence(&self) -> Result<Work> {
        let mut waits: BTreeMap<Handle, usize> =
            self.nodes.iter().map(|(&handle, node)| (handle, node.after.len())).collect();
        let edges: BTreeSet<[Handle; 2]> = self.edges().collect();
        let mut ready: BTreeSet<Handle> =
            waits.iter().filter(|&(_, &count)| count == 0).map(|(&node, _)| node).collect();
        let mut order = Vec::new();
        while let Some(source) = ready.pop_first() {
            order.push(&self.nodes[&source]);
            for &[_, target] in edges.range([source, Handle::NULL]..[source, Handle(usize::MAX)]) {
                let count = waits.entry(target).or_default();
                *count -= 1;
                ready.extend((*count == 0).then_some(target));
            }
        }
        if order.len() < self.nodes.len() {
            return Err(Code::InvalidValue.into());
        }
        let enabled = order.into_iter().filter(|node| node.is_enabled);
        let holds = self.objects.objects().map(Work::Hold);
        Ok(Work::Sequence(enabled.map(|node| node.work.clone()).chain(holds).collect()))
    }

    /// Whether another graph's work may take this one's place, as a `cudaGraphExecUpdateResult`.
    pub fn compare(&self, other: &Graph) -> u32 {
        let mut pairs = self.nodes.values().zip(other.nodes.values());
        if self.nodes.len() != other.nodes.len() || self.shape() != other.shape() {
            cudaGraphExecUpdateErrorTopologyChanged
        } else if pairs.any(|(own, new)| own.kind() != new.kind()) {
            cudaGraphExecUpdateErrorNodeTypeChanged
        } else {
            cudaGraphExecUpdateSuccess
        }
    }

    /// The edges, between the nodes' places.
    fn shape(&self) -> Vec<[usize; 2]> {
        let places: BTreeMap<Handle, usize> = self.nodes.keys().copied().zip(0..).collect();
        self.edges().map(|edge| edge.map(|node| places[&node])).collect()
    }

    /// The graph in Graphviz's language.
    pub fn to_dot(&self) -> String {
        let nodes = self
            .nodes
            .iter()
            .map(|(Handle(id), node)| format!("  {id} [label={:?}];\n", node.work.to_string()));
        let edges = self.edges().map(|[Handle(from), Handle(to)]| format!("  {from} -> {to};\n"));
        format!("digraph dot {{\n{}}}\n", nodes.chain(edges).collect::<String>())
    }
}
