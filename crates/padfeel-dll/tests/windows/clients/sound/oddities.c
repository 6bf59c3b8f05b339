/* oddities SCENE: uses DirectSound in ways that are allowed but rare, and checks that shots are still felt. */
#include "effects.h"

#include <mmreg.h>

static IDirectSoundBuffer *make_buffer(const WAVEFORMATEX *format, int frames)
{
    IDirectSoundBuffer *buffer;
    /* The description has its size from before DirectX 7. */
    DSBUFFERDESC desc = {sizeof(DSBUFFERDESC1), DSBCAPS_GLOBALFOCUS | DSBCAPS_CTRLVOLUME, frames * format->nBlockAlign, 0,
                         (void *)format};
    OK(IDirectSound_CreateSoundBuffer(device, &desc, &buffer, NULL));
    return buffer;
}

/* `extra_bytes` of 22 or more make the format extensible. */
static void hear_format(WORD tag, WORD bits, WORD channels, DWORD rate, WORD extra_bytes, Sound sound, int pulses)
{
    /* Each blast is louder than the last, which the detector has taken into its background. */
    static double level = 0.12;
    level *= pulses ? 1.7 : 1;
    WORD align = channels * bits / 8, bytes = bits / 8;
    struct {
        WAVEFORMATEXTENSIBLE wave;
        BYTE more[64];
    } format = {{{extra_bytes < 22 ? tag : WAVE_FORMAT_EXTENSIBLE, channels, rate, rate * align, align, bits, extra_bytes},
                 {bits},
                 (1 << channels) - 1,
                 {tag, 0, 0x10, {0x80, 0, 0, 0xaa, 0, 0x38, 0x9b, 0x71}}}};
    IDirectSoundBuffer *buffer = make_buffer(&format.wave.Format, rate / 2);
    BYTE *samples;
    DWORD size;
    OK(IDirectSoundBuffer_Lock(buffer, 0, 0, (void **)&samples, &size, NULL, NULL, DSBLOCK_ENTIREBUFFER));
    for (DWORD i = 0; i < size / bytes; i++) {
        float real = i % channels > 1 ? 0 : level * sound((double)(i / channels) / rate);
        unsigned whole = (int)(real * 0x7fffff00) + (bits == 8 ? 0x80000000 : 0);
        memcpy(samples + i * bytes, tag == WAVE_FORMAT_PCM ? (BYTE *)&whole + 4 - bytes : (BYTE *)&real, bytes);
    }
    OK(IDirectSoundBuffer_Unlock(buffer, samples, size, NULL, 0));
    char what[99];
    sprintf(what, "tag %d, %d bits, %d channels, %lu Hz, %d more bytes", tag, bits, channels, rate, extra_bytes);
    hear(buffer, pulses, what);
    CHECK(IDirectSoundBuffer_Release(buffer) == 0);
}

static double garbage(double time)
{
    return (double[]){NAN, INFINITY, -INFINITY, 1e30, 1e-40}[(int)(time * 1000) % 5];
}

static void formats(void)
{
    hear_format(WAVE_FORMAT_IEEE_FLOAT, 32, 2, 44100, 0, garbage, 0);
    hear_format(WAVE_FORMAT_PCM, 8, 2, 8000, 0, noisy_blast, 1);
    hear_format(WAVE_FORMAT_PCM, 24, 6, 96000, 22, noisy_blast, 1);
    hear_format(WAVE_FORMAT_PCM, 32, 1, 200000, 40, noisy_blast, 1);
    hear_format(WAVE_FORMAT_IEEE_FLOAT, 32, 8, 48000, 22, noisy_blast, 1);
}

/* More buffers than a game has, down to one frame long, and more of them playing than padfeel has voices for. */
static void crowd(void)
{
    static IDirectSoundBuffer *buffers[4000];
    WAVEFORMATEX format = {WAVE_FORMAT_PCM, 1, 8000, 32000, 4, 32};
    for (int i = 0; i < ARRAYSIZE(buffers); i++)
        buffers[i] = make_buffer(&format, 1 + i);
    for (int i = 0; i < ARRAYSIZE(buffers); i += 5) {
        OK(IDirectSoundBuffer_SetVolume(buffers[i], DSBVOLUME_MIN)); /* or Wine's mixer could not keep up */
        OK(IDirectSoundBuffer_Play(buffers[i], 0, 0, DSBPLAY_LOOPING));
    }
    Sleep(100);
    for (int i = 0; i < ARRAYSIZE(buffers); i += 5)
        CHECK(IDirectSoundBuffer_Release(buffers[i * 7 % ARRAYSIZE(buffers)]) == 0);
    Sleep(100);
    hear(make_effect(170, shot).buffer, 1, "among thousands of buffers");
}

/* As after a change of the game's sound settings. */
static void restarts(void)
{
    IDirectSound3DListener *listener = open_listener(device);
    OK(IDirectSound3DListener_SetPosition(listener, 1e6, 0, 0, DS3D_IMMEDIATE));
    IDirectSound3DListener_Release(listener);
    for (int i = 0; i < 4; i++) {
        IUnknown *unknown;
        IDirectSoundBuffer *buffer = make_effect(50, silence).buffer, *again;
        IDirectSound3DBuffer *source = source_of(buffer);
        OK(IDirectSoundBuffer_Play(buffer, 0, 0, DSBPLAY_LOOPING));
        OK(IDirectSound_QueryInterface(device, &IID_IUnknown, (void **)&unknown));
        /* The last reference to each object goes through an interface that is not the one it came by. */
        if (i & 1)
            IDirectSound_Release(device);
        IDirectSoundBuffer_Release(buffer);
        if (i & 2) {
            OK(IDirectSound3DBuffer_QueryInterface(source, &IID_IDirectSoundBuffer, (void **)&again));
            OK(IDirectSoundBuffer_Play(again, 0, 0, DSBPLAY_LOOPING));
            IDirectSoundBuffer_Release(again);
        }
        IDirectSound3DBuffer_Release(source);
        if (!(i & 1))
            IDirectSound_Release(device);
        IUnknown_Release(unknown);
        Sleep(20);
        device = open_device();
    }
    hear(make_effect(170, shot).buffer, 1, "at the listener of a new device");
}

static volatile LONG rounds;
/* Wine keeps a buffer's duplicates in a list with no lock, and corrupts the heap if two threads change it at once. */
static SRWLOCK duplicates = SRWLOCK_INIT;

static DWORD WINAPI churn(void *shared)
{
    for (;; InterlockedIncrement(&rounds), Sleep(rounds % 16 == 0)) {
        IDirectSoundBuffer *duplicate;
        Ring ring = make_effect(5, silence);
        AcquireSRWLockExclusive(&duplicates);
        OK(IDirectSound_DuplicateSoundBuffer(device, shared, &duplicate));
        ReleaseSRWLockExclusive(&duplicates);
        OK(IDirectSoundBuffer_Play(ring.buffer, 0, 0, DSBPLAY_LOOPING));
        OK(IDirectSoundBuffer_Play(duplicate, 0, 0, 0));
        write_ring(&ring, 50, ring.frames, 0, silence);
        IDirectSoundBuffer_AddRef((IDirectSoundBuffer *)shared);
        OK(IDirectSoundBuffer_SetFrequency((IDirectSoundBuffer *)shared, 100 + rounds % 199900));
        IDirectSoundBuffer_Release((IDirectSoundBuffer *)shared);
        CHECK(IDirectSoundBuffer_Release(ring.buffer) == 0);
        AcquireSRWLockExclusive(&duplicates);
        CHECK(IDirectSoundBuffer_Release(duplicate) == 0);
        ReleaseSRWLockExclusive(&duplicates);
    }
    return 0;
}

/* The threads are still at it when the game exits. */
static void threads(void)
{
    IDirectSoundBuffer *shared = make_effect(50, silence).buffer, *rifle = make_effect(170, shot).buffer;
    OK(IDirectSoundBuffer_Play(shared, 0, 0, DSBPLAY_LOOPING));
    for (int i = 0; i < 3; i++)
        CreateThread(NULL, 0, churn, shared, 0, NULL);
    for (int shots = 0; shots < 3 || rounds < 1000; shots++)
        hear(rifle, 1, "while other threads make and release buffers");
}

int main(int argc, char **argv)
{
    device = open_device();
    wait_for_pad();
    SCENE(formats);
    SCENE(crowd);
    SCENE(restarts);
    SCENE(threads);
    return 2;
}
