//! Prints a program as OpenCL C 1.2: what it needs, its types, its tables, then its functions.

mod comments;
mod constants;
mod expressions;
mod images;
mod lines;
mod literals;
mod refold;
mod statements;
mod types;
mod wrap;

use super::manifest::is_foldable;
use crate::front::token::Tokens;
use crate::helpers::Style;
use crate::ir::*;
use crate::lower::{Program, Signature};
use comments::{Notes, Placed};
use culantro_runtime::manifest::Source;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

const LINE_WIDTH: usize = 100;
const INDENT: &str = "    ";

const BLOCK_SIZE_HOOK: &str = include_str!("block_size.cl");
const GROUP_SIZE: &str = "__attribute__((reqd_work_group_size(CULANTRO_GROUP, 1, 1)))\n";

pub fn print(program: &Program, tokens: &Tokens) -> String {
    let module = &program.module;
    let (placed, image_takers) = (&Placed::default(), &images::takers(program));
    let printer = Printer {
        program,
        module,
        tokens,
        id: None,
        function: None,
        placed,
        image_takers,
        is_in_table: false,
    };
    let style = Style {
        is_hooked: program.options.hooks || program.has_thread_loops(),
        attributes: if program.options.marks_lines { lines::STATIC_WITHOUT_LINES } else { "" },
        passed: &program.passed_registers,
    };
    let tables = module
        .live_tables()
        .into_iter()
        .map(|id| Printer { is_in_table: true, ..printer }.table(&module.globals[id]));
    let functions = module.functions.iter().map(|(id, function)| {
        let kernel = module.kernels.iter().position(|kernel| kernel.function == id);
        let signature = kernel.map(|index| &program.signatures[index]);
        let shared = signature.iter().flat_map(|it| &it.shared).map(|id| &module.globals[*id]);
        let placed = &Placed::new(module, function, shared);
        Printer { id: Some(id), function: Some(function), placed, ..printer }
            .function(function, signature)
    });
    let mut sections = vec![
        printer.pragmas(),
        section(program.preludes.iter().map(|it| printer.refolded((*it).to_owned()))),
        printer.constants(),
        section(printer.type_definitions()),
        section(program.helpers.iter().map(|it| printer.refolded(it.text(style)))),
        section(tables),
        section(functions),
    ];
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

/// Puts a blank line between two parts, unless each is one line.
fn section(parts: impl IntoIterator<Item = String>) -> String {
    let mut text = String::new();
    let mut was_line = false;
    for part in parts.into_iter().filter(|part| !part.is_empty()) {
        let is_line = part.lines().nth(1).is_none();
        if !(text.is_empty() || is_line && was_line) {
            text.push('\n');
        }
        text += &part;
        was_line = is_line;
    }
    text
}

#[derive(Clone, Copy)]
struct Printer<'a> {
    program: &'a Program,
    module: &'a Module,
    tokens: &'a Tokens,
    /// These two are None at file scope.
    id: Option<FunctionId>,
    function: Option<&'a Function>,
    placed: &'a Placed,
    image_takers: &'a FxHashSet<FunctionId>,
    /// Only constant expressions may stand there.
    is_in_table: bool,
}

impl Printer<'_> {
    fn pragmas(&self) -> String {
        let mut extensions: BTreeSet<&str> =
            self.program.helpers.iter().flat_map(|it| it.extensions.iter().copied()).collect();
        extensions.extend(self.program.uses_fp64().then_some("cl_khr_fp64"));
        let mut text = String::from("// Translated from CUDA by Culantro.\n");
        extensions
            .iter()
            .for_each(|name| text += &format!("#pragma OPENCL EXTENSION {name} : enable\n"));
        if !self.program.options.fuse {
            text += "#pragma OPENCL FP_CONTRACT OFF\n";
        }
        text
    }

    fn table(&self, table: &Global) -> String {
        let variable = Local { is_volatile: false, ..as_variable(table) };
        let (head, mut out) = (format!("constant {} =", self.variable(&variable)), String::new());
        let text = match &table.initializer {
            Some(Expr { kind: ExprKind::Aggregate(parts), .. }) if !parts.is_empty() => {
                let parts: Vec<String> = parts.iter().map(|part| self.initializer(part)).collect();
                return self.rows(&format!("{head} {{"), &parts);
            }
            Some(value) => self.assigned(head, &self.initializer(value)),
            None => format!("{head} {{0}}"),
        };
        wrap::line(0, &(text + ";"), &mut out);
        out
    }

    /// A table on one line if it fits, and else with as many items to a line as do.
    fn rows(&self, open: &str, items: &[String]) -> String {
        let mut out = String::new();
        let widths: Vec<usize> = items.iter().map(|it| wrap::flat_width(it) + ", ".len()).collect();
        if wrap::flat_width(open) + widths.iter().sum::<usize>() <= LINE_WIDTH {
            wrap::line(0, &format!("{open}{}}};", items.join(", ")), &mut out);
            return out;
        }
        wrap::line(0, open, &mut out);
        let mut start = 0;
        while start < items.len() {
            let ends = widths[start..].iter().scan(INDENT.len(), |end, width| {
                *end += width;
                Some(*end)
            });
            let end = start + ends.take_while(|end| *end <= LINE_WIDTH + 1).count().max(1);
            let comma = if end < items.len() { "," } else { "" };
            wrap::line(1, &(items[start..end].join(", ") + comma), &mut out);
            start = end;
        }
        out + "};\n"
    }

    fn function(&self, function: &Function, signature: Option<&Signature>) -> String {
        let mut text = String::new();
        let hooks = signature.filter(|_| self.program.options.hooks);
        let mut parameters = Vec::<(String, _)>::new();
        for (index, local) in function.parameters.iter().enumerate() {
            let (notes, mut local) =
                (self.placed.of(&function.locals[*local]), function.locals[*local].clone());
            if let Some(units) = hooks.and_then(|it| it.passable_units(index)) {
                parameters.push((format!("CULANTRO_CONSTANT({}, {units})", local.name), notes));
                continue;
            }
            if local.promise.is_none()
                && hooks.is_some_and(|it| is_restrictable(&it.sources[index]))
            {
                let hook = format!("CULANTRO_RESTRICT_{index}");
                text += &format!("#ifndef {hook}\n#define {hook}\n#endif\n");
                local.name = format!("{hook} {}", local.name);
            }
            let own = self.variable(&Local { align: None, ..local });
            let is_offset = signature
                .is_some_and(|it| matches!(it.sources[index], Source::BufferOffset { .. }));
            match parameters.last_mut().filter(|_| is_offset && self.program.options.is_readable) {
                Some((buffer, _)) => *buffer = self.group(self.spaced(format!("{buffer},"), &own)),
                None => parameters.push((own, notes)),
            }
        }
        if let Some((last, _)) = parameters.last_mut()
            && self.id.is_some_and(|it| self.image_takers.contains(&it))
        {
            *last += images::PARAMETERS;
        }
        if parameters.is_empty() {
            parameters.push(("void".to_owned(), None));
        }
        text += &self.heading(function);
        text += match (signature.and_then(|it| it.thread_loops), hooks) {
            (Some(_), _) => GROUP_SIZE,
            (None, Some(_)) => BLOCK_SIZE_HOOK,
            (None, None) => "",
        };
        text.extend(signature.map(|_| self.program.kernel_attributes));
        let start = if signature.is_some() { "kernel " } else { self.linkage(function) };
        // The parameters stand in the middle of a declarator whose result points to an array.
        let declarator = self.declaration(function.result, &format!("{}(\0)", function.name));
        let (before, after) = declarator.split_once('\0').unwrap_or_default();
        self.parameters(
            &format!("{start}{before}"),
            &parameters,
            &format!("{after} {{"),
            &mut text,
        );
        let (enumerators, body) = comments::split_enumerators(function);
        let opened = text.len();
        self.block(enumerators, 1, &mut text);
        for &id in signature.iter().flat_map(|it| &it.shared) {
            let shared = &self.module.globals[id];
            let mut variable = as_variable(shared);
            if let Type::Array { element, .. } = self.module.types[shared.ty]
                && signature.is_some_and(|it| it.dynamic_shared == Some(id))
            {
                variable.ty = element;
                variable.name += "[CULANTRO_DYNAMIC_SHARED]";
            }
            let declaration = format!("local {};", self.variable(&variable));
            self.noted_line(self.placed.of(shared), 1, &declaration, &mut text);
        }
        if self.program.options.is_readable && text.len() > opened && !body.is_empty() {
            text.push('\n');
        }
        text.extend(signature.map(|signature| self.value_hooks(function, signature)));
        text.extend(signature.map(|signature| constant_hooks(function, signature)));
        self.block(body, 1, &mut text);
        text + "}\n"
    }

    /// On one line if they fit and have no comments, and else one to a line.
    fn parameters(
        &self,
        open: &str,
        items: &[(String, Option<&Notes>)],
        close: &str,
        out: &mut String,
    ) {
        let texts: Vec<&str> = items.iter().map(|it| it.0.as_str()).collect();
        let flat = format!("{open}{}{close}", texts.join(", "));
        let has_comments = items
            .iter()
            .filter_map(|it| it.1)
            .any(|it| it.beside.is_some() || !it.above.is_empty());
        if wrap::flat_width(&flat) <= LINE_WIDTH && !has_comments {
            return wrap::line(0, &flat, out);
        }
        wrap::line(0, open, out);
        for (index, (text, notes)) in items.iter().enumerate() {
            let comma = if index + 1 < items.len() { "," } else { "" };
            self.noted_line(*notes, 1, &format!("{text}{comma}"), out);
        }
        wrap::line(0, close, out);
    }

    /// Lets the shim replace integer arguments with constants.
    fn value_hooks(&self, kernel: &Function, signature: &Signature) -> String {
        let arguments = kernel.parameters.iter().map(|local| &kernel.locals[*local]);
        let foldable = (arguments.zip(&signature.sources).enumerate())
            .filter(|(_, (local, source))| is_foldable(self.program, local, source));
        let hook = |index, name| {
            format!(
                "#ifdef CULANTRO_VALUE_{index}\n{INDENT}{name} = CULANTRO_VALUE_{index};\n#endif\n"
            )
        };
        foldable.map(|(index, (local, _))| hook(index, &local.name)).collect()
    }

    fn linkage(&self, function: &Function) -> &'static str {
        match (self.program.options.profile.takes_inlining_hints, function.inlining) {
            _ if self.has_callers_lines(function) => lines::STATIC_WITHOUT_LINES,
            (true, Inlining::Always) => "static __attribute__((always_inline)) ",
            (true, Inlining::Never) => "static __attribute__((noinline)) ",
            _ if self.program.exports_functions => "",
            _ => "static ",
        }
    }

    /// Where a function comes from, and what its author said of it. It names no line, so that an
    /// edit elsewhere in the file leaves the text as it is.
    fn heading(&self, function: &Function) -> String {
        let token = &self.tokens[function.pos];
        let file = &self.tokens.files[token.file as usize];
        let source = match file.path.file_name().filter(|_| !function.is_library && !file.is_system)
        {
            Some(name) => format!("{}: {}", name.to_string_lossy(), function.cpp_name),
            None => function.cpp_name.clone(),
        };
        self.cpp_comment(&source)
            + &self.comment(function.comment.as_deref().unwrap_or_default(), 0)
    }
}

/// Gives the kernel a pointer to each variable that it has taken by value.
fn constant_hooks(kernel: &Function, signature: &Signature) -> String {
    let arguments = kernel.parameters.iter().enumerate();
    let passable = arguments.filter(|(index, _)| signature.passable_units(*index).is_some());
    let hook = |name| {
        let pointer = format!("const Aligned *{name} = culantro_{name}.at;");
        format!("#ifdef CULANTRO_CONSTANTS_BY_VALUE\n{INDENT}{pointer}\n#endif\n")
    };
    passable.map(|(_, local)| hook(&kernel.locals[*local].name)).collect()
}

fn is_restrictable(source: &Source) -> bool {
    matches!(source, Source::Buffer { usage, .. } | Source::Variable { usage, .. } if usage.restrictable)
}

fn aligned(align: Option<u64>) -> String {
    align.map(|align| format!(" __attribute__((aligned({align})))")).unwrap_or_default()
}

fn as_variable(global: &Global) -> Local {
    let Global { name, ty, is_volatile, align, declarator, .. } = global;
    Local {
        is_volatile: *is_volatile,
        align: *align,
        declarator: declarator.clone(),
        ..Local::new(name, *ty)
    }
}
