//! Prints a program as OpenCL C 1.2: what it needs, its types, its tables, then its functions.

mod expressions;
mod lines;
mod literals;
mod statements;
mod types;

use super::manifest::is_foldable;
use crate::front::token::Tokens;
use crate::helpers::Style;
use crate::ir::*;
use crate::lower::{Program, Signature};
use culantro_runtime::manifest::Source;
use std::collections::BTreeSet;

const LINE_WIDTH: usize = 100;
const INDENT: &str = "    ";

const BLOCK_SIZE_HOOK: &str = include_str!("block_size.cl");
const GROUP_SIZE: &str = "__attribute__((reqd_work_group_size(CULANTRO_GROUP, 1, 1)))\n";

pub fn print(program: &Program, tokens: &Tokens) -> String {
    let module = &program.module;
    let printer = Printer { program, module, tokens, function: None };
    let style = Style {
        is_hooked: program.options.hooks || program.has_thread_loops(),
        attributes: if program.options.marks_lines { lines::STATIC_WITHOUT_LINES } else { "" },
        passed: &program.passed_registers,
    };
    let tables = module.live_tables().into_iter().map(|id| printer.table(&module.globals[id]));
    let functions = module.functions.iter().map(|(id, function)| {
        let kernel = module.kernels.iter().position(|kernel| kernel.function == id);
        let printer = Printer { function: Some(function), ..printer };
        printer.function(function, kernel.map(|index| &program.signatures[index]))
    });
    let mut sections = vec![
        printer.pragmas(),
        section(program.preludes.iter().map(|it| (*it).to_owned())),
        section(printer.type_definitions()),
        section(program.helpers.iter().map(|it| it.text(style))),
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
    /// None at file scope.
    function: Option<&'a Function>,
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
        let head = format!(
            "constant {}{} = ",
            self.declaration(table.ty, &table.name),
            aligned(table.align)
        );
        match &table.initializer {
            Some(Expr { kind: ExprKind::Aggregate(parts), .. }) if !parts.is_empty() => {
                let parts: Vec<String> = parts.iter().map(|part| self.initializer(part)).collect();
                format!("{};\n", wrap(&format!("{head}{{"), &parts, "}", true))
            }
            Some(value) => format!("{head}{};\n", self.initializer(value)),
            None => format!("{head}{{0}};\n"),
        }
    }

    fn function(&self, function: &Function, signature: Option<&Signature>) -> String {
        let mut text = String::new();
        let hooks = signature.filter(|_| self.program.options.hooks);
        let mut parameters = Vec::new();
        for (index, local) in function.parameters.iter().enumerate() {
            let mut local = function.locals[*local].clone();
            if hooks.is_some_and(|signature| is_restrictable(&signature.sources[index])) {
                let hook = format!("CULANTRO_RESTRICT_{index}");
                text += &format!("#ifndef {hook}\n#define {hook}\n#endif\n");
                local.name = format!("{hook} {}", local.name);
            }
            parameters.push(self.variable(&Local { align: None, ..local }));
        }
        if parameters.is_empty() {
            parameters.push("void".to_owned());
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
        text += &wrap(&format!("{start}{before}"), &parameters, &format!("{after} {{"), false);
        text.push('\n');
        for shared in signature.iter().flat_map(|it| &it.shared).map(|id| &self.module.globals[*id])
        {
            let Global { name, ty, is_volatile, align, .. } = shared.clone();
            text += &format!(
                "{INDENT}local {};\n",
                self.variable(&Local { is_volatile, align, ..Local::new(name, ty) })
            );
        }
        text.extend(signature.map(|signature| self.value_hooks(function, signature)));
        self.block(&function.body, 1, &mut text);
        text + "}\n"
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

    /// Where a function comes from, and what its author said of it.
    fn heading(&self, function: &Function) -> String {
        let token = &self.tokens[function.pos];
        let file = &self.tokens.files[token.file as usize];
        let source = match file.path.file_name().filter(|_| !function.is_library && !file.is_system)
        {
            Some(name) => {
                format!("{}:{}  {}", name.to_string_lossy(), token.line, function.cpp_name)
            }
            None => function.cpp_name.clone(),
        };
        comment(&source) + &comment(function.comment.as_deref().unwrap_or_default())
    }
}

fn is_restrictable(source: &Source) -> bool {
    matches!(source, Source::Buffer { usage, .. } | Source::Variable { usage, .. } if usage.restrictable)
}

fn aligned(align: Option<u64>) -> String {
    align.map(|align| format!(" __attribute__((aligned({align})))")).unwrap_or_default()
}

/// Any text as line comments, none of which can continue onto the next line.
fn comment(text: &str) -> String {
    let lines = text.lines().map(|line| {
        let line = line.replace(char::is_control, " ");
        let line = line.trim_end();
        let guard = if line.ends_with('\\') || line.ends_with("??/") { " ." } else { "" };
        format!("//{}{line}{guard}\n", if line.is_empty() { "" } else { " " })
    });
    lines.collect()
}

/// A list on one line if it fits; else one item to a line, or as many as fit if `is_filled`.
fn wrap(open: &str, items: &[String], close: &str, is_filled: bool) -> String {
    let flat = format!("{open}{}{close}", items.join(", "));
    if flat.len() <= LINE_WIDTH {
        return flat;
    }
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut().filter(|line| is_filled && line.len() + item.len() + 3 <= LINE_WIDTH)
        {
            Some(line) => *line += &format!(", {item}"),
            None => lines.push(format!("{INDENT}{item}")),
        }
    }
    format!("{open}\n{}\n{close}", lines.join(",\n"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_comment_never_swallows_the_next_line() {
        let text = super::comment("path\\ \n\nwhat??/\r\none\rtwo");
        assert_eq!(text, "// path\\ .\n//\n// what??/ .\n// one two\n");
    }
}
