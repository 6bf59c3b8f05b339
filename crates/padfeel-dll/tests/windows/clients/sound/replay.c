/* Plays the same half second every time: noise in one ear, through volume, frequency and 3D settings. */
#include "effects.h"

static double hiss(double time)
{
    return 0.5 + 0.3 * noise(time); /* never silent, so that a gap in the recording can be told from the sound */
}

int main(void)
{
    device = open_device();
    Ring ring = make_ring(device, DSBCAPS_CTRL3D, 22050, 1, 11025);
    write_ring(&ring, 5000, ring.frames, 0, hiss);
    OK(IDirectSound3DBuffer_SetPosition(source_of(ring.buffer), 1, 0, 1.5, DS3D_IMMEDIATE));
    OK(IDirectSoundBuffer_SetVolume(ring.buffer, -300));
    OK(IDirectSoundBuffer_SetFrequency(ring.buffer, 24000));
    start_heartbeat();
    Sleep(200);
    OK(IDirectSoundBuffer_Play(ring.buffer, 0, 0, 0));
    wait_until_stopped(ring.buffer);
    Sleep(300);
    return 0;
}
