//! The compiler builtins on which `<type_traits>` is built.

use super::{Ty, TypeKind};
use crate::front::ast::{Argument, ReferenceKind};
use crate::front::token::Pos;
use crate::sema::Sema;
use crate::sema::classes::Requirement;
use crate::sema::classes::{ClassId, SpecialMember};
use crate::sema::error::{Result, dependent, invalid, unsupported};
use crate::sema::expr::{Init, Operand};
use crate::sema::functions::Conversion;
use crate::sema::names::ScopeId;
use crate::sema::templates::Arg;

impl Sema<'_> {
    /// A builtin that gives a type.
    pub(super) fn type_trait(
        &mut self,
        name: &str,
        arguments: &[Argument],
        pos: Pos,
        scope: ScopeId,
    ) -> Result<Ty> {
        if let (true, [argument]) = (name.contains("typeof"), arguments) {
            return self.type_of_argument(argument, scope);
        }
        match (name, &self.trait_arguments(arguments, pos, scope)?[..]) {
            ("__underlying_type", &[ty]) => match self.enum_of(ty) {
                Some(id) => Ok(self.underlying_type(id)),
                None => invalid(pos, format!("`{}` is not an enum", self.spell(ty))),
            },
            ("__remove_cv", &[ty]) => Ok(ty.unqualified()),
            ("__remove_reference" | "__remove_reference_t", &[ty]) => {
                Ok(self.without_reference(ty))
            }
            ("__remove_cvref", &[ty]) => Ok(self.without_reference(ty).unqualified()),
            ("__remove_pointer", &[ty]) => Ok(self.pointee(ty).unwrap_or(ty)),
            ("__remove_extent", &[ty]) => Ok(self.array(ty).map_or(ty, |(element, _)| element)),
            ("__remove_all_extents", &[ty]) => Ok(self.innermost_element(ty)),
            ("__decay", &[ty]) => Ok(self.decayed(self.without_reference(ty))),
            ("__add_pointer", &[ty]) => Ok(self.pointer_to(self.without_reference(ty))),
            ("__add_lvalue_reference" | "__add_rvalue_reference", &[ty]) if ty.is(Ty::VOID) => {
                Ok(ty)
            }
            ("__add_lvalue_reference", &[ty]) => Ok(self.reference_to(ty, ReferenceKind::Lvalue)),
            ("__add_rvalue_reference", &[ty]) => Ok(self.reference_to(ty, ReferenceKind::Rvalue)),
            _ => unsupported(pos, format_args!("`{name}`")),
        }
    }

    fn trait_arguments(
        &mut self,
        arguments: &[Argument],
        pos: Pos,
        scope: ScopeId,
    ) -> Result<Vec<Ty>> {
        let arguments = self.resolve_arguments(arguments, scope)?;
        let as_type = |argument: &Arg| match *argument {
            _ if self.is_dependent_argument(argument) => dependent(pos),
            Arg::Type(ty) => Ok(ty),
            _ => invalid(pos, "expected a type"),
        };
        arguments.iter().map(as_type).collect()
    }

    /// A builtin that gives a `bool`.
    pub(in crate::sema) fn boolean_trait(
        &mut self,
        name: &str,
        arguments: &[Argument],
        pos: Pos,
        scope: ScopeId,
    ) -> Result<bool> {
        let types = self.trait_arguments(arguments, pos, scope)?;
        self.substituting(self.global, |sema| sema.trait_of(name, &types, pos))
    }

    fn trait_of(&mut self, name: &str, types: &[Ty], pos: Pos) -> Result<bool> {
        let (requirement, operation) =
            match (name.strip_prefix("__is_nothrow_"), name.strip_prefix("__is_trivially_")) {
                (Some(operation), _) => (Requirement::Nothrow, operation),
                (_, Some(operation)) => (Requirement::Trivial, operation),
                _ => (Requirement::Valid, name.trim_start_matches("__is_")),
            };
        match (operation, types) {
            ("convertible" | "convertible_to", &[from, to]) => {
                if from.is(Ty::VOID) || to.is(Ty::VOID) {
                    return Ok(from.is(to));
                }
                let from = self.declval(from, pos);
                let is_returnable = self.array(to).is_none() && self.signature_of(to).is_none();
                return Ok(
                    is_returnable && self.compiles(requirement, |sema| sema.convert(from, to))?
                );
            }
            ("constructible", &[ty, ref from @ ..]) => {
                return self.is_constructible(ty, from, requirement, pos);
            }
            ("assignable", &[to, from]) => return self.is_assignable(to, from, requirement, pos),
            ("destructible", &[ty]) => {
                return Ok(self.is_object_or_reference(ty)
                    && self.compiles(requirement, |sema| {
                        sema.note_unevaluated_destructor(ty, pos)
                    })?);
            }
            _ => {}
        }
        match (name, types) {
            ("__is_same" | "__is_same_as", &[a, b]) => Ok(a == b),
            ("__is_base_of", &[base, derived]) => {
                match (self.class_of(base), self.class_of(derived)) {
                    (Some(base), Some(derived)) => {
                        Ok(!self.is_union(base) && self.base_path(derived, base)?.is_some())
                    }
                    _ => Ok(false),
                }
            }
            (
                "__reference_constructs_from_temporary"
                | "__reference_converts_from_temporary"
                | "__reference_binds_to_temporary",
                &[to, from],
            ) => self.binds_temporary(to, from, pos),
            ("__is_enum", &[ty]) => Ok(self.enum_of(ty).is_some()),
            (name, &[ty]) => self.property(name, ty, pos),
            _ => unsupported(pos, format_args!("`{name}`")),
        }
    }

    fn property(&mut self, name: &str, ty: Ty, pos: Pos) -> Result<bool> {
        use SpecialMember::*;
        let class = self.class_of(ty);
        let mut of_class = |test: fn(&mut Self, ClassId) -> Result<bool>| {
            class.map_or(Ok(false), |class| test(self, class))
        };
        let specials: &[SpecialMember] = match name {
            "__is_class" => return of_class(|sema, class| Ok(!sema.is_union(class))),
            "__is_union" => return of_class(|sema, class| Ok(sema.is_union(class))),
            "__is_empty" => return of_class(Self::is_empty_class),
            "__is_final" => return of_class(Self::is_final),
            "__is_polymorphic" => return of_class(Self::is_polymorphic),
            "__is_abstract" => return of_class(Self::is_abstract),
            "__has_virtual_destructor" => return of_class(Self::has_virtual_destructor),
            "__is_aggregate" => {
                return Ok(of_class(Self::is_aggregate)? || self.array(ty).is_some());
            }
            "__is_standard_layout" => return self.is_standard_layout(ty),
            "__is_literal_type" => return self.is_literal_type(ty),
            "__has_trivial_copy" | "__has_trivial_destructor" if self.reference(ty).is_some() => {
                return Ok(true);
            }
            "__has_trivial_destructor" if ty.is(Ty::VOID) || self.signature_of(ty).is_some() => {
                return Ok(false);
            }
            "__has_trivial_destructor" => {
                let element = self.class_of(self.innermost_element(ty));
                let is_virtual = element.map_or(Ok(false), |it| self.has_virtual_destructor(it))?;
                return Ok(!is_virtual
                    && self.is_trivial(ty, Destructor)?
                    && !self.has_nontrivial_variant(ty, Destructor)?);
            }
            "__has_trivial_constructor" => &[DefaultConstructor],
            "__has_trivial_copy" => &[CopyConstructor],
            "__has_trivial_assign" if ty.cv.is_const || self.has_unassignable_field(ty)? => {
                return Ok(false);
            }
            "__has_trivial_assign" => &[CopyAssignment],
            "__is_trivially_copyable" => &[CopyConstructor, CopyAssignment, Destructor],
            "__is_pod" if !self.is_standard_layout(ty)? => return Ok(false),
            "__is_trivial" | "__is_pod" => {
                &[DefaultConstructor, CopyConstructor, CopyAssignment, Destructor]
            }
            _ => return unsupported(pos, format_args!("`{name}`")),
        };
        for &special in specials {
            // nvcc lets these two pass over a union's deleted copy constructor.
            let is_passed_over = special == CopyConstructor
                && matches!(name, "__is_trivial" | "__is_trivially_copyable");
            if !self.is_trivial(ty, special)?
                || (!is_passed_over && self.has_nontrivial_variant(ty, special)?)
            {
                return Ok(false);
            }
        }
        let element = self.innermost_element(ty);
        Ok(self.is_scalar(element) || self.class_of(element).is_some())
    }

    fn has_unassignable_field(&mut self, ty: Ty) -> Result<bool> {
        let Some(class) = self.class_of(self.innermost_element(ty)) else { return Ok(false) };
        Ok(self
            .fields(class)?
            .iter()
            .any(|it| it.ty.cv.is_const || self.reference(it.ty).is_some()))
    }

    fn is_literal_type(&mut self, ty: Ty) -> Result<bool> {
        let Some(class) = self.class_of(self.innermost_element(ty)) else { return Ok(true) };
        let mut can_be_built =
            self.is_aggregate(class)? || self.classes[class].call_operator.is_some();
        for &decl in self.constructors(class)?.iter() {
            let is_copy = matches!(
                self.special_kind(decl)?,
                Some(SpecialMember::CopyConstructor | SpecialMember::MoveConstructor)
            );
            can_be_built |=
                !is_copy && (self.decls[decl].flags.is_constexpr || !self.is_user_provided(decl));
        }
        for part in self.subobject_types(class)? {
            can_be_built &= self.is_union(class) || self.is_literal_type(part)?;
        }
        Ok(can_be_built && self.is_trivial(ty, SpecialMember::Destructor)?)
    }

    fn is_object_or_reference(&self, ty: Ty) -> bool {
        !ty.is(Ty::VOID)
            && !matches!(self.kind(ty), TypeKind::Function(_) | TypeKind::Array(_, None))
    }

    /// Whether a reference made from a `from` would refer to a temporary.
    fn binds_temporary(&mut self, to: Ty, from: Ty, pos: Pos) -> Result<bool> {
        let Some((referent, kind)) = self.reference(to).filter(|_| !from.is(Ty::VOID)) else {
            return Ok(false);
        };
        let source = self.placeholder(from, pos);
        let is_object = self.reference(from).is_some()
            && self.direct_binding(&source, referent, kind)?.is_some();
        Ok(match self.implicit_conversion(&source.into(), to, true)? {
            Some(Conversion::User(Some(via), _)) => {
                self.result_of(via, pos).map(|result| self.reference(result).is_none())?
            }
            conversion => conversion.is_some() && !is_object,
        })
    }

    pub(in crate::sema) fn declval(&mut self, ty: Ty, pos: Pos) -> Operand {
        let reference = self.reference_to(ty, ReferenceKind::Rvalue);
        self.placeholder(reference, pos).into()
    }

    fn is_constructible(
        &mut self,
        ty: Ty,
        from: &[Ty],
        requirement: Requirement,
        pos: Pos,
    ) -> Result<bool> {
        // Only the language's own copies of a class copy an array.
        let copies_array = self.array(ty).is_some() && !from.is_empty();
        if !self.is_object_or_reference(ty) || copies_array || from.iter().any(|it| it.is(Ty::VOID))
        {
            return Ok(false);
        }
        let arguments = from.iter().map(|&from| self.declval(from, pos)).collect();
        self.compiles(requirement, |sema| {
            sema.initialize(sema.innermost_element(ty), Init::Direct(arguments), pos)?;
            sema.note_unevaluated_destructor(ty, pos)
        })
    }

    pub(in crate::sema) fn is_assignable(
        &mut self,
        to: Ty,
        from: Ty,
        requirement: Requirement,
        pos: Pos,
    ) -> Result<bool> {
        if to.is(Ty::VOID) || from.is(Ty::VOID) {
            return Ok(false);
        }
        let (to, from) = (self.declval(to, pos), self.declval(from, pos));
        self.compiles(requirement, |sema| sema.binary("=", to, from, pos, sema.global))
    }
}
