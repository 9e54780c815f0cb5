//! Decides when the autotuner's variants are compiled.
//!
//! A compilation cannot be stopped. The program cannot exit until it ends, and on some drivers a
//! launch that needs another must wait too. So one begins only if the kernel has earned it, no
//! launch is waiting for the driver, and the run can spare the time if it should end just then.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use super::background::Background;
use crate::lock;

/// What a kernel may spend in a run, beyond the time that it has run for.
const GRANT: Duration = Duration::from_secs(2);
/// What tuning may add to a run's exit, unless it is the program's first.
const MOMENT: Duration = Duration::from_secs(1);
/// It may also add one part in this many of the run so far.
const PARTS: u32 = 10;
/// Up to this much of a price is taken for the driver's own start, which a longer text leaves as it is.
const FIXED_PRICE: Duration = Duration::from_millis(350);

/// Does a compilation, and gives its price: the time that this thread was busy, which leaves out
/// waits for a core or for the driver's locks. A part of those counts, as a driver may use other threads.
pub fn priced<T>(compile: impl FnOnce() -> T) -> (T, Duration) {
    let busy = || {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: there is room for the time.
        unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    };
    let (start, busy_before) = (Instant::now(), busy());
    (compile(), (busy() - busy_before).max(start.elapsed() / 4))
}

/// What a kernel has used and cost in this run.
#[derive(Default)]
pub struct Account {
    balance: Mutex<Balance>,
    /// One of its compilations has begun or ended.
    has_news: AtomicBool,
}

#[derive(Clone, Copy, Default)]
struct Balance {
    /// Its time on the device.
    used: Duration,
    spent: Duration,
    compilations: u32,
    /// The longest that one of its variants has taken to compile, in whichever run.
    price: Option<Duration>,
}

impl Account {
    pub fn add_use(&self, time: Duration) {
        let used = &mut lock(&self.balance).used;
        *used = used.saturating_add(time);
    }

    pub fn note_price(&self, time: Duration) {
        let price = &mut lock(&self.balance).price;
        *price = Some(time).max(*price);
    }

    fn charge(&self, price: Duration) {
        let balance = &mut *lock(&self.balance);
        balance.spent += price;
        balance.compilations += 1;
    }

    pub fn take_news(&self) -> bool {
        self.has_news.load(Ordering::Relaxed) && self.has_news.swap(false, Ordering::Acquire)
    }
}

impl Balance {
    /// What one more variant may be worth. Each is less likely to gain than the one before.
    fn promise(self) -> Duration {
        self.used / 4u32.saturating_pow(self.compilations)
    }

    /// The price of a variant that holds so many copies of the kernel, if it can be paid.
    fn affordable(self, copies: u32) -> Option<Duration> {
        let price = self.price.map(|it| it + it.saturating_sub(FIXED_PRICE) * (copies - 1));
        price.filter(|&price| self.spent + price <= GRANT.saturating_add(self.used))
    }
}

/// A compilation that no launch is waiting for.
pub trait Compilation: Send {
    fn account(&self) -> &Arc<Account>;
    /// How many times over the driver must compile the kernel's code.
    fn copies(&self) -> u32 {
        1
    }
    /// A launch may have come to need it.
    fn has_begun(&self) -> bool;
    fn run(&self);
}

pub struct TuningQueue {
    shared: Arc<Shared>,
    threads: Background,
}

struct Shared {
    state: Mutex<State>,
    changed: Condvar,
    opened: Instant,
}

#[derive(Default)]
struct State {
    waiting: Vec<Box<dyn Compilation>>,
    /// The prices of those that are under way.
    under_way: Duration,
    /// How many compilations have priority now.
    urgent: usize,
    moment: Duration,
    /// How old the run was when it began to exit.
    closed_at: Option<Duration>,
    /// The threads that are to take from `waiting`.
    takers: usize,
}

#[derive(Debug, PartialEq)]
enum Next {
    Begin(usize, Duration),
    /// Something may begin once the run is this much older, or else when another has ended.
    Wait(Duration),
    Nothing,
}

impl State {
    /// The kernel with most promise goes first, and of its variants the last, which knows most.
    fn next(&self, age: Duration) -> Next {
        let (left, overdue) = match self.closed_at {
            Some(end) => (self.moment, age - end),
            None => (self.moment + age / PARTS, Duration::ZERO),
        };
        let offers = self.waiting.iter().enumerate().filter_map(|(index, it)| {
            let balance = *lock(&it.account().balance);
            let price = balance.affordable(it.copies())?;
            let lack = (overdue + self.under_way + price).saturating_sub(left);
            Some((lack, Reverse(balance.promise()), Reverse(index), price))
        });
        match offers.min() {
            Some((Duration::ZERO, _, Reverse(index), price)) if self.urgent == 0 => {
                Next::Begin(index, price)
            }
            Some(_) if self.closed_at.is_some() => Next::Nothing,
            Some((lack, ..)) => Next::Wait((lack * PARTS).max(MOMENT / PARTS)),
            None => Next::Nothing,
        }
    }
}

impl TuningQueue {
    /// A first run has waited for the driver enough.
    pub fn new(is_first_run: bool) -> TuningQueue {
        let moment = if is_first_run { Duration::ZERO } else { MOMENT };
        let state = Mutex::new(State { moment, ..State::default() });
        let shared = Arc::new(Shared { state, changed: Condvar::new(), opened: Instant::now() });
        TuningQueue { shared, threads: Background::default() }
    }

    pub fn add(&self, compilation: impl Compilation + 'static) {
        lock(&self.shared.state).waiting.push(Box::new(compilation));
        self.review();
    }

    /// Call this when an account has grown, or got its price.
    pub fn review(&self) {
        let mut state = lock(&self.shared.state);
        let prices = state
            .waiting
            .iter()
            .filter_map(|it| lock(&it.account().balance).affordable(it.copies()));
        let wanted = prices.take(self.threads.most()).count();
        for _ in state.takers..wanted {
            let shared = self.shared.clone();
            state.takers += 1;
            self.threads.add(move || shared.take());
        }
    }

    /// No tuning begins until this returns.
    pub fn with_priority<T>(&self, compile: impl FnOnce() -> T) -> T {
        lock(&self.shared.state).urgent += 1;
        let outcome = compile();
        lock(&self.shared.state).urgent -= 1;
        self.shared.changed.notify_all();
        self.review();
        outcome
    }

    /// Finishes what has begun and what still fits in a moment, and drops the rest.
    pub fn close(&self) {
        lock(&self.shared.state).closed_at.get_or_insert(self.shared.opened.elapsed());
        self.shared.changed.notify_all();
        self.threads.wait();
        self.threads.close();
        let _dropped = std::mem::take(&mut lock(&self.shared.state).waiting);
    }
}

impl Shared {
    fn take(&self) {
        let mut state = lock(&self.state);
        loop {
            state.waiting.retain(|it| !it.has_begun());
            state = match state.next(self.opened.elapsed()) {
                Next::Nothing => return state.takers -= 1,
                Next::Wait(time) => {
                    self.changed.wait_timeout(state, time).unwrap_or_else(|it| it.into_inner()).0
                }
                Next::Begin(index, price) => {
                    let compilation = state.waiting.remove(index);
                    let account = compilation.account().clone();
                    account.charge(price);
                    state.under_way += price;
                    drop(state);
                    account.has_news.store(true, Ordering::Release);
                    compilation.run();
                    account.has_news.store(true, Ordering::Release);
                    drop(compilation);
                    let mut state = lock(&self.state);
                    state.under_way -= price;
                    self.changed.notify_all();
                    state
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Next::*;
    use super::*;

    impl Compilation for Arc<Account> {
        fn account(&self) -> &Arc<Account> {
            self
        }

        fn has_begun(&self) -> bool {
            false
        }

        fn run(&self) {}
    }

    fn ms(count: u64) -> Duration {
        Duration::from_millis(count)
    }

    /// Each kernel's time on the device, what it has spent, and its price.
    fn state(moment: Duration, kernels: &[[u64; 3]]) -> State {
        let waiting = kernels.iter().map(|times| {
            let [used, spent, price] = times.map(ms);
            let balance = Mutex::new(Balance { used, spent, compilations: 0, price: Some(price) });
            Box::new(Arc::new(Account { balance, ..Account::default() })) as _
        });
        State { waiting: waiting.collect(), moment, ..State::default() }
    }

    #[test]
    fn a_kernel_spends_no_more_than_it_has_earned() {
        let next = |times| state(MOMENT, &[times]).next(ms(1_000_000));
        assert_eq!(next([0, 1900, 100]), Begin(0, ms(100)));
        assert_eq!(next([0, 2000, 100]), Nothing);
        assert_eq!(next([5000, 0, 29_000]), Nothing);
        assert_eq!(next([27_000, 0, 29_000]), Begin(0, ms(29_000)));
    }

    #[test]
    fn copies_multiply_only_the_price_of_a_large_kernel() {
        let merged = |price| Balance { price: Some(ms(price)), ..Balance::default() }.affordable(5);
        assert_eq!([300, 600, 900].map(merged), [Some(ms(300)), Some(ms(1600)), None]);
    }

    #[test]
    fn a_run_risks_a_tenth_of_its_age_and_a_moment() {
        let mut first = state(Duration::ZERO, &[[5, 0, 100], [9, 0, 100], [99, 0, 900]]);
        assert_eq!(first.next(ms(300)), Wait(ms(700)));
        assert_eq!(first.next(ms(1000)), Begin(1, ms(100)));
        first.under_way = ms(100);
        assert_eq!(first.next(ms(1000)), Wait(ms(1000)));
        first.moment = MOMENT;
        assert_eq!(first.next(ms(0)), Begin(2, ms(900)));
        first.urgent = 1;
        assert!(matches!(first.next(ms(0)), Wait(_)));
    }

    #[test]
    fn a_kernel_that_has_had_a_variant_lets_its_equals_go_first() {
        let state = state(MOMENT, &[[8, 0, 100], [9, 0, 100]]);
        assert_eq!(state.next(ms(0)), Begin(1, ms(100)));
        state.waiting[1].account().charge(ms(100));
        assert_eq!(state.next(ms(0)), Begin(0, ms(100)));
    }

    #[test]
    fn an_exit_waits_only_for_what_fits_in_the_moment() {
        let mut exiting = State { closed_at: Some(ms(60_000)), ..state(MOMENT, &[[5, 0, 300]]) };
        assert_eq!(exiting.next(ms(60_700)), Begin(0, ms(300)));
        assert_eq!(exiting.next(ms(60_701)), Nothing);
        exiting.moment = Duration::ZERO;
        assert_eq!(exiting.next(ms(60_000)), Nothing);
    }
}
