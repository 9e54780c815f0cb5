//! Lambdas: a class with a field for each capture, and a call operator.

use std::rc::Rc;

use super::{Category, Init, Value};
use crate::front::ast::{self, CaptureMode, ReferenceKind};
use crate::front::token::{Pos, Symbol};
use crate::sema::Sema;
use crate::sema::body::Local;
use crate::sema::classes::{ClassId, Field};
use crate::sema::error::{Result, invalid};
use crate::sema::functions::{Decl, InstanceId, Origin};
use crate::sema::names::{Entity, ScopeId};
use crate::sema::types::{Signature, Ty, TypeKind};

pub(in crate::sema) struct Closure {
    pub syntax: Rc<ast::Lambda>,
    captures: Vec<Capture>,
    /// The function around it may call host functions, and so may it.
    pub may_call_host_functions: bool,
}

struct Capture {
    name: Symbol,
    /// One, or one for each element of a pack.
    fields: Vec<Pos>,
    /// The variable that each field is made from, unless the capture has an initialiser.
    variables: Vec<Rc<Local>>,
    is_pack: bool,
}

/// A closure's fields, and what each starts as.
struct Captured {
    first: Pos,
    captures: Vec<Capture>,
    fields: Vec<Field>,
    values: Vec<Value>,
}

impl Sema<'_> {
    pub(super) fn lambda(
        &mut self,
        syntax: &Rc<ast::Lambda>,
        pos: Pos,
        scope: ScopeId,
    ) -> Result<Value> {
        let mut captured =
            Captured { first: pos, captures: Vec::new(), fields: Vec::new(), values: Vec::new() };
        for capture in syntax.captures.iter().cloned().chain(self.default_captures(syntax, scope)?)
        {
            if captured.captures.iter().all(|earlier| earlier.name != capture.name) {
                self.capture(&capture, scope, &mut captured)?;
            }
        }
        let Captured { captures, fields, values, .. } = captured;
        let class = self.declare_class("".into(), pos, scope, None);
        let inside = self.define_closure(class, fields.clone());
        let closure = Closure {
            syntax: syntax.clone(),
            captures,
            may_call_host_functions: self.body.may_call_host_functions(),
        };
        let mut operator =
            Decl::member("operator()".into(), pos, class, inside, Origin::Lambda(closure.into()));
        operator.template = syntax.template.clone();
        operator.flags.is_consteval = syntax.is_consteval;
        let operator = self.decls.add(operator);
        self.classes[class].call_operator = Some(operator);
        self.bind(inside, &"operator()".into(), Entity::Functions([operator].into()));

        let ty = self.class_type(class);
        self.build_in_place(ty, pos, |sema, object, out| {
            for (field, value) in fields.iter().zip(values) {
                let slot = sema.field_storage(object.clone(), class, field.pos)?;
                sema.store(slot, value, out)?;
            }
            Ok(())
        })
    }

    fn capture(
        &mut self,
        capture: &ast::Capture,
        scope: ScopeId,
        captured: &mut Captured,
    ) -> Result<()> {
        let pos = capture.pos;
        let (entities, is_pack) = match self.bound_in_chain(scope, &capture.name) {
            _ if let Some(value) = &capture.initializer => {
                (Vec::new(), matches!(value.kind, ast::ExprKind::Expansion(..)))
            }
            Some(Entity::Pack(elements, None)) => (elements.to_vec(), true),
            Some(entity) => (vec![entity.element()], false),
            None => {
                return invalid(
                    pos,
                    format!("`{}` is not a variable that can be captured", capture.name),
                );
            }
        };
        let mut sources = Vec::new();
        for operand in self.operands(capture.initializer.as_slice(), scope)? {
            sources.push(self.operand_value(operand)?);
        }
        let mut variables = Vec::new();
        for entity in entities {
            let Entity::Local(local) = entity else {
                return invalid(pos, format!("`{}` cannot be captured", capture.name));
            };
            let value = self.local_value(&local, pos)?;
            sources.push(if &*capture.name == "this" {
                self.builtin_unary("*", value, false, pos)?
            } else {
                value
            });
            variables.push(local);
        }
        let mut fields = Vec::new();
        for source in sources {
            let ty = match capture.mode {
                CaptureMode::Reference if source.category == Category::Lvalue => {
                    self.reference_to(source.ty, ReferenceKind::Lvalue)
                }
                _ if capture.initializer.is_some() || self.signature_of(source.ty).is_some() => {
                    self.decayed(source.ty)
                }
                _ => source.ty,
            };
            // A field is known by a position, which need only be its own.
            let field = Pos(captured.first.0 + captured.fields.len() as u32);
            let name = if &*capture.name == "this" { "outer".into() } else { capture.name.clone() };
            captured.values.push(self.initialize(ty, Init::Direct(vec![source.into()]), pos)?);
            captured.fields.push(Field::new(name, field, ty));
            fields.push(field);
        }
        captured.captures.push(Capture { name: capture.name.clone(), fields, variables, is_pack });
        Ok(())
    }

    /// Makes the captured names mean the closure's fields.
    pub(in crate::sema) fn bind_captures(
        &mut self,
        closure: &Closure,
        object: &Value,
        class: ClassId,
        scope: ScopeId,
    ) -> Result<()> {
        for capture in &closure.captures {
            let mut entities = Vec::new();
            for (index, &field) in capture.fields.iter().enumerate() {
                let mut value = self.field_value(object.clone(), class, field)?;
                let variable = capture.variables.get(index).filter(|_| &*capture.name != "this");
                let constant = variable.and_then(|it| it.constant.clone());
                if &*capture.name == "this" {
                    value = Value { declared: None, ..self.address_of(value)? };
                } else if let Some(constant) = constant.clone().filter(|_| self.is_scalar(value.ty))
                {
                    value.constant_place =
                        Some(std::mem::replace(&mut value.code, constant).into());
                }
                let declared = variable.map(|it| it.ty).or(value.declared).unwrap_or(value.ty);
                let local = Local::alias(&self.body, declared, value, constant);
                entities.push(Entity::Local(Rc::new(local)));
            }
            let entity = if capture.is_pack {
                Entity::Pack(entities.into(), None)
            } else {
                entities.remove(0)
            };
            self.bind(scope, &capture.name, entity);
        }
        Ok(())
    }

    /// The function that a lambda without captures becomes as a pointer of type `to`.
    pub(in crate::sema) fn lambda_as_function(
        &mut self,
        from: Ty,
        to: Ty,
    ) -> Result<Option<InstanceId>> {
        let operator = self.class_of(from).and_then(|class| self.classes[class].call_operator);
        let (Some(operator), Some(wanted)) =
            (operator, self.pointee(to).and_then(|ty| self.signature_of(ty)))
        else {
            return Ok(None);
        };
        let Origin::Lambda(closure) = &self.decls[operator].origin else { return Ok(None) };
        if !closure.syntax.has_no_captures() {
            return Ok(None);
        }
        let qualifiers =
            ast::Qualifiers { is_const: !closure.syntax.is_mutable, is_volatile: false };
        let method =
            self.intern(TypeKind::Function(Rc::new(Signature { qualifiers, ..(*wanted).clone() })));
        let Some(instance) = self.instance_of_type(operator, &[], method)? else { return Ok(None) };
        let result = self.result_of(instance, self.decls[operator].pos)?;
        Ok((result == wanted.result).then_some(instance))
    }

    /// The pointer that a closure converts to, if it captures nothing and is not generic.
    pub(super) fn lambda_pointer_type(&mut self, class: ClassId) -> Result<Option<Ty>> {
        let Some(operator) = self.classes[class].call_operator else { return Ok(None) };
        let Origin::Lambda(closure) = &self.decls[operator].origin else { return Ok(None) };
        if self.decls[operator].is_template() || !closure.syntax.has_no_captures() {
            return Ok(None);
        }
        let instance = self.plain_instance(operator)?;
        let method = self.function_type_of(instance, self.decls[operator].pos)?;
        Ok(self.signature_of(method).map(|method| {
            let plain = Signature { qualifiers: ast::Qualifiers::default(), ..(*method).clone() };
            let function = self.intern(TypeKind::Function(Rc::new(plain)));
            self.pointer_to(function)
        }))
    }
}
