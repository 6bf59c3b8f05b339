//! Closing the game when a probe has reached its limit.

use std::process::ExitStatus;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use rustix::process::Signal;

use super::Family;
use crate::Handle;

/// How long the game has to close by itself.
const GRACE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct ProbeEnd {
    has_come: Arc<AtomicBool>,
}

impl ProbeEnd {
    pub fn closer(&self, session: &Handle, family: &Family) -> impl FnOnce() + Send + 'static {
        let (has_come, session, family) = (self.has_come.clone(), session.clone(), family.clone());
        move || {
            let signal_all = |signal| family.members().iter().for_each(|member| member.signal(signal));
            has_come.store(true, SeqCst);
            signal_all(Signal::TERM);
            if session.sleep(GRACE) {
                signal_all(Signal::KILL);
            }
        }
    }

    /// A game that padfeel closed has not failed.
    pub fn judge(&self, status: ExitStatus) -> ExitStatus {
        if self.has_come.load(SeqCst) { ExitStatus::default() } else { status }
    }
}
