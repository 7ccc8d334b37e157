#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Dumps from a guest, read on the host by a plain user. $GUEST is the guest's folder.
# guest-kernel: any

bats_require_minimum_version 1.5.0
bats_load_library bats-support
bats_load_library bats-assert

setup_file() {
	local top=$BATS_TEST_DIRNAME/../..

	# bats's own folder is closed to other users.
	DESK=$(mktemp -d)
	export DESK
	"$top/initramfs/vm/boot" "$GUEST" travel "$BATS_TEST_DIRNAME/travel-job" >"$DESK/said"
	sed -n 's/^parcel //p' "$DESK/said" | base64 -di | tar -xzC "$DESK"
	MAKEFLAGS='' make -s -C "$top" install-tools BUILD="$PERSIST_BUILD" KDIR=/no/headers \
		DESTDIR="$DESK" prefix=/usr
	chmod -R a+rX "$DESK"
}

teardown_file() {
	rm -r "$DESK"
}

setup() {
	cd "$DESK" || return
}

ctl() {
	local as=()

	((EUID)) || as=(setpriv --reuid 65534 --regid 65534 --clear-groups)
	TZ=UTC "${as[@]}" "$DESK/usr/bin/persist-ctl" "$@"
}

# same FILE ARGUMENT...: the host says what the guest said of the live event.
same() {
	local undated='s/[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:.]+/TIME/g'

	assert [ -s "$1" ]
	run -0 --separate-stderr ctl "${@:2}"
	diff <(sed -E "$undated" "$1") <(sed -E "$undated" <<<"$output")
}

@test "a profile has the names of programs and a kernel that this machine lacks" {
	assert [ ! -e /usr/bin/emit ]
	same prof.folded report -i prof.data --folded
	assert_line --regexp '^emit;.*;main;emit_burn [0-9]+$'
	assert_line --regexp 'do_idle_\[k\]'
	same prof.summary report -i archive
}

@test "a trace has its fields, its system calls by name, and its waits" {
	same trace.lines show -i trace.data
	assert_line --regexp 'raw_syscalls:sys_enter: .* syscall=fadvise64'
	same trace.latency report -i trace.data --latency
	assert_line --partial victim
}

@test "status tells where a dump is from" {
	run -0 ctl status -i trace.data --json
	assert_equal "$(jq -r '"\(.saved.kernel) \(.saved.arch) \(.creator.user)"' <<<"$output")" "$(<machine) root"
}
