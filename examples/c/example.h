// What the examples share: a check, and a gunshot.
#include <math.h>
#include <padfeel.h>
#include <stdio.h>
#include <stdlib.h>

#define RATE_HZ 48000

#define CHECK(condition)                                                                                  \
    do {                                                                                                  \
        if (!(condition)) {                                                                               \
            fprintf(stderr, "%s:%d: %s failed. %s\n", __FILE__, __LINE__, #condition, padfeel_last_error()); \
            exit(1);                                                                                      \
        }                                                                                                 \
    } while (0)

#define OK(call) CHECK((call) == PADFEEL_OK)

// A crack of noise over a low thump.
static inline float gunshot(long frame) {
    float time_s = (float)frame / RATE_HZ;
    float noise = (float)rand() / (float)RAND_MAX * 2 - 1;
    return 0.55f * noise * expf(-45 * time_s) + 0.35f * sinf(6.2832f * 110 * time_s) * expf(-30 * time_s);
}
