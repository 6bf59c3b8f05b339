// An emulator that gives a 32-bit guest its DirectInput, and lets the `halo` profile see the guest's menus.
// The guest's code is played by `call_method` and `main`.
//   cc guest.c $(pkg-config --cflags --libs padfeel) -lm
#include "example.h"
#include <string.h>

// The guest's address space.
enum { BASE = 0x400000, STACK = 0x401000, HEAP = 0x402000, BLOCK = 0x410000, END = 0x900000 };
// Calls to these addresses leave the guest, as its other imports do.
#define TRAP 0xF0000000u
// Halo's own variables, and a function and an event handle of the guest's.
enum { VERSION_TEXT = 0x660198, IN_SHELL = 0x718FC9, ON_DEVICE = 0x500000, KEY_EVENT = 0x44 };
// Slots in DirectInput's vtables.
enum { RELEASE = 2, CREATE_DEVICE = 3, ENUM_DEVICES = 4, ACQUIRE = 7, GET_DEVICE_STATE = 9 };
enum { SET_DATA_FORMAT = 11, SET_EVENT_NOTIFICATION = 12 };
enum { DIK_RETURN = 0x1C, DIK_SPACE = 0x39 };
#define E_POINTER 0x80004003u

static PadfeelPort port;
static PadfeelGuest guest;
static int gamepads_found, key_events;

static void *at(uint32_t address) { return guest.memory + (address - BASE); }

static uint32_t word_at(uint32_t address) {
    uint32_t word;
    memcpy(&word, at(address), sizeof word);
    return word;
}

static uint32_t put(const void *bytes, size_t size) {
    static uint32_t next = HEAP;
    memcpy(at(next), bytes, size);
    next += (uint32_t)size;
    return next - (uint32_t)size;
}

// The emulator's part: the guest has jumped to a trap, with its arguments on its stack.
static uint32_t on_trap(uint32_t address) {
    uint32_t eax;
    OK(padfeel_dinput_call(port, &guest, address - TRAP, STACK, &eax));
    return eax; // and ESP goes up by padfeel_dinput_argument_bytes(address - TRAP)
}

// The emulator's part: padfeel wants a function of the guest's run.
static uint32_t run_guest_function(void *user, uint32_t function, const uint32_t *arguments, size_t count) {
    CHECK(user == &guest && function == ON_DEVICE && count == 2);
    printf("the guest finds \"%s\"\n", (char *)at(arguments[0] + 40));
    gamepads_found++;
    return 1;
}

// The emulator's part: a device has changed, and the guest asked to be woken for that.
static void set_guest_event(void *user, uint32_t event) { key_events += user == &guest && event == KEY_EVENT; }

static uint32_t call_method(uint32_t object, uint32_t slot, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    uint32_t arguments[] = {object, a, b, c, d};
    memcpy(at(STACK), arguments, sizeof arguments);
    return on_trap(word_at(word_at(object) + 4 * slot));
}

static uint32_t open_keyboard(void) {
    const uint32_t iid_direct_input_8a[] = {0xBF798030, 0x4DA2483A, 0x645D99AA, 0x009736ED};
    const uint32_t guid_keyboard[] = {0x6F1D2B61, 0x11CFD5A0, 0x4544C7BF, 0x00005453};
    uint32_t out = put(&(uint32_t){0}, 4);
    uint32_t arguments[] = {BASE, 0x0800, put(iid_direct_input_8a, 16), out, 0};
    memcpy(at(STACK), arguments, sizeof arguments);
    CHECK(on_trap(TRAP + PADFEEL_DINPUT_CREATE) == 0);
    uint32_t root = word_at(out);
    CHECK(call_method(root, ENUM_DEVICES, 4 /* game controllers */, ON_DEVICE, 0, 0) == 0 && gamepads_found == 1);
    CHECK(call_method(root, CREATE_DEVICE, put(guid_keyboard, 16), out, 0, 0) == 0);

    // c_dfDIKeyboard: one optional button for each scan code.
    uint32_t objects[256][4] = {{0}};
    for (uint32_t key = 0; key < 256; key++) objects[key][1] = key, objects[key][2] = 0x8000000C | key << 8;
    uint32_t format[] = {24, 16, 2, 256, 256, put(objects, sizeof objects)};
    uint32_t keyboard = word_at(out);
    CHECK(call_method(keyboard, SET_DATA_FORMAT, put(format, sizeof format), 0, 0, 0) == 0);
    CHECK(call_method(keyboard, SET_EVENT_NOTIFICATION, KEY_EVENT, 0, 0, 0) == 0);
    CHECK(call_method(keyboard, ACQUIRE, 0, 0, 0, 0) == 0);
    return keyboard;
}

// Enough of halo.exe to be recognised.
static void load_game(void) {
    const char version[] = "halo pc 01.00.10.0621";
    memcpy(at(VERSION_TEXT), version, sizeof version);
    PadfeelRecognition recognition;
    OK(padfeel_attach_executable(port, "halo.exe", at(BASE), 0x300000, BASE, END - BASE, &recognition));
    CHECK(recognition == PADFEEL_RECOGNITION_SAME_VERSION);
}

// One frame with these buttons down. Returns the keys that the guest reads, which also marks the frame.
static const uint8_t *frame(uint32_t keyboard, uint32_t buttons) {
    static uint64_t now_us;
    const uint32_t keys = BLOCK - 256;
    OK(padfeel_step(port, now_us += 33333));
    OK(padfeel_pad_update(port, &(PadfeelPad){.buttons = buttons}));
    CHECK(call_method(keyboard, GET_DEVICE_STATE, 256, keys, 0, 0) == 0);
    return at(keys);
}

int main(void) {
    guest = (PadfeelGuest){.base = BASE, .size = END - BASE, .user = &guest, .call = run_guest_function};
    guest.set_event = set_guest_event;
    CHECK(guest.memory = calloc(END - BASE, 1));
    OK(padfeel_create_stepped(&(PadfeelOptions){.profile = "halo"}, &port));
    OK(padfeel_pad_connect(port, NULL, false, false));
    load_game();
    uint32_t entry_points[PADFEEL_DINPUT_METHODS];
    for (uint32_t method = 0; method < PADFEEL_DINPUT_METHODS; method++) entry_points[method] = TRAP + method;
    OK(padfeel_dinput_install(port, &guest, BLOCK, entry_points));
    uint32_t keyboard = open_keyboard();

    CHECK(!frame(keyboard, 0)[DIK_SPACE]);
    CHECK(frame(keyboard, PADFEEL_BUTTON_A)[DIK_SPACE] && key_events == 1);
    puts("in play, A jumps");

    *(uint8_t *)at(IN_SHELL) = 1;
    CHECK(!frame(keyboard, 0)[DIK_SPACE]);
    CHECK(frame(keyboard, PADFEEL_BUTTON_A)[DIK_RETURN]);
    PadfeelMessage message;
    OK(padfeel_next_message(port, &message));
    CHECK(message.message == 0x100 && message.wparam == '\r');
    puts("in a menu, A is Enter, for text dialogs too");

    CHECK(call_method(keyboard, GET_DEVICE_STATE, 256, END - 100, 0, 0) == E_POINTER);
    uint32_t acquire = word_at(word_at(keyboard) + 4 * ACQUIRE);
    CHECK(call_method(keyboard, RELEASE, 0, 0, 0, 0) == 0 && on_trap(acquire) == E_POINTER);
    printf("%s refuses a released keyboard\n", padfeel_dinput_method_name(acquire - TRAP));

    OK(padfeel_destroy(port));
    free(guest.memory);
}
