/* What the test clients share. A client exits with 0 only if all its checks held. */
#pragma once
#define COBJMACROS
#define DIRECTINPUT_VERSION 0x0800
#include <windows.h>

#include <dinput.h>
#include <dsound.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                    \
    do {                                                                    \
        if (!(condition)) {                                                 \
            printf("%s:%d: failed: %s\n", __FILE__, __LINE__, #condition); \
            exit(1);                                                        \
        }                                                                   \
    } while (0)

#define CHECK_RESULT(call, expected)                                                        \
    do {                                                                                    \
        HRESULT result_ = (call);                                                           \
        if (result_ != (expected)) {                                                        \
            printf("%s:%d: %s gave %08lx, not %s\n", __FILE__, __LINE__, #call, result_, #expected); \
            exit(1);                                                                        \
        }                                                                                   \
    } while (0)

#define OK(call) CHECK_RESULT(call, S_OK)

/* Runs the function `name` if the first argument names it. */
#define SCENE(name) if (!strcmp(argv[1], #name)) return name(), 0

/* Makes padfeel panic in the next call that this thread makes to it. */
static inline void provoke_panic(void)
{
    ((void (*)(void))(void *)GetProcAddress(GetModuleHandleA("padfeel.dll"), "padfeel_provoke_panic"))();
}
