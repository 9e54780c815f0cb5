//! Takes any bytes for an embedded container, and for a manifest. What is read must survive writing.

#![no_main]

use culantro_runtime::manifest::{Container, Manifest};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(container) = Container::from_bytes(input) {
        assert_eq!(Container::from_bytes(&container.to_bytes()), Ok(container));
    }
    if let Ok(manifest) = serde_json::from_slice::<Manifest>(input) {
        let written = serde_json::to_vec(&manifest).unwrap();
        assert_eq!(serde_json::from_slice::<Manifest>(&written).unwrap(), manifest);
    }
});
