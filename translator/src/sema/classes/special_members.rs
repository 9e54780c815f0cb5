//! Which constructors, assignments and destructor a class has, and which of them are trivial.

use std::rc::Rc;

use super::ClassId;
use crate::front::ast::ReferenceKind;
use crate::front::item::{CONSTRUCTOR, DESTRUCTOR, FunctionBody, ItemKind};
use crate::sema::Sema;
use crate::sema::error::Result;
use crate::sema::expr::Operand;

use crate::sema::functions::{DeclId, Origin};
use crate::sema::names::{Entity, LookupKind, ScopedItem};
use crate::sema::types::{CONST, Ty};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::sema) enum SpecialMember {
    DefaultConstructor,
    CopyConstructor,
    MoveConstructor,
    CopyAssignment,
    MoveAssignment,
    Destructor,
}

use SpecialMember::*;

impl SpecialMember {
    pub fn name(self) -> &'static str {
        match self {
            DefaultConstructor | CopyConstructor | MoveConstructor => CONSTRUCTOR,
            CopyAssignment | MoveAssignment => "operator=",
            Destructor => DESTRUCTOR,
        }
    }

    pub fn is_move(self) -> bool {
        matches!(self, MoveConstructor | MoveAssignment)
    }

    /// Copying and moving are trivial together, or not at all.
    fn as_copy(self) -> Self {
        match self {
            MoveConstructor => CopyConstructor,
            MoveAssignment => CopyAssignment,
            other => other,
        }
    }
}

#[derive(Default)]
pub(super) struct KnownSpecials {
    declared: Option<Rc<[(SpecialMember, DeclId)]>>,
    constructors: Option<Rc<[DeclId]>>,
    assignments: Option<Rc<[DeclId]>>,
    destructor: Option<DeclId>,
    is_trivial: [Option<bool>; 6],
    has_nontrivial_variant: [Option<bool>; 6],
    copies_const: [Option<bool>; 6],
    /// What replaces an implicit copy that cannot take a `const` source.
    mutable_copies: [Option<DeclId>; 6],
}

impl Sema<'_> {
    /// The functions of this name that the class's own body declares.
    pub(in crate::sema) fn own_functions(
        &mut self,
        class: ClassId,
        name: &str,
    ) -> Result<Vec<DeclId>> {
        let Some(definition) = self.definition(class)? else { return Ok(Vec::new()) };
        let mut items = self.items_named(definition.scope, name);
        items.retain(|item| matches!(item.kind, ItemKind::Function(..)) && !item.is_friend);
        Ok(items
            .into_iter()
            .map(|item| self.declare_function(ScopedItem::in_place(item, definition.scope)))
            .collect())
    }

    fn declared_specials(&mut self, class: ClassId) -> Result<Rc<[(SpecialMember, DeclId)]>> {
        if let Some(known) = &self.classes[class].known.specials.declared {
            return Ok(known.clone());
        }
        let mut declared = Vec::new();
        for name in [CONSTRUCTOR, "operator=", DESTRUCTOR] {
            for decl in self.own_functions(class, name)? {
                declared.extend(self.special_kind(decl)?.map(|special| (special, decl)));
            }
        }
        let mut eligible = Vec::new();
        for &(special, decl) in &declared {
            let rivals = declared.iter().filter(|it| it.0 == special && it.1 != decl);
            if self.is_most_constrained(decl, rivals.map(|it| it.1))? {
                eligible.push((special, decl));
            }
        }
        // One that is declared keeps the language from declaring it, though it can never be called.
        declared.retain(|it| eligible.contains(it) || eligible.iter().all(|other| other.0 != it.0));
        Ok(self.classes[class].known.specials.declared.insert(declared.into()).clone())
    }

    /// Whether its constraints are satisfied, and no rival that is more constrained is too.
    fn is_most_constrained(
        &mut self,
        decl: DeclId,
        rivals: impl Iterator<Item = DeclId>,
    ) -> Result<bool> {
        for rival in rivals {
            if !self.is_eligible(decl)? {
                return Ok(false);
            }
            if self.decls[rival].trailing_requires().is_some() && self.is_eligible(rival)? {
                let (own, other) = (self.plain_instance(decl)?, self.plain_instance(rival)?);
                if self.compare_by_constraints(own, other)?.is_gt() {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    pub(in crate::sema) fn special_kind(&mut self, decl: DeclId) -> Result<Option<SpecialMember>> {
        let declaration = &self.decls[decl];
        let (name, Some(class)) = (declaration.name.clone(), declaration.class) else {
            return Ok(None);
        };
        match declaration.origin {
            Origin::Implicit(special) => return Ok(Some(special)),
            _ if &*name == DESTRUCTOR => return Ok(Some(Destructor)),
            _ if declaration.is_template() || !matches!(&*name, CONSTRUCTOR | "operator=") => {
                return Ok(None);
            }
            _ => {}
        }
        let syntax = self.function_syntax(decl)?;
        let required =
            syntax.parameters.iter().take_while(|parameter| parameter.default.is_none()).count();
        if required > 1 {
            return Ok(None);
        }
        let Some(&first) = self.parameter_patterns(decl)?.first().filter(|_| required == 1) else {
            return Ok(Some(DefaultConstructor));
        };
        let is_move = matches!(self.reference(first), Some((_, ReferenceKind::Rvalue)));
        Ok((self.class_of(self.without_reference(first)) == Some(class)).then_some(
            match (&*name, is_move) {
                (CONSTRUCTOR, false) => CopyConstructor,
                (CONSTRUCTOR, true) => MoveConstructor,
                (_, false) => CopyAssignment,
                (_, true) => MoveAssignment,
            },
        ))
    }

    pub(in crate::sema) fn is_user_provided(&self, decl: DeclId) -> bool {
        !matches!(self.decls[decl].body(), FunctionBody::Defaulted | FunctionBody::Deleted)
    }

    fn declares(&mut self, class: ClassId, specials: &[SpecialMember]) -> Result<bool> {
        Ok(self.declared_specials(class)?.iter().any(|(special, _)| specials.contains(special)))
    }

    pub(in crate::sema) fn provides(
        &mut self,
        class: ClassId,
        special: SpecialMember,
    ) -> Result<bool> {
        Ok(self
            .declared_specials(class)?
            .iter()
            .any(|&(kind, decl)| kind == special && self.is_user_provided(decl)))
    }

    /// Whether it has a constructor that keeps it from being an aggregate.
    pub(super) fn provides_constructors(&mut self, class: ClassId) -> Result<bool> {
        let own = self.own_functions(class, CONSTRUCTOR)?;
        Ok(own
            .iter()
            .any(|&decl| self.is_user_provided(decl) || self.decls[decl].flags.is_explicit)
            || !self.inherited_constructors(class)?.is_empty())
    }

    /// The copy and move members that the language declares, of one of the two pairs.
    fn implicit_pair(
        &mut self,
        class: ClassId,
        copy: SpecialMember,
        moved: SpecialMember,
    ) -> Result<Vec<DeclId>> {
        let mut implicit = Vec::new();
        if !self.declares(class, &[copy])? {
            implicit.push(self.declare_implicit(class, copy)?);
        }
        if !self.declares(
            class,
            &[CopyConstructor, MoveConstructor, CopyAssignment, MoveAssignment, Destructor],
        )? {
            implicit.push(self.declare_implicit(class, moved)?);
        }
        Ok(implicit)
    }

    /// A class that declares a move has its implicit copies deleted.
    pub(in crate::sema) fn is_deleted_by_a_move(
        &mut self,
        class: ClassId,
        special: SpecialMember,
    ) -> Result<bool> {
        Ok(matches!(special, CopyConstructor | CopyAssignment)
            && self.declares(class, &[MoveConstructor, MoveAssignment])?)
    }

    pub(in crate::sema) fn constructors(&mut self, class: ClassId) -> Result<Rc<[DeclId]>> {
        if let Some(known) = &self.classes[class].known.specials.constructors {
            return Ok(known.clone());
        }
        let mut all = self.own_functions(class, CONSTRUCTOR)?;
        let is_closure = self.classes[class].call_operator.is_some();
        if all.is_empty() && (!is_closure || self.is_cxx20() && self.fields(class)?.is_empty()) {
            all.push(self.declare_implicit(class, DefaultConstructor)?);
        }
        all.extend(self.implicit_pair(class, CopyConstructor, MoveConstructor)?);
        all.extend(self.inherited_constructors(class)?);
        Ok(self.classes[class].known.specials.constructors.insert(all.into()).clone())
    }

    /// Those that `using Base::Base;` brings in.
    fn inherited_constructors(&mut self, class: ClassId) -> Result<Vec<DeclId>> {
        let Some(definition) = self.definition(class)? else { return Ok(Vec::new()) };
        let mut inherited = Vec::new();
        for item in definition.members.iter() {
            let ItemKind::Using { scope: from, .. } = item.kind else { continue };
            if !from.positions().any(|pos| self.unit.tokens[pos].text == item.name) {
                continue;
            }
            for scope in self.using_scopes(item, definition.scope)? {
                let container = self.container_at(from, scope)?;
                let Some(base) = self.container_class(&container) else { continue };
                let names_base = self.unit.tokens[from.end.previous()].text == item.name
                    || self.classes[base].name == item.name;
                for &decl in self.constructors(base)?.iter().filter(|_| names_base) {
                    if !matches!(self.special_kind(decl)?, Some(CopyConstructor | MoveConstructor))
                    {
                        inherited.push(decl);
                    }
                }
            }
        }
        Ok(inherited)
    }

    pub(in crate::sema) fn assignment_operators(&mut self, class: ClassId) -> Result<Rc<[DeclId]>> {
        if let Some(known) = &self.classes[class].known.specials.assignments {
            return Ok(known.clone());
        }
        let scope = self.require_definition(class, self.classes[class].pos)?.scope;
        let mut all = self.implicit_pair(class, CopyAssignment, MoveAssignment)?;
        if let Some(Entity::Functions(declared)) = self.lookup_here(
            scope,
            "operator=",
            crate::front::token::Pos(u32::MAX),
            LookupKind::Anything,
        )? {
            all.extend(declared.iter());
        }
        Ok(self.classes[class].known.specials.assignments.insert(all.into()).clone())
    }

    pub(in crate::sema) fn destructor(&mut self, class: ClassId) -> Result<DeclId> {
        if let Some(known) = self.classes[class].known.specials.destructor {
            return Ok(known);
        }
        let decl = match self.own_functions(class, DESTRUCTOR)?.first() {
            Some(&declared) => declared,
            None => self.declare_implicit(class, Destructor)?,
        };
        Ok(*self.classes[class].known.specials.destructor.insert(decl))
    }

    /// The type of the parameter of an implicit member, if it has one.
    pub(in crate::sema) fn implicit_parameter(
        &mut self,
        class: ClassId,
        special: SpecialMember,
    ) -> Option<Ty> {
        let ty = self.class_type(class);
        match special {
            DefaultConstructor | Destructor => None,
            CopyConstructor | CopyAssignment => {
                Some(self.reference_to(ty.with(CONST), ReferenceKind::Lvalue))
            }
            MoveConstructor | MoveAssignment => Some(self.reference_to(ty, ReferenceKind::Rvalue)),
        }
    }

    /// An implicit copy takes `X&` if that of a base or a field does. The parts of a class are
    /// looked at only once one of its objects is the argument.
    pub(in crate::sema) fn adjust_implicit_copy(
        &mut self,
        decl: DeclId,
        arguments: &[Operand],
    ) -> Result<DeclId> {
        let (
            &Origin::Implicit(special @ (CopyConstructor | CopyAssignment)),
            Some(class),
            [Operand::Value(source)],
        ) = (&self.decls[decl].origin, self.decls[decl].class, arguments)
        else {
            return Ok(decl);
        };
        let ty = self.class_type(class);
        if self.distance_to_base(source.ty, ty)?.is_none() || self.copies_const(class, special)? {
            return Ok(decl);
        }
        if let Some(known) = self.classes[class].known.specials.mutable_copies[special as usize] {
            return Ok(known);
        }
        let parameter = self.reference_to(ty, ReferenceKind::Lvalue);
        let adjusted = self.redeclare_implicit(decl, parameter);
        Ok(*self.classes[class].known.specials.mutable_copies[special as usize].insert(adjusted))
    }

    /// Whether a copy constructor, or a copy assignment, of the class takes a `const` source.
    pub(super) fn copies_const(&mut self, class: ClassId, special: SpecialMember) -> Result<bool> {
        if let Some(known) = self.classes[class].known.specials.copies_const[special as usize] {
            return Ok(known);
        }
        let mut takes_const = !self.declares(class, &[special])?;
        if takes_const {
            for ty in self.subobject_types(class)? {
                if let Some(part) = self.class_of(self.innermost_element(ty)) {
                    takes_const &= self
                        .nested(self.classes[part].pos, |sema| sema.copies_const(part, special))?;
                }
            }
        }
        for &(_, decl) in self.declared_specials(class)?.iter().filter(|it| it.0 == special) {
            let parameter = self.parameter_patterns(decl)?[0];
            takes_const |= self.reference(parameter).is_none_or(|(source, _)| source.cv.is_const);
        }
        Ok(*self.classes[class].known.specials.copies_const[special as usize].insert(takes_const))
    }

    /// The types of a class's direct bases and fields.
    pub(in crate::sema) fn subobject_types(&mut self, class: ClassId) -> Result<Vec<Ty>> {
        let mut types: Vec<_> =
            self.bases(class)?.iter().map(|base| self.class_type(base.class)).collect();
        types.extend(self.fields(class)?.iter().map(|field| field.ty));
        Ok(types)
    }

    /// Whether this operation on a type does nothing, or only copies bytes.
    pub(in crate::sema) fn is_trivial(&mut self, ty: Ty, special: SpecialMember) -> Result<bool> {
        let Some(class) = self.class_of(self.innermost_element(ty)) else { return Ok(true) };
        let special = special.as_copy();
        if let Some(known) = self.classes[class].known.specials.is_trivial[special as usize] {
            return Ok(known);
        }
        let is_trivial =
            self.nested(self.classes[class].pos, |sema| sema.find_triviality(class, special))?;
        self.classes[class].known.specials.is_trivial[special as usize] = Some(is_trivial);
        Ok(is_trivial)
    }

    fn find_triviality(&mut self, class: ClassId, special: SpecialMember) -> Result<bool> {
        let declared = self.declared_specials(class)?;
        if declared
            .iter()
            .any(|&(kind, decl)| kind.as_copy() == special && self.is_user_provided(decl))
            || (special != Destructor
                && (self.is_polymorphic(class)? || self.has_virtual_bases(class)?))
            || (special == DefaultConstructor
                && self.fields(class)?.iter().any(|field| field.initializer.is_some()))
        {
            return Ok(false);
        }
        // Other constructors, and no plain default one: a template may serve, or nothing does.
        if special == DefaultConstructor
            && !self.declares(class, &[special])?
            && !self.own_functions(class, CONSTRUCTOR)?.is_empty()
        {
            return Ok(false);
        }
        if !self.is_union(class) {
            for ty in self.subobject_types(class)? {
                if !self.is_trivial(ty, special)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Whether a union within the type has a member for which this operation is not trivial. That
    /// deletes the union's own, so only a trait can tell.
    pub(in crate::sema) fn has_nontrivial_variant(
        &mut self,
        ty: Ty,
        special: SpecialMember,
    ) -> Result<bool> {
        let Some(class) = self.class_of(self.innermost_element(ty)) else { return Ok(false) };
        if let Some(known) =
            self.classes[class].known.specials.has_nontrivial_variant[special as usize]
        {
            return Ok(known);
        }
        let mut has = false;
        for part in self.subobject_types(class)? {
            has |= (self.is_union(class) && !self.is_trivial(part, special)?)
                || self.nested(self.classes[class].pos, |sema| {
                    sema.has_nontrivial_variant(part, special)
                })?;
        }
        Ok(*self.classes[class].known.specials.has_nontrivial_variant[special as usize].insert(has))
    }

    /// A class that must keep its address is passed and returned through a pointer.
    pub(in crate::sema) fn is_passed_by_address(&mut self, ty: Ty) -> Result<bool> {
        Ok(!self.is_trivial(ty, CopyConstructor)? || !self.is_trivial(ty, Destructor)?)
    }
}
