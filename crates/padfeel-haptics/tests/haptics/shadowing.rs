//! The shadow of another mixer, beside a simulated sound card whose cursor moves in steps.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use assert_no_alloc::{assert_no_alloc, violation_count};
use padfeel_haptics::mixer::{Encoding, Format, MAX_VOICES, Placement, VoiceParams};
use padfeel_haptics::shadow::{
    Apply, CursorPoll, MAX_BUFFER_BYTES, MAX_TOTAL_BYTES, Playback, SAMPLE_RATE_HZ, Shadow, ShadowError, TICK,
};
use padfeel_haptics::{Exchange, Listener};
use proptest::prelude::*;

use crate::signals::{bed, shot, thump, tone};

const RATE_HZ: f64 = 22_050.0;
const MONO: Format = Format { encoding: Encoding::I16, channels: 1, sample_rate_hz: RATE_HZ as u32 };
const LEAD_S: f64 = 0.03;
/// The name of a buffer whose cursor never moves.
const STUCK: usize = 9;

/// One buffer, named 0, that started to play at time 0.
struct Card {
    shadow: Shadow,
    playback: Playback,
    poll: CursorPoll,
    listener: Listener,
    frames: usize,
    looping: bool,
    now_s: f64,
    /// How much of the buffer has played.
    played_s: f64,
    /// The card's clock against ours; 0 is a stall.
    speed: f64,
    step_s: f64,
    /// How much had played at each pulse.
    pulses: Vec<f64>,
}

impl Card {
    fn new(seconds: f64, placement: Placement, looping: bool, sound: impl Fn(f64) -> f64) -> Self {
        let exchange = Arc::new(Exchange::default());
        exchange.set_actuator_delay(Duration::from_secs_f64(LEAD_S));
        let (listener, frames) = (Listener::new(exchange, SAMPLE_RATE_HZ, MAX_VOICES), frame(seconds));
        let (mut shadow, playback) = Shadow::new();
        shadow.add(0, MONO, 0, 2 * frames, VoiceParams { placement, ..VoiceParams::default() }).unwrap();
        shadow.place(0, Apply::Now, [0.0; 3]);
        let mut card = Self {
            shadow,
            playback,
            poll: CursorPoll::default(),
            listener,
            frames,
            looping,
            now_s: 0.0,
            played_s: 0.0,
            speed: 1.0,
            step_s: 0.01,
            pulses: Vec::new(),
        };
        card.write(0.0..seconds, sound);
        card.shadow.start(0, 0, looping);
        card
    }

    fn weapon_ring(sound: impl Fn(f64) -> f64) -> Self {
        Self::new(3.0, Placement::World, true, sound)
    }

    /// The cursor, which is on average where the sound is.
    fn cursor_s(&self) -> f64 {
        (self.played_s / self.step_s).round() * self.step_s
    }

    fn cursor(&self) -> Option<usize> {
        let frame = frame(self.cursor_s());
        (self.looping || frame < self.frames).then_some(2 * (frame % self.frames))
    }

    /// Writes the sound that is to play over this span of time.
    fn write(&mut self, span: Range<f64>, sound: impl Fn(f64) -> f64) {
        let sample = |index: usize| ((sound(index as f64 / RATE_HZ) * 32_767.0) as i16).to_le_bytes();
        let bytes: Vec<u8> = (frame(span.start)..frame(span.end)).flat_map(sample).collect();
        let offset = 2 * (frame(span.start) % self.frames);
        let (first, second) = bytes.split_at(bytes.len().min(2 * self.frames - offset));
        let cursor = self.cursor();
        self.shadow.write(0, &[(offset, first), (0, second)], cursor);
    }

    fn wait(&mut self, seconds: f64) {
        self.now_s += seconds;
        self.played_s += seconds * self.speed;
    }

    /// Lets time pass, with the game's turn before each tick.
    fn play(&mut self, seconds: f64, mut game: impl FnMut(&mut Self)) {
        let end_s = self.now_s + seconds;
        while self.now_s < end_s {
            self.wait(1.07 * TICK.as_secs_f64());
            game(self);
            self.tick(|_| {});
        }
    }

    /// One turn of the listening thread, with a turn of the game's as the mixing begins.
    fn tick(&mut self, game: impl FnOnce(&mut Self)) {
        let (now, cursor) = (Duration::from_secs_f64(self.now_s), self.cursor());
        let cursor = |id| if id == STUCK { Some(0) } else { cursor };
        let stretch = without_heap(|| {
            self.shadow.begin_poll(now, &mut self.poll);
            self.poll.read_cursors(cursor);
            self.shadow.steer(now, self.listener.exchange(), &self.poll)
        });
        game(self);
        without_heap(|| self.playback.render(now, &mut self.listener, stretch));
        self.pulses.extend(self.listener.exchange().take_pulse(now).map(|_| self.played_s));
    }

    /// Plays while the game keeps the ring filled to `ahead_s` past the cursor, in pieces of `piece_s` or more.
    fn stream(&mut self, seconds: f64, ahead_s: f64, piece_s: f64, sound: impl Fn(f64) -> f64) {
        let mut written_s = self.cursor_s() + ahead_s;
        self.play(seconds, |card| {
            let end_s = card.cursor_s() + ahead_s;
            if end_s - written_s >= piece_s {
                card.write(written_s..end_s, &sound);
                written_s = end_s;
            }
        });
    }

    #[track_caller]
    fn assert_felt(&self, sounds_s: impl IntoIterator<Item = f64>, early_s: Range<f64>) {
        let sounds_s: Vec<f64> = sounds_s.into_iter().collect();
        assert_eq!(self.pulses.len(), sounds_s.len(), "{:?}", self.pulses);
        for (sound_s, pulse_s) in sounds_s.iter().zip(&self.pulses) {
            assert!(early_s.contains(&(sound_s - pulse_s)), "the sound at {sound_s} was felt at {pulse_s}");
        }
    }
}

const ON_TIME: Range<f64> = LEAD_S - 0.003..LEAD_S + 0.003;

fn without_heap<T>(work: impl FnOnce() -> T) -> T {
    let (before, result) = (violation_count(), assert_no_alloc(work));
    assert_eq!(violation_count(), before, "the listening thread allocated or freed");
    result
}

fn frame(seconds: f64) -> usize {
    (seconds * RATE_HZ).round() as usize
}

/// `sound` at 1 s, and again after every `period_s`.
fn repeated(period_s: f64, sound: fn(f64) -> f64) -> impl Fn(f64) -> f64 + Copy {
    move |time| if time < 1.0 { 0.0 } else { sound((time - 1.0) % period_s) }
}

fn times(period_s: f64, count: u32) -> impl Iterator<Item = f64> {
    (0..count).map(move |index| 1.0 + f64::from(index) * period_s)
}

#[test]
fn shots_written_three_seconds_early_are_felt_on_the_sound_however_the_clocks_drift() {
    for speed in [1.0, 0.998, 1.002] {
        let sound = repeated(0.713, shot);
        let mut card = Card { speed, ..Card::weapon_ring(sound) };
        card.stream(120.0 / speed, 3.0, 0.03, sound);
        card.assert_felt(times(0.713, 167), ON_TIME);
    }
}

#[test]
fn a_shot_that_is_overwritten_or_stopped_before_its_lead_is_not_felt() {
    let erase: fn(&mut Card) = |card| card.write(0.99..1.3, |_| 0.0);
    for cancel in [erase, |card| card.shadow.stop(0), |card| card.shadow.remove(0)] {
        let mut card = Card::weapon_ring(|time| shot(time - 1.0));
        card.play(1.0 - LEAD_S - 0.01, |_| {});
        cancel(&mut card);
        card.play(0.5, |_| {});
        card.assert_felt([], ON_TIME);
    }
}

#[test]
fn a_shot_written_at_the_write_cursor_of_a_silent_ring_is_felt_at_once() {
    let mut card = Card::weapon_ring(|_| 0.0);
    card.play(1.0, |_| {});
    card.write(1.012..4.0, |time| shot(time - 1.012));
    card.play(0.5, |_| {});
    card.assert_felt([1.012], 0.0..0.012);
}

#[test]
fn a_mix_that_is_streamed_just_in_time_is_felt_once_for_each_blast() {
    let sound = |time| bed(time) + repeated(1.5, thump)(time);
    let mut card = Card::new(0.1, Placement::Flat, true, sound);
    card.stream(10.5, 0.03, 0.009, sound);
    card.assert_felt(times(1.5, 7), -0.01..LEAD_S);
}

/// An explosion that swells for 20 ms, so that the default detector is slow to be sure of it.
fn slow_blast(time: f64) -> f64 {
    let noise = fastrand::Rng::with_seed(frame(time) as u64).f64() - 0.5;
    (time / 0.02).clamp(0.0, 1.0) * (-10.0 * time).exp() * (0.3 * noise + 0.5 * tone(60.0, time))
}

fn slow_blasts(time: f64) -> f64 {
    0.3 * bed(time) + repeated(1.5, slow_blast)(time)
}

/// The only buffer of a game that mixes for itself.
fn whole_mix(sound: impl Fn(f64) -> f64) -> Card {
    Card::new(0.7, Placement::Flat, true, sound)
}

const NEARLY_ON_TIME: Range<f64> = LEAD_S - 0.005..LEAD_S + 0.005;

#[test]
fn a_slow_decision_costs_no_time_in_a_whole_mix_that_is_written_early_enough() {
    for (ahead_s, piece_s) in [(0.2, 0.015), (0.08, 0.023)] {
        let mut card = whole_mix(slow_blasts);
        card.stream(10.5, ahead_s, piece_s, slow_blasts);
        card.assert_felt(times(1.5, 7), NEARLY_ON_TIME);
    }

    let mut among_others = whole_mix(slow_blasts);
    among_others.shadow.duplicate(1, 0);
    among_others.stream(10.5, 0.2, 0.015, slow_blasts);
    among_others.assert_felt(times(1.5, 7), -0.02..NEARLY_ON_TIME.start);
}

#[test]
fn a_game_that_mixes_new_sounds_into_what_it_has_written_is_felt_once_for_each() {
    const NOTICE_S: f64 = 0.05;
    let mut card = whole_mix(|time| 0.3 * bed(time));
    while card.now_s < 10.5 {
        let from_s = card.cursor_s() + NOTICE_S;
        let next_blast_s = times(1.5, 8).find(|&blast_s| blast_s > from_s + 0.015).unwrap();
        let sound = |time| if time < next_blast_s { slow_blasts(time) } else { 0.3 * bed(time) };
        card.write(from_s..from_s + 0.15, sound);
        card.play(0.012, |_| {});
    }
    card.assert_felt(times(1.5, 7), LEAD_S - 0.01..NEARLY_ON_TIME.end);
}

#[test]
fn a_pulse_that_is_held_back_is_dropped_with_its_sound() {
    let pulses_after = |mishap: fn(&mut Card)| {
        let sound = |time| 0.3 * bed(time) + thump(time - 1.0);
        let mut card = Card::new(3.0, Placement::Flat, true, sound);
        card.play(1.0 - LEAD_S - 0.008, |_| {});
        mishap(&mut card);
        card.play(0.05, |_| {});
        card.pulses.len()
    };
    assert_eq!(pulses_after(|_| {}), 1);
    assert_eq!(pulses_after(|card| card.write(0.99..1.6, |time| 0.3 * bed(time))), 0);
    assert_eq!(pulses_after(|card| card.shadow.stop(0)), 0);
    assert_eq!(pulses_after(|card| card.wait(0.6)), 0);
}

#[test]
fn a_game_that_locks_its_whole_ring_each_frame_is_felt_on_time() {
    let sound = repeated(0.5, shot);
    let mut card = Card::new(0.7, Placement::World, true, sound);
    for _ in 0..200 {
        let from_s = card.cursor_s() - 0.5;
        if from_s > 0.0 {
            card.write(from_s..from_s + 0.7, sound);
        }
        card.play(0.015, |_| {});
    }
    card.assert_felt(times(0.5, 5), ON_TIME);
}

#[test]
fn a_stalled_sound_card_neither_repeats_a_shot_nor_plays_one_early() {
    let mut card = Card::weapon_ring(repeated(0.9, shot));
    card.play(1.0, |_| {});
    card.speed = 0.0;
    card.play(2.0, |_| {});
    card.speed = 1.0;
    card.play(1.9, |_| {});
    card.assert_felt(times(0.9, 3), ON_TIME);
}

#[test]
fn a_card_that_keeps_losing_time_or_moves_in_long_steps_is_still_followed() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut card = Card::weapon_ring(repeated(0.25, shot));
    card.shadow.add(1, MONO, 0, 2 * card.frames, VoiceParams::default()).unwrap();
    while card.played_s < 2.9 {
        card.shadow.start(1, card.cursor().unwrap(), true);
        card.speed = if random.f64() < 0.3 { 0.0 } else { 1.0 };
        card.play(0.02 * random.f64(), |_| {});
    }
    card.assert_felt(times(0.25, 8), LEAD_S - 0.01..LEAD_S + 0.01);

    let mut card = Card { step_s: 0.043, ..Card::weapon_ring(repeated(0.25, shot)) };
    card.play(2.9, |_| {});
    card.assert_felt(times(0.25, 8), LEAD_S - 0.005..LEAD_S + 0.005);
}

#[test]
fn one_stuck_cursor_does_not_hold_up_the_other_voices() {
    let mut card = Card::weapon_ring(repeated(0.25, shot));
    card.shadow.duplicate(STUCK, 0);
    card.shadow.start(STUCK, 0, true);
    card.play(2.9, |_| {});
    card.assert_felt(times(0.25, 8), ON_TIME);
}

#[test]
fn shots_that_played_while_we_were_held_up_are_not_felt_late() {
    let mut card = Card::weapon_ring(repeated(0.9, shot));
    card.play(0.9, |_| {});
    card.wait(1.3);
    card.play(0.7, |_| {});
    card.assert_felt([2.8], ON_TIME);
}

#[test]
fn a_sound_that_starts_with_its_attack_is_felt_at_once_each_time_it_is_rewound() {
    let mut card = Card::new(0.3, Placement::World, false, shot);
    card.play(0.29, |_| {});
    card.played_s = 0.0;
    card.shadow.seek(0, 0);
    card.play(1.0, |_| {});
    card.assert_felt([0.0, 0.0], -0.012..0.0);
    assert_eq!(card.shadow.playing(), 0);
}

#[test]
fn a_sound_that_the_game_starts_while_a_block_is_mixed_is_felt_on_time() {
    let mut card = Card::weapon_ring(repeated(0.9, shot));
    card.shadow.stop(0);
    card.play(0.1, |_| {});
    card.wait(0.02);
    card.tick(|card| {
        card.played_s = 0.0;
        card.shadow.start(0, 0, true);
    });
    card.play(2.9, |_| {});
    card.assert_felt(times(0.9, 3), ON_TIME);
}

#[test]
fn a_buffer_that_restarts_during_a_poll_is_not_stopped_by_the_stale_cursor() {
    let mut card = Card::new(0.3, Placement::World, false, shot);
    card.play(0.29, |_| {});
    card.wait(0.02);
    let now = Duration::from_secs_f64(card.now_s);
    card.shadow.begin_poll(now, &mut card.poll);
    card.poll.read_cursors(|_| None);
    card.shadow.start(0, 0, false);
    card.shadow.steer(now, card.listener.exchange(), &card.poll);
    assert!(card.shadow.is_playing(0));
}

#[test]
fn a_voice_that_trails_the_cursor_does_not_play_the_refill_a_lap_early() {
    let mut card = Card::weapon_ring(|_| 0.0);
    card.wait(0.05);
    card.write(3.0..3.05, |time| shot(time - 3.02));
    card.play(3.1, |_| {});
    card.assert_felt([3.02], ON_TIME);
}

#[test]
fn a_faster_frequency_brings_the_pulse_forward_with_the_sound() {
    let mut card = Card { speed: 1.5, ..Card::weapon_ring(|time| shot(time - 2.0)) };
    card.shadow.change(0, Apply::Now, |voice| voice.frequency_hz = 1.5 * RATE_HZ as f32);
    card.play(1.8, |_| {});
    card.assert_felt([2.0], 1.5 * ON_TIME.start..1.5 * ON_TIME.end);
}

#[test]
fn a_deferred_move_counts_only_once_it_is_committed() {
    let mut card = Card::weapon_ring(repeated(1.0, shot));
    card.shadow.place(0, Apply::Deferred, [1e5, 0.0, 0.0]);
    card.play(1.5, |_| {});
    card.shadow.commit();
    card.play(1.0, |_| {});
    card.assert_felt([1.0], ON_TIME);
}

#[test]
fn the_copy_has_a_limit_and_duplicates_share_their_part_of_it() {
    let (mut shadow, _) = Shadow::new();
    let add = |shadow: &mut Shadow, id, bytes| shadow.add(id, MONO, 0, bytes, VoiceParams::default());
    let error = add(&mut shadow, 0, MAX_BUFFER_BYTES + 2).unwrap_err();
    assert_eq!(error.to_string(), "its 33554434 bytes exceed the limit of 32 MiB for one buffer");
    (0..MAX_TOTAL_BYTES / MAX_BUFFER_BYTES).for_each(|id| add(&mut shadow, id, MAX_BUFFER_BYTES).unwrap());
    shadow.duplicate(100, 0);
    shadow.remove(0);
    assert_eq!(add(&mut shadow, 0, 2), Err(ShadowError::TotalLimit(2)));
    shadow.remove(100);
    assert_eq!(add(&mut shadow, 0, MAX_BUFFER_BYTES), Ok(()));
}

proptest! {
    #[test]
    fn any_calls_and_any_cursors_leave_nothing_playing_once_the_buffers_are_gone(
        calls in prop::collection::vec((0..9u8, 0..3usize, 0..3000usize, any::<bool>()), 0..120),
    ) {
        let (mut shadow, mut playback) = Shadow::new();
        let mut listener = Listener::new(Arc::default(), SAMPLE_RATE_HZ, MAX_VOICES);
        let mut now = Duration::ZERO;
        let mut poll = CursorPoll::default();
        for (call, id, number, flag) in calls {
            let bytes = vec![number as u8; number % 700];
            match call {
                0 => drop(shadow.add(id, MONO, 0, number, VoiceParams::default())),
                1 => shadow.duplicate(id, number % 3),
                2 => shadow.start(id, number, flag),
                3 => shadow.play_on(id, number, flag),
                4 => shadow.seek(id, number),
                5 => shadow.write(id, &[(number / 2, &bytes), (0, &bytes)], flag.then_some(number)),
                6 => shadow.change(id, Apply::Now, |voice| voice.frequency_hz = 100.0 * number as f32),
                _ => {
                    now += Duration::from_micros((number * number / 40) as u64);
                    // The poll began before the calls since the last tick.
                    poll.read_cursors(|id| (flag || id > 0).then_some(number));
                    let stretch = shadow.steer(now, listener.exchange(), &poll);
                    playback.render(now, &mut listener, stretch);
                    shadow.begin_poll(now + 10 * TICK, &mut poll);
                }
            }
        }
        (0..3).for_each(|id| shadow.remove(id));
        shadow.begin_poll(now + 10 * TICK, &mut poll);
        poll.read_cursors(|id| panic!("asked for the cursor of {id}"));
        prop_assert_eq!(shadow.playing(), 0);
    }
}
