/* Prints the nanoseconds that a Lock and Unlock of a playing ring take, and those of a plain copy, by size. */
#include "buffers.h"

enum { BATCHES = 41, ROUNDS = 500 };

static char source[132300], copy[132300];

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_ns(IDirectSoundBuffer *buffer, DWORD size)
{
    double batches[BATCHES];
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = now_s();
        for (int round = 0; round < ROUNDS; round++) {
            void *first, *second;
            DWORD first_bytes, second_bytes;
            if (buffer) {
                OK(IDirectSoundBuffer_Lock(buffer, round * size % sizeof source, size, &first, &first_bytes, &second,
                                           &second_bytes, 0));
                OK(IDirectSoundBuffer_Unlock(buffer, first, first_bytes, second, second_bytes));
            } else {
                memcpy(copy, source, size);
                __asm__ volatile("" : : "r"(copy), "r"(source) : "memory");
            }
        }
        batches[batch] = (now_s() - start) * 1e9 / ROUNDS;
    }
    qsort(batches, BATCHES, sizeof *batches, ascending);
    return batches[BATCHES / 2];
}

int main(int argc, char **argv)
{
    Ring ring = make_ring(open_device(), DSBCAPS_CTRL3D, 22050, 1, sizeof source / 2);
    write_ring(&ring, 0, ring.frames, 0, music);
    OK(IDirectSoundBuffer_Play(ring.buffer, 0, 0, DSBPLAY_LOOPING));
    Sleep(500);
    while (*++argv)
        printf("pair %f\ncopy %f\n", median_ns(ring.buffer, atoi(*argv)), median_ns(NULL, atoi(*argv)));
    return 0;
}
