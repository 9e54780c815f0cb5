//! The bytes that an object file embeds: a mark, the format's version, and the container as JSON.
//!
//! A kernel's lowerings differ in few lines, and kernels share their helpers. So each distinct line
//! and manifest is stored once, and a lowering refers to them.

use std::collections::HashMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::error::{Code, Result};
use crate::manifest::{
    Container, EmbeddedKernel, FORMAT_VERSION, KernelManifest, Lowering, Numerics, Variable,
};

const MARK: &[u8; 8] = b"CULANTRO";
/// A line shorter than this costs less to repeat than to refer to.
const SHORTEST_SHARED_LINE: usize = 24;

#[derive(Serialize, Deserialize)]
struct Packed {
    lines: String,
    kernels: Vec<PackedKernel>,
    variables: Vec<Variable>,
}

#[derive(Default, Serialize, Deserialize)]
struct PackedKernel {
    manifests: Vec<KernelManifest>,
    lowerings: Vec<PackedLowering>,
}

#[derive(Serialize, Deserialize)]
struct PackedLowering {
    needs: Vec<String>,
    numerics: Numerics,
    manifest: usize,
    /// The start and the length of each of its parts within the lines.
    text: Vec<(usize, usize)>,
}

#[derive(Default)]
struct Packer<'a> {
    lines: String,
    starts: HashMap<&'a str, usize>,
}

impl<'a> Packer<'a> {
    fn kernel(&mut self, kernel: &'a EmbeddedKernel) -> PackedKernel {
        let mut packed = PackedKernel::default();
        for Lowering { needs, numerics, manifest, text } in &kernel.lowerings {
            let known = packed.manifests.iter().position(|it| it == manifest);
            let index = known.unwrap_or(packed.manifests.len());
            packed.manifests.extend(known.is_none().then(|| manifest.clone()));
            packed.lowerings.push(PackedLowering {
                needs: needs.clone(),
                numerics: numerics.clone(),
                manifest: index,
                text: self.text(text).into_iter().map(|it| (it.start, it.len())).collect(),
            });
        }
        packed
    }

    fn text(&mut self, text: &'a str) -> Vec<Range<usize>> {
        let mut parts: Vec<Range<usize>> = Vec::new();
        for line in text.split_inclusive('\n') {
            let next = parts.last().map(|part| part.end);
            let follows = next.filter(|&end| self.lines[end..].starts_with(line));
            let start = follows.unwrap_or_else(|| self.place(line, next));
            match parts.last_mut().filter(|part| part.end == start) {
                Some(part) => part.end += line.len(),
                None => parts.push(start..start + line.len()),
            }
        }
        parts
    }

    fn place(&mut self, line: &'a str, next: Option<usize>) -> usize {
        let end = self.lines.len();
        let first = *self.starts.entry(line).or_insert(end);
        if first < end && (line.len() >= SHORTEST_SHARED_LINE || next != Some(end)) {
            return first;
        }
        self.lines += line;
        end
    }
}

impl PackedKernel {
    fn unpack(self, lines: &str) -> Option<EmbeddedKernel> {
        let part = |&(start, length): &(usize, usize)| lines.get(start..)?.get(..length);
        let lowerings = self.lowerings.into_iter().map(|it| {
            Some(Lowering {
                needs: it.needs,
                numerics: it.numerics,
                manifest: self.manifests.get(it.manifest)?.clone(),
                text: it.text.iter().map(part).collect::<Option<_>>()?,
            })
        });
        Some(EmbeddedKernel { lowerings: lowerings.collect::<Option<_>>()? })
    }
}

impl Container {
    /// The bytes to embed.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = [&MARK[..], &self.format.to_le_bytes()].concat();
        let mut packer = Packer::default();
        let kernels = self.kernels.iter().map(|kernel| packer.kernel(kernel)).collect();
        let packed = Packed { lines: packer.lines, kernels, variables: self.variables.clone() };
        serde_json::to_writer(&mut bytes, &packed).expect("a container is plain data");
        bytes
    }

    /// Reads what [`Container::to_bytes`] wrote, if it is in this runtime's format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Container> {
        let refuse = |why: &str| {
            Code::InvalidKernelImage
                .because(format!("cannot read the program's device code: {why}; rebuild it"))
        };
        let (version, json) = bytes
            .strip_prefix(MARK)
            .and_then(<[u8]>::split_first_chunk)
            .ok_or_else(|| refuse("it is not a container"))?;
        let version = u32::from_le_bytes(*version);
        if version != FORMAT_VERSION {
            return Err(refuse(&format!("it has format {version}, not {FORMAT_VERSION}")));
        }
        let Packed { lines, kernels, variables } =
            serde_json::from_slice(json).map_err(|error| refuse(&error.to_string()))?;
        let kernels: Option<_> = kernels.into_iter().map(|it| it.unpack(&lines)).collect();
        let kernels = kernels.ok_or_else(|| refuse("a kernel refers to what is not there"))?;
        Ok(Container { format: version, kernels, variables })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn empty(format: u32) -> Container {
        Container { format, kernels: Vec::new(), variables: Vec::new() }
    }

    #[test]
    fn a_text_comes_back_whole_and_its_lines_are_stored_once() {
        let long = "a line that is long enough to be shared: é\n";
        let texts = [format!("{long}}}\n{long}x\n}}\n"), format!("}}\nx\n{long}}}"), String::new()];
        let mut packer = Packer::default();
        for text in &texts {
            let parts = packer.text(text);
            assert_eq!(parts.into_iter().map(|it| &packer.lines[it]).collect::<String>(), *text);
        }
        assert_eq!(packer.lines.matches(long).count(), 1);
    }

    #[test]
    fn only_whole_containers_of_this_format_are_read() {
        let bytes = empty(FORMAT_VERSION).to_bytes();
        assert_eq!(Container::from_bytes(&bytes), Ok(empty(FORMAT_VERSION)));
        for length in 0..bytes.len() {
            let error = Container::from_bytes(&bytes[..length]).unwrap_err();
            assert_eq!(error.code(), Code::InvalidKernelImage);
        }
        let error = Container::from_bytes(&empty(900).to_bytes()).unwrap_err();
        assert!(error.to_string().contains("format 900"), "{error}");
    }
}
