/* Calls DirectInput in the ways that the DirectX SDK's samples do, with the `halo` profile's keys. */
#define UNICODE
#define _UNICODE
#include "input_client.h"

#include <stddef.h>

static IDirectInput8 *input;
static HWND window;

/* The whole keyboard, read now and then. */
static void immediate_keyboard(void)
{
    BYTE keys[256];
    IDirectInputDevice8 *keyboard =
        open_device(input, &GUID_SysKeyboard, &c_dfDIKeyboard, window, DISCL_FOREGROUND | DISCL_EXCLUSIVE, 0);
    HANDLE changed = CreateEvent(NULL, FALSE, FALSE, NULL);
    OK(IDirectInputDevice8_SetEventNotification(keyboard, changed));
    OK(IDirectInputDevice8_Acquire(keyboard));

    hold(BUTTON(Y));
    CHECK(WaitForSingleObject(changed, 30000) == WAIT_OBJECT_0);
    hold("");
    CHECK(WaitForSingleObject(changed, 30000) == WAIT_OBJECT_0);
    real_key(DIK_K, TRUE);
    UNTIL(WaitForSingleObject(changed, 0) == WAIT_OBJECT_0);
    for (int read = 0; read < 2; read++) {
        OK(IDirectInputDevice8_GetDeviceState(keyboard, sizeof keys, keys));
        CHECK(keys[DIK_K] == 0x80 && keys[DIK_TAB] == (read == 0 ? 0x80 : 0));
    }
    real_key(DIK_K, FALSE);
    CHECK(IDirectInputDevice8_Release(keyboard) == 0);
}

/* A small buffer, drained seldom. */
static void buffered_mouse(void)
{
    IDirectInputDevice8 *mouse =
        open_device(input, &GUID_SysMouse, &c_dfDIMouse, window, DISCL_FOREGROUND | DISCL_EXCLUSIVE, 16);
    OK(IDirectInputDevice8_Acquire(mouse));
    hold("\"sticks\": {\"rx\": -1, \"ry\": 1}, " BUTTON(LSHOULDER));

    LONG sums[DIMOFS_BUTTON3] = {0};
    DWORD sequence = 0;
    for (int frame = 0; sums[DIMOFS_X] > -100 || !sums[DIMOFS_Z]; frame++) {
        DIDEVICEOBJECTDATA records[16];
        DWORD count = 16;
        Sleep(50);
        OK(IDirectInputDevice8_GetDeviceData(mouse, sizeof *records, records, &count, 0));
        for (DWORD i = 0; i < count; i++) {
            CHECK(DISEQUENCE_COMPARE(records[i].dwSequence, >=, sequence) && records[i].uAppData == (UINT_PTR)-1);
            CHECK(GetTickCount() - records[i].dwTimeStamp < 30000);
            sequence = records[i].dwSequence;
            sums[records[i].dwOfs] += records[i].dwData;
        }
        if (sums[DIMOFS_BUTTON1] && !sums[DIMOFS_Z])
            mouse_event(MOUSEEVENTF_WHEEL, 0, 0, WHEEL_DELTA, 0);
        CHECK(frame < 600);
    }
    CHECK(sums[DIMOFS_Y] < -50 && sums[DIMOFS_Z] % WHEEL_DELTA == 0 && sums[DIMOFS_BUTTON1] == 0x80);
    CHECK(IDirectInputDevice8_Release(mouse) == 0);
}

static void custom_format(void)
{
    struct state {
        BYTE buttons[3], padding;
        LONG y, x;
    } state;
    DIOBJECTDATAFORMAT entries[] = {
        {&GUID_XAxis, offsetof(struct state, x), DIDFT_AXIS | DIDFT_ANYINSTANCE},
        {&GUID_YAxis, offsetof(struct state, y), DIDFT_AXIS | DIDFT_ANYINSTANCE},
        {NULL, 2, DIDFT_BUTTON | DIDFT_ANYINSTANCE},
        {NULL, 0, DIDFT_BUTTON | DIDFT_ANYINSTANCE | DIDFT_OPTIONAL},
    };
    DIDATAFORMAT format = {sizeof format, sizeof *entries, DIDF_RELAXIS, sizeof state, 4, entries};
    IDirectInputDevice8 *mouse =
        open_device(input, &GUID_SysMouse, &format, window, DISCL_FOREGROUND | DISCL_NONEXCLUSIVE, 0);
    OK(IDirectInputDevice8_Acquire(mouse));
    hold("\"sticks\": {\"rx\": 1}, " BUTTON(RTRIGGER));
    UNTIL(IDirectInputDevice8_GetDeviceState(mouse, sizeof state, &state) == DI_OK && state.x > 0 && !state.y &&
          state.buttons[2] && !state.buttons[0]);
    CHECK(IDirectInputDevice8_Release(mouse) == 0);
}

static DIACTION actions[] = {
    {1, DIAXIS_ANY_X_1, 0, {L"Turn"}},
    {2, DIKEYBOARD_SPACE, 0, {L"Jump"}},
    {3, DIBUTTON_ANY(1), 0, {L"Fire"}},
    {3, DIMOUSE_BUTTON0, 0, {L"Fire"}},
};
static DIACTIONFORMAT action_format = {sizeof action_format, sizeof *actions, 16, 4, actions, {1}, 0x09000000, 16, -100, 100};
static IDirectInputDevice8 *mapped[4];
static int mapped_count;

static BOOL CALLBACK map_actions(const DIDEVICEINSTANCE *found, IDirectInputDevice8 *device, DWORD flags, DWORD left,
                                 void *unused)
{
    OK(IDirectInputDevice8_SetCooperativeLevel(device, window, DISCL_FOREGROUND | DISCL_NONEXCLUSIVE));
    if (IDirectInputDevice8_BuildActionMap(device, &action_format, L"player", DIDBAM_DEFAULT) == DI_OK) {
        CHECK(SUCCEEDED(IDirectInputDevice8_SetActionMap(device, &action_format, L"player", DIDSAM_DEFAULT)));
        OK(IDirectInputDevice8_Acquire(device));
        IDirectInputDevice8_AddRef(device);
        mapped[mapped_count++] = device;
    }
    return DIENUM_CONTINUE;
}

static void read_actions(LONG values[4])
{
    for (int i = 0; i < mapped_count; i++) {
        DIDEVICEOBJECTDATA record;
        DWORD count = 1;
        if (SUCCEEDED(IDirectInputDevice8_GetDeviceData(mapped[i], sizeof record, &record, &count, 0)) && count)
            values[record.uAppData] = record.dwData;
    }
}

/* With a profile that makes A a key and leaves the left stick live. */
static void action_map(void)
{
    LONG values[4] = {0};
    OK(IDirectInput8_EnumDevicesBySemantics(input, L"player", &action_format, map_actions, NULL, 0));
    hold("\"sticks\": {\"lx\": 0.5}, " BUTTON(A));
    UNTIL((read_actions(values), values[1] == 50 && values[2] == 0x80));
    CHECK(!values[3]);
}

static BOOL CALLBACK narrow_axis(const DIDEVICEOBJECTINSTANCE *axis, void *joystick)
{
    OK(set_range(joystick, DIPH_BYID, axis->dwType, -1000, 1000));
    return DIENUM_CONTINUE;
}

static HRESULT poll(IDirectInputDevice8 *joystick, DIJOYSTATE2 *state)
{
    if (FAILED(IDirectInputDevice8_Poll(joystick)))
        while (IDirectInputDevice8_Acquire(joystick) == DIERR_INPUTLOST) {}
    return IDirectInputDevice8_GetDeviceState(joystick, sizeof *state, state);
}

/* With no profile. */
static void joystick(void)
{
    DIJOYSTATE2 state;
    struct listing found = list_devices(input, DI8DEVCLASS_GAMECTRL, DIEDFL_ATTACHEDONLY);
    IDirectInputDevice8 *joystick = open_device(input, &found.devices[0].guidInstance, &c_dfDIJoystick2, window,
                                                DISCL_FOREGROUND | DISCL_EXCLUSIVE, 0);
    OK(IDirectInputDevice8_EnumObjects(joystick, narrow_axis, joystick, DIDFT_AXIS));
    hold("\"sticks\": {\"ly\": 0.25, \"rx\": -1}, \"dpad\": [\"up\", \"right\"], " BUTTON(HOME));
    UNTIL(poll(joystick, &state) == DI_OK && state.rgbButtons[12]);
    DIJOYSTATE2 expected = {.lY = -250, .lRx = -1000, .rgdwPOV = {4500, -1, -1, -1},
                            .rgbButtons = {[12] = 0x80, [13] = 0x80, [16] = 0x80}};
    CHECK(!memcmp(&state, &expected, sizeof state));
}

static void keyboard_and_mouse(void)
{
    immediate_keyboard();
    buffered_mouse();
    custom_format();
}

int main(int argc, char **argv)
{
    window = open_window(NULL);
    input = create_input();
    SCENE(joystick);
    SCENE(action_map);
    SCENE(keyboard_and_mouse);
    return 2;
}
