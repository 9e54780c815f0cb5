//! Initialises arrays and aggregate classes from lists, whose inner braces may be left out.

use std::collections::VecDeque;

use super::{Category, Init, Operand, Value, has_effects};
use crate::front::token::Pos;
use crate::ir::{self, ExprKind};
use crate::sema::Sema;
use crate::sema::classes::{ClassId, SpecialMember};
use crate::sema::error::{Result, invalid, unsupported};
use crate::sema::names::{Entity, LookupKind};
use crate::sema::types::Ty;

type Elements = VecDeque<Operand>;

impl Sema<'_> {
    pub(super) fn is_aggregate_type(&mut self, ty: Ty, pos: Pos) -> Result<bool> {
        let Some(class) = self.class_of(ty) else { return Ok(self.array(ty).is_some()) };
        self.require_definition(class, pos)?;
        self.is_aggregate(class)
    }

    /// Whether a value is a string literal, and the type an array of characters.
    pub(super) fn is_text_for(&self, value: &Value, ty: Ty) -> bool {
        let is_character = |(element, _): (Ty, _)| {
            element.integer().is_some_and(|int| int.bits == 8) && !element.is(Ty::BOOL)
        };
        matches!(value.code.kind, ExprKind::String(_)) && self.array(ty).is_some_and(is_character)
    }

    /// From a string literal; or from another array, as a copy of a class or a capture does.
    pub(super) fn initialize_array_from(
        &mut self,
        ty: Ty,
        operand: Operand,
        is_direct: bool,
    ) -> Result<Value> {
        let pos = operand.pos();
        match (operand, self.array(ty)) {
            (Operand::Value(value), _) if self.is_text_for(&value, ty) => {
                let ExprKind::String(bytes) = value.code.kind else {
                    return invalid(pos, "expected a string");
                };
                let characters = bytes
                    .into_iter()
                    .chain([0])
                    .map(|byte| self.int_value(byte.into(), Ty::BYTE, pos).into());
                let characters = characters.collect();
                self.initialize_aggregate(ty, characters, pos)
            }
            (Operand::Value(value), _)
                if value.ty.is(ty) && value.category == Category::Prvalue =>
            {
                Ok(value)
            }
            (Operand::Value(value), Some((element, Some(length)))) if value.ty.is(ty) => self
                .build_in_place(ty, pos, |sema, array, out| {
                    let source = Value { code: sema.stabilize(value.code, out), ..value };
                    sema.for_each_index(0..length, pos, out, |sema, index, body| {
                        let (slot, from) = (
                            sema.element_value(array, index.clone())?,
                            sema.element_value(source, index)?,
                        );
                        let copy = sema.initialize_from(element, from.into(), is_direct)?;
                        sema.store(slot, copy, body)
                    })
                }),
            (other, _) => self.cannot_convert(&other, ty, false),
        }
    }

    pub(super) fn initialize_aggregate(
        &mut self,
        ty: Ty,
        elements: Vec<Operand>,
        pos: Pos,
    ) -> Result<Value> {
        let mut elements = Elements::from(elements);
        let value = self.take_aggregate(ty, &mut elements, pos)?;
        match elements.front() {
            None => Ok(value),
            Some(Operand::Designated(name, extra)) => invalid(
                extra.pos(),
                format!("`{}` has no field `{name}` after those already set", self.spell(ty)),
            ),
            Some(extra) => {
                invalid(extra.pos(), format!("too many values for a `{}`", self.spell(ty)))
            }
        }
    }

    fn take_aggregate(&mut self, ty: Ty, elements: &mut Elements, pos: Pos) -> Result<Value> {
        match (self.class_of(ty), self.array(ty)) {
            (Some(class), _) => self.take_class(ty, class, elements, pos),
            (_, Some((element, length))) => self.take_array(element, length, elements, pos),
            _ => invalid(pos, "expected an aggregate"),
        }
    }

    /// Takes the next operand for one element or field, or as many as an aggregate needs.
    fn take_member(&mut self, ty: Ty, elements: &mut Elements, pos: Pos) -> Result<Value> {
        let Some(next) = elements.front() else {
            return self.initialize(ty, Init::Copy(Operand::List(pos, Vec::new())), pos);
        };
        let is_whole = match next {
            _ if !self.is_aggregate_type(ty, pos)? => true,
            Operand::Value(value) if self.is_text_for(value, ty) => true,
            Operand::Value(_) => {
                self.class_of(ty).is_some() && self.implicit_conversion(next, ty, true)?.is_some()
            }
            Operand::Functions(_) => false,
            Operand::List(..) | Operand::Designated(..) => true,
        };
        match is_whole.then(|| elements.pop_front()).flatten() {
            Some(operand) => {
                self.check_narrowing(&operand, ty)?;
                self.initialize(ty, Init::Copy(operand), pos)
            }
            None => self.take_aggregate(ty, elements, pos),
        }
    }

    fn take_array(
        &mut self,
        element: Ty,
        length: Option<u64>,
        elements: &mut Elements,
        pos: Pos,
    ) -> Result<Value> {
        let mut values = Vec::new();
        while !elements.is_empty() && length.is_none_or(|length| (values.len() as u64) < length) {
            let left = elements.len();
            values.push(self.take_member(element, elements, pos)?);
            if elements.len() == left {
                break;
            }
        }
        let (given, length) = (values.len() as u64, length.unwrap_or(values.len() as u64));
        let ty = self.array_of(element, Some(length));
        let lowered = self.object_type(ty, pos)?;
        let rest_is_zero =
            given == length || self.is_trivial(element, SpecialMember::DefaultConstructor)?;
        let temporaries = values.iter().flat_map(|value| value.temporaries.clone()).collect();
        if rest_is_zero && values.iter().all(|value| value.built_in.is_none()) {
            let parts = values.into_iter().map(|value| value.code).collect();
            return Ok(Value::prvalue(ty, aggregate(parts, lowered, pos)).keeping(temporaries));
        }
        let array = self.build_in_place(ty, pos, |sema, array, out| {
            for (index, value) in values.into_iter().enumerate() {
                let index = sema.int_code(index as i128, Ty::INT, pos);
                let slot = sema.element_value(array.clone(), index)?;
                sema.store(slot, value, out)?;
            }
            sema.for_each_index(given..length, pos, out, |sema, index, body| {
                let (slot, value) = (
                    sema.element_value(array, index)?,
                    sema.take_member(element, &mut Elements::new(), pos)?,
                );
                sema.store(slot, value, body)
            })
        })?;
        Ok(array.keeping(temporaries))
    }

    fn take_class(
        &mut self,
        ty: Ty,
        class: ClassId,
        elements: &mut Elements,
        pos: Pos,
    ) -> Result<Value> {
        let mut bases = Vec::new();
        for base in self.bases(class)?.iter() {
            let base = self.class_type(base.class);
            bases.push(self.take_member(base, elements, pos)?);
        }
        let fields = self.take_fields(class, elements, pos)?;
        if self.body.is_unevaluated {
            return Ok(self.placeholder(ty, pos));
        }
        let given = bases.iter().chain(fields.iter().filter_map(|(_, value)| value.as_ref()));
        let mut temporaries: Vec<_> = given.flat_map(|value| value.temporaries.clone()).collect();
        if let Some(parts) = self
            .plain_parts(class, &bases, &fields, pos)?
            .filter(|_| self.is_passed_by_address(ty).is_ok_and(|it| !it))
        {
            return Ok(
                Value::prvalue(ty, aggregate(parts, self.ir_type(ty), pos)).keeping(temporaries)
            );
        }
        let object = self.build_in_place(ty, pos, |sema, object, out| {
            let declared = sema.fields(class)?;
            if sema.is_union(class) || declared.iter().any(|field| field.bit_width.is_some()) {
                let zero = Value::prvalue(ty, sema.zero_code(ty, pos));
                sema.store(object.clone(), zero, out)?;
            }
            for (index, value) in bases.into_iter().enumerate() {
                let slot = sema.direct_base(object.clone(), class, index)?;
                sema.store(slot, value, out)?;
            }
            for (index, value) in fields {
                let value = value
                    .map_or_else(|| sema.default_member(&object, class, &declared[index]), Ok)?;
                temporaries.extend(&value.temporaries);
                let slot = sema.field_storage(object.clone(), class, declared[index].pos)?;
                sema.store(slot, value, out)?;
            }
            Ok(())
        })?;
        Ok(object.keeping(temporaries))
    }

    /// The fields to set, by index. One without a value takes its default member initialiser.
    fn take_fields(
        &mut self,
        class: ClassId,
        elements: &mut Elements,
        pos: Pos,
    ) -> Result<Vec<(usize, Option<Value>)>> {
        let (declared, is_union) = (self.fields(class)?, self.is_union(class));
        let mut fields = Vec::new();
        for (index, field) in declared.iter().enumerate().filter(|(_, field)| !field.is_padding()) {
            if let (Some((_, None)), Some(next)) = (self.array(field.ty), elements.front())
                && !matches!(next, Operand::List(_, inner) if inner.is_empty())
            {
                return unsupported(next.pos(), "a value for a flexible array member");
            }
            let value = match elements.pop_front() {
                Some(Operand::Designated(name, operand)) if name == field.name => {
                    Some(self.initialize(field.ty, Init::Copy(*operand), pos)?)
                }
                Some(next)
                    if let Some(inner) =
                        self.class_of(field.ty).filter(|_| field.name.is_empty())
                        && self.designates_within(&next, inner)? =>
                {
                    elements.push_front(next);
                    Some(self.take_class(field.ty, inner, elements, pos)?)
                }
                Some(next @ (Operand::Value(_) | Operand::List(..) | Operand::Functions(_))) => {
                    elements.push_front(next);
                    Some(self.take_member(field.ty, elements, pos)?)
                }
                later => {
                    let waits = later.is_some()
                        || declared[index..].iter().any(|it| it.initializer.is_some());
                    later.into_iter().for_each(|later| elements.push_front(later));
                    match field.initializer {
                        Some(_) if !is_union || elements.is_empty() => None,
                        _ if is_union && waits => continue,
                        _ => Some(self.take_member(field.ty, &mut Elements::new(), pos)?),
                    }
                }
            };
            fields.push((index, value));
            if is_union {
                break;
            }
        }
        Ok(fields)
    }

    /// Whether an operand names a member of an anonymous union or struct.
    fn designates_within(&mut self, operand: &Operand, class: ClassId) -> Result<bool> {
        let Operand::Designated(name, _) = operand else { return Ok(false) };
        Ok(matches!(
            self.lookup_member(class, name, LookupKind::Anything)?,
            Some(Entity::Field(..))
        ))
    }

    /// The parts of an [`ExprKind::Aggregate`], if the values can simply be listed.
    fn plain_parts(
        &mut self,
        class: ClassId,
        bases: &[Value],
        fields: &[(usize, Option<Value>)],
        pos: Pos,
    ) -> Result<Option<Vec<ir::Expr>>> {
        let layout = self.layout(class, pos)?;
        let bases = layout.bases.iter().zip(bases.iter().map(Some));
        // What a union's member leaves over is zero too.
        if let (true, [(_, Some(member))]) = (self.is_union(class), fields)
            && self.module.size_of(member.code.ty) < layout.size
        {
            return Ok(None);
        }
        let mut parts = Vec::new();
        for (slot, value) in bases
            .chain(fields.iter().map(|(index, value)| (&layout.fields[*index], value.as_ref())))
        {
            match value.filter(|value| value.built_in.is_none() && slot.bits.is_none()) {
                Some(value) if slot.index == Some(parts.len()) => parts.push(value.code.clone()),
                Some(value) if slot.index.is_none() && !has_effects(&value.code) => {}
                _ => return Ok(None),
            }
        }
        Ok(Some(parts))
    }
}

fn aggregate(parts: Vec<ir::Expr>, ty: ir::TypeId, pos: Pos) -> ir::Expr {
    ir::Expr::new(
        pos,
        ty,
        if parts.is_empty() { ExprKind::Zero } else { ExprKind::Aggregate(parts) },
    )
}
