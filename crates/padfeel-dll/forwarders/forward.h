/* What dinput8.dll and dsound.dll share.
 *
 * They are plain C with no state to speak of, so that a game still runs when padfeel.dll does not. Each
 * export calls the next DLL in the chain, and shows padfeel.dll any object that the call made. */
#pragma once
#include <windows.h>

/* The system DLL that this one stands in for. */
extern const WCHAR system_name[];

/* Loads the rest of the chain if need be, and returns its export `name`, or NULL. */
FARPROC find_next(const char *name);
void begin_creation(void);
void end_creation(const char *route, const IID *iid, void **object);

/* Declares `next`, the enclosing export's namesake further down the chain, or returns `missing`. */
#define FIND_NEXT(export, missing)                                              \
    __typeof__(&export) next = (__typeof__(&export))(void *)find_next(#export); \
    if (!next)                                                                  \
        return missing

#define FORWARD(export, ...)      \
    FIND_NEXT(export, E_NOTIMPL); \
    return next(__VA_ARGS__)

/* The object is left alone if `is_foreign`, as when it is aggregated and belongs to its outer object. */
#define FORWARD_CREATION(export, iid, object, is_foreign, ...)                               \
    FIND_NEXT(export, E_NOTIMPL);                                                            \
    begin_creation();                                                                        \
    HRESULT result = next(__VA_ARGS__);                                                      \
    end_creation(#export, iid, SUCCEEDED(result) && !(is_foreign) ? (void **)object : NULL); \
    return result
