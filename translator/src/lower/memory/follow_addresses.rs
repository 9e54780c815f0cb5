//! Turns the pointers that are held as numbers into `ulong`s.
//!
//! ```text
//! node = node->next;       node = ((global Node *)global_pointer(node, segments))->next;
//! *p += 100;               store_int(p, load_int(p) + 100);
//! ```
//!
//! The first is for a kernel whose addresses all lie in one space. In the second they lie in
//! several, and each access goes through a function that looks at the address's tag.

use super::spaces::Facts;
use crate::analysis::places::qualifiers;
use crate::analysis::places::{pointer_under, whole_of};
use crate::diagnostic::Diagnostic;
use crate::edit::editor::Editor;
use crate::edit::updates::spell_out_update;
use crate::front::token::Pos;
use crate::helpers;
use crate::ir::rewrite::*;
use crate::ir::*;
use crate::lower::Program;
use crate::profile::Profile;
use rustc_hash::FxHashMap;
use std::mem;

/// Notes, for each kernel, the table through which it finds its buffers, if it needs one. That is
/// an array of pairs whose length is left to whoever fills it. Also says whether the kernel follows
/// only the addresses of textures.
pub fn run(
    Program { module, options, signatures, notes, .. }: &mut Program,
) -> Result<(), Vec<Diagnostic>> {
    let mut errors = Vec::new();
    for ((kernel, facts), signature) in
        module.kernels.clone().iter().zip(&*notes.spaces).zip(signatures)
    {
        let mut shared = Shared {
            facts,
            profile: options.profile,
            segments: None,
            leaves_textures: false,
            accessors: FxHashMap::default(),
            errors: &mut errors,
        };
        for id in module.callees_first([kernel.function]) {
            module.rewrite_function(id, |module, function| {
                let editor = Editor::new(module, &mut function.locals);
                Follower { editor, shared: &mut shared }.block(&mut function.body);
            });
        }
        signature.follows_only_textures = facts.takes_heap() && !shared.leaves_textures;
        notes.segment_tables.push(shared.segments);
    }
    map_types(module, &|ty| match ty {
        Type::Pointer(pointer) if pointer.space == Space::Address => Type::Int(IntType::ULONG),
        other => other,
    });
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

/// Whether an address is one that the texture headers have marked, or lies at an offset from one.
fn is_in_texture(address: &Expr) -> bool {
    match &address.kind {
        ExprKind::Cast { value, .. } | ExprKind::Binary(BinaryOp::Add, value, _) => {
            is_in_texture(value)
        }
        ExprKind::Builtin(name, _) => *name == helpers::function("texture_address"),
        _ => false,
    }
}

/// What the functions of one kernel share.
struct Shared<'a> {
    facts: &'a Facts,
    profile: &'static Profile,
    segments: Option<GlobalId>,
    /// Whether it follows an address in global memory that is not known to be a texture's.
    leaves_textures: bool,
    /// By name, result and parameters.
    accessors: FxHashMap<(String, TypeId, Vec<TypeId>), FunctionId>,
    errors: &'a mut Vec<Diagnostic>,
}

struct Follower<'a, 'k> {
    editor: Editor<'a>,
    shared: &'a mut Shared<'k>,
}

/// What an accessor does once its addresses have become pointers. `None` if it cannot work there.
type Operation<'a> = &'a dyn Fn(&Module, Vec<Expr>) -> Option<Expr>;

impl Rewriter for Follower<'_, '_> {
    fn module(&self) -> &Module {
        self.editor.module
    }

    fn expr(&mut self, expr: &mut Expr, role: Role) {
        if let ExprKind::AddressOf(place) = &mut expr.kind
            && self.is_indirect(place)
        {
            *expr = Expr { ty: expr.ty, ..self.address_of(place.take()) };
            return;
        }
        match self.only_space() {
            Some(space) if self.is_indirect(expr) && whole_of(self.module(), expr).is_none() => {
                let (ty, pointer) = (expr.ty, self.pointer_to(expr));
                let address = self.address_of(expr.take());
                *expr = self.native(address, pointer, space).deref(ty);
            }
            None if self.dispatch_access(expr, role) => {}
            _ => {
                self.operands(expr);
                self.arithmetic(expr);
            }
        }
    }

    fn block(&mut self, block: &mut Block) {
        self.statements(block);
        for statement in block {
            if let StmtKind::Asm(asm) = &mut statement.kind {
                asm.inputs.iter_mut().for_each(|(_, input)| self.asm_input(input));
            }
        }
    }
}

impl Follower<'_, '_> {
    fn only_space(&self) -> Option<Space> {
        let spaces = &self.shared.facts.address_spaces;
        (spaces.len() <= 1).then(|| spaces.first().copied().unwrap_or(Space::Private))
    }

    fn as_address(&self, ty: TypeId) -> Option<PointerType> {
        self.module().pointer(ty).filter(|pointer| pointer.space == Space::Address)
    }

    fn is_indirect(&self, place: &Expr) -> bool {
        pointer_under(self.module(), place).is_some_and(|pointer| pointer.space == Space::Address)
    }

    fn pointer_to(&self, place: &Expr) -> PointerType {
        let is_volatile = qualifiers(self.module(), self.editor.locals, place).is_volatile;
        PointerType { pointee: place.ty, space: Space::Address, is_const: false, is_volatile }
    }

    /// The address of an indirect place, none of whose operands is lowered yet.
    fn address_of(&mut self, place: Expr) -> Expr {
        let ulong = self.editor.basics.ulong;
        let value = |this: &mut Self, mut operand: Expr| {
            this.expr(&mut operand, Role::Value);
            operand
        };
        match place.kind {
            ExprKind::Field(whole, index) => {
                let offset = self.module().record(whole.ty).map_or(0, |it| it.fields[index].offset);
                let start = self.address_of(*whole);
                self.advance(start, BinaryOp::Add, Expr::int(place.pos, ulong, offset), 1)
            }
            ExprKind::Index(whole, index) => {
                let start = match self.module().pointer(whole.ty) {
                    Some(_) => value(self, *whole).cast(ulong),
                    None => self.address_of(*whole),
                };
                let index = value(self, *index);
                self.advance(start, BinaryOp::Add, index, self.module().size_of(place.ty))
            }
            ExprKind::Deref(pointer) => value(self, *pointer).cast(ulong),
            _ => unreachable!("an indirect place starts at a pointer"),
        }
    }

    fn advance(&self, address: Expr, op: BinaryOp, count: Expr, size: u64) -> Expr {
        match count.kind {
            ExprKind::Int(0) => address,
            _ => address.binary(op, self.bytes(count, size)),
        }
    }

    fn bytes(&self, count: Expr, size: u64) -> Expr {
        let (pos, ulong) = (count.pos, self.editor.basics.ulong);
        match count.kind {
            ExprKind::Int(count) => Expr::int(pos, ulong, (count as u64).wrapping_mul(size)),
            _ if size == 1 => count.cast(ulong),
            _ => count.cast(ulong).binary(BinaryOp::Multiply, Expr::int(pos, ulong, size)),
        }
    }

    /// Counts in bytes where C counted in elements, and lets builtins follow addresses.
    fn arithmetic(&mut self, expr: &mut Expr) {
        let (pos, Basics { long, ulong, .. }) = (expr.pos, self.editor.basics);
        let size =
            |this: &Self, ty| this.as_address(ty).map(|it| this.module().size_of(it.pointee));
        let own_size = size(self, expr.ty);
        match (&mut expr.kind, own_size) {
            (ExprKind::Zero, Some(_)) => expr.kind = ExprKind::Int(0),
            (ExprKind::Binary(_, _, count) | ExprKind::Compound(_, _, count), Some(size)) => {
                **count = self.bytes(count.take(), size);
            }
            (ExprKind::Binary(BinaryOp::Subtract, left, right), None) => {
                if let Some(size) = size(self, left.ty) {
                    let bytes = left.take().binary(BinaryOp::Subtract, right.take()).cast(long);
                    *expr = bytes
                        .binary(BinaryOp::Divide, Expr::int(pos, long, size.max(1)))
                        .cast(expr.ty);
                }
            }
            (ExprKind::Step { place, is_increment, is_postfix }, Some(size)) => {
                let [mut forth, mut back] = [BinaryOp::Add, BinaryOp::Subtract];
                if !*is_increment {
                    mem::swap(&mut forth, &mut back);
                }
                let (size, is_postfix) = (Expr::int(pos, ulong, size), *is_postfix);
                expr.kind =
                    ExprKind::Compound(forth, Box::new(place.take()), Box::new(size.clone()));
                if is_postfix {
                    *expr = expr.take().binary(back, size);
                }
            }
            (ExprKind::Builtin(name, arguments), _)
                if arguments.iter().any(|it| self.as_address(it.ty).is_some()) =>
            {
                let (name, arguments) = (*name, mem::take(arguments));
                *expr = self.builtin(pos, expr.ty, name, arguments);
            }
            _ => {}
        }
    }

    fn builtin(&mut self, pos: Pos, ty: TypeId, name: Intrinsic, mut arguments: Vec<Expr>) -> Expr {
        if let Some(space) = self.only_space() {
            for argument in &mut arguments {
                if let Some(pointer) = self.as_address(argument.ty) {
                    *argument = self.native(argument.take(), pointer, space);
                }
            }
            return Expr::builtin(pos, ty, name, arguments);
        }
        let profile = self.shared.profile;
        self.dispatch(
            &format!("any_{}", helpers::name(name)),
            ty,
            arguments,
            &|module, arguments| {
                let spaces =
                    arguments.iter().filter_map(|it| module.pointer(it.ty)).map(|it| it.space);
                helpers::resolve(name, profile, &spaces.collect::<Vec<_>>())?;
                Some(Expr::builtin(pos, ty, name, arguments))
            },
        )
    }

    /// PTX takes a pointer as a generic address, which one to shared memory is not.
    fn asm_input(&mut self, input: &mut Expr) {
        let Some(pointer) = self.module().pointer(input.ty) else { return };
        let space =
            if pointer.space == Space::Address { self.only_space() } else { Some(pointer.space) };
        let Some(space) = space.filter(|space| *space != Space::Constant) else {
            return self.refuse(input.pos);
        };
        if pointer.space == Space::Address {
            let is_holder = self.module().has_pointer(pointer.pointee);
            let pointee = if is_holder { self.editor.basics.void } else { pointer.pointee };
            *input = self.native(input.take(), PointerType { pointee, ..pointer }, space);
        }
        if space == Space::Local {
            *input = Expr::builtin(
                input.pos,
                self.editor.basics.ulong,
                Intrinsic::GenericAddress,
                vec![input.take()],
            );
        }
    }

    fn refuse(&mut self, pos: Pos) {
        let message = "this operand of inline PTX lies in constant memory, or in a space that depends on data";
        self.shared.errors.push(Diagnostic::new(pos, message).help("copy it to a variable first"));
    }

    /// The pointer that an address in a known space stands for.
    fn native(&mut self, address: Expr, pointer: PointerType, space: Space) -> Expr {
        let (pos, Basics { void, ulong, .. }) = (address.pos, self.editor.basics);
        let module = &mut *self.editor.module;
        let pointee =
            if module.pointer(pointer.pointee).is_some() { ulong } else { pointer.pointee };
        let ty = module.types.intern(Type::Pointer(PointerType { pointee, space, ..pointer }));
        self.shared.leaves_textures |= space == Space::Global && !is_in_texture(&address);
        let mut arguments = vec![address.cast(ulong)];
        if space == Space::Global {
            let (table, first) =
                (module.array_of(ulong, 0), module.pointer_to(ulong, Space::Private));
            let add = || module.globals.add(Global::new("segments", pos, table, Storage::Thread));
            let table = *self.shared.segments.get_or_insert_with(add);
            let start = Expr::int(pos, self.editor.basics.int, 0);
            arguments.push(module.global(pos, table).index(ulong, start).address(first));
        }
        let name = format!("{}_pointer", space.name());
        Expr::builtin(pos, module.pointer_to(void, space), helpers::function(&name), arguments)
            .cast(ty)
    }

    /// Replaces a read or a write of an indirect place by a call. Says whether it is one.
    fn dispatch_access(&mut self, expr: &mut Expr, role: Role) -> bool {
        let (pos, ty) = (expr.pos, expr.ty);
        let is_indirect = self.is_indirect(expr);
        match &mut expr.kind {
            _ if is_indirect && role == Role::Place => self.refuse(pos),
            _ if is_indirect => {
                let address = self.typed_address(expr.take());
                *expr = self.dispatch(
                    &self.accessor_name("load", ty),
                    ty,
                    vec![address],
                    &|_, mut it| Some(it.remove(0).deref(ty)),
                );
            }
            ExprKind::Assign(place, value) if self.is_indirect(place) => {
                self.expr(value, Role::Value);
                let mut arguments = vec![self.typed_address(place.take()), value.take()];
                // The value is stored as the number that it is, and never followed.
                if self.as_address(ty).is_some() {
                    arguments[1] = arguments[1].take().cast(self.editor.basics.ulong);
                }
                *expr = self.dispatch(
                    &self.accessor_name("store", ty),
                    ty,
                    arguments,
                    &|module, mut it| {
                        let (pointer, value) = (it.remove(0), it.remove(0));
                        (module.pointer(pointer.ty)?.space != Space::Constant)
                            .then(|| pointer.deref(ty).assign(value))
                    },
                );
            }
            ExprKind::Compound(_, place, _) | ExprKind::Step { place, .. }
                if self.is_indirect(place) =>
            {
                spell_out_update(&mut self.editor, expr);
                self.expr(expr, role);
            }
            _ => return false,
        }
        true
    }

    fn typed_address(&mut self, place: Expr) -> Expr {
        let pointer = self.pointer_to(&place);
        let ty = self.editor.module.types.intern(Type::Pointer(pointer));
        self.address_of(place).cast(ty)
    }

    fn accessor_name(&self, verb: &str, ty: TypeId) -> String {
        match self.module().pointer(ty) {
            Some(_) => format!("{verb}_address"),
            None => format!("{verb}_{}", self.module().short_name(ty)),
        }
    }

    /// Calls a function that does an operation in whichever spaces its addresses lie.
    fn dispatch(
        &mut self,
        name: &str,
        result: TypeId,
        arguments: Vec<Expr>,
        operation: Operation,
    ) -> Expr {
        let pos = arguments[0].pos;
        let key = (name.to_owned(), result, arguments.iter().map(|argument| argument.ty).collect());
        if !self.shared.accessors.contains_key(&key) {
            let mut function =
                Function::generated(name, "Follows an address into its space.", pos, result);
            let parameters = key.2.iter().map(|ty| {
                function.add_parameter(
                    if self.as_address(*ty).is_some() { "address" } else { "value" },
                    *ty,
                )
            });
            let parameters = parameters.collect();
            function.body = self.cases(parameters, result, operation).unwrap_or_else(|| {
                let message =
                    "this operation works in none of the spaces that its pointer may be in";
                self.shared.errors.push(Diagnostic::new(pos, message));
                Block::new()
            });
            self.shared.accessors.insert(key.clone(), self.editor.module.functions.add(function));
        }
        Expr::new(pos, result, ExprKind::Call(self.shared.accessors[&key], arguments))
    }

    fn cases(
        &mut self,
        arguments: Vec<Expr>,
        result: TypeId,
        operation: Operation,
    ) -> Option<Block> {
        let pos = arguments[0].pos;
        let open = arguments
            .iter()
            .enumerate()
            .find_map(|(index, it)| Some((index, self.as_address(it.ty)?)));
        let Some((index, pointer)) = open else {
            let value = operation(self.module(), arguments)?;
            return Some(match self.module().types[result] {
                Type::Void => vec![value.statement()],
                _ => vec![Stmt::new(pos, StmtKind::Return(Some(value)))],
            });
        };
        let mut cases: Option<Block> = None;
        for space in self.shared.facts.address_spaces.iter().rev() {
            let mut narrowed = arguments.clone();
            narrowed[index] = self.native(arguments[index].clone(), pointer, *space);
            let Some(then) = self.cases(narrowed, result, operation) else { continue };
            let name = format!("is_{}_address", space.name());
            let address = arguments[index].clone().cast(self.editor.basics.ulong);
            let condition = Expr::builtin(
                pos,
                self.editor.basics.bool,
                helpers::function(&name),
                vec![address],
            );
            cases = Some(match cases {
                Some(otherwise) => {
                    vec![Stmt::new(pos, StmtKind::If { condition, then, otherwise })]
                }
                None => then,
            });
        }
        cases
    }
}
