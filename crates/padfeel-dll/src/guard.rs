//! Keeps our failures from becoming the game's.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::exit;

static PASSING_THROUGH: AtomicBool = AtomicBool::new(false);

/// From here on, a panic on any thread is logged and ends our part in the game.
pub fn start() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        panic::set_hook(Box::new(|panic| {
            log::error!("{}; passing through from now on", panic.to_string().replace('\n', " "));
            pass_through();
            // This thread may hold locks that stopping needs, so it does not wait.
            exit::begin_stop();
        }));
    });
}

/// Runs `ours`. `None` means that it panicked or that we have stepped aside: do what the real DLL would.
pub fn attempt<T>(ours: impl FnOnce() -> T) -> Option<T> {
    if is_passing_through() { None } else { catch(ours) }
}

/// Runs `ours`, even once we have stepped aside. `None` means that it panicked.
pub fn catch<T>(ours: impl FnOnce() -> T) -> Option<T> {
    let ours = || {
        #[cfg(debug_assertions)]
        assert!(!PROVOKED.take(), "provoked by a test");
        ours()
    };
    panic::catch_unwind(AssertUnwindSafe(ours)).ok()
}

#[cfg(debug_assertions)]
thread_local! {
    static PROVOKED: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// Makes this thread's next call into us panic, as a bug of ours would. Not in release builds.
#[cfg(debug_assertions)]
#[unsafe(no_mangle)]
extern "C" fn padfeel_provoke_panic() {
    PROVOKED.set(true);
}

/// Steps aside for good.
pub fn pass_through() {
    PASSING_THROUGH.store(true, Ordering::Relaxed);
}

pub fn is_passing_through() -> bool {
    PASSING_THROUGH.load(Ordering::Relaxed) || exit::has_killed_threads()
}
