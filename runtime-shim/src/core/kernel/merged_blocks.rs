//! Variants in which a work-group runs several neighbouring blocks, one after another.
//!
//! A GPU starts only so many groups a second, and a thread that handles one element keeps too few
//! loads in flight to fill a wide memory bus. Merged blocks ease both limits.

use super::limits::Launch;
use crate::manifest::KernelManifest;

/// The blocks along x that become one group.
pub const BLOCKS: u32 = 4;
/// Of the kernel's body, in such a text. One is for the blocks that are left over.
pub const COPIES: u32 = BLOCKS + 1;
/// A compute unit must still be left this many threads.
const FEWEST_THREADS: u64 = 1024;

/// Whether a launch is large enough to gain.
pub fn may_gain(launch: Launch, compute_units: u32) -> bool {
    let merged_threads = launch.blocks().saturating_mul(launch.threads()) / u64::from(BLOCKS);
    launch.grid[0] >= BLOCKS && merged_threads >= FEWEST_THREADS * u64::from(compute_units)
}

/// Makes the kernel's body a function of the block's index, and calls that from a new kernel. The
/// text must then be built with `CULANTRO_GRID_X`. `None` if it does not hold the kernel.
pub fn rewrite(text: &str, manifest: &KernelManifest) -> Option<String> {
    let head = format!("\nkernel void {}(", manifest.name);
    let (before, rest) = text.rsplit_once(&head)?;
    let (parameters, body) = rest.split_once(") {\n")?;
    let own = if manifest.arguments.is_empty() { String::new() } else { format!(", {parameters}") };
    let arguments = String::from_iter(manifest.arguments.iter().map(|it| format!(", {}", it.name)));
    // The first declaration takes the attributes that end what comes before it.
    Some(format!(
        "{before}{head}{parameters});
#define blockIdx_x() culantro_block
static inline void culantro_run_block(uint culantro_block{own}) {{
{body}{head}{parameters}) {{
    const uint culantro_group = get_group_id(0);
    if (culantro_group < CULANTRO_GRID_X / {BLOCKS}) {{
        #pragma unroll
        for (uint culantro_i = 0; culantro_i < {BLOCKS}; ++culantro_i) {{
            culantro_run_block(culantro_group * {BLOCKS} + culantro_i{arguments});
        }}
    }} else {{
        #pragma unroll 1
        for (uint culantro_i = CULANTRO_GRID_X / {BLOCKS} * {BLOCKS}; culantro_i < CULANTRO_GRID_X; ++culantro_i) {{
            culantro_run_block(culantro_i{arguments});
        }}
    }}
}}
"
    ))
}
