//! `new`: on the device heap, at a given address, or through the program's own `operator new`.

use super::{Category, Operand, Value};
use crate::front::ast::{self, Initializer};
use crate::front::token::Pos;
use crate::ir::{self, BinaryOp};
use crate::sema::Sema;
use crate::sema::classes::SpecialMember;
use crate::sema::error::{Result, invalid, unsupported};
use crate::sema::functions::{Call, DeclId};
use crate::sema::names::{Entity, LookupKind, ScopeId};
use crate::sema::types::Ty;

/// Past this, C++ passes the alignment to an `operator new` that takes one.
const NEW_ALIGNMENT: u64 = 16;

/// What a `new` makes.
struct Allocation {
    /// An array whose length is no constant has none here.
    ty: Ty,
    element: Ty,
    count: Value,
    start: Pos,
}

/// Whether it leaves each element of an array zeroed. `None` if it gives them values.
fn zeroes(initializer: Option<&Initializer>) -> Option<bool> {
    match initializer {
        None => Some(false),
        Some(
            Initializer::Parentheses(values)
            | Initializer::Braces(ast::Expr { kind: ast::ExprKind::List(values), .. }),
        ) => values.is_empty().then_some(true),
        _ => None,
    }
}

impl Sema<'_> {
    /// `start` is the expression's first token.
    pub(super) fn new_expression(
        &mut self,
        placement: &[ast::Expr],
        syntax: &ast::Type,
        initializer: Option<&Initializer>,
        start: Pos,
        scope: ScopeId,
    ) -> Result<Value> {
        let (pos, mut effects) = (syntax.pos, Vec::new());
        let allocation = self.allocation(syntax, start, scope, &mut effects)?;
        let Allocation { ty, element, .. } = allocation;
        let placement = self.operands(placement, scope)?;
        let (storage, may_fail) = self.storage(&allocation, placement, pos)?;
        let value = match self.array(ty) {
            Some((_, None)) if matches!(syntax.kind, ast::TypeKind::Array(_, Some(_))) => None,
            _ => {
                let build = |sema: &mut Self| {
                    sema.init_of(initializer, scope).and_then(|it| sema.initialize(ty, it, pos))
                };
                Some(if may_fail { self.conditionally(build)? } else { build(self)? })
            }
        };
        let result = self.pointer_to(element);
        if self.body.is_unevaluated {
            return Ok(self.placeholder(result, pos));
        }
        self.note_allocated(ty, start)?;
        let built = if value.is_some() { ty } else { element }.unqualified();
        let (untyped, typed) = (self.pointer_to(Ty::VOID), self.pointer_to(built));
        let storage = self.convert(storage, untyped)?;
        let address = self.cast_scalar(storage, typed, false);
        let address =
            Value::prvalue(typed, self.save_in_local("object", address.code, &mut effects));
        let mut construction = Vec::new();
        if let Some(value) = value {
            let object = self.pointee_value(address.code.clone(), built, Category::Lvalue);
            self.store(object, value, &mut construction)?;
        } else {
            let name = match zeroes(initializer) {
                Some(false) => "__culantro_construct",
                Some(true) => "__culantro_construct_zeroed",
                None => return unsupported(pos, "a list for an array whose length is no constant"),
            };
            let arguments = vec![address.clone().into(), allocation.count.into()];
            let call = self.call_header_function(name, arguments, pos)?;
            self.emit(call.code, &mut construction);
        }
        if may_fail {
            let has_storage = self.truth(address.clone().into())?;
            // The temporaries of an expression outlive it, and those of a block do not.
            construction = if construction.iter().any(|it| self.builds_temporary(it)) {
                let [built, not_built] =
                    [construction, Vec::new()].map(|it| self.void_value(it, pos));
                vec![has_storage.code.select(built.code, not_built.code).statement()]
            } else {
                vec![ir::Stmt::when(has_storage.code, construction)]
            };
        }
        effects.extend(construction);
        let address = self.value_after(effects, address);
        Ok(self.cast_scalar(address, result, false))
    }

    fn allocation(
        &mut self,
        syntax: &ast::Type,
        start: Pos,
        scope: ScopeId,
        effects: &mut ir::Block,
    ) -> Result<Allocation> {
        if let ast::TypeKind::Array(element, Some(length)) = &syntax.kind
            && !self.integer_constant(length, scope).is_ok_and(|it| it.0 > 0)
        {
            let element = self.concrete_type(element, scope)?;
            let mut count =
                self.operand(length, scope).and_then(|it| self.convert(it, Ty::SIZE))?;
            if !self.body.is_unevaluated {
                count = Value::prvalue(Ty::SIZE, self.save_in_local("count", count.code, effects));
            }
            return Ok(Allocation { ty: self.array_of(element, None), element, count, start });
        }
        let ty = self.concrete_type(syntax, scope)?;
        let (element, length) = self.array(ty).unwrap_or((ty, Some(1)));
        if length.is_none() && !self.body.is_unevaluated {
            return unsupported(syntax.pos, "`new` of an array with no length");
        }
        let count = self.int_value(length.unwrap_or(1).into(), Ty::SIZE, syntax.pos);
        Ok(Allocation { ty, element, count, start })
    }

    /// The address, and whether it may be null.
    fn storage(
        &mut self,
        allocation: &Allocation,
        placement: Vec<Operand>,
        pos: Pos,
    ) -> Result<(Operand, bool)> {
        let &Allocation { ty, element, ref count, start } = allocation;
        let is_evaluated = !self.body.is_unevaluated;
        let (size, align) = if is_evaluated { self.size_and_align(element, pos)? } else { (1, 1) };
        let [size, align] = [size, align].map(|it| self.int_value(it.into(), Ty::SIZE, pos));
        let bytes = match (count.literal(), size.literal()) {
            (Some(count), Some(size)) => self.int_value(count * size, Ty::SIZE, pos),
            _ => self.arithmetic(BinaryOp::Multiply, count.clone(), size.clone(), pos)?,
        };
        let mut arguments = [vec![bytes.into()], placement].concat();
        let name = if self.array(ty).is_some() { "operatornew[]" } else { "operatornew" };
        let (own, call) =
            (self.own_allocation_functions(ty, name, start)?, Call::new(start, None, &arguments));
        let is_member = own.iter().any(|&it| self.decls[it].class.is_some());
        if is_member || !self.viable_candidates(&own, call)?.is_empty() {
            let chosen = self.resolve_overload("operator new", &own, call)?;
            let class = self.class_of(self.innermost_element(ty));
            self.check_function_access(class, self.instances[chosen].decl, false, pos)?;
            if is_evaluated
                && self.array(ty).is_some()
                && !self.is_trivial(element, SpecialMember::Destructor)?
            {
                return unsupported(pos, "an `operator new[]` for objects with destructors");
            }
            let storage = self.call_instance(chosen, None, arguments, false, pos)?;
            return Ok((storage.into(), is_evaluated && self.never_throws(chosen)?));
        }
        match arguments.len() {
            _ if !is_evaluated => Ok((size.into(), false)),
            1 => {
                let arguments = vec![count.clone().into(), size.into(), align.into()];
                Ok((self.call_header_function("__culantro_allocate", arguments, pos)?.into(), true))
            }
            2 => Ok((arguments.remove(1), false)),
            _ => invalid(pos, "no `operator new` takes these arguments"),
        }
    }

    /// The overloads of `operator new` or `operator delete` for a type, less the standard library's.
    pub(super) fn own_allocation_functions(
        &mut self,
        ty: Ty,
        name: &str,
        start: Pos,
    ) -> Result<Vec<DeclId>> {
        let decls = self.allocation_functions(ty, name, start)?;
        if decls.is_empty() || self.body.is_unevaluated {
            return Ok(decls);
        }
        let element = self.innermost_element(ty);
        if let Some(Entity::Type(alignment)) = self.standard_name("align_val_t", start)?
            && self.class_of(element).is_some()
            && self.size_and_align(element, start)?.1 > NEW_ALIGNMENT
        {
            for &decl in &decls {
                if self.parameter_patterns(decl)?.contains(&alignment) {
                    let what = "an `operator new` or `operator delete` that takes an alignment";
                    return unsupported(start, what);
                }
            }
        }
        Ok(decls)
    }

    fn allocation_functions(&mut self, ty: Ty, name: &str, start: Pos) -> Result<Vec<DeclId>> {
        let is_global = &*self.unit.tokens[start].text == "::";
        if let Some(class) = self.class_of(self.innermost_element(ty)).filter(|_| !is_global)
            && let Some(Entity::Functions(decls)) =
                self.lookup_member(class, name, LookupKind::Anything)?
        {
            return Ok(decls.to_vec());
        }
        let Some(Entity::Functions(decls)) = self.header_entity(name)? else {
            return Ok(Vec::new());
        };
        Ok(decls.iter().copied().filter(|&it| !self.is_library(self.decls[it].pos)).collect())
    }

    pub(super) fn call_header_function(
        &mut self,
        name: &str,
        arguments: Vec<Operand>,
        pos: Pos,
    ) -> Result<Value> {
        let Some(Entity::Functions(decls)) = self.header_entity(name)? else {
            return unsupported(pos, "this expression, without CUDA's headers,");
        };
        let chosen = self.resolve_overload(name, &decls, Call::new(pos, None, &arguments))?;
        self.call_instance(chosen, None, arguments, false, pos)
    }
}
