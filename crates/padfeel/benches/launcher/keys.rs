//! From a pad's button to the key's evdev event, beside AntiMicroX on the same virtual pad.
//!
//! Both need uinput, so both run in the virtual machine, whose emulated processor slows them alike.

use std::process::Command;
use std::time::{Duration, SystemTime};
use std::{env, fs, thread};

use evdev::KeyCode;

use crate::launch::*;
use crate::summary;
use crate::xbox::{Reader, XboxPad, key};

const EDGES: usize = 300;
const ANTIMICROX_PROFILE: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<gamecontroller configversion="19"><sets><set index="1"><button index="1">
<slots><slot><code>0x20</code><mode>keyboard</mode></slot></slots>
</button></set></sets></gamecontroller>
"#;

pub fn measure() {
    let mut vm = Command::new(rig_script("in-vm.sh"));
    assert!(
        vm.arg(env::current_exe().unwrap()).arg("in-vm").env("VM_TIMEOUT", "600").status().unwrap().success()
    );
}

fn delays_ms(pad: &XboxPad, keyboard: &Reader) -> Vec<f64> {
    wait_until("the mapper answers", || {
        pad.send(&[key(KeyCode::BTN_SOUTH, true)]);
        thread::sleep(Duration::from_millis(200));
        pad.send(&[key(KeyCode::BTN_SOUTH, false)]);
        thread::sleep(Duration::from_millis(200));
        keyboard.keys().ends_with(&[(KeyCode::KEY_SPACE, false)])
    });
    let mut jitter = fastrand::Rng::with_seed(3);
    let edge = |edge: usize| {
        thread::sleep(Duration::from_micros(jitter.u64(20_000..40_000)));
        let (down, sent) = (edge.is_multiple_of(2), SystemTime::now());
        pad.send(&[key(KeyCode::BTN_SOUTH, down)]);
        // The guest has one processor, which is the mapper's until it has answered.
        thread::sleep(Duration::from_millis(25));
        keyboard.wait_for_keys(&[(KeyCode::KEY_SPACE, down)]);
        keyboard.last_event_time().duration_since(sent).unwrap().as_secs_f64() * 1e3
    };
    (0..EDGES).map(edge).collect()
}

pub fn measure_in_vm() {
    let (home, pad) = (Home::new(), XboxPad::plug_in());
    let ours = {
        let mut padfeel = home.command(PADFEEL);
        let _game = Shell::start(padfeel.args(["run", "--profile", "fps", "--"]), home.path("log"));
        summary(&delays_ms(&pad, &Reader::of("padfeel")))
    };
    let mut shell = Shell::start(&mut home.command("env"), home.path("peer.log"));
    let peer = if shell.ask("command -v antimicrox").is_empty() {
        "not installed (Debian's `antimicro`)".to_owned()
    } else {
        fs::write(home.path("a.amgp"), ANTIMICROX_PROFILE).unwrap();
        // It crashes without an X server, which in turn needs a place for its keymap.
        shell.ask("mount -t tmpfs keymaps /var/lib/xkb");
        let display = start_display(&home, &mut shell);
        shell
            .tell(&format!("export DISPLAY={display} QT_QPA_PLATFORM=offscreen SDL_JOYSTICK_DISABLE_UDEV=1"));
        shell.tell("antimicrox --hidden --no-tray --eventgen uinput --profile a.amgp &");
        summary(&delays_ms(&pad, &Reader::of("Keyboard Emulation")))
    };
    println!("| Pad button to key event, on an emulated processor | {ours} | AntiMicroX: {peer} |");
}
