#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# CPUs that go and come, and suspend.

load ../lib/module

@test "an offline CPU's records stay, and recording resumes when it returns" {
	create h "$EMIT"
	emit -c 1 100
	set_cpu 1 0
	assert_equal "$(tally h)" 'cpu=1 shown=100 lost=0 first=1 last=100'
	assert_attr h count 100
	set_cpu 1 1
	sleep 0.1
	emit -c 1 -s 101 100
	assert_equal "$(tally h)" 'cpu=1 shown=200 lost=0 first=1 last=200'
	assert_attr h count 200
	assert_attr h lost_cpus ''
}

@test "a CPU that was offline at creation is covered" {
	create all "$EMIT"
	create only "$EMIT" cpus=2
	create other "$EMIT" cpus=0
	set_cpu 2 1
	sleep 0.1
	emit -c 2 10
	assert_equal "$(tally all)" 'cpu=2 shown=10 lost=0 first=1 last=10'
	assert_attr only count 10
	assert_attr other count 0
}

@test "a stopped event stays stopped through hotplug, and can be started and cleared" {
	create s "$EMIT"
	create probe "$EMIT" mode=count
	emit -c 1 3
	echo 0 >"$P/instances/s/enable"
	set_cpu 1 0
	echo 1 >"$P/instances/s/clear"
	set_cpu 1 1
	wait_until 10 records_on probe 1
	assert_attr s count 0
	echo 1 >"$P/instances/s/enable"
	wait_until 10 records_on s 1
}

@test "every kind of source survives hotplug that races with creation" {
	create kinds cpu-clock page-faults cs sched:sched_switch callchain
	create h "$EMIT"
	for _ in {1..5}; do
		set_cpu 1 0
		set_cpu 1 1
	done &
	while kill -0 $! 2>/dev/null; do
		create brief page-faults sched:sched_wakeup size=4k
		echo '!brief' >"$P/detached"
	done
	wait $!
	wait_until 10 records_on h 1
	echo 1 >"$P/instances/kinds/clear"
	emit -c 1 -b 100
	run jq -rs 'map(select(.cpu == 1).source) | unique | join(" ")' \
		<(persist-ctl show kinds --json)
	assert_output 'cpu-clock cs page-faults sched:sched_switch'

	# One counter a CPU, not one for each time that it came up.
	echo 1 >"$P/instances/h/clear"
	emit -c 1 10
	assert_attr h written 10
}

@test "a CPU that cannot resume is reported, and enable tries again" {
	create_fragile deep
	lose_cpu deep
	assert_attr deep lost_cpus 2
	assert grep -q "perf refuses the source on CPU 2" "$P/error_log"
	assert_equal "$(persist-ctl show deep --json | jq -c '[.lost, .cpu]')" '[null,2]'

	echo 1 >"$P/instances/deep/enable"
	assert_attr deep lost_cpus ''
	emit -c 2 4
	assert_equal "$(tally deep)" 'cpu=2 shown=4 lost=0 first=1 last=4'
}

@test "recording resumes after suspend, and times include the sleep" {
	requires suspend
	create s "$EMIT"
	emit -c 0 1
	emit -c 1 1
	suspend_for 3
	sleep 0.1
	emit -c 0 -s 2 1
	emit -c 1 -s 2 1
	assert_equal "$(tally s)" $'cpu=0 shown=2 lost=0 first=1 last=2\ncpu=1 shown=2 lost=0 first=1 last=2'
	run jq -s '.[2].time - .[1].time > 1.5e9' <(persist-ctl show s --json)
	assert_output true
}

@test "events outlive their PMU, are not revived on its successor, and are not adopted without it" {
	local type

	requires linux-7
	modprobe test_pmu
	read -r type <"${P%/*}/test_pmu/type"
	create made "$type:1" mode=count cpus=1
	opener taken "type=$type,cpu=1,period=0"
	run -1 opener -b 'echo >/sys/module/test_pmu/parameters/unplug' late "type=$type,cpu=0,period=0"
	assert_line --regexp '^EOPNOTSUPP: .*its PMU has been removed'

	rmmod test_pmu
	modprobe test_pmu
	set_cpu 1 0
	set_cpu 1 1
	wait_until 30 attr_is made lost_cpus 1
	wait_until 30 attr_is taken lost_cpus 1
	persist-ctl list >/dev/null
	persist-ctl release made taken
	rmmod test_pmu
}
