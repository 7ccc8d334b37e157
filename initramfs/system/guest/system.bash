# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2034 # The variables are for the tests.

bats_require_minimum_version 1.5.0
bats_load_library bats-support
bats_load_library bats-assert

P=/sys/bus/event_source/devices/persistent
KEPT=/var/lib/perf-persistent/tools

events() {
	[[ ! -d $P ]] || ls "$P/instances"
}

# as USER COMMAND...
as() {
	setpriv --reuid "$1" --regid "$1" --init-groups "${@:2}"
}

# wait_until SECONDS COMMAND...
wait_until() {
	local -r deadline=$((SECONDS + $1))

	until "${@:2}"; do
		((SECONDS < deadline)) || fail "still false after $1 s: ${*:2}" || return
		sleep 0.2
	done
}

assert_no_unit_failed() {
	run systemctl --failed --no-legend
	[[ -z $output ]] || journalctl -b -u 'perf-persistent-*' -u test-inject.service
	assert_output ''
}

# logged ADDRESS: the journal's entries for that machine check, other than the kernel's own.
logged() {
	journalctl --sync
	journalctl -b -o json --grep "$1" | jq -c 'select(._TRANSPORT != "kernel")'
}

is_logged() {
	[[ -n $(logged "$1") ]]
}

# assert_logged_once ADDRESS...: the last is the newest, so the logger is past the others too.
assert_logged_once() {
	local address

	wait_until 60 is_logged "${!#}"
	for address; do
		assert_equal "$address $(logged "$address" | wc -l)" "$address 1"
	done
}

# For the how-to of a crash: its folder, and the addresses of two machine checks before it.
BOOTS=/var/log/perf-persistent/boots
LOGGED=0x1061000
UNLOGGED=0xdead000

# howto_block NAME N: print the Nth block of docs/howto/NAME.md.
howto_block() {
	awk -v wanted="$2" '
		/^```/ { inside = $0 == "```sh"; block += inside; next }
		inside && block == wanted { print; found = 1 }
		END { exit !found }' "/opt/test/howto/$1.md"
}

# howto NAME N: run it. Every command must succeed.
howto() {
	howto_block "$@" >"$BATS_TEST_TMPDIR/block" && sh -e "$BATS_TEST_TMPDIR/block"
}

# The rest is for the how-to of a service. -20 is ENOTDIR.
WEB_LOG=/var/log/watch-nginx.json
ONE_START='/usr/bin/cat -20'

# Sum up JSON records: gaps, marks, and what cat did. systemd's own helpers are in the cgroup too.
story() {
	jq -sr 'map(if has("lost") then "lost"
		else .fields.text // (select(.comm == "cat").fields | .filename // .ret // empty) end |
		tostring) | join(" ")'
}

web_story() {
	persist-ctl show web --json | story
}

log_tells() {
	[[ -e $WEB_LOG && $(story <"$WEB_LOG") == "$1" ]]
}
