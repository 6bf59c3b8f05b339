// A port with its own pad and clock, whose sounds padfeel mixes. No thread is started.
//   cc voices.c $(pkg-config --cflags --libs padfeel) -lm
#include "example.h"

#define BLOCK_FRAMES 240
#define BLOCK_US 5000
#define SHOT_FRAMES (RATE_HZ / 5)

static PadfeelVoice load_rifle(PadfeelAudio mixer) {
    static int16_t samples[SHOT_FRAMES];
    for (long frame = 0; frame < SHOT_FRAMES; frame++) samples[frame] = (int16_t)(32767 * gunshot(frame));
    PadfeelFormat format = {.encoding = PADFEEL_ENCODING_I16, .channels = 1, .sample_rate_hz = RATE_HZ};
    PadfeelVoice rifle;
    OK(padfeel_voice_create(mixer, &format, samples, sizeof samples, &rifle));

    PadfeelVoiceParams params;
    OK(padfeel_voice_get_params(rifle, &params));
    params.placement = PADFEEL_PLACEMENT_HEAD_RELATIVE;
    params.position[2] = 1;
    OK(padfeel_voice_set_params(rifle, &params));
    return rifle;
}

int main(void) {
    PadfeelPort port;
    PadfeelAudio mixer;
    OK(padfeel_create_stepped(&(PadfeelOptions){.profile = "fps"}, &port));
    OK(padfeel_mixer_create(port, RATE_HZ, &mixer));
    OK(padfeel_pad_connect(port, "the port's pad", false, false));
    PadfeelVoice rifle = load_rifle(mixer);

    int shots = 0, felt = 0;
    bool shaking = false;
    for (long block = 0; block < 400; block++) {
        // The player holds the trigger for a second, and the game fires four rounds.
        OK(padfeel_pad_update(port, &(PadfeelPad){.right_trigger = block >= 100 && block < 300}));
        PadfeelInput input;
        OK(padfeel_read_input(port, &input));
        if (input.mouse_buttons[0] && block % 50 == 2) {
            OK(padfeel_voice_play(rifle, false));
            shots++;
        }

        float out[2 * BLOCK_FRAMES]; // for the sound card
        OK(padfeel_mixer_render(mixer, out, BLOCK_FRAMES));

        OK(padfeel_step(port, (uint64_t)block * BLOCK_US));
        PadfeelHaptic haptic;
        while (padfeel_next_haptic(port, &haptic) == PADFEEL_OK) {
            printf("%4ld ms: motors %.2f %.2f\n", block * BLOCK_US / 1000, haptic.low, haptic.high);
            felt += !shaking && haptic.low > 0;
            shaking = haptic.low > 0;
        }
    }
    CHECK(shots == 4 && felt > 0 && !shaking);

    OK(padfeel_destroy(port));
    CHECK(padfeel_voice_play(rifle, false) == PADFEEL_BAD_HANDLE);
}
