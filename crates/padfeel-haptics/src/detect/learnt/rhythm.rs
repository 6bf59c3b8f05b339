//! The trigger, and what play has shown of the weapon's timing: how late it sounds and how fast it fires.

use super::hop::HOP_S;
use super::lanes::doublings_of;

/// A shot may be heard this long after the trigger.
const LONGEST_LAG_S: f32 = 0.32;
/// A shot that began longer than this before the press belongs to the pull before.
const EARLIEST_LAG_S: f32 = 0.006;
/// Shots further apart than this have no rhythm.
const LONGEST_INTERVAL_S: f32 = 1.2;
const LAPSED_INTERVALS: f32 = 3.5;
/// Every timer stops here.
const LONG_AGO_S: f32 = 30.0;

const TRIGGER_FEATURES: usize = 12;
const TIMING_FEATURES: usize = 28;
pub const RHYTHM_FEATURES: usize = TRIGGER_FEATURES + 2 * TIMING_FEATURES;

/// The last five measurements of a time, of which a few may be wrong.
#[derive(Clone, Copy, Default)]
struct Estimate {
    newest_first: [f32; 5],
    count: usize,
    median: f32,
    /// The median distance from the median.
    spread: f32,
}

impl Estimate {
    fn add(&mut self, seconds: f32) {
        self.newest_first.rotate_right(1);
        self.newest_first[0] = seconds;
        self.count = (self.count + 1).min(self.newest_first.len());
        self.median = median(self.newest_first, self.count);
        self.spread = median(self.newest_first.map(|value| (value - self.median).abs()), self.count);
    }

    fn known(&self) -> f32 {
        f32::from(self.count > 0)
    }
}

fn median(mut values: [f32; 5], count: usize) -> f32 {
    values[..count].sort_unstable_by(f32::total_cmp);
    (values[(count - 1) / 2] + values[count / 2]) / 2.0
}

/// The timing of a series of shots.
struct Timing {
    since_shot_s: f32,
    /// Shots since the last press, and between the two presses before.
    shots: u32,
    earlier_shots: u32,
    lag: Estimate,
    /// Between the shots of this pull, and of the last pull that had several.
    interval: Estimate,
    earlier_interval: Estimate,
}

impl Timing {
    fn new() -> Self {
        let [lag, interval, earlier_interval] = Default::default();
        Self { since_shot_s: LONG_AGO_S, shots: 0, earlier_shots: 0, lag, interval, earlier_interval }
    }

    fn begin_pull(&mut self) {
        self.earlier_shots = std::mem::take(&mut self.shots);
        if self.interval.count > 0 {
            self.earlier_interval = std::mem::take(&mut self.interval);
        }
    }

    fn note_shot(&mut self, age_s: f32, since_press_s: f32) {
        let (lag_s, interval_s) = (since_press_s - age_s, self.since_shot_s - age_s);
        self.since_shot_s = age_s;
        if lag_s < -EARLIEST_LAG_S {
            return;
        }
        if self.shots == 0 && lag_s < LONGEST_LAG_S {
            self.lag.add(lag_s);
        } else if self.shots > 0 && interval_s < LONGEST_INTERVAL_S {
            self.interval.add(interval_s);
        }
        self.shots = self.shots.saturating_add(1);
    }

    #[inline(always)]
    fn features(&self, trigger: &Trigger) -> [f32; TIMING_FEATURES] {
        let (lag, interval, earlier) = (&self.lag, &self.interval, &self.earlier_interval);
        // Zero when the first shot of a pull, the end of the pull, or the next shot should be heard.
        let (first_due_s, end_due_s) =
            (trigger.since_press_s - lag.median, trigger.released_s() - lag.median);
        let next_due_s = self.since_shot_s - interval.median;
        let earlier_due_s = self.since_shot_s - earlier.median;
        [
            f32::from(self.shots == 0),
            f32::from(self.shots == 1),
            self.shots.min(8) as f32 / 4.0,
            self.earlier_shots.min(4) as f32 / 2.0,
            lag.count as f32 / 3.0,
            lag.known(),
            lag.median * 8.0,
            ramp(lag.spread, 0.015),
            lag.known() * ramp(first_due_s, 0.012),
            lag.known() * ramp(first_due_s, 0.05),
            lag.known() * ramp(trigger.since_press_s - lag.newest_first[0], 0.02),
            lag.known() * ramp(trigger.since_earlier_press_s - lag.median, 0.02),
            lag.known() * ramp(end_due_s, 0.015),
            lag.known() * ramp(end_due_s, 0.06),
            scale(self.since_shot_s),
            ramp(self.since_shot_s - 0.1, 0.04),
            ramp(self.since_shot_s - 0.3, 0.2),
            interval.count as f32 / 3.0,
            interval.known(),
            interval.known() * scale(interval.median),
            ramp(interval.spread, 0.015),
            interval.known() * ramp(next_due_s, 0.012),
            interval.known() * ramp(next_due_s, 0.05),
            interval.known() * ramp(next_due_s - interval.median, 0.02),
            interval.known() * ramp(self.since_shot_s - interval.newest_first[0], 0.02),
            earlier.count as f32 / 3.0,
            earlier.known() * ramp(earlier_due_s, 0.02),
            interval.known() * earlier.known() * ramp((interval.median - earlier.median).abs(), 0.015),
        ]
    }
}

struct Trigger {
    held: bool,
    since_press_s: f32,
    since_earlier_press_s: f32,
    since_release_s: f32,
}

impl Trigger {
    /// Negative while it is still held.
    fn released_s(&self) -> f32 {
        if self.held { -LONG_AGO_S } else { self.since_release_s }
    }
}

pub struct Rhythm {
    trigger: Trigger,
    /// Of every shot that was felt, which is known at once but may hold guesses.
    felt: Timing,
    /// Of the shots that hindsight bore out.
    confirmed: Timing,
    since_blast_s: f32,
    since_pulse_s: f32,
}

impl Rhythm {
    pub fn new() -> Self {
        let [since_press_s, since_earlier_press_s, since_release_s, since_blast_s, since_pulse_s] =
            [LONG_AGO_S; _];
        let trigger = Trigger { held: false, since_press_s, since_earlier_press_s, since_release_s };
        Self { trigger, felt: Timing::new(), confirmed: Timing::new(), since_blast_s, since_pulse_s }
    }

    pub fn set_trigger(&mut self, held: bool) {
        let trigger = &mut self.trigger;
        match (std::mem::replace(&mut trigger.held, held), held) {
            (false, true) => {
                trigger.since_earlier_press_s = std::mem::take(&mut trigger.since_press_s);
                self.felt.begin_pull();
                self.confirmed.begin_pull();
            }
            (true, false) => trigger.since_release_s = 0.0,
            _ => {}
        }
    }

    #[inline(always)]
    pub fn advance(&mut self) {
        for timer in [
            &mut self.trigger.since_press_s,
            &mut self.trigger.since_earlier_press_s,
            &mut self.trigger.since_release_s,
            &mut self.felt.since_shot_s,
            &mut self.confirmed.since_shot_s,
            &mut self.since_blast_s,
            &mut self.since_pulse_s,
        ] {
            *timer = (*timer + HOP_S).min(LONG_AGO_S);
        }
    }

    /// Whether a shot of the player's could be heard now.
    pub fn is_firing(&self) -> bool {
        self.trigger.released_s() < LONGEST_LAG_S
    }

    /// Whether a steady burst has stopped though the trigger is still down, as when the ammunition runs out.
    pub fn has_burst_lapsed(&self) -> bool {
        let Timing { interval, since_shot_s, .. } = &self.confirmed;
        interval.count == interval.newest_first.len() && *since_shot_s > LAPSED_INTERVALS * interval.median
    }

    pub fn awaits_first_shot(&self) -> bool {
        self.felt.shots == 0
    }

    pub fn since_pulse_s(&self) -> f32 {
        self.since_pulse_s
    }

    pub fn since_blast_s(&self) -> f32 {
        self.since_blast_s
    }

    /// A shot that began `age_s` ago was felt.
    pub fn note_shot(&mut self, age_s: f32) {
        self.felt.note_shot(age_s, self.trigger.since_press_s);
        self.since_pulse_s = 0.0;
    }

    /// That shot turned out to be real, and to have begun `age_s` ago.
    pub fn confirm_shot(&mut self, age_s: f32) {
        self.confirmed.note_shot(age_s, self.trigger.since_press_s);
    }

    /// A blast that began `age_s` ago was felt.
    pub fn note_blast(&mut self, age_s: f32) {
        (self.since_blast_s, self.since_pulse_s) = (age_s, 0.0);
    }

    #[inline(always)]
    pub fn features(&self) -> ([f32; TRIGGER_FEATURES], [[f32; TIMING_FEATURES]; 2]) {
        let trigger = &self.trigger;
        let timers = [
            f32::from(trigger.held),
            f32::from(self.is_firing()),
            scale(trigger.since_press_s),
            ramp(trigger.since_press_s, 0.15),
            ramp(trigger.since_press_s, 0.03),
            scale(trigger.since_release_s),
            ramp(trigger.released_s().max(0.0), 0.15),
            scale(trigger.since_earlier_press_s),
            scale(self.since_blast_s),
            ramp(self.since_blast_s, 0.25),
            scale(self.since_pulse_s),
            ramp(self.since_pulse_s - 0.04, 0.015),
        ];
        (timers, [self.felt.features(trigger), self.confirmed.features(trigger)])
    }
}

/// A time on a logarithmic scale, from -1.4 for none to 1.3 for 4 s or more. A minute's fire is like any other.
#[inline(always)]
fn scale(seconds: f32) -> f32 {
    doublings_of(seconds.min(4.0) * 4.0 + 0.06) / 3.0
}

/// A time in steps of `step_s`, up to two either way.
#[inline(always)]
fn ramp(seconds: f32, step_s: f32) -> f32 {
    (seconds * (1.0 / step_s)).clamp(-2.0, 2.0)
}
