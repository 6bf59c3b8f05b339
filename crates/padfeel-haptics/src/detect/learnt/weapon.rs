//! What the player's last shot sounded like, and how loud shots and blasts have been.

use fearless_simd::prelude::*;

use super::hearing::Hearing;
use super::lanes::{FAINT, Lanes};
use super::voices::pool;
use crate::PulseKind;

/// A sound is taken down once this much of it has been heard; its attack is the start of that.
const SOUND_HOPS: usize = 14;
const ATTACK_HOPS: usize = 3;
const BACKGROUND_HOPS: usize = 10;

/// A voice's jump is the shot if it has this share of the shot's energy in the mix, which lifts a voice on the listener.
const VOICE_SHARE: f32 = 0.5;
const OWN_VOICE_SHARE: f32 = 0.005;
const PLAIN_AFTER_SHOTS: u32 = 12;

#[derive(Default)]
pub struct Weapon {
    /// What the last shot added to each band, in its attack and after it.
    pub attack: Lanes,
    pub body: Lanes,
    /// The last shot's energy in the mix, and in the voices that jumped.
    pub energy: f32,
    pub voice_energy: f32,
    /// Running geometric means of those, and of blasts' energy; zero until there has been one.
    pub usual_energy: f32,
    pub usual_voice_energy: f32,
    pub usual_blast_energy: f32,
    /// How many shots in a row were each a jump in a voice.
    voiced_shots: u32,
    /// A sound that was felt and is not yet taken down, with its age in hops.
    pending: Option<(PulseKind, usize)>,
}

impl Weapon {
    pub fn note(&mut self, kind: PulseKind, age_hops: usize) {
        self.pending = Some((kind, age_hops));
    }

    /// Whether the last shot was a jump in a voice.
    pub fn is_voiced(&self) -> bool {
        self.voiced_shots > 0
    }

    /// Whether the voices show the shots, so that there is no need to search the mix for them.
    pub fn is_plain_in_voices(&self) -> bool {
        self.voiced_shots >= PLAIN_AFTER_SHOTS
    }

    #[inline(always)]
    pub fn advance<S: Simd>(&mut self, simd: S, hearing: &Hearing) {
        let Some((kind, age)) = &mut self.pending else { return };
        *age += 1;
        let (kind, age) = (*kind, *age);
        if age < SOUND_HOPS {
            return;
        }
        self.pending = None;

        let background = hearing.mid.mean(simd, age + 2..age + 2 + BACKGROUND_HOPS);
        let attack = hearing.mid.mean(simd, age - ATTACK_HOPS..age);
        let body = hearing.mid.mean(simd, age - SOUND_HOPS..age - ATTACK_HOPS);
        let (attack, body) = ((attack - background).max(attack * 0.1), (body - background).max(body * 0.1));
        let energy = attack.max(body).reduce_sum() + FAINT;
        if kind == PulseKind::Blast {
            follow(&mut self.usual_blast_energy, energy);
            return;
        }
        let pools = hearing.pools.peak(simd, age - SOUND_HOPS..age);
        (self.attack, self.body, self.energy) = (Lanes::of(attack), Lanes::of(body), energy);
        self.voice_energy = pools[pool::NEW].max(pools[pool::RISE]) + FAINT;
        let share = if pools[pool::OWN_RISE] > 0.0 { OWN_VOICE_SHARE } else { VOICE_SHARE };
        self.voiced_shots =
            if pools[pool::JUMP] > share * energy { self.voiced_shots.saturating_add(1) } else { 0 };
        follow(&mut self.usual_energy, energy);
        follow(&mut self.usual_voice_energy, self.voice_energy);
    }
}

/// Moves a quarter of the way, in decibels.
fn follow(usual: &mut f32, energy: f32) {
    *usual = if *usual == 0.0 { energy } else { *usual * (energy / *usual).sqrt().sqrt() };
}
