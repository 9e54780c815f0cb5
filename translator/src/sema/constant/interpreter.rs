//! Runs the IR of a constant expression, and of the `constexpr` functions that it calls.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::memory::{Address, Datum, Memory, decode, encode};
use super::scalars::Scalar;
use crate::front::token::Pos;
use crate::ir::{self, BinaryOp, Expr, ExprKind, Stmt, StmtKind, Type};
use crate::sema::Sema;
use crate::sema::error::{Error, Result};
use crate::sema::limits::{CONSTANT_BYTES, CONSTANT_CALLS, CONSTANT_STEPS};

enum Flow {
    Next,
    Break,
    Continue,
    Return(Datum),
}

#[derive(Default)]
struct Frame {
    /// `None` for the expression itself, whose locals are the current body's.
    function: Option<Rc<ir::Function>>,
    locals: FxHashMap<ir::LocalId, Address>,
}

struct Interpreter<'s, 'u> {
    sema: &'s mut Sema<'u>,
    memory: Memory,
    frame: Frame,
    /// The code would otherwise run on the device, whose result must be the same as ours. So it may
    /// not meet a float, which a device rounds in its own way, or a variable that can change.
    is_folding: bool,
    globals: FxHashMap<ir::GlobalId, Address>,
    depth: u64,
    steps: u64,
    allocated: u64,
}

/// The functions that evaluations have called. One that failed to build has `None`.
pub(in crate::sema) type Callees = FxHashMap<ir::FunctionId, Option<Rc<ir::Function>>>;

/// Folding gives up past these, and leaves the work to the device.
const FOLDING_STEPS: u64 = 100_000;
const FOLDING_CALLS: u64 = 64;
const FOLDING_BYTES: u64 = 1 << 20;

fn not_constant(pos: Pos) -> Error {
    Error::invalid(pos, "this is not a constant expression")
}

pub(super) fn run(sema: &mut Sema, code: &Expr, is_folding: bool) -> Result<Expr> {
    let (memory, frame, globals) = Default::default();
    let mut interpreter =
        Interpreter { sema, memory, frame, is_folding, globals, depth: 0, steps: 0, allocated: 0 };
    let datum = interpreter.value(code)?;
    let module = &mut interpreter.sema.module;
    let bytes = encode(module, datum, code.ty);
    interpreter
        .memory
        .constant(module, &bytes, code.ty, code.pos)
        .ok_or_else(|| not_constant(code.pos))
}

impl Interpreter<'_, '_> {
    fn module(&self) -> &ir::Module {
        &self.sema.module
    }

    fn refuse_to_fold(&self, is_refused: bool, pos: Pos) -> Result<()> {
        if self.is_folding && is_refused { Err(not_constant(pos)) } else { Ok(()) }
    }

    fn zeroed(&mut self, ty: ir::TypeId, pos: Pos) -> Result<Vec<u8>> {
        let size = self.module().size_of(ty);
        self.allocated += size;
        self.refuse_to_fold(self.allocated > FOLDING_BYTES, pos)?;
        self.sema.stay_within(CONSTANT_BYTES, self.allocated, pos)?;
        Ok(vec![0; size as usize])
    }

    fn load(&self, address: Address, place: &Expr) -> Result<Datum> {
        let bytes = self
            .memory
            .read(address, self.module().size_of(place.ty))
            .ok_or_else(|| not_constant(place.pos))?;
        Ok(decode(self.module(), bytes, place.ty))
    }

    fn store(&mut self, address: Address, datum: Datum, place: &Expr) -> Result<()> {
        let bytes = encode(self.module(), datum, place.ty);
        self.memory.write(address, &bytes).ok_or_else(|| not_constant(place.pos))
    }

    fn scalar(&mut self, expr: &Expr) -> Result<Scalar> {
        match self.value(expr)? {
            Datum::Scalar(scalar) => Ok(scalar),
            Datum::Bytes(_) => Err(not_constant(expr.pos)),
        }
    }

    fn integer(&mut self, expr: &Expr) -> Result<i128> {
        self.scalar(expr)?.bits().ok_or_else(|| not_constant(expr.pos))
    }

    fn holding(&mut self, value: &Expr, place: Option<Expr>) -> Result<Address> {
        let datum = self.value(value)?;
        Ok(self.memory.allocate(Some(encode(self.module(), datum, value.ty)), place))
    }

    fn address(&mut self, place: &Expr) -> Result<Address> {
        match &place.kind {
            ExprKind::Local(local) => self.local(*local, place.pos),
            ExprKind::Global(global) => self.global(*global, place),
            ExprKind::String(text) => {
                Ok(self.memory.allocate(Some([text, &[0][..]].concat()), Some(place.clone())))
            }
            ExprKind::Deref(pointer) => self.integer(pointer),
            ExprKind::Field(record, index) => {
                let offset = self
                    .module()
                    .record(record.ty)
                    .map_or(0, |record| record.fields[*index].offset);
                Ok(self.address(record)? + Address::from(offset))
            }
            ExprKind::Index(base, index) => {
                let start = if self.module().pointer(base.ty).is_some() {
                    self.integer(base)?
                } else {
                    self.address(base)?
                };
                let size = Address::from(self.module().size_of(place.ty));
                Ok(start + Address::from(self.integer(index)? as i64) * size)
            }
            _ => self.holding(place, None),
        }
    }

    fn local(&mut self, local: ir::LocalId, pos: Pos) -> Result<Address> {
        if let Some(&known) = self.frame.locals.get(&local) {
            return Ok(known);
        }
        let (body, is_own) = (&self.sema.body, self.frame.function.is_none());
        self.refuse_to_fold(!(is_own && body.foldable.contains(&local)), pos)?;
        let address = match body.constants.get(&local).filter(|_| is_own).cloned() {
            Some(constant) => self.holding(&constant, None)?,
            None => self.memory.allocate(None, None),
        };
        self.frame.locals.insert(local, address);
        Ok(address)
    }

    fn global(&mut self, global: ir::GlobalId, place: &Expr) -> Result<Address> {
        let is_table = self.module().globals[global].storage == ir::Storage::ReadOnly;
        self.refuse_to_fold(!is_table, place.pos)?;
        if let Some(&known) = self.globals.get(&global) {
            return Ok(known);
        }
        let initializer = self.module().globals[global].initializer.clone();
        let address = match initializer.filter(|_| self.sema.constant_globals.contains(&global)) {
            Some(initializer) => self.holding(&initializer, Some(place.clone()))?,
            None => self.memory.allocate(None, Some(place.clone())),
        };
        self.globals.insert(global, address);
        Ok(address)
    }

    fn value(&mut self, expr: &Expr) -> Result<Datum> {
        self.count_step(expr.pos)?;
        let (ty, pos) = (self.module().types[expr.ty], expr.pos);
        self.refuse_to_fold(matches!(ty, Type::Float | Type::Double), pos)?;
        let scalar = match &expr.kind {
            ExprKind::Int(_) | ExprKind::Float(_) => Scalar::of(self.module(), expr),
            ExprKind::Zero => {
                return self
                    .zeroed(expr.ty, pos)
                    .map(|bytes| decode(self.module(), &bytes, expr.ty));
            }
            ExprKind::Aggregate(parts) => return self.aggregate(expr, parts),
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::String(_)
            | ExprKind::Deref(_)
            | ExprKind::Field(..)
            | ExprKind::Index(..) => {
                return self.address(expr).and_then(|address| self.load(address, expr));
            }
            ExprKind::AddressOf(place) => Some(Scalar::Int(self.address(place)?)),
            ExprKind::Unary(op, operand) => self.scalar(operand)?.unary(*op, ty),
            ExprKind::Binary(op, left, right) => match (op, self.scalar(left)?) {
                (BinaryOp::And | BinaryOp::Or, first)
                    if first.is_true() == (*op == BinaryOp::Or) =>
                {
                    Some(first)
                }
                (_, first) => self
                    .scalar(right)
                    .map(|second| self.operate(*op, (first, left.ty), (second, right.ty), ty))?,
            },
            ExprKind::Assign(place, value) => {
                let (datum, address) = (self.value(value)?, self.address(place)?);
                return self.store(address, datum.clone(), place).map(|()| datum);
            }
            ExprKind::Compound(op, place, value) => self
                .scalar(value)
                .and_then(|right| self.update(*op, place, (right, value.ty)))?
                .map(|it| it.1),
            ExprKind::Step { place, is_increment, is_postfix } => {
                let one = if matches!(ty, Type::Float | Type::Double) {
                    Scalar::Float(1.0)
                } else {
                    Scalar::Int(1)
                };
                let int = self.sema.ir_type(crate::sema::types::Ty::LONG);
                let op = if *is_increment { BinaryOp::Add } else { BinaryOp::Subtract };
                let right = (one, if matches!(ty, Type::Pointer(_)) { int } else { expr.ty });
                self.update(op, place, right)?.map(|(old, new)| if *is_postfix { old } else { new })
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                let taken = if self.scalar(condition)?.is_true() { then } else { otherwise };
                return self.value(taken);
            }
            ExprKind::Cast { value, .. } if ty == Type::Void => return self.value(value),
            ExprKind::Cast { value, .. } => {
                let reads_address =
                    matches!(ty, Type::Int(_)) && self.module().pointer(value.ty).is_some();
                self.refuse_to_fold(reads_address, pos)?;
                self.scalar(value)?.convert(ty)
            }
            ExprKind::Call(function, arguments) => return self.call(*function, arguments, pos),
            ExprKind::Sequence(statements, last) => match self.block(statements)? {
                Flow::Next => return self.value(last),
                _ => None,
            },
            ExprKind::Builtin(ir::Intrinsic::IsConstantEvaluated, _) => {
                self.refuse_to_fold(true, pos)?;
                self.sema.body.has_asked_if_constant = true;
                Some(Scalar::Int(1))
            }
            ExprKind::Builtin(name, arguments) => match &arguments[..] {
                [only] => self.scalar(only)?.builtin(*name, self.module().types[only.ty]),
                _ => None,
            },
            ExprKind::Comma(_) => None,
        };
        scalar.map(Datum::Scalar).ok_or_else(|| not_constant(pos))
    }

    fn count_step(&mut self, pos: Pos) -> Result<()> {
        self.steps += 1;
        self.refuse_to_fold(self.steps > FOLDING_STEPS || self.depth > FOLDING_CALLS, pos)?;
        self.sema.stay_within(CONSTANT_STEPS, self.steps, pos)
    }

    fn aggregate(&mut self, whole: &Expr, parts: &[Expr]) -> Result<Datum> {
        let mut bytes = self.zeroed(whole.ty, whole.pos)?;
        for (index, part) in parts.iter().enumerate() {
            let part = self.value(part).map(|datum| encode(self.module(), datum, part.ty))?;
            let offset = self
                .module()
                .record(whole.ty)
                .map_or(index * part.len(), |record| record.fields[index].offset as usize);
            bytes[offset..offset + part.len()].copy_from_slice(&part);
        }
        Ok(Datum::Bytes(bytes))
    }

    /// Pointers step by whole elements.
    fn operate(
        &self,
        op: BinaryOp,
        left: (Scalar, ir::TypeId),
        right: (Scalar, ir::TypeId),
        ty: Type,
    ) -> Option<Scalar> {
        let module = self.module();
        let (Some(pointer), false, Scalar::Int(a), Scalar::Int(b)) =
            (module.pointer(left.1), op.is_comparison(), left.0, right.0)
        else {
            return left.0.binary(op, right.0, ty);
        };
        let size = i128::from(module.size_of(pointer.pointee));
        match module.pointer(right.1) {
            Some(_) => (a - b).checked_div(size).map(Scalar::Int),
            None => left.0.binary(op, Scalar::Int(b.checked_mul(size)?), ty),
        }
    }

    /// `place op= right`. Gives the old value and the new.
    fn update(
        &mut self,
        op: BinaryOp,
        place: &Expr,
        right: (Scalar, ir::TypeId),
    ) -> Result<Option<(Scalar, Scalar)>> {
        let address = self.address(place)?;
        let Datum::Scalar(old) = self.load(address, place)? else { return Ok(None) };
        let own = self.module().types[place.ty];
        let work = match own {
            Type::Pointer(_) => own,
            Type::Int(int) if op.is_shift() => {
                Type::Int(ir::IntType { bits: int.bits.max(32), ..int })
            }
            _ => self.module().types[right.1],
        };
        let new = old
            .convert(work)
            .and_then(|left| self.operate(op, (left, place.ty), right, work)?.convert(own));
        new.map(|new| self.store(address, Datum::Scalar(new), place).map(|()| (old, new)))
            .transpose()
    }

    fn call(&mut self, id: ir::FunctionId, arguments: &[Expr], pos: Pos) -> Result<Datum> {
        self.sema.stay_within(CONSTANT_CALLS, self.depth + 1, pos)?;
        self.check_constexpr(id, pos)?;
        let arguments: Vec<Address> =
            arguments.iter().map(|it| self.holding(it, None)).collect::<Result<_>>()?;
        let function = self.function(id, pos)?;
        let locals = function.parameters.iter().copied().zip(arguments).collect();
        let frame = Frame { function: Some(function.clone()), locals };
        let caller = std::mem::replace(&mut self.frame, frame);
        self.depth += 1;
        let flow = self.block(&function.body);
        self.depth -= 1;
        self.frame = caller;
        match flow
            .map_err(|error| error.note(pos, format!("in this call of `{}`", function.cpp_name)))?
        {
            Flow::Return(datum) => Ok(datum),
            _ => Ok(Datum::Bytes(Vec::new())),
        }
    }

    /// A constructor is tried even if it is not `constexpr`: CUDA lets a device variable have an empty one.
    fn check_constexpr(&mut self, id: ir::FunctionId, pos: Pos) -> Result<()> {
        if self.sema.constant_callees.contains_key(&id) {
            return Ok(());
        }
        let source = *self.sema.sources.get(&id).ok_or_else(|| not_constant(pos))?;
        if !self.sema.merged_flags(source.declared, source.defined).is_constexpr
            && !self.sema.decl_of(source.defined).is_constructor()
            && !matches!(
                self.sema.decl_of(source.defined).body(),
                crate::front::item::FunctionBody::Defaulted
            )
        {
            return Err(Error::invalid(
                pos,
                format!("`{}` is not `constexpr`", self.module().functions[id].cpp_name),
            ));
        }
        Ok(())
    }

    fn function(&mut self, id: ir::FunctionId, pos: Pos) -> Result<Rc<ir::Function>> {
        match self.sema.constant_callees.get(&id) {
            Some(Some(known)) => return Ok(known.clone()),
            // Folding drops the error, so trying again could take exponential time.
            known => self.refuse_to_fold(known.is_some(), pos)?,
        }
        if let Err(error) = self.sema.build_function(id) {
            self.sema.constant_callees.insert(id, None);
            return Err(error.note(pos, "in this constant expression"));
        }
        if !self.sema.sources[&id].is_built {
            return Err(not_constant(pos));
        }
        let function = Rc::new(self.sema.module.functions[id].clone());
        self.sema.constant_callees.insert(id, Some(function.clone()));
        Ok(function)
    }

    fn block(&mut self, statements: &[Stmt]) -> Result<Flow> {
        for statement in statements {
            match self.statement(statement)? {
                Flow::Next => {}
                jump => return Ok(jump),
            }
        }
        Ok(Flow::Next)
    }

    fn statement(&mut self, statement: &Stmt) -> Result<Flow> {
        match &statement.kind {
            StmtKind::Declare(local, value) => {
                let ty = self
                    .frame
                    .function
                    .as_ref()
                    .map_or(&self.sema.body.locals, |function| &function.locals)[*local]
                    .ty;
                let address = match value {
                    Some(value) => self.holding(value, None)?,
                    None => self
                        .zeroed(ty, statement.pos)
                        .map(|bytes| self.memory.allocate(Some(bytes), None))?,
                };
                self.frame.locals.insert(*local, address);
                Ok(Flow::Next)
            }
            StmtKind::Expr(expr) => self.value(expr).map(|_| Flow::Next),
            StmtKind::Block(block) => self.block(block),
            StmtKind::If { condition, then, otherwise } => {
                let taken = if self.scalar(condition)?.is_true() { then } else { otherwise };
                self.block(taken)
            }
            StmtKind::Loop(parts) => self.run_loop(parts, statement.pos),
            StmtKind::Switch { value, cases } => self.run_switch(value, cases),
            StmtKind::Break => Ok(Flow::Break),
            StmtKind::Continue => Ok(Flow::Continue),
            StmtKind::Return(value) => value
                .as_ref()
                .map_or(Ok(Datum::Bytes(Vec::new())), |value| self.value(value))
                .map(Flow::Return),
            StmtKind::Label(_) | StmtKind::Goto(_) | StmtKind::Asm(_) => {
                Err(not_constant(statement.pos))
            }
        }
    }

    fn run_loop(&mut self, parts: &ir::Loop, pos: Pos) -> Result<Flow> {
        self.block(&parts.init)?;
        let mut skips_test = parts.tests_last;
        while std::mem::take(&mut skips_test)
            || parts
                .condition
                .as_ref()
                .map_or(Ok(true), |it| self.scalar(it).map(Scalar::is_true))?
        {
            self.count_step(pos)?;
            match self.block(&parts.body)? {
                Flow::Break => break,
                Flow::Next | Flow::Continue => {
                    drop(parts.step.as_ref().map(|step| self.value(step)).transpose()?)
                }
                returned => return Ok(returned),
            }
        }
        Ok(Flow::Next)
    }

    fn run_switch(&mut self, value: &Expr, cases: &[ir::Case]) -> Result<Flow> {
        let value = self.integer(value)?;
        let first = cases
            .iter()
            .position(|case| case.values.contains(&value))
            .or(cases.iter().position(|case| case.is_default));
        for case in &cases[first.unwrap_or(cases.len())..] {
            match self.block(&case.body)? {
                Flow::Next => {}
                Flow::Break => break,
                jump => return Ok(jump),
            }
        }
        Ok(Flow::Next)
    }
}
