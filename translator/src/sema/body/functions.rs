//! Builds a function: its parameters, its body, and its returns.

use std::rc::Rc;

use super::comparisons::COMPARISONS;
use super::{Body, Context, FrameKind, Local, Recovery};
use crate::front::ast::{self, ExprKind};
use crate::front::item::{DESTRUCTOR, FunctionBody};
use crate::front::token::{Pos, Span, Symbol};
use crate::ir::{self, Stmt, StmtKind};
use crate::sema::Sema;
use crate::sema::classes::Placement;
use crate::sema::error::{Error, Recover, Result, invalid, unsupported};
use crate::sema::expr::{Category, Init, Operand, Value, local_of};
use crate::sema::functions::{Conversion, InstanceId, Origin, Parameter, Source};
use crate::sema::names::{Entity, ScopeId, ScopeKind};
use crate::sema::types::Ty;

impl Sema<'_> {
    /// Gives a function its body, unless it has one or is getting one.
    pub(in crate::sema) fn build_function(&mut self, function: ir::FunctionId) -> Result<()> {
        self.build(function, false).pop().map_or(Ok(()), Err)
    }

    /// The same, but it reads on past a statement that fails.
    pub(in crate::sema) fn build_with_recovery(&mut self, function: ir::FunctionId) -> Vec<Error> {
        self.build(function, true)
    }

    fn build(&mut self, function: ir::FunctionId, recovers: bool) -> Vec<Error> {
        let Some(source) = self.sources.get_mut(&function).filter(|source| !source.is_started)
        else {
            return Vec::new();
        };
        source.is_started = true;
        let Source { declared, defined, .. } = *source;
        let (flags, pos) = (self.merged_flags(declared, defined), self.decl_of(defined).pos);
        let may_call_host_functions = match &self.decl_of(defined).origin {
            Origin::Lambda(closure) => closure.may_call_host_functions,
            _ => flags.host || !(flags.device || flags.global),
        };
        let context =
            Context { instance: Some(defined), may_call_host_functions, ..Context::default() };
        let body =
            Body { function: Some(context), recovery: Recovery::new(recovers), ..Body::default() };
        let analyze = |sema: &mut Self| {
            let last = sema.build_body(function, declared, defined).err();
            Ok(std::mem::take(&mut sema.body.recovery.errors).into_iter().chain(last).collect())
        };
        let point = self.instantiation_point.take();
        let errors = self
            .outside_substitution(|sema| sema.nested(pos, |sema| sema.with_body(body, analyze)));
        self.instantiation_point = point;
        let errors: Vec<_> = errors.unwrap_or_else(|error| vec![error]);
        let (is_sound, has_body) = (errors.is_empty(), !self.is_imported(defined));
        if let Some(source) = self.sources.get_mut(&function) {
            (source.is_started, source.is_built) = (is_sound, is_sound && has_body);
        }
        errors.into_iter().map(Error::fatal).collect()
    }

    fn build_body(
        &mut self,
        function: ir::FunctionId,
        declared: InstanceId,
        defined: InstanceId,
    ) -> Result<()> {
        let scope = self.scope_of_kind(self.instances[defined].scope, ScopeKind::Function);
        let (decl, is_kernel) =
            (self.instances[defined].decl, self.merged_flags(declared, defined).global);
        let (pos, origin) = (self.decls[decl].pos, self.decls[decl].origin.clone());
        let mut parameters = Vec::new();
        let mut object = None;
        if let Some(class) = self.decls[decl].class.filter(|_| self.decl_of(declared).has_object) {
            let own = self.class_type(class).with(self.instances[defined].qualifiers);
            let ty = self.pointer_to(own);
            let this = self.new_local("self", ty, pos)?;
            let value =
                object.insert(self.pointee_value(this.clone(), own, Category::Lvalue)).clone();
            match &origin {
                Origin::Lambda(closure) => self.bind_captures(closure, &value, class, scope)?,
                _ => self.bind_this(&value, scope)?,
            }
            parameters.push(this);
            if self.decls[decl].is_constructor() || &*self.decls[decl].name == DESTRUCTOR {
                let placement = self.sources[&function].placement;
                let placement = placement.or(Some(Placement::complete(class)));
                object = Some(Value { placement, ..value });
            }
        }
        let arguments = self.bind_parameters(defined, is_kernel, scope, &mut parameters)?;
        let result = self.declared_result(defined)?;
        if !self.is_dependent(result) {
            self.fix_result(defined, result, pos)?;
        }
        let mut body = Vec::new();
        self.in_frame(FrameKind::Block, &mut body, |sema, out| {
            sema.function_statements(defined, object, arguments, scope, out)
        })?;
        // A statement that failed may have held the label.
        if self.body.recovery.errors.is_empty() {
            self.check_labels()?;
        }
        let mut result = self.declared_result(defined)?;
        if self.is_dependent(result) {
            result = Ty::VOID;
            self.fix_result(defined, result, pos)?;
        }
        if let Some(slot) = self.body.function.as_mut().and_then(|context| context.slot.take()) {
            parameters.insert(0, slot);
            result = Ty::VOID;
        }
        if let FunctionBody::Defined { block, .. } = self.decls[decl].body() {
            self.module.functions[function].source = Some(block);
        }
        self.finish_function(function, &parameters, result, body);
        Ok(())
    }

    fn function_statements(
        &mut self,
        instance: InstanceId,
        object: Option<Value>,
        arguments: Vec<Value>,
        scope: ScopeId,
        out: &mut ir::Block,
    ) -> Result<()> {
        if self.is_imported(instance) {
            return Ok(());
        }
        let decl = self.instances[instance].decl;
        let (class, pos) = (self.decls[decl].class, self.decls[decl].pos);
        if let (Some(object), Some(class), DESTRUCTOR) = (&object, class, &*self.decls[decl].name) {
            self.begin_destructor(object, class, out)?;
        }
        let symbol = self.decls[decl].name.strip_prefix("operator");
        if let FunctionBody::Defaulted = self.decls[decl].body()
            && let Some(op) = COMPARISONS.into_iter().find(|&it| Some(it) == symbol)
        {
            let Ok(operands) = Vec::from_iter(object.into_iter().chain(arguments)).try_into()
            else {
                return invalid(pos, "a comparison takes two operands");
            };
            return self.defaulted_comparison(instance, op, operands, scope, out);
        }
        match (self.decls[decl].body(), object.zip(class)) {
            (FunctionBody::Defined { initializers, block }, member) => {
                if let Some((object, class)) = member.filter(|_| self.decls[decl].is_constructor())
                {
                    self.begin_constructor(&object, class, initializers, scope, out)?;
                }
                let (outline, inner) = (self.outline(block)?, self.child_scope(scope));
                let returned_name = self.returned_name(&outline);
                self.body
                    .function
                    .iter_mut()
                    .for_each(|context| context.returned_name.clone_from(&returned_name));
                self.statements(&outline, inner, out)
            }
            (FunctionBody::Defaulted, Some((object, class))) => match self.special_kind(decl)? {
                Some(special) => {
                    self.defaulted_member(special, object, class, arguments.into_iter().next(), out)
                }
                None => unsupported(pos, "this defaulted function"),
            },
            (FunctionBody::Defaulted, None) => unsupported(pos, "this defaulted function"),
            // A builtin, whose address is taken.
            _ => {
                let value = self.call_instance(
                    instance,
                    None,
                    arguments.into_iter().map(Operand::from).collect(),
                    false,
                    pos,
                )?;
                self.return_operand(|_| Ok(Some(value.into())), None, pos, scope, out)
            }
        }
    }

    pub(super) fn bind_this(&mut self, object: &Value, scope: ScopeId) -> Result<()> {
        let this = self.address_of(object.clone())?;
        self.bind(
            scope,
            &"this".into(),
            Entity::Local(Rc::new(Local::new(&self.body, this.ty, this))),
        );
        Ok(())
    }

    /// A kernel's parameters are the host's bytes, whatever their constructors.
    fn bind_parameters(
        &mut self,
        instance: InstanceId,
        is_kernel: bool,
        scope: ScopeId,
        places: &mut Vec<ir::Expr>,
    ) -> Result<Vec<Value>> {
        let (parameters, mut values) = (self.instances[instance].parameters.clone(), Vec::new());
        for Parameter { name, pos, ty, .. } in parameters.iter() {
            if is_kernel && self.reference(*ty).is_some() {
                return unsupported(*pos, "a reference as a kernel's parameter");
            }
            if is_kernel && self.holds_virtual_bases(*ty, *pos)? {
                return unsupported(*pos, "a kernel's parameter with a virtual base");
            }
            let passed = if is_kernel {
                self.check_shareable(*ty, *pos).map(|()| *ty)?
            } else {
                self.passed_type(*ty)?
            };
            let place =
                self.new_local(if name.is_empty() { "unused" } else { name }, passed, *pos)?;
            self.body.locals[local_of(&place)].declarator = self.written_name_at(*pos, *ty);
            places.push(place.clone());
            let referent = self.without_reference(*ty);
            values.push(if passed == referent {
                Value::lvalue(referent, place)
            } else {
                self.pointee_value(place, referent, Category::Lvalue)
            });
        }
        let decl = self.instances[instance].decl;
        if matches!(self.decls[decl].origin, Origin::Implicit(_)) {
            return Ok(values);
        }
        for syntax in &self.function_syntax(decl)?.parameters {
            let own =
                parameters.iter().zip(&values).filter(|(parameter, _)| parameter.pos == syntax.pos);
            let mut entities: Vec<_> = own
                .map(|(it, value)| {
                    Entity::Local(Rc::new(Local::new(&self.body, it.ty, value.clone())))
                })
                .collect();
            let entity = if syntax.pack.is_some() {
                Entity::Pack(entities.into(), None)
            } else {
                entities.remove(0)
            };
            self.bind(scope, &syntax.name, entity);
        }
        Ok(values)
    }

    fn fix_result(&mut self, instance: InstanceId, result: Ty, pos: Pos) -> Result<()> {
        self.instances[instance].result = Some(result);
        let slot = self.result_slot(result, pos)?;
        if let Some(context) = &mut self.body.function {
            context.slot = slot;
        }
        Ok(())
    }

    /// The first parameter of a function that returns through a pointer.
    pub(in crate::sema) fn result_slot(
        &mut self,
        result: Ty,
        pos: Pos,
    ) -> Result<Option<ir::Expr>> {
        if !result.is(Ty::VOID) {
            self.object_type(result, pos)?;
        }
        let pointer = self.pointer_to(result.unqualified());
        self.is_passed_by_address(result)?
            .then(|| self.new_local("result", pointer, pos))
            .transpose()
    }

    pub(in crate::sema) fn finish_function(
        &mut self,
        id: ir::FunctionId,
        parameters: &[ir::Expr],
        result: Ty,
        body: ir::Block,
    ) {
        let result = self.ir_type(result);
        let function = &mut self.module.functions[id];
        function.parameters = parameters.iter().map(local_of).collect();
        (function.result, function.body, function.locals) =
            (result, body, std::mem::take(&mut self.body.locals));
    }

    /// `name` or `(name)`
    fn only_name(&self, mut span: Span) -> Option<&Symbol> {
        let tokens = &self.unit.tokens;
        while &*tokens[span.start].text == "(" && tokens.closer(span.start).next() == span.end {
            span = Span { start: span.start.next(), end: span.end.previous() };
        }
        (span.start.next() == span.end).then(|| &tokens[span.start].text)
    }

    fn returned_name(&self, body: &[ast::Statement]) -> Option<Symbol> {
        let mut returned = Vec::new();
        for statement in body {
            super::statements::each_leaf(statement, &mut |leaf, _| {
                if let ast::StatementKind::Return(span) = leaf.kind {
                    returned.push(span.and_then(|span| self.only_name(span)));
                }
            });
        }
        returned.dedup();
        if let [Some(only)] = returned[..] { Some(only.clone()) } else { None }
    }

    /// The result's own place, if this variable of the outermost block is to be built there.
    pub(super) fn claim_result(&mut self, name: &Symbol, ty: Ty) -> Option<ir::Expr> {
        let result = self.instances[self.body.instance()?].result?;
        let is_outermost = self.body.frames.len() == 1;
        let context =
            self.body.function.as_ref().filter(|it| it.returned_name.as_ref() == Some(name))?;
        let slot =
            context.slot.clone().filter(|_| is_outermost && ty.is(result) && !ty.cv.is_volatile)?;
        self.body.function.as_mut()?.has_named_result = true;
        Some(self.dereference(slot))
    }

    pub(super) fn is_result_pending(&self) -> bool {
        self.body
            .instance()
            .and_then(|instance| self.instances[instance].result)
            .is_some_and(|result| self.is_dependent(result))
    }

    pub(super) fn return_statement(
        &mut self,
        span: Option<Span>,
        pos: Pos,
        scope: ScopeId,
        out: &mut ir::Block,
    ) -> Result<()> {
        let expr = span.map(|span| self.parse_expression(span, scope)).transpose()?;
        self.return_operand(
            |sema| expr.as_ref().map(|expr| sema.operand(expr, scope)).transpose(),
            expr.as_deref(),
            pos,
            scope,
            out,
        )
    }

    pub(super) fn return_operand(
        &mut self,
        operand: impl FnOnce(&mut Self) -> Result<Option<Operand>>,
        syntax: Option<&ast::Expr>,
        pos: Pos,
        scope: ScopeId,
        out: &mut ir::Block,
    ) -> Result<()> {
        let Some(instance) = self.body.instance() else {
            return invalid(pos, "there is no function to return from");
        };
        let cleanups = self.cleanups_from(0);
        let returned = self.full_expression(out, |sema, out| {
            let operand = operand(sema)?;
            if sema.is_result_pending() {
                let result = sema.deduce_result(instance, operand.as_ref(), syntax, scope)?;
                sema.fix_result(instance, result, pos)?;
            }
            let result = sema.declared_result(instance)?;
            let value = match operand {
                Some(Operand::Value(value)) if sema.is_named_result(&value.code) => {
                    return Ok(None);
                }
                _ if sema.body.function.as_ref().is_some_and(|it| it.has_named_result) => {
                    return unsupported(
                        pos,
                        "returning a variable that hides the one which is built as the result",
                    );
                }
                None if result.is(Ty::VOID) => return Ok(None),
                None => {
                    return invalid(
                        pos,
                        format!("this function must return a `{}`", sema.spell(result)),
                    );
                }
                Some(Operand::Value(value)) if result.is(Ty::VOID) && value.ty.is(Ty::VOID) => {
                    return sema.discard(value, out).map(|()| None);
                }
                Some(operand) => sema.returned(operand, result, syntax, scope)?,
            };
            if let Some(slot) = sema.body.function.as_ref().and_then(|context| context.slot.clone())
            {
                let object = sema.pointee_value(slot, result.unqualified(), Category::Lvalue);
                return sema.store(object, value, out).map(|()| None);
            }
            let is_last = cleanups.is_empty() && sema.body.temporaries.is_empty();
            Ok(Some(if is_last {
                sema.hoist_effects(value.code, out)
            } else {
                sema.save_in_local("result", value.code, out)
            }))
        })?;
        self.run_cleanups(&cleanups, out)?;
        out.push(Stmt::new(pos, StmtKind::Return(returned)));
        Ok(())
    }

    fn is_named_result(&self, place: &ir::Expr) -> bool {
        let slot = self.body.function.as_ref().and_then(|context| context.slot.as_ref());
        matches!(&place.kind, ir::ExprKind::Deref(pointer) if matches!(pointer.kind, ir::ExprKind::Local(local) if slot.map(local_of) == Some(local)))
    }

    /// A variable of the function is moved out if it can be.
    fn returned(
        &mut self,
        operand: Operand,
        result: Ty,
        syntax: Option<&ast::Expr>,
        scope: ScopeId,
    ) -> Result<Value> {
        let pos = operand.pos();
        if let Operand::Value(value) = &operand
            && self.class_of(result).or(self.class_of(value.ty)).is_some()
            && self.reference(result).is_none()
            && syntax.is_some_and(|expr| self.is_movable_variable(expr, scope))
        {
            let moved = Operand::from(value.clone().with_category(Category::Xvalue));
            let prefers_move = self.takes_returned_rvalue(&moved, result)?;
            let (first, second) = if prefers_move { (moved, operand) } else { (operand, moved) };
            return match self.convert(first, result).if_valid()? {
                Some(value) => Ok(value),
                None => self.convert(second, result),
            };
        }
        self.initialize(result, Init::Copy(operand), pos)
    }

    /// nvcc moves only through a constructor that takes an rvalue reference, in C++20 too.
    fn takes_returned_rvalue(&mut self, moved: &Operand, result: Ty) -> Result<bool> {
        if self.distance_to_base(moved.ty().unwrap_or(Ty::VOID), result)?.is_some() {
            return Ok(true);
        }
        let conversion = self.user_conversion(moved, result.unqualified(), false)?;
        let Some(Conversion::User(Some(via), _)) = conversion else { return Ok(false) };
        let first = self.instances[via].parameters.first().and_then(|it| self.reference(it.ty));
        Ok(matches!(first, Some((_, ast::ReferenceKind::Rvalue))))
    }

    /// A local or a parameter that holds an object. C++20 adds those that are rvalue references.
    fn is_movable_variable(&self, expr: &ast::Expr, scope: ScopeId) -> bool {
        match &expr.kind {
            ExprKind::Parenthesized(inner) => self.is_movable_variable(inner, scope),
            ExprKind::Name(ast::Name { segments, is_global: false })
                if let [ast::Segment { word: ast::Word::Plain(word), .. }] = &segments[..]
                    && let Some(Entity::Local(local)) = self.bound_in_chain(scope, word) =>
            {
                let holds_object = match self.reference(local.ty) {
                    Some((_, kind)) => kind == ast::ReferenceKind::Rvalue && self.is_cxx20(),
                    None => true,
                };
                holds_object
                    && !local.is_alias
                    && self.body.owns(&local)
                    && !local.ty.cv.is_volatile
            }
            _ => false,
        }
    }

    fn deduce_result(
        &mut self,
        instance: InstanceId,
        operand: Option<&Operand>,
        syntax: Option<&ast::Expr>,
        scope: ScopeId,
    ) -> Result<Ty> {
        let Some(operand) = operand else { return Ok(Ty::VOID) };
        let function = self.function_syntax(self.instances[instance].decl)?;
        let trailing =
            function.trailing_result.map(|span| self.parse_type(span, scope)).transpose()?;
        self.deduce_auto(trailing.as_deref().unwrap_or(&function.result), operand, syntax, scope)
    }
}
