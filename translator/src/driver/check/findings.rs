//! What the porting report holds. `--json` prints these types as they are.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use culantro_runtime::internal::DeviceInfo;
use serde::Serialize;

use crate::driver::{Error, Place};

/// The whole report. It prints as text.
#[derive(Debug, Serialize)]
pub struct Report {
    pub files: Vec<File>,
    /// The one that holds back most files comes first.
    pub blockers: Vec<Ranked>,
    pub device: Option<Device>,
}

/// The device that the kernels were held against.
#[derive(Debug, Serialize)]
pub struct Device {
    pub name: String,
    /// The name and the value of each, as `culantro devices` shows them.
    pub limits: Vec<(&'static str, String)>,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// A file that is checked as part of another.
    Included,
    /// A template that the file never instantiates.
    Unused,
    #[default]
    Translates,
    /// It translates, and the portable path emulates some of it.
    Emulated,
    Unchecked,
    NvidiaOnly,
    Blocked,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct File {
    pub path: String,
    /// The worst of its kernels', unless something else blocks it.
    pub verdict: Verdict,
    /// It was read without some of its headers.
    pub partial: bool,
    pub included_by: Option<String>,
    /// The folders in which headers were found that no flag leads to.
    pub assumed_includes: Vec<String>,
    /// The headers that were not found, other than those of a library that we lack.
    pub missing_headers: Vec<Blocker>,
    /// What blocks it, outside its kernels.
    pub blockers: Vec<Blocker>,
    pub kernels: Vec<Kernel>,
}

/// A kernel, or one instantiation of it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Kernel {
    pub name: String,
    #[serde(flatten)]
    pub place: Place,
    pub verdict: Verdict,
    /// Why it is unchecked.
    pub reason: Option<&'static str>,
    pub emulated: Vec<&'static str>,
    /// The capabilities that its portable form needs of a device.
    pub needs: Vec<String>,
    /// What may slow it on the report's device.
    pub slow_paths: Vec<String>,
    /// Why it cannot run there.
    pub obstacle: Option<String>,
    pub blockers: Vec<Blocker>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Blocker {
    /// What it is ranked under.
    pub cause: String,
    pub message: String,
    #[serde(flatten)]
    pub place: Place,
    /// The functions of a missing library or header that the file calls.
    pub calls: BTreeSet<String>,
}

/// A cause, and the files that it holds back.
#[derive(Debug, Serialize)]
pub struct Ranked {
    pub cause: String,
    pub files: Vec<String>,
    pub calls: BTreeSet<String>,
}

impl Report {
    pub(super) fn new(mut files: Vec<File>, device: Option<&DeviceInfo>) -> Self {
        files.sort_by(|a, b| a.path.cmp(&b.path));
        // A file that is built in several ways often fares alike in all.
        files.dedup_by_key(|file| file.to_string());
        let mut held = BTreeMap::<&str, (BTreeSet<String>, BTreeSet<String>)>::new();
        for file in &files {
            let in_kernels = file.kernels.iter().flat_map(|kernel| &kernel.blockers);
            for blocker in file.missing_headers.iter().chain(&file.blockers).chain(in_kernels) {
                let (files, calls) = held.entry(&blocker.cause).or_default();
                files.insert(file.path.clone());
                calls.extend(blocker.calls.iter().cloned());
            }
        }
        let rank = |(cause, (files, calls)): (&str, (BTreeSet<_>, _))| Ranked {
            cause: cause.into(),
            files: Vec::from_iter(files),
            calls,
        };
        let mut blockers: Vec<_> = held.into_iter().map(rank).collect();
        blockers.sort_by_key(|it| std::cmp::Reverse(it.files.len()));
        let device =
            device.map(|it| Device { name: it.name.clone(), limits: it.describe_limits() });
        Self { files, blockers, device }
    }
}

impl File {
    pub(super) fn new(path: &Path) -> Self {
        Self { path: path.display().to_string(), ..Self::default() }
    }

    pub(super) fn included(path: &Path, by: &str) -> Self {
        Self { verdict: Verdict::Included, included_by: Some(by.into()), ..Self::new(path) }
    }

    /// The two passes often find the same.
    pub(super) fn block(&mut self, blockers: impl IntoIterator<Item = Blocker>) {
        for blocker in blockers {
            let is_same = |old: &Blocker| {
                (&old.cause, &old.place.file, old.place.line)
                    == (&blocker.cause, &blocker.place.file, blocker.place.line)
            };
            if !self.blockers.iter().any(is_same) {
                self.blockers.push(blocker);
            }
        }
    }

    pub(super) fn conclude(&mut self) {
        self.blockers.sort_by(|a, b| a.place.cmp(&b.place));
        let own = (!self.blockers.is_empty()).then_some(Verdict::Blocked);
        self.verdict =
            self.kernels.iter().map(|it| it.verdict).chain(own).max().unwrap_or_default();
    }
}

impl Blocker {
    pub(super) fn new(message: String, place: Place) -> Self {
        Self { cause: message.clone(), message, place, calls: BTreeSet::new() }
    }

    /// Each of the errors that make up `error`. One that has no place is given `file`.
    pub(super) fn all_of(error: &Error, file: &Path) -> Vec<Self> {
        let mut all: Vec<_> = error
            .located()
            .iter()
            .map(|(text, place)| Self::new(text.clone(), place.clone()))
            .collect();
        if all.is_empty() {
            let text = error.to_string();
            let line = text.lines().find(|it| it.contains("error: ")).unwrap_or(&text);
            let place = Place { file: file.display().to_string(), ..Place::default() };
            all.push(Self::new(line.trim_start_matches("error: ").into(), place));
        }
        all
    }
}
