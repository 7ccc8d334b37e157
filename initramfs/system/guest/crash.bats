# SPDX-License-Identifier: GPL-2.0
# docs/howto/reboot.md, with the options from reserve.bats and up to its crash. The tests run in order.

load system

@test "the module has taken the range, and the unit finds no boot in it" {
	assert_no_unit_failed
	run -0 persist-ctl reserve 32M
	assert_line --partial 'The module already has 32M at '
	run -0 journalctl -b -u perf-persistent-recover
	assert_output --partial 'nothing to recover'
}

@test "the events of the how-to and of ras.conf survive" {
	# It expects an event from the initramfs.
	systemctl disable test-inject.service
	howto reboot 2
	howto reboot 3
	run -0 jq -r 'map(select(.survives).name) | join(" ")' <<<"$(persist-ctl list --json)"
	assert_output --regexp '^busy .*ras-mce .*tasks$'
}

has_passed_an_error() {
	grep -A1 '^event ras-mce ' /var/lib/perf-persistent-ras/cursor | grep -q '^ring '
}

@test "one machine check is logged, and the next is not" {
	/opt/test/inject "$LOGGED"
	wait_until 60 has_passed_an_error
	systemctl kill --signal STOP perf-persistent-ras.service
	date +%s >/root/injected
	/opt/test/inject "$UNLOGGED"
	date +%s >>/root/injected
}

@test "the crash is arranged, with the folder as full as the unit allows" {
	local day

	for day in {10..19}; do
		printf '%s\n' 'state saved' 'ending restart' "boot_id 000000$day-0000-0000-0000-000000000000" \
			>"$BOOTS/200101${day}T000000Z-000000$day.boot"
	done
	# The profile is to have the idle task in it, and there is only one CPU.
	sleep 1
	cp /proc/sys/kernel/random/boot_id /root/crashed
	echo crashed.bats >/root/next-tests
	howto_block reboot 4 >/run/test-ending
	assert grep -q sysrq-trigger /run/test-ending
}
