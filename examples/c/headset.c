// A port on a headset: the head turns, and a look and a pinch click a row of the game's mouse-driven menu.
//   cc headset.c $(pkg-config --cflags --libs padfeel) -lm
#include "example.h"
#include <string.h>

enum { WIDTH = 640, HEIGHT = 480, ROWS = 3, FIRST_ROW = 160, ROW_PITCH = 80, ROW_HEIGHT = 24 };

static PadfeelPort port;

static void show_menu(void) {
    static uint8_t pixels[HEIGHT][WIDTH][4];
    for (int row = 0; row < ROWS; row++)
        for (int y = 0; y < ROW_HEIGHT; y++) memset(pixels[FIRST_ROW + row * ROW_PITCH + y][220], 255, 4 * 200);
    PadfeelBands bands;
    OK(padfeel_set_menu_image(port, &pixels[0][0][0], WIDTH, HEIGHT, sizeof pixels[0], &bands));
    CHECK(bands.count == ROWS); // a headset would highlight these as the eyes pass over them
}

// One frame of the game's menu, whose cursor follows the mouse. Returns the row that was clicked, or -1.
static int frame(void) {
    static PadfeelMenu menu = {.is_up = true, .has_cursor = true};
    static uint64_t now_us;
    PadfeelInput input;
    OK(padfeel_step(port, now_us += 11111));
    OK(padfeel_frame(port, &menu));
    OK(padfeel_read_input(port, &input));
    for (int axis = 0; axis < 2; axis++) menu.cursor[axis] += input.mouse_motion[axis];
    int below_first = menu.cursor[1] - FIRST_ROW;
    bool on_row = below_first >= 0 && below_first % ROW_PITCH < ROW_HEIGHT;
    return input.mouse_buttons[0] && on_row ? below_first / ROW_PITCH : -1;
}

int main(void) {
    OK(padfeel_create_stepped(NULL, &port));

    // The first pose is straight ahead. Then the head turns a quarter of a radian to the right.
    OK(padfeel_set_head(port, &(PadfeelPose){.orientation = {0, 0, 0, 1}}, true));
    OK(padfeel_set_head(port, &(PadfeelPose){.orientation = {0, sinf(-0.125f), 0, cosf(-0.125f)}}, true));
    PadfeelHeadAngles head;
    OK(padfeel_get_head(port, &head));
    printf("the head's yaw is %.2f\n", head.yaw);
    CHECK(fabsf(head.yaw - 0.25f) < 0.001f);

    show_menu();
    frame();
    PadfeelSpatialEvent pinch = {.id = 1, .phase = PADFEEL_PHASE_ACTIVE, .direction = {0, -0.1f, -1}, .band = 3};
    OK(padfeel_spatial_event(port, &pinch));
    pinch.phase = PADFEEL_PHASE_ENDED;
    OK(padfeel_spatial_event(port, &pinch));

    int clicked = -1;
    for (int frames = 0; frames < 30 && clicked < 0; frames++) clicked = frame();
    printf("the pinch clicked row %d\n", clicked + 1);
    CHECK(clicked == 2);
    OK(padfeel_destroy(port));
}
