/* Plays a tone in the third of four channels: the centre by this channel mask, and the back left by default. */
#include "effects.h"

#include <mmreg.h>

int main(void)
{
    enum { RATE = 48000, CHANNELS = 4, FRAME_BYTES = 2 * CHANNELS, FRAMES = RATE / 2 };
    WAVEFORMATEXTENSIBLE format = {{WAVE_FORMAT_EXTENSIBLE, CHANNELS, RATE, RATE * FRAME_BYTES, FRAME_BYTES, 16, 22},
                                   {16},
                                   SPEAKER_FRONT_LEFT | SPEAKER_FRONT_RIGHT | SPEAKER_FRONT_CENTER | SPEAKER_BACK_CENTER,
                                   {WAVE_FORMAT_PCM, 0, 0x10, {0x80, 0, 0, 0xaa, 0, 0x38, 0x9b, 0x71}}};
    DSBUFFERDESC desc = {sizeof desc, DSBCAPS_GLOBALFOCUS, FRAMES * FRAME_BYTES, 0, &format.Format};
    IDirectSoundBuffer *buffer;
    short(*frames)[CHANNELS];
    DWORD size;
    OK(IDirectSound_CreateSoundBuffer(open_device(), &desc, &buffer, NULL));
    OK(IDirectSoundBuffer_Lock(buffer, 0, 0, (void **)&frames, &size, NULL, NULL, DSBLOCK_ENTIREBUFFER));
    memset(frames, 0, size);
    for (int index = 0; index < FRAMES; index++)
        frames[index][2] = 16000 * tone(440, (double)index / RATE);
    OK(IDirectSoundBuffer_Unlock(buffer, frames, size, NULL, 0));
    OK(IDirectSoundBuffer_Play(buffer, 0, 0, DSBPLAY_LOOPING));
    while (GetFileAttributesA("quit") == INVALID_FILE_ATTRIBUTES)
        Sleep(20);
    return 0;
}
