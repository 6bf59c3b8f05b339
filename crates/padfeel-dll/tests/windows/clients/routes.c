/* routes STEP...: reaches DirectSound and DirectInput in each way named, importing neither DLL. */
#include "client.h"

typedef HRESULT(WINAPI *CreateSound)(const GUID *, IDirectSound **, IUnknown *);
typedef HRESULT(WINAPI *CreateInput)(HINSTANCE, DWORD, REFIID, void **, IUnknown *);

static void *find(const char *dll, const char *name)
{
    void *export = GetProcAddress(LoadLibraryA(dll), name);
    CHECK(export);
    return export;
}

static void use_sound(IDirectSound *sound)
{
    DSCAPS caps = {.dwSize = sizeof caps};
    OK(IDirectSound_GetCaps(sound, &caps));
    CHECK(IDirectSound_Release(sound) == 0);
}

static void use_input(IDirectInput8A *input)
{
    IDirectInputDevice8A *keyboard;
    OK(IDirectInput8_CreateDevice(input, &GUID_SysKeyboard, &keyboard, NULL));
    CHECK(IDirectInputDevice8_Release(keyboard) == 0);
    CHECK(IDirectInput8_Release(input) == 0);
}

static void sound_by_export(const char *name)
{
    IDirectSound *sound;
    OK(((CreateSound)find("dsound.dll", name))(NULL, &sound, NULL));
    use_sound(sound);
}

static void input_by_export(const char *name)
{
    IDirectInput8A *input;
    CreateInput create = find("dinput8.dll", name);
    OK(create(GetModuleHandleA(NULL), DIRECTINPUT_VERSION, &IID_IDirectInput8A, (void **)&input, NULL));
    use_input(input);
}

static DWORD WINAPI sound_by_com(void *class)
{
    IDirectSound *sound;
    OK(CoInitialize(NULL));
    OK(CoCreateInstance(class, NULL, CLSCTX_INPROC_SERVER, &IID_IDirectSound, (void **)&sound));
    OK(IDirectSound_Initialize(sound, NULL));
    use_sound(sound);
    CoUninitialize();
    return 0;
}

static void input_by_com(void)
{
    IDirectInput8A *input;
    OK(CoInitialize(NULL));
    OK(CoCreateInstance(&CLSID_DirectInput8, NULL, CLSCTX_INPROC_SERVER, &IID_IDirectInput8A, (void **)&input));
    OK(IDirectInput8_Initialize(input, GetModuleHandleA(NULL), DIRECTINPUT_VERSION));
    use_input(input);
    CoUninitialize();
}

/* Gives the system's factory a copy of its vtable, as an overlay may, and creates an object through the copy. */
static void create_through_copied_vtable(REFCLSID class, REFIID iid)
{
    IClassFactory *factory;
    IUnknown *object;
    CHECK(SUCCEEDED(CoInitialize(NULL)));
    OK(CoGetClassObject(class, CLSCTX_INPROC_SERVER, NULL, &IID_IClassFactory, (void **)&factory));
    IClassFactoryVtbl *copy = malloc(sizeof *copy);
    *copy = *factory->lpVtbl;
    DWORD protection;
    CHECK(VirtualProtect(factory, sizeof *factory, PAGE_EXECUTE_READWRITE, &protection));
    factory->lpVtbl = copy;
    OK(IClassFactory_CreateInstance(factory, NULL, iid, (void **)&object));
    /* This shows padfeel the copy, which it must not hook a second time. */
    __typeof__(&DllGetClassObject) get_class_object = find(iid == &IID_IDirectSound ? "dsound.dll" : "dinput8.dll", "DllGetClassObject");
    OK(get_class_object(class, &IID_IClassFactory, (void **)&factory));
    OK(IClassFactory_CreateInstance(factory, NULL, iid, (void **)&object));
}

/* Built as a DLL, this file stands for a library such as eax.dll, which creates DirectSound for the game. */
__declspec(dllexport) void create_for_the_game(void)
{
    WaitForSingleObject(CreateThread(NULL, 0, sound_by_com, (void *)&CLSID_DirectSound8, 0, NULL), INFINITE);
}

/* The system's DLL must have the same function at each of its ordinals as ours has. */
static void compare_exports(const char *dll, const char *const *names)
{
    char path[MAX_PATH];
    HMODULE ours = LoadLibraryA(dll);
    GetSystemDirectoryA(path, sizeof path);
    HMODULE system = LoadLibraryA(strcat(strcat(path, "\\"), dll));
    CHECK(ours && system && ours != system);
    for (int ordinal = 1; *names; ordinal++, names++) {
        CHECK(GetProcAddress(ours, *names));
        CHECK(GetProcAddress(ours, *names) == GetProcAddress(ours, MAKEINTRESOURCEA(ordinal)));
        CHECK(GetProcAddress(system, *names) == GetProcAddress(system, MAKEINTRESOURCEA(ordinal)));
    }
}

static BOOL CALLBACK count_device(GUID *guid, const char *description, const char *module, void *count)
{
    ++*(int *)count;
    return TRUE;
}

static void exports(void)
{
    compare_exports("dinput8.dll", (const char *[]){"DirectInput8Create", "DllCanUnloadNow", "DllGetClassObject",
                                                    "DllRegisterServer", "DllUnregisterServer", "GetdfDIJoystick",
                                                    NULL});
    compare_exports("dsound.dll",
                    (const char *[]){"DirectSoundCreate", "DirectSoundEnumerateA", "DirectSoundEnumerateW",
                                     "DllCanUnloadNow", "DllGetClassObject", "DirectSoundCaptureCreate",
                                     "DirectSoundCaptureEnumerateA", "DirectSoundCaptureEnumerateW", "GetDeviceID",
                                     "DirectSoundFullDuplexCreate", "DirectSoundCreate8",
                                     "DirectSoundCaptureCreate8", NULL});
    int devices = 0;
    OK(((__typeof__(&DirectSoundEnumerateA))find("dsound.dll", "DirectSoundEnumerateA"))(count_device, &devices));
    CHECK(devices > 1);
    CHECK_RESULT(((CreateSound)find("dsound.dll", "DirectSoundCreate"))(NULL, NULL, NULL), DSERR_INVALIDPARAM);
}

static void unload(const char *dll)
{
    HMODULE module = LoadLibraryA(dll);
    for (int i = 0; i < 10; i++)
        FreeLibrary(module);
}

int main(int argc, char **argv)
{
    while (*++argv) {
#define STEP(name) else if (!strcmp(*argv, name))
        if (!strcmp(*argv, "exports")) exports();
        STEP("load-dsound") CHECK(LoadLibraryA("dsound.dll"));
        STEP("load-dinput8") CHECK(LoadLibraryA("dinput8.dll"));
        STEP("expect-only-forwarder") CHECK(!GetModuleHandleA("padfeel.dll") && !GetModuleHandleA("dsoundHooked.dll"));
        STEP("sound-by-copied-vtable") create_through_copied_vtable(&CLSID_DirectSound, &IID_IDirectSound);
        STEP("input-by-copied-vtable") create_through_copied_vtable(&CLSID_DirectInput8, &IID_IDirectInput8A);
        STEP("unload") unload("dsound.dll"), unload("dinput8.dll");
        STEP("sound-device-id") OK(((__typeof__(&GetDeviceID))find("dsound.dll", "GetDeviceID"))(&(GUID){1}, &(GUID){0}));
        STEP("sound-by-name") sound_by_export("DirectSoundCreate8");
        STEP("sound-by-ordinal") sound_by_export(MAKEINTRESOURCEA(1));
        STEP("sound-by-com") sound_by_com((void *)&CLSID_DirectSound);
        STEP("sound-by-library") ((void (*)(void))find("eax.dll", "create_for_the_game"))();
        STEP("input-by-name") input_by_export("DirectInput8Create");
        STEP("input-by-com") input_by_com();
        STEP("temporary-folder-above") SetEnvironmentVariableA("TMP", "..");
        STEP("panic") provoke_panic();
        STEP("wait-for-quit") while (GetFileAttributesA("quit") == INVALID_FILE_ATTRIBUTES) Sleep(50);
        else CHECK(!"known step");
    }
    return 0;
}
