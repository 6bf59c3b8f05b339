use std::f32::consts::TAU;
use std::{env, fs};

use super::{Home, Shell, rig_script};

pub const PIPEWIRE: &str = "with-pipewire.sh";
pub const PULSEAUDIO: &str = "with-pulseaudio.sh";

pub const PLAY_BANGS: &str = "paplay --latency-msec=100 bangs.wav";
pub const PLAY_SILENCE: &str = "pacat --latency-msec=100 /dev/zero";

/// Starts a sound server for `home`, and puts `bangs.wav` there. Its shell is another program than the game.
pub fn sound_server(home: &Home, script: &str) -> Shell {
    if !home.path("bangs.wav").exists() {
        write_bangs(home);
    }
    let cache =
        env::var_os("XDG_CACHE_HOME").map_or_else(|| env::home_dir().unwrap().join(".cache"), Into::into);
    let mut command = home.command(rig_script(script));
    command.envs(env::var_os("RIG_PIPEWIRE").map(|folder| ("RIG_PIPEWIRE", folder)));
    Shell::start(command.env("RIG_DIR", home.path("")).env("XDG_CACHE_HOME", cache), home.path("server.log"))
}

/// One explosion, at `time_s` after its start: a crack of noise over a falling thump.
pub fn bang(time_s: f32, noise: &mut fastrand::Rng) -> f32 {
    let thump = (TAU * 70.0 * time_s * (1.0 - 0.4 * time_s)).sin() * (-12.0 * time_s).exp();
    0.6 * thump + 0.35 * (2.0 * noise.f32() - 1.0) * (-25.0 * time_s).exp()
}

/// Two minutes of explosions, 0.8 s apart.
pub fn write_bangs(home: &Home) {
    const RATE_HZ: u32 = 16_000;
    const REPEATS: usize = 150;
    let mut noise = fastrand::Rng::with_seed(1);
    let period =
        (0..RATE_HZ * 8 / 10).map(|frame| (bang(frame as f32 / RATE_HZ as f32, &mut noise) * 32e3) as i16);
    let period: Vec<u8> = period.flat_map(i16::to_le_bytes).collect();
    let format = hound::SampleFormat::Int;
    let spec =
        hound::WavSpec { channels: 1, sample_rate: RATE_HZ, bits_per_sample: 16, sample_format: format };
    fs::write(
        home.path("bangs.wav"),
        [spec.into_header_for_infinite_file(), period.repeat(REPEATS)].concat(),
    )
    .unwrap();
}
