//! The pad's sound card on Windows, through WASAPI.

use std::path::Path;
use std::time::Duration;
use std::{slice, thread};

use windows::Win32::Devices::DeviceAndDriverInstallation::{
    CM_Get_DevNode_PropertyW, CM_LOCATE_DEVNODE_NORMAL, CM_Locate_DevNodeW, CR_SUCCESS,
};
use windows::Win32::Devices::Properties::{DEVPKEY_Device_ContainerId, DEVPKEY_Device_FriendlyName};
use windows::Win32::Foundation::{DEVPROPKEY, PROPERTYKEY};
use windows::Win32::Media::Audio::Endpoints::IAudioEndpointVolume;
use windows::Win32::Media::Audio::{
    AUDCLNT_SHAREMODE_SHARED, AUDCLNT_STREAMFLAGS_AUTOCONVERTPCM, DEVICE_STATE_ACTIVE, IAudioClient,
    IAudioRenderClient, IMMDevice, IMMDeviceEnumerator, MMDeviceEnumerator, WAVEFORMATEX,
    WAVEFORMATEXTENSIBLE, WAVEFORMATEXTENSIBLE_0, eRender,
};
use windows::Win32::System::Com::{
    CLSCTX_ALL, COINIT_MULTITHREADED, CoCreateInstance, CoInitializeEx, CoTaskMemFree, STGM_READ,
};
use windows::Win32::System::Variant::{VT_CLSID, VT_LPWSTR};
use windows::core::{Error, GUID, HSTRING};

use super::{CHANNELS, Feed, OutOfReach, Output, SAMPLE_RATE_HZ, fill, has_dualsense_name};

pub const NO_CARD_FIX: &str = "run mmsys.cpl, and on its Playback tab enable the pad's speakers";

/// Shared mode takes sound every 10 ms. Half as much again covers a late wake-up.
const QUEUED_FRAMES: u32 = SAMPLE_RATE_HZ * 15 / 1000;
const REFILL_PERIOD: Duration = Duration::from_millis(3);
const BUFFER_100_NS: i64 = 300_000;

const FORMAT_EXTENSIBLE: u16 = 0xFFFE;
const SUBTYPE_FLOAT: GUID = GUID::from_u128(0x00000003_0000_0010_8000_00aa00389b71);
const SPEAKERS_QUAD: u32 = 0x33;

impl From<Error> for OutOfReach {
    fn from(error: Error) -> Self {
        let fix = "close any program that holds the pad's speakers in exclusive mode, and replug the pad";
        Self::new(format!("Windows refused the pad's sound card: {error}"), fix)
    }
}

pub struct Device {
    client: IAudioClient,
    /// Which speakers Windows takes the channels for. A stream that names the same ones is not remixed.
    channel_mask: u32,
    volume: Option<IAudioEndpointVolume>,
}

pub fn outputs() -> Result<Vec<Output<Device>>, OutOfReach> {
    // SAFETY: plain COM calls, on a thread of ours that never joins another apartment.
    unsafe {
        CoInitializeEx(None, COINIT_MULTITHREADED).ok()?;
        let enumerator: IMMDeviceEnumerator = CoCreateInstance(&MMDeviceEnumerator, None, CLSCTX_ALL)?;
        let devices = enumerator.EnumAudioEndpoints(eRender, DEVICE_STATE_ACTIVE)?;
        Ok((0..devices.GetCount()?).filter_map(|index| describe(&devices.Item(index).ok()?).ok()).collect())
    }
}

fn describe(device: &IMMDevice) -> Result<Output<Device>, Error> {
    // SAFETY: plain COM calls. Each value is read as the type that it says it has. The mix format is as long as its tag says, and is ours to free.
    unsafe {
        let properties = device.OpenPropertyStore(STGM_READ)?;
        let property = |DEVPROPKEY { fmtid, pid }| properties.GetValue(&PROPERTYKEY { fmtid, pid });
        // The bindings' own conversions call functions that Wine lacks, which ends the game.
        let (name, container) =
            (property(DEVPKEY_Device_FriendlyName)?, property(DEVPKEY_Device_ContainerId)?);
        let name = (name.vt() == VT_LPWSTR)
            .then(|| name.Anonymous.Anonymous.Anonymous.pwszVal.display().to_string());
        let place = (container.vt() == VT_CLSID)
            .then(|| format!("{:?}", *container.Anonymous.Anonymous.Anonymous.puuid));
        let name = name.unwrap_or_default();

        let client: IAudioClient = device.Activate(CLSCTX_ALL, None)?;
        let format = client.GetMixFormat()?;
        let channels = usize::from((*format).nChannels);
        let channel_mask = match (*format).wFormatTag {
            FORMAT_EXTENSIBLE => (*format.cast::<WAVEFORMATEXTENSIBLE>()).dwChannelMask,
            _ => SPEAKERS_QUAD,
        };
        CoTaskMemFree(Some(format.cast()));

        let is_dualsense = has_dualsense_name(&name);
        let volume = device.Activate(CLSCTX_ALL, None).ok();
        Ok(Output { name, is_dualsense, place, channels, device: Device { client, channel_mask, volume } })
    }
}

/// The container id, which all the parts of one USB device share.
pub fn place_of_pad(hid_path: &Path) -> Option<String> {
    // An interface path is `\\?\`, the device's id with `#` for `\`, and `#{class}`.
    let (device_id, _class) = hid_path.to_str()?.strip_prefix(r"\\?\")?.rsplit_once('#')?;
    let device_id = HSTRING::from(device_id.replace('#', r"\"));
    let (mut node, mut kind, mut container, mut size) = (0, Default::default(), GUID::zeroed(), 16);
    // SAFETY: each pointer is to a local, and `size` is that of `container`.
    let found = unsafe {
        let buffer = Some((&raw mut container).cast());
        CM_Locate_DevNodeW(&mut node, &device_id, CM_LOCATE_DEVNODE_NORMAL) == CR_SUCCESS
            && CM_Get_DevNode_PropertyW(node, &DEVPKEY_Device_ContainerId, &mut kind, buffer, &mut size, 0)
                == CR_SUCCESS
    };
    found.then(|| format!("{container:?}"))
}

pub fn four_channel_fix(output: &Output<Device>) -> String {
    format!("run mmsys.cpl, select {}, press Configure and choose Quadraphonic", output.name)
}

pub fn format_volume_fix(output_name: &str) -> String {
    format!("run mmsys.cpl, open {output_name}, and on its Levels tab unmute it and set it to 100%")
}

/// The endpoint's volume, or 0 if it is muted. It is 100 where that cannot be read, as under Wine.
pub fn get_volume_percent(device: &Device) -> u32 {
    let Some(volume) = &device.volume else { return 100 };
    // SAFETY: plain COM calls.
    let (is_muted, level) = unsafe { (volume.GetMute(), volume.GetMasterVolumeLevelScalar()) };
    if is_muted.is_ok_and(bool::from) { 0 } else { (100.0 * level.unwrap_or(1.0)).round() as u32 }
}

pub struct Stream {
    device: Device,
    render: IAudioRenderClient,
}

impl Stream {
    pub fn open(Output { device, .. }: Output<Device>) -> Result<Self, OutOfReach> {
        const FRAME_BYTES: u16 = (CHANNELS * size_of::<f32>()) as u16;
        let format = WAVEFORMATEXTENSIBLE {
            Format: WAVEFORMATEX {
                wFormatTag: FORMAT_EXTENSIBLE,
                nChannels: CHANNELS as u16,
                nSamplesPerSec: SAMPLE_RATE_HZ,
                nAvgBytesPerSec: SAMPLE_RATE_HZ * u32::from(FRAME_BYTES),
                nBlockAlign: FRAME_BYTES,
                wBitsPerSample: 32,
                cbSize: (size_of::<WAVEFORMATEXTENSIBLE>() - size_of::<WAVEFORMATEX>()) as u16,
            },
            Samples: WAVEFORMATEXTENSIBLE_0 { wValidBitsPerSample: 32 },
            dwChannelMask: device.channel_mask,
            SubFormat: SUBTYPE_FLOAT,
        };
        let (client, flags) = (&device.client, AUDCLNT_STREAMFLAGS_AUTOCONVERTPCM);
        // SAFETY: plain COM calls, with a format that is as long as its `cbSize` says.
        unsafe {
            let format = (&raw const format).cast();
            client.Initialize(AUDCLNT_SHAREMODE_SHARED, flags, BUFFER_100_NS, 0, format, None)?;
            let render = client.GetService()?;
            client.Start()?;
            Ok(Self { device, render })
        }
    }

    pub fn query_volume_percent(&mut self) -> Result<u32, OutOfReach> {
        Ok(get_volume_percent(&self.device))
    }

    pub fn serve(&mut self, feed: &mut Feed) -> Result<(), OutOfReach> {
        thread::sleep(REFILL_PERIOD);
        feed.wait(Duration::ZERO);
        // SAFETY: the buffer holds `frames` frames of the stream's format, and is ours until it is released.
        unsafe {
            let frames = QUEUED_FRAMES.saturating_sub(self.device.client.GetCurrentPadding()?);
            if frames > 0 {
                let buffer = self.render.GetBuffer(frames)?;
                fill(feed, slice::from_raw_parts_mut(buffer.cast(), frames as usize * CHANNELS));
                self.render.ReleaseBuffer(frames, 0)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use padfeel_haptics::lifecycle::Driver;
    use padfeel_haptics::{HapticCommand, Pulse};

    use super::*;
    use crate::pad::dualsense::coils::Coils;

    /// Any call that Wine lacks would end the process here, as it would a game.
    #[test]
    #[ignore = "needs Wine and a four-channel output: cargo xtask test windows"]
    fn a_four_channel_output_plays_a_blast_to_its_end() {
        let quad = outputs().unwrap().into_iter().find(|output| output.channels == CHANNELS).unwrap();
        let pad = Path::new(r"\\?\HID#VID_054C&PID_0CE6#0#{4d1e55b2-f16f-11cf-88cb-001111000030}");
        let mut outlet = super::super::open(pad, Some(&quad.name)).unwrap();
        assert_eq!(outlet.query_route().unwrap().fix, None);
        let volume = quad.device.volume.as_ref().unwrap();
        // SAFETY: a plain COM call, with no event context.
        let set_mute = |is_muted| unsafe { volume.SetMute(is_muted, std::ptr::null()) }.unwrap();
        set_mute(true);
        let muted_percent = get_volume_percent(&quad.device);
        set_mute(false);
        assert_eq!((muted_percent, get_volume_percent(&quad.device)), (0, 100));

        let (mut coils, mut feed) = Coils::with_feed(String::new());
        feed.begin(outlet.sample_rate_hz());
        let pulse = Pulse { body_s: 0.3, ..Pulse::TEST };
        let blast = HapticCommand::Pulse { pulse, hold_s: 0.0, triggers: [0.0; 2] };
        let mut begins = |_| {
            coils.play(&mut (), &blast).unwrap();
            outlet.serve(&mut feed).unwrap();
            !feed.is_silent()
        };
        assert!((0..100).any(&mut begins));
        assert!(
            (0..10_000).any(|_| outlet.serve(&mut feed).is_ok() && feed.is_silent()),
            "the output took it all"
        );

        let refusal = OutOfReach::from(Error::from_hresult(windows::Win32::Foundation::E_FAIL));
        assert!(refusal.why.contains("0x80004005"), "{refusal:?}");
    }
}
