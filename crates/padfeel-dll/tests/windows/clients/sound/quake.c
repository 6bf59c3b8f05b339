/* quake SECONDS: mixes as Quake III does, with DirectSound through COM and one ring that is locked whole each frame. */
#include "buffers.h"

static const double FIRST_BLAST_S = 1.2, BLAST_PERIOD_S = 0.9, MIX_AHEAD_S = 0.2;

static double mix(double time)
{
    return music(time) + (time < FIRST_BLAST_S ? 0 : blast(fmod(time - FIRST_BLAST_S, BLAST_PERIOD_S)));
}

int main(int argc, char **argv)
{
    double seconds = atof(argv[1]);
    IDirectSound *device;
    CHECK(LoadLibraryA("dinput8.dll"));
    OK(CoInitialize(NULL));
    OK(CoCreateInstance(&CLSID_DirectSound8, NULL, CLSCTX_INPROC_SERVER, &IID_IDirectSound8, (void **)&device));
    OK(IDirectSound_Initialize(device, NULL));
    OK(IDirectSound_SetCooperativeLevel(device, GetDesktopWindow(), DSSCL_PRIORITY));
    Ring ring = make_ring(device, DSBCAPS_LOCSOFTWARE, 22050, 2, 16384);
    wait_for_pad();
    OK(IDirectSoundBuffer_Play(ring.buffer, 0, 0, DSBPLAY_LOOPING));

    for (int tick = 0; read_position(&ring) < seconds; tick++, Sleep(1)) {
        if (tick % 12)
            continue;
        void *memory, *wrapped;
        DWORD bytes, wrapped_bytes;
        OK(IDirectSoundBuffer_Lock(ring.buffer, 0, 4 * ring.frames, &memory, &bytes, &wrapped, &wrapped_bytes, 0));
        for (; ring.written < ring.played + MIX_AHEAD_S * ring.rate; ring.written++)
            render(&ring, (short *)memory + 2 * (ring.written % ring.frames), ring.written, 1, mix);
        OK(IDirectSoundBuffer_Unlock(ring.buffer, memory, bytes, NULL, 0));
    }

    for (double time = FIRST_BLAST_S; time < seconds; time += BLAST_PERIOD_S)
        printf("sound %f\n", time);
    print_pulse_positions();
    return 0;
}
