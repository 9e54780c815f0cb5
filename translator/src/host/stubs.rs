//! Replaces the body of a kernel with a stub that hands its arguments to the shim.
//!
//! ```text
//! template <class T, int N> __global__ void k(T *p) { ... }
//! template <class T, int N> void k(T *p) {
//!     __Stub<7, __List<__List<T>, __List<__Value<decltype(N), N>>>, decltype(p)>::__launch<&k<T, N>>(p);
//! }
//! ```

use super::edits::Edits;
use super::parameters::{self, Parameter};
use crate::diagnostic::{Diagnostic, Result};
use crate::front::item::{Item, TemplateParameter, TemplateParameterKind};
use crate::front::token::{Pos, Span, Tokens};

/// Starts the name of a class template that carries a template template argument.
pub const TEMPLATE_CARRIER: &str = "__culantro_template_";

/// A parameter of the kernel or of its template.
struct Named {
    name: String,
    /// `...` for a pack.
    dots: &'static str,
}

impl Named {
    fn new(name: String, is_pack: bool) -> Self {
        Self { name, dots: if is_pack { "..." } else { "" } }
    }

    fn expanded(&self) -> String {
        format!("{}{}", self.name, self.dots)
    }
}

/// Rewrites the kernel `item`, whose body is `block`, as definition `number`.
pub fn rewrite(
    tokens: &Tokens,
    edits: &mut Edits,
    item: &Item,
    block: Span,
    number: usize,
) -> Result<()> {
    let open = parameters::list_after(tokens, item.pos)
        .ok_or_else(|| Diagnostic::new(item.pos, "cannot read the parameters of this kernel"))?;
    let mut stub = Stub { tokens, edits, item };
    let values: Vec<Named> = parameters::split(tokens, open).iter().map(|p| stub.name(p)).collect();
    let header = item.templates.last().map_or(&[][..], |header| header);
    let generics: Vec<Named> = header.iter().map(|p| stub.name_generic(p)).collect();
    let lists = header.iter().zip(&generics).map(|(p, named)| stub.argument_list(p, named));
    let lists = lists.collect::<Vec<_>>().join(", ");

    let types: String =
        values.iter().map(|p| format!(", decltype({}){}", p.name, p.dots)).collect();
    let own_name = stub.own_name(&generics);
    let arguments = values.iter().map(Named::expanded).collect::<Vec<_>>().join(", ");
    let class = format!("::__culantro::__Stub<{number}, ::__culantro::__List<{lists}>{types}>");
    edits.replace_body(block, &format!("{class}::template __launch<&{own_name}>({arguments});"));
    Ok(())
}

struct Stub<'a, 't> {
    tokens: &'a Tokens,
    edits: &'a mut Edits<'t>,
    item: &'a Item,
}

impl Stub<'_, '_> {
    /// Names a parameter that has no name, and renames one that hides the kernel.
    fn name(&mut self, parameter: &Parameter) -> Named {
        let given = self.tokens.text(parameter.name);
        if parameter.is_named && given != &*self.item.name {
            return Named::new(given.into(), parameter.is_pack);
        }
        let name = format!("__culantro_{}", parameter.name.0);
        if parameter.is_named {
            self.edits.replace(parameter.name, &name);
        } else {
            self.edits.prepend(parameter.name, &name);
        }
        Named::new(name, parameter.is_pack)
    }

    fn name_generic(&mut self, generic: &TemplateParameter) -> Named {
        if !generic.name.is_empty() {
            return Named::new(generic.name.to_string(), generic.is_pack);
        }
        let name = match generic.kind {
            TemplateParameterKind::Value(span) => parameters::read(self.tokens, span).name,
            _ => Pos(self.keyword(generic).0 + 1 + u32::from(generic.is_pack)),
        };
        self.name(&Parameter { name, is_named: false, is_pack: generic.is_pack, end: name })
    }

    /// The `class` or `typename` of a parameter that is no value.
    fn keyword(&self, generic: &TemplateParameter) -> Pos {
        let is_keyword = |&pos: &Pos| matches!(self.tokens.text(pos), "class" | "typename");
        (0..=generic.pos.0).rev().map(Pos).find(is_keyword).unwrap_or(generic.pos)
    }

    /// The arguments of one template parameter, as a type.
    fn argument_list(&mut self, generic: &TemplateParameter, named: &Named) -> String {
        let Named { name, dots } = named;
        let argument = match generic.kind {
            TemplateParameterKind::Type => name.clone(),
            TemplateParameterKind::Value(_) => {
                format!("::__culantro::__Value<decltype({name}), {name}>")
            }
            TemplateParameterKind::Template => format!("{}<{name}>", self.declare_carrier(generic)),
        };
        format!("::__culantro::__List<{argument}{dots}>")
    }

    /// No one class template takes every template, so each such parameter gets its own.
    fn declare_carrier(&mut self, generic: &TemplateParameter) -> String {
        let (tokens, keyword) = (self.tokens, self.keyword(generic));
        let is_header = |pos: Pos| tokens.text(pos) == "template" && tokens.text(pos.next()) == "<";
        let mut headers = (0..keyword.0).rev().map(Pos).filter(|&pos| is_header(pos));
        let own = headers.find(|&pos| tokens.closing_angle(pos.next()) == Some(keyword.previous()));
        let kernels = headers.find(|pos| !matches!(tokens.text(pos.previous()), "<" | ","));
        let name = format!("{TEMPLATE_CARRIER}{}", keyword.0);
        if let (Some(start), Some(kernels)) = (own, kernels) {
            let parameter = tokens.spell(Span { start, end: keyword.next() });
            self.edits.prepend(kernels, &format!("template <{parameter}> struct {name};"));
        }
        name
    }

    /// How the stub names itself.
    fn own_name(&self, generics: &[Named]) -> String {
        let name = &self.item.name;
        if self.item.templates.is_empty() {
            return name.to_string();
        }
        let arguments = match self.item.arguments {
            Some(span) => self.tokens.spell(span),
            None => generics.iter().map(Named::expanded).collect::<Vec<_>>().join(", "),
        };
        format!("{name}< {arguments}>")
    }
}
