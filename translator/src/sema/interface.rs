//! Describes the kernels' parameters and the device variables to the host.

use rustc_hash::FxHashMap;

use super::Sema;
use super::classes::ClassId;
use super::error::Result;
use super::types::{Ty, TypeKind};
use crate::front::token::Pos;
use crate::interface::{Body, Definition, DefinitionId, Field, Interface, Shape, Signature};
use crate::ir;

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
        let parameters =
            parameters.iter().map(|it| describer.shape(it.ty, it.pos)).collect::<Result<_>>()?;
        let name = describer.sema.module.functions[kernel.function].name.clone();
        describer.interface.kernels.push(Signature { name, parameters });
    }
    for global in describer.sema.module.host_variables().collect::<Vec<_>>() {
        let shape = describer.shape(
            describer.sema.global_types[&global],
            describer.sema.module.globals[global].pos,
        )?;
        describer.interface.variables.push(shape);
    }
    Ok(describer.interface)
}

impl Describer<'_, '_> {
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
        });
        self.known.insert(ty, id);
        if let Some(class) = self.sema.class_of(ty) {
            let mut fields = Vec::new();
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

    fn add_fields(&mut self, class: ClassId, start: u64, fields: &mut Vec<Field>) -> Result<()> {
        let layout = self.sema.layout(class, self.sema.classes[class].pos)?;
        for (base, slot) in self.sema.bases(class)?.iter().zip(&layout.bases) {
            self.add_fields(base.class, start + slot.offset, fields)?;
        }
        for (field, slot) in self.sema.fields(class)?.iter().zip(&layout.fields) {
            let is_empty = self
                .sema
                .class_of(field.ty)
                .map_or(Ok(false), |inner| self.sema.is_empty_class(inner))?;
            if field.bit_width.is_none()
                && !is_empty
                && !matches!(self.sema.array(field.ty), Some((_, None)))
            {
                let (size, align) = self.sema.size_and_align(field.ty, field.pos)?;
                let name = if field.name.is_empty() { "members" } else { &field.name }.to_string();
                fields.push(Field {
                    name,
                    shape: self.shape(field.ty, field.pos)?,
                    offset: start + slot.offset,
                    size,
                    align,
                });
            }
        }
        Ok(())
    }
}
