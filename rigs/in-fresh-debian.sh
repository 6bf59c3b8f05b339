#!/bin/sh
# in-fresh-debian.sh DIR CMD...: run CMD as root in a clone of this checkout, inside a minimal Debian 12 that is made
# in DIR unless it is there already. Exits with CMD's status. Needs root.
# The guest shares this machine's kernel, network and locally trusted certificates, and nothing else.
# Debian packages: debootstrap git
set -eu
[ $# -gt 1 ] || { echo "usage: $0 DIR CMD..." >&2; exit 2; }
root=$1
shift
if [ ! -d "$root/root" ]; then
    debootstrap --variant=minbase --include=ca-certificates bookworm "$root" >&2
    cp /etc/hosts "$root/etc/"
    cp -R /usr/local/share/ca-certificates "$root/usr/local/share/"
    chroot "$root" /usr/sbin/update-ca-certificates >&2
    # Installing a package starts no service.
    printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
    chmod +x "$root/usr/sbin/policy-rc.d"
    git clone --quiet "$(dirname "$0")/.." "$root/root/padfeel"
fi
# The mounts and the processes end with the namespaces. pivot_root, unlike chroot, lets the guest make its own.
exec unshare --mount --pid --fork --kill-child sh -ec '
    mount --bind "$0" "$0" && cd "$0"
    mount -t proc proc proc && mount --rbind /dev dev && mount --rbind /sys sys
    PATH=/usr/sbin:/usr/bin pivot_root . mnt && umount --lazy /mnt
    cd /root/padfeel
    env -i HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin "$@"' "$root" "$@"
