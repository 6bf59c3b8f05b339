//! Wrong handles, pointers and numbers get an error.

use proptest::prelude::*;

use super::*;

/// One call for each kind of handle.
fn try_as_each_kind(handle: u64) -> [PadfeelStatus; 3] {
    [
        padfeel_test_pulse(handle),
        unsafe { padfeel_listen(handle, [0.0; 2].as_ptr(), 1) },
        padfeel_voice_stop(handle),
    ]
}

#[test]
fn a_handle_works_only_as_its_own_kind_and_only_until_its_owner_ends() {
    let port = Port::stepped(None);
    let (mixer, voice) = port.mixer(&[0.0]);
    let handles = [port.0, mixer, voice];
    let (ok, bad) = (PadfeelOk, PadfeelBadHandle);
    assert_eq!(handles.map(try_as_each_kind), [[ok, bad, bad], [bad, ok, bad], [bad, bad, ok]]);
    assert_eq!([padfeel_destroy(port.0), padfeel_destroy(port.0)], [ok, bad]);

    // These take over the room that the first ones had.
    let successor = Port::stepped(None);
    successor.mixer(&[0.0]);
    assert_eq!(handles.map(try_as_each_kind), [[bad; 3]; 3]);
    assert_eq!([padfeel_audio_destroy(mixer), padfeel_voice_destroy(voice)], [bad; 2]);
    assert!(last_error().ends_with("is not a live voice handle"), "{}", last_error());
}

#[test]
fn a_port_that_could_not_be_made_is_harmless() {
    let mut port = MaybeUninit::new(7);
    assert_eq!(
        unsafe { padfeel_start(Some(&options(Some(c"hallo"), c"")), Some(&mut port)) },
        PadfeelBadProfile
    );
    assert!(last_error().contains("halo"), "{}", last_error());
    assert_eq!(try_as_each_kind(unsafe { port.assume_init() }), [PadfeelBadHandle; 3]);

    let mistaken = options(None, c"strength = 1\nsensitivity = 'high'");
    assert_eq!(
        output(|port| unsafe { padfeel_create_stepped(Some(&mistaken), port) }),
        Err(PadfeelBadArgument)
    );
    assert!(last_error().contains("line 2"), "{}", last_error());
}

#[test]
fn a_game_that_ignores_an_error_reads_nothing_pressed_and_nothing_playing() {
    /// What `call` leaves in memory that was not zero before.
    fn left_by<T>(call: impl FnOnce(Option<&mut MaybeUninit<T>>) -> PadfeelStatus) -> T {
        let mut value = MaybeUninit::<T>::uninit();
        unsafe { value.as_mut_ptr().write_bytes(1, 1) };
        assert_eq!(call(Some(&mut value)), PadfeelBadHandle);
        unsafe { value.assume_init() }
    }
    let input = left_by(|input| padfeel_read_input(0, input));
    assert_eq!((input.keys, input.mouse_motion, input.has_gamepad), ([false; 256], [0; 2], false));
    assert!(!left_by(|state| padfeel_voice_get_state(0, state)).playing);
    assert_eq!(left_by(|angles| padfeel_get_head(0, angles)).yaw, 0.0);
    assert_eq!(left_by(|references| unsafe { padfeel_dinput_call(0, None, 2, 0, references) }), 0);
}

#[test]
fn sizes_past_the_limits_are_refused_before_any_memory_is_taken() {
    let port = Port::stepped(None);
    let (mixer, _) = port.mixer(&[0.0]);
    let format = PadfeelFormat { encoding: 0, channels: 1, sample_rate_hz: 8000 };
    let voice = |mixer, size| {
        output(|voice| unsafe { padfeel_voice_create(mixer, Some(&format), ptr::null(), size, voice) })
    };
    let began = std::time::Instant::now();
    for _ in 0..1000 {
        assert_eq!(voice(mixer, 256 << 20), Err(PadfeelBadArgument));
        assert_eq!(voice(0, 255 << 20), Err(PadfeelBadHandle));
        assert_eq!(output(|mixer| padfeel_mixer_create(port.0, u32::MAX, mixer)), Err(PadfeelBadArgument));
        assert_eq!(output(|audio| padfeel_audio_create(port.0, 48_000, u32::MAX, audio)), Err(PadfeelNoRoom));
    }
    assert_eq!(last_error(), "at most 768 voices can play at once");
    assert!(began.elapsed().as_secs() < 5);
}

#[test]
fn null_pointers_and_numbers_out_of_range_are_refused() {
    let port = Port::stepped(None);
    let ((mixer, voice), audio) = (port.mixer(&[0.0; 4]), port.audio(2));
    let params = output(|params| padfeel_voice_get_params(voice, params)).unwrap();
    let format = |encoding, channels| PadfeelFormat { encoding, channels, sample_rate_hz: 8000 };
    let sound = [0.0; 2].as_ptr();
    let tap = |samples, slot| PadfeelTap { samples, slot, pan: 0.0, own: false, restarted: true };
    let mut handle = MaybeUninit::uninit();
    let statuses = unsafe {
        [
            padfeel_create_stepped(None, None),
            padfeel_audio_create(port.0, 0, 0, Some(&mut handle)),
            padfeel_audio_create(port.0, 48_000, 0, None),
            padfeel_listen(audio, ptr::null(), 1),
            padfeel_listen(audio, sound, usize::MAX),
            padfeel_listen_voices(audio, sound, 1, &tap(sound, 2), 1),
            padfeel_listen_voices(audio, sound, 1, &tap(ptr::null(), 0), 1),
            padfeel_mixer_render(mixer, ptr::null_mut(), 1),
            padfeel_voice_create(mixer, Some(&format(9, 1)), ptr::null(), 8, Some(&mut handle)),
            padfeel_voice_create(mixer, Some(&format(0, 0)), ptr::null(), 8, Some(&mut handle)),
            padfeel_voice_create(mixer, Some(&format(0, 1)), ptr::null(), usize::MAX, Some(&mut handle)),
            padfeel_voice_write(voice, usize::MAX, sound.cast(), 4),
            padfeel_voice_set_params(voice, Some(&PadfeelVoiceParams { placement: 9, ..params })),
            padfeel_pad_update(port.0, None),
            padfeel_pad_connect(port.0, c"\xFF".as_ptr(), false, false),
            padfeel_send_mouse_button(port.0, 8, true),
            padfeel_set_setting(port.0, ptr::null(), c"1".as_ptr()),
            padfeel_set_menu_image(port.0, sound.cast(), 2, 1, 4, None),
            padfeel_guest_frame(port.0, None),
        ]
    };
    assert_eq!(statuses, [PadfeelBadArgument; 19]);
}

#[test]
fn a_call_for_another_mode_says_so() {
    let port = Port::started();
    assert_eq!([padfeel_step(port.0, 0), padfeel_pad_disconnect(port.0)], [PadfeelWrongMode; 2]);
    assert_eq!(unsafe { padfeel_mixer_render(port.audio(0), [0.0; 2].as_mut_ptr(), 1) }, PadfeelWrongMode);
}

#[test]
fn a_small_buffer_is_told_the_size_and_is_not_overrun() {
    let port = Port::stepped(None);
    let (mut buffer, mut needed) = ([1; 9], MaybeUninit::new(0));
    assert_eq!(
        unsafe { padfeel_get_report(port.0, buffer.as_mut_ptr(), 8, Some(&mut needed)) },
        PadfeelNoRoom
    );
    assert_eq!((buffer[0], buffer[8]), (0, 1));
    assert_eq!(unsafe { needed.assume_init() }, port.report().to_string().len() + 1);
}

#[test]
fn warnings_reach_the_program_s_own_log() {
    static WARNINGS: std::sync::Mutex<String> = std::sync::Mutex::new(String::new());
    unsafe extern "C" fn keep(_: *mut std::ffi::c_void, is_warning: bool, line: *const c_char) {
        if is_warning {
            WARNINGS.lock().unwrap().push_str(&unsafe { CStr::from_ptr(line) }.to_string_lossy());
        }
    }
    let port = Port::stepped(None);
    unsafe {
        padfeel_set_log(Some(keep), ptr::null_mut());
        padfeel_set_setting(port.0, c"simulated_head".as_ptr(), c"sideways".as_ptr());
    }
    assert!(WARNINGS.lock().unwrap().contains("sideways"));
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn a_made_up_handle_is_refused(handle in prop_oneof![0u64..200, any::<u64>()]) {
        prop_assert_eq!(try_as_each_kind(handle), [PadfeelBadHandle; 3]);
    }

    #[test]
    fn any_numbers_at_all_are_borne(
        [a, b, c, d] in [prop::num::f32::ANY; 4],
        [m, n] in [any::<i32>(); 2],
        now_us in any::<u64>(),
    ) {
        let port = Port::stepped(Some(c"halo"));
        let pad = PadfeelPad { buttons: m as u32, right_stick: [a, b], touch: [c, d], is_touched: true, ..<_>::default() };
        let pinch = PadfeelSpatialEvent { id: now_us, phase: 0, origin: [a, b, c], direction: [b, c, d], band: n as u8 };
        let menu = PadfeelMenu { is_up: true, has_cursor: true, cursor: [m, n] };
        let statuses = [
            padfeel_step(port.0, 0),
            padfeel_frame(port.0, Some(&menu)),
            padfeel_pad_update(port.0, Some(&pad)),
            padfeel_set_head(port.0, Some(&PadfeelPose { position: [a, b, c], orientation: [a, b, c, d] }), true),
            padfeel_spatial_event(port.0, Some(&pinch)),
            padfeel_pointer_hover(port.0, c, d),
            padfeel_pointer_tap(port.0, a, b),
            padfeel_send_mouse_motion(port.0, m, n, m),
            padfeel_step(port.0, now_us),
            padfeel_frame(port.0, Some(&menu)),
            padfeel_frame(port.0, Some(&PadfeelMenu { cursor: [n, m], ..menu })),
            padfeel_recentre(port.0),
            padfeel_pointer_cancel(port.0),
        ];
        prop_assert_eq!(statuses, [PadfeelOk; 13]);
    }
}
