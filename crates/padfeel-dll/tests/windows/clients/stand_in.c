/* A stand-in for Halo PC 1.10: a main menu, a level and a pause menu, with Halo's menu flags, cursor and mouse
 * curve at Halo's addresses, read through DirectInput as Halo reads it. It prints what the player does.
 * With -DANOTHER_GAME it has the same variables but is not Halo. With -DBUFFERED_CLICKS it takes clicks from the
 * mouse's buffer, and so misses none while it is stalled. Link it at 0x400000, without relocation. */
#include "client.h"

#ifdef ANOTHER_GAME
#define VERSION "some other game 1.00"
#else
#define VERSION "halo pc 01.00.10.0621"
#endif

#define AT(type, address) (*(volatile type *)(address))
#define IN_SHELL AT(BYTE, 0x718FC9)
#define PAUSING_WIDGETS AT(short, 0x718FA6)
#define CURSOR ((volatile int *)0x718F84)
#define DIFFICULTY AT(short, 0x696564)
#define BUTTON_ACTIONS ((volatile WORD *)0x710426)
#define PLAYERS 0x880000

enum { ROWS = 3, FIRST_ROW_TOP = 200, ROW_HEIGHT = 40, ROW_LEFT = 220, ROW_RIGHT = 420 };

/* Initialised, so that it is part of the file and of the image, and covers all of Halo's addresses. */
BYTE variables[0x500000] = {1};
char version[] = VERSION;
static int selected;
static BOOL has_quit;

static BOOL in_menu(void) { return IN_SHELL || PAUSING_WIDGETS; }

static void choose(void) {
    const char *rows[ROWS] = {IN_SHELL ? "campaign" : "resume", "settings", "quit"};
    puts(rows[selected]);
    has_quit = selected == 2;
    if (selected == 0) IN_SHELL = PAUSING_WIDGETS = 0;
}

static void press(DWORD key) {
    if (in_menu()) {
        if (key == DIK_DOWN || key == DIK_UP) {
            selected = (selected + (key == DIK_DOWN ? 1 : ROWS - 1)) % ROWS;
            printf("row %d\n", selected);
        }
        if (key == DIK_RETURN) choose();
    } else if (key == DIK_ESCAPE) {
        PAUSING_WIDGETS = 1;
        selected = 0;
        puts("paused");
    }
    if (key == DIK_W) puts("walk");
    if (key == DIK_SPACE) puts("jump");
}

static int follow(int position, LONG counts, int extent) {
    double size = labs(counts), pixels = size > 5 ? size + 0.047 * size * size : size;
    position += (int)(pixels + 0.5) * (counts < 0 ? -1 : 1);
    return position < 0 ? 0 : position > extent ? extent : position;
}

static BOOL read_click(IDirectInputDevice8A *mouse, const DIMOUSESTATE2 *state) {
#ifdef BUFFERED_CLICKS
    DIDEVICEOBJECTDATA record;
    for (DWORD count = 1; SUCCEEDED(IDirectInputDevice8_GetDeviceData(mouse, sizeof record, &record, &count, 0)) && count;)
        if (record.dwOfs == DIMOFS_BUTTON0 && record.dwData) return TRUE;
    return FALSE;
#else
    static BOOL was_down;
    BOOL down = state->rgbButtons[0] != 0, clicked = down && !was_down;
    was_down = down;
    return clicked;
#endif
}

static void move(const DIMOUSESTATE2 *mouse, BOOL clicked) {
    if (!in_menu()) {
        if (clicked) puts("fire");
        return;
    }
    CURSOR[0] = follow(CURSOR[0], mouse->lX, 640);
    CURSOR[1] = follow(CURSOR[1], mouse->lY, 480);
    int row = (CURSOR[1] - FIRST_ROW_TOP) / ROW_HEIGHT;
    BOOL on_row = CURSOR[0] >= ROW_LEFT && CURSOR[0] < ROW_RIGHT && CURSOR[1] >= FIRST_ROW_TOP && row < ROWS;
    if (on_row && clicked) {
        selected = row;
        choose();
    } else if (clicked) {
        puts("missed");
    }
}

/* The state in which the first level waits for a gamepad's bindings. */
static void set_variables(void) {
    CHECK((UINT_PTR)variables < 0x660000 && (UINT_PTR)variables + sizeof variables > PLAYERS + 0x1000);
    strcpy((char *)0x660198, version);
    strcpy((char *)0x719779, "levels\\a10\\a10");
    AT(DWORD, 0x87A478) = PLAYERS;
    AT(DWORD, 0x6B145C) = 0xFFFFF000; /* a wild pointer, which the control log follows */
    AT(DWORD, 0x6B1844) = 1;
    AT(DWORD, 0x6B1A74) = 0x6F1D2B70;
    AT(DWORD, 0x6B1A98) = AT(DWORD, 0x6B2CE8) = 0xFFFFFFFF;
    for (int button = 0; button < 32; button++) BUTTON_ACTIONS[button] = 0x7FFF;
    IN_SHELL = 1;
}

static void notice_writes(void) {
    static BOOL difficulty_seen, binding_seen;
    if (DIFFICULTY && !difficulty_seen++) printf("difficulty %d\n", DIFFICULTY);
    if (BUTTON_ACTIONS[7] != 0x7FFF && !binding_seen++) printf("button 7 does %d\n", BUTTON_ACTIONS[7]);
}

static IDirectInputDevice8A *create(IDirectInput8A *input, REFGUID guid, LPCDIDATAFORMAT format, HWND window, DWORD level) {
    IDirectInputDevice8A *device;
    OK(IDirectInput8_CreateDevice(input, guid, &device, NULL));
    OK(IDirectInputDevice8_SetDataFormat(device, format));
    OK(IDirectInputDevice8_SetCooperativeLevel(device, window, DISCL_FOREGROUND | level));
    return device;
}

int main(void) {
    setvbuf(stdout, NULL, _IONBF, 0);
    set_variables();
    int width = GetSystemMetrics(SM_CXSCREEN), height = GetSystemMetrics(SM_CYSCREEN);
    HWND window = CreateWindowA("static", "Halo", WS_POPUP | WS_VISIBLE, 0, 0, width, height, NULL, NULL, NULL, NULL);
    SetForegroundWindow(window);

    IDirectInput8A *input;
    OK(DirectInput8Create(GetModuleHandleA(NULL), DIRECTINPUT_VERSION, &IID_IDirectInput8A, (void **)&input, NULL));
    IDirectInputDevice8A *keyboard = create(input, &GUID_SysKeyboard, &c_dfDIKeyboard, window, DISCL_NONEXCLUSIVE);
    IDirectInputDevice8A *mouse = create(input, &GUID_SysMouse, &c_dfDIMouse2, window, DISCL_EXCLUSIVE);
    DIPROPDWORD buffer = {{sizeof buffer, sizeof buffer.diph, 0, DIPH_DEVICE}, 32};
    OK(IDirectInputDevice8_SetProperty(keyboard, DIPROP_BUFFERSIZE, &buffer.diph));
#ifdef BUFFERED_CLICKS
    OK(IDirectInputDevice8_SetProperty(mouse, DIPROP_BUFFERSIZE, &buffer.diph));
#endif

    /* It gives up after two minutes, so that a failed test leaves nothing running. */
    BOOL is_ready = FALSE, enter_is_down = FALSE;
    for (DWORD start = GetTickCount(); GetTickCount() - start < 120000; Sleep(10)) {
        for (MSG message; PeekMessageA(&message, NULL, 0, 0, PM_REMOVE);) DispatchMessageA(&message);
        if (FAILED(IDirectInputDevice8_Acquire(keyboard)) || FAILED(IDirectInputDevice8_Acquire(mouse))) continue;
        if (!is_ready) puts("main menu");
        is_ready = TRUE;

        DIDEVICEOBJECTDATA key;
        for (DWORD count = 1; SUCCEEDED(IDirectInputDevice8_GetDeviceData(keyboard, sizeof key, &key, &count, 0)) && count;) {
            if (key.dwData) press(key.dwOfs);
            if (key.dwOfs == DIK_RETURN) enter_is_down = key.dwData != 0;
        }
        DIMOUSESTATE2 state;
        if (IDirectInputDevice8_GetDeviceState(mouse, sizeof state, &state) != DI_OK) continue;
        move(&state, read_click(mouse, &state));
        notice_writes();
        /* Wine would never see a release that came after the exit, and the next program would find the key down. */
        if (has_quit && !enter_is_down && !state.rgbButtons[0]) return 0;
    }
    return 1;
}
