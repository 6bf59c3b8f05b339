//! Deciding whether the processes that outlive the command are the game, or only daemons.

use std::time::{Duration, Instant};

use super::family::{Family, is_shell};
use super::process::read_uptime;

/// The processes are no game once they have had no sound, window or work for this long.
const IDLE_TIMEOUT: Duration = Duration::from_secs(3);
/// The same while no game has appeared yet.
const STARTUP_IDLE_TIMEOUT: Duration = Duration::from_secs(8);
/// Work alone counts as a game that is loading for this long.
const LOADING_TIMEOUT: Duration = Duration::from_secs(120);
/// A script up to this age may still be about to start the game.
const SCRIPT_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Leftovers {
    cpu_ticks: Option<u64>,
    has_been_in_play: bool,
    last_in_play: Instant,
    last_busy: Instant,
}

impl Leftovers {
    pub fn new(has_been_in_play: bool) -> Self {
        Self { cpu_ticks: None, has_been_in_play, last_in_play: Instant::now(), last_busy: Instant::now() }
    }

    /// Polls the processes. `is_in_play` says whether they have a window or sound now.
    pub fn are_a_game(&mut self, family: &Family, is_in_play: bool) -> bool {
        let members = family.members();
        let cpu_ticks = members.iter().map(|member| member.cpu_ticks).sum();
        let is_working = self.cpu_ticks.replace(cpu_ticks).is_some_and(|before| cpu_ticks > before + 1);
        let uptime = read_uptime();
        let has_script =
            members.iter().any(|member| uptime < member.start_time + SCRIPT_TIMEOUT && is_shell(member));
        if is_in_play {
            self.has_been_in_play = true;
            self.last_in_play = Instant::now();
        }
        if is_in_play || (is_working || has_script) && self.last_in_play.elapsed() < LOADING_TIMEOUT {
            self.last_busy = Instant::now();
        }
        let Some(member) = members.first() else { return false };
        let timeout = if self.has_been_in_play { IDLE_TIMEOUT } else { STARTUP_IDLE_TIMEOUT };
        let has_timed_out = self.last_busy.elapsed() >= timeout;
        if has_timed_out && !self.has_been_in_play {
            log::warn!(
                "the command has ended, and {} (process {}) has shown no window and played no sound, so padfeel \
                 stops. If a game starts later, have the launch script wait for it.",
                member.name,
                member.pid
            );
        }
        !has_timed_out
    }
}
