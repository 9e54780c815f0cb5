//! What the tests share: where things are, and how commands are run.

#[allow(dead_code, reason = "few tests need these")]
pub mod vendors;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// Turns a hang into a failure. No test comes near it.
const SECONDS_TO_GIVE_UP: &str = "900";

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().into()
}

const CCCL_VARIABLE: &str = "CULANTRO_CCCL_DIR";

/// Lets a command find the CCCL that is installed.
#[allow(dead_code, reason = "few tests need it")]
pub fn with_cccl(command: &mut Command) -> &mut Command {
    command.env(CCCL_VARIABLE, std::env::var_os(CCCL_VARIABLE).unwrap_or_default())
}

/// A command that the user's settings do not reach, bar their choice of device. It finds no CCCL.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new("/usr/bin/timeout");
    command.arg(SECONDS_TO_GIVE_UP).arg(program).env_remove("CULANTRO_PORTABLE");
    command.env("CULANTRO_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    command.env(CCCL_VARIABLE, "/dev/null");
    command
}

pub fn culantro(subcommand: &str) -> Command {
    let mut culantro = command(env!("CARGO_BIN_EXE_culantro"));
    culantro.arg(subcommand);
    culantro
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

fn run(command: &mut Command, should_succeed: bool) -> Output {
    let output = command.output().unwrap();
    let (status, stdout, stderr) = (output.status, text(&output.stdout), text(&output.stderr));
    let wanted = i32::from(!should_succeed);
    assert!(status.code() == Some(wanted), "{command:?}\nended with {status}\n{stdout}{stderr}");
    output
}

/// Returns its standard output.
pub fn succeed(command: &mut Command) -> String {
    text(&run(command, true).stdout)
}

/// Returns its standard error.
pub fn fail(command: &mut Command) -> String {
    let output = run(command, false);
    assert_eq!(text(&output.stdout), "");
    let stderr = text(&output.stderr);
    assert!(!stderr.contains("internal error"), "{stderr}");
    stderr
}

/// Runs a program that checks its own numbers.
pub fn pass(command: &mut Command) {
    let stdout = succeed(command);
    assert_eq!(stdout.lines().last(), Some("PASS"), "{stdout}");
}
