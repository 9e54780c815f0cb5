//! `delete`, to the device heap or through the program's own `operator delete`.

use super::{Operand, Value};
use crate::front::ast;
use crate::front::token::Pos;
use crate::ir;
use crate::sema::Sema;
use crate::sema::classes::{ClassId, SpecialMember};
use crate::sema::error::{Result, invalid, unsupported};
use crate::sema::functions::{Call, DeclId};
use crate::sema::names::ScopeId;
use crate::sema::types::{Ty, TypeKind};

const VIRTUAL_DEALLOCATOR: &str = "a class's own `operator delete`, behind a virtual destructor,";

/// A virtual destructor does not call its class's `operator delete`, so these must not meet.
#[derive(Default)]
pub(in crate::sema) struct VirtualDeletions {
    /// The classes that `delete` is given pointers to.
    bases: Vec<(ClassId, Pos)>,
    /// The classes that `new` makes, and that have such an operator.
    with_deallocator: Vec<ClassId>,
}

impl Sema<'_> {
    /// `start` is the expression's first token.
    pub(super) fn delete_expression(
        &mut self,
        operand: &ast::Expr,
        is_array: bool,
        start: Pos,
        scope: ScopeId,
    ) -> Result<Value> {
        let pointer = self.value(operand, scope).and_then(|it| self.as_scalar(it))?;
        let TypeKind::Pointer(ty) = *self.kind(pointer.ty) else {
            let message = format!("`delete` needs a pointer, not a `{}`", self.spell(pointer.ty));
            return invalid(start, message);
        };
        if self.body.is_unevaluated {
            return Ok(self.placeholder(Ty::VOID, start));
        }
        let (mut effects, mut ending) = (Vec::new(), Vec::new());
        let pointer =
            Value::prvalue(pointer.ty, self.save_in_local("object", pointer.code, &mut effects));
        let name = if is_array { "operatordelete[]" } else { "operatordelete" };
        let own = self.own_allocation_functions(ty, name, start)?;
        let is_virtual = match self.class_of(ty).filter(|_| !is_array) {
            Some(class) if self.has_virtual_destructor(class)? => {
                self.virtual_deletions.bases.push((class, start));
                self.check_virtual_deletions().map(|()| true)?
            }
            _ => false,
        };
        let destroys = !self.is_trivial(ty, SpecialMember::Destructor)?;
        if destroys {
            let name = if is_array { "__culantro_destroy_array" } else { "__culantro_destroy" };
            let call = self.call_header_function(name, vec![pointer.clone().into()], start)?;
            self.emit(call.code, &mut ending);
        }
        let untyped = self.pointer_to(Ty::VOID);
        let storage = Operand::from(self.cast_scalar(pointer.clone(), untyped, false));
        let release = if own.is_empty() {
            self.call_header_function("__culantro_deallocate", vec![storage], start)?
        } else if is_virtual {
            return unsupported(start, VIRTUAL_DEALLOCATOR);
        } else if is_array && destroys {
            return unsupported(start, "an `operator delete[]` for objects with destructors");
        } else {
            self.call_deallocator(&own, storage, (!is_array).then_some(ty), start)?
        };
        self.emit(release.code, &mut ending);
        effects.push(ir::Stmt::when(self.truth(pointer.into())?.code, ending));
        Ok(self.void_value(effects, start))
    }

    /// The form without a size comes first. `object` is the type whose size the other takes.
    fn call_deallocator(
        &mut self,
        decls: &[DeclId],
        storage: Operand,
        object: Option<Ty>,
        pos: Pos,
    ) -> Result<Value> {
        let mut arguments = vec![storage];
        if let Some(ty) = object
            && self.viable_candidates(decls, Call::new(pos, None, &arguments))?.is_empty()
        {
            let size = self.size_and_align(ty, pos)?.0;
            arguments.push(self.int_value(size.into(), Ty::SIZE, pos).into());
        }
        let call = Call::new(pos, None, &arguments);
        let chosen = self.resolve_overload("operator delete", decls, call)?;
        self.call_instance(chosen, None, arguments, false, pos)
    }

    pub(super) fn note_allocated(&mut self, ty: Ty, start: Pos) -> Result<()> {
        if let Some(class) = self.class_of(ty)
            && self.has_virtual_destructor(class)?
            && !self.own_allocation_functions(ty, "operatordelete", start)?.is_empty()
        {
            self.virtual_deletions.with_deallocator.push(class);
            self.check_virtual_deletions()?;
        }
        Ok(())
    }

    fn check_virtual_deletions(&mut self) -> Result<()> {
        for class in self.virtual_deletions.with_deallocator.clone() {
            for (base, pos) in self.virtual_deletions.bases.clone() {
                if self.base_path(class, base)?.is_some() {
                    return unsupported(pos, VIRTUAL_DEALLOCATOR);
                }
            }
        }
        Ok(())
    }
}
