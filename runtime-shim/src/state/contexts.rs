//! The devices that a program sees, the contexts that are open on them, and which one each thread
//! is using. Every context opens its device afresh, so it shares no memory or fault with another.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Mutex, OnceLock};

use super::constants::*;
use super::context_stack::{self, Binding};
use super::graph_memory::Memory;
use super::handles::{Handle, Handles};
use super::modules::Loaded;
use super::pools::{Pools, Usage};
use super::stream_entry::StreamEntry;
use super::visibility::visible_devices;
use super::{exit, graph_memory, host_imports, images, managed};
use crate::container::Image;
use crate::core::{Address, Device, DeviceInfo, MemoryKind, Module, Settings};
use crate::error::{Code, Error, Result};
use crate::lock;

thread_local! {
    /// The device that the runtime API uses while no context is current.
    static CURRENT: Cell<i32> = const { Cell::new(0) };
    static HAS_CHOSEN: Cell<bool> = const { Cell::new(false) };
}

static SLOTS: OnceLock<Result<Vec<Slot>>> = OnceLock::new();
/// The contexts that are not primary.
static CREATED: Handles<Context> = Handles::new(Code::DeviceUninitialized);

/// A device that the program can see. It is opened when it is first used.
pub struct Slot {
    pub ordinal: i32,
    pub info: DeviceInfo,
    /// Those of its primary context.
    pub flags: Arc<AtomicU32>,
    settings: Settings,
    /// That of its primary context, however often that is reset.
    handle: Handle,
    primary: Mutex<Primary>,
}

#[derive(Default)]
struct Primary {
    context: Option<Arc<Context>>,
    /// By the driver API.
    retains: usize,
    /// Once the runtime API has used it, only a reset ends it.
    is_held_by_runtime: bool,
}

/// All that `cudaDeviceReset` or `cuCtxDestroy` ends.
pub struct Context {
    pub handle: Handle,
    pub ordinal: i32,
    pub flags: Arc<AtomicU32>,
    /// What `cuCtxAttach` and `cuCtxDetach` count.
    pub users: AtomicU32,
    pub device: Device,
    pub loaded: Loaded,
    pub legacy_stream: Arc<StreamEntry>,
    pub thread_streams: Mutex<BTreeMap<libc::pthread_t, Arc<StreamEntry>>>,
    /// The limits that were set and that we only keep, by `cudaLimit`.
    pub limits: Mutex<BTreeMap<u32, usize>>,
    pub cache_preference: AtomicU32,
    pub pools: Pools,
    /// The memory that graphs have taken.
    pub graph_usage: Arc<Mutex<Usage>>,
}

pub fn slots() -> Result<&'static [Slot]> {
    let find = || {
        let settings = Settings::from_env()?;
        let devices = visible_devices(&settings)?;
        let slot = |(ordinal, info)| Slot {
            ordinal,
            info,
            flags: Arc::default(),
            settings: settings.clone(),
            handle: Handle::fresh(),
            primary: Mutex::default(),
        };
        Ok((0..).zip(devices).map(slot).collect())
    };
    SLOTS.get_or_init(find).as_deref().map_err(Clone::clone)
}

pub fn slot(ordinal: i32) -> Result<&'static Slot> {
    Ok(slots()?.iter().find(|slot| slot.ordinal == ordinal).ok_or(Code::InvalidDevice)?)
}

/// Whether the devices have been found. It does not wait for a thread that is finding them.
pub fn is_initialized() -> bool {
    SLOTS.get().is_some_and(Result::is_ok)
}

pub fn current_slot() -> Result<&'static Slot> {
    slot(context_stack::top().map_or(CURRENT.get(), |it| it.ordinal))
}

pub fn current() -> Result<Arc<Context>> {
    match context_stack::top() {
        Some(binding) => bound_to(binding),
        None if context_stack::is_driver_call() => Err(Code::DeviceUninitialized.into()),
        None => current_slot()?.open().inspect(|it| context_stack::replace_top(it.binding())),
    }
}

/// The runtime API opens a primary context again after a reset. The driver API must retain it.
fn bound_to(Binding { context, ordinal }: Binding) -> Result<Arc<Context>> {
    let slot = slot(ordinal)?;
    let found = match context == slot.handle {
        true if !context_stack::is_driver_call() => return slot.open(),
        true => slot.active(),
        false => created(context).ok(),
    };
    Ok(found.ok_or(Code::ContextIsDestroyed)?)
}

pub fn binding(context: Handle) -> Result<Binding> {
    let primary = slots()?.iter().find(|it| it.handle == context).map(|it| it.ordinal);
    let ordinal = primary.map_or_else(|| created(context).map(|it| it.ordinal), Ok)?;
    Ok(Binding { context, ordinal })
}

pub fn find(context: Handle) -> Result<Arc<Context>> {
    binding(context).and_then(bound_to)
}

pub fn created(context: Handle) -> Result<Arc<Context>> {
    CREATED.get(context)
}

pub fn remove_created(context: Handle) -> Result<Arc<Context>> {
    CREATED.remove(context)
}

/// The context for a call that names only a device: the current one if it is on that device, and
/// otherwise the device's primary one.
pub fn on(ordinal: i32) -> Result<Arc<Context>> {
    let top = context_stack::top().filter(|it| it.ordinal == ordinal);
    top.and_then(|it| created(it.context).ok()).map_or_else(|| slot(ordinal)?.open(), Ok)
}

/// The context that has this device open.
pub fn of(device: &Device) -> Result<Arc<Context>> {
    Ok(all_open().find(|context| context.device == *device).ok_or(Code::ContextIsDestroyed)?)
}

pub fn first_device() -> Result<Device> {
    Ok(slot(0)?.open()?.device.clone())
}

pub fn set_current(ordinal: i32) -> Result<()> {
    context_stack::replace_top(slot(ordinal)?.open()?.binding());
    CURRENT.set(ordinal);
    HAS_CHOSEN.set(true);
    Ok(())
}

/// Sets the device that this thread uses until it chooses one.
pub fn set_default(ordinal: i32) {
    if !HAS_CHOSEN.get() {
        CURRENT.set(ordinal);
    }
}

pub fn all_open() -> impl Iterator<Item = Arc<Context>> {
    let slots = SLOTS.get().into_iter().flatten().flatten();
    slots.filter_map(Slot::active).chain(CREATED.all())
}

/// The context whose allocation holds this byte, and the allocation's kind.
pub fn owner(address: Address) -> Option<(Arc<Context>, MemoryKind)> {
    all_open().find_map(|context| context.device.kind_of(address).map(|kind| (context, kind)))
}

pub fn open_devices() -> impl Iterator<Item = Device> {
    all_open().map(|context| context.device.clone())
}

/// Finishes every device's work, as the process exits.
fn finish_all() {
    for device in open_devices() {
        let _ = device.finish_at_exit().inspect_err(Error::show_detail);
        device.wind_down();
    }
}

impl Context {
    pub fn binding(&self) -> Binding {
        Binding { context: self.handle, ordinal: self.ordinal }
    }

    pub fn reserve_for_graph(&self, size: usize) -> Result<Arc<Memory>> {
        graph_memory::reserve(&self.device, self.ordinal, self.graph_usage.clone(), size)
    }
}

impl Slot {
    /// Its primary context, which is opened if need be.
    pub fn open(&self) -> Result<Arc<Context>> {
        self.open_primary(&mut lock(&self.primary))
    }

    fn open_primary(&self, primary: &mut Primary) -> Result<Arc<Context>> {
        primary.is_held_by_runtime |= !context_stack::is_driver_call();
        if let Some(context) = &primary.context {
            return Ok(context.clone());
        }
        let context = self.new_context(self.handle, self.flags.clone())?;
        Ok(primary.context.insert(context).clone())
    }

    /// Its primary context, if that is open.
    pub fn active(&self) -> Option<Arc<Context>> {
        lock(&self.primary).context.clone()
    }

    pub fn retain(&self) -> Result<Handle> {
        let primary = &mut *lock(&self.primary);
        self.open_primary(primary)?;
        primary.retains += 1;
        Ok(self.handle)
    }

    /// Gives the primary context, if nothing holds it any more.
    pub fn release(&self) -> Result<Option<Arc<Context>>> {
        let primary = &mut *lock(&self.primary);
        primary.retains = primary.retains.checked_sub(1).ok_or(Code::DeviceUninitialized)?;
        Ok(primary.context.take_if(|_| primary.retains == 0 && !primary.is_held_by_runtime))
    }

    /// Opens a context that is not primary.
    pub fn create(&self, flags: u32) -> Result<Binding> {
        let context = self.new_context(Handle::fresh(), Arc::new(flags.into()))?;
        CREATED.insert(context.handle, context.clone());
        Ok(context.binding())
    }

    fn new_context(&self, handle: Handle, flags: Arc<AtomicU32>) -> Result<Arc<Context>> {
        let images = images::prefetch();
        let device = Device::open(self.info.clone(), &self.settings)?;
        managed::share_with(&device)?;
        host_imports::share_all_with(&device)?;
        exit::prepare(finish_all);
        device.build_ahead(images);
        Ok(Arc::new(Context {
            handle,
            flags,
            users: AtomicU32::new(1),
            ordinal: self.ordinal,
            loaded: Loaded::new(&device, handle),
            legacy_stream: StreamEntry::new(device.default_stream(), cudaStreamDefault, true),
            thread_streams: Mutex::default(),
            limits: Mutex::default(),
            cache_preference: AtomicU32::new(0),
            pools: Pools::new(self.ordinal, &device),
            graph_usage: Arc::default(),
            device,
        }))
    }

    pub fn close(&self) -> Option<Arc<Context>> {
        let primary = &mut *lock(&self.primary);
        primary.is_held_by_runtime = false;
        primary.context.take()
    }
}

/// An image on a device: the module that C code uses there, if C code can see the device.
pub fn load(image: &Arc<Image>, device: &Device) -> Result<Module> {
    of(device).map_or_else(|_| device.load(image.clone()), |context| context.loaded.module(image))
}
