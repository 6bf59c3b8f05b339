//! A small playback stream, for the demo's speakers and a pad's voice coils.

use std::ffi::CString;
use std::io::Write;
use std::time::Duration;

use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{
    self, ChannelMap, ChannelPosition, Command, CreatePlaybackStreamReply, PlaybackStreamParams, Prop, Props,
    PulseError, SampleFormat, SampleSpec,
};

use super::{Connection, Sink, SoundError};

/// What to play, and where.
#[derive(Clone, Debug)]
pub struct PlaybackOptions<'a> {
    /// The stream's name in a volume mixer, which also remembers its volume by that name.
    pub name: &'a str,
    /// A named sink gets the channels as they are, and the stream ends with it: it never moves to the speakers.
    /// `None` follows the default sink.
    pub sink: Option<&'a str>,
    /// The channels of a frame, in order; at most 32.
    pub channels: &'a [ChannelPosition],
    /// Frames a second.
    pub sample_rate_hz: u32,
    /// How far ahead of the device the server should ask for sound.
    pub latency: Duration,
}

/// An open playback stream. Call [`serve`](Self::serve) in a loop; dropping it ends the sound at once.
pub struct Playback {
    connection: Connection,
    channel: u32,
    frame_bytes: usize,
    wanted_bytes: usize,
    samples: Vec<f32>,
    packet: Vec<u8>,
}

impl Playback {
    /// Opens a stream on a connection of its own.
    pub fn open(options: &PlaybackOptions) -> Result<Self, SoundError> {
        let c_string = |text: &str| CString::new(text).map_err(|_| SoundError::Refused(PulseError::Invalid));
        let mut props = Props::new();
        props.set(Prop::MediaName, c_string(options.name)?);
        props.set(Prop::ApplicationName, c_string(options.name)?);
        let frame_bytes = options.channels.len() * size_of::<f32>();
        let latency_frames = (options.latency.as_secs_f64() * f64::from(options.sample_rate_hz)) as u32;
        let pinned = options.sink.is_some();
        let params = PlaybackStreamParams {
            sample_spec: SampleSpec {
                format: SampleFormat::Float32Le,
                channels: options.channels.len() as u8,
                sample_rate: options.sample_rate_hz,
            },
            channel_map: ChannelMap::new(options.channels.iter().copied()),
            sink_name: options.sink.map(c_string).transpose()?,
            buffer_attr: BufferAttr {
                target_length: latency_frames * frame_bytes as u32,
                ..Default::default()
            },
            flags: StreamFlags {
                adjust_latency: true,
                no_move: pinned,
                no_remix_channels: pinned,
                ..Default::default()
            },
            props,
            ..Default::default()
        };
        let mut connection = Connection::open()?;
        let reply: CreatePlaybackStreamReply = connection.request(&Command::CreatePlaybackStream(params))?;
        // PipeWire gives the default sink to a stream that asks for one that is gone.
        if pinned && reply.sink_name.as_ref().and_then(|name| name.to_str().ok()) != options.sink {
            return Err(SoundError::Refused(PulseError::NoEntity));
        }
        let (channel, wanted_bytes) = (reply.channel, reply.requested_bytes as usize);
        Ok(Self { connection, channel, frame_bytes, wanted_bytes, samples: Vec::new(), packet: Vec::new() })
    }

    /// Lists the server's sinks over this stream's connection.
    pub fn list_sinks(&mut self) -> Result<Vec<Sink>, SoundError> {
        self.connection.sinks()
    }

    /// Waits up to `timeout` for the server to want sound, then has `fill` write that much over interleaved
    /// silence. It may return without calling `fill`.
    pub fn serve(&mut self, timeout: Duration, fill: impl FnOnce(&mut [f32])) -> Result<(), SoundError> {
        if self.wanted_bytes < self.frame_bytes {
            match self.connection.next_event(timeout)? {
                Some(Command::Request(request)) => self.wanted_bytes += request.length as usize,
                Some(Command::PlaybackStreamKilled(_)) => return Err(SoundError::StreamClosed),
                _ => {}
            }
        }
        let bytes = self.wanted_bytes - self.wanted_bytes % self.frame_bytes;
        if bytes == 0 {
            return Ok(());
        }
        self.wanted_bytes -= bytes;
        self.samples.clear();
        self.samples.resize(bytes / size_of::<f32>(), 0.0);
        fill(&mut self.samples);

        self.packet.clear();
        let header = protocol::Descriptor {
            length: bytes as u32,
            channel: self.channel,
            offset: 0,
            flags: <_>::default(),
        };
        protocol::write_descriptor(&mut self.packet, &header)?;
        self.packet.extend(self.samples.iter().flat_map(|sample| sample.to_le_bytes()));
        Ok(self.connection.socket().write_all(&self.packet)?)
    }
}
