/* Reads the virtual gamepad through SDL2.dll, which reaches DirectInput by COM. */
#include "input_client.h"

static HMODULE sdl;
#define SDL(type, name, ...) ((type(*)())GetProcAddress(sdl, "SDL_" #name))(__VA_ARGS__)

int main(void)
{
    enum { INIT_JOYSTICK = 0x200, HAT_DOWN = 4 };
    /* SDL imports neither DLL; a game that is to use padfeel has one or the other. */
    CHECK(LoadLibraryA("dinput8.dll") && (sdl = LoadLibraryA("SDL2.dll")));
    /* Wine 8 can crash when SDL_Quit unloads this from under its own thread. */
    CHECK(LoadLibraryA("xinput1_4.dll"));
    CHECK(SDL(int, Init, INIT_JOYSTICK) == 0 && SDL(int, NumJoysticks) == 1);
    void *pad = SDL(void *, JoystickOpen, 0);
    CHECK(pad && !strcmp(SDL(const char *, JoystickName, pad), "padfeel Gamepad"));
    CHECK(SDL(int, JoystickNumAxes, pad) == 6 && SDL(int, JoystickNumButtons, pad) == 17);
    SDL(void, JoystickUpdate);

    hold(BUTTON(Y) ", \"sticks\": {\"lx\": -1, \"ry\": -0.5}, \"dpad\": [\"down\"]");
    UNTIL((SDL(void, JoystickUpdate), SDL(BYTE, JoystickGetButton, pad, 3)));
    CHECK(SDL(short, JoystickGetAxis, pad, 0) == -32768 && SDL(short, JoystickGetAxis, pad, 4) == 16384);
    CHECK(SDL(short, JoystickGetAxis, pad, 2) == 0 && SDL(BYTE, JoystickGetHat, pad, 0) == HAT_DOWN);
    hold("");
    UNTIL((SDL(void, JoystickUpdate), !SDL(BYTE, JoystickGetButton, pad, 3)));
    SDL(void, Quit);
    return 0;
}
