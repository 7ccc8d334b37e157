# SPDX-License-Identifier: GPL-2.0
# docs/howto/service.md, on the disk that service.bats has left.

load system

@test "after the reboot the event is back, and has the service's first program" {
	assert_no_unit_failed
	assert_equal "$(web_story)" "$ONE_START"
}

@test "the log has both boots, up to the service's stop" {
	wait_until 60 log_tells "$ONE_START deploy 1.4.2 $ONE_START again stopping $ONE_START" ||
		fail "$(story <"$WEB_LOG")"
	run -0 howto service 5
	assert_line --regexp ' cat .* sched:sched_process_exec: filename=/usr/bin/cat '
	assert_line --partial '"filename":"/usr/bin/cat"'
}

@test "the archive has both boots, up to the shutdown" {
	# This system masks timers.target.
	systemctl is-enabled perf-persistent-archive@prof.timer
	systemctl start perf-persistent-archive@prof.service
	run -0 persist-ctl show -i /var/log/perf-persistent/prof -T
	assert_output --regexp 'persistent:mark: last words.*made anew, as after a reboot.*cpu-clock'
}
