// Haptics for a port that mixes its own sound. padfeel finds the pad and shakes it.
//   cc haptics.c $(pkg-config --cflags --libs padfeel) -lm
#define _POSIX_C_SOURCE 200809L
#include "example.h"
#include <string.h>
#include <time.h>

#define BLOCK_FRAMES 480

static PadfeelAudio audio;

// The port's audio callback: here, four shots a second after a quiet start.
static void fill_audio(float *mix, long first_frame) {
    for (long frame = 0; frame < BLOCK_FRAMES; frame++) {
        long since_start = first_frame + frame - RATE_HZ / 2;
        mix[2 * frame] = mix[2 * frame + 1] = since_start < 0 ? 0 : gunshot(since_start % (RATE_HZ / 4));
    }
    padfeel_listen(audio, mix, BLOCK_FRAMES);
}

int main(void) {
    PadfeelPort port;
    OK(padfeel_start(NULL, &port));
    OK(padfeel_audio_create(port, RATE_HZ, 0, &audio));

    float mix[2 * BLOCK_FRAMES];
    for (long frame = 0; frame < RATE_HZ * 3 / 2; frame += BLOCK_FRAMES) {
        if (frame == RATE_HZ / 2) OK(padfeel_set_fire(port, true)); // the mouse button; padfeel sees the pad's own
        fill_audio(mix, frame);
        nanosleep(&(struct timespec){.tv_nsec = 1000000000L / RATE_HZ * BLOCK_FRAMES}, NULL);
    }

    char report[8192];
    OK(padfeel_get_report(port, report, sizeof report, NULL));
    const char *detected = strstr(report, "\"pulses_detected\":");
    CHECK(detected);
    int pulses = atoi(strchr(detected, ':') + 1);
    printf("padfeel %s found %d pulses in 4 shots\n", padfeel_version(), pulses);
    CHECK(pulses > 0);
    OK(padfeel_destroy(port));
}
