/* A window, and waiting beside it. */
#pragma once
#include "client.h"

#include <tchar.h>

/* Runs the message loop until `condition`, which may read devices, holds. */
#define UNTIL(condition)                                            \
    for (DWORD start_ = GetTickCount(); !(condition); pump()) {     \
        if (GetTickCount() - start_ > 30000)                        \
            CHECK(!"in time: " #condition);                         \
    }

static inline void pump(void)
{
    MSG message;
    Sleep(2);
    while (PeekMessage(&message, NULL, 0, 0, PM_REMOVE))
        DispatchMessage(&message);
}

static inline void bring_to_front(HWND window)
{
    UNTIL((SetForegroundWindow(window), pump(), GetForegroundWindow() == window));
}

static inline HWND open_window(WNDPROC procedure)
{
    WNDCLASS class = {.lpfnWndProc = procedure ? procedure : DefWindowProc, .lpszClassName = _T("game")};
    RegisterClass(&class);
    HWND window = CreateWindow(_T("game"), _T("game"), WS_POPUP | WS_VISIBLE, 0, 0, 640, 480, NULL, NULL, NULL, NULL);
    bring_to_front(window);
    return window;
}
