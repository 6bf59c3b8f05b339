/* A shooter's way with the mouse: the cursor is hidden, and confined to a part of the window. */
#include "window.h"

int main(void)
{
    const RECT clip = {100, 100, 300, 300};
    POINT cursor;
    setvbuf(stdout, NULL, _IONBF, 0);
    open_window(NULL);
    SetCursorPos(200, 200);
    ShowCursor(FALSE);
    CHECK(ClipCursor(&clip));
    puts("clipped");
    /* In each frame, as games do: the clip is the whole desktop's, and other programs reset it. */
    UNTIL((ClipCursor(&clip), GetCursorPos(&cursor), cursor.x == clip.right - 1));
    puts("moved to the edge");
    UNTIL((ClipCursor(&clip), GetKeyState(VK_LBUTTON) < 0));
    puts("clicked");
    return 0;
}
