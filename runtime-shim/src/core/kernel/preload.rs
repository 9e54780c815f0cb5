//! The preload cache: what an executable took from the cache on disk in its last run. That is
//! loaded when the device opens, on several threads, so that first launches wait neither for the
//! disk nor for the driver.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use super::background::Background;
use super::binaries::{Binaries, Compiled};
use super::cache::{Cache, Key};
use crate::lock;
use crate::opencl::Kernel;

/// This bounds what a run can waste on things that only the last one needed.
const MOST_ITEMS: usize = 1024;

/// What turns a cached binary into a kernel.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct KernelSpec {
    pub options: CString,
    pub name: CString,
    pub arguments: usize,
}

impl KernelSpec {
    fn load(&self, binaries: &Binaries, key: Key) -> Option<(Compiled, Kernel)> {
        let compiled = binaries.load(key, &self.options)?;
        let kernel = compiled.kernel(&self.name, self.arguments).ok()?;
        Some((compiled, kernel))
    }
}

/// Cache entries. A program has a spec, and a JSON value has none.
type List = BTreeMap<Key, Option<KernelSpec>>;

#[derive(Default)]
pub struct PreloadCache {
    /// Where the list is cached, once it has been read.
    key: Option<Key>,
    listed: List,
    used: List,
    programs: BTreeMap<Key, (Compiled, Kernel)>,
    values: BTreeMap<Key, Vec<u8>>,
}

impl PreloadCache {
    pub fn load(binaries: &Arc<Binaries>, device: Key) -> PreloadCache {
        let Ok(executable) = std::env::current_exe() else { return PreloadCache::default() };
        let key = device.and("preloaded").and(executable.as_os_str().as_encoded_bytes());
        let stored =
            binaries.cache.load(key).and_then(|it| serde_json::from_slice::<Vec<_>>(&it).ok());
        let listed: List = stored.into_iter().flatten().collect();
        let (preloaded, threads) =
            (Arc::new(Mutex::new(PreloadCache::default())), Background::default());
        for (key, spec) in listed.clone() {
            let (preloaded, binaries) = (preloaded.clone(), binaries.clone());
            threads.add(move || match spec {
                Some(spec) => {
                    let program = spec.load(&binaries, key);
                    lock(&preloaded).programs.extend(program.map(|it| (key, it)));
                }
                None => {
                    let bytes = binaries.cache.load(key);
                    lock(&preloaded).values.extend(bytes.map(|it| (key, it)));
                }
            });
        }
        threads.wait();
        PreloadCache { key: Some(key), listed, ..std::mem::take(&mut lock(&preloaded)) }
    }

    pub fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    /// This and [`PreloadCache::take_json`] also list the entry for the next run.
    pub fn take_program(&mut self, key: Key, spec: KernelSpec) -> Option<(Compiled, Kernel)> {
        // One text may hold several kernels.
        let is_same = self.listed.get(&key).is_some_and(|it| it.as_ref() == Some(&spec));
        self.list(key, Some(spec));
        self.programs.remove(&key).filter(|_| is_same)
    }

    pub fn take_json(&mut self, key: Key) -> Option<Vec<u8>> {
        self.list(key, None);
        self.values.remove(&key)
    }

    fn list(&mut self, key: Key, spec: Option<KernelSpec>) {
        if self.used.len() < MOST_ITEMS {
            self.used.insert(key, spec);
        }
    }

    pub fn save(&mut self, cache: &Cache) {
        if let Some(key) = self.key.filter(|_| self.used != self.listed) {
            cache.store_json(key, &Vec::from_iter(&self.used));
            self.listed = self.used.clone();
        }
    }
}
