//! Steers the game's own menu cursor to a target with mouse motion, and clicks there.

use std::collections::VecDeque;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::curve::{Curve, LearntCurve};

const MAX_TAPS: usize = 16;
/// A tap clicks once the cursor is this near, adding both axes.
const CLICK_WITHIN_PX: f32 = 6.0;
/// A target that the cursor has not reached after this many frames is given up.
const GIVE_UP_FRAMES: u32 = 60;
/// How long a step may take to show. Sending another sooner would make a lagging cursor ring.
const MAX_LAG_FRAMES: u32 = 8;
/// Until the curve has been tried, a step aims this far, so that a curve a third too strong does not overshoot.
const UNTRIED_SHARE: f32 = 0.75;
/// Even a learnt curve is a little off, and falling short is better than overshooting.
const TRIED_SHARE: f32 = 0.985;

/// A profile's `[pointer]` section.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PointerSetup {
    /// The width and height of the area that the cursor moves in, in the game's menu pixels.
    pub size: [u16; 2],
    /// How the cursor follows the mouse.
    pub curve: Curve,
    /// The most counts to send along one axis in one frame.
    pub max_counts: u16,
}

impl Default for PointerSetup {
    fn default() -> Self {
        Self { size: [640, 480], curve: Curve::default(), max_counts: 1000 }
    }
}

impl PointerSetup {
    /// Whether a cursor could move like this.
    pub(crate) fn is_plausible(&self) -> bool {
        let Curve { gain, acceleration, .. } = self.curve;
        self.size.iter().all(|&extent| extent > 1)
            && (0.01..=100.0).contains(&gain)
            && (0.0..=100.0).contains(&acceleration)
            && self.max_counts > 0
    }
}

/// What the pointer has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PointerStats {
    /// Menu frames in which it had a target.
    pub pointer_frames: u64,
    /// The cursor's column when last read.
    pub pointer_x: i32,
    /// The cursor's row when last read.
    pub pointer_y: i32,
    /// Taps that clicked.
    pub pointer_clicks: u64,
    /// Taps given up because the cursor did not arrive.
    pub pointer_timeouts: u64,
}

#[derive(Clone, Copy, Debug)]
struct StepInFlight {
    from: Vec2,
    counts: [i32; 2],
    frames: u32,
}

/// The menu pointer. Targets are panel coordinates, from (0, 0) at the top left to (1, 1).
#[derive(Clone, Debug)]
pub struct Servo {
    last_pixel: Vec2,
    max_counts: u16,
    learnt: LearntCurve,
    cursor: Option<Vec2>,
    hover: Option<Vec2>,
    /// `None` clicks wherever the cursor is.
    taps: VecDeque<Option<Vec2>>,
    frames_on_target: u32,
    in_flight: Option<StepInFlight>,
    click_frames_left: u32,
    /// The last so many of those are spent released, so that two taps are two clicks.
    release_frames: u32,
    /// Motion owed to a cursor that cannot be read.
    blind_counts: Vec2,
    stats: PointerStats,
}

impl Servo {
    /// A pointer with no target.
    pub fn new(setup: &PointerSetup) -> Self {
        Self {
            last_pixel: Vec2::from(setup.size.map(|extent| f32::from(extent.saturating_sub(1)))),
            max_counts: setup.max_counts,
            learnt: LearntCurve::new(setup.curve),
            cursor: None,
            hover: None,
            taps: VecDeque::new(),
            frames_on_target: 0,
            in_flight: None,
            click_frames_left: 0,
            release_frames: 0,
            blind_counts: Vec2::ZERO,
            stats: PointerStats::default(),
        }
    }

    /// Replaces the hover target; `None`, or a point that is not a number, clears it.
    pub fn hover(&mut self, at: Option<[f32; 2]>) {
        self.set_hover(at.and_then(|at| self.pixel(at)));
    }

    /// Queues a click at a point, which also becomes the hover target.
    pub fn tap(&mut self, at: [f32; 2]) {
        self.hover(Some(at));
        if self.hover.is_some() {
            self.click();
        }
    }

    /// Queues a click at the hover target or, with none, wherever the cursor is.
    pub fn click(&mut self) {
        if self.taps.len() < MAX_TAPS {
            self.taps.push_back(self.hover);
        }
    }

    /// Moves the target by a share of the panel. This alone works without a readable cursor.
    pub fn nudge(&mut self, by: [f32; 2]) {
        let pixels = Vec2::from(by) * self.last_pixel;
        if !pixels.is_finite() {
            return;
        }
        match self.hover.or(self.cursor) {
            Some(from) => self.set_hover(Some((from + pixels).clamp(Vec2::ZERO, self.last_pixel))),
            None => self.blind_counts += pixels / self.learnt.curve.gain,
        }
    }

    /// Drops every target and lets go of the button.
    pub fn cancel(&mut self) {
        self.hover = None;
        self.taps.clear();
        self.frames_on_target = 0;
        self.in_flight = None;
        self.click_frames_left = 0;
        self.blind_counts = Vec2::ZERO;
    }

    /// Runs one menu frame and returns the mouse counts to send. A click is down for `press_frames`, then up as long.
    pub fn frame(&mut self, cursor: Option<[i32; 2]>, press_frames: u32) -> [i32; 2] {
        self.cursor = cursor.map(|[x, y]| Vec2::new(x as f32, y as f32));
        if let Some([x, y]) = cursor {
            (self.stats.pointer_x, self.stats.pointer_y) = (x, y);
        }
        self.click_frames_left = self.click_frames_left.saturating_sub(1);
        if self.click_frames_left > 0 {
            return [0, 0];
        }
        let lagging = self.awaits_last_step();
        let target = match self.taps.front() {
            Some(None) => return self.press(press_frames),
            Some(&tap) => tap,
            None => self.hover,
        };
        let Some(target) = target else { return self.blind_step() };
        self.stats.pointer_frames += 1;
        self.frames_on_target += 1;
        if self.frames_on_target > GIVE_UP_FRAMES {
            self.give_up(target);
            return [0, 0];
        }
        let Some(cursor) = self.cursor.filter(|_| !lagging) else { return [0, 0] };
        let error = target - cursor;
        if !self.taps.is_empty() && error.abs().element_sum() <= CLICK_WITHIN_PX {
            return self.press(press_frames);
        }
        let counts = error.to_array().map(|error| self.counts_for(error));
        if counts != [0, 0] {
            self.in_flight = Some(StepInFlight { from: cursor, counts, frames: 0 });
        } else if self.taps.is_empty() {
            // Letting go on arrival leaves the player's real mouse free.
            self.hover(None);
        } else {
            // One count moves this cursor too far to come any nearer.
            return self.press(press_frames);
        }
        counts
    }

    /// Whether the pointer holds the left mouse button.
    pub fn is_pressed(&self) -> bool {
        self.click_frames_left > self.release_frames
    }

    /// Whether the last frame could read the cursor.
    pub fn sees_cursor(&self) -> bool {
        self.cursor.is_some()
    }

    /// The counters.
    pub fn stats(&self) -> PointerStats {
        self.stats
    }

    fn pixel(&self, at: [f32; 2]) -> Option<Vec2> {
        let at = Vec2::from(at);
        at.is_finite().then(|| (at.clamp(Vec2::ZERO, Vec2::ONE) * self.last_pixel).round())
    }

    fn set_hover(&mut self, pixel: Option<Vec2>) {
        self.hover = pixel;
        if self.taps.is_empty() {
            self.frames_on_target = 0;
        }
    }

    fn press(&mut self, press_frames: u32) -> [i32; 2] {
        self.taps.pop_front();
        self.frames_on_target = 0;
        (self.click_frames_left, self.release_frames) = (2 * press_frames, press_frames);
        self.stats.pointer_clicks += 1;
        [0, 0]
    }

    fn give_up(&mut self, target: Vec2) {
        self.stats.pointer_timeouts += u64::from(self.taps.pop_front().is_some());
        self.hover = self.hover.filter(|&hover| hover != target);
        self.frames_on_target = 0;
    }

    /// Learns from the last step once the cursor shows it.
    fn awaits_last_step(&mut self) -> bool {
        let (Some(step), Some(cursor)) = (self.in_flight.take(), self.cursor) else { return false };
        if cursor == step.from {
            self.in_flight =
                (step.frames < MAX_LAG_FRAMES).then_some(StepInFlight { frames: step.frames + 1, ..step });
            return self.in_flight.is_some();
        }
        for (axis, counts) in step.counts.into_iter().enumerate() {
            let stopped_by_edge = cursor[axis] <= 0.0 || cursor[axis] >= self.last_pixel[axis];
            if !stopped_by_edge {
                let pixels = (cursor[axis] - step.from[axis]) * counts.signum() as f32;
                self.learnt.observe(counts.unsigned_abs() as u16, pixels);
            }
        }
        false
    }

    fn counts_for(&self, error_px: f32) -> i32 {
        let cautious = !self.learnt.tried && error_px.abs() > CLICK_WITHIN_PX;
        let pixels = error_px.abs() * if cautious { UNTRIED_SHARE } else { TRIED_SHARE };
        i32::from(self.learnt.curve.counts(pixels, self.max_counts)) * error_px.signum() as i32
    }

    fn blind_step(&mut self) -> [i32; 2] {
        let whole = self.blind_counts.trunc();
        self.blind_counts -= whole;
        whole
            .to_array()
            .map(|counts| (counts as i32).clamp(-i32::from(self.max_counts), self.max_counts.into()))
    }
}

#[cfg(test)]
mod tests;
