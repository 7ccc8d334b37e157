#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The examples that run perf record, as the pages and --help give them.
# guest-kernel: any

load docs

# is_recording PID: perf has mapped its rings, and sleeps.
is_recording() {
	[[ $(<"/proc/$1/wchan") == *poll* && $(<"/proc/$1/maps") == *perf_event* ]]
}

# stop_and_find NAME COMM: leaves the event stopped if it has a sample of that task.
stop_and_find() {
	persist-ctl stop "$1"
	persist-ctl show "$1" --comm "$2" 2>/dev/null | grep -q " $2 " || ! persist-ctl start "$1"
}

@test "adopting: record" {
	run_block user/adopting
	emit -b 300
	assert_regex "$(persist-ctl show stacks --comm emit)" ' emit .* cpu-clock'
	assert_attr stacks buffer_size $((8 << 20))
}

@test "record --help" {
	run_block help/record
	# The default ring holds only the last few samples of this size, so let those be emit's.
	emit -c 1 -b 60000 &
	wait_until 10 stop_and_find stacks emit
	assert_regex "$(persist-ctl show stacks --comm emit)" ' emit .* cpu-clock'
}

@test "adopting: take over a running perf; adopt --help" {
	source_block user/adopting:2 >perf.out 2>&1 3>&-
	wait_until 100 is_recording $!
	run_block help/adopt
	assert_attr flight origin process
	echo '!flight' >"$P/detached"

	source_block user/adopting:3
	wait $! || :
	emit -n later -d 1000 1
	assert_regex "$(persist-ctl show flight --comm later)" 'sched:sched_switch: prev_comm=later '
}

@test "sharing: perf lists, counts and records an event" {
	create sw "$EMIT"
	emit 25
	# perf record would write its data to a pipe.
	start_block api/sharing#stock-perf
	end_block
	assert_line --regexp '^ +persistent/sw/ +\[Kernel PMU event\]'
	assert_line --regexp '^ +25 +persistent/sw/'
	assert_line --partial '(25 samples)'
}
