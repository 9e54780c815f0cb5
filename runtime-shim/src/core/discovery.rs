//! Finds the OpenCL devices, says what each can do, and chooses one.

use std::fmt;

use crate::core::features::{Feature, Features};
use crate::core::memory::Sharing;
use crate::core::self_test::Native;
use crate::core::settings::Settings;
use crate::error::{Code, Result};
use crate::opencl::drivers::{Driver, Tuned};
use crate::opencl::{self, DeviceKind, Properties};

/// An OpenCL device, as the runtime would use it under the settings that found it.
#[derive(Clone, Debug)]
pub struct DeviceInfo {
    /// Its place in the list, by which `CULANTRO_DEVICE` may name it.
    pub index: usize,
    /// The driver's name for it.
    pub name: String,
    /// The name of its OpenCL platform.
    pub platform: String,
    /// What sort of processor it is.
    pub kind: DeviceKind,
    /// Which code it runs.
    pub path: DevicePath,
    /// Whether it is the one that programs use.
    pub chosen: bool,
    pub(crate) id: opencl::DeviceId,
    pub(crate) properties: Properties,
    /// The text that it has passed the self-test for, once it is open.
    pub(crate) native: Option<Native>,
    hidden: Features,
    pub(crate) allows_double_maths_in_float: bool,
    pub(crate) allows_flushing: bool,
}

/// How a device runs kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DevicePath {
    /// Plain OpenCL 1.2.
    Portable,
    /// Portable code, whose pointers are real addresses in shared virtual memory.
    Svm,
    /// The driver's own text and fast paths, which have this title.
    Tuned(&'static str),
}

impl fmt::Display for DevicePath {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            DevicePath::Portable => "portable",
            DevicePath::Svm => "portable with SVM",
            DevicePath::Tuned(title) => title,
        })
    }
}

impl DeviceInfo {
    pub(crate) fn driver(&self) -> &'static Driver {
        self.properties.driver
    }

    /// What its driver has beyond portable OpenCL, unless the settings turn that off.
    pub(crate) fn tuned(&self) -> Option<&'static Tuned> {
        self.driver().tuned.as_ref().filter(|_| matches!(self.path, DevicePath::Tuned(_)))
    }

    /// Whether it has a feature, and the settings do not hide it.
    pub fn has(&self, feature: Feature) -> bool {
        feature.is_in(&self.properties) && !self.hidden.contains(feature)
    }

    /// Each limit that may slow or stop a kernel: its name in `CULANTRO_LIMITS`, and its value.
    pub fn describe_limits(&self) -> Vec<(&'static str, String)> {
        let sizes = [
            ("work-group", format!("{} work-items", self.properties.max_required_group_threads)),
            ("local-memory", format!("{} bytes", self.properties.local_memory)),
        ];
        let features = Feature::all().map(|it| {
            (it.name(), if self.has(it) { "yes".into() } else { format!("no: {}", it.without()) })
        });
        sizes.into_iter().chain(features).collect()
    }

    /// Refuses a driver that is known to give wrong answers, in ways that cannot be worked round.
    pub(crate) fn check_driver(&self) -> Result<()> {
        let Some(driver) = self.driver().refused_as else { return Ok(()) };
        Err(Code::InsufficientDriver.because(format!(
            "{} is not used, because its driver, {driver} {}, gives wrong answers; \
             install a later version, or another driver such as PoCL",
            self.name,
            self.properties.driver_version()
        )))
    }

    /// Refuses the user's build options, if the driver gives wrong answers with one of them.
    pub(crate) fn check_build_options(&self, settings: &Settings) -> Result<()> {
        let given = settings.build_options.as_deref().unwrap_or_default().to_string_lossy();
        match given.split_whitespace().find(|&it| Some(it) == self.driver().refused_option) {
            None => Ok(()),
            Some(option) => Err(Code::NotSupported.because(format!(
                "CULANTRO_BUILD_OPTIONS has {option}, with which the driver of {} gives wrong answers",
                self.name
            ))),
        }
    }

    /// Whether the device meets one of a lowering's needs. It meets none that is unknown.
    pub fn meets(&self, need: &str) -> bool {
        if let Some(least) = need.strip_prefix("sm_").and_then(|digits| digits.parse().ok()) {
            return self.tuned().is_some() && self.properties.capability >= Some(least);
        }
        self.tuned().is_some_and(|it| it.text == need)
            || self.native.is_some_and(|it| it.meets(need))
            || Feature::from_name(need)
                .map_or_else(|| self.properties.has_extension(need), |it| self.has(it))
    }
}

/// Every OpenCL device, under the settings in the environment. Finding none is an error.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    devices_with(&Settings::from_env()?)
}

/// Every OpenCL device, under these settings. Exactly one is chosen.
pub fn devices_with(settings: &Settings) -> Result<Vec<DeviceInfo>> {
    let found = opencl::all_devices()?.into_iter().enumerate();
    let mut devices: Vec<DeviceInfo> = found
        .map(|(index, (id, properties))| DeviceInfo {
            index,
            name: properties.name.clone(),
            platform: properties.platform.clone(),
            kind: properties.kind,
            path: path_of(&properties, settings),
            chosen: false,
            id,
            properties: limited(properties, settings),
            native: None,
            hidden: settings.limits.hidden,
            allows_double_maths_in_float: settings.double_maths_in_float,
            allows_flushing: settings.allows_flushing,
        })
        .collect();
    let chosen = choose(&devices, settings.device.as_deref())?;
    devices[chosen].chosen = true;
    Ok(devices)
}

fn limited(
    mut properties: Properties,
    &Settings { limits, portable, .. }: &Settings,
) -> Properties {
    let lower =
        |own: &mut usize, limit: Option<usize>| *own = limit.map_or(*own, |it| it.min(*own));
    lower(&mut properties.max_group_threads, limits.work_group);
    let plain = portable.then_some(properties.max_group_threads);
    lower(&mut properties.max_required_group_threads, plain.or(limits.work_group));
    lower(&mut properties.local_memory, limits.local_memory);
    properties
}

/// Coarse-grained SVM alone is not worth having: NVIDIA's pins host memory for every allocation,
/// which takes milliseconds, and a launch slows with each one that it declares.
fn path_of(properties: &Properties, settings: &Settings) -> DevicePath {
    if settings.portable {
        DevicePath::Portable
    } else if let Some(tuned) = &properties.driver.tuned {
        DevicePath::Tuned(tuned.title)
    } else if Sharing::of(properties).is_some() {
        DevicePath::Svm
    } else {
        DevicePath::Portable
    }
}

fn choose(devices: &[DeviceInfo], wanted: Option<&str>) -> Result<usize> {
    // A number past the end of the list may still be a name, such as `4090`.
    if let Some(index) = wanted.and_then(|text| text.parse().ok()).filter(|&i| i < devices.len()) {
        return Ok(index);
    }
    let part = wanted.unwrap_or_default().to_lowercase();
    let is_index = part.len() <= 2 && part.parse::<u8>().is_ok();
    let matches = |name: &str| !is_index && name.to_lowercase().contains(&part);
    let candidates = devices.iter().filter(|it| matches(&it.name) || matches(&it.platform));
    let best = candidates.min_by_key(|it| {
        (it.check_driver().is_err(), it.kind, it.properties.is_integrated, it.index)
    });
    best.map(|device| device.index).ok_or_else(|| {
        let list: String =
            devices.iter().map(|it| format!("\n  {}: {}", it.index, it.name)).collect();
        let wanted = wanted.unwrap_or_default();
        Code::NoDevice
            .because(format!("no device matches `{wanted}`; CULANTRO_DEVICE may name:{list}"))
    })
}
