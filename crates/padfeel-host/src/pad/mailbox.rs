//! The pad that a JSON file steers.

use std::io::ErrorKind;
use std::path::{self, PathBuf};
use std::time::{Duration, SystemTime};

use padfeel_core::pad::{MAX_COMMAND_BYTES, Mailbox, PadInfo, Rejection, Snapshot};
use padfeel_haptics::lifecycle::{Driver, Failure, Signals};
use padfeel_haptics::{ActuatorKind, HapticCommand, MotorLevels};

use super::{OpenActuator, PadBackend, PadChange, PadId};
use crate::Handle;
use crate::session::read_start;

const NAME: &str = "Virtual pad";
const READ_PERIOD: Duration = Duration::from_millis(20);

pub struct MailboxPad {
    session: Handle,
    path: PathBuf,
    mailbox: Mailbox,
    next_read: Duration,
    rejection: Option<Rejection>,
    has_been_unreadable: bool,
    /// `None` until the pad has been announced.
    last_sent: Option<Snapshot>,
}

impl MailboxPad {
    pub fn from_settings(session: &Handle) -> Option<Self> {
        let settings = session.with_engine(|engine, _| engine.settings().clone());
        Some(Self {
            session: session.clone(),
            path: path::absolute(settings.probe_input_file?).ok()?,
            mailbox: Mailbox::default(),
            next_read: Duration::ZERO,
            rejection: Some(Rejection::Missing),
            has_been_unreadable: false,
            last_sent: None,
        })
    }

    fn read(&mut self, now: Duration) {
        let contents = read_start(&self.path, MAX_COMMAND_BYTES + 1);
        if let Err(error) = &contents
            && error.kind() != ErrorKind::NotFound
            && !std::mem::replace(&mut self.has_been_unreadable, true)
        {
            log::warn!("cannot read {}: {error}", self.path.display());
        }
        let unix_ms = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        let rejection = self.mailbox.read(now, unix_ms, contents.ok().as_deref()).err();
        if let Some(why) =
            rejection.as_ref().filter(|why| **why != Rejection::Missing && rejection != self.rejection)
        {
            log::warn!("{} is not obeyed: {why}", self.path.display());
        }
        self.rejection = rejection;
        if self.mailbox.take_snapshot_request() {
            log::info!("snapshot: {}", self.session.report());
        }
    }
}

impl PadBackend for MailboxPad {
    fn poll(&mut self, now: Duration, changes: &mut Vec<PadChange>) -> Duration {
        if self.last_sent.is_none() {
            changes.push(PadChange::Connected(0, PadInfo::virtual_pad(NAME)));
        }
        if now >= self.next_read {
            self.read(now);
            self.next_read = now + READ_PERIOD;
        }
        let pad = self.mailbox.pad(now);
        if self.last_sent.replace(pad) != Some(pad) {
            changes.push(PadChange::Reading(0, pad));
        }
        self.next_read - now
    }

    fn actuator(&mut self, _pad: PadId) -> OpenActuator {
        Box::new(|port| {
            port.set_route(ActuatorKind::Motors, "virtual rumble");
            port.drive(LoggedMotors)
        })
    }
}

/// Motors that exist as lines in the verbose log.
struct LoggedMotors;

impl Driver for LoggedMotors {
    type Engine = ();

    fn name(&self) -> String {
        NAME.to_owned()
    }

    fn open(&mut self, _signals: Signals) -> Result<(), Failure> {
        Ok(())
    }

    fn play(&mut self, (): &mut (), command: &HapticCommand) -> Result<(), Failure> {
        let MotorLevels { low, high, .. } = super::motor_levels(command)?;
        log::debug!("virtual rumble: low {low:.2}, high {high:.2}");
        Ok(())
    }
}
