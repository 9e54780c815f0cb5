//! A kernel's arguments, each with where the host finds it, and the statements that unpack them.

use crate::ir::*;
use culantro_runtime::manifest::{Parameter, Source, ThreadLoops};
use std::collections::BTreeMap;

/// What the manifest needs to know of a kernel beyond its function.
#[derive(Clone, Debug, Default)]
pub struct Signature {
    /// The CUDA kernel's.
    pub parameters: Vec<Parameter>,
    /// One for each parameter of the OpenCL kernel.
    pub sources: Vec<Source>,
    /// The `__shared__` variables that the kernel declares.
    pub shared: Vec<GlobalId>,
    /// The one of those that stands for dynamic shared memory, if that is not an argument.
    pub dynamic_shared: Option<GlobalId>,
    pub follows_addresses: bool,
    pub follows_only_textures: bool,
    pub can_merge_blocks: bool,
    /// The variables that a variant may take by value, with their sizes in units of `Aligned`.
    pub passable_constants: BTreeMap<u32, u64>,
    pub private_bytes: u64,
    pub thread_loops: Option<ThreadLoops>,
}

impl Signature {
    /// That of a kernel whose parameters are still CUDA's.
    pub fn new(module: &Module, kernel: &Kernel) -> Self {
        let function = &module.functions[kernel.function];
        let parameters =
            function.parameters.iter().zip(&kernel.parameter_types).map(|(local, cuda_type)| {
                let Local { name, ty, .. } = &function.locals[*local];
                let (size, align) = (module.size_of(*ty), module.align_of(*ty));
                Parameter { name: name.clone(), cuda_type: cuda_type.clone(), size, align }
            });
        Self { parameters: parameters.collect(), ..Self::default() }
    }

    /// The size of its `__shared__` variables.
    pub fn shared_bytes(&self, module: &Module) -> u64 {
        let own = self.shared.iter().filter(|&&id| Some(id) != self.dynamic_shared);
        let types = own.map(|id| module.globals[*id].ty);
        types
            .fold(0, |end, ty| u64::next_multiple_of(end, module.align_of(ty)) + module.size_of(ty))
    }

    /// The size of an argument in those units, if a variant may take it by value.
    pub fn passable_units(&self, argument: usize) -> Option<u64> {
        let Source::Variable { variable, .. } = &self.sources[argument] else { return None };
        self.passable_constants.get(variable).copied()
    }

    /// Drops the shared variables whose uses have been simplified away.
    pub fn forget_unused(&mut self, kernel: &Function) {
        let named = kernel.globals();
        self.shared.retain(|id| named.contains(id));
    }
}

/// Adds arguments to a kernel, and statements that run before those that it has.
pub struct Prologue<'a> {
    pub module: &'a mut Module,
    pub basics: Basics,
    pub function: &'a mut Function,
    pub signature: &'a mut Signature,
    statements: Block,
}

impl<'a> Prologue<'a> {
    pub fn new(
        module: &'a mut Module,
        function: &'a mut Function,
        signature: &'a mut Signature,
    ) -> Self {
        Self { basics: module.basics(), module, function, signature, statements: Block::new() }
    }

    pub fn argument(&mut self, name: &str, ty: TypeId, source: Source) -> Expr {
        self.signature.sources.push(source);
        self.function.add_parameter(name, ty)
    }

    /// Makes a variable that the kernel already has its next argument.
    pub fn keep_argument(&mut self, local: LocalId, source: Source) {
        self.signature.sources.push(source);
        self.function.parameters.push(local);
    }

    /// A buffer, moved on by a new argument.
    pub fn at_offset(&mut self, name: &str, buffer: Expr, source: Source) -> Expr {
        let offset = self.argument(&format!("{name}_offset"), self.basics.ulong, source);
        Expr::builtin(buffer.pos, buffer.ty, Intrinsic::AtOffset, vec![buffer, offset])
    }

    /// The argument that holds the host's address of something. It is added if it is not there.
    pub fn address(&mut self, name: &str, source: Source) -> Expr {
        let (Function { parameters, locals, pos, .. }, ulong) =
            (&*self.function, self.basics.ulong);
        let mut arguments = parameters.iter().zip(&self.signature.sources);
        match arguments.find(|(local, known)| **known == source && locals[**local].ty == ulong) {
            Some((local, _)) => Expr::local(*pos, ulong, *local),
            None => self.argument(&format!("{name}_address"), ulong, source),
        }
    }

    /// Sets a variable to what the host's address of a pointer exceeds the device's by.
    pub fn set_bias(&mut self, bias: GlobalId, name: &str, pointer: Expr, address: Source) {
        self.module.globals[bias].name = format!("{name}_bias");
        let value =
            self.address(name, address).binary(BinaryOp::Subtract, pointer.cast(self.basics.ulong));
        self.push(assignment(self.module.global(value.pos, bias), value));
    }

    pub fn push(&mut self, statement: Stmt) {
        self.statements.push(statement);
    }

    pub fn finish(self) {
        self.function.body.splice(..0, self.statements);
    }
}
