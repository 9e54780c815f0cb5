//! Calls: finding the function, passing the arguments, and receiving the result.

use super::{Category, Init, Operand, Value};
use crate::front::ast::{self, ExprKind, Word};
use crate::front::item::{DESTRUCTOR, FunctionBody};
use crate::front::token::TokenKind;
use crate::front::token::{Pos, Span, Symbol};
use crate::ir;
use crate::sema::Sema;
use crate::sema::access::Substitution;
use crate::sema::classes::SpecialMember;
use crate::sema::error::{Error, Result, invalid, unsupported};
use crate::sema::functions::intrinsic_named;
use crate::sema::functions::{Call, InstanceId, OverloadSet};
use crate::sema::names::{Entity, LookupKind, Resolved, ScopeId, ScopeKind};
use crate::sema::templates::Arg;
use crate::sema::types::Ty;

/// What the IR calls.
pub(in crate::sema) enum Callee {
    Function(ir::FunctionId),
    Builtin(ir::Intrinsic),
}

impl Sema<'_> {
    pub(super) fn call(
        &mut self,
        callee: &ast::Expr,
        arguments: &[ast::Expr],
        scope: ScopeId,
    ) -> Result<Value> {
        let pos = callee.pos;
        match &callee.kind {
            ExprKind::Name(name @ ast::Name { is_global: false, segments })
                if let [ast::Segment { word: Word::Plain(word), .. }] = &segments[..] =>
            {
                return self.call_unqualified(name, word, arguments, scope);
            }
            ExprKind::Member { object, is_arrow, name }
                if name.segments.iter().any(|it| matches!(it.word, Word::Destructor)) =>
            {
                let object = self.member_object(object, *is_arrow, scope)?;
                if self.class_of(object.ty).is_none() {
                    return self.explicit_cast(ast::CastKind::Static, Ty::VOID, object.into(), pos);
                }
            }
            ExprKind::Parenthesized(inner)
                if let ExprKind::Binary(op @ (".*" | "->*"), object, pointer) = &inner.kind =>
            {
                let (object, pointer) = (self.value(object, scope)?, self.value(pointer, scope)?);
                let arguments = self.operands(arguments, scope)?;
                return self.call_member_pointer(op, object, pointer, arguments);
            }
            _ => {}
        }
        let callee = self.operand(callee, scope)?;
        let arguments = self.operands(arguments, scope)?;
        self.call_operand(callee, arguments, pos)
    }

    /// The name is also looked up in the namespaces of the arguments.
    fn call_unqualified(
        &mut self,
        name: &ast::Name,
        word: &Symbol,
        syntax: &[ast::Expr],
        scope: ScopeId,
    ) -> Result<Value> {
        let segment = &name.segments[0];
        let pos = segment.pos;
        let mut found =
            self.lookup_unqualified(scope, word, pos, LookupKind::Anything)?.map(Entity::element);
        if let (None, Some(short)) = (&found, word.strip_prefix("__builtin_")) {
            if let Some(value) = self.compiler_builtin(short, syntax, pos, scope)? {
                return Ok(value);
            }
            // Our headers declare some of these, after the standard headers that call them.
            for name in [word, short] {
                if found.is_none() {
                    found = self.lookup_in_namespace(
                        self.global,
                        name,
                        Pos(u32::MAX),
                        LookupKind::Anything,
                    )?;
                }
            }
            if found.is_none() {
                return unsupported(pos, format_args!("`{word}`"));
            }
        }
        let arguments = self.operands(syntax, scope)?;
        let decls = match found {
            Some(Entity::Functions(decls)) if self.decls[decls[0]].class.is_none() => {
                decls.to_vec()
            }
            None => Vec::new(),
            Some(entity @ Entity::Functions(_)) => {
                let callee = self.entity_operand(
                    Resolved { entity, naming_class: None, align: None },
                    name,
                    None,
                    scope,
                )?;
                return self.call_operand(callee, arguments, pos);
            }
            Some(_) => {
                let callee = self.name_operand(name, scope)?;
                return self.call_operand(callee, arguments, pos);
            }
        };
        let explicit = segment
            .arguments
            .as_ref()
            .map(|syntax| self.explicit_arguments(syntax, pos, scope))
            .transpose()?;
        let set = OverloadSet { decls, explicit, ..OverloadSet::named(word, pos) };
        if self.unit.tokens[pos].kind == TokenKind::Number {
            return self.call_number_suffix(set, arguments);
        }
        self.call_with_associated(set, arguments, scope)
    }

    /// `12_km` gives its operator the number, or else its text, as a string or as a template's arguments.
    fn call_number_suffix(&mut self, mut set: OverloadSet, number: Vec<Operand>) -> Result<Value> {
        let mut parameters = Vec::new();
        for &decl in &set.decls {
            parameters.extend(self.parameter_patterns(decl)?.iter().map(|ty| ty.unqualified()));
        }
        if parameters.iter().any(|&ty| number.first().and_then(Operand::ty) == Some(ty)) {
            return self.call_set(set, number);
        }
        let text = &self.unit.tokens[set.pos].text;
        let digits = text.split('_').next().unwrap_or_default().as_bytes();
        if parameters.iter().any(|&ty| self.pointee(ty).is_some()) {
            let string = self.string_value(digits, set.pos);
            return self.call_set(set, vec![string.into()]);
        }
        let character = self.fundamental(ast::Fundamental::Char);
        set.explicit = Some(digits.iter().map(|&it| Arg::Value(it.into(), character)).collect());
        self.call_set(set, Vec::new())
    }

    pub(in crate::sema) fn call_with_associated(
        &mut self,
        mut set: OverloadSet,
        arguments: Vec<Operand>,
        scope: ScopeId,
    ) -> Result<Value> {
        let mut types: Vec<_> = arguments.iter().filter_map(Operand::ty).collect();
        for argument in &arguments {
            if let Operand::Functions(passed) = argument {
                for function in self.complete_functions(passed)? {
                    types.extend(self.instances[function].parameters.iter().map(|it| it.ty));
                    types.extend(self.instances[function].result);
                }
            }
        }
        set.decls.extend(self.lookup_by_arguments(&set.name, &types, set.pos, scope)?);
        if set.decls.is_empty() {
            return invalid(set.pos, format!("`{}` is not declared", set.name))
                .map_err(|error| self.suggest_around(error, &set.name, scope));
        }
        self.call_set(set, arguments)
    }

    pub(super) fn call_operand(
        &mut self,
        callee: Operand,
        arguments: Vec<Operand>,
        pos: Pos,
    ) -> Result<Value> {
        match callee {
            Operand::Functions(set) => self.call_set(*set, arguments),
            Operand::Value(object) if self.class_of(object.ty).is_some() => {
                if self.methods(&object, "operator()", pos)?.is_none()
                    && let [only] = self.scalar_types(&object)?[..]
                    && self.callee_signature(only).is_some()
                {
                    let pointer = self.as_scalar(object)?;
                    return self.call_pointer(pointer, arguments, pos);
                }
                self.call_method(object, "operator()", arguments, pos)
            }
            other => {
                let pointer = self.operand_value(other)?;
                self.call_pointer(pointer, arguments, pos)
            }
        }
    }

    pub(in crate::sema) fn call_set(
        &mut self,
        set: OverloadSet,
        arguments: Vec<Operand>,
    ) -> Result<Value> {
        let call = Call {
            explicit: set.explicit.as_deref(),
            ..Call::new(set.pos, set.object.as_ref(), &arguments)
        };
        let instance = self.resolve_overload(&set.name, &set.decls, call)?;
        if set.object.is_none() {
            self.check_function_access(
                set.naming_class,
                self.instances[instance].decl,
                false,
                set.pos,
            )?;
        }
        self.call_instance(instance, set.object, arguments, !set.is_qualified, set.pos)
    }

    /// An assignment that is not virtual, as one of a part is.
    pub(in crate::sema) fn assign_directly(
        &mut self,
        set: OverloadSet,
        source: Value,
    ) -> Result<Value> {
        let arguments = vec![source.into()];
        let call = Call::new(set.pos, set.object.as_ref(), &arguments);
        let instance = self.resolve_overload(&set.name, &set.decls, call)?;
        self.call_in_order(instance, set.object, arguments, false, true, set.pos)
    }

    /// The methods of this name that an object has.
    pub(in crate::sema) fn methods(
        &mut self,
        object: &Value,
        name: &str,
        pos: Pos,
    ) -> Result<Option<OverloadSet>> {
        let Some(class) = self.class_of(object.ty) else { return Ok(None) };
        let Some(Entity::Functions(decls)) =
            self.lookup_member(class, name, LookupKind::Anything)?
        else {
            return Ok(None);
        };
        Ok(Some(OverloadSet {
            decls: decls.to_vec(),
            object: Some(object.clone()),
            ..OverloadSet::named(name, pos)
        }))
    }

    pub(in crate::sema) fn call_method(
        &mut self,
        object: Value,
        name: &str,
        arguments: Vec<Operand>,
        pos: Pos,
    ) -> Result<Value> {
        match self.methods(&object, name, pos)? {
            Some(set) => self.call_set(set, arguments),
            None => {
                invalid(pos, format!("`{}` has no `{name}`", self.spell(object.ty.unqualified())))
            }
        }
    }

    fn call_pointer(&mut self, callee: Value, arguments: Vec<Operand>, pos: Pos) -> Result<Value> {
        let pointer = self.rvalue(callee)?;
        let Some((ty, signature)) =
            self.pointee(pointer.ty).and_then(|ty| Some((ty, self.signature_of(ty)?)))
        else {
            return invalid(pos, format!("a `{}` cannot be called", self.spell(pointer.ty)));
        };
        if arguments.len() != signature.parameters.len() {
            return invalid(
                pos,
                format!(
                    "expected {} arguments, found {}",
                    signature.parameters.len(),
                    arguments.len()
                ),
            );
        }
        let known = self.folded(&pointer.code).and_then(|address| self.addressed_function(address));
        if let Some(instance) = known.filter(|&it| !self.decl_of(it).has_object) {
            return self.call_instance(instance, None, arguments, false, pos);
        }
        let mut codes = vec![pointer.code];
        for (argument, &parameter) in arguments.into_iter().zip(&signature.parameters) {
            codes.push(self.initialize_parameter(argument, parameter)?);
        }
        if self.body.is_unevaluated {
            self.body.may_throw |= !signature.is_noexcept();
            return Ok(self.placeholder(signature.result, pos));
        }
        let dispatcher = self.pointer_dispatcher(ty, pos);
        self.call_target(Callee::Function(dispatcher), codes, signature.result, pos)
    }

    /// Calls the function that overload resolution chose.
    pub(in crate::sema) fn call_instance(
        &mut self,
        instance: InstanceId,
        object: Option<Value>,
        arguments: Vec<Operand>,
        may_dispatch: bool,
        pos: Pos,
    ) -> Result<Value> {
        let on_copies = match self.copied_constants(instance, &arguments)? {
            Some(copies) if object.is_none() => {
                Some(self.call_in_order(instance, None, copies, may_dispatch, false, pos)?)
            }
            _ => None,
        };
        let value = self.call_in_order(instance, object, arguments, may_dispatch, false, pos)?;
        Ok(match on_copies {
            Some(on_copies) => {
                Value { code: on_copies.code, constant_place: Some(value.code.into()), ..value }
            }
            None => value,
        })
    }

    /// The arguments with copies for their static constants, if the function is like `std::max`: a
    /// library's, which takes `const` references to numbers and gives one. Where its result is only
    /// read, that call does as well, and its pointers need not lead into two address spaces.
    fn copied_constants(
        &mut self,
        instance: InstanceId,
        arguments: &[Operand],
    ) -> Result<Option<Vec<Operand>>> {
        let is_global = &mut |it: &ir::Expr| matches!(it.kind, ir::ExprKind::Global(_));
        let has_constant = arguments.iter().any(|it| matches!(it, Operand::Value(Value { constant_place: Some(constant_place), .. }) if constant_place.contains(is_global)));
        if !has_constant || self.body.is_unevaluated || !self.is_library(self.decl_of(instance).pos)
        {
            return Ok(None);
        }
        let result = self.declared_result(instance)?;
        let selects =
            self.reference(result).is_some_and(|(to, _)| to.is_arithmetic() && to.cv.is_const)
                && self.instances[instance].parameters.iter().all(|it| it.ty == result);
        let copy = |argument: &Operand| match argument {
            Operand::Value(value) => Value { constant_place: None, ..value.clone() }.into(),
            other => other.clone(),
        };
        Ok(selects.then(|| arguments.iter().map(copy).collect()))
    }

    /// Notes a call that is not evaluated. Passing its arguments must be valid too.
    pub(super) fn note_unevaluated_call(
        &mut self,
        instance: InstanceId,
        arguments: Vec<Operand>,
    ) -> Result<()> {
        self.body.unevaluated_calls.push(instance);
        let parameters = self.instances[instance].parameters.clone();
        // What a base's constructor is passed is no base.
        let substitution = self.substitution.map(|it| Substitution { is_for_base: false, ..it });
        self.with_substitution(substitution, |sema| {
            let mut pairs = arguments.into_iter().zip(parameters.iter());
            pairs.try_for_each(|(argument, it)| {
                sema.convert(argument, it.ty.unqualified()).map(drop)
            })
        })
    }

    /// The operands of a call that is written as an assignment run from right to left.
    pub(super) fn call_in_order(
        &mut self,
        instance: InstanceId,
        object: Option<Value>,
        arguments: Vec<Operand>,
        may_dispatch: bool,
        is_assignment: bool,
        pos: Pos,
    ) -> Result<Value> {
        self.check_not_deleted(instance, pos)?;
        if let Some(object) = &object {
            let naming = self.class_of(object.ty);
            self.check_function_access(naming, self.instances[instance].decl, may_dispatch, pos)?;
        }
        let result = self.result_of(instance, pos)?;
        if self.body.is_unevaluated {
            self.note_unevaluated_call(instance, arguments)?;
            return Ok(self.placeholder(result, pos));
        }
        let decl = self.instances[instance].decl;
        let (mut effects, mut codes) = (Vec::new(), Vec::new());
        match (object, self.decls[decl].class.filter(|_| self.decls[decl].has_object)) {
            (Some(object), Some(class)) => {
                let object = self.as_class(object, class)?;
                if let Some(special) = self.trivial_special(instance)? {
                    let mut object = object;
                    // Written as a call, an assignment finds its object first.
                    if !is_assignment && !arguments.is_empty() {
                        object = self.materialize(object)?;
                        let address = self.address_of_place(object.code, object.ty.cv);
                        let address = self.save_in_local("object", address, &mut effects);
                        object.code = self.dereference(address);
                    }
                    let value = self.call_trivial(special, object, arguments, pos)?;
                    return Ok(self.value_after(effects, value));
                }
                let qualified =
                    Value { ty: object.ty.with(self.instances[instance].qualifiers), ..object };
                codes.push(self.address_of(qualified)?.code);
            }
            (Some(unused), None) => self.discard(unused, &mut effects)?,
            (None, Some(_)) => {
                return invalid(
                    pos,
                    format!("`{}` needs an object", self.spell_instance(instance)),
                );
            }
            (None, None) => {}
        }
        codes.extend(self.call_arguments(instance, arguments, pos, &mut effects)?);
        if is_assignment {
            self.evaluate_right_first(&mut codes, &mut effects);
        }
        let target = match may_dispatch && self.is_virtual(decl)? {
            true => Callee::Function(self.virtual_dispatcher(instance)),
            false => self.target_of(instance, pos)?,
        };
        let value = self.call_target(target, codes, result, pos)?;
        let value = self.evaluate_if_immediate(instance, value)?;
        Ok(self.value_after(effects, value))
    }

    /// The call of a `consteval` function is a constant, unless it is part of a larger one.
    pub(super) fn evaluate_if_immediate(
        &mut self,
        callee: InstanceId,
        call: Value,
    ) -> Result<Value> {
        let is_immediate = |instance| self.decl_of(instance).flags.is_consteval;
        if !is_immediate(callee) || self.body.instance().is_none_or(is_immediate) {
            return Ok(call);
        }
        if call.category != Category::Prvalue {
            let address = self.address_of(call.clone())?;
            let address = self.evaluate(&address.code).map_err(Error::fatal)?;
            return Ok(self.pointee_value(address, call.ty, call.category));
        }
        let constant = Value::prvalue(call.ty, self.evaluate(&call.code).map_err(Error::fatal)?);
        if call.built_in.is_none() || self.is_trivial(call.ty, SpecialMember::Destructor)? {
            return Ok(constant);
        }
        self.build_in_place(call.ty, call.pos(), |sema, it, out| sema.store(it, constant, out))
    }

    /// Which special member this is, if the language writes it and it only copies bytes.
    pub(super) fn trivial_special(
        &mut self,
        instance: InstanceId,
    ) -> Result<Option<SpecialMember>> {
        let decl = self.instances[instance].decl;
        let (FunctionBody::Defaulted, Some(class)) =
            (self.decls[decl].body(), self.decls[decl].class)
        else {
            return Ok(None);
        };
        let (Some(special), ty) = (self.special_kind(decl)?, self.class_type(class)) else {
            return Ok(None);
        };
        let is_virtual =
            &*self.decls[decl].name == DESTRUCTOR && self.has_virtual_destructor(class)?;
        Ok((!is_virtual && self.is_trivial(ty, special)?).then_some(special))
    }

    fn call_trivial(
        &mut self,
        special: SpecialMember,
        object: Value,
        mut arguments: Vec<Operand>,
        pos: Pos,
    ) -> Result<Value> {
        let Some(source) = arguments.pop().filter(|_| special != SpecialMember::Destructor) else {
            return self.explicit_cast(ast::CastKind::Static, Ty::VOID, object.into(), pos);
        };
        let ty = object.ty.unqualified();
        let source = self.copied_bytes(source, ty)?;
        let object = self.materialize(object)?;
        Ok(Value::lvalue(ty, self.assign_object(object, source.code)?))
    }

    pub(in crate::sema) fn target_of(&mut self, instance: InstanceId, pos: Pos) -> Result<Callee> {
        let defined = self.require_function_definition(instance, pos)?;
        if let Some(name) = self.builtin_name(&self.decl_of(defined).attributes.clone())? {
            return intrinsic_named(&name, pos).map(Callee::Builtin);
        }

        self.check_callable(instance, defined, pos)?;
        self.function_for(instance, pos).map(Callee::Function)
    }

    /// The default argument of a call at this place.
    pub(super) fn defaulted_operand(
        &mut self,
        instance: InstanceId,
        default: Span,
        pos: Pos,
    ) -> Result<Operand> {
        let scope = self.scope_of_kind(self.instances[instance].scope, ScopeKind::Function);
        let outer = self.body.defaulted_call;
        self.body.defaulted_call = outer.or(Some(pos));
        let operand = self
            .outside_substitution(|sema| sema.nested(pos, |sema| sema.operand_at(default, scope)));
        self.body.defaulted_call = outer;
        operand.map_err(|error: Error| error.note(pos, "in a default argument of this call"))
    }

    /// The arguments of a call as the IR passes them, defaults included. Only a builtin can read
    /// those of C's `...`, so the others are just evaluated, in `out`.
    pub(super) fn call_arguments(
        &mut self,
        instance: InstanceId,
        arguments: Vec<Operand>,
        pos: Pos,
        out: &mut ir::Block,
    ) -> Result<Vec<ir::Expr>> {
        let mut arguments = arguments.into_iter();
        let mut codes = Vec::new();
        for parameter in self.instances[instance].parameters.clone().iter() {
            let argument = match (arguments.next(), parameter.default) {
                (Some(argument), _) => argument,
                (None, Some(default)) => self.defaulted_operand(instance, default, pos)?,
                (None, None) => return invalid(pos, "too few arguments"),
            };
            codes.push(self.initialize_parameter(argument, parameter.ty)?);
        }
        for extra in arguments {
            let value = self.operand_value(extra)?;
            let defined = self.require_function_definition(instance, pos)?;
            if self.builtin_name(&self.decl_of(defined).attributes.clone())?.is_none() {
                let ty = value.ty.unqualified();
                let is_copied = self.class_of(ty).is_some() && self.is_passed_by_address(ty)?;
                let value = if is_copied { self.convert(value.into(), ty)? } else { value };
                self.discard(value, out)?;
                continue;
            }
            let promoted =
                if value.ty.is(Ty::FLOAT) { Some(Ty::DOUBLE) } else { self.promotion_of(&value) };
            let value = self.rvalue(value)?;
            codes.push(promoted.map_or(value.clone(), |ty| self.cast_scalar(value, ty, true)).code);
        }
        Ok(codes)
    }

    fn initialize_parameter(&mut self, argument: Operand, parameter: Ty) -> Result<ir::Expr> {
        let pos = argument.pos();

        let argument = self.aligned_argument(argument, parameter)?;
        let value = self.initialize(parameter.unqualified(), Init::Copy(argument), pos)?;
        if self.is_passed_by_address(parameter)? {
            Ok(self.address_of(value)?.code)
        } else {
            Ok(value.code)
        }
    }

    /// The type of a parameter in the IR.
    pub(in crate::sema) fn passed_type(&mut self, ty: Ty) -> Result<Ty> {
        Ok(if self.is_passed_by_address(ty)? { self.pointer_to(ty.unqualified()) } else { ty })
    }

    pub(in crate::sema) fn call_target(
        &mut self,
        target: Callee,
        mut arguments: Vec<ir::Expr>,
        result: Ty,
        pos: Pos,
    ) -> Result<Value> {
        let call = |ty, arguments| match target {
            Callee::Function(function) => {
                ir::Expr::new(pos, ty, ir::ExprKind::Call(function, arguments))
            }
            Callee::Builtin(name) => ir::Expr::builtin(pos, ty, name, arguments),
        };
        if !self.is_passed_by_address(result)? {
            let ty = if result.is(Ty::VOID) {
                self.ir_type(result)
            } else {
                self.object_type(result, pos)?
            };
            return Ok(self.returned_value(result, call(ty, arguments)));
        }
        self.build_in_place(result, pos, |sema, object, out| {
            arguments.insert(0, sema.address_of(object.with_category(Category::Lvalue))?.code);
            out.push(call(sema.ir_type(Ty::VOID), arguments).statement());
            Ok(())
        })
    }
}
