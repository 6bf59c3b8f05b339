//! Listens for the player's earlier shots to come again.
//!
//! A game plays the same recording for every shot of a weapon. So the waveform of a shot that stood out finds the
//! later ones, even where the music and the tails of other shots leave no rise in level to go by.

use fearless_simd::prelude::*;

use super::history::History;
use super::hop::{HOP_SAMPLES, Hop};
use super::lanes::{FAINT, Lanes, doublings_of};
use super::templates::{STAGE_HOPS, STAGES, TEMPLATE_HOPS, TEMPLATES, Templates};
use super::whiten::Whitener;

/// Lanes of [`Repeats::matches`], each followed by its later stages. All are normalised correlations.
pub mod matches {
    use super::STAGES;

    /// With whichever template fits best.
    pub const BEST: usize = 0;
    /// With the template of the last shot.
    pub const LAST: usize = STAGES;
    /// The best, after discounting templates that have seldom been heard again.
    pub const TRUSTED: usize = 2 * STAGES;
    /// The best, after discounting sounds that are quieter than their template.
    pub const AS_LOUD: usize = 3 * STAGES;
    pub const COUNT: usize = 4 * STAGES;
    /// One lane a template, at the last stage, whether or not the sound has been felt.
    pub(super) const EACH: usize = COUNT;
}

/// The start of a shot is known to within this many hops.
const DOUBT_HOPS: usize = 5;
/// Sound is kept for as long as it takes to judge a shot, and moved back to the start of the tape now and then.
const KEPT_HOPS: usize = 40;
const TAPE_HOPS: usize = 96;

/// Chance seldom gives a fit this good over a whole template.
const SAME_SOUND: f32 = 0.18;
/// A shot stands out if it is this many doublings above the hops before it.
const CLEAR_RISE: f32 = 0.8;
const BACKGROUND_HOPS: usize = 8;
const FULL_TRUST: f32 = 4.0;

/// How closely to listen.
#[derive(Clone, Copy, PartialEq)]
pub enum Attention {
    /// No shot can be heard.
    None,
    /// Shots are plain to see without a comparison, and are only taken down.
    Recording,
    Comparing,
}

pub struct Repeats {
    whitener: Whitener,
    tape: [f32; TAPE_HOPS * HOP_SAMPLES],
    tape_energies: [f32; TAPE_HOPS],
    tape_hops: usize,
    templates: Templates,
    /// Each template's energy up to the end of each stage, laid out as [`Templates::compare`] does.
    energies: Lanes,
    /// Grows each time a template's sound is heard again, and fades as other sounds are taken down.
    trusts: [f32; TEMPLATES],
    last_template: usize,
    /// A shot that is not yet taken down: its age in hops, and whether it is the first of its pull.
    pending: Option<(usize, bool)>,
    hops_since_pulse: usize,
    attention: Attention,
    pub matches: History,
    /// How well the last shot, and shots in general, fitted a template.
    pub last_fit: f32,
    pub usual_fit: f32,
    /// By how many doublings the last shot stood out.
    pub last_rise: f32,
}

impl Repeats {
    pub fn new() -> Self {
        Self {
            whitener: Whitener::new(),
            tape: [0.0; _],
            tape_energies: [0.0; _],
            tape_hops: KEPT_HOPS,
            templates: Templates::new(),
            energies: Lanes::default(),
            trusts: [0.0; _],
            last_template: 0,
            pending: None,
            hops_since_pulse: usize::MAX,
            attention: Attention::None,
            matches: History::new(),
            last_fit: 0.0,
            usual_fit: 0.0,
            last_rise: 0.0,
        }
    }

    /// Sounds that began before now have been felt.
    pub fn note_pulse(&mut self) {
        self.hops_since_pulse = 0;
    }

    pub fn note_shot(&mut self, age_hops: usize, first_of_pull: bool) {
        self.pending = (self.attention != Attention::None).then_some((age_hops, first_of_pull));
    }

    /// How far the last shot's template is trusted, from 0 to 1.
    pub fn trust(&self) -> f32 {
        self.trusts[self.last_template] / FULL_TRUST
    }

    /// Returns the age in hops of the last shot, at the moment when hindsight bears it out.
    #[inline(always)]
    pub fn hear<S: Simd>(&mut self, simd: S, hop: &Hop, attention: Attention) -> Option<usize> {
        self.hops_since_pulse = self.hops_since_pulse.saturating_add(1);
        if self.pending.is_none() && attention != self.attention {
            self.templates.interrupt();
            if attention == Attention::None {
                (self.tape, self.tape_energies) = ([0.0; _], [0.0; _]);
            }
            self.attention = attention;
        }
        if self.attention != Attention::None {
            self.record(simd, hop);
        }
        let compares = self.attention == Attention::Comparing && self.trusts[0] > 0.0;
        let found = if compares { self.compare(simd) } else { Lanes::default() };
        self.matches.push(found);

        let (age, first_of_pull) = self.pending.as_mut()?;
        *age += 1;
        let (age, first_of_pull) = (*age, *first_of_pull);
        if age < TEMPLATE_HOPS + DOUBT_HOPS {
            return None;
        }
        self.pending = None;
        self.review(age, first_of_pull)
    }

    #[inline(always)]
    fn record<S: Simd>(&mut self, simd: S, hop: &Hop) {
        if self.tape_hops == TAPE_HOPS {
            self.tape.copy_within((TAPE_HOPS - KEPT_HOPS) * HOP_SAMPLES.., 0);
            self.tape_energies.copy_within(TAPE_HOPS - KEPT_HOPS.., 0);
            self.tape_hops = KEPT_HOPS;
        }
        let out = &mut self.tape[self.tape_hops * HOP_SAMPLES..][..HOP_SAMPLES];
        self.tape_energies[self.tape_hops] = self.whitener.whiten(simd, &hop.mid, out);
        self.tape_hops += 1;
    }

    #[inline(always)]
    fn compare<S: Simd>(&mut self, simd: S) -> Lanes {
        let products = self.templates.compare(simd, &self.tape[..self.tape_hops * HOP_SAMPLES]).load(simd);
        let mut heard = Lanes::default();
        for (heard, hops) in heard.0.as_chunks_mut::<TEMPLATES>().0.iter_mut().zip(STAGE_HOPS) {
            let energy: f32 = self.tape_energies[self.tape_hops - hops.end - 1..self.tape_hops].iter().sum();
            heard.fill(energy * (hops.end as f32 / (hops.end + 1) as f32));
        }
        let energies = self.energies.load(simd) + FAINT;
        let fits = (products / ((heard.load(simd) + FAINT) * energies).sqrt()).min(1.0);
        let (fits, as_loud) = (fits.to_array(), (fits * (products / energies).min(1.0)).to_array());
        let (fits, as_loud) = (fits.as_chunks::<TEMPLATES>().0, as_loud.as_chunks::<TEMPLATES>().0);

        let mut found = Lanes::default();
        found.0[matches::EACH..].copy_from_slice(&fits[STAGES - 1]);
        let best = |[a, b, c, d]: [f32; TEMPLATES]| a.max(b).max(c.max(d));
        for stage in (0..STAGES).take_while(|&stage| self.hops_since_pulse > STAGE_HOPS[stage].end) {
            let trusted = std::array::from_fn(|index| fits[stage][index] * self.trusts[index]);
            found.0[matches::BEST + stage] = best(fits[stage]);
            found.0[matches::LAST + stage] = fits[stage][self.last_template];
            found.0[matches::TRUSTED + stage] = best(trusted) / FULL_TRUST;
            found.0[matches::AS_LOUD + stage] = best(as_loud[stage]);
        }
        found
    }

    /// Judges a shot in hindsight. It was real if it fitted a template or stood out, and then its age is returned.
    fn review(&mut self, guessed_age: usize, first_of_pull: bool) -> Option<usize> {
        let ages = || guessed_age - DOUBT_HOPS..=guessed_age + DOUBT_HOPS;
        let fit =
            |&(age, index): &(usize, usize)| self.matches.at(age - TEMPLATE_HOPS).0[matches::EACH + index];
        let pairs = ages().flat_map(|age| (0..TEMPLATES).map(move |index| (age, index)));
        let (fitting_age, best) = pairs.max_by(|a, b| fit(a).total_cmp(&fit(b)))?;
        self.last_fit = fit(&(fitting_age, best));
        self.usual_fit += (self.last_fit - self.usual_fit) * 0.15;
        let rising_age = ages().max_by(|&a, &b| self.rise(a, 3).total_cmp(&self.rise(b, 3)))?;
        self.last_rise = self.rise(rising_age, TEMPLATE_HOPS).clamp(-1.0, FULL_TRUST);

        let stood_out = self.last_rise > CLEAR_RISE;
        // A shot that stood out should fit well, if it is the same sound and the template is a clean one.
        if self.last_fit > SAME_SOUND + 0.07 * self.last_rise.max(0.0) {
            self.trusts[best] = (self.trusts[best] + 1.0).min(FULL_TRUST);
            self.last_template = best;
            return Some(fitting_age);
        }
        if stood_out || first_of_pull {
            self.take_down(rising_age, self.last_rise.clamp(0.3, 2.5) + f32::from(first_of_pull));
        }
        stood_out.then_some(rising_age)
    }

    /// By how many doublings the `hops` that began at `age` stand above those before.
    fn rise(&self, age: usize, hops: usize) -> f32 {
        let (before, after) = self.tape_energies.split_at(self.tape_hops - age);
        let mean = |energies: &[f32]| energies.iter().sum::<f32>() / energies.len() as f32 + FAINT;
        doublings_of(mean(&after[..hops]) / mean(&before[before.len() - BACKGROUND_HOPS..]))
    }

    /// Makes the shot a template, in place of the least trusted.
    fn take_down(&mut self, age_hops: usize, new_trust: f32) {
        let least_trusted = (0..TEMPLATES).min_by(|&a, &b| self.trusts[a].total_cmp(&self.trusts[b]));
        let (index, start) = (least_trusted.unwrap_or_default(), self.tape_hops - age_hops);
        self.trusts = self.trusts.map(|trust| trust * 0.9);
        (self.trusts[index], self.last_template) = (new_trust, index);
        self.templates.set(index, &self.tape[start * HOP_SAMPLES..]);
        for (energies, hops) in self.energies.0.as_chunks_mut::<TEMPLATES>().0.iter_mut().zip(STAGE_HOPS) {
            energies[index] = self.tape_energies[start..][..hops.end].iter().sum();
        }
    }
}
