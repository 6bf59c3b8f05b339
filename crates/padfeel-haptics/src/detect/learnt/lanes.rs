//! Sixteen numbers side by side: the shape of every spectrum and level that the detector keeps.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

pub const LANES: usize = 16;

/// An energy far below anything audible. Added to whatever decays, it keeps denormals away.
pub const FAINT: f32 = 1e-13;

/// A vector at rest, on one cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn of<S: Simd>(vector: f32x16<S>) -> Self {
        Self(vector.to_array())
    }

    /// As many lanes from `start` on as one register holds.
    #[inline(always)]
    pub fn part<S: Simd>(&self, simd: S, start: usize) -> S::f32s {
        S::f32s::from_slice(simd, &self.0[start..][..S::f32s::LEN])
    }

    #[inline(always)]
    pub fn set_part<S: Simd>(&mut self, start: usize, part: S::f32s) {
        part.store_slice(&mut self.0[start..][..S::f32s::LEN]);
    }
}

const MANTISSA_STEP: f32 = 1.0 / (1 << 23) as f32;
const EXPONENT_BIAS: f32 = 127.0;

/// The base-2 logarithm, exact at powers of two and straight between them.
#[inline(always)]
pub fn doublings<S: Simd>(ratio: f32x16<S>) -> f32x16<S> {
    ratio.bitcast::<i32x16<S>>().to_float::<f32x16<S>>() * MANTISSA_STEP - EXPONENT_BIAS
}

/// [`doublings`] of one number.
#[inline(always)]
pub fn doublings_of(ratio: f32) -> f32 {
    ratio.to_bits().cast_signed() as f32 * MANTISSA_STEP - EXPONENT_BIAS
}
