//! Picks the hops that are worth the network's time: about one in six during play, and none in silence.

use super::hearing::{Hearing, INAUDIBLE, novelty};
use super::repeats::{Repeats, matches};
use super::templates::STAGES;
use super::voices::pool;

/// The novelty that counts as an onset while a shot may be on its way, and at other times.
const FIRING_NOVELTY: f32 = 0.08;
const IDLE_NOVELTY: f32 = 0.6;

/// A voice's rise counts from this share of the mix's energy.
const VOICE_SHARE: f32 = 0.05;

/// At each stage, a fit to an earlier shot that chance seldom gives.
const LIKELY_FITS: [f32; STAGES] = [0.42, 0.25, 0.17];

/// A sound that is all bass moves few bands, so a jump of the whole energy over its recent peak counts too.
const ENERGY_JUMP: f32 = 2.5;
const PEAK_KEPT: f32 = 0.97;

/// Some sounds take time to show what they are, so an onset is looked at again: often at first, then seldom.
const CLOSE_WATCH_HOPS: u32 = 23;
const WATCH_HOPS: u32 = 50;
const HOPS_BETWEEN_CLOSE_LOOKS: u32 = 4;
const HOPS_BETWEEN_LOOKS: u32 = 13;

pub struct Gate {
    peak_energy: f32,
    hops_since_onset: u32,
    hops_since_look: u32,
}

impl Gate {
    pub fn new() -> Self {
        Self { peak_energy: 0.0, hops_since_onset: WATCH_HOPS, hops_since_look: 0 }
    }

    #[inline(always)]
    pub fn opens(&mut self, hearing: &Hearing, repeats: &Repeats, firing: bool) -> bool {
        let (now, pools) = (&hearing.novelty.at(0).0, &hearing.pools.at(0).0);
        self.peak_energy =
            hearing.novelty.at(4).0[novelty::ENERGY].max(self.peak_energy * PEAK_KEPT).max(INAUDIBLE);
        let (voice_rise, least_novelty) =
            if firing { (pools[pool::RISE], FIRING_NOVELTY) } else { (pools[pool::JUMP], IDLE_NOVELTY) };
        let fits = &repeats.matches.at(0).0[matches::BEST..];
        let onset = now[novelty::OVER_PEAK] > least_novelty
            || now[novelty::ENERGY] > ENERGY_JUMP * self.peak_energy
            || voice_rise > VOICE_SHARE * now[novelty::ENERGY] + INAUDIBLE
            || pools[pool::OWN_RISE] > INAUDIBLE
            || fits.iter().zip(LIKELY_FITS).any(|(&fit, likely)| fit > likely);

        self.hops_since_onset = if onset { 0 } else { self.hops_since_onset.saturating_add(1) };
        self.hops_since_look = self.hops_since_look.saturating_add(1);
        let watching_closely = self.hops_since_onset < CLOSE_WATCH_HOPS || (firing && !hearing.is_silent());
        let opens = onset
            || (watching_closely && self.hops_since_look >= HOPS_BETWEEN_CLOSE_LOOKS)
            || (self.hops_since_onset < WATCH_HOPS && self.hops_since_look >= HOPS_BETWEEN_LOOKS);
        if opens {
            self.hops_since_look = 0;
        }
        opens
    }
}
