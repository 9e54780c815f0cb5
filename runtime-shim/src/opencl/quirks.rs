//! Works round the faults of the drivers that are present, once, before any is asked to build.

use std::env;

use super::library::take_turns;
use super::platform::Properties;
use super::queue::finish_by_marker;

/// Unless it is 0, PoCL 7 loads a value again after a barrier, though memory may have changed.
const POCL_RELOADS: &str = "POCL_PREGION_VALUE_REMAT";

pub fn prepare_for(device: &Properties) {
    if device.runs_on_caller {
        take_turns();
    }
    if device.is_rusticl() {
        finish_by_marker();
    }
    if device.version.contains("PoCL 7.") && env::var_os(POCL_RELOADS).is_none() {
        // SAFETY: this races only with C code that reads the environment on another thread, as
        // PoCL's own `setenv` has just done while it started. It has no other switch.
        unsafe { env::set_var(POCL_RELOADS, "0") };
    }
}
