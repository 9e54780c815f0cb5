//! Choosing a lowering, building it, and the cache of binaries.

use std::fs;

use culantro_runtime::internal::{MemoryKind, devices_with};
use culantro_runtime::manifest::Lowering;
use culantro_runtime::{Code, Device, Settings, Specialize};

use crate::support::*;

fn adds(device: &Device, kernel: &culantro_runtime::Kernel) {
    let words = upload(device, MemoryKind::Device, &[2, 3]);
    launch(device, kernel, 1, &[words, words + 8]).unwrap();
    assert_eq!(download(device, words), [5, 3]);
}

#[test]
fn a_kernel_that_cannot_run_says_why_and_spares_the_others() {
    let device = open(&settings());
    let broken =
        Lowering { text: "kernel void accumulate() { planted_name; }".into(), ..accumulate() };
    let exotic = Lowering { needs: vec!["telepathy".into()], ..broken.clone() };
    let kernels = vec![vec![broken], vec![exotic.clone()], vec![exotic, accumulate()]];
    let module = load(&device, kernels, Vec::new());

    let error = launch(&device, &module.kernel(0).unwrap(), 1, &[0, 0]).unwrap_err();
    assert_eq!(error.code(), Code::InvalidKernelImage);
    assert!(error.to_string().contains("planted_name"), "{error}");

    let error = module.kernel(1).err().unwrap();
    assert_eq!(error.code(), Code::NoKernelImageForDevice);
    assert!(error.to_string().contains("`telepathy`"), "{error}");

    adds(&device, &module.kernel(2).unwrap());
}

#[test]
fn a_binary_is_reused_and_a_damaged_one_replaced() {
    use std::os::unix::fs::MetadataExt;
    let root = tempfile::tempdir().unwrap();
    let run = || {
        let (cache, specialize) = (Some(root.path().into()), Some(Specialize::Always));
        let device = open(&Settings { cache, specialize, ..settings() });
        adds(&device, &kernel(&device, accumulate()));
        drop(device);
        // The other lists what to preload.
        let entries = fs::read_dir(root.path().join("programs")).unwrap();
        let path = entries
            .map(|it| it.unwrap().path())
            .max_by_key(|it| fs::metadata(it).unwrap().len())
            .unwrap();
        (fs::metadata(&path).unwrap().ino(), path)
    };
    let (file, path) = run();
    assert_eq!(run().0, file, "an entry that is rebuilt is a new file");

    let mut bytes = fs::read(&path).unwrap();
    bytes.truncate(bytes.len() / 2);
    fs::write(&path, bytes).unwrap();
    assert_ne!(run().0, file);
}

#[test]
fn a_device_is_chosen_by_index_or_name() {
    let choose = |wanted: &str| {
        let devices = devices_with(&Settings { device: Some(wanted.into()), ..settings() })?;
        Ok(devices.into_iter().find(|device| device.chosen).unwrap())
    };
    let first = choose("0").unwrap();
    assert_eq!(first.index, 0);
    assert_eq!(choose(&first.name.to_uppercase()).unwrap().name, first.name);
    for wanted in ["99", "no such device"] {
        let error: culantro_runtime::Error = choose(wanted).unwrap_err();
        assert_eq!(error.code(), Code::NoDevice);
        assert!(error.to_string().contains(&first.name), "{error}");
    }
}
