//! Finds the process that runs the profile's executable.

use std::collections::HashSet;
use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use padfeel_core::Engine;
use padfeel_core::game::{Executable, Identity, Recognition, warn_of_unused_switches};
use padfeel_core::memory::PointerWidth;

use super::{Game, MAX_EXECUTABLE_BYTES, ProcessMemory, Running, file_name, layout, running_in};
use crate::session::{lock, read_start};

/// How long a launch script may take to start the game before the log says that none was recognised.
const RECOGNITION_TIMEOUT: Duration = Duration::from_secs(10);

/// A process whose executable matches the profile.
struct Candidate {
    pid: u32,
    file: PathBuf,
    executable: Executable,
    image: Range<u64>,
    width: PointerWidth,
}

pub(super) struct Search {
    game: Game,
    identity: Identity,
    /// Files that were read and do not match `identity`.
    rejected_paths: HashSet<PathBuf>,
    /// Files whose I/O error has been logged. They are tried again in each search.
    failed_paths: HashSet<PathBuf>,
    /// A candidate whose memory could not be opened. It is kept so that a retry does not hash its file again.
    unopened: Option<Candidate>,
    /// Whether the executable was recognised, or the log already says that it was not.
    is_outcome_logged: bool,
}

impl Search {
    pub fn new(game: Game) -> Self {
        Self {
            game,
            identity: Identity::default(),
            rejected_paths: HashSet::new(),
            failed_paths: HashSet::new(),
            unopened: None,
            is_outcome_logged: false,
        }
    }

    pub fn run(&mut self, processes: impl Fn() -> Vec<u32>) {
        let has_exited = lock(&self.game.memory).as_ref().is_some_and(|memory| !memory.is_alive());
        if has_exited {
            self.attach(None, None);
        }
        let get_state =
            |engine: &mut Engine, _| (engine.profile().executable.clone(), engine.wants_executable());
        let (identity, needs_executable) = self.game.session.with_engine(get_state);
        if identity != self.identity {
            *self = Self { identity, ..Self::new(self.game.clone()) };
        }
        if !needs_executable {
            if !self.identity.is_given() {
                self.warn_if_unrecognised();
            }
            return;
        }
        let pids = processes();
        for (pid, running) in pids.iter().filter_map(|&pid| Some((pid, running_in(pid)?))) {
            match self.try_attach(pid, &running) {
                Ok(true) => return,
                Ok(false) => {}
                Err(error) => self.log_error(running.file, &error),
            }
        }
        // In the DLL the only process is our own, so no other executable can follow.
        if pids == [std::process::id()] || self.game.session.now() >= RECOGNITION_TIMEOUT {
            self.warn_if_unrecognised();
        }
    }

    /// Logs, once, why the game memory switches that are on have no effect.
    pub fn warn_if_unrecognised(&mut self) {
        if std::mem::replace(&mut self.is_outcome_logged, true) {
            return;
        }
        let reason = if self.identity.is_given() {
            format!(
                "no readable executable matches the profile's {:?} by SHA-256 or version",
                self.identity.name
            )
        } else {
            "the profile has no `[executable]` section".to_owned()
        };
        let settings = self.game.session.with_engine(|engine, _| engine.settings().clone());
        warn_of_unused_switches(&settings, &reason);
    }

    /// Returns whether `running` is the profile's executable.
    fn try_attach(&mut self, pid: u32, running: &Running) -> io::Result<bool> {
        if self.rejected_paths.contains(&running.file) {
            return Ok(false);
        }
        let is_same_process =
            |candidate: &mut Candidate| candidate.pid == pid && candidate.file == running.file;
        let candidate = match self.unopened.take_if(is_same_process) {
            None => self.read_candidate(pid, running)?,
            cached => cached,
        };
        let Some(candidate) = candidate else {
            self.rejected_paths.insert(running.file.clone());
            return Ok(false);
        };
        match ProcessMemory::open(pid, candidate.image.clone(), candidate.width) {
            Ok(memory) => {
                log::info!("recognised {:?}", file_name(&running.file));
                self.is_outcome_logged = true;
                self.attach(Some(candidate.executable), Some(memory));
                Ok(true)
            }
            Err(error) => {
                self.unopened = Some(candidate);
                Err(error)
            }
        }
    }

    fn read_candidate(&self, pid: u32, Running { file, base }: &Running) -> io::Result<Option<Candidate>> {
        let name = file_name(file);
        let bytes = read_start(file, MAX_EXECUTABLE_BYTES)?;
        let Some((width, size)) = layout(&bytes) else { return Ok(None) };
        let image = *base..base.saturating_add(size);
        let executable = Executable::new(&self.identity, &name, &bytes, image.clone());
        if executable.recognition() != Recognition::Unknown {
            return Ok(Some(Candidate { pid, file: file.clone(), executable, image, width }));
        }
        if name.eq_ignore_ascii_case(&self.identity.name) {
            log::warn!("{name:?} is not the version that the profile describes, so its menus cannot be seen");
        }
        Ok(None)
    }

    fn log_error(&mut self, file: PathBuf, error: &io::Error) {
        let name = file_name(&file);
        let is_recognised = self.unopened.as_ref().is_some_and(|candidate| candidate.file == file);
        if !self.failed_paths.insert(file) {
            return;
        }
        if is_recognised {
            log::warn!("the memory of {name:?} cannot be read, so its menus cannot be seen: {error}");
        } else if name.eq_ignore_ascii_case(&self.identity.name) {
            log::warn!("cannot read {name:?}, retrying: {error}");
        } else {
            log::debug!("cannot read {name:?}, retrying: {error}");
        }
    }

    fn attach(&self, executable: Option<Executable>, memory: Option<ProcessMemory>) {
        self.game.session.with_engine(|engine, _| {
            engine.attach(executable);
            *lock(&self.game.memory) = memory;
        });
        self.game.session.wake();
    }
}
