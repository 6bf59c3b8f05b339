/* threads SCENE: a DirectSound whose GetStatus is slow or takes a lock, while padfeel's thread polls a buffer. */
#include "effects.h"

static IDirectSoundBuffer *buffer;
static HRESULT(WINAPI *real_get_status)(IDirectSoundBuffer *, DWORD *);
static CRITICAL_SECTION device_lock;
static volatile LONG calls_in_progress, delay_ms;

static HRESULT WINAPI get_status(IDirectSoundBuffer *self, DWORD *status)
{
    InterlockedIncrement(&calls_in_progress);
    EnterCriticalSection(&device_lock);
    Sleep(delay_ms);
    HRESULT result = real_get_status(self, status);
    LeaveCriticalSection(&device_lock);
    InterlockedDecrement(&calls_in_progress);
    return result;
}

static void wait_for_poll(void)
{
    for (double deadline = now_s() + 30; !calls_in_progress; Sleep(1))
        CHECK(now_s() < deadline);
}

/* DirectSound calls hooked methods under its own lock, for which padfeel's thread is waiting. */
static void calls_under_lock(void)
{
    EnterCriticalSection(&device_lock);
    wait_for_poll();
    CHECK(IDirectSoundBuffer_AddRef(buffer) == 2 && IDirectSoundBuffer_Release(buffer) == 1);
    LeaveCriticalSection(&device_lock);
}

static void last_release(void)
{
    delay_ms = 200;
    wait_for_poll();
    CHECK(IDirectSoundBuffer_Release(buffer) == 0);
    CHECK(calls_in_progress == 0);
}

int main(int argc, char **argv)
{
    InitializeCriticalSection(&device_lock);
    device = open_device();
    buffer = make_effect(500, silence).buffer;
    OK(IDirectSoundBuffer_Play(buffer, 0, 0, DSBPLAY_LOOPING));

    static IDirectSoundBufferVtbl methods;
    methods = *buffer->lpVtbl;
    real_get_status = methods.GetStatus;
    methods.GetStatus = get_status;
    buffer->lpVtbl = &methods;
    SCENE(calls_under_lock);
    SCENE(last_release);
    return 2;
}
