//! Declarations in a block: variables, structured bindings and typedefs.

use std::rc::Rc;

use super::{Cleanup, Local};
use crate::front::ast::{Declarator, Initializer, ReferenceKind, TypeKind as Syntax};
use crate::front::item::Item;
use crate::front::token::{Pos, Symbol};
use crate::ir;
use crate::sema::Sema;
use crate::sema::attributes::check_attributes;
use crate::sema::error::{Recover, Result, invalid, unsupported};
use crate::sema::expr::{Category, Init, Value, local_of};
use crate::sema::functions::{DeclId, OverloadSet};
use crate::sema::names::{Entity, LookupKind, ScopeId};
use crate::sema::templates::Arg;
use crate::sema::types::{CONST, Ty};

impl Sema<'_> {
    /// Gives the variable, if it declares one.
    pub(super) fn local_declaration(
        &mut self,
        declarator: &Declarator,
        scope: ScopeId,
        out: &mut ir::Block,
    ) -> Result<Option<Value>> {
        let flags = declarator.flags;
        if flags.is_typedef {
            let entity = self.typedef(declarator, scope)?;
            self.bind_from(scope, &declarator.name, declarator.pos, entity);
            return Ok(None);
        }
        // These only repeat a declaration that a namespace has.
        if matches!(declarator.ty.kind, Syntax::Function(_)) || (flags.is_extern && !flags.shared) {
            let found = self.lookup_in_namespace(
                self.enclosing_namespace(scope),
                &declarator.name,
                Pos(u32::MAX),
                LookupKind::Anything,
            )?;
            let found = match found {
                Some(Entity::Functions(all)) => {
                    Some(self.redeclared_functions(&all, declarator, scope)?)
                }
                other => other,
            };
            found
                .into_iter()
                .for_each(|entity| self.bind_from(scope, &declarator.name, declarator.pos, entity));
            return Ok(None);
        }
        if flags.is_static
            || flags.shared
            || flags.device
            || flags.constant
            || flags.is_thread_local
        {
            let value = self.static_local(declarator, scope)?;
            let local = Local {
                ty: value.declared.unwrap_or(value.ty),
                owner: None,
                value: Some(value.clone()),
                constant: None,
                is_alias: true,
                align: self.object_alignment(declarator, scope)?,
            };
            self.bind_from(scope, &declarator.name, declarator.pos, Entity::Local(Rc::new(local)));
            return Ok(Some(value));
        }
        self.declare_variable_from(declarator, scope, out, |sema| {
            sema.init_of(declarator.initializer.as_ref(), scope)
        })
        .map(Some)
    }

    /// What a function's name means after a block declares it: that overload, and the block's others.
    fn redeclared_functions(
        &mut self,
        all: &[DeclId],
        declarator: &Declarator,
        scope: ScopeId,
    ) -> Result<Entity> {
        if let Syntax::Function(function) = &declarator.ty.kind
            && let Some(default) = function.parameters.iter().find_map(|it| it.default)
        {
            return unsupported(
                default.start,
                "a default argument in a block's declaration of a function",
            );
        }
        let ty = self.resolve_type(&declarator.ty, scope)?;
        let mut visible = match self.bound_here(scope, &declarator.name) {
            Some(Entity::Functions(earlier)) => earlier.to_vec(),
            _ => Vec::new(),
        };
        for &decl in all {
            if !self.decls[decl].is_template() && self.instance_of_type(decl, &[], ty)?.is_some() {
                visible.push(decl);
            }
        }
        Ok(Entity::Functions(if visible.is_empty() { all.into() } else { visible.into() }))
    }

    /// The type of a variable, with whatever its initialiser decides but an array's length.
    pub(super) fn variable_type_from(
        &mut self,
        declarator: &Declarator,
        init: &Init,
        scope: ScopeId,
    ) -> Result<Ty> {
        if !self.needs_initializer(&declarator.ty, scope)? {
            return self.declared_type(declarator, scope);
        }
        check_attributes(&declarator.attributes)?;
        let ty = match (init.only(), &declarator.initializer, &declarator.ty.kind) {
            (Some(operand), Some(Initializer::Equals(source)), Syntax::DecltypeAuto) => {
                self.deduce_auto(&declarator.ty, operand, Some(source), scope)?
            }
            // A structured binding copies an array whole.
            (Some(operand), _, Syntax::Auto | Syntax::Qualified(..))
                if !declarator.bindings.is_empty()
                    && let Some(ty) = operand.ty().filter(|&ty| self.array(ty).is_some()) =>
            {
                match declarator.ty.kind {
                    Syntax::Qualified(cv, _) => self.qualify(ty, cv),
                    _ => ty,
                }
            }
            _ => self.deduced_type(&declarator.ty, init, scope)?,
        };
        Ok(if declarator.flags.is_constexpr { self.qualify(ty, CONST) } else { ty })
    }

    pub(super) fn declare_variable_from(
        &mut self,
        declarator: &Declarator,
        scope: ScopeId,
        out: &mut ir::Block,
        init: impl FnOnce(&mut Self) -> Result<Init>,
    ) -> Result<Value> {
        let (name, pos) = (
            if declarator.bindings.is_empty() { &declarator.name } else { &Symbol::from("bound") },
            declarator.pos,
        );
        let (ty, variable, constant) = self.full_expression(out, |sema, out| {
            // An initialiser can see its own variable, if the type does not wait on it.
            let early = match sema.needs_initializer(&declarator.ty, scope)? {
                true => None,
                false => Some(sema.declared_type(declarator, scope)?)
                    .filter(|&ty| !matches!(sema.array(ty), Some((_, None)))),
            };
            if let Some((ty, result)) =
                early.and_then(|ty| Some((ty, sema.claim_result(name, ty)?)))
            {
                let variable = Value::lvalue(ty, result);
                sema.bind_local(name, pos, ty, variable.clone(), None, scope);
                let value = init(sema).and_then(|init| sema.initialize(ty, init, pos))?;
                let (extended, mut code) = (value.temporaries.clone(), Vec::new());
                sema.store(variable.clone(), value, &mut code)?;
                out.extend(sema.extend_lifetimes(&extended, &code)?.into_iter().chain(code));
                return Ok((ty, variable, None));
            }
            let mut place = early.map(|ty| sema.new_local(name, ty, pos)).transpose()?;
            if let Some((ty, place)) = early.zip(place.clone()) {
                let variable = sema.variable_in(place, ty);
                sema.bind_local(&declarator.name, pos, ty, variable, None, scope);
            }
            let init = init(sema)?;
            let mut ty =
                early.map_or_else(|| sema.variable_type_from(declarator, &init, scope), Ok)?;
            let value = sema.initialize(ty, init, pos)?;
            if sema.array(ty).is_some() {
                ty = value.ty.with(ty.cv);
            }
            let place = place.take().map_or_else(|| sema.new_local(name, ty, pos), Ok)?;
            sema.body.locals[local_of(&place)].align = sema.object_alignment(declarator, scope)?;
            sema.body.locals[local_of(&place)].declarator =
                sema.written_declarator(declarator, ty, scope);
            sema.body.has_asked_if_constant = false;
            let constant = sema.constant_of(&value, ty, declarator.flags.is_constexpr)?;
            // Running the code again would give another value.
            let differs = sema.body.has_asked_if_constant;
            let value = match &constant {
                Some(constant) => {
                    sema.body.constants.insert(local_of(&place), constant.clone());
                    let is_replaced = declarator.flags.is_constexpr || differs;
                    let is_sure = is_replaced || sema.folded(&value.code).is_some();
                    if is_sure && !sema.has_mutable_part(ty)? {
                        sema.body.foldable.insert(local_of(&place));
                    }
                    if is_replaced { Value::prvalue(ty, constant.clone()) } else { value }
                }
                None => value,
            };
            Ok((ty, sema.start_lifetime(place, ty, value, out)?, constant))
        })?;
        self.bind_local(&declarator.name, pos, ty, variable.clone(), constant, scope);
        if !declarator.bindings.is_empty() {
            self.bind_parts(declarator, &variable, ty, scope, out)?;
        }
        Ok(variable)
    }

    /// The value that later constant expressions may use. The standard tries to evaluate a `const`
    /// integer, and nvcc any `const` scalar.
    fn constant_of(
        &mut self,
        value: &Value,
        ty: Ty,
        is_constexpr: bool,
    ) -> Result<Option<ir::Expr>> {
        let is_integer = ty.is_integer() || self.enum_of(ty).is_some();
        match ty.cv.is_const && !ty.cv.is_volatile {
            true if is_constexpr => self.evaluate(&value.code).map(Some),
            true if is_integer || ty.is_floating() => self.evaluate(&value.code).if_valid(),
            true if self.pointee(ty).is_some() => {
                let address = self.evaluate(&value.code).if_valid()?;
                Ok(address.filter(|_| self.body.has_asked_if_constant))
            }
            _ => Ok(None),
        }
    }

    fn bind_local(
        &mut self,
        name: &Symbol,
        pos: Pos,
        ty: Ty,
        value: Value,
        constant: Option<ir::Expr>,
        scope: ScopeId,
    ) {
        let align = match value.code.kind {
            ir::ExprKind::Local(local) => self.body.locals[local].align,
            _ => None,
        };
        let local = Local { constant, align, ..Local::new(&self.body, ty, value) };
        self.bind_from(scope, name, pos, Entity::Local(Rc::new(local)));
    }

    fn bind_part(&mut self, name: &Symbol, pos: Pos, ty: Ty, part: Value, scope: ScopeId) {
        let local = Local::alias(&self.body, ty, part, None);
        self.bind_from(scope, name, pos, Entity::Local(Rc::new(local)));
    }

    /// The object that the name of a variable means. A reference's place holds a pointer.
    fn variable_in(&mut self, place: ir::Expr, ty: Ty) -> Value {
        match self.reference(ty) {
            Some((referent, _)) => self.pointee_value(place, referent, Category::Lvalue),
            None => Value::lvalue(ty, place),
        }
    }

    /// Declares a variable that the language needs and the program cannot name.
    pub(super) fn define_local(
        &mut self,
        name: &str,
        ty: Ty,
        init: Init,
        pos: Pos,
        out: &mut ir::Block,
    ) -> Result<Value> {
        let (value, place) = (self.initialize(ty, init, pos)?, self.new_local(name, ty, pos)?);
        self.start_lifetime(place, ty, value, out)
    }

    /// A variable keeps alive the temporaries that it, or a part of it, refers to.
    fn start_lifetime(
        &mut self,
        place: ir::Expr,
        ty: Ty,
        value: Value,
        out: &mut ir::Block,
    ) -> Result<Value> {
        let (extended, mut code) = (value.temporaries.clone(), Vec::new());
        self.declare_with(&place, value, &mut code)?;
        out.extend(self.extend_lifetimes(&extended, &code)?.into_iter().chain(code));
        self.schedule(Cleanup {
            object: Value::lvalue(ty.unqualified(), place.clone()),
            flag: None,
        })?;
        Ok(self.variable_in(place, ty))
    }

    /// `union { int i; float f; };`
    pub(super) fn anonymous_variable(
        &mut self,
        item: &Rc<Item>,
        scope: ScopeId,
        out: &mut ir::Block,
    ) -> Result<()> {
        let Some(Entity::Type(ty)) = self.entity_of(scope, item)? else { return Ok(()) };
        let whole = self.define_local("members", ty, Init::Default, item.pos, out)?;
        self.bind_anonymous_members(&whole, scope)
    }

    fn bind_anonymous_members(&mut self, whole: &Value, scope: ScopeId) -> Result<()> {
        let Some(class) = self.class_of(whole.ty) else { return Ok(()) };
        for field in self.fields(class)?.iter() {
            let part = self.field_value(whole.clone(), class, field.pos)?;
            match field.name.is_empty() {
                true => self.bind_anonymous_members(&part, scope)?,
                false => self.bind_part(&field.name, field.pos, field.ty, part, scope),
            }
        }
        Ok(())
    }

    /// Gives the names of a structured binding their meanings.
    fn bind_parts(
        &mut self,
        declarator: &Declarator,
        whole: &Value,
        declared: Ty,
        scope: ScopeId,
        out: &mut ir::Block,
    ) -> Result<()> {
        let (pos, mut parts) = (declarator.pos, Vec::new());
        if let Some((_, Some(length))) = self.array(whole.ty) {
            for index in 0..length.min(declarator.bindings.len() as u64 + 1) {
                let index = self.int_code(index.into(), Ty::INT, pos);
                parts.push(self.element_value(whole.clone(), index)?);
            }
        } else if self.is_tuple_like(whole.ty, pos)? {
            let is_lvalue = matches!(self.reference(declared), Some((_, ReferenceKind::Lvalue)));
            let whole = whole.clone().with_category(if is_lvalue {
                Category::Lvalue
            } else {
                Category::Xvalue
            });
            for (index, name) in declarator.bindings.iter().enumerate() {
                parts.push(self.full_expression(out, |sema, out| {
                    sema.tuple_part(&whole, index, name, scope, out)
                })?);
            }
        } else {
            for class in self
                .class_of(whole.ty)
                .map_or(Ok(Vec::new()), |class| self.with_all_bases(class))?
            {
                for field in self.fields(class)?.iter().filter(|field| !field.is_padding()) {
                    parts.push(self.field_value(whole.clone(), class, field.pos)?);
                }
            }
        }
        if parts.len() != declarator.bindings.len() {
            return invalid(
                pos,
                format!(
                    "a `{}` does not have {} parts",
                    self.spell(whole.ty),
                    declarator.bindings.len()
                ),
            );
        }
        for (name, part) in declarator.bindings.iter().zip(parts) {
            let ty = part.declared.filter(|&it| self.reference(it).is_some()).unwrap_or(part.ty);
            self.bind_part(name, pos, ty, part, scope);
        }
        Ok(())
    }

    fn is_tuple_like(&mut self, ty: Ty, pos: Pos) -> Result<bool> {
        let Some(Entity::Template(template)) = self.standard_name("tuple_size", pos)? else {
            return Ok(false);
        };
        let size =
            self.specialize(Arg::Template(template), vec![Arg::Type(ty.unqualified())], pos)?;
        Ok(self.lookup_qualified(size, "value", pos, LookupKind::Anything)?.is_some())
    }

    /// `get<index>(whole)`
    fn tuple_part(
        &mut self,
        whole: &Value,
        index: usize,
        name: &str,
        scope: ScopeId,
        out: &mut ir::Block,
    ) -> Result<Value> {
        let (pos, explicit) = (whole.pos(), Some(vec![Arg::Value(index as i128, Ty::SIZE)]));
        let part = match self.methods(whole, "get", pos)? {
            Some(set) => self.call_set(OverloadSet { explicit, ..set }, Vec::new())?,
            None => self.call_with_associated(
                OverloadSet { explicit, ..OverloadSet::named("get", pos) },
                vec![whole.clone().into()],
                scope,
            )?,
        };
        let ty = self.type_with_category(&part);
        let variable = self.define_local(name, ty, Init::Copy(part.into()), pos, out)?;
        Ok(Value { declared: self.tuple_element(whole.ty, index, pos)?, ..variable })
    }

    fn tuple_element(&mut self, whole: Ty, index: usize, pos: Pos) -> Result<Option<Ty>> {
        let Some(Entity::Template(template)) = self.standard_name("tuple_element", pos)? else {
            return Ok(None);
        };
        let arguments = vec![Arg::Value(index as i128, Ty::SIZE), Arg::Type(whole)];
        let element = self.specialize(Arg::Template(template), arguments, pos)?;
        let found = self.lookup_qualified(element, "type", pos, LookupKind::Anything)?;
        found.map(|entity| self.entity_as_type(entity, pos)).transpose()
    }
}
