//! The attributes of launches, streams and kernel nodes. Most are hints, which are checked, and
//! kept for the program to read back.

use std::collections::BTreeMap;

use super::constants::*;
use crate::core::Launch;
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

const LAST_ATTRIBUTE: u32 = cudaLaunchAttributeNvlinkUtilCentricScheduling;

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

fn check(id: u32) -> Result<()> {
    require(HINTS.contains(&id))
}

/// A launch as it is with an attribute. A cluster of one block is no cluster.
pub fn apply(launch: Launch, id: u32, value: &Value) -> Result<Launch> {
    let words = value.first_words();
    if id == cudaLaunchAttributeCooperative {
        Ok(Launch { is_cooperative: words[0] != 0, ..launch })
    } else if id == cudaLaunchAttributeClusterDimension && words != [0; 3] && words != [1; 3] {
        Err(Code::NotSupported.because("Culantro does not support thread block clusters"))
    } else if id == cudaLaunchAttributeClusterDimension || HINTS.contains(&id) {
        Ok(launch)
    } else if id <= LAST_ATTRIBUTE {
        Err(Code::NotSupported.because(format!("Culantro does not support launch attribute {id}")))
    } else {
        Err(Code::InvalidValue.into())
    }
}

#[derive(Clone, Default)]
pub struct Attributes(BTreeMap<u32, Value>);

impl Attributes {
    pub fn set(&mut self, id: u32, value: Option<&Value>) -> Result<()> {
        check(id)?;
        self.0.insert(id, *value.ok_or(Code::InvalidValue)?);
        Ok(())
    }

    /// Sets one of a kernel node's, and gives its launch as it then is.
    pub fn set_for(&mut self, launch: Launch, id: u32, value: Option<&Value>) -> Result<Launch> {
        let value = value.ok_or(Code::InvalidValue)?;
        apply(launch, id, value).inspect(|_| _ = self.0.insert(id, *value))
    }

    /// Gets one of a kernel node's.
    pub fn get_for(&self, launch: Launch, id: u32) -> Result<Value> {
        let mut value = self.0.get(&id).copied().unwrap_or_default();
        if id == cudaLaunchAttributeCooperative {
            value.0[0] = launch.is_cooperative.into();
        }
        apply(launch, id, &value).map(|_| value)
    }

    pub fn get(&self, id: u32) -> Result<Value> {
        check(id).map(|()| self.0.get(&id).copied().unwrap_or_default())
    }
}
