//! Writing frames as a WAV file.

use std::io::{Result, Seek, SeekFrom, Write};

use hound::{SampleFormat, WavSpec};
use padfeel_haptics::Frame;

/// A 16-bit stereo WAV that is being written from the start of `out`.
///
/// Only the header is hound's: its writer takes one sample at a time, and cannot be vectorised.
pub struct StereoWav<W> {
    out: W,
    header_bytes: u64,
}

impl<W: Write + Seek> StereoWav<W> {
    /// Writes the header of a file whose length is not known yet.
    pub fn start(out: W, sample_rate_hz: u32) -> Result<Self> {
        Self::start_with_chunk(out, sample_rate_hz, &[])
    }

    /// Like [`start`](Self::start), with the complete RIFF chunk `metadata` before the samples.
    pub fn start_with_chunk(mut out: W, sample_rate_hz: u32, metadata: &[u8]) -> Result<Self> {
        const DATA_HEADER_BYTES: usize = 8;
        let spec = WavSpec {
            channels: 2,
            sample_rate: sample_rate_hz,
            bits_per_sample: 16,
            sample_format: SampleFormat::Int,
        };
        let mut header = spec.into_header_for_infinite_file();
        let data_offset = header.len() - DATA_HEADER_BYTES;
        header.splice(data_offset..data_offset, metadata.iter().copied());
        out.write_all(&header)?;
        Ok(Self { out, header_bytes: header.len() as u64 })
    }

    /// Writes a file that holds `frames`.
    pub fn write_whole(out: W, sample_rate_hz: u32, frames: &[Frame]) -> Result<()> {
        let mut wav = Self::start(out, sample_rate_hz)?;
        wav.write(frames)?;
        wav.flush()
    }

    /// Appends `frames`, clipped at full scale.
    pub fn write(&mut self, frames: &[Frame]) -> Result<()> {
        let steps: Vec<_> =
            frames.as_flattened().iter().map(|&sample| nearest_step(sample).to_le_bytes()).collect();
        self.out.write_all(steps.as_flattened())
    }

    /// Brings the header up to date, so that the file is whole as it stands.
    pub fn flush(&mut self) -> Result<()> {
        let end = self.out.stream_position()?;
        // The whole file and its samples each follow their length.
        for start in [8, self.header_bytes] {
            self.out.seek(SeekFrom::Start(start - 4))?;
            self.out.write_all(&u32::try_from(end - start).unwrap_or(u32::MAX).to_le_bytes())?;
        }
        self.out.seek(SeekFrom::Start(end))?;
        self.out.flush()
    }
}

fn nearest_step(sample: f32) -> i16 {
    /// Adding this leaves the rounded number in a float's low bits. `round` would be a call for each sample.
    const ROUNDER: f32 = (3 << 22) as f32;
    let steps = if sample.is_nan() { 0.0 } else { (sample * 32_768.0).clamp(-32_768.0, 32_767.0) };
    (steps + ROUNDER).to_bits() as i16
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_file_is_what_hound_writes_after_each_flush() {
        let mut wav = StereoWav::start(Cursor::new(Vec::new()), 8000).unwrap();
        for frames in 1..3 {
            wav.write(&[[0.5, -0.25]]).and_then(|()| wav.flush()).unwrap();
            let spec = hound::WavReader::new(wav.out.get_ref().as_slice()).unwrap().spec();
            let mut expected = Cursor::new(Vec::new());
            let mut writer = hound::WavWriter::new(&mut expected, spec).unwrap();
            [16_384_i16, -8192]
                .repeat(frames)
                .into_iter()
                .for_each(|step| writer.write_sample(step).unwrap());
            writer.finalize().unwrap();
            assert_eq!((spec.sample_rate, wav.out.get_ref()), (8000, expected.get_ref()));
        }
    }

    proptest! {
        #[test]
        fn a_sample_is_rounded_and_clipped(sample in prop_oneof![-1.1..1.1f32, prop::num::f32::ANY]) {
            prop_assert_eq!(nearest_step(sample), (sample * 32_768.0).round_ties_even() as i16);
        }
    }
}
