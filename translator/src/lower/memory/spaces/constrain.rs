//! Builds one function's graph from what it does with pointers, given its callees' summaries.

use super::graph::*;
use super::shapes::Shapes;
use crate::analysis::places::qualifiers;
use crate::analysis::uses::root_local;
use crate::ir::*;
use rustc_hash::FxHashMap;
use std::ptr;

/// What is known of one function, whoever calls it.
#[derive(Default)]
pub struct Analysis {
    pub graph: Graph,
    /// The object of each variable that the function names.
    pub locals: FxHashMap<LocalId, NodeId>,
    /// An object that holds the result.
    pub result: Option<NodeId>,
    pub summary: Summary,
    /// One for each expression, in the order of `Function::each_expr`.
    pub notes: Vec<Note>,
    /// It has a way to talk to other threads.
    pub synchronizes: bool,
}

#[derive(Clone, Default)]
pub struct Note {
    /// What a pointer points to, or the object of any other value that holds pointers.
    pub node: Option<NodeId>,
    /// For a call, what the regions of the callee's summary are here. For a comparison or a
    /// conversion to an integer, the regions of its operands.
    pub regions: Vec<RegionId>,
}

pub type Analyses = FxHashMap<FunctionId, Analysis>;

pub fn analyze(shapes: &Shapes, function: &Function, callees: &Analyses) -> Analysis {
    let mut builder = Builder {
        shapes,
        module: shapes.module,
        function,
        callees,
        it: Analysis::default(),
        notes: FxHashMap::default(),
    };
    builder.it.result = Some(builder.private_object(function.result));
    let mut roots: Vec<NodeId> = function.parameters.iter().map(|it| builder.local(*it)).collect();
    roots.extend(builder.it.result);
    builder.block(&function.body);
    let Builder { mut it, mut notes, .. } = builder;
    function.each_expr(&mut |expr| {
        it.notes.push(notes.remove(&ptr::from_ref(expr)).unwrap_or_default())
    });
    it.graph.propagate(shapes);
    let types =
        function.parameters.iter().map(|it| function.locals[*it].ty).chain([function.result]);
    let holders = roots.into_iter().zip(types).filter(|(_, ty)| shapes.is_holder(*ty));
    it.summary = it.graph.summarize(holders.map(|(node, _)| node));
    it
}

pub struct Builder<'a> {
    pub shapes: &'a Shapes<'a>,
    pub module: &'a Module,
    function: &'a Function,
    callees: &'a Analyses,
    pub it: Analysis,
    notes: FxHashMap<*const Expr, Note>,
}

impl Builder<'_> {
    fn block(&mut self, block: &Block) {
        for statement in block {
            match &statement.kind {
                StmtKind::Declare(local, value) => {
                    let object = self.local(*local);
                    value.iter().for_each(|value| self.store(object, value));
                }
                StmtKind::Return(Some(value)) => {
                    self.it.result.into_iter().for_each(|result| self.store(result, value));
                }
                StmtKind::Asm(asm) => self.asm(asm),
                _ => statement.children(&mut |child| self.child(child)),
            }
        }
    }

    fn child(&mut self, child: Child<&Block, &Expr>) {
        match child {
            Child::Block(block) => self.block(block),
            Child::Expr(expr) => _ = self.value(expr),
        }
    }

    fn asm(&mut self, asm: &Asm) {
        self.it.synchronizes |= asm.is_volatile || !asm.clobbers.is_empty();
        for (_, place) in &asm.outputs {
            self.access(place, Flags::FOLLOWED);
        }
        for (_, input) in &asm.inputs {
            if let Some(target) = self.value(input) {
                self.it
                    .graph
                    .flag_region(target, Flags::FOLLOWED | Flags::SHARED_ACCESS | Flags::UNTYPED);
            }
        }
    }

    fn private_object(&mut self, ty: TypeId) -> NodeId {
        let node = self.it.graph.add_object(Flags::PRIVATE);
        if !self.shapes.is_holder(ty) && !self.module.is_empty_record(ty) {
            self.it.graph.flag_node(node, Flags::PLAIN);
        }
        self.expand(node, ty)
    }

    pub fn expand(&mut self, node: NodeId, ty: TypeId) -> NodeId {
        self.shapes.expand(&mut self.it.graph, node, ty, Flags::default())
    }

    fn local(&mut self, local: LocalId) -> NodeId {
        if let Some(node) = self.it.locals.get(&local) {
            return *node;
        }
        let node = self.private_object(self.function.locals[local].ty);
        self.it.locals.insert(local, node);
        node
    }

    /// Globals store their pointers as numbers, so that no two mentions of one need share a node.
    fn global(&mut self, id: GlobalId) -> NodeId {
        let node = self.it.graph.add_object(Flags::default());
        let region = self.it.graph.region_mut(node);
        match self.module.globals[id].storage {
            Storage::Device | Storage::Constant => _ = region.origins.insert(Origin::Variable(id)),
            Storage::Shared | Storage::DynamicShared | Storage::Scratch { .. } => {
                region.flags |= Flags::LOCAL
            }
            Storage::ReadOnly | Storage::Macro | Storage::Enumerator => {
                region.flags |= Flags::LITERAL
            }
            Storage::Thread => region.flags |= Flags::PRIVATE | Flags::UNTYPED,
        }
        node
    }

    /// What the pointer in an object points to. Only an object that stores numbers lacks the link.
    fn target(&mut self, object: NodeId) -> NodeId {
        self.it.graph.follow(object, Link::Target).unwrap_or_else(|| {
            let target = self.it.graph.add_object(Flags::ANYWHERE);
            self.it.graph.link(object, Link::Target, target);
            target
        })
    }

    pub fn field(&mut self, whole: NodeId, ty: TypeId, index: usize) -> NodeId {
        let Some(record) = self.module.record(ty) else { return whole };
        let field = &record.fields[index];
        let graph = &mut self.it.graph;
        if record.is_union {
            let member = graph.add_beside(whole, Flags::ADRIFT);
            if !self.shapes.is_holder(field.ty) {
                graph.flag_node(member, Flags::PLAIN);
            }
            return self.shapes.expand(graph, member, field.ty, Flags::ANYWHERE);
        }
        if field.offset == 0
            && (self.shapes.is_linked(field) || self.module.is_empty_record(field.ty))
        {
            return whole;
        }
        let is_linked = self.shapes.is_linked(field) && self.shapes.is_holder(ty);
        let linked = graph.follow(whole, Link::Field(field.offset)).filter(|_| is_linked);
        linked.unwrap_or_else(|| graph.add_beside(whole, Flags::ADRIFT | Flags::PLAIN))
    }

    /// The object that a place is, or one that holds a value.
    fn place(&mut self, place: &Expr) -> NodeId {
        let object = match &place.kind {
            ExprKind::Local(local) => self.local(*local),
            ExprKind::Global(global) => self.global(*global),
            ExprKind::String(_) => self.it.graph.add_object(Flags::LITERAL),
            ExprKind::Deref(pointer) => self.pointer(pointer),
            ExprKind::Field(whole, index) => {
                let object = self.place(whole);
                self.field(object, whole.ty, *index)
            }
            ExprKind::Index(whole, index) => {
                self.value(index);
                match self.module.pointer(whole.ty) {
                    Some(_) if matches!(index.kind, ExprKind::Int(0)) => self.pointer(whole),
                    Some(_) => self.moved_pointer(whole),
                    None => self.place(whole),
                }
            }
            _ => return self.value(place).unwrap_or_else(|| self.private_object(place.ty)),
        };
        let node = self.value_in(object, place.ty);
        self.note(place).node = node;
        object
    }

    fn access(&mut self, place: &Expr, mut flags: Flags) -> NodeId {
        let object = self.place(place);
        let is_own = root_local(self.module, place).is_some();
        if !is_own && qualifiers(self.module, &self.function.locals, place).is_volatile {
            self.it.synchronizes = true;
            flags |= Flags::SHARED_ACCESS;
        }
        self.it.graph.flag_region(object, flags);
        object
    }

    fn value_in(&mut self, object: NodeId, ty: TypeId) -> Option<NodeId> {
        match self.module.pointer(ty) {
            Some(_) => Some(self.target(object)),
            None => self.shapes.is_holder(ty).then_some(object),
        }
    }

    pub fn note(&mut self, expr: &Expr) -> &mut Note {
        self.notes.entry(ptr::from_ref(expr)).or_default()
    }

    pub fn pointer(&mut self, pointer: &Expr) -> NodeId {
        self.value(pointer).unwrap_or_else(|| self.it.graph.add_object(Flags::ANYWHERE))
    }

    /// The target of a pointer that is used in arithmetic.
    fn moved_pointer(&mut self, pointer: &Expr) -> NodeId {
        let target = self.pointer(pointer);
        self.stride(target, pointer.ty);
        target
    }

    fn stride(&mut self, target: NodeId, pointer: TypeId) {
        match self.module.pointer(pointer).map(|it| it.pointee) {
            Some(pointee) if self.shapes.is_holder(pointee) => {
                self.it.graph.add_stride(target, pointee)
            }
            Some(pointee) if self.module.types[pointee] == Type::Void => {
                self.it.graph.flag_node(target, Flags::PLAIN);
            }
            _ => {}
        }
    }

    /// As `Note::node`.
    pub fn value(&mut self, expr: &Expr) -> Option<NodeId> {
        let node = match &expr.kind {
            ExprKind::Field(..) => self.read(expr),
            _ if expr.is_place() => self.read(expr),
            ExprKind::AddressOf(place) => Some(self.place(place)),
            ExprKind::Zero => self.fresh_value(expr.ty),
            ExprKind::Aggregate(parts) => self.aggregate(expr.ty, parts),
            ExprKind::Assign(place, value) => {
                let object = self.access(place, Flags::WRITTEN);
                self.store(object, value);
                self.value_in(object, place.ty)
            }
            ExprKind::Compound(_, place, value) => {
                self.value(value);
                self.update(place)
            }
            ExprKind::Step { place, .. } => self.update(place),
            ExprKind::Binary(_, left, right) if self.module.pointer(left.ty).is_some() => {
                self.pointer_operation(expr, left, right)
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.value(condition);
                let (then, otherwise) = (self.value(then), self.value(otherwise));
                then.zip(otherwise).into_iter().for_each(|(a, b)| self.equate(expr.ty, a, b));
                then
            }
            ExprKind::Cast { value, .. } => self.cast(expr, value),
            ExprKind::Call(callee, arguments) => self.call(expr, *callee, arguments),
            ExprKind::Builtin(Intrinsic::PointerBits | Intrinsic::PointerFromBits, arguments) => {
                let nodes: Vec<_> = arguments.iter().map(|it| self.value(it)).collect();
                self.module.pointer(expr.ty).and(nodes[0])
            }
            ExprKind::Builtin(name, arguments) => self.builtin(*name, arguments, expr.ty),
            ExprKind::Sequence(block, value) => {
                self.block(block);
                self.value(value)
            }
            _ => {
                expr.children(&mut |child| self.child(child));
                None
            }
        };
        if node.is_some() {
            self.note(expr).node = node;
        }
        node
    }

    fn read(&mut self, place: &Expr) -> Option<NodeId> {
        let object = self.access(place, Flags::READ);
        self.value_in(object, place.ty)
    }

    fn update(&mut self, place: &Expr) -> Option<NodeId> {
        let object = self.access(place, Flags::FOLLOWED);
        let target = self.value_in(object, place.ty)?;
        self.stride(target, place.ty);
        Some(target)
    }

    fn fresh_value(&mut self, ty: TypeId) -> Option<NodeId> {
        let object = self.shapes.is_holder(ty).then(|| self.private_object(ty))?;
        self.value_in(object, ty)
    }

    fn aggregate(&mut self, ty: TypeId, parts: &[Expr]) -> Option<NodeId> {
        let object = self.private_object(ty);
        for (index, part) in parts.iter().enumerate() {
            let place = self.field(object, ty, index);
            self.store(place, part);
        }
        self.value_in(object, ty)
    }

    fn store(&mut self, object: NodeId, value: &Expr) {
        if let Some((new, old)) = self.value(value).zip(self.value_in(object, value.ty)) {
            self.equate(value.ty, old, new);
        }
    }

    /// Makes two values of one type hold the same pointers, while their objects stay apart.
    fn equate(&mut self, ty: TypeId, first: NodeId, second: NodeId) {
        match self.module.types[ty] {
            Type::Pointer(_) => self.it.graph.merge(self.shapes, first, second),
            Type::Array { element, .. } => self.equate_objects(element, first, second),
            Type::Record(record) => {
                for (index, field) in self.module.records[record].fields.iter().enumerate() {
                    if self.shapes.is_holder(field.ty) {
                        let [first, second] =
                            [first, second].map(|whole| self.field(whole, ty, index));
                        self.equate_objects(field.ty, first, second);
                    }
                }
            }
            _ => {}
        }
    }

    fn equate_objects(&mut self, ty: TypeId, first: NodeId, second: NodeId) {
        if let Some((first, second)) = self.value_in(first, ty).zip(self.value_in(second, ty)) {
            self.equate(ty, first, second);
        }
    }

    /// Comparing two pointers does not bring them into one region.
    fn pointer_operation(&mut self, expr: &Expr, left: &Expr, right: &Expr) -> Option<NodeId> {
        if self.module.pointer(right.ty).is_none() {
            self.value(right);
            return Some(self.moved_pointer(left));
        }
        let targets = [left, right].map(|operand| self.pointer(operand));
        if [left, right].iter().any(|operand| matches!(operand.kind, ExprKind::Zero)) {
            self.it.graph.merge(self.shapes, targets[0], targets[1]);
            self.it.graph.flag_region(targets[0], Flags::NULL_TESTED);
        } else {
            targets.iter().for_each(|target| self.observe(expr, *target, Flags::COMPARED));
        }
        None
    }

    /// Records that an expression needs the host's address of a pointer.
    pub fn observe(&mut self, expr: &Expr, target: NodeId, how: Flags) {
        self.it.graph.flag_region(target, how);
        let region = self.it.graph.region_of(target);
        self.note(expr).regions.push(region);
    }

    fn call(&mut self, call: &Expr, id: FunctionId, arguments: &[Expr]) -> Option<NodeId> {
        let callee = &self.callees[&id];
        self.it.synchronizes |= callee.synchronizes;
        let import = self.it.graph.import(&callee.graph, &callee.summary);
        for (parameter, argument) in self.module.functions[id].parameters.iter().zip(arguments) {
            if self.shapes.is_holder(argument.ty) {
                self.store(import.node(&callee.graph, callee.locals[parameter]), argument);
            } else {
                self.value(argument);
            }
        }
        let result = callee.result.filter(|_| self.shapes.is_holder(call.ty));
        let result = result.map(|result| import.node(&callee.graph, result));
        self.note(call).regions = import.regions;
        self.value_in(result?, call.ty)
    }

    fn builtin(&mut self, name: Intrinsic, arguments: &[Expr], result: TypeId) -> Option<NodeId> {
        let effects = name.effects();
        self.it.synchronizes |= effects.synchronizes;
        let mut flags = if effects.writes { Flags::WRITTEN } else { Flags::READ };
        if effects.reads {
            flags |= Flags::READ;
        }
        if effects.synchronizes || effects.is_volatile && name.meaning() != Some(Meaning::Logs) {
            flags |= Flags::SHARED_ACCESS;
        }
        for argument in arguments {
            if let Some(target) = self.value(argument) {
                self.it.graph.flag_region(target, flags);
                self.it.graph.flag_node(target, Flags::PLAIN);
            }
        }
        self.module.pointer(result).map(|_| self.it.graph.add_object(Flags::ANYWHERE))
    }
}
