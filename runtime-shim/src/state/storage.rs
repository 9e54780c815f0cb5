//! Device memory that belongs to one of the runtime's own objects, and ends with it.

use crate::core::{Address, Device, MemoryKind};
use crate::error::Result;

/// As with a variable, the program can copy to it and cannot free it.
const KIND: MemoryKind = MemoryKind::Variable;

pub struct Storage {
    pub device: Device,
    pub address: Address,
}

impl Storage {
    pub fn new(device: &Device, size: usize) -> Result<Storage> {
        Ok(Storage { address: device.allocate(KIND, size)?, device: device.clone() })
    }

    /// It does not wait for any stream.
    pub fn holding(device: &Device, bytes: &[u8]) -> Result<Storage> {
        let storage = Storage::new(device, bytes.len())?;
        device.state()?.memory.initialize(storage.address, bytes)?;
        Ok(storage)
    }
}

impl Drop for Storage {
    /// It fails only on a device that has faulted, whose memory goes when it closes.
    fn drop(&mut self) {
        self.device.forget_image(self.address);
        let _ = self.device.free_later(self.address, KIND);
    }
}
