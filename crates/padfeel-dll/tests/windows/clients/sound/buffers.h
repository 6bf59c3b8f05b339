/* Making and filling DirectSound buffers, and timing pulses against their play cursors. */
#pragma once
#include "pad.h"

typedef double (*Sound)(double time);

typedef struct {
    IDirectSoundBuffer *buffer;
    int rate, channels, frames;
    /* Frames since the start. */
    long long played, written;
} Ring;

static inline double silence(double time)
{
    return 0;
}

static inline Ring make_ring(IDirectSound *device, DWORD flags, int rate, int channels, int frames)
{
    WAVEFORMATEX format = {WAVE_FORMAT_PCM, channels, rate, 2 * channels * rate, 2 * channels, 16};
    DWORD always = DSBCAPS_GLOBALFOCUS | DSBCAPS_GETCURRENTPOSITION2 | DSBCAPS_CTRLVOLUME | DSBCAPS_CTRLFREQUENCY;
    DSBUFFERDESC desc = {sizeof desc, flags | always, frames * format.nBlockAlign, 0, &format};
    Ring ring = {NULL, rate, channels, frames};
    OK(IDirectSound_CreateSoundBuffer(device, &desc, &ring.buffer, NULL));
    return ring;
}

static inline IDirectSound *open_device(void)
{
    IDirectSound8 *device;
    OK(DirectSoundCreate8(NULL, &device, NULL));
    OK(IDirectSound8_SetCooperativeLevel(device, GetDesktopWindow(), DSSCL_PRIORITY));
    return (IDirectSound *)device;
}

static inline IDirectSound3DListener *open_listener(IDirectSound *device)
{
    IDirectSoundBuffer *primary;
    IDirectSound3DListener *listener;
    DSBUFFERDESC desc = {sizeof desc, DSBCAPS_PRIMARYBUFFER | DSBCAPS_CTRL3D};
    OK(IDirectSound_CreateSoundBuffer(device, &desc, &primary, NULL));
    OK(IDirectSoundBuffer_QueryInterface(primary, &IID_IDirectSound3DListener, (void **)&listener));
    return listener;
}

static inline IDirectSound3DBuffer *source_of(IDirectSoundBuffer *buffer)
{
    IDirectSound3DBuffer *source;
    OK(IDirectSoundBuffer_QueryInterface(buffer, &IID_IDirectSound3DBuffer, (void **)&source));
    return source;
}

static inline void render(const Ring *ring, short *out, long long first, int frames, Sound sound)
{
    for (int frame = 0; frame < frames; frame++) {
        short sample = 32767 * sound((double)(first + frame) / ring->rate);
        for (int channel = 0; channel < ring->channels; channel++)
            *out++ = sample;
    }
}

/* Writes the frames of `sound` from `first` on, through a lock that may wrap. */
static inline void write_ring(Ring *ring, long long first, int frames, DWORD flags, Sound sound)
{
    void *start, *wrapped;
    DWORD bytes, wrapped_bytes, align = 2 * ring->channels;
    OK(IDirectSoundBuffer_Lock(ring->buffer, first % ring->frames * align, frames * align, &start, &bytes, &wrapped,
                               &wrapped_bytes, flags));
    render(ring, start, first, bytes / align, sound);
    render(ring, wrapped, first + bytes / align, wrapped_bytes / align, sound);
    OK(IDirectSoundBuffer_Unlock(ring->buffer, start, bytes, wrapped, wrapped_bytes));
    ring->written = first + frames;
}

static inline double played_s(Ring *ring)
{
    DWORD cursor;
    OK(IDirectSoundBuffer_GetCurrentPosition(ring->buffer, &cursor, NULL));
    ring->played += (cursor / (2 * ring->channels) + ring->frames - ring->played % ring->frames) % ring->frames;
    return (double)ring->played / ring->rate;
}

/* The play position against the clock, read every millisecond or so. */
static struct {
    double time, position;
} readings[1 << 20];
static int reading_count;

static inline double read_position(Ring *ring)
{
    CHECK(reading_count < ARRAYSIZE(readings));
    readings[reading_count].position = played_s(ring);
    readings[reading_count].time = now_s();
    return readings[reading_count++].position;
}

/* Prints the play position at each pulse. The cursor moves in steps, so it is averaged around that moment. */
static inline void print_pulse_positions(void)
{
    for (int pulse = 0; pulse < pulse_count; pulse++) {
        double sum = 0, count = 0;
        for (int i = 0; i < reading_count; i++)
            if (fabs(readings[i].time - pulse_times[pulse]) < 0.05)
                sum += readings[i].position + pulse_times[pulse] - readings[i].time, count++;
        printf("pulse %f\n", count ? sum / count : -1);
    }
}
