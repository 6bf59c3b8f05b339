/* Playing sounds from static buffers, and checking whether each was felt. */
#pragma once
#include "buffers.h"

static IDirectSound *device;

static inline void wait_until_stopped(IDirectSoundBuffer *buffer)
{
    for (DWORD status = DSBSTATUS_PLAYING; status & DSBSTATUS_PLAYING; Sleep(5))
        OK(IDirectSoundBuffer_GetStatus(buffer, &status));
}

static inline void play(IDirectSoundBuffer *buffer)
{
    OK(IDirectSoundBuffer_SetCurrentPosition(buffer, 0));
    OK(IDirectSoundBuffer_Play(buffer, 0, 0, 0));
}

/* Prints "step", the number of pulses since the last call, the expected number, and `what`. */
static inline void expect(int pulses, const char *what)
{
    static int seen;
    for (double deadline = now_s() + 1; pulse_count - seen < pulses && now_s() < deadline;)
        Sleep(5);
    int total = pulse_count;
    printf("step %d %d %s\n", total - seen, pulses, what);
    seen = total;
}

static inline void hear(IDirectSoundBuffer *buffer, int pulses, const char *what)
{
    play(buffer);
    wait_until_stopped(buffer);
    expect(pulses, what);
}

static inline Ring make_effect(int milliseconds, Sound sound)
{
    Ring effect = make_ring(device, DSBCAPS_CTRL3D | DSBCAPS_MUTE3DATMAXDISTANCE, 22050, 1, 22 * milliseconds);
    IDirectSound3DBuffer *source = source_of(effect.buffer);
    OK(IDirectSound3DBuffer_SetPosition(source, 0, 0, 0, DS3D_IMMEDIATE));
    IDirectSound3DBuffer_Release(source);
    write_ring(&effect, 0, effect.frames, DSBLOCK_ENTIREBUFFER, sound);
    return effect;
}
