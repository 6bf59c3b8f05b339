//! `pad_reuse_us`: when a game's read of its input gets a new reading of the pad.

use std::time::Duration;

use padfeel_core::pad::{Button, Snapshot};
use padfeel_host::pad::PadChange;

use crate::rig::{JUMP_PROFILE, Rig, key, wait_until};

const TIMEOUT: Duration = Duration::from_secs(30);

#[test]
fn with_no_reuse_window_each_refresh_delivers_the_current_state_of_the_pad() {
    let rig = Rig::start(&format!("[settings]\npad_reuse_us = 0\n{JUMP_PROFILE}"), &[]);
    for (buttons, is_down) in [(&[Button::A][..], true), (&[], false)].repeat(10) {
        let buttons = buttons.iter().copied().collect();
        rig.change_without_waking(PadChange::Reading(1, Snapshot { buttons, ..Snapshot::default() }));
        rig.session.refresh_pad(TIMEOUT);
        assert_eq!(rig.remaining_inputs(), [key("space", is_down)]);
    }
    assert_eq!(rig.session.report()["controller_reuses"], 0);
}

#[test]
fn a_refresh_within_the_window_reuses_the_reading_and_is_counted() {
    let rig = Rig::start("[settings]\npad_reuse_us = 20000\n", &[]);
    wait_until("a reading is reused", || {
        rig.session.refresh_pad(TIMEOUT);
        rig.session.refresh_pad(TIMEOUT);
        rig.session.report()["controller_reuses"].as_u64() > Some(0)
    });
}
