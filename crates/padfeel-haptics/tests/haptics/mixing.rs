//! Volume, placement and the life of a voice.

use std::f32::consts::FRAC_PI_2;

use padfeel_haptics::mixer::{
    Beyond, Encoding, Format, MAX_SAMPLE_BYTES, MAX_VOICES, MixerError, Placement, Samples, Vantage, Voice,
    VoiceParams,
};
use padfeel_haptics::{DetectorKind, Frame, Mixer};

use crate::rig::{Rig, at_distance, float_samples};

const LEVEL: f32 = 0.1;
/// The default 18 dB.
const LIFT: f32 = 7.943;

fn rig() -> Rig {
    Rig::standard(DetectorKind::default())
}

fn steady() -> Samples {
    float_samples(48_000, 1, &[LEVEL; 4800])
}

/// The gain in each ear, once any ramp is over.
fn gains(rig: &mut Rig) -> Frame {
    rig.render_frames(100)[99].map(|sample| sample / LEVEL)
}

fn gains_of(params: VoiceParams, vantage: Vantage) -> Frame {
    let mut rig = rig();
    rig.control.set_vantage(vantage);
    let _voice = rig.play(&steady(), params, true);
    gains(&mut rig)
}

fn ahead(distance: f32) -> VoiceParams {
    VoiceParams { position: [0.0, 0.0, distance], ..at_distance(0.0) }
}

#[track_caller]
fn assert_near(actual: Frame, expected: Frame) {
    assert!((0..2).all(|ear| (actual[ear] - expected[ear]).abs() < 2e-3), "{actual:?} is not {expected:?}");
}

#[test]
fn volume_is_in_millibels_and_pan_lowers_only_the_other_side() {
    let flat = |volume_mb, pan_mb| {
        gains_of(VoiceParams { volume_mb, pan_mb, ..VoiceParams::default() }, Vantage::default())
    };
    assert_near(flat(-2000, 0), [0.1, 0.1]);
    assert_near(flat(0, 2000), [0.1, 1.0]);
    assert_near(flat(0, -10_000), [1.0, 0.0]);
    assert_eq!(flat(-10_000, 0), [0.0, 0.0]);
}

#[test]
fn distance_follows_directsounds_law() {
    let rolloff = |rolloff| Vantage { rolloff, ..Vantage::default() };
    assert_near(gains_of(ahead(0.9), rolloff(1.0)), [1.0; 2]);
    assert_near(gains_of(ahead(4.0), rolloff(1.0)), [0.25; 2]);
    assert_near(gains_of(ahead(3.0), rolloff(2.0)), [0.2; 2]);
    assert_near(gains_of(ahead(50.0), rolloff(0.0)), [1.0; 2]);
    let bounded = VoiceParams { max_distance: 5.0, ..ahead(50.0) };
    assert_near(gains_of(bounded, rolloff(1.0)), [0.2; 2]);
    assert_eq!(gains_of(VoiceParams { beyond: Beyond::Mute, ..bounded }, rolloff(1.0)), [0.0; 2]);
}

#[test]
fn only_a_voice_in_the_world_depends_on_where_the_listener_stands() {
    let facing_right = Vantage { position: [0.0, 0.0, 6.0], front: [1.0, 0.0, 0.0], ..Vantage::default() };
    let placed = |placement| gains_of(VoiceParams { placement, ..ahead(2.0) }, facing_right);
    assert_near(placed(Placement::World), [0.0, 0.25]);
    assert_near(placed(Placement::HeadRelative), [0.5, 0.5]);
    assert_near(placed(Placement::Flat), [1.0, 1.0]);
}

#[test]
fn turning_the_head_right_moves_what_is_ahead_to_the_left() {
    let mut rig = rig();
    let _voice = rig.play(&steady(), ahead(1.0), true);
    assert_near(gains(&mut rig), [1.0, 1.0]);
    rig.exchange.set_head_yaw(FRAC_PI_2 / 3.0);
    assert_near(gains(&mut rig), [1.0, 0.5f32.sqrt()]);
    rig.exchange.set_head_yaw(f32::NAN);
    assert_near(gains(&mut rig), [1.0, 0.5f32.sqrt()]);
}

#[test]
fn a_cone_fades_in_millibels_between_its_angles() {
    let pointing = |cone_direction| {
        let cone = VoiceParams {
            cone_inner_deg: 90.0,
            cone_outer_deg: 270.0,
            cone_outside_mb: -4000,
            cone_direction,
            ..ahead(1.0)
        };
        gains_of(cone, Vantage::default())
    };
    assert_near(pointing([0.0, 0.0, -1.0]), [1.0; 2]);
    assert_near(pointing([1.0, 0.0, 0.0]), [0.1; 2]);
    assert_near(pointing([0.0, 0.0, 1.0]), [0.01; 2]);
    assert_near(pointing([0.0; 3]), [1.0; 2]);
}

#[test]
fn the_own_weapon_stays_lifted_while_the_player_walks_away_from_it() {
    let mut rig = rig();
    let _voice = rig.play(&steady(), ahead(0.0), true);
    assert_near(gains(&mut rig), [LIFT; 2]);
    rig.control.set_vantage(Vantage { position: [0.0, 0.0, 2.0], ..Vantage::default() });
    assert_near(gains(&mut rig), [LIFT / 2.0; 2]);
    rig.exchange.set_self_gain_db(0.0);
    assert_near(gains(&mut rig), [0.5; 2]);
}

#[test]
fn a_reused_ring_is_no_longer_the_own_weapon() {
    let walk_away =
        |rig: &mut Rig| rig.control.set_vantage(Vantage { position: [0.0, 0.0, 2.0], ..Vantage::default() });
    type Reuse<'a> = &'a dyn Fn(&mut Rig, &mut Voice);
    let reuses: [Reuse; 3] = [
        &|_, voice| voice.set_params(ahead(2.0)),
        &|rig, voice| {
            walk_away(rig);
            voice.stop();
            rig.control.play(voice, true).unwrap();
        },
        &|rig, voice| {
            walk_away(rig);
            voice.samples().write(400, &[0; 4 * 2400]).unwrap();
            rig.render_frames(2500);
        },
    ];
    for reuse in reuses {
        let mut rig = rig();
        let mut voice = rig.play(&steady(), ahead(0.0), true);
        assert_near(gains(&mut rig), [LIFT; 2]);
        reuse(&mut rig, &mut voice);
        assert_near(gains(&mut rig), [0.5; 2]);
    }
}

#[test]
fn a_voice_on_the_head_or_never_placed_is_the_weapon_only_if_it_starts_under_fire() {
    for placement in [Placement::HeadRelative, Placement::Unplaced] {
        let (mut rig, params) = (rig(), VoiceParams { placement, ..VoiceParams::default() });
        let speech = rig.play(&steady(), params, true);
        assert_near(gains(&mut rig), [1.0; 2]);
        rig.exchange.set_trigger(true);
        assert_near(gains(&mut rig), [1.0; 2]);
        drop(speech);
        let _shot = rig.play(&steady(), params, true);
        assert_near(gains(&mut rig), [LIFT; 2]);
    }
}

#[test]
fn a_change_of_volume_does_not_click() {
    let mut rig = rig();
    let mut voice = rig.play(&steady(), VoiceParams::default(), true);
    let mut mix = rig.render_frames(512);
    voice.set_params(VoiceParams { volume_mb: -4000, ..voice.params() });
    mix.extend(rig.render_frames(512));
    assert!(mix.windows(2).all(|pair| (pair[0][0] - pair[1][0]).abs() < LEVEL / 50.0));
    assert_near(gains(&mut rig), [0.01; 2]);
}

#[test]
fn surround_channels_fold_into_stereo() {
    let mut rig = rig();
    let _voice = rig.play(
        &float_samples(48_000, 6, &[0.01, 0.02, 0.1, 0.0, 0.03, 0.06]),
        VoiceParams::default(),
        true,
    );
    assert_near(rig.render_frames(1)[0], [0.04 + 0.0707, 0.08 + 0.0707]);
}

#[test]
fn a_sound_that_ends_rewinds_and_one_that_is_stopped_keeps_its_place() {
    let mut rig = rig();
    let voice = rig.play(&steady(), VoiceParams { frequency_hz: 24_000.0, ..VoiceParams::default() }, true);
    rig.render_frames(1000);
    voice.stop();
    assert_eq!(rig.render_frames(1000), [[0.0; 2]; 1000]);
    assert_eq!((voice.is_playing(), voice.is_looping(), voice.position()), (false, false, 500));

    rig.control.play(&voice, false).unwrap();
    let sounding = rig.render_frames(10_000).iter().filter(|frame| frame[0] != 0.0).count();
    assert_eq!((sounding, voice.is_playing(), voice.position()), (2 * 4300, false, 0));
}

#[test]
fn a_muted_voice_keeps_time() {
    let mut rig = rig();
    let voice = rig.play(&steady(), VoiceParams { volume_mb: -10_000, ..VoiceParams::default() }, true);
    rig.render_frames(5000);
    assert_eq!(voice.position(), 200);
}

#[test]
fn duplicates_hear_what_is_written_while_they_play() {
    let (mut rig, ring) = (rig(), float_samples(48_000, 1, &[0.0; 4]));
    let _voices = [0, 1].map(|_| rig.play(&ring, VoiceParams::default(), true));
    assert_eq!(gains(&mut rig), [0.0; 2]);
    ring.write(0, &LEVEL.to_le_bytes().repeat(4)).unwrap();
    assert_near(gains(&mut rig), [2.0; 2]);
}

#[test]
fn the_voice_limit_counts_only_voices_that_play_and_the_mix_never_clips() {
    let (mut rig, samples) = (rig(), steady());
    let voices: Vec<_> = (0..2 * MAX_VOICES).map(|_| Voice::new(samples.clone(), ahead(1.0))).collect();
    for batch in [0, 1, 0].map(|half| &voices[half * MAX_VOICES..][..MAX_VOICES]) {
        batch.iter().for_each(|voice| rig.control.play(voice, true).unwrap());
        let extra = Voice::new(samples.clone(), ahead(1.0));
        assert_eq!(
            (rig.control.play(&extra, true), extra.is_playing()),
            (Err(MixerError::TooManyVoices), false)
        );
        assert!((0.99..=1.0).contains(&rig.render_frames(1)[0][0]));
        batch.iter().for_each(Voice::stop);
        rig.render_frames(1);
    }
}

#[test]
fn parameters_and_samples_that_are_not_numbers_leave_the_mix_finite() {
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, -1.0, 0.0] {
        let cone = VoiceParams {
            cone_outer_deg: 90.0,
            cone_inner_deg: 10.0,
            cone_outside_mb: i32::MIN,
            ..ahead(3.0)
        };
        let voices = [
            VoiceParams { frequency_hz: bad, volume_mb: i32::MAX, pan_mb: i32::MIN, ..cone },
            VoiceParams { position: [bad; 3], ..ahead(3.0) },
            VoiceParams { min_distance: bad, ..ahead(3.0) },
            VoiceParams { max_distance: bad, ..ahead(3.0) },
            VoiceParams { cone_direction: [bad; 3], ..cone },
            VoiceParams { cone_inner_deg: bad, cone_outer_deg: bad, ..cone },
        ];
        let good = Vantage::default();
        for vantage in [
            good,
            Vantage { rolloff: bad, ..good },
            Vantage { front: [bad; 3], ..good },
            Vantage { position: [bad; 3], ..good },
        ] {
            let mut rig = rig();
            rig.control.set_vantage(vantage);
            let _voices =
                voices.map(|params| rig.play(&float_samples(22_050, 1, &[0.1, bad, 1e-40]), params, true));
            assert!(
                rig.render_frames(600).as_flattened().iter().all(|sample| sample.abs() <= 1.0),
                "{bad} {vantage:?}"
            );
        }
    }
}

#[test]
fn what_cannot_be_played_is_refused_with_its_cause() {
    let format = Format { encoding: Encoding::I16, channels: 2, sample_rate_hz: 22_050 };
    let refusal = |format, len_bytes| Samples::new(format, len_bytes).unwrap_err();
    assert_eq!(refusal(Format { channels: 0, ..format }, 8), MixerError::Channels(0));
    assert_eq!(refusal(Format { sample_rate_hz: 99, ..format }, 8), MixerError::VoiceRate(99));
    assert_eq!(refusal(format, 3), MixerError::Size(3));
    assert_eq!(refusal(format, MAX_SAMPLE_BYTES + 1), MixerError::Size(MAX_SAMPLE_BYTES + 1));
    assert_eq!(
        Mixer::new(0).unwrap_err().to_string(),
        "cannot mix at 0 Hz: the rate must be within 8000..=384000"
    );
}
