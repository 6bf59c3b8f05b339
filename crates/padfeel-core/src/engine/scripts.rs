//! The scripts and probes that the settings ask for, and their limits.

use std::time::Duration;

use crate::input::Key;
use crate::menu::PointerEvent;
use crate::pad::Snapshot;
use crate::script::{self, CursorTasks, PROBE_START_FRAME, Script, ScriptFrame, ScriptText};
use crate::{Profile, Settings, text};

/// A forgotten mailbox session ends after this long.
const DEFAULT_LIVE_SECONDS: u32 = 1800;

#[derive(Debug, Default)]
pub(super) struct Scripts {
    /// The number of the last frame; the first is 1.
    pub frame: u64,
    script: Script,
    playing: ScriptFrame,
    pointer_target: Option<[f32; 2]>,
    logged_cursor: Option<Option<[i32; 2]>>,
    /// When the frame came from which the mailbox is obeyed.
    live_since: Duration,
    complaints: Vec<String>,
}

impl Scripts {
    pub fn load(&mut self, profile: &Profile, settings: &Settings) {
        let mut complaints = Vec::new();
        let given = |script: &Option<String>| script.clone().unwrap_or_default();
        let mut texts = vec![ScriptText {
            keys: given(&settings.key_script),
            look: given(&settings.look_script),
            pad: given(&settings.pad_script),
            sticks: given(&settings.stick_script),
            taps: given(&settings.tap_script),
        }];
        if settings.probe_input_file.is_some() && !std::mem::take(&mut texts[0].keys).is_empty() {
            complaints.push("the key script is ignored, because the input file is in control".to_owned());
        }
        self.script = Script::default();
        if let Some(name) = settings.probe_mode.as_deref().map(text::plain_name) {
            match script::probe_mode(&name, &profile.probes) {
                Some(mode) => {
                    self.script.connect_pad();
                    texts.extend((!settings.no_probe_input).then_some(mode));
                }
                None => complaints.push(text::unknown(
                    "probe mode",
                    &name,
                    script::probe_mode_names(&profile.probes),
                )),
            }
        }
        for text in &texts {
            complaints.extend(
                text.find_clamped_entries()
                    .map(|entry| format!("the script entry {entry:?} is clamped or rounded to its range")),
            );
            let skipped = self.script.add(text);
            complaints.extend(
                skipped.iter().map(|entry| format!("the malformed script entry {entry:?} is skipped")),
            );
        }
        self.pointer_target = settings.probe_pointer.as_deref().and_then(|text| script::numbers(text, ','));
        if settings.probe_pointer.is_some() && self.pointer_target.is_none() {
            complaints.push("the pointer probe is ignored: it takes `u,v`, each from 0 to 1".to_owned());
        }
        if self.pointer_target.is_some_and(|point| point.iter().any(|value| !(0.0..=1.0).contains(value))) {
            complaints.push("`probe_pointer` takes values from 0 to 1, and is clamped".to_owned());
        }
        complaints
            .iter()
            .filter(|complaint| !self.complaints.contains(complaint))
            .for_each(|new| log::warn!("{new}"));
        self.complaints = complaints;
        self.playing.pad = self.script.at(self.frame).pad;
    }

    /// Moves on one frame, and returns the mouse counts and what the pointer is to do.
    pub fn advance(
        &mut self,
        now: Duration,
        settings: &Settings,
        cursor: Option<[i32; 2]>,
    ) -> ([i32; 2], Vec<PointerEvent>) {
        let has_ended = self.has_ended(now, settings);
        self.frame += 1;
        if self.frame == u64::from(settings.probe_input_from_frame) {
            self.live_since = now;
        }
        self.playing = if has_ended { ScriptFrame::default() } else { self.script.at(self.frame) };
        let mut pointing: Vec<_> = self.playing.taps.iter().copied().map(PointerEvent::Tap).collect();
        if let Some([u, v]) =
            self.pointer_target.filter(|_| self.frame >= probe_start(settings) && !has_ended)
        {
            pointing.push(PointerEvent::Hover(Some([u, v])));
            if self.logged_cursor.replace(cursor) != Some(cursor) {
                let shown = cursor.map_or("-".to_owned(), |[x, y]| format!("{x},{y}"));
                log::info!("[pointer] frame={} target={u},{v} cursor={shown}", self.frame);
            }
        }
        (self.playing.look, pointing)
    }

    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.playing.keys.iter().copied()
    }

    /// The pad that stands in for the host's, if any does.
    pub fn pad(&self, now: Duration, settings: &Settings) -> Option<Snapshot> {
        match settings.probe_input_file {
            None => self.playing.pad,
            Some(_) if self.is_live(settings) && !self.has_ended(now, settings) => None,
            Some(_) if self.is_live(settings) => Some(Snapshot::default()),
            Some(_) => Some(self.playing.pad.unwrap_or_default()),
        }
    }

    /// The cursor probes that are due in the next frame.
    pub fn cursor_tasks(&self, settings: &Settings) -> Option<CursorTasks> {
        Some(cursor_tasks(settings))
            .filter(|&tasks| tasks != CursorTasks::default() && self.frame + 1 >= probe_start(settings))
    }

    pub fn counts_frames(&self, settings: &Settings) -> bool {
        !self.script.is_empty()
            || !self.playing.keys.is_empty()
            || self.pointer_target.is_some()
            || cursor_tasks(settings) != CursorTasks::default()
            || settings.probe_frames.is_some()
            || !self.is_live(settings)
    }

    pub fn has_ended(&self, now: Duration, settings: &Settings) -> bool {
        let seconds =
            settings.probe_live_seconds.or(settings.probe_input_file.as_ref().map(|_| DEFAULT_LIVE_SECONDS));
        settings.probe_frames.is_some_and(|limit| self.frame >= limit.into())
            || self.is_live(settings)
                && seconds.is_some_and(|limit| (now - self.live_since).as_secs() >= limit.into())
    }

    fn is_live(&self, settings: &Settings) -> bool {
        self.frame >= settings.probe_input_from_frame.into()
    }
}

fn cursor_tasks(settings: &Settings) -> CursorTasks {
    CursorTasks {
        find: settings.probe_find_cursor,
        trace: settings.probe_mouse_trace,
        stair: settings.probe_mouse_stair,
    }
}

fn probe_start(settings: &Settings) -> u64 {
    Some(settings.probe_input_from_frame.into()).filter(|&frame| frame > 0).unwrap_or(PROBE_START_FRAME)
}
