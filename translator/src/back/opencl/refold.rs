//! Breaks the long lines of the helpers, which are written by hand, for a reader.

use super::{INDENT, LINE_WIDTH, Printer};

impl Printer<'_> {
    pub fn refolded(&self, text: String) -> String {
        if !self.program.options.is_readable {
            return text;
        }
        let (mut out, mut is_continued) = (String::new(), false);
        for line in text.lines() {
            let code = line.trim_start();
            let margin = &line[..line.len() - code.len()];
            let is_directive = is_continued || code.starts_with('#');
            is_continued = line.ends_with('\\');
            match code.strip_prefix("// ") {
                _ if line.len() <= LINE_WIDTH => out += &format!("{line}\n"),
                Some(text) => out += &self.comment(text, margin.len() / INDENT.len()),
                None => fold(margin, code, if is_directive { " \\" } else { "" }, &mut out),
            }
        }
        out
    }
}

/// `end` follows each line but the last.
fn fold(margin: &str, mut code: &str, end: &str, out: &mut String) {
    let inner = format!("{margin}{INDENT}");
    let function = code.strip_suffix("; }").and_then(|it| it.split_once(") { "));
    if let Some((head, body)) = function.filter(|_| end.is_empty() && !code.contains('"')) {
        fold(margin, &format!("{head}) {{"), end, out);
        fold(&inner, &format!("{body};"), end, out);
        return *out += &format!("{margin}}}\n");
    }
    let mut margin = margin;
    while margin.len() + code.len() > LINE_WIDTH
        && let Some(space) = best_space(code, LINE_WIDTH.saturating_sub(margin.len() + end.len()))
    {
        *out += &format!("{margin}{}{end}\n", &code[..space]);
        (margin, code) = (&inner, &code[space + 1..]);
    }
    *out += &format!("{margin}{code}\n");
}

/// The last of the spaces within a width that the fewest brackets hold. It follows a comma or an
/// operator, or comes before an attribute, and lies in no string and no comment.
fn best_space(code: &str, width: usize) -> Option<usize> {
    let (mut depth, mut is_quoted, mut before, mut spaces) = (0, false, ' ', Vec::new());
    for (index, letter) in code.char_indices().take_while(|it| it.0 <= width) {
        match letter {
            '"' if before != '\\' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '/' if before == '/' => break,
            '(' | '[' => depth += 1,
            ')' | ']' => depth -= 1,
            ' ' if index > width / 4
                && (!before.is_alphanumeric() && !" )]_".contains(before)
                    || code[index..].starts_with(" __")) =>
            {
                spaces.push((-depth, before == ',', index));
            }
            _ => {}
        }
        before = letter;
    }
    spaces.into_iter().max().map(|it| it.2)
}
