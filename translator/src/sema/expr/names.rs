//! What a name, `this` or a member access means as an expression.

use super::{Category, Operand, Value};
use crate::front::ast::{self, ExprKind, ReferenceKind, Word};
use crate::front::item::{CONSTRUCTOR, CONVERSION, DESTRUCTOR};
use crate::front::token::Pos;
use crate::ir;
use crate::sema::Sema;
use crate::sema::body::{Local, Mentioned};
use crate::sema::classes::ClassId;
use crate::sema::error::{Result, dependent, invalid};
use crate::sema::functions::{InstanceId, OverloadSet};
use crate::sema::names::{Entity, LookupKind, Resolved, ScopeId};
use crate::sema::templates::Arg;
use crate::sema::types::{Ty, TypeKind};

fn last_segment(name: &ast::Name) -> &ast::Segment {
    &name.segments[name.segments.len() - 1]
}

impl Sema<'_> {
    pub(super) fn name_operand(&mut self, name: &ast::Name, scope: ScopeId) -> Result<Operand> {
        let segment = last_segment(name);
        if let (Word::Plain(word), Some(function)) = (&segment.word, self.body.instance()) {
            let text = match &**word {
                "__func__" | "__FUNCTION__" => Some(self.plain_name(function)),
                "__PRETTY_FUNCTION__"
                    if [CONSTRUCTOR, CONVERSION, DESTRUCTOR]
                        .contains(&&*self.decl_of(function).name) =>
                {
                    Some(self.spell_instance(function))
                }
                "__PRETTY_FUNCTION__" => {
                    let result = self.declared_result(function)?;
                    Some(format!("{} {}", self.spell(result), self.spell_instance(function)))
                }
                _ => None,
            };
            if let Some(text) = text {
                return Ok(self.string_value(text.as_bytes(), segment.pos).into());
            }
        }
        let resolved = self.resolve_name(name, scope, LookupKind::Anything)?;
        self.entity_operand(resolved, name, None, scope)
    }

    /// `object` is what stands before a `.` or `->`.
    pub(super) fn entity_operand(
        &mut self,
        resolved: Resolved,
        name: &ast::Name,
        object: Option<Value>,
        scope: ScopeId,
    ) -> Result<Operand> {
        let (segment, is_qualified) = (last_segment(name), name.segments.len() > 1);
        let (pos, naming) = (segment.pos, resolved.naming_class.filter(|_| is_qualified));
        if let (Some(class), Entity::Field(..), Word::Plain(word)) =
            (resolved.naming_class, &resolved.entity, &segment.word)
        {
            self.check_member_access(class, word, !is_qualified, pos, scope)?;
        }
        let constant_name = self.constant_name(&resolved.entity, name);
        let value = match resolved.entity {
            Entity::Functions(decls) => {
                let mut decls = decls.to_vec();
                let object = match self.decls[decls[0]].class {
                    Some(class) => self.object_for(object, class, naming, pos, scope)?,
                    None => None,
                };
                let name = self.decls[decls[0]].name.clone();
                if let (Word::Conversion(ty), Some(class)) =
                    (&segment.word, object.as_ref().and_then(|it| self.class_of(it.ty)))
                {
                    decls = self.conversions_named(class, ty, scope)?;
                }
                let explicit = segment
                    .arguments
                    .as_ref()
                    .map(|syntax| self.explicit_arguments(syntax, pos, scope))
                    .transpose()?;
                return Ok(Operand::Functions(Box::new(OverloadSet {
                    pos,
                    name,
                    decls,
                    explicit,
                    object,
                    naming_class: resolved.naming_class,
                    is_qualified,
                    is_address: false,
                })));
            }
            Entity::Field(class, field) => {
                let object = match self.object_for(object, class, naming, pos, scope)? {
                    Some(object) => object,
                    None if self.body.is_unevaluated => {
                        let ty = self.class_type(class);
                        self.placeholder(ty, pos).with_category(Category::Lvalue)
                    }
                    None => {
                        return invalid(
                            pos,
                            format!("`{}` needs an object", self.unit.tokens[pos].text),
                        );
                    }
                };
                return Ok(self.field_value(object, class, field)?.at(pos).into());
            }
            Entity::Local(local) => {
                let mut value = self.local_value(&local, pos)?;
                value.ty.cv.is_const |= self.body.is_unevaluated
                    && local.is_automatic()
                    && self.would_be_const_copy(&self.unit.tokens[pos].text, scope);
                value
            }
            Entity::Variable(variable) => self.variable_value(variable, pos)?,
            Entity::Constant(value, ty) => self.constant_value(value, ty, pos),
            Entity::Enumerator(id, index) => match self.enumerator(id, index)? {
                Arg::Value(value, ty) => self.int_value(value, ty, pos),
                _ => return dependent(pos),
            },
            Entity::ValueParam(_) => return dependent(pos),
            _ => return invalid(pos, format!("`{}` is not a value", self.unit.tokens[pos].text)),
        };
        let (value, mut effects) = (self.written_name(value, constant_name), Vec::new());
        if let Some(object) = object {
            self.discard(object, &mut effects)?;
        }
        Ok(self.value_after(effects, value).into())
    }

    pub(in crate::sema) fn explicit_arguments(
        &mut self,
        syntax: &[ast::Argument],
        pos: Pos,
        scope: ScopeId,
    ) -> Result<Vec<Arg>> {
        let arguments = self.resolve_arguments(syntax, scope)?;
        if arguments.iter().any(|argument| self.is_dependent_argument(argument)) {
            dependent(pos)
        } else {
            Ok(arguments)
        }
    }

    /// The functions that `operator T` may mean.
    fn conversions_named(
        &mut self,
        class: ClassId,
        ty: &ast::Type,
        scope: ScopeId,
    ) -> Result<Vec<crate::sema::functions::DeclId>> {
        let (wanted, mut found) = (self.concrete_type(ty, scope)?, Vec::new());
        for decl in self.conversion_functions(class)? {
            if !self.decls[decl].is_template() {
                let instance = self.plain_instance(decl)?;
                found.extend((self.declared_result(instance)? == wanted).then_some(decl));
            }
        }
        Ok(found)
    }

    /// The object of a member: the one given or else `*this`, as the class that qualifies the name.
    fn object_for(
        &mut self,
        given: Option<Value>,
        owner: ClassId,
        naming: Option<ClassId>,
        pos: Pos,
        scope: ScopeId,
    ) -> Result<Option<Value>> {
        let object = match (given, self.bound_in_chain(scope, "this")) {
            (Some(object), _) => object,
            (None, Some(Entity::Local(this))) => {
                let mut owner = owner;
                while let Some((outer, _)) = self.anonymous_within(owner) {
                    owner = outer;
                }
                let (own, owner) =
                    (self.pointee(this.ty).unwrap_or(Ty::VOID), self.class_type(owner));
                if self.distance_to_base(own, owner)?.is_none() || !self.can_reach(&this) {
                    return Ok(None);
                }
                let pointer = self.local_value(&this, pos)?;
                self.pointee_value(pointer.code, own, Category::Lvalue)
            }
            _ => return Ok(None),
        };
        match (naming, self.class_of(object.ty)) {
            (Some(naming), Some(own)) if self.base_path(own, naming)?.is_some() => {
                self.as_class(object, naming).map(Some)
            }
            _ => Ok(Some(object)),
        }
    }

    pub(super) fn this_pointer(&mut self, pos: Pos, scope: ScopeId) -> Result<Value> {
        match self.bound_in_chain(scope, "this") {
            Some(Entity::Local(this)) => self.local_value(&this, pos),
            _ => invalid(pos, "there is no `this` here"),
        }
    }

    fn can_reach(&self, local: &Local) -> bool {
        self.body.is_scratch() || self.body.owns(local)
    }

    pub(in crate::sema) fn local_value(&mut self, local: &Local, pos: Pos) -> Result<Value> {
        if self.is_dependent(local.ty) {
            return dependent(pos);
        }
        let ty = local.value.as_ref().map_or(self.without_reference(local.ty), |value| value.ty);
        let value = match (&local.value, &local.constant) {
            (Some(value), _) if self.body.owns(local) => value.clone(),
            (_, constant)
                if self.body.is_constant_expression()
                    && self.signature_of(ty).is_none()
                    && constant.iter().all(|_| self.reference(local.ty).is_none()) =>
            {
                self.stand_in_variable(Mentioned::Local(local), ty, constant.clone(), pos)
            }
            (_, Some(constant)) if self.is_scalar(ty) && !self.body.is_unevaluated => {
                Value::lvalue(ty, constant.clone())
            }
            (_, Some(constant)) if !self.is_scalar(ty) || self.body.is_unevaluated => self
                .materialize(Value::prvalue(ty, constant.clone()))?
                .with_category(Category::Lvalue),
            _ if self.body.is_scratch() => {
                let reference = self.reference_to(ty, ReferenceKind::Lvalue);
                self.placeholder(reference, pos)
            }
            _ => {
                return invalid(
                    pos,
                    format!(
                        "`{}` belongs to another function, and is not captured",
                        self.unit.tokens[pos].text
                    ),
                );
            }
        };
        Ok(Value { declared: Some(local.ty), ..value.at(pos) })
    }

    /// What stands before `.` or `->`, with every `->` followed.
    pub(in crate::sema) fn member_object(
        &mut self,
        object: &ast::Expr,
        is_arrow: bool,
        scope: ScopeId,
    ) -> Result<Value> {
        let mut value = self.value(object, scope)?;
        if !is_arrow {
            return Ok(value);
        }
        let mut seen = Vec::new();
        while self.class_of(value.ty).is_some() && !seen.contains(&value.ty) {
            seen.push(value.ty);
            value = self.call_method(value, "operator->", Vec::new(), object.pos)?;
        }
        self.builtin_unary("*", value, false, object.pos)
    }

    pub(super) fn member_operand(
        &mut self,
        object: &ast::Expr,
        is_arrow: bool,
        name: &ast::Name,
        scope: ScopeId,
    ) -> Result<Operand> {
        let (object, segment) = (self.member_object(object, is_arrow, scope)?, last_segment(name));
        let Some(class) = self.class_of(object.ty) else {
            return invalid(
                segment.pos,
                format!("a `{}` has no members", self.spell(object.ty.unqualified())),
            );
        };
        self.require_definition(class, segment.pos)?;
        let resolved = match segment.word {
            Word::Destructor => Resolved {
                align: None,
                entity: Entity::Functions([self.destructor(class)?].into()),
                naming_class: None,
            },
            _ => self.resolve_member_name(class, name, scope)?,
        };
        // One component of `threadIdx` and its kin is one call.
        if let (ir::ExprKind::Aggregate(parts), Entity::Field(_, field)) = (&object.code.kind, &resolved.entity)
            && parts.iter().all(|part| matches!(&part.kind, ir::ExprKind::Builtin(_, arguments) if arguments.is_empty()))
            && let Some((part, field)) = parts.iter().zip(self.fields(class)?.iter()).find(|(_, it)| it.pos == *field)
        {
            return Ok(Value { declared: Some(field.ty), ..Value::prvalue(field.ty, part.clone()) }.into());
        }
        self.entity_operand(resolved, name, Some(object), scope)
    }

    /// `&x`, which may also name a function or a member.
    pub(super) fn address_operand(
        &mut self,
        inner: &ast::Expr,
        pos: Pos,
        scope: ScopeId,
    ) -> Result<Operand> {
        if let ExprKind::Name(name) = &inner.kind
            && name.segments.len() > 1
            && let Entity::Field(class, field) =
                self.resolve_name(name, scope, LookupKind::Anything)?.entity
        {
            return self.field_pointer(class, field, pos).map(Operand::from);
        }
        match self.operand(inner, scope)? {
            Operand::Functions(set) => Ok(Operand::Functions(Box::new(OverloadSet {
                is_address: true,
                object: set.object.filter(|_| matches!(inner.kind, ExprKind::Member { .. })),
                ..*set
            }))),
            other => {
                let value = self.operand_value(other)?;
                Ok(self.unary("&", value, false, pos, scope)?.into())
            }
        }
    }

    /// The type of `f` or `&f`, once it is known which function that is.
    pub(in crate::sema) fn overload_set_type(
        &mut self,
        function: InstanceId,
        set: &OverloadSet,
    ) -> Result<Ty> {
        let member = self.function_type_of(function, set.pos)?;
        Ok(match self.decl_of(function).class.filter(|_| self.decl_of(function).has_object) {
            Some(class) => {
                let class = self.class_type(class);
                self.intern(TypeKind::MemberPointer { class, member })
            }
            None if set.is_address => self.pointer_to(member),
            None => member,
        })
    }

    pub(super) fn function_value(
        &mut self,
        function: InstanceId,
        set: &OverloadSet,
    ) -> Result<Value> {
        self.check_not_deleted(function, set.pos)?;
        self.check_function_access(set.naming_class, self.instances[function].decl, true, set.pos)?;
        let ty = self.overload_set_type(function, set)?;
        if self.member_pointer(ty).is_some() {
            return self.method_pointer(function, ty, set.pos);
        }
        let function_type = self.function_type_of(function, set.pos)?;
        let address = self.function_address(function, function_type, set.pos)?;
        let category = if set.is_address { Category::Prvalue } else { Category::Lvalue };
        let mut effects = Vec::new();
        if let Some(object) = set.object.clone() {
            self.discard(object, &mut effects)?;
        }
        Ok(Value::new(ty, category, self.int_code(address, Ty::SIZE, set.pos).after(effects)))
    }

    /// The function of a set that a pointer of this type can hold.
    pub(in crate::sema) fn function_for_target(
        &mut self,
        set: &OverloadSet,
        to: Ty,
    ) -> Result<Option<InstanceId>> {
        match *self.kind(to) {
            TypeKind::Pointer(function) | TypeKind::MemberPointer { member: function, .. } => {
                self.function_of_type(set, function)
            }
            _ => Ok(None),
        }
    }
}
