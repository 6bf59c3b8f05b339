//! Waiting for the game to end, and passing on the signals that were meant for it.

use std::os::unix::process::ExitStatusExt;
use std::process::{self, Command, ExitStatus};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, WaitOptions};
use signal_hook::consts::{SIGCHLD, SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;
use signal_hook::low_level::emulate_default_handler;

use super::leftovers::Leftovers;
use super::{Family, Focus, LaunchError};
use crate::Session;
use crate::sound::SoundFilter;

const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// Starts `game`, and returns its status once it has ended and has left no game running behind it.
pub fn run(
    game: &mut Command,
    session: &Session,
    family: &Family,
    focus: &Focus,
    is_in_play: impl Fn() -> bool,
) -> Result<ExitStatus, LaunchError> {
    let mut signals =
        SignalsInfo::<WithRawSiginfo>::new([SIGCHLD, SIGCONT, SIGINT, SIGQUIT, SIGTERM, SIGTSTP])?;
    let program = game.get_program().to_string_lossy().into_owned();
    let child = game.spawn().map_err(|error| LaunchError::Game { program, error })?;
    family.set_command_pid(child.id());
    let child = Pid::from_child(&child);
    // Only now, so that under `nohup` the game inherits its being ignored.
    signals.add_signal(SIGHUP)?;
    let mut interruptions = 0;
    let mut ended: Option<(ExitStatus, Leftovers)> = None;
    loop {
        while let Ok(Some((pid, status))) = rustix::process::wait(WaitOptions::NOHANG) {
            if pid == child {
                ended =
                    Some((ExitStatus::from_raw(status.as_raw()), Leftovers::new(family.get_revision() > 0)));
            }
        }
        let arrived = match &mut ended {
            None => signals.wait(),
            Some((status, leftovers)) => {
                let was_killed = status.signal().is_some();
                if interruptions > 0 || was_killed || !leftovers.are_a_game(family, is_in_play()) {
                    return Ok(*status);
                }
                thread::sleep(POLL_INTERVAL);
                signals.pending()
            }
        };
        for signal in arrived.filter(|signal| signal.si_signo != SIGCHLD) {
            // One from the terminal has reached the game already.
            if signal.si_code <= 0 {
                forward(signal.si_signo, family);
            }
            match signal.si_signo {
                SIGCONT | SIGHUP => {}
                SIGTSTP => focus.while_away(|| emulate_default_handler(SIGTSTP))?,
                number => {
                    session.stop();
                    interruptions += 1;
                    if interruptions > 1 {
                        return Ok(ExitStatus::from_raw(number));
                    }
                }
            }
        }
    }
}

fn forward(signal: i32, family: &Family) {
    let Some(signal) = Signal::from_named_raw(signal) else { return };
    family
        .members()
        .iter()
        .filter(|member| member.parent == process::id())
        .for_each(|child| child.signal(signal));
}
