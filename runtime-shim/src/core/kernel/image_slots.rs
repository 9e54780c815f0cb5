//! What a variant's text needs in order to fetch through [images](crate::core::memory::ImageSlots).

use crate::core::memory::ImageSlots;

/// A point, in as many dimensions as an image has.
const POINTS: [&str; 3] = ["at.x", "at.xy", "at"];

/// Defines the hooks by which functions pass the images on, and the two builtins that use them.
pub fn prelude(slots: ImageSlots) -> String {
    let each = |text: fn(usize, usize) -> String| {
        String::from_iter(slots.dimensions().enumerate().map(|(n, it)| text(n, it.into())))
    };
    let parameters = each(|n, dimensions| {
        format!(
            ", read_only image{dimensions}d_t culantro_image{n}, sampler_t culantro_sampler{n}, \
             ulong culantro_object{n}"
        )
    });
    let arguments =
        each(|n, _| format!(", culantro_image{n}, culantro_sampler{n}, culantro_object{n}"));
    let tests = each(|n, _| format!(" || (object) == culantro_object{n}"));
    let reads = each(|n, dimensions| {
        format!(
            "    if (object == culantro_object{n}) \
             texel = read_imagef(culantro_image{n}, culantro_sampler{n}, {});\n",
            POINTS[dimensions - 1]
        )
    });
    let are_all = u8::from(slots.are_all);
    format!(
        "#define CULANTRO_IMAGE_PARAMETERS {parameters}
#define CULANTRO_IMAGE_ARGUMENTS {arguments}
#define texture_has_image(object) ({are_all}{tests})
#define texture_from_image(object, x, y, z, words) \\
    vstore4(as_uint4(culantro_read_image(object, (float4)(x, y, z, 0) CULANTRO_IMAGE_ARGUMENTS)), 0, words)
static inline float4 culantro_read_image(ulong object, float4 at CULANTRO_IMAGE_PARAMETERS) {{
    float4 texel = 0;
{reads}    return texel;
}}
"
    )
}
