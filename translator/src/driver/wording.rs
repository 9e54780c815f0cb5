//! Reads the user's files again, for the wording that preprocessing lost.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::passages;
use super::sources::read_lines;
use crate::front::Unit;
use crate::front::lex::macro_uses::Finder;
use crate::front::lex::source::Source;
use crate::front::token::Pos;
use crate::host::lambdas::{Captures, NAME_INFIX};
use crate::ir::*;

/// `text` is what the unit's tokens were read from.
pub fn fill(module: &mut Module, unit: &Unit, text: &[u8]) {
    let tokens = &unit.tokens;
    let mut functions = module.live_functions();
    functions.retain(|id| !module.functions[*id].is_library);
    let constants = constants(module, &functions);
    let places =
        constants.iter().copied().chain(functions.iter().map(|it| module.functions[*it].pos));
    let files: BTreeSet<u32> = places.map(|pos| tokens[pos].file).collect();
    let files = files.into_iter().map(|index| (index, &tokens.files[index as usize]));
    let texts: Vec<(u32, String)> = (files.filter(|(_, file)| !file.is_system))
        .map(|(index, file)| (index, read_lines(&file.path).join("\n")))
        .collect();
    let sources: FxHashMap<u32, Source> =
        texts.iter().map(|(index, text)| (*index, Source::new(text))).collect();

    let (mut finder, mut uses) = (Finder::new(text, tokens), MacroUses::default());
    for pos in constants {
        let Some(source) = sources.get(&tokens[pos].file) else { continue };
        for found in finder.uses_around(pos, source) {
            let name = MacroName { name: found.name, rank: found.defined };
            uses.entry(found.extent).or_default().push(name);
        }
    }
    module.macro_uses = Arc::new(uses);

    // The instantiations of a template share them.
    let mut known = FxHashMap::<Pos, Arc<Vec<Passage>>>::default();
    for id in functions {
        let function = &mut module.functions[id];
        if let Some(source) = sources.get(&tokens[function.pos].file) {
            let find = || Arc::new(passages::find(unit, function, source));
            function.passages = Some(known.entry(function.pos).or_insert_with(find).clone());
        }
    }
}

/// The tokens of all the formulas that may be printed.
fn constants(module: &Module, functions: &[FunctionId]) -> BTreeSet<Pos> {
    let mut places = BTreeSet::new();
    let mut note = |formula: &Arc<Formula>| formula.each_pos(&mut |pos| _ = places.insert(pos));
    let mut declarators: Vec<_> = module.globals.iter().map(|(_, it)| &it.declarator).collect();
    let fields = module.records.iter().flat_map(|(_, record)| &record.fields);
    declarators.extend(fields.map(|it| &it.declarator));
    for function in functions.iter().map(|id| &module.functions[*id]) {
        declarators.extend(function.locals.iter().map(|(_, it)| &it.declarator));
        function.each_expr(&mut |expr| expr.formula.iter().for_each(&mut note));
        each_stmt(&function.body, &mut |statement| {
            if let StmtKind::Switch { cases, .. } = &statement.kind {
                cases.iter().flat_map(|it| &it.formulas).for_each(&mut note);
            }
        });
    }
    declarators.into_iter().flatten().flat_map(|it| &it.lengths).for_each(&mut note);
    places
}

/// A device lambda's struct is named after its line, on which the host's pass and the device's are
/// sure to agree. For a reader it takes its number within its function, which no edit elsewhere moves.
pub fn number_lambdas(module: &mut Module, captures: &Captures) {
    let mut names: Vec<(&str, &str)> =
        captures.keys().filter_map(|it| it.rsplit_once('_')).collect();
    names.sort_by_key(|&(stem, line)| (stem, line.trim_end_matches('b').parse::<u32>().ok(), line));
    let renumber = |text: &mut String| {
        for siblings in names.chunk_by(|one, other| one.0 == other.0) {
            let stem = format!("{}_", siblings[0].0);
            let starts: Vec<usize> =
                text.rmatch_indices(&stem).map(|it| it.0 + stem.len()).collect();
            for start in starts {
                let line = text[start..].split(|it: char| !it.is_ascii_alphanumeric()).next();
                if let Some(index) = siblings.iter().position(|it| Some(it.1) == line) {
                    let end = start + siblings[index].1.len();
                    text.replace_range(start..end, &(index + 1).to_string());
                }
            }
        }
    };
    for (_, Function { name, cpp_name, .. }) in module.functions.iter_mut() {
        [name, cpp_name].into_iter().for_each(renumber);
    }
    for (_, Record { name, cpp_name, .. }) in module.records.iter_mut() {
        [name, cpp_name].into_iter().for_each(renumber);
    }
    module.kernels.iter_mut().flat_map(|it| &mut it.parameter_types).for_each(renumber);
}

/// The host compiler lists a template's instantiations by their labels, which hold the lines of lambdas.
pub fn order_by_lambdas(module: &Module, kernels: &mut [usize]) {
    let function = |kernel: &usize| &module.functions[module.kernels[*kernel].function];
    for instances in kernels.chunk_by_mut(|one, other| function(one).pos == function(other).pos) {
        if instances.iter().any(|it| function(it).cpp_name.contains(NAME_INFIX)) {
            instances.sort_by_key(|it| &function(it).cpp_name);
        }
    }
}
