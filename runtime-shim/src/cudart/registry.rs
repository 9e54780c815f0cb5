//! The device code that object files register. A kernel or a variable is known by its address on
//! the host, never by name, so two files' `static` kernels stay apart.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use crate::error::{Code, Result};
use crate::manifest::Container;
use crate::{Address, Device, Kernel, Module, lock};

/// One object file's container.
struct Image {
    bytes: &'static [u8],
    container: OnceLock<Result<Arc<Container>>>,
}

/// Each host address's image, and its index there.
type Symbols = Mutex<BTreeMap<Address, (&'static Image, usize)>>;

static KERNELS: Symbols = Mutex::new(BTreeMap::new());
static VARIABLES: Symbols = Mutex::new(BTreeMap::new());

#[unsafe(no_mangle)]
unsafe extern "C" fn __culantroRegisterModule(container: *const u8, size: usize) -> &'static Image {
    super::exit::watch_main_thread();
    // SAFETY: the caller passes constant data of its own, which lasts until exit.
    let bytes = unsafe { std::slice::from_raw_parts(container, size) };
    Box::leak(Box::new(Image { bytes, container: OnceLock::new() }))
}

#[unsafe(no_mangle)]
extern "C" fn __culantroRegisterKernel(image: &'static Image, stub: Address, index: u32) {
    register(&KERNELS, stub, image, index);
}

#[unsafe(no_mangle)]
extern "C" fn __culantroRegisterVariable(image: &'static Image, address: Address, index: u32) {
    register(&VARIABLES, address, image, index);
}

/// Objects that share an inline definition register one address. As with the linker, the first wins.
fn register(symbols: &Symbols, address: Address, image: &'static Image, index: u32) {
    lock(symbols).entry(address).or_insert((image, index as usize));
}

/// What has been loaded on one device.
pub struct Loaded {
    device: Device,
    /// By the address of the image.
    modules: Mutex<BTreeMap<usize, Module>>,
    kernels: Mutex<BTreeMap<Address, Arc<Kernel>>>,
}

impl Loaded {
    pub fn new(device: &Device) -> Loaded {
        Loaded { device: device.clone(), modules: Mutex::default(), kernels: Mutex::default() }
    }

    pub fn kernel(&self, stub: Address) -> Result<Arc<Kernel>> {
        let mut kernels = lock(&self.kernels);
        if let Some(kernel) = kernels.get(&stub) {
            return Ok(kernel.clone());
        }
        let unknown =
            if stub.0 == 0 { Code::InvalidDeviceFunction } else { Code::InvalidResourceHandle };
        let (image, index) = *lock(&KERNELS).get(&stub).ok_or(unknown)?;
        let kernel = Arc::new(self.module(image)?.kernel(index)?);
        Ok(kernels.entry(stub).or_insert(kernel).clone())
    }

    /// A variable's address on the device, and its size.
    pub fn variable(&self, symbol: Address) -> Result<(Address, usize)> {
        let (image, index) = *lock(&VARIABLES).get(&symbol).ok_or(Code::InvalidSymbol)?;
        self.module(image)?.variable(index)
    }

    fn module(&self, image: &'static Image) -> Result<Module> {
        let parse = || Container::from_bytes(image.bytes).map(Arc::new);
        let container = image.container.get_or_init(parse).clone()?;
        let key = std::ptr::from_ref(image) as usize;
        Ok(lock(&self.modules).entry(key).or_insert_with(|| self.device.load(container)).clone())
    }
}
