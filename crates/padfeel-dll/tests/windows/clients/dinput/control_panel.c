/* Runs Wine's game controller panel, joy.cpl, and watches its windows as a player would. */
#include "input_client.h"

#include <cpl.h>
#include <prsht.h>

static HWND sheet, buttons;
static BOOL listed;

static DWORD WINAPI run_panel(void *unused)
{
    APPLET_PROC applet = (APPLET_PROC)GetProcAddress(LoadLibraryA("joy.cpl"), "CPlApplet");
    applet(NULL, CPL_INIT, 0, 0);
    return applet(NULL, CPL_DBLCLK, 0, 0);
}

static BOOL CALLBACK inspect_child(HWND window, LPARAM unused)
{
    char class[64];
    GetClassNameA(window, class, sizeof class);
    if (!strcmp(class, "ListBox"))
        listed |= SendMessageA(window, LB_FINDSTRINGEXACT, -1, (LPARAM) "padfeel Gamepad") == 0;
    if (!strcmp(class, "JoyCplDInputButtons"))
        buttons = window;
    return TRUE;
}

static BOOL CALLBACK inspect(HWND window, LPARAM unused)
{
    if (IsWindowVisible(window))
        EnumChildWindows(sheet = window, inspect_child, 0);
    return TRUE;
}

/* The panel draws a pressed button in the colour of a selection. */
static BOOL shows_a_press(void)
{
    RECT area;
    BOOL found = FALSE;
    HDC picture = GetDC(buttons);
    GetClientRect(buttons, &area);
    for (int y = 0; y < area.bottom && !found; y += 5)
        for (int x = 0; x < area.right / 2; x += 5)
            found |= GetPixel(picture, x, y) == GetSysColor(COLOR_HIGHLIGHT);
    ReleaseDC(buttons, picture);
    return found;
}

int main(void)
{
    DWORD panel;
    CHECK(LoadLibraryA("dinput8.dll"));
    CreateThread(NULL, 0, run_panel, NULL, 0, &panel);
    UNTIL((EnumThreadWindows(panel, inspect, 0), listed));
    PropSheet_SetCurSel(sheet, NULL, 1);
    UNTIL((EnumThreadWindows(panel, inspect, 0), buttons));
    CHECK(!shows_a_press());
    hold(BUTTON(B));
    UNTIL(shows_a_press());
    hold("");
    UNTIL(!shows_a_press());
    return 0;
}
