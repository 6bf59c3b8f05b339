#!/bin/sh
# with-wine.sh PREFIX CMD...: run CMD with Wine on a private display and sound server, in the prefix PREFIX,
# which is made if need be and kept. Exits with CMD's status.
# Debian packages: wine wine32:i386 wine64 xvfb xauth, and those of with-pipewire.sh
set -eu
[ $# -gt 1 ] || { echo "usage: $0 PREFIX CMD..." >&2; exit 2; }
if [ "$1" != --inside ]; then
    mkdir -p "$1"
    exec "$(dirname "$0")/with-pipewire.sh" xvfb-run -a "$0" --inside "$@"
fi
WINEPREFIX=$(cd "$2" && pwd)
shift 2
export WINEPREFIX WINEDEBUG="${WINEDEBUG:--all}" LC_ALL=C.UTF-8
unset WAYLAND_DISPLAY
log=$WINEPREFIX/rig.log

# Wine's helpers outlive their parent and would hold its pipes open, so they start here, writing to a file.
wineserver -p >"$log" 2>&1
trap 'wineserver -k; wineserver -w' EXIT
trap 'exit 130' INT TERM
if ! WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' wineboot >>"$log" 2>&1; then
    cat "$log" >&2
    exit 1
fi
"$@"
