//! The compiler builtins on which `<type_traits>` is built.

use super::{Ty, TypeKind};
use crate::front::ast::{Argument, ReferenceKind};
use crate::front::token::Pos;
use crate::sema::Sema;
use crate::sema::classes::{ClassId, Special};
use crate::sema::error::{Recover, Result, dependent, invalid, unsupported};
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
        let nothrow = name.contains("nothrow_");
        match (name.replace("nothrow_", "").as_str(), &types[..]) {
            ("__is_same" | "__is_same_as", &[a, b]) => Ok(a == b),
            ("__is_base_of", &[base, derived]) => {
                match (self.class_of(base), self.class_of(derived)) {
                    (Some(base), Some(derived)) => Ok(self.base_path(derived, base)?.is_some()),
                    _ => Ok(false),
                }
            }
            ("__is_convertible" | "__is_convertible_to", &[from, to]) => {
                if from.is(Ty::VOID) || to.is(Ty::VOID) {
                    return Ok(from.is(to));
                }
                let from = self.declval(from, pos);
                self.compiles(nothrow, |sema| sema.convert(from, to))
            }
            ("__is_constructible", &[ty, ref from @ ..]) => {
                self.is_constructible(ty, from, nothrow, pos)
            }
            ("__is_assignable", &[to, from]) => self.is_assignable(to, from, nothrow, pos),
            ("__is_trivially_constructible", &[ty, ref from @ ..]) => {
                let special = if from.is_empty() {
                    Special::DefaultConstructor
                } else {
                    Special::CopyConstructor
                };
                Ok(self.is_constructible(ty, from, false, pos)?
                    && self.is_trivial_from(ty, from, special)?)
            }
            ("__is_trivially_assignable", &[to, from]) => Ok(self
                .is_assignable(to, from, false, pos)?
                && self.is_trivial_from(
                    self.without_reference(to),
                    &[from],
                    Special::CopyAssignment,
                )?),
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
        use Special::*;
        let class = self.class_of(ty);
        let mut of_class = |test: fn(&mut Self, ClassId) -> Result<bool>| {
            class.map_or(Ok(false), |class| test(self, class))
        };
        let specials: &[Special] = match name {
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
            "__has_trivial_destructor" | "__is_literal_type" => {
                return self.is_trivial(ty, Destructor);
            }
            "__is_trivially_destructible" => &[Destructor],
            "__has_trivial_constructor" => &[DefaultConstructor],
            "__has_trivial_copy" => &[CopyConstructor],
            "__has_trivial_assign" => &[CopyAssignment],
            "__is_trivially_copyable" => &[CopyConstructor, CopyAssignment, Destructor],
            "__is_pod" if !self.is_standard_layout(ty)? => return Ok(false),
            "__is_trivial" | "__is_pod" => {
                &[DefaultConstructor, CopyConstructor, CopyAssignment, Destructor]
            }
            _ => return unsupported(pos, format_args!("`{name}`")),
        };
        for &special in specials {
            if !self.is_trivial(ty, special)? {
                return Ok(false);
            }
        }
        let element = self.innermost_element(ty);
        Ok(self.is_scalar(element) || self.class_of(element).is_some())
    }

    /// Whether making a `ty` from these calls nothing but trivial special members.
    fn is_trivial_from(&mut self, ty: Ty, from: &[Ty], special: Special) -> Result<bool> {
        let is_plain = |source: &Ty| {
            let (source, target) = (self.without_reference(*source), self.without_reference(ty));
            source.is(target)
                || (self.class_of(source).is_none() && self.class_of(target).is_none())
        };
        Ok(from.len() <= 1 && from.iter().all(is_plain) && self.is_trivial(ty, special)?)
    }

    /// Whether a reference made from a `from` would refer to a temporary.
    fn binds_temporary(&mut self, to: Ty, from: Ty, pos: Pos) -> Result<bool> {
        let Some((referee, kind)) = self.reference(to).filter(|_| !from.is(Ty::VOID)) else {
            return Ok(false);
        };
        let source = self.placeholder(from, pos);
        let is_object = self.reference(from).is_some()
            && self.direct_binding(&source, referee, kind)?.is_some();
        Ok(match self.implicit_conversion(&source.into(), to, true)? {
            Some(Conversion::User(Some(via), _)) => {
                self.result_of(via, pos).map(|result| self.reference(result).is_none())?
            }
            conversion => conversion.is_some() && !is_object,
        })
    }

    fn declval(&mut self, ty: Ty, pos: Pos) -> Operand {
        let reference = self.reference_to(ty, ReferenceKind::Rvalue);
        self.placeholder(reference, pos).into()
    }

    /// Whether an operation is valid, and, if `nothrow` is asked, also `noexcept`.
    pub(in crate::sema) fn compiles<T>(
        &mut self,
        nothrow: bool,
        attempt: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<bool> {
        let holds = if nothrow {
            self.is_noexcept(attempt)
        } else {
            self.unevaluated(attempt).map(|_| true)
        };
        Ok(holds.if_valid()?.unwrap_or(false))
    }

    pub(in crate::sema) fn is_constructible(
        &mut self,
        ty: Ty,
        from: &[Ty],
        nothrow: bool,
        pos: Pos,
    ) -> Result<bool> {
        let is_void = |ty: &Ty| ty.is(Ty::VOID);
        if is_void(&ty)
            || from.iter().any(is_void)
            || matches!(self.kind(ty), TypeKind::Function(_) | TypeKind::Array(_, None))
        {
            return Ok(false);
        }
        let arguments = from.iter().map(|&from| self.declval(from, pos)).collect();
        self.compiles(nothrow, |sema| sema.initialize(ty, Init::Direct(arguments), pos))
    }

    pub(in crate::sema) fn is_assignable(
        &mut self,
        to: Ty,
        from: Ty,
        nothrow: bool,
        pos: Pos,
    ) -> Result<bool> {
        if to.is(Ty::VOID) || from.is(Ty::VOID) {
            return Ok(false);
        }
        let (to, from) = (self.declval(to, pos), self.declval(from, pos));
        self.compiles(nothrow, |sema| sema.binary("=", to, from, pos, sema.global))
    }
}
