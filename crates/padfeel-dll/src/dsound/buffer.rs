//! `IDirectSoundBuffer`: samples, transport, volume, pan and frequency.

use std::ffi::c_void;
use std::{ptr, slice};

use padfeel_haptics::mixer::{Beyond, Format, Placement, VoiceParams};
use padfeel_haptics::shadow::Apply;
use windows_sys::core::{GUID, HRESULT};

use super::api::{CAPS_3D, CAPS_MUTE_AT_MAX_DISTANCE, CAPS_PRIMARY, Caps, RealBuffer};
use super::objects::{self, ADD_REF, id};
use super::{State, after, is_watched, listen, patch, space, with_state};
use crate::com::{QUERY_INTERFACE, RELEASE, invoke, succeeded};
use crate::guard;
use crate::hook::{self, Vtables, create_hook};

const LOCK: usize = 11;
const PLAY: usize = 12;
const SET_CURRENT_POSITION: usize = 13;
const SET_FORMAT: usize = 14;
const SET_VOLUME: usize = 15;
const SET_PAN: usize = 16;
const SET_FREQUENCY: usize = 17;
const STOP: usize = 18;
const UNLOCK: usize = 19;

const LOCK_FROM_WRITE_CURSOR: u32 = 0x1;
const PLAY_LOOPING: u32 = 0x1;

/// Some games lock again and again and never unlock.
const MAX_OPEN_LOCKS: usize = 8;

static BUFFERS: Vtables = Vtables::new();

/// The memory that one `Lock` gave out, as addresses and sizes: a part at `offset`, and one that wraps to the start.
pub struct Locked {
    offset: usize,
    parts: [(usize, usize); 2],
}

/// Shadows a buffer that `device` has just made, or has duplicated from `original`.
///
/// # Safety
/// `buffer` is a live `IDirectSoundBuffer`.
pub unsafe fn adopt(device: *mut c_void, buffer: *mut c_void, original: Option<*mut c_void>) {
    // SAFETY: the caller's promise, and the hooks follow dsound.h.
    let (is_patched, real) = unsafe { (patch(&BUFFERS, buffer, &hooks()), RealBuffer::new(buffer)) };
    if !is_patched {
        return;
    }
    let (caps, format) = (real.caps(), real.format());
    let is_primary = caps.as_ref().is_some_and(|caps| caps.flags & CAPS_PRIMARY != 0);
    with_state(|state| match (state.add_buffer(device, buffer, is_primary), original) {
        (true, Some(original)) => state.shadow.duplicate(id(buffer), id(original)),
        // A primary buffer has sound of its own only if the game locks it.
        (true, None) if !is_primary => state.shadow_buffer(buffer, caps.zip(format)),
        _ => {}
    });
}

impl State {
    fn shadow_buffer(&mut self, buffer: *mut c_void, description: Option<(Caps, (Format, u32))>) {
        let added = description.ok_or_else(|| "its format is neither PCM nor 32-bit IEEE float".to_owned());
        let added = added.and_then(|(caps, (format, channel_mask))| {
            let has = |flag| caps.flags & flag != 0;
            let params = VoiceParams {
                placement: if has(CAPS_3D) && !has(CAPS_PRIMARY) {
                    Placement::World
                } else {
                    Placement::Flat
                },
                beyond: if has(CAPS_MUTE_AT_MAX_DISTANCE) { Beyond::Mute } else { Beyond::Hold },
                ..VoiceParams::default()
            };
            self.shadow
                .add(id(buffer), format, channel_mask, caps.bytes as usize, params)
                .map_err(|error| error.to_string())
        });
        match added {
            Ok(()) => self.objects.buffers_shadowed += 1,
            Err(why) => {
                self.objects.buffers_skipped += 1;
                if self.objects.buffers_skipped.is_power_of_two() {
                    log::warn!("a sound buffer will not be felt: {why}");
                }
            }
        }
    }
}

fn hooks() -> [hook::Hook; 12] {
    [
        after!(BUFFERS, QUERY_INTERFACE, |this, iid: *const GUID, found: *mut *mut c_void| {
            with_state(|state| state.objects.add_reference(*found));
            space::adopt(this, &*iid, *found);
        }),
        after!(BUFFERS, ADD_REF, |this| with_state(|state| state.objects.add_reference(this))),
        create_hook!(BUFFERS, RELEASE, objects::release[this] -> u32),
        create_hook!(BUFFERS, LOCK, lock[
            this,
            offset: u32,
            bytes: u32,
            first: *mut *mut u8,
            first_bytes: *mut u32,
            second: *mut *mut u8,
            second_bytes: *mut u32,
            flags: u32
        ] -> HRESULT),
        create_hook!(
            BUFFERS,
            UNLOCK,
            unlock[this, first: *mut u8, first_bytes: u32, second: *mut u8, second_bytes: u32] -> HRESULT
        ),
        create_hook!(BUFFERS, PLAY, play[this, reserved: u32, priority: u32, flags: u32] -> HRESULT),
        after!(BUFFERS, STOP, |this| with_state(|state| state.shadow.stop(id(this)))),
        after!(BUFFERS, SET_CURRENT_POSITION, |this, cursor: u32| {
            with_state(|state| state.shadow.seek(id(this), cursor as usize))
        }),
        after!(BUFFERS, SET_FORMAT, |this, _format: *const c_void| {
            with_state(|state| {
                // A primary buffer's memory is replaced.
                state.objects.get(this).into_iter().for_each(|held| held.locks.clear());
                state.shadow.remove(id(this));
            })
        }),
        after!(BUFFERS, SET_VOLUME, |this, volume_mb: i32| change(this, |voice| voice.volume_mb = volume_mb)),
        after!(BUFFERS, SET_PAN, |this, pan_mb: i32| change(this, |voice| voice.pan_mb = pan_mb)),
        after!(BUFFERS, SET_FREQUENCY, |this, hz: u32| change(this, |voice| voice.frequency_hz = hz as f32)),
    ]
}

fn change(buffer: *mut c_void, change: impl Fn(&mut VoiceParams)) {
    with_state(|state| state.shadow.change(id(buffer), Apply::Now, change));
}

unsafe fn play(original: *const (), this: *mut c_void, reserved: u32, priority: u32, flags: u32) -> HRESULT {
    // SAFETY: the game holds the buffer during its call, which goes on unchanged.
    hook::within(|| unsafe {
        // Asked afterwards, the cursor could already be past the attack.
        let before = is_watched().then(|| RealBuffer::new(this).transport()).flatten();
        let result = invoke!(original, this, reserved, priority, flags);
        if let Some(before) = before.filter(|_| succeeded(result)) {
            let looping = flags & PLAY_LOOPING != 0;
            with_state(|state| match before.playing {
                true => state.shadow.play_on(id(this), before.play_cursor, looping),
                false => state.shadow.start(id(this), before.play_cursor, looping),
            });
            listen::wake();
        }
        result
    })
}

#[expect(clippy::too_many_arguments, reason = "the parameters are the method's")]
unsafe fn lock(
    original: *const (),
    this: *mut c_void,
    mut offset: u32,
    bytes: u32,
    first: *mut *mut u8,
    first_bytes: *mut u32,
    second: *mut *mut u8,
    second_bytes: *mut u32,
    mut flags: u32,
) -> HRESULT {
    // SAFETY: the game holds the buffer during its call, and a lock that succeeds has filled in the pointers.
    hook::within(|| unsafe {
        let real = RealBuffer::new(this);
        // Lock does not say where the write cursor was, so we read it and ask for that place.
        if flags & LOCK_FROM_WRITE_CURSOR != 0
            && let Some(transport) = is_watched().then(|| real.transport()).flatten()
        {
            (offset, flags) = (transport.write_cursor, flags & !LOCK_FROM_WRITE_CURSOR);
        }
        let result = invoke!(original, this, offset, bytes, first, first_bytes, second, second_bytes, flags);
        if succeeded(result) && flags & LOCK_FROM_WRITE_CURSOR == 0 {
            let parts = [(first, first_bytes), (second, second_bytes)].map(|(start, bytes)| {
                let part = start.as_ref().filter(|start| !start.is_null()).zip(bytes.as_ref());
                part.map_or((0, 0), |(start, &bytes)| (start.expose_provenance(), bytes as usize))
            });
            let locked = Locked { offset: offset as usize, parts };
            if with_state(|state| state.note_lock(this, locked)) == Some(true) {
                guard::attempt(|| shadow_primary_buffer(this, real));
            }
        }
        result
    })
}

impl State {
    /// Returns whether `buffer` is a primary buffer that is not yet shadowed.
    fn note_lock(&mut self, buffer: *mut c_void, locked: Locked) -> bool {
        let Some(held) = self.objects.get(buffer) else { return false };
        if held.locks.len() == MAX_OPEN_LOCKS {
            held.locks.remove(0);
        }
        held.locks.push(locked);
        held.is_primary && !self.shadow.contains(id(buffer))
    }
}

fn shadow_primary_buffer(buffer: *mut c_void, real: RealBuffer) {
    let (description, transport) = (real.caps().zip(real.format()), real.transport());
    with_state(|state| {
        state.shadow_buffer(buffer, description);
        if let Some(transport) = transport.filter(|transport| transport.playing) {
            state.shadow.start(id(buffer), transport.play_cursor, transport.looping);
        }
    });
}

/// All that was locked is copied, whatever sizes the game gives: a software mixer plays what is in memory.
unsafe fn unlock(
    original: *const (),
    this: *mut c_void,
    first: *mut u8,
    first_bytes: u32,
    second: *mut u8,
    second_bytes: u32,
) -> HRESULT {
    // SAFETY: the game holds the buffer during its call, and locked memory is valid until the real Unlock.
    hook::within(|| unsafe {
        let is_playing = with_state(|state| state.shadow.is_playing(id(this))) == Some(true);
        let cursor = if is_playing { RealBuffer::new(this).cursor() } else { None };
        with_state(|state| {
            let locks = &mut state.objects.get(this)?.locks;
            let index = locks.iter().rposition(|locked| locked.parts[0].0 == first.addr());
            let Locked { offset, parts } = locks.remove(index.or(locks.len().checked_sub(1))?);
            let [first, second] = parts.map(|(start, bytes)| match bytes {
                0 => &[][..],
                _ => slice::from_raw_parts(ptr::with_exposed_provenance(start), bytes),
            });
            state.shadow.write(id(this), &[(offset, first), (0, second)], cursor);
            Some(())
        });
        invoke!(original, this, first, first_bytes, second, second_bytes)
    })
}
