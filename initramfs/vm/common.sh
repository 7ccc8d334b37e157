# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034 # The variables are for the scripts that source this.
# Shared by the host-side scripts that prepare and boot the test guests.

# Kernels are large and slow to build, so they outlive any one checkout.
cache=${PERSIST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/perf-persistent}

top=$(cd "$(dirname "$0")" && until [ -d initramfs/vm ] || [ "$PWD" = / ]; do cd ..; done && pwd)
vm=$top/initramfs/vm
build=${PERSIST_BUILD:-$top/.build}

note() {
	printf '%s\n' "$*" >&2
}

die() {
	note "${0##*/}: $*"
	exit 1
}

as_root() {
	if [ "$(id -u)" = 0 ]; then
		"$@"
	else
		sudo "$@"
	fi
}

# pack DIR: print it as an initramfs. Uncompressed is quickest under emulation.
pack() (
	cd "$1" && chmod -R a+rX . && find . | cpio -o -H newc -R 0:0 --quiet
)

# is_arm64 KDIR
is_arm64() {
	grep -qsx CONFIG_ARM64=y "$1/.config"
}

# release_of KDIR: what 'uname -r' prints on that kernel.
release_of() {
	cut -d'"' -f2 "$1/include/generated/utsrelease.h"
}
