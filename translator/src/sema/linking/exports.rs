//! A file whose kernels and variables are found by name, as `nvcc -ptx` and NVRTC compile it.
//!
//! No host compiler reads such a file. So sema also does what it leaves to that elsewhere: explicit
//! instantiations, and the assertions of namespaces.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::Diagnostic;
use crate::front::Unit;
use crate::front::ast::{self, ExprKind};
use crate::front::instantiations::{self, Instantiation};
use crate::front::item::{Flags, Item, ItemKind};
use crate::front::token::{Pos, Span};
use crate::ir::{self, GlobalId, Module, Storage};
use crate::sema::error::{Error, Result, fatal};
use crate::sema::expr::Operand;
use crate::sema::functions::{InstanceId, Origin};
use crate::sema::names::{Entity, ScopeId, is_specialization};
use crate::sema::types::Ty;
use crate::sema::{Request, Sema, place_constants};

/// After the source, `using <this> = decltype(expression);` asks for the name of a kernel or a variable.
pub const NAME_EXPRESSION: &str = "__culantro_name_expression";
/// Declared as a type, it puts what names no execution space on the device.
const DEVICE_BY_DEFAULT: &str = "__culantro_device_by_default";

/// The linker's names.
#[derive(Default)]
pub struct Exports {
    /// In the order of the module's kernels.
    pub kernels: Vec<String>,
    /// In the order of its host variables, each with whether it is `__managed__`.
    pub variables: Vec<(String, bool)>,
    /// In the order of the name expressions.
    pub lowered_names: Vec<String>,
}

/// As [`crate::sema::analyze`], with the explicit instantiations and the name expressions too. No
/// kernel is in the module twice.
pub fn analyze_exported(
    unit: &Unit,
    requests: &[Request],
) -> std::result::Result<(Module, Exports), Vec<Diagnostic>> {
    let (mut sema, mut lowered_names) = (Sema::new(unit), Vec::new());
    sema.read_namespace(sema.global, &unit.items, &mut lowered_names);
    for instantiation in sema.kernel_instantiations().into_iter().filter(|it| !it.is_extern) {
        sema.instantiate_kernel(&instantiation).unwrap_or_else(|error| sema.report(error));
    }
    sema.answer_all(requests);
    place_constants::run(&mut sema.module);
    let mut seen = FxHashSet::default();
    sema.module.kernels.retain(|kernel| seen.insert(kernel.function));
    let exports = sema.exports(lowered_names).map_err(|error| sema.report(error));
    sema.finish(exports.unwrap_or_default())
}

/// Whether the file names a kernel template in code, where only a host pass can tell what it means.
pub fn uses_kernel_templates(unit: &Unit) -> bool {
    let sema = Sema::new(unit);
    let (names, instantiations) = (sema.kernel_templates(), sema.kernel_instantiations());
    let declared: FxHashSet<Pos> = sema.device_items.iter().map(|(_, item)| item.pos).collect();
    let is_instantiated =
        |pos| instantiations.iter().any(|it| (it.span.start..it.span.end).contains(&pos));
    let is_use = |pos: Pos| !declared.contains(&pos) && !is_instantiated(pos);
    unit.tokens.all().positions().any(|pos| names.contains(&*unit.tokens[pos].text) && is_use(pos))
}

impl Sema<'_> {
    /// Whether a function is for the device though it does not say so.
    pub(in crate::sema) fn is_device_by_default(&self, flags: Flags, pos: Pos) -> bool {
        !(flags.host || flags.global || self.is_library(pos)) && self.abi_has(DEVICE_BY_DEFAULT)
    }

    /// That of a variable which names none.
    pub(in crate::sema) fn default_storage(&self, flags: Flags, pos: Pos) -> Option<Storage> {
        self.is_device_by_default(flags, pos).then_some(Storage::Device)
    }

    fn read_namespace(&mut self, scope: ScopeId, items: &[Rc<Item>], names: &mut Vec<String>) {
        for item in items {
            let outcome = match &item.kind {
                ItemKind::Namespace { items, .. } => {
                    if let Some(&Entity::Namespace(inner)) = self.bound_here(scope, &item.name) {
                        self.read_namespace(inner, items, names);
                    }
                    continue;
                }
                ItemKind::StaticAssert(span) if !self.is_library(item.pos) => {
                    self.check_assertion(*span, scope)
                }
                ItemKind::Alias { target } if &*item.name == NAME_EXPRESSION => {
                    let span =
                        Span { start: target.start.next().next(), end: target.end.previous() };
                    self.lowered_name(span).map(|name| names.push(name)).map_err(|error| {
                        error.help(format!(
                            "the name expression is `{}`",
                            self.unit.tokens.spell(span)
                        ))
                    })
                }
                _ => continue,
            };
            outcome.unwrap_or_else(|error| self.report(error));
        }
    }

    fn kernel_templates(&self) -> FxHashSet<&str> {
        let is_template = |item: &Item| {
            matches!(item.kind, ItemKind::Function(..))
                && item.templates.iter().any(|header| !header.is_empty())
        };
        self.device_items.iter().filter(|it| is_template(&it.1)).map(|it| &*it.1.name).collect()
    }

    fn kernel_instantiations(&self) -> Vec<Instantiation> {
        let (names, tokens) = (self.kernel_templates(), &self.unit.tokens);
        let mut all = if names.is_empty() { Vec::new() } else { instantiations::find(tokens) };
        all.retain(|it| it.span.positions().any(|pos| names.contains(&*tokens[pos].text)));
        all
    }

    fn instantiate_kernel(&mut self, instantiation: &Instantiation) -> Result<()> {
        let enter = |scope, name: &str| match self.bound_here(scope, name) {
            Some(&Entity::Namespace(inner)) => inner,
            _ => scope,
        };
        let scope = instantiation.namespaces.iter().map(|it| &**it).fold(self.global, enter);
        for item in self.unit.items_in(instantiation.span)? {
            if matches!(item.kind, ItemKind::Function(..))
                && self.kernel_templates().contains(&*item.name)
            {
                let instance = self.instance_declared_by(&item, scope)?;
                if self.decl_of(instance).flags.global {
                    self.add_kernel(instance)?;
                }
            }
        }
        Ok(())
    }

    /// The instance of a template that an explicit instantiation or specialisation means.
    fn instance_declared_by(&mut self, item: &Item, scope: ScopeId) -> Result<InstanceId> {
        let mismatch = || fatal(item.pos, format!("this matches no template `{}`", item.name));
        let ItemKind::Function(declared, _) = &item.kind else { return mismatch() };
        let start = item.qualifier.map_or(item.pos, |it| it.start);
        let name = Span { start, end: item.arguments.map_or(item.pos, |it| it.end).next() };
        let Operand::Functions(mut set) = self.unevaluated(|sema| sema.operand_at(name, scope))?
        else {
            return mismatch();
        };
        set.decls.retain(|&it| self.decls[it].is_template());
        let owner = match item.qualifier.map(|it| self.container_at(it, scope)).transpose()? {
            Some(Entity::Namespace(namespace)) => namespace,
            _ => scope,
        };
        let declarator = self.parse_declared(item, declared, owner)?;
        let ty = self.resolve_type(&declarator.ty, owner)?;
        self.function_of_type(&set, ty)?.map_or_else(mismatch, Ok)
    }

    /// Adds the kernel or the variable that an expression names, and gives its name.
    fn lowered_name(&mut self, span: Span) -> Result<String> {
        let (whole, scope) = (self.parse_expression(span, self.global)?, self.global);
        let (name, cast) = without_wrappers(&whole);
        let refusal =
            || fatal(span.start, "expected one kernel, or the address of a device variable");
        let Operand::Functions(set) = self.unevaluated(|sema| sema.operand(name, scope))? else {
            return match self.in_constant_expression(|sema| sema.value(name, scope))?.code.kind {
                ir::ExprKind::Global(global)
                    if self.module.host_variables().any(|it| it == global) =>
                {
                    Ok(self.exported_variable(global)?.0)
                }
                _ => refusal(),
            };
        };
        let cast: Option<Ty> = cast.map(|it| self.resolve_type(it, scope)).transpose()?;
        let wanted =
            cast.and_then(|it| self.pointee(it)).filter(|&it| self.signature_of(it).is_some());
        let found = match wanted {
            Some(ty) => self.function_of_type(&set, ty)?,
            None => self.only_function(&set)?,
        };
        let Some(kernel) = found.filter(|&it| self.decl_of(it).flags.global) else {
            return refusal();
        };
        self.add_kernel(kernel)?;
        let function = self.function_for(kernel, span.start)?;
        self.exported_kernel(function)
    }

    fn exports(&mut self, lowered_names: Vec<String>) -> Result<Exports> {
        let (mut kernels, mut places) = (Vec::new(), FxHashMap::default());
        for ir::Kernel { function, .. } in self.module.kernels.clone() {
            let (name, pos) =
                (self.exported_kernel(function)?, self.module.functions[function].pos);
            if let Some(other) = places.insert(name.clone(), pos) {
                let error = Error::invalid(pos, format!("two kernels have the name `{name}`"));
                return Err(error.note(other, "this is the other"));
            }
            kernels.push(name);
        }
        let globals: Vec<_> = self.module.host_variables().collect();
        let variables =
            globals.into_iter().map(|it| self.exported_variable(it)).collect::<Result<_>>()?;
        Ok(Exports { kernels, variables, lowered_names })
    }

    /// An explicit specialisation has the name of the instance that it replaces.
    fn exported_kernel(&mut self, function: ir::FunctionId) -> Result<String> {
        let mut instance = self.sources[&function].declared;
        if let Origin::Item(item) = self.decl_of(instance).origin.clone()
            && is_specialization(&item)
            && let Some(&(scope, _)) = self.device_items.iter().find(|it| it.1.pos == item.pos)
        {
            instance = self.instance_declared_by(&item, scope)?;
        }
        self.mangle_function(instance)
    }

    fn exported_variable(&mut self, global: GlobalId) -> Result<(String, bool)> {
        let pos = self.module.globals[global].pos;
        let item = self.device_items.iter().map(|it| it.1.clone()).find(|it| it.pos == pos);
        let is_managed =
            item.iter().any(|it| matches!(it.kind, ItemKind::Variable(it) if it.flags.managed));
        let header = item.and_then(|it| it.templates.last().cloned()).unwrap_or_default();
        Ok((self.mangle_variable(global, &header)?, is_managed))
    }
}

/// The name within `&`, casts and parentheses, and the type of the innermost cast.
fn without_wrappers(expr: &ast::Expr) -> (&ast::Expr, Option<&ast::Type>) {
    match &expr.kind {
        ExprKind::Parenthesized(inner) | ExprKind::Prefix("&", inner) => without_wrappers(inner),
        ExprKind::Cast(_, ty, inner) => {
            let (name, cast) = without_wrappers(inner);
            (name, cast.or(Some(ty)))
        }
        _ => (expr, None),
    }
}
