/* Another mod's dinput8.dll, next in the chain. Its machine has an Xbox pad and a wheel with force feedback. */
#define CONST_VTABLE
#include "client.h"

struct controller {
    IDirectInputDevice8A interface_;
    DIDEVICEINSTANCEA info;
    const WCHAR *path;
};

static HRESULT WINAPI not_counted(void *object)
{
    return 1;
}

static HRESULT WINAPI get_info(IDirectInputDevice8A *device, DIDEVICEINSTANCEA *info)
{
    *info = ((struct controller *)device)->info;
    return DI_OK;
}

static HRESULT WINAPI get_property(IDirectInputDevice8A *device, REFGUID property, DIPROPHEADER *header)
{
    CHECK(property == DIPROP_GUIDANDPATH && header->dwSize == sizeof(DIPROPGUIDANDPATH));
    wcscpy(((DIPROPGUIDANDPATH *)header)->wszPath, ((struct controller *)device)->path);
    return DI_OK;
}

static HRESULT WINAPI create_effect(IDirectInputDevice8A *device, REFGUID kind, const DIEFFECT *effect,
                                    IDirectInputEffect **made, IUnknown *outer)
{
    return DI_DOWNLOADSKIPPED;
}

static HRESULT WINAPI build_action_map(IDirectInputDevice8A *device, DIACTIONFORMATA *map, const char *user, DWORD flags)
{
    return DI_WRITEPROTECT;
}

static const IDirectInputDevice8AVtbl controller_methods = {
    .AddRef = (void *)not_counted,
    .Release = (void *)not_counted,
    .GetDeviceInfo = get_info,
    .GetProperty = get_property,
    .CreateEffect = create_effect,
    .BuildActionMap = build_action_map,
};

static struct controller controllers[] = {
    {{&controller_methods}, {sizeof(DIDEVICEINSTANCEA), {1}, {0x028e045e}, 0x10215, "Xbox pad", "Xbox pad"},
     L"\\\\?\\HID#VID_045E&PID_028E&IG_00#1"},
    {{&controller_methods}, {sizeof(DIDEVICEINSTANCEA), {2}, {0xc262046d}, 0x10316, "Wheel", "Wheel"},
     L"\\\\?\\HID#VID_046D&PID_C262&IG_00#1"},
};

static HRESULT WINAPI enumerate(IDirectInput8A *input, DWORD type, LPDIENUMDEVICESCALLBACKA callback, void *context,
                                DWORD flags)
{
    for (int i = flags & DIEDFL_FORCEFEEDBACK ? 1 : 0; i < 2 && callback(&controllers[i].info, context); i++) {}
    return DI_OK;
}

static HRESULT WINAPI create_device(IDirectInput8A *input, REFGUID guid, IDirectInputDevice8A **device, IUnknown *outer)
{
    if (guid->Data1 != 1 && guid->Data1 != 2)
        return DIERR_DEVICENOTREG;
    *device = &controllers[guid->Data1 - 1].interface_;
    return DI_OK;
}

static HRESULT WINAPI get_status(IDirectInput8A *input, REFGUID guid)
{
    return DI_OK;
}

static HRESULT WINAPI no_other_interface(IDirectInput8A *input, REFIID iid, void **object)
{
    *object = NULL;
    return E_NOINTERFACE;
}

__declspec(dllexport) HRESULT WINAPI DirectInput8Create(HINSTANCE module, DWORD version, REFIID iid, void **object,
                                                        IUnknown *outer)
{
    static const IDirectInput8AVtbl methods = {no_other_interface, (void *)not_counted, (void *)not_counted,
                                               create_device,      enumerate,           get_status};
    static IDirectInput8A input = {&methods};
    *object = &input;
    return DI_OK;
}
