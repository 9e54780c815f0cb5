//! Built programs in the cache. A kernel's entry holds its own program, or says where in a joined
//! one the kernel is.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::background::Background;
use super::cache::{Cache, Key};
use super::joined_text::name_at;
use crate::lock;
use crate::opencl::{Context, Failure, Kernel, Program};

/// Goes into the key of every entry.
pub const FORMAT: &str = "a line of JSON, and a binary";

#[derive(Clone)]
pub struct Compiled {
    pub program: Arc<Program>,
    /// How long the driver took, in this run or the one that cached it.
    pub price: Duration,
    /// The place of the kernel's text, if several were joined.
    pub place: Option<usize>,
}

#[derive(Serialize, Deserialize)]
enum Heading {
    /// Its price. The driver's binary follows.
    Whole(Duration),
    Part {
        whole: Key,
        place: usize,
    },
}

pub struct Binaries {
    pub cache: Arc<Cache>,
    context: Arc<Context>,
    /// Each joined program is loaded once.
    joined: Mutex<BTreeMap<Key, Arc<OnceLock<Option<Compiled>>>>>,
    /// Unlike a build in the background, none of this is dropped at exit.
    storing: Background,
}

impl Compiled {
    pub fn kernel(&self, name: &CStr, arguments: usize) -> Result<Kernel, Failure> {
        let joined = self.place.and_then(|it| CString::new(name_at(name.to_str().ok()?, it)).ok());
        self.program.kernel(joined.as_deref().unwrap_or(name), arguments)
    }
}

impl Binaries {
    pub fn new(cache: Arc<Cache>, context: Arc<Context>) -> Binaries {
        Binaries { cache, context, joined: Mutex::default(), storing: Background::default() }
    }

    pub fn holds(&self, key: Key) -> bool {
        self.cache.holds(key)
    }

    pub fn load(&self, key: Key, options: &CStr) -> Option<Compiled> {
        let entry = self.cache.load(key)?;
        let mut pieces = entry.splitn(2, |&it| it == b'\n');
        match serde_json::from_slice(pieces.next()?).ok()? {
            Heading::Whole(price) => {
                let program = Program::load(&self.context, pieces.next()?, options).ok()?.into();
                Some(Compiled { program, price, place: None })
            }
            Heading::Part { whole, place } => {
                let shared = lock(&self.joined).entry(whole).or_default().clone();
                let whole = shared.get_or_init(|| self.load(whole, options)).clone()?;
                Some(Compiled { place: Some(place), ..whole })
            }
        }
    }

    /// `parts` has the key of each kernel in a joined program.
    pub fn store(&self, key: Key, compiled: &Compiled, parts: Vec<Key>) {
        let Ok(binary) = compiled.program.binary() else { return };
        let (cache, price) = (self.cache.clone(), compiled.price);
        self.storing.add(move || {
            let heading = serde_json::to_vec(&Heading::Whole(price)).expect("it is plain data");
            cache.store(key, &[&heading, &b"\n"[..], &binary].concat());
            for (place, part) in parts.into_iter().enumerate() {
                cache.store_json(part, &Heading::Part { whole: key, place });
            }
        });
    }

    pub fn wait_until_stored(&self) {
        self.storing.wait();
    }
}
