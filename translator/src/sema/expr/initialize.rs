//! Initialisation in each of its forms, and the choice of a constructor.

use super::calls::Callee;
use super::{Category, Operand, Value};
use crate::front::ast::{self, Initializer, ReferenceKind};
use crate::front::item::FunctionBody;
use crate::front::token::Pos;
use crate::ir;
use crate::sema::Sema;
use crate::sema::classes::{ClassId, SpecialMember};
use crate::sema::error::Failure;
use crate::sema::error::{Result, invalid, unsupported};
use crate::sema::functions::{Call, Conversion, DeclId, InstanceId};
use crate::sema::names::ScopeId;
use crate::sema::types::{CONST, Ty};

const INHERITED_WITH_VIRTUAL_BASES: &str = "an inherited constructor of a class with virtual bases";

#[derive(Clone)]
pub(in crate::sema) enum Init {
    /// `T x;`
    Default,
    /// `T x = a;` and `T x = {a, b};`
    Copy(Operand),
    /// `T x(a, b);` and `T()`
    Direct(Vec<Operand>),
    /// `T x{a, b};`
    Braces(Vec<Operand>),
}

impl Init {
    /// The one operand that it has, if it has just one.
    pub fn only(&self) -> Option<&Operand> {
        match self {
            Self::Copy(operand) => Some(operand),
            Self::Direct(operands) | Self::Braces(operands) if operands.len() == 1 => {
                operands.first()
            }
            _ => None,
        }
    }
}

impl Sema<'_> {
    pub(in crate::sema) fn init_of(
        &mut self,
        syntax: Option<&Initializer>,
        scope: ScopeId,
    ) -> Result<Init> {
        Ok(match syntax {
            None => Init::Default,
            Some(Initializer::Equals(expr)) => Init::Copy(self.operand(expr, scope)?),
            Some(Initializer::Parentheses(exprs)) => Init::Direct(self.operands(exprs, scope)?),
            Some(Initializer::Braces(list)) => match self.operand(list, scope)? {
                Operand::List(_, elements) => Init::Braces(elements),
                other => Init::Braces(vec![other]),
            },
        })
    }

    /// The prvalue that initialises a `ty`. That of a reference is the pointer that it holds, and
    /// that of an array of unknown length has the length in its type.
    pub(in crate::sema) fn initialize(&mut self, ty: Ty, init: Init, pos: Pos) -> Result<Value> {
        match init {
            Init::Copy(Operand::List(pos, elements)) => {
                self.list_initialize(ty, elements, false, pos)
            }
            Init::Braces(elements) => self.list_initialize(ty, elements, true, pos),
            Init::Copy(operand) => self.initialize_from(ty, operand, false),
            Init::Direct(mut operands) => match (operands.len(), self.class_of(ty)) {
                (0, _) => self.initialize_empty(ty, true, pos),
                (1, _) => self.initialize_from(ty, operands.remove(0), true),
                (_, Some(class)) => self.construct(class, operands, true, pos),
                _ => invalid(pos, format!("a `{}` takes one value", self.spell(ty))),
            },
            Init::Default => self.initialize_empty(ty, false, pos),
        }
    }

    pub(super) fn initialize_from(
        &mut self,
        ty: Ty,
        operand: Operand,
        is_direct: bool,
    ) -> Result<Value> {
        let pos = operand.pos();
        if self.reference(ty).is_some() {
            let referent = self.bind_reference(operand, ty, is_direct)?;
            let temporaries = referent.temporaries.clone();
            return Ok(Value::prvalue(ty, self.address_of(referent)?.code).keeping(temporaries));
        }
        if self.array(ty).is_some() {
            return self.initialize_array_from(ty, operand, is_direct);
        }
        let Some(class) = self.class_of(ty) else {
            return self.convert_scalar(operand, ty.unqualified(), is_direct);
        };
        self.require_definition(class, pos)?;
        let is_related = match operand {
            Operand::Value(value) if value.category == Category::Prvalue && value.ty.is(ty) => {
                return Ok(Value { ty, ..value });
            }
            Operand::Value(ref value) => self.distance_to_base(value.ty, ty)?.is_some(),
            _ => false,
        };
        // Copying from what an explicit conversion function gives comes to calling it.
        if is_direct
            && !is_related
            && let Some(Conversion::User(Some(via), _)) =
                self.explicit_conversion(&operand, class)?
        {
            let converted = self.apply_user_conversion(via, operand, class)?;
            return self.initialize_from(ty, converted.into(), true);
        }
        if is_direct || is_related {
            return self.construct(class, vec![operand], is_direct, pos);
        }
        match self.user_conversion(&operand, ty.unqualified(), false)? {
            Some(Conversion::User(Some(via), _)) => {
                let converted = self.apply_user_conversion(via, operand, class)?;
                self.initialize_from(ty, converted.into(), true)
            }
            other => self.cannot_convert(&operand, ty, other.is_some()),
        }
    }

    /// The conversion of another class to this one, if none of its constructors takes the operand.
    fn explicit_conversion(
        &mut self,
        operand: &Operand,
        class: ClassId,
    ) -> Result<Option<Conversion>> {
        let Some(source) = operand.ty().and_then(|ty| self.class_of(ty)) else { return Ok(None) };
        if self
            .conversion_functions(source)?
            .iter()
            .map(|&decl| self.decls[decl].flags)
            .all(|it| !it.is_explicit && it.explicit_if.is_none())
        {
            return Ok(None);
        }
        let (decls, ty) = (self.constructors(class)?, self.class_type(class));
        let candidates = self.viable_candidates(
            &decls,
            Call::new(operand.pos(), None, std::slice::from_ref(operand)),
        )?;
        if candidates.is_empty() { self.user_conversion(operand, ty, true) } else { Ok(None) }
    }

    /// Default initialisation, or value initialisation, which zeroes what no constructor sets.
    fn initialize_empty(&mut self, ty: Ty, zeroes: bool, pos: Pos) -> Result<Value> {
        if self.reference(ty).is_some() || ty.is(Ty::VOID) {
            return invalid(pos, format!("a `{}` needs a value", self.spell(ty)));
        }
        if let Some((element, length)) = self.array(ty) {
            let Some(length) = length else {
                return invalid(pos, "this array needs a length or a list");
            };
            if zeroes && self.is_trivial(ty, SpecialMember::DefaultConstructor)? {
                self.object_type(ty, pos)?;
                return Ok(Value::prvalue(ty, self.zero_code(ty, pos)));
            }
            return self.build_in_place(ty, pos, |sema, array, out| {
                sema.for_each_index(0..length, pos, out, |sema, index, body| {
                    let (slot, value) = (
                        sema.element_value(array, index)?,
                        sema.initialize_empty(element, zeroes, pos)?,
                    );
                    sema.store(slot, value, body)
                })
            });
        }
        let Some(class) = self.class_of(ty) else {
            return if zeroes {
                Ok(Value::prvalue(ty.unqualified(), self.zero_code(ty, pos)))
            } else {
                self.build_in_place(ty, pos, |_, _, _| Ok(()))
            };
        };
        let constructor = self.choose_constructor(class, &[], true, pos)?;
        let is_generated = matches!(self.decl_of(constructor).body(), FunctionBody::Defaulted);
        let value = self.call_constructor(class, constructor, Vec::new(), pos)?;
        if !zeroes || !is_generated || self.body.is_unevaluated {
            return Ok(value);
        }
        let zero = Value::prvalue(ty, self.zero_code(ty, pos));
        if self.is_trivial(ty, SpecialMember::DefaultConstructor)?
            && !self.is_passed_by_address(ty)?
        {
            return Ok(zero);
        }
        self.build_in_place(ty, pos, |sema, object, out| {
            sema.store(object.clone(), zero, out)?;
            sema.store(object, value, out)
        })
    }

    fn list_initialize(
        &mut self,
        ty: Ty,
        mut elements: Vec<Operand>,
        is_direct: bool,
        pos: Pos,
    ) -> Result<Value> {
        let target = self.without_reference(ty);
        let is_copy = match &elements[..] {
            [Operand::Value(value)] => {
                self.distance_to_base(value.ty, target)?.is_some()
                    || self.is_text_for(value, target)
            }
            _ => false,
        };
        if target != ty && !is_copy {
            let temporary = self.list_initialize(target, elements, is_direct, pos)?;
            return self.initialize_from(ty, temporary.into(), false);
        }
        let class = self.class_of(ty);
        let is_aggregate = self.is_aggregate_type(ty, pos)?;
        if is_copy && (is_aggregate || class.is_none()) {
            return self.initialize_from(ty, elements.remove(0), is_direct);
        }
        if is_aggregate {
            return self.initialize_aggregate(ty, elements, pos);
        }
        if let Some(element) = self.initializer_list_element(ty) {
            return self.initializer_list(ty, element, elements, pos);
        }
        match (class, elements.len()) {
            (_, 0) => self.initialize_empty(ty, true, pos),
            (Some(class), _) => {
                let (chosen, arguments) = self.choose_from_list(class, elements, is_direct, pos)?;
                self.call_constructor(class, chosen, arguments, pos)
            }
            (None, 1) if is_direct && self.enum_of(ty).is_some() => {
                self.explicit_cast(ast::CastKind::Static, ty, elements.remove(0), pos)
            }
            (None, 1) => {
                self.check_narrowing(&elements[0], ty)?;
                self.initialize_from(ty, elements.remove(0), is_direct)
            }
            (None, _) => invalid(pos, format!("a `{}` takes one value", self.spell(ty))),
        }
    }

    /// A pointer to a temporary array, and its length.
    fn initializer_list(
        &mut self,
        ty: Ty,
        element: Ty,
        elements: Vec<Operand>,
        pos: Pos,
    ) -> Result<Value> {
        let (lowered, length) = (self.object_type(ty, pos)?, elements.len());
        if length == 0 {
            return Ok(Value::prvalue(ty, self.zero_code(ty, pos)));
        }
        let array = self.array_of(element.plus(CONST), Some(length as u64));
        let array = self.initialize_aggregate(array, elements, pos)?;
        let array = self.materialize(array)?;
        let temporaries = array.temporaries.clone();
        let parts = vec![self.rvalue(array)?.code, self.int_code(length as i128, Ty::SIZE, pos)];
        Ok(Value::prvalue(ty, ir::Expr::new(pos, lowered, ir::ExprKind::Aggregate(parts)))
            .keeping(temporaries))
    }

    /// A constructor and its arguments. Those that take an `initializer_list` go first.
    fn choose_from_list(
        &mut self,
        class: ClassId,
        elements: Vec<Operand>,
        is_direct: bool,
        pos: Pos,
    ) -> Result<(InstanceId, Vec<Operand>)> {
        let (mut listing, mut others) = (Vec::new(), Vec::new());
        for &decl in self.constructors(class)?.iter() {
            let first =
                self.parameter_patterns(decl)?.first().map(|&ty| self.without_reference(ty));
            listing.extend(first.and_then(|ty| self.initializer_list_element(ty)).map(|_| decl));
            // `X{{a, b}}` does not copy an `X{a, b}`.
            let would_recurse = matches!(elements[..], [Operand::List(..)])
                && first.and_then(|ty| self.class_of(ty)) == Some(class);
            others.extend((!would_recurse).then_some(decl));
        }
        let whole = vec![Operand::List(pos, elements.clone())];
        let takes_list =
            !self.viable_candidates(&listing, Call::new(pos, None, &whole))?.is_empty();
        let (decls, arguments) = if takes_list { (listing, whole) } else { (others, elements) };
        let constructor = self.choose_among(class, &decls, Call::new(pos, None, &arguments))?;
        if !is_direct && self.is_explicit(constructor)? {
            return invalid(
                pos,
                format!("this constructor of `{}` is explicit", self.spell_class(class)),
            );
        }
        Ok((constructor, self.copy_in_order(constructor, arguments)?))
    }

    /// Whether the virtual bases of what is being built or destroyed belong to a larger object.
    pub(in crate::sema) fn is_base_with_virtual_bases(&mut self, object: &Value) -> Result<bool> {
        match self.class_of(object.ty).zip(object.placement) {
            Some((class, placement)) if placement.complete != class => {
                self.has_virtual_bases(class)
            }
            _ => Ok(false),
        }
    }

    /// Builds such a base. Only a constructor can, as a whole object would not fit.
    pub(in crate::sema) fn construct_base(
        &mut self,
        base: Value,
        class: ClassId,
        init: Init,
        out: &mut ir::Block,
    ) -> Result<()> {
        let (pos, zeroes) = (base.pos(), !matches!(init, Init::Default));
        let (constructor, arguments) = match init {
            Init::Braces(all) if !all.is_empty() => self.choose_from_list(class, all, true, pos)?,
            Init::Direct(all) => (self.choose_constructor(class, &all, true, pos)?, all),
            _ => (self.choose_constructor(class, &[], true, pos)?, Vec::new()),
        };
        self.check_not_deleted(constructor, pos)?;
        if self.decl_of(constructor).class != Some(class) {
            return unsupported(pos, INHERITED_WITH_VIRTUAL_BASES);
        }
        let is_generated = matches!(self.decl_of(constructor).body(), FunctionBody::Defaulted);
        if zeroes && is_generated && arguments.is_empty() {
            let zero = Value::prvalue(base.ty, self.zero_code(base.ty, pos));
            self.store(base.clone(), zero, out)?;
        }
        self.call_on_base(constructor, base, arguments, out)
    }

    /// Calls the constructor or the destructor that is built for where a base lies.
    pub(super) fn call_on_base(
        &mut self,
        instance: InstanceId,
        base: Value,
        arguments: Vec<Operand>,
        out: &mut ir::Block,
    ) -> Result<()> {
        let pos = base.pos();
        let target = Callee::Function(self.function_for_base(instance, &base)?);
        let mut codes = vec![self.address_of(base)?.code];
        codes.extend(self.call_arguments(instance, arguments, pos, out)?);
        out.push(self.call_target(target, codes, Ty::VOID, pos)?.code.statement());
        Ok(())
    }

    fn construct(
        &mut self,
        class: ClassId,
        arguments: Vec<Operand>,
        is_direct: bool,
        pos: Pos,
    ) -> Result<Value> {
        match self.choose_constructor(class, &arguments, is_direct, pos) {
            Ok(constructor) => self.call_constructor(class, constructor, arguments, pos),
            Err(error)
                if error.failure == Failure::Invalid
                    && is_direct
                    && self.is_cxx20()
                    && self.is_aggregate(class)? =>
            {
                self.aggregate_from_parentheses(class, arguments, pos)
            }
            Err(error) => Err(error),
        }
    }

    /// C++20's `Point(1, 2)`. Unlike braces, it may narrow, and it keeps no temporary alive.
    fn aggregate_from_parentheses(
        &mut self,
        class: ClassId,
        arguments: Vec<Operand>,
        pos: Pos,
    ) -> Result<Value> {
        let mut types: Vec<_> =
            self.bases(class)?.iter().map(|it| self.class_type(it.class)).collect();
        types.extend(self.fields(class)?.iter().filter(|it| !it.is_padding()).map(|it| it.ty));
        let ty = self.class_type(class);
        if arguments.len() > types.len() {
            return invalid(pos, format!("too many values for a `{}`", self.spell(ty)));
        }
        let mut elements = Vec::new();
        for (argument, part) in arguments.into_iter().zip(types) {
            let is_reference = self.reference(part).is_some();
            elements.push(if is_reference {
                argument
            } else {
                self.convert(argument, part)?.into()
            });
        }
        Ok(self.initialize_aggregate(ty, elements, pos)?.keeping(Vec::new()))
    }

    fn choose_constructor(
        &mut self,
        class: ClassId,
        arguments: &[Operand],
        is_direct: bool,
        pos: Pos,
    ) -> Result<InstanceId> {
        self.require_definition(class, pos)?;
        let mut decls = self.constructors(class)?.to_vec();
        decls.retain(|&decl| is_direct || !self.decls[decl].flags.is_explicit);
        self.choose_among(
            class,
            &decls,
            Call { allows_explicit: is_direct, ..Call::new(pos, None, arguments) },
        )
    }

    fn choose_among(&mut self, class: ClassId, decls: &[DeclId], call: Call) -> Result<InstanceId> {
        let name = format!("{0}::{0}", self.short_name(class));
        self.nested(call.pos, |sema| sema.resolve_overload(&name, decls, call))
    }

    pub(super) fn call_constructor(
        &mut self,
        class: ClassId,
        constructor: InstanceId,
        mut arguments: Vec<Operand>,
        pos: Pos,
    ) -> Result<Value> {
        let ty = self.class_type(class);
        if let Some(via) = self.elided_conversion(class, constructor, &arguments)? {
            return self.apply_user_conversion(via, arguments.remove(0), class);
        }
        self.check_not_deleted(constructor, pos)?;
        if self.body.is_unevaluated {
            if self.unevaluated_substitution().is_some_and(|it| !it.is_for_base)
                && self.is_abstract(class)?
            {
                return invalid(pos, format!("`{}` is abstract", self.spell(ty)));
            }
            // An inherited constructor keeps the access that it has in the base.
            let is_own = self.decl_of(constructor).class == Some(class);
            self.check_function_access(None, self.instances[constructor].decl, is_own, pos)?;
            self.note_unevaluated_call(constructor, arguments)?;
            return Ok(self.placeholder(ty, pos));
        }
        if self.decl_of(constructor).class != Some(class) {
            return self.build_in_place(ty, pos, |sema, object, out| {
                sema.construct_by_inherited(object, class, constructor, arguments, out)
            });
        }
        match (self.trivial_special(constructor)?, arguments.pop()) {
            (Some(_), None) => self.build_in_place(ty, pos, |_, _, _| Ok(())),
            (Some(_), Some(source)) if !self.is_passed_by_address(ty)? => {
                self.copied_bytes(source, ty)
            }
            (Some(_), Some(source)) => self.build_in_place(ty, pos, |sema, object, out| {
                let bytes = sema.copied_bytes(source, ty)?;
                sema.store(object, bytes, out)
            }),
            (None, last) => {
                let built = self.build_in_place(ty, pos, |sema, object, out| {
                    let mut codes = vec![sema.address_of(object)?.code];
                    codes.extend(sema.call_arguments(
                        constructor,
                        arguments.into_iter().chain(last).collect(),
                        pos,
                        out,
                    )?);
                    let target = sema.target_of(constructor, pos)?;
                    out.push(sema.call_target(target, codes, Ty::VOID, pos)?.code.statement());
                    Ok(())
                })?;
                self.evaluate_if_immediate(constructor, built)
            }
        }
    }

    /// The conversion function whose result a copy or a move would take. It builds the object itself.
    fn elided_conversion(
        &mut self,
        class: ClassId,
        constructor: InstanceId,
        arguments: &[Operand],
    ) -> Result<Option<InstanceId>> {
        let ty = self.class_type(class);
        let ([source @ Operand::Value(value)], Some(parameter)) =
            (arguments, self.instances[constructor].parameters.first().map(|it| it.ty))
        else {
            return Ok(None);
        };
        if !self.without_reference(parameter).is(ty) || self.class_of(value.ty).is_none() {
            return Ok(None);
        }
        Ok(match self.implicit_conversion(source, parameter, true)? {
            Some(Conversion::User(Some(via), _)) if self.result_of(via, value.pos())?.is(ty) => {
                Some(via)
            }
            _ => None,
        })
    }

    /// The base is built by its own constructor, and all else by default.
    fn construct_by_inherited(
        &mut self,
        object: Value,
        class: ClassId,
        constructor: InstanceId,
        arguments: Vec<Operand>,
        out: &mut ir::Block,
    ) -> Result<()> {
        let (pos, owner) = (object.pos(), self.decl_of(constructor).class.unwrap_or(class));
        if self.has_virtual_bases(class)? {
            return unsupported(pos, INHERITED_WITH_VIRTUAL_BASES);
        }
        let index = self
            .base_path(class, owner)?
            .and_then(|path| path.first().copied())
            .unwrap_or_default();
        let base = self.bases(class)?[index].class;
        let built = self.call_constructor(base, constructor, arguments, pos)?;
        self.construct_around_base(&object, class, base, built, out)
    }

    /// The value that a trivial copy of an operand reads.
    pub(super) fn copied_bytes(&mut self, source: Operand, ty: Ty) -> Result<Value> {
        let pos = source.pos();
        let source = match source {
            Operand::Value(value) if value.ty.is(ty) && !self.is_passed_by_address(ty)? => value,
            other => {
                let cv = other.ty().map_or(CONST, |own| own.plus(CONST).cv);
                let reference = self.reference_to(ty.with(cv), ReferenceKind::Lvalue);
                self.bind_reference(other, reference, false)?
            }
        };
        self.object_type(ty, pos)?;
        if self.class_of(ty).map_or(Ok(false), |class| self.is_empty_class(class))? {
            let mut effects = Vec::new();
            self.emit(source.code, &mut effects);
            return Ok(Value::prvalue(ty, self.zero_code(ty, pos).after(effects)));
        }
        Ok(Value::prvalue(ty, source.code))
    }

    /// `T(a)`, `T(a, b)` and `T{a}`.
    pub(super) fn functional_cast(&mut self, to: Ty, init: Init, pos: Pos) -> Result<Value> {
        match init {
            Init::Direct(mut operands)
                if matches!(operands[..], [Operand::Value(_) | Operand::Functions(_)]) =>
            {
                self.explicit_cast(ast::CastKind::CStyle, to, operands.remove(0), pos)
            }
            _ if to.is(Ty::VOID) => Ok(self.void_value(Vec::new(), pos)),
            _ => {
                let value = self.initialize(to, init, pos)?;
                Ok(if self.reference(to).is_some() {
                    self.returned_value(to, value.code)
                } else {
                    value
                })
            }
        }
    }
}
