/* Calls every method of the virtual gamepad, well and badly, and expects what Windows answers for a USB pad.
 * Built once for the A interfaces and once for the W ones. */
#include "input_client.h"

#define DEVICE(method, ...) IDirectInputDevice8_##method(pad, ##__VA_ARGS__)

static IDirectInput8 *input;
static IDirectInputDevice8 *pad;
static DIDEVICEINSTANCE listed;

static BOOL CALLBACK count_calls(const void *descriptor, int *count)
{
    return ++*count < 100 ? 42 : DIENUM_STOP;
}

static void creation(void)
{
    CHECK(list_devices(input, DI8DEVCLASS_ALL, DIEDFL_ALLDEVICES).count == 3);
    CHECK(list_devices(input, DI8DEVCLASS_GAMECTRL, DIEDFL_FORCEFEEDBACK).count == 0);
    CHECK(list_devices(input, DI8DEVTYPE_DRIVING, DIEDFL_ALLDEVICES).count == 0);
    CHECK_RESULT(IDirectInput8_EnumDevices(input, 0, NULL, NULL, 0), DIERR_INVALIDPARAM);
    CHECK_RESULT(IDirectInput8_EnumDevices(input, 0xdead, add_to_listing, NULL, 0), DIERR_INVALIDPARAM);
    listed = list_devices(input, DI8DEVTYPE_GAMEPAD, DIEDFL_ATTACHEDONLY).devices[0];
    CHECK(is_virtual(&listed) && listed.dwDevType == 0x10215 && listed.wUsagePage == 1 && listed.wUsage == 5);
    CHECK(!memcmp(listed.guidProduct.Data4 + 2, "PIDVID", 6));

    const GUID *names[] = {&listed.guidProduct, &GUID_Joystick, &listed.guidInstance};
    for (int i = 0; i < 3; i++) {
        DIDEVICEINSTANCE info = {sizeof info};
        OK(IDirectInput8_GetDeviceStatus(input, names[i]));
        CHECK_RESULT(IDirectInput8_CreateDevice(input, names[i], NULL, NULL), E_POINTER);
        OK(IDirectInput8_CreateDevice(input, names[i], &pad, NULL));
        OK(DEVICE(GetDeviceInfo, &info));
        CHECK(!memcmp(&info, &listed, sizeof info));
        CHECK(DEVICE(Release) == 0);
        CHECK_RESULT(DEVICE(Acquire), E_POINTER);
    }
    CHECK_RESULT(IDirectInput8_CreateDevice(input, &GUID_Key, &pad, NULL), DIERR_DEVICENOTREG);
    OK(IDirectInput8_CreateDevice(input, &listed.guidInstance, &pad, NULL));
    CHECK_RESULT(DEVICE(Initialize, GetModuleHandle(NULL), 0x700, &listed.guidInstance), DIERR_BETADIRECTINPUTVERSION);
    CHECK_RESULT(DEVICE(Initialize, GetModuleHandle(NULL), 0x800, &GUID_NULL), DIERR_DEVICENOTREG);
    OK(DEVICE(Initialize, GetModuleHandle(NULL), 0x800, &listed.guidProduct));
}

/* Both character sets lead to one IUnknown and one count of references. */
static void identity(void *object, REFIID ansi, REFIID wide)
{
    IUnknown *interfaces[2], *unknowns[2], *none = object;
    OK(IUnknown_QueryInterface((IUnknown *)object, ansi, (void **)&interfaces[0]));
    OK(IUnknown_QueryInterface((IUnknown *)object, wide, (void **)&interfaces[1]));
    for (int i = 0; i < 2; i++)
        OK(IUnknown_QueryInterface(interfaces[i], &IID_IUnknown, (void **)&unknowns[i]));
    CHECK(interfaces[sizeof(TCHAR) - 1] == object && unknowns[0] == unknowns[1]);
    CHECK_RESULT(IUnknown_QueryInterface(unknowns[0], &IID_IDirectSound, (void **)&none), E_NOINTERFACE);
    CHECK(IUnknown_Release(unknowns[0]) == 4 && IUnknown_Release(unknowns[1]) == 3);
    CHECK(IUnknown_Release(interfaces[0]) == 2 && IUnknown_Release(interfaces[1]) == 1);
}

static void descriptions(void)
{
    DIDEVCAPS capabilities = {0};
    CHECK_RESULT(DEVICE(GetCapabilities, NULL), E_POINTER);
    CHECK_RESULT(DEVICE(GetCapabilities, &capabilities), DIERR_INVALIDPARAM);
    capabilities = (DIDEVCAPS){sizeof(DIDEVCAPS_DX3), .dwFFSamplePeriod = 77};
    OK(DEVICE(GetCapabilities, &capabilities));
    DIDEVCAPS expected = {sizeof(DIDEVCAPS_DX3), DIDC_ATTACHED | DIDC_EMULATED, 0x10215, 6, 17, 1, 77};
    CHECK(!memcmp(&capabilities, &expected, sizeof expected));
    DIDEVICEINSTANCE info = {sizeof(DIDEVICEINSTANCE_DX3), .wUsage = 77};
    OK(DEVICE(GetDeviceInfo, &info));
    CHECK(is_virtual(&info) && info.wUsage == 77);

    DWORD filters[][2] = {{DIDFT_ALL, 24}, {DIDFT_AXIS, 6}, {DIDFT_RELAXIS, 0}, {DIDFT_BUTTON | DIDFT_POV, 18}, {DIDFT_FFACTUATOR, 0}};
    for (int i = 0; i < 5; i++) {
        DWORD count = 0;
        OK(DEVICE(EnumObjects, (void *)count_calls, &count, filters[i][0]));
        CHECK(count == filters[i][1]);
    }
    CHECK_RESULT(DEVICE(EnumObjects, (void *)count_calls, NULL, 0x20), DIERR_INVALIDPARAM);

    DIDEVICEOBJECTINSTANCE object = {sizeof object};
    CHECK_RESULT(DEVICE(GetObjectInfo, &object, 0, DIPH_DEVICE), DIERR_INVALIDPARAM);
    CHECK_RESULT(DEVICE(GetObjectInfo, &object, DIJOFS_X, DIPH_BYOFFSET), DIERR_NOTFOUND);
    OK(DEVICE(GetObjectInfo, &object, DIMAKEUSAGEDWORD(1, 0x34), DIPH_BYUSAGE));
    CHECK(IsEqualGUID(&object.guidType, &GUID_RyAxis) && object.dwFlags == DIDOI_ASPECTPOSITION && object.wUsage == 0x34);
    CHECK_RESULT(DEVICE(Acquire), DIERR_INVALIDPARAM);
    OK(DEVICE(SetDataFormat, &c_dfDIJoystick));
    OK(DEVICE(GetObjectInfo, &object, DIJOFS_BUTTON(1), DIPH_BYOFFSET));
    CHECK(object.dwType == (DIDFT_PSHBUTTON | DIDFT_MAKEINSTANCE(1)) && object.dwOfs == 0xc1);
    CHECK(IsEqualGUID(&object.guidType, &GUID_Button) && !_tcscmp(object.tszName, _T("B")));
}

#define HEADER(property, how, object) {sizeof property, sizeof(DIPROPHEADER), object, how}

static void properties(void)
{
    DIPROPSTRING text = {HEADER(text, DIPH_DEVICE, 0)};
    OK(DEVICE(GetProperty, DIPROP_PRODUCTNAME, &text.diph));
    CHECK(!wcscmp(text.wsz, L"padfeel Gamepad"));
    CHECK_RESULT(DEVICE(GetProperty, DIPROP_USERNAME, &text.diph), DI_NOEFFECT);
    CHECK_RESULT(DEVICE(GetProperty, DIPROP_VIDPID, &text.diph), DIERR_INVALIDPARAM);
    CHECK_RESULT(DEVICE(GetProperty, DIPROP_VIDPID, NULL), DIERR_INVALIDPARAM);
    CHECK_RESULT(DEVICE(GetProperty, &GUID_Key, &text.diph), DIERR_UNSUPPORTED);
    DIPROPGUIDANDPATH path = {HEADER(path, DIPH_DEVICE, 0)};
    OK(DEVICE(GetProperty, DIPROP_GUIDANDPATH, &path.diph));
    CHECK(wcsstr(path.wszPath, L"vid_") && !wcsstr(_wcslwr(path.wszPath), L"ig_"));

    DIPROPDWORD number = {HEADER(number, DIPH_DEVICE, 0)};
    OK(DEVICE(GetProperty, DIPROP_VIDPID, &number.diph));
    CHECK(number.dwData == listed.guidProduct.Data1);
    CHECK_RESULT(DEVICE(SetProperty, DIPROP_VIDPID, &number.diph), DIERR_READONLY);
    CHECK_RESULT(DEVICE(GetProperty, DIPROP_DEADZONE, &number.diph), DIERR_UNSUPPORTED);
    CHECK_RESULT(set_number(pad, DIPROP_AUTOCENTER, DIPH_DEVICE, 0, 0), DIERR_UNSUPPORTED);
    CHECK_RESULT(set_number(pad, DIPROP_BUFFERSIZE, DIPH_BYOFFSET, 0, 8), DIERR_UNSUPPORTED);
    OK(set_number(pad, DIPROP_BUFFERSIZE, DIPH_DEVICE, 0, 0xffffffff));
    OK(DEVICE(GetProperty, DIPROP_BUFFERSIZE, &number.diph));
    CHECK(number.dwData == 0xffffffff);

    DIPROPRANGE range = {HEADER(range, DIPH_BYOFFSET, DIJOFS_RZ)};
    OK(DEVICE(GetProperty, DIPROP_RANGE, &range.diph));
    CHECK(range.lMin == 0 && range.lMax == 65535);
    DIPROPPOINTER data = {HEADER(data, DIPH_BYOFFSET, DIJOFS_BUTTON(2)), (UINT_PTR)-5};
    OK(DEVICE(SetProperty, DIPROP_APPDATA, &data.diph));
}

static void cooperation(void)
{
    HWND window = CreateWindow(_T("static"), NULL, WS_POPUP, 0, 0, 9, 9, NULL, NULL, NULL, NULL);
    HWND child = CreateWindow(_T("static"), NULL, WS_CHILD, 0, 0, 9, 9, window, NULL, NULL, NULL);
    CHECK_RESULT(DEVICE(SetCooperativeLevel, window, DISCL_BACKGROUND), DIERR_INVALIDPARAM);
    CHECK_RESULT(DEVICE(SetCooperativeLevel, NULL, DISCL_BACKGROUND | DISCL_EXCLUSIVE), E_HANDLE);
    CHECK_RESULT(DEVICE(SetCooperativeLevel, child, BACKGROUND), E_HANDLE);
    CHECK_RESULT(DEVICE(SetCooperativeLevel, (HWND)0xbad0, BACKGROUND), E_HANDLE);
    OK(DEVICE(SetCooperativeLevel, window, DISCL_FOREGROUND | DISCL_EXCLUSIVE));
    CHECK_RESULT(DEVICE(Acquire), DIERR_OTHERAPPHASPRIO);
    OK(DEVICE(SetCooperativeLevel, NULL, BACKGROUND));
    CHECK_RESULT(DEVICE(SetEventNotification, (HANDLE)0xbad0), E_HANDLE);
    CHECK_RESULT(DEVICE(RunControlPanel, NULL, 1), DIERR_INVALIDPARAM);
}

static void reading(void)
{
    DIJOYSTATE state;
    DIDEVICEOBJECTDATA records[4];
    DWORD count = 4;
    HANDLE changed = CreateEvent(NULL, FALSE, FALSE, NULL);
    OK(DEVICE(SetEventNotification, changed));
    OK(set_number(pad, DIPROP_BUFFERSIZE, DIPH_DEVICE, 0, 3));
    CHECK_RESULT(DEVICE(Poll), DIERR_NOTACQUIRED);
    CHECK_RESULT(DEVICE(Unacquire), DI_NOEFFECT);
    OK(DEVICE(Acquire));
    CHECK_RESULT(DEVICE(Acquire), DI_NOEFFECT);
    CHECK_RESULT(DEVICE(Poll), getenv("PADFEEL_POLL_OK") ? DI_OK : DI_NOEFFECT);
    CHECK_RESULT(DEVICE(SetDataFormat, &c_dfDIJoystick2), DIERR_ACQUIRED);
    CHECK_RESULT(DEVICE(SetCooperativeLevel, NULL, BACKGROUND), DIERR_ACQUIRED);
    CHECK_RESULT(set_number(pad, DIPROP_AXISMODE, DIPH_DEVICE, 0, DIPROPAXISMODE_REL), DIERR_ACQUIRED);
    CHECK_RESULT(DEVICE(GetDeviceState, sizeof state + 4, &state), DIERR_INVALIDPARAM);
    OK(DEVICE(GetDeviceState, sizeof state, &state));
    DIJOYSTATE rest = {32767, 32767, 32767, 32767, 32767, 32767, {0, 0}, {-1, -1, -1, -1}};
    CHECK(!memcmp(&state, &rest, sizeof rest));

    hold("\"buttons\": [\"A\", \"B\", \"X\"]");
    CHECK(WaitForSingleObject(changed, 30000) == WAIT_OBJECT_0);
    CHECK_RESULT(DEVICE(GetDeviceData, sizeof *records - 1, records, &count, 0), DIERR_INVALIDPARAM);
    CHECK_RESULT(DEVICE(GetDeviceData, sizeof *records, records, &count, DIGDD_PEEK), DI_BUFFEROVERFLOW);
    CHECK(count == 2 && records[0].dwOfs == DIJOFS_BUTTON(1) && records[0].dwSequence == records[1].dwSequence);
    CHECK(records[0].uAppData == (UINT_PTR)-1 && records[1].uAppData == (UINT_PTR)-5);
    DIDEVICEOBJECTDATA_DX3 old[2];
    OK(DEVICE(GetDeviceData, sizeof *old, (void *)old, &count, DIGDD_PEEK));
    CHECK(old[1].dwOfs == DIJOFS_BUTTON(2) && old[1].dwData == 0x80 && GetTickCount() - old[1].dwTimeStamp < 30000);
    for (int left = 2; left >= 0; left -= 2) {
        count = INFINITE;
        OK(DEVICE(GetDeviceData, sizeof *records, NULL, &count, 0));
        CHECK(count == left);
    }
}

static void effects(void)
{
    DWORD count = 0;
    IDirectInputEffect *effect;
    DIEFFECTINFO info = {sizeof info};
    DIEFFESCAPE escape = {sizeof escape};
    DIDEVICEOBJECTDATA output = {0};
    CHECK_RESULT(DEVICE(CreateEffect, &GUID_Sine, NULL, NULL, NULL), E_POINTER);
    CHECK_RESULT(DEVICE(CreateEffect, &GUID_Sine, NULL, &effect, NULL), E_NOTIMPL);
    OK(DEVICE(EnumEffects, (void *)count_calls, &count, DIEFT_ALL));
    OK(DEVICE(EnumCreatedEffectObjects, (void *)count_calls, &count, 0));
    CHECK(count == 0);
    CHECK_RESULT(DEVICE(GetEffectInfo, &info, &GUID_Sine), DIERR_DEVICENOTREG);
    CHECK_RESULT(DEVICE(GetForceFeedbackState, &count), DIERR_UNSUPPORTED);
    CHECK_RESULT(DEVICE(SendForceFeedbackCommand, DISFFC_RESET), DIERR_UNSUPPORTED);
    CHECK_RESULT(DEVICE(SendForceFeedbackCommand, 0xdead), DIERR_INVALIDPARAM);
    CHECK_RESULT(DEVICE(Escape, &escape), DIERR_UNSUPPORTED);
    CHECK_RESULT(DEVICE(SendDeviceData, sizeof output, &output, &count, 0), DIERR_INVALIDPARAM);
    CHECK_RESULT(DEVICE(EnumEffectsInFile, _T("none.ffe"), (void *)count_calls, &count, 0), DIERR_UNSUPPORTED);
    CHECK_RESULT(DEVICE(WriteEffectToFile, _T("none.ffe"), 0, NULL, 0), DIERR_UNSUPPORTED);
    CHECK_RESULT(DEVICE(GetImageInfo, NULL), DIERR_UNSUPPORTED);
    CHECK_RESULT(DEVICE(BuildActionMap, NULL, NULL, 0), DIERR_INVALIDPARAM);
    CHECK_RESULT(DEVICE(SetActionMap, NULL, NULL, 0), DIERR_INVALIDPARAM);
}

/* A game that leaks devices fills the table. It is then refused more pads, but never its keyboard. */
static void full_table(void)
{
    IDirectInputDevice8 *leaked, *last = NULL;
    int count = 0;
    for (; IDirectInput8_CreateDevice(input, &listed.guidInstance, &leaked, NULL) == DI_OK; count++)
        last = leaked;
    CHECK(count == 61);
    CHECK_RESULT(IDirectInput8_CreateDevice(input, &listed.guidInstance, &leaked, NULL), DIERR_OUTOFMEMORY);
    OK(IDirectInputDevice8_Acquire(open_device(input, &GUID_SysKeyboard, &c_dfDIKeyboard, NULL, BACKGROUND, 0)));
    IDirectInputDevice8_Release(last);
    OK(IDirectInput8_CreateDevice(input, &listed.guidInstance, &leaked, NULL));
}

static void through_com(void)
{
    IUnknown *unknown;
    IDirectInput8 *made;
    CoInitialize(NULL);
    OK(CoCreateInstance(&CLSID_DirectInput8, NULL, CLSCTX_INPROC_SERVER, &IID_IUnknown, (void **)&unknown));
    OK(IUnknown_QueryInterface(unknown, &IID_IDirectInput8, (void **)&made));
    CHECK_RESULT(IDirectInput8_CreateDevice(made, &GUID_Joystick, &pad, NULL), DIERR_NOTINITIALIZED);
    OK(IDirectInput8_Initialize(made, GetModuleHandle(NULL), DIRECTINPUT_VERSION));
    CHECK(list_devices(made, DI8DEVCLASS_GAMECTRL, DIEDFL_ATTACHEDONLY).count == 1);
    CHECK(IUnknown_Release(unknown) == 1 && IDirectInput8_Release(made) == 0);
}

int main(void)
{
    through_com();
    input = create_input();
    identity(input, &IID_IDirectInput8A, &IID_IDirectInput8W);
    OK(IDirectInput8_CreateDevice(input, &GUID_SysMouse, &pad, NULL));
    identity(pad, &IID_IDirectInputDevice8A, &IID_IDirectInputDevice8W);
    CHECK(DEVICE(Release) == 0);
    creation();
    identity(pad, &IID_IDirectInputDevice8A, &IID_IDirectInputDevice8W);
    descriptions();
    properties();
    cooperation();
    reading();
    effects();
    full_table();
    return 0;
}
