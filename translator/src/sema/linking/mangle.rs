//! The names that nvcc gives kernels and device variables, by the Itanium C++ ABI.
//!
//! ```text
//! template <class T> __global__ void k(T *, T *)      k<float>      _Z1kIfEvPT_S1_
//! ```
//!
//! Where a template's parameter has a type from which nothing can be deduced, sema keeps no pattern.
//! Such a kernel is named by the types of its instance, which is as unique, but is not nvcc's name.

use crate::arena::Handle;
use crate::front::ast::{Fundamental, Qualifiers, ReferenceKind};
use crate::front::item::TemplateParameter;
use crate::front::token::Pos;
use crate::ir::GlobalId;
use crate::sema::Sema;
use crate::sema::classes::ClassId;
use crate::sema::error::Result;
use crate::sema::functions::{DeclId, InstanceId};
use crate::sema::names::{ScopeId, ScopeKind};
use crate::sema::templates::{Arg, TemplateId};
use crate::sema::types::{Ty, TypeKind};

/// What a later part of the name may refer back to.
#[derive(Clone, Copy, PartialEq)]
enum Component {
    Namespace(ScopeId),
    Template(TemplateId),
    FunctionTemplate(DeclId),
    VariableTemplate,
    TemplateParameter(Pos),
    Type(Ty),
}

enum Owner {
    Global,
    Std,
    Namespace(ScopeId),
    Class(ClassId),
    Function(ScopeId),
}

struct Mangler<'s, 'u> {
    sema: &'s mut Sema<'u>,
    text: String,
    components: Vec<Component>,
    /// Those of the function whose signature is being written.
    template_parameters: Vec<Pos>,
    has_met_opaque: bool,
}

impl Sema<'_> {
    pub(super) fn mangle_function(&mut self, instance: InstanceId) -> Result<String> {
        if let Some(name) = self.c_name(instance) {
            return Ok(name.to_string());
        }
        let mut mangler = Mangler::new(self);
        mangler.function(instance)?;
        Ok(mangler.text)
    }

    /// A string, and a function's own variable, have no name. `header` is that of a variable template.
    pub(super) fn mangle_variable(
        &mut self,
        global: GlobalId,
        header: &[TemplateParameter],
    ) -> Result<String> {
        let (name, pos) =
            (self.module.globals[global].name.clone(), self.module.globals[global].pos);
        let Some(&scope) = self.global_scopes.get(&global) else { return Ok(String::new()) };
        let arguments = self.variable_arguments.get(&scope).map(|it| gather_pack(header, it));
        let has_c_linkage = self.unit.has_c_linkage(pos);
        let mut mangler = Mangler::new(self);
        match (mangler.owner(scope), arguments) {
            (Owner::Function(_), _) => return Ok(String::new()),
            (owner, None) if has_c_linkage || matches!(owner, Owner::Global) => return Ok(name),
            (_, None) => mangler.nested(scope, |it| it.member(scope, &name))?,
            (_, Some(arguments)) => mangler.nested(scope, |it| {
                it.component(Component::VariableTemplate, |it| it.member(scope, &name))?;
                it.arguments("I", &arguments)
            })?,
        }
        Ok(format!("_Z{}", mangler.text))
    }
}

impl<'s, 'u> Mangler<'s, 'u> {
    fn new(sema: &'s mut Sema<'u>) -> Self {
        let (text, components, template_parameters) = Default::default();
        Self { sema, text, components, template_parameters, has_met_opaque: false }
    }

    fn put(&mut self, text: &str) -> Result<()> {
        self.text += text;
        Ok(())
    }

    /// Writes a component the first time, and from then on its number.
    fn component(
        &mut self,
        component: Component,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if let Some(index) = self.components.iter().position(|&it| it == component) {
            return self.put(&format!("S{}_", index.checked_sub(1).map_or(String::new(), base_36)));
        }
        write(self)?;
        self.components.push(component);
        Ok(())
    }

    fn owner(&self, scope: ScopeId) -> Owner {
        let Some(parent) = self.sema.scopes[scope].parent else { return Owner::Global };
        match &self.sema.scopes[scope].kind {
            ScopeKind::Block => self.owner(parent),
            ScopeKind::Function => Owner::Function(scope),
            ScopeKind::Class(class) => Owner::Class(*class),
            ScopeKind::Namespace { name, .. } if &**name == "std" && parent == self.sema.global => {
                Owner::Std
            }
            ScopeKind::Namespace { .. } => Owner::Namespace(scope),
        }
    }

    /// name: unscoped-name | `N` prefix unqualified-name `E`
    fn nested(
        &mut self,
        scope: ScopeId,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if matches!(self.owner(scope), Owner::Global | Owner::Std) {
            return write(self);
        }
        self.put("N")?;
        write(self)?;
        self.put("E")
    }

    /// prefix source-name
    fn member(&mut self, scope: ScopeId, name: &str) -> Result<()> {
        match self.owner(scope) {
            Owner::Global => {}
            Owner::Std => self.put("St")?,
            Owner::Namespace(scope) => {
                let (inner, outer) = (&self.sema.scopes[scope], self.sema.global);
                let own = match &inner.kind {
                    ScopeKind::Namespace { name, .. } if !name.is_empty() => name.clone(),
                    _ => "_GLOBAL__N_1".into(),
                };
                let parent = inner.parent.unwrap_or(outer);
                self.component(Component::Namespace(scope), |it| it.member(parent, &own))?;
            }
            Owner::Class(class) => {
                let ty = self.sema.class_type(class);
                self.component(Component::Type(ty), |it| it.class(class))?;
            }
            Owner::Function(scope) => self.member(self.sema.global, &or_numbered("", scope))?,
        }
        self.put(&format!("{}{name}", name.len()))
    }

    fn class(&mut self, id: ClassId) -> Result<()> {
        let class = &self.sema.classes[id];
        match class.template.clone() {
            Some((template, arguments)) => self.specialization(template, &arguments),
            None => self.member(class.parent, &or_numbered(&class.name, id)),
        }
    }

    fn specialization(&mut self, template: TemplateId, arguments: &[Arg]) -> Result<()> {
        let header = self.sema.template_item(template).templates.last().cloned();
        self.component(Component::Template(template), |it| it.template(template))?;
        self.arguments("I", &gather_pack(&header.unwrap_or_default(), arguments))
    }

    fn template(&mut self, id: TemplateId) -> Result<()> {
        let template = &self.sema.templates[id];
        self.member(template.scope, &template.name.clone())
    }

    /// encoding: `_Z` name [result] parameter+
    fn function(&mut self, id: InstanceId) -> Result<()> {
        let (decl, arguments) =
            (self.sema.instances[id].decl, self.sema.instances[id].arguments.clone());
        let (scope, name) = (self.sema.decls[decl].scope, self.sema.decls[decl].name.clone());
        let template = self.sema.decls[decl].template.clone();
        let concrete = self.sema.signature(id, Ty::VOID).parameters;
        self.put("_Z")?;
        if template.is_empty() {
            self.nested(scope, |it| it.member(scope, &name))?;
            return self.parameters(&concrete);
        }
        self.nested(scope, |it| {
            it.component(Component::FunctionTemplate(decl), |it| it.member(scope, &name))?;
            it.arguments("I", &arguments)
        })?;
        let (syntax, patterns) =
            (self.sema.function_syntax(decl)?, self.sema.parameter_patterns(decl)?);
        let pattern_scope = self.sema.pattern_scope(decl);
        let result = self.sema.result_type(&syntax, pattern_scope).unwrap_or(Ty::OPAQUE);
        let lengths = (self.text.len(), self.components.len());
        let own = template.iter().map(|it| it.pos).collect();
        let outer = std::mem::replace(&mut self.template_parameters, own);
        self.ty(result)?;
        self.parameters(&patterns)?;
        self.template_parameters = outer;
        if std::mem::take(&mut self.has_met_opaque) {
            self.text.truncate(lengths.0);
            self.components.truncate(lengths.1);
            self.put("v")?;
            self.parameters(&concrete)?;
        }
        Ok(())
    }

    fn parameters(&mut self, types: &[Ty]) -> Result<()> {
        let types = if types.is_empty() { &[Ty::VOID] } else { types };
        types.iter().try_for_each(|&ty| self.ty(ty))
    }

    fn ty(&mut self, ty: Ty) -> Result<()> {
        match *self.sema.kind(ty) {
            TypeKind::Fundamental(it) if ty == ty.unqualified() => self.put(builtin_code(it)),
            TypeKind::Nullptr if ty == ty.unqualified() => self.put("Dn"),
            _ => self.component(Component::Type(ty), |it| it.compound_type(ty)),
        }
    }

    fn compound_type(&mut self, ty: Ty) -> Result<()> {
        let (code, inner) = match self.sema.kind(ty).clone() {
            TypeKind::Array(element, length) => (
                format!("A{}_", length.map_or(String::new(), |it| it.to_string())),
                element.with(ty.cv),
            ),
            TypeKind::DependentArray(element, length) => {
                self.put("A")?;
                self.expression(&length)?;
                ("_".into(), element.with(ty.cv))
            }
            _ if ty != ty.unqualified() => (qualifier_codes(ty.cv), ty.unqualified()),
            TypeKind::Pointer(to) => ("P".into(), to),
            TypeKind::Reference(to, kind) => (reference_code(kind).into(), to),
            TypeKind::Expansion(pattern) => ("Dp".into(), pattern),
            TypeKind::MemberPointer { class, member } => {
                self.put("M")?;
                self.ty(class)?;
                (String::new(), member)
            }
            TypeKind::Unsupported(what, of) => (format!("U{}{what}", what.len()), of),
            other => return self.leaf_type(other),
        };
        self.put(&code)?;
        self.ty(inner)
    }

    fn leaf_type(&mut self, kind: TypeKind) -> Result<()> {
        match kind {
            TypeKind::Class(id) => self.nested(self.sema.classes[id].parent, |it| it.class(id)),
            TypeKind::Enum(id) => {
                let (scope, name) =
                    (self.sema.enums[id].scope, or_numbered(&self.sema.enums[id].name, id));
                self.nested(scope, |it| it.member(scope, &name))
            }
            TypeKind::Function(signature) => {
                self.put(&qualifier_codes(signature.qualifiers))?;
                self.put(if signature.is_noexcept() { "DoF" } else { "F" })?;
                self.ty(signature.result)?;
                self.parameters(&signature.parameters)?;
                self.put(if signature.is_variadic { "z" } else { "" })?;
                self.put(signature.reference.map_or("", reference_code))?;
                self.put("E")
            }
            TypeKind::Param(pos) => self.template_parameter(pos),
            TypeKind::Specialization(template, arguments) => match *template {
                Arg::Template(id) => self
                    .nested(self.sema.templates[id].scope, |it| it.specialization(id, &arguments)),
                ref parameter => {
                    self.argument(parameter).and_then(|()| self.arguments("I", &arguments))
                }
            },
            _ => self.opaque(),
        }
    }

    fn opaque(&mut self) -> Result<()> {
        self.has_met_opaque = true;
        Ok(())
    }

    fn template_parameter(&mut self, pos: Pos) -> Result<()> {
        match self.template_parameters.iter().position(|&it| it == pos) {
            Some(0) => self.put("T_"),
            Some(index) => self.put(&format!("T{}_", index - 1)),
            None => self.opaque(),
        }
    }

    /// `opening` is `I` for a template's, and `J` for a pack's.
    fn arguments(&mut self, opening: &str, arguments: &[Arg]) -> Result<()> {
        self.put(opening)?;
        arguments.iter().try_for_each(|it| self.argument(it))?;
        self.put("E")
    }

    fn argument(&mut self, argument: &Arg) -> Result<()> {
        match *argument {
            Arg::Type(ty) => self.ty(ty),
            Arg::Pack(ref elements) => self.arguments("J", elements),
            Arg::Template(id) => self.component(Component::Template(id), |it| {
                it.nested(it.sema.templates[id].scope, |it| it.template(id))
            }),
            Arg::TemplateParam(pos) => {
                self.component(Component::TemplateParameter(pos), |it| it.template_parameter(pos))
            }
            Arg::Expansion(ref pattern) if let Arg::Type(each) = **pattern => {
                let expansion = self.sema.intern(TypeKind::Expansion(each));
                self.ty(expansion)
            }
            Arg::Value(value, ty) if self.addressed(value, ty).is_none() => {
                self.expression(argument)
            }
            _ => {
                self.put("X")?;
                self.expression(argument)?;
                self.put("E")
            }
        }
    }

    fn expression(&mut self, argument: &Arg) -> Result<()> {
        match *argument {
            Arg::Value(value, ty) if let Some(function) = self.addressed(value, ty) => {
                self.put("adL")?;
                self.function(function)?;
                self.put("E")
            }
            Arg::Value(value, ty) => {
                self.put("L")?;
                self.ty(ty.unqualified())?;
                self.put(&format!("{value}E").replace('-', "n"))
            }
            Arg::ValueParam(pos) => self.template_parameter(pos),
            Arg::Expansion(ref pattern) => self.put("sp").and_then(|()| self.expression(pattern)),
            _ => self.opaque(),
        }
    }

    fn addressed(&self, value: i128, ty: Ty) -> Option<InstanceId> {
        self.sema.pointee(ty).and_then(|_| self.sema.addressed_function(value))
    }
}

/// Puts the arguments that belong to a pack back into one.
fn gather_pack(header: &[TemplateParameter], arguments: &[Arg]) -> Vec<Arg> {
    let first = header.iter().position(|it| it.is_pack);
    match first.and_then(|it| arguments.split_at_checked(it)) {
        Some((before, pack)) => [before, &[Arg::Pack(pack.into())]].concat(),
        None => arguments.to_vec(),
    }
}

/// What has no name outside its function gets one that no program can spell.
fn or_numbered<T>(name: &str, id: Handle<T>) -> String {
    if name.is_empty() { format!("$_{}", id.index()) } else { name.into() }
}

fn base_36(number: usize) -> String {
    let higher = if number < 36 { String::new() } else { base_36(number / 36) };
    higher + &"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[number % 36..][..1]
}

fn qualifier_codes(cv: Qualifiers) -> String {
    "V".repeat(cv.is_volatile.into()) + &"K".repeat(cv.is_const.into())
}

fn reference_code(kind: ReferenceKind) -> &'static str {
    match kind {
        ReferenceKind::Lvalue => "R",
        ReferenceKind::Rvalue => "O",
    }
}

fn builtin_code(fundamental: Fundamental) -> &'static str {
    use Fundamental::*;
    match fundamental {
        Void => "v",
        Bool => "b",
        Char | CharWithoutSign => "c",
        SignedChar => "a",
        UnsignedChar => "h",
        WideChar | WideCharWithoutSign => "w",
        Char16 => "Ds",
        Char32 => "Di",
        Short => "s",
        UnsignedShort => "t",
        Int => "i",
        UnsignedInt => "j",
        Long => "l",
        UnsignedLong => "m",
        LongLong => "x",
        UnsignedLongLong => "y",
        Int128 => "n",
        UnsignedInt128 => "o",
        Float => "f",
        Double => "d",
        LongDouble => "e",
        Float128 => "g",
    }
}
