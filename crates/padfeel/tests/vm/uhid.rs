//! Pads that speak HID, made with uhid: a DualSense on either link, and an Xbox pad on Bluetooth.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::launch::wait_until;
use crate::xbox::assert_in_vm;

/// The kinds of `struct uhid_event`, and its size.
const OUTPUT: u32 = 6;
const GET_REPORT: u32 = 9;
const GET_REPORT_REPLY: u32 = 10;
const CREATE: u32 = 11;
const INPUT: u32 = 12;
const EVENT_BYTES: usize = 4380;

/// Slower than a real pad, as the machine is emulated.
const INPUT_PERIOD: Duration = Duration::from_millis(40);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Model {
    DualSenseUsb,
    DualSenseBluetooth,
    XboxBluetooth,
}

#[derive(Clone, Copy, Default)]
pub struct Controls {
    pub a: bool,
    pub forward: bool,
    pub right_trigger: bool,
    pub touchpad_click: bool,
}

#[derive(Default)]
struct Shared {
    controls: Mutex<Controls>,
    written: Mutex<Vec<Vec<u8>>>,
    unplugged: AtomicBool,
}

/// Dropping it unplugs it.
pub struct HidPad {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

impl HidPad {
    pub fn plug_in(model: Model) -> Self {
        assert_in_vm();
        let mut uhid = File::options().read(true).write(true).open("/dev/uhid").unwrap();
        uhid.write_all(&model.create_event()).unwrap();
        let shared = Arc::<Shared>::default();
        let theirs = Arc::clone(&shared);
        let pad = Self { shared, thread: Some(thread::spawn(move || serve(uhid, model, &theirs))) };
        let is_up = || fs::read_dir("/sys/class/hidraw").unwrap().count() == 1;
        wait_until("the kernel has the pad", || {
            is_up() && (model == Model::XboxBluetooth || event_node().is_some())
        });
        pad
    }

    pub fn hold(&self, controls: Controls) {
        *self.shared.controls.lock().unwrap() = controls;
    }

    /// Every output report so far, from anyone.
    pub fn written(&self) -> Vec<Vec<u8>> {
        self.shared.written.lock().unwrap().clone()
    }

    /// The output reports since the last call.
    pub fn take_written(&self) -> Vec<Vec<u8>> {
        std::mem::take(&mut self.shared.written.lock().unwrap())
    }

    #[track_caller]
    pub fn wait_for(&self, what: &str, is_it: impl Fn(&[u8]) -> bool) {
        wait_until(what, || self.shared.written.lock().unwrap().iter().any(|report| is_it(report)));
    }
}

impl Drop for HidPad {
    fn drop(&mut self) {
        self.shared.unplugged.store(true, SeqCst);
        self.thread.take().map(JoinHandle::join);
    }
}

/// The kernel driver's gamepad, which games rumble through.
pub fn event_node() -> Option<evdev::Device> {
    evdev::enumerate().map(|(_, device)| device).find(|device| device.supported_ff().is_some())
}

/// The CRC that ends a DualSense's Bluetooth reports, after the transport's `header` byte.
pub fn crc(header: u8, report: &[u8]) -> [u8; 4] {
    crc32fast::hash(&[&[header], &report[..report.len() - 4]].concat()).to_le_bytes()
}

fn sealed(header: u8, mut report: Vec<u8>) -> Vec<u8> {
    let crc = crc(header, &report);
    *report.last_chunk_mut().unwrap() = crc;
    report
}

fn serve(mut uhid: File, model: Model, shared: &Shared) {
    let (mut event, mut next_input) = ([0; EVENT_BYTES], Instant::now());
    while !shared.unplugged.load(SeqCst) {
        if Instant::now() >= next_input {
            next_input = Instant::now() + INPUT_PERIOD;
            let report = model.input_report(*shared.controls.lock().unwrap());
            uhid.write_all(
                &[&INPUT.to_le_bytes()[..], &(report.len() as u16).to_le_bytes(), &report].concat(),
            )
            .unwrap();
        }
        let timeout = Timespec::try_from(next_input.saturating_duration_since(Instant::now())).unwrap();
        if poll(&mut [PollFd::new(&uhid, PollFlags::IN)], Some(&timeout)) != Ok(1) {
            continue;
        }
        uhid.read_exact(&mut event).unwrap();
        let (kind, body) = event.split_first_chunk().unwrap();
        match u32::from_le_bytes(*kind) {
            OUTPUT => {
                let size = u16::from_le_bytes([body[4096], body[4097]]);
                shared.written.lock().unwrap().push(body[..size.into()].to_vec());
            }
            GET_REPORT => {
                let (request, report) = (&body[..4], feature_report(body[4]));
                let size = (report.len() as u16).to_le_bytes();
                uhid.write_all(&[&GET_REPORT_REPLY.to_le_bytes(), request, &[0, 0], &size, &report].concat())
                    .unwrap();
            }
            _ => {}
        }
    }
}

/// The DualSense's calibration, address and firmware. Only Bluetooth looks at the CRC.
fn feature_report(id: u8) -> Vec<u8> {
    let calibration: [i16; 17] =
        [0, 0, 0, 8000, -8000, 8000, -8000, 8000, -8000, 500, 500, 8192, -8192, 8192, -8192, 8192, -8192];
    let (size, content) = match id {
        0x05 => (41, calibration.iter().flat_map(|word| word.to_le_bytes()).collect()),
        0x09 => (20, vec![1, 2, 3, 4, 5, 6]),
        _ => (64, Vec::new()),
    };
    let mut report = [vec![id], content].concat();
    report.resize(size, 0);
    sealed(0xA3, report)
}

impl Model {
    fn create_event(self) -> Vec<u8> {
        let (bus, vendor, product): (u16, u32, u32) = match self {
            Self::DualSenseUsb => (3, 0x054C, 0x0CE6),
            Self::DualSenseBluetooth => (5, 0x054C, 0x0CE6),
            Self::XboxBluetooth => (5, 0x045E, 0x0B13),
        };
        // A gamepad with one input report of opaque bytes: both drivers know the layout by themselves.
        let input = self.input_report(Controls::default());
        let (id, length) = (input[0], input.len() as u8 - 1);
        #[rustfmt::skip]
        let descriptor = [
            0x05, 0x01, 0x09, 0x05, 0xA1, 0x01, 0x06, 0x00, 0xFF, 0x15, 0x00, 0x26, 0xFF, 0x00, 0x75, 0x08,
            0x85, id, 0x09, 0x20, 0x95, length, 0x81, 0x02, 0xC0,
        ];
        let mut names = b"Wireless Controller".to_vec();
        names.resize(256, 0);
        let ids = [&bus.to_le_bytes()[..], &vendor.to_le_bytes(), &product.to_le_bytes(), &[0; 8]].concat();
        [&CREATE.to_le_bytes()[..], &names, &(descriptor.len() as u16).to_le_bytes(), &ids, &descriptor]
            .concat()
    }

    fn input_report(self, Controls { a, forward, right_trigger, touchpad_click }: Controls) -> Vec<u8> {
        let (a, pull, left_y) = (u8::from(a), u8::from(right_trigger), if forward { 0 } else { 0x80 });
        let mut state = [0; 63];
        state[..9].copy_from_slice(&[0x80, left_y, 0x80, 0x80, 0, 0xFF * pull, 0, 0x08 | a << 5, pull << 3]);
        state[9] = u8::from(touchpad_click) << 1;
        // No finger on the touchpad, and a battery at 75%.
        (state[32], state[36], state[52]) = (0x80, 0x80, 7);
        match self {
            Self::DualSenseUsb => [&[0x01], &state[..]].concat(),
            Self::DualSenseBluetooth => sealed(0xA1, [&[0x31, 0], &state[..], &[0; 13]].concat()),
            Self::XboxBluetooth => {
                vec![1, 0, 0x80, 0, left_y, 0, 0x80, 0, 0x80, 0, 0, 0xFF * pull, 3 * pull, 0, a, 0, 0]
            }
        }
    }
}
