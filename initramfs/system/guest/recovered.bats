# SPDX-License-Identifier: GPL-2.0
# After the clean reboot that crashed.bats has arranged.

load system

@test "a clean shutdown is told as one, and the crash is kept beside it" {
	assert_no_unit_failed
	run -0 journalctl -b -u perf-persistent-recover
	assert_output --partial 'was shut down cleanly, for a restart'
	run -0 persist-ctl metrics
	assert_line 'perf_persistent_kept_boots 2'
	assert_line 'perf_persistent_crashed_boots 1'
	assert_line 'perf_persistent_last_boot_ending{ending="restart"} 1'
}

@test "the logger repeats no error of either boot" {
	/opt/test/inject 0xbbb1000
	assert_logged_once 0xbbb1000
	run -0 journalctl -b -u perf-persistent-ras
	refute_output --partial 'earlier boot'
}
