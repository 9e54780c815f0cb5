//! Gives each of the user's functions the comment that stands above it in the source.

use super::sources::Sources;
use crate::front::token::Tokens;
use crate::ir::Module;

/// The most lines of `template <...>` and specifiers between a comment and its function's name.
const MAX_HEAD_LINES: usize = 6;

pub fn fill(module: &mut Module, tokens: &Tokens) {
    let mut sources = Sources::new(tokens);
    for (_, function) in module.functions.iter_mut().filter(|(_, function)| !function.is_library) {
        let Some(name) = sources.locate(function.pos) else { continue };
        // After another declaration on the line, the comment above is that one's.
        if !name.line[..name.range.start].contains(['{', '}', ';', '=']) {
            function.comment = sources.lines_to(function.pos).and_then(above);
        }
    }
}

/// The comment above the declaration that the last of `lines` names.
fn above(lines: &[String]) -> Option<String> {
    let upwards = lines.iter().rev().skip(1).map(|line| line.trim());
    let head = upwards.clone().take(MAX_HEAD_LINES).take_while(|line| is_head(line)).count();
    let mut upwards = upwards.skip(head).peekable();
    let mut comment = if upwards.peek()?.starts_with("//") {
        upwards.map_while(|line| line.strip_prefix("//")).collect()
    } else {
        block(upwards)?
    };
    comment.reverse();
    let texts =
        comment.iter().map(|line| line.trim_start_matches(['/', '*', '!']).trim_end_matches('*'));
    let texts: Vec<_> =
        texts.map(|text| text.strip_prefix(' ').unwrap_or(text).trim_end()).collect();
    Some(texts.join("\n").trim().to_string()).filter(|text| !text.is_empty())
}

fn is_head(line: &str) -> bool {
    !(line.is_empty()
        || line.starts_with('#')
        || line.ends_with(['{', '}', ';', ':', '/'])
        || line.contains("//"))
}

/// The lines, upwards, of the `/* */` comment that ends the first, if it has its lines to itself.
fn block<'a>(mut upwards: impl Iterator<Item = &'a str>) -> Option<Vec<&'a str>> {
    let mut line = upwards.next()?.strip_suffix("*/")?;
    let mut lines = Vec::new();
    while !line.contains("/*") {
        lines.push(line);
        line = upwards.next()?;
    }
    lines.push(line.strip_prefix("/*").filter(|rest| !rest.contains("*/"))?);
    Some(lines)
}

#[cfg(test)]
mod tests {
    fn above(source: &str) -> Option<String> {
        super::above(&source.lines().map(String::from).collect::<Vec<_>>())
    }

    #[test]
    fn finds_the_comment_above_a_head() {
        assert_eq!(
            above("int a;\n/// One,\n//   two.\ntemplate <class T>\nT f()").unwrap(),
            "One,\n  two."
        );
        assert_eq!(above("/**\n * One.\n */\n__device__\nint f()").unwrap(), "One.");
    }

    #[test]
    fn leaves_the_comments_of_others() {
        assert_eq!(above("// Apart.\n\nint f()"), None);
        assert_eq!(above("int a; // Of a.\nint f()"), None);
        assert_eq!(above("int a; /* Of a. */\nint f()"), None);
    }
}
