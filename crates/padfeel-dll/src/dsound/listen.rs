//! The thread that hears the shadow, in step with the real play cursors.

use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::thread::{self, Thread};
use std::time::Duration;

use padfeel_haptics::mixer::MAX_VOICES;
use padfeel_haptics::shadow::{CursorPoll, Playback, SAMPLE_RATE_HZ, Shadow, Stretch, TICK};
use padfeel_host::Handle;
use serde_json::json;
use windows_sys::Win32::System::Threading::{GetCurrentThread, SetThreadPriority, THREAD_PRIORITY_HIGHEST};

use super::api::RealBuffer;
use super::{RETIRED, STATE, State, lock};
use crate::{guard, hook};

/// The detector goes on hearing silence, which keeps its sense of time.
const IDLE_TICK: Duration = Duration::from_millis(50);
/// A tick that finds a call of the game's under way is put off by this much.
const BUSY_TICK: Duration = Duration::from_micros(100);

/// How many times [`wait_for_poll`] sleeps for [`BUSY_TICK`]: at least a second. A count, unlike a deadline, does
/// not expire while the process is suspended.
const MAX_POLL_WAITS: u32 = 10_000;

static THREAD: OnceLock<Thread> = OnceLock::new();
/// Odd while the thread calls real buffers. It becomes odd only under the lock on the [`State`].
static POLL_EPOCH: AtomicU32 = AtomicU32::new(0);

/// Starts the thread the first time, and returns whether it runs.
pub fn start(session: &Handle) -> bool {
    static STARTED: OnceLock<bool> = OnceLock::new();
    *STARTED.get_or_init(|| {
        let (shadow, playback) = Shadow::new();
        let state = STATE.get_or_init(|| Mutex::new(State { shadow, objects: Default::default() }));
        let exchange = session.exchange().clone();
        session.add_report_fields(move || {
            let state = lock(state);
            json!({
                "sound_buffers_shadowed": state.objects.buffers_shadowed,
                "sound_buffers_skipped": state.objects.buffers_skipped,
                "sound_buffers_playing": state.shadow.playing(),
                "lead_ms": exchange.actuator_delay().as_millis() as u64,
            })
        });
        let started = session.spawn("padfeel-sound", |session| run(session, state, playback));
        started.inspect_err(|error| log::error!("cannot listen: {error}")).is_ok()
    })
}

/// Ends an idle wait, because a buffer has started.
pub fn wake() {
    THREAD.get().inspect(|thread| thread.unpark());
}

/// Waits for the end of a cursor poll in progress, which may still call a buffer that has just left the shadow.
///
/// The wait times out only if the poll is blocked by a lock of DirectSound's that this thread holds. The `Release`
/// that led here is then DirectSound's own, and not the object's last.
pub fn wait_for_poll() {
    let epoch = POLL_EPOCH.load(Ordering::Acquire);
    for _ in 0..MAX_POLL_WAITS {
        if epoch.is_multiple_of(2) || POLL_EPOCH.load(Ordering::Acquire) != epoch {
            return;
        }
        thread::sleep(BUSY_TICK);
    }
}

fn run(session: &Handle, state: &Mutex<State>, mut playback: Playback) {
    THREAD.get_or_init(thread::current);
    // SAFETY: the handle stands for the calling thread.
    unsafe { SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_HIGHEST) };
    // Any hook that our own calls lead to is not the game's doing.
    hook::enter();
    let mut ear = session.ear(SAMPLE_RATE_HZ, MAX_VOICES);
    let mut poll = CursorPoll::default();
    while let Some((stretch, is_idle)) = synchronize_shadow(session, state, &mut poll) {
        guard::attempt(|| ear.with_listener(|listener, now| playback.render(now, listener, stretch)));
        if is_idle { thread::park_timeout(IDLE_TICK) } else { thread::sleep(TICK) }
    }
    RETIRED.store(true, Ordering::Release);
}

/// Reads the real cursors, with the lock on `state` released, and moves the shadow after them. Returns what to
/// render and whether no buffer plays, or `None` once the session has ended.
fn synchronize_shadow(
    session: &Handle,
    state: &Mutex<State>,
    poll: &mut CursorPoll,
) -> Option<(Stretch, bool)> {
    let mut locked = poll_lock(session, state)?;
    guard::attempt(|| locked.shadow.begin_poll(session.now(), poll))?;
    POLL_EPOCH.fetch_add(1, Ordering::Release);
    drop(locked);

    // SAFETY: a buffer leaves the shadow before the game's last reference goes, and that `Release` then waits in
    // `wait_for_poll`. Once we pass through, buffers no longer leave, and `attempt` above lists none.
    poll.read_cursors(|buffer| unsafe { RealBuffer::new(ptr::with_exposed_provenance_mut(buffer)) }.cursor());
    POLL_EPOCH.fetch_add(1, Ordering::Release);
    let now = session.now();

    let mut locked = poll_lock(session, state)?;
    let stretch = guard::attempt(|| locked.shadow.steer(now, session.exchange(), poll))?;
    Some((stretch, locked.shadow.playing() == 0))
}

/// Tries the lock until it is free, so that no call of the game's has to wake this thread.
fn poll_lock<'a>(session: &Handle, state: &'a Mutex<State>) -> Option<MutexGuard<'a, State>> {
    while session.is_running() {
        if let Ok(locked) = state.try_lock() {
            return Some(locked);
        }
        thread::sleep(BUSY_TICK);
    }
    None
}
