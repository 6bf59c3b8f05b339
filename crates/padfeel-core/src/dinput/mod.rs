//! DirectInput 8: a keyboard, a mouse and a virtual gamepad as COM objects in a game's memory.
//!
//! One model serves the DLL, where that memory is the process's own, and an emulator's guest. The host
//! [installs](DirectInput::install) the vtables, sends each call that the game makes through them to
//! [`DirectInput::call`], and [feeds](DirectInput::feed) it the engine's output from any thread.
//!
//! ```
//! use std::time::Duration;
//!
//! use padfeel_core::dinput::{Code, DirectInput, Guid, Host, Method};
//! use padfeel_core::memory::{BadAddress, FlatMemory, Memory, PointerWidth};
//!
//! struct Guest(FlatMemory<Vec<u8>>);
//! # impl Memory for Guest {
//! #     fn pointer_width(&self) -> PointerWidth { self.0.pointer_width() }
//! #     fn read(&self, at: u64, bytes: &mut [u8]) -> Result<(), BadAddress> { self.0.read(at, bytes) }
//! #     fn write(&mut self, at: u64, bytes: &[u8]) -> Result<(), BadAddress> { self.0.write(at, bytes) }
//! # }
//!
//! impl Host for Guest {
//!     fn now(&self) -> Duration {
//!         Duration::ZERO
//!     }
//!
//!     fn call_back(&mut self, _function: u64, _arguments: &[u64]) -> u32 {
//!         1 // An emulator runs the guest's function here.
//!     }
//! }
//!
//! let mut guest = Guest(FlatMemory { base: 0, bytes: vec![0; 1 << 16], width: PointerWidth::Bits32 });
//! let input = DirectInput::default();
//! // The guest jumps to these addresses; the emulator traps them and finds the method again by its id.
//! input.install(&mut guest, 0x8000, |method| 0xF000_0000 + method.id() as u64)?;
//!
//! guest.write(0x100, &Guid::DIRECT_INPUT_8A.0)?;
//! let result = input.call(&mut guest, Method::Create, &[0x40_0000, 0x0800, 0x100, 0x200, 0]);
//! assert_eq!(result, Code::OK);
//! let vtable = guest.read_pointer(guest.read_pointer(0x200)?)?;
//! assert_eq!(guest.read_pointer(vtable + 3 * 4)?, 0xF000_0003);
//! # Ok::<(), BadAddress>(())
//! ```

mod calls;
mod catalog;
mod code;
mod device;
mod frame;
mod front;
mod guid;
mod host;
mod layout;
mod message;
mod method;
mod owners;
mod table;

use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::Duration;

pub use catalog::DeviceKind;
pub use code::Code;
use code::Outcome;
pub use device::Record;
use device::{Held, Stamp};
use frame::{FrameFinder, Read};
pub use front::{Behind, DeviceUse};
pub use guid::Guid;
pub use host::Host;
pub use layout::Charset;
pub use message::KeyMessage;
pub use method::{DeviceMethod, MAX_ARGUMENTS, Method, RootMethod};
use owners::Owners;
use serde::Serialize;
use table::Table;
pub use table::{BLOCK_BYTES, MAX_OBJECTS};

use crate::input::GameInput;
use crate::memory::{BadAddress, Memory};

/// What the game has read, for the report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counters {
    /// `GetDeviceState` calls on the virtual gamepad.
    pub gamepad_reads: u64,
    /// Buffered keyboard records that the game has taken.
    pub keyboard_events: u64,
    /// `Acquire` calls on the virtual gamepad that were refused for want of a pad.
    pub dinput_acquire_lost: u64,
}

/// All the DirectInput objects of one game. Any thread may call any method.
#[derive(Default)]
pub struct DirectInput {
    /// Never held while the game's code runs, since its callbacks call back in.
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    table: Table,
    held: Held,
    owners: Owners,
    sequence: u32,
    frames: FrameFinder,
    counters: Counters,
    absence_logged: bool,
    poll_ok: bool,
}

impl DirectInput {
    /// Takes over [`BLOCK_BYTES`] of the game's memory at `block`, and writes the vtables there with the address
    /// that `entry_point` gives for each method. Objects of an earlier installation become stale.
    pub fn install(
        &self,
        memory: &mut dyn Memory,
        block: u64,
        mut entry_point: impl FnMut(Method) -> u64,
    ) -> Result<(), BadAddress> {
        let table = Table::new(memory, block, &mut entry_point)?;
        self.state().table = table;
        Ok(())
    }

    /// Runs one call of the game's. `arguments` start with `this`. The result of `AddRef` and `Release` is the
    /// number of references.
    ///
    /// A bad address or a released object gives [`Code::POINTER`], and no references.
    pub fn call(&self, host: &mut dyn Host, method: Method, arguments: &[u64]) -> Code {
        if arguments.len() < method.argument_count() {
            return Code::INVALID_PARAM;
        }
        let arguments = widen(host, arguments);
        self.dispatch(host, method, arguments).unwrap_or_else(|refusal| refusal)
    }

    /// Passes one change to every acquired device. `signal` is given the event handle of each that it changed,
    /// and may not call the model. `now` becomes the records' time stamp, so it should be the game's tick count.
    pub fn feed(&self, now: Duration, input: &GameInput, mut signal: impl FnMut(u64)) {
        let mut state = self.state();
        state.sequence = state.sequence.wrapping_add(1);
        let stamp = Stamp { time_ms: now.as_millis() as u32, sequence: state.sequence };
        state.held.update(input, stamp);
        state.absence_logged &= !state.held.is_attached(DeviceKind::Gamepad);
        for device in state.table.devices() {
            if device.feed(input, stamp) && device.event != 0 {
                signal(device.event);
            }
        }
    }

    /// Takes their devices from the windows that are no longer in front. Neither closure may call the model.
    pub fn check_focus(&self, is_foreground: impl Fn(u64) -> bool, mut signal: impl FnMut(u64)) {
        for device in self.state().table.devices().filter(|device| device.stands_alone()) {
            let behind = device.foreground_window.is_some_and(|window| !is_foreground(window));
            if behind && device.lose() && device.event != 0 {
                signal(device.event);
            }
        }
    }

    /// Makes `Poll` answer `DI_OK`, for games that take Windows's `DI_NOEFFECT` for a failure.
    pub fn set_poll_ok(&self, poll_ok: bool) {
        self.state().poll_ok = poll_ok;
    }

    /// Whether a pad is behind the virtual gamepad.
    pub fn is_gamepad_attached(&self) -> bool {
        self.state().held.is_attached(DeviceKind::Gamepad)
    }

    /// What the game has read so far.
    pub fn counters(&self) -> Counters {
        self.state().counters
    }

    /// Whether a call would now have to wait for another thread's.
    pub fn is_busy(&self) -> bool {
        matches!(self.state.try_lock(), Err(TryLockError::WouldBlock))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        // After a panic the table must still say what is behind each object, so that calls can pass through.
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Tells the host if this read begins a frame, so that the frame's own input is part of it.
    fn begin_read(&self, host: &mut dyn Host, this: u64, read: Read) -> Outcome<MutexGuard<'_, State>> {
        let mut state = self.state();
        state.table.device(this)?;
        if !state.frames.begins_frame(read, || host.now()) {
            return Ok(state);
        }
        drop(state);
        host.begin_frame();
        Ok(self.state())
    }
}

/// Pads a call's arguments, and cuts each to the game's pointer width.
fn widen(memory: &dyn Memory, arguments: &[u64]) -> [u64; MAX_ARGUMENTS] {
    let mask = u64::MAX >> (64 - 8 * memory.pointer_width().bytes());
    std::array::from_fn(|index| arguments.get(index).map_or(0, |argument| argument & mask))
}
