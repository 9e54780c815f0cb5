//! From the kernels that are asked for to all the functions that they reach.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::error::{Error, Result, fatal};
use super::expr::Operand;
use super::functions::InstanceId;
use super::limits::{FUNCTIONS, TEMPLATE_CALLS};
use super::names::{Entity, ScopeId, ScopedItem};
use super::templates::{Arg, Deduction, TermResolver};
use super::{KernelDefinition, Request, Sema};
use crate::front::item::{FunctionBody, Item, ItemKind};
use crate::front::term::TemplateArguments;
use crate::front::token::{Pos, Span};
use crate::ir;

/// For each function that is reached, who first calls it, and where.
type Callers = FxHashMap<ir::FunctionId, Option<(ir::FunctionId, Pos)>>;

impl Sema<'_> {
    pub(super) fn kernel_definitions(&self) -> Vec<KernelDefinition> {
        let kernels = self.device_items.iter().map(|(_, item)| item);
        let defined = kernels.filter(|item| {
            matches!(item.kind, ItemKind::Function(_, FunctionBody::Defined { .. }))
        });
        defined
            .map(|item| KernelDefinition {
                name: item.pos,
                is_template: item.templates.iter().any(|header| !header.is_empty()),
            })
            .collect()
    }

    /// The scope that a declaration belongs to, which its qualifier may name.
    fn semantic_scope_of_item(&mut self, scope: ScopeId, item: &Item) -> Result<ScopeId> {
        match item.qualifier.map(|qualifier| self.container_at(qualifier, scope)).transpose()? {
            None => Ok(scope),
            Some(Entity::Namespace(namespace)) => Ok(namespace),
            Some(_) => fatal(item.pos, "a kernel or a device variable must belong to a namespace"),
        }
    }

    /// The host can name a device variable that no kernel uses.
    pub(super) fn define_device_variables(&mut self) {
        let is_definition = |item: &Item| {
            item.templates.is_empty()
                && matches!(&item.kind, ItemKind::Variable(it) if !it.flags.is_extern || it.initializer.is_some())
        };
        for (scope, item) in
            self.device_items.clone().into_iter().filter(|(_, item)| is_definition(item))
        {
            let defined = self
                .semantic_scope_of_item(scope, &item)
                .and_then(|semantic_scope| self.variable_named(semantic_scope, &item));
            if let Err(error) = defined.and_then(|variable| {
                self.in_constant_expression(|sema| sema.variable_value(variable, item.pos))
            }) {
                self.report(error);
            }
        }
    }

    pub(super) fn answer(&mut self, request: &Request) -> Result<()> {
        let instance = match request {
            Request::Defined { name, arguments } => self.defined_kernel(*name, arguments)?,
            Request::Spelled(span) => self.spelled_kernel(*span)?,
            Request::Variable(address) => return self.add_symbol(address),
        };
        self.add_kernel(instance)
    }

    pub(super) fn add_kernel(&mut self, instance: InstanceId) -> Result<()> {
        let function = self.function_for(instance, self.decl_of(instance).pos)?;
        let bounds = self.launch_bounds(self.sources[&function].defined)?;
        let parameter_types = self.instances[instance]
            .parameters
            .iter()
            .map(|it| self.spell(it.ty.unqualified()))
            .collect();
        let (max_block_threads, min_blocks) =
            (bounds.first().copied().flatten(), bounds.get(1).copied().flatten());
        self.module.kernels.push(ir::Kernel {
            function,
            parameter_types,
            max_block_threads,
            min_blocks,
        });
        Ok(())
    }

    fn add_symbol(&mut self, address: &TemplateArguments) -> Result<()> {
        let end = Pos(self.unit.tokens.tokens.len() as u32 - 1);
        let mut resolver = TermResolver::new(self, &address.terms, end);
        let entity = address.lists.concat().pop().map(|it| resolver.declaration(it)).transpose()?;
        let Some(Entity::Variable(variable)) = entity else {
            return fatal(end, "expected a variable");
        };
        let pos = self.variables[variable].pos();
        let value = self.in_constant_expression(|sema| sema.variable_value(variable, pos))?;
        let ir::ExprKind::Global(global) = value.code.kind else {
            return fatal(pos, "expected a `__device__` or `__constant__` variable");
        };
        self.module.symbols.push(global);
        Ok(())
    }

    fn defined_kernel(&mut self, name: Pos, arguments: &TemplateArguments) -> Result<InstanceId> {
        let Some((scope, item)) =
            self.device_items.iter().find(|(_, item)| item.pos == name).cloned()
        else {
            return fatal(name, "expected a kernel");
        };
        let semantic_scope = self.semantic_scope_of_item(scope, &item)?;
        let decl = self.declare_function(ScopedItem::in_place(item, semantic_scope));
        let template = self.decls[decl].template.clone();
        let mut deduction = Deduction::new(&template);
        let mut resolver = TermResolver::new(self, &arguments.terms, name);
        for (index, (parameter, list)) in template.iter().zip(&arguments.lists).enumerate() {
            let mut all = resolver
                .arguments(list)
                .map_err(|error| error.note(name, "in an argument of this kernel"))?;
            if let Some(argument) =
                if parameter.is_pack { Some(Arg::Pack(Rc::from(all))) } else { all.pop() }
            {
                deduction.give(index, argument);
            }
        }
        self.finish_instance(decl, &deduction, name)
    }

    fn spelled_kernel(&mut self, span: Span) -> Result<InstanceId> {
        let found = match self.unevaluated(|sema| sema.operand_at(span, sema.global))? {
            Operand::Functions(set) => self.only_function(&set)?,
            _ => None,
        };
        match found.filter(|&instance| self.decl_of(instance).flags.global) {
            Some(kernel) => Ok(kernel),
            None => fatal(
                span.start,
                format!("`{}` does not name one kernel", self.unit.tokens.spell(span)),
            ),
        }
    }

    /// A bound of zero is no bound.
    fn launch_bounds(&mut self, kernel: InstanceId) -> Result<Vec<Option<u32>>> {
        let attributes = &self.decl_of(kernel).attributes;
        let Some(span) =
            attributes.iter().find(|it| &*it.name == "launch_bounds").and_then(|it| it.arguments)
        else {
            return Ok(Vec::new());
        };
        let bound = |argument: Arg| match argument {
            Arg::Value(value, _) => u32::try_from(value).ok().filter(|&bound| bound > 0),
            _ => None,
        };
        Ok(self.arguments_at(span, self.instances[kernel].scope)?.into_iter().map(bound).collect())
    }

    /// Builds what the kernels and `roots` reach. Building a function may give a dispatcher new
    /// targets, so this goes on until none does.
    pub(super) fn build_reached_functions(&mut self, roots: &[ir::FunctionId]) {
        let mut callers = Callers::default();
        let roots = self.module.kernels.iter().map(|kernel| &kernel.function).chain(roots);
        let mut pending: Vec<_> = roots.rev().map(|&root| (root, None)).collect();
        let (mut dispatchers, mut targets) = (Vec::new(), None);
        let mut template_depths = FxHashMap::default();
        loop {
            while let Some((function, caller)) = pending.pop() {
                if callers.contains_key(&function) {
                    continue;
                }
                callers.insert(function, caller);
                if self.dispatch.is_dispatcher(function) {
                    dispatchers.push(function);
                    targets = None;
                    continue;
                }
                let outer = caller.and_then(|(caller, _)| template_depths.get(&caller).copied());
                let depth = outer.unwrap_or(0) + u64::from(self.is_instantiation(function));
                template_depths.insert(function, depth);
                let pos = self.module.functions[function].pos;
                let allowed = self
                    .stay_within(TEMPLATE_CALLS, depth, pos)
                    .and_then(|()| self.stay_within(FUNCTIONS, callers.len() as u64, pos));
                if let Err(error) = allowed {
                    return self.follow(function, vec![error], &callers, &mut pending);
                }
                let errors = self.build_with_recovery(function);
                self.follow(function, errors, &callers, &mut pending);
            }
            // Those that the code so far launches.
            let kernels = self.module.kernels.iter().map(|it| (it.function, None));
            pending.extend(kernels.filter(|it| !callers.contains_key(&it.0)));
            if !pending.is_empty() {
                continue;
            }
            if targets.replace(self.dispatch.target_count()) == targets {
                return;
            }
            for &dispatcher in &dispatchers {
                let errors = Vec::from_iter(self.build_dispatcher(dispatcher).err());
                self.follow(dispatcher, errors, &callers, &mut pending);
            }
        }
    }

    fn is_instantiation(&self, function: ir::FunctionId) -> bool {
        let source = self.sources.get(&function);
        source.is_some_and(|it| self.is_templated(self.instances[it.defined].scope))
    }

    /// Queues what a function calls, and reports its errors.
    fn follow(
        &mut self,
        function: ir::FunctionId,
        errors: Vec<Error>,
        callers: &Callers,
        pending: &mut Vec<(ir::FunctionId, Option<(ir::FunctionId, Pos)>)>,
    ) {
        let calls = self.module.functions[function].calls().into_iter().rev();
        pending.extend(calls.map(|(callee, pos)| (callee, Some((function, pos)))));
        errors.into_iter().for_each(|error| self.report_with_calls(error, function, callers));
    }

    fn report_with_calls(&mut self, mut error: Error, function: ir::FunctionId, callers: &Callers) {
        let mut current = function;
        while let Some((caller, pos)) = callers[&current] {
            error = error.note(
                pos,
                format!("in `{}`, called here", self.module.functions[current].cpp_name),
            );
            current = caller;
        }
        let ir::Function { pos, ref cpp_name, .. } = self.module.functions[current];
        let origin = if self.module.kernels.iter().any(|kernel| kernel.function == current) {
            format!("in the kernel `{cpp_name}`")
        } else {
            format!("in `{cpp_name}`, which the device link needs")
        };
        self.report(error.note(pos, origin));
    }
}
