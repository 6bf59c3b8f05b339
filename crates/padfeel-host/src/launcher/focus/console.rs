//! With no display, the game has the keyboard for as long as its console is the one in front.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;

use evdev::raw_stream::{self, RawDevice};
use evdev::{EventSummary, KeyCode};
use padfeel_core::Event;
use rustix::event::{PollFd, PollFlags, poll};

use super::Focus;
use crate::launcher::FIRST_SCAN;

const FRONT_CONSOLE: &str = "/sys/class/tty/tty0/active";

pub fn watch(focus: &Focus) {
    // Under tmux or a script, our input is no console. The game then has the one that was in front at its start.
    let own = own_console().or_else(|| Some(fs::read_to_string(FRONT_CONSOLE).ok()?.trim().to_owned()));
    let console = own.zip(File::open(FRONT_CONSOLE).ok());
    // The search opens every device, and a pad that SDL opens at the same moment could not be hidden.
    focus.session.wait_until_ready(FIRST_SCAN);
    let mut mice: Vec<_> = raw_stream::enumerate().map(|(_, device)| device).filter(is_real_mouse).collect();
    while focus.session.is_running() && (console.is_some() || !mice.is_empty()) {
        if let Some((own, active)) = &console {
            let mut name = [0; 16];
            let length = active.read_at(&mut name, 0).unwrap_or(0);
            focus.set(name[..length].trim_ascii() == own.as_bytes());
        }
        let switches = console.iter().map(|(_, active)| PollFd::new(active, PollFlags::PRI));
        let mut files: Vec<_> =
            mice.iter().map(|mouse| PollFd::new(mouse, PollFlags::IN)).chain(switches).collect();
        let _interrupted = poll(&mut files, None);
        let mut has_news =
            files.iter().map(|file| !file.revents().is_empty()).collect::<Vec<_>>().into_iter();
        mice.retain_mut(|mouse| has_news.next() != Some(true) || pass_on_fire(mouse, focus).is_ok());
    }
}

/// The virtual console that padfeel was started on, such as `tty2`.
fn own_console() -> Option<String> {
    let terminal = fs::read_link("/proc/self/fd/0").ok()?;
    let name = terminal.to_str()?.strip_prefix("/dev/")?;
    name.strip_prefix("tty")?.parse::<u8>().is_ok().then(|| name.to_owned())
}

/// Only a mouse that cannot type: padfeel reads no keyboard.
fn is_real_mouse(device: &RawDevice) -> bool {
    let has = |key| device.supported_keys().is_some_and(|keys| keys.contains(key));
    has(KeyCode::BTN_LEFT) && !has(KeyCode::KEY_A) && device.supported_relative_axes().is_some()
}

fn pass_on_fire(mouse: &mut RawDevice, focus: &Focus) -> std::io::Result<()> {
    for event in mouse.fetch_events()? {
        if let EventSummary::Key(_, KeyCode::BTN_LEFT, value) = event.destructure() {
            focus.session.send(Event::MouseFire(value != 0));
        }
    }
    Ok(())
}
