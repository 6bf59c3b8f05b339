#include "forward.h"

#include <stdio.h>
#include <string.h>
#include <wchar.h>
#include <winternl.h>

enum { PATH_CHARS = 1024, DUPLICATE_NULL_TERMINATED = 1 };

NTSYSAPI void **NTAPI RtlGetCurrentPeb(void);
NTSYSAPI LONG NTAPI RtlDuplicateUnicodeString(ULONG flags, const UNICODE_STRING *source, UNICODE_STRING *copy);
NTSYSAPI BOOLEAN NTAPI RtlIsCriticalSectionLockedByThread(void *section);
NTSYSAPI void *NTAPI RtlImageDirectoryEntryToData(HMODULE module, BOOLEAN is_image, USHORT index, ULONG *size);

static HMODULE self, chained_dll, system_dll;
static void (*padfeel_begin_creation)(void);
static void (*padfeel_end_creation)(const char *, const IID *, void **);
static void (*padfeel_hook_class_factories)(void);
static LONG(NTAPI *real_load_dll)(void *, void *, void *, void *);
/* Whether the DLLs are loaded, and whether `padfeel_initialize` has been called outside the loader lock. */
static volatile LONG is_loaded, is_started;

__declspec(dllexport) void padfeel_initialize(void);

/* Wine resolves a bare DLL name to the module that it last looked up, if that has the name. Were that the system's
 * DLL, the game's next LoadLibrary would bypass the forwarder. */
static void reset_module_cache(void)
{
    GetModuleFileNameW(self, (WCHAR[MAX_PATH]){0}, MAX_PATH);
}

FARPROC find_next(const char *name)
{
    padfeel_initialize();
    FARPROC export = chained_dll ? GetProcAddress(chained_dll, name) : NULL;
    if (!export && system_dll)
        export = GetProcAddress(system_dll, name);
    reset_module_cache();
    return export;
}

void begin_creation(void)
{
    if (padfeel_end_creation)
        padfeel_begin_creation();
}

void end_creation(const char *route, const IID *iid, void **object)
{
    if (padfeel_end_creation)
        padfeel_end_creation(route, iid, object);
    reset_module_cache();
}

HRESULT WINAPI DllGetClassObject(REFCLSID class, REFIID iid, void **factory)
{
    FORWARD_CREATION(DllGetClassObject, iid, factory, NULL, class, iid, factory);
}

HRESULT WINAPI DllCanUnloadNow(void)
{
    FORWARD(DllCanUnloadNow);
}

HRESULT WINAPI DllRegisterServer(void)
{
    FORWARD(DllRegisterServer);
}

HRESULT WINAPI DllUnregisterServer(void)
{
    FORWARD(DllUnregisterServer);
}

/* Writes this DLL's path with everything from its last `separator` on replaced by `ending`. */
static WCHAR *own_path(WCHAR path[PATH_CHARS], WCHAR separator, const WCHAR *ending)
{
    DWORD room = PATH_CHARS - wcslen(ending);
    DWORD length = GetModuleFileNameW(self, path, room);
    WCHAR *end = length && length < room ? wcsrchr(path, separator) : NULL;
    if (end)
        wcscpy(end, ending);
    else
        path[0] = 0;
    return path;
}

/* Whether `log` is empty or starts with a line of padfeel's. `is_dll_log` in padfeel-host has the same test. */
static BOOL is_own_log(FILE *log)
{
    char head[49] = "";
    return !fread(head, 1, sizeof head - 1, log) || (!strncmp(head, "INFO ", 5) && strstr(head, " padfeel ")) ||
           (!strncmp(head, "ERROR ", 6) && strstr(head, ".dll cannot load "));
}

static void log_load_failure(const char *what, DWORD error)
{
    WCHAR path[PATH_CHARS];
    FILE *log = _wfopen(own_path(path, '\\', L"\\padfeel.log"), L"a+b");
    if (!log)
        return;
    if (is_own_log(log) && !fseek(log, 0, SEEK_END))
        fprintf(log, "ERROR %ls cannot load %s (Windows error %lu); passing through\r\n", system_name, what, error);
    fclose(log);
}

static void load_chain(void)
{
    WCHAR path[PATH_CHARS];
    own_path(path, '.', L"Hooked.dll");
    if (GetFileAttributesW(path) != INVALID_FILE_ATTRIBUTES && !(chained_dll = LoadLibraryW(path)))
        log_load_failure("the chained DLL", GetLastError());

    GetSystemDirectoryW(path, MAX_PATH);
    system_dll = LoadLibraryW(wcscat(wcscat(path, L"\\"), system_name));
}

static void load_padfeel(void)
{
    WCHAR path[PATH_CHARS];
    HMODULE padfeel = LoadLibraryW(own_path(path, '\\', L"\\padfeel.dll"));
    void (*attach)(HMODULE, HMODULE) = padfeel ? (void *)GetProcAddress(padfeel, "padfeel_attach") : NULL;
    if (!attach) {
        log_load_failure("padfeel.dll", GetLastError());
        return;
    }
    attach(self, chained_dll ? chained_dll : system_dll);
    padfeel_hook_class_factories = (void *)GetProcAddress(padfeel, "padfeel_hook_class_factories");
    padfeel_begin_creation = (void *)GetProcAddress(padfeel, "padfeel_begin_creation");
    padfeel_end_creation = (void *)GetProcAddress(padfeel, "padfeel_end_creation");
}

static BOOL holds_loader_lock(void)
{
    /* PEB.LoaderLock, at this offset in every Windows NT and in Wine. */
    return RtlIsCriticalSectionLockedByThread(RtlGetCurrentPeb()[sizeof(void *) == 8 ? 0x110 / 8 : 0xa0 / 4]);
}

/* Takes no lock, because a thread that waited for it could hold the loader lock. Loading twice is harmless. */
void padfeel_initialize(void)
{
    if (is_loaded && is_started)
        return;
    BOOL is_first_start = !holds_loader_lock() && !InterlockedExchange(&is_started, TRUE);
    /* Wine loads a DLL while it sets up its window classes, and dinput8's DllMain waits for that set-up. Finishing it
     * first, outside the loader lock, avoids a deadlock with a thread that is making its first window call. */
    if (is_first_start)
        GetDesktopWindow();
    if (!is_loaded) {
        DWORD error_mode;
        SetThreadErrorMode(SEM_FAILCRITICALERRORS, &error_mode); /* no dialog about a damaged DLL */
        load_chain();
        load_padfeel();
        SetThreadErrorMode(error_mode, NULL);
        is_loaded = TRUE;
    }
    if (is_first_start && padfeel_hook_class_factories)
        padfeel_hook_class_factories();
    reset_module_cache();
}

static void CALLBACK initialize_unless_loading(ULONG_PTR unused)
{
    (void)unused;
    if (!is_started && !holds_loader_lock())
        padfeel_initialize();
}

static LONG NTAPI load_dll(void *search_path, void *flags, UNICODE_STRING *name, void *module)
{
    /* LoadLibraryA passes `name` in a per-thread buffer, which initialising overwrites. */
    UNICODE_STRING copy;
    if (is_started || RtlDuplicateUnicodeString(DUPLICATE_NULL_TERMINATED, name, &copy) < 0)
        return real_load_dll(search_path, flags, name, module);
    initialize_unless_loading(0);
    LONG status = real_load_dll(search_path, flags, &copy, module);
    RtlFreeUnicodeString(&copy);
    return status;
}

/* Redirects LoadLibrary's import of LdrLoadDll. If the other forwarder has done so already, this finds no entry,
 * and padfeel.dll initialises this forwarder after that one. */
static void hook_library_loads(void)
{
    ULONG size = 0;
    DWORD protection;
    HMODULE kernelbase = GetModuleHandleW(L"kernelbase.dll");
    void **imports = kernelbase ? RtlImageDirectoryEntryToData(kernelbase, TRUE, IMAGE_DIRECTORY_ENTRY_IAT, &size) : NULL;
    real_load_dll = (void *)GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "LdrLoadDll");
    for (ULONG index = 0; imports && real_load_dll && index < size / sizeof *imports; index++) {
        void **entry = imports + index;
        if (*entry == real_load_dll && VirtualProtect(entry, sizeof *entry, PAGE_EXECUTE_READWRITE, &protection)) {
            *entry = load_dll;
            VirtualProtect(entry, sizeof *entry, protection, &protection);
        }
    }
}

/* Loads nothing, because the loader lock is held. `padfeel_initialize` runs at the first of these:
 * - the start of a game that imports this DLL, before its entry point, when a chained mod expects to start;
 * - the next LoadLibrary, which CoCreateInstance calls in a game that uses none of our exports;
 * - a call to an export. */
BOOL WINAPI DllMain(HINSTANCE instance, DWORD reason, void *is_static_load)
{
    if (reason == DLL_PROCESS_ATTACH) {
        /* Were this DLL unloaded, its name would next resolve to the system's, which stays. */
        GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, (void *)instance,
                           &self);
        hook_library_loads();
        if (is_static_load)
            QueueUserAPC(initialize_unless_loading, GetCurrentThread(), 0);
    }
    return TRUE;
}
