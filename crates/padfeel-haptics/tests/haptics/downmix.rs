//! The surround downmix, alone and inside the mixer.

use padfeel_haptics::DetectorKind;
use padfeel_haptics::downmix::Downmix;
use padfeel_haptics::mixer::VoiceParams;

use crate::rig::{Rig, float_samples};

/// A channel count, a channel mask, and the side of each channel.
const LAYOUTS: [(usize, u32, &str); 12] = [
    (1, 0, "C"),
    (2, 0, "LR"),
    (3, 0, "LRC"),
    (4, 0, "LRLR"),
    (5, 0, "LRCLR"),
    (6, 0, "LRCCLR"),
    (7, 0, "LRCCCLR"),
    (8, 0, "LRCCLRLR"),
    (2, 0xC, "CC"),
    (4, 0x107, "LRCC"),
    (6, 0x633, "LRLRLR"),
    (3, 0x22, "RRC"),
];

#[test]
fn each_channel_goes_to_the_side_that_the_mask_names_in_the_downmix_and_in_the_mixer() {
    for (channel_count, channel_mask, expected_sides) in LAYOUTS {
        let mut downmix = Downmix::new(channel_count, channel_mask);
        let sides = (0..channel_count).map(|channel| {
            let input: Vec<f32> =
                (0..channel_count).map(|index| 0.25 * f32::from(index == channel)).collect();
            let output = downmix.apply(&input)[0];

            let mut rig = Rig::standard(DetectorKind::default());
            let samples = float_samples(48_000, channel_count, &input).with_channel_mask(channel_mask);
            let _voice = rig.play(&samples, VoiceParams::default(), true);
            assert_eq!(rig.render_frames(1)[0], output, "channel {channel} of mask {channel_mask:#x}");
            match output.map(|sample| sample > 0.0) {
                [true, true] => 'C',
                [true, false] => 'L',
                [false, true] => 'R',
                [false, false] => '-',
            }
        });
        assert_eq!(sides.collect::<String>(), expected_sides, "mask {channel_mask:#x}");
    }
}
