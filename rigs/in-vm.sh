#!/bin/sh
# in-vm.sh CMD...: run CMD as root under Debian's kernel in QEMU (software emulation, no network),
# with real /dev/uinput, /dev/uhid, evdev, hidraw and hid-playstation. Exits with CMD's status.
# The guest sees this machine's files read-only and starts in the same directory. $TMPDIR is writable,
# and so is $VM_OUT (a host directory) if set. The environment is not passed on: use `env X=1 CMD`.
# VM_CACHE: where the kernel is kept. VM_TIMEOUT: seconds (300).
# VM_ICOUNT: if set, each guest instruction takes 2^VM_ICOUNT ns of guest time, however slow or busy the host is.
# Debian packages: qemu-system-x86 busybox-static cpio kmod
set -eu
[ $# -gt 0 ] || { echo "usage: $0 CMD..." >&2; exit 2; }
PATH=$PATH:/usr/sbin:/sbin
cache=${VM_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/padfeel/vm}
mods="virtio_pci 9pnet_virtio 9p evdev uinput uhid ff-memless hid-generic hid-playstation"
dir=$(mktemp -d) qemu=
trap '[ -z "$qemu" ] || { kill $qemu; wait; }; rm -rf "$dir"' EXIT
trap 'exit 130' INT TERM
if [ ! -f "$cache/vmlinuz" ]; then # download and unpack the kernel package; it is never installed
    pkg=$(apt-cache depends linux-image-amd64 | awk '/Depends: linux-image/ { print $2; exit }')
    (cd "$dir" && apt-get -qq download "$pkg" && dpkg-deb -x ./*.deb k) >&2
    ver=$(ls "$dir/k/lib/modules")
    depmod -b "$dir/k" "$ver"
    mkdir -p "$cache/mods"
    modprobe -d "$dir/k" -S "$ver" -a --show-depends $mods | awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
        while read -r m; do cp "$m" "$cache/mods/"; basename "$m"; done >"$cache/mods/order"
    cp "$dir/k/boot/vmlinuz-$ver" "$cache/vmlinuz"
fi
r=$dir/root
mkdir -p "$r/bin" "$r/host"
cp "$(command -v busybox)" "$r/bin/"
cp -r "$cache/mods" "$r/"
quote() { for a; do printf "'%s' " "$(printf %s "$a" | sed "s/'/'\\\\''/g")"; done; }
out=; [ -z "${VM_OUT:-}" ] || out=$(cd "$VM_OUT" && pwd)
printf '%s\n' "cd $(quote "$PWD") && exec $(quote "$@")" >"$r/cmd"
cat >"$r/init" <<EOF
#!/bin/busybox sh
/bin/busybox --install -s /bin
for m in \$(cat /mods/order); do insmod /mods/\$m; done
o=trans=virtio,version=9p2000.L,msize=512000
mount -t 9p -o \$o,ro,cache=loose host /host
mount -t proc proc /host/proc; mount -t sysfs sys /host/sys; mount -t devtmpfs dev /host/dev; mount -t tmpfs run /host/run
mkdir /host/dev/shm /host/run/tmp; ln -s /proc/self/fd /host/dev/fd
out=$(quote "$out"); [ -z "\$out" ] || mount -t 9p -o \$o out "/host\$out"
stty -F /host/dev/ttyS1 -opost
# With no real-time priority: on a busy host, a sound server would otherwise take all of the guest's one processor.
env -i PATH=/usr/local/bin:/usr/bin:/usr/sbin HOME=/run/tmp TMPDIR=/run/tmp VM_OUT="\$out" \
    /bin/chroot /host /usr/bin/setpriv --bounding-set -sys_nice /bin/sh -c "\$(cat /cmd)" \
    </host/dev/null >/host/dev/ttyS1 2>&1
echo "vm-exit=\$?"; stty -F /host/dev/ttyS1 -opost; sync; poweroff -f
EOF
chmod +x "$r/init"
(cd "$r" && find . | cpio -o -H newc --quiet) >"$dir/initrd"
set -- -virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap
[ -z "$out" ] || set -- "$@" -virtfs "local,path=$out,mount_tag=out,security_model=none"
[ -z "${VM_ICOUNT:-}" ] || set -- "$@" -icount "shift=$VM_ICOUNT"
# QEMU emulates SSE faster than AVX. tsc=reliable keeps the kernel from switching to a slow clock source.
timeout "${VM_TIMEOUT:-300}" qemu-system-x86_64 -accel tcg -cpu Nehalem -m 512 -nic none -nodefaults -display none -no-reboot \
    -kernel "$cache/vmlinuz" -initrd "$dir/initrd" -append "console=ttyS0 quiet panic=-1 mitigations=off tsc=reliable cryptomgr.notests" \
    -serial "file:$dir/console" -serial stdio "$@" </dev/null &
qemu=$!; wait $qemu || :; qemu=
rc=$(sed -n 's/.*vm-exit=\([0-9]*\).*/\1/p' "$dir/console")
[ -n "$rc" ] || { echo "$0: the guest timed out or crashed:" >&2; cat "$dir/console" >&2; exit 125; }
exit "$rc"
