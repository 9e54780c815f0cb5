//! Which functions are virtual, and which function overrides which.

use super::ClassId;
use crate::front::item::{DESTRUCTOR, FunctionBody, ItemKind};
use crate::sema::Sema;
use crate::sema::error::Result;
use crate::sema::functions::DeclId;
use crate::sema::names::ScopedItem;

impl Sema<'_> {
    /// The functions that a class's own body marks `virtual`.
    fn marked_virtual(&mut self, class: ClassId) -> Result<Vec<DeclId>> {
        let Some(definition) = self.definition(class)? else { return Ok(Vec::new()) };
        let marked = definition.members.iter().filter(|item| matches!(&item.kind, ItemKind::Function(declared, _) if declared.flags.is_virtual));
        Ok(marked
            .map(|item| self.declare_function(ScopedItem::in_place(item.clone(), definition.scope)))
            .collect())
    }

    /// Those of a class and of all its bases.
    fn all_marked_virtual(&mut self, class: ClassId) -> Result<Vec<DeclId>> {
        let mut all = Vec::new();
        for class in self.with_all_bases(class)? {
            all.extend(self.marked_virtual(class)?);
        }
        Ok(all)
    }

    pub(in crate::sema) fn is_polymorphic(&mut self, class: ClassId) -> Result<bool> {
        if let Some(known) = self.classes[class].known.is_polymorphic {
            return Ok(known);
        }
        let is_polymorphic = !self.all_marked_virtual(class)?.is_empty();
        Ok(*self.classes[class].known.is_polymorphic.insert(is_polymorphic))
    }

    pub(in crate::sema) fn has_virtual_destructor(&mut self, class: ClassId) -> Result<bool> {
        Ok(self
            .all_marked_virtual(class)?
            .iter()
            .any(|&decl| &*self.decls[decl].name == DESTRUCTOR))
    }

    pub(in crate::sema) fn is_virtual(&mut self, decl: DeclId) -> Result<bool> {
        let Some(class) = self.decls[decl].class.filter(|_| self.decls[decl].has_object) else {
            return Ok(false);
        };
        if !self.is_polymorphic(class)? {
            return Ok(false);
        }
        for marked in self.all_marked_virtual(class)? {
            if self.overrides(decl, marked)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn overrides(&mut self, decl: DeclId, other: DeclId) -> Result<bool> {
        if self.decls[decl].name != self.decls[other].name || self.decls[decl].is_template() {
            return Ok(false);
        }
        let (this, other) = (self.plain_instance(decl)?, self.plain_instance(other)?);
        self.has_same_parameters(this, other)
    }

    /// The function that a virtual call of `decl` reaches, given the classes from the object's own
    /// down to the one that declares it.
    pub(in crate::sema) fn final_overrider(
        &mut self,
        classes: &[ClassId],
        decl: DeclId,
    ) -> Result<DeclId> {
        let name = self.decls[decl].name.clone();
        for &class in classes {
            if &*name == DESTRUCTOR {
                return self.destructor(class);
            }
            let mut own = self.own_functions(class, &name)?;
            if &*name == "operator=" {
                own = self.assignment_operators(class)?.to_vec();
                own.retain(|&it| self.decls[it].class == Some(class));
            }
            for candidate in own {
                if self.overrides(candidate, decl)? {
                    return Ok(candidate);
                }
            }
        }
        Ok(decl)
    }

    pub(in crate::sema) fn is_abstract(&mut self, class: ClassId) -> Result<bool> {
        let classes = self.with_all_bases(class)?;
        let classes = self.derived_first(classes, |&it| it)?;
        for marked in self.all_marked_virtual(class)? {
            let overrider = self.final_overrider(&classes, marked)?;
            if matches!(self.decls[overrider].body(), FunctionBody::Pure) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
