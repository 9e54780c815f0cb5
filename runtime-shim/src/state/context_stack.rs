//! Each thread's stack of contexts, whose top is its current one, and which API it is calling.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;

use super::handles::Handle;

/// A context, which may since have been destroyed, and its device.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Binding {
    pub context: Handle,
    pub ordinal: i32,
}

thread_local! {
    static TOP: Cell<Option<Binding>> = const { Cell::new(None) };
    /// It has no destructor, so that those of static objects can still use it.
    static BELOW: RefCell<ManuallyDrop<Vec<Binding>>> =
        const { RefCell::new(ManuallyDrop::new(Vec::new())) };
    static IS_DRIVER_CALL: Cell<bool> = const { Cell::new(false) };
}

pub fn top() -> Option<Binding> {
    TOP.get()
}

pub fn replace_top(binding: Binding) {
    TOP.set(Some(binding));
}

pub fn push(binding: Binding) {
    if let Some(covered) = TOP.replace(Some(binding)) {
        BELOW.with_borrow_mut(|below| below.push(covered));
    }
}

pub fn pop() -> Option<Binding> {
    TOP.replace(BELOW.with_borrow_mut(|below| {
        let uncovered = below.pop();
        // A thread that ends with one context, or none, then leaks nothing.
        if below.is_empty() {
            below.shrink_to_fit();
        }
        uncovered
    }))
}

/// Acts while a context is current.
pub fn within<T>(binding: Binding, act: impl FnOnce() -> T) -> T {
    let covered = TOP.replace(Some(binding));
    let outcome = act();
    TOP.set(covered);
    outcome
}

/// The runtime API makes a primary context current when it needs one. The driver API does not.
pub fn is_driver_call() -> bool {
    IS_DRIVER_CALL.get()
}

pub fn as_driver_call<T>(call: impl FnOnce() -> T) -> T {
    let was_driver_call = IS_DRIVER_CALL.replace(true);
    let outcome = call();
    IS_DRIVER_CALL.set(was_driver_call);
    outcome
}
