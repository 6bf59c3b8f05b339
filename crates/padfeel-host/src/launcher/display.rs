//! Reaching the X server that the game reaches.

use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixStream};

use x11rb::connection::Connection;
use x11rb::errors::ConnectError;
use x11rb::protocol::xproto::Window;
use x11rb::reexports::x11rb_protocol::parse_display::parse_display;
use x11rb::reexports::x11rb_protocol::xauth::get_auth;
use x11rb::rust_connection::{DefaultStream, RustConnection};

/// Connects to the display with this name, and returns its root window too.
///
/// Xlib tries the abstract socket first. In a sandbox that may be the only one, and x11rb never tries it.
pub fn connect(name: &str) -> Result<(RustConnection, Window), ConnectError> {
    let display = parse_display(Some(name))?;
    let (x, screen) = if display.host.is_empty() {
        let path = format!("/tmp/.X11-unix/X{}", display.display);
        let socket = UnixStream::connect_addr(&SocketAddr::from_abstract_name(&path)?);
        let (stream, (family, address)) =
            DefaultStream::from_unix_stream(socket.or_else(|_| UnixStream::connect(path))?)?;
        let (method, key) = get_auth(family, &address, display.display).ok().flatten().unwrap_or_default();
        let screen = display.screen.into();
        (RustConnection::connect_to_stream_with_auth_info(stream, screen, method, key)?, screen)
    } else {
        x11rb::connect(Some(name))?
    };
    let root = x.setup().roots[screen].root;
    Ok((x, root))
}
