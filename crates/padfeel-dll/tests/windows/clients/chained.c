/* Another mod's dinput8.dll or dsound.dll. With -DLOADER it goes on to dinput8Hooked.dll, as an ASI loader does. */
#include "client.h"

__declspec(dllexport) HRESULT WINAPI DirectInput8Create(HINSTANCE instance, DWORD version, REFIID iid, void **input,
                                                        IUnknown *outer)
{
#ifdef LOADER
    HMODULE next = LoadLibraryW(L"dinput8Hooked.dll");
#else
    HMODULE next = LoadLibraryW(L"C:\\windows\\system32\\dinput8.dll");
#endif
    puts("the mod made DirectInput");
    return ((__typeof__(&DirectInput8Create))(void *)GetProcAddress(next, "DirectInput8Create"))(instance, version, iid,
                                                                                                 input, outer);
}

/* Through COM, which we also watch, and so must not adopt twice. */
__declspec(dllexport) HRESULT WINAPI DirectSoundCreate8(LPCGUID device, IDirectSound8 **sound, IUnknown *outer)
{
    puts("the mod made DirectSound");
    CoInitialize(NULL);
    OK(CoCreateInstance(&CLSID_DirectSound8, outer, CLSCTX_INPROC_SERVER, &IID_IDirectSound8, (void **)sound));
    return IDirectSound8_Initialize(*sound, device);
}

static HRESULT WINAPI query_factory(IClassFactory *factory, REFIID iid, void **found)
{
    *found = IsEqualIID(iid, &IID_IClassFactory) ? factory : NULL;
    return *found ? S_OK : E_NOINTERFACE;
}

static ULONG WINAPI count_factory(IClassFactory *factory)
{
    return 1;
}

static HRESULT WINAPI create_sound(IClassFactory *factory, IUnknown *outer, REFIID iid, void **sound)
{
    puts("the mod's factory made DirectSound");
    return CoCreateInstance(&CLSID_DirectSound8, outer, CLSCTX_INPROC_SERVER, iid, sound);
}

__declspec(dllexport) HRESULT WINAPI DllGetClassObject(REFCLSID class, REFIID iid, void **found)
{
    static IClassFactoryVtbl methods = {query_factory, count_factory, count_factory, create_sound};
    static IClassFactory factory = {&methods};
    BOOL is_sound = IsEqualCLSID(class, &CLSID_DirectSound) || IsEqualCLSID(class, &CLSID_DirectSound8);
    return is_sound ? query_factory(&factory, iid, found) : CLASS_E_CLASSNOTAVAILABLE;
}
