//! Chooses the lowerings of a kernel that an object embeds, for whatever device may run it.

use culantro_runtime::manifest::{EmbeddedKernel, KernelManifest, Lowering, Source};

use super::Options;
use super::device::{self, DevicePass};
use crate::diagnostic::Diagnostic;
use crate::ir::Module;
use crate::lower;
use crate::target::{Form, Target};

/// Static shared memory up to this size fits NVIDIA's local memory.
const NVIDIA_STATIC_SHARED: u64 = 47 << 10;

/// A kernel's distinct lowerings, best first.
pub(super) fn embed(
    options: &Options,
    device: &DevicePass,
    module: &Module,
    kernel: usize,
    warnings: &mut Vec<Diagnostic>,
) -> Result<EmbeddedKernel, Vec<Diagnostic>> {
    let lower = |target, form| {
        let options = lower::Options { form, hooks: true, ..device::lowering(options, target) };
        device.print(module, &[kernel], &options).map(|mut printed| Lowering {
            needs: printed.needs,
            manifest: printed.manifest.kernels.remove(0),
            text: printed.text,
        })
    };
    let nvidia = lower(Target::Nvidia, Form::Direct)?;
    let portable = match lower(Target::Portable, Form::Direct) {
        Err(refusals) if refusals.iter().all(|refusal| refusal.spares_nvidia) => {
            warnings.extend(refusals);
            None
        }
        portable => Some(portable?),
    };
    // Without one of these the kernel still runs wherever it fits, and says so where it does not.
    let fallback = |target, form| lower(target, form).ok();
    let mut lowerings = Vec::new();
    let may_spill = may_outgrow(&nvidia.manifest, NVIDIA_STATIC_SHARED);
    if portable
        .as_ref()
        .is_none_or(|it| (&it.text, &it.manifest) != (&nvidia.text, &nvidia.manifest))
    {
        lowerings.push(nvidia);
        lowerings.extend(may_spill.then(|| fallback(Target::Nvidia, Form::Spilled)).flatten());
    }
    if let Some(portable) = portable {
        let may_spill = may_outgrow(&portable.manifest, 0);
        lowerings.push(portable);
        let has_cpu_form = lower::has_cpu_form(module, kernel);
        let mut looped = fallback(Target::Portable, Form::Looped);
        let cpu = has_cpu_form.then(|| fallback(Target::Portable, Form::Cpu)).flatten();
        let cpu = cpu.filter(|cpu| looped.as_ref() != Some(cpu));
        if let Some(loops) = looped.as_mut().and_then(|it| it.manifest.thread_loops.as_mut()) {
            loops.gains_on_cpu &= cpu.is_none();
        }
        lowerings.extend(looped.into_iter().chain(cpu));
        lowerings.extend(may_spill.then(|| fallback(Target::Portable, Form::Spilled)).flatten());
    }
    Ok(EmbeddedKernel { lowerings })
}

/// Whether a launch may need more local memory than this.
fn may_outgrow(manifest: &KernelManifest, bytes: u64) -> bool {
    let is_dynamic =
        |source: &Source| matches!(source, Source::DynamicShared | Source::Scratch { .. });
    manifest.static_shared_bytes > bytes
        || manifest.arguments.iter().any(|it| is_dynamic(&it.source))
}
