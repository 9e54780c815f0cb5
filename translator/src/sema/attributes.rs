//! Which attributes device code may carry. One that is in neither list is refused, for it may
//! change what the program computes.

use std::cmp::Ordering;

use super::Sema;
use super::error::{Recover, Result, unsupported};
use super::names::{Entity, LookupKind, ScopeId};
use super::types::{Ty, TypeKind};
use crate::front::ast::{self, Argument, Declarator, TypeKind as Syntax};
use crate::front::cursor::Cursor;
use crate::front::item::{Attribute, Item};
use crate::front::token::Span;

/// Those that sema obeys.
const OBEYED: &str = "aligned packed no_unique_address launch_bounds culantro_builtin";

/// Those about warnings, optimisation, linking or the host alone.
const WITHOUT_EFFECT: &str = "\
    abi_tag access alloc_align alloc_size always_inline artificial assume assume_aligned cdecl \
    cold const constant convergent cudart_builtin deprecated designated_init device \
    device_builtin error exclude_from_explicit_instantiation externally_visible fallthrough \
    flag_enum flatten format format_arg global gnu_inline grid_constant hidden host hot \
    inline_hint internal_linkage leaf malloc managed maxnreg may_alias maybe_unused minsize \
    no_address_safety_analysis no_icf no_instrument_function no_profile_instrument_function \
    no_reorder no_sanitize no_sanitize_address no_sanitize_thread no_sanitize_undefined \
    no_split_stack no_stack_protector noclone nocommon nodebug nodiscard noduplicate noinline \
    noipa nonnull nonstring noplt noreturn nothrow nv_pure optimize pure retain returns_nonnull \
    section sentinel shared simd target type_visibility unavailable uninitialized unused used \
    visibility warn_if_not_aligned warn_unused warn_unused_result warning weak";

/// Those that make another type, which declarations may mention and device code may not use.
const TYPE_CHANGING: [(&str, &str); 3] =
    [("vector_size", "vector of"), ("ext_vector_type", "vector of"), ("mode", "resized")];

const REALIGNED: &str = "realigned typedef of";

pub(super) fn check_attributes(attributes: &[Attribute]) -> Result<()> {
    let is_known = |name: &str| {
        [OBEYED, WITHOUT_EFFECT].iter().flat_map(|list| list.split(' ')).any(|it| it == name)
    };
    match attributes.iter().find(|attribute| !is_known(&attribute.name)) {
        Some(Attribute { name, pos, .. }) => {
            unsupported(*pos, format_args!("the attribute `{name}`"))
        }
        None => Ok(()),
    }
}

impl Sema<'_> {
    /// The type of something that is declared as a `ty` with these attributes.
    pub(super) fn attributed_type(&mut self, ty: Ty, attributes: &[Attribute]) -> Result<Ty> {
        let has = |name: &str| attributes.iter().any(|attribute| &*attribute.name == name);
        match TYPE_CHANGING.iter().find(|row| has(row.0)) {
            Some((_, what)) => Ok(self.intern(TypeKind::Unsupported(what, ty))),
            None => check_attributes(attributes).map(|()| ty),
        }
    }

    pub(super) fn typedef(&mut self, declarator: &Declarator, scope: ScopeId) -> Result<Entity> {
        let (ty, pos) = (self.declared_type(declarator, scope)?, declarator.pos);
        let (own, align) = self.aligned_name(ty, &declarator.ty, &declarator.attributes, scope)?;
        let entity = match align {
            Some(align)
                if !(matches!(declarator.ty.kind, Syntax::Defined(_))
                    && self.realign(ty, align, pos)?) =>
            {
                Entity::AlignedType(own, align)
            }
            _ => Entity::Type(own),
        };
        self.name_for_linkage(own, &declarator.name);
        Ok(entity)
    }

    /// What a typedef or an alias of `ty` names, and the alignment that it raises that to. A
    /// lower one would have to follow every pointer.
    fn aligned_name(
        &mut self,
        ty: Ty,
        syntax: &ast::Type,
        attributes: &[Attribute],
        scope: ScopeId,
    ) -> Result<(Ty, Option<u64>)> {
        if self.is_dependent(ty) || matches!(self.kind(ty), TypeKind::Unsupported(..)) {
            return Ok((ty, None));
        }
        let Some(align) = self.requested_alignment(attributes, scope)? else {
            return Ok((ty, self.typedef_alignment(syntax, scope)?));
        };
        Ok(match align.cmp(&self.size_and_align(ty, syntax.pos)?.1) {
            Ordering::Less => (self.intern(TypeKind::Unsupported(REALIGNED, ty)), None),
            Ordering::Equal => (ty, None),
            Ordering::Greater => {
                self.has_aligned_typedefs = true;
                (ty, Some(align))
            }
        })
    }

    /// The alignment that a type is raised to by the typedef which it is written with.
    pub(super) fn typedef_alignment(
        &mut self,
        syntax: &ast::Type,
        scope: ScopeId,
    ) -> Result<Option<u64>> {
        match &syntax.kind {
            Syntax::Qualified(_, inner) | Syntax::Array(inner, _) => {
                self.typedef_alignment(inner, scope)
            }
            Syntax::Named(name) => self.named_alignment(name, scope),
            _ => Ok(None),
        }
    }

    /// The same for the operand of `alignof` or `alignas`.
    pub(super) fn argument_alignment(
        &mut self,
        argument: &Argument,
        scope: ScopeId,
    ) -> Result<Option<u64>> {
        match argument {
            Argument::Type(syntax) => self.typedef_alignment(syntax, scope),
            Argument::Expr(ast::Expr { kind: ast::ExprKind::Name(name), .. }) => {
                self.named_alignment(name, scope)
            }
            _ => Ok(None),
        }
    }

    fn named_alignment(&mut self, name: &ast::Name, scope: ScopeId) -> Result<Option<u64>> {
        if !self.has_aligned_typedefs {
            return Ok(None);
        }
        self.resolve_name(name, scope, LookupKind::Anything)
            .map(|it| it.align)
            .or_if_dependent(None)
    }

    /// The alignment that a variable's attributes, or its typedef, ask for.
    pub(super) fn object_alignment(
        &mut self,
        declarator: &Declarator,
        scope: ScopeId,
    ) -> Result<Option<u64>> {
        let requested = self.requested_alignment(&declarator.attributes, scope)?;
        Ok(requested.max(self.typedef_alignment(&declarator.ty, scope)?))
    }

    /// The same as [`Self::aliased_type`], for an instance of an alias template.
    pub(super) fn aliased_instance(
        &mut self,
        item: &Item,
        target: Span,
        scope: ScopeId,
    ) -> Result<Ty> {
        Ok(match self.aliased_type(item, target, scope)? {
            (ty, Some(_)) => self.intern(TypeKind::Unsupported(REALIGNED, ty)),
            (ty, None) => ty,
        })
    }

    /// `using name attributes = target;`, where the target may have attributes too.
    pub(super) fn aliased_type(
        &mut self,
        item: &Item,
        target: Span,
        scope: ScopeId,
    ) -> Result<(Ty, Option<u64>)> {
        let mut cursor = Cursor::new(&self.unit.tokens, Span { start: item.pos, end: target.end });
        let mut attributes = Vec::new();
        while !cursor.is_done() && !matches!(cursor.text(), "struct" | "class" | "union" | "enum") {
            attributes.extend(cursor.attributes()?);
            cursor.skip();
        }
        let syntax = self.parse_type(target, scope)?;
        let ty = self.resolve_type(&syntax, scope)?;
        let ty = self.attributed_type(ty, &attributes)?;
        self.aligned_name(ty, &syntax, &attributes, scope)
    }
}
