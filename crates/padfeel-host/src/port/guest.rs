//! DirectInput 8 for a game that runs inside an emulator or a recompiled port.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use padfeel_core::dinput::{Code, Host, KeyMessage, Method};
use padfeel_core::engine::FrameClock;
use padfeel_core::memory::{BadAddress, Memory, PointerWidth};

use super::{Port, Runner};

/// An emulated game's memory, and a way to run its code.
pub trait Guest: Memory {
    /// Runs an enumeration callback of the game's (`stdcall`) and returns its result. It may call the port.
    fn call_back(&mut self, function: u64, arguments: &[u64]) -> u32;
}

impl Port {
    /// Takes over [`BLOCK_BYTES`](super::BLOCK_BYTES) of the guest's memory at `block`, for DirectInput's objects
    /// and vtables. Each vtable slot gets the address that `entry_point` gives; when the guest calls it, pass
    /// the call to [`call_direct_input`](Self::call_direct_input).
    ///
    /// `signal` sets an event handle of the guest's. Any thread may run it, and it may not call the port.
    pub fn install_direct_input(
        &self,
        memory: &mut dyn Memory,
        block: u64,
        entry_point: impl FnMut(Method) -> u64,
        signal: impl FnMut(u64) + Send + 'static,
    ) -> Result<(), BadAddress> {
        self.inputs.direct_input.install(memory, block, entry_point)?;
        self.inputs.set_signal(Box::new(signal));
        Ok(())
    }

    /// Runs one call of the guest's, whose `arguments` start with `this`. A bad address or a released object
    /// gives [`Code::POINTER`]. Until the host marks a [frame](Self::frame_in) itself, the guest's reads do.
    pub fn call_direct_input(&self, guest: &mut dyn Guest, method: Method, arguments: &[u64]) -> Code {
        self.inputs.direct_input.call(&mut GuestHost { port: self, guest }, method, arguments)
    }

    /// The next window message for the guest's text dialogs, which take Escape and Enter that way.
    pub fn next_key_message(&self) -> Option<KeyMessage> {
        self.inputs.next_message()
    }
}

struct GuestHost<'a> {
    port: &'a Port,
    guest: &'a mut dyn Guest,
}

impl Memory for GuestHost<'_> {
    fn pointer_width(&self) -> PointerWidth {
        self.guest.pointer_width()
    }

    fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), BadAddress> {
        self.guest.read(address, bytes)
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), BadAddress> {
        self.guest.write(address, bytes)
    }
}

impl Host for GuestHost<'_> {
    fn now(&self) -> Duration {
        self.port.now()
    }

    fn call_back(&mut self, function: u64, arguments: &[u64]) -> u32 {
        self.guest.call_back(function, arguments)
    }

    fn begin_frame(&mut self) {
        if let Runner::Threads(session) = &self.port.runner {
            session.refresh_pad(crate::Handle::PAD_CAPTURE_TIMEOUT);
        }
        if !self.port.host_marks_frames.load(Relaxed) {
            self.port.with_engine(|engine, now| engine.frame(now, FrameClock::Game, Some(self.guest)));
        }
    }
}
