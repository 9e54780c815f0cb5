//! Renders diagnostics as rustc does, at the user's file, line and column.

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet, Title};

use super::sources::Sources;
use super::{Error, Place};
use crate::diagnostic::{Diagnostic, Note, SUGGESTION};
use crate::front::token::{Pos, Tokens};

const MAX_ERRORS: usize = 20;
/// Of a longer chain of notes, this many are shown from each end.
const NOTES_AT_EACH_END: usize = 6;

pub fn render(tokens: &Tokens, diagnostics: Vec<Diagnostic>) -> Error {
    let (diagnostics, mut sources) = (arrange(tokens, diagnostics), Sources::new(tokens));
    let shown = diagnostics.iter().take(MAX_ERRORS);
    let suggestion = |it: &Diagnostic| it.help.clone().filter(|it| it.starts_with(SUGGESTION));
    let suggestions = shown.clone().map(suggestion).collect();
    let located = shown.map(|it| (it.message.clone(), place(&mut sources, it.pos))).collect();
    let mut error =
        Error::located_at(&render_all(&mut sources, Level::ERROR, &diagnostics), located);
    error.suggestions = suggestions;
    error
}

/// Where warnings go: our own, and the host compiler's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Warnings {
    #[default]
    ToStandardError,
    /// Cargo hides a build script's standard error, and shows what it is sent in its own form.
    ToCargo,
    /// Kept for NVRTC's log.
    #[doc(hidden)]
    ToLog,
}

static LOG: Mutex<Vec<u8>> = Mutex::new(Vec::new());

impl Warnings {
    /// What has been kept for the log.
    pub(super) fn take_log() -> String {
        let log = std::mem::take(&mut *LOG.lock().unwrap_or_else(PoisonError::into_inner));
        String::from_utf8_lossy(&log).into()
    }

    /// With nowhere to show a warning, the build can still go on.
    pub(super) fn show(self, text: &[u8]) {
        let _ = match self {
            Self::ToStandardError => io::stderr().write_all(text),
            Self::ToLog => LOG.lock().unwrap_or_else(PoisonError::into_inner).write_all(text),
            Self::ToCargo => {
                let text = String::from_utf8_lossy(text);
                let lines = text.split(['\n', '\r']).filter(|line| !line.is_empty());
                let commands: String = lines.map(|it| format!("cargo::warning={it}\n")).collect();
                io::stdout().write_all(commands.as_bytes())
            }
        };
    }
}

pub fn warn(tokens: &Tokens, diagnostics: Vec<Diagnostic>, to: Warnings) {
    to.show(warnings(tokens, diagnostics).as_bytes());
}

pub fn warnings(tokens: &Tokens, diagnostics: Vec<Diagnostic>) -> String {
    render_all(&mut Sources::new(tokens), Level::WARNING, &arrange(tokens, diagnostics))
}

pub fn place(sources: &mut Sources, pos: Pos) -> Place {
    let token = &sources.tokens[pos];
    let file = sources.tokens.files[token.file as usize].path.display().to_string();
    let column = sources.locate(pos).map(|it| it.line[..it.range.start].chars().count() + 1);
    Place { file, line: token.line, column: column.unwrap_or(0) as u32 }
}

fn arrange(tokens: &Tokens, diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut diagnostics: Vec<_> =
        diagnostics.into_iter().map(|d| lead_with_user(tokens, d)).collect();
    // The instantiations of a template, and its two lowerings, often share a fault.
    diagnostics.sort_by(|a, b| (a.pos, &a.message).cmp(&(b.pos, &b.message)));
    diagnostics.dedup_by(|a, b| (a.pos, &a.message) == (b.pos, &b.message));
    diagnostics
}

fn render_all(sources: &mut Sources, level: Level, diagnostics: &[Diagnostic]) -> String {
    let shown = diagnostics.iter().take(MAX_ERRORS);
    let mut text: String =
        shown.map(|diagnostic| render_one(sources, level.clone(), diagnostic) + "\n\n").collect();
    if diagnostics.len() > MAX_ERRORS {
        text += &format!("{} more are not shown\n", diagnostics.len() - MAX_ERRORS);
    }
    text
}

/// Moves an error in one of our headers, or the system's, to the nearest place in the user's code.
fn lead_with_user(tokens: &Tokens, mut diagnostic: Diagnostic) -> Diagnostic {
    let is_users = |pos: Pos| !tokens.files[tokens[pos].file as usize].is_system;
    if !is_users(diagnostic.pos)
        && let Some(index) = diagnostic.notes.iter().position(|note| is_users(note.pos))
    {
        let header = Note { pos: diagnostic.pos, message: "it arises in this header".into() };
        diagnostic.pos = diagnostic.notes[index].pos;
        diagnostic.notes.insert(0, header);
    }
    diagnostic
}

fn render_one(sources: &mut Sources, level: Level, diagnostic: &Diagnostic) -> String {
    let title = level.primary_title(&diagnostic.message);
    let mut groups = vec![located(sources, title, diagnostic.pos, AnnotationKind::Primary)];
    let hidden = NOTES_AT_EACH_END..diagnostic.notes.len().saturating_sub(NOTES_AT_EACH_END);
    for (index, note) in diagnostic.notes.iter().enumerate() {
        if hidden.len() < 2 || !hidden.contains(&index) {
            let title = Level::NOTE.primary_title(&note.message);
            groups.push(located(sources, title, note.pos, AnnotationKind::Context));
        } else if index == hidden.start {
            let title = format!("{} more steps are not shown", hidden.len());
            groups.push(Group::with_title(Level::NOTE.primary_title(title)));
        }
    }
    groups.extend(
        diagnostic.help.iter().map(|help| Group::with_title(Level::HELP.primary_title(help))),
    );
    Renderer::plain().render(&groups)
}

fn located<'a>(
    sources: &mut Sources,
    title: Title<'a>,
    pos: Pos,
    kind: AnnotationKind,
) -> Group<'a> {
    let token = &sources.tokens[pos];
    let line = token.line as usize;
    let path = sources.tokens.files[token.file as usize].path.display().to_string();
    match sources.locate(pos) {
        Some(found) => {
            let snippet = Snippet::source(found.line).line_start(line).path(path);
            title.element(snippet.annotation(kind.span(found.range)))
        }
        None => title.element(Origin::path(path).line(line)),
    }
}
