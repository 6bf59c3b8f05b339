/* A racing game, behind the mod in other_mod.c. The argument lists the controllers that it should see. */
#include "input_client.h"

int main(int count, char **arguments)
{
    IDirectInput8 *input = create_input();
    struct listing found = list_devices(input, DI8DEVCLASS_GAMECTRL, DIEDFL_ATTACHEDONLY);
    CHECK(found.count == count - 1);
    for (int i = 0; i < found.count; i++)
        CHECK(!strcmp(found.devices[i].tszProductName, arguments[i + 1]));

    IDirectInputDevice8 *device;
    found = list_devices(input, DI8DEVCLASS_GAMECTRL, DIEDFL_FORCEFEEDBACK);
    CHECK(found.count == 1);
    OK(IDirectInput8_CreateDevice(input, &found.devices[0].guidInstance, &device, NULL));
    CHECK_RESULT(IDirectInputDevice8_CreateEffect(device, &GUID_Spring, NULL, NULL, NULL), DI_DOWNLOADSKIPPED);
    CHECK_RESULT(IDirectInputDevice8_BuildActionMap(device, NULL, NULL, 0), DI_WRITEPROTECT);

    /* The Xbox pad, as saved in the game's settings, opens whichever pad leads the list. */
    DIDEVICEINSTANCE info = {sizeof info};
    OK(IDirectInput8_CreateDevice(input, &(GUID){1}, &device, NULL));
    OK(IDirectInputDevice8_GetDeviceInfo(device, &info));
    CHECK(!strcmp(info.tszProductName, arguments[1]));
    return 0;
}
