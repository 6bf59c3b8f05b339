/* Calls DirectInput as Halo PC does, and plays the scene that the argument names. */
#include "input_client.h"

struct pad_state {
    LONG axes[32];
    DWORD hats[16];
    BYTE buttons[32];
};

static IDirectInputDevice8 *keyboard, *mouse, *pad;
static HWND window;

/* What the game knows. */
static BYTE keys[256];
static int key_records, posted[256][2];
static DIMOUSESTATE2 pointer;
static LONG turned;
static struct pad_state controller;
static HRESULT pad_result;

static LRESULT CALLBACK on_message(HWND target, UINT message, WPARAM key, LPARAM details)
{
    if (message != WM_KEYDOWN && message != WM_KEYUP)
        return DefWindowProc(target, message, key, details);
    posted[key & 0xff][message == WM_KEYUP] = details;
    return 0;
}

static BOOL CALLBACK set_up_axis(const DIDEVICEOBJECTINSTANCE *axis, void *unused)
{
    OK(set_range(pad, DIPH_BYID, axis->dwType, -4096, 4096));
    OK(set_number(pad, DIPROP_DEADZONE, DIPH_BYID, axis->dwType, 1000));
    return DIENUM_CONTINUE;
}

static BOOL CALLBACK open_pad(const DIDEVICEINSTANCE *found, void *input)
{
    DIOBJECTDATAFORMAT entries[80] = {0};
    for (int i = 0; i < 80; i++) {
        entries[i].dwOfs = i < 48 ? 4 * i : 192 + i - 48;
        entries[i].dwType = DIDFT_OPTIONAL | DIDFT_ANYINSTANCE | (i < 32 ? DIDFT_AXIS : i < 48 ? DIDFT_POV : DIDFT_BUTTON);
    }
    DIDATAFORMAT format = {sizeof format, sizeof *entries, DIDF_ABSAXIS, sizeof controller, 80, entries};
    CHECK(!pad && is_virtual(found) && found->guidProduct.Data1 == 0x6f1d2b70);
    pad = open_device(input, &found->guidInstance, &format, window, DISCL_FOREGROUND | DISCL_EXCLUSIVE, 0);
    OK(IDirectInputDevice8_EnumObjects(pad, set_up_axis, NULL, DIDFT_AXIS));
    return DIENUM_CONTINUE;
}

static void start(void)
{
    window = open_window(on_message);
    IDirectInput8 *input = create_input();
    keyboard = open_device(input, &GUID_SysKeyboard, &c_dfDIKeyboard, window,
                           DISCL_FOREGROUND | DISCL_NONEXCLUSIVE | DISCL_NOWINKEY, 32);
    mouse = open_device(input, &GUID_SysMouse, &c_dfDIMouse2, window, DISCL_FOREGROUND | DISCL_EXCLUSIVE, 0);
    DIPROPDWORD notch = {{sizeof notch, sizeof notch.diph, DIMOFS_Z, DIPH_BYOFFSET}};
    OK(IDirectInputDevice8_GetProperty(mouse, DIPROP_GRANULARITY, &notch.diph));
    CHECK(notch.dwData == WHEEL_DELTA);
    OK(IDirectInput8_EnumDevices(input, DI8DEVCLASS_GAMECTRL, open_pad, input, DIEDFL_ATTACHEDONLY));
    CHECK(pad);
    OK(IDirectInputDevice8_Acquire(keyboard));
    OK(IDirectInputDevice8_Acquire(mouse));
}

/* Only DI_OK will do, and only the two kinds of loss are mended. */
static BOOL read_well(IDirectInputDevice8 *device, HRESULT result)
{
    if (result == DIERR_INPUTLOST || result == DIERR_NOTACQUIRED)
        IDirectInputDevice8_Acquire(device);
    else
        OK(result);
    return result == DI_OK;
}

static void frame(void)
{
    DIDEVICEOBJECTDATA record;
    DWORD count = 1;
    while (read_well(keyboard, IDirectInputDevice8_GetDeviceData(keyboard, sizeof record, &record, &count, 0)) && count) {
        keys[record.dwOfs] = record.dwData;
        key_records++;
    }
    if (read_well(mouse, IDirectInputDevice8_GetDeviceState(mouse, sizeof pointer, &pointer)))
        turned += pointer.lX;
    IDirectInputDevice8_Poll(pad);
    pad_result = IDirectInputDevice8_GetDeviceState(pad, sizeof controller, &controller);
    read_well(pad, pad_result);
}

#define PLAY_UNTIL(condition) UNTIL((frame(), condition))

static BOOL pad_is_at_rest(void)
{
    struct pad_state rest = {0};
    memset(rest.hats, 0xff, sizeof rest.hats);
    return pad_result == DI_OK && !memcmp(&controller, &rest, sizeof rest);
}

static void keys_and_mouse(void)
{
    hold(BUTTON(A));
    PLAY_UNTIL(keys[DIK_SPACE] && pad_result == DI_OK);
    CHECK(key_records == 1 && pad_is_at_rest() && !pointer.rgbButtons[0] && !posted[VK_RETURN][0]);

    hold("\"sticks\": {\"ly\": 1, \"rx\": 1}, \"triggers\": {\"rt\": 1}");
    PLAY_UNTIL(keys[DIK_W] && pointer.rgbButtons[0] && turned > 50);
    CHECK(!keys[DIK_SPACE] && pad_is_at_rest());

    hold(BUTTON(MENU));
    PLAY_UNTIL(keys[DIK_ESCAPE] && posted[VK_ESCAPE][0] == 0x00010001);
    hold("");
    PLAY_UNTIL(!keys[DIK_ESCAPE] && posted[VK_ESCAPE][1] == (int)0xc0010001);
    CHECK(key_records == 6 && !pointer.rgbButtons[0]);
}

static void analogue(void)
{
    hold(BUTTON(A) ", \"sticks\": {\"lx\": 0.55, \"ry\": 1}, \"triggers\": {\"lt\": 1, \"rt\": 1}, \"dpad\": [\"left\"]");
    PLAY_UNTIL(controller.buttons[0]);
    LONG expected[32] = {2048, 0, 4096, 0, -4096, 4096};
    CHECK(!memcmp(controller.axes, expected, sizeof expected));
    CHECK(controller.hats[0] == 27000 && controller.hats[1] == 0xffffffff && controller.buttons[15]);
    hold("");
    PLAY_UNTIL(pad_is_at_rest());
    CHECK(!key_records && !turned);
}

static void mixed(void)
{
    hold(BUTTON(A) ", \"sticks\": {\"lx\": -1}");
    PLAY_UNTIL(keys[DIK_SPACE] && controller.axes[0] == -4096);
    CHECK(!controller.buttons[0] && key_records == 1);
    hold("");
    PLAY_UNTIL(!keys[DIK_SPACE]);

    /* A menu opens, and gives the cursor back. */
    OK(IDirectInputDevice8_Unacquire(mouse));
    hold(BUTTON(A));
    UNTIL(posted[VK_RETURN][0] == 0x001c0001);
}

static void script(void)
{
    int held = 0;
    for (int number = 0; number < 20; number++, pump()) {
        frame();
        held += keys[DIK_W] != 0;
    }
    CHECK(held == 3 && key_records == 2);
}

static BOOL report_says_firing(void)
{
    char report[8192] = "";
    Sleep(150); /* Under Wine the report cannot be replaced while it is open. */
    FILE *file = fopen(getenv("PADFEEL_REPORT"), "r");
    if (file) {
        fread(report, 1, sizeof report - 1, file);
        fclose(file);
    }
    const char *field = strstr(report, "\"firing\"");
    return field && *strpbrk(field + 8, "tf") == 't';
}

/* A whole new press each time: Wine hides from a thread a button that was down before it first asked. */
static void press_in_the_window(void)
{
    SetCursorPos(100, 100);
    mouse_event(MOUSEEVENTF_LEFTUP, 0, 0, 0, 0);
    Sleep(50);
    mouse_event(MOUSEEVENTF_LEFTDOWN, 0, 0, 0, 0);
    pump();
}

static void real_devices(void)
{
    /* Presses are repeated, as the system takes a moment to acquire a device or to let it go. */
    PLAY_UNTIL((real_key(DIK_W, TRUE), keys[DIK_W]));
    hold(BUTTON(A) ", \"sticks\": {\"ly\": 1}");
    PLAY_UNTIL(keys[DIK_SPACE]);
    hold("");
    PLAY_UNTIL(!keys[DIK_SPACE]);
    frame();
    CHECK(keys[DIK_W] && key_records == 3);
    real_key(DIK_W, FALSE);
    PLAY_UNTIL(!keys[DIK_W]);

    mouse_event(MOUSEEVENTF_MOVE | MOUSEEVENTF_LEFTDOWN, 5, 0, 0, 0);
    PLAY_UNTIL(pointer.rgbButtons[0] && turned > 0 && report_says_firing());
    mouse_event(MOUSEEVENTF_LEFTUP, 0, 0, 0, 0);
    PLAY_UNTIL(!pointer.rgbButtons[0] && !report_says_firing());

    /* As a game that takes its mouse from window messages. */
    OK(IDirectInputDevice8_Unacquire(mouse));
    UNTIL((press_in_the_window(), report_says_firing()));
    mouse_event(MOUSEEVENTF_LEFTUP, 0, 0, 0, 0);
}

static void focus(void)
{
    hold(BUTTON(MENU));
    PLAY_UNTIL(keys[DIK_ESCAPE] && posted[VK_ESCAPE][0] && pad_result == DI_OK);
    bring_to_front(GetDesktopWindow());
    PLAY_UNTIL(FAILED(pad_result) && posted[VK_ESCAPE][1]);
    CHECK_RESULT(IDirectInputDevice8_Acquire(pad), DIERR_OTHERAPPHASPRIO);

    memset(keys, 0, sizeof keys);
    hold("");
    bring_to_front(window);
    PLAY_UNTIL(pad_result == DI_OK);
    hold(BUTTON(A));
    PLAY_UNTIL(keys[DIK_SPACE]);
    CHECK(!keys[DIK_ESCAPE]);
}

/* Wine's WinMM reads its joysticks through dinput8.dll, in the background. This machine has none. */
static void winmm(void)
{
    JOYINFOEX position = {sizeof position, JOY_RETURNALL};
    /* Wine resolves a bare DLL name to the module that it last looked up, if that has the name. */
    CHECK(GetModuleHandleA("kernel32.dll"));
    CHECK(joyGetPosEx(0, &position) != JOYERR_NOERROR);
    focus();
}

static void reacquire(void)
{
    DIDEVICEOBJECTDATA records[2];
    DWORD count;
    PLAY_UNTIL((real_key(DIK_Q, TRUE), keys[DIK_Q]));
    real_key(DIK_Q, FALSE);
    UNTIL((count = 2, IDirectInputDevice8_GetDeviceData(keyboard, sizeof *records, records, &count, DIGDD_PEEK), count));
    OK(IDirectInputDevice8_Unacquire(keyboard));
    OK(IDirectInputDevice8_Acquire(keyboard));
    frame();
    CHECK(!keys[DIK_Q]);
}

static void no_pad(void)
{
    DIDEVCAPS capabilities = {sizeof capabilities};
    OK(IDirectInputDevice8_GetCapabilities(pad, &capabilities));
    CHECK(!(capabilities.dwFlags & DIDC_ATTACHED));
    for (int i = 0; i < 100; i++)
        CHECK_RESULT(IDirectInputDevice8_Acquire(pad), DIERR_UNPLUGGED);
}

static void failure(void)
{
    hold(BUTTON(A));
    PLAY_UNTIL(keys[DIK_SPACE]);
    provoke_panic();
    CHECK(IDirectInput8_Release(create_input()) == 0);
    PLAY_UNTIL(!keys[DIK_SPACE]);
    real_key(DIK_Q, TRUE);
    real_key(DIK_Q, FALSE);
    PLAY_UNTIL(key_records == 4);
    CHECK(list_devices(create_input(), DI8DEVCLASS_GAMECTRL, DIEDFL_ALLDEVICES).count == 0);
}

/* The call fails and the gamepad's references run out. The system's devices are still there. */
static void failure_in_a_read(void)
{
    DIJOYSTATE2 state;
    provoke_panic();
    CHECK_RESULT(IDirectInputDevice8_GetDeviceState(pad, sizeof state, &state), DIERR_GENERIC);
    CHECK(IDirectInputDevice8_Release(pad) == 0);
    for (int down = 1; down >= 0; down--) {
        real_key(DIK_Q, down);
        UNTIL(IDirectInputDevice8_GetDeviceState(keyboard, sizeof keys, keys) == DI_OK && keys[DIK_Q] >> 7 == down);
    }
}

int main(int argc, char **argv)
{
    start();
    SCENE(keys_and_mouse);
    SCENE(analogue);
    SCENE(mixed);
    SCENE(script);
    SCENE(real_devices);
    SCENE(focus);
    SCENE(winmm);
    SCENE(reacquire);
    SCENE(no_pad);
    SCENE(failure);
    SCENE(failure_in_a_read);
    return 2;
}
