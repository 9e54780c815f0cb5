//! The device link: the files of a program are analysed side by side, and become one module.
//!
//! Each file keeps its own names. A function that it calls and does not define gets an empty body,
//! and the file that has the definition is asked to build it, until nothing more is asked for.

pub mod exports;
mod mangle;
mod names;
mod symbols;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use rustc_hash::FxHashMap;

pub(super) use self::names::Head;
use self::names::NameId;
pub(super) use self::symbols::Linkage;
use self::symbols::Strength;
use super::functions::InstanceId;
use super::{Request, Sema, place_constants};
use crate::diagnostic::Diagnostic;
use crate::front::Unit;
use crate::front::token::{Pos, Symbol};
use crate::ir::link::{Linker, Offsets};
use crate::ir::{self, ExprKind, FunctionId, GlobalId, Module};

type Outcome<T> = Result<T, Vec<Diagnostic>>;

/// The positions in it, and in the errors of a link, count through the tokens of all the files.
pub struct Linked {
    /// It has the kernels and symbols of each file in turn, and then the kernels that only other
    /// kernels launch.
    pub module: Module,
    /// The variable that each definition has come to stand for.
    pub variables: FxHashMap<Pos, GlobalId>,
}

/// As [`super::analyze`], but what the file leaves to others stays empty.
pub fn analyze_relocatable(unit: &Unit, requests: &[Request]) -> Outcome<Module> {
    let mut sema = Sema::new(unit);
    sema.linkage.is_relocatable = true;
    sema.answer_all(requests);
    sema.finish(()).map(|(module, ())| module)
}

pub fn link(files: &[(&Unit, &[Request])]) -> Outcome<Linked> {
    let mut link = Link::new(files);
    link.check_functions_are_unique();
    while link.ask() {}
    link.join()
}

struct File<'u> {
    sema: Sema<'u>,
    start: Pos,
    /// What other files need of it.
    roots: Vec<FunctionId>,
}

/// A function, and the index of its file.
type Place = (usize, FunctionId);

#[derive(Default)]
struct Link<'u> {
    files: Vec<File<'u>>,
    /// Each function with an empty body, and its definition.
    imports: BTreeMap<Place, Option<Place>>,
    /// The dispatchers of one pointer type or one virtual function.
    dispatchers: BTreeMap<NameId, Vec<Place>>,
    /// Each `extern "C"` function that is defined, with the index of its file.
    c_functions: FxHashMap<Symbol, (usize, InstanceId)>,
    errors: Vec<Diagnostic>,
}

impl File<'_> {
    fn pos(&self, own: Pos) -> Pos {
        Pos(self.start.0 + own.0)
    }

    fn reached(&self) -> Vec<FunctionId> {
        let kernels = self.sema.module.kernels.iter().map(|kernel| kernel.function);
        self.sema.module.callees_first(kernels.chain(self.roots.iter().copied()))
    }

    /// Where an expression first stands in the code that is reached.
    fn first_use(&self, is_use: impl Fn(&ExprKind) -> bool) -> Option<Pos> {
        let mut uses = Vec::new();
        for function in self.reached() {
            let function = &self.sema.module.functions[function];
            function.each_expr(&mut |expr| uses.extend(is_use(&expr.kind).then_some(expr.pos)));
        }
        uses.into_iter().min()
    }

    fn undefined(&self, what: String, declared: Pos, used: Option<Pos>) -> Diagnostic {
        let message = format!("the device {what} is not defined in any file of the device link");
        let error = Diagnostic::new(self.pos(used.unwrap_or(declared)), message)
            .help("compile the file that defines it with `-dc`, and link that object too");
        used.iter().fold(error, |it, _| it.note(self.pos(declared), "it is declared here"))
    }
}

impl<'u> Link<'u> {
    fn new(files: &[(&'u Unit, &[Request])]) -> Self {
        let (mut link, mut start, names) = (Self::default(), Pos(0), Default::default());
        for (file, &(unit, requests)) in files.iter().enumerate() {
            let mut sema = Sema::new(unit);
            let linkage = &mut sema.linkage;
            (linkage.is_relocatable, linkage.file) = (true, file);
            linkage.names = std::rc::Rc::clone(&names);
            sema.answer_all(requests);
            link.files.push(File { sema, start, roots: Vec::new() });
            start.0 += unit.tokens.tokens.len() as u32;
        }
        link
    }

    fn check_functions_are_unique(&mut self) {
        let mut definitions = FxHashMap::default();
        for (index, file) in self.files.iter_mut().enumerate() {
            for (mut name, instance) in file.sema.strong_functions() {
                if let Some(c_name) = file.sema.c_name(instance) {
                    name = file.sema.name(Head::Member(c_name.clone()), Vec::new());
                    self.c_functions.insert(c_name, (index, instance));
                }
                let pos = file.pos(file.sema.decl_of(instance).pos);
                let first = *definitions.entry(name).or_insert(pos);
                if first < file.start {
                    self.errors.push(defined_twice(
                        &file.sema.spell_instance(instance),
                        pos,
                        first,
                    ));
                }
            }
        }
    }

    /// Asks for what the code reached so far needs, and builds that. Returns whether there was any.
    fn ask(&mut self) -> bool {
        let size = |link: &Self| -> Vec<_> {
            link.files.iter().map(|it| (it.roots.len(), it.sema.dispatch.target_count())).collect()
        };
        let before = size(self);
        for index in 0..self.files.len() {
            for function in self.files[index].reached() {
                self.note((index, function));
            }
        }
        self.gather_targets();
        for (file, before) in self.files.iter_mut().zip(&before) {
            if file.roots.len() > before.0 {
                file.sema.build_reached_functions(&file.roots);
            }
        }
        size(self) != before
    }

    fn note(&mut self, place @ (index, function): Place) {
        let sema = &mut self.files[index].sema;
        if let Some(switch) = sema.dispatch.switch_of(function) {
            let known = self.dispatchers.entry(sema.switch_name(switch)).or_default();
            known.extend(Some(place).filter(|it| !known.contains(it)));
        } else if let Some(source) = sema.sources.get(&function).copied()
            && !self.imports.contains_key(&place)
            && sema.is_imported(source.defined)
        {
            let (name, c_name) = (sema.link_name(source.defined), sema.c_name(source.defined));
            let definition = self.define(name, c_name);
            self.imports.insert(place, definition);
        }
    }

    /// Of the strongest definitions, the first is taken.
    fn define(&mut self, name: NameId, c_name: Option<Symbol>) -> Option<Place> {
        let offers = self.files.iter_mut().enumerate().rev();
        let offers = offers.filter_map(|(index, file)| Some((index, file.sema.offer(name)?)));
        let strongest = offers.max_by_key(|(_, (strength, _))| *strength);
        let strongest = strongest.map(|(index, (_, instance))| (index, instance));
        let (index, instance) = strongest.or_else(|| self.c_functions.get(&c_name?).copied())?;
        let file = &mut self.files[index];
        let function = file.sema.function_for(instance, file.sema.decl_of(instance).pos).ok()?;
        file.roots.push(function);
        Some((index, function))
    }

    /// A pointer or an object may come from any file.
    fn gather_targets(&mut self) {
        for (&name, places) in &mut self.dispatchers {
            for (index, file) in self.files.iter_mut().enumerate() {
                if let Some(function) = file.sema.offer_targets(name, Pos(0))
                    && !places.contains(&(index, function))
                {
                    places.push((index, function));
                    file.roots.push(function);
                }
            }
        }
    }

    fn join(mut self) -> Outcome<Linked> {
        self.report_undefined_functions();
        let (variables, order) = (self.bind_variables(), self.number_kernels());
        let (mut linker, mut offsets) = (Linker::default(), Vec::new());
        for File { sema, start, .. } in std::mem::take(&mut self.files) {
            match sema.finish(()) {
                Ok((module, ())) => offsets.push(linker.append(module, start)),
                Err(errors) => self.errors.extend(errors.into_iter().map(|it| shifted(it, start))),
            }
        }
        if self.errors.is_empty() {
            self.bind(&mut linker, &offsets, &variables);
        }
        if !self.errors.is_empty() {
            return Err(self.errors);
        }
        let defined = linker.module.host_variables();
        let variables = defined.map(|id| (linker.module.globals[id].pos, linker.global(id)));
        let (variables, mut module) = (variables.collect(), linker.finish());
        for pair in self.dispatchers.values().flat_map(|places| places.windows(2)) {
            let [from, to] = [pair[0], pair[1]].map(|(file, id)| offsets[file].function(id));
            fall_through(&mut module, from, to);
        }
        module.kernels = order.iter().map(|&it| module.kernels[it].clone()).collect();
        place_constants::run(&mut module);
        Ok(Linked { module, variables })
    }

    /// Gives each launch from a kernel its kernel's index, and returns their order.
    fn number_kernels(&mut self) -> Vec<usize> {
        let mut kernels = Vec::new();
        for File { sema, .. } in &mut self.files {
            let added = sema.children.iter().filter(|it| it.is_added).count();
            for (place, kernel) in sema.module.kernels.clone().iter().enumerate() {
                let name = sema.link_name(sema.sources[&kernel.function].defined);
                kernels.push((place + added >= sema.module.kernels.len(), kernels.len(), name));
            }
        }
        kernels.sort();
        for file in &mut self.files {
            for child in file.sema.children.clone() {
                let name = file.sema.link_name(child.kernel);
                let ir::Global { pos, ty, .. } = file.sema.module.globals[child.index];
                let index = kernels.iter().position(|it| it.2 == name);
                if index.is_none() {
                    let what = format!("kernel `{}`", file.sema.spell_instance(child.kernel));
                    self.errors.push(file.undefined(
                        what,
                        file.sema.decl_of(child.kernel).pos,
                        Some(pos),
                    ));
                }
                file.sema.module.globals[child.index].initializer =
                    index.map(|it| ir::Expr::int(pos, ty, it as u64));
            }
        }
        kernels.into_iter().map(|it| it.1).collect()
    }

    fn report_undefined_functions(&mut self) {
        for (&(index, id), _) in self.imports.iter().filter(|(_, found)| found.is_none()) {
            let file = &self.files[index];
            let function = &file.sema.module.functions[id];
            let used = file.first_use(|kind| matches!(*kind, ExprKind::Call(it, _) if it == id));
            let what = format!("function `{}`", function.cpp_name);
            self.errors.push(file.undefined(what, function.pos, used));
        }
    }

    /// Each variable that another stands in for, and that other.
    fn bind_variables(&mut self) -> Vec<[(usize, GlobalId); 2]> {
        let files = self.files.iter().enumerate();
        let mut all: Vec<_> = files
            .flat_map(|(index, file)| {
                file.sema.linkage.variables.iter().map(move |&it| (index, it))
            })
            .collect();
        all.sort_by_key(|(_, variable)| std::cmp::Reverse(variable.strength));
        let (mut chosen, mut bindings) = (BTreeMap::new(), Vec::new());
        for (index, variable) in all {
            let file = &self.files[index];
            let ir::Global { ref name, pos, .. } = file.sema.module.globals[variable.global];
            match (chosen.entry(variable.name), variable.strength) {
                (Entry::Vacant(_), Strength::Declared) => {
                    let used = file.first_use(
                        |kind| matches!(*kind, ExprKind::Global(it) if it == variable.global),
                    );
                    self.errors.push(file.undefined(format!("variable `{name}`"), pos, used));
                }
                (Entry::Vacant(entry), _) => {
                    _ = entry.insert((index, variable.global, file.pos(pos)))
                }
                (Entry::Occupied(first), Strength::Strong) => {
                    self.errors.push(defined_twice(name, file.pos(pos), first.get().2));
                }
                (Entry::Occupied(first), _) => {
                    bindings.push([(index, variable.global), (first.get().0, first.get().1)]);
                }
            }
        }
        bindings
    }

    fn bind(&mut self, linker: &mut Linker, offsets: &[Offsets], all: &[[(usize, GlobalId); 2]]) {
        let imports = self.imports.iter().filter_map(|(&from, &to)| Some([from, to?]));
        let dispatchers = self.dispatchers.values();
        let dispatchers = dispatchers.flat_map(|all| all[1..].iter().map(|&it| [it, all[0]]));
        for pair in imports.chain(dispatchers) {
            let [from, to] = pair.map(|(file, id)| offsets[file].function(id));
            if !linker.bind_function(from, to) {
                let [from, to] = [from, to].map(|id| &linker.module.functions[id]);
                self.errors.push(disagreement(&from.cpp_name, from.pos, to.pos));
            }
        }
        for pair in all {
            let [from, to] = pair.map(|(file, id)| offsets[file].global(id));
            let is_bound = linker.bind_global(from, to);
            let [from, to] = [from, to].map(|id| &linker.module.globals[id]);
            if !is_bound || from.storage != to.storage {
                self.errors.push(disagreement(&from.name, from.pos, to.pos));
            }
        }
    }
}

/// Where a dispatcher's switch finds no target, it calls the next file's instead of trapping.
fn fall_through(module: &mut Module, dispatcher: FunctionId, next: FunctionId) {
    let call = module.forwarding(dispatcher, next);
    module.functions[dispatcher].body.splice(1.., [call]);
}

fn shifted(mut error: Diagnostic, start: Pos) -> Diagnostic {
    error.pos.0 += start.0;
    error.notes.iter_mut().for_each(|note| note.pos.0 += start.0);
    error
}

fn defined_twice(name: &str, second: Pos, first: Pos) -> Diagnostic {
    Diagnostic::new(second, format!("`{name}` is defined in two files of the device link"))
        .note(first, "the other definition is here")
        .help("keep one definition, or declare it `static` or `inline`")
}

fn disagreement(name: &str, declared: Pos, defined: Pos) -> Diagnostic {
    Diagnostic::new(
        declared,
        format!("two files of the device link disagree on the type of `{name}`"),
    )
    .note(defined, "the other declaration is here")
    .help("declare it, and the structs that it uses, in one header")
}
