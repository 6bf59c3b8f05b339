/* xinput1_4.dll with one wired pad, whose trigger and motors belong to the client: see pad.h. */
#include <windows.h>

typedef struct {
    WORD buttons;
    BYTE left_trigger, right_trigger;
    SHORT sticks[4];
} Gamepad;

typedef struct {
    DWORD packet;
    Gamepad pad;
} State;

typedef struct {
    BYTE type, subtype;
    WORD flags;
    Gamepad pad;
    WORD motors[2];
} Capabilities;

/* A file beside the game's folder, which keeps the motors' level however the game ends. */
static volatile int *level;

static void *of_client(const char *name)
{
    return GetProcAddress(GetModuleHandleA(NULL), name);
}

__declspec(dllexport) DWORD WINAPI XInputGetState(DWORD user, State *state)
{
    volatile int *read_count = of_client("pad_read_count");
    if (read_count)
        ++*read_count;
    BYTE trigger = *(volatile BYTE *)of_client("pad_trigger");
    *state = (State){.packet = 1 + trigger, .pad.right_trigger = trigger};
    return user ? ERROR_DEVICE_NOT_CONNECTED : ERROR_SUCCESS;
}

__declspec(dllexport) DWORD WINAPI XInputGetCapabilities(DWORD user, DWORD flags, Capabilities *capabilities)
{
    *capabilities = (Capabilities){1, 1, 0, {0xf3ff, 255, 255, {-1, -1, -1, -1}}, {0xffff, 0xffff}};
    return user ? ERROR_DEVICE_NOT_CONNECTED : ERROR_SUCCESS;
}

/* The battery type is BATTERY_TYPE_WIRED, unless XINPUT_BATTERY_TYPE holds another digit. */
__declspec(dllexport) DWORD WINAPI XInputGetBatteryInformation(DWORD user, BYTE device, BYTE battery[2])
{
    char type[2] = "1";
    GetEnvironmentVariableA("XINPUT_BATTERY_TYPE", type, sizeof type);
    battery[0] = type[0] - '0';
    battery[1] = 3;
    return user ? ERROR_DEVICE_NOT_CONNECTED : ERROR_SUCCESS;
}

__declspec(dllexport) DWORD WINAPI XInputSetState(DWORD user, const WORD motors[2])
{
    /* Only a client that tests a blocked write exports these. */
    volatile int *blocks = of_client("pad_blocks_writes"), *is_blocked = of_client("pad_write_is_blocked");
    while (blocks && (*is_blocked = *blocks))
        Sleep(5);
    ((void (*)(int))of_client("pad_motors"))(*level = motors[0] + motors[1]);
    return ERROR_SUCCESS;
}

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *reserved)
{
    if (reason == DLL_PROCESS_ATTACH) {
        HANDLE file = CreateFileA("../motors", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ, NULL, CREATE_ALWAYS, 0, NULL);
        level = MapViewOfFile(CreateFileMappingA(file, NULL, PAGE_READWRITE, 0, sizeof *level, NULL), FILE_MAP_WRITE, 0, 0, 0);
    }
    return TRUE;
}
