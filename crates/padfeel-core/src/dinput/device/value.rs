//! The value of one control, as a game sees it.

/// Dead zones, saturation and gain are in ten-thousandths.
pub(super) const FULL_SCALE: u32 = 10_000;
pub(super) const NATIVE_RANGE: [i32; 2] = [0, 65_535];
pub(super) const HAT_CENTRED: u32 = u32::MAX;
pub(super) const PRESSED: u32 = 0x80;

/// A button that shows each press and release to a game that samples its state, however slowly.
#[derive(Clone, Copy, Default)]
pub(super) struct Button {
    pub down: bool,
    unseen_edges: u8,
}

impl Button {
    pub fn new(down: bool) -> Self {
        Self { down, unseen_edges: 0 }
    }

    /// Returns whether this is a change.
    pub fn set(&mut self, down: bool) -> bool {
        let changed = self.down != down;
        if changed {
            self.down = down;
            // At most one whole tap is owed, so a long stall is not followed by a burst of them.
            self.unseen_edges = if self.unseen_edges == 3 { 2 } else { self.unseen_edges + 1 };
        }
        changed
    }

    /// Moves on by one edge.
    pub fn advance(&mut self) {
        self.unseen_edges = self.unseen_edges.saturating_sub(1);
    }

    pub fn is_at_rest(self) -> bool {
        !self.down && self.unseen_edges == 0
    }

    /// The state as of the last edge that was moved past.
    pub fn shown(self) -> bool {
        self.down != (self.unseen_edges % 2 == 1)
    }
}

/// The properties that turn a stick's or a trigger's position into a number.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub range: [i32; 2],
    pub dead_zone: u32,
    pub saturation: u32,
    /// The calibration mode in which the other three do not apply.
    pub raw: bool,
}

impl Default for Scale {
    fn default() -> Self {
        Self { range: NATIVE_RANGE, dead_zone: 0, saturation: FULL_SCALE, raw: false }
    }
}

impl Scale {
    /// `position` runs from -1 to 1.
    pub fn apply(self, position: f32) -> i32 {
        let Self { range, dead_zone, saturation, .. } = if self.raw { Self::default() } else { self };
        let [min, max] = range.map(i64::from);
        let centre = (min + max) / 2;
        let past_dead_zone = f64::from(position.abs()) * f64::from(FULL_SCALE) - f64::from(dead_zone);
        let live_span = f64::from(saturation.saturating_sub(dead_zone));
        let fraction = if past_dead_zone > 0.0 { (past_dead_zone / live_span).min(1.0) } else { 0.0 };
        let reach = if position < 0.0 { min - centre } else { max - centre };
        (centre + (reach as f64 * fraction).round() as i64) as i32
    }
}

/// Hundredths of a degree clockwise from north.
pub(super) fn hat_angle([up, down, left, right]: [bool; 4]) -> u32 {
    const ANGLES: [[u32; 3]; 3] =
        [[31_500, 0, 4_500], [27_000, HAT_CENTRED, 9_000], [22_500, 18_000, 13_500]];
    ANGLES[1 + usize::from(down) - usize::from(up)][1 + usize::from(right) - usize::from(left)]
}
