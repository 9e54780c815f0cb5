//! Culantro as cargo's users meet it: from a crate outside the repository, and once installed.

mod build_scripts;
#[path = "../common/mod.rs"]
mod common;
mod installing;

use std::fs;
use std::path::Path;
use std::process::Command;

fn cargo(subcommand: &str, target_folder: &Path) -> Command {
    let mut cargo = common::command(env!("CARGO"));
    cargo.arg(subcommand).env("CARGO_TARGET_DIR", target_folder).env("CARGO_TERM_COLOR", "never");
    cargo
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}
