use std::net::{Ipv4Addr, UdpSocket};

use padfeel_core::settings::Overrides;
use padfeel_host::{Session, SessionOptions};

use crate::rig::{Rig, wait_until};

fn listening_on(port: u16) -> Session {
    let mut settings = Overrides::default();
    settings.set("opentrack_port", &port.to_string()).unwrap();
    let pads = Box::new(|_: &_| Err("this test has none".into()));
    Session::start(SessionOptions { settings, pads: Some(pads), ..SessionOptions::default() }).unwrap()
}

fn any_port() -> UdpSocket {
    UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap()
}

#[test]
fn opentrack_turns_the_head_from_where_it_began_and_begins_again_after_silence() {
    let (tracker, address) = (any_port(), any_port().local_addr().unwrap());
    let session = listening_on(address.port());
    let send = |yaw: f64| {
        tracker.send_to(&[0.0, 0.0, 0.0, yaw, 0.0, 0.0].map(f64::to_le_bytes).concat(), address).unwrap()
    };
    let faces =
        |degrees: f64| (session.report()["head"]["yaw"].as_f64().unwrap().to_degrees() - degrees).abs() < 0.1;
    for (first, then) in [(10.0, 40.0), (-50.0, -70.0)] {
        send(first);
        tracker.send_to(&[0x40; 49], address).unwrap();
        wait_until("the head has turned", || send(then) > 0 && faces(then - first));
        wait_until("the head faces forward again", || faces(0.0));
    }
}

#[test]
fn a_port_that_is_taken_does_not_stop_the_session() {
    let other_program = any_port();
    assert!(listening_on(other_program.local_addr().unwrap().port()).is_running());
}

#[test]
fn a_new_port_applies_at_once_and_one_that_cannot_be_bound_keeps_the_current_one() {
    let (tracker, address) = (any_port(), any_port().local_addr().unwrap());
    let session = listening_on(0);
    let set_port = |port: u16| session.set_setting("opentrack_port", &port.to_string());
    let get_yaw = || session.report()["head"]["yaw"].as_f64().unwrap();
    set_port(address.port()).unwrap();
    set_port(0).unwrap();
    drop(UdpSocket::bind(address).expect("port 0 closes the socket"));
    set_port(address.port()).unwrap();
    assert!(set_port(tracker.local_addr().unwrap().port()).unwrap_err().contains("cannot bind"));
    assert_eq!(session.with_engine(|engine, _| engine.settings().opentrack_port), u32::from(address.port()));

    let send_yaw = |yaw: f64| {
        tracker.send_to(&[0.0, 0.0, 0.0, yaw, 0.0, 0.0].map(f64::to_le_bytes).concat(), address).unwrap()
    };
    send_yaw(0.0);
    wait_until("the head has turned", || send_yaw(30.0) > 0 && get_yaw() > 0.5);
    set_port(0).unwrap();
    wait_until("the head faces forward again", || get_yaw().abs() < 0.01);
}

#[test]
fn an_edit_to_the_settings_file_opens_the_port() {
    let (rig, address) = (Rig::start("", &[]), any_port().local_addr().unwrap());
    std::fs::write(rig.path("settings.toml"), format!("opentrack_port = {}", address.port())).unwrap();
    let (tracker, mut yaw) = (any_port(), 0.0);
    wait_until("the head has turned", || {
        yaw = (yaw + 1.0) % 40.0;
        tracker.send_to(&[0.0, 0.0, 0.0, yaw, 0.0, 0.0].map(f64::to_le_bytes).concat(), address).unwrap();
        rig.session.report()["head"]["yaw"].as_f64().unwrap().abs() > 0.05
    });
}
