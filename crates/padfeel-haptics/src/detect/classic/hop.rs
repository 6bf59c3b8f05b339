//! The grid on which the classic detectors step: about 750 hops a second, wherever blocks are cut.

/// Every hop is a whole number of these many frames, which is what lets its sums be vector code.
pub(super) const HOP_UNIT: usize = 8;
const HOPS_PER_SECOND: f32 = 750.0;
/// No real signal stands this far above full scale.
const IMPLAUSIBLE: f32 = 64.0;

/// Converts times to hops.
#[derive(Clone, Copy, Debug)]
pub(super) struct Clock {
    pub hop_frames: usize,
    hop_s: f32,
}

impl Clock {
    pub fn new(sample_rate_hz: u32) -> Self {
        let units = (sample_rate_hz as f32 / HOPS_PER_SECOND / HOP_UNIT as f32).round().max(1.0);
        let hop_frames = units as usize * HOP_UNIT;
        Self { hop_frames, hop_s: hop_frames as f32 / sample_rate_hz as f32 }
    }

    /// The coefficient of a one-pole filter with this time constant.
    pub fn pole(self, seconds: f32) -> f32 {
        -(-self.hop_s / seconds).exp_m1()
    }

    pub fn hops(self, seconds: f32) -> u32 {
        ((seconds / self.hop_s).round() as u32).max(1)
    }
}

/// The sums of `measure` over the even and over the odd samples: the left and the right of a stereo mix.
#[inline(always)]
pub(super) fn sums(samples: &[f32], measure: impl Fn(f32) -> f32) -> [f32; 2] {
    let (units, rest) = samples.as_chunks::<HOP_UNIT>();
    let mut lanes = [0.0; HOP_UNIT];
    for unit in units {
        lanes = std::array::from_fn(|lane| lanes[lane] + measure(unit[lane]));
    }
    let quarter: [f32; 4] = std::array::from_fn(|lane| lanes[lane] + lanes[lane + 4]);
    let mut sums = [quarter[0] + quarter[2], quarter[1] + quarter[3]];
    for (index, &sample) in rest.iter().enumerate() {
        sums = if index % 2 == 0 {
            [sums[0] + measure(sample), sums[1]]
        } else {
            [sums[0], sums[1] + measure(sample)]
        };
    }
    sums
}

/// `value`, or `instead` where the audio was not a number or out of all range.
#[inline]
pub(super) fn plausible(value: f32, instead: f32) -> f32 {
    if value.abs() < IMPLAUSIBLE { value } else { instead }
}

/// Zero for a value far below hearing, which would otherwise decay into slow denormal numbers.
#[inline]
pub(super) fn settle(value: f32) -> f32 {
    if value.abs() < 1e-9 { 0.0 } else { value }
}
