//! A graph of work. It runs as a sequence in one stream, which is one of the orders that it allows.

use std::collections::BTreeSet;
use std::mem::discriminant;

use super::constants::*;
use super::work::Work;
use crate::error::{Code, Result};

#[derive(Clone)]
pub struct Node {
    pub work: Work,
    /// The nodes that must run first, by index.
    pub after: BTreeSet<usize>,
}

#[derive(Clone, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
}

impl Graph {
    pub fn add(&mut self, work: Work, after: BTreeSet<usize>) -> usize {
        self.nodes.push(Node { work, after });
        self.nodes.len() - 1
    }

    /// The nodes that no other comes after.
    pub fn leaves(&self) -> BTreeSet<usize> {
        let inner: BTreeSet<usize> = self.nodes.iter().flat_map(|it| &it.after).copied().collect();
        (0..self.nodes.len()).filter(|index| !inner.contains(index)).collect()
    }

    /// Every node's work, each after all that it waits for. A cycle is an error.
    pub fn sequence(&self) -> Result<Work> {
        let mut waits: Vec<usize> = self.nodes.iter().map(|node| node.after.len()).collect();
        let mut followers = vec![Vec::new(); self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            node.after.iter().for_each(|&leader| followers[leader].push(index));
        }
        let mut ready: BTreeSet<usize> = (0..waits.len()).filter(|&it| waits[it] == 0).collect();
        let mut steps = Vec::new();
        while let Some(index) = ready.pop_first() {
            steps.push(self.nodes[index].work.clone());
            for &follower in &followers[index] {
                waits[follower] -= 1;
                ready.extend((waits[follower] == 0).then_some(follower));
            }
        }
        let is_whole = steps.len() == self.nodes.len();
        is_whole.then_some(Work::Sequence(steps)).ok_or(Code::InvalidValue.into())
    }

    /// Whether another graph may take this one's place, as a `cudaGraphExecUpdateResult`.
    pub fn compare(&self, other: &Graph) -> u32 {
        let mut pairs = self.nodes.iter().zip(&other.nodes);
        if self.nodes.len() != other.nodes.len() || pairs.clone().any(|(a, b)| a.after != b.after) {
            cudaGraphExecUpdateErrorTopologyChanged
        } else if pairs.any(|(a, b)| discriminant(&a.work) != discriminant(&b.work)) {
            cudaGraphExecUpdateErrorNodeTypeChanged
        } else {
            cudaGraphExecUpdateSuccess
        }
    }
}

impl Node {
    /// Its `cudaGraphNodeType`.
    pub fn kind(&self) -> u32 {
        match self.work {
            Work::Launch { .. } => cudaGraphNodeTypeKernel,
            Work::Copy { .. } => cudaGraphNodeTypeMemcpy,
            Work::Fill { .. } => cudaGraphNodeTypeMemset,
            Work::Host { .. } => cudaGraphNodeTypeHost,
            Work::Sequence(_) => cudaGraphNodeTypeGraph,
            Work::Nothing => cudaGraphNodeTypeEmpty,
        }
    }
}
