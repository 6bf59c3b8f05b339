/* Imports dinput8.dll, and exits with 0 only if the chained mod was loaded before main. */
#include "client.h"

int main(int argc, char **argv)
{
    CHECK(GetModuleHandleA("dinput8Hooked.dll"));
    return argc > 1 ? DirectInput8Create(NULL, 0, NULL, NULL, NULL) : 0;
}
