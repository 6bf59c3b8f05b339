//! Pacing, grace and suspension.

use padfeel_haptics::ActuatorKind::{Coils, CoreHaptics};
use padfeel_haptics::Link::{Wired, Wireless};
use padfeel_haptics::player::GuardConfig;
use padfeel_haptics::{Link, PlayerConfig};

use crate::pad::{Pad, SHOT, START_MS, ms};

impl Pad {
    fn guarded(link: Link, guard: GuardConfig) -> Self {
        Self::configured(link, CoreHaptics, PlayerConfig { guard, ..PlayerConfig::default() })
    }

    /// Whether a shot `wait_ms` from now plays.
    fn plays_after(&mut self, wait_ms: u64) -> bool {
        let before = self.stats().pulses_played;
        self.offer(self.now_ms + wait_ms, SHOT);
        self.stats().pulses_played > before
    }

    /// Drops `wait_ms` from now, and comes back a second later on `link`.
    fn drop_after(&mut self, wait_ms: u64, link: Link) {
        self.run_until(self.now_ms + wait_ms);
        self.player.disconnect(ms(self.now_ms));
        self.run_until(self.now_ms + 1000);
        self.player.connect(ms(self.now_ms), link, Coils);
    }

    /// Plays a pulse `wait_ms` from now, and drops a second later.
    fn strike_after(&mut self, wait_ms: u64) {
        assert!(self.plays_after(wait_ms));
        self.drop_after(1000, Wireless);
    }

    /// Two strikes. Returns the suspension's whole length in seconds.
    fn suspend(&mut self) -> f64 {
        self.strike_after(5000);
        self.strike_after(5000);
        self.stats().suspension_left_s + 1.0
    }
}

#[test]
fn core_haptics_over_bluetooth_gets_four_pulses_a_second() {
    let mut pad = Pad::new(Wireless, CoreHaptics);
    pad.fire(77, 130);
    let pulses = pad.pulses();
    assert!((36..=40).contains(&pulses.len()), "{}", pulses.len());
    assert!(pulses.windows(2).all(|pair| pair[1].0 - pair[0].0 >= 250));
}

#[test]
fn five_rapid_pulses_play_once_and_none_after_a_disconnect() {
    let mut pad = Pad::new(Wireless, CoreHaptics);
    pad.fire(5, 1);
    pad.player.disconnect(ms(pad.now_ms));
    assert!(!pad.plays_after(1000));
    let stats = pad.stats();
    assert_eq!((stats.pulses_played, stats.held_rate, stats.held_disconnected), (1, 4, 1));
}

#[test]
fn a_wired_pad_has_no_grace_and_no_pacing() {
    let mut pad = Pad::new(Wired, CoreHaptics);
    assert!(pad.plays_after(0) && pad.plays_after(1));
}

#[test]
fn a_wireless_pad_gets_three_seconds_of_grace_after_every_connect() {
    let mut pad = Pad::new(Wireless, Coils);
    for _ in 0..2 {
        assert!(!pad.plays_after(2999) && pad.plays_after(1));
        pad.drop_after(20_000, Wireless);
    }
    let stats = pad.stats();
    assert_eq!((stats.held_grace, stats.connects, stats.disconnects), (2, 3, 2));
    assert_eq!(
        [stats.last_played_s, stats.last_disconnect_s, stats.last_connect_s],
        [27.0, 47.0, 48.0].map(Some)
    );
}

#[test]
fn pairs_of_drops_after_pulses_suspend_for_ever_longer_up_to_a_cap() {
    let mut pad = Pad::new(Wireless, Coils);
    for expected_s in [60, 120, 240, 480, 480] {
        assert_eq!(pad.suspend(), expected_s as f64);
        assert!(!pad.plays_after(1000 * expected_s - 1001) && pad.plays_after(1));
    }
    let stats = pad.stats();
    assert_eq!((stats.suspensions, stats.held_suspended, stats.disconnects_after_pulses), (5, 5, 10));
}

#[test]
fn one_drop_after_a_pulse_slows_the_pace_until_ten_calm_minutes_forgive_everything() {
    let mut pad = Pad::new(Wireless, Coils);
    assert_eq!(pad.stats().min_interval_ms, 0);
    pad.strike_after(START_MS);
    assert!(pad.plays_after(5000) && !pad.plays_after(70));
    assert_eq!(pad.stats().min_interval_ms, 250);
    pad.strike_after(1000);
    pad.run_until(pad.now_ms + 660_000);
    assert_eq!((pad.stats().min_interval_ms, pad.suspend()), (0, 60.0));
}

#[test]
fn drops_long_after_a_pulse_or_far_apart_never_suspend() {
    let mut pad = Pad::new(Wireless, Coils);
    for _ in 0..4 {
        assert!(pad.plays_after(5000));
        pad.drop_after(10_001, Wireless);
    }
    assert_eq!(pad.stats().disconnects_after_pulses, 0);
    (0..4).for_each(|_| pad.strike_after(120_000));
    assert_eq!((pad.stats().disconnects_after_pulses, pad.stats().suspensions), (4, 0));
}

#[test]
fn pulling_or_plugging_the_cable_mid_fire_is_not_held_against_the_link() {
    let mut pad = Pad::new(Wired, Coils);
    for link in [Wired, Wired, Wireless, Wired, Wireless, Wired, Wireless] {
        assert!(pad.plays_after(5000) && pad.plays_after(70));
        pad.drop_after(100, link);
    }
    assert_eq!(pad.stats().suspensions, 0);
}

#[test]
fn a_wired_pad_plays_during_a_suspension() {
    let mut pad = Pad::new(Wireless, Coils);
    pad.suspend();
    pad.drop_after(20_000, Wired);
    assert!(pad.plays_after(0));
}

#[test]
fn the_interval_and_the_grace_can_be_set_for_every_link() {
    for link in [Wired, Wireless] {
        let mut pad = Pad::guarded(
            link,
            GuardConfig {
                min_interval: Some(ms(120)),
                connect_grace: Some(ms(500)),
                ..GuardConfig::default()
            },
        );
        assert!(!pad.plays_after(499) && pad.plays_after(1) && pad.plays_after(120) && !pad.plays_after(119));
    }
}

#[test]
fn without_the_guard_everything_plays() {
    let mut pad = Pad::guarded(Wireless, GuardConfig { enabled: false, ..GuardConfig::default() });
    assert!(pad.plays_after(0) && pad.plays_after(1));
    (0..4).for_each(|_| pad.strike_after(1));
    assert!(!pad.stats().guard_enabled);
}

#[test]
fn the_configured_link_overrides_the_detected_link() {
    for (detected, configured, is_guarded) in [(Wired, Wireless, true), (Wireless, Wired, false)] {
        let mut pad =
            Pad::guarded(detected, GuardConfig { link: Some(configured), ..GuardConfig::default() });
        assert_eq!(pad.plays_after(0), !is_guarded, "grace period");
        assert!(pad.plays_after(5000));
        assert_eq!(pad.plays_after(1), !is_guarded, "pacing");
        pad.drop_after(100, detected);
        assert_eq!(pad.stats().disconnects_after_pulses, u64::from(is_guarded));
    }
}
