//! Sixteen band-pass filters, from 55 Hz to 9 kHz, that turn a hop into energies.
//!
//! Each is two like resonators in a row, `y = gain · (x - x₂) + first · y₁ + second · y₂`. All bands have the same
//! zeros, so those are applied once, and the gains are applied to the energies. That leaves the poles.

use std::f32::consts::TAU;

use fearless_simd::prelude::*;

use super::hop::{HOP_SAMPLES, Hop, RATE_HZ};
use super::lanes::{LANES, Lanes};

pub const CENTRES_HZ: [f32; LANES] =
    [55., 110., 190., 300., 440., 620., 850., 1150., 1520., 2000., 2600., 3350., 4300., 5500., 7000., 9000.];

/// Fed to each filter in place of nothing, so that it never rings down into denormals.
const TRICKLE: f32 = 1e-14;

/// The mean square of each band over a hop.
#[derive(Clone, Copy, Default)]
pub struct Energies {
    pub mid: Lanes,
    pub side: Lanes,
    /// The mean of mid times side: positive where the right is louder.
    pub lean: Lanes,
}

#[derive(Default)]
struct Channel {
    /// The end of the last hop, once there has been one.
    input: Option<[f32; 4]>,
    /// The last two outputs, newest first, of each of the two resonators.
    outputs: [Lanes; 4],
}

#[derive(Default)]
pub struct Bands {
    first: Lanes,
    second: Lanes,
    /// From a sum of squares to a mean, with both resonators' gains.
    scale: Lanes,
    mid: Channel,
    side: Channel,
}

impl Bands {
    pub fn new() -> Self {
        let mut bands = Self::default();
        for (band, [gain, first, second]) in CENTRES_HZ.map(resonator).into_iter().enumerate() {
            (bands.first.0[band], bands.second.0[band]) = (first, second);
            bands.scale.0[band] = gain.powi(4) / HOP_SAMPLES as f32;
        }
        bands
    }

    #[inline(always)]
    pub fn measure<S: Simd>(&mut self, simd: S, hop: &Hop) -> Energies {
        let (mid_drive, side_drive) = (self.mid.drive(&hop.mid), self.side.drive(&hop.side));
        let mut energies = Energies::default();
        // One register's worth of bands at a time, so that the filters' state stays in registers.
        for band in (0..LANES).step_by(S::f32s::LEN) {
            let poles = [self.first.part(simd, band), self.second.part(simd, band)];
            let (mut mid, mut side) = (self.mid.load(simd, band), self.side.load(simd, band));
            let [mut mids, mut sides, mut leans] = [S::f32s::splat(simd, 0.0); 3];
            for (&mid_drive, &side_drive) in mid_drive.iter().zip(&side_drive) {
                (mid, side) = (ring(simd, poles, mid, mid_drive), ring(simd, poles, side, side_drive));
                let (m, s) = (mid[2], side[2]);
                (mids, sides, leans) = (m.mul_add(m, mids), s.mul_add(s, sides), m.mul_add(s, leans));
            }
            self.mid.store::<S>(band, mid);
            self.side.store::<S>(band, side);
            let scale = self.scale.part(simd, band);
            for (energy, sum) in
                [(&mut energies.mid, mids), (&mut energies.side, sides), (&mut energies.lean, leans)]
            {
                energy.set_part::<S>(band, sum.mul_add(scale, TRICKLE * TRICKLE));
            }
        }
        energies
    }
}

/// A band's `gain`, `first` and `second`.
pub fn resonator(centre_hz: f32) -> [f32; 3] {
    let width_hz = 50.0 + 0.38 * centre_hz;
    let alpha = (TAU / 2.0 * width_hz / RATE_HZ).tan();
    [alpha, 2.0 * (TAU * centre_hz / RATE_HZ).cos(), alpha - 1.0]
        .map(|coefficient| coefficient / (1.0 + alpha))
}

#[inline(always)]
fn ring<S: Simd>(
    simd: S,
    [first, second]: [S::f32s; 2],
    [a, b, c, d]: [S::f32s; 4],
    drive: f32,
) -> [S::f32s; 4] {
    let once = first.mul_add(a, second.mul_add(b, S::f32s::splat(simd, drive)));
    [once, a, first.mul_add(c, second.mul_add(d, once)), c]
}

impl Channel {
    /// A hop after both resonators' zeros.
    #[inline(always)]
    fn drive(&mut self, samples: &[f32; HOP_SAMPLES]) -> [f32; HOP_SAMPLES] {
        let mut input = [0.0; 4 + HOP_SAMPLES];
        // A stream that begins with an offset does not begin with a thump.
        input[..4].copy_from_slice(&self.input.unwrap_or([samples[0]; 4]));
        input[4..].copy_from_slice(samples);
        self.input = samples.last_chunk().copied();
        let mut drive = [0.0; HOP_SAMPLES];
        for (drive, [before, _, middle, _, now]) in drive.iter_mut().zip(input.array_windows()) {
            *drive = (now - middle) - (middle - before) + TRICKLE;
        }
        drive
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, band: usize) -> [S::f32s; 4] {
        let [a, b, c, d] = &self.outputs;
        [a.part(simd, band), b.part(simd, band), c.part(simd, band), d.part(simd, band)]
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, band: usize, outputs: [S::f32s; 4]) {
        for (lanes, output) in self.outputs.iter_mut().zip(outputs) {
            lanes.set_part::<S>(band, output);
        }
    }
}
