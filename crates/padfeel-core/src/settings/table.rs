//! The one table of settings. The file, the environment, the panel and the manual are all driven by it.

use padfeel_haptics::{DetectorKind, Link};
use serde::{Deserialize, Serialize};

use super::Kind::{Choice, Number, Switch, Text};
use super::Scope::{Launch, Live, Start};
use super::Setting;
use super::SwitchText::{ExactlyOne, LeadingOne, Present, UnlessLeadingZero};

/// When turning the pad turns the view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GyroAim {
    /// Never.
    Off,
    /// Always in play.
    On,
    /// Only while a `zoom` binding is active.
    Zoomed,
}

/// The settings that a session reads once: a recording needs the engine's initial state, the audio thread cannot
/// allocate a capture buffer, and the pad backend is chosen at the start.
pub(super) const RESTART_KEYS: [&str; 4] =
    ["record", "audio_capture_wav", "audio_capture_seconds", "probe_input_file"];

/// The link type that the link guard assumes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LinkMode {
    /// The detected link type.
    Auto,
    /// Wired, whatever was detected.
    Wired,
    /// Wireless, whatever was detected.
    Wireless,
}

impl LinkMode {
    /// The link type that replaces the detected one, or `None` for [`Auto`](Self::Auto).
    pub fn to_override(self) -> Option<Link> {
        match self {
            Self::Auto => None,
            Self::Wired => Some(Link::Wired),
            Self::Wireless => Some(Link::Wireless),
        }
    }
}

macro_rules! settings {
    ($([$group:literal] $(
        $(#[doc = $doc:literal])+ $key:ident: $type:ty = $default:expr, $variable:literal, $kind:expr, $scope:expr;
    )+)+) => {
        /// The value of every setting.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub struct Settings {
            $($($(#[doc = $doc])+ pub $key: $type,)+)+
        }

        impl Default for Settings {
            fn default() -> Self {
                Self { $($($key: $default,)+)+ }
            }
        }

        /// Every setting, in the manual's order.
        pub const TABLE: &[Setting] = &[$($(Setting {
            key: stringify!($key),
            variable: $variable,
            group: $group,
            about: concat!($($doc),+).trim_ascii(),
            kind: $kind,
            scope: $scope,
        },)+)+];
    };
}

settings! {
    ["Haptics"]
    /// Whether the game's sound is felt at all.
    haptics: bool = true, "HAPTICS", Switch(UnlessLeadingZero), Live;
    /// How hard pulses are. It never changes which sounds are felt.
    strength: f64 = 1.0, "STRENGTH", Number { min: 0.0, max: 4.0, step: 0.05 }, Live;
    /// Which sounds are felt, from 0 (my shots only) to 1 (every impact).
    sensitivity: f64 = 0.5, "SENSITIVITY", Number { min: 0.0, max: 1.0, step: 0.05 }, Live;
    /// The detector that decides what is felt.
    detector: DetectorKind = DetectorKind::default(), "DETECTOR", Choice(&["learnt", "classic"]), Live;
    /// Whether single voices are listened to where they can be heard, besides the mix.
    voice_onsets: bool = true, "HAPTICS_ONSET", Switch(UnlessLeadingZero), Live;
    /// How much padfeel's mixer lifts a voice that sits on the listener. Only ports that use that mixer have it.
    self_gain_db: f64 = 18.0, "SELF_GAIN_DB", Number { min: 0.0, max: 24.0, step: 0.5 }, Live;
    /// The shortest time for which a motor is driven.
    pulse_ms: u32 = 60, "PULSE_MS", Number { min: 10.0, max: 200.0, step: 5.0 }, Live;
    /// Whether the trigger kicks on the player's own shots, on pads that can.
    trigger_kick: bool = true, "TRIGGER_KICK", Switch(UnlessLeadingZero), Live;
    /// Whether a DualSense plays waveforms on its voice coils, in place of rumble.
    coils: bool = true, "COILS", Switch(UnlessLeadingZero), Start;
    /// The name of the four-channel sound output that leads to the coils over USB. Unset, the pad's own is found.
    coil_output: Option<String> = None, "COIL_OUTPUT", Text, Launch;
    /// How far ahead of its sound the DLL sends a pulse, to make up for the pad's own delay. Unset, it follows the pad.
    lead_ms: Option<u32> = None, "LEAD_MS", Number { min: 0.0, max: 100.0, step: 1.0 }, Live;

    ["Link guard"]
    /// Whether pulses are paced and suspended to protect a wireless link.
    link_guard: bool = true, "HAPTICS_GUARD", Switch(UnlessLeadingZero), Start;
    /// The link type that the guard assumes. With `auto`, a pad whose link cannot be detected counts as wireless.
    link: LinkMode = LinkMode::Auto, "LINK", Choice(&["auto", "wired", "wireless"]), Start;
    /// The least time between pulses. Unset, it follows the link.
    min_interval_ms: Option<u32> = None, "HAPTIC_MIN_INTERVAL_MS", Number { min: 0.0, max: 5000.0, step: 10.0 }, Start;
    /// How long a pad gets no pulse after it connects. Unset, 3000 when wireless and 0 when wired.
    connect_grace_ms: Option<u32> = None, "HAPTIC_CONNECT_GRACE_MS", Number { min: 0.0, max: 60_000.0, step: 100.0 }, Start;

    ["Controls"]
    /// Whether the profile's `[gameplay]` bindings apply. Off, the game gets a live analogue pad in play.
    pad_to_keys: bool = true, "PAD2KEY", Switch(UnlessLeadingZero), Live;
    /// Look speed at full tilt, in mouse counts per 1/30 s.
    look_scale: f64 = 25.0, "LOOKSCALE", Number { min: -1000.0, max: 1000.0, step: 0.5 }, Live;
    /// The tilt below which a look or mouse stick does nothing.
    look_dead_zone: f64 = 0.15, "LOOK_DEAD_ZONE", Number { min: 0.0, max: 0.8, step: 0.01 }, Live;
    /// The power of the response curve: 1 is linear, and more gives finer aim near the centre.
    look_curve: f64 = 1.5, "LOOK_CURVE", Number { min: 0.5, max: 4.0, step: 0.1 }, Live;
    /// Whether pushing the look stick up looks down.
    invert_look: bool = false, "INVERT_LOOK", Switch(LeadingOne), Live;
    /// The share of look and gyro speed that is left while a `zoom` binding is active.
    zoom_look_scale: f64 = 0.5, "ZOOM_LOOK_SCALE", Number { min: 0.05, max: 1.0, step: 0.05 }, Live;
    /// The tilt at which a stick presses a direction in play.
    move_dead_zone: f64 = 0.35, "MOVE_DEAD_ZONE", Number { min: 0.15, max: 0.9, step: 0.05 }, Live;
    /// When turning the pad turns the view.
    gyro_aim: GyroAim = GyroAim::Off, "GYRO_AIM", Choice(&["off", "on", "zoomed"]), Live;
    /// How many degrees the view turns for each degree of the pad.
    gyro_scale: f64 = 2.0, "GYRO_SCALE", Number { min: 0.1, max: 20.0, step: 0.1 }, Live;
    /// Whether the look stick snaps the view to where it points, leaving up and down to the gyro.
    flick_stick: bool = false, "FLICK_STICK", Switch(LeadingOne), Live;
    /// The mouse counts that turn the game's view once around. Gyro aim and flick stick rely on it.
    counts_per_turn: u32 = 3273, "COUNTS_PER_TURN", Number { min: 100.0, max: 1e6, step: 10.0 }, Live;
    /// How long a press must last to be a hold and not a tap.
    hold_ms: u32 = 250, "HOLD_MS", Number { min: 50.0, max: 2000.0, step: 10.0 }, Live;
    /// How old a pad reading may be before a DirectInput read waits for a new one. `run` has no such reads.
    pad_reuse_us: u32 = 4000, "PAD_REUSE_US", Number { min: 0.0, max: 20_000.0, step: 100.0 }, Start;
    /// Whether the virtual gamepad's `Poll` answers `DI_OK`, for games that take `DI_NOEFFECT` for a failure.
    poll_ok: bool = false, "POLL_OK", Switch(LeadingOne), Start;

    ["Menu pointer and head"]
    /// Whether a finger on the pad's touchpad moves the menu cursor.
    touchpad_pointer: bool = true, "TOUCHPAD_POINTER", Switch(UnlessLeadingZero), Live;
    /// Whether turning the pad moves the menu cursor.
    gyro_pointer: bool = false, "GYRO_POINTER", Switch(LeadingOne), Live;
    /// Whether the menu cursor follows the head between taps.
    head_pointer: bool = false, "GAZE_POINTER", Switch(LeadingOne), Live;
    /// The loopback UDP port on which OpenTrack's head pose arrives, usually 4242; 0 is off.
    opentrack_port: u32 = 0, "OPENTRACK_PORT", Number { min: 0.0, max: 65_535.0, step: 1.0 }, Launch;
    /// `yaw,pitch` in degrees, in place of the real head pose. Positive yaw turns left.
    simulated_head: Option<String> = None, "SIM_HEAD", Text, Launch;

    ["Files"]
    /// The profile's name or file, where `--profile` does not give one.
    profile: Option<String> = None, "PROFILE", Text, Launch;
    /// A JSON file of all counters, replaced each second and at exit. It replaces only an empty file or an earlier report.
    report: Option<String> = None, "REPORT", Text, Launch;
    /// A new file in which the run is recorded for `padfeel replay`.
    record: Option<String> = None, "RECORD", Text, Launch;
    /// A new WAV file that gets the sound which the detector hears.
    audio_capture_wav: Option<String> = None, "AUDIO_CAPTURE_WAV", Text, Launch;
    /// How much sound that file gets.
    audio_capture_seconds: f64 = 30.0, "AUDIO_CAPTURE_SECONDS", Number { min: 0.0, max: 3600.0, step: 0.1 }, Launch;

    ["Game memory"]
    /// Logs the profile's control watches every 60 frames.
    control_log: bool = false, "CTLLOG", Switch(Present), Launch;
    /// Logs the profile's trace watches and trace points.
    trace: bool = false, "A10_TRACE", Switch(Present), Launch;
    /// Lets the profile write its gamepad preset into the game's memory.
    gamepad_preset: bool = false, "A10_GAMEPAD", Switch(ExactlyOne), Launch;
    /// Lets the profile write its diagnostic shortcuts into the game's memory each frame.
    autoplay: bool = false, "A10_AUTOPLAY", Switch(ExactlyOne), Launch;

    ["Scripts and probes"]
    /// `first:last:hexScanCode,...`: keys held over ranges of frames.
    key_script: Option<String> = None, "KEYSEQ", Text, Launch;
    /// `first:last:dx:dy,...`: mouse counts added each frame.
    look_script: Option<String> = None, "LOOKSEQ", Text, Launch;
    /// `first:last:button,...`: pad buttons held.
    pad_script: Option<String> = None, "PADSEQ", Text, Launch;
    /// `first:last:lx:ly:rx:ry,...`: stick positions.
    stick_script: Option<String> = None, "STICKSEQ", Text, Launch;
    /// `frame:u:v,...`: menu taps, from 0:0 at the top left to 1:1.
    tap_script: Option<String> = None, "TAPSEQ", Text, Launch;
    /// A ready-made script, by name: built in, or from the profile's `[probes]`.
    probe_mode: Option<String> = None, "PROBE_MODE", Text, Launch;
    /// Leaves out the probe mode's own presses.
    no_probe_input: bool = false, "NO_PROBE_INPUT", Switch(Present), Launch;
    /// A JSON file that stands in for a wired pad with rumble.
    probe_input_file: Option<String> = None, "PROBE_INPUT_FILE", Text, Launch;
    /// The frame from which that file is obeyed. Pointer and cursor probes also start there, in place of frame 300.
    probe_input_from_frame: u32 = 0, "PROBE_INPUT_FROM_FRAME", Number { min: 0.0, max: 1e9, step: 1.0 }, Launch;
    /// The time after which a probe ends and the game is closed. Unset, 1800 with that file and otherwise no limit.
    probe_live_seconds: Option<u32> = None, "PROBE_LIVE_SECONDS", Number { min: 1.0, max: 3600.0, step: 1.0 }, Launch;
    /// The frame at which a probe ends and the game is closed.
    probe_frames: Option<u32> = None, "PROBE_FRAMES", Number { min: 1.0, max: 1e9, step: 1.0 }, Launch;
    /// `u,v`: hovers the menu pointer there from frame 300, and logs its progress.
    probe_pointer: Option<String> = None, "PROBE_POINTER", Text, Launch;
    /// Moves the mouse in even steps and logs how the cursor answers.
    probe_mouse_trace: bool = false, "PROBE_MOUSE_TRACE", Switch(Present), Launch;
    /// Moves the mouse in growing steps and logs the game's acceleration curve.
    probe_mouse_stair: bool = false, "PROBE_MOUSE_STAIR", Switch(Present), Launch;
    /// Searches the game's memory for its cursor.
    probe_find_cursor: bool = false, "PROBE_FIND_CURSOR", Switch(Present), Launch;
}
