//! What a frame of menus and game memory costs, and how soon the pointer arrives beside a fixed-gain servo.

use std::hint::black_box;
use std::time::{Duration, Instant};

use padfeel_core::game::Executable;
use padfeel_core::memory::{FlatMemory, Memory, PointerWidth};
use padfeel_core::menu::{Curve, PointerEvent, Servo, find_bands};
use padfeel_core::pad::PadInfo;
use padfeel_core::{Engine, Event, FrameClock, Profile, Settings};

const IN_SHELL: u64 = 0x718FC9;

/// The best of many short rounds, which a busy machine disturbs least.
fn time(name: &str, calls: u32, mut work: impl FnMut()) {
    let round = |_| {
        let start = Instant::now();
        (0..calls).for_each(|_| work());
        start.elapsed().as_secs_f64() / f64::from(calls)
    };
    println!("| {name} | {:.2} |", (0..50).map(round).fold(f64::MAX, f64::min) * 1e6);
}

fn time_frames(name: &str, profile: &Profile, settings: Settings, in_menu: bool) {
    let version = profile.executable.version.as_ref().unwrap();
    let mut memory = FlatMemory { base: 0, bytes: vec![0; 0x900000], width: PointerWidth::Bits32 };
    memory.write(version.address, version.text.as_bytes()).unwrap();
    memory.write(IN_SHELL, &[in_menu.into()]).unwrap();
    let (mut engine, mut now) = (Engine::new(profile.clone(), settings), Duration::ZERO);
    engine.attach(Some(Executable::new(&profile.executable, "halo.exe", &memory.bytes, 0..0x900000)));
    engine.handle(now, Event::Focus(true));
    engine.handle(now, Event::PadConnected(PadInfo::virtual_pad("bench")));
    time(name, 600, || {
        now += Duration::from_millis(10);
        if in_menu {
            engine.handle(now, Event::Pointer(PointerEvent::Hover(Some([0.5, 0.5]))));
        }
        engine.frame(now, FrameClock::Game, Some(&mut memory));
        while engine.poll_output().is_some() {}
    });
}

/// The mean and the most frames to come within 2 px of each column, from the left edge.
fn frames_to_arrive<Step: FnMut(i32) -> i32>(real: Curve, steer_to: impl Fn(i32) -> Step) -> String {
    let journey = |target: i32| {
        let (mut step, mut x) = (steer_to(target), 0);
        let moves = (0..50).take_while(|_| {
            let is_away = (target - x).abs() > 2;
            let counts = step(x);
            x = (x + real.pixels(counts.unsigned_abs() as u16).round() as i32 * counts.signum())
                .clamp(0, 640);
            is_away
        });
        moves.count()
    };
    let frames: Vec<_> = (3..640).map(journey).collect();
    format!(
        "{:.1}, {}",
        frames.iter().sum::<usize>() as f64 / frames.len() as f64,
        frames.iter().max().unwrap()
    )
}

fn main() {
    let halo = Profile::bundled("halo").unwrap();
    println!("| Menus and game memory | µs |\n|---|---|");
    time_frames("A frame of Halo, in play", &halo, Settings::default(), false);
    time_frames("A frame in a menu, with a new pointer target", &halo, Settings::default(), true);
    let logging = Settings { control_log: true, trace: true, ..Settings::default() };
    time_frames("A frame in play, with every watch on", &halo, logging, false);
    for (width, height) in [(640, 480), (3840, 2160)] {
        let dark = vec![1; width * height * 4];
        let name = format!("Text bands of a dark {width} by {height} image");
        time(&name, 1, || drop(black_box(find_bands(black_box(&dark).chunks(width * 4)))));
    }

    println!(
        "\n| Pointer: frames to arrive (mean, most) | 0.7 of the distance a frame | padfeel |\n|---|---|---|"
    );
    let curve = halo.pointer.curve;
    for (name, acceleration) in [("Known curve", 0.047), ("25% weaker", 0.035), ("25% stronger", 0.060)] {
        let real = Curve { acceleration, ..curve };
        let fixed = frames_to_arrive(real, |target| {
            move |x| {
                let pixels = (0.7 * (target - x) as f32).round().clamp(-300.0, 300.0);
                i32::from(curve.counts(pixels.abs(), 70)) * pixels.signum() as i32
            }
        });
        let learning = frames_to_arrive(real, |target| {
            let mut servo = Servo::new(&halo.pointer);
            servo.hover(Some([target as f32 / 639.0, 0.0]));
            move |x| servo.frame(Some([x, 0]), 1)[0]
        });
        println!("| {name} | {fixed} | {learning} |");
    }
}
