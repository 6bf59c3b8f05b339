//! The audio half's view of one voice.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::Simd;

use super::decode::decode;
use super::kernels::{LANES, ONE, accumulate, resample};
use super::own::OwnLatch;
use super::published::UNREAD;
use super::space::Path;
use super::voice::Shared;
use super::{MAX_CHANNELS, Placement, Samples, VOICE_RATES_HZ, Vantage, VoiceParams};
use crate::Listener;
use crate::detect::{MAX_BLOCK_FRAMES, VoiceTap};

/// A change of gain is spread over this many frames, so that it does not click.
const RAMP_FRAMES: usize = 64;

/// What all voices have in common during one block.
#[derive(Debug)]
pub(super) struct Scene {
    pub sample_rate_hz: u32,
    pub vantage: Vantage,
    pub head_yaw_rad: f32,
    /// Whether the two above differ from the last block's.
    pub moved: bool,
    pub own_lift: f32,
    pub firing: bool,
}

/// A left and a right block, aligned for the widest vectors.
#[derive(Debug)]
#[repr(align(64))]
pub(super) struct Planes(pub [[f32; MAX_BLOCK_FRAMES]; 2]);

/// The buffers that each voice passes through in turn, and the mix that they add up in.
#[derive(Debug)]
pub(super) struct Workspace {
    stored: Vec<u64>,
    source: [Vec<f32>; 2],
    rendered: Planes,
    pub mix: Planes,
}

impl Workspace {
    pub fn new(sample_rate_hz: u32) -> Self {
        let source_frames =
            MAX_BLOCK_FRAMES * VOICE_RATES_HZ.end().div_ceil(sample_rate_hz) as usize + 2 * LANES;
        Self {
            stored: vec![0; source_frames * MAX_CHANNELS * size_of::<f32>() / size_of::<u64>()],
            source: [vec![0.0; source_frames], vec![0.0; source_frames]],
            rendered: Planes([[0.0; MAX_BLOCK_FRAMES]; 2]),
            mix: Planes([[0.0; MAX_BLOCK_FRAMES]; 2]),
        }
    }
}

#[derive(Debug)]
pub(super) struct Playing {
    pub shared: Arc<Shared>,
    pub slot: usize,
    params_seen: u32,
    params: VoiceParams,
    path: Path,
    /// In source frames, as 32.32 fixed point.
    position: u64,
    /// Zero until the parameters have been read.
    step: u64,
    latch: OwnLatch,
    /// The whole gain in each ear, if the voice sounded in the last block.
    last_gains: Option<[f32; 2]>,
}

impl Playing {
    pub fn new(shared: Arc<Shared>, slot: usize) -> Self {
        Self {
            shared,
            slot,
            params_seen: UNREAD,
            params: VoiceParams::default(),
            path: Path::default(),
            position: 0,
            step: 0,
            latch: OwnLatch::default(),
            last_gains: None,
        }
    }

    /// Adds `frames` frames to the mix and tells the listener of them. Returns whether the voice plays on.
    #[inline(always)]
    pub fn render<S: Simd>(
        &mut self,
        simd: S,
        scene: &Scene,
        frames: usize,
        workspace: &mut Workspace,
        listener: &mut Listener,
    ) -> bool {
        let state = self.shared.transport.begin_block();
        if state.sought() {
            self.position = u64::from(state.frame()) << 32;
        }
        if state.started() {
            (self.latch, self.last_gains) = (OwnLatch::default(), None);
            listener.restart_voice(self.slot);
        }
        self.update(scene);
        if !state.playing() || self.step == 0 {
            return state.playing();
        }

        let end = (self.shared.samples.frames() as u64) << 32;
        let next = self.position + frames as u64 * self.step;
        let ends = next >= end && !state.looping();
        let live = if ends { end.saturating_sub(self.position).div_ceil(self.step) as usize } else { frames };
        if self.path.gain > 0.0 && live > 0 && self.resample(simd, live, state.looping(), workspace) {
            self.deliver(simd, scene, live..frames, workspace, listener);
        } else {
            self.latch.silence(frames as f32 / scene.sample_rate_hz as f32);
            self.last_gains = None;
        }
        self.position = if next >= end && !ends { next % end } else { next.min(end) };
        self.shared.transport.end_block(state, (!ends).then_some((self.position >> 32) as u32));
        !ends
    }

    #[inline(always)]
    fn update(&mut self, scene: &Scene) {
        let params = self.shared.params.read_newer(&mut self.params_seen);
        if params.is_some() || scene.moved && self.params.placement != Placement::Flat {
            self.apply(params.unwrap_or(self.params), scene);
        }
    }

    fn apply(&mut self, params: VoiceParams, scene: &Scene) {
        self.path = Path::new(&params, &scene.vantage, scene.head_yaw_rad);
        if params.position != self.params.position || params.placement != self.params.placement {
            self.latch.moved(self.path.distance);
        }
        let frequency_hz = if params.frequency_hz > 0.0 {
            f64::from(params.frequency_hz)
                .clamp((*VOICE_RATES_HZ.start()).into(), (*VOICE_RATES_HZ.end()).into())
        } else {
            self.shared.samples.format().sample_rate_hz.into()
        };
        self.step = (frequency_hz / f64::from(scene.sample_rate_hz) * ONE as f64).round() as u64;
        self.params = params;
    }

    /// Renders the next `frames` frames into the workspace, unless they are silent.
    #[inline(always)]
    fn resample<S: Simd>(&self, simd: S, frames: usize, looping: bool, workspace: &mut Workspace) -> bool {
        let samples = &self.shared.samples;
        let (first, fraction) = ((self.position >> 32) as usize, self.position as u32);
        // At the output's own rate, the stored frames are the rendered ones.
        let in_step = self.step == ONE && fraction == 0;
        let (before, after) = if in_step { (0, 0) } else { (1, 2) };
        let spanned = ((u64::from(fraction) + (frames as u64 - 1) * self.step) >> 32) as usize + 1;
        let count = before + spanned + after;
        let runs = Runs::new(samples, first as isize - before as isize, count, looping);
        samples.prefetch(first + count..first + 2 * count);
        if runs.clone().all(|run| samples.is_silent(run)) {
            return false;
        }
        let [left, right] = if in_step {
            workspace.rendered.0.each_mut().map(|plane| &mut plane[..])
        } else {
            workspace.source.each_mut().map(|plane| &mut plane[..])
        };
        let mut filled = 0;
        for run in runs {
            let bytes = samples.fetch(run.clone(), &mut workspace.stored);
            decode(samples, bytes, self.path.gain, &mut left[filled..], &mut right[filled..]);
            filled += run.len();
        }
        if !in_step {
            let planes = workspace.source.iter().zip(&mut workspace.rendered.0);
            for (source, out) in planes.take(samples.format().channels) {
                resample(simd, source, fraction, self.step, &mut out[..frames.next_multiple_of(LANES)]);
            }
        }
        true
    }

    /// Pans what was rendered into the mix, and hands it to the listener. `over` is the part after the sound's end.
    #[inline(always)]
    fn deliver<S: Simd>(
        &mut self,
        simd: S,
        scene: &Scene,
        over: Range<usize>,
        workspace: &mut Workspace,
        listener: &mut Listener,
    ) {
        let (frames, stereo) = (over.end, self.shared.samples.format().channels > 1);
        if !over.is_empty() {
            workspace.rendered.0.iter_mut().for_each(|plane| plane[over.clone()].fill(0.0));
        }
        self.latch.sound(self.params.placement, self.path.distance, scene.firing);
        let lift = if self.latch.own { scene.own_lift } else { 1.0 };
        let gains = [self.path.ears[0] * lift * self.path.gain, self.path.ears[1] * lift * self.path.gain];
        let last_gains = self.last_gains.replace(gains).unwrap_or(gains);
        for (ear, mix) in workspace.mix.0.iter_mut().enumerate() {
            let samples = &workspace.rendered.0[if stereo { ear } else { 0 }];
            accumulate(simd, &samples[..frames.next_multiple_of(LANES)], self.path.ears[ear] * lift, mix);
            if last_gains[ear] != gains[ear] {
                let excess = (last_gains[ear] - gains[ear]) / self.path.gain;
                add_fading(&samples[..frames.min(RAMP_FRAMES)], excess, mix);
            }
        }

        if self.params.placement != Placement::Flat {
            let [left, right] = &mut workspace.rendered.0;
            if stereo {
                left[..frames].iter_mut().zip(right).for_each(|(left, right)| *left = 0.5 * (*left + *right));
            }
            let (slot, pan, own) = (self.slot, self.path.pan, self.latch.own);
            listener.hear_voice(VoiceTap { slot, samples: &left[..frames], pan, own });
        }
    }
}

/// Adds `samples` to `mix` at a gain that falls from `gain` to nothing.
#[inline(always)]
fn add_fading(samples: &[f32], gain: f32, mix: &mut [f32]) {
    let fall = gain / samples.len() as f32;
    for (index, (mix, sample)) in (0i32..).zip(mix.iter_mut().zip(samples)) {
        *mix += sample * (gain - fall * index as f32);
    }
}

/// The stretches of a buffer that make up some frames, which may begin before its start and end after its end.
/// A loop wraps, and any other sound holds its first and last frame.
#[derive(Clone)]
struct Runs {
    next: isize,
    left: usize,
    frames: usize,
    looping: bool,
}

impl Runs {
    #[inline(always)]
    fn new(samples: &Samples, first: isize, count: usize, looping: bool) -> Self {
        Self { next: first, left: count, frames: samples.frames(), looping }
    }
}

impl Iterator for Runs {
    type Item = Range<usize>;

    #[inline(always)]
    fn next(&mut self) -> Option<Range<usize>> {
        if self.left == 0 {
            return None;
        }
        let last = self.frames as isize - 1;
        let (start, most) = if (0..=last).contains(&self.next) {
            (self.next, self.left)
        } else if self.looping {
            (self.next.rem_euclid(last + 1), self.left)
        } else {
            (self.next.clamp(0, last), 1)
        };
        let run = start as usize..self.frames.min(start as usize + most);
        self.next += run.len() as isize;
        self.left -= run.len();
        Some(run)
    }
}
