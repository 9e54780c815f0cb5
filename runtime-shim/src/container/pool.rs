//! A kernel's lowerings, with the lines that they share stored once.
//!
//! They are nearly the same text, and zlib looks back only 32 KiB.

use std::collections::HashMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::bounds::LONGEST_TEXTS;
use crate::manifest::{EmbeddedKernel, Lowering};

/// To name a shorter line would take more room than to repeat it.
const SHORTEST_SHARED_LINE: usize = 24;

#[derive(Serialize, Deserialize)]
pub struct PooledKernel {
    /// Their texts are empty.
    lowerings: Vec<Lowering>,
    /// For each text, the start and the end in the pool of each of its pieces.
    pieces: Vec<Vec<(usize, usize)>>,
    pool: String,
}

#[derive(Default)]
struct Pool {
    text: String,
    /// Where a line with this hash starts.
    starts: HashMap<u64, usize>,
}

impl PooledKernel {
    pub fn of(kernel: &EmbeddedKernel) -> Self {
        let mut pool = Pool::default();
        let pieces = kernel.lowerings.iter().map(|it| pool.add_text(&it.text)).collect();
        let lowerings = kernel.lowerings.iter().map(|it| Lowering {
            needs: it.needs.clone(),
            numerics: it.numerics.clone(),
            manifest: it.manifest.clone(),
            text: String::new(),
        });
        Self { lowerings: lowerings.collect(), pieces, pool: pool.text }
    }

    /// `None` if it is damaged.
    pub fn expand(self) -> Option<EmbeddedKernel> {
        let Self { mut lowerings, pieces, pool } = self;
        // A few pieces could repeat the pool until memory ran out.
        let mut lengths = pieces.iter().flatten().map(|(start, end)| end.saturating_sub(*start));
        lengths.try_fold(LONGEST_TEXTS, usize::checked_sub)?;
        for (index, lowering) in lowerings.iter_mut().enumerate() {
            let pieces = pieces.get(index)?.iter().map(|&(start, end)| pool.get(start..end));
            lowering.text = pieces.collect::<Option<_>>()?;
        }
        Some(EmbeddedKernel { lowerings })
    }
}

impl Pool {
    fn add_text(&mut self, text: &str) -> Vec<(usize, usize)> {
        let mut pieces: Vec<(usize, usize)> = Vec::new();
        for line in text.split_inclusive('\n') {
            let place = self.add_line(line, pieces.last().map_or(0, |last| last.1));
            match pieces.last_mut().filter(|last| last.1 == place.start) {
                Some(last) => last.1 = place.end,
                None => pieces.push((place.start, place.end)),
            }
        }
        pieces
    }

    /// The best place for it is `next`, where the line before it ends.
    fn add_line(&mut self, line: &str, next: usize) -> Range<usize> {
        let is_at = |start: usize| self.text[start..].starts_with(line);
        let known = if is_at(next) {
            Some(next)
        } else if line.trim_ascii_start().len() >= SHORTEST_SHARED_LINE {
            let start = self.starts.entry(xxh3_64(line.as_bytes())).or_insert(self.text.len());
            Some(*start).filter(|&it| is_at(it))
        } else {
            None
        };
        let start = known.unwrap_or(self.text.len());
        self.text.extend(known.is_none().then_some(line));
        start..start + line.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_cannot_fill_the_memory() {
        let (pool, pieces) = (" ".repeat(1 << 20), vec![vec![(0, 1 << 20); 1 << 20]]);
        assert!(PooledKernel { lowerings: Vec::new(), pieces, pool }.expand().is_none());
    }

    #[test]
    fn shared_lines_are_stored_once() {
        let body: String =
            (0..100).map(|it| format!("    sum += größe[{it}] * weights[{it}];\n")).collect();
        let texts = [format!("a {{\n{body}}}"), format!("b {{\n{body}}}\n{body}"), String::new()];
        let mut pool = Pool::default();
        let pieces = texts.each_ref().map(|it| pool.add_text(it));
        for (text, pieces) in texts.iter().zip(pieces) {
            assert_eq!(String::from_iter(pieces.iter().map(|it| &pool.text[it.0..it.1])), *text);
        }
        assert!(pool.text.len() < body.len() + 20);
    }
}
