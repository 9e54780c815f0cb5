//! Implicit conversions: whether there is one, and how two of them rank. No code is made here.

use std::cmp::Ordering;

use super::{Call, Candidate, DeclId, InstanceId};
use crate::front::ast::ReferenceKind;
use crate::front::item::CONVERSION;
use crate::sema::Sema;
use crate::sema::classes::ClassId;
use crate::sema::error::{Recover, Result};
use crate::sema::expr::{Category, Init, Operand, Value};
use crate::sema::types::{Ty, TypeKind, includes};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Exact,
    /// From a `noexcept` function to one without.
    WithoutNoexcept,
    /// From an enum to its fixed underlying type.
    Underlying,
    Promotion,
    Conversion,
    PointerToBool,
}

/// A conversion that calls no function.
#[derive(Clone, Copy, Debug)]
pub(in crate::sema) struct Standard {
    rank: Rank,
    /// The type that it gives, or that the reference refers to.
    to: Ty,
    /// How many steps up the hierarchy it goes. `void*` lies above every base.
    base_distance: usize,
    binding: Option<Binding>,
    is_initializer_list: bool,
    /// That of the array which a list fills.
    array_length: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Binding {
    Reference(ReferenceKind),
    /// The object of a method without a `&` or `&&`.
    Object,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::sema) enum Conversion {
    Standard(Standard),
    /// Through a constructor or a conversion function; through none if it is ambiguous or from a list.
    User(Option<InstanceId>, Standard),
    Ellipsis,
}

impl Standard {
    fn new(rank: Rank, to: Ty) -> Self {
        Self {
            rank,
            to,
            base_distance: 0,
            binding: None,
            is_initializer_list: false,
            array_length: None,
        }
    }

    fn to_base(to: Ty, base_distance: usize) -> Self {
        Self {
            base_distance,
            ..Self::new(if base_distance == 0 { Rank::Exact } else { Rank::Conversion }, to)
        }
    }
}

impl Conversion {
    fn last_step(&mut self) -> Option<&mut Standard> {
        match self {
            Self::Standard(standard) | Self::User(_, standard) => Some(standard),
            Self::Ellipsis => None,
        }
    }
}

impl Sema<'_> {
    pub(in crate::sema) fn implicit_conversion(
        &mut self,
        from: &Operand,
        to: Ty,
        allows_user: bool,
    ) -> Result<Option<Conversion>> {
        if let Some((referent, kind)) = self.reference(to) {
            return self.reference_conversion(from, to, referent, kind, allows_user);
        }
        let to = to.unqualified();
        let value = match from {
            Operand::Value(value) => value,
            Operand::List(_, elements) => return self.list_conversion(from, elements, to),
            Operand::Functions(set) if self.class_of(to).is_none() => {
                let Some(function) = self.function_for_target(set, to)? else { return Ok(None) };
                let keeps_noexcept = self.callee_signature(to).is_some_and(|it| it.is_noexcept())
                    || !self.never_throws(function)?;
                let rank = if keeps_noexcept { Rank::Exact } else { Rank::WithoutNoexcept };
                return Ok(Some(Conversion::Standard(Standard::new(rank, to))));
            }
            Operand::Functions(_) if allows_user => return self.user_conversion(from, to, false),
            Operand::Functions(_) | Operand::Designated(..) => return Ok(None),
        };
        if let Some(standard) = self.standard_conversion(value, to)? {
            return Ok(Some(Conversion::Standard(standard)));
        }
        let has_class = self.class_of(to).or(self.class_of(value.ty)).is_some();
        if allows_user && has_class { self.user_conversion(from, to, false) } else { Ok(None) }
    }

    /// How many steps lead from a type to one that is the same or its base.
    pub(in crate::sema) fn distance_to_base(&mut self, from: Ty, to: Ty) -> Result<Option<usize>> {
        match (self.class_of(from), self.class_of(to)) {
            _ if from.is(to) => Ok(Some(0)),
            (Some(derived), Some(base)) => {
                Ok(self.base_path(derived, base)?.map(|path| path.len()))
            }
            _ => Ok(None),
        }
    }

    pub(in crate::sema) fn standard_conversion(
        &mut self,
        value: &Value,
        to: Ty,
    ) -> Result<Option<Standard>> {
        let from = self.decayed(value.ty);
        let ranked = |rank| Ok(Some(Standard::new(rank, to)));
        if let Some(distance) = self.distance_to_base(from, to)? {
            return Ok((!to.is(Ty::VOID)).then(|| Standard::to_base(to, distance)));
        }
        if self.lambda_as_function(from, to)?.is_some() {
            return ranked(Rank::Conversion);
        }
        let is_null = value.is_null_literal || from.is(Ty::NULLPTR);
        match (self.kind(from).clone(), self.kind(to).clone()) {
            (_, TypeKind::Pointer(_) | TypeKind::MemberPointer { .. } | TypeKind::Nullptr)
                if is_null =>
            {
                ranked(Rank::Conversion)
            }
            (TypeKind::Pointer(_) | TypeKind::MemberPointer { .. }, _) if to.is(Ty::BOOL) => {
                ranked(Rank::PointerToBool)
            }
            (
                TypeKind::MemberPointer { class, member },
                TypeKind::MemberPointer { class: derived, member: wanted },
            ) => {
                let is_kept = member.is(wanted) && includes(wanted.cv, member.cv)
                    || self.function_passes_for(member, wanted);
                Ok(self
                    .distance_to_base(derived, class)?
                    .filter(|_| is_kept)
                    .map(|it| Standard::to_base(to, it)))
            }
            (TypeKind::Pointer(source), TypeKind::Pointer(target))
                if self.function_passes_for(source, target) =>
            {
                ranked(Rank::WithoutNoexcept)
            }
            (TypeKind::Pointer(source), TypeKind::Pointer(target)) => {
                // C++11 forbids `char* p = "text"`, and every compiler allows it.
                let is_text = matches!(value.code.kind, crate::ir::ExprKind::String(_))
                    && target == source.unqualified();
                if is_text {
                    ranked(Rank::Conversion)
                } else {
                    self.pointer_conversion(source, target, to)
                }
            }
            _ if !to.is_arithmetic() || !(from.is_arithmetic() || self.enum_of(from).is_some()) => {
                Ok(None)
            }
            _ => match self.promoted(from) {
                None => Ok(None),
                Some(_)
                    if self.enum_of(from).is_some_and(|id| {
                        self.has_fixed_type(id) && self.underlying_type(id).is(to)
                    }) =>
                {
                    ranked(Rank::Underlying)
                }
                Some(promoted) if promoted.is(to) || (from.is(Ty::FLOAT) && to.is(Ty::DOUBLE)) => {
                    ranked(Rank::Promotion)
                }
                Some(_) => ranked(Rank::Conversion),
            },
        }
    }

    fn pointer_conversion(&mut self, source: Ty, target: Ty, to: Ty) -> Result<Option<Standard>> {
        if !includes(target.cv, source.cv) {
            return Ok(None);
        }
        if target.is(Ty::VOID) && !source.is(Ty::VOID) {
            return Ok(self
                .signature_of(source)
                .is_none()
                .then(|| Standard::to_base(to, usize::MAX)));
        }
        if let Some(distance) = self.distance_to_base(source, target)? {
            return Ok(Some(Standard::to_base(to, distance)));
        }
        // Deeper qualifiers may be added only below a `const`.
        let (true, Some(source), Some(target)) =
            (target.cv.is_const, self.pointee(source), self.pointee(target))
        else {
            return Ok(None);
        };
        Ok(self.pointer_conversion(source, target, to)?.filter(|inner| inner.rank == Rank::Exact))
    }

    /// Whether a reference binds straight to a value, and over how many bases.
    pub(in crate::sema) fn direct_binding(
        &mut self,
        value: &Value,
        referent: Ty,
        kind: ReferenceKind,
    ) -> Result<Option<usize>> {
        let binds_category = match (kind, value.category) {
            (ReferenceKind::Lvalue, Category::Lvalue) => true,
            (ReferenceKind::Lvalue, _) => referent.cv.is_const && !referent.cv.is_volatile,
            (ReferenceKind::Rvalue, category) => {
                category != Category::Lvalue || self.signature_of(referent).is_some()
            }
        };
        let can_bind =
            binds_category && includes(referent.cv, value.ty.cv) && value.bit_field.is_none();
        match can_bind {
            true if self.function_passes_for(value.ty, referent) => Ok(Some(0)),
            true => self.distance_to_base(value.ty, referent),
            false => Ok(None),
        }
    }

    fn reference_conversion(
        &mut self,
        from: &Operand,
        to: Ty,
        referent: Ty,
        kind: ReferenceKind,
        allows_user: bool,
    ) -> Result<Option<Conversion>> {
        let binding = Some(Binding::Reference(kind));
        match from {
            Operand::Value(value) => {
                if let Some(distance) = self.direct_binding(value, referent, kind)? {
                    return Ok(Some(Conversion::Standard(Standard {
                        binding,
                        ..Standard::to_base(referent, distance)
                    })));
                }
                let takes_copy = value.bit_field.is_some()
                    && (kind == ReferenceKind::Lvalue || value.category != Category::Lvalue);
                if !takes_copy && self.distance_to_base(value.ty, referent)?.is_some() {
                    return Ok(None);
                }
                if self.class_of(value.ty).is_some() {
                    return if allows_user {
                        self.user_conversion(from, to, false)
                    } else {
                        Ok(None)
                    };
                }
            }
            Operand::Functions(set) if self.signature_of(referent).is_some() => {
                let standard = Standard { binding, ..Standard::new(Rank::Exact, referent) };
                return Ok(self
                    .function_of_type(set, referent)?
                    .map(|_| Conversion::Standard(standard)));
            }
            _ => {}
        }
        if !binds_temporaries(referent, kind) {
            return Ok(None);
        }
        let mut conversion = self.implicit_conversion(from, referent, allows_user)?;
        if let Some(step) = conversion.as_mut().and_then(Conversion::last_step) {
            (step.binding, step.to) = (binding, referent);
        }
        Ok(conversion)
    }

    fn list_conversion(
        &mut self,
        list: &Operand,
        elements: &[Operand],
        to: Ty,
    ) -> Result<Option<Conversion>> {
        let identity = Standard::new(Rank::Exact, to);
        let listed = self.initializer_list_element(to);
        let array = self
            .array(to)
            .filter(|(_, length)| length.is_none_or(|length| elements.len() as u64 <= length));
        if let Some(element) = listed.or(array.map(|(element, _)| element)) {
            let mut worst = Conversion::Standard(identity);
            for operand in elements {
                let Some(conversion) = self.implicit_conversion(operand, element, true)? else {
                    return Ok(None);
                };
                if self.compare_conversions(&conversion, &worst).is_gt() {
                    worst = conversion;
                }
            }
            if let Some(step) = worst.last_step() {
                step.is_initializer_list = listed.is_some();
                step.array_length = array.and_then(|(_, length)| length);
            }
            return Ok(Some(worst));
        }
        match (self.class_of(to), elements) {
            (Some(_), [only @ Operand::Value(value)])
                if self.distance_to_base(value.ty, to)?.is_some() =>
            {
                self.implicit_conversion(only, to, false)
            }
            (Some(_), _) => {
                let made = self
                    .unevaluated(|sema| sema.initialize(to, Init::Copy(list.clone()), list.pos()));
                Ok(made.if_valid()?.map(|_| Conversion::User(None, identity)))
            }
            (None, []) => Ok(self.is_scalar(to).then_some(Conversion::Standard(identity))),
            (None, [only @ (Operand::Value(_) | Operand::Functions(_))]) => {
                self.implicit_conversion(only, to, true)
            }
            (None, _) => Ok(None),
        }
    }

    /// The conversion functions of a class, and those of its bases that it does not hide.
    pub(in crate::sema) fn conversion_functions(&mut self, class: ClassId) -> Result<Vec<DeclId>> {
        let own = self.own_functions(class, CONVERSION)?;
        let mut all = own.clone();
        for base in self.bases(class)?.iter() {
            for inherited in self.conversion_functions(base.class)? {
                if !all.contains(&inherited)
                    && !self.is_conversion_hidden(inherited, class, &own)?
                {
                    all.push(inherited);
                }
            }
        }
        Ok(all)
    }

    fn is_conversion_hidden(
        &mut self,
        inherited: DeclId,
        class: ClassId,
        own: &[DeclId],
    ) -> Result<bool> {
        let scope = self.require_definition(class, self.classes[class].pos)?.scope;
        // A `using` keeps it in sight.
        if self.items_named(scope, CONVERSION).len() > own.len()
            || self.decls[inherited].is_template()
        {
            return Ok(false);
        }
        for &decl in own {
            if !self.decls[decl].is_template() {
                let (this, other) = (self.plain_instance(decl)?, self.plain_instance(inherited)?);
                if self.declared_result(this)? == self.declared_result(other)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// A conversion by one of the target's constructors or one of the source's conversion functions.
    pub(in crate::sema) fn user_conversion(
        &mut self,
        from: &Operand,
        to: Ty,
        allows_explicit: bool,
    ) -> Result<Option<Conversion>> {
        let candidates = self.nested(from.pos(), |sema| {
            let mut candidates = sema.converting_constructors(from, to)?;
            if let Operand::Value(value) = from {
                candidates.extend(sema.converting_functions(value, to, allows_explicit)?);
            }
            Ok(candidates)
        })?;
        let Some(any) = candidates.first() else { return Ok(None) };
        let best = self.best_candidate(&candidates)?;
        let after = best.unwrap_or(any).after.unwrap_or(Standard::new(Rank::Exact, to));
        Ok(Some(Conversion::User(best.and_then(Candidate::instance), after)))
    }

    fn converting_constructors(&mut self, from: &Operand, to: Ty) -> Result<Vec<Candidate>> {
        let (target, reference) = (self.without_reference(to), self.reference(to));
        let Some(class) = self
            .class_of(target)
            .filter(|_| reference.is_none_or(|(ty, kind)| binds_temporaries(ty, kind)))
        else {
            return Ok(Vec::new());
        };
        if self.definition(class)?.is_none() {
            return Ok(Vec::new());
        }
        let mut decls = self.constructors(class)?.to_vec();
        decls.retain(|&decl| !self.decls[decl].flags.is_explicit);
        let call = Call {
            allows_user_conversions: false,
            allows_explicit: false,
            ..Call::new(from.pos(), None, std::slice::from_ref(from))
        };
        let mut candidates = self.viable_candidates(&decls, call)?;
        let binding = reference.map(|(_, kind)| Binding::Reference(kind));
        for candidate in &mut candidates {
            candidate.after = Some(Standard { binding, ..Standard::new(Rank::Exact, target) });
        }
        Ok(candidates)
    }

    fn converting_functions(
        &mut self,
        value: &Value,
        to: Ty,
        allows_explicit: bool,
    ) -> Result<Vec<Candidate>> {
        let (pos, mut candidates) = (value.pos(), Vec::new());
        let Some(class) = self.class_of(value.ty) else { return Ok(candidates) };
        for decl in self.conversion_functions(class)? {
            let instance = match self.decls[decl].is_template() {
                _ if self.decls[decl].flags.is_explicit && !allows_explicit => None,
                true => self.deduce_conversion(decl, to, pos)?,
                false => Some(self.plain_instance(decl)?),
            };
            let Some(instance) = instance else { continue };
            let call = Call { allows_explicit, ..Call::new(pos, Some(value), &[]) };
            let Some(candidate) = self.candidate_instance(instance, call)? else { continue };
            let result = self.result_of(instance, pos)?;
            let result = self.placeholder(result, pos).into();
            if let Some(Conversion::Standard(after)) =
                self.implicit_conversion(&result, to, false)?
                && (after.rank == Rank::Exact || !self.is_explicit(instance)?)
            {
                candidates.push(Candidate { after: Some(after), ..candidate });
            }
        }
        Ok(candidates)
    }

    /// Which base a method comes from does not count: lookup has already settled that.
    pub(super) fn object_conversion(
        &mut self,
        object: &Value,
        method: InstanceId,
    ) -> Option<Conversion> {
        let (cv, reference) = (self.instances[method].qualifiers, self.instances[method].reference);
        let binds = match (reference, object.category) {
            (Some(ReferenceKind::Lvalue), category) => category == Category::Lvalue || cv.is_const,
            (Some(ReferenceKind::Rvalue), category) => category != Category::Lvalue,
            (None, _) => true,
        };
        let binding = Some(reference.map_or(Binding::Object, Binding::Reference));
        let standard = Standard { binding, ..Standard::new(Rank::Exact, object.ty.with(cv)) };
        (binds && includes(cv, object.ty.cv)).then_some(Conversion::Standard(standard))
    }

    /// `Less` is better.
    pub(super) fn compare_conversions(&self, a: &Conversion, b: &Conversion) -> Ordering {
        let key = |conversion: &Conversion| match conversion {
            Conversion::Standard(step) => (!step.is_initializer_list, 0),
            Conversion::User(_, step) => (!step.is_initializer_list, 1),
            Conversion::Ellipsis => (true, 2),
        };
        key(a).cmp(&key(b)).then_with(|| match (a, b) {
            (Conversion::Standard(a), Conversion::Standard(b)) => self.compare_standard(a, b),
            (Conversion::User(via, a), Conversion::User(other, b))
                if via == other && (via.is_some() || a.to.is(b.to)) =>
            {
                self.compare_standard(a, b)
            }
            // The standard has these tie, and nvcc does not: `pair = {}` moves from an empty pair.
            (Conversion::User(None, a), Conversion::User(None, b)) => {
                let is_moved =
                    |it: &Standard| it.binding == Some(Binding::Reference(ReferenceKind::Rvalue));
                let are_references = a.binding.is_some() && b.binding.is_some();
                if are_references { is_moved(b).cmp(&is_moved(a)) } else { Ordering::Equal }
            }
            _ => Ordering::Equal,
        })
    }

    pub(super) fn compare_standard(&self, a: &Standard, b: &Standard) -> Ordering {
        let fewer_qualifiers = |a: Ty, b: Ty| {
            if a.is(b) { includes(a.cv, b.cv).cmp(&includes(b.cv, a.cv)) } else { Ordering::Equal }
        };
        let by_distance = match (a.base_distance, b.base_distance) {
            (0, _) | (_, 0) => Ordering::Equal,
            (a, b) => a.cmp(&b),
        };
        let by_pointee = match (self.pointee(a.to), self.pointee(b.to)) {
            (Some(a), Some(b)) => fewer_qualifiers(a, b),
            _ => Ordering::Equal,
        };
        let by_binding = match (a.binding, b.binding) {
            (Some(Binding::Reference(first)), Some(Binding::Reference(second)))
                if first != second =>
            {
                if first == ReferenceKind::Rvalue {
                    Ordering::Less
                } else {
                    Ordering::Greater
                }
            }
            (Some(_), Some(_)) => fewer_qualifiers(a.to, b.to),
            _ => Ordering::Equal,
        };
        let by_length =
            a.array_length.zip(b.array_length).map_or(Ordering::Equal, |(a, b)| a.cmp(&b));
        a.rank.cmp(&b.rank).then(by_length).then(by_distance).then(by_pointee).then(by_binding)
    }
}

fn binds_temporaries(referent: Ty, kind: ReferenceKind) -> bool {
    kind == ReferenceKind::Rvalue || (referent.cv.is_const && !referent.cv.is_volatile)
}
