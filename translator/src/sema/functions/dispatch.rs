//! Function pointers and virtual calls. OpenCL has neither, so each becomes a call of a
//! *dispatcher*: a switch over every target that the module could mean.
//!
//! A function's address, and the dynamic type that an object holds in place of a virtual pointer,
//! are hashes of names, so they mean the same in every kernel. A device link numbers the names.

use rustc_hash::FxHashMap;

use super::{DeclId, InstanceId};
use crate::front::item::FunctionBody;
use crate::front::token::Pos;
use crate::ir::{self, ExprKind, StmtKind};
use crate::sema::Sema;
use crate::sema::body::Body;
use crate::sema::classes::{ClassId, Located, Placement};
use crate::sema::error::Result;
use crate::sema::expr::{Category, Value};
use crate::sema::linking::Head;
use crate::sema::types::Ty;

#[derive(Default)]
pub(in crate::sema) struct Dispatch {
    /// The functions whose address is taken, with the type of the pointer's target.
    addressed: Vec<(i128, InstanceId, Ty)>,
    /// The functions that templates take as arguments, and that device code cannot call.
    uncallable: Vec<(i128, InstanceId)>,
    /// Each base with a virtual pointer of each class that is constructed.
    subobjects: Vec<Subobject>,
    dispatchers: FxHashMap<Switch, ir::FunctionId>,
    switches: FxHashMap<ir::FunctionId, Switch>,
    tags: FxHashMap<i128, Tagged>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::sema) enum Switch {
    Pointer(Ty),
    Virtual(InstanceId),
    /// Gives the distance from an object of the first class to its virtual base.
    VirtualBase(ClassId, ClassId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tagged {
    Function(ir::FunctionId),
    Object(ClassId, Placement, u64),
    /// By the whole hash of its name, which all its declarations share.
    Uncallable(u64),
}

#[derive(Clone)]
struct Subobject {
    tag: i128,
    complete: ClassId,
    /// The classes that hold it, from the one under construction down to this one.
    path: Vec<Located>,
}

impl Dispatch {
    /// Grows whenever some dispatcher may have gained a target.
    pub fn target_count(&self) -> usize {
        self.addressed.len() + self.subobjects.len()
    }

    pub fn is_dispatcher(&self, function: ir::FunctionId) -> bool {
        self.switches.contains_key(&function)
    }

    pub fn switch_of(&self, function: ir::FunctionId) -> Option<Switch> {
        self.switches.get(&function).copied()
    }

    pub fn has_functions_of(&self, ty: Ty) -> bool {
        self.addressed.iter().any(|target| target.2 == ty)
    }

    pub fn has_objects_of(&self, class: ClassId) -> bool {
        self.subobjects.iter().any(|it| it.path.last().is_some_and(|step| step.0 == class))
    }

    /// A number that is never zero, and that stands for nothing else in the module.
    fn tag(&mut self, name: &str, tagged: Tagged) -> i128 {
        let hash = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, name);
        let mut tag = i128::from(hash >> 33) + 1;
        while *self.tags.entry(tag).or_insert(tagged) != tagged {
            tag += 1;
        }
        tag
    }
}

impl Sema<'_> {
    /// The number that stands for a function, as the target of pointers to `ty`.
    pub(in crate::sema) fn function_address(
        &mut self,
        instance: InstanceId,
        ty: Ty,
        pos: Pos,
    ) -> Result<i128> {
        if self.body.is_unevaluated {
            return Ok(1);
        }
        let ty = self.without_noexcept(ty);
        let function = self.pointed_function(instance, pos)?;
        let tag = self.shared_tag(|sema| sema.link_name(instance)).unwrap_or_else(|| {
            self.dispatch.tag(&self.module.functions[function].cpp_name, Tagged::Function(function))
        });
        if self.addressed_function(tag).is_none() {
            self.dispatch.addressed.push((tag, instance, ty));
        }
        Ok(tag)
    }

    /// The number that stands for a kernel, or for a host function that is only declared. No
    /// dispatcher has a case for it.
    pub(in crate::sema) fn uncallable_address(
        &mut self,
        instance: InstanceId,
    ) -> Result<Option<i128>> {
        let is_defined = self.definition_of(instance)?.is_some() || self.may_be_imported(instance);
        let decl = self.decl_of(instance);
        if decl.has_object || is_defined && !decl.flags.global {
            return Ok(None);
        }
        let name = self.spell_instance(instance);
        let hash = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, &name);
        let tag = self.shared_tag(|sema| sema.link_name(instance));
        let tag = tag.unwrap_or_else(|| self.dispatch.tag(&name, Tagged::Uncallable(hash)));
        if self.addressed_function(tag).is_none() {
            self.dispatch.uncallable.push((tag, instance));
        }
        Ok(Some(tag))
    }

    /// What a call through a pointer to a function or a method runs.
    fn pointed_function(&mut self, instance: InstanceId, pos: Pos) -> Result<ir::FunctionId> {
        if self.is_virtual(self.instances[instance].decl)? {
            return Ok(self.virtual_dispatcher(instance));
        }
        self.callable_function(instance, pos)
    }

    /// A builtin gets a function of its own here, whose body calls it.
    fn callable_function(&mut self, instance: InstanceId, pos: Pos) -> Result<ir::FunctionId> {
        let defined = self.require_function_definition(instance, pos)?;
        self.check_callable(instance, defined, pos)?;
        self.function_for(instance, pos)
    }

    pub(in crate::sema) fn addressed_function(&self, address: i128) -> Option<InstanceId> {
        let targets = self.dispatch.addressed.iter().map(|target| (target.0, target.1));
        let mut all = targets.chain(self.dispatch.uncallable.iter().copied());
        all.find(|it| it.0 == address).map(|it| it.1)
    }

    /// It takes the pointer, then the arguments.
    pub(in crate::sema) fn pointer_dispatcher(&mut self, ty: Ty, pos: Pos) -> ir::FunctionId {
        let ty = self.without_noexcept(ty);
        self.dispatcher(Switch::Pointer(ty), |sema| {
            let function = ir::Function {
                cpp_name: format!("a call through a pointer to {}", sema.spell(ty)),
                ..ir::Function::new("call_pointer", pos, sema.ir_type(Ty::VOID))
            };
            sema.module.functions.add(function)
        })
    }

    /// It takes what the method takes.
    pub(in crate::sema) fn virtual_dispatcher(&mut self, method: InstanceId) -> ir::FunctionId {
        self.dispatcher(Switch::Virtual(method), |sema| {
            let id = sema.empty_function(method);
            let function = &mut sema.module.functions[id];
            function.name += "_virtual";
            function.cpp_name = format!("a virtual call of {}", function.cpp_name);
            function.is_library = true;
            id
        })
    }

    /// It takes the dynamic type of an object of `class`.
    pub(in crate::sema) fn offset_dispatcher(
        &mut self,
        class: ClassId,
        base: ClassId,
    ) -> ir::FunctionId {
        self.dispatcher(Switch::VirtualBase(class, base), |sema| {
            let [inner, outer] = [base, class].map(|it| sema.class_identifier(it));
            let (name, pos) = (format!("offset_of_{inner}_in_{outer}"), sema.classes[class].pos);
            let function = ir::Function {
                cpp_name: format!("the offset of the virtual base {}", sema.spell_class(base)),
                is_library: true,
                ..ir::Function::new(name, pos, sema.ir_type(Ty::LONG))
            };
            sema.module.functions.add(function)
        })
    }

    fn dispatcher(
        &mut self,
        switch: Switch,
        make: impl FnOnce(&mut Self) -> ir::FunctionId,
    ) -> ir::FunctionId {
        if let Some(&known) = self.dispatch.dispatchers.get(&switch) {
            return known;
        }
        let function = make(self);
        self.dispatch.dispatchers.insert(switch, function);
        self.dispatch.switches.insert(function, switch);
        function
    }

    /// Marks an object under construction or destruction as being of its own class.
    pub(in crate::sema) fn set_dynamic_type(
        &mut self,
        object: &Value,
        class: ClassId,
        out: &mut ir::Block,
    ) -> Result<()> {
        if !self.is_dynamic(class)? {
            return Ok(());
        }
        let virtual_bases = self.virtual_bases(class)?;
        let placement = object.placement.filter(|_| !virtual_bases.is_empty());
        let placement = placement.unwrap_or(Placement::complete(class));
        for path in self.base_holders(class, placement)? {
            let ((own, offset), complete) = (path[path.len() - 1], placement.complete);
            if self.is_dynamic(own)? {
                let tag = self.object_tag(class, placement, offset);
                if !self.dispatch.subobjects.iter().any(|it| it.tag == tag && it.path == path) {
                    self.dispatch.subobjects.push(Subobject { tag, complete, path });
                }
            }
        }
        let object = Value { placement: Some(placement), ..object.clone() };
        self.mark_subobject(object.clone(), (class, placement), out)?;
        for base in virtual_bases {
            let inner = self.virtual_base(object.clone(), class, base)?;
            self.mark_subobject(inner, (class, placement), out)?;
        }
        Ok(())
    }

    /// The dynamic type at `offset` in the complete object, while the `class` in it is being built.
    fn object_tag(&mut self, class: ClassId, placement: Placement, offset: u64) -> i128 {
        let shared = self.shared_tag(|sema| {
            let [own, complete] = [class, placement.complete].map(|it| sema.class_name(it));
            let own = sema.name(Head::Numbered(placement.offset), vec![own]);
            sema.name(Head::Numbered(offset), vec![own, complete])
        });
        let name = format!("{} {offset}", self.spell_class(class));
        shared.unwrap_or_else(|| self.dispatch.tag(&name, Tagged::Object(class, placement, offset)))
    }

    /// Marks a base of `whole`, and those of its own bases that are not virtual.
    fn mark_subobject(
        &mut self,
        object: Value,
        whole: (ClassId, Placement),
        out: &mut ir::Block,
    ) -> Result<()> {
        let pos = object.pos();
        let Some((class, placement)) = self.class_of(object.ty).zip(object.placement) else {
            return Ok(());
        };
        if self.layout(class, pos)?.has_own_vptr {
            let tag = self.object_tag(whole.0, whole.1, placement.offset);
            let (slot, tag) =
                (self.dynamic_type(object.clone(), class)?, self.int_code(tag, Ty::SIZE, pos));
            self.emit(slot.assign(tag), out);
        }
        for (index, base) in self.bases(class)?.iter().enumerate() {
            if !base.is_virtual && self.is_dynamic(base.class)? {
                let inner = self.direct_base(object.clone(), class, index)?;
                self.mark_subobject(inner, whole, out)?;
            }
        }
        Ok(())
    }

    /// The place where an object holds its dynamic type.
    pub(in crate::sema) fn dynamic_type(
        &mut self,
        object: Value,
        class: ClassId,
    ) -> Result<ir::Expr> {
        let pos = object.pos();
        for (index, base) in self.bases(class)?.iter().enumerate() {
            if !base.is_virtual && self.is_dynamic(base.class)? {
                let primary = self.direct_base(object, class, index)?;
                return self.dynamic_type(primary, base.class);
            }
        }
        self.layout(class, pos)?;
        Ok(ir::Expr::new(pos, self.ir_type(Ty::SIZE), ExprKind::Field(object.code.into(), 0)))
    }

    /// Writes a dispatcher's body anew, for the targets known now.
    pub(in crate::sema) fn build_dispatcher(&mut self, function: ir::FunctionId) -> Result<()> {
        let switch = self.dispatch.switches[&function];
        self.with_body(Body::dispatcher(), |sema| match switch {
            Switch::Pointer(ty) => sema.dispatch_call(function, ty, None),
            Switch::Virtual(method) => {
                let ty = sema.function_type_of(method, sema.module.functions[function].pos)?;
                sema.dispatch_call(function, ty, Some(method))
            }
            Switch::VirtualBase(class, base) => sema.dispatch_offset(function, class, base),
        })
    }

    fn dispatch_offset(
        &mut self,
        function: ir::FunctionId,
        class: ClassId,
        base: ClassId,
    ) -> Result<()> {
        let pos = self.module.functions[function].pos;
        let (selector, mut cases) = (self.new_local("dynamic_type", Ty::SIZE, pos)?, Vec::new());
        for Subobject { tag, complete, path } in self.dispatch.subobjects.clone() {
            if let Some(&(_, own)) = path.last().filter(|it| it.0 == class) {
                let offset = i128::from(self.virtual_base_offset(complete, base)?);
                let distance = self.int_code(offset - i128::from(own), Ty::LONG, pos);
                let body = vec![ir::Stmt { pos, kind: StmtKind::Return(Some(distance)) }];
                cases.push(ir::Case { values: vec![tag], body, ..<_>::default() });
            }
        }
        let body = self.switch_or_trap(selector.clone(), cases, Ty::LONG, pos);
        self.finish_function(function, &[selector], Ty::LONG, body);
        Ok(())
    }

    /// A call of a virtual `method`, or else through a pointer, to a function of type `ty`.
    fn dispatch_call(
        &mut self,
        function: ir::FunctionId,
        ty: Ty,
        method: Option<InstanceId>,
    ) -> Result<()> {
        let pos = self.module.functions[function].pos;
        let selector_type = method.map_or(Ty::SIZE, |method| {
            let class = self.decl_of(method).class.map_or(Ty::VOID, |it| self.class_type(it));
            self.pointer_to(class.with(self.instances[method].qualifiers))
        });
        let signature = self.signature_of(ty).expect("a dispatcher has a function type");
        let slot = self.result_slot(signature.result, pos)?;
        let mut parameters: Vec<_> = slot.iter().cloned().collect();
        let selector = self.new_local(method.map_or("target", |_| "self"), selector_type, pos)?;
        parameters.push(selector.clone());
        let mut rest = Vec::new();
        for &ty in &signature.parameters {
            let ty = self.passed_type(ty)?;
            rest.push(self.new_local("argument", ty, pos)?);
        }
        parameters.extend(rest.iter().cloned());
        let result = if slot.is_some() { Ty::VOID } else { signature.result };
        let (value, targets) = match method {
            None => (selector, self.pointer_targets(ty, pos)?),
            Some(method) => self.virtual_targets(method, selector, selector_type)?,
        };
        let mut cases = Vec::new();
        for (tag, target, object) in targets {
            let mut rest = rest.clone();
            let function = match method {
                Some(_) => self.callable_function(target, pos)?,
                None => {
                    if object.is_none() {
                        self.give_object_its_class(target, &mut rest);
                    }
                    self.pointed_function(target, pos)?
                }
            };
            let arguments = slot.iter().cloned().chain(object).chain(rest).collect();
            let body = self.forward(target, function, arguments, result, pos)?;
            cases.push(ir::Case { values: vec![tag], body, ..<_>::default() });
        }
        let body = self.switch_or_trap(value, cases, result, pos);
        self.finish_function(function, &parameters, result, body);
        Ok(())
    }

    /// No case fits if the pointer or the object came from the host, or from another file.
    fn switch_or_trap(
        &mut self,
        value: ir::Expr,
        cases: Vec<ir::Case>,
        result: Ty,
        pos: Pos,
    ) -> ir::Block {
        let trap = ExprKind::Builtin(ir::Intrinsic::Trap, Vec::new());
        let trap = ir::Expr::new(pos, self.ir_type(Ty::VOID), trap);
        let mut body = vec![
            ir::Stmt { pos, kind: StmtKind::Switch { value, cases } },
            ir::Stmt { pos, kind: StmtKind::Expr(trap) },
        ];
        if !result.is(Ty::VOID) {
            let zero = self.zero_code(result, pos);
            body.push(ir::Stmt { pos, kind: StmtKind::Return(Some(zero)) });
        }
        body
    }

    /// A pointer to a method is called with an untyped object first.
    fn give_object_its_class(&mut self, target: InstanceId, arguments: &mut [ir::Expr]) {
        let decl = self.decl_of(target);
        if let Some(class) = decl.class.filter(|_| decl.has_object)
            && let Some(object) = arguments.first_mut()
        {
            let ty = self.class_type(class).with(self.instances[target].qualifiers);
            let pointer = self.ir_pointer(ty);
            *object = self.ir_cast(object.clone(), pointer, false);
        }
    }

    /// Each target's tag, its function, and the object to pass it.
    fn pointer_targets(
        &mut self,
        ty: Ty,
        pos: Pos,
    ) -> Result<Vec<(i128, InstanceId, Option<ir::Expr>)>> {
        let mut targets = Vec::new();
        for (tag, instance, _) in
            self.dispatch.addressed.clone().into_iter().filter(|target| target.2 == ty)
        {
            targets.push((tag, instance, self.captureless_object(instance, pos)));
        }
        Ok(targets)
    }

    /// A lambda that captures nothing never reads its object.
    fn captureless_object(&mut self, instance: InstanceId, pos: Pos) -> Option<ir::Expr> {
        let class = self
            .decl_of(instance)
            .class
            .filter(|&class| self.classes[class].call_operator.is_some())?;
        let closure = self.class_type(class).with(self.instances[instance].qualifiers);
        Some(ir::Expr::new(pos, self.ir_pointer(closure), ExprKind::Zero))
    }

    #[expect(clippy::type_complexity, reason = "the selector, and the rows of `pointer_targets`")]
    fn virtual_targets(
        &mut self,
        method: InstanceId,
        this: ir::Expr,
        this_type: Ty,
    ) -> Result<(ir::Expr, Vec<(i128, InstanceId, Option<ir::Expr>)>)> {
        let (decl, pointee): (DeclId, _) =
            (self.instances[method].decl, self.pointee(this_type).unwrap_or(Ty::VOID));
        let class = self.decls[decl].class.expect("a virtual function is a member");
        let object = self.pointee_value(this, pointee, Category::Lvalue);
        let mut targets = Vec::new();
        for Subobject { tag, path, .. } in self.dispatch.subobjects.clone() {
            let (own, offset) = path[path.len() - 1];
            if own != class {
                continue;
            }
            let classes: Vec<_> = path.iter().map(|step| step.0).collect();
            let overrider = self.final_overrider(&classes, decl)?;
            let Some(&(owner, at)) =
                path.iter().find(|step| Some(step.0) == self.decls[overrider].class)
            else {
                continue;
            };
            if !matches!(self.decls[overrider].body(), FunctionBody::Pure) {
                let ty = self.class_type(owner).with(pointee.cv);
                let place = self.place_at_offset(
                    object.code.clone(),
                    i128::from(at) - i128::from(offset),
                    ty,
                );
                targets.push((
                    tag,
                    self.plain_instance(overrider)?,
                    Some(self.address_of_place(place, ty.cv)),
                ));
            }
        }
        Ok((self.dynamic_type(object, class)?, targets))
    }

    /// Calls a target and returns what it does.
    fn forward(
        &mut self,
        target: InstanceId,
        function: ir::FunctionId,
        arguments: Vec<ir::Expr>,
        result: Ty,
        pos: Pos,
    ) -> Result<ir::Block> {
        let own = if result.is(Ty::VOID) { result } else { self.result_of(target, pos)? };
        let call = ir::Expr::new(pos, self.ir_type(own), ExprKind::Call(function, arguments));
        if result.is(Ty::VOID) {
            return Ok([StmtKind::Expr(call), StmtKind::Return(None)]
                .map(|kind| ir::Stmt { pos, kind })
                .into());
        }
        let value = match self.reference(own) {
            _ if own.is(result) => call,
            Some(_) => {
                let referent = self.returned_value(own, call);
                self.convert(referent.into(), result)?.code
            }
            None => self.convert(Value::prvalue(own, call).into(), result)?.code,
        };
        Ok(vec![ir::Stmt { pos, kind: StmtKind::Return(Some(value)) }])
    }
}
