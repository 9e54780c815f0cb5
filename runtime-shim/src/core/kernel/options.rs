//! The options with which a driver builds one variant of a kernel.

use std::ffi::CString;

use super::facts::Variant;
use super::registers;
use crate::core::discovery::DeviceInfo;
use crate::core::features::Feature;
use crate::core::self_test::SUB_GROUPS;
use crate::core::settings::Settings;
use crate::manifest::{HEAP_BUFFERS, Lowering};
use crate::opencl::DeviceKind;

pub struct Options {
    device: DeviceInfo,
    /// The macros for a kernel that follows stored pointers.
    heap_hooks: Vec<String>,
    users: Option<CString>,
}

impl Options {
    pub fn new(device: &DeviceInfo, settings: &Settings, heap_hooks: Vec<String>) -> Options {
        Options { device: device.clone(), heap_hooks, users: settings.build_options.clone() }
    }

    pub fn of(&self, Lowering { needs, manifest, .. }: &Lowering, variant: Variant) -> CString {
        let (device, driver) = (&self.device, self.device.driver());
        let has_sub_groups = needs.iter().any(|it| it == SUB_GROUPS);
        let needs = |feature: Feature| needs.iter().any(|it| it == feature.name());
        // Warnings about generated code are of no use to a program's user. NVIDIA's driver
        // would read the text as OpenCL C 3.0, where a plain pointer is not a private one.
        let mut options = String::from("-w -cl-std=CL1.2");
        if device.has(Feature::RoundedDivision)
            && (needs(Feature::RoundedDivision) || !manifest.fast_math)
        {
            options += " -cl-fp32-correctly-rounded-divide-sqrt";
        }
        // A CPU has one switch for the denormals of floats and of doubles.
        let would_flush_doubles = device.kind == DeviceKind::Cpu && needs(Feature::Fp64);
        let may_flush = driver.can_flush_denormals && !would_flush_doubles;
        if !device.has(Feature::Denormals) || manifest.flushes_denormals && may_flush {
            options += " -cl-denorms-are-zero -D CULANTRO_DRIVER_FLUSHES";
        }
        options.extend(driver.build_options.iter().map(|it| format!(" {it}")));
        let for_barriers =
            driver.barrier_option.filter(|_| manifest.has_barriers && !has_sub_groups);
        options.extend(for_barriers.map(|it| format!(" {it}")));
        let limit = driver.register_option.zip(device.properties.capability);
        let limit = limit.and_then(|(option, it)| registers::options(manifest, option, it));
        options.extend(limit.map(|it| format!(" {it}")));
        let heap_hooks = self.heap_hooks.iter().filter(|_| manifest.follows_addresses);
        options.extend(variant.hooks().iter().chain(heap_hooks).map(|hook| format!(" -D {hook}")));
        // Fetches follow the same few addresses again and again, so there it always pays.
        let segments =
            variant.segments().or(manifest.follows_only_textures.then_some(HEAP_BUFFERS));
        options.extend(segments.map(|count| format!(" -D CULANTRO_SEGMENTS={count}")));
        let length = manifest.dynamic_shared_room;
        options.extend(length.map(|bytes| format!(" -D CULANTRO_DYNAMIC_SHARED={bytes}")));
        let matrix_hooks = device.native.into_iter().flat_map(|it| it.multiplies.hooks());
        options.extend(matrix_hooks.map(|hook| format!(" -D {hook}")));
        options
            .extend(device.properties.capability.map(|it| format!(" -D CULANTRO_CAPABILITY={it}")));
        options.extend(self.users.iter().map(|it| format!(" {}", it.to_string_lossy())));
        CString::new(options).expect("no part holds a zero byte")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::devices_with;
    use crate::opencl::drivers::{Driver, NVIDIA, UNKNOWN};

    fn options(driver: &'static Driver, min_blocks: Option<u32>) -> String {
        let manifest = serde_json::from_value(serde_json::json!({
            "name": "k", "cuda_name": "k()", "parameters": [], "arguments": [], "messages": [],
            "static_shared_bytes": 0, "fast_math": true, "follows_addresses": false,
            "max_block_threads": 256, "min_blocks": min_blocks,
        }));
        let (needs, numerics, text) = Default::default();
        let lowering = Lowering { needs, numerics, manifest: manifest.unwrap(), text };
        let mut device = devices_with(&Settings::default()).unwrap().remove(0);
        let properties = &mut device.properties;
        (properties.driver, properties.capability, properties.has_denormals) =
            (driver, Some(90), true);
        let options = Options::new(&device, &Settings::default(), Vec::new());
        options.of(&lowering, Variant::General).into_string().unwrap()
    }

    #[test]
    fn launch_bounds_limit_registers_where_the_driver_can() {
        let (plain, last) = ("-w -cl-std=CL1.2", "-D CULANTRO_CAPABILITY=90");
        let limit = "-cl-nv-maxrregcount=80 -D reqd_work_group_size=work_group_size_hint";
        assert_eq!(options(&NVIDIA, Some(3)), format!("{plain} {limit} {last}"));
        assert_eq!(options(&NVIDIA, None), format!("{plain} {last}"));
        assert_eq!(options(&UNKNOWN, Some(3)), format!("{plain} {last}"));
    }
}
