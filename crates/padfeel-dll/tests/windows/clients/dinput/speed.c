/* Times reads through padfeel and through Wine's own dinput8, in turn. Prints "name nanoseconds" lines. */
#include "input_client.h"

enum { ROUNDS = 201, CALLS = 200 };

struct read {
    const char *name;
    IDirectInputDevice8 *device;
    DWORD state_bytes; /* zero for a buffered read */
    double times_ns[ROUNDS];
};

static double time_ns(const struct read *read)
{
    LARGE_INTEGER start, end, frequency;
    DIDEVICEOBJECTDATA records[16];
    DIJOYSTATE2 state;
    QueryPerformanceFrequency(&frequency);
    QueryPerformanceCounter(&start);
    for (int call = 0; call < CALLS; call++) {
        DWORD count = 16;
        OK(read->state_bytes ? IDirectInputDevice8_GetDeviceState(read->device, read->state_bytes, &state)
                             : IDirectInputDevice8_GetDeviceData(read->device, sizeof *records, records, &count, 0));
    }
    QueryPerformanceCounter(&end);
    return 1e9 * (end.QuadPart - start.QuadPart) / frequency.QuadPart / CALLS;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static IDirectInputDevice8 *acquired(IDirectInput8 *input, REFGUID guid, const DIDATAFORMAT *format)
{
    IDirectInputDevice8 *device = open_device(input, guid, format, NULL, DISCL_BACKGROUND | DISCL_NONEXCLUSIVE, 32);
    OK(IDirectInputDevice8_Acquire(device));
    return device;
}

int main(void)
{
    IDirectInput8 *ours = create_input(), *wine;
    HMODULE system = LoadLibraryA("C:\\windows\\system32\\dinput8.dll");
    OK(((__typeof__(&DirectInput8Create))GetProcAddress(system, "DirectInput8Create"))(
        GetModuleHandle(NULL), DIRECTINPUT_VERSION, &IID_IDirectInput8, (void **)&wine, NULL));
    CHECK(list_devices(wine, DI8DEVCLASS_GAMECTRL, DIEDFL_ALLDEVICES).count == 0);

    IDirectInputDevice8 *pad = acquired(ours, &GUID_Joystick, &c_dfDIJoystick2);
    IDirectInputDevice8 *wine_mouse = acquired(wine, &GUID_SysMouse, &c_dfDIMouse2);
    struct read reads[] = {
        {"pad_state", pad, sizeof(DIJOYSTATE2)},
        {"pad_data", pad, 0},
        {"mouse_state", acquired(ours, &GUID_SysMouse, &c_dfDIMouse2), sizeof(DIMOUSESTATE2)},
        {"wine_mouse_state", wine_mouse, sizeof(DIMOUSESTATE2)},
        {"wine_mouse_data", wine_mouse, 0},
        {"keyboard_state", acquired(ours, &GUID_SysKeyboard, &c_dfDIKeyboard), 256},
        {"wine_keyboard_state", acquired(wine, &GUID_SysKeyboard, &c_dfDIKeyboard), 256},
    };
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < ARRAYSIZE(reads); i++)
            reads[i].times_ns[round] = time_ns(&reads[i]);
    for (int i = 0; i < ARRAYSIZE(reads); i++) {
        qsort(reads[i].times_ns, ROUNDS, sizeof(double), compare);
        printf("%s %.0f\n", reads[i].name, reads[i].times_ns[ROUNDS / 2]);
    }
    return 0;
}
