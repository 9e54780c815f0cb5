//! The template arguments that the host compiler chose, from the terms of a mangled name.
//!
//! Such a name lists every scope, unnamed and inline namespaces among them, and says whether it
//! means a type or a value. So nothing can hide what it names.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Arg;
use super::constants::Part;
use crate::front::term::{Term, TermId, Terms};
use crate::front::token::Pos;
use crate::sema::Sema;
use crate::sema::error::{Result, fatal, unsupported};
use crate::sema::names::{Entity, LookupKind};
use crate::sema::types::{Signature, Ty, TypeKind};

const ANYWHERE: Pos = Pos(u32::MAX);

pub(in crate::sema) struct TermResolver<'a, 'u> {
    sema: &'a mut Sema<'u>,
    terms: &'a Terms,
    /// Where errors are reported.
    pos: Pos,
    /// Terms share their parts, so that a walk of the whole tree could take exponential time.
    known: FxHashMap<TermId, Arg>,
}

impl<'a, 'u> TermResolver<'a, 'u> {
    pub fn new(sema: &'a mut Sema<'u>, terms: &'a Terms, pos: Pos) -> Self {
        Self { sema, terms, pos, known: FxHashMap::default() }
    }

    pub fn arguments(&mut self, ids: &[TermId]) -> Result<Vec<Arg>> {
        ids.iter().map(|&id| self.argument(id)).collect()
    }

    /// The variable, field or functions that a [`Term::Declaration`] names.
    pub fn declaration(&mut self, id: TermId) -> Result<Entity> {
        match self.terms[id] {
            Term::Declaration(name) => self.entity(name, LookupKind::Anything),
            Term::Address(declaration) => self.declaration(declaration),
            _ => fatal(self.pos, "expected a function or a variable"),
        }
    }

    fn argument(&mut self, id: TermId) -> Result<Arg> {
        if let Some(known) = self.known.get(&id) {
            return Ok(known.clone());
        }
        let argument = match self.terms[id] {
            Term::Integer { ty, value } => Arg::Value(value, self.ty(ty)?),
            Term::Float { .. } | Term::Aggregate { .. } => self.constant(id)?,
            Term::Declaration(name) => self.address(name)?,
            Term::Address(variable) => match self.argument(variable)? {
                Arg::Value(value, ty) if self.sema.reference(ty).is_some() => {
                    let object = self.sema.constant_value(value, ty, self.pos);
                    self.sema.in_constant_expression(|sema| {
                        sema.address_of(object).and_then(|it| sema.intern_constant(it))
                    })?
                }
                other => other,
            },
            Term::Name { .. } | Term::Instance { .. } => {
                match self.entity(id, LookupKind::Container)? {
                    Entity::Template(template) => Arg::Template(template),
                    other => Arg::Type(self.sema.entity_as_type(other, self.pos)?),
                }
            }
            _ => Arg::Type(self.unnamed_type(id)?),
        };
        self.known.insert(id, argument.clone());
        Ok(argument)
    }

    fn ty(&mut self, id: TermId) -> Result<Ty> {
        match self.argument(id)? {
            Arg::Type(ty) => Ok(ty),
            _ => fatal(self.pos, "expected a type"),
        }
    }

    fn unnamed_type(&mut self, id: TermId) -> Result<Ty> {
        let kind = match self.terms[id] {
            Term::Fundamental(fundamental) => return Ok(self.sema.fundamental(fundamental)),
            Term::Nullptr => return Ok(Ty::NULLPTR),
            Term::Qualified(cv, inner) => return Ok(self.ty(inner)?.plus(cv)),
            Term::Array { element, length } => {
                return self.ty(element).map(|element| self.sema.array_of(element, length));
            }
            Term::Pointer(pointee) => TypeKind::Pointer(self.ty(pointee)?),
            Term::Reference(referent, kind) => TypeKind::Reference(self.ty(referent)?, kind),
            Term::MemberPointer { class, member } => {
                TypeKind::MemberPointer { class: self.ty(class)?, member: self.ty(member)? }
            }
            Term::Function(ref function) => {
                let parameters = function.parameters.iter().map(|&it| self.ty(it));
                TypeKind::Function(Rc::new(Signature {
                    parameters: parameters.collect::<Result<_>>()?,
                    result: self.ty(function.result)?,
                    is_variadic: function.is_variadic,
                    qualifiers: function.qualifiers,
                    reference: function.reference,
                    noexcept: Signature::noexcept(function.is_noexcept),
                }))
            }
            _ => return unsupported(self.pos, "this kind of template argument"),
        };
        Ok(self.sema.intern(kind))
    }

    fn address(&mut self, name: TermId) -> Result<Arg> {
        let pos = self.pos;
        match self.entity(name, LookupKind::Anything)? {
            Entity::Functions(decls) => {
                let explicit = match &self.terms[name] {
                    Term::Instance { arguments, .. } => Some(self.arguments(arguments)?),
                    _ => None,
                };
                Ok(Arg::Functions(decls, explicit))
            }
            Entity::Field(class, field) => {
                let pointer = self
                    .sema
                    .in_constant_expression(|sema| sema.field_pointer(class, field, pos))?;
                Ok(Arg::Value(pointer.literal().unwrap_or_default(), pointer.ty))
            }
            Entity::Variable(variable) => self.sema.in_constant_expression(|sema| {
                let object = sema.variable_value(variable, pos)?;
                sema.intern_reference(object)
            }),
            _ => unsupported(pos, "this kind of template argument"),
        }
    }

    fn constant(&mut self, id: TermId) -> Result<Arg> {
        let pos = self.pos;
        let (ty, parts) = match self.terms[id] {
            Term::Float { ty, value } => {
                let ty = self.ty(ty)?;
                let number = self.sema.float_value(f64::from_bits(value), ty, pos);
                return self.sema.intern_constant(number);
            }
            Term::Aggregate { ty, .. } => (self.ty(ty)?, self.parts(id)?),
            _ => return fatal(pos, "expected a constant"),
        };
        self.sema.in_constant_expression(|sema| sema.object_from(ty, &parts, pos))
    }

    fn parts(&mut self, id: TermId) -> Result<Part> {
        match self.terms[id] {
            Term::Aggregate { ref parts, .. } => {
                parts.iter().map(|&it| self.parts(it)).collect::<Result<_>>().map(Part::List)
            }
            _ => match self.argument(id)? {
                Arg::Value(value, ty) => Ok(Part::Scalar(value, ty)),
                _ => unsupported(self.pos, "this kind of template argument"),
            },
        }
    }

    /// The arguments of a function template are left for the caller to apply.
    fn entity(&mut self, id: TermId, wanted: LookupKind) -> Result<Entity> {
        match self.terms[id] {
            Term::Name { scope, ref name } => {
                let container = match scope {
                    Some(scope) => self.entity(scope, LookupKind::Container)?,
                    None => Entity::Namespace(self.sema.global),
                };
                self.member(container, name, wanted)
            }
            Term::Instance { template, ref arguments } => match self.entity(template, wanted)? {
                Entity::Template(template) => {
                    let arguments = self.arguments(arguments)?;
                    self.sema.specialize(Arg::Template(template), arguments, self.pos)
                }
                functions @ Entity::Functions(_) => Ok(functions),
                _ => fatal(self.pos, "expected a template"),
            },
            _ => unsupported(self.pos, "this kind of template argument"),
        }
    }

    fn member(&mut self, container: Entity, name: &str, wanted: LookupKind) -> Result<Entity> {
        let mut found = None;
        if let Entity::Namespace(namespace) = container {
            found = self.sema.lookup_here(namespace, name, ANYWHERE, wanted)?;
        }
        // The ABI's abbreviations, such as that of `std::allocator`, leave inline namespaces out.
        if found.is_none() {
            found = self.sema.lookup_qualified(container, name, ANYWHERE, wanted)?;
        }
        found.map_or_else(
            || {
                fatal(
                    self.pos,
                    format!("`{name}` is declared for the host, and not for the device"),
                )
            },
            Ok,
        )
    }
}
