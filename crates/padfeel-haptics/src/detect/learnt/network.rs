//! A four-layer perceptron, and a screen that spares it most of the looks.
//!
//! The screen is a small perceptron of its own on top of the first run of the first layer. It has learnt when the
//! whole network would find nothing to feel.
//!
//! The arithmetic is 16-bit fixed point, which every instruction set multiplies two pairs at a time. Weights are
//! little-endian, read where they lie. A layer is cut into runs of 32 outputs. A run is a row of biases, each in two
//! halves, and then a row for each pair of inputs, with each output's two weights side by side.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i16x32, i32x16, u8x64};

use super::features::FEATURES;
use super::lanes::LANES;

pub const RUN: usize = 2 * LANES;

/// How many numbers go into the first layer and come out of each.
pub const WIDTHS: [usize; 5] = [FEATURES, 160, 128, 64, RUN];

/// The inputs and outputs of the network's layers and then of the screen's, as they are stored.
pub const LAYERS: [(usize, usize); 6] = [
    (WIDTHS[0], WIDTHS[1]),
    (WIDTHS[1], WIDTHS[2]),
    (WIDTHS[2], WIDTHS[3]),
    (WIDTHS[3], WIDTHS[4]),
    (RUN, RUN),
    (RUN, RUN),
];

/// The size of a set of weights.
pub const WEIGHT_BYTES: usize = first_row(LAYERS.len()) * size_of::<Row>();

/// The binary places of the numbers that pass between layers, and of the weights.
pub const VALUE_BITS: u32 = 8;
pub const WEIGHT_BITS: u32 = 12;

type Row = [[u8; 64]; 2];
/// A run of values, two to a word.
type Pairs = [i32; LANES];

const fn first_row(layer: usize) -> usize {
    let Some(before) = layer.checked_sub(1) else { return 0 };
    first_row(before) + (LAYERS[before].0 / 2 + 1) * (LAYERS[before].1 / RUN)
}

/// A network's weights, on cache-line boundaries.
#[repr(align(64))]
pub struct Weights(pub [u8; WEIGHT_BYTES]);

/// A look at some features, as far as the screen needs it.
pub struct Screened<'w> {
    weights: &'w Weights,
    inputs: [Pairs; FEATURES.div_ceil(RUN)],
    input_pairs: usize,
    first_run: Pairs,
    /// The log-odds that the whole network would find something to feel.
    pub promise: f32,
}

impl Weights {
    /// Reads the first `count` features, an even number. The rest count as zero.
    #[inline(always)]
    pub(super) fn screen<S: Simd>(
        &self,
        simd: S,
        features: &[[f32; RUN]; FEATURES.div_ceil(RUN)],
        count: usize,
    ) -> Screened<'_> {
        let mut inputs = [[0; LANES]; _];
        for (pairs, run) in inputs.iter_mut().zip(features) {
            *pairs = paired([fixed(simd, &run[..LANES]), fixed(simd, &run[LANES..])]);
        }
        let first_run = rectified(self.sums(simd, 0, 0, &inputs.as_flattened()[..count / 2]));
        let hidden = rectified(self.sums(simd, 4, 0, &first_run));
        let promise = unfixed(self.sums(simd, 5, 0, &hidden)[0])[0];
        Screened { weights: self, inputs, input_pairs: count / 2, first_run, promise }
    }

    #[inline(always)]
    fn sums<S: Simd>(&self, simd: S, layer: usize, run: usize, inputs: &[i32]) -> [i32x16<S>; 2] {
        const ONES: i32 = 0x0001_0001 << VALUE_BITS;
        let rows: &[Row] = self.0.as_chunks().0.as_chunks().0;
        let rows = &rows[first_row(layer) + run * (LAYERS[layer].0 / 2 + 1)..];
        let mut sums = products(simd, &rows[0], ONES);
        for (row, &pair) in rows[1..].iter().zip(inputs) {
            let [low, high] = products(simd, row, pair);
            sums = [sums[0] + low, sums[1] + high];
        }
        sums
    }

    #[inline(always)]
    fn hidden<S: Simd, const RUNS: usize>(&self, simd: S, layer: usize, inputs: &[Pairs]) -> [Pairs; RUNS] {
        let mut outputs = [[0; LANES]; RUNS];
        for (run, output) in outputs.iter_mut().enumerate() {
            *output = rectified(self.sums(simd, layer, run, inputs.as_flattened()));
        }
        outputs
    }
}

impl Screened<'_> {
    /// The first outputs of the whole network.
    #[inline(always)]
    pub fn finish<S: Simd>(&self, simd: S) -> [f32; LANES] {
        let (weights, inputs) = (self.weights, &self.inputs.as_flattened()[..self.input_pairs]);
        let mut first = [self.first_run; WIDTHS[1] / RUN];
        for (run, output) in first.iter_mut().enumerate().skip(1) {
            *output = rectified(weights.sums(simd, 0, run, inputs));
        }
        let second = weights.hidden::<S, { WIDTHS[2] / RUN }>(simd, 1, &first);
        let third = weights.hidden::<S, { WIDTHS[3] / RUN }>(simd, 2, &second);
        unfixed(weights.sums(simd, 3, 0, third.as_flattened())[0])
    }
}

#[inline(always)]
fn products<S: Simd>(simd: S, [low, high]: &Row, pair: i32) -> [i32x16<S>; 2] {
    let pair: i16x32<S> = i32x16::splat(simd, pair).bitcast();
    [
        u8x64::load_array_ref(simd, low).bitcast::<i16x32<S>>().pairwise_dot_product(pair),
        u8x64::load_array_ref(simd, high).bitcast::<i16x32<S>>().pairwise_dot_product(pair),
    ]
}

#[inline(always)]
fn rectified<S: Simd>([low, high]: [i32x16<S>; 2]) -> Pairs {
    const HALF: i32 = 1 << (WEIGHT_BITS - 1);
    paired([((low + HALF) >> WEIGHT_BITS).max(0), ((high + HALF) >> WEIGHT_BITS).max(0)])
}

#[inline(always)]
fn paired<S: Simd>([low, high]: [i32x16<S>; 2]) -> Pairs {
    low.saturating_narrow(high).bitcast::<i32x16<S>>().to_array()
}

#[inline(always)]
fn fixed<S: Simd>(simd: S, values: &[f32]) -> i32x16<S> {
    let values = f32x16::from_slice(simd, values);
    values.mul_add((1 << VALUE_BITS) as f32, f32x16::splat(simd, 0.5).copysign(values)).to_int()
}

#[inline(always)]
fn unfixed<S: Simd>(sums: i32x16<S>) -> [f32; LANES] {
    (sums.to_float::<f32x16<S>>() * (1.0 / (1 << (VALUE_BITS + WEIGHT_BITS)) as f32)).to_array()
}
