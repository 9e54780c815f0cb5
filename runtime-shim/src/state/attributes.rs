//! The attributes of launches, streams and kernel nodes. The headers name only those that are
//! hints, so they are checked, and kept for the program to read back.

use std::collections::BTreeMap;

use super::constants::*;
use crate::error::{Code, Result, require};

/// `cudaLaunchAttributeValue`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Value([u64; 8]);

impl Value {
    pub fn first_words(&self) -> [u32; 3] {
        [self.0[0] as u32, (self.0[0] >> 32) as u32, self.0[1] as u32]
    }
}

const HINTS: [u32; 9] = [
    cudaLaunchAttributeIgnore,
    cudaLaunchAttributeAccessPolicyWindow,
    cudaLaunchAttributeSynchronizationPolicy,
    cudaLaunchAttributeProgrammaticStreamSerialization,
    cudaLaunchAttributePriority,
    cudaLaunchAttributeMemSyncDomainMap,
    cudaLaunchAttributeMemSyncDomain,
    cudaLaunchAttributePreferredSharedMemoryCarveout,
    cudaLaunchAttributeNvlinkUtilCentricScheduling,
];

pub fn check(id: u32) -> Result<()> {
    require(HINTS.contains(&id))
}

#[derive(Clone, Default)]
pub struct Attributes(BTreeMap<u32, Value>);

impl Attributes {
    pub fn set(&mut self, id: u32, value: Option<&Value>) -> Result<()> {
        check(id)?;
        self.0.insert(id, *value.ok_or(Code::InvalidValue)?);
        Ok(())
    }

    pub fn get(&self, id: u32) -> Result<Value> {
        check(id).map(|()| self.0.get(&id).copied().unwrap_or_default())
    }
}
