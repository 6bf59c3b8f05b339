/* Plays three explosions over music through SDL2.dll's DirectSound driver, and prints how many pulses came. */
#include "pad.h"

enum { RATE = 44100, SDL_INIT_AUDIO = 0x10, AUDIO_F32 = 0x8120 };

typedef struct {
    int rate;
    WORD format;
    BYTE channels, silence;
    WORD frames, padding;
    DWORD size;
    void (*callback)(void *, float *, int);
    void *user;
} AudioSpec;

static volatile int frames_mixed;

static void mix(void *user, float *out, int bytes)
{
    for (int i = 0; i < bytes / 8; i++, frames_mixed++) {
        double time = (double)frames_mixed / RATE;
        out[2 * i] = out[2 * i + 1] = music(time) + (time < 1.2 ? 0 : blast(fmod(time - 1.2, 0.9)));
    }
}

int main(void)
{
    HMODULE sdl = LoadLibraryA("SDL2.dll");
    CHECK(sdl);
#define SDL(name) ((int (*)())(void *)GetProcAddress(sdl, "SDL_" #name))
    SDL(setenv)("SDL_AUDIODRIVER", "directsound", 1);
    CHECK(SDL(Init)(SDL_INIT_AUDIO) == 0);
    AudioSpec spec = {RATE, AUDIO_F32, 2, .frames = 1024, .callback = mix};
    CHECK(SDL(OpenAudio)(&spec, NULL) == 0);
    wait_for_pad();
    SDL(PauseAudio)(0);
    while (frames_mixed < 3.6 * RATE)
        Sleep(10);
    SDL(Quit)();
    FreeLibrary(sdl);
    printf("pulses %d\n", pulse_count);
    return 0;
}
