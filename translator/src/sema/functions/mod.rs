//! Functions. A *declaration* is one item, perhaps a template. An *instance* is a declaration with
//! all its template arguments, and so with a signature.

mod class_deduction;
mod constraints;
mod conversions;
mod deduction;
mod default_arguments;
mod definitions;
mod dispatch;
mod exceptions;
mod ordering;
mod overload;
mod specializations;

use std::rc::Rc;

pub(super) use conversions::Conversion;
pub(super) use definitions::{Source, intrinsic_named};
pub(super) use dispatch::{Dispatch, Switch};
pub(super) use overload::{Call, Candidate, Choice, OverloadSet, Rewriting};

use super::Sema;
use super::access::Substitution;
use super::body::Local;
use super::classes::{ClassId, SpecialMember};
use super::error::{Error, Result, fatal, invalid, unsupported};
use super::names::{Entity, ScopeId, ScopeKind, ScopedItem};
use super::templates::Arg;
use super::types::{Signature, Ty, TypeKind};
use crate::arena::Handle;
use crate::front::ast::{self, Qualifiers, ReferenceKind};
use crate::front::item::{
    Attribute, CONSTRUCTOR, CONVERSION, DESTRUCTOR, Flags, FunctionBody, Item, ItemKind,
    TemplateParameter, auto_name,
};
use crate::front::token::{Pos, Span, Symbol};
use crate::ir;

pub(super) type DeclId = Handle<Decl>;
pub(super) type InstanceId = Handle<Instance>;

#[derive(Clone)]
pub(super) struct Decl {
    pub name: Symbol,
    pub pos: Pos,
    pub scope: ScopeId,
    /// The class of which it is a member.
    pub class: Option<ClassId>,
    /// It is a member that takes `this`.
    pub has_object: bool,
    pub flags: Flags,
    pub template: Rc<[TemplateParameter]>,
    pub origin: Origin,
    syntax: Option<Rc<ast::FunctionType>>,
    pub attributes: Vec<Attribute>,
    patterns: Option<Rc<[Ty]>>,
}

#[derive(Clone)]
pub(super) enum Origin {
    Item(Rc<Item>),
    Implicit(SpecialMember),
    Lambda(Rc<super::expr::Closure>),
}

impl Decl {
    /// A member that takes `this`, has no template parameters, and may run anywhere.
    pub fn member(name: Symbol, pos: Pos, class: ClassId, scope: ScopeId, origin: Origin) -> Self {
        let flags = Flags { is_constexpr: true, host: true, device: true, ..Flags::default() };
        let (class, template) = (Some(class), Rc::from([]));
        Self {
            name,
            pos,
            scope,
            class,
            has_object: true,
            flags,
            template,
            origin,
            syntax: None,
            attributes: Vec::new(),
            patterns: None,
        }
    }

    pub fn is_template(&self) -> bool {
        !self.template.is_empty()
    }

    pub fn is_constructor(&self) -> bool {
        &*self.name == CONSTRUCTOR
    }

    pub fn body(&self) -> FunctionBody {
        match &self.origin {
            Origin::Item(item) => match &item.kind {
                ItemKind::Function(_, body) => body.clone(),
                _ => FunctionBody::Absent,
            },
            Origin::Implicit(_) => FunctionBody::Defaulted,
            Origin::Lambda(closure) => {
                FunctionBody::Defined { initializers: None, block: closure.syntax.body }
            }
        }
    }
}

pub(super) struct Instance {
    pub decl: DeclId,
    pub arguments: Vec<Arg>,
    /// It binds the template arguments.
    pub scope: ScopeId,
    /// Within `scope`, it binds the parameters for `decltype` to see.
    parameter_scope: ScopeId,
    pub parameters: Rc<[Parameter]>,
    pub is_variadic: bool,
    pub qualifiers: Qualifiers,
    pub reference: Option<ReferenceKind>,
    /// As it is declared, until its body replaces an `auto`.
    pub result: Option<Ty>,
    function: Option<ir::FunctionId>,
}

/// One parameter, or one element of a parameter pack.
#[derive(Clone)]
pub(super) struct Parameter {
    pub name: Symbol,
    pub pos: Pos,
    /// Arrays and functions have become pointers, and qualifiers are kept.
    pub ty: Ty,
    pub default: Option<Span>,
}

impl Sema<'_> {
    pub(super) fn decl_of(&self, instance: InstanceId) -> &Decl {
        &self.decls[self.instances[instance].decl]
    }

    /// The namespace, class or function that a declaration's scope belongs to.
    fn owner_scope(&self, scope: ScopeId) -> ScopeId {
        self.chain(scope)
            .find(|&scope| !matches!(self.scopes[scope].kind, ScopeKind::Block))
            .unwrap_or(self.global)
    }

    pub(super) fn declare_function(&mut self, declaration: ScopedItem) -> DeclId {
        let (template, owner) = (declaration.parameters(), self.owner_scope(declaration.scope));
        let ScopedItem { item, scope, .. } = declaration;
        let mut flags = match &item.kind {
            ItemKind::Function(declared, _) => declared.flags,
            _ => Flags::default(),
        };
        flags.device |= self.is_device_by_default(flags, item.pos);
        let class = self.class_at(owner).filter(|_| !item.is_friend);
        let is_static = flags.is_static
            || item.name.starts_with("operatornew")
            || item.name.starts_with("operatordelete");
        *self.decl_ids.entry((owner, item.pos)).or_insert_with(|| {
            self.decls.add(Decl {
                name: item.name.clone(),
                pos: item.pos,
                scope,
                class,
                has_object: class.is_some() && !is_static,
                flags,
                template,
                origin: Origin::Item(item),
                syntax: None,
                attributes: Vec::new(),
                patterns: None,
            })
        })
    }

    /// The `==` that a defaulted `<=>` implies. It is known by the token after that one's.
    pub(super) fn declare_equality(&mut self, three_way: Rc<Item>, scope: ScopeId) -> DeclId {
        let key = (scope, three_way.pos.next());
        let model = self.declare_function(ScopedItem::in_place(three_way, scope));
        *self.decl_ids.entry(key).or_insert_with(|| {
            self.decls.add(Decl { name: "operator==".into(), ..self.decls[model].clone() })
        })
    }

    pub(super) fn declare_implicit(
        &mut self,
        class: ClassId,
        special: SpecialMember,
    ) -> Result<DeclId> {
        let pos = self.classes[class].pos;
        let scope = self.require_definition(class, pos)?.scope;
        Ok(self.decls.add(Decl::member(
            special.name().into(),
            pos,
            class,
            scope,
            Origin::Implicit(special),
        )))
    }

    /// An implicit copy constructor or assignment that takes `ty`, and not a `const` reference.
    pub(super) fn redeclare_implicit(&mut self, decl: DeclId, ty: Ty) -> DeclId {
        self.decls.add(Decl { patterns: Some(Rc::new([ty])), ..self.decls[decl].clone() })
    }

    /// A scope that binds a declaration's template parameters to placeholders.
    pub(super) fn pattern_scope(&mut self, decl: DeclId) -> ScopeId {
        let scope = self.function_scope(decl);
        self.bind_placeholders(scope, &self.decls[decl].template.clone());
        scope
    }

    pub(super) fn function_syntax(&mut self, decl: DeclId) -> Result<Rc<ast::FunctionType>> {
        if let Some(known) = &self.decls[decl].syntax {
            return Ok(known.clone());
        }
        let syntax = match self.decls[decl].origin.clone() {
            Origin::Lambda(closure) => closure.syntax.signature.clone(),
            Origin::Implicit(_) => {
                return fatal(self.decls[decl].pos, "an implicit member has no syntax");
            }
            Origin::Item(item) => {
                let ItemKind::Function(declared, _) = &item.kind else {
                    return fatal(item.pos, "expected a function");
                };
                let scope = self.pattern_scope(decl);
                let declarator = self.parse_declared(&item, declared, scope)?;
                let ast::TypeKind::Function(function) = &declarator.ty.kind else {
                    return unsupported(item.pos, "a function declared through a typedef");
                };
                let mut autos =
                    function.parameters.iter().filter_map(|it| super::body::find_auto(&it.ty));
                if let Some(auto) = autos.next().filter(|_| declared.flags.global) {
                    return unsupported(auto.pos, "`auto` as the type of a kernel's parameter");
                }
                self.decls[decl].attributes = declarator.attributes.clone();
                (**function).clone()
            }
        };
        let own = self.decls[decl].syntax.insert(Rc::new(syntax)).clone();
        let merged = self.merge_default_arguments(decl, own)?;
        Ok(self.decls[decl].syntax.insert(merged).clone())
    }

    /// Resolves each parameter in turn, and binds its name in `scope` for those after it.
    pub(super) fn declare_parameters(
        &mut self,
        function: &ast::FunctionType,
        scope: ScopeId,
    ) -> Result<Vec<Parameter>> {
        let mut parameters = Vec::new();
        for syntax in &function.parameters {
            let first = parameters.len();
            let is_open = syntax
                .pack
                .as_ref()
                .is_some_and(|names| self.has_open_pack(&pack_names(syntax, names), scope));
            let scopes = match &syntax.pack {
                Some(names) if !is_open => {
                    self.expansion_scopes(&pack_names(syntax, names), syntax.pos, scope)?
                }
                _ => vec![scope],
            };
            for inner in scopes {
                let declared = self.resolve_type(&syntax.ty, inner)?;
                if declared.is(Ty::VOID) {
                    return invalid(syntax.pos, "a parameter cannot be `void`");
                }
                let decayed = self.decayed(declared);
                let ty = if decayed.is(declared) { declared } else { decayed };
                let ty = if is_open { self.intern(TypeKind::Expansion(ty)) } else { ty };
                parameters.push(Parameter {
                    name: syntax.name.clone(),
                    pos: syntax.pos,
                    ty,
                    default: syntax.default,
                });
            }
            let mut entities = parameters[first..]
                .iter()
                .map(|parameter| Entity::Local(Rc::new(Local::unevaluated(parameter.ty))));
            let entity = match syntax.pack {
                Some(_) if !is_open => Some(Entity::Pack(entities.collect(), None)),
                Some(_) => entities.next().map(|pattern| Entity::OpenPack(Rc::new(pattern))),
                None => entities.next(),
            };
            if let Some(entity) = entity {
                self.bind_from(scope, &syntax.name, syntax.pos.next(), entity);
            }
        }
        Ok(parameters)
    }

    /// The types of a declaration's parameters, over placeholders for its template parameters.
    pub(super) fn parameter_patterns(&mut self, decl: DeclId) -> Result<Rc<[Ty]>> {
        if let Some(known) = &self.decls[decl].patterns {
            return Ok(known.clone());
        }
        let patterns = match (&self.decls[decl].origin, self.decls[decl].class) {
            (&Origin::Implicit(special), Some(class)) => {
                self.implicit_parameter(class, special).into_iter().collect()
            }
            _ => {
                let scope = self.pattern_scope(decl);
                self.patterns_in(decl, scope).map_err(Error::fatal)?
            }
        };
        Ok(self.decls[decl].patterns.insert(patterns).clone())
    }

    pub(super) fn patterns_in(&mut self, decl: DeclId, scope: ScopeId) -> Result<Rc<[Ty]>> {
        let (syntax, inner) = (self.function_syntax(decl)?, self.child_scope(scope));
        Ok(self
            .substituting(inner, |sema| sema.declare_parameters(&syntax, inner))?
            .iter()
            .map(|parameter| parameter.ty.unqualified())
            .collect())
    }

    pub(super) fn plain_instance(&mut self, decl: DeclId) -> Result<InstanceId> {
        self.instance(decl, Vec::new()).map_err(Error::fatal)
    }

    /// It fails, as a substitution does, if the arguments make the signature invalid.
    pub(super) fn instance(&mut self, decl: DeclId, arguments: Vec<Arg>) -> Result<InstanceId> {
        let key = (decl, arguments);
        if let Some(&known) = self.instance_ids.get(&key) {
            return Ok(known);
        }
        let pos = self.decls[decl].pos;
        if !key.1.is_empty() {
            self.count_instantiation(pos)?;
        }
        let scope = self.function_scope(decl);
        let substitution =
            self.decls[decl].is_template().then_some(Substitution { scope, is_for_base: false });
        let resolve = |sema: &mut Self| sema.resolve_signature(decl, key.1.clone(), scope);
        let instance = self.with_substitution(substitution, |sema| sema.nested(pos, resolve))?;
        Ok(*self.instance_ids.entry(key).or_insert_with(|| self.instances.add(instance)))
    }

    fn resolve_signature(
        &mut self,
        decl: DeclId,
        arguments: Vec<Arg>,
        scope: ScopeId,
    ) -> Result<Instance> {
        self.bind_arguments(scope, &self.decls[decl].template.clone(), &arguments);
        let parameter_scope = self.child_scope(scope);
        let mut instance = Instance {
            decl,
            arguments,
            scope,
            parameter_scope,
            parameters: Rc::new([]),
            is_variadic: false,
            qualifiers: Qualifiers::default(),
            reference: None,
            result: None,
            function: None,
        };
        let Decl { pos, class, has_object, .. } = self.decls[decl];
        if let (&Origin::Implicit(special), Some(class)) = (&self.decls[decl].origin, class) {
            let parameter = self.parameter_patterns(decl)?.first().copied();
            instance.parameters = parameter
                .map(|ty| Parameter { name: "other".into(), pos, ty, default: None })
                .into_iter()
                .collect();
            let own = self.class_type(class);
            instance.result = Some(if special.name() == "operator=" {
                self.reference_to(own, ReferenceKind::Lvalue)
            } else {
                Ty::VOID
            });
            return Ok(instance);
        }
        let syntax = self.function_syntax(decl)?;
        (instance.is_variadic, instance.qualifiers, instance.reference) =
            (syntax.is_variadic, syntax.qualifiers, syntax.reference);
        if let Origin::Lambda(closure) = &self.decls[decl].origin {
            instance.qualifiers.is_const = !closure.syntax.is_mutable;
        } else if let Some(class) = class.filter(|_| has_object) {
            let own = self.class_type(class).with(syntax.qualifiers);
            let this = Local::unevaluated(self.pointer_to(own));
            self.bind(parameter_scope, &"this".into(), Entity::Local(Rc::new(this)));
        }
        instance.parameters = self.declare_parameters(&syntax, parameter_scope)?.into();
        if self.decls[decl].is_template() {
            self.check_constraints(&[], self.decls[decl].trailing_requires(), parameter_scope)?;
            instance.result = Some(self.result_type(&syntax, parameter_scope)?);
        } else if let ("operator==", FunctionBody::Defaulted) =
            (&*self.decls[decl].name, self.decls[decl].body())
        {
            instance.result = Some(Ty::BOOL);
        }
        Ok(instance)
    }

    /// The result as it is declared, which may hold an `auto`.
    pub(super) fn declared_result(&mut self, id: InstanceId) -> Result<Ty> {
        let Instance { decl, parameter_scope, result, .. } = self.instances[id];
        if let Some(known) = result {
            return Ok(known);
        }
        let syntax = self.function_syntax(decl)?;
        let result = self.instantiating(self.decls[decl].pos, self.decls[decl].scope, |sema| {
            sema.result_type(&syntax, parameter_scope)
        })?;
        Ok(*self.instances[id].result.insert(result))
    }

    /// The result, deduced from the body if need be.
    pub(super) fn result_of(&mut self, instance: InstanceId, pos: Pos) -> Result<Ty> {
        let declared = self.declared_result(instance)?;
        if !self.is_dependent(declared) {
            return Ok(declared);
        }
        let function = self.function_for(instance, pos)?;
        let defined = self.sources[&function].defined;
        if self.instances[defined].result.is_none_or(|result| self.is_dependent(result)) {
            self.build_function(function)
                .map_err(|error| error.fatal().note(pos, "its result is needed here"))?;
        }
        match self.instances[defined].result.filter(|&result| !self.is_dependent(result)) {
            Some(deduced) => Ok(deduced),
            None => fatal(pos, "this function is used before its result type is deduced"),
        }
    }

    /// Less its `noexcept`, by which no function is overloaded.
    pub(super) fn signature(&mut self, id: InstanceId, result: Ty) -> Signature {
        let Instance { ref parameters, is_variadic, qualifiers, reference, .. } =
            self.instances[id];
        let parameters = parameters.iter().map(|parameter| parameter.ty.unqualified()).collect();
        let noexcept = Signature::noexcept(false);
        Signature { result, parameters, is_variadic, qualifiers, reference, noexcept }
    }

    pub(super) fn function_type_of(&mut self, instance: InstanceId, pos: Pos) -> Result<Ty> {
        let result = self.result_of(instance, pos)?;
        let noexcept = Signature::noexcept(self.never_throws(instance)?);
        let signature = Signature { noexcept, ..self.signature(instance, result) };
        Ok(self.intern(TypeKind::Function(Rc::new(signature))))
    }

    /// Whether two instances agree in all by which functions can be overloaded.
    pub(super) fn has_same_parameters(&mut self, a: InstanceId, b: InstanceId) -> Result<bool> {
        Ok(self.signature(a, Ty::VOID) == self.signature(b, Ty::VOID)
            && (&*self.decl_of(a).name != CONVERSION
                || self.declared_result(a)? == self.declared_result(b)?))
    }

    /// `coeff`, `~Leaf`, `operator float`
    pub(super) fn plain_name(&self, instance: InstanceId) -> String {
        let decl = self.decl_of(instance);
        let class = decl.class.map_or("", |class| self.short_name(class));
        match &*decl.name {
            CONSTRUCTOR => class.to_string(),
            DESTRUCTOR => format!("~{class}"),
            CONVERSION => format!(
                "operator {}",
                self.spell(self.instances[instance].result.unwrap_or(Ty::OPAQUE))
            ),
            name @ ("operatornew" | "operatornew[]" | "operatordelete" | "operatordelete[]") => {
                name.replacen("operator", "operator ", 1)
            }
            name => name.to_string(),
        }
    }

    /// `Leaf<float>::coeff(long) const`
    pub(super) fn spell_instance(&mut self, instance: InstanceId) -> String {
        let (signature, name) = (self.signature(instance, Ty::VOID), self.plain_name(instance));
        let (decl, arguments) = (self.decl_of(instance), &self.instances[instance].arguments);
        let arguments = match &decl.origin {
            Origin::Item(item) if let Some(span) = item.arguments => {
                format!("<{}>", self.unit.tokens.spell(span))
            }
            _ if arguments.is_empty() => String::new(),
            _ => self.spell_arguments(arguments),
        };
        format!(
            "{}{name}{arguments}{}",
            self.spell_prefix(decl.scope, 0),
            self.spell_parameters(&signature)
        )
    }
}

/// The names that a parameter pack may expand. `auto...` declares the pack itself.
fn pack_names(parameter: &ast::Parameter, names: &[Symbol]) -> Vec<Symbol> {
    names
        .iter()
        .cloned()
        .chain(super::body::find_auto(&parameter.ty).map(|auto| auto_name(auto.pos)))
        .collect()
}
