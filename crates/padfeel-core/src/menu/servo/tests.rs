use proptest::prelude::*;

use super::*;

const HALO: Curve = Curve { gain: 1.0, acceleration: 0.047, linear_up_to: 5 };

/// A menu whose cursor follows `pixels`, `lag_frames` late.
struct Menu {
    servo: Servo,
    pixels: Box<dyn Fn(u16) -> f32>,
    cursor: [i32; 2],
    in_transit: VecDeque<[i32; 2]>,
    clicks: Vec<[i32; 2]>,
    largest_step: i32,
}

impl Menu {
    fn new(cursor: [i32; 2], pixels: impl Fn(u16) -> f32 + 'static) -> Self {
        let servo = Servo::new(&PointerSetup { size: [640, 480], curve: HALO, max_counts: 75 });
        let pixels = Box::new(pixels);
        Self { servo, pixels, cursor, in_transit: VecDeque::new(), clicks: Vec::new(), largest_step: 0 }
    }

    fn halo(cursor: [i32; 2]) -> Self {
        Self::new(cursor, |counts| HALO.pixels(counts))
    }

    fn frame(&mut self) {
        let was_pressed = self.servo.is_pressed();
        let sent = self.servo.frame(Some(self.cursor), 1);
        if self.servo.is_pressed() || was_pressed {
            assert_eq!(sent, [0, 0], "the cursor moved during a click");
            assert_ne!(self.servo.is_pressed(), was_pressed, "a press lasts one frame");
        }
        if self.servo.is_pressed() {
            self.clicks.push(self.cursor);
        }
        self.in_transit.push_back(sent);
        let counts = self.in_transit.pop_front().unwrap();
        for (axis, extent) in [640, 480].into_iter().enumerate() {
            let moved = (self.pixels)(counts[axis].unsigned_abs() as u16).round() as i32;
            self.cursor[axis] = (self.cursor[axis] + moved * counts[axis].signum()).clamp(0, extent);
            self.largest_step = self.largest_step.max(counts[axis].abs());
        }
    }

    fn run(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.frame());
    }

    /// The frames after which the cursor stays within 2 px of `target`, and its worst overshoot.
    fn settle(&mut self, target: [i32; 2]) -> (u32, i32) {
        let start = self.cursor;
        let near = |cursor: [i32; 2]| (0..2).all(|axis| (cursor[axis] - target[axis]).abs() <= 2);
        let (mut frames, mut overshoot) = (0, 0);
        self.servo.hover(Some(panel(target)));
        for frame in 1..=30 {
            if !near(self.cursor) {
                frames = frame;
            }
            self.frame();
            for axis in 0..2 {
                let past = (self.cursor[axis] - target[axis]) * (target[axis] - start[axis]).signum();
                overshoot = overshoot.max(past);
            }
        }
        (frames, overshoot)
    }
}

fn panel([x, y]: [i32; 2]) -> [f32; 2] {
    [x as f32 / 639.0, y as f32 / 479.0]
}

fn assert_clicked(menu: &Menu, targets: &[[i32; 2]]) {
    assert_eq!(menu.clicks.len(), targets.len(), "clicked at {:?}", menu.clicks);
    for (click, target) in menu.clicks.iter().zip(targets) {
        assert!((click[0] - target[0]).abs() + (click[1] - target[1]).abs() <= 6, "{click:?} for {target:?}");
    }
}

/// Halo's cursor as measured, which the profile's curve only approximates.
fn measured_halo(counts: u16) -> f32 {
    let accelerations =
        [(8, 11.0), (16, 28.0), (32, 83.0), (64, 268.0), (96, 520.0)].map(|(counts, pixels): (u16, f32)| {
            (f32::from(counts), (pixels - f32::from(counts)) / f32::from(counts * counts))
        });
    let at = f32::from(counts).clamp(8.0, 96.0);
    let pair = accelerations.windows(2).find(|pair| at <= pair[1].0).unwrap();
    let acceleration = pair[0].1 + (pair[1].1 - pair[0].1) * (at - pair[0].0) / (pair[1].0 - pair[0].0);
    Curve { acceleration, ..HALO }.pixels(counts)
}

/// The worst frames and overshoot of a new servo over every distance, along each axis and both, both ways.
fn worst_case(pixels: impl Fn(u16) -> f32 + Copy + 'static) -> (u32, i32) {
    let journeys = (0..640).flat_map(|x| {
        let y = x * 479 / 639;
        [([0, 240], [x, 240]), ([0, 0], [x, y]), ([640, 480], [639 - x, y]), ([320, 240], [x, 479 - y])]
    });
    let worst = journeys.fold((0, 0), |worst, (start, target)| {
        let mut menu = Menu::new(start, pixels);
        let (frames, overshoot) = menu.settle(target);
        assert!(menu.largest_step <= 75);
        (worst.0.max(frames), worst.1.max(overshoot))
    });
    println!("at worst {} frames and {} px past", worst.0, worst.1);
    worst
}

#[test]
fn with_a_known_curve_any_target_is_reached_in_three_frames_without_ringing() {
    for (frames, overshoot) in [worst_case(|counts| HALO.pixels(counts)), worst_case(measured_halo)] {
        assert!(frames <= 3 && overshoot <= 6, "{frames} frames, {overshoot} px past");
    }
}

#[test]
fn with_a_curve_a_quarter_off_any_target_is_reached_in_five_frames() {
    for acceleration in [0.035, 0.060] {
        let (frames, _) = worst_case(move |counts| Curve { acceleration, ..HALO }.pixels(counts));
        assert!(frames <= 5, "{frames} frames at acceleration {acceleration}");
    }
    for scale in [0.75, 1.25] {
        let (frames, _) = worst_case(move |counts| HALO.pixels(counts) * scale);
        assert!(frames <= 5, "{frames} frames at scale {scale}");
    }
}

#[test]
fn a_learnt_curve_is_as_quick_as_a_known_one() {
    let mut menu = Menu::new([0, 0], |counts| HALO.pixels(counts) * 1.25);
    menu.settle([400, 100]);
    menu.settle([50, 300]);
    let (frames, overshoot) = menu.settle([300, 60]);
    assert!(frames <= 2 && overshoot <= 6, "{frames} frames, {overshoot} px past");
}

#[test]
fn a_cursor_that_lags_does_not_ring() {
    let mut menu = Menu::halo([0, 0]);
    menu.in_transit.extend([[0, 0]; 3]);
    let (frames, overshoot) = menu.settle([479, 240]);
    assert!(frames <= 12 && overshoot <= 6, "{frames} frames, {overshoot} px past");
}

#[test]
fn a_tap_survives_later_hovers() {
    let mut menu = Menu::halo([0, 0]);
    menu.servo.tap(panel([500, 400]));
    for _ in 0..12 {
        menu.servo.hover(Some(panel([20, 20])));
        menu.frame();
    }
    assert_clicked(&menu, &[[500, 400]]);
    assert_eq!(menu.cursor, [20, 20]);
}

#[test]
fn rapid_taps_keep_their_targets_and_each_is_a_press_and_a_release() {
    let mut menu = Menu::halo([0, 0]);
    let targets = [[100, 100], [100, 100], [600, 50]];
    targets.iter().for_each(|&target| menu.servo.tap(panel(target)));
    menu.run(20);
    assert_clicked(&menu, &targets);
}

#[test]
fn a_slow_game_sees_both_halves_of_a_double_click() {
    let mut servo = Menu::halo([0, 0]).servo;
    (0..2).for_each(|_| servo.tap([0.0, 0.0]));
    let button = (0..14).map(|_| {
        servo.frame(Some([0, 0]), 3);
        if servo.is_pressed() { 'v' } else { '.' }
    });
    assert_eq!(button.collect::<String>(), "vvv...vvv.....");
}

#[test]
fn cancel_drops_taps_and_releases() {
    let mut menu = Menu::halo([100, 100]);
    menu.servo.tap(panel([100, 100]));
    menu.servo.tap(panel([300, 300]));
    menu.frame();
    assert!(menu.servo.is_pressed());
    menu.servo.cancel();
    assert!(!menu.servo.is_pressed());
    menu.run(10);
    assert_eq!((menu.clicks.len(), menu.cursor), (1, [100, 100]));
}

#[test]
fn an_invalid_target_never_clicks_and_clears_the_hover() {
    let mut menu = Menu::halo([100, 100]);
    menu.servo.hover(Some([0.9, 0.9]));
    menu.servo.tap([f32::NAN, 0.5]);
    menu.servo.tap([0.5, f32::INFINITY]);
    menu.run(10);
    assert_eq!((menu.clicks.len(), menu.cursor), (0, [100, 100]));
}

#[test]
fn a_seventeenth_tap_is_discarded() {
    let mut menu = Menu::halo([100, 100]);
    (0..17).for_each(|_| menu.servo.tap(panel([100, 100])));
    menu.run(100);
    assert_eq!(menu.clicks.len(), 16);
}

#[test]
fn a_tap_that_cannot_arrive_times_out_and_frees_the_queue() {
    let mut menu = Menu::new([100, 100], |_| 0.0);
    menu.servo.tap(panel([500, 400]));
    menu.servo.tap(panel([100, 100]));
    menu.run(GIVE_UP_FRAMES + 2 * MAX_LAG_FRAMES);
    assert_clicked(&menu, &[[100, 100]]);
    assert_eq!(menu.servo.stats().pointer_timeouts, 1);
}

#[test]
fn once_it_has_arrived_the_pointer_does_not_fight_the_real_mouse() {
    let mut menu = Menu::halo([0, 0]);
    menu.settle([300, 200]);
    menu.cursor = [10, 10];
    menu.run(5);
    assert_eq!(menu.cursor, [10, 10]);
}

#[test]
fn without_a_readable_cursor_nudges_move_the_mouse_and_a_click_lands_in_place() {
    let mut servo = Servo::new(&PointerSetup::default());
    let moved: i32 = (0..100)
        .map(|_| {
            servo.nudge([0.5 / 639.0, 0.0]);
            servo.frame(None, 1)[0]
        })
        .sum();
    assert!((49..=50).contains(&moved), "{moved}");
    servo.click();
    servo.frame(None, 1);
    assert!(servo.is_pressed());
}

proptest! {
    #[test]
    fn every_tap_clicks_its_target_on_any_likely_curve(
        scale in 0.5f32..2.0,
        start in [0..640, 0..480],
        targets in prop::collection::vec([0..640, 0..480], 1..8),
    ) {
        let mut menu = Menu::new(start, move |counts| HALO.pixels(counts) * scale);
        targets.iter().for_each(|&target| menu.servo.tap(panel(target)));
        menu.run(120);
        assert_clicked(&menu, &targets);
    }

    #[test]
    fn garbage_in_the_cursor_never_makes_a_larger_step(cursors in prop::collection::vec(any::<[i32; 2]>(), 1..40)) {
        let mut servo = Menu::halo([0, 0]).servo;
        for cursor in cursors {
            servo.tap([0.5, 0.5]);
            prop_assert!(servo.frame(Some(cursor), 1).iter().all(|counts| counts.abs() <= 75));
        }
    }
}
