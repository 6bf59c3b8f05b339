/* ends SCENE: the game, its turn in front or padfeel comes to an end while the motors run. */
#include "effects.h"
#include "window.h"

enum { STATUS = 77 };

static IDirectSoundBuffer *buffer;

static void shake(void)
{
    device = open_device();
    buffer = make_effect(170, shot).buffer;
    wait_for_pad();
    OK(IDirectSoundBuffer_Play(buffer, 0, 0, DSBPLAY_LOOPING));
    UNTIL(pad_level);
}

static void exits(void)
{
    shake();
    ExitProcess(STATUS);
}

static void terminates(void)
{
    shake();
    TerminateProcess(OpenProcess(PROCESS_TERMINATE, FALSE, GetCurrentProcessId()), STATUS);
}

static void crashes(void)
{
    shake();
    *(volatile int *)NULL = 0;
}

static LONG WINAPI report_crash(EXCEPTION_POINTERS *exception)
{
    /* The C library would need more stack than is left. */
    static const char line[] = "the game's own filter ran\n";
    WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), line, sizeof line - 1, &(DWORD){0}, NULL);
    return exception->ExceptionRecord->ExceptionCode == STATUS ? EXCEPTION_CONTINUE_EXECUTION : EXCEPTION_EXECUTE_HANDLER;
}

static DWORD WINAPI recurse(void *depth)
{
    volatile char frame[256] = {1};
    return frame[0] ? recurse((char *)depth + 1) + frame[1] : 0;
}

/* It goes on from one exception, and is still felt. Then a thread runs out of stack. */
static void has_a_filter(void)
{
    SetUnhandledExceptionFilter(report_crash);
    shake();
    RaiseException(STATUS, 0, 0, NULL);
    OK(IDirectSoundBuffer_Stop(buffer));
    UNTIL(!pad_level);
    OK(IDirectSoundBuffer_Play(buffer, 0, 0, DSBPLAY_LOOPING));
    UNTIL(pad_level);
    /* 64-bit Wine would end only that thread, and call no filter. */
    if (sizeof(void *) == 8)
        RaiseException(EXCEPTION_STACK_OVERFLOW, 0, 0, NULL);
    WaitForSingleObject(CreateThread(NULL, 0, recurse, NULL, 0, NULL), INFINITE);
}

/* The call that panics still succeeds, and so does all that follows. */
static void padfeel_panics(void)
{
    shake();
    provoke_panic();
    OK(IDirectSoundBuffer_Stop(buffer));
    UNTIL(!pad_level);
    buffer = make_effect(170, shot).buffer;
    play(buffer);
    wait_until_stopped(buffer);
    CHECK(IDirectSoundBuffer_Release(buffer) == 0 && IDirectSound_Release(device) == 0);
}

static double since_motors_s(void)
{
    static double last_s;
    last_s = pad_level || !last_s ? now_s() : last_s;
    return now_s() - last_s;
}

/* The game has no DirectInput device, and its sound goes on behind other windows. */
static void goes_behind(void)
{
    HWND window = open_window(NULL);
    shake();
    bring_to_front(GetDesktopWindow());
    UNTIL(since_motors_s() > 1);
    bring_to_front(window);
    UNTIL(pad_level);
}

int main(int argc, char **argv)
{
    SCENE(exits);
    SCENE(terminates);
    SCENE(crashes);
    SCENE(has_a_filter);
    SCENE(padfeel_panics);
    SCENE(goes_behind);
    return 2;
}
