//! Records and checks what padfeel plays to a DualSense's sound card.

use std::f64::consts::{PI, TAU};
use std::fs::File;
use std::io::Read;
use std::time::Duration;

use crate::guest::StallMonitor;
use crate::launch::{Home, Shell, wait_until};

/// 30 ms at 48 kHz.
const PULSE_FRAMES: usize = 1440;
/// The silence that separates two pulses: 100 ms.
const PAUSE_FRAMES: usize = 4800;
/// Silence of this length inside a pulse is an underrun: 1 ms.
const UNDERRUN_FRAMES: usize = 48;
/// The latency of padfeel's stream. A longer stall can lose samples.
const STREAM_LATENCY: Duration = Duration::from_millis(16);
const MAX_WHINE_DB: f64 = -40.0;
const MAX_RETRIES: u32 = 10;

/// The first `PULSE_FRAMES` non-silent frames after a pause.
#[derive(Default)]
struct RecordedPulse {
    frames: Vec<[f64; 2]>,
    underrun_count: u32,
}

#[derive(Default)]
struct PulseExtractor {
    silent_frames: usize,
    current: Option<RecordedPulse>,
}

impl PulseExtractor {
    /// Takes one four-channel frame, and returns the pulse that it completes.
    fn push_frame(&mut self, bytes: &[u8; 16]) -> Option<RecordedPulse> {
        let [front_left, front_right, left, right] =
            std::array::from_fn(|channel| f64::from(f32::from_le_bytes(bytes.as_chunks().0[channel])));
        assert_eq!([front_left, front_right], [0.0; 2], "the pad's speaker is not silent");
        if [left, right] == [0.0; 2] {
            self.silent_frames += 1;
            return None;
        }
        let preceding_silence = std::mem::take(&mut self.silent_frames);
        match &mut self.current {
            Some(pulse) => pulse.underrun_count += u32::from(preceding_silence >= UNDERRUN_FRAMES),
            None if preceding_silence >= PAUSE_FRAMES => self.current = Some(RecordedPulse::default()),
            None => return None,
        }
        self.current.as_mut()?.frames.push([left, right]);
        self.current.take_if(|pulse| pulse.frames.len() == PULSE_FRAMES)
    }
}

/// Asserts that the next pulse on the four-channel sink has no whine or click in its first 30 ms.
///
/// A pulse that fails is replaced by the next only if an underrun or a scheduling stall was measured with it.
pub fn assert_clean_waveform(home: &Home, server: &mut Shell) {
    File::create(home.path("coils.raw")).unwrap();
    let recorder = server.ask(
        "parec -d Sony_DualSense_4.monitor --format=float32le --rate=48000 --channels=4 --latency-msec=200 \
         --channel-map=front-left,front-right,rear-left,rear-right >>coils.raw 2>coils.log & echo $!",
    );
    let mut recording = File::open(home.path("coils.raw")).unwrap();
    let (mut unread, mut extractor) = (Vec::new(), PulseExtractor::default());
    let stall_monitor = StallMonitor::start();
    let mut retry_count = 0;
    wait_until("a pulse is recorded", || {
        recording.read_to_end(&mut unread).unwrap();
        let whole_frames = unread.drain(..unread.len() / 16 * 16);
        let frames = whole_frames.as_slice().as_chunks::<16>().0;
        let pulses: Vec<_> = frames.iter().filter_map(|frame| extractor.push_frame(frame)).collect();
        if pulses.is_empty() {
            return false;
        }
        let stall = stall_monitor.take_longest();
        pulses.iter().any(|RecordedPulse { frames, underrun_count }| {
            let levels_db =
                [0, 1].map(|side| whine_db(&frames.iter().map(|frame| frame[side]).collect::<Vec<_>>()));
            let summary =
                format!("above 500 Hz: {levels_db:.1?} dB, {underrun_count} underruns, stall {stall:.0?}");
            println!("{summary}");
            let is_clean = levels_db.iter().all(|&level_db| level_db < MAX_WHINE_DB);
            if !is_clean {
                assert!(*underrun_count > 0 || stall > STREAM_LATENCY, "{summary}");
                retry_count += 1;
                assert!(retry_count <= MAX_RETRIES, "{retry_count} pulses failed; {summary}");
            }
            is_clean
        })
    });
    println!("retries after a measured stall: {retry_count}");
    server.ask(&format!("kill {recorder}"));
}

/// The share of the energy that passes an eighth-order Butterworth high-pass at 500 Hz.
fn whine_db(samples: &[f64]) -> f64 {
    let mut signal = samples.to_vec();
    let energy = |signal: &[f64]| signal.iter().map(|sample| sample * sample).sum::<f64>();
    let (whole, (sin, cos)) = (energy(&signal), (TAU * 500.0 / 48_000.0).sin_cos());
    for section in 0..4 {
        let alpha = sin * (PI * f64::from(2 * section + 1) / 16.0).sin();
        let [b0, a1, a2] = [(1.0 + cos) / 2.0, -2.0 * cos, 1.0 - alpha].map(|weight| weight / (1.0 + alpha));
        let (mut z1, mut z2) = (0.0, 0.0);
        for sample in &mut signal {
            let (input, output) = (*sample, b0 * *sample + z1);
            (z1, z2, *sample) = (z2 - 2.0 * b0 * input - a1 * output, b0 * input - a2 * output, output);
        }
    }
    10.0 * (energy(&signal) / whole).log10()
}
