//! Head poses from OpenTrack, over loopback UDP.

use std::io;
use std::net::{Ipv4Addr, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc;
use std::time::Duration;

use padfeel_core::Event;
use padfeel_core::head::{HeadEvent, parse_opentrack};

use crate::Handle;

/// After this long without a pose the tracker has stopped, and may come back with another idea of straight ahead.
const SILENCE: Duration = Duration::from_secs(1);
/// How soon the thread notices that the session has ended or the port has changed.
const WAIT: Duration = Duration::from_millis(100);
const THREAD_EXIT_TIMEOUT: Duration = Duration::from_secs(2);

/// Controls the thread that owns the socket. The default has none.
#[derive(Default)]
pub(crate) struct PoseReceiver {
    port: u16,
    is_cancelled: Arc<AtomicBool>,
    /// Disconnects once the thread has closed its socket.
    exit_signal: Option<mpsc::Receiver<()>>,
}

impl PoseReceiver {
    /// Receives on `port`, or on none for 0, and closes the previous port. An error keeps the previous port.
    pub fn bind_port(&mut self, session: &Handle, port: u16) -> io::Result<()> {
        if port == self.port {
            return Ok(());
        }
        let socket = (port != 0).then(|| UdpSocket::bind((Ipv4Addr::LOCALHOST, port))).transpose()?;
        let previous = std::mem::take(self);
        previous.is_cancelled.store(true, SeqCst);
        previous.exit_signal.map(|signal| signal.recv_timeout(THREAD_EXIT_TIMEOUT));

        let Some(socket) = socket else { return Ok(()) };
        socket.set_read_timeout(Some(WAIT))?;
        let (is_cancelled, (exit_guard, exit_signal)) = (self.is_cancelled.clone(), mpsc::channel());
        session.spawn("padfeel-opentrack", move |session| {
            receive_poses(session, socket, &is_cancelled);
            drop(exit_guard);
        })?;
        (self.port, self.exit_signal) = (port, Some(exit_signal));
        Ok(())
    }
}

fn receive_poses(session: &Handle, socket: UdpSocket, is_cancelled: &AtomicBool) {
    let reset_head = || {
        [HeadEvent::Lost, HeadEvent::Recentre].into_iter().for_each(|event| session.send(Event::Head(event)))
    };
    // Larger than a pose, so that a longer packet is not cut down to one.
    let (mut packet, mut last_pose_at) = ([0; 64], None);
    while session.is_running() && !is_cancelled.load(SeqCst) {
        if let Some(pose) =
            socket.recv(&mut packet).ok().and_then(|length| parse_opentrack(&packet[..length]))
        {
            session.send(Event::Head(HeadEvent::Pose { pose, scene_ready: true }));
            last_pose_at = Some(session.now());
        } else if last_pose_at.take_if(|&mut at| session.now() > at + SILENCE).is_some() {
            reset_head();
        }
    }
    if last_pose_at.is_some() && session.is_running() {
        reset_head();
    }
}
