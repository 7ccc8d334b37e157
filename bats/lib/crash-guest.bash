# SPDX-License-Identifier: GPL-2.0
# For the jobs in bats/host/crash*. Each function life_NAME of a job is one boot, which
# $LIFE on the kernel's command line chooses. What it leaves in its folder goes to the host.
set -euo pipefail
trap 'echo "$LIFE: line $LINENO failed: $BASH_COMMAND"' ERR
set -E

# shellcheck source=bats/lib/emit.bash
. /bats/lib/emit.bash
P=/sys/bus/event_source/devices/persistent

# recover NAME [OPTION...]: into the folder NAME, with NAME.out, .err and .status.
recover() {
	local status=0

	# A vmcore takes long, and a guest that is silent for too long fails.
	echo "$LIFE recovers $1 at $SECONDS s"
	persist-ctl recover -d "$@" >"$1.out" 2>"$1.err" || status=$?
	echo "$status" >"$1.status"
}

record() {
	echo "box $EMIT size=256K survive" >"$P/create"
}

# The last records come after the parcel has gone, so that they are the last thing done.
fill() {
	emit -c 0 -t "$TAG" -n "$LIFE" 1000
	emit -c 1 -t "$((TAG + 1))" -n "$LIFE" 700
	echo "<2>last words of $LIFE" >/dev/kmsg
}

send_parcel() {
	echo "$(</proc/sys/kernel/random/boot_id) $(</proc/sys/kernel/osrelease) ${EPOCHREALTIME%.*}" >identity
	# Straight to the port, whose closing waits until all has left.
	tar -cz . | base64 | sed "s/^/parcel $LIFE /" >/dev/ttyS1
}

# go_down COMMAND...: the end of a life that has a recording to leave.
go_down() {
	modprobe test_crash
	send_parcel
	echo down >/dev/ttyS2
	fill
	"$@"
	sleep 60
	exit 1
}

crash_by() {
	echo "$1" >/sys/module/test_crash/parameters/how
}

live() {
	mkdir /tmp/parcel
	cd /tmp/parcel
	"life_$LIFE"
	send_parcel
}
