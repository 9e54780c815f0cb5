//! The short way for a launch that is the same as the last. Its facts are the same, so its variant
//! is too, and that still has its arguments.

use super::facts::Variant;
use super::{Launch, Parameters};
use crate::manifest::KernelManifest;

/// How a launch ran, where that would do again.
#[derive(Clone, Copy)]
pub struct Route {
    pub variant: Variant,
    pub range: [[usize; 3]; 2],
    /// The device's count of them at the time. With any other, pointers may mean something else.
    pub memory_changes: u64,
}

#[derive(Default)]
pub struct LastLaunch {
    /// With the index of its lowering.
    known: Option<(Launch, usize, Route)>,
    parameters: Vec<u8>,
}

impl LastLaunch {
    pub fn forget(&mut self) {
        self.known = None;
    }

    pub fn remember(
        &mut self,
        manifest: &KernelManifest,
        launch: Launch,
        parameters: &dyn Parameters,
        (lowering, route): (usize, Route),
    ) {
        self.parameters.clear();
        let is_whole = each(manifest, parameters)
            .all(|bytes| bytes.map(|it| self.parameters.extend_from_slice(it)).is_some());
        self.known = is_whole.then_some((launch, lowering, route));
    }

    /// Its lowering and its route, if this launch is the same.
    pub fn recall(
        &self,
        manifest: &KernelManifest,
        launch: Launch,
        parameters: &dyn Parameters,
    ) -> Option<(usize, &Route)> {
        let (_, lowering, route) = self.known.as_ref().filter(|(last, ..)| *last == launch)?;
        each(manifest, parameters)
            .try_fold(&self.parameters[..], |rest, bytes| rest.strip_prefix(bytes?))?;
        Some((*lowering, route))
    }
}

fn each<'a>(
    manifest: &'a KernelManifest,
    parameters: &'a dyn Parameters,
) -> impl Iterator<Item = Option<&'a [u8]>> {
    manifest
        .parameters
        .iter()
        .enumerate()
        .map(|(index, it)| parameters.bytes(index, it.size as usize))
}
