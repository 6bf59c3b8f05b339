//! The coils over USB: channels 3 and 4 of the pad's own sound card.

#[cfg_attr(target_os = "linux", path = "pulse.rs")]
#[cfg_attr(windows, path = "wasapi.rs")]
mod system;

use std::path::Path;

use padfeel_haptics::Frame;

use super::OutOfReach;
use super::coils::{CoilRoute, Feed, Outlet};

const SAMPLE_RATE_HZ: u32 = 48_000;
/// Headphones or speaker on the first two, then the left and the right coil.
const CHANNELS: usize = 4;
/// Below this output volume the coils are too weak, and rumble is used. It is -18 dB on PipeWire and PulseAudio.
const MIN_VOLUME_PERCENT: u32 = 50;

/// A sound output, as far as finding the pad's among them needs.
#[derive(Clone, Debug)]
struct Output<Device> {
    /// What the system's sound settings call it.
    name: String,
    is_dualsense: bool,
    /// The USB port or container that it shares with its pad, where that is known.
    place: Option<String>,
    channels: usize,
    device: Device,
}

/// Opens the output of the pad whose HID device is at `hid_path`, or the one that the player has `named`.
pub(super) fn open(hid_path: &Path, named: Option<&str>) -> Result<Box<dyn Outlet>, OutOfReach> {
    let output = choose(system::outputs()?, system::place_of_pad(hid_path).as_deref(), named)?;
    if output.channels != CHANNELS {
        let why = format!("{} has {} channels, which hides the coils", output.name, output.channels);
        return Err(OutOfReach::new(why, system::four_channel_fix(&output)));
    }
    describe_route(&output.name, system::get_volume_percent(&output.device))?;
    Ok(Box::new(UsbOutlet { output_name: output.name.clone(), stream: system::Stream::open(output)? }))
}

struct UsbOutlet {
    output_name: String,
    stream: system::Stream,
}

impl Outlet for UsbOutlet {
    fn query_route(&mut self) -> Result<CoilRoute, OutOfReach> {
        describe_route(&self.output_name, self.stream.query_volume_percent()?)
    }

    fn sample_rate_hz(&self) -> u32 {
        SAMPLE_RATE_HZ
    }

    fn serve(&mut self, feed: &mut Feed) -> Result<(), OutOfReach> {
        self.stream.serve(feed)
    }
}

/// Finds the pad's output: its four-channel one if it has several, as split profiles do.
fn choose<Device>(
    mut outputs: Vec<Output<Device>>,
    pad_place: Option<&str>,
    named: Option<&str>,
) -> Result<Output<Device>, OutOfReach> {
    outputs.retain(|output| match (named, pad_place.zip(output.place.as_deref())) {
        (Some(name), _) => output.name.eq_ignore_ascii_case(name.trim()),
        (None, Some((pad_place, place))) => pad_place == place,
        (None, None) => output.is_dualsense,
    });
    outputs.sort_by_key(|output| output.channels == CHANNELS);
    let best = outputs.pop().ok_or_else(|| match named {
        Some(name) => OutOfReach::new(
            format!("no sound output is called {name}"),
            "correct the `coil_output` setting, or remove it",
        ),
        None => OutOfReach::new("the pad's sound card is missing or switched off", system::NO_CARD_FIX),
    })?;
    if outputs.last().is_some_and(|other| other.channels == CHANNELS && other.place != best.place) {
        let fix = format!("set `coil_output` to this pad's output, such as \"{}\"", best.name);
        return Err(OutOfReach::new("several pads' sound cards cannot be told apart", fix));
    }
    Ok(best)
}

fn has_dualsense_name(name: &str) -> bool {
    let name = name.to_lowercase().replace('_', " ");
    name.contains("dualsense") || name.contains("wireless controller")
}

/// The route through an output at `volume_percent`, which is 0 if the output is muted.
fn describe_route(output_name: &str, volume_percent: u32) -> Result<CoilRoute, OutOfReach> {
    let path = format!("voice coils over USB audio, channels 3 and 4 of {output_name}");
    let fix = system::format_volume_fix(output_name);
    match volume_percent {
        0 => Err(OutOfReach::new(format!("{output_name} is muted"), fix)),
        1..MIN_VOLUME_PERCENT => {
            Err(OutOfReach::new(format!("{output_name} is at {volume_percent}% volume"), fix))
        }
        MIN_VOLUME_PERCENT..100 => {
            Ok(CoilRoute { path: format!("{path}, at {volume_percent}% volume"), fix: Some(fix) })
        }
        _ => Ok(CoilRoute { path, fix: None }),
    }
}

/// Fills interleaved four-channel `samples`, with silence for the speaker.
fn fill(feed: &mut Feed, samples: &mut [f32]) {
    let mut coils: [Frame; 128] = [[0.0; 2]; _];
    for block in samples.as_chunks_mut::<CHANNELS>().0.chunks_mut(coils.len()) {
        feed.render(&mut coils[..block.len()]);
        for (frame, [left, right]) in block.iter_mut().zip(coils) {
            *frame = [0.0, 0.0, left, right];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn output(name: &str, place: Option<&str>, channels: usize) -> Output<()> {
        let (is_dualsense, place) = (has_dualsense_name(name), place.map(str::to_owned));
        Output { name: name.into(), is_dualsense, place, channels, device: () }
    }

    fn chosen(outputs: &[Output<()>], pad_place: Option<&str>, named: Option<&str>) -> String {
        choose(outputs.to_vec(), pad_place, named).map_or_else(|error| error.why, |output| output.name)
    }

    #[test]
    fn surround_speakers_and_another_pad_s_coils_stay_silent() {
        let outputs = [
            output("Quadraphonic speakers", None, 4),
            output("DualSense A", Some("1-1"), 4),
            output("DualSense B", Some("1-2"), 4),
        ];
        assert_eq!(chosen(&outputs, Some("1-1"), None), "DualSense A");
        assert_eq!(chosen(&outputs, Some("1-3"), None), "the pad's sound card is missing or switched off");
        assert_eq!(chosen(&outputs, None, None), "several pads' sound cards cannot be told apart");
        assert_eq!(chosen(&outputs, None, Some("dualsense b ")), "DualSense B");
    }

    #[test]
    fn a_low_volume_is_reported_and_a_very_low_volume_selects_rumble() {
        assert_eq!(describe_route("pad", 0).unwrap_err().why, "pad is muted");
        assert_eq!(describe_route("pad", 49).unwrap_err().why, "pad is at 49% volume");
        for volume_percent in [50, 99] {
            let route = describe_route("pad", volume_percent).unwrap();
            assert!(route.path.ends_with(&format!("at {volume_percent}% volume")), "{route:?}");
            assert!(route.fix.unwrap().contains("100%"));
        }
        assert_eq!(describe_route("pad", 100).unwrap().fix, None);
    }

    #[test]
    fn of_a_split_card_s_outputs_the_one_with_the_coils_is_used() {
        let outputs = [output("Wireless_Controller.Direct", None, 4), output("DualSense.Speaker", None, 1)];
        assert_eq!(chosen(&outputs, Some("1-1"), None), "Wireless_Controller.Direct");
    }
}
