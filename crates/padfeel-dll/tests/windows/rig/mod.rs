//! Game folders with the DLLs in them, and the C clients that play the part of games.

mod compile;
mod feel;
mod game;
mod sdl2;
mod stall;

use std::env;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use compile::compile;
pub use game::{Game, Run, Running};
pub use sdl2::sdl2;
pub use stall::{Failure, retry_after_stall};

/// 32 or 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    X86,
    X64,
}

impl Width {
    pub fn name(self) -> &'static str {
        match self {
            Self::X86 => "x86",
            Self::X64 => "x64",
        }
    }

    /// The folder with padfeel's DLLs of this width.
    pub fn dlls(self) -> PathBuf {
        stage().join(format!("windows-{}", self.name()))
    }
}

/// Both widths, unless `WINDOWS_WIDTH` names one.
pub fn widths() -> impl Iterator<Item = Width> {
    let only = env::var("WINDOWS_WIDTH").ok();
    [Width::X86, Width::X64]
        .into_iter()
        .filter(move |width| only.as_ref().is_none_or(|only| only == width.name()))
}

/// Where the Windows build is, laid out as in the package.
pub fn stage() -> PathBuf {
    env::var_os("WINDOWS_STAGE").expect("run this through cargo xtask").into()
}

/// For a test that shows a window or presses real keys: all the games share one desktop and its focus.
pub fn take_the_screen() -> MutexGuard<'static, ()> {
    static SCREEN: Mutex<()> = Mutex::new(());
    SCREEN.lock().unwrap_or_else(PoisonError::into_inner)
}
