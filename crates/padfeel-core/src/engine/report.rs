//! The engine's counters, as they appear in the report file.

use padfeel_haptics::PlayerStats;
use padfeel_haptics::detect::VoiceTrace;
use padfeel_haptics::exchange::ExchangeStats;
use serde::Serialize;

use super::{Engine, Focus, Output};
use crate::game::GameStats;
use crate::head::HeadAngles;
use crate::input::GameInput;
use crate::menu::PointerStats;
use crate::pad::PadInfo;

/// The version of the report's layout.
const FORMAT: u32 = 1;

/// What has been sent to the game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct InputCounts {
    /// Presses of keys and mouse buttons.
    pub presses: u64,
    /// Their releases.
    pub releases: u64,
    /// All mouse motion added up, right and down.
    pub mouse_counts: [i64; 2],
}

impl InputCounts {
    pub(super) fn note(&mut self, output: &Output) {
        match *output {
            Output::Input(GameInput::Key { down, .. } | GameInput::MouseButton { down, .. }) => {
                *(if down { &mut self.presses } else { &mut self.releases }) += 1;
            }
            Output::Input(GameInput::MouseMove { dx, dy }) => {
                self.mouse_counts[0] += i64::from(dx);
                self.mouse_counts[1] += i64::from(dy);
            }
            _ => {}
        }
    }
}

/// The engine's state and counters. Hosts add their own to it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    /// The version of this layout.
    pub format: u32,
    /// How long the engine has run.
    pub uptime_s: f64,
    /// The profile's name.
    pub profile: String,
    /// Whether the game has the keyboard.
    pub focused: bool,
    /// Whether the menu layer is in force.
    pub menu_active: bool,
    /// Whether the player holds fire.
    pub firing: bool,
    /// Whether a pad is there.
    pub controller_connected: bool,
    /// The pad that is read.
    pub controller: Option<PadInfo>,
    /// Its charge.
    pub battery_percent: Option<u8>,
    /// Its buttons, one bit for each number.
    pub button_mask: u32,
    /// Its left stick, right stick and two triggers.
    pub axes: [f32; 6],
    /// What has been sent to the game.
    #[serde(flatten)]
    pub input: InputCounts,
    /// The game's frames so far.
    pub frames: u64,
    /// Whether a probe has reached its end, so that the host should close the game.
    pub probe_ended: bool,
    /// What the menu pointer has done.
    #[serde(flatten)]
    pub pointer: PointerStats,
    /// Where the head points.
    pub head: HeadAngles,
    /// What has been done with the game's memory.
    #[serde(flatten)]
    pub game: GameStats,
    /// What the detector has found.
    #[serde(flatten)]
    pub detection: ExchangeStats,
    /// What it has seen in each voice.
    pub voice_traces: Vec<VoiceTrace>,
    /// What became of it.
    #[serde(flatten)]
    pub link: PlayerStats,
}

impl Engine {
    /// The state and counters as of the last event.
    pub fn report(&self) -> Report {
        let pad = self.controls.pad.unwrap_or_default();
        Report {
            format: FORMAT,
            uptime_s: self.now.as_secs_f64(),
            profile: self.profile.name.clone(),
            focused: self.focus == Focus::Held,
            menu_active: self.in_menu(),
            firing: self.firing,
            controller_connected: self.pad.is_some(),
            controller: self.pad.clone(),
            battery_percent: self.battery_percent,
            button_mask: pad.buttons.0,
            axes: pad.axes(),
            input: self.counts,
            frames: self.scripts.frame,
            probe_ended: self.probe_has_ended(),
            pointer: self.pointer.stats(),
            head: self.head.angles(),
            game: self.inspector.stats(),
            detection: self.exchange.stats(),
            voice_traces: self.exchange.voice_traces(),
            link: self.player.stats(self.now),
        }
    }
}
