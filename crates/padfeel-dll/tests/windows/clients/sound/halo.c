/* halo SECONDS: streams shots and music as Halo does, and prints the play position of each shot and pulse. */
#include "buffers.h"

#include <psapi.h>

enum { POSITIONAL = 24, VOICES = POSITIONAL + 9 };

static const double FIRST_SHOT_S = 1.0, SHOT_PERIOD_S = 0.2037;

static double rifle(double time)
{
    return time < FIRST_SHOT_S ? 0 : shot(fmod(time - FIRST_SHOT_S, SHOT_PERIOD_S));
}

static Sound sound_of(int voice)
{
    return voice == 0 ? rifle : voice == VOICES - 1 ? music : silence;
}

static void check_stopped(IDirectSoundBuffer *buffer)
{
    DWORD status, play_cursor, write_cursor;
    OK(IDirectSoundBuffer_GetStatus(buffer, &status));
    OK(IDirectSoundBuffer_GetCurrentPosition(buffer, &play_cursor, &write_cursor));
    CHECK(!(status & (DSBSTATUS_PLAYING | DSBSTATUS_LOOPING)) && play_cursor == write_cursor);
}

static void start(Ring *ring, Sound sound)
{
    check_stopped(ring->buffer);
    ring->played = 0;
    write_ring(ring, 0, ring->frames, 0, sound);
    OK(IDirectSoundBuffer_SetCurrentPosition(ring->buffer, 0));
    OK(IDirectSoundBuffer_Play(ring->buffer, 0, 0, DSBPLAY_LOOPING));
}

static void print_memory(void)
{
    PROCESS_MEMORY_COUNTERS memory;
    CHECK(K32GetProcessMemoryInfo(GetCurrentProcess(), &memory, sizeof memory));
    printf("memory %lu\n", (unsigned long)memory.WorkingSetSize);
}

int main(int argc, char **argv)
{
    double seconds = atof(argv[1]);
    memset(readings, 0, sizeof readings); /* or filling it would look like a leak */
    IDirectSound *device = open_device();
    IDirectSound3DListener *listener = open_listener(device);
    OK(IDirectSound3DListener_SetDistanceFactor(listener, 3.048f, DS3D_IMMEDIATE));
    OK(IDirectSound3DListener_SetRolloffFactor(listener, 1, DS3D_IMMEDIATE));

    Ring rings[VOICES];
    IDirectSound3DBuffer *sources[POSITIONAL];
    for (int i = 0; i < VOICES; i++) {
        int rate = i < POSITIONAL + 6 ? 22050 : 44100, channels = i < POSITIONAL + 3 ? 1 : 2;
        rings[i] = make_ring(device, i < POSITIONAL ? DSBCAPS_CTRL3D : 0, rate, channels, 3 * rate);
        if (i < POSITIONAL) {
            sources[i] = source_of(rings[i].buffer);
            OK(IDirectSound3DBuffer_SetMode(sources[i], i % 6 == 5 ? DS3DMODE_DISABLE : DS3DMODE_NORMAL, DS3D_DEFERRED));
        }
    }
    OK(IDirectSoundBuffer_SetVolume(rings[0].buffer, -2000));
    wait_for_pad();
    for (int i = VOICES - 1; i >= 0; i--)
        start(&rings[i], sound_of(i));

    double position;
    for (int tick = 0; (position = read_position(&rings[0])) < seconds; tick++, Sleep(1)) {
        pad_trigger = position > FIRST_SHOT_S - 0.1 ? 255 : 0;
        if (tick % 30)
            continue;
        float x = 40 + position;
        OK(IDirectSound3DListener_SetPosition(listener, x, 0, 0, DS3D_IMMEDIATE));
        OK(IDirectSound3DListener_SetOrientation(listener, 0, 0, 1, 0, 1, 0, DS3D_IMMEDIATE));
        for (int i = 0; i < VOICES; i++) {
            if (i < POSITIONAL) {
                OK(IDirectSound3DBuffer_SetPosition(sources[i], x + i, 0, 0, DS3D_DEFERRED));
                OK(IDirectSound3DBuffer_SetConeOrientation(sources[i], 0, 0, 1, DS3D_DEFERRED));
            }
            played_s(&rings[i]);
            int free = rings[i].played + rings[i].frames - rings[i].written;
            if (free > 0)
                write_ring(&rings[i], rings[i].written, free, 0, sound_of(i));
        }
        OK(IDirectSound3DListener_CommitDeferredSettings(listener));

        /* Voices are restarted and buffers come and go, as in a long game. */
        Ring *reused = &rings[1 + tick / 30 % (POSITIONAL - 1)];
        OK(IDirectSoundBuffer_Stop(reused->buffer));
        start(reused, silence);
        Ring passing = make_ring(device, 0, 22050, 1, 22050);
        OK(IDirectSoundBuffer_Play(passing.buffer, 0, 0, 0));
        CHECK(IDirectSoundBuffer_Release(passing.buffer) == 0);
        if (tick % 30000 == 0)
            print_memory();
    }

    for (double time = FIRST_SHOT_S; time < seconds - 0.05; time += SHOT_PERIOD_S)
        printf("sound %f\n", time);
    print_pulse_positions();
    return 0;
}
