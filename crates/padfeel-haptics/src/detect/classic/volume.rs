//! Estimates how far the game's volume is turned down, so that thresholds can follow it.

use super::hop::Clock;

/// The mix is judged in slices this long, and a bed is a run of slices of much the same level.
const SLICE_S: f32 = 0.025;
const BED_SLICES: u32 = 16;
/// How far a bed's quietest slice may lie below its mean. Separate shots fall much further.
const BED_DIP: f32 = 0.2;
/// Below this a slice is silence, which says nothing about the volume.
const SILENCE: f32 = 3e-5;
/// About 0.2 dB a second.
const FADE_PER_SLICE: f32 = 0.9994;
/// At full volume, the level of the loudest slice and of the loudest bed.
const FULL_PEAK: f32 = 0.5;
const FULL_BED: f32 = 0.25;
/// -40 dB.
const LOWEST: f32 = 0.01;

/// Sounds that come alone could be quiet because they are far away. So the volume counts as full until there
/// is a bed, such as music or speech. From then on it follows the loudest sounds of the last minute or so.
#[derive(Debug)]
pub(super) struct Volume {
    slice_hops: u32,
    hops: u32,
    slice_sum: f32,
    slices: u32,
    bed_sum: f32,
    bed_least: f32,
    heard_bed: bool,
    estimate: f32,
}

impl Volume {
    pub fn new(clock: Clock) -> Self {
        Self {
            slice_hops: clock.hops(SLICE_S),
            hops: 0,
            slice_sum: 0.0,
            slices: 0,
            bed_sum: 0.0,
            bed_least: f32::INFINITY,
            heard_bed: false,
            estimate: 0.0,
        }
    }

    /// From [`LOWEST`] to 1.
    pub fn get(&self) -> f32 {
        if self.heard_bed { self.estimate.max(LOWEST) } else { 1.0 }
    }

    /// Takes one hop's mean magnitude.
    pub fn step(&mut self, level: f32) {
        self.slice_sum += level;
        self.hops += 1;
        if self.hops == self.slice_hops {
            self.end_slice(self.slice_sum / self.hops as f32);
            (self.hops, self.slice_sum) = (0, 0.0);
        }
    }

    fn end_slice(&mut self, level: f32) {
        if level > SILENCE {
            self.estimate = (self.estimate * FADE_PER_SLICE).max(level / FULL_PEAK).min(1.0);
        }
        (self.slices, self.bed_sum, self.bed_least) =
            (self.slices + 1, self.bed_sum + level, self.bed_least.min(level));
        if self.slices == BED_SLICES {
            let bed = self.bed_sum / BED_SLICES as f32;
            if self.bed_least > SILENCE.max(BED_DIP * bed) {
                (self.heard_bed, self.estimate) = (true, self.estimate.max(bed / FULL_BED).min(1.0));
            }
            (self.slices, self.bed_sum, self.bed_least) = (0, 0.0, f32::INFINITY);
        }
    }
}
