//! The session's end of the link: one thread, which looks into its folder twice a second.

use std::fs;
use std::time::Duration;

use padfeel_core::Event;
use padfeel_core::head::HeadEvent;
use padfeel_core::settings::{Scope, Setting};

use super::folder::{self, Folder, REQUEST_EXTENSION, STATUS_FILE};
use super::{FORMAT, Request, Status, save};
use crate::session::read_start;
use crate::{Handle, publish_file};

const IDLE_PERIOD: Duration = Duration::from_millis(500);
const WATCHED_PERIOD: Duration = Duration::from_millis(40);
/// How long after a request the status is kept fresh.
const LEASE: Duration = Duration::from_secs(2);
const MAX_REQUEST_BYTES: usize = 4096;

pub fn serve(session: &Handle) {
    let folder = match Folder::create() {
        Ok(folder) => folder,
        Err(error) => return log::warn!("`padfeel panel` will not find this game: {error}"),
    };
    let status_file = folder.path().join(STATUS_FILE);
    let (mut watched_until, mut saved) = (None, None);
    while session.sleep(if watched_until.is_some() { WATCHED_PERIOD } else { IDLE_PERIOD }) {
        let mut requests = take_requests(&folder).into_iter().peekable();
        while let Some(request) = requests.next() {
            watched_until = Some(session.now() + LEASE);
            match request {
                Request::Watch => {}
                Request::TestPulse => session.send(Event::TestPulse),
                Request::Recentre => session.send(Event::Head(HeadEvent::Recentre)),
                // A held key sends values faster than a slow disk saves them.
                Request::Set { key, .. } if matches!(requests.peek(), Some(Request::Set { key: next, .. }) if *next == key) =>
                    {}
                Request::Set { key, text } => saved = Some(change(session, &key, text.as_deref())),
            }
        }
        if watched_until.take_if(|until| *until < session.now()).is_some() {
            let _ = fs::remove_file(&status_file);
        } else if watched_until.is_some() {
            let json = serde_json::to_vec(&Status { saved: saved.clone(), ..status(session) });
            // The panel says so when the status stops coming.
            let _ = publish_file(&status_file, &json.unwrap_or_default());
        }
    }
}

fn take_requests(folder: &Folder) -> Vec<Request> {
    let mut files: Vec<_> = folder::entries(folder.path())
        .filter(|file| file.extension().is_some_and(|end| end == REQUEST_EXTENSION))
        .collect();
    files.sort();
    let take = |file: &std::path::PathBuf| {
        let json = read_start(file, MAX_REQUEST_BYTES).ok()?;
        // One that cannot be removed would be obeyed again and again.
        fs::remove_file(file).ok()?;
        serde_json::from_slice(&json).ok()
    };
    files.iter().filter_map(take).collect()
}

/// Applies and saves a setting, and says how that went.
fn change(session: &Handle, key: &str, text: Option<&str>) -> Result<String, String> {
    let setting = Setting::find(key)?;
    if setting.scope != Scope::Live {
        return Err(format!("`{key}` cannot be changed while the game runs"));
    }
    let value = text.map(|text| setting.parse(text)).transpose()?.unwrap_or_default();

    // Saved first, because reloading a file that still had an older value would undo the change.
    let path = session.settings_file().unwrap_or_default();
    let profile = session.with_engine(|engine, _| engine.profile().name.clone());
    let saved = save::save(&path, &profile, setting, &value);
    match text {
        Some(text) => session.set_setting(key, text)?,
        None => session.unset_setting(key),
    }
    match (saved, text) {
        (Ok(()), Some(_)) => Ok(format!("Saved {key} = {value} in {}", path.display())),
        (Ok(()), None) => Ok(format!("Took {key} out of {}", path.display())),
        (Err(error), Some(_)) => {
            Err(format!("{key} = {value} applies, but is not saved in {}: {error}", path.display()))
        }
        (Err(error), None) => Err(format!("Cannot take {key} out of {}: {error}", path.display())),
    }
}

fn status(session: &Handle) -> Status {
    let (mut status, layers) = session.with_engine(|engine, now| {
        let status = Status {
            format: FORMAT,
            now,
            settings: engine.settings().clone(),
            pad: engine.pad().map(|(_, snapshot)| snapshot),
            pulses: engine.player().recent().collect(),
            ..Status::default()
        };
        (status, engine.profile().layers.clone())
    });
    let step = |peak: f32| (peak * f32::from(u16::MAX)) as u16;
    status.levels = session.exchange().levels(status.now).into_iter().map(step).collect();
    status.report = session.report();
    status.controls = layers.describe();
    status
}
