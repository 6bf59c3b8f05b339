//! A short synthesised firefight, through the real mixer, detector and engine.

mod firefight;
mod speakers;
mod synth;
mod timeline;

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anyhow::Result;
use firefight::{BLOCK_MS, Firefight, LENGTH_MS, MAX_VOICES, Sounds};
pub use firefight::{RATE_HZ, presses_ms};
use padfeel_core::{Engine, Event, Profile, Settings};
use padfeel_haptics::{Frame, Listener, Pulse, peak};
use padfeel_host::{Session, SessionOptions};
use speakers::Speakers;
use timeline::Timeline;

use crate::interrupt::Interrupt;
use crate::look;

const PAD_SEARCH_LIMIT: Duration = Duration::from_secs(2);

/// The firefight's final mix.
pub fn mix() -> Result<Vec<Frame>> {
    render(Sounds::synthesise()?)
}

/// Plays in real time, on whatever speakers and pad there are.
pub fn play(interrupt: &Interrupt) -> Result<()> {
    let session = Session::start(SessionOptions::default())?;
    let sounds = Sounds::synthesise()?;
    let mix = render(sounds.clone())?;
    session.wait_until_ready(PAD_SEARCH_LIMIT);
    // The player's own profile may be in force, and must see a game in play.
    session.send(Event::Focus(true));
    session.send(Event::CursorCaptured(true));
    let mut ear = session.ear(RATE_HZ, MAX_VOICES);
    let mut speakers = Speakers::start(mix);

    let mut out = anstream::stdout();
    let heard =
        if speakers.are_audible() { "on your speakers" } else { "in silence (no sound output was found)" };
    writeln!(out, "A ten-second firefight, {heard}.")?;
    match session.pads().first() {
        Some(pad) => writeln!(out, "Hold your pad: {}.", look::printable(&pad.name))?,
        None => writeln!(out, "No pad was found, so this only shows what you would feel.")?,
    }
    let mut show = Show::start(sounds, io::stdout().is_terminal())?;
    for at_ms in blocks().take_while(|_| !interrupt.has_come()) {
        speakers.wait_until(at_ms);
        if let Some(event) = trigger_at(at_ms) {
            session.send(event);
        }
        let mut block_peak = 0.0;
        ear.with_listener(|listener, now| {
            block_peak = peak(show.fight.render(at_ms, now, listener).as_flattened());
            // The engine is stepped just below.
            false
        });
        let pulses = session.with_engine(|engine, now| show.step(engine, now));
        if !pulses.is_empty() {
            session.wake();
        }
        show.timeline.add(at_ms, block_peak, pulses)?;
    }
    Ok(())
}

/// Draws the same timeline at once: with no devices, the engine's clock can be the script's.
pub fn play_fast() -> Result<()> {
    let mut engine = Engine::new(Profile::default(), Settings::default());
    let mut listener = Listener::new(engine.exchange().clone(), RATE_HZ, MAX_VOICES);
    let mut show = Show::start(Sounds::synthesise()?, false)?;
    for at_ms in blocks() {
        let now = Duration::from_millis(at_ms.into());
        if let Some(event) = trigger_at(at_ms) {
            engine.handle(now, event);
        }
        let block = show.fight.render(at_ms, now, &mut listener);
        let pulses = show.step(&mut engine, now);
        show.timeline.add(at_ms, peak(block.as_flattened()), pulses)?;
    }
    Ok(())
}

struct Show {
    fight: Firefight,
    timeline: Timeline<anstream::Stdout>,
    /// When the last pulse on the timeline was heard.
    shown_until: Duration,
}

impl Show {
    fn start(sounds: Sounds, animated: bool) -> Result<Self> {
        let timeline = Timeline::start(anstream::stdout(), animated)?;
        Ok(Self { fight: Firefight::new(sounds)?, timeline, shown_until: Duration::ZERO })
    }

    /// Steps the engine, and returns the pulses that it has dealt with since the last step.
    fn step(&mut self, engine: &mut Engine, now: Duration) -> Vec<Pulse> {
        engine.step(now);
        let new: Vec<_> = engine.player().recent().filter(|record| record.at > self.shown_until).collect();
        self.shown_until = new.iter().map(|record| record.at).fold(self.shown_until, Duration::max);
        new.iter().map(|record| record.pulse).collect()
    }
}

fn blocks() -> impl Iterator<Item = u32> {
    (0..LENGTH_MS).step_by(BLOCK_MS as usize)
}

fn trigger_at(at_ms: u32) -> Option<Event> {
    let press = presses_ms().into_iter().find(|press| [press.start, press.end].contains(&at_ms))?;
    Some(Event::MouseFire(press.start == at_ms))
}

fn render(sounds: Sounds) -> Result<Vec<Frame>> {
    let mut fight = Firefight::new(sounds)?;
    let mut unheeded = Listener::new(Default::default(), RATE_HZ, MAX_VOICES);
    Ok(blocks().flat_map(|at_ms| fight.render(at_ms, Duration::ZERO, &mut unheeded)).collect())
}
