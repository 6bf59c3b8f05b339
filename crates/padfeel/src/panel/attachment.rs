//! What the panel remembers of one session.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use padfeel_core::settings::{Setting, Value};
use padfeel_host::panel::{Client, Request, Status};

use super::settings;

const SILENCE_LIMIT: Duration = Duration::from_secs(2);
/// How long a change is shown ahead of the session's word for it.
const ECHO_LIMIT: Duration = Duration::from_secs(1);
/// More than the picture has room for.
const MAX_PULLS: usize = 128;

pub struct Attachment {
    pub client: Client,
    pub status: Option<Status>,
    /// When fire was held, on the session's clock.
    pub pulls: VecDeque<RangeInclusive<Duration>>,
    last_heard: Instant,
    /// The latest change. A held key repeats faster than the session answers, so each nudge builds on this.
    unconfirmed: Option<(&'static str, Value, Instant)>,
}

impl Attachment {
    pub fn new(client: Client) -> Self {
        Self { client, status: None, pulls: VecDeque::new(), last_heard: Instant::now(), unconfirmed: None }
    }

    /// Reads the newest status, and returns any news for the player.
    pub fn refresh(&mut self) -> Option<Result<String, String>> {
        let new = match self.client.status() {
            Ok(status) => status.filter(|new| self.status.as_ref().is_none_or(|old| old.now != new.now))?,
            Err(error) => return Some(Err(error.to_string())),
        };
        let old = self.status.take();
        if is_firing(&new) {
            let held_since = self.pulls.pop_back_if(|_| old.as_ref().is_some_and(is_firing));
            // A new pull began at some time after the last status. Drawn any later, it could trail its own shot.
            let earliest = old.as_ref().map_or(new.now, |old| old.now);
            self.pulls.push_back(held_since.map_or(earliest, |pull| *pull.start())..=new.now);
            self.pulls.drain(..self.pulls.len().saturating_sub(MAX_PULLS));
        }
        let saved = new.saved.clone().filter(|_| old.as_ref().is_some_and(|old| old.saved != new.saved));
        let fix = haptics_fix(&new).filter(|&fix| old.as_ref().and_then(haptics_fix) != Some(fix));
        let news = saved.or(fix.map(|fix| Err(fix.to_owned())));
        (self.status, self.last_heard) = (Some(new), Instant::now());
        news
    }

    pub fn is_answering(&self) -> bool {
        self.last_heard.elapsed() < SILENCE_LIMIT
    }

    pub fn value(&self, setting: &Setting) -> Option<Value> {
        match &self.unconfirmed {
            Some((key, value, at)) if *key == setting.key && at.elapsed() < ECHO_LIMIT => Some(value.clone()),
            _ => self.status.as_ref().map(|status| status.settings.get(setting)),
        }
    }

    /// Why `setting` has no effect in this session, if it has none.
    pub fn get_inapplicable_reason(&self, setting: &Setting) -> Option<&str> {
        self.status.as_ref()?.report["inapplicable_settings"][setting.key].as_str()
    }

    /// The request that nudges `setting`, or with no `step` puts it back to its default.
    pub fn change(&mut self, setting: &'static Setting, step: Option<isize>) -> Option<Request> {
        let value = self.value(setting)?;
        let text = step.map(|step| settings::nudged(setting, &value, step));
        let parsed = text.as_ref().and_then(|text| setting.parse(text).ok());
        self.unconfirmed = parsed.map(|value| (setting.key, value, Instant::now()));
        Some(Request::Set { key: setting.key.to_owned(), text })
    }
}

fn is_firing(status: &Status) -> bool {
    status.report["firing"] == true
}

/// What to do about a pad that has fallen back to plain rumble.
fn haptics_fix(status: &Status) -> Option<&str> {
    status.report["haptics_fix"].as_str()
}
