//! The device code that object files register, or that the program loads.
//! A kernel or a variable is known by its address on
//! the host, never by name, so two files' `static` kernels stay apart.
//!
//! The compute capability follows what the objects were built for, as programs size a launch by
//! the one and its tiles by the other. The numbers are those of `__CUDA_ARCH__`: 860 for 8.6.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};

use super::handles::Handle;
use crate::container::Image;
use crate::core::Address;
use crate::error::{Code, Result};
use crate::lock;

/// The compute capability whose features the headers provide.
const BASELINE: u32 = 800;
/// The most bytes of kernels that are unpacked before they are asked for.
const PREFETCHED_BYTES: usize = 4 << 20;
/// A program with more device code than this is a library of kernels, of which a run launches few.
const SMALL_PROGRAM_BYTES: usize = 1 << 20;

static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
    images: BTreeMap::new(),
    added: 0,
    capability: BASELINE,
    kernels: Symbols(BTreeMap::new()),
    variables: Symbols(BTreeMap::new()),
});

/// Names a registered image. It is never used again.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct ImageId(usize);

struct Registry {
    images: BTreeMap<ImageId, Entry>,
    added: usize,
    /// The least that can run every object so far. It does not fall when one is unloaded.
    capability: u32,
    kernels: Symbols,
    variables: Symbols,
}

struct Entry {
    image: Arc<Image>,
    /// That of its container.
    address: usize,
    /// The files of a device link each register its one container, and share its variables.
    registrations: usize,
    /// The architectures that it has the code for.
    served: Vec<u32>,
    /// From each of these capabilities on, CUDA would run other code of some file's.
    unserved: Vec<u32>,
    /// The one context that may use it, if not all may.
    owner: Option<Handle>,
    /// Its `__managed__` variables that have no memory in the program.
    managed: Vec<usize>,
}

/// A kernel or a variable of an image.
#[derive(Clone, Copy)]
pub struct Symbol {
    pub image: ImageId,
    pub index: usize,
    /// The address of a kernel's mangled name.
    pub name: Address,
}

/// Objects that share an inline definition register one address. As with the linker, the first
/// wins.
struct Symbols(BTreeMap<Address, Vec<Symbol>>);

/// An image that is no longer registered, and the variables that no other image has.
pub struct Unregistered {
    pub image: Arc<Image>,
    pub variables: Vec<Address>,
}

impl Symbols {
    fn get(&self, address: Address) -> Option<Symbol> {
        self.0.get(&address)?.first().copied()
    }

    /// Gives the addresses that are left with no symbol.
    fn remove(&mut self, image: ImageId) -> Vec<Address> {
        let ended = self.0.extract_if(.., |_, symbols| {
            symbols.retain(|it| it.image != image);
            symbols.is_empty()
        });
        ended.map(|(address, _)| address).collect()
    }
}

impl Registry {
    /// Counts one more registration of the image that is the same, or of a new one.
    fn add(&mut self, bytes: &'static [u8], is_same: impl Fn(&Entry) -> bool) -> (ImageId, &Entry) {
        let known = self.images.iter().find(|(_, it)| is_same(it)).map(|(&id, _)| id);
        self.added += 1;
        let id = known.unwrap_or(ImageId(self.added));
        let entry = self.images.entry(id).or_insert_with(|| Entry {
            image: Arc::new(Image::new(bytes)),
            address: bytes.as_ptr() as usize,
            registrations: 0,
            served: Vec::new(),
            unserved: Vec::new(),
            owner: None,
            managed: Vec::new(),
        });
        entry.registrations += 1;
        (id, entry)
    }

    fn kernel(&self, stub: Address) -> Result<(&Entry, usize)> {
        let unknown =
            if stub.0 == 0 { Code::InvalidDeviceFunction } else { Code::InvalidResourceHandle };
        let found =
            self.kernels.get(stub).and_then(|it| Some((self.images.get(&it.image)?, it.index)));
        Ok(found.ok_or(unknown)?)
    }
}

/// The bytes need last only until the image has been unloaded.
pub fn register(bytes: &'static [u8]) -> ImageId {
    lock(&REGISTRY).add(bytes, |it| it.address == bytes.as_ptr() as usize).0
}

/// For an image that is loaded at run time. It leaves the compute capability as the program saw it.
pub fn register_loaded(
    image: Arc<Image>,
    architecture: u32,
    owner: Option<Handle>,
    managed: Vec<usize>,
) -> ImageId {
    let Registry { images, added, .. } = &mut *lock(&REGISTRY);
    let (served, unserved) = (vec![architecture], Vec::new());
    *added += 1;
    let entry = Entry { image, address: 0, registrations: 1, served, unserved, owner, managed };
    images.insert(ImageId(*added), entry);
    ImageId(*added)
}

/// Checks that a context may load an image, and gives the managed variables that it must allocate.
/// A second context could not share those.
pub fn claim(image: &Arc<Image>, context: Handle) -> Result<Vec<usize>> {
    let images = &mut lock(&REGISTRY).images;
    let entry = images.values_mut().find(|it| Arc::ptr_eq(&it.image, image));
    let Some(Entry { owner, managed, .. }) = entry else { return Ok(Vec::new()) };
    if owner.is_some_and(|it| it != context) {
        return Err(Code::InvalidResourceHandle.because(
            "a module, or a library with `__managed__` variables, serves only the context that \
             loaded it",
        ));
    }
    if !managed.is_empty() {
        *owner = Some(context);
    }
    Ok(managed.clone())
}

/// The image with these bytes, so that Rust shares an object file's variables; or a new one.
pub fn holding(bytes: &'static [u8]) -> Arc<Image> {
    let mut registry = lock(&REGISTRY);
    let known = registry.images.values().find(|it| it.image.holds(bytes));
    let known = known.map(|it| it.image.clone());
    known.unwrap_or_else(|| registry.add(bytes, |_| false).1.image.clone())
}

/// `None` while it has other registrations.
pub fn unregister(id: ImageId) -> Option<Unregistered> {
    let Registry { images, kernels, variables, .. } = &mut *lock(&REGISTRY);
    let registrations = &mut images.get_mut(&id)?.registrations;
    *registrations -= 1;
    let Entry { image, .. } = (*registrations == 0).then(|| images.remove(&id))??;
    kernels.remove(id);
    Some(Unregistered { image, variables: variables.remove(id) })
}

/// `served` is in rising order.
pub fn register_architectures(id: ImageId, served: &[u32], unserved: Option<u32>) {
    let Registry { images, capability, .. } = &mut *lock(&REGISTRY);
    if let Some(entry) = images.get_mut(&id) {
        *capability = served.first().map_or(*capability, |&least| least.max(*capability));
        entry.served.extend(served);
        entry.unserved.extend(unserved);
    }
}

pub fn register_kernel(stub: Address, symbol: Symbol) {
    lock(&REGISTRY).kernels.0.entry(stub).or_default().push(symbol);
}

pub fn register_variable(address: Address, symbol: Symbol) {
    lock(&REGISTRY).variables.0.entry(address).or_default().push(symbol);
}

/// Unpacks the kernels of a small program on another thread, while a device opens. Gives its
/// images, and none of a large program.
pub fn prefetch() -> Vec<Weak<Image>> {
    let (images, lengths): (Vec<_>, Vec<_>) = (lock(&REGISTRY).images.values())
        .map(|it| (Arc::downgrade(&it.image), it.image.packed_length()))
        .unzip();
    let unpack = move |images: Vec<Weak<Image>>| {
        let mut budget = PREFETCHED_BYTES;
        images.iter().filter_map(Weak::upgrade).for_each(|image| image.prefetch(&mut budget));
    };
    if !(1..=SMALL_PROGRAM_BYTES).contains(&lengths.iter().sum()) {
        return Vec::new();
    }
    let unpacked = images.clone();
    let _ = crate::opencl::own_thread("unpack").spawn(move || unpack(unpacked));
    images
}

/// The image that holds a kernel, and its index there.
pub fn kernel(stub: Address) -> Result<(Arc<Image>, usize)> {
    lock(&REGISTRY).kernel(stub).map(|(entry, index)| (entry.image.clone(), index))
}

pub fn kernel_name(stub: Address) -> Result<Address> {
    Ok(lock(&REGISTRY).kernels.get(stub).ok_or(Code::InvalidDeviceFunction)?.name)
}

/// The image that holds a variable, and its index there.
pub fn variable(address: Address) -> Result<(Arc<Image>, usize)> {
    let registry = lock(&REGISTRY);
    let Symbol { image, index, .. } = registry.variables.get(address).ok_or(Code::InvalidSymbol)?;
    Ok((registry.images.get(&image).ok_or(Code::InvalidSymbol)?.image.clone(), index))
}

/// The host's address of each of an image's variables, and its index.
pub fn variables_of(image: &Arc<Image>) -> Vec<(Address, usize)> {
    let Registry { images, variables, .. } = &*lock(&REGISTRY);
    let is_own =
        |it: &Symbol| images.get(&it.image).is_some_and(|it| Arc::ptr_eq(&it.image, image));
    let own = variables.0.iter().filter(|(_, symbols)| is_own(&symbols[0]));
    own.map(|(&address, symbols)| (address, symbols[0].index)).collect()
}

pub fn capability() -> u32 {
    lock(&REGISTRY).capability
}

/// The architecture that CUDA would pick for a kernel, if its image has that code.
pub fn architecture_of(stub: Address) -> Result<u32> {
    let registry = lock(&REGISTRY);
    let (capability, (entry, _)) = (registry.capability, registry.kernel(stub)?);
    if let Some(unserved) = entry.unserved.iter().find(|&&it| it <= capability) {
        let (wanted, unserved) = (capability / 10, unserved / 10);
        return Err(Code::NoKernelImageForDevice.because(format!(
            "part of the program is built for sm_{wanted} or later alone, and another part holds \
             only its code for GPUs before sm_{unserved}; build all of it with `-arch=sm_{wanted}`"
        )));
    }
    Ok(entry.served.iter().copied().filter(|&it| it <= capability).max().unwrap_or(capability))
}
