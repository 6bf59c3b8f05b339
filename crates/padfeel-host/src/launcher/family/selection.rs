//! Choosing the game among the programs that a launch script starts.
//!
//! A script runs its game in the foreground and its helpers in the background. So a foreground program always counts
//! as the game, and a background one only while no better candidate has shown a window or played sound.

use std::cmp::Reverse;
use std::time::Duration;

/// How a process has shown itself to the player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evidence {
    Window,
    Sound,
}

/// A descendant of the launcher that may be the game.
#[derive(Clone, Debug, Default)]
pub struct Candidate {
    pub pid: u32,
    /// Equal for the processes of one program.
    pub executable: String,
    pub ancestors: Vec<u32>,
    /// `None` for a foreground process.
    pub job: Option<BackgroundJob>,
    /// Whether it only plays a sound file, which it may be doing for the game.
    pub is_sound_player: bool,
}

impl Candidate {
    fn is_same_program(&self, other: &Self) -> bool {
        self.job == other.job || self.executable == other.executable
    }
}

/// What a script started with `&`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BackgroundJob {
    pub leader_pid: u32,
    pub start_time: Duration,
}

#[derive(Debug)]
struct Entry {
    candidate: Candidate,
    first_evidence_time: Duration,
    has_window: bool,
    has_sound: bool,
    is_running: bool,
}

impl Entry {
    /// Whether this program's being the game means that `other` is not. `is_sound_only` says that `other` has played
    /// sound and shown no window.
    fn excludes(&self, other: &Candidate, is_sound_only: bool) -> bool {
        let (own, Some(job)) = (&self.candidate, other.job) else { return false };

        // A launcher starts its game after it has shown itself, whereas a script starts its helpers before.
        let is_launched_by_it = job.start_time > self.first_evidence_time
            && (!self.is_running || other.ancestors.contains(&own.pid));
        // A game with no sound of its own may play through a sound daemon that its script has started.
        let is_competing =
            if is_sound_only { self.has_sound || !self.is_running } else { !own.is_sound_player };
        is_competing && !other.is_sound_player && !is_launched_by_it
    }
}

/// The programs that have shown themselves, and which of them are the game.
#[derive(Debug, Default)]
pub struct Selection {
    /// The best candidate comes first.
    entries: Vec<Entry>,
    /// The process ids of the entries that are the game.
    selected_pids: Vec<u32>,
    /// Changes whenever `selected_pids` does, and is 0 until a program has shown itself.
    pub revision: usize,
}

impl Selection {
    /// Records `evidence` for `candidate` at `now`, and selects again.
    pub fn add_evidence(
        &mut self,
        candidate: &Candidate,
        evidence: Evidence,
        now: Duration,
        is_running: impl Fn(u32) -> bool,
    ) {
        if self.entries.iter().all(|entry| entry.candidate.pid != candidate.pid) {
            self.entries.push(Entry {
                candidate: candidate.clone(),
                first_evidence_time: now,
                has_window: false,
                has_sound: false,
                is_running: true,
            });
        }
        for entry in &mut self.entries {
            let is_candidate = entry.candidate.pid == candidate.pid;
            entry.has_window |= is_candidate && evidence == Evidence::Window;
            entry.has_sound |= is_candidate && evidence == Evidence::Sound;
            entry.is_running = entry.is_running && is_running(entry.candidate.pid);
        }
        // A foreground game's helpers do not become the game when it ends.
        self.entries.retain(|entry| entry.is_running || entry.candidate.job.is_none() && entry.has_window);
        self.entries.sort_by_key(|entry| {
            let rank = (
                entry.candidate.job.is_none(),
                entry.has_window,
                entry.has_sound,
                entry.candidate.is_sound_player,
            );
            (Reverse(rank), entry.first_evidence_time)
        });

        let previous_pids = std::mem::take(&mut self.selected_pids);
        for entry in &self.entries {
            if self.find_rival(&entry.candidate).is_none() {
                self.selected_pids.push(entry.candidate.pid);
            }
        }
        self.revision += usize::from(self.selected_pids != previous_pids);
    }

    /// The program that is the game instead of `candidate`, if there is one.
    pub fn find_rival(&self, candidate: &Candidate) -> Option<&Candidate> {
        let is_selected = |entry: &&Entry| self.selected_pids.contains(&entry.candidate.pid);
        let is_sound_only =
            self.entries.iter().any(|entry| entry.candidate.pid == candidate.pid && !entry.has_window);
        let better = self.entries.iter().take_while(|entry| entry.candidate.pid != candidate.pid);
        let mut selected = better.filter(is_selected);
        // A sound player is always selected, so it vouches for no other process.
        if selected
            .clone()
            .any(|entry| !entry.candidate.is_sound_player && entry.candidate.is_same_program(candidate))
        {
            return None;
        }
        let is_rival =
            |entry: &&Entry| entry.candidate.job != candidate.job && entry.excludes(candidate, is_sound_only);
        selected.find(is_rival).map(|entry| &entry.candidate)
    }
}

#[cfg(test)]
mod tests {
    use super::Evidence::{Sound, Window};
    use super::*;

    fn create_foreground(pid: u32) -> Candidate {
        Candidate { pid, executable: pid.to_string(), ..Candidate::default() }
    }

    fn create_background(pid: u32, start_s: u64) -> Candidate {
        let job = BackgroundJob { leader_pid: pid, start_time: Duration::from_secs(start_s) };
        Candidate { job: Some(job), ..create_foreground(pid) }
    }

    /// Adds one item of `evidence` a second, from 1 s, and returns the selected process ids in order.
    fn select(evidence: &[(&Candidate, Evidence)], ended_pid: Option<u32>) -> Vec<u32> {
        let mut selection = Selection::default();
        for (index, &(candidate, kind)) in evidence.iter().enumerate() {
            let is_running = |pid| index + 1 < evidence.len() || Some(pid) != ended_pid;
            selection.add_evidence(candidate, kind, Duration::from_secs(index as u64 + 1), is_running);
        }
        selection.selected_pids
    }

    #[test]
    fn a_foreground_game_displaces_a_helper_that_showed_itself_first() {
        let (game, helper) = (create_foreground(1), create_background(2, 0));
        assert_eq!(select(&[(&helper, Sound), (&helper, Window)], None), [2]);
        assert_eq!(select(&[(&helper, Sound), (&helper, Window), (&game, Window)], None), [1]);
    }

    #[test]
    fn background_sound_counts_only_while_the_game_has_no_other() {
        let (game, daemon) = (create_foreground(1), create_background(2, 0));
        let player = Candidate { is_sound_player: true, ..create_background(3, 0) };
        assert_eq!(select(&[(&game, Window), (&daemon, Sound)], None), [1, 2]);
        assert_eq!(
            select(&[(&game, Window), (&daemon, Sound), (&game, Sound), (&player, Sound)], None),
            [1, 3]
        );
        assert_eq!(select(&[(&game, Window), (&daemon, Sound), (&player, Sound)], None), [1, 3]);
    }

    #[test]
    fn a_helper_does_not_become_the_game_when_the_game_ends() {
        let (game, helper) = (create_foreground(1), create_background(2, 0));
        assert_eq!(select(&[(&game, Window), (&helper, Window)], Some(1)), [1]);
    }

    #[test]
    fn a_launcher_may_start_its_game_in_the_background() {
        let launcher = create_foreground(1);
        let child = Candidate { ancestors: vec![1], ..create_background(2, 2) };
        assert_eq!(select(&[(&launcher, Window), (&child, Window)], None), [1, 2]);
        assert_eq!(select(&[(&launcher, Window), (&create_background(2, 2), Window)], Some(1)), [1, 2]);
    }

    #[test]
    fn between_background_programs_more_evidence_wins_and_then_the_earlier() {
        let (first, second) = (create_background(1, 0), create_background(2, 0));
        assert_eq!(select(&[(&first, Window), (&second, Window)], None), [1]);
        assert_eq!(select(&[(&first, Window), (&second, Window)], Some(1)), [2]);
        assert_eq!(select(&[(&first, Sound), (&second, Window), (&second, Sound)], None), [2]);
        assert_eq!(select(&[(&first, Window), (&second, Window), (&second, Sound)], None), [2]);
    }

    #[test]
    fn the_processes_of_one_job_or_one_executable_are_one_game() {
        let game = create_background(1, 0);
        let same_job = Candidate { job: game.job, ..create_foreground(2) };
        let same_executable = Candidate { executable: game.executable.clone(), ..create_background(3, 0) };
        assert_eq!(
            select(&[(&game, Window), (&same_job, Sound), (&same_executable, Sound)], None),
            [1, 2, 3]
        );
    }
}
