//! Writes the struct that stands for a device lambda, and the expression that makes one.

use super::scopes::{DeviceLambda, Kind};
use super::splices::Splices;
use super::syntax::Capture;
use crate::diagnostic::{Diagnostic, Result};
use crate::front::Unit;
use crate::front::item::Declared;
use crate::front::keyword::Keyword;
use crate::front::token::{Pos, Span, Symbol, Tokens};

/// The field that holds `this`, or a copy of `*this`.
const OBJECT: &str = "__object";

/// A parameter of the struct's template.
struct Generic {
    declaration: String,
    argument: String,
}

struct Field {
    name: String,
    /// What it is initialised with, where the lambda stood.
    value: String,
    is_array: bool,
}

pub struct Closure<'a> {
    pub name: String,
    tokens: &'a Tokens,
    found: &'a DeviceLambda,
    generics: Vec<Generic>,
    /// It must be the last of the template's parameters.
    pack: Option<Generic>,
    fields: Vec<Field>,
    constants: Vec<(Symbol, Declared)>,
    directives: String,
    copies_object: bool,
}

impl<'a> Closure<'a> {
    pub fn new(tokens: &'a Tokens, name: String, found: &'a DeviceLambda) -> Result<Self> {
        let captures = found.lambda.captures(tokens);
        if let Some(&Capture::Reference(pos)) =
            captures.iter().find(|c| matches!(c, Capture::Reference(_)))
        {
            return Err(Diagnostic::new(
                pos,
                "a `__device__` lambda in host code cannot capture by reference",
            )
            .help("capture by value, with `[=]`"));
        }
        // Structs of one name in two files must be different types, or the linker would merge kernels.
        let generics =
            vec![Generic { declaration: "class".into(), argument: "::__culantro::__File".into() }];
        let copies_object = captures.iter().any(|capture| matches!(capture, Capture::Object));
        let (pack, fields, constants, directives) = Default::default();
        let mut closure = Self {
            name,
            tokens,
            found,
            generics,
            pack,
            fields,
            constants,
            directives,
            copies_object,
        };
        for (local, used_at) in found.locals.values() {
            closure.take(&local.name, &local.kind).map_err(|what| {
                Diagnostic::new(
                    *used_at,
                    format!("a `__device__` lambda in host code cannot use {what}"),
                )
                .note(local.pos, format!("`{}` is declared here", local.name))
            })?;
        }
        if !found.object_uses.is_empty() {
            let object = if copies_object { "*this" } else { "this" };
            closure.add_field(OBJECT, &captured(object), object.into(), false);
        }
        Ok(closure)
    }

    fn take(&mut self, name: &Symbol, kind: &Kind) -> std::result::Result<(), &'static str> {
        match kind {
            Kind::Variable { is_array } => {
                // The constructor's reference cannot bind to what is `volatile` or `__restrict__`.
                let ty = captured(name);
                self.add_field(name, &ty, format!("const_cast<const {ty} &>({name})"), *is_array);
            }
            Kind::Initialized(value) => {
                let value = self.tokens.spell(*value);
                let copy = format!("::__culantro::__by_value({value})");
                self.add_field(name, &format!("decltype({copy})"), copy, false);
            }
            Kind::Constant(declared) => self.constants.push((name.clone(), *declared)),
            Kind::Type => self
                .generics
                .push(Generic { declaration: format!("class {name}"), argument: name.to_string() }),
            Kind::Generic { declaration, is_pack: false } => {
                self.generics
                    .push(Generic { declaration: declaration.clone(), argument: name.to_string() });
            }
            Kind::Generic { declaration, is_pack: true } => {
                let pack =
                    Generic { declaration: declaration.clone(), argument: format!("{name}...") };
                if self.pack.replace(pack).is_some() {
                    return Err("a second pack");
                }
            }
            Kind::Directive(span) => self.directives += &format!("{};", self.tokens.spell(*span)),
            Kind::Unsupported(what) => return Err(what),
            Kind::Member => {}
        }
        Ok(())
    }

    fn add_field(&mut self, name: &str, ty: &str, value: String, is_array: bool) {
        self.generics
            .push(Generic { declaration: format!("class {}", type_of(name)), argument: ty.into() });
        self.fields.push(Field { name: name.into(), value, is_array });
    }

    pub fn parameters(&self) -> Vec<String> {
        self.all_generics().map(|generic| generic.declaration.clone()).collect()
    }

    fn all_generics(&self) -> impl Iterator<Item = &Generic> {
        self.generics.iter().chain(&self.pack)
    }

    /// `template <...> struct qualifier::name`
    pub fn head(&self, qualifier: &str) -> String {
        let parameters = self.parameters().join(", ");
        format!("template <{parameters}> struct {qualifier}{}", self.name)
    }

    /// The expression that takes the lambda's place. It names the constants, lest they look unused.
    pub fn construction(&self) -> String {
        let arguments = list(self.all_generics(), |generic| generic.argument.clone());
        let values = list(&self.fields, |field| field.value.clone());
        let uses: String =
            self.constants.iter().map(|(name, _)| format!("(void)sizeof({name}), ")).collect();
        format!("({uses}{}< {arguments}>({values}))", self.name)
    }

    pub fn definition(&self, head: &str, unit: &Unit, splices: &Splices) -> Vec<u8> {
        let (tokens, lambda) = (self.tokens, &self.found.lambda);
        let fields: String =
            self.fields.iter().map(|f| format!("{} {};", type_of(&f.name), f.name)).collect();
        let constants: String =
            self.constants.iter().map(|(_, declared)| self.constant(declared)).collect();
        let (constructor, call, directives) =
            (self.constructor(), self.call_operator(), &self.directives);
        // nvcc's traits of lambdas, in `culantro/implicit.h`, look for this.
        let is_for_host =
            lambda.signature(tokens).positions().any(|it| tokens.text(it) == "__host__");
        let mark =
            format!("typedef ::__culantro::__Lambda<{}, {is_for_host}> __lambda;", self.name);
        let opening =
            format!("{head} {{ {mark} {fields} {constants} {constructor} {call} {{ {directives}");

        let mut body = splices.fresh();
        let object = if self.copies_object { format!("(&{OBJECT})") } else { OBJECT.into() };
        for &pos in &self.found.object_uses {
            let member = if tokens.text(pos) == "this" {
                String::new()
            } else {
                format!("->{}", tokens.text(pos))
            };
            body.replace(
                Span { start: pos, end: pos.next() },
                format!("{object}{member}").into_bytes(),
            );
        }
        // The types of the captures have become parameters of a template.
        for pos in lambda.block(tokens).positions().filter(|it| unit.calls_member_template(*it)) {
            let disambiguated = format!("template {}", tokens.text(pos));
            body.replace(Span { start: pos, end: pos.next() }, disambiguated.into_bytes());
        }
        [
            splices.marker(lambda.introducer),
            opening.into_bytes(),
            body.copy(lambda.block(tokens)),
            b"} };".into(),
        ]
        .concat()
    }

    fn constant(&self, declared: &Declared) -> String {
        let is_type = |&pos: &Pos| self.tokens[pos].keyword != Some(Keyword::Specifier);
        let ty: Vec<_> = declared.specifiers.positions().filter(is_type).collect();
        let rest = Span {
            start: declared.declarator.start,
            end: declared.initializer.unwrap_or(declared.declarator).end,
        };
        format!("static constexpr {} {};", self.words(ty, |_| None), self.tokens.spell(rest))
    }

    /// An array cannot be initialised from another.
    fn constructor(&self) -> String {
        let parameters =
            list(&self.fields, |f| format!("const {} &{}", type_of(&f.name), source_of(&f.name)));
        let initializers = list(&self.fields, |f| {
            format!("{}({})", f.name, if f.is_array { String::new() } else { source_of(&f.name) })
        });
        let arrays = self.fields.iter().filter(|field| field.is_array);
        let copies: String = arrays
            .map(|f| format!("::__culantro::__copy({}, {});", f.name, source_of(&f.name)))
            .collect();
        let colon = if self.fields.is_empty() { "" } else { ":" };
        format!("explicit {}({parameters}) {colon} {initializers} {{ {copies} }}", self.name)
    }

    /// Each `auto` parameter becomes one of a template.
    fn call_operator(&self) -> String {
        let (tokens, lambda) = (self.tokens, &self.found.lambda);
        let inside = lambda
            .parameters
            .map_or(Span { start: lambda.body, end: lambda.body }, |open| tokens.inside(open));
        let auto_name = |pos: Pos| {
            (tokens.text(pos) == "auto").then(|| format!("__auto_{}", pos.0 - inside.start.0))
        };
        let generics = tokens.split(inside).filter_map(|parameter| {
            let is_pack = parameter.positions().any(|pos| tokens.text(pos) == "...");
            Some(format!(
                "class{} {}",
                if is_pack { "..." } else { "" },
                parameter.positions().find_map(auto_name)?
            ))
        });
        let generics = list(generics, |generic| generic);
        let header = if generics.is_empty() { generics } else { format!("template <{generics}>") };

        let is_outside = |pos: &Pos| {
            lambda.parameters.is_none_or(|open| !(open..tokens.skip(open)).contains(pos))
        };
        let mut trailing: Vec<_> =
            lambda.signature(tokens).positions().filter(is_outside).collect();
        let is_leading = |pos: &mut Pos| tokens[*pos].keyword == Some(Keyword::Specifier);
        let mut leading: Vec<_> = trailing.extract_if(.., is_leading).collect();
        let is_mutable = leading.extract_if(.., |pos| tokens.text(*pos) == "mutable").count() > 0;
        format!(
            "{header} {} auto operator()({}) {} {}",
            self.words(leading, |_| None),
            self.words(inside.positions(), auto_name),
            if is_mutable { "" } else { "const" },
            self.words(trailing, |_| None),
        )
    }

    /// The tokens' text, where `substitute` gives no other.
    fn words(
        &self,
        positions: impl IntoIterator<Item = Pos>,
        substitute: impl Fn(Pos) -> Option<String>,
    ) -> String {
        let word = |pos: Pos| {
            let space = if self.tokens[pos].touches(&self.tokens[pos.next()]) { "" } else { " " };
            substitute(pos).unwrap_or_else(|| self.tokens.text(pos).into()) + space
        };
        positions.into_iter().map(word).collect()
    }
}

fn captured(value: &str) -> String {
    format!("::__culantro::__Captured<decltype({value})>")
}

fn type_of(field: &str) -> String {
    format!("__type_of_{field}")
}

fn source_of(field: &str) -> String {
    format!("__source_of_{field}")
}

fn list<T>(items: impl IntoIterator<Item = T>, text: impl Fn(T) -> String) -> String {
    items.into_iter().map(text).collect::<Vec<_>>().join(", ")
}
