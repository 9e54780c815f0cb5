//! Ends what belongs to a context that is reset or destroyed, or to a library that is unloaded.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::contexts::{Context, Slot};
use super::handles::Handle;
use super::images::{ImageId, Unregistered};
use super::{
    arrays, capture, contexts, events, graph_memory, host_imports, images, libraries, pools,
    references, streams, textures,
};
use crate::core::Device;
use crate::error::Result;
use crate::lock;

/// Each ends one kind of object, on a device that is reset.
const FORGETTERS: [fn(&Device); 8] = [
    references::forget,
    capture::forget,
    streams::forget,
    events::forget,
    textures::forget,
    arrays::forget,
    graph_memory::forget,
    pools::forget,
];

/// The images that are no longer registered, and that contexts may still have loaded.
static UNLOADED: Mutex<Vec<Unregistered>> = Mutex::new(Vec::new());
/// It stays set until they are freed.
static HAS_UNLOADED: AtomicBool = AtomicBool::new(false);

/// Ends a device's primary context, if it has one.
pub fn reset(slot: &Slot) {
    slot.close().into_iter().for_each(end);
}

/// Ends a context that is not primary.
pub fn destroy(context: Handle) -> Result<()> {
    contexts::remove_created(context).map(end)
}

/// Ends a context that is no longer listed as open.
pub fn end(context: Arc<Context>) {
    // A reset is how a program gets past a sticky error, so it does not report one.
    let _ = context.device.synchronize();
    for address in host_imports::owned_by(&context.device) {
        host_imports::withdraw(address, contexts::open_devices());
    }
    FORGETTERS.iter().for_each(|forget| forget(&context.device));
    libraries::owned_by(context.handle).into_iter().for_each(|it| _ = unload_library(it));
}

pub fn unload_library(library: Handle) -> Result<()> {
    libraries::remove(library).map(|it| unload(it.id))
}

/// Undoes one registration of an image. After the last, its bytes may be unmapped.
///
/// `dlclose` holds a lock that a driver needs to load a kernel, so this must neither call the driver
/// nor wait for a thread that does. [`free_unloaded`] does the rest.
pub fn unload(id: ImageId) {
    let Some(Unregistered { image, variables }) = images::unregister(id) else { return };
    if let Err(image) = Arc::try_unwrap(image) {
        image.detach();
        let mut unloaded = lock(&UNLOADED);
        unloaded.push(Unregistered { image, variables });
        HAS_UNLOADED.store(true, Ordering::Release);
    }
}

/// Frees the kernels and variables of unloaded images, after the work so far, and does not wait.
/// Call it before any lookup by address, as another library may now have their addresses.
pub fn free_unloaded() {
    static FREEING: Mutex<()> = Mutex::new(());
    if !HAS_UNLOADED.load(Ordering::Acquire) {
        return;
    }
    let _freeing = lock(&FREEING);
    let unloaded = std::mem::take(&mut *lock(&UNLOADED));
    for Unregistered { image, variables } in unloaded {
        references::forget_variables(&variables);
        contexts::all_open().for_each(|context| context.loaded.remove(&image));
    }
    let unloaded = lock(&UNLOADED);
    HAS_UNLOADED.store(!unloaded.is_empty(), Ordering::Release);
}
