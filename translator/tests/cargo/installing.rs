//! Each way to `cargo install` gives a command that needs nothing that it was built from.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::common::{command, culantro, pass, repository, succeed, with_cccl};

const PACKAGES: [&str; 2] = ["culantro-runtime", "culantro"];

/// A fresh clone of the files as they are now.
fn check_out(checkout: &Path) {
    let git = |folder: &Path, arguments: &str| {
        succeed(command("git").arg("-C").arg(folder).args(arguments.split(' ')))
    };
    let files = git(&repository(), "ls-files -z --cached --others --exclude-standard");
    fs::create_dir(checkout).unwrap();
    let mut copy = command("cp");
    copy.current_dir(repository()).args(["--parents", "--no-dereference", "--target-directory"]);
    succeed(copy.arg(checkout).args(files.split_terminator('\0')));
    git(checkout, "init");
    git(checkout, "add .");
    git(checkout, "-c user.name=Test -c user.email=test@example.com commit -m Test");
}

/// A cargo that has downloaded nothing yet. Its home and its target folder lie in `sources`.
fn cargo(subcommand: &str, sources: &Path) -> Command {
    let mut cargo = crate::cargo(subcommand, &sources.join("target"));
    cargo.env("CARGO_HOME", sources.join("home"));
    // The user's own settings may name a mirror.
    let settings = Path::new(env!("CARGO_HOME")).join("config.toml");
    if settings.exists() {
        cargo.arg("--config").arg(settings);
    }
    cargo
}

/// Returns the folder of each of [`PACKAGES`].
fn package_and_unpack(sources: &Path, checkout: &Path) -> [PathBuf; 2] {
    let mut package = cargo("package", sources);
    package.arg("--no-verify").arg("--manifest-path").arg(checkout.join("Cargo.toml"));
    succeed(package.args(PACKAGES.map(|name| format!("--package={name}"))));
    PACKAGES.map(|name| {
        let name = format!("{name}-{}", env!("CARGO_PKG_VERSION"));
        let archive = sources.join(format!("target/package/{name}.crate"));
        succeed(command("tar").arg("-xf").arg(archive).current_dir(sources));
        for file in ["README.md", "LICENSE-MIT", "LICENSE-APACHE"] {
            let [packed, own] = [sources.join(&name), repository()].map(|it| it.join(file));
            assert_eq!(fs::read(packed).unwrap(), fs::read(own).unwrap(), "{name}/{file}");
        }
        sources.join(name)
    })
}

#[test]
#[ignore = "it builds Culantro three times"]
fn from_a_path_a_git_url_and_packages() {
    let (scratch, roots) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let (sources, checkout) = (scratch.path(), scratch.path().join("checkout"));
    let install = |route: &str| {
        let mut install = cargo("install", sources);
        install.arg("--debug").arg("--root").arg(roots.path().join(route));
        install
    };
    check_out(&checkout);
    succeed(install("git").arg(format!("--git=file://{}", checkout.display())).arg("culantro"));
    succeed(install("path").arg("--locked").arg("--path").arg(checkout.join("translator")));
    let [shim, translator] = package_and_unpack(sources, &checkout);
    fs::remove_dir_all(checkout).unwrap();
    let patch = format!("--config=patch.crates-io.culantro-runtime.path={shim:?}");
    succeed(install("packages").arg(patch).arg("--path").arg(translator));
    scratch.close().unwrap();

    let program = repository().join("fixtures/core/evaluator_struct.cu");
    let translation = succeed(culantro("translate").arg(&program));
    for route in ["git", "path", "packages"] {
        let root = roots.path().join(route);
        let installed = |subcommand: &str| {
            let mut installed = command(root.join("bin/culantro"));
            installed.current_dir(&root).env("CULANTRO_CACHE_DIR", root.join("cache"));
            installed.arg(subcommand);
            installed
        };
        pass(installed("run").arg(&program));
        assert_eq!(succeed(installed("translate").arg(&program)), translation);
        let mut compiler = installed("cc");
        with_cccl(&mut compiler);
        compiler.arg(repository().join("fixtures/projects/three_libraries.cu"));
        succeed(compiler.args(["-lcublas", "-lnvrtc", "-lcuda", "-o", "three"]));
        pass(&mut command(root.join("three")));
    }
}
