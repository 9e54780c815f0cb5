//! Gives back the names and the arithmetic that the source had for its constants.
//!
//! ```text
//! local float tile[16];                   #define BLOCK_SIZE 16
//! if (i == 15) {                          local float tile[BLOCK_SIZE];
//!                                         if (i == BLOCK_SIZE - 1) {
//! ```
//!
//! What stands for a literal is IR of the literal's type, and a name is defined as the very
//! expression that it replaces. Any step that OpenCL might compute otherwise stays a number: an
//! overflow, an inexact conversion, or a double on a device that has none.

use crate::analysis::constants::{constant, convert_literal, integer_value};
use crate::analysis::uses::{addressed_locals, assigned_locals, is_same};
use crate::arena::Arena;
use crate::front::token::Pos;
use crate::ir::*;
use crate::lower::{Program, Wording};
use rustc_hash::{FxHashMap, FxHashSet};
use std::mem;
use std::sync::Arc;

/// The macros that C's headers and OpenCL share.
const STANDARD: &[(&str, Type, ExprKind)] = {
    use std::f32::consts as single;
    use std::f64::consts as double;
    const fn float(name: &str, value: f32) -> (&str, Type, ExprKind) {
        (name, Type::Float, ExprKind::Float(value as f64))
    }
    const fn int(name: &str, ty: IntType, value: i128) -> (&str, Type, ExprKind) {
        (name, Type::Int(ty), ExprKind::Int(value))
    }
    &[
        int("CHAR_BIT", IntType::INT, 8),
        int("UCHAR_MAX", IntType::INT, u8::MAX as i128),
        int("SHRT_MIN", IntType::INT, i16::MIN as i128),
        int("SHRT_MAX", IntType::INT, i16::MAX as i128),
        int("USHRT_MAX", IntType::INT, u16::MAX as i128),
        int("INT_MIN", IntType::INT, i32::MIN as i128),
        int("INT_MAX", IntType::INT, i32::MAX as i128),
        int("UINT_MAX", IntType::UINT, u32::MAX as i128),
        int("LONG_MIN", IntType::LONG, i64::MIN as i128),
        int("LONG_MAX", IntType::LONG, i64::MAX as i128),
        int("ULONG_MAX", IntType::ULONG, u64::MAX as i128),
        float("FLT_MIN", f32::MIN_POSITIVE),
        float("FLT_MAX", f32::MAX),
        float("FLT_EPSILON", f32::EPSILON),
        float("M_E_F", single::E),
        float("M_LN2_F", single::LN_2),
        float("M_PI_F", single::PI),
        float("M_PI_2_F", single::FRAC_PI_2),
        float("M_SQRT2_F", single::SQRT_2),
        ("M_E", Type::Double, ExprKind::Float(double::E)),
        ("M_LN2", Type::Double, ExprKind::Float(double::LN_2)),
        ("M_PI", Type::Double, ExprKind::Float(double::PI)),
        ("M_PI_2", Type::Double, ExprKind::Float(double::FRAC_PI_2)),
        ("M_SQRT2", Type::Double, ExprKind::Float(double::SQRT_2)),
    ]
};

/// Ends the name of a double that is used as a float, if the double is there too.
const AS_FLOAT: &str = "_F";

pub fn run(Program { module, signatures, arithmetic, wording, .. }: &mut Program) {
    let mut namer = Namer {
        uses: module.macro_uses.clone(),
        has_doubles: !arithmetic.stores_doubles_as_bits,
        module,
        constants: Vec::new(),
        by_name: FxHashMap::default(),
        standard: FxHashMap::default(),
        locals: None,
        enumerators: Vec::new(),
    };
    let module = &*namer.module;
    let records = module.live_types().into_iter().filter_map(|ty| module.record(ty));
    let fields = records.flat_map(|it| &it.fields).map(|it| &it.declarator);
    let tables = module.live_tables().into_iter().map(|id| &module.globals[id].declarator);
    let lengths = lengths_of(fields.chain(tables));
    namer.spell_out(lengths, None, wording);
    for id in namer.module.functions.handles() {
        let kernel = namer.module.kernels.iter().position(|it| it.function == id);
        let shared = kernel.iter().flat_map(|index| &signatures[*index].shared);
        let lengths = lengths_of(shared.map(|it| &namer.module.globals[*it].declarator));
        namer.function(id, lengths, wording);
    }
    wording.constants = namer.in_order();
}

fn lengths_of<'a>(
    declarators: impl Iterator<Item = &'a Option<Arc<Declarator>>>,
) -> Vec<Arc<Formula>> {
    declarators.flatten().flat_map(|it| it.lengths.clone()).collect()
}

struct Namer<'a> {
    module: &'a mut Module,
    uses: Arc<MacroUses>,
    has_doubles: bool,
    /// Those that the text defines, each with its rank if it was a macro.
    constants: Vec<(GlobalId, Option<usize>)>,
    by_name: FxHashMap<String, Vec<GlobalId>>,
    standard: FxHashMap<&'static str, GlobalId>,
    /// Those of the function at hand. There are none at file scope, or in a definition made there.
    locals: Option<Arena<Local>>,
    /// The function's own constants, each after those that it is made of.
    enumerators: Vec<Enumerator>,
}

struct Enumerator {
    local: LocalId,
    declared: Pos,
    value: i128,
    definition: Expr,
}

/// A formula as IR.
struct Unfolded {
    expr: Expr,
    /// Its first token and its last, if a macro could stand for it.
    extent: Extent,
    has_name: bool,
    /// Some number in it is none of the source's.
    has_gap: bool,
}

type Extent = Option<(Pos, Pos)>;

fn join(one: Extent, other: Extent) -> Extent {
    one.zip(other).map(|(one, other)| (one.0.min(other.0), one.1.max(other.1)))
}

impl Namer<'_> {
    fn function(&mut self, id: FunctionId, mut formulas: Vec<Arc<Formula>>, wording: &mut Wording) {
        let function = &mut self.module.functions[id];
        let (mut body, locals) = (mem::take(&mut function.body), mem::take(&mut function.locals));
        each_stmt(&body, &mut |statement| match &statement.kind {
            StmtKind::Declare(local, _) => {
                formulas.extend(lengths_of([&locals[*local].declarator].into_iter()));
            }
            StmtKind::Switch { cases, .. } => {
                formulas.extend(cases.iter().flat_map(|it| it.formulas.clone()));
            }
            _ => {}
        });
        self.locals = Some(locals);
        self.spell_out(formulas, Some(id), wording);
        self.replace_variables(&mut body);
        self.block(&mut body);
        let declarations = self
            .enumerators
            .drain(..)
            .map(|it| Stmt::new(it.declared, StmtKind::Declare(it.local, Some(it.definition))));
        body.splice(..0, declarations);
        let function = &mut self.module.functions[id];
        (function.body, function.locals) = (body, self.locals.take().unwrap_or_default());
    }

    /// For the lengths of arrays and the labels of cases, which the IR holds as plain numbers.
    fn spell_out(
        &mut self,
        formulas: Vec<Arc<Formula>>,
        id: Option<FunctionId>,
        out: &mut Wording,
    ) {
        for formula in formulas {
            let Some(value) = formula.integer() else { continue };
            let unfolded = self.whole(&formula);
            out.integers.insert((id, formula.pos, value), unfolded.expr);
        }
    }

    /// A `const` variable that is the length of an array must be a constant to C, and need not be
    /// both.
    fn replace_variables(&mut self, body: &mut Block) {
        let Some(locals) = self.locals.as_ref().filter(|_| !self.enumerators.is_empty()) else {
            return;
        };
        let int = self.module.basics().int;
        let mut changed = addressed_locals(self.module, body);
        changed.extend(assigned_locals(self.module, body));
        let mut replaced = FxHashMap::default();
        each_block_mut(body, &mut |block| {
            block.retain(|statement| {
                let StmtKind::Declare(local, Some(_)) = statement.kind else { return true };
                let Local { ty, declarator, .. } = &locals[local];
                let is_fit =
                    matches!(self.module.types[*ty], Type::Int(_)) && !changed.contains(&local);
                let declared =
                    declarator.as_ref().filter(|it| is_fit && it.is_const).map(|it| it.pos);
                let mut same = self.enumerators.iter().filter(|it| Some(it.declared) == declared);
                // Two instantiations may have been inlined into one function.
                let only = same.next().filter(|it| {
                    same.next().is_none() && starts_as(self.module, statement, it.value)
                });
                replaced.extend(only.map(|it| (local, it.local)));
                only.is_none()
            });
        });
        for statement in body {
            statement.each_expr_mut(&mut |expr| {
                if let ExprKind::Local(local) = expr.kind
                    && let Some(constant) = replaced.get(&local)
                {
                    *expr = Expr::local(expr.pos, int, *constant).cast(expr.ty);
                }
            });
        }
    }

    fn block(&mut self, block: &mut Block) {
        for statement in block {
            // An operand of PTX may have to be a bare number.
            if !matches!(statement.kind, StmtKind::Asm(_)) {
                statement.children_mut(&mut |child| _ = self.child(child));
            }
        }
    }

    fn child(&mut self, child: Child<&mut Block, &mut Expr>) -> Extent {
        match child {
            Child::Expr(expr) => self.expr(expr),
            Child::Block(block) => {
                self.block(block);
                None
            }
        }
    }

    fn expr(&mut self, expr: &mut Expr) -> Extent {
        if expr.formula.is_some()
            && let Some(formula) = Formula::of(self.module, expr)
        {
            let mut unfolded = self.whole(&formula);
            if matches!(unfolded.expr.kind, ExprKind::Int(_) | ExprKind::Float(_)) {
                unfolded.expr.pos = expr.pos;
            }
            *expr = unfolded.expr;
            return unfolded.extent;
        }
        let (mut extent, mut operands) = (None, 0);
        expr.children_mut(&mut |child| {
            let own = self.child(child);
            extent = if operands == 0 { own } else { join(extent, own) };
            operands += 1;
        });
        match expr.kind {
            ExprKind::Cast { .. } => return extent,
            ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Builtin(..) => {}
            _ => return None,
        }
        let extent = join(extent, Some((expr.pos, expr.pos)));
        self.name_macros(expr, extent, None);
        extent
    }

    /// A formula that has no name in it, and not all of its numbers, says less than its value.
    fn whole(&mut self, formula: &Formula) -> Unfolded {
        let unfolded = self.unfold(formula);
        if unfolded.has_name || !unfolded.has_gap {
            return unfolded;
        }
        Unfolded { expr: self.literal(formula), ..unfolded }
    }

    fn literal(&mut self, formula: &Formula) -> Expr {
        Expr::new(formula.pos, self.module.types.intern(formula.ty), formula.value.clone())
    }

    fn unfold(&mut self, formula: &Formula) -> Unfolded {
        let expr = self.literal(formula);
        let (pos, ty) = (expr.pos, expr.ty);
        let has_gap = !matches!(formula.kind, FormulaKind::Literal);
        let leaf = Unfolded { expr, extent: Some((pos, pos)), has_name: false, has_gap };
        let mut whole = match &formula.kind {
            _ if formula.ty == Type::Bool || formula.ty == Type::Double && !self.has_doubles => {
                return leaf;
            }
            FormulaKind::Cast(operand) => return self.cast(formula, operand, leaf),
            FormulaKind::Name(name, definition) => self.name(formula, name, definition, leaf),
            FormulaKind::Unary(op, operand) if is_defined(formula) => {
                let Unfolded { expr, extent, has_name, has_gap } = self.unfold(operand);
                let expr = Expr { pos, ..expr.unary(*op) };
                Unfolded { expr, extent: join(extent, leaf.extent), has_name, has_gap }
            }
            FormulaKind::Binary(op, left, right) if is_defined(formula) => {
                let values = [formula, left, right].map(Formula::integer);
                let is_small = values
                    .iter()
                    .all(|it| it.is_some_and(|it| (0..=i32::MAX.into()).contains(&it)))
                    && (!op.is_shift() || values[2] < Some(32));
                let (left, right) = (self.unfold(left), self.unfold(right));
                Unfolded {
                    expr: self.operation(*op, [left.expr, right.expr], is_small, pos).cast(ty),
                    extent: join(left.extent, right.extent),
                    has_name: left.has_name || right.has_name,
                    has_gap: left.has_gap || right.has_gap,
                }
            }
            FormulaKind::Unary(..) | FormulaKind::Binary(..) => {
                Unfolded { extent: extent_of(formula), ..leaf }
            }
            FormulaKind::Literal | FormulaKind::Opaque => leaf,
        };
        if whole.has_gap
            && !whole.has_name
            && whole.extent.is_some_and(|it| self.uses.contains_key(&it))
        {
            whole.expr = self.literal(formula);
        }
        whole.has_name |= self.name_macros(&mut whole.expr, whole.extent, Some(formula));
        whole
    }

    /// An enumerator is an `int`. If all the numbers are small, one cast of the result does for
    /// those of the operands, and C can often supply it.
    fn operation(
        &mut self,
        op: BinaryOp,
        mut operands: [Expr; 2],
        is_small: bool,
        pos: Pos,
    ) -> Expr {
        let int = self.module.basics().int;
        let is_widened =
            |it: &Expr| matches!(&it.kind, ExprKind::Cast { value, .. } if value.ty == int);
        let is_int =
            |it: &Expr| it.ty == int || is_widened(it) || matches!(it.kind, ExprKind::Int(_));
        if is_small && operands.iter().any(is_widened) && operands.iter().all(is_int) {
            operands = operands.map(|it| if it.ty == int { it } else { recast(it, int) });
        }
        let [left, right] = operands;
        Expr { pos, ..left.binary(op, right) }
    }

    fn cast(&mut self, cast: &Formula, operand: &Formula, leaf: Unfolded) -> Unfolded {
        let converts =
            convert_literal(&operand.value, cast.ty).is_some_and(|it| cast.comes_to(&it));
        let is_exact =
            convert_literal(&cast.value, operand.ty).is_some_and(|it| operand.comes_to(&it));
        let inner = match (operand.ty, cast.ty) {
            _ if !converts => None,
            (Type::Double, Type::Float) => return self.unfold(&as_float(operand)),
            (Type::Int(_), Type::Int(_)) => Some(self.unfold(operand)),
            (Type::Int(_) | Type::Float, Type::Float | Type::Double) => {
                is_exact.then(|| self.unfold(operand))
            }
            _ => None,
        };
        let Some(inner) = inner else { return Unfolded { extent: None, ..leaf } };
        let says_more = match inner.expr.kind {
            ExprKind::Binary(..) => cast.integer().is_some(),
            ExprKind::Unary(..) => !is_exact,
            _ => false,
        };
        match inner.has_name || says_more {
            true if matches!(
                (&operand.kind, &inner.expr.kind),
                (FormulaKind::Name(..), ExprKind::Cast { .. })
            ) =>
            {
                Unfolded { expr: recast(inner.expr, leaf.expr.ty), ..inner }
            }
            true => Unfolded { expr: inner.expr.cast(leaf.expr.ty), ..inner },
            false => Unfolded { expr: Expr { pos: inner.expr.pos, ..leaf.expr }, ..inner },
        }
    }

    fn name(
        &mut self,
        formula: &Formula,
        name: &ConstantName,
        definition: &Option<Arc<Formula>>,
        leaf: Unfolded,
    ) -> Unfolded {
        let (pos, ty, int) = (leaf.expr.pos, leaf.expr.ty, self.module.basics().int);
        let small = formula.integer().filter(|it| i32::try_from(*it).is_ok());
        let define = |namer: &mut Self| match definition {
            Some(definition) => namer.whole(definition).expr,
            None => namer.literal(formula),
        };
        if let Some(value) = small.filter(|_| name.is_local) {
            let Some(locals) = &self.locals else { return leaf };
            let is_it = |it: &&Enumerator| it.value == value && locals[it.local].name == name.name;
            let known = self.enumerators.iter().find(is_it).map(|it| it.local);
            let local = known.unwrap_or_else(|| {
                let definition = as_int(define(self), self.module);
                let local =
                    Local { promise: Some(Promise::Enumerator), ..Local::new(&name.name, int) };
                let local = self.locals.get_or_insert_default().add(local);
                self.enumerators.push(Enumerator {
                    local,
                    declared: name.declared,
                    value,
                    definition,
                });
                local
            });
            let expr = Expr::local(pos, int, local).cast(ty);
            return Unfolded { expr, extent: None, has_name: true, has_gap: false };
        }
        let locals = self.locals.take();
        let value = define(self);
        self.locals = locals;
        let is_int = ty == int || name.is_enumerator || self.module.size_of(ty) < 4;
        let (value, storage) = match small.filter(|_| is_int) {
            Some(_) => (as_int(value, self.module), Storage::Enumerator),
            None => (value, Storage::Macro),
        };
        let constant = self.constant(&name.name, name.declared, value, storage, None);
        let expr = self.module.global(pos, constant).cast(ty);
        Unfolded { expr, has_name: true, has_gap: false, ..leaf }
    }

    /// Replaces an expression with the macros that made it, and says whether there were any.
    fn name_macros(&mut self, expr: &mut Expr, extent: Extent, formula: Option<&Formula>) -> bool {
        let is_fit = match self.module.types[expr.ty] {
            Type::Int(int) => int.bits >= 32,
            other => matches!(other, Type::Float | Type::Double),
        };
        let uses = self.uses.clone();
        let Some(names) = extent.filter(|_| is_fit).and_then(|it| uses.get(&it)) else {
            return false;
        };
        for MacroName { name, rank } in names {
            let (pos, ty) = (expr.pos, expr.ty);
            let standard = STANDARD.iter().find(|(own, ty, value)| {
                [own, own.trim_end_matches(AS_FLOAT)].contains(&name.as_str())
                    && formula.is_some_and(|it| it.ty == *ty && it.comes_to(value))
            });
            let constant = match standard {
                Some((name, ..)) => *self.standard.entry(name).or_insert_with(|| {
                    self.module.globals.add(Global::new(*name, pos, ty, Storage::Macro))
                }),
                None => {
                    self.constant(name, Pos::default(), expr.take(), Storage::Macro, Some(*rank))
                }
            };
            *expr = self.module.global(pos, constant);
        }
        true
    }

    /// One name may have several definitions, which then become several constants.
    fn constant(
        &mut self,
        name: &str,
        pos: Pos,
        value: Expr,
        storage: Storage,
        rank: Option<usize>,
    ) -> GlobalId {
        let globals = &mut self.module.globals;
        let namesakes = self.by_name.entry(name.to_owned()).or_default();
        let known = namesakes.iter().find(|id| {
            let known = &globals[**id];
            known.storage == storage && known.initializer.iter().any(|it| is_alike(it, &value))
        });
        if let Some(id) = known {
            return *id;
        }
        let constant = Global::new(name, pos, value.ty, storage);
        let id = globals.add(Global { initializer: Some(value), ..constant });
        namesakes.push(id);
        self.constants.push((id, rank));
        id
    }

    /// Macros first, all in the source's order, but each after those that it is made of.
    fn in_order(mut self) -> Vec<GlobalId> {
        let Module { globals, types, .. } = &mut *self.module;
        for namesakes in self.by_name.values() {
            let has_double = namesakes.iter().any(|id| types[globals[*id].ty] == Type::Double);
            for id in namesakes {
                if has_double && types[globals[*id].ty] == Type::Float {
                    globals[*id].name += AS_FLOAT;
                }
            }
        }
        self.constants.sort_by_key(|(id, rank)| {
            let value = globals[*id].initializer.as_ref();
            let number = value.and_then(constant);
            (rank.is_none(), *rank, globals[*id].pos, number)
        });
        let mut order = Vec::new();
        let mut seen = FxHashSet::default();
        self.constants.iter().for_each(|(id, _)| list(globals, *id, &mut seen, &mut order));
        order
    }
}

fn list(
    globals: &Arena<Global>,
    id: GlobalId,
    seen: &mut FxHashSet<GlobalId>,
    order: &mut Vec<GlobalId>,
) {
    if let Some(value) = globals[id].initializer.as_ref().filter(|_| seen.insert(id)) {
        value.each_expr(&mut |part| {
            part.as_global().into_iter().for_each(|it| list(globals, it, seen, order))
        });
        order.push(id);
    }
}

/// Converts an integer from the type that it had before its cast, which must have kept its value.
fn recast(number: Expr, ty: TypeId) -> Expr {
    match number.kind {
        ExprKind::Cast { value, .. } => value.cast(ty),
        ExprKind::Int(_) => Expr { ty, ..number },
        _ => number.cast(ty),
    }
}

/// The definition of an enumerator, whose value an `int` holds.
fn as_int(definition: Expr, module: &mut Module) -> Expr {
    let int = module.basics().int;
    match definition.kind {
        ExprKind::Cast { value, .. } if value.ty == int && module.size_of(definition.ty) >= 4 => {
            *value
        }
        ExprKind::Int(_) => Expr { ty: int, ..definition },
        _ => definition.cast(int),
    }
}

/// Whether two definitions have the same terms, of the same types.
fn is_alike(one: &Expr, other: &Expr) -> bool {
    let types = |expr: &Expr| {
        let mut types = Vec::new();
        expr.each_expr(&mut |part| types.push(part.ty));
        types
    };
    types(one) == types(other) && is_same(one, other)
}

fn starts_as(module: &Module, declaration: &Stmt, value: i128) -> bool {
    let StmtKind::Declare(_, Some(start)) = &declaration.kind else { return false };
    integer_value(module, start) == Some(value)
}

fn extent_of(formula: &Formula) -> Extent {
    let own = Some((formula.pos, formula.pos));
    match &formula.kind {
        FormulaKind::Cast(operand) => extent_of(operand),
        FormulaKind::Unary(_, operand) => join(own, extent_of(operand)),
        FormulaKind::Binary(_, left, right) => join(extent_of(left), extent_of(right)),
        _ => own,
    }
}

/// Whether C promises the result of an operation. Sema folds no shift that is too long.
fn is_defined(operation: &Formula) -> bool {
    let is_signed = matches!(operation.ty, Type::Int(int) if int.is_signed);
    let exact = match &operation.kind {
        _ if !is_signed => return true,
        FormulaKind::Unary(UnaryOp::Negate, operand) => operand.integer().map(|it| -it),
        FormulaKind::Binary(op, left, right) => {
            left.integer().zip(right.integer()).and_then(|(left, right)| match op {
                BinaryOp::Add => Some(left + right),
                BinaryOp::Subtract => Some(left - right),
                BinaryOp::Multiply => Some(left * right),
                BinaryOp::Divide => left.checked_div(right),
                BinaryOp::Remainder => (right != -1).then(|| left.checked_rem(right))?,
                BinaryOp::ShiftLeft => (left >= 0).then(|| left << right),
                _ => operation.integer(),
            })
        }
        _ => return true,
    };
    exact == operation.integer()
}

/// A double's formula with each number rounded, which has no operation that rounding could change.
fn as_float(double: &Formula) -> Formula {
    let narrowed = |it: &Arc<Formula>| Arc::new(as_float(it));
    let mut float = double.clone();
    float.ty = Type::Float;
    float.value = convert_literal(&double.value, Type::Float).unwrap_or(ExprKind::Zero);
    float.kind = match &double.kind {
        FormulaKind::Name(name, definition) => {
            FormulaKind::Name(name.clone(), definition.as_ref().map(narrowed))
        }
        FormulaKind::Unary(op, operand) => FormulaKind::Unary(*op, narrowed(operand)),
        other => other.clone(),
    };
    float
}
