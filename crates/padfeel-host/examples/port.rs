//! A port with haptics and pad control: hold the right trigger to fire, and press Start to quit.
//!
//! `cargo run --package padfeel-host --example port`

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use padfeel_host::port::{Audio, Key, Port, PortError, PortOptions};

const RATE_HZ: u32 = 48_000;

static FIRING: AtomicBool = AtomicBool::new(false);

fn main() -> Result<(), PortError> {
    let port = Port::start(PortOptions { profile: Some("fps".into()), ..PortOptions::default() })?;
    let audio = port.audio(RATE_HZ, 0)?;
    thread::spawn(|| sound_card(audio));

    println!("Hold the right trigger to fire. Start quits.");
    loop {
        port.frame(None, None);
        let input = port.read_input();
        FIRING.store(input.mouse_buttons[0], Relaxed);
        if input.is_down(Key::ESCAPE) {
            println!("{} shots were felt.", port.report()["pulses_played"]);
            return Ok(());
        }
        thread::sleep(Duration::from_millis(16));
    }
}

/// Stands in for the port's audio callback, with a rifle that fires eight rounds a second.
fn sound_card(mut audio: Audio) {
    let mut frames_since_shot = RATE_HZ;
    loop {
        let mix: [_; 240] = std::array::from_fn(|_| {
            let fires = frames_since_shot >= RATE_HZ / 8 && FIRING.load(Relaxed);
            frames_since_shot = if fires { 0 } else { RATE_HZ.min(frames_since_shot + 1) };
            let level = (-45.0 * frames_since_shot as f32 / RATE_HZ as f32).exp();
            [level * (fastrand::f32() - 0.5); 2]
        });
        audio.listen(&mix);
        thread::sleep(Duration::from_millis(5));
    }
}
