//! Volume, pan and 3D placement, by DirectSound's laws. Axes are left-handed: +X right, +Y up, +Z ahead.

use bytemuck::{CheckedBitPattern, NoUninit};
use glam::Vec3;

/// The volume, in millibels, at and below which a voice is silent.
pub const SILENT_MB: i32 = -10_000;

/// What a voice's position means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, NoUninit, CheckedBitPattern)]
#[repr(u32)]
pub enum Placement {
    /// Nothing: the voice is music, speech or a finished mix, and the detector hears it only in the mix.
    #[default]
    Flat,
    /// A place in the game's world.
    World,
    /// An offset from the listener, along the listener's own axes.
    HeadRelative,
    /// As [`Placement::World`], for a 3D voice whose position the game has never set.
    Unplaced,
}

/// What a voice does beyond its greatest distance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, NoUninit, CheckedBitPattern)]
#[repr(u32)]
pub enum Beyond {
    /// It gets no quieter.
    #[default]
    Hold,
    /// It is silent.
    Mute,
}

/// Everything about how a voice sounds. A value that is not a number silences the voice.
#[derive(Clone, Copy, Debug, PartialEq, NoUninit, CheckedBitPattern)]
#[repr(C)]
pub struct VoiceParams {
    /// The rate of play, clamped to [`VOICE_RATES_HZ`](super::VOICE_RATES_HZ). Zero is the samples' own rate.
    pub frequency_hz: f32,
    /// From [`SILENT_MB`] to 0.
    pub volume_mb: i32,
    /// From -10,000, left, to 10,000, right: by how many millibels the other side is lowered.
    pub pan_mb: i32,
    /// What `position` means. The fields below apply unless this is [`Placement::Flat`].
    pub placement: Placement,
    /// Where the voice is.
    pub position: [f32; 3],
    /// Within this distance the voice is at full volume.
    pub min_distance: f32,
    /// See `beyond`.
    pub max_distance: f32,
    /// What happens beyond `max_distance`.
    pub beyond: Beyond,
    /// Where the voice points.
    pub cone_direction: [f32; 3],
    /// The full width, in degrees, of the cone at full volume.
    pub cone_inner_deg: f32,
    /// The full width, in degrees, outside which `cone_outside_mb` applies. At 360 there is no cone.
    pub cone_outer_deg: f32,
    /// The volume outside the cone.
    pub cone_outside_mb: i32,
}

impl Default for VoiceParams {
    fn default() -> Self {
        Self {
            frequency_hz: 0.0,
            volume_mb: 0,
            pan_mb: 0,
            placement: Placement::Flat,
            position: [0.0; 3],
            min_distance: 1.0,
            max_distance: 1e9,
            beyond: Beyond::Hold,
            cone_direction: [0.0, 0.0, 1.0],
            cone_inner_deg: 360.0,
            cone_outer_deg: 360.0,
            cone_outside_mb: 0,
        }
    }
}

/// Where the game's listener stands.
#[derive(Clone, Copy, Debug, PartialEq, NoUninit, CheckedBitPattern)]
#[repr(C)]
pub struct Vantage {
    /// The listener's place in the world.
    pub position: [f32; 3],
    /// Where the listener faces.
    pub front: [f32; 3],
    /// The top of the listener's head.
    pub up: [f32; 3],
    /// How fast sound fades with distance: 0 not at all, 1 as in open air.
    pub rolloff: f32,
}

impl Default for Vantage {
    fn default() -> Self {
        Self { position: [0.0; 3], front: [0.0, 0.0, 1.0], up: [0.0, 1.0, 0.0], rolloff: 1.0 }
    }
}

/// How a voice reaches the listener.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Path {
    /// Volume, distance and cone together.
    pub gain: f32,
    /// The further gain in the left and the right ear.
    pub ears: [f32; 2],
    /// From -1, left, to 1, right.
    pub pan: f32,
    pub distance: f32,
}

/// Below the last bit of 20-bit sound.
const INAUDIBLE: f32 = 1e-6;

impl Path {
    pub fn new(voice: &VoiceParams, vantage: &Vantage, head_yaw_rad: f32) -> Self {
        let mut path = Self {
            gain: millibels_to_gain(voice.volume_mb as f32),
            ears: [-(voice.pan_mb as f32), voice.pan_mb as f32].map(millibels_to_gain),
            pan: 0.0,
            distance: f32::INFINITY,
        };
        if voice.placement != Placement::Flat {
            let frame =
                if voice.placement == Placement::HeadRelative { &Vantage::default() } else { vantage };
            let offset = Vec3::from(voice.position) - Vec3::from(frame.position);
            let direction = offset.normalize_or_zero();
            path.distance = offset.length();
            path.gain *= distance_gain(voice, path.distance, vantage.rolloff) * cone_gain(voice, -direction);
            path.pan = direction.dot(right_ear(frame, head_yaw_rad)).clamp(-1.0, 1.0);
            path.ears[usize::from(path.pan < 0.0)] *= (1.0 - path.pan.abs()).sqrt();
        }
        if path.gain > INAUDIBLE && !path.distance.is_nan() { path } else { Self { gain: 0.0, ..path } }
    }
}

fn millibels_to_gain(millibels: f32) -> f32 {
    if millibels <= SILENT_MB as f32 { 0.0 } else { 10f32.powf(millibels.min(0.0) / 2000.0) }
}

fn distance_gain(voice: &VoiceParams, distance: f32, rolloff: f32) -> f32 {
    let past_min = distance.min(voice.max_distance) - voice.min_distance;
    if distance > voice.max_distance && voice.beyond == Beyond::Mute {
        0.0
    } else if past_min <= 0.0 {
        1.0
    } else {
        (voice.min_distance / (voice.min_distance + rolloff * past_min)).clamp(0.0, 1.0)
    }
}

fn cone_gain(voice: &VoiceParams, to_listener: Vec3) -> f32 {
    let direction = Vec3::from(voice.cone_direction).normalize_or_zero();
    if voice.cone_outer_deg >= 360.0 || direction == Vec3::ZERO || to_listener == Vec3::ZERO {
        return 1.0;
    }
    let width_deg = 2.0 * direction.angle_between(to_listener).to_degrees();
    let outside =
        (width_deg - voice.cone_inner_deg) / (voice.cone_outer_deg - voice.cone_inner_deg).max(1e-3);
    millibels_to_gain(outside.clamp(0.0, 1.0) * voice.cone_outside_mb as f32)
}

fn right_ear(vantage: &Vantage, head_yaw_rad: f32) -> Vec3 {
    let front = Vec3::from(vantage.front).normalize_or_zero();
    let right = Vec3::from(vantage.up).cross(front).normalize_or_zero();
    let (sin, cos) = head_yaw_rad.sin_cos();
    right * cos - front * sin
}
