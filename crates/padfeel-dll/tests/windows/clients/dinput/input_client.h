/* What the DirectInput clients share: a pad to play with, and setting devices up. */
#pragma once
#include "window.h"

static const char *volatile pad_controls = "";

/* Writes the controls to the JSON pad at each change, and often enough that their lease never ends. */
static DWORD WINAPI renew_pad(void *path)
{
    const char *written = NULL;
    for (unsigned sequence = 1;; sequence++) {
        for (int waits = 0; waits < 50 && written == pad_controls; waits++)
            Sleep(2);
        written = pad_controls;
        ULONGLONG now;
        GetSystemTimeAsFileTime((FILETIME *)&now);
        FILE *file = fopen("next-pad.json", "w");
        fprintf(file, "{%s%s\"sequence\": %u, \"issued_at_ms\": %.0f, \"timeout_ms\": 2000}", written,
                *written ? ", " : "", sequence, (double)(now / 10000 - 11644473600000));
        fclose(file);
        while (!MoveFileExA("next-pad.json", path, MOVEFILE_REPLACE_EXISTING))
            Sleep(1);
    }
    return 0;
}

/* Holds these members of the JSON pad, and nothing else, until the next call. */
static inline void hold(const char *controls)
{
    static HANDLE thread;
    pad_controls = controls;
    if (!thread)
        thread = CreateThread(NULL, 0, renew_pad, getenv("PADFEEL_PROBE_INPUT_FILE"), 0, NULL);
}

#define BACKGROUND (DISCL_BACKGROUND | DISCL_NONEXCLUSIVE)
#define BUTTON(name) "\"buttons\": [\"" #name "\"]"

static inline void real_key(BYTE scan_code, BOOL down)
{
    keybd_event(0, scan_code, KEYEVENTF_SCANCODE | (down ? 0 : KEYEVENTF_KEYUP), 0);
}

static inline IDirectInput8 *create_input(void)
{
    IDirectInput8 *input;
    OK(DirectInput8Create(GetModuleHandle(NULL), DIRECTINPUT_VERSION, &IID_IDirectInput8, (void **)&input, NULL));
    return input;
}

static inline HRESULT set_number(IDirectInputDevice8 *device, REFGUID property, DWORD how, DWORD object, DWORD value)
{
    DIPROPDWORD number = {{sizeof number, sizeof number.diph, object, how}, value};
    return IDirectInputDevice8_SetProperty(device, property, &number.diph);
}

static inline HRESULT set_range(IDirectInputDevice8 *device, DWORD how, DWORD object, LONG min, LONG max)
{
    DIPROPRANGE range = {{sizeof range, sizeof range.diph, object, how}, min, max};
    return IDirectInputDevice8_SetProperty(device, DIPROP_RANGE, &range.diph);
}

/* A device that is ready to be acquired. */
static inline IDirectInputDevice8 *open_device(IDirectInput8 *input, REFGUID guid, const DIDATAFORMAT *format,
                                               HWND window, DWORD level, DWORD buffer_size)
{
    IDirectInputDevice8 *device;
    OK(IDirectInput8_CreateDevice(input, guid, &device, NULL));
    OK(IDirectInputDevice8_SetDataFormat(device, format));
    OK(IDirectInputDevice8_SetCooperativeLevel(device, window, level));
    OK(set_number(device, DIPROP_BUFFERSIZE, DIPH_DEVICE, 0, buffer_size));
    return device;
}

struct listing {
    int count;
    DIDEVICEINSTANCE devices[8];
};

static BOOL CALLBACK add_to_listing(const DIDEVICEINSTANCE *device, void *context)
{
    struct listing *listing = context;
    CHECK(device->dwSize == sizeof *device && listing->count < 8);
    listing->devices[listing->count++] = *device;
    return DIENUM_CONTINUE;
}

static inline struct listing list_devices(IDirectInput8 *input, DWORD type, DWORD flags)
{
    struct listing listing = {0};
    OK(IDirectInput8_EnumDevices(input, type, add_to_listing, &listing, flags));
    return listing;
}

static inline BOOL is_virtual(const DIDEVICEINSTANCE *device)
{
    return !_tcscmp(device->tszProductName, _T("padfeel Gamepad"));
}
