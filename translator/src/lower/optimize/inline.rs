//! Replaces calls of functions that only forward, or only choose between references.
//!
//! ```text
//! std_sqrt(*std_move(&x))            sqrt(x)
//! *std_max(&data[i], &limit)         float a = data[i];  a < limit ? limit : a
//! ```
//!
//! The first is for the reader. The second spares a pointer whose space would depend on data.

use crate::analysis::constants::integer_value;
use crate::analysis::places::{root_of, whole_of};
use crate::analysis::uses::*;
use crate::edit::editor::Editor;
use crate::front::token::Pos;
use crate::ir::rewrite::Role;
use crate::ir::*;
use rustc_hash::FxHashMap;

/// A library function with more nodes than this keeps its name, which then says more than its body.
const MOST_NODES: usize = 10;
/// No call grows past this, with all that is inlined into it in turn.
const MOST_EXPANDED_NODES: usize = 400;

#[derive(Default)]
pub struct Inliner {
    /// Every function that has been simplified, with its body if that may be inlined.
    bodies: FxHashMap<FunctionId, Option<Body>>,
    /// How many nodes a call of each of those may become.
    sizes: FxHashMap<FunctionId, usize>,
    /// Whether it also takes the user's functions that only give a reference to a member.
    takes_accessors: bool,
}

enum Body {
    Forwards(Expr),
    /// The value behind the reference that it gives.
    Chooses(Expr),
}

impl Inliner {
    pub fn of_accessors() -> Self {
        Self { takes_accessors: true, ..Self::default() }
    }

    /// Callees are learnt before their callers, so a body that calls an unknown one is recursive.
    pub fn learn(&mut self, module: &Module, id: FunctionId) {
        let function = &module.functions[id];
        let is_acyclic =
            function.calls().iter().all(|(callee, _)| self.bodies.contains_key(callee));
        let mut size = 0;
        function.each_expr(&mut |part| {
            size += match &part.kind {
                ExprKind::Call(callee, _) => self.sizes.get(callee).copied().unwrap_or(1),
                _ => 1,
            }
        });
        let may_inline =
            is_acyclic && function.inlining != Inlining::Never && size <= MOST_EXPANDED_NODES;
        let body =
            may_inline.then(|| inlinable_body(module, function, self.takes_accessors)).flatten();
        self.sizes.extend(body.as_ref().map(|_| (id, size)));
        self.bodies.insert(id, body);
    }

    /// What stands for a call, or for a read through the result of one.
    pub fn expand(
        &self,
        editor: &mut Editor,
        addressed: &LocalSet,
        expr: &Expr,
        role: Role,
    ) -> Option<Expr> {
        let (call, is_read) = match &expr.kind {
            ExprKind::Deref(call) if role == Role::Value => (&**call, true),
            _ => (expr, false),
        };
        let ExprKind::Call(id, arguments) = &call.kind else { return None };
        let parameters = editor.module.functions[*id].parameters.clone();
        let site = Site { callee: *id, parameters, arguments, addressed, pos: call.pos };
        match self.bodies.get(id)?.as_ref()? {
            Body::Forwards(body) if !is_read => {
                let draws_warning = |it: &Expr| self.takes_accessors && overruns(editor.module, it);
                site.forward(editor, body).filter(|it| !draws_warning(it))
            }
            Body::Chooses(body) if is_read => Some(site.choose(editor, body)),
            _ => None,
        }
    }
}

/// Whether it has a constant index outside its array, as code that never runs may.
fn overruns(module: &Module, expr: &Expr) -> bool {
    expr.contains(&mut |part| {
        let ExprKind::Index(array, index) = &part.kind else { return false };
        let Type::Array { length, .. } = module.types[array.ty] else { return false };
        integer_value(module, index).is_some_and(|it| !(0..length.into()).contains(&it))
    })
}

fn inlinable_body(module: &Module, function: &Function, takes_accessors: bool) -> Option<Body> {
    let body = as_expression(module, function, &function.body)?;
    let mut nodes = 0;
    let is_unfit = body.contains(&mut |part| {
        nodes += 1;
        let needs_place = match &part.kind {
            ExprKind::Sequence(..) => return true,
            ExprKind::AddressOf(place) => Some(&**place),
            ExprKind::Index(..) => whole_of(module, part),
            _ => stored_place(part),
        };
        needs_place.is_some_and(|place| root_local(module, place).is_some())
    });
    if is_unfit {
        return None;
    }
    if let Some(pointer) = module.pointer(body.ty)
        && matches!(body.kind, ExprKind::Conditional(..))
    {
        return Some(Body::Chooses(read_arms(body, pointer.pointee)));
    }
    // Whoever wrote them, an empty constructor and a cast to the derived class are only in the way.
    let is_noise = match &body.kind {
        ExprKind::Zero => module.types[body.ty] == Type::Void,
        ExprKind::Cast { value, .. } => {
            let from =
                module.pointer(value.ty).filter(|_| matches!(value.kind, ExprKind::Local(_)));
            from.is_some_and(|from| module.is_empty_record(from.pointee))
        }
        ExprKind::AddressOf(place) if takes_accessors => {
            let is_field = &mut |it: &Expr| matches!(it.kind, ExprKind::Field(..));
            nodes <= MOST_NODES && place.contains(is_field) && !has_effects(place)
        }
        _ => false,
    };
    (is_noise || function.is_library && nodes <= MOST_NODES).then_some(Body::Forwards(body))
}

/// A body of returns under conditions, or of one statement, as an expression.
fn as_expression(module: &Module, function: &Function, body: &[Stmt]) -> Option<Expr> {
    let is_void = module.types[function.result] == Type::Void;
    let Some((first, rest)) = body.split_first() else {
        return is_void.then(|| zero(function.pos, function.result));
    };
    match &first.kind {
        StmtKind::Return(Some(value)) => Some(value.clone()),
        StmtKind::Expr(value) if is_void && rest.is_empty() => {
            Some(value.clone().cast(function.result))
        }
        StmtKind::If { condition, then, otherwise } if !is_void => {
            let otherwise = if otherwise.is_empty() { rest } else { otherwise };
            let [then, otherwise] =
                [&then[..], otherwise].map(|arm| as_expression(module, function, arm));
            Some(condition.clone().select(then?, otherwise?))
        }
        _ => None,
    }
}

fn read_arms(pointer: Expr, ty: TypeId) -> Expr {
    match pointer.kind {
        ExprKind::Conditional(condition, then, otherwise) => {
            condition.select(read_arms(*then, ty), read_arms(*otherwise, ty))
        }
        _ => pointer.deref(ty),
    }
}

struct Site<'a> {
    callee: FunctionId,
    parameters: Vec<LocalId>,
    arguments: &'a [Expr],
    addressed: &'a LocalSet,
    pos: Pos,
}

impl Site<'_> {
    /// Puts the arguments for the parameters, if nobody can tell that they then run elsewhere.
    fn forward(&self, editor: &Editor, body: &Expr) -> Option<Expr> {
        let mut uses = Vec::new();
        let (mut reads, mut branches) = (false, false);
        body.each_expr(&mut |part| match &part.kind {
            ExprKind::Local(local) => uses.push(*local),
            ExprKind::Deref(_) | ExprKind::Index(..) | ExprKind::Global(_) => reads = true,
            ExprKind::Conditional(..) | ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..) => {
                branches = true;
            }
            _ => {}
        });
        let action = if let ExprKind::Cast { value, .. } = &body.kind { value } else { body };
        let acts_last = !operands(action).into_iter().any(has_effects);
        let fits = if self.arguments.iter().any(has_effects) {
            let is_one_read =
                matches!(&body.kind, ExprKind::Deref(it) if matches!(it.kind, ExprKind::Local(_)));
            uses == self.parameters && acts_last && !branches && (!reads || is_one_read)
        } else {
            self.parameters.iter().zip(self.arguments).all(|(parameter, argument)| {
                let count = uses.iter().filter(|local| *local == parameter).count();
                count == 0 || self.is_stable(editor, argument) || (count == 1 && acts_last)
            })
        };
        fits.then(|| self.substitute(body.clone(), self.arguments, &[]))
    }

    /// Evaluates each argument once. One that the choice is sure to read, it reads at once.
    fn choose(&self, editor: &mut Editor, body: &Expr) -> Expr {
        let has_any_effects = self.arguments.iter().any(has_effects);
        let (mut first, mut values, mut read) = (Block::new(), Vec::new(), Vec::new());
        for (index, (parameter, argument)) in self.parameters.iter().zip(self.arguments).enumerate()
        {
            let name = editor.module.functions[self.callee].locals[*parameter].name.clone();
            let mut value = argument.clone();
            if let Some(pointer) = editor.module.pointer(value.ty)
                && is_only_read(editor.module, body, *parameter)
                && !self.arguments[index + 1..].iter().any(changes_memory)
            {
                value = value.deref(pointer.pointee);
                read.push(*parameter);
            } else if !has_any_effects && self.is_stable(editor, &value) {
                values.push(value);
                continue;
            }
            values.push(editor.keep(&name, value, &mut first));
        }
        self.substitute(body.clone(), &values, &read).after(first)
    }

    /// The value of each parameter in `read` is what that parameter points to.
    fn substitute(&self, mut body: Expr, values: &[Expr], read: &[LocalId]) -> Expr {
        body.each_expr_mut(&mut |part| {
            part.pos = self.pos;
            if let ExprKind::Deref(pointer) = &part.kind
                && let ExprKind::Local(local) = pointer.kind
                && read.contains(&local)
            {
                part.kind = ExprKind::Local(local);
            }
        });
        body.each_expr_mut(&mut |part| {
            if let ExprKind::Local(local) = part.kind
                && let Some(index) = self.parameters.iter().position(|it| *it == local)
            {
                *part = values[index].clone();
            }
        });
        body
    }

    /// Whether it is short, and has one value wherever in the callee's body it stands.
    fn is_stable(&self, editor: &Editor, argument: &Expr) -> bool {
        match &argument.kind {
            ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Zero => true,
            ExprKind::Local(local) => {
                !self.addressed.contains(local) && !editor.locals[*local].is_volatile
            }
            ExprKind::AddressOf(place) => {
                matches!(place.kind, ExprKind::Local(_) | ExprKind::Global(_))
            }
            _ => false,
        }
    }
}

/// Whether a choice, which has no effects, reads a pointer in its first test and only ever reads it.
fn is_only_read(module: &Module, choice: &Expr, parameter: LocalId) -> bool {
    let is_parameter = |it: &Expr| matches!(it.kind, ExprKind::Local(local) if local == parameter);
    let is_read = |it: &Expr| matches!(&it.kind, ExprKind::Deref(pointer) if is_parameter(pointer));
    let (mut uses, mut reads, mut is_addressed) = (0, 0, false);
    choice.each_expr(&mut |part| {
        uses += usize::from(is_parameter(part));
        reads += usize::from(is_read(part));
        is_addressed |=
            matches!(&part.kind, ExprKind::AddressOf(it) if is_read(root_of(module, it)));
    });
    let ExprKind::Conditional(test, ..) = &choice.kind else { return false };
    let is_sure = matches!(&test.kind, ExprKind::Binary(op, left, right)
        if op.is_comparison() && (is_read(left) || is_read(right)));
    is_sure && uses == reads && !is_addressed && !has_effects(choice)
}

/// Whether an argument does more than compute, and keep what it computes in temporaries.
fn changes_memory(argument: &Expr) -> bool {
    argument.contains(&mut |part| match &part.kind {
        ExprKind::Call(..) => true,
        ExprKind::Builtin(name, _) => !name.is_pure(),
        _ => stored_place(part).is_some(),
    })
}
