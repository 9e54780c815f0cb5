//! Finds explicit instantiations, which the index passes over since they declare no name.

use super::token::{Pos, Span, Symbol, TokenKind, Tokens};

/// `template void k<float>(float *);`
pub struct Instantiation {
    /// Those around it, outermost first. An unnamed one's name is empty.
    pub namespaces: Vec<Symbol>,
    /// What lies between `template` and `;`.
    pub span: Span,
    /// `extern template` leaves the definition to another file.
    pub is_extern: bool,
}

pub fn find(tokens: &Tokens) -> Vec<Instantiation> {
    let text = |pos: Pos| &*tokens[pos].text;
    let until = |start: Pos, stops: &'static [&str]| {
        let level = std::iter::successors(Some(start), |&pos| Some(tokens.closer(pos).next()));
        level.take_while(move |&pos| {
            tokens[pos].kind != TokenKind::End && !stops.contains(&text(pos))
        })
    };
    // Each namespace that is open, with its closing brace.
    let (mut open, mut found, mut pos) = (Vec::<(Symbol, Pos)>::new(), Vec::new(), Pos(0));
    while tokens[pos].kind != TokenKind::End {
        let stop = |stops| until(pos, stops).last().map_or(pos, |it| tokens.closer(it).next());
        let before = text(pos.previous());
        match text(pos) {
            "}" => open.retain(|it| it.1 != pos),
            "{" if tokens[pos.previous()].kind == TokenKind::String => {
                pos = pos.next();
                continue;
            }
            "namespace" if text(stop(&["{", ";"])) == "{" => {
                let (brace, outer) = (stop(&["{"]), open.len());
                let names = until(pos, &["{"]).filter(|&it| tokens[it].is_identifier());
                open.extend(names.map(|it| (tokens[it].text.clone(), tokens.closer(brace))));
                open.extend((open.len() == outer).then(|| ("".into(), tokens.closer(brace))));
                pos = brace.next();
                continue;
            }
            "template"
                if text(pos.next()) != "<" && matches!(before, ";" | "{" | "}" | "extern") =>
            {
                let namespaces = open.iter().map(|it| it.0.clone()).collect();
                found.push(Instantiation {
                    namespaces,
                    is_extern: before == "extern",
                    span: Span { start: pos.next(), end: stop(&[";"]) },
                });
            }
            _ => {}
        }
        pos = tokens.closer(pos).next();
    }
    found
}
