//! `IDirectSound3DBuffer` and `IDirectSound3DListener`. Velocities and the Doppler effect do not matter to haptics.

use std::ffi::c_void;

use padfeel_haptics::mixer::{Placement, Vantage, VoiceParams};
use padfeel_haptics::shadow::Apply;
use windows_sys::core::GUID;

use super::api::{IID_3D_BUFFER, IID_3D_LISTENER};
use super::{after, patch, with_state};
use crate::com::same_guid;
use crate::hook::{Hook, Vtables};

static SOURCES: Vtables = Vtables::new();
static LISTENERS: Vtables = Vtables::new();

/// `DS3DBUFFER`.
#[repr(C)]
struct SourceParameters {
    size: u32,
    position: [f32; 3],
    velocity: [f32; 3],
    cone_deg: [u32; 2],
    cone_direction: [f32; 3],
    cone_outside_mb: i32,
    min_distance: f32,
    max_distance: f32,
    mode: u32,
}

/// `DS3DLISTENER`, as far as we read it.
#[repr(C)]
struct ListenerParameters {
    size: u32,
    position: [f32; 3],
    velocity: [f32; 3],
    front: [f32; 3],
    up: [f32; 3],
    distance_factor: f32,
    rolloff: f32,
}

/// Watches the interface `iid` that the game got from `buffer`, if it is one of these two.
///
/// # Safety
/// `found` is a live interface of that kind.
pub unsafe fn adopt(buffer: *mut c_void, iid: &GUID, found: *mut c_void) {
    // SAFETY: the caller's promise, and the hooks follow dsound.h.
    unsafe {
        if same_guid(iid, &IID_3D_BUFFER) && patch(&SOURCES, found, &source_hooks()) {
            with_state(|state| state.objects.add_source(found, buffer));
        } else if same_guid(iid, &IID_3D_LISTENER) {
            patch(&LISTENERS, found, &listener_hooks());
        }
    }
}

fn source_hooks() -> [Hook; 8] {
    const SET_ALL_PARAMETERS: usize = 12;
    const SET_CONE_ANGLES: usize = 13;
    const SET_CONE_ORIENTATION: usize = 14;
    const SET_CONE_OUTSIDE_VOLUME: usize = 15;
    const SET_MAX_DISTANCE: usize = 16;
    const SET_MIN_DISTANCE: usize = 17;
    const SET_MODE: usize = 18;
    const SET_POSITION: usize = 19;
    [
        after!(SOURCES, SET_ALL_PARAMETERS, |this, all: *const SourceParameters, when: u32| {
            let all = all.read_unaligned();
            place(this, when, all.position);
            change_source(this, when, |voice| {
                [voice.cone_inner_deg, voice.cone_outer_deg] = all.cone_deg.map(|degrees| degrees as f32);
                (voice.cone_direction, voice.cone_outside_mb) = (all.cone_direction, all.cone_outside_mb);
                (voice.min_distance, voice.max_distance) = (all.min_distance, all.max_distance);
                voice.placement = placement(all.mode);
            });
        }),
        after!(SOURCES, SET_CONE_ANGLES, |this, inner: u32, outer: u32, when: u32| {
            change_source(this, when, |voice| {
                (voice.cone_inner_deg, voice.cone_outer_deg) = (inner as f32, outer as f32)
            })
        }),
        after!(SOURCES, SET_CONE_ORIENTATION, |this, x: f32, y: f32, z: f32, when: u32| {
            change_source(this, when, |voice| voice.cone_direction = [x, y, z])
        }),
        after!(SOURCES, SET_CONE_OUTSIDE_VOLUME, |this, volume_mb: i32, when: u32| {
            change_source(this, when, |voice| voice.cone_outside_mb = volume_mb)
        }),
        after!(SOURCES, SET_MAX_DISTANCE, |this, distance: f32, when: u32| {
            change_source(this, when, |voice| voice.max_distance = distance)
        }),
        after!(SOURCES, SET_MIN_DISTANCE, |this, distance: f32, when: u32| {
            change_source(this, when, |voice| voice.min_distance = distance)
        }),
        after!(SOURCES, SET_MODE, |this, mode: u32, when: u32| {
            change_source(this, when, |voice| voice.placement = placement(mode))
        }),
        after!(SOURCES, SET_POSITION, |this, x: f32, y: f32, z: f32, when: u32| place(this, when, [x, y, z])),
    ]
}

fn listener_hooks() -> [Hook; 5] {
    const SET_ALL_PARAMETERS: usize = 10;
    const SET_ORIENTATION: usize = 13;
    const SET_POSITION: usize = 14;
    const SET_ROLLOFF_FACTOR: usize = 15;
    const COMMIT_DEFERRED_SETTINGS: usize = 17;
    [
        after!(LISTENERS, SET_ALL_PARAMETERS, |this, all: *const ListenerParameters, when: u32| {
            let ListenerParameters { position, front, up, rolloff, .. } = all.read_unaligned();
            change_listener(when, |listener| *listener = Vantage { position, front, up, rolloff });
        }),
        after!(LISTENERS, SET_ORIENTATION, |this,
                                            x: f32,
                                            y: f32,
                                            z: f32,
                                            up_x: f32,
                                            up_y: f32,
                                            up_z: f32,
                                            when: u32| {
            change_listener(when, |listener| (listener.front, listener.up) = ([x, y, z], [up_x, up_y, up_z]))
        }),
        after!(LISTENERS, SET_POSITION, |this, x: f32, y: f32, z: f32, when: u32| {
            change_listener(when, |listener| listener.position = [x, y, z])
        }),
        after!(LISTENERS, SET_ROLLOFF_FACTOR, |this, rolloff: f32, when: u32| {
            change_listener(when, |listener| listener.rolloff = rolloff)
        }),
        after!(LISTENERS, COMMIT_DEFERRED_SETTINGS, |this| with_state(|state| state.shadow.commit())),
    ]
}

fn change_source(source: *mut c_void, when: u32, change: impl Fn(&mut VoiceParams)) {
    with_state(|state| {
        state.objects.buffer_of(source).map(|buffer| state.shadow.change(buffer, apply(when), change))
    });
}

fn place(source: *mut c_void, when: u32, position: [f32; 3]) {
    with_state(|state| {
        state.objects.buffer_of(source).map(|buffer| state.shadow.place(buffer, apply(when), position))
    });
}

fn change_listener(when: u32, change: impl Fn(&mut Vantage)) {
    with_state(|state| state.shadow.change_vantage(apply(when), change));
}

fn apply(when: u32) -> Apply {
    const DEFERRED: u32 = 1;
    if when & DEFERRED == 0 { Apply::Now } else { Apply::Deferred }
}

fn placement(mode: u32) -> Placement {
    const NORMAL: u32 = 0;
    const HEAD_RELATIVE: u32 = 1;
    match mode {
        NORMAL => Placement::World,
        HEAD_RELATIVE => Placement::HeadRelative,
        _disabled => Placement::Flat,
    }
}
