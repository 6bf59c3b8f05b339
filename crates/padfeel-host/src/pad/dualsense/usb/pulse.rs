//! The pad's sound card on Linux, through PipeWire or PulseAudio.

use std::path::Path;
use std::time::Duration;

use super::{Feed, OutOfReach, Output, SAMPLE_RATE_HZ, fill, has_dualsense_name};
use crate::pad::dualsense::is_dualsense;
use crate::sound::{Card, Connection, Playback, PlaybackOptions, Sink, SoundError};

pub const NO_CARD_FIX: &str = "plug the pad straight into this machine, and give its card a profile \
    with four output channels (`pactl list cards`, then `pactl set-card-profile CARD PROFILE`)";

/// What a server can keep up without gaps beside a game.
const LATENCY: Duration = Duration::from_millis(16);
/// A suspended sink asks for nothing. Past this wait, the stream checks that it is still wanted.
const IDLE_WAIT: Duration = Duration::from_millis(200);

impl From<SoundError> for OutOfReach {
    fn from(error: SoundError) -> Self {
        Self::new(error.to_string(), "systemctl --user restart pipewire pipewire-pulse wireplumber")
    }
}

pub fn outputs() -> Result<Vec<Output<Sink>>, OutOfReach> {
    Ok(Connection::open()?.sinks()?.into_iter().map(describe).collect())
}

pub fn place_of_pad(hid_path: &Path) -> Option<String> {
    usb_port(&Path::new("/sys/class/hidraw").join(hid_path.file_name()?).canonicalize().ok()?)
}

pub fn four_channel_fix(output: &Output<Sink>) -> String {
    format_profile_fix(
        output.device.card_index.and_then(|index| Connection::open().ok()?.query_card(index).ok()),
    )
}

fn format_profile_fix(card: Option<Card>) -> String {
    const FOUR_CHANNEL_PROFILES: [&str; 3] = ["Direct", "pro-audio", "output:analog-surround-40"];
    let Card { name, profiles } = card.unwrap_or_else(|| Card { name: "CARD".into(), profiles: Vec::new() });
    let find_profile = |prefix| profiles.iter().find(|profile| profile.starts_with(prefix));
    match FOUR_CHANNEL_PROFILES.into_iter().find_map(find_profile) {
        // ALSA's use case profiles can have spaces and parentheses in their names.
        Some(profile) if profile.contains(' ') => format!("pactl set-card-profile {name} '{profile}'"),
        Some(profile) => format!("pactl set-card-profile {name} {profile}"),
        None => {
            format!("pactl set-card-profile {name} PROFILE, with a four-channel one from `pactl list cards`")
        }
    }
}

pub fn format_volume_fix(sink_name: &str) -> String {
    format!("pactl set-sink-mute {sink_name} 0 && pactl set-sink-volume {sink_name} 100%")
}

/// The lower volume of the two coil channels, or 0 if `sink` is muted.
pub fn get_volume_percent(sink: &Sink) -> u32 {
    if sink.is_muted { 0 } else { sink.volumes_percent.iter().skip(2).copied().min().unwrap_or(100) }
}

fn describe(sink: Sink) -> Output<Sink> {
    let property = |key| sink.properties.get(key);
    let id = |key| u16::from_str_radix(property(key)?.trim_start_matches("0x"), 16).ok();
    let is_dualsense = match id(c"device.vendor.id").zip(id(c"device.product.id")) {
        Some((vendor, product)) => is_dualsense(vendor, product),
        None => {
            has_dualsense_name(&sink.name) || property(c"device.description").is_some_and(has_dualsense_name)
        }
    };
    let place = property(c"sysfs.path").and_then(|path| usb_port(Path::new(path)));
    Output { name: sink.name.clone(), is_dualsense, place, channels: sink.channels.len(), device: sink }
}

/// The port, such as `1-2.4`, in a sysfs path that leads through a USB interface, such as `1-2.4:1.3`.
fn usb_port(sysfs_path: &Path) -> Option<String> {
    let mut ports = sysfs_path.iter().filter_map(|folder| Some(folder.to_str()?.split_once(':')?.0));
    ports.rfind(|port| port.contains('-')).map(str::to_owned)
}

pub struct Stream {
    playback: Playback,
    sink_name: String,
}

impl Stream {
    pub fn open(Output { name, device: sink, .. }: Output<Sink>) -> Result<Self, OutOfReach> {
        let playback = Playback::open(&PlaybackOptions {
            name: "padfeel haptics",
            sink: Some(&name),
            channels: &sink.channels,
            sample_rate_hz: SAMPLE_RATE_HZ,
            latency: LATENCY,
        })?;
        Ok(Self { playback, sink_name: name })
    }

    pub fn query_volume_percent(&mut self) -> Result<u32, OutOfReach> {
        let sink = self.playback.list_sinks()?.into_iter().find(|sink| sink.name == self.sink_name);
        Ok(get_volume_percent(&sink.ok_or(SoundError::StreamClosed)?))
    }

    pub fn serve(&mut self, feed: &mut Feed) -> Result<(), OutOfReach> {
        feed.wait(Duration::ZERO);
        Ok(self.playback.serve(IDLE_WAIT, |samples| fill(feed, samples))?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_profile_fix_names_a_profile_that_the_card_has() {
        let format_fix = |profiles: &[&str]| {
            let profiles = profiles.iter().map(ToString::to_string).collect();
            format_profile_fix(Some(Card { name: "pad".into(), profiles }))
        };
        assert_eq!(format_fix(&["off", "Default", "Direct"]), "pactl set-card-profile pad Direct");
        assert_eq!(format_fix(&["off", "Default", "pro-audio"]), "pactl set-card-profile pad pro-audio");
        assert_eq!(
            format_fix(&["output:analog-stereo", "output:analog-surround-40"]),
            "pactl set-card-profile pad output:analog-surround-40"
        );
        assert!(format_fix(&["off", "Default"]).contains("pactl list cards"));
    }

    #[test]
    fn a_pad_and_its_sound_card_share_a_port() {
        let hub = "devices/pci0000:00/0000:00:14.0/usb1/1-2/1-2.4";
        let port = |path: String| usb_port(Path::new(&path));
        assert_eq!(port(format!("/sys/{hub}/1-2.4:1.3/0003:054C:0CE6.0007")).as_deref(), Some("1-2.4"));
        assert_eq!(port(format!("/{hub}/1-2.4:1.0/sound/card2")).as_deref(), Some("1-2.4"));
        assert_eq!(port("/sys/devices/virtual/misc/uhid/0003:054C:0CE6.0001".into()), None);
    }
}
