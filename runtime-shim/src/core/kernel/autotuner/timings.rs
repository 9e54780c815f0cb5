//! What the timed launches of one launch class have shown, in this run and in earlier ones.

use serde::{Deserialize, Serialize};

use super::hot_values::HotValues;
use crate::core::kernel::facts::{Integer, Values};

/// How often each candidate is timed. Its best time counts.
pub const ROUNDS: u32 = 3;
/// An integer is fixed once this many launches have agreed on it.
const AGREEING_LAUNCHES: u32 = 2;
/// A candidate that takes this many times the best time is given no run's first launch. So a
/// program that launches a kernel only once does not keep paying for the slow ones.
const FAR_BEHIND: f32 = 1.25;

/// The variants that are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Candidate {
    General,
    /// It knows the block's shape, and which pointers are `restrict`.
    Shaped,
    /// It also knows the integers that have never changed.
    Folded,
    /// That, with several blocks to a work-group.
    Merged,
    /// Folded, with its `__constant__` variables passed by value.
    ByValue,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Measurement {
    samples: u32,
    /// In nanoseconds a block. A candidate that has all its samples and has no time cannot run.
    best: Option<f32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timings {
    /// The integers that have never changed.
    pub invariant: Values,
    pub hot_values: HotValues,
    pub may_merge: bool,
    pub may_pass_constants: bool,
    agreeing_launches: u32,
    measurements: [Measurement; 5],
}

impl Timings {
    /// Takes in a launch's integers. If one has changed since an earlier run, so has the work, and
    /// no time stands.
    pub fn observe(&mut self, now: &Values, starts_run: bool) {
        let invariant =
            if self.agreeing_launches == 0 { *now } else { self.invariant.shared_with(now) };
        if invariant != self.invariant {
            let outdated = if starts_run { 0 } else { Candidate::Folded as usize };
            self.measurements[outdated..].fill(Measurement::default());
            self.hot_values.is_unstable &= !starts_run;
            self.invariant = invariant;
        }
        self.agreeing_launches = AGREEING_LAUNCHES.min(self.agreeing_launches + 1);
    }

    pub fn add(&mut self, candidate: Candidate, time: f32) {
        let score = &mut self.measurements[candidate as usize];
        if score.samples < ROUNDS {
            *score = Measurement {
                samples: score.samples + 1,
                best: Some(score.best.unwrap_or(time).min(time)),
            };
        }
    }

    pub fn reject(&mut self, candidate: Candidate) {
        self.measurements[candidate as usize] = Measurement { samples: ROUNDS, best: None };
    }

    /// From the most general to the most special.
    pub fn candidates(&self) -> impl DoubleEndedIterator<Item = Candidate> + use<> {
        let has_agreed = self.agreeing_launches == AGREEING_LAUNCHES;
        let folds = has_agreed && !self.invariant.is_empty();
        let merges = self.may_merge && self.invariant.integers.contains(Integer::Grid(0));
        [Candidate::General, Candidate::Shaped]
            .into_iter()
            .chain(folds.then_some(Candidate::Folded))
            .chain((folds && merges).then_some(Candidate::Merged))
            .chain((has_agreed && self.may_pass_constants).then_some(Candidate::ByValue))
    }

    pub fn samples(&self, candidate: Candidate) -> u32 {
        self.measurements[candidate as usize].samples
    }

    pub fn time(&self, candidate: Candidate) -> Option<f32> {
        self.measurements[candidate as usize].best
    }

    pub fn is_final(&self) -> bool {
        self.candidates().all(|it| self.samples(it) == ROUNDS)
    }

    /// The fastest of those that are allowed and have a time.
    pub fn best(&self, is_allowed: impl Fn(Candidate) -> bool) -> Option<Candidate> {
        let timed = self.candidates().filter_map(|it| Some((it, self.time(it)?)));
        Some(timed.filter(|it| is_allowed(it.0)).min_by(|one, other| one.1.total_cmp(&other.1))?.0)
    }

    pub fn is_far_behind(&self, candidate: Candidate) -> bool {
        let times = self.time(candidate).zip(self.best(|_| true).and_then(|it| self.time(it)));
        times.is_some_and(|(own, least)| own > FAR_BEHIND * least)
    }
}

#[cfg(test)]
mod tests {
    use super::Candidate::*;
    use super::*;

    fn values(arguments: &[u32]) -> Values {
        (0..).map(Integer::Argument).zip(arguments.iter().copied()).collect()
    }

    fn measured(times: [f32; 3]) -> Timings {
        let mut timings = Timings::default();
        for round in 0..ROUNDS {
            assert!(!timings.is_final());
            timings.observe(&values(&[7, 7, round]), false);
        }
        for noise in [9.0, 0.0, 5.0] {
            for candidate in [General, Shaped, Folded] {
                timings.add(candidate, times[candidate as usize] + noise);
            }
        }
        timings
    }

    #[test]
    fn the_best_time_of_a_candidate_counts() {
        let mut timings = measured([4.0, 2.2, 2.0]);
        assert!(timings.is_final());
        assert_eq!(timings.invariant, values(&[7, 7]));
        assert_eq!(timings.best(|_| true), Some(Folded));
        assert_eq!([General, Shaped].map(|it| timings.is_far_behind(it)), [true, false]);
        timings.reject(Folded);
        assert_eq!(timings.best(|_| true), Some(Shaped));
    }

    #[test]
    fn blocks_are_merged_only_while_the_grid_stays_the_same() {
        let mut timings = Timings { may_merge: true, ..Timings::default() };
        for (grid, last) in [(64, Shaped), (64, Merged), (65, Folded)] {
            let now = [(Integer::Grid(0), grid), (Integer::Argument(0), 7)];
            timings.observe(&Values::from_iter(now), false);
            assert_eq!(timings.candidates().next_back(), Some(last));
        }
    }

    #[test]
    fn a_changed_integer_voids_the_times_that_it_bears_on() {
        for (starts_run, best) in [(false, Some(Shaped)), (true, None)] {
            let mut timings = measured([4.0, 3.0, 2.0]);
            timings.observe(&values(&[7, 8]), starts_run);
            assert_eq!((timings.best(|_| true), timings.is_final()), (best, false));
        }
    }
}
