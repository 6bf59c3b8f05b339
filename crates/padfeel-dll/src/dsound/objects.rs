//! Which devices and buffers the game holds.
//!
//! We take no reference of our own, which would change what `Release` returns and keep a sound playing. So we
//! count the game's, and let go of a buffer before the last of them does. A reference that we did not see
//! being taken can only make us let go early.

use std::collections::BTreeMap;
use std::ffi::c_void;

use padfeel_haptics::mixer::Vantage;
use padfeel_haptics::shadow::{Apply, BufferId};

use super::buffer::Locked;
use super::{State, is_watched, listen, with_state};
use crate::com::invoke;
use crate::hook;

pub const ADD_REF: usize = 1;

/// Objects go by the address of their interface.
pub fn id(object: *mut c_void) -> BufferId {
    object.expose_provenance()
}

#[derive(Default)]
pub struct Objects {
    held: BTreeMap<BufferId, Held>,
    /// The buffer behind each `IDirectSound3DBuffer`.
    sources: BTreeMap<usize, BufferId>,
    pub buffers_shadowed: u64,
    pub buffers_skipped: u64,
}

#[derive(Default)]
pub struct Held {
    references: u32,
    /// For a buffer, the device that takes it along when it goes.
    device: Option<usize>,
    source: Option<usize>,
    pub is_primary: bool,
    pub locks: Vec<Locked>,
}

impl Objects {
    pub fn get(&mut self, object: *mut c_void) -> Option<&mut Held> {
        self.held.get_mut(&id(object))
    }

    pub fn add_reference(&mut self, object: *mut c_void) {
        self.get(object).into_iter().for_each(|held| held.references += 1);
    }

    pub fn add_source(&mut self, source: *mut c_void, buffer: *mut c_void) {
        let Some(held) = self.get(buffer) else { return };
        if let Some(earlier) = held.source.replace(id(source)) {
            self.sources.remove(&earlier);
        }
        self.sources.insert(id(source), id(buffer));
    }

    pub fn buffer_of(&self, source: *mut c_void) -> Option<BufferId> {
        self.sources.get(&id(source)).copied()
    }
}

impl State {
    /// Adds a new device, with the references that the game has to this interface of it.
    pub fn add_device(&mut self, device: *mut c_void, references: u32) {
        self.forget(id(device));
        // The listener went with the last device, as it does when a game restarts its sound.
        if self.objects.held.values().all(|held| held.references == 0) {
            self.shadow.change_vantage(Apply::Now, |listener| *listener = Vantage::default());
        }
        self.objects.held.insert(id(device), Held { references, ..Held::default() });
    }

    /// Returns whether the buffer is new, and the game's. Asked for its primary buffer twice, a device gives the
    /// same one; and a chained DLL's inner device makes buffers whose release we would not see.
    pub fn add_buffer(&mut self, device: *mut c_void, buffer: *mut c_void, is_primary: bool) -> bool {
        if self.objects.get(device).is_none() {
            return false;
        }
        if self.objects.get(buffer).is_some_and(|held| held.is_primary && is_primary) {
            self.objects.add_reference(buffer);
            return false;
        }
        self.forget(id(buffer));
        let held = Held { references: 1, device: Some(id(device)), is_primary, ..Held::default() };
        self.objects.held.insert(id(buffer), held);
        true
    }

    fn drop_reference(&mut self, object: *mut c_void) {
        match self.objects.get(object) {
            Some(Held { references: references @ 2.., .. }) => *references -= 1,
            _ => self.forget(id(object)),
        }
    }

    fn forget(&mut self, object: usize) {
        let Some(held) = self.objects.held.remove(&object) else { return };
        self.shadow.remove(object);
        if let Some(source) = held.source {
            self.objects.sources.remove(&source);
        }
        if held.device.is_none() {
            let buffers = self.objects.held.iter().filter(|(_, held)| held.device == Some(object));
            let buffers: Vec<_> = buffers.map(|(&buffer, _)| buffer).collect();
            buffers.into_iter().for_each(|buffer| self.forget(buffer));
        }
    }
}

/// `Release`, for a device or a buffer.
///
/// # Safety
/// The game has made this call on `this`, and `original` is the real method.
pub unsafe fn release(original: *const (), this: *mut c_void) -> u32 {
    hook::within(|| {
        let is_still_held = with_state(|state| {
            state.drop_reference(this);
            state.objects.get(this).is_some()
        });
        if is_still_held != Some(true) && is_watched() {
            listen::wait_for_poll();
        }
        // SAFETY: the caller's promise.
        unsafe { invoke!(original, this) }.cast_unsigned()
    })
}
