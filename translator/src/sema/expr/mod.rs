//! Expressions: from syntax to typed IR, with every implicit step written out.

mod aggregates;
mod bit_fields;
mod calls;
mod captures;
mod casts;
mod comparisons;
mod compiler_builtins;
mod conditional;
mod convert;
pub(super) mod delete;
mod initialize;
mod lambdas;
pub(super) mod launches;
mod member_pointers;
mod names;
mod narrowing;
mod new;
mod objects;
mod operators;
mod overloaded_operators;
mod sequencing;
mod value;

pub(super) use comparisons::ORDERINGS;
pub(super) use initialize::Init;
pub(super) use lambdas::Closure;
pub(super) use objects::local_of;
pub(super) use value::{Category, Operand, Value, has_effects};

use super::Sema;
use super::classes::Requirement;
use super::error::{Result, dependent, invalid, unsupported};
use super::names::{Entity, ScopeId};
use super::types::{CONST, Ty};
use crate::front::ast::{self, ExprKind};
use crate::front::token::TokenKind;
use crate::front::token::{Pos, Span, Symbol};
use crate::ir;

impl Sema<'_> {
    pub(super) fn operand_at(&mut self, span: Span, scope: ScopeId) -> Result<Operand> {
        let expr = self.parse_expression(span, scope)?;
        self.operand(&expr, scope)
    }

    pub(super) fn value(&mut self, expr: &ast::Expr, scope: ScopeId) -> Result<Value> {
        let operand = self.operand(expr, scope)?;
        self.operand_value(operand)
    }

    /// An operand that has no target to take its meaning from.
    pub(super) fn operand_value(&mut self, operand: Operand) -> Result<Value> {
        match operand {
            Operand::Value(value) => Ok(value),
            Operand::Functions(set) => match self.only_function(&set)? {
                Some(function) => self.function_value(function, &set),
                None => {
                    invalid(set.pos, format!("it is not clear which `{}` this means", set.name))
                }
            },
            other => invalid(other.pos(), "expected an expression, found a list"),
        }
    }

    /// The operands of a call or a list, with packs expanded.
    pub(super) fn operands(&mut self, exprs: &[ast::Expr], scope: ScopeId) -> Result<Vec<Operand>> {
        let mut operands = Vec::new();
        for expr in exprs {
            match &expr.kind {
                ExprKind::Expansion(pattern, names) => {
                    for inner in self.expansion_scopes(names, expr.pos, scope)? {
                        operands.push(self.operand(pattern, inner)?);
                    }
                }
                _ => operands.push(self.operand(expr, scope)?),
            }
        }
        Ok(operands)
    }

    pub(super) fn operand(&mut self, expr: &ast::Expr, scope: ScopeId) -> Result<Operand> {
        let pos = expr.pos;
        let operand = match &expr.kind {
            ExprKind::Name(name) => self.name_operand(name, scope)?,
            ExprKind::Parenthesized(inner) => self.operand(inner, scope)?,
            ExprKind::Member { object, is_arrow, name } => {
                self.member_operand(object, *is_arrow, name, scope)?
            }
            ExprKind::List(elements) => Operand::List(pos, self.operands(elements, scope)?),
            ExprKind::Designated(name, value) => {
                Operand::Designated(name.clone(), self.operand(value, scope)?.into())
            }
            ExprKind::Prefix("&", inner) => self.address_operand(inner, pos, scope)?,
            _ => self.plain_value(expr, scope)?.into(),
        };
        match operand.ty() {
            Some(ty) if self.is_dependent(ty) => dependent(pos),
            Some(ty) if !self.body.is_unevaluated => {
                self.check_supported(ty, pos).map(|()| operand)
            }
            _ => Ok(operand),
        }
    }

    fn plain_value(&mut self, expr: &ast::Expr, scope: ScopeId) -> Result<Value> {
        let pos = expr.pos;
        match &expr.kind {
            ExprKind::Integer(..) | ExprKind::String(_)
                if self.unit.tokens[pos].text.starts_with("u8") && self.is_cxx20() =>
            {
                unsupported(pos, "`char8_t`")
            }
            ExprKind::Integer(value, fundamental) => {
                let ty = self.fundamental(*fundamental);
                let value = ty.integer().map_or(*value, |int| super::constant::wrap(*value, int));
                let has_user_suffix = self.unit.tokens[pos].kind == TokenKind::Number
                    && self.unit.tokens[pos].text.contains('_');
                let is_null_literal =
                    value == 0 && !has_user_suffix && self.promoted(ty) == Some(ty);
                let value = Value { is_null_literal, ..self.int_value(value, ty, pos) };
                Ok(self.written_literal(value))
            }
            ExprKind::Floating(value, fundamental) => {
                let value = self.float_value(*value, Ty::of(*fundamental), pos);
                Ok(self.written_literal(value))
            }
            ExprKind::String(bytes) => Ok(self.string_value(bytes, pos)),
            ExprKind::Nullptr => Ok(self.placeholder(Ty::NULLPTR, pos)),
            ExprKind::This => self.this_pointer(pos, scope),
            ExprKind::Prefix(op @ ("__real__" | "__imag__"), inner) => {
                let number = self.value(inner, scope)?;
                self.complex_part(op, number)
            }
            ExprKind::Prefix(op, inner) | ExprKind::Postfix(op, inner) => {
                let operand = self.value(inner, scope)?;
                self.unary(op, operand, matches!(expr.kind, ExprKind::Postfix(..)), pos, scope)
            }
            ExprKind::Binary("?:", first, otherwise) => self.first_or(first, otherwise, scope),
            ExprKind::Binary(op, left, right) => {
                let left = self.operand(left, scope)?;
                self.binary_with(op, left, |sema| sema.operand(right, scope), pos, scope)
            }
            ExprKind::Subscript(base, index) => {
                let (base, index) = (self.operand(base, scope)?, self.operand(index, scope)?);
                self.binary("[]", base, index, pos, scope)
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.conditional(condition, then, otherwise, scope)
            }
            ExprKind::Call(callee, arguments) => {
                self.instantiating_from(pos, scope, |sema| sema.call(callee, arguments, scope))
            }
            ExprKind::Cast(kind, ty, operand) => {
                let (to, operand) = (self.concrete_type(ty, scope)?, self.operand(operand, scope)?);
                self.explicit_cast(*kind, to, operand, pos)
            }
            ExprKind::Construct(ty, initializer) => {
                let init = self.init_of(Some(initializer), scope)?;
                let to = self.deduced_type(ty, &init, scope)?;
                self.functional_cast(to, init, pos)
            }
            ExprKind::Fold { operator, pattern, names, initial, is_left } => {
                let mut terms: Vec<_> = self
                    .expansion_scopes(names, pos, scope)?
                    .into_iter()
                    .map(|inner| (&**pattern, inner))
                    .collect();
                if let Some(initial) = initial {
                    terms.insert(if *is_left { 0 } else { terms.len() }, (initial, scope));
                }
                self.fold(operator, &terms, *is_left, pos, scope)
            }
            ExprKind::SizeOf(argument) | ExprKind::AlignOf(argument) => {
                let ty = self.type_of_argument(argument, scope)?;
                self.check_already_defined(self.without_reference(ty), pos)?;
                let (size, mut align) = self.size_and_align(self.without_reference(ty), pos)?;
                if matches!(expr.kind, ExprKind::AlignOf(_)) {
                    let mut declared = self.argument_alignment(argument, scope)?;
                    if let (None, ast::Argument::Expr(object)) = (declared, &**argument) {
                        declared = self.declared_alignment(object, scope)?;
                    }
                    align = declared.unwrap_or(align);
                }
                Ok(self.int_value(
                    if matches!(expr.kind, ExprKind::SizeOf(_)) { size } else { align }.into(),
                    Ty::SIZE,
                    pos,
                ))
            }
            ExprKind::SizeOfPack(name) => self.pack_length(name, pos, scope),
            ExprKind::Noexcept(inner) => {
                let holds =
                    self.calls_meet(Requirement::Nothrow, |sema| sema.operand(inner, scope))?;
                Ok(self.int_value(holds.into(), Ty::BOOL, pos))
            }
            ExprKind::Trait(name, arguments) => self.trait_value(name, arguments, pos, scope),
            ExprKind::OffsetOf(ty, member) => self.offset_of(ty, member, scope),
            ExprKind::New { placement, ty, initializer } => {
                self.new_expression(placement, ty, initializer.as_deref(), pos, scope)
            }
            ExprKind::Launch { kernel, configuration, arguments } => {
                self.launch_expression(kernel, configuration, arguments, scope)
            }
            ExprKind::Delete { is_array, pointer } => {
                self.delete_expression(pointer, *is_array, pos, scope)
            }
            ExprKind::Lambda(lambda) => self.lambda(lambda, pos, scope),
            ExprKind::Requires(signature, requirements) => {
                let holds = self.meets_requirements(signature, requirements, scope)?;
                Ok(self.int_value(holds.into(), Ty::BOOL, pos))
            }
            ExprKind::Statements(block) => self.statement_expression(*block, scope),
            // The standard library throws where a precondition fails, and a kernel can only stop.
            ExprKind::Unsupported(ast::THROW) if self.is_library(pos) => {
                self.call_header_function("__builtin_trap", Vec::new(), pos)
            }
            ExprKind::Unsupported(what) => unsupported(pos, what),
            _ => invalid(pos, "a pack cannot be expanded here"),
        }
    }

    pub(super) fn float_value(&mut self, value: f64, ty: Ty, pos: Pos) -> Value {
        Value::prvalue(ty, ir::Expr::new(pos, self.ir_type(ty), ir::ExprKind::Float(value)))
    }

    fn string_value(&mut self, bytes: &[u8], pos: Pos) -> Value {
        let ty = self.array_of(
            self.fundamental(ast::Fundamental::Char).with(CONST),
            Some(bytes.len() as u64 + 1),
        );
        Value::lvalue(
            ty,
            ir::Expr::new(pos, self.ir_type(ty), ir::ExprKind::String(bytes.to_vec())),
        )
    }

    fn pack_length(&mut self, name: &Symbol, pos: Pos, scope: ScopeId) -> Result<Value> {
        match self.bound_in_chain(scope, name) {
            Some(Entity::Pack(elements, _)) => {
                Ok(self.int_value(elements.len() as i128, Ty::SIZE, pos))
            }
            Some(Entity::OpenPack(_)) => dependent(pos),
            _ => invalid(pos, format!("`{name}` is not a pack")),
        }
    }

    fn fold(
        &mut self,
        op: &str,
        terms: &[(&ast::Expr, ScopeId)],
        is_left: bool,
        pos: Pos,
        scope: ScopeId,
    ) -> Result<Value> {
        match (terms, op) {
            ([], "&&" | "||") => Ok(self.int_value((op == "&&").into(), Ty::BOOL, pos)),
            ([], ",") => Ok(self.void_value(Vec::new(), pos)),
            ([], _) => invalid(pos, format!("an empty pack cannot be folded over `{op}`")),
            (&[(only, inner)], _) => self.value(only, inner),
            _ => {
                let (left, right) = terms.split_at(if is_left { terms.len() - 1 } else { 1 });
                let left = self.fold(op, left, is_left, pos, scope)?;
                self.binary_with(
                    op,
                    left.into(),
                    |sema| sema.fold(op, right, is_left, pos, scope).map(Operand::from),
                    pos,
                    scope,
                )
            }
        }
    }
}
