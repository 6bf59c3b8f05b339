/* A game whose input is in its engine's DLL, which is this file with -DENGINE. That opens its devices in DllMain,
 * reads them on several threads, and releases them only after the exit has killed those. */
#include "input_client.h"

#ifdef ENGINE
static IDirectInput8 *input;
static IDirectInputDevice8 *pad;
static volatile LONG reads;

static DWORD WINAPI read_input(void *churns)
{
    for (DIJOYSTATE2 state;; InterlockedIncrement(&reads)) {
        OK(IDirectInputDevice8_GetDeviceState(pad, sizeof state, &state));
        CHECK(state.lX == 32767 && state.rgdwPOV[0] == -1);
        if (churns) {
            IDirectInput8 *own = create_input();
            IDirectInputDevice8 *device = open_device(own, &GUID_Joystick, &c_dfDIJoystick, NULL, BACKGROUND, 16);
            CHECK(IDirectInput8_Release(own) == 0);
            OK(IDirectInputDevice8_Acquire(device));
            CHECK(IDirectInputDevice8_Release(device) == 0);
            if (++*(int *)churns == 100)
                return 0;
        }
    }
}

__declspec(dllexport) void play(void)
{
    int churns = 0;
    pad = open_device(input, &GUID_Joystick, &c_dfDIJoystick2, NULL, BACKGROUND, 0);
    UNTIL(IDirectInputDevice8_Acquire(pad) == DI_OK);
    for (int i = 0; i < 2; i++)
        CreateThread(NULL, 0, read_input, NULL, 0, NULL);
    read_input(&churns);
    UNTIL(reads > 1000);
}

static volatile LONG has_faulted;

static LONG WINAPI block_thread(EXCEPTION_POINTERS *exception)
{
    if (exception->ExceptionRecord->ExceptionCode != EXCEPTION_ACCESS_VIOLATION)
        return EXCEPTION_CONTINUE_SEARCH;
    for (has_faulted = TRUE;;)
        Sleep(INFINITE);
}

static DWORD WINAPI read_into(void *state)
{
    return IDirectInputDevice8_GetDeviceState(pad, sizeof(DIJOYSTATE2), state);
}

/* Stops a thread in the middle of a read, where the exit can find it in `play` only by chance. */
__declspec(dllexport) void block_in_read(void)
{
    pad = open_device(input, &GUID_Joystick, &c_dfDIJoystick2, NULL, BACKGROUND, 0);
    UNTIL(IDirectInputDevice8_Acquire(pad) == DI_OK);
    AddVectoredExceptionHandler(TRUE, block_thread);
    CreateThread(NULL, 0, read_into, VirtualAlloc(NULL, 4096, MEM_COMMIT | MEM_RESERVE, PAGE_NOACCESS), 0, NULL);
    UNTIL(has_faulted);
}

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *reserved)
{
    if (reason == DLL_PROCESS_ATTACH) {
        DWORD began = GetTickCount();
        input = create_input();
        CHECK(GetTickCount() - began < 5000);
    } else if (reason == DLL_PROCESS_DETACH) {
        IDirectInputDevice8_Unacquire(pad);
        CHECK(IDirectInputDevice8_Release(pad) == 0 && IDirectInput8_Release(input) == 0);
    }
    return TRUE;
}
#else
/* The argument names the export to run. */
int main(int argc, char **argv)
{
    ((void (*)(void))(void *)GetProcAddress(LoadLibraryA("engine.dll"), argv[1]))();
    return 0;
}
#endif
