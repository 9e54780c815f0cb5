//! Orders the safe uses of the same bytes, in whichever streams and threads they are made.
//!
//! A borrow ends when a call returns, but its copy may run much later, and a graph borrows nothing.
//! So each use first *claims* its bytes, and learns which earlier work it must follow. A claim lasts
//! while the use is issued. If the use is asynchronous, it is then listed with an event for its end.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use super::allocation::identity;
use crate::core::{Device, Event, Stream, StreamId};
use crate::error::{Code, Result};
use crate::lock;

static TABLE: Mutex<Table> = Mutex::new(Table { claims: Vec::new(), started: BTreeMap::new() });
static CLAIM_ENDED: Condvar = Condvar::new();

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Access {
    pub span: Range<usize>,
    pub writes: bool,
}

/// What one copy, fill, graph or view does to the memory of a device.
struct Use {
    device: usize,
    accesses: Vec<Access>,
    /// It is the program's own reference to pinned memory, which may last for ever.
    is_view: bool,
}

/// The uses that a stream may not have finished, in order.
type Started = VecDeque<(Arc<Use>, Event)>;

struct Table {
    claims: Vec<Arc<Use>>,
    started: BTreeMap<(usize, StreamId), Started>,
}

/// While it lasts, no other safe use that conflicts with it can start.
pub struct Claim(Arc<Use>);

impl Use {
    fn conflicts_with(&self, other: &Use) -> bool {
        let clashes = |a: &Access, b: &Access| {
            (a.writes || b.writes) && a.span.start.max(b.span.start) < a.span.end.min(b.span.end)
        };
        self.device == other.device
            && self.accesses.iter().any(|own| other.accesses.iter().any(|it| clashes(own, it)))
    }
}

impl Table {
    /// On a device that has failed, every later use fails too, so nothing needs to be known.
    fn drop_finished(&mut self, device: usize) {
        self.started.retain(|key, uses| {
            while uses
                .pop_front_if(|it| key.0 == device && it.1.is_done().unwrap_or(true))
                .is_some()
            {}
            !uses.is_empty()
        });
    }
}

impl Claim {
    /// Also gives the end of the last conflicting use in each stream but `own`.
    fn new(wanted: Use, own: Option<StreamId>) -> Result<(Claim, Vec<Event>)> {
        let (wanted, mut table) = (Arc::new(wanted), lock(&TABLE));
        while let Some(other) = table.claims.iter().find(|it| it.conflicts_with(&wanted)) {
            if other.is_view {
                return Err(Code::IllegalState
                    .because("the host holds a view of this pinned memory; drop the view first"));
            }
            table = CLAIM_ENDED.wait(table).unwrap_or_else(PoisonError::into_inner);
        }
        table.drop_finished(wanted.device);
        let others =
            table.started.iter().filter(|it| it.0.0 == wanted.device && Some(it.0.1) != own);
        let last =
            others.filter_map(|(_, uses)| uses.iter().rfind(|it| it.0.conflicts_with(&wanted)));
        let earlier = last.map(|it| it.1.clone()).collect();
        table.claims.push(wanted.clone());
        Ok((Claim(wanted), earlier))
    }

    /// Has the stream's next work follow the uses that conflict.
    pub fn in_stream(stream: &Stream, accesses: Vec<Access>) -> Result<Claim> {
        let wanted = Use { device: identity(stream.device()), accesses, is_view: false };
        let (claim, earlier) = Claim::new(wanted, Some(stream.id))?;
        earlier.iter().try_for_each(|event| stream.wait_for(event)).map(|()| claim)
    }

    /// Waits for the uses that conflict.
    pub fn for_view(device: &Device, access: Access) -> Result<Claim> {
        let wanted = Use { device: identity(device), accesses: vec![access], is_view: true };
        let (claim, earlier) = Claim::new(wanted, None)?;
        earlier.iter().try_for_each(Event::synchronize)?;
        device.state().map(|_| claim)
    }

    /// The use lasts until the stream's work so far is done.
    pub fn leave_to(self, stream: &Stream) -> Result<()> {
        let mut table = lock(&TABLE);
        let recorded = stream.record_untimed().map(|end| {
            let uses = table.started.entry((self.0.device, stream.id)).or_default();
            uses.push_back((self.0.clone(), end));
        });
        drop(table);
        recorded.or_else(|_| stream.synchronize())
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        lock(&TABLE).claims.retain(|it| !Arc::ptr_eq(it, &self.0));
        CLAIM_ENDED.notify_all();
    }
}

/// For memory that is about to be freed, of which a view may have been leaked.
pub fn end_views(device: &Device, span: &Range<usize>) {
    let accesses = vec![Access { span: span.clone(), writes: true }];
    let whole = Use { device: identity(device), accesses, is_view: false };
    lock(&TABLE).claims.retain(|it| !(it.is_view && it.conflicts_with(&whole)));
}

/// Lets go of the events that have been reached, which keep their device open.
pub fn drop_finished(device: &Device) {
    lock(&TABLE).drop_finished(identity(device));
}
