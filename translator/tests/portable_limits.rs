//! What only NVIDIA's hardware can run gets a message that says where it is.

mod common;

use common::{command, culantro, fail, pass, repository, text};

#[test]
fn a_wait_that_cannot_end_is_stopped_at_its_line() {
    for name in ["endless_wait.cu", "warp_lock.cu"] {
        let file = repository().join("fixtures/projects").join(name);
        let message = fail(culantro("run").arg(file).env("CULANTRO_PORTABLE", "1"));
        assert!(message.contains(&format!("{name}:6: this loop waits for a thread")), "{message}");
    }
}

#[test]
fn ptx_without_a_portable_form_warns_and_fails_only_its_own_kernel() {
    let folder = tempfile::tempdir().unwrap();
    let file = repository().join("fixtures/projects/nvidia_only.cu");
    let warnings = text(&culantro("cc").arg(file).current_dir(&folder).output().unwrap().stderr);
    assert!(warnings.contains("warning: this inline PTX runs only on NVIDIA"), "{warnings}");
    assert!(warnings.contains("nvidia_only.cu:4:"), "{warnings}");
    pass(command(folder.path().join("a.out")).env("CULANTRO_PORTABLE", "1"));
}
