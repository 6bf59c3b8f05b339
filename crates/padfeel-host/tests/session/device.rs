//! The device thread's scheduling, and the settings that it passes on.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::{Duration, Instant};

use crate::rig::{Rig, wait_until};

#[test]
fn an_idle_pad_that_is_polled_every_millisecond_steps_the_engine_every_25_ms() {
    let rig = Rig::start("", &[]);
    rig.polling.is_fast.store(true, SeqCst);
    let step_count = Arc::new(AtomicU32::new(0));
    let counter = step_count.clone();
    rig.session.add_source(move |_, _| {
        counter.fetch_add(1, SeqCst);
        Duration::MAX
    });
    // Input was last delivered at the connect, and the pad counts as in use for 250 ms after that.
    let connected_at = Instant::now();
    wait_until("the pad is idle", || connected_at.elapsed() > Duration::from_millis(500));

    let start = Instant::now();
    step_count.store(0, SeqCst);
    rig.polling.count.store(0, SeqCst);
    wait_until("the backend was polled 500 times", || rig.polling.count.load(SeqCst) >= 500);
    let (steps, elapsed) = (step_count.load(SeqCst), start.elapsed());
    let max_steps = elapsed.as_millis() as u32 / 25 + 2;
    assert!((1..=max_steps).contains(&steps), "{steps} steps in {elapsed:?}");
}

#[test]
fn enhanced_reports_are_requested_only_for_haptics_or_the_gyro() {
    let rig = Rig::start("", &[]);
    let changes = [
        ("haptics", "true", true),
        ("haptics", "false", false),
        ("gyro_aim", "zoomed", true),
        ("gyro_aim", "off", false),
        ("gyro_pointer", "true", true),
    ];
    for (key, value, expected) in changes {
        rig.session.set_setting(key, value).unwrap();
        wait_until(&format!("{key} = {value} gives {expected}"), || {
            rig.polling.requires_enhanced_reports.load(SeqCst) == expected
        });
    }
}

#[test]
fn the_link_setting_applies_the_guard_to_a_pad_detected_as_wired() {
    let rig = Rig::start("", &[]);
    assert_eq!(rig.session.report()["min_interval_ms"], 0);
    rig.session.set_setting("link", "wireless").unwrap();
    assert_eq!(rig.session.report()["min_interval_ms"], 50);
}
