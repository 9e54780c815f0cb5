//! The passes that run the uniformity analysis, and leave its findings for those that change code.

use crate::analysis::places::{is_shared, is_volatile};
use crate::analysis::synchronization::{Synchronization, dropped_addition};
use crate::analysis::uniformity::{self, Findings};
use crate::edit::isolate;
use crate::ir::*;
use crate::lower::Program;
use std::mem;
use std::rc::Rc;

/// Finds which memory threads share, if there is an atomic sum or may be volatile shared memory.
pub fn find_traffic(Program { module, notes, .. }: &mut Program) {
    let has_shared = module.globals.iter().any(|(_, global)| is_shared(global.storage));
    let mut is_wanted = false;
    for id in module.live_functions() {
        module.functions[id]
            .each_expr(&mut |it| is_wanted |= has_shared && is_volatile(module, it));
        each_stmt(&module.functions[id].body, &mut |it| {
            is_wanted |= dropped_addition(it).is_some()
        });
    }
    let analyze = || Rc::new(uniformity::analyze(module, &Synchronization::new(module), |_| true));
    notes.traffic = is_wanted.then(analyze);
}

pub fn isolate_operations(Program { module, notes, .. }: &mut Program) {
    let sync = Synchronization::new(module);
    for id in sync.synchronizers() {
        notes.originals.push((id, module.functions[id].clone()));
        module.rewrite_function(id, |module, function| isolate::run(module, &sync, function));
    }
    notes.sync = Rc::new(sync);
}

/// A function that turns out to need no change gets its own text back.
pub fn find(Program { module, notes, .. }: &mut Program) {
    let sync = &notes.sync;
    let mut findings = uniformity::analyze(module, sync, |id| sync.synchronizes(id));
    findings.hold_back_returns(module, sync);
    for (id, original) in mem::take(&mut notes.originals) {
        if !findings.diverges(id) {
            module.functions[id] = original;
        }
    }
    notes.divergence = Rc::new(findings);
}

pub fn find_for_thread_loops(Program { module, notes, .. }: &mut Program) {
    let sync = &notes.sync;
    let assumed = Findings::for_thread_loops(module, sync);
    notes.divergence = Rc::new(assumed.refine(module, sync, |id| sync.synchronizes(id)));
    notes.originals.clear();
}
