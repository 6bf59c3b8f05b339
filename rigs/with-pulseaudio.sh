#!/bin/sh
# with-pulseaudio.sh CMD...: run CMD against a private PulseAudio with the same two null sinks as with-pipewire.sh.
# Exits with CMD's status. RIG_DIR: a folder for the server's socket, so that it can be restarted in place.
# The server is downloaded and unpacked, never installed: on a desktop it would replace PipeWire.
# Debian packages: pulseaudio-utils libltdl7 liborc-0.4-0 libsoxr0 libspeexdsp1 libtdb1 libwrap0
set -eu
[ $# -gt 0 ] || { echo "usage: $0 CMD..." >&2; exit 2; }
version=$(dpkg-query -W -f='${Version}' pulseaudio-utils)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/padfeel/pulseaudio-$version
scratch=$(mktemp -d) server=
dir=${RIG_DIR:-$scratch}
trap 'kill $server 2>/dev/null || :; wait; rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM
if [ ! -d "$cache" ]; then
    mkdir -p "${cache%/*}"
    (cd "$scratch" && apt-get -qq download pulseaudio && dpkg-deb -x ./*.deb "$cache.$$") >&2
    mv -T "$cache.$$" "$cache" 2>/dev/null || rm -rf "$cache.$$"
fi
modules=$(echo "$cache"/usr/lib/pulse-*/modules)
unset PULSE_RUNTIME_PATH PULSE_SINK PULSE_SOURCE
export XDG_RUNTIME_DIR="$dir" PULSE_SERVER="unix:$dir/pulse/native" PULSE_COOKIE="$dir/cookie"
HOME=$dir XDG_CONFIG_HOME=$dir/config DBUS_SESSION_BUS_ADDRESS=unix:path=$dir/no-bus \
    LD_LIBRARY_PATH=$modules:$(echo "$cache"/usr/lib/*/pulseaudio) \
    "$cache/usr/bin/pulseaudio" -n --daemonize=no --exit-idle-time=-1 --realtime=no --high-priority=no \
    --use-pid-file=no --dl-search-path="$modules" \
    -L 'module-null-sink sink_name=speakers rate=48000 channels=2 norewinds=1' \
    -L 'module-null-sink sink_name=quad rate=48000 channels=4 norewinds=1 channel_map=front-left,front-right,rear-left,rear-right' \
    -L module-native-protocol-unix >"$scratch/log" 2>&1 &
server=$!
for _ in $(seq 300); do pactl set-default-sink speakers 2>/dev/null && ready=1 && break; sleep 0.1; done
[ -n "${ready:-}" ] || { echo "$0: PulseAudio did not start" >&2; cat "$scratch/log" >&2; exit 1; }
"$@"
