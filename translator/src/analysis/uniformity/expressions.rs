//! The uniformity analysis of expressions and of memory.

use super::facts::{Contents, Facts, Object, Offsets};
use super::{Run, Scope};
use crate::analysis::constants::constant;
use crate::analysis::places::{is_shared, is_volatile};
use crate::front::token::Pos;
use crate::ir::*;
use std::rc::Rc;
use std::{mem, ptr};

/// The size of an access whose real size is not known.
const ANY_SIZE: u64 = u64::MAX;

impl Run<'_> {
    pub(super) fn facts(&mut self, expr: &Expr) -> Facts {
        use ExprKind::*;
        match expr.kind {
            // These are never more than one scalar, which need not be made into contents and back.
            Int(_)
            | Float(_)
            | AddressOf(_)
            | Unary(..)
            | Binary(..)
            | Cast { .. }
            | Builtin(..) => {
                if self.step() {
                    self.scalar(expr)
                } else {
                    Facts::default()
                }
            }
            _ => self.value(expr).summary(),
        }
    }

    /// Gives whether the analysis goes on.
    fn step(&mut self) -> bool {
        self.steps_left = self.steps_left.saturating_sub(1);
        self.steps_left > 0
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Contents {
        if !self.step() {
            return Contents::default();
        }
        if let ExprKind::Local(local) = expr.kind {
            return self.stack[self.slot(local)].read_at(0, self.module.size_of(expr.ty));
        }
        if expr.is_place() {
            let address = self.address(expr);
            return self.load(expr, &address);
        }
        match &expr.kind {
            ExprKind::Field(record, index) => {
                let offset = self.field_offset(record.ty, *index);
                self.value(record).read_at(offset, self.module.size_of(expr.ty))
            }
            ExprKind::Aggregate(parts) => self.aggregate(expr.ty, parts),
            ExprKind::Assign(place, value) => {
                let value = self.value(value);
                self.store(place, value.clone());
                value
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                let varies = self.facts(condition).varies;
                let mut value = self.maybe(varies, |run| run.value(then));
                value.absorb(&self.maybe(varies, |run| run.value(otherwise)));
                value.varying_if(varies)
            }
            ExprKind::Call(callee, arguments) => {
                let arguments = arguments.iter().map(|argument| self.value(argument)).collect();
                if self.reach(expr) {
                    self.findings.partly_called.insert(*callee);
                }
                match &self.module.functions[*callee].body[..] {
                    [Stmt { kind: StmtKind::Return(Some(result)), .. }]
                        if ptr::eq(self.dropped, expr) =>
                    {
                        self.dropping(result, |run| run.call(*callee, arguments))
                    }
                    _ => self.call(*callee, arguments),
                }
            }
            _ => Contents::all(&self.scalar(expr)),
        }
    }

    fn scalar(&mut self, expr: &Expr) -> Facts {
        match &expr.kind {
            ExprKind::AddressOf(place) => self.address(place),
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or, left, right) => {
                let varies = self.facts(left).varies;
                Facts::number(self.maybe(varies, |run| run.facts(right).varies) || varies)
            }
            ExprKind::Binary(BinaryOp::Add, ..) if self.is_rank(expr) => Facts::LANE_BITS,
            ExprKind::Binary(op, left, right) => {
                let operands = (self.facts(left), self.facts(right));
                (self.operator_in_warp(*op, [(left, &operands.0), (right, &operands.1)]))
                    .unwrap_or_else(|| self.arithmetic(expr.ty, operands.0, &operands.1))
            }
            ExprKind::Unary(_, operand) => self.facts(operand).blurred(),
            ExprKind::Compound(_, place, value) => {
                let value = self.facts(value);
                self.update(place, &value)
            }
            ExprKind::Step { place, .. } => self.update(place, &Facts::default()),
            ExprKind::Cast { value, .. } => self.cast(expr.ty, value),
            ExprKind::Builtin(name, arguments) => self.builtin(expr, *name, arguments),
            ExprKind::Comma(exprs) => {
                exprs.iter().for_each(|expr| drop(self.value(expr)));
                Facts::default()
            }
            _ => Facts::default(),
        }
    }

    /// Notes an operation that only some threads may reach, and gives whether this is one.
    fn reach(&mut self, expr: &Expr) -> bool {
        let diverges = self.control.varies() && self.sync.is_operation(expr);
        if diverges {
            self.findings.divergent.insert(self.frame.function);
        }
        diverges
    }

    fn arithmetic(&self, ty: TypeId, mut left: Facts, right: &Facts) -> Facts {
        match self.module.types[ty] {
            Type::Pointer(_) => left.varying_if(right.varies).blurred(),
            Type::Int(_) => {
                left.absorb(right);
                left.blurred()
            }
            _ => Facts::number(left.varies || right.varies),
        }
    }

    fn cast(&mut self, ty: TypeId, value: &Expr) -> Facts {
        let facts = self.facts(value);
        match (self.module.types[value.ty], self.module.types[ty]) {
            (Type::Int(_), Type::Pointer(_)) if facts.pointees.is_empty() => {
                Facts::address_of(Object::Unknown).varying_if(facts.varies)
            }
            (Type::Int(_), Type::Pointer(_)) if facts.points_to_private() => facts.blurred(),
            // Each thread's copy of a variable may have an address of its own.
            (Type::Pointer(_), Type::Int(_)) => {
                let is_private = facts.points_to_private();
                facts.varying_if(is_private)
            }
            (_, Type::Pointer(_) | Type::Int(_)) => facts,
            _ => Facts::number(facts.varies),
        }
    }

    fn aggregate(&mut self, ty: TypeId, parts: &[Expr]) -> Contents {
        let mut whole = Contents::default();
        for (index, part) in parts.iter().enumerate() {
            let size = self.module.size_of(part.ty);
            let offset = match self.module.record(ty) {
                Some(record) => record.fields[index].offset,
                None => size * index as u64,
            };
            whole.write_at(offset, size, &self.value(part));
        }
        whole
    }

    fn builtin(&mut self, call: &Expr, name: Intrinsic, arguments: &[Expr]) -> Facts {
        if let Some(result) = self.builtin_in_warp(call.pos, name, arguments) {
            return result;
        }
        let effects = name.effects();
        let mut result = Facts::number(effects.varies);
        let mut pointers = Vec::new();
        for argument in arguments {
            let facts = self.facts(argument).blurred();
            if self.module.pointer(argument.ty).is_some() {
                result = result.varying_if(facts.varies);
                pointers.push(facts);
            } else {
                result.absorb(&facts);
            }
        }
        self.reach(call);
        let only_stores = ptr::eq(self.dropped, call)
            && matches!(name, Intrinsic::OpenCl(OpenCl::atomic_xchg | OpenCl::atom_xchg));
        for pointer in pointers.iter().filter(|_| effects.reads && !only_stores) {
            result.absorb(&self.read(pointer, ANY_SIZE).summary());
        }
        for pointer in pointers.iter().filter(|_| effects.writes) {
            self.write(pointer, ANY_SIZE, Contents::all(&result));
            if effects.synchronizes {
                self.note_poll(call.pos, pointer);
            }
        }
        if self.module.pointer(call.ty).is_some() {
            pointers.iter().for_each(|pointer| result.absorb(pointer));
        }
        // A vote of the block has one result for all, whatever each thread put in.
        if [Exchange::CountVotes.into(), Intrinsic::ThreadsRemain].contains(&name) {
            Facts::default()
        } else {
            result
        }
    }

    /// Runs the code that evaluates an expression whose value nothing uses.
    pub(super) fn dropping(
        &mut self,
        expr: &Expr,
        run: impl FnOnce(&mut Self) -> Contents,
    ) -> Contents {
        let outer = mem::replace(&mut self.dropped, expr);
        let value = run(self);
        self.dropped = outer;
        value
    }

    /// An atomic addition whose result is dropped.
    pub(super) fn sum(&mut self, pos: Pos, address: &Expr, value: &Expr) {
        let (site, address) = (self.site(pos), self.facts(address));
        self.value(value);
        address.pointees.keys().for_each(|object| self.note_write(*object));
        self.sums.extend(address.pointees.keys().map(|object| (site, *object)));
        let is_known =
            !address.pointees.is_empty() && !address.pointees.contains_key(&Object::Unknown);
        if !is_known || self.points_to_shared(&address) {
            self.findings.watched_sums.insert(site);
        }
    }

    fn field_offset(&self, record: TypeId, index: usize) -> u64 {
        self.module.record(record).map_or(0, |record| record.fields[index].offset)
    }

    fn address(&mut self, place: &Expr) -> Facts {
        match &place.kind {
            ExprKind::Local(local) => Facts::address_of(Object::Private(self.slot(*local))),
            ExprKind::Global(global) => Facts::address_of(Object::Variable(*global)),
            ExprKind::Deref(pointer) => self.facts(pointer),
            ExprKind::Field(record, index) => {
                let offset = self.field_offset(record.ty, *index);
                self.address(record).advanced(offset, offset)
            }
            ExprKind::Index(whole, index) => {
                self.element(whole, index, self.module.size_of(place.ty))
            }
            _ => Facts::default(),
        }
    }

    fn element(&mut self, whole: &Expr, index: &Expr, size: u64) -> Facts {
        let length = match self.module.types[whole.ty] {
            Type::Array { length, .. } => Some(length),
            _ => None,
        };
        let start = if length.is_some() { self.address(whole) } else { self.facts(whole) };
        let start = start.varying_if(self.facts(index).varies);
        let known = constant(index).and_then(|index| u64::try_from(index).ok());
        match (known, length) {
            (Some(index), Some(_)) => {
                start.advanced(index.saturating_mul(size), index.saturating_mul(size))
            }
            (Some(0), None) => start,
            // Programs run past the end of an inner array, into the next.
            (None, Some(length)) if !matches!(whole.kind, ExprKind::Index(..)) => {
                start.advanced(0, length.saturating_sub(1) * size)
            }
            _ => start.blurred(),
        }
    }

    fn update(&mut self, place: &Expr, operand: &Facts) -> Facts {
        let address = self.address(place);
        let old = self.load(place, &address).summary();
        let new = self.arithmetic(place.ty, old, operand);
        self.store_at(place, &address, Contents::all(&new));
        new
    }

    fn load(&mut self, place: &Expr, address: &Facts) -> Contents {
        let is_volatile = is_volatile(self.module, place);
        let is_in_step = is_volatile && self.points_to_shared(address);
        if is_in_step {
            self.findings.volatile_loads.insert(self.site(place.pos));
        }
        if is_volatile {
            self.note_poll(place.pos, address);
        }
        self.read(address, self.module.size_of(place.ty)).varying_if(is_volatile && !is_in_step)
    }

    pub(super) fn store(&mut self, place: &Expr, value: Contents) {
        let address = self.address(place);
        self.store_at(place, &address, value);
    }

    fn store_at(&mut self, place: &Expr, address: &Facts, value: Contents) {
        if is_volatile(self.module, place) && self.points_to_shared(address) {
            self.findings.volatile_stores.insert(self.site(place.pos));
        }
        let size = self.module.size_of(place.ty);
        let target = address.sole_target().filter(|(slot, _)| *slot < self.stack.len());
        match (&place.kind, target) {
            _ if self.control.varies() => self.write(address, size, value),
            (ExprKind::Local(local), _) => self.replace(*local, value),
            (_, Some((slot, offset))) => {
                let mut whole = Contents::clone(&self.stack[slot]);
                whole.overwrite(offset, size, &value);
                self.replace_in(slot, whole);
            }
            _ => self.write(address, size, value),
        }
    }

    fn read(&mut self, address: &Facts, size: u64) -> Contents {
        let mut value = Contents::default();
        for (object, offsets) in address.pointees.entries() {
            if let Object::Private(slot) = object {
                // A pointer may outlive the call that its variable belonged to.
                self.stack.get(*slot).inspect(|it| value.absorb(&it.read(*offsets, size)));
            } else {
                self.note_read(*object);
                let loaded = Facts::address_of(Object::Unknown).varying_if(self.changes(*object));
                value.write(Offsets::START, size, &Contents::all(&loaded));
            }
        }
        value.varying_if(address.varies)
    }

    fn write(&mut self, address: &Facts, size: u64, value: Contents) {
        let value = value.varying_if(address.varies || self.control.varies());
        for (object, offsets) in address.pointees.entries() {
            if let Object::Private(slot) = object {
                if let Some(variable) = self.stack.get_mut(*slot) {
                    Rc::make_mut(variable).write(*offsets, size, &value);
                }
            } else {
                self.note_write(*object);
                self.publish(&value.summary());
            }
        }
    }

    /// Any pointer that is loaded could lead to a variable whose address has been stored.
    fn publish(&mut self, stored: &Facts) {
        for object in stored.pointees.keys() {
            let Object::Private(slot) = object else { continue };
            if self.scope == Scope::Predicated {
                self.steps_left = 0;
            } else if let Some(variable) = self.stack.get_mut(*slot) {
                self.published.insert(*slot);
                Rc::make_mut(variable).absorb(&Contents::all(&Facts::number(true)));
            }
        }
    }

    /// Whether threads may find different values in memory that is not private. Those that are
    /// active together do not, unless the program races.
    fn changes(&self, object: Object) -> bool {
        if self.scope != Scope::Predicated {
            let is_own = |global: GlobalId| self.module.globals[global].storage == Storage::Thread;
            return matches!(object, Object::Variable(global) if is_own(global));
        }
        let is_written = self.written.contains(&object) || self.written.contains(&Object::Unknown);
        match object {
            Object::Variable(global) => match self.module.globals[global].storage {
                Storage::Constant | Storage::ReadOnly => false,
                Storage::Device => is_written,
                _ => true,
            },
            Object::Argument(_) => is_written,
            _ => true,
        }
    }

    fn points_to_shared(&self, address: &Facts) -> bool {
        address.pointees.keys().any(|object| {
            matches!(object, Object::Variable(it) if is_shared(self.module.globals[*it].storage))
        })
    }
}
