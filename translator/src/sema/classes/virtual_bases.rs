//! Virtual bases. Where one lies depends on the class of the *complete object*, which is no base of
//! anything.
//!
//! Constructors and destructors know that class: each is built anew for every [`Placement`] that it
//! is called for. Other code asks a dispatcher, which switches on the object's dynamic type.

use std::cmp::Reverse;

use super::ClassId;
use crate::front::token::Pos;
use crate::ir::{self, BinaryOp, ExprKind};
use crate::sema::Sema;
use crate::sema::error::Result;
use crate::sema::expr::Value;
use crate::sema::limits::MEMBERS;
use crate::sema::types::Ty;

/// Where an object lies in its complete object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::sema) struct Placement {
    pub complete: ClassId,
    pub offset: u64,
}

impl Placement {
    pub fn complete(class: ClassId) -> Self {
        Self { complete: class, offset: 0 }
    }
}

/// A class, and its offset in the complete object. No two bases have both in common.
pub(in crate::sema) type Located = (ClassId, u64);

impl Sema<'_> {
    pub(in crate::sema) fn has_virtual_bases(&mut self, class: ClassId) -> Result<bool> {
        Ok(self.bases(class)?.iter().any(|base| base.brings_virtual))
    }

    /// Whether it starts with a virtual pointer.
    pub(in crate::sema) fn is_dynamic(&mut self, class: ClassId) -> Result<bool> {
        Ok(self.is_polymorphic(class)? || self.has_virtual_bases(class)?)
    }

    /// The direct and the indirect ones, in the order in which they are built.
    pub(in crate::sema) fn virtual_bases(&mut self, class: ClassId) -> Result<Vec<ClassId>> {
        self.walk_virtual_bases(class, false)
    }

    /// Depth first, and from left to right.
    pub(super) fn walk_virtual_bases(
        &mut self,
        class: ClassId,
        derived_first: bool,
    ) -> Result<Vec<ClassId>> {
        let (mut found, mut entered) = (Vec::new(), Vec::new());
        let mut pending = Vec::from_iter(self.bases(class)?.iter().rev().map(|&it| (it, false)));
        while let Some((base, is_done)) = pending.pop() {
            if base.is_virtual && is_done != derived_first && !found.contains(&base.class) {
                found.push(base.class);
            }
            if !is_done && base.brings_virtual {
                pending.push((base, true));
                if !entered.contains(&base.class) {
                    entered.push(base.class);
                    pending.extend(self.bases(base.class)?.iter().rev().map(|&it| (it, false)));
                }
            }
        }
        Ok(found)
    }

    /// Orders classes so that each comes before its bases.
    pub(in crate::sema) fn derived_first<T>(
        &mut self,
        items: Vec<T>,
        class_of: impl Fn(&T) -> ClassId,
    ) -> Result<Vec<T>> {
        let mut counted = Vec::new();
        for item in items {
            counted.push((self.with_all_bases(class_of(&item))?.len(), item));
        }
        counted.sort_by_key(|it| Reverse(it.0));
        Ok(counted.into_iter().map(|it| it.1).collect())
    }

    /// How far into a complete object one of its virtual bases lies.
    pub(in crate::sema) fn virtual_base_offset(
        &mut self,
        complete: ClassId,
        base: ClassId,
    ) -> Result<u64> {
        let layout = self.layout(complete, self.classes[complete].pos)?;
        Ok(layout.virtual_bases.iter().find(|it| it.0 == base).map_or(0, |it| it.1))
    }

    /// An object and each of its bases, with all that hold it. Such a list starts with the object
    /// and ends with the base, and each class in it comes before its own bases.
    pub(in crate::sema) fn base_holders(
        &mut self,
        class: ClassId,
        placement: Placement,
    ) -> Result<Vec<Vec<Located>>> {
        let mut found: Vec<Vec<Located>> = Vec::new();
        let (mut pending, mut steps) = (vec![vec![(class, placement.offset)]], 0);
        while let Some(path) = pending.pop() {
            let (own, offset) = path[path.len() - 1];
            steps += 1;
            self.stay_within(MEMBERS, steps, self.classes[class].pos)?;
            let layout = self.layout(own, self.classes[own].pos)?;
            for (base, slot) in self.bases(own)?.iter().zip(&layout.bases).rev() {
                let offset = match base.is_virtual {
                    true => self.virtual_base_offset(placement.complete, base.class)?,
                    false => offset + slot.offset,
                };
                pending.push([&path[..], &[(base.class, offset)]].concat());
            }
            match found.iter_mut().find(|it| it.last() == path.last()) {
                Some(known) => {
                    let more = path.into_iter().filter(|it| !known.contains(it));
                    let all = known.iter().copied().chain(more).collect();
                    *known = self.derived_first(all, |it| it.0)?;
                }
                None => found.push(path),
            }
        }
        Ok(found)
    }

    /// One virtual base, direct or not, of an object.
    pub(in crate::sema) fn virtual_base(
        &mut self,
        object: Value,
        class: ClassId,
        base: ClassId,
    ) -> Result<Value> {
        let (ty, pos) = (self.class_type(base).with(object.ty.cv), object.pos());
        let object = self.materialize(object)?;
        let is_variable = matches!(object.code.kind, ExprKind::Local(_));
        let known = object.placement.or(is_variable.then_some(Placement::complete(class)));
        let (code, placement) = match known {
            _ if self.body.is_unevaluated => (self.placeholder(ty, pos).code, None),
            Some(own) => {
                let offset = self.virtual_base_offset(own.complete, base)?;
                let distance = i128::from(offset) - i128::from(own.offset);
                (self.place_at_offset(object.code, distance, ty), Some(Placement { offset, ..own }))
            }
            None => (self.find_virtual_base(object.code, class, base, ty, pos)?, None),
        };
        Ok(Value { placement, ..Value::new(ty, object.category, code).keeping(object.temporaries) })
    }

    fn find_virtual_base(
        &mut self,
        object: ir::Expr,
        class: ClassId,
        base: ClassId,
        ty: Ty,
        pos: Pos,
    ) -> Result<ir::Expr> {
        self.layout(class, pos)?;
        let (mut effects, own) = (Vec::new(), self.class_type(class).with(ty.cv));
        let object = self.stabilize(object, &mut effects);
        let dynamic_type = self.dynamic_type(Value::lvalue(own, object.clone()), class)?;
        let call = ExprKind::Call(self.offset_dispatcher(class, base), vec![dynamic_type]);
        let offset = ir::Expr::new(pos, self.ir_type(Ty::LONG), call);
        let first = self.place_at_offset(object, 0, Ty::CHAR.with(ty.cv));
        let start = self.address_of_place(first, ty.cv).binary(BinaryOp::Add, offset);
        let byte = self.dereference(start.after(effects));
        Ok(self.place_at_offset(byte, 0, ty))
    }

    /// Whether an object of this type has a virtual base anywhere within it.
    pub(in crate::sema) fn holds_virtual_bases(&mut self, ty: Ty, pos: Pos) -> Result<bool> {
        let Some(class) = self.class_of(self.innermost_element(ty)) else { return Ok(false) };
        Ok(self.layout(class, pos)?.holds_virtual_bases)
    }
}
