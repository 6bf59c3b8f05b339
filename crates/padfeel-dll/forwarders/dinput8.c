#define DIRECTINPUT_VERSION 0x0800
#include "forward.h"

#include <dinput.h>
#include <wchar.h>

const WCHAR system_name[] = L"dinput8.dll";

/* Whether `module` is in System32 or SysWOW64. Wine builds WinMM's joysticks and Windows.Gaming.Input on DirectInput,
 * and those must see the real devices, as they do on Windows. */
static BOOL is_system_module(HINSTANCE module)
{
    WCHAR prefix[MAX_PATH + 8] = L"", path[MAX_PATH + 1] = L"";
    GetSystemWindowsDirectoryW(prefix, MAX_PATH);
    GetModuleFileNameW(module, path, MAX_PATH);
    wcscat(prefix, L"\\sys");
    return !_wcsnicmp(path, prefix, wcslen(prefix));
}

HRESULT WINAPI DirectInput8Create(HINSTANCE instance, DWORD version, REFIID iid, void **input, IUnknown *outer)
{
    FORWARD_CREATION(DirectInput8Create, iid, input, outer || is_system_module(instance), instance, version, iid,
                     input, outer);
}

const DIDATAFORMAT *WINAPI GetdfDIJoystick(void)
{
    /* Wine lacks this export. */
    FIND_NEXT(GetdfDIJoystick, &c_dfDIJoystick);
    return next();
}
