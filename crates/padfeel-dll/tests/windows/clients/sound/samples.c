/* samples SCENE: uses static buffers as the DirectX SDK's samples do, and checks after each change whether a shot is felt. */
#include "effects.h"

static double late_shot(double time)
{
    return shot(time - 0.25);
}

static void settings(void)
{
    IDirectSound3DListener *listener = open_listener(device);
    IDirectSoundBuffer *buffer = make_effect(170, shot).buffer;
    IDirectSound3DBuffer *source = source_of(buffer);
    hear(buffer, 1, "a shot at the listener");

    OK(IDirectSoundBuffer_SetVolume(buffer, DSBVOLUME_MIN));
    hear(buffer, 0, "muted");
    OK(IDirectSoundBuffer_SetVolume(buffer, DSBVOLUME_MAX));

    OK(IDirectSound3DBuffer_SetMinDistance(source, 2, DS3D_IMMEDIATE));
    OK(IDirectSound3DBuffer_SetMaxDistance(source, 3, DS3D_IMMEDIATE));
    OK(IDirectSound3DBuffer_SetPosition(source, 4, 0, 0, DS3D_DEFERRED));
    hear(buffer, 1, "moved out of range, but deferred");
    OK(IDirectSound3DListener_CommitDeferredSettings(listener));
    hear(buffer, 0, "out of range");

    DS3DLISTENER ears = {sizeof ears};
    OK(IDirectSound3DListener_GetAllParameters(listener, &ears));
    ears.vPosition = (D3DVECTOR){4, 0, 0.25};
    OK(IDirectSound3DListener_SetAllParameters(listener, &ears, DS3D_IMMEDIATE));
    hear(buffer, 1, "the listener has followed");

    DS3DBUFFER all = {sizeof all, {4, 0, 0}, {0}, 10, 20, {0, 0, -1}, DSBVOLUME_MIN, 2, 3, DS3DMODE_NORMAL};
    OK(IDirectSound3DBuffer_SetAllParameters(source, &all, DS3D_IMMEDIATE));
    hear(buffer, 0, "pointing away");
    OK(IDirectSound3DBuffer_SetConeOrientation(source, 0, 0, 1, DS3D_IMMEDIATE));
    hear(buffer, 1, "pointing at the listener");
    OK(IDirectSound3DBuffer_SetMode(source, DS3DMODE_HEADRELATIVE, DS3D_IMMEDIATE));
    hear(buffer, 0, "out of range of the head");
    OK(IDirectSound3DListener_SetPosition(listener, 0, 0, 0, DS3D_IMMEDIATE));
}

static void memory(void)
{
    Ring original = make_effect(170, silence);
    IDirectSoundBuffer *duplicate, *newer;
    OK(IDirectSound_DuplicateSoundBuffer(device, original.buffer, &duplicate));
    write_ring(&original, 0, original.frames, 0, shot);
    CHECK(IDirectSoundBuffer_Release(original.buffer) == 0);
    OK(IDirectSoundBuffer_QueryInterface(duplicate, &IID_IDirectSoundBuffer8, (void **)&newer));
    CHECK(IDirectSoundBuffer_Release(duplicate) == 1);
    hear(newer, 1, "a duplicate of a buffer that was written later and has gone");

    Ring effect = make_effect(400, late_shot);
    play(effect.buffer);
    OK(IDirectSoundBuffer_Stop(effect.buffer));
    Sleep(300);
    expect(0, "stopped before the shot");
    play(effect.buffer);
    write_ring(&effect, 0, effect.frames, 0, silence);
    wait_until_stopped(effect.buffer);
    expect(0, "overwritten before the shot");

    play(effect.buffer);
    Sleep(100);
    write_ring(&effect, 0, 22 * 150, DSBLOCK_FROMWRITECURSOR, shot);
    wait_until_stopped(effect.buffer);
    expect(1, "written at the write cursor");
}

/* The oldest games mix for themselves into the primary buffer, here in 8 bits. */
static void primary_buffer(void)
{
    IDirectSoundBuffer *primary;
    DSBUFFERDESC desc = {sizeof desc, DSBCAPS_PRIMARYBUFFER};
    WAVEFORMATEX format = {WAVE_FORMAT_PCM, 1, 11025, 11025, 1, 8};
    OK(IDirectSound_SetCooperativeLevel(device, GetDesktopWindow(), DSSCL_WRITEPRIMARY));
    OK(IDirectSound_CreateSoundBuffer(device, &desc, &primary, NULL));
    OK(IDirectSoundBuffer_SetFormat(primary, &format));
    BYTE *samples;
    DWORD count;
    OK(IDirectSoundBuffer_Lock(primary, 0, 0, (void **)&samples, &count, NULL, NULL, DSBLOCK_ENTIREBUFFER));
    for (DWORD i = 0; i < count; i++)
        samples[i] = 128.5 + 127 * noisy_blast(i / 11025.0 - 0.2);
    OK(IDirectSoundBuffer_Unlock(primary, samples, count, NULL, 0));
    OK(IDirectSoundBuffer_Play(primary, 0, 0, DSBPLAY_LOOPING));
    expect(1, "in the primary buffer");
}

/* What we do not watch must still be there, and what is released while it plays must not be touched again. */
static void other_interfaces_and_lifetimes(void)
{
    IDirectSoundNotify *notify;
    IKsPropertySet *properties;
    Ring ring = make_ring(device, DSBCAPS_CTRLPOSITIONNOTIFY | DSBCAPS_CTRL3D, 22050, 1, 2205);
    DSBPOSITIONNOTIFY halfway = {2204, CreateEventA(NULL, FALSE, FALSE, NULL)};
    OK(IDirectSoundBuffer_QueryInterface(ring.buffer, &IID_IKsPropertySet, (void **)&properties));
    OK(IDirectSoundBuffer_QueryInterface(ring.buffer, &IID_IDirectSoundNotify, (void **)&notify));
    OK(IDirectSoundNotify_SetNotificationPositions(notify, 1, &halfway));
    CHECK_RESULT(IDirectSoundBuffer_SetPan(ring.buffer, 0), DSERR_CONTROLUNAVAIL);
    OK(IDirectSoundBuffer_Play(ring.buffer, 0, 0, DSBPLAY_LOOPING));
    CHECK(WaitForSingleObject(halfway.hEventNotify, 30000) == WAIT_OBJECT_0);
    CHECK(IDirectSoundBuffer_Release(ring.buffer) == 0);
    IDirectSoundNotify_Release(notify);
    IKsPropertySet_Release(properties);

    OK(IDirectSoundBuffer_Play(make_effect(400, late_shot).buffer, 0, 0, DSBPLAY_LOOPING));
    CHECK(IDirectSound_Release(device) == 0);
    Sleep(300);
    expect(0, "released with its device");
}

static void secondary_buffers(void)
{
    settings();
    memory();
    other_interfaces_and_lifetimes();
}

int main(int argc, char **argv)
{
    device = open_device();
    wait_for_pad();
    SCENE(secondary_buffers);
    SCENE(primary_buffer);
    return 2;
}
