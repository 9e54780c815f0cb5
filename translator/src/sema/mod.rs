//! A C++17 front end that turns syntax into IR.
//!
//! It is lazy. It starts from the kernels that are asked for, and resolves a declaration, a class's
//! member or a function's body only when something needs it. So it reads the real standard library
//! and the program's host code without having to understand all of either.

mod access;
mod attributes;
mod body;
mod classes;
mod constant;
mod error;
mod expr;
mod functions;
mod interface;
mod kernels;
mod limits;
mod linking;
mod names;
mod place_constants;
mod sizes;
mod templates;
#[cfg(test)]
mod tests;
mod types;
mod wide_integers;
mod wording;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

#[cfg(feature = "cli")]
pub use self::expr::launches::LAUNCH_NEEDS_LINK;
pub use self::linking::exports::{NAME_EXPRESSION, analyze_exported, uses_kernel_templates};
pub use self::linking::{Linked, analyze_relocatable, link};

use self::body::{Body, Variable, VariableId};
use self::classes::{Class, Members};
use self::error::{Error, Failure, Result};
use self::functions::{Decl, DeclId, Dispatch, Instance, InstanceId, Source};
use self::names::{Entity, Scope, ScopeId, ScopeKind, SyntaxCache, Table};
use self::templates::{Arg, Template, TemplateId};
use self::types::{Enum, Ty, TypeKind};
use crate::arena::{Arena, Interner};
use crate::diagnostic::Diagnostic;
use crate::front::Unit;
use crate::front::item::Item;
use crate::front::term::TemplateArguments;
use crate::front::token::{Pos, Span, Symbol};
use crate::interface::Interface;
use crate::ir;

/// A kernel to translate, or a variable.
#[derive(Clone, Debug)]
pub enum Request {
    /// By the name's token in its definition.
    Defined { name: Pos, arguments: TemplateArguments },
    /// By an expression such as `scale<float, 4>`.
    Spelled(Span),
    /// An instance of a device variable template, such as `mask<float>`, whose address is the one argument.
    Variable(TemplateArguments),
}

#[derive(Clone, Copy, Debug)]
pub struct KernelDefinition {
    pub name: Pos,
    /// An explicit specialisation is no template.
    pub is_template: bool,
}

/// The kernels that a unit defines, in order.
pub fn kernel_definitions(unit: &Unit) -> Vec<KernelDefinition> {
    Sema::new(unit).kernel_definitions()
}

/// Whether a request means one kernel, whatever its body holds.
#[cfg(feature = "cli")]
pub fn names_kernel(unit: &Unit, request: &Request) -> bool {
    Sema::new(unit).answer(request).is_ok()
}

/// A module whose kernels and symbols answer the requests, in order. It also holds every `__device__` and
/// `__constant__` variable that is no template.
pub fn analyze(
    unit: &Unit,
    requests: &[Request],
) -> std::result::Result<ir::Module, Vec<Diagnostic>> {
    Sema::answering(unit, requests).finish(()).map(|(module, ())| module)
}

/// As [`analyze`], but a kernel that is asked for again is left out, and the host is told the types
/// of the parameters and the variables.
pub fn analyze_for_launchers(
    unit: &Unit,
    requests: &[Request],
) -> std::result::Result<(ir::Module, Interface), Vec<Diagnostic>> {
    let (mut sema, mut seen) = (Sema::answering(unit, requests), FxHashSet::default());
    sema.module.kernels.retain(|kernel| seen.insert(kernel.function));
    let interface =
        interface::describe(&mut sema).map_err(|error| sema.report(error)).unwrap_or_default();
    sema.finish(interface)
}

struct Sema<'u> {
    unit: &'u Unit,
    module: ir::Module,
    diagnostics: Vec<Diagnostic>,
    budget: limits::Budget,

    syntax: SyntaxCache,
    global: ScopeId,
    scopes: Arena<Scope>,
    tables: Arena<Table>,
    /// What each item that has been looked up stands for, by its scope and its name's token.
    entities: FxHashMap<(ScopeId, Pos), Option<Entity>>,
    /// The names that are being resolved, which their own declarations do not see.
    hidden: FxHashSet<(ScopeId, Pos)>,
    /// Declarations such as `void A::f() {}`, by their last name, with the scope that holds each.
    qualified_items: FxHashMap<Symbol, Vec<(ScopeId, Rc<Item>)>>,
    /// Kernels, and variables in device memory.
    device_items: Vec<(ScopeId, Rc<Item>)>,
    constants: FxHashMap<(i128, types::Ty), templates::constants::Constant>,
    children: Vec<expr::launches::Child>,
    virtual_deletions: expr::delete::VirtualDeletions,

    types: Interner<TypeKind>,
    /// Until one is met, no name need be looked up again for its alignment.
    has_aligned_typedefs: bool,
    enums: Arena<Enum>,
    classes: Arena<Class>,
    class_bodies: FxHashMap<Pos, Members>,
    templates: Arena<Template>,
    template_ids: FxHashMap<(ScopeId, Symbol), TemplateId>,
    variables: Arena<Variable>,
    variable_ids: FxHashMap<(ScopeId, Symbol), VariableId>,
    global_types: FxHashMap<ir::GlobalId, Ty>,
    global_scopes: FxHashMap<ir::GlobalId, ScopeId>,
    /// Those of each instance of a variable template, by the scope that binds them.
    variable_arguments: FxHashMap<ScopeId, Vec<templates::Arg>>,
    /// The globals that a constant expression may read.
    constant_globals: FxHashSet<ir::GlobalId>,
    constant_callees: constant::Callees,

    decls: Arena<Decl>,
    decl_ids: FxHashMap<(ScopeId, Pos), DeclId>,
    instances: Arena<Instance>,
    instance_ids: FxHashMap<(DeclId, Vec<Arg>), InstanceId>,
    definitions: FxHashMap<InstanceId, Option<InstanceId>>,
    sources: FxHashMap<ir::FunctionId, Source>,
    base_functions: FxHashMap<(InstanceId, Option<classes::Placement>), ir::FunctionId>,
    dispatch: Dispatch,
    linkage: linking::Linkage,

    /// Present while a failure would only discard a candidate, or answer a trait.
    substitution: Option<access::Substitution>,
    /// The name or the call, outside any template, for which templates are being instantiated.
    instantiation_point: Option<Pos>,
    body: Body,
    bodies_started: u32,
}

impl<'u> Sema<'u> {
    fn new(unit: &'u Unit) -> Self {
        let mut sema = Self {
            unit,
            module: ir::Module::default(),
            diagnostics: Vec::new(),
            budget: limits::Budget::default(),
            syntax: SyntaxCache::default(),
            global: ScopeId::from_index(0),
            scopes: Arena::default(),
            tables: Arena::default(),
            entities: FxHashMap::default(),
            hidden: FxHashSet::default(),
            qualified_items: FxHashMap::default(),
            device_items: Vec::new(),
            constants: FxHashMap::default(),
            children: Vec::new(),
            virtual_deletions: Default::default(),
            types: types::initial_types(),
            has_aligned_typedefs: false,
            enums: Arena::default(),
            classes: Arena::default(),
            class_bodies: FxHashMap::default(),
            templates: Arena::default(),
            template_ids: FxHashMap::default(),
            variables: Arena::default(),
            variable_ids: FxHashMap::default(),
            global_types: FxHashMap::default(),
            global_scopes: FxHashMap::default(),
            variable_arguments: FxHashMap::default(),
            constant_globals: FxHashSet::default(),
            constant_callees: FxHashMap::default(),
            decls: Arena::default(),
            decl_ids: FxHashMap::default(),
            instances: Arena::default(),
            instance_ids: FxHashMap::default(),
            definitions: FxHashMap::default(),
            sources: FxHashMap::default(),
            base_functions: FxHashMap::default(),
            dispatch: Dispatch::default(),
            linkage: Default::default(),
            substitution: None,
            instantiation_point: None,
            body: Body::default(),
            bodies_started: 0,
        };
        sema.global =
            sema.new_scope(None, ScopeKind::Namespace { name: "".into(), is_inline: false });
        sema.enter_items(sema.global, &unit.items);
        sema
    }

    fn answering(unit: &'u Unit, requests: &[Request]) -> Self {
        let mut sema = Self::new(unit);
        sema.answer_all(requests);
        place_constants::run(&mut sema.module);
        sema
    }

    fn answer_all(&mut self, requests: &[Request]) {
        self.define_device_variables();
        for request in requests {
            if let Err(error) = self.answer(request) {
                self.report(error);
            }
        }
        self.build_reached_functions(&[]);
    }

    fn finish<T>(mut self, extra: T) -> std::result::Result<(ir::Module, T), Vec<Diagnostic>> {
        self.split_wide_integers();
        self.name_records();
        constant::fold_is_constant_evaluated(&mut self.module);
        if self.diagnostics.is_empty() { Ok((self.module, extra)) } else { Err(self.diagnostics) }
    }

    /// One fault is reported once, however many kernels reach it.
    fn report(&mut self, error: Error) {
        let new = *error.diagnostic;
        if !self.diagnostics.iter().any(|old| old.pos == new.pos && old.message == new.message) {
            self.diagnostics.push(new);
        }
    }

    /// Resolves a declaration of `scope`. A failure in it is a fault of that declaration, and no
    /// mere substitution failure of whatever asked for it.
    fn instantiating<T>(
        &mut self,
        pos: Pos,
        scope: ScopeId,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.outside_substitution(|sema| sema.nested(pos, work)).map_err(|error| {
            let class = self.enclosing_class(scope).filter(|_| self.is_templated(scope));
            let error = if error.failure == Failure::Dependent { error } else { error.fatal() };
            match class {
                Some(class) => error.note(pos, format!("in `{}`", self.spell_class(class))),
                None => error,
            }
        })
    }
}
