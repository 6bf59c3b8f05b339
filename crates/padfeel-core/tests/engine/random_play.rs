//! A seeded stream of play and mishaps.

use std::time::Duration;

use fastrand::Rng;
use padfeel_core::pad::{Button, PadInfo, Snapshot};
use padfeel_core::profile::BUNDLED;
use padfeel_core::settings::GyroAim;
use padfeel_core::{Event, Profile, Settings};
use padfeel_haptics::{ActuatorKind, Heard, Link, Pulse, PulseKind};

const EVERY_KIND_OF_BINDING: &str = "
    menu_follows_cursor = true
    [always]
    start = ['escape', 'menu_toggle']
    [gameplay]
    left_stick = 'wasd'
    right_stick = 'look'
    a = { tap = 'e', hold = ['left_ctrl', 'r'] }
    b = { toggle = 'c', press = 'e' }
    'a+b' = 'mouse_left'
    'a+b+x' = { toggle = 'layer:alt' }
    left_shoulder = 'layer:alt'
    right_trigger = 'gamepad'
    [layers.alt]
    left_stick = 'arrows'
    a = { tap = 'menu_on' }
    [menu]
    a = 'enter'
    b = { hold = 'menu_off' }";

pub struct RandomPlay {
    random: Rng,
    pad: Snapshot,
    profiles: Vec<Profile>,
}

impl RandomPlay {
    pub fn new(seed: u64) -> Self {
        let sources = BUNDLED.iter().copied().chain([("all", EVERY_KIND_OF_BINDING), ("none", "")]);
        let profiles = sources.map(|(name, source)| Profile::parse(name, source).unwrap()).collect();
        Self { random: Rng::with_seed(seed), pad: Snapshot::default(), profiles }
    }

    pub fn profile(&mut self) -> Profile {
        self.random.choice(&self.profiles).unwrap().clone()
    }

    /// The time to the next event: bursts of combat, lulls, and now and then a suspend.
    pub fn pause(&mut self) -> Duration {
        Duration::from_micros(match self.random.u32(..10_000) {
            0 => self.random.u64(..600_000_000),
            1..1000 => self.random.u64(..20_000_000),
            _ => self.random.u64(..90_000),
        })
    }

    /// Whether the host stalls until the next event, and so makes none of the steps that it was asked for.
    pub fn stalls(&mut self) -> bool {
        self.random.u32(..100) == 0
    }

    pub fn event(&mut self, now: Duration) -> Event {
        let random = &mut self.random;
        match random.u32(..1000) {
            0..3 => Event::PadDisconnected,
            3..12 => {
                self.pad = Snapshot::default();
                let link = if random.bool() { Link::Wired } else { Link::Wireless };
                Event::PadConnected(PadInfo {
                    link,
                    actuator: actuator(random),
                    ..PadInfo::virtual_pad("pad")
                })
            }
            12..30 => Event::Focus(random.u32(..4) > 0),
            30..45 => Event::CursorCaptured(random.u32(..4) > 0),
            45..60 => Event::MouseFire(random.bool()),
            60..63 => Event::Profile(Box::new(self.profile())),
            63..66 => Event::Settings(Box::new(Settings {
                strength: random.f64() * 2.0,
                pad_to_keys: random.u32(..4) > 0,
                flick_stick: random.bool(),
                gyro_aim: if random.bool() { GyroAim::On } else { GyroAim::Off },
                pulse_ms: random.u32(10..=200),
                ..Settings::default()
            })),
            66..69 => Event::TestPulse,
            69..74 => Event::PulseFailed,
            74..500 => {
                let kind = random.choice([PulseKind::Shot, PulseKind::Blast, PulseKind::Impact]).unwrap();
                let body_s = random.f32() * if kind == PulseKind::Blast { 1.0 } else { 0.1 };
                let pulse =
                    Pulse { kind, intensity: random.f32(), sharpness: random.f32(), pan: 0.0, body_s };
                // A sound server that restarts delivers old sound.
                let age_ms = if random.u32(..50) == 0 { random.u64(..3000) } else { 0 };
                Event::Pulse(Heard { at: now.saturating_sub(Duration::from_millis(age_ms)), pulse })
            }
            500..850 => {
                let button = *random.choice(Button::ALL).unwrap();
                self.pad.buttons.set(button, random.u32(..3) == 0);
                Event::Pad(self.pad)
            }
            _ => {
                let mut axis = || match random.u32(..200) {
                    0 => f32::NAN,
                    1..100 => 0.0,
                    _ => random.f32() * 2.2 - 1.1,
                };
                (self.pad.left_stick, self.pad.right_stick) = ([axis(), axis()], [axis(), axis()]);
                (self.pad.left_trigger, self.pad.right_trigger) = (axis(), axis());
                self.pad.gyro_rad_per_s = Some([axis(), axis(), axis()]);
                Event::Pad(self.pad)
            }
        }
    }
}

fn actuator(random: &mut Rng) -> ActuatorKind {
    random
        .choice([ActuatorKind::Motors, ActuatorKind::Motors, ActuatorKind::Coils, ActuatorKind::CoreHaptics])
        .unwrap()
}
