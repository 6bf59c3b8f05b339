use std::f32::consts::FRAC_PI_2;

use proptest::prelude::*;

use crate::rig::Rig;

const LOOK: &str = "[gameplay]\nright_stick = 'look'\nleft_trigger = 'zoom'\nright_thumb = 'gyro_pause'";
/// One count is a tenth of a degree, and the view turns as the pad does.
const GYRO: &[(&str, &str)] = &[("gyro_aim", "on"), ("gyro_scale", "1"), ("counts_per_turn", "3600")];

fn look(tilt: [f32; 2], settings: &[(&str, &str)], steps_per_s: f64) -> [i32; 2] {
    let mut rig = Rig::new(LOOK, settings);
    rig.change_pad(|pad| pad.right_stick = tilt);
    rig.wait_in_steps(1.0, steps_per_s);
    rig.take_motion()
}

#[track_caller]
fn assert_near(found: [i32; 2], expected: [i32; 2], slack: i32) {
    assert!(
        (0..2).all(|axis| (found[axis] - expected[axis]).abs() <= slack),
        "{found:?} is not {expected:?}"
    );
}

/// Feeds the gyro at 250 Hz with `deg_per_s`, the bias that `bias` gives for each second, and a sensor's noise.
fn turn_pad(rig: &mut Rig, seconds: u32, deg_per_s: [f32; 3], bias: impl Fn(f32) -> f32) {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..seconds * 250 {
        let bias = bias(rig.now.as_secs_f32());
        let reading = deg_per_s.map(|rate| (rate + bias + (random.f32() - random.f32()) * 0.5).to_radians());
        rig.change_pad(|pad| pad.gyro_rad_per_s = Some(reading));
        rig.wait_in_steps(0.004, 250.0);
    }
}

#[test]
fn full_tilt_is_look_scale_counts_every_thirtieth_of_a_second() {
    assert_near(look([1.0, 0.0], &[], 1000.0), [750, 0], 1);
    assert_near(look([0.0, 1.0], &[("look_scale", "10")], 1000.0), [0, -300], 1);
    assert_near(look([0.0, 1.0], &[("invert_look", "on")], 1000.0), [0, 750], 1);
    assert_near(look([1.0, 1.0], &[], 1000.0), [530, -530], 1);
}

#[test]
fn speed_rises_from_nothing_at_the_dead_zone_along_the_curve() {
    assert_near(look([0.17, 0.0], &[], 1000.0), [2, 0], 1);
    assert_near(look([0.56, 0.0], &[("look_curve", "1")], 1000.0), [375, 0], 1);
    assert_near(look([0.56, 0.0], &[("look_curve", "2")], 1000.0), [187, 0], 1);
}

#[test]
fn the_look_is_slower_while_zoomed() {
    let mut rig = Rig::new(LOOK, &[]);
    rig.change_pad(|pad| (pad.right_stick, pad.left_trigger) = ([1.0, 0.0], 1.0));
    rig.wait(1.0);
    assert_near(rig.take_motion(), [375, 0], 1);
}

#[test]
fn waking_from_suspend_does_not_spin_the_view() {
    let mut rig = Rig::new(LOOK, &[]);
    rig.change_pad(|pad| pad.right_stick = [1.0, 0.0]);
    rig.wait_in_steps(3600.0, 1.0 / 3600.0);
    assert_near(rig.take_motion(), [375, 0], 1);
}

#[test]
fn a_resting_pad_with_stick_offset_and_warming_gyro_never_moves_the_aim() {
    let mut rig = Rig::new(LOOK, &[("gyro_aim", "on")]);
    rig.change_pad(|pad| pad.right_stick = [0.08, -0.08]);
    turn_pad(&mut rig, 600, [0.0; 3], |seconds| 1.5 + seconds / 300.0);
    assert_eq!(rig.engine.report().input.mouse_counts, [0, 0]);
    assert_eq!(rig.take(|output| matches!(output, padfeel_core::Output::Input(_)).then_some(())).len(), 1);
}

#[test]
fn the_view_turns_as_the_pad_does_with_the_bias_taken_out() {
    let mut rig = Rig::new(LOOK, GYRO);
    turn_pad(&mut rig, 2, [0.0; 3], |_| 3.0);
    turn_pad(&mut rig, 1, [10.0, -90.0, 0.0], |_| 3.0);
    turn_pad(&mut rig, 10, [0.0; 3], |_| 3.0);
    assert_near(rig.take_motion(), [900, -100], 3);
}

#[test]
fn slow_tracking_is_not_mistaken_for_bias() {
    let mut rig = Rig::new(LOOK, GYRO);
    turn_pad(&mut rig, 2, [0.0; 3], |_| 1.0);
    turn_pad(&mut rig, 3, [0.0, -2.0, 0.0], |_| 1.0);
    assert_near(rig.take_motion(), [60, 0], 2);
}

#[test]
fn the_gyro_is_still_while_paused_or_until_zoomed() {
    let mut paused = Rig::new(LOOK, GYRO);
    paused.play("+right_thumb");
    turn_pad(&mut paused, 1, [0.0, 90.0, 0.0], |_| 0.0);
    assert_eq!(paused.take_motion(), [0, 0]);

    let mut zoomed = Rig::new(LOOK, &[GYRO, &[("gyro_aim", "zoomed")]].concat());
    turn_pad(&mut zoomed, 1, [0.0, 90.0, 0.0], |_| 0.0);
    zoomed.play("+left_trigger");
    turn_pad(&mut zoomed, 1, [0.0, 90.0, 0.0], |_| 0.0);
    assert_near(zoomed.take_motion(), [-450, 0], 2);
}

#[test]
fn a_flick_faces_where_the_stick_points_and_then_follows_it() {
    let mut rig = Rig::new(LOOK, &[("flick_stick", "on"), ("counts_per_turn", "3600")]);
    rig.change_pad(|pad| pad.right_stick = [1.0, 0.0]);
    rig.wait(0.1);
    assert_near(rig.take_motion(), [900, 0], 1);
    for degree in 1..=180 {
        let bearing = FRAC_PI_2 + (degree as f32).to_radians();
        rig.change_pad(|pad| pad.right_stick = [bearing.sin(), bearing.cos()]);
        rig.wait(0.002);
    }
    rig.change_pad(|pad| pad.right_stick = [0.0; 2]);
    rig.wait(0.5);
    assert_near(rig.take_motion(), [1800, 0], 1);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn look_speed_is_the_same_at_any_frame_rate(x in -1.0f32..1.0, y in -1.0f32..1.0, fps in 4.0f64..500.0) {
        assert_near(look([x, y], &[], fps), look([x, y], &[], 30.0), 1);
        assert_near(look([x, y], &[], 144.0), look([x, y], &[], 30.0), 1);
    }
}
