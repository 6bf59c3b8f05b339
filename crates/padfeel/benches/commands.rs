//! Each command as a whole process, beside `aubioonset` where it has a peer. Needs aubio-tools and ffmpeg.
//!
//! The sound is the demo's firefight, repeated. An argument keeps only the rows that contain it.

fn main() -> anyhow::Result<()> {
    #[cfg(target_os = "linux")]
    linux::run()?;
    Ok(())
}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs::{self, File};
    use std::io::{self, BufWriter, Seek, SeekFrom, Write};
    use std::process::{Command, Stdio};
    use std::time::Duration;

    use anyhow::{Context, Result, ensure};
    use padfeel_core::pad::{PadInfo, Snapshot};
    use padfeel_core::{Engine, Event, Profile, Settings};

    const PADFEEL: &str = env!("CARGO_BIN_EXE_padfeel");
    const ROUNDS: usize = 5;
    const FIGHT_S: f64 = 9.6;
    const WAV_HEADER_BYTES: u64 = 44;

    /// A label, padfeel's arguments, and the file for the peer.
    #[rustfmt::skip]
    const ROWS: &[(&str, &str, Option<&str>)] = &[
        ("Start-up (`--version`)", "--version", None),
        ("`analyze`, 9.6 s of WAV", "analyze firefight.wav --trigger firefight.csv --json", Some("firefight.wav")),
        ("`analyze`, 16 min of WAV", "analyze 16.wav --trigger 16.csv --json", Some("16.wav")),
        ("The same, `--detector classic`", "analyze 16.wav --trigger 16.csv --json --detector classic", Some("16.wav")),
        ("The same, `--plot`", "analyze 16.wav --trigger 16.csv --json --plot out.svg", None),
        ("The same, `--export` AHAP", "analyze 16.wav --trigger 16.csv --json --export out.ahap", None),
        ("The same, `--export` .haptic", "analyze 16.wav --trigger 16.csv --json --export out.haptic", None),
        ("The same, `--export` WAV", "analyze 16.wav --trigger 16.csv --json --export out.wav", None),
        ("`analyze`, 160 min of WAV from a pipe", "analyze - --trigger 160.csv --json", None),
        ("`analyze`, 4 min of WAV with 8 voices", "analyze 4.wav --trigger 4.csv --json --voices 4-voices.wav", None),
        ("`analyze`, 4 min of 24-bit 5.1 WAV", "analyze 4-surround.wav --trigger 4.csv --json", Some("4-surround.wav")),
        ("`analyze`, 4 min of FLAC", "analyze 4.flac --trigger 4.csv --json", Some("4.flac")),
        ("`analyze`, 4 min of Ogg Vorbis", "analyze 4.ogg --trigger 4.csv --json", Some("4.ogg")),
        ("`analyze`, 4 min of MP3", "analyze 4.mp3 --trigger 4.csv --json", Some("4.mp3")),
        ("`demo --fast`", "demo --fast", None),
        ("`replay`, 16 min of constant aiming", "replay 16.padfeel", None),
    ];

    pub fn run() -> Result<()> {
        let filter = std::env::args().skip(1).find(|arg| !arg.starts_with('-')).unwrap_or_default();
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        std::env::set_current_dir(&folder)?;
        measure(PADFEEL, "demo --save .")?;
        for (minutes, repeats) in [(4, 25), (16, 100), (160, 1000)] {
            write_trigger(&format!("{minutes}.csv"), repeats)?;
        }

        println!(
            "| Whole process | padfeel CPU | padfeel memory | aubioonset CPU | aubioonset memory | Speed-up |"
        );
        println!("|---|---|---|---|---|---|");
        for (label, args, peer_file) in ROWS.iter().filter(|row| row.0.contains(&filter)) {
            args.split(' ').try_for_each(prepare)?;
            let (mut ours, mut peers) = (Vec::new(), Vec::new());
            for _ in 0..ROUNDS {
                ours.push(measure(PADFEEL, args)?);
                peers.extend(peer_file.map(|file| measure("aubioonset", file)).transpose()?);
            }
            let ours = ours.into_iter().min().context("no rounds")?;
            let peer = peers.into_iter().min().map_or("| |".to_owned(), |peer| {
                format!("{peer} | {:.1}x", peer.cpu.div_duration_f64(ours.cpu))
            });
            println!("| {label} | {ours} | {peer} |");
        }
        Ok(())
    }

    /// Makes the input called `name`, if it is one and is not there yet.
    fn prepare(name: &str) -> Result<()> {
        let encode = |options: &str| {
            prepare("4.wav")?;
            measure("ffmpeg", &format!("-v error -i 4.wav {options} {name}")).map(drop)
        };
        match name {
            _ if fs::exists(name)? => Ok(()),
            "4.wav" => write_sound(File::create(name)?, 25),
            "16.wav" => write_sound(File::create(name)?, 100),
            "4-voices.wav" => encode("-af pan=7.1|c0=c0|c1=0.1*c1|c2=0.01*c0"),
            "4-surround.wav" => encode("-ac 6 -c:a pcm_s24le"),
            "4.flac" | "4.ogg" | "4.mp3" => encode("-ac 2"),
            "16.padfeel" => write_recording(name),
            _ => Ok(()),
        }
    }

    /// Streams, because a child's peak memory starts from this process's.
    fn write_sound(mut out: impl Write, repeats: u32) -> Result<()> {
        let mut fight = File::open("firefight.wav")?;
        let data_bytes = (fight.metadata()?.len() - WAV_HEADER_BYTES) as u32 * repeats;
        let mut header = [0; WAV_HEADER_BYTES as usize];
        io::Read::read_exact(&mut fight, &mut header)?;
        header[4..8].copy_from_slice(&(data_bytes + 36).to_le_bytes());
        header[40..].copy_from_slice(&data_bytes.to_le_bytes());
        out.write_all(&header)?;
        for _ in 0..repeats {
            fight.seek(SeekFrom::Start(WAV_HEADER_BYTES))?;
            io::copy(&mut fight, &mut out)?;
        }
        Ok(())
    }

    fn write_trigger(name: &str, repeats: u32) -> Result<()> {
        let mut out = BufWriter::new(File::create(name)?);
        let presses: Vec<[f64; 2]> =
            csv::Reader::from_path("firefight.csv")?.deserialize().collect::<Result<_, _>>()?;
        writeln!(out, "down_s,up_s")?;
        for start_s in (0..repeats).map(|repeat| f64::from(repeat) * FIGHT_S) {
            for [down_s, up_s] in &presses {
                writeln!(out, "{:.3},{:.3}", start_s + down_s, start_s + up_s)?;
            }
        }
        Ok(())
    }

    /// A pad that reports 250 times a second, to an engine that steps 1,000 times.
    fn write_recording(name: &str) -> Result<()> {
        let mut out = File::create(name)?;
        let mut engine =
            Engine::recording(Profile::bundled("fps").map_err(anyhow::Error::msg)?, Settings::default());
        engine.handle(Duration::ZERO, Event::PadConnected(PadInfo::virtual_pad("Benchmark")));
        engine.handle(Duration::ZERO, Event::Focus(true));
        for millis in 0..16 * 60_000 {
            let now = Duration::from_millis(millis);
            let stick = now.as_secs_f32().sin_cos().into();
            let pad = Snapshot { left_stick: stick, right_stick: stick, ..Snapshot::default() };
            engine.handle(now, if millis % 4 == 0 { Event::Pad(pad) } else { Event::Tick });
            while engine.poll_output().is_some() {}
            if millis % 500 == 499 {
                out.write_all(&engine.take_recording())?;
            }
        }
        Ok(())
    }

    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    struct Cost {
        cpu: Duration,
        peak_kib: i64,
    }

    impl std::fmt::Display for Cost {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            write!(f, "{:.1} ms | {:.1} MiB", self.cpu.as_secs_f64() * 1e3, self.peak_kib as f64 / 1024.0)
        }
    }

    /// Runs a program to its end. One that reads `-` is fed 160 minutes of sound.
    fn measure(program: &str, args: &str) -> Result<Cost> {
        let mut command = Command::new(program);
        command.args(args.split(' ')).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = command.spawn().with_context(|| format!("cannot run {program}"))?;
        if let Some(input) = child.stdin.take().filter(|_| args.contains(" - ")) {
            write_sound(input, 1000)?;
        }
        let mut status = 0;
        // SAFETY: all zeros is a valid `rusage`, both pointers are to live locals, and nothing else waits for the child.
        let (waited, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (libc::wait4(child.id() as i32, &mut status, 0, &mut usage), usage)
        };
        ensure!(waited > 0 && status == 0, "`{program} {args}` failed");
        let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        Ok(Cost { cpu: time(usage.ru_utime) + time(usage.ru_stime), peak_kib: usage.ru_maxrss })
    }
}
