//! Prints the porting report for people.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Display, Formatter, Result};

use super::{Blocker, Device, File, Kernel, Report, Verdict};

/// An expression template's name can fill a screen.
const LONGEST_NAME: usize = 100;

impl Display for Verdict {
    fn fmt(&self, out: &mut Formatter) -> Result {
        out.pad(match self {
            Self::Included => "included",
            Self::Unused => "unused",
            Self::Translates => "translates",
            Self::Emulated => "emulated",
            Self::Unchecked => "unchecked",
            Self::NvidiaOnly => "NVIDIA only",
            Self::Blocked => "blocked",
        })
    }
}

impl Display for Blocker {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{}: {}", self.place, self.message)
    }
}

impl Display for Kernel {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let dots = if self.name.chars().count() > LONGEST_NAME { "..." } else { "" };
        write!(out, "  {:12} {:.LONGEST_NAME$}{dots}", self.verdict, self.name)?;
        let details: Vec<_> = self.emulated.iter().copied().chain(self.reason).collect();
        if !details.is_empty() {
            write!(out, ": {}", details.join(", "))?;
        }
        if !self.needs.is_empty() {
            write!(out, " (needs {})", self.needs.join(", "))?;
        }
        writeln!(out)?;
        self.slow_paths.iter().try_for_each(|path| writeln!(out, "{:17}slow: {path}", ""))?;
        self.obstacle.iter().try_for_each(|obstacle| writeln!(out, "{:17}{obstacle}", ""))?;
        self.blockers.iter().try_for_each(|blocker| writeln!(out, "{:17}{blocker}", ""))
    }
}

impl Display for File {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{}: {}", self.path, self.verdict)?;
        if let Some(includer) = &self.included_by {
            write!(out, " by {includer}")?;
        }
        writeln!(out, "{}", if self.partial { ", partial" } else { "" })?;
        for folder in &self.assumed_includes {
            writeln!(out, "  {:12} -I {folder}", "assumed")?;
        }
        for (word, blockers) in [("missing", &self.missing_headers), ("blocked", &self.blockers)] {
            for blocker in blockers {
                writeln!(out, "  {word:12} {blocker}")?;
                write_calls(out, 17, &blocker.calls)?;
            }
        }
        self.kernels.iter().try_for_each(|kernel| kernel.fmt(out))
    }
}

impl Display for Report {
    fn fmt(&self, out: &mut Formatter) -> Result {
        self.files.iter().try_for_each(|file| writeln!(out, "{file}"))?;
        write!(out, "Files:   {}", tally(self.files.iter().map(|file| file.verdict)))?;
        match self.files.iter().filter(|file| file.partial).count() {
            0 => writeln!(out)?,
            partial => writeln!(out, "; {partial} partial")?,
        }
        let kernels = self.files.iter().flat_map(|file| &file.kernels);
        writeln!(out, "Kernels: {}\n", tally(kernels.clone().map(|kernel| kernel.verdict)))?;
        if let Some(Device { name, limits }) = &self.device {
            let slow = kernels.clone().filter(|it| !it.slow_paths.is_empty()).count();
            let stopped = kernels.filter(|it| it.obstacle.is_some()).count();
            writeln!(
                out,
                "On {name}, {slow} kernels may take a slow path, and {stopped} cannot run:"
            )?;
            limits.iter().try_for_each(|(name, value)| writeln!(out, "  {name:18}{value}"))?;
            writeln!(out)?;
        }
        if self.blockers.is_empty() {
            return writeln!(out, "No blockers.");
        }
        writeln!(out, "Blockers, by the number of files that each holds back:")?;
        self.blockers.iter().try_for_each(|it| {
            writeln!(out, "{:5}  {}", it.files.len(), it.cause)?;
            write_calls(out, 9, &it.calls)
        })
    }
}

fn write_calls(out: &mut Formatter, indent: usize, calls: &BTreeSet<String>) -> Result {
    let mut line = format!("{:indent$}calls", "");
    for (name, left) in calls.iter().zip((0..calls.len()).rev()) {
        if line.len() + name.len() + 2 > LONGEST_NAME {
            writeln!(out, "{line}")?;
            line = format!("{:indent$}     ", "");
        }
        line += &format!(" {name}{}", if left > 0 { "," } else { "" });
    }
    if calls.is_empty() { Ok(()) } else { writeln!(out, "{line}") }
}

/// `3 (translates: 2, blocked: 1)`
fn tally(verdicts: impl Iterator<Item = Verdict>) -> String {
    let mut counts = BTreeMap::<Verdict, usize>::new();
    verdicts.for_each(|verdict| *counts.entry(verdict).or_default() += 1);
    let parts: Vec<_> =
        counts.iter().map(|(verdict, count)| format!("{verdict}: {count}")).collect();
    match counts.values().sum::<usize>() {
        0 => "0".into(),
        total => format!("{total} ({})", parts.join(", ")),
    }
}
