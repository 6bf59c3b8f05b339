//! The last 128 ms of sixteen energies.

use std::ops::Range;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::lanes::Lanes;

pub const HISTORY_HOPS: usize = 64;

/// Ages count hops: 0 is the newest.
pub struct History {
    ring: [Lanes; HISTORY_HOPS],
    newest: usize,
}

impl History {
    pub fn new() -> Self {
        Self { ring: [Lanes::default(); HISTORY_HOPS], newest: 0 }
    }

    #[inline(always)]
    pub fn push(&mut self, energies: Lanes) {
        self.newest = (self.newest + HISTORY_HOPS - 1) % HISTORY_HOPS;
        self.ring[self.newest] = energies;
    }

    #[inline(always)]
    pub fn at(&self, age: usize) -> &Lanes {
        &self.ring[(self.newest + age) % HISTORY_HOPS]
    }

    #[inline(always)]
    pub fn mean<S: Simd>(&self, simd: S, ages: Range<usize>) -> f32x16<S> {
        let share = 1.0 / ages.len() as f32;
        let mut sum = f32x16::splat(simd, 0.0);
        for age in ages {
            sum += self.at(age).load(simd);
        }
        sum * share
    }

    #[inline(always)]
    pub fn peak<S: Simd>(&self, simd: S, ages: Range<usize>) -> f32x16<S> {
        let mut peak = f32x16::splat(simd, 0.0);
        for age in ages {
            peak = peak.max(self.at(age).load(simd));
        }
        peak
    }
}
