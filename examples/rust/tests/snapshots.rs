//! Keeps a translation and its launchers under snapshot tests.

fn in_the_snapshot_folder(test: impl FnOnce()) {
    insta::with_settings!({snapshot_path => "../../../snapshots/rust", prepend_module_to_snapshot => false, omit_expression => true}, { test() });
}

#[test]
fn translation() {
    let opencl = include_str!(concat!(env!("OUT_DIR"), "/kernels/saxpy.portable.cl"));
    let manifest = include_str!(concat!(env!("OUT_DIR"), "/kernels/saxpy.portable.json"));
    in_the_snapshot_folder(|| {
        insta::assert_snapshot!("saxpy.cl", opencl);
        insta::assert_snapshot!("saxpy.json", manifest);
    });
    let shapes = include_str!(concat!(env!("OUT_DIR"), "/kernels/shapes.portable.cl"));
    assert!(shapes.contains("block_sum<int>"), "{shapes}");
}

#[test]
fn launchers() {
    in_the_snapshot_folder(|| {
        insta::assert_snapshot!("kernels.rs", include_str!(concat!(env!("OUT_DIR"), "/kernels.rs")))
    });
}
