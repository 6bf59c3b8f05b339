//! How far a game moves its menu cursor for a mouse movement.

use glam::{Mat2, Vec2};
use serde::Deserialize;

/// `d` counts in one frame move the cursor `gain·d` pixels, plus `acceleration·d²` once `d` passes `linear_up_to`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Curve {
    /// Pixels per count.
    pub gain: f32,
    /// Pixels per count squared.
    pub acceleration: f32,
    /// The most counts that are not accelerated.
    pub linear_up_to: u16,
}

impl Default for Curve {
    fn default() -> Self {
        Self { gain: 1.0, acceleration: 0.0, linear_up_to: 0 }
    }
}

impl Curve {
    /// The pixels that `counts` move the cursor.
    pub fn pixels(&self, counts: u16) -> f32 {
        self.terms(counts).dot(Vec2::new(self.gain, self.acceleration))
    }

    /// The counts, at most `limit`, that come nearest to moving the cursor `pixels`.
    pub fn counts(&self, pixels: f32, limit: u16) -> u16 {
        let beyond = (1..=limit).find(|&counts| self.pixels(counts) >= pixels).unwrap_or(limit);
        let short = beyond.saturating_sub(1);
        if pixels - self.pixels(short) <= self.pixels(beyond) - pixels { short } else { beyond }
    }

    /// The curve that fits measured pairs of counts and pixels with the least relative error.
    pub fn fit(samples: &[(u16, f32)]) -> Option<Self> {
        let misfit = |curve: &Self| -> f32 {
            samples
                .iter()
                .map(|&(counts, pixels)| ((curve.pixels(counts) - pixels) / pixels.max(4.0)).powi(2))
                .sum()
        };
        let thresholds = [0].into_iter().chain(samples.iter().map(|sample| sample.0));
        thresholds
            .filter_map(|linear_up_to| Self::fit_above(samples, linear_up_to))
            .min_by(|a, b| misfit(a).total_cmp(&misfit(b)))
    }

    fn fit_above(samples: &[(u16, f32)], linear_up_to: u16) -> Option<Self> {
        let shape = Self { linear_up_to, ..Self::default() };
        // The small diagonal keeps the equations solvable when no sample is accelerated.
        let (mut normal, mut target) = (Mat2::from_diagonal(Vec2::splat(1e-4)), Vec2::ZERO);
        for &(counts, pixels) in samples {
            let scale = pixels.max(4.0);
            let terms = shape.terms(counts) / scale;
            normal += outer(terms, terms);
            target += terms * pixels / scale;
        }
        let Vec2 { x: gain, y: acceleration } = normal.inverse() * target;
        (gain > 0.01).then_some(Self { gain, acceleration: acceleration.max(0.0), linear_up_to })
    }

    fn terms(&self, counts: u16) -> Vec2 {
        let linear = f32::from(counts);
        Vec2::new(linear, if counts > self.linear_up_to { linear * linear } else { 0.0 })
    }
}

/// A profile's curve, corrected by what the cursor really does: a Kalman filter on gain and acceleration.
#[derive(Clone, Debug)]
pub(super) struct LearntCurve {
    pub curve: Curve,
    /// Whether any movement has been seen yet.
    pub tried: bool,
    first_doubt: Mat2,
    doubt: Mat2,
}

impl LearntCurve {
    pub fn new(curve: Curve) -> Self {
        // A sensitivity slider scales both terms together; each may also be off alone.
        let together = Vec2::new(curve.gain, curve.acceleration) * 0.15;
        let alone = Vec2::new(curve.gain * 0.1, curve.acceleration * 0.25 + 0.001);
        let doubt = outer(together, together) + Mat2::from_diagonal(alone * alone);
        Self { curve, tried: false, first_doubt: doubt, doubt }
    }

    pub fn observe(&mut self, counts: u16, pixels: f32) {
        let expected = self.curve.pixels(counts);
        // Further off than this, something else moved the cursor.
        if counts == 0 || !(0.2..=5.0).contains(&(pixels / expected)) {
            return;
        }
        let terms = self.curve.terms(counts);
        let surprise = pixels - expected;
        let noise = (0.5 + 0.01 * pixels).powi(2);
        let variance = |doubt: Mat2| terms.dot(doubt * terms) + noise;
        if surprise * surprise > 9.0 * variance(self.doubt) {
            self.doubt = self.first_doubt;
        }
        let correction = self.doubt * terms / variance(self.doubt);
        self.curve.gain = (self.curve.gain + correction.x * surprise).max(self.curve.gain / 4.0);
        self.curve.acceleration = (self.curve.acceleration + correction.y * surprise).max(0.0);
        self.doubt -= outer(correction, self.doubt * terms);
        self.tried = true;
    }
}

fn outer(column: Vec2, row: Vec2) -> Mat2 {
    Mat2::from_cols(column * row.x, column * row.y)
}

#[cfg(test)]
mod tests {
    use super::*;

    const STAIR: [u16; 11] = [1, 2, 3, 4, 5, 6, 8, 16, 32, 64, 96];

    #[test]
    fn counts_invert_pixels() {
        let curve = Curve { gain: 1.0, acceleration: 0.047, linear_up_to: 5 };
        for counts in 0..=75 {
            assert_eq!(curve.counts(curve.pixels(counts), 75), counts);
        }
        assert_eq!(curve.counts(10_000.0, 75), 75);
    }

    #[test]
    fn a_fit_recovers_the_curve_from_whole_pixels() {
        for (gain, acceleration, linear_up_to) in [(1.0, 0.047, 5), (2.0, 0.0, 0), (1.0, 0.02, 16)] {
            let real = Curve { gain, acceleration, linear_up_to };
            let fitted = Curve::fit(&STAIR.map(|counts| (counts, real.pixels(counts).round()))).unwrap();
            for counts in STAIR {
                let error = (fitted.pixels(counts) - real.pixels(counts)).abs();
                assert!(error <= 0.5 + 0.02 * real.pixels(counts), "{real:?} came out as {fitted:?}");
            }
        }
    }

    #[test]
    fn a_cursor_that_never_moves_has_no_curve() {
        assert_eq!(Curve::fit(&STAIR.map(|counts| (counts, 0.0))), None);
        assert_eq!(Curve::fit(&[]), None);
    }
}
