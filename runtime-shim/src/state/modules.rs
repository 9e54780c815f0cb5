//! The images that one context has loaded, as modules, and their kernels. Each is loaded on first
//! use.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::handles::Handle;
use super::{images, managed};
use crate::container::Image;
use crate::core::{Address, Device, Kernel, Module};
use crate::error::Result;
use crate::lock;

pub struct Loaded {
    device: Device,
    context: Handle,
    /// By the address of the image.
    modules: Mutex<BTreeMap<usize, Module>>,
    /// By the address of the stub.
    kernels: Mutex<BTreeMap<Address, Arc<Kernel>>>,
}

impl Loaded {
    pub fn new(device: &Device, context: Handle) -> Loaded {
        Loaded {
            device: device.clone(),
            context,
            modules: Mutex::default(),
            kernels: Mutex::default(),
        }
    }

    pub fn kernel(&self, stub: Address) -> Result<Arc<Kernel>> {
        let mut kernels = lock(&self.kernels);
        if let Some(kernel) = kernels.get(&stub) {
            return Ok(kernel.clone());
        }
        let (image, index) = images::kernel(stub)?;
        images::architecture_of(stub)?;
        let kernel = Arc::new(self.module(&image)?.kernel(index)?);
        Ok(kernels.entry(stub).or_insert(kernel).clone())
    }

    /// A variable's address on the device, and its size.
    pub fn variable(&self, symbol: Address) -> Result<(Address, usize)> {
        let (module, index) = self.find_variable(symbol)?;
        module.variable(index)
    }

    /// A variable's module, and its index there.
    pub fn find_variable(&self, symbol: Address) -> Result<(Module, usize)> {
        let (image, index) = images::variable(symbol)?;
        Ok((self.module(&image)?, index))
    }

    pub fn module(&self, image: &Arc<Image>) -> Result<Module> {
        let (mut modules, key) = (lock(&self.modules), Arc::as_ptr(image) as usize);
        if let Some(module) = modules.get(&key) {
            return Ok(module.clone());
        }
        let module =
            self.device.load_with_managed(image.clone(), images::claim(image, self.context)?)?;
        let variables = images::variables_of(image).into_iter();
        for (address, index) in variables.filter(|&(address, _)| managed::is_variable(address)) {
            module.adopt(index, address);
        }
        Ok(modules.entry(key).or_insert(module).clone())
    }

    /// A kernel that a graph holds keeps its module until the graph ends.
    pub fn remove(&self, image: &Arc<Image>) {
        let Some(module) = lock(&self.modules).remove(&(Arc::as_ptr(image) as usize)) else {
            return;
        };
        lock(&self.kernels).retain(|_, kernel| *kernel.module() != module);
    }
}
