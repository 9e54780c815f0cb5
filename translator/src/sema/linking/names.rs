//! Names that mean the same in every file of a device link, as mangled names do to a linker.
//!
//! They are trees, so that a file can also look one up, and instantiate what another asks for.

use std::rc::Rc;

use crate::arena::Handle;
use crate::front::ast::{Fundamental, Qualifiers, ReferenceKind};
use crate::front::item::{CONVERSION, DESTRUCTOR, ItemKind};
use crate::front::token::{Pos, Symbol};
use crate::sema::Sema;
use crate::sema::classes::ClassId;
use crate::sema::functions::{DeclId, InstanceId};
use crate::sema::names::{Entity, LookupKind, ScopeId, ScopeKind, is_specialization};
use crate::sema::templates::{Arg, TemplateId};
use crate::sema::types::{Signature, Ty, TypeKind};

pub(in crate::sema) type NameId = Handle<Name>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::sema) struct Name {
    pub head: Head,
    pub parts: Vec<NameId>,
}

/// Each says what its parts are.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::sema) enum Head {
    GlobalNamespace,
    /// What only this file sees of its part, which is a scope or nothing.
    Private {
        file: usize,
        number: usize,
    },
    /// Of its part.
    Member(Symbol),
    /// A template, and its arguments.
    Instance,
    /// A member, the type of a function with its parameters, and its template arguments.
    Function,
    /// Of a class, by its offset; or a function's static variable, by its rank among its namesakes.
    Numbered(u64),
    /// A class, and its virtual base.
    VirtualBase,
    /// Of the type that is its part.
    Value(i128),
    Pack,
    Fundamental(Fundamental),
    Nullptr,
    Qualified(Qualifiers),
    Pointer,
    Reference(ReferenceKind),
    Array(Option<u64>),
    /// The class, and the member's type.
    MemberPointer,
    /// The result, and the parameters.
    Signature {
        is_variadic: bool,
        qualifiers: Qualifiers,
        reference: Option<ReferenceKind>,
        is_noexcept: bool,
    },
}

impl Sema<'_> {
    pub(in crate::sema) fn name(&mut self, head: Head, parts: Vec<NameId>) -> NameId {
        self.linkage.names.borrow_mut().intern(Name { head, parts })
    }

    fn private_name(&mut self, scope: NameId) -> NameId {
        self.name(Head::Private { file: self.linkage.file, number: 0 }, vec![scope])
    }

    pub(super) fn member_name(&mut self, owner: NameId, member: &Symbol) -> NameId {
        self.name(Head::Member(member.clone()), vec![owner])
    }

    pub(super) fn scope_name(&mut self, scope: ScopeId) -> NameId {
        let Some(parent) = self.scopes[scope].parent else {
            return self.name(Head::GlobalNamespace, Vec::new());
        };
        match self.scopes[scope].kind.clone() {
            ScopeKind::Block => self.scope_name(parent),
            ScopeKind::Class(class) => self.class_name(class),
            ScopeKind::Function => {
                let head = Head::Private { file: self.linkage.file, number: scope.index() };
                self.name(head, Vec::new())
            }
            ScopeKind::Namespace { name, .. } => {
                let outer = self.scope_name(parent);
                if name.is_empty() {
                    self.private_name(outer)
                } else {
                    self.member_name(outer, &name)
                }
            }
        }
    }

    pub(in crate::sema) fn class_name(&mut self, class: ClassId) -> NameId {
        let ty = self.class_type(class);
        self.type_name(ty)
    }

    pub(super) fn instance_name(&mut self, template: TemplateId, arguments: &[Arg]) -> NameId {
        let arguments = [Arg::Template(template)].into_iter().chain(arguments.iter().cloned());
        let parts = arguments.map(|argument| self.argument_name(&argument)).collect();
        self.name(Head::Instance, parts)
    }

    pub(in crate::sema) fn type_name(&mut self, ty: Ty) -> NameId {
        if let Some(&known) = self.linkage.type_names.get(&ty) {
            return known;
        }
        let name = self.new_type_name(ty);
        *self.linkage.type_names.entry(ty).or_insert(name)
    }

    fn new_type_name(&mut self, ty: Ty) -> NameId {
        let (head, parts) = match self.kind(ty).clone() {
            _ if ty != ty.unqualified() => (Head::Qualified(ty.cv), vec![ty.unqualified()]),
            TypeKind::Fundamental(fundamental) => (Head::Fundamental(fundamental), Vec::new()),
            TypeKind::Nullptr => (Head::Nullptr, Vec::new()),
            TypeKind::Pointer(to) => (Head::Pointer, vec![to]),
            TypeKind::Reference(to, kind) => (Head::Reference(kind), vec![to]),
            TypeKind::Array(element, length) => (Head::Array(length), vec![element]),
            TypeKind::MemberPointer { class, member } => (Head::MemberPointer, vec![class, member]),
            TypeKind::Function(signature) => {
                let Signature {
                    result, ref parameters, is_variadic, qualifiers, reference, ..
                } = *signature;
                let is_noexcept = signature.is_noexcept();
                let head = Head::Signature { is_variadic, qualifiers, reference, is_noexcept };
                (head, [&[result], &parameters[..]].concat())
            }
            TypeKind::Class(id)
                if let Some((template, all)) = self.classes[id].template.clone() =>
            {
                return self.instance_name(template, &all);
            }
            TypeKind::Class(id) if !self.classes[id].name.is_empty() => {
                return self.tag_name(self.classes[id].parent, self.classes[id].name.clone());
            }
            TypeKind::Enum(id) if !self.enums[id].name.is_empty() => {
                return self.tag_name(self.enums[id].scope, self.enums[id].name.clone());
            }
            _ => {
                let number = self.linkage.type_names.len();
                let own = self.name(Head::Private { file: self.linkage.file, number }, Vec::new());
                return self.private_name(own);
            }
        };
        let parts = parts.into_iter().map(|part| self.type_name(part)).collect();
        self.name(head, parts)
    }

    fn tag_name(&mut self, scope: ScopeId, name: Symbol) -> NameId {
        let owner = self.scope_name(scope);
        self.member_name(owner, &name)
    }

    fn argument_name(&mut self, argument: &Arg) -> NameId {
        match *argument {
            Arg::Type(ty) => self.type_name(ty),
            Arg::Value(value, ty) => {
                let ty = self.type_name(ty);
                self.name(Head::Value(value), vec![ty])
            }
            Arg::Template(id) => {
                self.tag_name(self.templates[id].scope, self.templates[id].name.clone())
            }
            Arg::Pack(ref elements) => {
                let parts = elements.iter().map(|element| self.argument_name(element)).collect();
                self.name(Head::Pack, parts)
            }
            // No instance has the others.
            _ => self.type_name(Ty::OPAQUE),
        }
    }

    pub(in crate::sema) fn link_name(&mut self, instance: InstanceId) -> NameId {
        let decl = self.instances[instance].decl;
        let mut owner = match self.decls[decl].class {
            Some(class) => self.class_name(class),
            None => self.scope_name(self.enclosing_namespace(self.decls[decl].scope)),
        };
        if self.is_static_function(instance) {
            owner = self.private_name(owner);
        }
        let name = self.decls[decl].name.clone();
        let result = (&*name == CONVERSION).then(|| self.declared_result(instance).ok());
        let signature = self.signature(instance, result.flatten().unwrap_or(Ty::VOID));
        let ty = self.intern(TypeKind::Function(Rc::new(signature)));
        let mut parts = vec![self.member_name(owner, &name), self.type_name(ty)];
        parts.extend(
            self.instances[instance].arguments.clone().iter().map(|it| self.argument_name(it)),
        );
        self.name(Head::Function, parts)
    }

    /// Any one of a function's declarations may say `static`.
    pub(super) fn is_static_function(&mut self, instance: InstanceId) -> bool {
        self.namespace_declarations(instance).into_iter().any(|it| self.decls[it].flags.is_static)
    }

    /// All that a linker sees of an `extern "C"` function: no namespace, and no type.
    pub(super) fn c_name(&mut self, instance: InstanceId) -> Option<Symbol> {
        let all = self.namespace_declarations(instance);
        let is_c = all.into_iter().any(|it| self.unit.has_c_linkage(self.decls[it].pos));
        (is_c && !self.is_static_function(instance)).then(|| self.decl_of(instance).name.clone())
    }

    /// Every declaration of a function. A member has none.
    fn namespace_declarations(&mut self, instance: InstanceId) -> Vec<DeclId> {
        let decl = self.decl_of(instance);
        if decl.class.is_some() {
            return Vec::new();
        }
        let (semantic_scope, name) = (self.enclosing_namespace(decl.scope), decl.name.clone());
        let mut all = self.functions_named(semantic_scope, &name);
        all.retain(|&other| matches!(self.as_redeclaration_of(other, instance), Ok(Some(_))));
        all
    }

    /// Less specialisations, which are instances of the others.
    fn functions_named(&mut self, scope: ScopeId, name: &Symbol) -> Vec<DeclId> {
        let mut all = self.declarations_of(scope, name).unwrap_or_default();
        all.retain(|it| {
            matches!(it.item.kind, ItemKind::Function(..)) && !is_specialization(&it.item)
        });
        all.into_iter().map(|declaration| self.declare_function(declaration)).collect()
    }

    fn read(&self, name: NameId) -> Name {
        self.linkage.names.borrow()[name].clone()
    }

    /// The function with this name, if this file declares it.
    pub(super) fn find_function(&mut self, name: NameId) -> Option<InstanceId> {
        let Name { head: Head::Function, parts } = self.read(name) else { return None };
        let Name { head: Head::Member(member), parts: owner } = self.read(parts[0]) else {
            return None;
        };
        let scope = self.find_scope(owner[0])?;
        let decls = match self.class_at(scope).filter(|_| &*member == DESTRUCTOR) {
            Some(class) => vec![self.destructor(class).ok()?],
            None => self.functions_named(scope, &member),
        };
        let arguments =
            if decls.is_empty() { Vec::new() } else { self.find_arguments(&parts[2..])? };
        decls.into_iter().find_map(|decl| {
            let fits = self.decls[decl].template.len() == arguments.len();
            let instance = fits.then(|| self.instance(decl, arguments.clone()).ok())??;
            (self.link_name(instance) == name).then_some(instance)
        })
    }

    fn find_scope(&mut self, name: NameId) -> Option<ScopeId> {
        match self.find_entity(name)? {
            Entity::Namespace(scope) => Some(scope),
            Entity::Type(ty) => Some(self.definition(self.class_of(ty)?).ok()??.scope),
            _ => None,
        }
    }

    fn find_arguments(&mut self, names: &[NameId]) -> Option<Vec<Arg>> {
        names.iter().map(|&name| self.find_argument(name)).collect()
    }

    fn find_argument(&mut self, name: NameId) -> Option<Arg> {
        let Name { head, parts } = self.read(name);
        Some(match head {
            Head::Pack => Arg::Pack(self.find_arguments(&parts)?.into()),
            Head::Value(value) => Arg::Value(value, self.find_type(parts[0])?),
            _ => match self.find_entity(name)? {
                Entity::Template(template) => Arg::Template(template),
                _ => Arg::Type(self.find_type(name)?),
            },
        })
    }

    pub(super) fn find_type(&mut self, name: NameId) -> Option<Ty> {
        match self.find_entity(name)? {
            Entity::Type(ty) => Some(ty),
            _ => None,
        }
    }

    fn find_entity(&mut self, name: NameId) -> Option<Entity> {
        if let Some(known) = self.linkage.entities.get(&name) {
            return known.clone();
        }
        let Name { head, parts } = self.read(name);
        let end = Pos(self.unit.tokens.tokens.len() as u32 - 1);
        let found = match head {
            Head::GlobalNamespace => Some(Entity::Namespace(self.global)),
            Head::Member(member) => self.find_scope(parts[0]).and_then(|scope| {
                self.lookup_here(scope, &member, end, LookupKind::Container).ok().flatten()
            }),
            Head::Instance => self.find_arguments(&parts).and_then(|mut arguments| {
                self.specialize(arguments.remove(0), arguments, end).ok()
            }),
            head => self.find_compound_type(head, &parts).map(Entity::Type),
        };
        self.linkage.entities.insert(name, found.clone());
        found
    }

    fn find_compound_type(&mut self, head: Head, parts: &[NameId]) -> Option<Ty> {
        let parts: Vec<Ty> = parts.iter().map(|&it| self.find_type(it)).collect::<Option<_>>()?;
        Some(self.intern(match head {
            Head::Fundamental(fundamental) => TypeKind::Fundamental(fundamental),
            Head::Nullptr => TypeKind::Nullptr,
            Head::Qualified(cv) => return Some(parts[0].with(cv)),
            Head::Pointer => TypeKind::Pointer(parts[0]),
            Head::Reference(kind) => TypeKind::Reference(parts[0], kind),
            Head::Array(length) => TypeKind::Array(parts[0], length),
            Head::MemberPointer => TypeKind::MemberPointer { class: parts[0], member: parts[1] },
            Head::Signature { is_variadic, qualifiers, reference, is_noexcept } => {
                let noexcept = Signature::noexcept(is_noexcept);
                let (result, parameters) = (parts[0], parts[1..].to_vec());
                let signature =
                    Signature { result, parameters, is_variadic, qualifiers, reference, noexcept };
                TypeKind::Function(Rc::new(signature))
            }
            _ => return None,
        }))
    }
}
