//! Joins everything that can point at a menu to the one servo.

use serde::{Deserialize, Serialize};

use super::{
    Band, MAX_BANDS, Panel, Pinches, PointerSetup, PointerStats, Ray, Selection, Servo, SpatialEvent,
    is_on_panel,
};
use crate::head::Head;
use crate::pad::{Button, Snapshot};

/// Turning the pad this far crosses the panel. Chosen to need only the wrists.
const GYRO_SWEEP_RAD: [f32; 2] = [0.6, 0.45];
/// The touchpad's rim is hard to reach, so this much of each side already means the panel's edge.
const TOUCH_RIM: f32 = 0.05;

/// Something that a host tells the pointer. Points run from (0, 0) at the menu's top left to (1, 1).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PointerEvent {
    /// Move the cursor here; `None` stops moving it.
    Hover(Option<[f32; 2]>),
    /// Move the cursor here and click.
    Tap([f32; 2]),
    /// Drop every target and let go of the button.
    Cancel,
    /// A report about a pinch.
    Spatial(SpatialEvent),
    /// The menu as a headset now shows it.
    Layout {
        /// The panel's width over its height.
        aspect: f32,
        /// Its rows of text, from [`find_bands`](super::find_bands).
        bands: Vec<Band>,
    },
}

impl PointerEvent {
    /// Removes numbers that are not finite, which a recording cannot hold.
    pub(crate) fn sanitise(&mut self) {
        let finite = |numbers: &[f32]| numbers.iter().all(|number| number.is_finite());
        match self {
            Self::Hover(Some(at)) | Self::Tap(at) if !finite(at) => *self = Self::Hover(None),
            Self::Spatial(event) => {
                event.selection = event.selection.filter(|selection| selection.ray.is_valid())
            }
            Self::Layout { aspect, bands } => {
                *aspect = if aspect.is_finite() { *aspect } else { 0.0 };
                let usable =
                    bands.iter().take_while(|band| finite(&[band.left, band.top, band.right, band.bottom]));
                bands.truncate(usable.count().min(MAX_BANDS));
            }
            _ => {}
        }
    }
}

/// Which of the optional sources may point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PointerSources {
    /// Between pinches, the cursor follows the head.
    pub head: bool,
    /// Turning the pad moves the cursor.
    pub gyro: bool,
    /// The touchpad is a map of the menu.
    pub touchpad: bool,
}

/// The menu pointer with its sources. It does nothing until it is enabled.
#[derive(Clone, Debug)]
pub struct Pointer {
    /// Which of the optional sources may point.
    pub sources: PointerSources,
    enabled: bool,
    servo: Servo,
    pinches: Pinches,
    panel: Panel,
    bands: Vec<Band>,
    last_pad: Snapshot,
    /// Where a pinch or the head pointed in the last frame.
    last_preview: Option<[f32; 2]>,
}

impl Pointer {
    /// A pointer for the menus of one game.
    pub fn new(setup: &PointerSetup) -> Self {
        Self {
            sources: PointerSources::default(),
            enabled: false,
            servo: Servo::new(setup),
            pinches: Pinches::default(),
            panel: Panel::new(f32::from(setup.size[0]) / f32::from(setup.size[1])),
            bands: Vec::new(),
            last_pad: Snapshot::default(),
            last_preview: None,
        }
    }

    /// Enable it while a menu is up and the game has focus. Disabling cancels everything.
    pub fn set_enabled(&mut self, enabled: bool) {
        if std::mem::replace(&mut self.enabled, enabled) && !enabled {
            self.cancel();
        }
        self.pinches.set_enabled(enabled);
    }

    /// Takes in one event. A target counts if the next frame finds a menu, which may have opened since the last.
    pub fn handle(&mut self, event: PointerEvent) {
        match event {
            PointerEvent::Hover(at) => self.servo.hover(at),
            PointerEvent::Tap(at) => self.servo.tap(at),
            PointerEvent::Cancel => self.cancel(),
            PointerEvent::Spatial(event) => self.pinches.handle(event),
            PointerEvent::Layout { aspect, bands } => (self.panel, self.bands) = (Panel::new(aspect), bands),
        }
    }

    /// Follows the touchpad, and the buttons that click.
    pub fn handle_pad(&mut self, pad: &Snapshot) {
        let last = std::mem::replace(&mut self.last_pad, *pad);
        if !self.enabled {
            return;
        }
        let pressed = |button| pad.buttons.contains(button) && !last.buttons.contains(button);
        let touch_clicks = self.sources.touchpad && pressed(Button::Touchpad);
        if let Some(touch) =
            pad.touch.filter(|_| self.sources.touchpad && (pad.touch != last.touch || touch_clicks))
        {
            if self.servo.sees_cursor() {
                self.servo.hover(Some(touch.map(|share| (share - TOUCH_RIM) / (1.0 - 2.0 * TOUCH_RIM))));
            } else if let Some(from) = last.touch {
                self.servo.nudge([touch[0] - from[0], touch[1] - from[1]]);
            }
        }
        if touch_clicks || (self.sources.head || self.sources.gyro) && pressed(Button::RightTrigger) {
            self.servo.click();
        }
    }

    /// Follows a turn of the pad, in radians to the right and downwards.
    pub fn handle_turn(&mut self, turn_rad: [f32; 2]) {
        if self.enabled && self.sources.gyro && turn_rad != [0.0, 0.0] {
            self.servo.nudge([turn_rad[0] / GYRO_SWEEP_RAD[0], turn_rad[1] / GYRO_SWEEP_RAD[1]]);
        }
    }

    /// Runs one game frame and returns the mouse counts to send. A click lasts `press_frames`.
    pub fn frame(&mut self, head: &Head, cursor: Option<[i32; 2]>, press_frames: u32) -> [i32; 2] {
        if !self.enabled {
            self.cancel();
            return [0, 0];
        }
        for click in self.pinches.take_clicks() {
            if let Some(at) = self.locate(head, click) {
                self.servo.tap(at);
            }
        }
        let preview = match self.pinches.preview() {
            Some(selection) => self.locate(head, selection),
            None => head.gaze().filter(|_| self.sources.head).and_then(|ray| self.hit(ray)),
        };
        // A head at rest leaves the cursor to the other sources.
        if preview != self.last_preview && (cursor.is_some() || preview.is_none()) {
            self.servo.hover(preview);
            self.last_preview = preview;
        }
        self.servo.frame(cursor, press_frames)
    }

    /// Whether the pointer holds the left mouse button.
    pub fn is_pressed(&self) -> bool {
        self.servo.is_pressed()
    }

    /// The counters.
    pub fn stats(&self) -> PointerStats {
        self.servo.stats()
    }

    fn cancel(&mut self) {
        self.servo.cancel();
        self.last_preview = None;
        self.pinches.set_enabled(false);
        self.pinches.set_enabled(self.enabled);
    }

    fn locate(&self, head: &Head, selection: Selection) -> Option<[f32; 2]> {
        let at = self.hit(head.recentred(selection.ray));
        let band = selection.band.and_then(|number| self.bands.get(usize::from(number).checked_sub(1)?));
        band.map(|band| band.snap(at)).or(at)
    }

    fn hit(&self, ray: Ray) -> Option<[f32; 2]> {
        self.panel.intersect(ray).filter(|&at| is_on_panel(at))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::head::{HeadEvent, Pose};
    use crate::menu::Phase;

    /// A menu whose cursor moves one pixel a count.
    struct Menu {
        pointer: Pointer,
        head: Head,
        cursor: [i32; 2],
    }

    impl Menu {
        fn new(sources: PointerSources) -> Self {
            let mut pointer = Pointer::new(&PointerSetup::default());
            pointer.sources = sources;
            pointer.set_enabled(true);
            let mut menu = Self { pointer, head: Head::default(), cursor: [5, 5] };
            menu.clicks();
            menu
        }

        fn clicks(&mut self) -> Vec<[i32; 2]> {
            let frames = (0..12).filter_map(|_| {
                let counts = self.pointer.frame(&self.head, Some(self.cursor), 1);
                self.cursor = [self.cursor[0] + counts[0], self.cursor[1] + counts[1]];
                self.pointer.is_pressed().then_some(self.cursor)
            });
            frames.collect()
        }

        #[track_caller]
        fn assert_one_click_near(&mut self, [x, y]: [i32; 2]) {
            let clicks = self.clicks();
            assert!(matches!(clicks[..], [at] if (at[0] - x).abs() + (at[1] - y).abs() <= 6), "{clicks:?}");
        }

        fn turn_head(&mut self, yaw_rad: f32) {
            self.head
                .handle(HeadEvent::Pose { pose: Pose::from_angles(yaw_rad, 0.0, 0.0), scene_ready: true });
        }

        fn pinch(&mut self, direction: [f32; 3], band: Option<u8>) {
            let selection = Some(Selection { ray: Ray { origin: [0.0; 3], direction }, band });
            self.pointer.handle(PointerEvent::Spatial(SpatialEvent {
                id: 1,
                phase: Phase::Ended,
                selection,
            }));
        }
    }

    fn holding(button: Button, touch: Option<[f32; 2]>) -> Snapshot {
        Snapshot { buttons: [button].into_iter().collect(), touch, ..Snapshot::default() }
    }

    #[test]
    fn a_pinch_clicks_where_the_player_looks_in_the_recentred_view() {
        let mut menu = Menu::new(PointerSources::default());
        menu.turn_head(std::f32::consts::FRAC_PI_2);
        menu.pinch([1.0, 0.0, 0.0], None);
        menu.pinch([0.0, 0.0, -1.0], None); // Beside the panel.
        menu.assert_one_click_near([320, 240]);
    }

    #[test]
    fn a_pinch_that_names_a_band_clicks_that_row() {
        let mut menu = Menu::new(PointerSources::default());
        let band = |top| Band { left: 0.1, top, right: 0.3, bottom: top + 0.1 };
        menu.pointer.handle(PointerEvent::Layout { aspect: 4.0 / 3.0, bands: vec![band(0.1), band(0.7)] });
        menu.pinch([0.0, 0.0, -1.0], Some(2));
        menu.assert_one_click_near([128, 359]);
    }

    #[test]
    fn the_head_points_only_when_asked_to_and_the_trigger_clicks() {
        for (head, expected) in [(false, vec![]), (true, vec![[459, 240]])] {
            let mut menu = Menu::new(PointerSources { head, ..PointerSources::default() });
            menu.turn_head(0.0);
            menu.turn_head(0.2);
            menu.clicks();
            menu.pointer.handle_pad(&holding(Button::RightTrigger, None));
            assert_eq!(menu.clicks(), expected);
        }
    }

    #[test]
    fn pressing_the_touchpad_clicks_under_the_finger_once() {
        let mut menu = Menu::new(PointerSources { touchpad: true, ..PointerSources::default() });
        menu.pointer.handle_pad(&holding(Button::Touchpad, Some([0.97, 0.23])));
        menu.pointer.handle_pad(&holding(Button::Touchpad, Some([0.5, 0.5])));
        menu.assert_one_click_near([639, 96]);
    }

    #[test]
    fn turning_the_pad_moves_the_cursor() {
        let mut menu = Menu::new(PointerSources { gyro: true, ..PointerSources::default() });
        (0..100).for_each(|_| menu.pointer.handle_turn([0.002, 0.0]));
        menu.clicks();
        assert_eq!(menu.cursor, [5 + 213, 5]);
    }

    #[test]
    fn a_tap_from_before_the_menu_closed_or_from_play_never_clicks() {
        let mut menu = Menu::new(PointerSources::default());
        menu.pointer.handle(PointerEvent::Tap([0.5, 0.5]));
        menu.pointer.set_enabled(false);
        menu.pointer.set_enabled(true);
        assert!(menu.clicks().is_empty());
        menu.pointer.set_enabled(false);
        menu.pointer.handle(PointerEvent::Tap([0.5, 0.5]));
        assert!(menu.clicks().is_empty());
        menu.pointer.set_enabled(true);
        assert!(menu.clicks().is_empty());
    }
}
