//! A host that runs frames only while the engine wants them.

use padfeel_core::game::Reading;
use padfeel_core::{Event, FrameClock};

use crate::rig::Rig;

fn run_wanted_frame(rig: &mut Rig) {
    if rig.engine.wants_frames() {
        rig.engine.frame(rig.now, FrameClock::Timer, None);
    }
}

#[test]
fn the_pad_opens_menus_again_once_the_game_s_flags_are_out_of_reach() {
    let mut rig = Rig::new("fps", &[]);
    rig.send(Event::Frame(FrameClock::Timer, Reading { menu: Some(false), ..Reading::default() }));
    run_wanted_frame(&mut rig);
    rig.play("+start");
    assert!(rig.engine.in_menu());
}

#[test]
fn a_script_that_is_removed_lets_go_of_its_key() {
    let mut rig = Rig::new("", &[("key_script", "1:999:11")]);
    run_wanted_frame(&mut rig);
    assert_eq!(rig.play("1"), "+w");
    rig.send(Event::Settings(Box::default()));
    run_wanted_frame(&mut rig);
    assert_eq!(rig.play("1"), "-w");
    assert!(!rig.engine.wants_frames());
}
