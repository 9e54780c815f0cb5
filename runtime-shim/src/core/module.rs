//! An image, loaded on a device: its kernels, and the storage of its variables.

use std::sync::{Arc, Mutex, MutexGuard};

use crate::container::Image;
use crate::core::device::Device;
use crate::core::device_heap;
use crate::core::kernel::Kernel;
use crate::core::known_values::KnownValues;
use crate::core::memory::{Address, MemoryKind};
use crate::error::{Code, Result};
use crate::lock;
use crate::manifest::Variable;

/// The device code of one object file, on one device. Clones share its variables.
#[derive(Clone)]
pub struct Module(Arc<Shared>);

struct Shared {
    device: Device,
    image: Arc<Image>,
    described: Arc<[Variable]>,
    /// The indices of those that it keeps in managed memory.
    managed: Vec<usize>,
    /// Each is allocated when it is first used.
    variables: Mutex<Vec<Option<Address>>>,
    known: KnownValues,
    child_queue: Mutex<()>,
}

impl Device {
    /// Loads an image. Nothing is built or allocated until it is used.
    #[doc(hidden)]
    pub fn load(&self, image: Arc<Image>) -> Result<Module> {
        self.load_with_managed(image, Vec::new())
    }

    /// As [`Device::load`], where the variables with these indices are for the host to use too.
    pub(crate) fn load_with_managed(
        &self,
        image: Arc<Image>,
        managed: Vec<usize>,
    ) -> Result<Module> {
        let (device, described) = (self.clone(), image.variables()?);
        let variables = Mutex::new(vec![None; described.len()]);
        let (known, child_queue) = (KnownValues::new(&described), Mutex::default());
        Ok(Module(Arc::new(Shared {
            device,
            image,
            described,
            managed,
            variables,
            known,
            child_queue,
        })))
    }
}

impl Module {
    /// The image's kernel with this index, in the best lowering that the device can run.
    pub fn kernel(&self, index: usize) -> Result<Kernel> {
        Kernel::new(self, &*self.0.image.kernel(index)?)
    }

    /// The address and the size of the image's variable with this index.
    pub fn variable(&self, index: usize) -> Result<(Address, usize)> {
        self.0.known.forget(index);
        self.watched_variable(index)
    }

    /// The same, for a caller that tells [`Module::known_values`] of whatever may write there.
    pub(crate) fn watched_variable(&self, index: usize) -> Result<(Address, usize)> {
        let size = self.0.described(index)?.size as usize;
        let mut addresses = lock(&self.0.variables);
        let mut new = Vec::new();
        let outcome = self.0.create(index, &mut addresses, &mut new);
        if outcome.is_err() {
            new.into_iter().for_each(|index| self.0.free(index, addresses[index].take()));
        }
        Ok((outcome?, size))
    }

    pub(crate) fn known_values(&self) -> &KnownValues {
        &self.0.known
    }

    /// Has a variable that is yet to be used live in the program's own memory, value and all.
    pub(crate) fn adopt(&self, index: usize, address: Address) {
        self.0.known.forget(index);
        lock(&self.0.variables).get_mut(index).into_iter().for_each(|it| *it = Some(address));
    }

    pub(crate) fn name_of(&self, variable: usize) -> &str {
        self.0.described.get(variable).map_or("", |it| &it.name)
    }

    /// Its kernels share one queue for their launches, so one parent runs at a time.
    pub(crate) fn lock_child_queue(&self) -> MutexGuard<'_, ()> {
        lock(&self.0.child_queue)
    }

    pub(crate) fn device(&self) -> &Device {
        &self.0.device
    }
}

impl PartialEq for Module {
    fn eq(&self, other: &Module) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Shared {
    fn described(&self, index: usize) -> Result<&Variable> {
        Ok(self.described.get(index).ok_or(Code::InvalidSymbol)?)
    }

    fn kind(&self, index: usize) -> MemoryKind {
        if self.managed.contains(&index) { MemoryKind::Managed } else { MemoryKind::Variable }
    }

    /// Makes a variable, and all that its initial value points to. Those are listed in `new`.
    fn create(
        &self,
        index: usize,
        addresses: &mut [Option<Address>],
        new: &mut Vec<usize>,
    ) -> Result<Address> {
        let address = self.place(index, addresses, new)?;
        let mut filled = 0;
        while let Some(&index) = new.get(filled) {
            let Variable { name, size, initial, relocations } = self.described(index)?;
            let start = self.place(index, addresses, new)?;
            let mut bytes = if name.contains(device_heap::VARIABLE) {
                self.device.heap_description()?
            } else {
                initial.clone()
            };
            for relocation in relocations {
                let target = self.place(relocation.variable as usize, addresses, new)?;
                let value = (target.0 as u64).wrapping_add_signed(relocation.addend).to_ne_bytes();
                let offset = relocation.offset as usize;
                bytes.resize(bytes.len().max(offset + value.len()), 0);
                bytes[offset..][..value.len()].copy_from_slice(&value);
            }
            if self.kind(index) == MemoryKind::Managed {
                bytes.resize(*size as usize, 0);
                // SAFETY: the host can write managed memory, and no kernel has these bytes yet.
                unsafe { (start.0 as *mut u8).copy_from(bytes.as_ptr(), bytes.len()) };
            } else {
                self.device.state()?.memory.initialize(start, &bytes)?;
            }
            filled += 1;
        }
        Ok(address)
    }

    fn place(
        &self,
        index: usize,
        addresses: &mut [Option<Address>],
        new: &mut Vec<usize>,
    ) -> Result<Address> {
        let size = self.described(index)?.size as usize;
        if let Some(address) = addresses[index] {
            return Ok(address);
        }
        let address = self.device.allocate(self.kind(index), size.max(1))?;
        new.push(index);
        Ok(*addresses[index].insert(address))
    }

    /// It fails for an adopted variable, and on a device that has faulted. Neither needs it.
    fn free(&self, index: usize, address: Option<Address>) {
        let _ = address.map(|address| self.device.free_later(address, self.kind(index)));
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        lock(&self.variables).iter().enumerate().for_each(|(index, &it)| self.free(index, it));
    }
}
