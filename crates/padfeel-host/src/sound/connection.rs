//! One blocking connection to the sound server.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs};

use pulseaudio::protocol::{
    self, AuthParams, AuthReply, Command, Prop, Props, ProtocolError, PulseError, ServerInfo,
    SetClientNameReply, TagStructRead, TagStructReader,
};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::net::sockopt::set_socket_passcred;

/// PulseAudio 10's protocol. Newer servers speak it to a client that asks, so replies have one layout.
pub(super) const VERSION: u16 = 32;
/// The channel of packets that are commands and not sound.
pub(super) const COMMAND_CHANNEL: u32 = u32::MAX;
const REPLY_TIMEOUT: Duration = Duration::from_secs(3);
const COOKIE_BYTES: usize = 256;

/// Why the sound server could not be used.
#[derive(Debug, thiserror::Error)]
pub enum SoundError {
    /// The environment names no local server.
    #[error("neither PULSE_SERVER nor XDG_RUNTIME_DIR names a sound server on this machine")]
    NoAddress,
    /// Nothing listens at the server's socket.
    #[error("no sound server answers at {}", .0.display())]
    NoServer(PathBuf),
    /// The server refused a request.
    #[error("the sound server refused: {0:?}")]
    Refused(PulseError),
    /// The server closed a stream, as when its device is unplugged.
    #[error("the sound server closed the stream")]
    StreamClosed,
    /// The server stopped, stalled or spoke another protocol.
    #[error("lost the sound server: {0}")]
    Lost(#[from] ProtocolError),
}

impl From<io::Error> for SoundError {
    fn from(error: io::Error) -> Self {
        Self::Lost(error.into())
    }
}

/// A connection to the sound server. No call waits for more than a few seconds.
pub struct Connection {
    socket: UnixStream,
    last_request: u32,
    /// Events that came ahead of a reply.
    events: VecDeque<Command>,
}

impl Connection {
    /// Connects to the server that the environment names, as any PulseAudio client would.
    pub fn open() -> Result<Self, SoundError> {
        let path = socket_path(|name| env::var(name).ok()).ok_or(SoundError::NoAddress)?;
        let socket = UnixStream::connect(&path).map_err(|_| SoundError::NoServer(path))?;
        socket.set_read_timeout(Some(REPLY_TIMEOUT))?;
        socket.set_write_timeout(Some(REPLY_TIMEOUT))?;
        // PulseAudio knows us by the user id that comes with our first message, if we send it.
        set_socket_passcred(&socket, true).map_err(io::Error::from)?;
        let mut connection = Self { socket, last_request: 0, events: VecDeque::new() };

        // A server of the same user accepts any cookie, but only of the right length.
        let cookie = pulseaudio::cookie_path_from_env().and_then(|path| fs::read(path).ok());
        let mut auth =
            AuthParams { version: VERSION, cookie: cookie.unwrap_or_default(), ..Default::default() };
        auth.cookie.resize(COOKIE_BYTES, 0);
        let AuthReply { version, .. } = connection.request(&Command::Auth(auth))?;
        if version < VERSION {
            return Err(ProtocolError::UnsupportedVersion(version).into());
        }
        let mut props = Props::new();
        props.set(Prop::ApplicationName, c"padfeel");
        props.set_bytes(Prop::ApplicationProcessId.to_c_str(), format!("{}\0", std::process::id()));
        connection.request::<SetClientNameReply>(&Command::SetClientName(props))?;
        Ok(connection)
    }

    /// The server's name, such as "PulseAudio (on PipeWire 1.0.5)".
    pub fn server_name(&mut self) -> Result<String, SoundError> {
        let info: ServerInfo = self.request(&Command::GetServerInfo)?;
        Ok(info.server_name.unwrap_or_default().to_string_lossy().into_owned())
    }

    pub(super) fn socket(&self) -> &UnixStream {
        &self.socket
    }

    pub(super) fn request<T: TagStructRead>(&mut self, command: &Command) -> Result<T, SoundError> {
        self.request_with(command, |reply| reply.read())
    }

    /// Sends `command`, and hands the server's reply to `parse`.
    pub(super) fn request_with<T>(
        &mut self,
        command: &Command,
        parse: impl FnOnce(&mut TagStructReader) -> Result<T, ProtocolError>,
    ) -> Result<T, SoundError> {
        self.last_request += 1;
        protocol::write_command_message(&mut self.socket, self.last_request, command, VERSION)?;
        loop {
            let Some(packet) = self.read_command_packet()? else { continue };
            let mut rest = packet.as_slice();
            match Command::read_tag_prefixed(&mut rest, VERSION) {
                // The answer to a request that we gave up on.
                Ok((request, Command::Reply | Command::Error(_))) if request != self.last_request => {}
                Ok((_, Command::Reply)) => return Ok(parse(&mut TagStructReader::new(&mut rest, VERSION))?),
                Ok((_, Command::Error(error))) => return Err(SoundError::Refused(error)),
                Ok((_, event)) => self.events.push_back(event),
                Err(error) => log::debug!("skipped a message from the sound server: {error}"),
            }
        }
    }

    /// The next event from the server, or `None` if there is none that we know within `timeout`.
    pub(super) fn next_event(&mut self, timeout: Duration) -> Result<Option<Command>, SoundError> {
        if let Some(event) = self.events.pop_front() {
            return Ok(Some(event));
        }
        let timeout = Timespec::try_from(timeout).ok();
        if poll(&mut [PollFd::new(&self.socket, PollFlags::IN)], timeout.as_ref()) != Ok(1) {
            return Ok(None);
        }
        let Some(packet) = self.read_command_packet()? else { return Ok(None) };
        Ok(Command::read_tag_prefixed(&mut packet.as_slice(), VERSION).ok().map(|(_, event)| event))
    }

    /// Reads exactly one packet, so that the socket can change hands between two. Sound is skipped.
    fn read_command_packet(&mut self) -> Result<Option<Vec<u8>>, SoundError> {
        let mut header = [0; protocol::DESCRIPTOR_SIZE];
        self.socket.read_exact(&mut header)?;
        let header = protocol::read_descriptor(&mut header.as_slice())?;
        if header.length as usize > protocol::MAX_MEMBLOCKQ_LENGTH {
            return Err(io::Error::from(ErrorKind::InvalidData).into());
        }
        let mut packet = vec![0; header.length as usize];
        self.socket.read_exact(&mut packet)?;
        Ok((header.channel == COMMAND_CHANNEL).then_some(packet))
    }
}

/// Follows libpulse. The `pulseaudio` crate's own lookup misses bare paths and `PULSE_RUNTIME_PATH`.
fn socket_path(variable: impl Fn(&str) -> Option<String>) -> Option<PathBuf> {
    let variable = |name| variable(name).filter(|value| !value.is_empty());
    if let Some(servers) = variable("PULSE_SERVER") {
        let without_machine_id = servers.split_whitespace().filter_map(|server| server.rsplit('}').next());
        let mut addresses = without_machine_id.map(|server| server.trim_start_matches("unix:"));
        return addresses.find(|address| address.starts_with('/')).map(PathBuf::from);
    }
    let folder = variable("PULSE_RUNTIME_PATH").or_else(|| Some(variable("XDG_RUNTIME_DIR")? + "/pulse"))?;
    Some(PathBuf::from(folder).join("native"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path_with(variables: &[(&str, &str)]) -> Option<PathBuf> {
        socket_path(|name| variables.iter().find(|pair| pair.0 == name).map(|pair| pair.1.to_owned()))
    }

    #[test]
    fn a_late_reply_is_not_taken_for_the_next_one() {
        let (socket, mut server) = UnixStream::pair().unwrap();
        let mut connection = Connection { socket, last_request: 1, events: VecDeque::new() };
        for (request, client_id) in [(1, 10), (2, 20)] {
            let reply = SetClientNameReply { client_id };
            protocol::write_reply_message(&mut server, request, &reply, VERSION).unwrap();
        }
        let reply: SetClientNameReply = connection.request(&Command::SetClientName(Props::new())).unwrap();
        assert_eq!(reply.client_id, 20);
    }

    #[test]
    fn the_server_is_found_where_the_game_finds_it() {
        let runtime = ("XDG_RUNTIME_DIR", "/run/user/7");
        for server in ["unix:/a/b", "/a/b", "{0123}unix:/a/b tcp:box:4713", "tcp:box /a/b"] {
            assert_eq!(path_with(&[("PULSE_SERVER", server), runtime]), Some("/a/b".into()), "{server}");
        }
        assert_eq!(path_with(&[("PULSE_RUNTIME_PATH", "/p"), runtime]), Some("/p/native".into()));
        assert_eq!(path_with(&[("PULSE_SERVER", ""), runtime]), Some("/run/user/7/pulse/native".into()));
        assert_eq!(path_with(&[("PULSE_SERVER", "tcp:box"), runtime]), None);
        assert_eq!(path_with(&[]), None);
    }
}
