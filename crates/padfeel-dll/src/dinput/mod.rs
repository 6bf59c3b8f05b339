//! DirectInput inside the game: the core's model, in front of the system's own objects.
//!
//! | The game holds | It gets |
//! |---|---|
//! | `IDirectInput8` | the system's, with the list of controllers changed (`root`, `listing`) |
//! | keyboard, mouse | the system's, with the pad's input added (`merged`) |
//! | the virtual gamepad | the model alone |
//! | any other device | the system's own object, untouched |

mod hidden;
mod listing;
mod merged;
mod process;
mod root;
mod route;
mod thunks;
mod window;

use std::ffi::c_void;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use padfeel_core::dinput::{BLOCK_BYTES, Behind, Charset, DirectInput, Guid};
use padfeel_core::input::GameInput;
use padfeel_host::{Handle, InputSink};
use process::Process;
use windows_sys::core::GUID;

use crate::{com, exit, guard, module, runtime, session};

/// Games list and acquire devices at once, so the first object waits for the first look at the pads.
const PADS_FOUND_WITHIN: Duration = Duration::from_secs(5);

static MODEL: LazyLock<DirectInput> = LazyLock::new(|| {
    let model = DirectInput::default();
    let block = vec![0_u64; BLOCK_BYTES / 8].leak().as_mut_ptr();
    // SAFETY: the block is ours for good.
    let mut process = unsafe { Process::trusting_the_game() };
    model.install(&mut process, block as u64, thunks::entry_point).expect("the block is writable");
    model
});

/// Takes the engine's output to the game's devices and dialogs.
pub struct Sink;

impl InputSink for Sink {
    fn send(&mut self, _now: Duration, inputs: &[GameInput]) {
        // The session lets go of the pad as it stops, which is no reason for a game to complain as it exits.
        let is_news = |input: &&GameInput| !(matches!(input, GameInput::Gamepad(None)) && exit::is_ending());
        for input in inputs.iter().filter(is_news) {
            MODEL.feed(process::tick_count(), input, process::signal);
            window::post_key_message(input);
            if matches!(input, GameInput::MouseMove { .. }) {
                // A frame brings the motion up to the moment of the read, which keeps a turn even.
                runtime::want_frame();
            }
        }
    }
}

/// Joins the session that has just started.
pub fn start(session: &Handle) {
    session.add_settings_observer(|config| MODEL.set_poll_ok(config.settings().poll_ok));
    session.add_report_fields(|| serde_json::json!(MODEL.counters()));
    window::watch(session);
}

/// Returns an object to give the game in place of `real`, if that is an `IDirectInput8`.
///
/// # Safety
/// `real` is a live interface of type `iid`. On `Some`, its reference has gone to the result.
pub unsafe fn wrap(iid: &GUID, real: *mut c_void) -> Option<*mut c_void> {
    // SAFETY: a GUID is 16 bytes. The rest is the caller's promise.
    unsafe {
        let wide = std::mem::transmute::<[u8; 16], GUID>(Guid::DIRECT_INPUT_8W.0);
        let charset = match guid_at(std::ptr::from_ref(iid) as u64)? {
            Guid::UNKNOWN_INTERFACE if com::implements(real, &wide) => Charset::Wide,
            interface => Charset::of_interface(interface, false)?,
        };
        // Under the loader lock, as in a mod's `DllMain`, the thread that looks for them cannot start.
        session()?.wait_until_ready(if module::is_loading() { Duration::ZERO } else { PADS_FOUND_WITHIN });
        let behind = Behind { interface: real as u64, charset };
        MODEL.stand_in_front(&mut Process::trusting_the_game(), None, behind).map(|ours| ours as *mut c_void)
    }
}

/// Runs `ours` unless the model itself has ever panicked.
///
/// Other failures do not stop the model: a game that buffers its keyboard must still get the release of each
/// key that the pad was holding when the session stopped.
fn with_model<T>(ours: impl FnOnce(&DirectInput) -> T) -> Option<T> {
    static BROKEN: AtomicBool = AtomicBool::new(false);
    if BROKEN.load(Ordering::Relaxed) {
        return None;
    }
    let result = guard::catch(|| ours(&MODEL));
    if result.is_none() {
        BROKEN.store(true, Ordering::Relaxed);
    }
    result
}

/// # Safety
/// `address` is null or points to a GUID.
unsafe fn guid_at(address: u64) -> Option<Guid> {
    // SAFETY: the caller's promise.
    unsafe { (address as *const [u8; 16]).as_ref().copied().map(Guid) }
}

fn address_of(guid: &Guid) -> u64 {
    guid.0.as_ptr() as u64
}
