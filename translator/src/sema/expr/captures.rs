//! What `[=]` and `[&]` capture: the variables around a lambda that its body may evaluate.
//!
//! The body of a generic lambda cannot be analysed until it is called, so this walks its syntax.
//! What the body declares is bound without a type, only so that it hides the names outside.

use std::rc::Rc;

use crate::front::ast::{
    self, CaptureMode, Expr, ExprKind, Initializer, LoopHead, Simple, Statement, StatementKind,
    TypeKind, Word,
};
use crate::front::item::ItemKind;
use crate::front::token::{Pos, Span, Symbol};
use crate::sema::Sema;
use crate::sema::body::Local;
use crate::sema::error::Result;
use crate::sema::functions::Origin;
use crate::sema::names::{Entity, LookupKind, ScopeId};
use crate::sema::types::Ty;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    /// Only its value is wanted, which a constant gives without being captured.
    Value,
    /// A reference or a pointer to it may be made.
    Object,
}

struct Walk<'s, 'u> {
    sema: &'s mut Sema<'u>,
    default: CaptureMode,
    /// What the innermost lambda's `return` does with its operand.
    returned: Use,
    has_this: bool,
    captures: Vec<ast::Capture>,
}

impl Sema<'_> {
    pub(super) fn default_captures(
        &mut self,
        lambda: &ast::Lambda,
        scope: ScopeId,
    ) -> Result<Vec<ast::Capture>> {
        let Some(default) = lambda.default_capture else { return Ok(Vec::new()) };
        let has_this = matches!(self.bound_in_chain(scope, "this"), Some(Entity::Local(this)) if self.body.owns(&this));
        let mut walk =
            Walk { sema: self, default, returned: Use::Value, has_this, captures: Vec::new() };
        walk.lambda_body(lambda, scope)?;
        walk.captures.sort_by_key(|capture| capture.pos);
        Ok(walk.captures)
    }

    /// Whether a variable that is only mentioned would be a constant copy, were it captured.
    pub(super) fn would_be_const_copy(&self, name: &str, scope: ScopeId) -> bool {
        let inner = self.chain(scope).take_while(|&scope| self.bound_here(scope, name).is_none());
        let mut operators =
            inner.filter_map(|scope| self.classes[self.class_at(scope)?].call_operator);
        operators.any(|operator| {
            matches!(&self.decls[operator].origin, Origin::Lambda(closure)
                if closure.syntax.default_capture == Some(CaptureMode::Copy) && !closure.syntax.is_mutable)
        })
    }
}

impl Walk<'_, '_> {
    fn lambda_body(&mut self, lambda: &ast::Lambda, outer: ScopeId) -> Result<()> {
        let scope = self.sema.child_scope(outer);
        self.sema.bind_placeholders(scope, &lambda.template);
        let initialized = lambda.captures.iter().filter(|it| it.initializer.is_some());
        let parameters = lambda.signature.parameters.iter().map(|it| &it.name);
        for name in initialized.map(|it| &it.name).chain(parameters) {
            self.declare(name, false, scope);
        }
        let tokens = &self.sema.unit.tokens;
        let mut result = lambda.signature.trailing_result.into_iter().flat_map(Span::positions);
        let may_refer = result.any(|pos| tokens[pos].keyword.is_none());
        let own = if may_refer { Use::Object } else { Use::Value };
        let outer = std::mem::replace(&mut self.returned, own);
        self.block(lambda.body, scope)?;
        self.returned = outer;
        Ok(())
    }

    fn declare(&mut self, name: &Symbol, is_type: bool, scope: ScopeId) {
        let entity = match is_type {
            true => Entity::Type(Ty::OPAQUE),
            false => Entity::Local(Rc::new(Local::unevaluated(Ty::OPAQUE))),
        };
        self.sema.bind(scope, name, entity);
    }

    fn block(&mut self, block: Span, outer: ScopeId) -> Result<()> {
        let (outline, scope) = (self.sema.outline(block)?, self.sema.child_scope(outer));
        outline.iter().try_for_each(|statement| self.statement(statement, scope))
    }

    fn statement(&mut self, statement: &Statement, outer: ScopeId) -> Result<()> {
        let (heads, bodies): ([Option<Span>; 3], Vec<&Statement>) = match &statement.kind {
            StatementKind::Simple(span) => return self.simple(*span, outer),
            StatementKind::Return(Some(span)) => return self.operand(*span, self.returned, outer),
            StatementKind::Block(inner) => {
                let scope = self.sema.child_scope(outer);
                return inner.iter().try_for_each(|it| self.statement(it, scope));
            }
            StatementKind::If { is_constexpr: true, init: None, condition, then, otherwise }
                if let Some(holds) = self.known_in_template(*condition, outer) =>
            {
                let taken = if holds { Some(then) } else { otherwise.as_ref() };
                ([None; 3], taken.map(AsRef::as_ref).into_iter().collect())
            }
            StatementKind::If { init, condition, then, otherwise, .. } => {
                let arms = [then].into_iter().chain(otherwise).map(AsRef::as_ref);
                ([*init, Some(*condition), None], arms.collect())
            }
            StatementKind::Switch { init, value, body } => {
                ([*init, Some(*value), None], vec![body])
            }
            StatementKind::Loop { head, body, .. } => match *head {
                LoopHead::For { init, condition, step } => ([init, condition, step], vec![body]),
                LoopHead::Range { init: Some(init), declaration, range } => {
                    ([Some(init), Some(range), Some(declaration)], vec![body])
                }
                LoopHead::Range { init: None, declaration, range } => {
                    self.operand(range, Use::Value, outer)?;
                    ([Some(declaration), None, None], vec![body])
                }
                LoopHead::While(test) | LoopHead::DoWhile(test) => {
                    ([Some(test), None, None], vec![body])
                }
            },
            _ => return Ok(()),
        };
        let scope = self.sema.child_scope(outer);
        heads.into_iter().flatten().try_for_each(|head| self.simple(head, scope))?;
        bodies.into_iter().try_for_each(|body| {
            let inner = self.sema.child_scope(scope);
            self.statement(body, inner)
        })
    }

    /// A template does not instantiate the arm that an `if constexpr` discards.
    fn known_in_template(&mut self, condition: Span, scope: ScopeId) -> Option<bool> {
        let expr = self
            .sema
            .guess_expression(condition, scope)
            .filter(|_| self.sema.is_templated(scope))?;
        self.sema.boolean_constant(&expr, scope).ok()
    }

    fn simple(&mut self, span: Span, scope: ScopeId) -> Result<()> {
        match self.sema.guess_simple(span, scope) {
            None => self.every_word(span, scope),
            Some(Simple::Expr(expr)) => self.expr(&expr, Use::Value, scope)?,
            Some(Simple::Item) => self.items(span, scope),
            Some(Simple::Asm(asm)) => {
                for (_, operand) in asm.outputs.iter().chain(&asm.inputs) {
                    self.expr(operand, Use::Value, scope)?;
                }
            }
            Some(Simple::Declaration { defined, declarators }) => {
                defined.into_iter().for_each(|defined| self.items(defined, scope));
                for declarator in &declarators {
                    let used = self.use_by(&declarator.ty, scope);
                    self.declare(&declarator.name, declarator.flags.is_typedef, scope);
                    self.initializer(declarator.initializer.as_ref(), used, scope)?;
                    declarator.bindings.iter().for_each(|name| self.declare(name, false, scope));
                }
            }
        }
        Ok(())
    }

    fn items(&mut self, span: Span, scope: ScopeId) {
        for item in self.sema.unit.items_in(span).unwrap_or_default() {
            let mut values = self.sema.anonymous_members(&item);
            match &item.kind {
                ItemKind::Enum(head) if !head.is_scoped => {
                    values.extend(head.enumerators.iter().flatten().map(|it| it.name.clone()));
                }
                ItemKind::Enum(_) | ItemKind::Class(_) | ItemKind::Alias { .. } => {}
                _ => continue,
            }
            self.declare(&item.name, true, scope);
            values.iter().for_each(|name| self.declare(name, false, scope));
        }
    }

    fn operand(&mut self, span: Span, used: Use, scope: ScopeId) -> Result<()> {
        match self.sema.guess_expression(span, scope) {
            Some(expr) => return self.expr(&expr, used, scope),
            None => self.every_word(span, scope),
        }
        Ok(())
    }

    /// For code that cannot be parsed until its types are known.
    fn every_word(&mut self, span: Span, scope: ScopeId) {
        let tokens = &self.sema.unit.tokens;
        for pos in span.positions() {
            match &*tokens[pos.previous()].text {
                _ if &*tokens[pos].text == "this" => self.capture_this(pos),
                "." | "->" => {}
                "::" => self.capture_this(pos),
                _ if tokens[pos].is_identifier() => {
                    self.word(&tokens[pos].text, pos, Use::Object, scope)
                }
                _ => {}
            }
        }
    }

    fn initializer(&mut self, init: Option<&Initializer>, used: Use, scope: ScopeId) -> Result<()> {
        match init {
            Some(Initializer::Equals(expr) | Initializer::Braces(expr)) => {
                self.expr(expr, used, scope)
            }
            Some(Initializer::Parentheses(exprs)) => self.exprs(exprs, used, scope),
            None => Ok(()),
        }
    }

    fn exprs(&mut self, exprs: &[Expr], used: Use, scope: ScopeId) -> Result<()> {
        exprs.iter().try_for_each(|expr| self.expr(expr, used, scope))
    }

    /// Types, and operands that are not evaluated, need no capture.
    fn expr(&mut self, expr: &Expr, used: Use, scope: ScopeId) -> Result<()> {
        match &expr.kind {
            ExprKind::This => self.capture_this(expr.pos),
            ExprKind::Name(name) => self.name(name, used, scope),
            ExprKind::Parenthesized(inner)
            | ExprKind::Designated(_, inner)
            | ExprKind::Expansion(inner, _) => self.expr(inner, used, scope)?,
            ExprKind::Prefix("&", inner) => self.expr(inner, Use::Object, scope)?,
            ExprKind::Prefix(_, inner)
            | ExprKind::Postfix(_, inner)
            | ExprKind::Member { object: inner, .. } => self.expr(inner, Use::Value, scope)?,
            ExprKind::Binary(_, left, right) | ExprKind::Subscript(left, right) => {
                let is_comma = matches!(expr.kind, ExprKind::Binary(",", ..));
                self.expr(left, Use::Value, scope)?;
                self.expr(right, if is_comma { used } else { Use::Value }, scope)?;
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.expr(condition, Use::Value, scope)?;
                self.expr(then, used, scope)?;
                self.expr(otherwise, used, scope)?;
            }
            ExprKind::Call(callee, arguments) => {
                self.expr(callee, Use::Value, scope)?;
                let used = self.use_by_callee(callee, scope);
                self.exprs(arguments, used, scope)?;
            }
            ExprKind::Cast(_, ty, inner) => {
                let used = self.use_by(ty, scope);
                self.expr(inner, used, scope)?;
            }
            ExprKind::Construct(ty, init) => {
                let used = self.use_by(ty, scope);
                self.initializer(Some(init), used, scope)?;
            }
            ExprKind::List(elements) => self.exprs(elements, used, scope)?,
            ExprKind::Fold { pattern, initial, .. } => {
                for term in [pattern].into_iter().chain(initial) {
                    self.expr(term, Use::Value, scope)?;
                }
            }
            ExprKind::Launch { configuration, arguments, .. } => {
                self.exprs(configuration, Use::Value, scope)?;
                self.exprs(arguments, Use::Value, scope)?;
            }
            ExprKind::Delete { pointer, .. } => self.expr(pointer, Use::Value, scope)?,
            ExprKind::New { placement, ty, initializer } => {
                if let ast::TypeKind::Array(_, Some(length)) = &ty.kind {
                    self.expr(length, Use::Value, scope)?;
                }
                self.exprs(placement, Use::Value, scope)?;
                self.initializer(initializer.as_deref(), Use::Object, scope)?;
            }
            ExprKind::Trait(name, arguments) if &**name == "__builtin_bit_cast" => {
                if let [_, ast::Argument::Expr(source)] = &arguments[..] {
                    self.expr(source, Use::Value, scope)?;
                }
            }
            ExprKind::Lambda(lambda) => {
                for ast::Capture { name, pos, initializer, .. } in &lambda.captures {
                    match initializer {
                        Some(value) => self.expr(value, Use::Object, scope)?,
                        None if &**name == "this" => self.capture_this(*pos),
                        None => self.word(name, *pos, Use::Object, scope),
                    }
                }
                self.lambda_body(lambda, scope)?;
            }
            ExprKind::Statements(block) => self.block(*block, scope)?,
            _ => {}
        }
        Ok(())
    }

    /// What initialising something of this type does with its operand.
    fn use_by(&mut self, ty: &ast::Type, scope: ScopeId) -> Use {
        match &ty.kind {
            TypeKind::Fundamental(_) | TypeKind::Auto | TypeKind::Pointer(_) => Use::Value,
            TypeKind::Qualified(_, inner) | TypeKind::Array(inner, _) => self.use_by(inner, scope),
            TypeKind::Named(name)
                if self.sema.named_type(name, scope).is_ok_and(|ty| self.sema.is_scalar(ty)) =>
            {
                Use::Value
            }
            _ => Use::Object,
        }
    }

    fn use_by_callee(&mut self, callee: &Expr, scope: ScopeId) -> Use {
        let ExprKind::Name(name) = &callee.kind else { return Use::Object };
        let found = self.sema.resolve_name(name, scope, LookupKind::Anything).map(|it| it.entity);
        let Ok(Entity::Functions(decls)) = found else { return Use::Object };
        let takes_values = decls.iter().all(|&decl| {
            self.sema.parameter_patterns(decl).is_ok_and(|types| {
                types.iter().all(|&ty| self.sema.reference(self.sema.expanded(ty)).is_none())
            })
        });
        if takes_values { Use::Value } else { Use::Object }
    }

    fn name(&mut self, name: &ast::Name, used: Use, scope: ScopeId) {
        let first = &name.segments[0];
        match (&first.word, name.segments.len()) {
            (Word::Plain(word), 1) if !name.is_global => self.word(word, first.pos, used, scope),
            _ if !self.has_this => {}
            _ => match self.sema.resolve_name(name, scope, LookupKind::Anything) {
                Ok(found) if !self.needs_object(&found.entity) => {}
                _ => self.capture_this(first.pos),
            },
        }
    }

    fn word(&mut self, word: &Symbol, pos: Pos, used: Use, scope: ScopeId) {
        match self.sema.lookup_unqualified(scope, word, pos, LookupKind::Anything) {
            Ok(Some(entity)) if self.is_captured(&entity, used) => {
                self.capture(word, pos, self.default)
            }
            Ok(Some(entity)) if self.needs_object(&entity) => self.capture_this(pos),
            _ => {}
        }
    }

    fn is_captured(&self, entity: &Entity, used: Use) -> bool {
        match entity {
            Entity::Pack(elements, _) => elements.iter().any(|it| self.is_captured(it, used)),
            Entity::Local(local) => {
                let is_constant = local.constant.is_some() && self.sema.is_scalar(local.ty);
                local.is_automatic()
                    && self.sema.body.owns(local)
                    && (used == Use::Object || !is_constant)
            }
            _ => false,
        }
    }

    fn needs_object(&self, entity: &Entity) -> bool {
        match entity {
            Entity::Functions(decls) => decls.iter().any(|&decl| self.sema.decls[decl].has_object),
            _ => matches!(entity, Entity::Field(..)),
        }
    }

    fn capture_this(&mut self, pos: Pos) {
        if self.has_this {
            self.capture(&"this".into(), pos, CaptureMode::Reference);
        }
    }

    fn capture(&mut self, name: &Symbol, pos: Pos, mode: CaptureMode) {
        self.captures.push(ast::Capture { name: name.clone(), pos, mode, initializer: None });
    }
}
