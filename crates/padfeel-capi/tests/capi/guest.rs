//! A guest's memory, in one piece and through callbacks.

use std::ffi::c_void;

use proptest::prelude::*;

use super::*;

const BASE: u32 = 0x40_0000;
const SIZE: usize = 0x1_0000;
const STACK: u32 = BASE + 0x100;
const E_POINTER: u32 = 0x8000_4003;
const DIRECT_INPUT_8A: [u32; 4] = [0xBF79_8030, 0x4DA2_483A, 0x645D_99AA, 0x0097_36ED];

fn flat(memory: &mut [u8]) -> PadfeelGuest {
    let (size, memory, user) = (memory.len() as u64, memory.as_mut_ptr(), ptr::null_mut());
    PadfeelGuest { memory, base: BASE, size, user, read: None, write: None, call: None, set_event: None }
}

fn through_callbacks(memory: &mut [u8]) -> PadfeelGuest {
    fn place(user: *mut c_void, address: u32, size: usize) -> Option<*mut c_void> {
        let offset = address.checked_sub(BASE)? as usize;
        (offset + size <= SIZE).then(|| user.wrapping_byte_add(offset))
    }
    unsafe extern "C" fn read(user: *mut c_void, address: u32, bytes: *mut c_void, size: usize) -> bool {
        place(user, address, size).map(|place| unsafe { bytes.copy_from(place, size) }).is_some()
    }
    unsafe extern "C" fn write(user: *mut c_void, address: u32, bytes: *const c_void, size: usize) -> bool {
        place(user, address, size).map(|place| unsafe { place.copy_from(bytes, size) }).is_some()
    }
    let guest = flat(memory);
    PadfeelGuest {
        memory: ptr::null_mut(),
        user: guest.memory.cast(),
        read: Some(read),
        write: Some(write),
        ..guest
    }
}

/// The guest's memory, between two stretches that it may not touch.
struct Machine {
    port: Port,
    fenced: Vec<u8>,
    view: fn(&mut [u8]) -> PadfeelGuest,
}

impl Machine {
    fn new(view: fn(&mut [u8]) -> PadfeelGuest) -> Self {
        Self::with_port(Port::stepped(Some(c"halo")), view)
    }

    fn with_port(port: Port, view: fn(&mut [u8]) -> PadfeelGuest) -> Self {
        let mut machine = Self { port, fenced: vec![0; 3 * SIZE], view };
        assert_eq!(machine.install(BASE + 0x8000), PadfeelOk);
        machine.put(BASE, &DIRECT_INPUT_8A);
        machine
    }

    fn guest(&mut self) -> PadfeelGuest {
        (self.view)(&mut self.fenced[SIZE..2 * SIZE])
    }

    fn install(&mut self, block: u32) -> PadfeelStatus {
        unsafe { padfeel_dinput_install(self.port.0, Some(&self.guest()), block, [1; 44].as_ptr()) }
    }

    fn put(&mut self, address: u32, words: &[u32]) {
        let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        self.fenced[SIZE + (address - BASE) as usize..][..bytes.len()].copy_from_slice(&bytes);
    }

    fn call_at(&mut self, method: u32, stack: u32) -> Result<u32, PadfeelStatus> {
        output(|result| unsafe {
            padfeel_dinput_call(self.port.0, Some(&self.guest()), method, stack, result)
        })
    }

    fn call(&mut self, method: u32, arguments: &[u32]) -> Result<u32, PadfeelStatus> {
        self.put(STACK, arguments);
        self.call_at(method, STACK)
    }

    fn create(&mut self) -> u32 {
        assert_eq!(self.call(PADFEEL_DINPUT_CREATE, &[BASE, 0x800, BASE, BASE + 16, 0]), Ok(0));
        self.created()
    }

    /// The interface that a call has written at `BASE + 16`.
    fn created(&self) -> u32 {
        u32::from_le_bytes(self.fenced[SIZE + 16..][..4].try_into().unwrap())
    }
}

#[test]
fn an_address_outside_the_guest_is_an_error() {
    for view in [flat, through_callbacks] {
        let mut machine = Machine::new(view);
        assert_ne!(machine.create(), 0);
        for outside in [0, BASE - 1, BASE + SIZE as u32 - 3, u32::MAX] {
            assert_eq!(machine.call(PADFEEL_DINPUT_CREATE, &[BASE, 0x800, BASE, outside, 0]), Ok(E_POINTER));
            assert_eq!(machine.call_at(PADFEEL_DINPUT_CREATE, outside), Err(PadfeelBadAddress));
            assert_eq!(machine.install(outside), PadfeelBadAddress);
        }
        assert_eq!(machine.call(PADFEEL_DINPUT_METHODS, &[]), Err(PadfeelBadArgument));
    }
}

#[test]
fn a_guest_that_insists_on_di_ok_from_poll_can_have_it() {
    const JOYSTICK: [u32; 4] = [0x6F1D_2B70, 0x11CF_D5A0, 0x4544_C7BF, 0x0000_5453];
    const EMPTY_FORMAT: [u32; 6] = [24, 16, 1, 0, 0, 0];
    let (create_device, acquire, set_data_format, poll) = (3, 18, 22, 36);
    for (settings, expected) in [(c"", 1), (c"poll_ok = true", 0)] {
        let options = options(None, settings);
        let port = output(|port| unsafe { padfeel_create_stepped(Some(&options), port) }).unwrap();
        assert_eq!(unsafe { padfeel_pad_connect(port, ptr::null(), false, false) }, PadfeelOk);
        assert_eq!(padfeel_pad_update(port, Some(&PadfeelPad::default())), PadfeelOk);
        assert_eq!(padfeel_step(port, 0), PadfeelOk);

        let mut machine = Machine::with_port(Port(port), flat);
        let root = machine.create();
        machine.put(BASE + 32, &JOYSTICK);
        machine.put(BASE + 64, &EMPTY_FORMAT);
        assert_eq!(machine.call(create_device, &[root, BASE + 32, BASE + 16, 0]), Ok(0));
        let gamepad = machine.created();
        assert_eq!(machine.call(set_data_format, &[gamepad, BASE + 64]), Ok(0));
        assert_eq!(machine.call(acquire, &[gamepad]), Ok(0));
        assert_eq!(machine.call(poll, &[gamepad]), Ok(expected));
        for (value, expected) in [(c"on", 0), (c"off", 1)] {
            assert_eq!(unsafe { padfeel_set_setting(port, c"poll_ok".as_ptr(), value.as_ptr()) }, PadfeelOk);
            assert_eq!(machine.call(poll, &[gamepad]), Ok(expected));
        }
    }
}

#[test]
fn a_game_s_memory_is_watched_only_once_it_is_recognised() {
    let port = Port::stepped(Some(c"halo"));
    let mut memory = vec![0; 0x50_0000];
    let version = b"halo pc 01.00.10.0621";
    memory[0x26_0198..][..version.len()].copy_from_slice(version);
    unsafe { padfeel_set_setting(port.0, c"trace".as_ptr(), c"on".as_ptr()) };
    for (name, expected) in
        [(c"other.exe", PadfeelRecognition::Unknown), (c"HALO.EXE", PadfeelRecognition::SameVersion)]
    {
        let (bytes, size) = (memory.as_ptr().cast(), memory.len());
        let found = output(|found| unsafe {
            padfeel_attach_executable(port.0, name.as_ptr(), bytes, size, BASE, 0, found)
        });
        assert_eq!(found, Ok(expected));
        assert_eq!(unsafe { padfeel_guest_frame(port.0, Some(&flat(&mut memory))) }, PadfeelOk);
        assert_eq!(unsafe { padfeel_trace_point(port.0, Some(&flat(&mut memory)), 0x55_27F0) }, PadfeelOk);
        let report = port.report();
        let is_known = expected != PadfeelRecognition::Unknown;
        assert_eq!(
            (report["memory_reads"] != 0, report["watches"]["a10-bsp"].is_object()),
            (is_known, is_known)
        );
    }
}

/// A size or flag, an address at either edge of the memory, or anything.
fn argument() -> impl Strategy<Value = u32> {
    let end = BASE + SIZE as u32;
    prop_oneof![0u32..300, BASE - 64..BASE + 64, end - 256..end + 64, any::<u32>()]
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn no_call_of_the_guest_s_reaches_past_its_memory(
        calls in prop::collection::vec(
            (0..PADFEEL_DINPUT_METHODS, prop::array::uniform5(argument())),
            1..30,
        ),
    ) {
        let mut machine = Machine::new(flat);
        let root = machine.create();
        for (method, [a, b, c, d, e]) in calls {
            prop_assert!(machine.call(method, &[root, a, b, c, d, e]).is_ok());
        }
        prop_assert!(machine.fenced[..SIZE] == [0; SIZE] && machine.fenced[2 * SIZE..] == [0; SIZE]);
    }
}
