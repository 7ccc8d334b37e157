# SPDX-License-Identifier: GPL-2.0
# docs/howto/reboot.md, after the panic that crash.bats has arranged. The tests run in order.

load system

@test "the journal says how the boot ended, and the records who did it" {
	assert_no_unit_failed
	run -0 howto reboot 5
	assert_line --regexp "boot $(</root/crashed) .* crashed in a panic, at .*: sysrq triggered crash"
	assert_line --regexp 'tasks: [0-9]+ records saved$'
	assert_output --regexp 'exec: filename=/usr/bin/sync .*exec: filename=/usr/bin/sh .*Kernel panic - not syncing'
}

@test "the profile has the names of that boot's functions, from within the unit's sandbox" {
	run -0 howto reboot 6
	assert_output --partial cpu-clock
	run -0 persist-ctl report -i "$BOOTS"/*.busy.data --folded
	assert_line --partial 'do_idle_[k]'
	assert_line --regexp ';execute_command[a-z_]*[; ]'
}

@test "the logger adds the error that it had missed, with that one's time, and not the other" {
	local line time

	wait_until 60 is_logged "$UNLOGGED"
	run -0 howto reboot 7
	refute_output --partial "$LOGGED"
	line=$(logged "$UNLOGGED" | jq -r .MESSAGE)
	assert_regex "$line" "^[^ ]+ corrected mce:mce_record: [^;]*; from the earlier boot $(</root/crashed)\$"
	time=$(date -d "${line%% *}" +%s)
	assert [ "$(head -n 1 /root/injected)" -le "$time" ]
	assert [ "$time" -le "$(tail -n 1 /root/injected)" ]

	systemctl restart perf-persistent-ras.service
	/opt/test/inject 0xaaa1000
	assert_logged_once "$UNLOGGED" 0xaaa1000
}

@test "the metrics tell of the crash, and the oldest boot has made way for it" {
	run -0 howto reboot 8
	assert_line 'perf_persistent_kept_boots 10'
	assert_line 'perf_persistent_crashed_boots 1'
	assert_line 'perf_persistent_last_boot_ending{ending="panic"} 1'
	assert_line --partial perf_persistent_last_crash_timestamp_seconds
	assert [ ! -e "$BOOTS/20010110T000000Z-00000010.boot" ]
	assert [ -e "$BOOTS/20010111T000000Z-00000011.boot" ]
}

@test "a clean reboot is arranged, with a lower bound" {
	mkdir /etc/systemd/system/perf-persistent-recover.service.d
	printf '%s\n' '[Service]' Environment=KEEP=2 >/etc/systemd/system/perf-persistent-recover.service.d/keep.conf
	echo recovered.bats >/root/next-tests
	echo 'systemctl reboot' >/run/test-ending
}
