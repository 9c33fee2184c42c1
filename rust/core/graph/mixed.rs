//! The one graph: each edge has a mark at either end.

use rustc_hash::FxHashSet;

use super::Edge;
use crate::error::Error;

/// The skeleton is fixed, and each edge keeps its place in the list however it is directed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Graph {
    pub(super) edges: Vec<Edge>,
    /// For each node, (neighbour, place of the edge), by ascending neighbour.
    links: Vec<Vec<(usize, usize)>>,
}

impl Graph {
    pub fn new(nodes: usize, edges: Vec<Edge>) -> Result<Self, Error> {
        if let Some(edge) = edges.iter().find(|edge| edge.from == edge.to) {
            return Err(Error::Cycle(vec![edge.from]));
        }
        let graph = Self::link(nodes, edges);
        for (node, links) in graph.links.iter().enumerate() {
            if let Some(twins) = links.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                return Err(Error::JoinedTwice((node, twins[0].0)));
            }
        }
        Ok(graph)
    }

    pub(super) fn link(nodes: usize, edges: Vec<Edge>) -> Self {
        let mut links = vec![Vec::new(); nodes];
        for (place, edge) in edges.iter().enumerate() {
            links[edge.from].push((edge.to, place));
            links[edge.to].push((edge.from, place));
        }
        links.iter_mut().for_each(|list| list.sort_unstable());
        Self { edges, links }
    }

    pub fn nodes(&self) -> usize {
        self.links.len()
    }

    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// The place in [`Self::edges`] of the edge between two nodes.
    pub fn place(&self, one: usize, other: usize) -> Option<usize> {
        let links = &self.links[one];
        links.binary_search_by_key(&other, |link| link.0).ok().map(|found| links[found].1)
    }

    pub fn adjacent(&self, one: usize, other: usize) -> bool {
        self.place(one, other).is_some()
    }

    pub fn degree(&self, node: usize) -> usize {
        self.links[node].len()
    }

    /// Every adjacent node, with the edge to it.
    pub fn neighbours(&self, node: usize) -> impl Iterator<Item = (usize, Edge)> + '_ {
        self.links[node].iter().map(|&(other, place)| (other, self.edges[place]))
    }

    pub fn parents(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        self.neighbours(node).filter(move |(_, edge)| edge.enters(node)).map(|(parent, _)| parent)
    }

    /// The nodes adjacent to both, each with its edge to `one` and its edge to `other`.
    pub fn shared(&self, one: usize, other: usize) -> impl Iterator<Item = (usize, Edge, Edge)> + '_ {
        // Walking the shorter list keeps hubs cheap.
        let swapped = self.degree(other) < self.degree(one);
        let (short, long) = if swapped { (other, one) } else { (one, other) };
        self.neighbours(short).filter_map(move |(node, near)| {
            let far = self.edges[self.place(long, node)?];
            Some(if swapped { (node, far, near) } else { (node, near, far) })
        })
    }

    /// For each node, the lowest node of its connected component.
    pub fn components(&self) -> Vec<usize> {
        let mut components = vec![usize::MAX; self.nodes()];
        for start in 0..self.nodes() {
            let mut pending = vec![start];
            while let Some(node) = pending.pop() {
                if components[node] == usize::MAX {
                    components[node] = start;
                    pending.extend(self.links[node].iter().map(|link| link.0));
                }
            }
        }
        components
    }

    /// The nodes that arrows lead to from `start`, itself excluded, found lazily.
    pub fn descendants(&self, start: usize) -> impl Iterator<Item = usize> + '_ {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![start]);
        let walk = std::iter::from_fn(move || {
            let node = pending.pop()?;
            let children = self.neighbours(node).filter(|(_, edge)| edge.leaves(node));
            pending.extend(children.map(|(child, _)| child).filter(|&child| seen.insert(child)));
            Some(node)
        });
        walk.skip(1)
    }
}
