//! Telling the game's processes, sound and windows from every other program's.

mod programs;
mod selection;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::CStr;
use std::process::{self, Command};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;
use std::{env, fs, iter};

use super::process::{Process, read_uptime};
use crate::session::lock;
use crate::sound::{Properties, SoundFilter};
use programs::Category;
use selection::{BackgroundJob, Candidate, Evidence, Selection};

/// The property that marks the game's sound.
const MARK_KEY: &CStr = c"padfeel.game";
/// Bounds the walk up the process tree, in which a reused process id could close a loop.
const MAX_DEPTH: usize = 1000;

/// The game: the processes that descend from this one, apart from other programs that its launch script or the game
/// itself has started.
#[derive(Clone, Debug)]
pub struct Family {
    mark: String,
    state: Arc<Mutex<State>>,
}

#[derive(Debug, Default)]
struct State {
    /// The process of the command that the player gave.
    command_pid: Option<u32>,
    selection: Selection,
    /// The executables that have had their warning for being left out.
    reported_executables: BTreeSet<String>,
}

/// A descendant, followed by its ancestors below the launcher.
struct Lineage(Vec<Process>);

impl Lineage {
    /// Returns `None` unless `pid` descends from this process.
    fn trace(pid: u32, find_process: impl Fn(u32) -> Option<Process>) -> Option<Self> {
        let find_parent =
            |child: &Process| (child.parent != process::id()).then(|| find_process(child.parent))?;
        let processes: Vec<_> = iter::successors(find_process(pid), find_parent).take(MAX_DEPTH).collect();
        (processes.last()?.parent == process::id()).then_some(Self(processes))
    }

    fn get_category(&self) -> Option<Category> {
        let is_browser = |process: &Process| Category::from_name(&process.name) == Some(Category::Browser);
        if self.0.iter().any(is_browser) {
            Some(Category::Browser)
        } else {
            Category::from_name(&self.0[0].name)
        }
    }

    fn find_job(&self) -> Option<BackgroundJob> {
        let leader = self.0.iter().rfind(|process| process.is_background)?;
        Some(BackgroundJob { leader_pid: leader.pid, start_time: leader.start_time })
    }

    fn to_candidate(&self) -> Candidate {
        let executable = read_executable_name(self.0[0].pid).unwrap_or_else(|| self.0[0].name.clone());
        Candidate {
            pid: self.0[0].pid,
            // Wine's processes, of 32 and 64 bits, detach from the one that started them.
            executable: if executable.starts_with("wine") { "wine".into() } else { executable },
            ancestors: self.0[1..].iter().map(|process| process.pid).collect(),
            job: self.find_job(),
            is_sound_player: self.get_category() == Some(Category::SoundPlayer),
        }
    }
}

impl Family {
    pub(super) fn new() -> Self {
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Self { mark: format!("p{}t{}", process::id(), time.as_nanos()), state: Arc::default() }
    }

    /// Has the sound libraries mark each stream of `game`. The mark, unlike a process id, means the same in
    /// a container.
    pub(super) fn mark(&self, game: &mut Command) {
        let property = format!("{}={}", MARK_KEY.to_string_lossy(), self.mark);
        let others = env::var("PULSE_PROP").unwrap_or_default();
        game.env("PULSE_PROP", format!("{property} {others}").trim_end());
        let others = env::var("PIPEWIRE_PROPS").unwrap_or_default();
        let others =
            others.trim().strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or(&others);
        game.env("PIPEWIRE_PROPS", format!("{{ {property} {others} }}"));
    }

    pub(super) fn set_command_pid(&self, pid: u32) {
        lock(&self.state).command_pid = Some(pid);
    }

    /// Whether the process `pid`, which has a window in front, is part of the game.
    pub(super) fn accepts_window(&self, pid: u32) -> bool {
        Lineage::trace(pid, Process::read)
            .is_some_and(|lineage| self.accepts(&lineage, Some(Evidence::Window)))
    }

    /// The game's processes.
    pub fn members(&self) -> Vec<Process> {
        let members = list_descendants().into_iter().filter(|lineage| self.accepts(lineage, None));
        members.map(|lineage| lineage.0[0].clone()).collect()
    }

    /// Whether the process at the head of `lineage` is part of the game, given any new `evidence`.
    fn accepts(&self, lineage: &Lineage, evidence: Option<Evidence>) -> bool {
        let state = &mut *lock(&self.state);
        match lineage.get_category() {
            Some(Category::Application) if state.command_pid != Some(lineage.0[0].pid) => return false,
            Some(Category::Browser) => {
                let is_helper = || lineage.find_job().is_some() && has_foreground_program();
                return state.selection.revision == 0 && !(evidence.is_some() && is_helper());
            }

            _ => {}
        }
        let candidate = lineage.to_candidate();
        if let Some(evidence) = evidence {
            state
                .selection
                .add_evidence(&candidate, evidence, read_uptime(), |pid| Process::read(pid).is_some());
        }
        let Some(game) = state.selection.find_rival(&candidate) else { return true };
        if evidence.is_some() && state.reported_executables.insert(candidate.executable.clone()) {
            log::warn!(
                "{} gets no keys and is not recorded: the game appears to be {}. If that is wrong, have the launch \
                 script start the game without `&`.",
                candidate.executable,
                game.executable
            );
        }
        false
    }
}

impl SoundFilter for Family {
    fn accepts_sound(&self, sound: &Properties) -> bool {
        let binary = sound.get(c"application.process.binary");
        // A program in a container gives its id in there, which may be one of ours by chance, so its file name
        // must match as well.
        let runs_binary = |&pid: &u32| binary.is_none() || read_executable_name(pid).as_deref() == binary;
        let pid = sound.get(c"application.process.id").and_then(|pid| pid.parse().ok()).filter(runs_binary);
        match pid.and_then(|pid| Lineage::trace(pid, Process::read)) {
            Some(lineage) => self.accepts(&lineage, Some(Evidence::Sound)),
            None if sound.get(MARK_KEY) != Some(&self.mark) => false,
            None => match binary.and_then(Category::from_name) {
                Some(Category::Application) => false,
                Some(Category::Browser) => self.get_revision() == 0,
                _ => {
                    let selection = &mut lock(&self.state).selection;
                    selection.revision = selection.revision.max(1);
                    true
                }
            },
        }
    }

    /// It is 0 until a program has shown a window or played sound.
    fn get_revision(&self) -> usize {
        lock(&self.state).selection.revision
    }
}

/// Whether `process` is a shell that runs a script.
pub(super) fn is_shell(process: &Process) -> bool {
    read_executable_name(process.pid).is_some_and(|name| Category::from_name(&name) == Some(Category::Shell))
}

/// Whether the command has a program in the foreground, which may be a game that is still loading.
fn has_foreground_program() -> bool {
    let is_program = |lineage: &Lineage| lineage.get_category().is_none() && !is_shell(&lineage.0[0]);
    list_descendants().iter().any(|lineage| lineage.find_job().is_none() && is_program(lineage))
}

fn list_descendants() -> Vec<Lineage> {
    let processes: BTreeMap<_, _> = Process::all().map(|process| (process.pid, process)).collect();
    processes.keys().filter_map(|&pid| Lineage::trace(pid, |pid| processes.get(&pid).cloned())).collect()
}

fn read_executable_name(pid: u32) -> Option<String> {
    Some(fs::read_link(format!("/proc/{pid}/exe")).ok()?.file_name()?.to_string_lossy().into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn children_are_the_game_and_padfeel_is_not() {
        let mut child = Command::new("cat").stdin(process::Stdio::piped()).spawn().unwrap();
        let family = Family::new();
        assert!(family.members().iter().any(|member| member.pid == child.id()));
        assert!(!family.accepts_window(process::id()));
        assert!(!family.accepts_window(1));
        child.wait().unwrap();
    }
}
