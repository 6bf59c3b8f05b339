//! The settings, the pad, its coils and a test pulse, through a real session.

use std::time::Duration;

use padfeel_core::Event;
use padfeel_core::pad::PadInfo;
use padfeel_core::settings::Overrides;
use padfeel_haptics::{ActuatorKind, Link};
use padfeel_host::{Session, SessionOptions};
use serde_json::Value;

use super::Finding;

const PATIENCE: Duration = Duration::from_secs(10);
/// A pad sends its battery level with its first full input report, if it has one.
const BATTERY_TIMEOUT: Duration = Duration::from_secs(2);
/// Long enough for the pulse to play out before the session ends.
const PULSE_TIME: Duration = Duration::from_millis(300);

pub fn examine(found: &mut dyn FnMut(Finding)) {
    let session = match Session::start(SessionOptions { settings: overrides(), ..SessionOptions::default() })
    {
        Ok(session) => session,
        Err(error) => {
            let fix = "correct the profile, or the `profile` setting that names it";
            return found(Finding::broken("Settings", error.to_string(), fix));
        }
    };
    session.wait_until_ready(PATIENCE);
    if let Some(error) = session.report()["config_error"].as_str() {
        found(Finding::broken(
            "Settings",
            error,
            "correct each line that is named; it is skipped until then",
        ));
    }

    let pads = session.pads();
    let Some((pad, others)) = pads.split_first() else {
        return found(Finding::broken("Pad", "none can be read", get_no_pad_fix(cfg!(windows))));
    };
    if pad.link == Link::Wireless && !pad.is_steam_copy() {
        wait_for(&session, BATTERY_TIMEOUT, |report| !report["battery_percent"].is_null());
    }
    let report = wait_for(&session, PATIENCE, |report| !report["haptics_route"].is_null());
    let link = if pad.link == Link::Wired { "wired" } else { "wireless" };
    let battery = report["battery_percent"].as_u64().map(|percent| format!(", battery {percent}%"));
    found(Finding::good("Pad", format!("{}, {link}{}", pad.name, battery.unwrap_or_default())));
    if pad.is_steam_copy() {
        found(Finding::good(
            "Pad",
            "this is Steam's copy, whose link type is unknown and counts as wireless",
        ));
    }
    list_windows_limits(pad, &report).filter(|_| cfg!(windows)).for_each(&mut *found);
    for other in others {
        let why = if other.is_steam_copy() { "as it is Steam's copy" } else { "until it is used" };
        found(Finding::good("Pad", format!("{} is not read, {why}", other.name)));
    }

    let route = report["haptics_route"].as_str().unwrap_or("an unknown path");
    let uses_coils = session
        .with_engine(|engine, _| engine.pad().is_some_and(|(pad, _)| pad.actuator == ActuatorKind::Coils));
    match (report["haptics_fix"].as_str(), uses_coils) {
        (Some(fix), true) => found(Finding::limited("Coils", route, fix)),
        (Some(fix), false) => found(Finding::limited("Coils", format!("out of reach; using {route}"), fix)),
        (None, true) => found(Finding::good("Coils", route)),
        (None, false) => {}
    }
    if report["haptics_state"] == "disabled" {
        let fix = "set `haptics = true` and a `strength` above 0, in the settings file or the environment";
        found(Finding::limited("Settings", "haptics are switched off, so no game will be felt", fix));
    }
    found(test_pulse(&session, route));
}

fn get_no_pad_fix(is_windows: bool) -> &'static str {
    if is_windows {
        "plug a pad in or pair it, and press one of its buttons; padfeel cannot read a DirectInput-only pad, \
         so switch such a pad to its XInput mode"
    } else {
        "plug a pad in or pair it, and press one of its buttons"
    }
}

/// The limits of `pad` that apply only on Windows.
fn list_windows_limits(pad: &PadInfo, report: &Value) -> impl Iterator<Item = Finding> {
    const SONY: u16 = 0x054C;
    let enhanced_reports = (pad.vendor == SONY && pad.link == Link::Wireless).then(|| {
        let text =
            "haptics, the gyro and this check switch it to a report format that DirectInput cannot read";
        Finding::limited(
            "Pad",
            text,
            "use a cable, or turn the pad off and on before a DirectInput game reads it",
        )
    });
    let trigger_kick = (report["haptics_route"] == "rumble through XInput")
        .then(|| Finding::good("Trigger kick", "none, as XInput has no trigger motors"));
    enhanced_reports.into_iter().chain(trigger_kick)
}

/// The check leaves a running game's files alone, and does not wait out a wireless pad's grace.
fn overrides() -> Overrides {
    let mut overrides = Overrides::default();
    for (key, value) in [("report", ""), ("record", ""), ("connect_grace_ms", "0")] {
        overrides.set(key, value).expect("these settings take these values");
    }
    overrides
}

fn test_pulse(session: &Session, route: &str) -> Finding {
    const SUBJECT: &str = "Test pulse";
    // A pulse that a busy machine holds up for 100 ms is dropped, so one may not be enough.
    let was_taken = (0..5).any(|_| {
        session.send(Event::TestPulse);
        session.sleep(PULSE_TIME);
        session.report()["haptic_writes"] != 0
    });
    if was_taken {
        let (path, _why) = route.split_once(", as ").unwrap_or((route, ""));
        return Finding::good(SUBJECT, format!("sent by {path}"));
    }
    let text = format!("not taken: {}", session.report()["haptics_state"].as_str().unwrap_or_default());
    Finding::broken(SUBJECT, text, "use a pad that has rumble, in its XInput mode if it has several")
}

/// The report once it is `ready`, or the latest if that takes too long.
fn wait_for(session: &Session, timeout: Duration, ready: impl Fn(&Value) -> bool) -> Value {
    let end = session.now() + timeout;
    loop {
        let report = session.report();
        if ready(&report) || session.now() > end || !session.sleep(Duration::from_millis(10)) {
            return report;
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_windows_limit_is_reported_only_for_the_affected_pad() {
        let list_texts = |vendor, link, route: &str| {
            let pad = PadInfo { vendor, link, ..PadInfo::virtual_pad("pad") };
            let report = json!({ "haptics_route": route });
            list_windows_limits(&pad, &report).map(|finding| finding.text).collect::<String>()
        };
        assert!(list_texts(0x054C, Link::Wireless, "rumble through SDL").contains("DirectInput cannot read"));
        assert_eq!(list_texts(0x054C, Link::Wired, "rumble through SDL"), "");
        assert_eq!(
            list_texts(0x045E, Link::Wireless, "rumble through XInput"),
            "none, as XInput has no trigger motors"
        );
        assert!(get_no_pad_fix(true).contains("XInput mode") && !get_no_pad_fix(false).contains("XInput"));
    }
}
