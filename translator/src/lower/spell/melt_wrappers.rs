//! Takes out the small objects and functions of headers that only stand in a reader's way.
//!
//! ```text
//! thread_block block = this_thread_block();             lane_group warp = tiled_partition_32();
//! tile_of_block temporary = tiled_partition_32(&block);
//! tile warp = temporary.base;
//! *Packed_at(&data, k) = warp.base.base.parts;          data.payload[k] = warp.parts;
//! ```

use super::flatten_bases;
use crate::analysis::uses::*;
use crate::edit::editor::Editor;
use crate::edit::hoist::hoist;
use crate::front::token::Pos;
use crate::ir::*;
use crate::lower::Program;
use crate::lower::optimize::inline::Inliner;
use crate::lower::optimize::{drop_empty_parameters, simplify};
use rustc_hash::{FxHashMap, FxHashSet};
use std::mem;

/// The functions that work a value out from their arguments alone.
type Pure = FxHashSet<FunctionId>;

pub fn run(Program { module, aliasing, .. }: &mut Program) {
    flatten_bases::unwrap(module, aliasing);
    simplify::run_with(module, Inliner::of_accessors());
    let (mut constructors, mut pure) = (FxHashMap::default(), FxHashSet::default());
    for id in module.live_functions() {
        module.rewrite_function(id, |module, function| {
            hoist(module, function);
            let addressed = addressed_locals(module, &function.body);
            let known = Known { constructors: &constructors, pure: &pure, addressed: &addressed };
            let mut editor = Editor::new(module, &mut function.locals);
            each_block_mut(&mut function.body, &mut |block| {
                expand_constructors(&mut editor, known, block);
                initialize_whole(&editor, &pure, block);
            });
            forward_temporaries(module, function);
            constructors.extend(Constructor::of(module, function, &pure).map(|it| (id, it)));
            pure.extend(only_computes(function, &pure).then_some(id));
        });
    }
    simplify::run_with(module, Inliner::of_accessors());
    // A group may be wanted only to make another, which is wanted only to be passed on.
    while drop_unused_objects(module, &pure) {}
    simplify::run(module);
    flatten_bases::flatten(module, aliasing);
    module.rewrite_functions(|_, function| function.each_expr_mut(&mut index_inlined_access));
}

/// A library's function that only sets fields of its first parameter's target, from the others.
struct Constructor {
    parameters: Vec<(LocalId, String)>,
    assignments: Vec<Expr>,
}

impl Constructor {
    fn of(module: &Module, function: &Function, pure: &Pure) -> Option<Self> {
        let object = *function.parameters.first().filter(|_| function.is_library)?;
        module.record(module.pointer(function.locals[object].ty)?.pointee)?;
        let is_object = |it: &Expr| matches!(it.kind, ExprKind::Local(local) if local == object);
        let assignments = function.body.iter().map(|statement| {
            let StmtKind::Expr(expr) = &statement.kind else { return None };
            let ExprKind::Assign(place, value) = &expr.kind else { return None };
            let (whole, path) = path_of(place);
            let is_own = matches!(&whole.kind, ExprKind::Deref(it) if is_object(it));
            (is_own && !path.is_empty() && is_plain(value, pure)).then(|| expr.clone())
        });
        let parameters =
            function.parameters.iter().map(|it| (*it, function.locals[*it].name.clone()));
        let is_fit =
            function.inlining != Inlining::Never && module.types[function.result] == Type::Void;
        let assignments = assignments.collect::<Option<_>>().filter(|_| is_fit)?;
        Some(Self { parameters: parameters.collect(), assignments })
    }
}

/// What a place is a field of, at any depth, and the indices of the fields.
fn path_of(place: &Expr) -> (&Expr, Vec<usize>) {
    let ExprKind::Field(whole, index) = &place.kind else { return (place, Vec::new()) };
    let (root, mut path) = path_of(whole);
    path.push(*index);
    (root, path)
}

/// Whether it has no effects, and reads nothing but variables.
fn is_plain(value: &Expr, pure: &Pure) -> bool {
    use ExprKind::*;
    is_pure(value, pure)
        && !value
            .contains(&mut |it| matches!(it.kind, Deref(_) | Index(..) | Global(_) | AddressOf(_)))
}

#[derive(Clone, Copy)]
struct Known<'a> {
    constructors: &'a FxHashMap<FunctionId, Constructor>,
    pure: &'a Pure,
    /// Of the function at hand.
    addressed: &'a LocalSet,
}

fn expand_constructors(editor: &mut Editor, known: Known, block: &mut Block) {
    for statement in mem::take(block) {
        let expanded = match &statement.kind {
            StmtKind::Expr(Expr { kind: ExprKind::Call(callee, arguments), .. }) => known
                .constructors
                .get(callee)
                .and_then(|it| expand(editor, it, known, arguments, statement.pos)),
            _ => None,
        };
        block.extend(expanded.unwrap_or_else(|| vec![statement]));
    }
}

fn expand(
    editor: &mut Editor,
    constructor: &Constructor,
    Known { pure, addressed, .. }: Known,
    arguments: &[Expr],
    pos: Pos,
) -> Option<Block> {
    let object = match &arguments[0].kind {
        ExprKind::AddressOf(place) => (**place).clone(),
        _ => arguments[0].clone().deref(editor.module.pointer(arguments[0].ty)?.pointee),
    };
    let root = path_of(&object).0;
    let variable = if let ExprKind::Deref(pointer) = &root.kind { &**pointer } else { root };
    let is_variable = |it: &Expr| matches!(it.kind, ExprKind::Local(_));
    let is_volatile = editor.module.pointer(arguments[0].ty)?.is_volatile;
    let is_exact = editor.module.pointer(arguments[0].ty)?.pointee == object.ty;
    if !is_variable(variable)
        || is_volatile
        || !is_exact
        || !arguments.iter().all(|it| is_pure(it, pure))
    {
        return None;
    }
    let (mut out, mut values) = (Block::new(), FxHashMap::default());
    for ((parameter, name), argument) in constructor.parameters.iter().zip(arguments).skip(1) {
        let uses =
            constructor.assignments.iter().map(|it| count_mentions(&[it.clone().statement()]));
        let uses: usize = uses.filter_map(|it| it.get(parameter).copied()).sum();
        // Setting a field must not change an argument that is yet to be read.
        let is_stable = is_plain(argument, pure)
            && locals_in(argument).is_disjoint(addressed)
            && !argument.contains(&mut |it| editor.module.record(it.ty).is_some());
        let is_short = operands(argument).is_empty();
        let value = match is_stable && (uses <= 1 || is_short) {
            true => argument.clone(),
            false => editor.keep(name, argument.clone(), &mut out),
        };
        values.insert(*parameter, value);
    }
    let this = constructor.parameters[0].0;
    values.insert(this, arguments[0].clone());
    for mut assignment in constructor.assignments.iter().cloned() {
        assignment.each_expr_mut(&mut |part| part.pos = pos);
        assignment.each_expr_mut(&mut |part| match &mut part.kind {
            ExprKind::Local(local) => *part = values[local].clone(),
            ExprKind::Deref(_) => *part = object.clone(),
            _ => {}
        });
        out.push(Stmt::new(pos, StmtKind::Expr(assignment)));
    }
    Some(out)
}

/// Turns `T t; t.a = x; t.b = y;` into `T t = {x, y};`, for a library's `T`.
fn initialize_whole(editor: &Editor, pure: &Pure, block: &mut Block) {
    let module = &*editor.module;
    let mut statements = mem::take(block).into_iter().peekable();
    while let Some(mut statement) = statements.next() {
        if let StmtKind::Declare(local, start) = &mut statement.kind
            && start.iter().all(|it| matches!(it.kind, ExprKind::Zero))
            && let Local { ty, is_volatile: false, .. } = editor.locals[*local]
            && module.record(ty).is_some_and(|it| it.is_library)
            && is_all_fields(module, ty)
        {
            let is_own = |it: &Expr| matches!(it.kind, ExprKind::Local(own) if own == *local);
            while let Some(StmtKind::Expr(next)) = statements.peek().map(|it| &it.kind)
                && let ExprKind::Assign(place, value) = &next.kind
                && let (root, path) = path_of(place)
                && is_own(root)
                && !path.is_empty()
                && module.record(value.ty).is_none()
                && is_plain(value, pure)
                && !value.contains(&mut |it| is_own(it))
            {
                let whole = start.get_or_insert_with(|| zero(statement.pos, ty));
                *part_of(module, whole, &path) = (**value).clone();
                statements.next();
            }
        }
        block.push(statement);
    }
}

/// Whether no part of it is a union, an array or volatile.
fn is_all_fields(module: &Module, ty: TypeId) -> bool {
    !matches!(module.types[ty], Type::Array { .. })
        && module.record(ty).is_none_or(|record| {
            !record.is_union
                && record.fields.iter().all(|it| !it.is_volatile && is_all_fields(module, it.ty))
        })
}

fn part_of<'a>(module: &Module, whole: &'a mut Expr, path: &[usize]) -> &'a mut Expr {
    let Some((index, rest)) = path.split_first() else { return whole };
    if !matches!(whole.kind, ExprKind::Aggregate(_)) {
        let parts = module
            .parts(whole.ty)
            .into_iter()
            .map(|ty| flatten_bases::nothing(module, whole.pos, ty));
        whole.kind = ExprKind::Aggregate(parts.collect());
    }
    let ExprKind::Aggregate(parts) = &mut whole.kind else {
        unreachable!("it has just become one")
    };
    part_of(module, &mut parts[*index], rest)
}

/// Turns `T t = v; return t;` into `return v;`, and `T t = v; T u = t;` into `T u = v;`, where `t`
/// is a record that the user did not declare.
fn forward_temporaries(module: &Module, function: &mut Function) {
    let mentions = count_mentions(&function.body);
    let locals = &function.locals;
    each_block_mut(&mut function.body, &mut |block| {
        for mut statement in mem::take(block) {
            if let StmtKind::Return(Some(copy)) | StmtKind::Declare(_, Some(copy)) =
                &mut statement.kind
                && let Some(StmtKind::Declare(local, Some(value))) =
                    block.last_mut().map(|it| &mut it.kind)
                && matches!(copy.kind, ExprKind::Local(read) if read == *local)
                && mentions[local] == 1
                && locals[*local].declarator.is_none()
                && module.record(copy.ty).is_some()
            {
                *copy = value.take();
                block.pop();
            }
            block.push(statement);
        }
    });
}

fn only_computes(function: &Function, pure: &Pure) -> bool {
    matches!(&function.body[..], [Stmt { kind: StmtKind::Return(Some(value)), .. }] if is_plain(value, pure))
}

fn is_pure(value: &Expr, pure: &Pure) -> bool {
    !value.contains(&mut |part| match &part.kind {
        ExprKind::Call(callee, _) => !pure.contains(callee),
        ExprKind::Builtin(intrinsic, _) => !intrinsic.is_pure(),
        ExprKind::Sequence(..) => true,
        _ => stored_place(part).is_some(),
    })
}

/// Drops the variables and parameters that hold a library's object which nothing reads, and says
/// whether there was such a variable.
fn drop_unused_objects(module: &mut Module, pure: &Pure) -> bool {
    let is_librarys = |module: &Module, ty| module.record(ty).is_some_and(|it| it.is_library);
    drop_empty_parameters::drop_unused(module, is_librarys);
    let mut has_dropped = false;
    module.rewrite_functions(|module, function| {
        let set_by = |statement: &Stmt| match &statement.kind {
            StmtKind::Declare(local, value) => {
                value.iter().all(|it| is_pure(it, pure)).then_some(*local)
            }
            StmtKind::Expr(Expr { kind: ExprKind::Assign(place, value), .. }) => {
                match path_of(place).0.kind {
                    ExprKind::Local(local) => is_pure(value, pure).then_some(local),
                    _ => None,
                }
            }
            _ => None,
        };
        let (mut reads, mut unused) = (count_mentions(&function.body), LocalSet::default());
        each_stmt(&function.body, &mut |statement| match (set_by(statement), &statement.kind) {
            (Some(local), StmtKind::Declare(..)) => _ = unused.insert(local),
            (Some(local), _) => *reads.entry(local).or_insert(1) -= 1,
            _ => {}
        });
        unused.retain(|it| {
            let Local { ty, is_volatile, .. } = function.locals[*it];
            reads.get(it).is_none_or(|count| *count == 0) && !is_volatile && is_librarys(module, ty)
        });
        has_dropped |= !unused.is_empty();
        each_block_mut(&mut function.body, &mut |block| {
            block.retain(|it| set_by(it).is_none_or(|local| !unused.contains(&local)));
        });
    });
    has_dropped
}

/// Turns the `*(p + i)` that `__ldg(p + i)` leaves into `p[i]`. One that the user wrote stands at
/// its `+`, and stays.
fn index_inlined_access(expr: &mut Expr) {
    if let ExprKind::Deref(sum) = &mut expr.kind
        && sum.pos != expr.pos
        && let ExprKind::Binary(BinaryOp::Add, pointer, index) = &mut sum.kind
    {
        expr.kind = ExprKind::Index(pointer.take().into(), index.take().into());
    }
}
