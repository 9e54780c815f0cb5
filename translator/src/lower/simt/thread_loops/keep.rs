//! Makes an array, with an element for each thread, of each variable that outlives its thread loop.
//!
//! ```text
//! FOR_EACH_THREAD { float sum = 0; }          float sum[CULANTRO_SLOTS];
//! FOR_EACH_THREAD { use(sum); }               FOR_EACH_THREAD { sum[slot] = 0; }
//!                                             FOR_EACH_THREAD { use(sum[slot]); }
//! ```

use crate::analysis::uses::{
    LocalSet, addressed_locals, assigned_locals, continues, count_mentions,
};
use crate::edit::editor::Editor;
use crate::ir::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::mem;

/// Gives the bytes that a thread has in those arrays.
pub fn run(editor: &mut Editor, body: &mut Block) -> u64 {
    let (mentions, addressed) = (count_mentions(body), addressed_locals(editor.module, body));
    let mut keeper = Keeper { editor, mentions, addressed, elements: FxHashMap::default() };
    keeper.block(body, true);
    keeper.elements.values().map(|element| keeper.editor.module.size_of(*element)).sum()
}

struct Keeper<'a, 'e> {
    editor: &'a mut Editor<'e>,
    mentions: FxHashMap<LocalId, usize>,
    addressed: LocalSet,
    /// The type of the elements of each variable that has become an array.
    elements: FxHashMap<LocalId, TypeId>,
}

impl Keeper<'_, '_> {
    /// The variables of a case of a `switch` do not end with its block.
    fn block(&mut self, block: &mut Block, is_scope: bool) {
        let count = block.len();
        for (index, mut statement) in mem::take(block).into_iter().enumerate() {
            let is_switch = matches!(statement.kind, StmtKind::Switch { .. });
            match &mut statement.kind {
                StmtKind::Loop(parts) if parts.is_over_threads() => {
                    self.copy_in_and_out(&mut parts.body);
                    self.declare_arrays(&mut parts.body, is_scope && index + 1 == count, block);
                    self.index_arrays(parts);
                    if parts.body.is_empty() {
                        continue;
                    }
                }
                _ => each_inner_block(&mut statement, &mut |inner| self.block(inner, !is_switch)),
            }
            block.push(statement);
        }
    }

    /// Works on a copy of each kept number that a branch changes. Vector code can then choose
    /// between values, where it would have had to mask a store.
    fn copy_in_and_out(&mut self, body: &mut Block) {
        let mut changed = BTreeSet::new();
        for branch in body.iter().filter(|it| matches!(it.kind, StmtKind::If { .. })) {
            changed.extend(assigned_locals(self.editor.module, std::slice::from_ref(branch)));
        }
        for local in changed {
            let Some(&ty) = self.elements.get(&local) else { continue };
            let Local { name, is_volatile, .. } = self.editor.locals[local].clone();
            let is_number = matches!(
                self.editor.module.types[ty],
                Type::Bool | Type::Int(_) | Type::Float | Type::Double
            );
            if !is_number || is_volatile || self.addressed.contains(&local) || continues(body) {
                continue;
            }
            let kept = Expr::local(body[0].pos, ty, local);
            let (declaration, copy) =
                self.editor.locals.declare(format!("own_{name}"), kept.clone());
            let mut redirect = |expr: &mut Expr| {
                if matches!(expr.kind, ExprKind::Local(it) if it == local) {
                    expr.kind = copy.kind.clone();
                }
            };
            body.iter_mut().for_each(|statement| statement.each_expr_mut(&mut redirect));
            body.insert(0, declaration);
            body.push(assignment(kept, copy));
        }
    }

    fn declare_arrays(&mut self, body: &mut Block, ends_scope: bool, out: &mut Block) {
        let inside = count_mentions(body);
        for statement in mem::take(body) {
            match statement.kind {
                StmtKind::Declare(local, value)
                    if self.mentions.get(&local) > inside.get(&local)
                        || self.addressed.contains(&local) && !ends_scope =>
                {
                    let variable = self.editor.local(statement.pos, local);
                    body.extend(value.map(|value| self.editor.initialize(variable, value)));
                    let element = self.element_type(local);
                    self.elements.insert(local, element);
                    self.editor.locals[local].ty = self.editor.module.array_of(element, 1);
                    self.editor.locals[local].is_per_thread = true;
                    out.push(Stmt::new(statement.pos, StmtKind::Declare(local, None)));
                }
                _ => body.push(statement),
            }
        }
    }

    /// The variable's own type, or a struct around it if it needs padding to stay aligned.
    fn element_type(&mut self, local: LocalId) -> TypeId {
        let (Local { ty, align, .. }, module) =
            (&self.editor.locals[local], &mut *self.editor.module);
        let size = module.size_of(*ty);
        let Some(align) = align.filter(|align| !size.is_multiple_of(*align)) else { return *ty };
        let field = Field::new("value", *ty, 0);
        module.generated_record(
            &format!("Padded{align}"),
            vec![field],
            size.next_multiple_of(align),
            align,
        )
    }

    fn index_arrays(&mut self, parts: &mut Loop) {
        let Some(&Stmt { kind: StmtKind::Declare(slot, _), .. }) = parts.init.first() else {
            return;
        };
        let mut index = |expr: &mut Expr| {
            if let ExprKind::Local(local) = expr.kind
                && let Some(&element) = self.elements.get(&local)
            {
                let [array, slot] = [local, slot].map(|it| self.editor.local(expr.pos, it));
                let own = array.index(element, slot);
                let is_padded =
                    self.editor.module.size_of(element) != self.editor.module.size_of(expr.ty);
                *expr = if is_padded { own.field(expr.ty, 0) } else { own };
            }
        };
        parts.body.iter_mut().for_each(|statement| statement.each_expr_mut(&mut index));
    }
}
