//! FLAC, Ogg Vorbis, MP3 and compressed WAV, through Symphonia.

use std::io::{ErrorKind, Read};

use anyhow::{Context, Result, anyhow, ensure};
use symphonia::core::audio::{AudioSpec, Channels};
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::well_known::{FORMAT_ID_FLAC, FORMAT_ID_MP3, FORMAT_ID_WAVE};
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::{MediaSourceStream, ReadOnlySource, SeekBuffered};

use super::{Decoder, Format, KNOWN_FORMATS, Source, trailer};

/// Longer gaps in the timestamps are damage too, and are not filled.
const MAX_GAP_S: u64 = 10;
/// More than any encoder adds at the end.
const MAX_PADDING_FRAMES: u64 = 4096;

pub struct Compressed {
    /// `None` after the end.
    reader: Option<Box<dyn FormatReader>>,
    track: Track,
    format: Format,
    damaged: bool,
    cut_short: bool,
    warnings: Vec<String>,
    last_packet: Box<[u8]>,
}

struct Track {
    id: u32,
    decoder: Box<dyn AudioDecoder>,
    format: Format,
    declared_frames: Option<u64>,
    decoded_frames: u64,
    /// Where the next packet starts, if none is lost.
    next_frame: Option<i64>,
}

impl Compressed {
    /// `stream_offset` is the number of bytes before the first frame that are not metadata.
    pub fn open(source: Source, stream_offset: usize) -> Result<Self> {
        let stream = MediaSourceStream::new(Box::new(ReadOnlySource::new(source)), Default::default());
        let reader = symphonia::default::get_probe()
            .probe(&Hint::new(), stream, Default::default(), Default::default())
            .map_err(|error| match error {
                Error::IoError(error) if error.kind() != ErrorKind::UnexpectedEof => error.into(),
                Error::IoError(_) => anyhow!("it ends before any sound begins"),
                Error::Unsupported(_) => anyhow!("its format or codec is unknown. {KNOWN_FORMATS}"),
                error => anyhow!("its header is damaged or unsupported ({error}). {KNOWN_FORMATS}"),
            })?;
        let track = Track::open(reader.as_ref())?;
        let mut warnings = Vec::new();
        if stream_offset > 0 {
            warnings.push(format!("starts with {stream_offset} bytes of a partial frame, which are skipped"));
        }
        let is_audio = |track: &&symphonia::core::formats::Track| {
            track.codec_params.as_ref().is_some_and(|codec| codec.is_audio())
        };
        if let track_count @ 2.. = reader.tracks().iter().filter(is_audio).count() {
            warnings.push(format!("has {track_count} audio tracks, and only the default one is analyzed"));
        }
        Ok(Self {
            reader: Some(reader),
            format: track.format,
            track,
            damaged: false,
            cut_short: false,
            warnings,
            last_packet: Box::default(),
        })
    }

    /// Closes the reader, and checks what follows its last packet.
    fn finish_stream(&mut self) -> Result<()> {
        let Some(reader) = self.reader.take() else { return Ok(()) };
        let format_id = reader.format_info().format;
        let mut stream = reader.into_inner();
        if format_id == FORMAT_ID_WAVE {
            // The reader stops at the length in the header, which may be stale.
            self.warnings.extend(trailer::check_trailer(stream)?);
        } else if [FORMAT_ID_FLAC, FORMAT_ID_MP3].contains(&format_id) && self.track.declared_frames.is_none()
        {
            // With no length in the header, only a partial frame at the end shows a cut.
            let mut tail = Vec::new();
            stream.seek_buffered_rev(stream.read_buffer_len());
            stream.read_to_end(&mut tail)?;
            if let Some(offset) = memchr::memmem::rfind(&tail, &self.last_packet) {
                let rest = &tail[offset + self.last_packet.len()..];
                self.cut_short = !trailer::is_tag(rest) && rest.iter().any(|&byte| byte != 0);
            }
        }
        Ok(())
    }

    pub fn format(&self) -> Format {
        self.format
    }
}

impl Track {
    fn open(reader: &dyn FormatReader) -> Result<Self> {
        let unknown_codec = || format!("its codec is unknown. {KNOWN_FORMATS}");
        let track = reader.default_track(TrackType::Audio).with_context(unknown_codec)?;
        let codec =
            track.codec_params.as_ref().and_then(|codec| codec.audio()).with_context(unknown_codec)?;
        let decoder = match symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default()) {
            Err(Error::Unsupported(_)) => return Err(anyhow!(unknown_codec())),
            decoder => decoder?,
        };
        let (rate_hz, channels) = codec
            .sample_rate
            .zip(codec.channels.clone())
            .context("it does not give its rate and channels")?;
        let format = format_of(&AudioSpec::new(rate_hz, channels));
        Ok(Self {
            id: track.id,
            decoder,
            format,
            declared_frames: track.num_frames,
            decoded_frames: 0,
            next_frame: None,
        })
    }
}

fn format_of(spec: &AudioSpec) -> Format {
    // Symphonia's first positions have the same bits as a WAV channel mask.
    let speakers =
        if let Channels::Positioned(positions) = spec.channels() { positions.bits() as u32 } else { 0 };
    Format { sample_rate_hz: spec.rate(), channels: spec.channels().count(), speakers }
}

impl Decoder for Compressed {
    fn decode(&mut self, samples: &mut Vec<f32>) -> Result<()> {
        samples.clear();
        while samples.is_empty()
            && let Some(reader) = &mut self.reader
        {
            let mut packet = match reader.next_packet() {
                Ok(Some(packet)) if packet.track_id == self.track.id => packet,
                Ok(Some(_)) => continue,
                Ok(None) => return self.finish_stream(),
                // One Ogg stream follows another.
                Err(Error::ResetRequired) => {
                    self.track = Track::open(reader.as_ref())?;
                    ensure!(self.track.format == self.format, "its rate or channels change part-way");
                    continue;
                }
                Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => {
                    // A piped WAV has no other way to end.
                    let is_wav = reader.format_info().format == FORMAT_ID_WAVE;
                    self.cut_short = self.track.declared_frames.is_none() && !is_wav;
                    break;
                }
                Err(error) => return Err(error.into()),
            };
            let track = &mut self.track;
            // Where MP3 files were joined, all after the first would be trimmed as its padding.
            if packet.trim_end.get() > MAX_PADDING_FRAMES {
                packet.trim_end = Default::default();
            }
            let sound = match track.decoder.decode(&packet) {
                Ok(sound) => sound,
                Err(Error::DecodeError(_) | Error::IoError(_)) => {
                    self.damaged = true;
                    continue;
                }
                Err(error) => return Err(error.into()),
            };
            sound.copy_to_vec_interleaved(samples);
            self.last_packet = std::mem::take(&mut packet.data);

            // Silence stands in for lost packets, so that later sounds keep their times.
            let start = packet.pts.get();
            let lost =
                track.next_frame.and_then(|next| u64::try_from(start.saturating_sub(next)).ok()).unwrap_or(0);
            track.next_frame = Some(start.saturating_add_unsigned(packet.block_dur().get()));
            track.decoded_frames += lost + sound.frames() as u64;
            if lost > 0 {
                self.damaged = true;
                let frames = lost.min(MAX_GAP_S * u64::from(self.format.sample_rate_hz)) as usize;
                samples.splice(..0, std::iter::repeat_n(0.0, frames * self.format.channels));
            }
        }
        Ok(())
    }

    fn damage(&self) -> Vec<String> {
        let Track { declared_frames, decoded_frames, .. } = self.track;
        let damage = if self.cut_short || declared_frames.is_some_and(|declared| decoded_frames < declared) {
            Some("is cut short, or has lost a part")
        } else {
            self.damaged.then_some("is damaged, so pulses near the damage may be missing or early")
        };
        self.warnings.iter().cloned().chain(damage.map(str::to_owned)).collect()
    }
}
