#include "forward.h"

#include <dsound.h>

const WCHAR system_name[] = L"dsound.dll";

HRESULT WINAPI DirectSoundCreate(LPCGUID device, IDirectSound **sound, IUnknown *outer)
{
    FORWARD_CREATION(DirectSoundCreate, &IID_IDirectSound, sound, outer, device, sound, outer);
}

HRESULT WINAPI DirectSoundCreate8(LPCGUID device, IDirectSound8 **sound, IUnknown *outer)
{
    FORWARD_CREATION(DirectSoundCreate8, &IID_IDirectSound8, sound, outer, device, sound, outer);
}

HRESULT WINAPI DirectSoundFullDuplexCreate(LPCGUID capture_device, LPCGUID device, LPCDSCBUFFERDESC capture_desc,
                                           LPCDSBUFFERDESC desc, HWND window, DWORD level,
                                           IDirectSoundFullDuplex **duplex, IDirectSoundCaptureBuffer8 **capture,
                                           IDirectSoundBuffer8 **buffer, IUnknown *outer)
{
    FORWARD_CREATION(DirectSoundFullDuplexCreate, &IID_IDirectSoundFullDuplex, duplex, outer, capture_device,
                     device, capture_desc, desc, window, level, duplex, capture, buffer, outer);
}

HRESULT WINAPI DirectSoundEnumerateA(LPDSENUMCALLBACKA callback, void *context)
{
    FORWARD(DirectSoundEnumerateA, callback, context);
}

HRESULT WINAPI DirectSoundEnumerateW(LPDSENUMCALLBACKW callback, void *context)
{
    FORWARD(DirectSoundEnumerateW, callback, context);
}

HRESULT WINAPI DirectSoundCaptureCreate(LPCGUID device, IDirectSoundCapture **capture, IUnknown *outer)
{
    FORWARD(DirectSoundCaptureCreate, device, capture, outer);
}

HRESULT WINAPI DirectSoundCaptureCreate8(LPCGUID device, IDirectSoundCapture8 **capture, IUnknown *outer)
{
    FORWARD(DirectSoundCaptureCreate8, device, capture, outer);
}

HRESULT WINAPI DirectSoundCaptureEnumerateA(LPDSENUMCALLBACKA callback, void *context)
{
    FORWARD(DirectSoundCaptureEnumerateA, callback, context);
}

HRESULT WINAPI DirectSoundCaptureEnumerateW(LPDSENUMCALLBACKW callback, void *context)
{
    FORWARD(DirectSoundCaptureEnumerateW, callback, context);
}

HRESULT WINAPI GetDeviceID(LPCGUID alias, GUID *device)
{
    FORWARD(GetDeviceID, alias, device);
}
