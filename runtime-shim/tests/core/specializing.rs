//! Variants: when their facts hold, how many there are, and which is kept.

use culantro_runtime::{Device, Kernel, MemoryKind, Settings, Specialize};

use crate::support::*;

/// What to pass as the fast build, for none to be slow.
const NONE_SLOW: usize = 3;

/// A kernel that reports how it was built.
struct Witness {
    device: Device,
    kernel: Kernel,
    out: usize,
    apart: usize,
    runs: usize,
}

impl Witness {
    fn new(specialize: Specialize, cache: Option<&tempfile::TempDir>) -> Witness {
        let cache = cache.map(|folder| folder.path().into());
        let device = open(&Settings { specialize: Some(specialize), cache, ..settings() });
        let sources: [&[_]; 3] = [&pointer(0, WRITES), &pointer(1, READS), &[word(2)]];
        let kernel = kernel(&device, lowering("confess", 3, &sources));
        let [out, apart] = [0; 2].map(|_| upload(&device, MemoryKind::Device, &[0; 5]));
        Witness { device, kernel, out, apart, runs: 0 }
    }

    /// The fixed block size or 0, and how many pointers were restricted.
    fn run(&mut self, threads: u32, input: usize, fast: usize) -> (usize, usize) {
        launch(&self.device, &self.kernel, threads, &[self.out, input, fast]).unwrap();
        let [runs, block, restricted] = download(&self.device, self.out);
        self.runs += 1;
        assert_eq!(runs, self.runs, "a launch runs its kernel once");
        (block, restricted)
    }
}

#[test]
fn a_variant_runs_only_where_its_facts_hold_and_there_are_few() {
    let mut witness = Witness::new(Specialize::Always, None);
    let Witness { out, apart, .. } = witness;
    assert_eq!(witness.run(1, apart, NONE_SLOW), (1, 2));
    for overlapping in [out, out + 32, out + 40, out - 8] {
        assert_eq!(witness.run(1, overlapping, NONE_SLOW), (1, 0));
    }
    let blocks = (2..=9).map(|threads| witness.run(threads, apart, NONE_SLOW).0);
    assert_eq!(blocks.collect::<Vec<_>>(), [2, 3, 4, 5, 6, 7, 0, 0]);
    assert_eq!(witness.run(1, apart, NONE_SLOW), (1, 2));

    let mut witness = Witness::new(Specialize::Off, None);
    assert!((0..12).all(|_| witness.run(1, witness.apart, NONE_SLOW) == (0, 0)));
}

#[test]
fn the_fastest_variant_is_kept_and_remembered_until_the_arguments_overlap() {
    for (fast, build) in [(0, 0), (1, 0), (1, 2)].into_iter().enumerate() {
        let cache = tempfile::tempdir().unwrap();
        let mut witness = Witness::new(Specialize::Measure, Some(&cache));
        let builds: Vec<_> = (0..14).map(|_| witness.run(1, witness.apart, fast)).collect();
        assert_eq!(builds[0], (0, 0));
        assert_eq!(builds[10..], [build; 4]);
        assert!((0..12).all(|_| witness.run(1, witness.out + 32, NONE_SLOW).1 == 0));

        let mut next_run = Witness::new(Specialize::Measure, Some(&cache));
        assert!((0..4).all(|_| next_run.run(1, next_run.apart, NONE_SLOW) == build));
    }
}
