use padfeel_core::Event;
use padfeel_core::head::{HeadEvent, Pose};
use padfeel_core::input::GameInput;
use padfeel_core::menu::{Band, Phase, PointerEvent, Ray, Selection, SpatialEvent};
use padfeel_core::pad::{Button, Snapshot};
use padfeel_core::recording::Replay;

use crate::halo::{Build, Halo, IN_SHELL, PAUSING_WIDGETS};

fn in_menu(variables: &[(&str, &str)]) -> Halo {
    let mut halo = Halo::start(Build::Patched, variables).with_pad();
    halo.set(IN_SHELL, 1, 1);
    halo.run(1);
    halo
}

fn turn_head(halo: &mut Halo, yaw_rad: f32) {
    halo.send(Event::Head(HeadEvent::Pose { pose: Pose::from_angles(yaw_rad, 0.0, 0.0), scene_ready: true }));
}

#[test]
fn either_flag_makes_cross_enter_and_resuming_with_it_does_not_jump() {
    for flag in [IN_SHELL, PAUSING_WIDGETS] {
        let mut halo = Halo::start(Build::Patched, &[]).with_pad();
        halo.set(flag, 1, 1);
        halo.run(1);
        halo.hold(&[Button::A]);
        halo.set(flag, 1, 0);
        halo.run(5);
        assert_eq!(halo.keys(), ["+enter", "-enter"]);
        halo.hold(&[]);
        halo.hold(&[Button::A]);
        assert_eq!(halo.keys(), ["+space"]);
    }
}

#[test]
fn the_pad_switches_the_menu_layer_only_where_the_game_does_not_say() {
    for (build, switched) in [(Build::AnotherGame, true), (Build::Patched, false)] {
        let mut halo = Halo::start(build, &[]).with_pad();
        halo.run(1);
        halo.hold(&[Button::Home]);
        halo.hold(&[Button::Home, Button::Back]);
        assert_eq!(halo.engine.in_menu(), switched);
    }
}

#[test]
fn a_tap_clicks_its_target_and_is_counted() {
    let mut halo = in_menu(&[]);
    halo.send(Event::Pointer(PointerEvent::Tap([1.0, 0.5])));
    halo.run(4);
    let [[x, y]] = halo.clicks[..] else { panic!("clicked {:?}", halo.clicks) };
    assert!(x.abs_diff(639) + y.abs_diff(240) <= 6);
    let stats = halo.engine.report().pointer;
    assert_eq!([stats.pointer_x as u64, stats.pointer_y as u64, stats.pointer_clicks], [x, y, 1]);
    assert!(stats.pointer_frames >= 3);
}

#[test]
fn a_tap_in_the_very_frame_that_opens_the_menu_clicks() {
    let mut halo = Halo::start(Build::Patched, &[]);
    halo.set(IN_SHELL, 1, 1);
    halo.send(Event::Pointer(PointerEvent::Tap([0.5, 0.5])));
    halo.run(4);
    assert_eq!(halo.clicks.len(), 1);
}

#[test]
fn leaving_the_menu_releases_the_click_and_leaves_the_pads_fire_alone() {
    let mut halo = in_menu(&[]);
    halo.send(Event::Pointer(PointerEvent::Tap([0.0, 0.0])));
    halo.send(Event::Pointer(PointerEvent::Tap([0.5, 0.5])));
    halo.run(1);
    halo.set(IN_SHELL, 1, 0);
    halo.run(1);
    halo.hold(&[Button::RightTrigger]);
    halo.run(10);
    let mouse: Vec<_> =
        halo.input.into_iter().filter(|input| !matches!(input, GameInput::Gamepad(_))).collect();
    assert_eq!(mouse, [true, false, true].map(|down| GameInput::MouseButton { button: 0, down }));
}

#[test]
fn losing_focus_or_tracking_drops_pending_taps() {
    for loss in [Event::Focus(false), Event::Head(HeadEvent::Lost)] {
        let mut halo = in_menu(&[]);
        halo.send(Event::Pointer(PointerEvent::Tap([0.5, 0.5])));
        halo.send(loss);
        halo.send(Event::Focus(true));
        halo.run(10);
        assert_eq!((halo.clicks.len(), halo.cursor()), (0, [0, 0]));
    }
}

#[test]
fn the_simulated_head_points_left_of_centre_and_pans() {
    let mut halo = in_menu(&[("GAZE_POINTER", "1"), ("SIM_HEAD", "13.15,0")]);
    halo.run(5);
    assert_eq!(halo.cursor(), [160, 240]);
    assert!((halo.engine.report().head.yaw + 0.2295).abs() < 1e-3);
}

#[test]
fn home_and_the_right_stick_recentre_and_the_head_never_aims() {
    let mut halo = Halo::start(Build::Patched, &[("GAZE_POINTER", "1")]).with_pad();
    turn_head(&mut halo, 0.0);
    turn_head(&mut halo, 0.3);
    halo.run(5);
    assert!((halo.engine.report().head.yaw - 0.3).abs() < 1e-3);
    halo.hold(&[Button::Home]);
    halo.hold(&[Button::Home, Button::RightThumb]);
    assert!(halo.engine.report().head.yaw.abs() < 1e-3);
    assert_eq!(halo.engine.report().input.mouse_counts, [0, 0]);
}

#[test]
fn turning_the_pad_right_and_down_moves_the_cursor_that_way() {
    let mut halo = in_menu(&[("GYRO_POINTER", "1")]);
    halo.send(Event::Pad(Snapshot { gyro_rad_per_s: Some([-0.25, -0.5, 0.0]), ..Snapshot::default() }));
    halo.run(20);
    let [x, y] = halo.cursor();
    assert!(x.abs_diff(213) < 25 && y.abs_diff(106) < 15, "{x}, {y}");
}

#[test]
fn a_run_that_read_memory_and_met_nonsense_replays_exactly_without_the_game() {
    let mut halo = in_menu(&[("TAPSEQ", "30:0.1:0.9")]);
    turn_head(&mut halo, f32::NAN);
    let band = Band { left: 0.1, top: 0.1, right: f32::NAN, bottom: 0.2 };
    halo.send(Event::Pointer(PointerEvent::Layout { aspect: f32::INFINITY, bands: vec![band] }));
    halo.send(Event::Pointer(PointerEvent::Tap([f32::NAN, 0.0])));
    for direction in [[f32::NAN; 3], Ray::FORWARD.direction] {
        let selection = Some(Selection { ray: Ray { direction, ..Ray::FORWARD }, band: Some(1) });
        halo.send(Event::Pointer(PointerEvent::Spatial(SpatialEvent {
            id: 1,
            phase: Phase::Ended,
            selection,
        })));
    }
    halo.run(40);
    assert_eq!(halo.clicks.len(), 2);

    let recording = halo.engine.take_recording();
    let mut replay = Replay::open(&recording[..]).unwrap();
    let outputs = replay.by_ref().map(|output| output.unwrap().1);
    let inputs: Vec<_> = outputs
        .filter_map(|output| if let padfeel_core::Output::Input(input) = output { Some(input) } else { None })
        .collect();
    assert_eq!((inputs, replay.first_difference()), (halo.input, None));
}
