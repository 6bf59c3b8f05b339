//! Stops the session before the process ends, so that no motor is left running.
//!
//! By the time that Windows tells a DLL of the end, it has killed every other thread, and after a crash it
//! tells nothing. So we meet the end earlier: in the calls to ntdll behind `ExitProcess` and
//! `TerminateProcess`, whose imports we redirect, and behind the game's own filter for unhandled exceptions.

use std::ffi::CStr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::{CompareObjectHandles, HANDLE};
use windows_sys::Win32::System::Diagnostics::Debug::{
    EXCEPTION_CONTINUE_EXECUTION, EXCEPTION_CONTINUE_SEARCH, EXCEPTION_POINTERS,
    LPTOP_LEVEL_EXCEPTION_FILTER, SetUnhandledExceptionFilter,
};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

use crate::com::invoke;
use crate::{guard, hook, module, runtime};

/// A pad that hangs, or a lock that a crashed thread holds, delays the end by no more than this.
const PATIENCE: Duration = Duration::from_secs(3);

/// Waits from the start, since a thread that crashes or holds the loader lock could not start another.
static STOPPER: OnceLock<Thread> = OnceLock::new();
static ENDING: AtomicBool = AtomicBool::new(false);
static STOPPED: AtomicBool = AtomicBool::new(false);

static REAL_EXIT: OnceLock<usize> = OnceLock::new();
static REAL_TERMINATE: OnceLock<usize> = OnceLock::new();
static GAMES_FILTER: OnceLock<LPTOP_LEVEL_EXCEPTION_FILTER> = OnceLock::new();

/// Whether the process is about to end. The game's other threads still run, and must see nothing amiss.
pub fn is_ending() -> bool {
    ENDING.load(Ordering::Relaxed)
}

/// Whether this thread is the last one, telling the DLLs of the exit. A lock that is held now never opens.
///
/// A `thread_local!` flag cannot record this: the system destroys those before it calls the first `DllMain`.
pub fn has_killed_threads() -> bool {
    #[link(name = "ntdll")]
    unsafe extern "system" {
        safe fn RtlDllShutdownInProgress() -> u8;
    }
    RtlDllShutdownInProgress() != 0
}

pub fn watch() {
    if try_watch().is_none() {
        log::warn!("cannot watch for the game's end; a pulse that plays then may not be stopped");
    }
}

fn try_watch() -> Option<()> {
    let stopper = thread::Builder::new().name("padfeel-stop".into()).spawn(|| {
        while !is_ending() && !guard::is_passing_through() {
            thread::park();
        }
        runtime::stop();
        STOPPED.store(true, Ordering::Release);
    });
    STOPPER.set(stopper.ok()?.thread().clone()).ok()?;
    // SAFETY: each function has the signature of the one that it stands in for, and this DLL stays loaded.
    unsafe {
        GAMES_FILTER.get_or_init(|| SetUnhandledExceptionFilter(Some(filter)));
        redirect(c"RtlExitUserProcess", &REAL_EXIT, exit as *const ())?;
        redirect(c"NtTerminateProcess", &REAL_TERMINATE, terminate as *const ())
    }
}

/// Has the session stopped, now that the game ends or we pass through. It does not wait.
pub fn begin_stop() {
    STOPPER.get().inspect(|stopper| stopper.unpark());
}

/// Takes no lock, no memory and little stack, as the calling thread may have crashed for want of any of them.
fn stop() {
    ENDING.store(true, Ordering::Relaxed);
    begin_stop();
    let began = Instant::now();
    while !STOPPED.load(Ordering::Acquire) && began.elapsed() < PATIENCE {
        thread::sleep(Duration::from_millis(1));
    }
    // One end often leads to another, which must not wait again.
    STOPPED.store(true, Ordering::Release);
}

/// Sends the system's calls of ntdll's `name` to `ours`, and keeps the function's own address in `real`.
///
/// # Safety
/// `ours` has that function's signature.
unsafe fn redirect(name: &CStr, real: &OnceLock<usize>, ours: *const ()) -> Option<()> {
    let function = module::export(module::load("ntdll.dll".as_ref())?, name)?;
    real.set(function.expose_provenance()).ok()?;
    let redirect_in = |importer: &str| {
        // SAFETY: the caller's promise, and these modules are never unloaded.
        unsafe { hook::overwrite(module::import(module::load(importer.as_ref())?, function)?, ours).ok() }
    };
    redirect_in("kernel32.dll").or(redirect_in("kernelbase.dll"))
}

unsafe extern "system" fn exit(status: u32) {
    stop();
    // SAFETY: this is the call that the game made. It does not return.
    unsafe { invoke!(*REAL_EXIT.wait() as *const (), status) };
}

unsafe extern "system" fn terminate(process: HANDLE, status: i32) -> i32 {
    // SAFETY: the first takes any value for a handle, and the second is the call that the game made.
    unsafe {
        if CompareObjectHandles(process, GetCurrentProcess()) != 0 {
            stop();
        }
        invoke!(*REAL_TERMINATE.wait() as *const (), process, status)
    }
}

/// The game's filter decides, and some games do go on from there.
unsafe extern "system" fn filter(exception: *const EXCEPTION_POINTERS) -> i32 {
    // SAFETY: this is the call that the system would have made.
    let verdict = GAMES_FILTER.wait().map_or(EXCEPTION_CONTINUE_SEARCH, |games| unsafe { games(exception) });
    if verdict != EXCEPTION_CONTINUE_EXECUTION {
        stop();
    }
    verdict
}
