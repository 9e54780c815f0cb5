//! Keeps a translation and its launchers under snapshot tests.

use culantro::{Options, Target};

fn in_the_snapshot_folder(test: impl FnOnce()) {
    insta::with_settings!({snapshot_path => "../../../snapshots/rust", prepend_module_to_snapshot => false, omit_expression => true}, { test() });
}

#[test]
fn translation() {
    let options = Options {
        includes: vec!["kernels/include".into()],
        defines: vec!["UNROLL=4".into()],
        ..Options::default()
    };
    let translation =
        culantro::translate("kernels/saxpy.cu".as_ref(), &options, Target::Portable, &[]).unwrap();
    in_the_snapshot_folder(|| {
        insta::assert_snapshot!("saxpy.cl", translation.opencl);
        insta::assert_debug_snapshot!("saxpy.arguments", translation.manifest.kernels[0].arguments);
    });
}

#[test]
fn launchers() {
    in_the_snapshot_folder(|| {
        insta::assert_snapshot!("kernels.rs", include_str!(concat!(env!("OUT_DIR"), "/kernels.rs")))
    });
}
