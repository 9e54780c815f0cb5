//! Variants: when their facts hold, how many there are, and which is kept.

use culantro_runtime::{Device, Kernel, MemoryKind, Settings, Specialize};

use crate::support::*;

/// What to pass as the fast build, for none to be slow.
const NONE_SLOW: usize = 4;

/// A kernel that reports how it was built.
struct Witness {
    device: Device,
    kernel: Kernel,
    out: usize,
    apart: usize,
    runs: usize,
    /// An integer to pass, and the one that the last launch had been built with, or 0.
    steady: usize,
    folded: usize,
}

impl Witness {
    fn new(specialize: Specialize, cache: Option<&tempfile::TempDir>, folds: bool) -> Witness {
        let cache = cache.map(|folder| folder.path().into());
        let device = open(&Settings { specialize: Some(specialize), cache, ..settings() });
        let sources: [&[_]; 3] =
            [&pointer(0, WRITES), &pointer(1, READS), &[word(2), word(3), word(4)]];
        let mut lowering = lowering("confess", 5, &sources);
        lowering.manifest.arguments[5..].iter_mut().for_each(|it| it.is_foldable = folds);
        let kernel = kernel(&device, lowering);
        let [out, apart] = [0; 2].map(|_| upload(&device, MemoryKind::Device, &[0; 5]));
        Witness { device, kernel, out, apart, runs: 0, steady: 7, folded: 0 }
    }

    /// The fixed block size or 0, and how many pointers were restricted.
    fn run(&mut self, threads: u32, input: usize, fast: usize) -> (usize, usize) {
        launch(
            &self.device,
            &self.kernel,
            threads,
            &[self.out, input, fast, self.steady, self.runs],
        )
        .unwrap();
        let [runs, block, restricted, _, folded] = download(&self.device, self.out);
        (self.runs, self.folded) = (self.runs + 1, folded);
        assert_eq!(runs, self.runs, "a launch runs its kernel once");
        (block, restricted)
    }
}

#[test]
fn a_variant_runs_only_where_its_facts_hold_and_there_are_few() {
    let mut witness = Witness::new(Specialize::Always, None, false);
    let Witness { out, apart, .. } = witness;
    assert_eq!(witness.run(1, apart, NONE_SLOW), (1, 2));
    for overlapping in [out, out + 32, out + 40, out - 8] {
        assert_eq!(witness.run(1, overlapping, NONE_SLOW), (1, 0));
    }
    let blocks = (2..=13).map(|threads| witness.run(threads, apart, NONE_SLOW).0);
    assert_eq!(blocks.collect::<Vec<_>>(), [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 0, 0]);
    assert_eq!(witness.run(1, apart, NONE_SLOW), (1, 2));

    let mut witness = Witness::new(Specialize::Off, None, false);
    assert!((0..12).all(|_| witness.run(1, witness.apart, NONE_SLOW) == (0, 0)));
}

#[test]
fn the_fastest_variant_is_kept_and_remembered_until_the_arguments_overlap() {
    for (fast, build) in [(0, 0), (1, 0), (1, 2)].into_iter().enumerate() {
        let cache = tempfile::tempdir().unwrap();
        let mut witness = Witness::new(Specialize::Measure, Some(&cache), false);
        let builds: Vec<_> = (0..14).map(|_| witness.run(1, witness.apart, fast)).collect();
        assert_eq!(builds[0], (0, 0));
        assert_eq!(builds[10..], [build; 4]);
        assert!((0..12).all(|_| witness.run(1, witness.out + 32, NONE_SLOW).1 == 0));

        let mut next_run = Witness::new(Specialize::Measure, Some(&cache), false);
        assert!((0..4).all(|_| next_run.run(1, next_run.apart, NONE_SLOW) == build));
    }
}

#[test]
fn an_integer_is_fixed_only_if_it_is_steady_and_that_is_faster() {
    let folds = |witness: &mut Witness, fast| {
        witness.run(1, witness.apart, fast);
        witness.folded
    };
    for (fast, folded) in [(2, 0), (3, 7)] {
        let cache = tempfile::tempdir().unwrap();
        let mut witness = Witness::new(Specialize::Measure, Some(&cache), true);
        let builds: Vec<_> = (0..20).map(|_| folds(&mut witness, fast)).collect();
        assert_eq!(builds[16..], [folded; 4]);
        for (steady, folded) in [(8, 0), (7 + (1 << 32), 0), (7, folded)] {
            witness.steady = steady;
            assert_eq!(folds(&mut witness, NONE_SLOW), folded);
        }

        let mut next_run = Witness::new(Specialize::Measure, Some(&cache), true);
        assert!((0..4).all(|_| folds(&mut next_run, NONE_SLOW) == folded));
    }

    let mut witness = Witness::new(Specialize::Measure, None, true);
    (0..12).for_each(|_| _ = folds(&mut witness, NONE_SLOW));
    witness.steady = 8;
    assert!((0..8).all(|_| folds(&mut witness, NONE_SLOW) == 0), "it changed during its trial");
}
