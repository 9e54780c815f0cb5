//! The bytes that an object file embeds: a mark, the format's version, and the container as JSON.

use crate::error::{Code, Result};
use crate::manifest::{Container, FORMAT_VERSION};

const MARK: &[u8; 8] = b"CULANTRO";

impl Container {
    /// The bytes to embed.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = [&MARK[..], &self.format.to_le_bytes()].concat();
        serde_json::to_writer(&mut bytes, self).expect("a container is plain data");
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
        serde_json::from_slice(json).map_err(|error| refuse(&error.to_string()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn empty(format: u32) -> Container {
        Container { format, kernels: Vec::new(), variables: Vec::new() }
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
