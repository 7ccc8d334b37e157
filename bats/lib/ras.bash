# SPDX-License-Identifier: GPL-2.0
# For the tests of persist-ctl ras, through 'load ../lib/ras'.

load ../lib/follow

export RAS_CONF=/usr/share/persist-ctl/ras.conf

_INJECT=/sys/kernel/debug/mce-inject

# inject ADDRESS [CPU [BANK]]: a corrected memory error, through the kernel's injector.
inject() {
	echo sw >"$_INJECT/flags"
	echo "${2:-0}" >"$_INJECT/cpu"
	echo 0x9c00000000000090 >"$_INJECT/status"
	printf '0x%x\n' "$1" >"$_INJECT/addr"
	echo "${3:-1}" >"$_INJECT/bank"
}

# counted NAME N: the kernel's worker has brought that many errors to the event.
counted() {
	local count

	read -r count <"$P/instances/$1/count"
	((count == $2))
}

# inject_range NAME FIRST LAST: never more at a time than the kernel's own pool takes.
inject_range() {
	local address

	for ((address = $2; address <= $3; address++)); do
		inject "$address"
		((address % 50 && address < $3)) || wait_until 30 counted "$1" "$address"
	done
}

# report PARAMETER WORD...: see initramfs/test-module/test_ras.c.
report() {
	[[ -d /sys/module/test_ras ]] || modprobe test_ras
	printf %s "${*:2}" >"/sys/module/test_ras/parameters/$1"
}

# decoded FILTER: what jq makes of each error, one a line.
decoded() {
	persist-ctl ras --once --json | jq -r "$1"
}

# start_logger FILE ARGUMENT...: set $follower, as follow does.
start_logger() {
	: >>"$1"
	persist-ctl ras "${@:2}" >>"$1" 2>>"$1.err" &
	follower=$!
	wait_until 30 is_waiting "$follower"
}

is_waiting() {
	[[ $(<"/proc/$1/comm") == 'persist-ctl ras' && $(<"/proc/$1/wchan") == *poll* ]]
}

# has_lines FILE N
has_lines() {
	local lines

	mapfile lines <"$1"
	((${#lines[@]} >= $2))
}

# Prints the address of each machine check, and each gap's count negated.
addresses() {
	jq -sc 'map(.fields.addr // -.lost)' "$@"
}

# start_syslog FILE: set $syslogd.
start_syslog() {
	syslogd -n -O "$1" &
	syslogd=$!
	wait_until 30 grep -qs 'syslogd started' "$1"
}

stop_syslog() {
	kill "$syslogd"
	wait "$syslogd" || :
}
