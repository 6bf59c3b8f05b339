//! A recording of one stream, on a connection of its own.

use std::io::{self, ErrorKind, Read};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use padfeel_haptics::Frame;
use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{
    self, ChannelMap, Command, CommandTag, DESCRIPTOR_SIZE, Prop, Props, RecordStreamParams, SampleFormat,
    SampleSpec,
};

use super::SAMPLE_RATE_HZ;
use crate::sound::connection::COMMAND_CHANNEL;
use crate::sound::{Connection, SoundError};

const FRAME_BYTES: usize = size_of::<Frame>();
/// The least that PipeWire's PulseAudio server gives by default.
const FRAGMENT_FRAMES: usize = 256;
/// The most that one read takes, and that the server may keep for us.
pub const MAX_READ_FRAMES: usize = 16_384;

/// The audio thread's end of a tap.
pub struct Tap {
    socket: Arc<UnixStream>,
    has_heard: Arc<AtomicBool>,
    bytes: Box<[u8]>,
    filled: usize,
}

/// The follower's end of a tap. Dropping it ends the recording.
pub struct TapControl {
    socket: Arc<UnixStream>,
    has_heard: Arc<AtomicBool>,
}

impl Tap {
    /// Starts recording the stream with this index. What the player hears does not change.
    pub fn open(stream: u32) -> Result<(Self, TapControl), SoundError> {
        let mut props = Props::new();
        props.set(Prop::MediaName, c"Game sound for haptics");
        // If the stream has ended meanwhile, WirePlumber 0.5 would give us the microphone or every program's sound.
        props.set_bytes(c"node.dont-fallback", b"true\0");
        props.set_bytes(c"node.dont-move", b"true\0");
        // On PipeWire 0.3, an active link would keep a moving stream running while it gets new ports, and crash it.
        props.set_bytes(c"node.passive", b"true\0");
        let params = RecordStreamParams {
            sample_spec: SampleSpec {
                format: SampleFormat::Float32Le,
                channels: 2,
                sample_rate: SAMPLE_RATE_HZ,
            },
            channel_map: ChannelMap::stereo(),
            direct_on_input_index: Some(stream),
            buffer_attr: BufferAttr {
                fragment_size: (FRAGMENT_FRAMES * FRAME_BYTES) as u32,
                max_length: (MAX_READ_FRAMES * FRAME_BYTES) as u32,
                ..Default::default()
            },
            // Without `no_move`, the server gives us every program's sound once the stream ends.
            flags: StreamFlags { no_move: true, adjust_latency: true, ..Default::default() },
            props,
            ..Default::default()
        };
        let mut connection = Connection::open()?;
        connection.request_with(&Command::CreateRecordStream(params), |_| Ok(()))?;
        Ok(Self::over(connection.socket().try_clone()?)?)
    }

    fn over(socket: UnixStream) -> io::Result<(Self, TapControl)> {
        socket.set_nonblocking(true)?;
        let socket = Arc::new(socket);
        let bytes = vec![0; MAX_READ_FRAMES * FRAME_BYTES].into();
        let has_heard = Arc::<AtomicBool>::default();
        let control = TapControl { socket: socket.clone(), has_heard: has_heard.clone() };
        Ok((Self { socket, has_heard, bytes, filled: 0 }, control))
    }

    pub fn socket(&self) -> &UnixStream {
        &self.socket
    }

    /// Hands over the sound that has arrived, without waiting. An error means that the tap is finished.
    pub fn read(&mut self, mut take: impl FnMut(&mut dyn ExactSizeIterator<Item = Frame>)) -> io::Result<()> {
        // A packet that overfills the buffer also reads as the end.
        self.filled += match self.socket.as_ref().read(&mut self.bytes[self.filled..]) {
            Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                return Ok(());
            }
            outcome => outcome?,
        };
        let mut rest = &self.bytes[..self.filled];
        while let Some((channel, payload)) = next_packet(&mut rest) {
            if channel != COMMAND_CHANNEL {
                self.has_heard.store(true, Relaxed);
                take(&mut payload.as_chunks().0.iter().map(frame));
            } else if ends_tap(payload) {
                return Err(ErrorKind::ConnectionAborted.into());
            }
        }
        let used = self.filled - rest.len();
        self.bytes.copy_within(used..self.filled, 0);
        self.filled -= used;
        Ok(())
    }
}

impl TapControl {
    /// Whether the tap has given any sound, silence included, since the last call.
    pub fn take_has_heard(&self) -> bool {
        self.has_heard.swap(false, Relaxed)
    }

    /// Whether the audio thread still reads the tap.
    pub fn is_alive(&self) -> bool {
        Arc::strong_count(&self.socket) > 1
    }
}

impl Drop for TapControl {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Both);
    }
}

fn next_packet<'a>(bytes: &mut &'a [u8]) -> Option<(u32, &'a [u8])> {
    let (mut header, rest) = bytes.split_at_checked(DESCRIPTOR_SIZE)?;
    let header = protocol::read_descriptor(&mut header).ok()?;
    let (payload, rest) = rest.split_at_checked(header.length as usize)?;
    *bytes = rest;
    Some((header.channel, payload))
}

/// A recording that was moved, by the server or in a volume mixer, is no longer of the game.
fn ends_tap(command: &[u8]) -> bool {
    let ends = [CommandTag::RecordStreamKilled, CommandTag::RecordStreamMoved];
    ends.iter().any(|&tag| command.get(1..5) == Some(&(tag as u32).to_be_bytes()))
}

fn frame(&[a, b, c, d, e, f, g, h]: &[u8; FRAME_BYTES]) -> Frame {
    [f32::from_le_bytes([a, b, c, d]), f32::from_le_bytes([e, f, g, h])]
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use proptest::prelude::*;

    use super::*;
    use crate::sound::connection::VERSION;

    fn tap() -> (Tap, TapControl, UnixStream) {
        let (ours, server) = UnixStream::pair().unwrap();
        let (tap, control) = Tap::over(ours).unwrap();
        (tap, control, server)
    }

    #[test]
    fn a_recording_that_the_server_kills_is_finished() {
        let (mut tap, _control, mut server) = tap();
        protocol::write_command_message(&mut server, 0, &Command::Started(0), VERSION).unwrap();
        assert!(tap.read(|_| panic!("a command is not sound")).is_ok());
        protocol::write_command_message(&mut server, 0, &Command::RecordStreamKilled(0), VERSION).unwrap();
        assert!(tap.read(|_| ()).is_err());
    }

    #[test]
    #[ignore = "needs a sound server: cargo xtask test game"]
    fn a_tap_on_a_stream_that_has_ended_gets_no_other_sound() {
        let outcome = Tap::open(u32::MAX / 2).map(drop);
        assert!(matches!(outcome, Err(SoundError::Refused(_))), "{outcome:?}");
    }

    proptest! {
        #[test]
        fn sound_arrives_whole_however_the_socket_cuts_it(
            packets in prop::collection::vec(prop::collection::vec([-1f32..1.0, -1f32..1.0], 0..40), 1..8),
            cut in 1usize..300,
        ) {
            let mut bytes = Vec::new();
            for packet in &packets {
                let payload: Vec<u8> = packet.as_flattened().iter().flat_map(|s| s.to_le_bytes()).collect();
                protocol::write_memblock(&mut bytes, 0, &payload, 0).unwrap();
            }
            let (mut tap, _control, mut server) = tap();
            let mut heard = Vec::new();
            for piece in bytes.chunks(cut) {
                server.write_all(piece).unwrap();
                tap.read(|sound| heard.extend(sound)).unwrap();
            }
            prop_assert_eq!(heard, packets.concat());
        }

        #[test]
        fn noise_from_the_server_gives_no_more_sound_than_it_holds(bytes in prop::collection::vec(0u8..3, 0..400)) {
            let (mut tap, _control, mut server) = tap();
            server.write_all(&bytes).unwrap();
            let mut frames = 0;
            let _ = tap.read(|sound| frames += sound.len());
            prop_assert!(frames * FRAME_BYTES <= bytes.len());
        }
    }
}
