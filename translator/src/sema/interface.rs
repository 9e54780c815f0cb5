//! Describes the kernels' parameters and the device variables to the host.

use rustc_hash::FxHashMap;

use super::Sema;
use super::classes::{ClassId, SpecialMember};
use super::error::{Failure, Result};
use super::expr::Init;
use super::functions::InstanceId;
use super::names::{ScopeId, ScopeKind};
use super::templates::Arg;
use super::types::{Ty, TypeKind};
use crate::front::token::Pos;
use crate::interface::{
    Body, Definition, DefinitionId, Field, Interface, Shape, Signature, Variable,
};
use crate::ir::{self, Image};

struct Describer<'s, 'u> {
    sema: &'s mut Sema<'u>,
    interface: Interface,
    known: FxHashMap<Ty, DefinitionId>,
}

pub(super) fn describe(sema: &mut Sema) -> Result<Interface> {
    let mut describer =
        Describer { sema, interface: Interface::default(), known: FxHashMap::default() };
    for kernel in describer.sema.module.kernels.clone() {
        let instance = describer.sema.sources[&kernel.function].defined;
        let parameters = describer.sema.instances[instance].parameters.clone();
        let parameters = parameters.iter().map(|it| {
            let is_size = describer.sema.parameter_is_size(instance, it.pos);
            Ok(describer.shape(it.ty, it.pos)?.sized(is_size))
        });
        let parameters = parameters.collect::<Result<_>>()?;
        let name = describer.sema.module.functions[kernel.function].name.clone();
        let (cuda_name, cuda_parameters) = describer.spell_kernel(instance);
        describer.interface.kernels.push(Signature {
            name,
            cuda_name,
            cuda_parameters,
            parameters,
        });
    }
    for global in describer.sema.module.host_variables().collect::<Vec<_>>() {
        let pos = describer.sema.module.globals[global].pos;
        let shape = describer.shape(describer.sema.global_types[&global], pos)?;
        let shape = shape.sized(describer.sema.variable_is_size(pos));
        let name = describer.sema.module.globals[global].name.clone();
        let cuda_name = describer.spell_variable(&name, describer.sema.global_scopes[&global]);
        describer.interface.variables.push(Variable { name, cuda_name, shape });
    }
    let mut types: Vec<_> = describer.known.iter().map(|(&ty, &id)| (id, ty)).collect();
    types.sort_by_key(|it| it.0);
    for (id, ty) in types {
        describer.interface.definitions[id].default = describer.default(ty);
    }
    Ok(describer.interface)
}

impl Describer<'_, '_> {
    /// Unlike a name in a message, this keeps the namespace of each argument.
    fn spell_arguments(&self, arguments: &[Arg]) -> String {
        let spell = |argument: &Arg| match *argument {
            Arg::Type(ty) => self.sema.spell(ty),
            _ => self.sema.argument_word(argument),
        };
        let spelled: Vec<_> = Arg::flatten(arguments).iter().map(spell).collect();
        if spelled.is_empty() { String::new() } else { format!("<{}>", spelled.join(", ")) }
    }

    fn spell_kernel(&mut self, id: InstanceId) -> (String, String) {
        let whole = self.sema.spell_instance(id);
        let (decl, instance) = (self.sema.decl_of(id), &self.sema.instances[id]);
        let name = match &*instance.arguments {
            // An explicit specialisation has its arguments only as they are written.
            [] => whole.split('(').next().unwrap_or_default().into(),
            arguments => {
                let prefix = self.sema.spell_prefix(decl.scope, 0);
                format!("{prefix}{}{}", decl.name, self.spell_arguments(arguments))
            }
        };
        let types = instance.parameters.iter().map(|it| self.sema.spell(it.ty.unqualified()));
        (name, types.collect::<Vec<_>>().join(", "))
    }

    /// The scope of a function's own variable is called `static`.
    fn spell_variable(&self, name: &str, scope: ScopeId) -> String {
        let scopes = &self.sema.scopes;
        let mut around = std::iter::successors(Some(scope), |&it| scopes[it].parent);
        if around.any(|it| matches!(scopes[it].kind, ScopeKind::Function)) {
            return format!("static::{name}");
        }
        let arguments = self.sema.variable_arguments.get(&scope);
        let arguments = arguments.map(|it| self.spell_arguments(it)).unwrap_or_default();
        format!("{}{name}{arguments}", self.sema.spell_prefix(scope, 0))
    }

    /// A class that has no default constructor is all zeros, if no part of it says otherwise.
    fn default(&mut self, ty: Ty) -> Option<Vec<u8>> {
        let ty = self.sema.innermost_element(ty);
        let Some(class) = self.sema.class_of(ty) else { return Some(Vec::new()) };
        if self.sema.is_trivial(ty, SpecialMember::DefaultConstructor).ok()? {
            return Some(Vec::new());
        }
        // No kernel needs this value, so a fault on the way to it is none of the file's.
        let (pos, reported) = (self.sema.classes[class].pos, self.sema.diagnostics.len());
        let outcome = self.sema.in_constant_expression(|sema| {
            match sema.initialize(ty, Init::Direct(Vec::new()), pos) {
                Err(error) if error.failure == Failure::Invalid => Ok(None),
                value => sema.evaluate(&value?.code).map(Some),
            }
        });
        let is_sound = self.sema.diagnostics.drain(reported..).count() == 0;
        if let Some(value) = outcome.ok().filter(|_| is_sound)? {
            let image = Image::of(&self.sema.module, &value);
            return image.unknown.is_empty().then_some(image.bytes);
        }
        let (bases, fields) = (self.sema.bases(class).ok()?, self.sema.fields(class).ok()?);
        let bases: Vec<_> = bases.iter().map(|base| self.sema.class_type(base.class)).collect();
        let mut parts = bases.into_iter().chain(fields.iter().map(|field| field.ty));
        let is_zero = fields.iter().all(|field| field.initializer.is_none())
            && parts.all(|part| self.default(part).is_some_and(|bytes| bytes.is_empty()));
        is_zero.then(Vec::new)
    }

    fn shape(&mut self, ty: Ty, pos: Pos) -> Result<Shape> {
        let lowered = self.sema.ir_type(ty);
        Ok(match (self.sema.kind(ty).clone(), self.sema.module.types[lowered]) {
            (TypeKind::Class(_) | TypeKind::Enum(_), _) => {
                Shape::Defined(self.definition(ty.unqualified(), pos)?)
            }
            // What no kernel looks into need not be something that device code could hold.
            (TypeKind::Pointer(inner) | TypeKind::Reference(inner, _), ir::Type::Pointer(_)) => {
                let is_described = self.sema.size_and_align(inner, pos).is_ok();
                let pointee = if is_described { self.shape(inner, pos)? } else { Shape::Void };
                Shape::Pointer { pointee: pointee.into(), is_const: inner.cv.is_const }
            }
            (TypeKind::Array(element, length), _) => {
                Shape::Array(self.shape(element, pos)?.into(), length.unwrap_or(0))
            }
            (_, ir::Type::Pointer(_)) => {
                Shape::Pointer { pointee: Shape::Void.into(), is_const: true }
            }
            (_, ir::Type::Bool) => Shape::Bool,
            (_, ir::Type::Int(int)) => Shape::Int(int),
            (_, ir::Type::Float) => Shape::Float,
            (_, ir::Type::Double) => Shape::Double,
            _ => Shape::Void,
        })
    }

    fn definition(&mut self, ty: Ty, pos: Pos) -> Result<DefinitionId> {
        if let Some(&known) = self.known.get(&ty) {
            return Ok(known);
        }
        let (size, align) = self.sema.size_and_align(ty, pos)?;
        let (name, cuda_name) = (self.sema.type_identifier(ty), self.sema.spell(ty));
        // It is known before its fields are, which may point back to it.
        let id = self.interface.definitions.add(Definition {
            name,
            cuda_name,
            size,
            align,
            body: Body::Struct(Vec::new()),
            has_bit_fields: false,
            default: None,
        });
        self.known.insert(ty, id);
        if let Some(class) = self.sema.class_of(ty) {
            let mut fields = Vec::new();
            self.interface.definitions[id].has_bit_fields =
                self.add_fields(class, 0, &mut fields)?;
            fields.sort_by_key(|field| field.offset);
            self.interface.definitions[id].body =
                if self.sema.is_union(class) { Body::Union(fields) } else { Body::Struct(fields) };
        } else if let Some(it) = self.sema.enum_of(ty)
            && let Some(int) = self.sema.underlying_type(it).integer()
        {
            self.interface.definitions[id].body = Body::Enum(int, self.sema.all_enumerators(it)?);
        }
        Ok(id)
    }

    /// Gives whether it left bit-fields out.
    fn add_fields(&mut self, class: ClassId, start: u64, fields: &mut Vec<Field>) -> Result<bool> {
        let mut has_bit_fields = false;
        let layout = self.sema.layout(class, self.sema.classes[class].pos)?;
        let bases = self.sema.bases(class)?;
        for (base, slot) in bases.iter().zip(&layout.bases).filter(|it| !it.0.is_virtual) {
            has_bit_fields |= self.add_fields(base.class, start + slot.offset, fields)?;
        }
        for (field, slot) in self.sema.fields(class)?.iter().zip(&layout.fields) {
            has_bit_fields |= field.bit_width.is_some() && !field.name.is_empty();
            let is_empty = self
                .sema
                .class_of(field.ty)
                .map_or(Ok(false), |inner| self.sema.is_empty_class(inner))?;
            if field.bit_width.is_none()
                && !is_empty
                && !matches!(self.sema.array(field.ty), Some((_, None)))
            {
                let (size, align) = self.sema.size_and_align(field.ty, field.pos)?;
                fields.push(Field {
                    name: field.name.to_string(),
                    owner: self.sema.class_identifier(class),
                    shape: self
                        .shape(field.ty, field.pos)?
                        .sized(self.sema.field_is_size(class, field.pos)),
                    offset: start + slot.offset,
                    size,
                    align,
                });
            }
        }
        Ok(has_bit_fields)
    }
}
