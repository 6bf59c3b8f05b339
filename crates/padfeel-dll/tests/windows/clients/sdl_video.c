/* Starts the video subsystem of SDL2.dll, and prints its driver. */
#include <stdio.h>
#include <windows.h>

#define SDL_INIT_VIDEO 0x20

int main(void) {
    HMODULE library = LoadLibraryA("SDL2.dll");
    int (*init)(unsigned) = (void *)GetProcAddress(library, "SDL_Init");
    const char *(*get_driver)(void) = (void *)GetProcAddress(library, "SDL_GetCurrentVideoDriver");
    if (init(SDL_INIT_VIDEO) != 0) return 1;
    printf("video driver: %s\n", get_driver());
    return 0;
}
