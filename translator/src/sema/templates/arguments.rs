//! Template arguments: from their syntax, through pack expansion, to a parameter's type.

use std::rc::Rc;

use super::Arg;
use crate::front::ast::{self, Argument, ExprKind};
use crate::front::item::{TemplateParameter, TemplateParameterKind};
use crate::front::token::{Pos, Span, Symbol};
use crate::sema::Sema;
use crate::sema::constant::wrap;
use crate::sema::error::{Recover, Result, dependent, fatal, invalid};
use crate::sema::expr::Operand;
use crate::sema::functions::OverloadSet;
use crate::sema::names::{Entity, LookupKind, ScopeId};
use crate::sema::types::{Ty, TypeKind};

/// The longest sequence that `__integer_pack` makes.
const MAX_INTEGER_PACK: i128 = 1 << 16;

impl Sema<'_> {
    /// A scope for each repetition of a pattern, in which its packs stand for one element each.
    pub(in crate::sema) fn expansion_scopes(
        &mut self,
        names: &[Symbol],
        pos: Pos,
        scope: ScopeId,
    ) -> Result<Vec<ScopeId>> {
        let mut packs = Vec::new();
        for name in names {
            match self.bound_in_chain(scope, name) {
                Some(Entity::Pack(elements, _)) => packs.push((name, elements)),
                Some(Entity::OpenPack(_)) => return dependent(pos),
                _ => {}
            }
        }
        let Some(length) = packs.first().map(|(_, elements)| elements.len()) else {
            return fatal(pos, "there is no pack for `...` to expand");
        };
        if packs.iter().any(|(_, elements)| elements.len() != length) {
            return invalid(pos, "the packs that `...` expands differ in length");
        }
        let repetition = |index| {
            let inner = self.child_scope(scope);
            for (name, elements) in &packs {
                self.bind(inner, name, Entity::Pack(elements.clone(), Some(index)));
            }
            inner
        };
        Ok((0..length).map(repetition).collect())
    }

    /// Whether a pattern holds a pack whose length is not known yet.
    pub(in crate::sema) fn has_open_pack(&self, names: &[Symbol], scope: ScopeId) -> bool {
        names
            .iter()
            .any(|name| matches!(self.bound_in_chain(scope, name), Some(Entity::OpenPack(_))))
    }

    /// If the one pack of a pattern stands for a list such as `First, Rest...`, a scope for each
    /// part of that list, in which the pack is just that part.
    fn mixed_pack_scopes(&mut self, names: &[Symbol], scope: ScopeId) -> Option<Vec<ScopeId>> {
        let bound = names.iter().filter_map(|name| Some((name, self.bound_in_chain(scope, name)?)));
        let mut packs = bound.filter(|it| matches!(it.1, Entity::Pack(..) | Entity::OpenPack(_)));
        let (Some((name, Entity::OpenPack(_))), None) = (packs.next(), packs.next()) else {
            return None;
        };
        let owner = self.chain(scope).find(|&it| self.bound_here(it, name).is_some())?;
        let Entity::Pack(parts, _) = self.bound_here(owner, &super::mixed_pack_mark(name))?.clone()
        else {
            return None;
        };
        let with_part = |part: &Entity| {
            let inner = self.child_scope(scope);
            let pack = match part.clone() {
                open @ Entity::OpenPack(_) => open,
                element => Entity::Pack(Rc::new([element]), None),
            };
            self.bind(inner, name, pack);
            inner
        };
        Some(parts.iter().map(with_part).collect())
    }

    pub(in crate::sema) fn arguments_at(&mut self, span: Span, scope: ScopeId) -> Result<Vec<Arg>> {
        self.arguments_at_for(None, span, scope)
    }

    pub(in crate::sema) fn arguments_at_for(
        &mut self,
        template: Option<&Arg>,
        span: Span,
        scope: ScopeId,
    ) -> Result<Vec<Arg>> {
        let syntax = self.parse_arguments(span, scope)?;
        self.resolve_arguments_for(template, &syntax, scope)
    }

    pub(in crate::sema) fn resolve_arguments(
        &mut self,
        syntax: &[Argument],
        scope: ScopeId,
    ) -> Result<Vec<Arg>> {
        self.resolve_arguments_for(None, syntax, scope)
    }

    /// The template, where it is known, says whether a class's own name means it or its template.
    pub(in crate::sema) fn resolve_arguments_for(
        &mut self,
        template: Option<&Arg>,
        syntax: &[Argument],
        scope: ScopeId,
    ) -> Result<Vec<Arg>> {
        let header = match template {
            Some(Arg::Template(id)) => self.template_item(*id).templates.last().cloned(),
            _ => None,
        };
        let mut arguments = Vec::new();
        for argument in syntax {
            let parameter = header.as_ref().and_then(|header| header.get(arguments.len()));
            let wants_template =
                parameter.is_some_and(|it| matches!(it.kind, TemplateParameterKind::Template));
            self.push_argument(argument, wants_template, scope, &mut arguments)?;
        }
        Ok(arguments)
    }

    fn push_argument(
        &mut self,
        syntax: &Argument,
        wants_template: bool,
        scope: ScopeId,
        out: &mut Vec<Arg>,
    ) -> Result<()> {
        match syntax {
            Argument::Type(ty) => out.push(Arg::Type(self.resolve_type(ty, scope)?)),
            Argument::Expr(expr) => out.push(
                self.expression_argument(expr, wants_template, scope)
                    .or_if_dependent(Arg::Opaque)?,
            ),
            Argument::Expansion(pattern, names) => {
                if let Some(count) = integer_pack(pattern) {
                    return self.push_integers(count, scope, out);
                }
                if let Some(mut parts) = self.mixed_pack_scopes(names, scope).map(Vec::into_iter) {
                    return parts
                        .try_for_each(|it| self.push_argument(syntax, wants_template, it, out));
                }
                if self.has_open_pack(names, scope) {
                    let mut one = Vec::new();
                    let pattern = self
                        .push_argument(pattern, wants_template, scope, &mut one)
                        .if_valid()?
                        .and(one.pop());
                    out.push(Arg::Expansion(Rc::new(pattern.unwrap_or(Arg::Opaque))));
                    return Ok(());
                }
                for inner in self.expansion_scopes(names, position(pattern), scope)? {
                    self.push_argument(pattern, wants_template, inner, out)?;
                }
            }
        }
        Ok(())
    }

    fn push_integers(
        &mut self,
        count: &Argument,
        scope: ScopeId,
        out: &mut Vec<Arg>,
    ) -> Result<()> {
        match self.resolve_arguments(std::slice::from_ref(count), scope)?[..] {
            [Arg::Value(count @ 0..=MAX_INTEGER_PACK, ty)] => {
                out.extend((0..count).map(|value| Arg::Value(value, ty)))
            }
            [Arg::Value(..)] => {
                return fatal(
                    position(count),
                    format!("a sequence holds from 0 to {MAX_INTEGER_PACK} integers"),
                );
            }
            _ => out.push(Arg::Expansion(Rc::new(Arg::Opaque))),
        }
        Ok(())
    }

    fn expression_argument(
        &mut self,
        expr: &ast::Expr,
        wants_template: bool,
        scope: ScopeId,
    ) -> Result<Arg> {
        let (name, is_address) = match &expr.kind {
            ExprKind::Name(name) => (name, false),
            ExprKind::Prefix("&", inner) if let ExprKind::Name(name) = &inner.kind => (name, true),
            _ => return self.any_value_argument(expr, scope),
        };
        let resolved = self.resolve_name(name, scope, LookupKind::Anything)?;
        Ok(match resolved.entity {
            Entity::Functions(decls) => {
                // The parameter's type is not known here, and so neither is the overload.
                if let [only] = decls[..] {
                    self.check_function_access(resolved.naming_class, only, is_address, expr.pos)?;
                }
                let written = name.segments.last().and_then(|last| last.arguments.as_ref());
                Arg::Functions(
                    decls,
                    written
                        .map(|syntax| self.explicit_arguments(syntax, expr.pos, scope))
                        .transpose()?,
                )
            }
            _ if is_address => return self.any_value_argument(expr, scope),
            Entity::Type(ty) => Arg::Type(ty),
            Entity::InjectedClass(class) => match &self.classes[class].template {
                Some((template, _)) if wants_template => Arg::Template(*template),
                _ => Arg::Type(self.class_type(class)),
            },
            Entity::Template(template) => Arg::Template(template),
            Entity::TemplateParam(pos) => Arg::TemplateParam(pos),
            Entity::Constant(value, ty) => Arg::Value(value, ty),
            _ => return self.any_value_argument(expr, scope),
        })
    }

    fn any_value_argument(&mut self, expr: &ast::Expr, scope: ScopeId) -> Result<Arg> {
        match self.named_parameter(expr, scope) {
            Some(parameter) => Ok(parameter),
            None => self.constant_argument(expr, scope).or_if_dependent(Arg::Opaque),
        }
    }

    /// An integer that may depend on a template's parameters, such as an array's length.
    pub(in crate::sema) fn value_argument(
        &mut self,
        expr: &ast::Expr,
        scope: ScopeId,
    ) -> Result<Arg> {
        if let Some(parameter) = self.named_parameter(expr, scope) {
            return Ok(parameter);
        }
        let constant = self.integer_constant(expr, scope);
        constant.map(|(value, ty)| Arg::Value(value, ty)).or_if_dependent(Arg::Opaque)
    }

    fn named_parameter(&mut self, expr: &ast::Expr, scope: ScopeId) -> Option<Arg> {
        if let ExprKind::Name(ast::Name { segments, is_global: false }) = &expr.kind
            && let [ast::Segment { word: ast::Word::Plain(word), .. }] = &segments[..]
            && let Some(Entity::ValueParam(pos)) =
                self.bound_in_chain(scope, word).map(Entity::element)
        {
            return Some(if pos == Arg::OPAQUE_PARAM { Arg::Opaque } else { Arg::ValueParam(pos) });
        }
        None
    }

    pub(in crate::sema) fn default_argument(
        &mut self,
        parameter: &TemplateParameter,
        span: Span,
        scope: ScopeId,
    ) -> Result<Arg> {
        if let TemplateParameterKind::Type = parameter.kind {
            return Ok(Arg::Type(self.type_at(span, scope)?));
        }
        let mut arguments = Vec::new();
        for syntax in self.parse_arguments(span, scope)?.iter() {
            self.push_argument(
                syntax,
                matches!(parameter.kind, TemplateParameterKind::Template),
                scope,
                &mut arguments,
            )?;
        }
        arguments.pop().map_or_else(|| fatal(span.start, "expected a default argument"), Ok)
    }

    /// Checks an argument against its parameter. `scope` binds the parameters before it.
    pub(in crate::sema) fn convert_argument(
        &mut self,
        parameter: &TemplateParameter,
        argument: Arg,
        scope: ScopeId,
        pos: Pos,
    ) -> Result<Arg> {
        match (&parameter.kind, &argument) {
            (_, Arg::Pack(elements)) => {
                let converted = elements
                    .iter()
                    .map(|element| self.convert_argument(parameter, element.clone(), scope, pos));
                Ok(Arg::Pack(converted.collect::<Result<_>>()?))
            }
            (TemplateParameterKind::Type, Arg::Opaque) => Ok(Arg::Type(Ty::OPAQUE)),
            (TemplateParameterKind::Type, Arg::Type(_))
            | (TemplateParameterKind::Template, Arg::Template(_) | Arg::TemplateParam(_))
            | (TemplateParameterKind::Value(_), Arg::ValueParam(_))
            | (_, Arg::Expansion(_) | Arg::Opaque) => Ok(argument),
            (TemplateParameterKind::Value(span), Arg::Value(..) | Arg::Functions(..)) => {
                let syntax = self.parse_parameter(*span, scope)?;
                if let Arg::Value(value, from) = argument
                    && let Some(converted) =
                        self.convert_constant((value, from), &syntax.ty, scope, pos)?
                {
                    return Ok(converted);
                }
                let declared = self.resolve_type(&syntax.ty, scope)?;
                let to = self.decayed(declared);
                let (value, from) = match argument {
                    Arg::Functions(decls, explicit) => {
                        let set = OverloadSet {
                            decls: decls.to_vec(),
                            explicit,
                            is_address: true,
                            ..OverloadSet::named(&self.decls[decls[0]].name, pos)
                        };
                        self.function_argument(set, to)?
                    }
                    Arg::Value(value, from) => (value, from),
                    _ => return Ok(argument),
                };
                self.convert_value_argument(value, from, to, pos)
            }
            (TemplateParameterKind::Type, _) => {
                invalid(pos, "expected a type as this template's argument")
            }
            (TemplateParameterKind::Value(_), _) => {
                invalid(pos, "expected a constant as this template's argument")
            }
            (TemplateParameterKind::Template, _) => {
                invalid(pos, "expected a template as this template's argument")
            }
        }
    }

    /// The address of the function that a parameter of type `to` takes, and the address's type.
    fn function_argument(&mut self, set: OverloadSet, to: Ty) -> Result<(i128, Ty)> {
        let target = match self.reference(to) {
            Some((function, _)) => self.pointer_to(function),
            None => to,
        };
        let function = match self.is_dependent(target) {
            true => self.only_function(&set)?,
            false => self.function_for_target(&set, target)?,
        };
        if let Some(function) = function
            && let Some(address) = self.uncallable_address(function)?
        {
            let set = OverloadSet { is_address: true, ..set };
            return Ok((address, self.overload_set_type(function, &set)?));
        }
        let operand = Operand::Functions(set.into());
        let convert = |sema: &mut Self| {
            if sema.is_dependent(target) {
                sema.operand_value(operand)
            } else {
                sema.convert(operand, target)
            }
        };
        // Its access has been checked where it was named.
        let address = self.outside_substitution(|sema| sema.in_constant_expression(convert))?;
        Ok((address.literal().unwrap_or_default(), address.ty))
    }

    fn convert_value_argument(&mut self, value: i128, from: Ty, to: Ty, pos: Pos) -> Result<Arg> {
        if self.is_dependent(to) || from.is(to) {
            return Ok(Arg::Value(value, from.unqualified()));
        }
        let is_number =
            from.is_integer() || (self.enum_of(from).is_some() && !self.is_scoped_enum(from));
        let is_pointer =
            matches!(self.kind(to), TypeKind::Pointer(_) | TypeKind::MemberPointer { .. });
        match to.integer() {
            Some(_) if is_number && to.is(Ty::BOOL) => Ok(Arg::Value(i128::from(value != 0), to)),
            Some(int) if is_number && self.substitution.is_some() && wrap(value, int) != value => {
                invalid(pos, format!("{value} does not fit in a `{}`", self.spell(to)))
            }
            Some(int) if is_number => Ok(Arg::Value(wrap(value, int), to)),
            None if is_pointer && self.without_noexcept(from).is(to) => Ok(Arg::Value(value, to)),
            None if is_pointer && value == 0 && !from.is(Ty::BOOL) => Ok(Arg::Value(0, to)),
            None if self.reference(to).is_some()
                && self.pointee(from).is_some_and(|own| {
                    let wanted = self.without_reference(to);
                    own == wanted || self.function_passes_for(own, wanted)
                }) =>
            {
                Ok(Arg::Value(value, from))
            }
            _ => invalid(
                pos,
                format!(
                    "a `{}` cannot be the argument of a `{}` parameter",
                    self.spell(from),
                    self.spell(to)
                ),
            ),
        }
    }

    /// The type that the operand of `sizeof`, `alignof` or `typeof` is, or has.
    pub(in crate::sema) fn type_of_argument(
        &mut self,
        argument: &Argument,
        scope: ScopeId,
    ) -> Result<Ty> {
        let expr = match argument {
            Argument::Type(ty) => return self.concrete_type(ty, scope),
            Argument::Expr(expr) => expr,
            Argument::Expansion(..) => {
                return fatal(position(argument), "a pack cannot be expanded here");
            }
        };
        if let ExprKind::Name(name) = &expr.kind
            && let Ok(resolved) = self.resolve_name(name, scope, LookupKind::Anything)
            && matches!(resolved.entity, Entity::Type(_) | Entity::InjectedClass(_))
        {
            let ty = self.entity_as_type(resolved.entity, expr.pos)?;
            return if self.is_dependent(ty) { dependent(expr.pos) } else { Ok(ty) };
        }
        Ok(self.unevaluated(|sema| sema.value(expr, scope))?.ty)
    }
}

fn position(argument: &Argument) -> Pos {
    match argument {
        Argument::Type(ty) => ty.pos,
        Argument::Expr(expr) => expr.pos,
        Argument::Expansion(pattern, _) => position(pattern),
    }
}

/// The `N` of `__integer_pack(N)`, by which the standard library counts from 0 to `N`.
fn integer_pack(pattern: &Argument) -> Option<&Argument> {
    match pattern {
        Argument::Expr(ast::Expr { kind: ExprKind::Trait(name, arguments), .. })
            if &**name == "__integer_pack" =>
        {
            arguments.first()
        }
        _ => None,
    }
}
