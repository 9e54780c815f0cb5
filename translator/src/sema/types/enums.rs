//! Enumerations. Each enumerator is evaluated when it is first used.

use std::rc::Rc;

use super::{Ty, TypeKind};
use crate::arena::Handle;
use crate::front::item::{EnumHead, Item, ItemKind};
use crate::sema::Sema;
use crate::sema::error::{Result, fatal, invalid};
use crate::sema::names::{Entity, ScopeId};
use crate::sema::templates::Arg;

pub(in crate::sema) type EnumId = Handle<Enum>;

pub(in crate::sema) struct Enum {
    pub name: crate::front::token::Symbol,
    pub item: Rc<Item>,
    pub scope: ScopeId,
    /// Each enumerator's value, with the type that it has inside the enum's own braces.
    values: Vec<Option<(i128, Ty)>>,
    /// How many of its enumerators are being evaluated.
    evaluating: u32,
    underlying: Option<Ty>,
}

fn head(item: &Item) -> &EnumHead {
    match &item.kind {
        ItemKind::Enum(head) => head,
        _ => unreachable!("an enum is made from an enum's item"),
    }
}

fn fits(value: i128, ty: Ty) -> bool {
    ty.integer().is_some_and(|int| crate::sema::constant::wrap(value, int) == value)
}

impl Sema<'_> {
    pub(in crate::sema) fn declare_enum(&mut self, item: &Rc<Item>, scope: ScopeId) -> Ty {
        let count = head(item).enumerators.as_ref().map_or(0, Vec::len);
        let values = vec![None; count];
        let id = self.enums.add(Enum {
            name: item.name.clone(),
            item: item.clone(),
            scope,
            values,
            evaluating: 0,
            underlying: None,
        });
        self.intern(TypeKind::Enum(id))
    }

    pub(in crate::sema) fn is_scoped_enum(&self, ty: Ty) -> bool {
        self.enum_of(ty).is_some_and(|id| head(&self.enums[id].item).is_scoped)
    }

    pub(in crate::sema) fn enumerator_named(
        &mut self,
        id: EnumId,
        name: &str,
    ) -> Result<Option<Entity>> {
        let mut enumerators = head(&self.enums[id].item).enumerators.iter().flatten();
        let index = enumerators.position(|enumerator| &*enumerator.name == name);
        Ok(index.map(|index| Entity::Enumerator(id, index)))
    }

    /// An enumerator as an expression sees it.
    pub(in crate::sema) fn enumerator(&mut self, id: EnumId, index: usize) -> Result<Arg> {
        let (value, own_type) = self.enumerator_value(id, index)?;
        let is_open = self.enums[id].evaluating > 0;
        Ok(Arg::Value(value, if is_open { own_type } else { self.intern(TypeKind::Enum(id)) }))
    }

    pub(in crate::sema) fn enumerator_name(&self, id: EnumId, value: i128) -> Option<&str> {
        let known = &self.enums[id];
        let index =
            known.values.iter().position(|slot| slot.is_some_and(|slot| slot.0 == value))?;
        Some(&head(&known.item).enumerators.as_ref()?[index].name)
    }

    pub(in crate::sema) fn all_enumerators(&mut self, id: EnumId) -> Result<Vec<(String, i128)>> {
        let item = self.enums[id].item.clone();
        let enumerators = head(&item).enumerators.iter().flatten().enumerate();
        enumerators
            .map(|(index, it)| Ok((it.name.to_string(), self.enumerator_value(id, index)?.0)))
            .collect()
    }

    fn enumerator_value(&mut self, id: EnumId, index: usize) -> Result<(i128, Ty)> {
        let item = self.enums[id].item.clone();
        let enumerators = head(&item).enumerators.as_deref().unwrap_or_default();
        // Count on from the nearest enumerator that is known or has an initialiser.
        let anchor = (0..=index)
            .rfind(|&at| self.enums[id].values[at].is_some() || enumerators[at].value.is_some());
        let (mut value, mut ty) = match anchor {
            Some(at) => self.anchor_value(id, at)?,
            None => (0, self.fixed_type(id)?.unwrap_or(Ty::INT)),
        };
        for at in anchor.unwrap_or(0)..=index {
            if !fits(value, ty) {
                ty = if fits(value, Ty::LONG) { Ty::LONG } else { Ty::SIZE };
            }
            self.enums[id].values[at] = Some((value, ty));
            value = value.wrapping_add(1);
        }
        Ok((value.wrapping_sub(1), ty))
    }

    fn anchor_value(&mut self, id: EnumId, index: usize) -> Result<(i128, Ty)> {
        if let Some(known) = self.enums[id].values[index] {
            return Ok(known);
        }
        let (item, outer) = (self.enums[id].item.clone(), self.enums[id].scope);
        let enumerators = head(&item).enumerators.as_deref().unwrap_or_default();
        let enumerator = &enumerators[index];
        let scope = self.child_scope(outer);
        if head(&item).is_scoped {
            for (at, earlier) in enumerators[..index].iter().enumerate() {
                self.bind(scope, &earlier.name, Entity::Enumerator(id, at));
            }
        }
        // Its own name still means whatever it meant outside the enum.
        self.hidden.insert((outer, enumerator.pos));
        self.enums[id].evaluating += 1;
        let result = self.instantiating(enumerator.pos, outer, |sema| {
            let Some(span) = enumerator.value else {
                return fatal(enumerator.pos, "expected a value");
            };
            let expr = sema.parse_expression(span, scope)?;
            let (value, ty) = sema.integer_constant(&expr, scope)?;
            match sema.fixed_type(id)? {
                Some(fixed) if fits(value, fixed) => Ok((value, fixed)),
                Some(_) => invalid(enumerator.pos, "the value does not fit the enum's type"),
                None if sema.enum_of(ty).is_some() => {
                    Ok((value, sema.promoted(ty).unwrap_or(Ty::INT)))
                }
                None => Ok((value, ty)),
            }
        });
        self.enums[id].evaluating -= 1;
        self.hidden.remove(&(outer, enumerator.pos));
        result
    }

    fn fixed_type(&mut self, id: EnumId) -> Result<Option<Ty>> {
        let (item, scope) = (self.enums[id].item.clone(), self.enums[id].scope);
        match head(&item).underlying {
            Some(span) => Ok(Some(self.type_at(span, scope)?.unqualified())),
            None => Ok(head(&item).is_scoped.then_some(Ty::INT)),
        }
    }

    /// The integer type that holds the enum. A failure is reported here, once.
    pub(in crate::sema) fn underlying_type(&mut self, id: EnumId) -> Ty {
        if let Some(known) = self.enums[id].underlying {
            return known;
        }
        let ty = self.choose_underlying_type(id).unwrap_or_else(|error| {
            self.report(error);
            Ty::INT
        });
        self.enums[id].underlying = Some(ty);
        ty
    }

    fn choose_underlying_type(&mut self, id: EnumId) -> Result<Ty> {
        let attributes = &head(&self.enums[id].item).attributes;
        crate::sema::attributes::check_attributes(attributes)?;
        if let Some(aligned) = attributes.iter().find(|attribute| &*attribute.name == "aligned") {
            return crate::sema::error::unsupported(aligned.pos, "an aligned enum");
        }
        if let Some(fixed) = self.fixed_type(id)? {
            return Ok(fixed);
        }
        for index in 0..self.enums[id].values.len() {
            self.enumerator_value(id, index)?;
        }
        use crate::front::ast::Fundamental::{Short, SignedChar, UnsignedShort};
        let small = [Ty::BYTE, Ty::of(SignedChar), Ty::of(UnsignedShort), Ty::of(Short)];
        let attributes = &head(&self.enums[id].item).attributes;
        let is_packed = attributes.iter().any(|attribute| &*attribute.name == "packed");
        let small = if is_packed { &small[..] } else { &[] };
        Ok(self.first_that_holds(id, &[small, &[Ty::UNSIGNED, Ty::INT, Ty::SIZE]].concat()))
    }

    fn first_that_holds(&self, id: EnumId, choices: &[Ty]) -> Ty {
        let values = &self.enums[id].values;
        let holds = |ty: &Ty| values.iter().flatten().all(|&(value, _)| fits(value, *ty));
        choices.iter().copied().find(holds).unwrap_or(Ty::LONG)
    }

    pub(in crate::sema) fn has_fixed_type(&self, id: EnumId) -> bool {
        head(&self.enums[id].item).underlying.is_some()
    }

    pub(super) fn enum_promotion(&mut self, id: EnumId) -> Option<Ty> {
        if head(&self.enums[id].item).is_scoped {
            return None;
        }
        let underlying = self.underlying_type(id);
        if self.has_fixed_type(id) {
            return self.promoted(underlying);
        }
        Some(self.first_that_holds(id, &[Ty::INT, Ty::UNSIGNED, Ty::LONG, Ty::SIZE]))
    }
}
