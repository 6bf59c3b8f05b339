//! Decides which rises are felt, and how.

use super::hop::Clock;
use super::onset::Onset;
use super::thump::Thump;
use crate::{Pulse, PulseKind};

/// Where a sound starts to be felt and where it is felt in full, on the fast envelope at full game volume.
/// These were measured on Halo, where a full-scale crack reads 0.3 and the player's rifle 0.015.
const WORLD: [f32; 2] = [0.18, 0.30];
const OWN: [f32; 2] = [0.006, 0.02];
const FIRING: [f32; 2] = [0.008, 0.05];

/// A lesser rise over a voice's crest is the same sound crackling on, or a shot over a weapon's firing loop.
const NEW_SOUND: f32 = 2.5;

/// How long after the trigger's release a sound can still be the player's shot.
const FIRE_WINDOW_S: f32 = 0.15;
/// The least time between two pulses, unless the second is stronger by [`OVERRIDING_LEAD`].
const SPACING_S: f32 = 1.0 / 24.0;
const OVERRIDING_LEAD: f32 = 0.3;

/// A rise in one voice, or in the mix.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rise {
    pub onset: Onset,
    pub pan: f32,
    pub own: bool,
}

#[derive(Debug)]
pub(super) struct Judge {
    pub sensitivity: f32,
    pub trigger_held: bool,
    window_hops: u32,
    window_left: u32,
    /// The usual level of rises under fire, which is the level of the player's weapon.
    weapon_level: Option<f32>,
    spacing_hops: u32,
    spacing_left: u32,
    last_intensity: f32,
}

impl Judge {
    pub fn new(clock: Clock, sensitivity: f32) -> Self {
        Self {
            sensitivity,
            trigger_held: false,
            window_hops: clock.hops(FIRE_WINDOW_S),
            window_left: 0,
            weapon_level: None,
            spacing_hops: clock.hops(SPACING_S),
            spacing_left: 0,
            last_intensity: 0.0,
        }
    }

    /// Moves on by one hop.
    pub fn tick(&mut self) {
        self.window_left =
            if self.trigger_held { self.window_hops } else { self.window_left.saturating_sub(1) };
        self.spacing_left = self.spacing_left.saturating_sub(1);
    }

    pub fn firing(&self) -> bool {
        self.window_left > 0
    }

    /// Multiplies the thresholds of all that is not the player's shot: by up to 12 dB either way, or out of reach.
    pub fn world_scale(&self) -> f32 {
        if self.sensitivity > 0.0 { (2.0 - 4.0 * self.sensitivity).exp2() } else { f32::INFINITY }
    }

    pub fn rise(&mut self, Rise { onset, pan, own }: Rise, volume: f32) -> Option<Pulse> {
        let level = onset.level / volume;
        let may_be_firing_loop = own || self.firing() && level >= WORLD[1];
        if !may_be_firing_loop && onset.level < NEW_SOUND * onset.crest {
            return None;
        }
        let (kind, [least, full]) = if own {
            (PulseKind::Shot, OWN)
        } else if self.firing() && level >= FIRING[0] && self.is_weapon(onset.level) {
            (PulseKind::Shot, FIRING)
        } else {
            (PulseKind::Impact, WORLD.map(|threshold| threshold * self.world_scale()))
        };
        let intensity = (0.35 + 0.65 * (level - least) / (full - least)).min(1.0);
        let sharpness = 0.3 + 0.6 * ((onset.level / onset.floor - 2.0) / 8.0).clamp(0.0, 1.0);
        let body_s = if kind == PulseKind::Impact { 0.2 * intensity } else { 0.0 };
        (level >= least).then_some(Pulse { kind, intensity, sharpness, pan, body_s })
    }

    /// Whether a rise under fire is about as loud as the others, unlike a distant one. Learns from it too.
    fn is_weapon(&mut self, level: f32) -> bool {
        let usual = self.weapon_level.unwrap_or(level);
        self.weapon_level = Some(usual * (level / usual).powf(if level > usual { 0.3 } else { 0.15 }));
        level >= 0.4 * usual
    }

    pub fn thump(&self, Thump { excess, envelope }: Thump, pan: f32, volume: f32) -> Pulse {
        let intensity = (3.2 * excess / volume).clamp(0.12, 1.0);
        let sharpness = 0.35 + 0.45 * (excess / envelope).max(0.0);
        // Under fire the bass is the weapon's own, unless there is a great deal of it.
        if self.firing() && intensity < 0.8 {
            Pulse { kind: PulseKind::Shot, intensity, sharpness, pan, body_s: 0.0 }
        } else {
            Pulse { kind: PulseKind::Blast, intensity, sharpness, pan, body_s: 0.15 + 0.35 * intensity }
        }
    }

    /// The spacing that both detectors share.
    pub fn space(&mut self, pulse: Pulse) -> Option<Pulse> {
        if self.spacing_left > 0 && pulse.intensity < self.last_intensity + OVERRIDING_LEAD {
            return None;
        }
        (self.spacing_left, self.last_intensity) = (self.spacing_hops, pulse.intensity);
        Some(pulse)
    }
}
