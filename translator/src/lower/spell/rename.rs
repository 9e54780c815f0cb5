//! Gives everything a name that OpenCL allows and that nothing else in sight has.
//!
//! ```text
//! half, __x, größe, a second `at` for local memory          half_, x, gr_e, at_local
//! ```
//!
//! Names come from the source's alone, in the order of the code, so that they are stable.

use crate::analysis::uses::{blocks, declared_locals};
use crate::arena::Arena;
use crate::helpers::{self, Style};
use crate::ir::*;
use crate::lower::signature::Signature;
use crate::lower::{ALIASING_PREFIX, Program, SOFT_DOUBLE};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::hash::Hash;

const LONGEST_NAME: usize = 64;
/// A name tells copies apart by at most this many spaces, and then by a number.
const MOST_SPACES_IN_A_NAME: usize = 3;

/// What the printer writes beside keywords, and a macro would change.
const PRINTED_WORDS: &str =
    "aligned always_inline defined may_alias nodebug noinline packed reqd_work_group_size unroll";

/// The names that are in sight.
struct Scope<'a> {
    taken: FxHashSet<String>,
    /// What the scope around it has taken.
    outer: Option<&'a FxHashSet<String>>,
    /// For a stem, a number below which all are taken.
    first_free: FxHashMap<String, usize>,
    is_reserved: fn(&str) -> bool,
}

impl Scope<'_> {
    fn new(is_reserved: fn(&str) -> bool) -> Self {
        Self {
            taken: FxHashSet::default(),
            outer: None,
            first_free: FxHashMap::default(),
            is_reserved,
        }
    }

    fn inner(&self) -> Scope<'_> {
        Scope { outer: Some(&self.taken), ..Scope::new(self.is_reserved) }
    }

    fn release(&mut self, name: &str) {
        self.taken.remove(name);
        if let Some((stem, digits)) = name.rsplit_once('_')
            && let (Some(first), Ok(number @ 2..)) = (self.first_free.get_mut(stem), digits.parse())
        {
            *first = number.min(*first);
        }
    }

    fn claim(&mut self, name: &mut String) {
        let words =
            name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut stem = words.collect::<Vec<_>>().join("_");
        stem.truncate(LONGEST_NAME);
        if !stem.starts_with(|it: char| it.is_ascii_alphabetic()) {
            stem.insert(0, 'v');
        }
        let is_free = |it: &String| {
            let is_taken =
                self.taken.contains(it) || self.outer.is_some_and(|names| names.contains(it));
            !is_taken && !(self.is_reserved)(it) && !is_ours(it)
        };
        let first = if (self.is_reserved)(&stem) || is_ours(&stem) {
            format!("{stem}_")
        } else {
            stem.clone()
        };
        // A `_` at the end is the user's way to tell a field from a parameter, so it stays.
        let first = if name.ends_with('_') && first == stem { format!("{stem}_") } else { first };
        *name = first;
        if !is_free(name) {
            let number = self.first_free.entry(stem.clone()).or_insert(2);
            while !is_free(name) {
                *name = format!("{stem}_{number}");
                *number += 1;
            }
        }
        self.taken.insert(name.clone());
    }
}

/// Whether the printer defines this name.
fn is_ours(name: &str) -> bool {
    let scalars =
        ["short", "ushort", "int", "uint", "long", "ulong", "float", "double", SOFT_DOUBLE];
    [helpers::name(Intrinsic::AtOffset), helpers::name(Intrinsic::EachThread), SOFT_DOUBLE]
        .contains(&name)
        || name.strip_prefix(ALIASING_PREFIX).is_some_and(|it| scalars.contains(&it))
}

pub fn run(program: &mut Program) {
    let Program { module, signatures, .. } = program;
    let records: Vec<TypeId> =
        module.live_types().into_iter().filter(|ty| module.record(*ty).is_some()).collect();
    let mut file = Scope::new(helpers::is_reserved);
    let kernels: Vec<FunctionId> = module.kernels.iter().map(|kernel| kernel.function).collect();
    kernels.iter().for_each(|id| file.claim(&mut module.functions[*id].name));
    let types = name_records(module, &records, &mut file);
    name_functions(module, &kernels, &mut file);
    module.live_tables().into_iter().for_each(|id| file.claim(&mut module.globals[id].name));
    name_shared(module, signatures, &file);
    module.rewrite_functions(|module, function| name_locals(module, function, types.inner()));
    if !program.wording.constants.is_empty() {
        name_constants(program, file);
    }
}

/// Constants come last, so that they change no other name. A macro reaches into every scope, and
/// into the text of the helpers.
fn name_constants(program: &mut Program, mut file: Scope) {
    let module = &program.module;
    let shared = program.signatures.iter().flat_map(|it| &it.shared);
    file.taken.extend(shared.map(|id| module.globals[*id].name.clone()));
    for (_, function) in module.functions.iter() {
        let locals = declared_locals(&function.body).into_iter().chain(function.parameters.clone());
        file.taken.extend(locals.map(|it| function.locals[it].name.clone()));
        each_stmt(&function.body, &mut |statement| {
            if let StmtKind::Label(label) = &statement.kind {
                file.taken.insert(label.clone());
            }
        });
    }
    let records = module.live_types().into_iter().filter_map(|ty| module.record(ty));
    file.taken.extend(records.flat_map(|it| &it.fields).map(|it| it.name.clone()));
    let style = |is_hooked| Style { is_hooked, attributes: "", passed: &program.passed_registers };
    let helpers =
        program.helpers.iter().flat_map(|it| [false, true].map(|hooked| it.text(style(hooked))));
    let fixed = program.preludes.iter().copied().chain([program.kernel_attributes, PRINTED_WORDS]);
    for text in
        helpers.chain(fixed.map(str::to_owned)).chain(program.extra_members.values().cloned())
    {
        file.taken.extend(helpers::identifiers(&text).map(str::to_owned));
    }
    for id in &program.wording.constants {
        let name = &mut program.module.globals[*id].name;
        if file.taken.contains(name) && !name.ends_with('_') {
            name.push('_');
        }
        file.claim(name);
    }
}

/// Gives the scope that holds only the types.
fn name_records(module: &mut Module, records: &[TypeId], file: &mut Scope) -> Scope<'static> {
    let copies = records
        .iter()
        .map(|ty| (module.record(*ty).map(|it| it.cpp_name.clone()), spaces_in(module, &[*ty])));
    let mut types = Scope::new(helpers::is_reserved);
    for (ty, suffix) in records.iter().zip(suffixes(copies.collect())) {
        if let Type::Record(id) = module.types[*ty] {
            let record = &mut module.records[id];
            record.name.push_str(&suffix);
            file.claim(&mut record.name);
            types.taken.insert(record.name.clone());
            let mut fields = Scope::new(helpers::is_reserved_for_fields);
            record.fields.iter_mut().for_each(|field| fields.claim(&mut field.name));
        }
    }
    types
}

fn name_functions(module: &mut Module, kernels: &[FunctionId], file: &mut Scope) {
    let kernels: FxHashSet<_> = kernels.iter().collect();
    let ids: Vec<FunctionId> =
        module.functions.handles().filter(|id| !kernels.contains(id)).collect();
    let copies = ids.iter().map(|id| {
        let function = &module.functions[*id];
        let types: Vec<TypeId> =
            function.parameters.iter().map(|it| function.locals[*it].ty).collect();
        ((function.pos, function.cpp_name.clone()), spaces_in(module, &types))
    });
    for (id, suffix) in ids.iter().zip(suffixes(copies.collect())) {
        module.functions[*id].name.push_str(&suffix);
        file.claim(&mut module.functions[*id].name);
    }
}

/// A shared variable has one name in every kernel that declares it.
fn name_shared(module: &mut Module, signatures: &[Signature], file: &Scope) {
    let mut declarers = BTreeMap::<_, Vec<&Signature>>::new();
    for signature in signatures {
        signature.shared.iter().for_each(|id| declarers.entry(id).or_default().push(signature));
    }
    for (id, declarers) in declarers {
        let mut scope = file.inner();
        let neighbours = declarers.into_iter().flat_map(|it| &it.shared);
        scope
            .taken
            .extend(neighbours.filter(|it| *it < id).map(|it| module.globals[*it].name.clone()));
        scope.claim(&mut module.globals[*id].name);
    }
}

/// The space of each pointer that some types hold or lead to. An address counts among the numbers.
fn spaces_in(module: &Module, types: &[TypeId]) -> Vec<Space> {
    let spaces = types.iter().flat_map(|ty| {
        let own = match module.types[*ty] {
            Type::Pointer(pointer) => Some(pointer.space),
            Type::Int(IntType::ULONG) => Some(Space::Address),
            _ => None,
        };
        own.into_iter().chain(spaces_in(module, &module.parts(*ty)))
    });
    spaces.collect()
}

/// For each copy, given its source and its spaces, those spaces in which its siblings differ from it.
fn suffixes<Source: Eq + Hash>(copies: Vec<(Source, Vec<Space>)>) -> Vec<String> {
    let mut siblings = FxHashMap::<&Source, Vec<&Vec<Space>>>::default();
    copies.iter().for_each(|(source, spaces)| siblings.entry(source).or_default().push(spaces));
    let suffix = |(source, spaces): &(Source, Vec<Space>)| {
        let differs = |index: usize| {
            siblings[source]
                .iter()
                .any(|sibling| sibling.get(index).is_some_and(|it| *it != spaces[index]))
        };
        let mut telling: Vec<Space> =
            (0..spaces.len()).filter(|it| differs(*it)).map(|it| spaces[it]).collect();
        telling.dedup();
        telling
            .iter()
            .take(MOST_SPACES_IN_A_NAME)
            .map(|space| format!("_{}", space.name()))
            .collect()
    };
    copies.iter().map(suffix).collect()
}

/// A variable may take the name of a function or a global that its own function never names.
fn name_locals(module: &Module, function: &mut Function, mut scope: Scope) {
    scope.taken.extend(function.calls().iter().map(|(id, _)| module.functions[*id].name.clone()));
    scope.taken.extend(function.globals().iter().map(|id| module.globals[*id].name.clone()));
    let Function { parameters, locals, body, .. } = function;
    parameters.iter().for_each(|local| scope.claim(&mut locals[*local].name));
    name_block(&*body, locals, &mut scope);
    let mut labels = Scope::new(helpers::is_reserved_for_fields);
    let mut names = FxHashMap::<String, String>::default();
    each_block_mut(body, &mut |block| {
        for statement in block {
            if let StmtKind::Label(label) | StmtKind::Goto(label) = &mut statement.kind {
                let name = names.entry(label.clone()).or_insert_with_key(|wish| {
                    let mut name = wish.clone();
                    labels.claim(&mut name);
                    name
                });
                label.clone_from(name);
            }
        }
    });
}

/// Names what some statements declare, so that none hides another, and then frees those names.
fn name_block<'a>(
    block: impl IntoIterator<Item = &'a Stmt>,
    locals: &mut Arena<Local>,
    scope: &mut Scope,
) {
    let mut declared = Vec::new();
    for statement in block {
        match &statement.kind {
            StmtKind::Declare(local, _) => {
                scope.claim(&mut locals[*local].name);
                declared.push(*local);
            }
            StmtKind::Loop(parts) => {
                name_block(parts.init.iter().chain(&parts.body), locals, scope)
            }
            StmtKind::Switch { cases, .. } => {
                name_block(
                    cases.iter().flat_map(|case| &case.body).collect::<Vec<_>>(),
                    locals,
                    scope,
                );
            }
            _ => blocks(statement).into_iter().for_each(|it| name_block(it, locals, scope)),
        }
    }
    declared.into_iter().for_each(|local| scope.release(&locals[local].name));
}
