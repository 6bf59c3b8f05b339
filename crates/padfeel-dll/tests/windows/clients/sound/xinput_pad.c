/* xinput_pad SCENE: what padfeel's SDL and its XInput calls do to the game's process. */
#include "effects.h"
#include "window.h"

/* Read and written by xinput.c. */
__declspec(dllexport) volatile int pad_blocks_writes, pad_write_is_blocked, pad_read_count;

/* Waits for several polls, so that the session has handled the connect. */
static void wait_for_polls(int count)
{
    int target = pad_read_count + count;
    UNTIL(pad_read_count >= target);
}

static void opens_the_pad(void)
{
    device = open_device();
    wait_for_pad();
    wait_for_polls(5);
}

static void blocks_a_write(void)
{
    opens_the_pad();
    pad_blocks_writes = 1;
    OK(IDirectSoundBuffer_Play(make_effect(170, shot).buffer, 0, 0, DSBPLAY_LOOPING));
    UNTIL(pad_write_is_blocked);
    wait_for_polls(50);
    CHECK(pad_write_is_blocked);
    pad_blocks_writes = 0;
}

static UINT count_raw_input_registrations(void)
{
    UINT count = 0;
    GetRegisteredRawInputDevices(NULL, &count, sizeof(RAWINPUTDEVICE));
    return count;
}

static BOOL is_class_registered(const char *class_name)
{
    WNDCLASSEXA class = {sizeof class};
    return GetClassInfoExA(GetModuleHandleA(NULL), class_name, &class) != 0;
}

static void starts_sdl2(void)
{
    enum { INIT_JOYSTICK = 0x200 };
    opens_the_pad();
    UNTIL(is_class_registered("padfeel.Message"));
    CHECK(count_raw_input_registrations() == 0);

    HMODULE sdl = LoadLibraryA("SDL2.dll");
    CHECK(sdl && ((int (*)(unsigned))(void *)GetProcAddress(sdl, "SDL_Init"))(INIT_JOYSTICK) == 0);
    UNTIL(count_raw_input_registrations() > 0);
}

int main(int argc, char **argv)
{
    SCENE(opens_the_pad);
    SCENE(blocks_a_write);
    SCENE(starts_sdl2);
    return 2;
}
