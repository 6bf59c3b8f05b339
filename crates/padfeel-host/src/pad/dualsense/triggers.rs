//! The thread that writes state reports: it kicks the adaptive triggers, and takes the coils back from rumble.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use padfeel_haptics::{HapticCommand, Link, MAX_PULSE_AGE};

use super::hid::Hid;
use super::outside_rumble::OutsideRumble;
use super::report::State;
use super::{DualSense, OutOfReach};
use crate::Handle;

/// Kicks this long are felt apart when they come 100 ms after each other.
const KICK_LENGTH: Duration = Duration::from_millis(40);
/// A motor level holds until the next one. If none comes, the trigger is freed after this long.
const LONGEST_LEVEL: Duration = Duration::from_secs(1);

/// The haptics thread's end. Dropping it frees both triggers.
pub(super) struct Triggers(Sender<(Instant, HapticCommand)>);

impl Triggers {
    pub fn start(session: &Handle, pad: &DualSense, outside: OutsideRumble) -> Result<Self, OutOfReach> {
        let writer = StateWriter::new(Hid::open(&pad.path)?, pad.link, outside);
        let (commands, receiver) = mpsc::channel();
        session.spawn("padfeel-triggers", move |_| writer.run(&receiver))?;
        Ok(Self(commands))
    }

    pub fn follow(&self, command: HapticCommand) {
        let _ended_with_the_session = self.0.send((Instant::now(), command));
    }
}

/// Switches off the effects of both triggers, whoever set them.
pub(super) fn free(pad: &DualSense) -> Result<(), OutOfReach> {
    write(&mut Hid::open(&pad.path)?, pad.link, State::new([Some(0.0); 2], false))
}

fn write(hid: &mut Hid, link: Link, state: State) -> Result<(), OutOfReach> {
    match link {
        Link::Wired => hid.write(&state.usb_report()),
        Link::Wireless => hid.write(&state.bluetooth_report()),
    }
}

struct StateWriter {
    hid: Hid,
    link: Link,
    outside: OutsideRumble,
    /// What the pad was last told.
    levels: [f32; 2],
    on_motors: bool,
    are_motors_running: bool,
    /// Whether our last report selected rumble for our own motors. It may have reached the pad after their stop.
    has_selected_rumble: bool,
    /// Linux's driver leaves the coils on rumble even after it has stopped the rumble.
    coils_may_be_muted: bool,
}

impl StateWriter {
    fn new(hid: Hid, link: Link, outside: OutsideRumble) -> Self {
        Self {
            hid,
            link,
            outside,
            levels: [0.0; 2],
            on_motors: true,
            are_motors_running: false,
            has_selected_rumble: false,
            coils_may_be_muted: true,
        }
    }

    fn run(mut self, commands: &Receiver<(Instant, HapticCommand)>) {
        let mut timeout = Duration::MAX;
        loop {
            let received = commands.recv_timeout(timeout);
            // Only the newest counts after a stalled write, and a late kick is worse than none.
            let newest = commands.try_iter().last().or(received.ok());
            timeout = self.apply_command(match newest {
                Some((queued_at, command)) if queued_at.elapsed() <= MAX_PULSE_AGE => command,
                _ => HapticCommand::Stop,
            });
            if received == Err(RecvTimeoutError::Disconnected) {
                return;
            }
        }
    }

    /// Returns how long the trigger levels of `command` may last.
    fn apply_command(&mut self, command: HapticCommand) -> Duration {
        self.are_motors_running = matches!(command, HapticCommand::Motors(_)) && !command.is_silent();
        let (levels, timeout) = match command {
            HapticCommand::Pulse { triggers, .. } => {
                self.on_motors = false;
                (triggers, KICK_LENGTH)
            }
            HapticCommand::Motors(motors) => {
                self.on_motors = true;
                (motors.triggers, LONGEST_LEVEL)
            }
            HapticCommand::Stop => ([0.0; 2], Duration::MAX),
        };
        self.set(levels);
        timeout
    }

    fn set(&mut self, levels: [f32; 2]) {
        self.coils_may_be_muted |= self.outside.take_news() || self.on_motors;
        // SDL stops the motors by clearing the rumble flag, not their levels, so setting it could restart them.
        let rumbling = self.are_motors_running || self.outside.may_be_playing();
        let must_deselect_rumble =
            !rumbling && (self.has_selected_rumble || !self.on_motors && self.coils_may_be_muted);
        let changes = [0, 1].map(|side| (levels[side] != self.levels[side]).then_some(levels[side]));
        if changes == [None; 2] && !must_deselect_rumble {
            self.coils_may_be_muted |= rumbling;
            return;
        }
        match write(&mut self.hid, self.link, State::new(changes, rumbling)) {
            Ok(()) => {
                self.levels = levels;
                self.has_selected_rumble = self.are_motors_running;
                self.coils_may_be_muted = rumbling || self.on_motors;
            }
            Err(error) => log::debug!("{}", error.why),
        }
    }
}

#[cfg(test)]
mod tests {
    use padfeel_haptics::MotorLevels;

    use super::*;

    const RUMBLE: MotorLevels = MotorLevels { low: 1.0, high: 1.0, triggers: [0.0; 2] };
    const KICK: MotorLevels = MotorLevels { triggers: [0.0, 1.0], ..RUMBLE };

    /// For each report that `levels` cause, whether it selects rumble.
    fn collect_rumble_flags(levels: &[MotorLevels]) -> Vec<bool> {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut writer =
            StateWriter::new(Hid::open(file.path()).unwrap(), Link::Wired, OutsideRumble::default());
        for &levels in levels {
            writer.apply_command(HapticCommand::Motors(levels));
        }
        std::fs::read(file.path()).unwrap().chunks(48).map(|report| report[1] & 0x02 != 0).collect()
    }

    #[test]
    fn the_last_report_after_the_motors_stop_does_not_select_rumble() {
        assert_eq!(collect_rumble_flags(&[KICK, MotorLevels::OFF]), [true, false]);
        assert_eq!(collect_rumble_flags(&[KICK, RUMBLE, MotorLevels::OFF]), [true, true, false]);
    }

    #[test]
    fn rumble_without_a_kick_causes_no_report() {
        assert_eq!(collect_rumble_flags(&[RUMBLE, MotorLevels::OFF]), [false; 0]);
    }
}
