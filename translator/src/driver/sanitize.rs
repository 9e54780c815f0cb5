//! Runs a program under Oclgrind, and words its reports in CUDA's terms.
//!
//! The program's kernels were printed with `#line`, so Oclgrind's places are CUDA's already.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read};
use std::os::fd::AsRawFd;
use std::path::Path;
use std::process::Command;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet, Title};

use super::sources::read_lines;
use super::{Error, Result, cc};

const SIMULATOR: &str = "oclgrind";
/// Its sizes are a GPU's. It reports each thread's fault, and most of those are repeats.
const FLAGS: &str = "--data-races --max-errors 100000 --local-mem-size 166912 \
                     --constant-mem-size 65536 --global-mem-size 4294967295";

/// Oclgrind's words, and CUDA's.
const TERMS: &[(&str, &str)] = &[
    (" at global memory", " in global memory"),
    (" at local memory", " in shared memory"),
    (" at private memory", " in a thread's own memory"),
    (" at constant memory", " in constant memory"),
    ("Work-group divergence detected (barrier)", "a barrier that only some threads reach"),
];

/// One of Oclgrind's reports. A race has two threads, and two places.
#[derive(Default)]
struct Report {
    title: String,
    kernel: String,
    threads: Vec<String>,
    places: Vec<(String, usize)>,
}

/// Returns the program's status or, if that is 0 and there were reports, 1.
pub fn run(program: &Path, arguments: &[OsString]) -> Result<u8> {
    Command::new(SIMULATOR).arg("--version").output().map_err(|cause| {
        Error::io("run Oclgrind")(cause).help("install it: Debian's package is `oclgrind`")
    })?;
    // A file would be emptied whenever the program opened a device again.
    let (log, writer) = io::pipe().map_err(Error::io("make a pipe"))?;
    let path = format!("/proc/{}/fd/{}", std::process::id(), writer.as_raw_fd());
    let mut command = Command::new(SIMULATOR);
    command.args(FLAGS.split(' ')).args(["--log", &path]).arg(program).args(arguments);
    // Threads that share a work-item cannot be seen to race.
    command.env("CULANTRO_THREAD_LOOPS", "0").env_remove("CULANTRO_LIMITS");
    command.env_remove("CULANTRO_DEVICE");
    let reader = std::thread::spawn(|| show_reports(log));
    let status = cc::run(&mut command);
    drop(writer);
    let count = reader.join().map_err(|_| Error::message("cannot read Oclgrind's reports"))?;
    status.map(|status| if status == 0 { u8::from(count > 0) } else { status })
}

/// Shows each fault once, however many threads meet it, and gives their count.
fn show_reports(log: impl Read) -> usize {
    let (mut shown, mut report) = (BTreeSet::new(), Report::default());
    let lines = BufReader::new(log).split(b'\n').map_while(io::Result::ok);
    for line in lines.chain([Vec::new()]) {
        if !line.is_empty() {
            report.read(&String::from_utf8_lossy(&line));
            continue;
        }
        let report = std::mem::take(&mut report);
        let places: BTreeSet<_> = report.places.iter().cloned().collect();
        if !report.title.is_empty() && shown.insert((report.kind(), places)) {
            eprintln!("{}\n", report.render());
        }
    }
    shown.len()
}

impl Report {
    fn read(&mut self, line: &str) {
        let Some(detail) = line.strip_prefix('\t') else {
            let line = line.split(" address 0x").next().unwrap_or_default();
            let title = TERMS.iter().fold(line.to_owned(), |it, (from, to)| it.replace(from, to));
            let first: String = title.chars().take(1).collect();
            self.title = title.replacen(&first, &first.to_lowercase(), 1);
            return;
        };
        if let Some(kernel) = detail.strip_prefix("Kernel:") {
            self.kernel = kernel.trim().into();
        }
        self.threads.extend(thread_in(detail));
        self.places.extend(place_in(detail));
    }

    /// The title, less the numbers that differ from thread to thread.
    fn kind(&self) -> String {
        self.title.replace(|it: char| it.is_ascii_digit(), "")
    }

    fn render(&self) -> String {
        let titles = [
            Level::ERROR.primary_title(&self.title),
            Level::NOTE.primary_title("the other access is here"),
        ];
        let mut groups: Vec<Group> = (titles.into_iter().enumerate())
            .filter(|&(index, _)| index < self.places.len().max(1))
            .map(|(index, title)| self.located(title, index))
            .collect();
        if !self.kernel.is_empty() {
            let text = format!("in the kernel `{}`", self.kernel);
            groups.push(Group::with_title(Level::NOTE.primary_title(text)));
        }
        Renderer::plain().render(&groups)
    }

    fn located<'a>(&'a self, title: Title<'a>, index: usize) -> Group<'a> {
        let Some((file, number)) = self.places.get(index) else { return Group::with_title(title) };
        let Some(line) = read_lines(file.as_ref()).into_iter().nth(number.wrapping_sub(1)) else {
            return title.element(Origin::path(file).line(*number));
        };
        let statement = line.len() - line.trim_start().len()..line.trim_end().len();
        let span = AnnotationKind::Primary.span(statement.start.min(statement.end)..statement.end);
        let annotation = span.label(self.threads.get(index));
        title.element(Snippet::source(line).line_start(*number).path(file).annotation(annotation))
    }
}

/// From `Entity: Global(33,0,0) Local(1,0,0) Group(1,0,0)`.
fn thread_in(detail: &str) -> Option<String> {
    let (thread, block) = detail.split_once(" Local")?.1.split_once(" Group")?;
    Some(format!("thread {thread} of block {}", block.trim()))
}

/// From `At line 20 (column 2) of a.cu:`. The column is that of the OpenCL.
fn place_in(detail: &str) -> Option<(String, usize)> {
    let (number, rest) = detail.strip_prefix("At line ")?.split_once(' ')?;
    Some((rest.split_once(") of ")?.1.strip_suffix(':')?.into(), number.parse().ok()?))
}
