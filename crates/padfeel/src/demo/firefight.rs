//! The firefight's script, played through the mixer as a game would play it.

use std::ops::Range;
use std::time::Duration;

use padfeel_haptics::mixer::{Mixer, MixerControl, MixerError, Placement, Samples, Voice, VoiceParams};
use padfeel_haptics::{Frame, Listener};

use super::synth;

pub const RATE_HZ: u32 = 48_000;
/// Every time in the script is a whole number of blocks.
pub const BLOCK_MS: u32 = 5;
pub const SCENE_MS: u32 = 1600;
pub const LENGTH_MS: u32 = SCENE_MS * SCENES.len() as u32;
/// More than ever sound at once.
pub const MAX_VOICES: usize = 16;
/// How long the game takes from the trigger to the sound.
const FIRE_LAG_MS: u32 = 30;

pub type Block = [Frame; (RATE_HZ * BLOCK_MS / 1000) as usize];

#[derive(Clone, Copy)]
enum Sound {
    Chatter,
    Rifle,
    Shotgun,
    Explosion,
}

pub struct Scene {
    pub title: &'static str,
    sound: Sound,
    starts_ms: &'static [u32],
    /// Metres right, up and ahead of the player, or `None` for a sound that has no place.
    position: Option<[f32; 3]>,
    /// How long the trigger is held for each sound.
    trigger_ms: u32,
}

const IN_HAND: Option<[f32; 3]> = Some([0.1, -0.3, 1.1]);

/// Nothing is to be felt for the first three seconds, which a wireless pad spends settling.
#[rustfmt::skip]
pub const SCENES: [Scene; 6] = [
    Scene { title: "Music", sound: Sound::Chatter, starts_ms: &[], position: None, trigger_ms: 0 },
    Scene { title: "A voice on the radio", sound: Sound::Chatter, starts_ms: &[200], position: None, trigger_ms: 0 },
    Scene { title: "Your rifle", sound: Sound::Rifle, starts_ms: &[330, 490, 650, 810, 970, 1130, 1290], position: IN_HAND, trigger_ms: 160 },
    Scene { title: "Distant gunfire", sound: Sound::Rifle, starts_ms: &[330, 450, 570, 970, 1090, 1210], position: Some([6.0, 0.0, 9.0]), trigger_ms: 0 },
    Scene { title: "Your shotgun", sound: Sound::Shotgun, starts_ms: &[170, 890], position: IN_HAND, trigger_ms: 120 },
    Scene { title: "A grenade, to your left", sound: Sound::Explosion, starts_ms: &[250], position: Some([-0.8, 0.0, 0.6]), trigger_ms: 0 },
];

/// When the trigger is held, with back-to-back presses joined.
pub fn presses_ms() -> Vec<Range<u32>> {
    let fired = cues().filter(|(_, scene)| scene.trigger_ms > 0);
    let presses: Vec<_> =
        fired.map(|(at_ms, scene)| at_ms - FIRE_LAG_MS..at_ms - FIRE_LAG_MS + scene.trigger_ms).collect();
    presses
        .chunk_by(|press, next| press.end == next.start)
        .map(|run| run[0].start..run[run.len() - 1].end)
        .collect()
}

fn cues() -> impl Iterator<Item = (u32, &'static Scene)> {
    (0..)
        .zip(&SCENES)
        .flat_map(|(index, scene)| scene.starts_ms.iter().map(move |at_ms| (index * SCENE_MS + at_ms, scene)))
}

#[derive(Clone)]
pub struct Sounds {
    music: Samples,
    by_sound: [Samples; 4],
}

impl Sounds {
    pub fn synthesise() -> Result<Self, MixerError> {
        let by_sound = [synth::chatter()?, synth::gunshot(1.0)?, synth::gunshot(2.0)?, synth::explosion()?];
        Ok(Self { music: synth::music()?, by_sound })
    }
}

pub struct Firefight {
    control: MixerControl,
    mixer: Mixer,
    sounds: Sounds,
    music: Voice,
    /// A voice stops when it is dropped.
    started: Vec<Voice>,
}

impl Firefight {
    pub fn new(sounds: Sounds) -> Result<Self, MixerError> {
        let (mut control, mixer) = Mixer::new(RATE_HZ)?;
        let music = Voice::new(sounds.music.clone(), VoiceParams::default());
        control.play(&music, true)?;
        Ok(Self { control, mixer, sounds, music, started: Vec::new() })
    }

    /// Renders the block that starts `at_ms` into the script.
    pub fn render(&mut self, at_ms: u32, now: Duration, listener: &mut Listener) -> Block {
        for (_, scene) in cues().filter(|(cue_ms, _)| *cue_ms == at_ms) {
            let params = match scene.position {
                Some(position) => {
                    VoiceParams { placement: Placement::World, position, ..VoiceParams::default() }
                }
                None => VoiceParams { volume_mb: -900, ..VoiceParams::default() },
            };
            let voice = Voice::new(self.sounds.by_sound[scene.sound as usize].clone(), params);
            self.control.play(&voice, false).expect("the script has fewer sounds than the mixer has voices");
            self.started.push(voice);
        }
        let fade_mb = 5 * (at_ms + 800).saturating_sub(LENGTH_MS) + 10 * 300_u32.saturating_sub(at_ms);
        self.music.set_params(VoiceParams { volume_mb: -1000 - fade_mb as i32, ..VoiceParams::default() });

        let mut block = [[0.0; 2]; _];
        self.mixer.render(now, listener, &mut block);
        block
    }
}
