//! What the server has: its sinks, and the streams that programs play to them.
//!
//! The `pulseaudio` crate's readers refuse a whole list over one nameless stream or one HDMI format that they
//! do not know, so these read only what padfeel needs and step over the rest.

use std::ffi::CStr;

use pulseaudio::protocol::{
    ChannelMap, ChannelPosition, ChannelVolume, Command, GetCardInfo, Props, ProtocolError, SampleSpec,
    TagStructReader, Volume,
};

use super::{Connection, SoundError};

/// What the server knows of a sink, stream or client, such as `device.vendor.id`.
#[derive(Clone, Debug, Default)]
pub struct Properties(Props);

impl Properties {
    /// The text under `key`.
    pub fn get(&self, key: &CStr) -> Option<&str> {
        CStr::from_bytes_until_nul(self.0.get_bytes(key)?).ok()?.to_str().ok()
    }
}

/// An output device.
#[derive(Clone, Debug)]
pub struct Sink {
    /// The name by which a stream asks for it.
    pub name: String,
    /// Its channels, in order.
    pub channels: Vec<ChannelPosition>,
    /// Whether it is muted.
    pub is_muted: bool,
    /// The volume of each channel, on the scale that `pactl` shows.
    pub volumes_percent: Vec<u32>,
    /// The index of its card, unless it is virtual.
    pub card_index: Option<u32>,
    /// Its description, and where it is plugged in.
    pub properties: Properties,
}

/// A sound card.
#[derive(Clone, Debug)]
pub struct Card {
    /// The name that `pactl` takes.
    pub name: String,
    /// The names of its profiles.
    pub profiles: Vec<String>,
}

/// A stream that a program plays.
#[derive(Clone, Debug)]
pub(super) struct Stream {
    pub index: u32,
    /// Whether it has a sink, and is not paused.
    pub is_playing: bool,
    pub has_sink: bool,
    pub client: Option<u32>,
    pub properties: Properties,
}

impl Connection {
    pub(super) fn streams(&mut self) -> Result<Vec<Stream>, SoundError> {
        self.request_with(&Command::GetSinkInputInfoList, |reply| read_list(reply, read_stream))
    }

    pub(super) fn client(&mut self, index: u32) -> Result<Properties, SoundError> {
        self.request_with(&Command::GetClientInfo(index), |reply| {
            let (_index, _name) = (reply.read_u32()?, reply.read_string()?);
            let (_module, _driver) = (reply.read_u32()?, reply.read_string()?);
            Ok(Properties(reply.read()?))
        })
    }

    /// The card with this `index`.
    pub fn query_card(&mut self, index: u32) -> Result<Card, SoundError> {
        self.request_with(&Command::GetCardInfo(GetCardInfo { index: Some(index), name: None }), read_card)
    }

    /// Every output device.
    pub fn sinks(&mut self) -> Result<Vec<Sink>, SoundError> {
        self.request_with(&Command::GetSinkInfoList, |reply| read_list(reply, read_sink))
    }
}

fn read_list<T>(
    reply: &mut TagStructReader,
    read: fn(&mut TagStructReader) -> Result<T, ProtocolError>,
) -> Result<Vec<T>, ProtocolError> {
    let mut list = Vec::new();
    while reply.has_data_left()? {
        list.push(read(reply)?);
    }
    Ok(list)
}

fn read_sink(reply: &mut TagStructReader) -> Result<Sink, ProtocolError> {
    let (_index, name, _description) = (reply.read_u32()?, reply.read_string()?, reply.read_string()?);
    let (_spec, channels) = (reply.read::<SampleSpec>()?, reply.read::<ChannelMap>()?);
    let (_module, volume, is_muted) = (reply.read_u32()?, reply.read::<ChannelVolume>()?, reply.read_bool()?);
    let to_percent = |volume: &Volume| {
        (100.0 * f64::from(volume.as_u32()) / f64::from(Volume::NORM.as_u32())).round() as u32
    };
    let volumes_percent = volume.channels().iter().map(to_percent).collect();
    let (_monitor, _monitor_name, _latency) = (reply.read_u32()?, reply.read_string()?, reply.read_usec()?);
    let (_driver, _flags, props) = (reply.read_string()?, reply.read_u32()?, reply.read()?);
    let (_configured_latency, _base_volume) = (reply.read_usec()?, reply.read::<Volume>()?);
    let (_state, _volume_steps, card_index) = (reply.read_u32()?, reply.read_u32()?, reply.read_index()?);
    for _port in 0..reply.read_u32()? {
        let (_name, _description) = (reply.read_string()?, reply.read_string()?);
        let (_priority, _available) = (reply.read_u32()?, reply.read_u32()?);
    }
    let _active_port = reply.read_string()?;
    for _format in 0..reply.read_u8()? {
        skip_format(reply)?;
    }
    let name = name.unwrap_or_default().to_string_lossy().into_owned();
    Ok(Sink {
        name,
        channels: channels.into_iter().collect(),
        is_muted,
        volumes_percent,
        card_index,
        properties: Properties(props),
    })
}

/// Reads the reply up to the end of the profile list.
fn read_card(reply: &mut TagStructReader) -> Result<Card, ProtocolError> {
    let (_index, name) = (reply.read_u32()?, reply.read_string_non_null()?);
    let (_module, _driver) = (reply.read_u32()?, reply.read_string()?);
    let mut profiles = Vec::new();
    for _profile in 0..reply.read_u32()? {
        profiles.push(reply.read_string_non_null()?.to_string_lossy().into_owned());
        let (_description, _sinks, _sources) = (reply.read_string()?, reply.read_u32()?, reply.read_u32()?);
        let (_priority, _available) = (reply.read_u32()?, reply.read_u32()?);
    }
    Ok(Card { name: name.to_string_lossy().into_owned(), profiles })
}

fn read_stream(reply: &mut TagStructReader) -> Result<Stream, ProtocolError> {
    let (index, _name, _module) = (reply.read_u32()?, reply.read_string()?, reply.read_u32()?);
    let (client, sink) = (reply.read_index()?, reply.read_index()?);
    let (_spec, _channels) = (reply.read::<SampleSpec>()?, reply.read::<ChannelMap>()?);
    let (_volume, _latencies) = (reply.read::<ChannelVolume>()?, [reply.read_usec()?, reply.read_usec()?]);
    let (_resampler, _driver, _muted) = (reply.read_string()?, reply.read_string()?, reply.read_bool()?);
    let (props, corked) = (reply.read()?, reply.read_bool()?);
    let (_has_volume, _volume_writable) = (reply.read_bool()?, reply.read_bool()?);
    skip_format(reply)?;
    Ok(Stream {
        index,
        is_playing: sink.is_some() && !corked,
        has_sink: sink.is_some(),
        client,
        properties: Properties(props),
    })
}

fn skip_format(reply: &mut TagStructReader) -> Result<(), ProtocolError> {
    let (_tag, _encoding, _props) = (reply.read_tag()?, reply.read_u8()?, reply.read::<Props>()?);
    Ok(())
}

#[cfg(test)]
mod tests {
    use pulseaudio::protocol::{CardInfo, CardProfileInfo, MAX_VERSION, TagStructWriter};

    use super::*;

    #[test]
    fn a_card_reply_yields_its_profile_names() {
        let profiles = [c"Default", c"Direct"].map(|name| CardProfileInfo {
            name: name.into(),
            description: None,
            priority: 1,
            available: 1,
            num_sinks: 1,
            num_sources: 0,
        });
        let info = CardInfo {
            index: 3,
            name: c"pad".into(),
            props: Props::new(),
            owner_module_index: None,
            driver: None,
            ports: Vec::new(),
            profiles: profiles.into(),
            active_profile: None,
        };
        let mut reply = Vec::new();
        TagStructWriter::new(&mut reply, MAX_VERSION).write(&info).unwrap();
        let card = read_card(&mut TagStructReader::new(&mut reply.as_slice(), MAX_VERSION)).unwrap();
        assert_eq!((card.name.as_str(), card.profiles), ("pad", vec!["Default".into(), "Direct".into()]));
    }
}
