//! Follows each positional voice's peak level, and pools the voices by what they are doing.
//!
//! The network sees only the pools, so it costs the same for one voice as for hundreds.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::hop::LOUDEST;
use super::lanes::{FAINT, LANES, Lanes};
use crate::detect::{MAX_BLOCK_FRAMES, VoiceTap, VoiceTrace};

/// Lanes of the pooled energies.
pub mod pool {
    /// Every voice.
    pub const ALL: usize = 0;
    /// What voices have above their own recent peaks.
    pub const RISE: usize = 1;
    /// Voices that jump in this hop.
    pub const JUMP: usize = 2;
    /// Voices that jumped in the last 12 ms.
    pub const NEW: usize = 3;
    /// Voices that jumped in the last 48 ms, and since the last pulse.
    pub const UNFELT: usize = 4;
    /// Voices on the listener.
    pub const OWN: usize = 5;
    /// Their part of [`RISE`].
    pub const OWN_RISE: usize = 6;
    /// Voices that started from silence in the last 48 ms.
    pub const STARTED: usize = 7;
    pub const COUNT: usize = 8;
}

/// What a voice's recent peak keeps of its energy each hop: it falls 0.35 dB.
const PEAK_KEPT: f32 = 0.92;
const RISE_RATIO: f32 = 1.3;
const JUMP_RATIO: f32 = 5.0;
const START_RATIO: f32 = 300.0;
const NEW_HOPS: f32 = 6.0;
const RECENT_HOPS: f32 = 24.0;

/// A voice that has been silent this long has nothing left to remember.
const FORGOTTEN_HOPS: u32 = 256;

/// Sixteen voices, one a lane.
#[derive(Clone, Default)]
struct Group {
    recent_peak: Lanes,
    /// Hops left for which each voice counts as having jumped, or started.
    jumped: Lanes,
    started: Lanes,
    own: Lanes,
    awake_hops: u32,
    /// For [`VoiceTrace`].
    loudest: Lanes,
    jumps: Lanes,
}

pub struct Voices {
    groups: Box<[Group]>,
    /// The peak sample of each voice in each hop that the present block touches, a row a hop.
    peaks: Box<[Lanes]>,
    rows: usize,
    row: usize,
    hops_since_pulse: f32,
}

impl Voices {
    pub fn new(max_voices: usize, hop_frames: usize) -> Self {
        let groups = max_voices.div_ceil(LANES);
        let rows = (MAX_BLOCK_FRAMES / hop_frames + 2).next_power_of_two();
        Self {
            groups: vec![Group::default(); groups].into(),
            peaks: vec![Lanes::default(); groups * rows].into(),
            rows,
            row: 0,
            hops_since_pulse: RECENT_HOPS,
        }
    }

    pub fn restart(&mut self, slot: usize) {
        if let Some(group) = self.groups.get_mut(slot / LANES) {
            for lanes in [&mut group.recent_peak, &mut group.jumped, &mut group.loudest, &mut group.jumps] {
                lanes.0[slot % LANES] = 0.0;
            }
        }
    }

    pub fn trace(&self, slot: usize) -> VoiceTrace {
        let (group, lane) = (self.groups.get(slot / LANES), slot % LANES);
        let (loudest, jumps) = group.map_or((0.0, 0.0), |group| (group.loudest.0[lane], group.jumps.0[lane]));
        VoiceTrace { slot, loudest, rises: jumps as u32 }
    }

    /// Voices that jumped before now have been felt.
    pub fn note_pulse(&mut self) {
        self.hops_since_pulse = 0.0;
    }

    /// Takes a block, of which the first `missing_frames` complete the present hop.
    #[inline(always)]
    pub fn hear<S: Simd>(&mut self, simd: S, tap: VoiceTap<'_>, missing_frames: usize, hop_frames: usize) {
        let (index, lane) = (tap.slot / LANES, tap.slot % LANES);
        let Some(group) = self.groups.get_mut(index) else { return };
        group.own.0[lane] = f32::from(tap.own);
        group.awake_hops = FORGOTTEN_HOPS + self.rows as u32;

        let peaks = &mut self.peaks[index * self.rows..][..self.rows];
        let (mut rest, mut row, mut length) = (tap.samples, self.row, missing_frames);
        while !rest.is_empty() {
            let part;
            (part, rest) = rest.split_at(length.min(rest.len()));
            let peak = &mut peaks[row & (self.rows - 1)].0[lane];
            *peak = peak.max(peak_of(simd, part));
            (row, length) = (row + 1, hop_frames);
        }
    }

    /// Ends the present hop, and returns the energy of each [`pool`].
    #[inline(always)]
    pub fn pool<S: Simd>(&mut self, simd: S) -> Lanes {
        let row = self.row;
        self.row = (row + 1) & (self.rows - 1);
        self.hops_since_pulse = (self.hops_since_pulse + 1.0).min(RECENT_HOPS);

        let zero = f32x16::splat(simd, 0.0);
        let recent = f32x16::splat(simd, RECENT_HOPS);
        let mut pools = [zero; pool::COUNT];
        let mut any_awake = false;
        for (index, group) in self.groups.iter_mut().enumerate() {
            if group.awake_hops == 0 {
                continue;
            }
            (group.awake_hops, any_awake) = (group.awake_hops - 1, true);
            let peak = std::mem::take(&mut self.peaks[index * self.rows + row]).load(simd);
            let peak = (peak.simd_gt(FAINT) & peak.simd_lt(LOUDEST)).select(peak, zero);
            let energy = peak * peak;

            let before = group.recent_peak.load(simd).max(FAINT);
            let rise = (energy - before * RISE_RATIO).max(zero);
            let jumps = energy.simd_gt(before * JUMP_RATIO);
            let jumped = jumps.select(recent, (group.jumped.load(simd) - 1.0).max(zero));
            let starts = energy.simd_gt(before * START_RATIO);
            let started = starts.select(recent, (group.started.load(simd) - 1.0).max(zero));
            // An attack that lasts several hops is one jump.
            let (count, settled) =
                (group.jumps.load(simd), group.jumped.load(simd).simd_lt(RECENT_HOPS - NEW_HOPS));
            group.jumps = Lanes::of((jumps & settled).select(count + 1.0, count));
            group.loudest = Lanes::of(group.loudest.load(simd).max(peak));
            group.recent_peak = Lanes::of(energy.max(before * PEAK_KEPT));
            (group.jumped, group.started) = (Lanes::of(jumped), Lanes::of(started));

            let own = group.own.load(simd);
            pools[pool::ALL] += energy;
            pools[pool::RISE] += rise;
            pools[pool::JUMP] += jumps.select(energy, zero);
            pools[pool::NEW] += jumped.simd_gt(RECENT_HOPS - NEW_HOPS).select(energy, zero);
            pools[pool::UNFELT] += jumped.simd_gt(RECENT_HOPS - self.hops_since_pulse).select(energy, zero);
            pools[pool::OWN] += energy * own;
            pools[pool::OWN_RISE] += rise * own;
            pools[pool::STARTED] += started.simd_gt(zero).select(energy, zero);
        }
        let mut pooled = Lanes::default();
        if any_awake {
            for (sum, pool) in pooled.0.iter_mut().zip(pools) {
                *sum = pool.reduce_sum();
            }
        }
        pooled
    }
}

/// A peak, unlike a sum, comes out the same wherever a block is cut.
#[inline(always)]
pub fn peak_of<S: Simd>(simd: S, samples: &[f32]) -> f32 {
    let Some(last) = samples.last_chunk::<LANES>() else {
        return samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak));
    };
    let mut peak = f32x16::load_array_ref(simd, last).abs();
    for chunk in samples.as_chunks::<LANES>().0 {
        peak = peak.max(f32x16::load_array_ref(simd, chunk).abs());
    }
    peak.reduce_max()
}
