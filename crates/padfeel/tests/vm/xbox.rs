//! A wired Xbox 360 pad made with uinput, and a reader of padfeel's keyboard.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::thread;

use evdev::uinput::VirtualDevice;
use evdev::{
    AbsInfo, AbsoluteAxisCode as Axis, AttributeSet, BusType, Device, EventSummary, EventType, FFEffectCode,
    FFEffectKind, InputEvent, InputId, KeyCode, UInputCode, UinputAbsSetup,
};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::launch::wait_until;

/// These tests type on a real keyboard device, so they refuse to run on a developer's desktop.
pub fn assert_in_vm() {
    let in_vm = fs::read_to_string("/proc/mounts").unwrap().starts_with("host / 9p");
    assert!(in_vm, "this test runs only in the virtual machine: cargo xtask test vm");
}

/// The force feedback that the kernel has passed to the pad.
#[derive(Default)]
pub struct Effects {
    magnitudes: HashMap<i16, [u16; 2]>,
    playing: Vec<i16>,
    /// The strong and weak magnitudes of each effect that was started.
    pub started: Vec<[u16; 2]>,
    /// While at least this many effects play, uploads get no answer, which blocks their caller.
    pub stall_threshold: Option<usize>,
    pub uploads_waiting: usize,
}

impl Effects {
    pub fn playing(&self) -> Vec<[u16; 2]> {
        self.playing.iter().map(|id| self.magnitudes[id]).collect()
    }
}

/// Dropping it unplugs it.
pub struct XboxPad {
    device: Arc<Mutex<VirtualDevice>>,
    effects: Arc<Mutex<Effects>>,
    /// Where games open it.
    pub node: PathBuf,
}

impl XboxPad {
    pub fn plug_in() -> Self {
        Self::plug_in_as(InputId::new(BusType::BUS_USB, 0x045E, 0x028E, 0x0114))
    }

    pub fn plug_in_as(id: InputId) -> Self {
        assert_in_vm();
        let buttons =
            [0x130, 0x131, 0x133, 0x134, 0x136, 0x137, 0x13A, 0x13B, 0x13C, 0x13D, 0x13E].map(KeyCode);
        // SDL reads the slot of a Steam virtual gamepad from the end of its name.
        let mut builder = VirtualDevice::builder().unwrap().name("Microsoft X-Box 360 pad 0");
        builder = builder.input_id(id);
        builder = builder.with_keys(&AttributeSet::from_iter(buttons)).unwrap();
        builder = builder
            .with_ff(&AttributeSet::from_iter([FFEffectCode::FF_RUMBLE]))
            .unwrap()
            .with_ff_effects_max(16);
        let sticks =
            [Axis::ABS_X, Axis::ABS_Y, Axis::ABS_RX, Axis::ABS_RY].map(|axis| (axis, -32_768, 32_767));
        let rest = [
            (Axis::ABS_Z, 0, 255),
            (Axis::ABS_RZ, 0, 255),
            (Axis::ABS_HAT0X, -1, 1),
            (Axis::ABS_HAT0Y, -1, 1),
        ];
        for (axis, min, max) in sticks.into_iter().chain(rest) {
            builder = builder
                .with_absolute_axis(&UinputAbsSetup::new(axis, AbsInfo::new(0, min, max, 0, 0, 0)))
                .unwrap();
        }
        let mut device = builder.build().unwrap();
        let node = device.enumerate_dev_nodes_blocking().unwrap().next().unwrap().unwrap();
        let pad = Self { device: Arc::new(device.into()), effects: Arc::default(), node };
        let (device, effects) = (Arc::downgrade(&pad.device), pad.effects.clone());
        thread::spawn(move || serve_force_feedback(&device, &effects));
        pad
    }

    /// Each event is a report of its own.
    pub fn send(&self, events: &[InputEvent]) {
        let mut device = self.device.lock().unwrap();
        events.iter().for_each(|event| device.emit(&[*event]).unwrap());
    }

    pub fn effects(&self) -> MutexGuard<'_, Effects> {
        self.effects.lock().unwrap()
    }
}

pub fn key(code: KeyCode, down: bool) -> InputEvent {
    InputEvent::new(EventType::KEY.0, code.0, down.into())
}

pub fn axis(axis: Axis, value: i32) -> InputEvent {
    InputEvent::new(EventType::ABSOLUTE.0, axis.0, value)
}

fn serve_force_feedback(device: &Weak<Mutex<VirtualDevice>>, effects: &Mutex<Effects>) {
    use std::os::fd::AsFd;
    let mut uploads = Vec::new();
    while let Some(device) = device.upgrade() {
        let file = device.lock().unwrap().as_fd().try_clone_to_owned().unwrap();
        let has_news = poll(
            &mut [PollFd::new(&file, PollFlags::IN)],
            Some(&Timespec { tv_sec: 0, tv_nsec: 50_000_000 }),
        );
        let (mut device, mut effects) = (device.lock().unwrap(), effects.lock().unwrap());
        let events: Vec<_> =
            if has_news == Ok(1) { device.fetch_events().unwrap().collect() } else { Vec::new() };
        for event in events {
            match event.destructure() {
                EventSummary::UInput(request, UInputCode::UI_FF_UPLOAD, _) => uploads.push(request),
                EventSummary::UInput(request, UInputCode::UI_FF_ERASE, _) => {
                    drop(device.process_ff_erase(request))
                }
                EventSummary::ForceFeedback(_, FFEffectCode(id), repeats) => {
                    let id = id as i16;
                    effects.playing.retain(|&playing| playing != id);
                    if let Some(&magnitudes) = effects.magnitudes.get(&id).filter(|_| repeats > 0) {
                        effects.playing.push(id);
                        effects.started.push(magnitudes);
                    }
                }
                _ => {}
            }
        }
        if effects.stall_threshold.is_none_or(|threshold| effects.playing.len() < threshold) {
            for upload in uploads.drain(..).filter_map(|request| device.process_ff_upload(request).ok()) {
                if let FFEffectKind::Rumble { strong_magnitude, weak_magnitude } = upload.effect().kind {
                    effects.magnitudes.insert(upload.effect_id(), [strong_magnitude, weak_magnitude]);
                }
            }
        }
        effects.uploads_waiting = uploads.len();
    }
}

/// All that an event device has sent since it was opened, apart from the marks between reports.
pub struct Reader(Arc<Mutex<Vec<InputEvent>>>);

impl Reader {
    /// The first device whose name contains `name`, once there is one.
    pub fn of(name: &str) -> Self {
        let mut found = None;
        wait_until(&format!("{name} is there"), || {
            found =
                evdev::enumerate().find(|(_, device)| device.name().is_some_and(|own| own.contains(name)));
            found.is_some()
        });
        Self::over(found.unwrap().1)
    }

    pub fn over(mut device: Device) -> Self {
        let reader = Self(Arc::default());
        let events = reader.0.clone();
        thread::spawn(move || {
            while let Ok(news) = device.fetch_events() {
                events
                    .lock()
                    .unwrap()
                    .extend(news.filter(|event| event.event_type() != EventType::SYNCHRONIZATION));
            }
        });
        reader
    }

    /// Each press and release.
    pub fn keys(&self) -> Vec<(KeyCode, bool)> {
        let edge = |event: &InputEvent| {
            (event.event_type() == EventType::KEY).then(|| (KeyCode(event.code()), event.value() != 0))
        };
        self.0.lock().unwrap().iter().filter_map(edge).collect()
    }

    /// When the kernel took the newest event.
    #[allow(dead_code, reason = "for the benchmark")]
    pub fn last_event_time(&self) -> std::time::SystemTime {
        self.0.lock().unwrap().last().unwrap().timestamp()
    }

    /// All motion along a relative axis, added up.
    pub fn motion(&self, axis: evdev::RelativeAxisCode) -> i32 {
        let is_along =
            |event: &&InputEvent| event.event_type() == EventType::RELATIVE && event.code() == axis.0;
        self.0.lock().unwrap().iter().filter(is_along).map(InputEvent::value).sum()
    }

    #[track_caller]
    pub fn wait_for_keys(&self, expected: &[(KeyCode, bool)]) {
        wait_until(&format!("the keys end with {expected:?}"), || self.keys().ends_with(expected));
    }
}
