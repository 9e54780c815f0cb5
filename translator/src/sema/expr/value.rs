//! An analysed expression, and the small steps from one kind of value to another.

use crate::front::ast::{Qualifiers, ReferenceKind};
use crate::front::token::{Pos, Symbol};
use crate::ir::{self, ExprKind, StmtKind};
use crate::sema::Sema;
use crate::sema::classes::{BitField, Placement};
use crate::sema::constant;
use crate::sema::error::{Result, invalid};
use crate::sema::functions::OverloadSet;
use crate::sema::types::{Ty, TypeKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::sema) enum Category {
    Lvalue,
    Xvalue,
    Prvalue,
}

#[derive(Clone, Debug)]
pub(in crate::sema) struct Value {
    pub ty: Ty,
    pub category: Category,
    /// An lvalue's code need not be a place in the IR: C++ lets `a = b` and `c ? a : b` be
    /// lvalues. [`Sema::as_place`] rewrites those, and only when a place is needed.
    pub code: ir::Expr,
    /// The code is then the array of bytes that holds it.
    pub bit_field: Option<BitField>,
    /// It lies in a packed field, so it may not be aligned.
    pub is_packed: bool,
    /// The code builds an object in this temporary, for which its final place can be substituted.
    pub built_in: Option<ir::LocalId>,
    /// What `decltype` says of the name that it came from.
    pub declared: Option<Ty>,
    pub is_null_literal: bool,
    /// The place of a constant, whose code is its value. One without is copied to give it an address.
    pub constant_place: Option<Box<ir::Expr>>,
    /// The temporaries that a variable would keep alive, were this its initialiser: the one that
    /// it lies in, and those that its references and its `initializer_list`s are bound to.
    pub temporaries: Vec<ir::LocalId>,
    /// What it is promoted to, if it is the old value of a bit-field.
    pub promotion: Option<Ty>,
    /// The test and the arms of a `?:` that may mean a bit-field, which no place can stand for.
    pub choice: Option<Box<[Value; 3]>>,
    /// Where it lies, if it is being built or destroyed, or is a base of what is.
    pub placement: Option<Placement>,
}

/// An expression, or something that only becomes one when its target is known.
#[derive(Clone)]
pub(in crate::sema) enum Operand {
    Value(Value),
    Functions(Box<OverloadSet>),
    List(Pos, Vec<Operand>),
    Designated(Symbol, Box<Operand>),
}

impl Value {
    pub fn new(ty: Ty, category: Category, code: ir::Expr) -> Self {
        Self {
            ty,
            category,
            code,
            bit_field: None,
            is_packed: false,
            built_in: None,
            declared: None,
            is_null_literal: false,
            constant_place: None,
            temporaries: Vec::new(),
            promotion: None,
            choice: None,
            placement: None,
        }
    }

    pub fn prvalue(ty: Ty, code: ir::Expr) -> Self {
        Self::new(ty, Category::Prvalue, code)
    }

    pub fn lvalue(ty: Ty, code: ir::Expr) -> Self {
        Self::new(ty, Category::Lvalue, code)
    }

    pub fn pos(&self) -> Pos {
        self.code.pos
    }

    pub fn at(mut self, pos: Pos) -> Self {
        self.code.pos = pos;
        self
    }

    pub fn keeping(self, temporaries: Vec<ir::LocalId>) -> Self {
        Self { temporaries, ..self }
    }

    pub fn with_category(self, category: Category) -> Self {
        Self { category, ..self }
    }

    pub fn literal(&self) -> Option<i128> {
        match self.code.kind {
            ExprKind::Int(value) => Some(value),
            _ => None,
        }
    }
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl Operand {
    pub fn pos(&self) -> Pos {
        match self {
            Self::Value(value) => value.pos(),
            Self::Functions(set) => set.pos,
            Self::List(pos, _) => *pos,
            Self::Designated(_, operand) => operand.pos(),
        }
    }

    pub fn ty(&self) -> Option<Ty> {
        match self {
            Self::Value(value) => Some(value.ty),
            _ => None,
        }
    }
}

/// Whether evaluating it twice, or not at all, would show.
pub(in crate::sema) fn has_effects(code: &ir::Expr) -> bool {
    use ExprKind::*;
    code.contains(&mut |it| {
        matches!(
            it.kind,
            Assign(..) | Compound(..) | Step { .. } | Call(..) | Builtin(..) | Sequence(..)
        )
    })
}

impl Sema<'_> {
    pub(in crate::sema) fn int_code(&mut self, value: i128, ty: Ty, pos: Pos) -> ir::Expr {
        let ty = self.ir_type(ty);
        ir::Expr::new(
            pos,
            ty,
            if self.module.pointer(ty).is_some() { ExprKind::Zero } else { ExprKind::Int(value) },
        )
    }

    pub(in crate::sema) fn int_value(&mut self, value: i128, ty: Ty, pos: Pos) -> Value {
        Value::prvalue(ty.unqualified(), self.int_code(value, ty, pos))
    }

    pub(in crate::sema) fn zero_code(&mut self, ty: Ty, pos: Pos) -> ir::Expr {
        let ty = self.ir_type(ty);
        constant::zero(&self.module, ty, pos)
    }

    pub(in crate::sema) fn void_value(&mut self, effects: ir::Block, pos: Pos) -> Value {
        Value::prvalue(Ty::VOID, self.zero_code(Ty::VOID, pos).after(effects))
    }

    /// A value of some type, as a function that returns the type would give, that is never read.
    pub(in crate::sema) fn placeholder(&mut self, ty: Ty, pos: Pos) -> Value {
        let code = ir::Expr::new(pos, self.ir_type(ty), ExprKind::Zero);
        self.returned_value(ty, code)
    }

    /// The value of a call or a cast that gives this type. A reference's code is its pointer.
    pub(in crate::sema) fn returned_value(&mut self, ty: Ty, code: ir::Expr) -> Value {
        match self.reference(ty) {
            Some((referent, ReferenceKind::Lvalue)) => {
                self.pointee_value(code, referent, Category::Lvalue)
            }
            Some((referent, ReferenceKind::Rvalue)) => {
                self.pointee_value(code, referent, Category::Xvalue)
            }
            None if self.class_of(ty).is_some() => Value::prvalue(ty, code),
            None => Value::prvalue(ty.unqualified(), code),
        }
    }

    pub(in crate::sema) fn type_with_category(&mut self, value: &Value) -> Ty {
        match value.category {
            Category::Lvalue => self.reference_to(value.ty, ReferenceKind::Lvalue),
            Category::Xvalue => self.reference_to(value.ty, ReferenceKind::Rvalue),
            Category::Prvalue => value.ty,
        }
    }

    pub(in crate::sema) fn pointee_value(
        &mut self,
        pointer: ir::Expr,
        pointee: Ty,
        category: Category,
    ) -> Value {
        if self.signature_of(pointee).is_some() {
            return Value::lvalue(pointee, pointer);
        }
        Value::new(pointee, category, self.dereference(pointer))
    }

    pub(in crate::sema) fn dereference(&mut self, pointer: ir::Expr) -> ir::Expr {
        let Some(target) = self.module.pointer(pointer.ty) else { return pointer };
        match pointer.kind {
            ExprKind::AddressOf(place) if place.ty == target.pointee && !target.is_volatile => {
                *place
            }
            _ => pointer.deref(target.pointee),
        }
    }

    /// The address of the object that some code stands for.
    pub(in crate::sema) fn address_of_place(&mut self, code: ir::Expr, cv: Qualifiers) -> ir::Expr {
        let Qualifiers { is_const, is_volatile } = cv;
        let pointer =
            ir::PointerType { pointee: code.ty, space: ir::Space::Unknown, is_const, is_volatile };
        let ty = self.module.types.intern(ir::Type::Pointer(pointer));
        let place = self.as_place(code);
        match place.kind {
            ExprKind::Deref(pointer) => self.ir_cast(*pointer, ty, true),
            _ => place.address(ty),
        }
    }

    /// A pointer to a value, which is first put in a temporary if it has no address.
    pub(in crate::sema) fn address_of(&mut self, value: Value) -> Result<Value> {
        let ty = self.pointer_to(value.ty);
        if value.bit_field.is_some() {
            return invalid(value.pos(), "a bit-field has no address");
        }
        if self.signature_of(value.ty).is_some() {
            return Ok(Value::prvalue(ty, value.code));
        }
        let (value, target) = (self.materialize(value)?, self.ir_type(ty));
        let address = self.address_of_place(value.code, value.ty.cv);
        Ok(Value::prvalue(ty, self.ir_cast(address, target, true)))
    }

    /// Rewrites the code of an lvalue or an xvalue as a place.
    pub(in crate::sema) fn as_place(&mut self, mut code: ir::Expr) -> ir::Expr {
        if code.is_place() || self.body.is_unevaluated {
            return code;
        }
        let (ty, cv) = (code.ty, Qualifiers::default());
        let pointer = match &mut code.kind {
            ExprKind::Sequence(effects, last) => {
                self.address_of_place(last.take(), cv).after(std::mem::take(effects))
            }
            ExprKind::Conditional(condition, then, otherwise) => condition.take().select(
                self.address_of_place(then.take(), cv),
                self.address_of_place(otherwise.take(), cv),
            ),
            ExprKind::Assign(place, _)
            | ExprKind::Compound(_, place, _)
            | ExprKind::Step { place, .. } => {
                let mut effects = Vec::new();
                **place = self.stabilize(place.take(), &mut effects);
                let address = self.address_of_place((**place).clone(), cv);
                effects.push(code.statement());
                address.after(effects)
            }
            _ => {
                let (declaration, copy) = self.body.locals.declare("temporary", code);
                self.address_of_place(copy, cv).after(vec![declaration])
            }
        };
        pointer.deref(ty)
    }

    /// Evaluates a place once, so that it can be mentioned many times.
    pub(in crate::sema) fn stabilize(&mut self, code: ir::Expr, out: &mut ir::Block) -> ir::Expr {
        let place = self.as_place(code);
        if !has_effects(&place) {
            return place;
        }
        let address = self.address_of_place(place, Qualifiers::default());
        let pointer = self.save_in_local("place", address, out);
        self.dereference(pointer)
    }

    /// Evaluates a value now, and gives the variable that keeps it.
    pub(in crate::sema) fn save_in_local(
        &mut self,
        name: &str,
        code: ir::Expr,
        out: &mut ir::Block,
    ) -> ir::Expr {
        let code = self.hoist_effects(code, out);
        let (declaration, local) = self.body.locals.declare(name, code);
        out.push(declaration);
        local
    }

    /// Moves the statements that come first in an expression out of it.
    pub(in crate::sema) fn hoist_effects(&self, code: ir::Expr, out: &mut ir::Block) -> ir::Expr {
        match code.kind {
            ExprKind::Sequence(effects, last) => {
                out.extend(effects);
                self.hoist_effects(*last, out)
            }
            _ => code,
        }
    }

    /// Evaluates some code for its effects alone.
    pub(in crate::sema) fn emit(&self, code: ir::Expr, out: &mut ir::Block) {
        match self.hoist_effects(code, out) {
            ir::Expr {
                kind:
                    ExprKind::Cast { value: inner, .. }
                    | ExprKind::Deref(inner)
                    | ExprKind::AddressOf(inner),
                ..
            } => {
                self.emit(*inner, out);
            }
            code if has_effects(&code) => out.push(ir::Stmt::new(code.pos, StmtKind::Expr(code))),
            _ => {}
        }
    }

    pub(in crate::sema) fn discard(&mut self, value: Value, out: &mut ir::Block) -> Result<()> {
        let needs_destructor = value.built_in.is_some() && !self.body.is_unevaluated;
        let value = if needs_destructor { self.materialize(value)? } else { value };
        self.emit(value.code, out);
        Ok(())
    }

    /// Reads a value that is no class: an array or a function becomes a pointer.
    pub(in crate::sema) fn rvalue(&mut self, value: Value) -> Result<Value> {
        let pos = value.pos();
        match *self.kind(value.ty) {
            TypeKind::Class(_) => Ok(value),
            TypeKind::Function(_) => self.address_of(value),
            TypeKind::Array(..) => {
                let first = self.int_code(0, Ty::INT, pos);
                let element = self.element_value(value, first)?;
                self.address_of(element)
            }
            _ if value.bit_field.is_some() => self.read_bit_field(value),
            _ => Ok(Value {
                is_null_literal: value.is_null_literal,
                ..Value::prvalue(value.ty.unqualified(), value.code)
            }),
        }
    }

    pub(in crate::sema) fn element_value(
        &mut self,
        array: Value,
        index: ir::Expr,
    ) -> Result<Value> {
        let element = self.array(array.ty).map_or(array.ty, |(element, _)| element);
        let array = self.materialize(array)?;
        let (place, ty) = (self.as_place(array.code), self.ir_type(element));
        Ok(Value::new(element, array.category, place.index(ty, index)).keeping(array.temporaries))
    }

    /// Converts between scalars of the IR. A literal stays a literal.
    pub(in crate::sema) fn ir_cast(
        &mut self,
        value: ir::Expr,
        to: ir::TypeId,
        is_implicit: bool,
    ) -> ir::Expr {
        let pos = value.pos;
        if value.ty == to {
            return value;
        }
        match constant::fold_cast(&self.module, &value, to) {
            Some(kind) => ir::Expr { ty: to, kind, ..value },
            None => ir::Expr::new(pos, to, ExprKind::Cast { value: value.into(), is_implicit }),
        }
    }

    /// Converts a scalar prvalue to another scalar type.
    pub(in crate::sema) fn cast_scalar(
        &mut self,
        value: Value,
        to: Ty,
        is_implicit: bool,
    ) -> Value {
        let target = self.ir_type(to);
        Value::prvalue(to.unqualified(), self.ir_cast(value.code, target, is_implicit))
    }

    /// An operand's type, for a message.
    pub(in crate::sema) fn describe(&self, operand: &Operand) -> String {
        match operand {
            Operand::Value(value) => self.spell(value.ty),
            Operand::Functions(set) => format!("the function {}", set.name),
            Operand::List(..) | Operand::Designated(..) => "{...}".to_string(),
        }
    }
}
