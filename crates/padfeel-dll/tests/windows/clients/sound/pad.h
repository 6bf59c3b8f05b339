/* The pad in the player's hands, through xinput.c, and the sounds that should reach it. */
#pragma once
#include "client.h"

#include <math.h>

enum { MAX_PULSES = 8192 };

__declspec(dllexport) volatile BYTE pad_trigger;
static volatile int pad_level, pad_is_open, pulse_count;
static double pulse_times[MAX_PULSES];

static double now_s(void)
{
    LARGE_INTEGER count, frequency;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);
    return (double)count.QuadPart / frequency.QuadPart;
}

/* A pulse is a rise in the motors' level. Steps that follow within 80 ms are part of its shape. */
__declspec(dllexport) void pad_motors(int level)
{
    double now = now_s();
    if (level > pad_level && pulse_count < MAX_PULSES && (!pulse_count || now - pulse_times[pulse_count - 1] > 0.08)) {
        pulse_times[pulse_count] = now;
        pulse_count++;
    }
    pad_level = level;
    pad_is_open = 1; /* opening a pad stops its motors */
}

static volatile double last_beat_s, longest_gap_s;

static inline DWORD WINAPI run_heartbeat(void *unused)
{
    for (;; Sleep(1)) {
        double now = now_s();
        longest_gap_s = fmax(longest_gap_s, now - last_beat_s);
        last_beat_s = now;
    }
    return 0;
}

static inline void print_stall(void)
{
    printf("stall_ms %.1f\n", 1e3 * fmax(longest_gap_s, now_s() - last_beat_s));
}

/* Measures scheduling stalls from now on, and prints the longest at exit. */
static inline void start_heartbeat(void)
{
    last_beat_s = now_s();
    CreateThread(NULL, 0, run_heartbeat, NULL, 0, NULL);
    atexit(print_stall);
}

static inline void wait_for_pad(void)
{
    for (double deadline = now_s() + 30; !pad_is_open; Sleep(5))
        CHECK(now_s() < deadline);
    start_heartbeat();
}

static inline double noise(double time)
{
    unsigned bits = (unsigned)(time * 22050 + 0.5) * 2654435761u;
    bits = (bits ^ bits >> 15) * 2246822519u;
    return (int)(bits ^ bits >> 13) / 2147483648.0;
}

static inline double tone(double hertz, double time)
{
    return sin(2 * M_PI * hertz * time);
}

/* A rifle's crack and thud, from time 0. */
static inline double shot(double time)
{
    return time < 0 || time > 0.15 ? 0 : exp(-45 * time) * (0.6 * noise(time) + 0.3 * tone(140, time));
}

/* An explosion, from time 0. */
static inline double blast(double time)
{
    return time < 0 || time > 0.4 ? 0 : exp(-14 * time) * (0.25 * noise(time) + 0.6 * tone(60, time));
}

/* An explosion with enough noise to be detected in any format, even at 8 kHz. */
static inline double noisy_blast(double time)
{
    return time < 0 || time > 0.4 ? 0 : exp(-14 * time) * (0.4 * noise(time) + 0.6 * tone(60, time));
}

/* A slow chord over a bass note. */
static inline double music(double time)
{
    double chord = tone(262, time) + tone(330, time) + tone(392, time);
    return fmin(time, 1) * 0.03 * (tone(65.5, time) + chord * (0.8 + 0.2 * tone(0.5, time)));
}
