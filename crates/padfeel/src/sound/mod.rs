//! Reading sound files as a stream, in constant memory.

mod compressed;
mod container;
mod trailer;
mod wav;

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use indicatif::ProgressBar;

use crate::look;

const SAMPLE_RATES_HZ: RangeInclusive<u32> = 1_000..=768_000;
const CHANNELS: RangeInclusive<usize> = 1..=768;
/// The detector hears nothing beyond this either.
const LOUDEST: f32 = 8.0;
/// How much is read ahead to recognise a plain WAV.
const HEAD_BYTES: u64 = 1 << 16;
const KNOWN_FORMATS: &str = "padfeel reads WAV, FLAC, Ogg Vorbis and MP3; for anything else, use \
                             `ffmpeg -i FILE -f wav - | padfeel analyze -`";

type Source = Box<dyn Read + Send + Sync>;

/// What a file's samples mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub sample_rate_hz: u32,
    pub channels: usize,
    /// Where each channel plays, as a WAV channel mask; 0 when the file does not say.
    pub speakers: u32,
}

trait Decoder {
    /// Replaces `samples` with the next interleaved frames, or with none at the end.
    fn decode(&mut self, samples: &mut Vec<f32>) -> Result<()>;

    /// Whether every sample is sure to lie within full scale.
    fn is_bounded(&self) -> bool {
        false
    }

    /// What was wrong with the file, once it has been read to its end.
    fn damage(&self) -> Vec<String>;
}

/// A WAV, FLAC, Ogg Vorbis or MP3 file, or `-` for standard input.
pub struct SoundFile {
    name: String,
    format: Format,
    decoder: Box<dyn Decoder>,
    samples: Vec<f32>,
    taken: usize,
    ended: bool,
    wild_samples: usize,
}

impl SoundFile {
    /// Opens the file, which moves `progress` by the bytes that it reads.
    pub fn open(path: &Path, progress: &ProgressBar) -> Result<Self> {
        if is_standard_input(path) {
            return Self::from_reader("standard input", progress.wrap_read(io::stdin()));
        }
        let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
        if let Some(bytes) = file.metadata().ok().map(|file| file.len()).filter(|&bytes| bytes > 0) {
            progress.set_length(bytes);
        }
        Self::from_reader(&path.display().to_string(), progress.wrap_read(file))
    }

    fn from_reader(name: &str, reader: impl Read + Send + Sync + 'static) -> Result<Self> {
        let (format, decoder) = recognise(Box::new(reader)).with_context(|| format!("cannot read {name}"))?;
        Ok(Self {
            name: name.to_owned(),
            format,
            decoder,
            samples: Vec::new(),
            taken: 0,
            ended: false,
            wild_samples: 0,
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn format(&self) -> Format {
        self.format
    }

    /// The interleaved frames that are decoded and not yet consumed. Empty only at the end.
    pub fn peek(&mut self) -> Result<&[f32]> {
        if self.taken == self.samples.len() && !self.ended {
            self.taken = 0;
            contained(|| self.decoder.decode(&mut self.samples))
                .with_context(|| format!("cannot read {}", self.name))?;
            self.ended = self.samples.is_empty();
            if !self.decoder.is_bounded() {
                self.wild_samples += silence_wild(&mut self.samples);
            }
        }
        Ok(&self.samples[self.taken..])
    }

    /// Moves past frames that [`peek`](Self::peek) gave.
    pub fn consume(&mut self, frames: usize) {
        self.taken += frames * self.format.channels;
    }

    /// Messages for the user about what has been found wrong with the file.
    pub fn damage(&self) -> impl Iterator<Item = String> {
        let wild = (self.wild_samples > 0).then(|| {
            let samples = look::count(self.wild_samples, "sample");
            format!("has {samples} of NaN or beyond {LOUDEST} times full scale, heard as silence")
        });
        let damage = if self.ended { self.decoder.damage() } else { Vec::new() };
        damage.into_iter().chain(wild).map(|damage| format!("{} {damage}", self.name))
    }
}

pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

fn recognise(mut source: Source) -> Result<(Format, Box<dyn Decoder>)> {
    let mut head = Vec::new();
    source.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    ensure!(!head.is_empty(), "it is empty");
    let header = wav::Header::parse(&head);
    let mut head = Cursor::new(head);
    let (format, decoder): (_, Box<dyn Decoder>) = match header {
        Some(header) => {
            head.set_position(header.data_offset);
            (header.format, Box::new(wav::Wav::new(header, Box::new(head.chain(source)))?))
        }
        None => {
            let stream_offset = container::find_audio_stream(head.get_ref())
                .with_context(|| format!("its format is unknown. {KNOWN_FORMATS}"))?;
            let decoder =
                contained(|| compressed::Compressed::open(Box::new(head.chain(source)), stream_offset))?;
            (decoder.format(), Box::new(decoder))
        }
    };
    let Format { sample_rate_hz, channels, .. } = format;
    ensure!(
        SAMPLE_RATES_HZ.contains(&sample_rate_hz),
        "its sample rate is {sample_rate_hz} Hz, and padfeel reads {} to {} Hz",
        SAMPLE_RATES_HZ.start(),
        SAMPLE_RATES_HZ.end()
    );
    ensure!(
        CHANNELS.contains(&channels),
        "it has {channels} channels, and padfeel reads 1 to {}",
        CHANNELS.end()
    );
    Ok((format, decoder))
}

/// Symphonia panics on a few kinds of damage, such as an absurd channel count in a cut header.
fn contained<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| bail!("it is too damaged to decode"))
}

/// Float files can hold anything, and one NaN would spread through a downmix.
/// Returns how many samples were no sound.
fn silence_wild(samples: &mut [f32]) -> usize {
    let is_tame = |sample: f32| sample.abs() < LOUDEST;
    let wild = samples.iter().map(|&sample| u32::from(!is_tame(sample))).sum::<u32>();
    if wild > 0 {
        samples.iter_mut().filter(|sample| !is_tame(**sample)).for_each(|sample| *sample = 0.0);
    }
    wild as usize
}

#[cfg(test)]
pub mod tests {
    use proptest::prelude::*;

    use super::*;

    pub fn open(bytes: Vec<u8>) -> Result<SoundFile> {
        SoundFile::from_reader("test", Cursor::new(bytes))
    }

    fn read_all(bytes: Vec<u8>) -> Result<Vec<f32>> {
        drain(&mut open(bytes)?)
    }

    fn drain(file: &mut SoundFile) -> Result<Vec<f32>> {
        let mut all = Vec::new();
        while let samples @ [_, ..] = file.peek()? {
            all.extend_from_slice(samples);
            let frames = samples.len() / file.format().channels;
            file.consume(frames);
        }
        Ok(all)
    }

    /// At 8 kHz.
    pub fn wav(channels: u16, bits_per_sample: u16, samples: &[i32]) -> Vec<u8> {
        let spec = hound::WavSpec {
            channels,
            sample_rate: 8000,
            bits_per_sample,
            sample_format: hound::SampleFormat::Int,
        };
        let mut bytes = Cursor::new(Vec::new());
        let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
        samples.iter().for_each(|&sample| writer.write_sample(sample).unwrap());
        writer.finalize().unwrap();
        bytes.into_inner()
    }

    #[test]
    fn every_depth_has_the_same_full_scale() {
        for bits in [8, 16, 24, 32] {
            let half = 1 << (bits - 2);
            assert_eq!(read_all(wav(2, bits, &[half, -half, 0, -2 * half])).unwrap(), [0.5, -0.5, 0.0, -1.0]);
        }
    }

    #[test]
    fn a_recording_whose_length_was_never_filled_in_is_read_to_its_end() {
        for length in [0, 0x7FFF_F000, u32::MAX] {
            let mut bytes = wav(1, 16, &[1 << 14; 3]);
            bytes[40..44].copy_from_slice(&length.to_le_bytes());
            assert_eq!(read_all(bytes).unwrap(), [0.5; 3]);
        }
    }

    #[test]
    fn tags_after_the_samples_are_not_heard() {
        let mut bytes = wav(1, 16, &[0; 3]);
        bytes.extend(b"LIST\x04\0\0\0INFO");
        assert_eq!(read_all(bytes).unwrap(), [0.0; 3]);
    }

    #[test]
    fn samples_beyond_a_stale_length_are_read_with_a_warning() {
        for declared_bytes in [2_u32, 4, 7, 4000] {
            let mut bytes = wav(2, 16, &[1 << 14; 4000]);
            bytes[40..44].copy_from_slice(&declared_bytes.to_le_bytes());
            let mut file = open(bytes).unwrap();
            assert_eq!(drain(&mut file).unwrap(), [0.5; 4000]);
            assert!(file.damage().next().unwrap().contains("more samples follow"));
        }
    }

    #[test]
    fn audio_that_is_not_read_gets_a_warning_and_metadata_does_not() {
        let pcm = wav(1, 8, &[0; 3000]);
        let mut mu_law = pcm.clone();
        (mu_law[4], mu_law[16], mu_law[20]) = (mu_law[4] + 2, 18, 7);
        mu_law.splice(36..36, [0, 0]);
        let list_chunk = b"LIST\x05\0\0\0INFOx\0";
        for (first, trailer, has_warning) in [
            (&pcm, [list_chunk, &b"TAGtitle"[..]].concat(), false),
            (&pcm, [list_chunk, &pcm[..]].concat(), true),
            (&mu_law, list_chunk.to_vec(), false),
            (&mu_law, vec![0xFF; 3000], true),
        ] {
            let mut file = open([&first[..], &trailer].concat()).unwrap();
            assert_eq!(drain(&mut file).unwrap().len(), 3000);
            assert_eq!(file.damage().any(|message| message.contains("not analyzed")), has_warning);
        }
    }

    #[test]
    fn a_container_with_an_embedded_stream_is_refused_with_the_ffmpeg_command() {
        let mp3 = include_bytes!("../../tests/cli/sounds/bangs.mp3");
        let flac = include_bytes!("../../tests/cli/sounds/bangs.flac");
        let interleaved: Vec<u8> = mp3.chunks(500).flat_map(|packet| [b"packet", packet].concat()).collect();
        for header in [&b"\0\0\0\x14ftypisom"[..], b"\x1A\x45\xDF\xA3", b"RIFF\0\0\0\0AVI ", b"unknown"] {
            for stream in [&flac[..], &interleaved] {
                let error = read_all([header, stream].concat()).unwrap_err();
                assert!(format!("{error:#}").contains("ffmpeg"), "{error:#}");
            }
        }
    }

    #[test]
    fn a_cut_is_reported_for_a_stream_with_no_declared_length() {
        let mut mp3 = include_bytes!("../../tests/cli/sounds/bangs.mp3").to_vec();
        let length_tag = mp3.windows(4).position(|id| id == b"Info" || id == b"Xing").unwrap();
        mp3[length_tag..][..4].fill(0);
        let mut flac = include_bytes!("../../tests/cli/sounds/bangs.flac").to_vec();
        // The sample count of STREAMINFO.
        flac[22..26].fill(0);
        for bytes in [mp3, flac] {
            for missing_bytes in [0, 3] {
                let mut file = open(bytes[..bytes.len() - missing_bytes].to_vec()).unwrap();
                drain(&mut file).unwrap();
                assert_eq!(file.damage().any(|message| message.contains("cut short")), missing_bytes > 0);
            }
        }
    }

    #[test]
    fn an_mp3_that_starts_inside_a_frame_is_read_with_a_warning() {
        let mut file = open(include_bytes!("../../tests/cli/sounds/bangs.mp3")[400..].to_vec()).unwrap();
        assert!(drain(&mut file).unwrap().len() > 2 * 22_050);
        assert!(file.damage().any(|message| message.contains("starts with")));
    }

    #[test]
    fn samples_in_padded_words_are_refused_and_not_misread() {
        let mut bytes = wav(1, 16, &[0; 4]);
        (bytes[32], bytes[34]) = (4, 24);
        assert!(format!("{:#}", read_all(bytes).unwrap_err()).contains("padded"));
    }

    #[test]
    fn floats_that_are_no_sound_are_silenced_and_counted() {
        let mut bytes = wav(1, 16, &[0; 8])[..44].to_vec();
        (bytes[20], bytes[32], bytes[34]) = (3, 4, 32);
        bytes.extend([1.5, f32::NAN, f32::NEG_INFINITY, 20_000.0].map(f32::to_le_bytes).as_flattened());
        let mut file = open(bytes).unwrap();
        assert_eq!(file.peek().unwrap(), [1.5, 0.0, 0.0, 0.0]);
        assert!(file.damage().next().unwrap().starts_with("test has 3 samples"));
    }

    #[test]
    fn a_piped_mu_law_wav_is_not_taken_for_one_cut_short() {
        let mut bytes = wav(1, 8, &[0; 3000]);
        bytes[4..8].fill(0xFF);
        bytes[40..44].fill(0xFF);
        (bytes[16], bytes[20]) = (18, 7);
        bytes.splice(36..36, [0, 0]);
        let mut file = open(bytes).unwrap();
        assert_eq!((drain(&mut file).unwrap().len(), file.damage().next()), (3000, None));
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(96))]

        #[test]
        fn a_damaged_compressed_file_gives_finite_samples_or_an_error(
            file in prop::sample::select(vec![
                &include_bytes!("../../tests/cli/sounds/bangs.flac")[..],
                include_bytes!("../../tests/cli/sounds/bangs.mp3"),
                include_bytes!("../../tests/cli/sounds/bangs.ogg"),
            ]),
            damage in prop::collection::vec((prop_oneof![0..100usize, 0..4000usize], any::<u8>()), 0..4),
        ) {
            let mut bytes = file[..4000].to_vec();
            for (at, byte) in damage {
                bytes[at] = byte;
            }
            prop_assert!(read_all(bytes).unwrap_or_default().iter().all(|sample| sample.is_finite()));
        }

        #[test]
        fn a_damaged_wav_gives_finite_samples_or_an_error(
            channels in 1..5u16,
            damage in prop::collection::vec((0..68usize, any::<u8>()), 0..4),
            length in 0..200usize,
        ) {
            let mut bytes = wav(channels, 32, &[-1; 24]);
            for (at, byte) in damage {
                bytes[at] = byte;
            }
            bytes.truncate(length);
            prop_assert!(read_all(bytes).unwrap_or_default().iter().all(|sample| sample.is_finite()));
        }
    }
}
