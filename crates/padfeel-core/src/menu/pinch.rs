//! Look and pinch: turns a headset's spatial events into one preview and completed clicks.

use serde::{Deserialize, Serialize};

use super::panel::Ray;

/// The most interactions that are active, waiting as clicks, or suppressed, each.
const CAPACITY: usize = 16;

/// How far an interaction has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// The fingers are together.
    Active,
    /// The fingers have parted: a click.
    Ended,
    /// The system took the gesture away: no click.
    Cancelled,
}

/// What the player looked at when a pinch began.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    /// The gaze, in the tracker's space.
    pub ray: Ray,
    /// The text band that the system highlighted, numbered from 1.
    pub band: Option<u8>,
}

/// One report about a pinch, or about a pointing device that acts like one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpatialEvent {
    /// The same for all reports of one interaction; may be reused after it ends.
    pub id: u64,
    /// How far it has come.
    pub phase: Phase,
    /// Where it points, if this report says.
    pub selection: Option<Selection>,
}

/// The interactions in progress. Starts disabled.
#[derive(Clone, Debug, Default)]
pub struct Pinches {
    enabled: bool,
    /// Oldest first.
    active: Vec<(u64, Selection)>,
    clicks: Vec<Selection>,
    /// Held since before a reset, oldest first.
    suppressed: Vec<u64>,
}

impl Pinches {
    /// Disabling forgets everything, and a pinch that is still held can no longer click.
    pub fn set_enabled(&mut self, enabled: bool) {
        self.enabled = enabled;
        if !enabled {
            self.clicks.clear();
            std::mem::take(&mut self.active).into_iter().for_each(|(id, _)| self.suppress(id));
        }
    }

    /// Takes in one report.
    pub fn handle(&mut self, SpatialEvent { id, phase, selection }: SpatialEvent) {
        let known = self.active.iter().position(|active| active.0 == id);
        let selection = selection.filter(|selection| selection.ray.is_valid());
        let may_begin = self.enabled && !self.suppressed.contains(&id);
        if phase == Phase::Active {
            if !self.enabled {
                self.suppress(id);
            } else if may_begin && known.is_none() && self.active.len() < CAPACITY {
                self.active.extend(selection.map(|selection| (id, selection)));
            }
            return;
        }
        self.suppressed.retain(|&suppressed| suppressed != id);
        // A pinch quicker than one report arrives already ended, with a ray of its own.
        let first_seen = known.map(|index| self.active.remove(index).1).or(selection.filter(|_| may_begin));
        if phase == Phase::Ended && self.clicks.len() < CAPACITY {
            self.clicks.extend(first_seen);
        }
    }

    /// Where the newest pinch that is still held points.
    pub fn preview(&self) -> Option<Selection> {
        self.active.last().map(|active| active.1)
    }

    /// The clicks since the last call, oldest first.
    pub fn take_clicks(&mut self) -> Vec<Selection> {
        std::mem::take(&mut self.clicks)
    }

    fn suppress(&mut self, id: u64) {
        if !self.suppressed.contains(&id) {
            if self.suppressed.len() == CAPACITY {
                self.suppressed.remove(0);
            }
            self.suppressed.push(id);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Phase::{Active, Cancelled, Ended};
    use super::*;

    fn towards(x: f32) -> Selection {
        Selection { ray: Ray { origin: [0.0; 3], direction: [x, 0.0, -1.0] }, band: None }
    }

    fn report(pinches: &mut Pinches, reports: &[(u64, Phase, Option<f32>)]) {
        for &(id, phase, x) in reports {
            pinches.handle(SpatialEvent { id, phase, selection: x.map(towards) });
        }
    }

    fn after(reports: &[(u64, Phase, Option<f32>)]) -> Pinches {
        let mut pinches = Pinches::default();
        pinches.set_enabled(true);
        report(&mut pinches, reports);
        pinches
    }

    #[test]
    fn nothing_happens_while_disabled() {
        let mut pinches = Pinches::default();
        report(&mut pinches, &[(1, Active, Some(0.1)), (1, Ended, Some(0.1)), (2, Active, Some(0.2))]);
        pinches.set_enabled(true);
        report(&mut pinches, &[(2, Active, Some(0.2)), (2, Ended, Some(0.2))]);
        assert_eq!((pinches.preview(), pinches.take_clicks()), (None, vec![]));
    }

    #[test]
    fn two_taps_between_frames_are_each_delivered_once() {
        let mut pinches = after(&[(1, Active, Some(0.1)), (1, Ended, None), (2, Ended, Some(0.2))]);
        assert_eq!(pinches.take_clicks(), [towards(0.1), towards(0.2)]);
        assert_eq!(pinches.take_clicks(), []);
    }

    #[test]
    fn a_pinch_keeps_its_first_ray_and_another_hand_cannot_release_it() {
        let mut pinches =
            after(&[(1, Active, None), (1, Active, Some(0.1)), (1, Active, Some(0.5)), (2, Ended, None)]);
        assert_eq!((pinches.preview(), pinches.take_clicks()), (Some(towards(0.1)), vec![]));
        report(&mut pinches, &[(2, Active, Some(0.2)), (1, Ended, Some(0.9))]);
        assert_eq!((pinches.preview(), pinches.take_clicks()), (Some(towards(0.2)), vec![towards(0.1)]));
    }

    #[test]
    fn cancels_and_missing_or_invalid_rays_never_click() {
        let mut pinches = after(&[(1, Active, Some(0.1)), (1, Cancelled, Some(0.1)), (1, Ended, None)]);
        report(&mut pinches, &[(2, Active, Some(f32::NAN)), (2, Ended, None)]);
        let pointless = Selection { ray: Ray { origin: [0.0; 3], direction: [0.0; 3] }, band: None };
        pinches.handle(SpatialEvent { id: 3, phase: Ended, selection: Some(pointless) });
        assert_eq!(pinches.take_clicks(), []);
    }

    #[test]
    fn a_pinch_held_through_a_reset_cannot_click_but_its_id_works_again() {
        let mut pinches = after(&[(1, Active, Some(0.1))]);
        pinches.set_enabled(false);
        pinches.set_enabled(true);
        report(&mut pinches, &[(1, Active, Some(0.1)), (1, Ended, Some(0.1))]);
        assert_eq!(pinches.take_clicks(), []);
        report(&mut pinches, &[(1, Active, Some(0.3)), (1, Ended, None)]);
        assert_eq!(pinches.take_clicks(), [towards(0.3)]);
    }

    #[test]
    fn every_backlog_stops_at_sixteen() {
        let reports: Vec<_> =
            (0..40).flat_map(|id| [(id, Ended, Some(0.1)), (id, Active, Some(0.1))]).collect();
        let mut pinches = after(&reports);
        assert_eq!((pinches.active.len(), pinches.take_clicks().len()), (16, 16));
        pinches.set_enabled(false);
        report(&mut pinches, &reports);
        assert_eq!(pinches.suppressed.len(), 16);
    }
}
