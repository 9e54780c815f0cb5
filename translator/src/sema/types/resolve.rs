//! From the syntax of a type to the type.

use std::rc::Rc;

use super::{Ty, TypeKind};
use crate::front::ast::{self, ExprKind, ReferenceKind};
use crate::front::item::{Attribute, auto_name};
use crate::front::token::{Pos, Span};
use crate::sema::Sema;
use crate::sema::access::Substitution;
use crate::sema::error::{Recover, Result, dependent, invalid, unsupported};
use crate::sema::names::{Entity, LookupKind, ScopeId};
use crate::sema::templates::Arg;

impl Sema<'_> {
    pub(in crate::sema) fn type_at(&mut self, span: Span, scope: ScopeId) -> Result<Ty> {
        let syntax = self.parse_type(span, scope)?;
        self.resolve_type(&syntax, scope)
    }

    /// A type that an expression mentions, and that must be known.
    pub(in crate::sema) fn concrete_type(
        &mut self,
        syntax: &ast::Type,
        scope: ScopeId,
    ) -> Result<Ty> {
        let ty = self.resolve_type(syntax, scope)?;
        if self.is_dependent(ty) { dependent(syntax.pos) } else { Ok(ty) }
    }

    /// The type that a declarator gives its name.
    pub(in crate::sema) fn declared_type(
        &mut self,
        declarator: &ast::Declarator,
        scope: ScopeId,
    ) -> Result<Ty> {
        let ty = self.resolve_type(&declarator.ty, scope)?;
        let ty = self.attributed_type(ty, &declarator.attributes)?;
        Ok(if declarator.flags.is_constexpr { self.qualify(ty, super::CONST) } else { ty })
    }

    /// The strictest of the `aligned` attributes.
    pub(in crate::sema) fn requested_alignment(
        &mut self,
        attributes: &[Attribute],
        scope: ScopeId,
    ) -> Result<Option<u64>> {
        const LARGEST_FUNDAMENTAL: i128 = 16;
        let mut strictest = None;
        for attribute in attributes.iter().filter(|attribute| &*attribute.name == "aligned") {
            let arguments = match attribute.arguments {
                Some(span) => self.arguments_at(span, scope)?,
                None => vec![Arg::Value(LARGEST_FUNDAMENTAL, Ty::INT)],
            };
            for argument in arguments {
                let align = match argument {
                    Arg::Type(ty) => self.size_and_align(ty, attribute.pos)?.1,
                    Arg::Value(0, _) => continue,
                    Arg::Value(value @ 1..=0x1000_0000, _) if value.count_ones() == 1 => {
                        value as u64
                    }
                    _ => return invalid(attribute.pos, "an alignment must be a power of two"),
                };
                strictest = strictest.max(Some(align));
            }
            if let Some(span) = attribute.arguments
                && let [only] = &self.parse_arguments(span, scope)?[..]
            {
                strictest = strictest.max(self.argument_alignment(only, scope)?);
            }
        }
        Ok(strictest)
    }

    pub(in crate::sema) fn resolve_type(
        &mut self,
        syntax: &ast::Type,
        scope: ScopeId,
    ) -> Result<Ty> {
        use ast::TypeKind as Syntax;
        let pos = syntax.pos;
        match &syntax.kind {
            Syntax::Fundamental(fundamental) => Ok(self.fundamental(*fundamental)),
            Syntax::Named(name) => self.named_type(name, scope).or_if_dependent(Ty::OPAQUE),
            Syntax::Elaborated(name) => {
                self.elaborated_type(name, scope).or_if_dependent(Ty::OPAQUE)
            }
            Syntax::Defined(span) => self.defined_type(*span, scope),
            Syntax::Auto | Syntax::DecltypeAuto => {
                match self.bound_in_chain(scope, &auto_name(pos)) {
                    Some(entity) => self.entity_as_type(entity, pos),
                    None => Ok(self.intern(TypeKind::Param(pos))),
                }
            }
            Syntax::Decltype(expr) => self.decltype(expr, scope).or_if_dependent(Ty::OPAQUE),
            Syntax::Trait(name, arguments) => {
                self.type_trait(name, arguments, pos, scope).or_if_dependent(Ty::OPAQUE)
            }
            Syntax::Qualified(cv, inner) => {
                let inner = self.resolve_type(inner, scope)?;
                Ok(self.qualify(inner, *cv))
            }
            Syntax::Pointer(pointee) => {
                let pointee = self.resolve_type(pointee, scope)?;
                if self.reference(pointee).is_some() {
                    return invalid(pos, "there are no pointers to references");
                }
                Ok(self.pointer_to(pointee))
            }
            Syntax::MemberPointer { class, member } => {
                let class =
                    self.named_type(class, scope).or_if_dependent(Ty::OPAQUE)?.unqualified();
                if self.class_of(class).is_none() && !self.is_dependent(class) {
                    return invalid(pos, format!("`{}` is not a class", self.spell(class)));
                }
                let member = self.resolve_type(member, scope)?;
                Ok(self.intern(TypeKind::MemberPointer { class, member }))
            }
            Syntax::LvalueReference(referent) => {
                self.reference_type(referent, ReferenceKind::Lvalue, scope)
            }
            Syntax::RvalueReference(referent) => {
                self.reference_type(referent, ReferenceKind::Rvalue, scope)
            }
            Syntax::Array(element, length) => self.array_type(element, length.as_deref(), scope),
            Syntax::Function(function) => self.function_type(function, scope),
            Syntax::Complex(part) => {
                let part = self.resolve_type(part, scope)?;
                self.complex_type(part, pos)
            }
        }
    }

    /// Our headers define `_Complex T` as a class.
    fn complex_type(&mut self, part: Ty, pos: Pos) -> Result<Ty> {
        let found = self.lookup_in_namespace(
            self.global,
            "__culantro_complex",
            Pos(u32::MAX),
            LookupKind::Anything,
        )?;
        let Some(Entity::Template(template)) = found else { return unsupported(pos, "`_Complex`") };
        let class =
            self.specialize(Arg::Template(template), vec![Arg::Type(part.unqualified())], pos)?;
        Ok(self.entity_as_type(class, pos)?.with(part.cv))
    }

    pub(in crate::sema) fn named_type(&mut self, name: &ast::Name, scope: ScopeId) -> Result<Ty> {
        let entity = self.resolve_name(name, scope, LookupKind::Anything)?.entity;
        self.entity_as_type(entity, name.segments[name.segments.len() - 1].pos)
    }

    pub(in crate::sema) fn entity_as_type(&mut self, entity: Entity, pos: Pos) -> Result<Ty> {
        let name = &self.unit.tokens[pos].text;
        match entity.element() {
            Entity::Type(ty) | Entity::AlignedType(ty, _) => Ok(ty),
            Entity::InjectedClass(class) => {
                Ok(self.classes[class].stands_for.unwrap_or_else(|| self.class_type(class)))
            }
            Entity::Template(_) => {
                unsupported(pos, format_args!("`{name}` without its template arguments"))
            }
            _ => invalid(pos, format!("`{name}` is not a type")),
        }
    }

    /// `struct A` declares `A` in the nearest namespace, if nothing else does.
    fn elaborated_type(&mut self, name: &ast::Name, scope: ScopeId) -> Result<Ty> {
        let first = &name.segments[0];
        let (ast::Word::Plain(word), [_], None, false) =
            (&first.word, &name.segments[..], &first.arguments, name.is_global)
        else {
            return self.named_type(name, scope);
        };
        if let Some(entity) =
            self.lookup_unqualified(scope, word, Pos(u32::MAX), LookupKind::Tag)?
        {
            return self.entity_as_type(entity, first.pos);
        }
        let namespace = self.enclosing_namespace(scope);
        let class = self.declare_class(word.clone(), first.pos, namespace, None);
        let ty = self.class_type(class);
        self.bind(namespace, word, Entity::Type(ty));
        Ok(ty)
    }

    fn reference_type(
        &mut self,
        referent: &ast::Type,
        kind: ReferenceKind,
        scope: ScopeId,
    ) -> Result<Ty> {
        let ty = self.resolve_type(referent, scope)?;
        if ty.is(Ty::VOID) {
            return invalid(referent.pos, "there are no references to `void`");
        }
        Ok(self.reference_to(ty, kind))
    }

    fn array_type(
        &mut self,
        element: &ast::Type,
        length: Option<&ast::Expr>,
        scope: ScopeId,
    ) -> Result<Ty> {
        let ty = self.resolve_type(element, scope)?;
        if ty.is(Ty::VOID)
            || matches!(self.kind(ty), TypeKind::Reference(..) | TypeKind::Function(_))
        {
            return invalid(element.pos, format!("there are no arrays of `{}`", self.spell(ty)));
        }
        let Some(length) = length else { return Ok(self.array_of(ty, None)) };
        match self.value_argument(length, scope)? {
            // GNU's extension does not keep a candidate.
            Arg::Value(0, _) if self.substitution.is_some() => {
                invalid(length.pos, "an array needs an element")
            }
            Arg::Value(value, _) => match u64::try_from(value) {
                Ok(value) => Ok(self.array_of(ty, Some(value))),
                Err(_) => invalid(length.pos, "an array's length cannot be negative"),
            },
            length => Ok(self
                .intern(TypeKind::DependentArray(ty.unqualified(), Rc::new(length)))
                .with(ty.cv)),
        }
    }

    /// The declared result of a function whose parameters `scope` holds.
    pub(in crate::sema) fn result_type(
        &mut self,
        function: &ast::FunctionType,
        scope: ScopeId,
    ) -> Result<Ty> {
        let substitution = self.substitution.map(|it| Substitution { scope, ..it });
        let result =
            self.with_substitution(substitution, |sema| match function.trailing_result {
                Some(span) => sema.type_at(span, scope),
                None => sema.resolve_type(&function.result, scope),
            })?;
        if matches!(self.kind(result), TypeKind::Array(..) | TypeKind::Function(_)) {
            return invalid(
                function.result.pos,
                format!("a function cannot return `{}`", self.spell(result)),
            );
        }
        Ok(result)
    }

    pub(in crate::sema) fn decltype(&mut self, expr: &ast::Expr, scope: ScopeId) -> Result<Ty> {
        if let ExprKind::Unsupported(what) = expr.kind {
            return Ok(self.intern(TypeKind::Unsupported(what, Ty::VOID)));
        }
        let value = self.unevaluated(|sema| sema.value(expr, scope))?;
        Ok(match (&expr.kind, value.declared) {
            (ExprKind::Name(_) | ExprKind::Member { .. }, Some(declared)) => declared,
            _ => self.type_with_category(&value),
        })
    }
}
