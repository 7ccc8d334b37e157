#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Events of the CPU's own PMU. Of the emulated guests only arm64 has one, and it
# has cycles only.

load ../lib/ctl

PERIOD=2000000

setup() {
	common_setup
	requires hardware-counters
	# Emulated interrupts are so slow that perf would lower its highest rate.
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
}

# burns_on NAME CPU: a program that runs there adds to the count and to the samples.
burns_on() {
	local count samples

	count=$(attr "$1" count) samples=$(named "$1" "$2")
	emit -c "$2" -n burner -b 200
	(($(attr "$1" count) > count && $(named "$1" "$2") >= samples + 10))
}

named() {
	persist-ctl show "$1" --json | jq -s "map(select(.cpu == $2 and .comm == \"burner\")) | length"
}

@test "cycles are counted on each CPU, until the event stops, and stock perf reads the count" {
	persist-ctl create c -e cycles --mode count
	emit -c 0 -b 100
	emit -c 1 -b 100
	persist-ctl stop c
	count=$(attr c count)
	emit -b 50
	assert_attr c count "$count"
	run -0 persist-ctl metrics
	assert_line --regexp 'cpu="0".* [0-9]{8,}$'
	assert_line --regexp 'cpu="1".* [0-9]{8,}$'

	persist-ctl start c
	perf stat -x, -o stat -e persistent/c/ -- emit -b 100
	assert [ "$(grep -Eo '^[0-9]+' stat)" -gt 10000000 ]
}

@test "a profile of cycles has a sample for each period, and names an exited program's function" {
	persist-ctl create p -e cycles -c "$PERIOD" -g -C 1 --size 2M
	emit -c 1 -b 400
	persist-ctl stop p
	assert [ "$(persist-ctl show p | grep -c emit_burn)" -ge 50 ]
	run -0 --separate-stderr persist-ctl show p --json
	assert_equal "$(jq -sc 'map(.period) | unique' <<<"$output")" "[$PERIOD]"
	assert_attr p written "${#lines[@]}"
	assert [ "$(attr p written)" -le $(($(attr p count) / PERIOD)) ]

	persist-ctl dump p -o p.data
	run -0 perf script -i p.data -G -F event
	assert_equal "$(grep -c cycles <<<"$output")" "$(attr p written)"
}

@test "perf record's cycles go on after perf has gone, also for one task" {
	persist-ctl record a -- -a -e cycles -c "$PERIOD"
	assert_attr a origin process
	burns_on a 0
	burns_on a 1
	persist-ctl dump a -o a.data
	run -0 perf script -i a.data -F comm,event
	assert_line --regexp 'burner +cycles'

	emit -c 1 -n own -b 100000 &
	persist-ctl create t -e cycles -c "$PERIOD" -p $!
	emit -c 0 -n other -b 200
	persist-ctl stop t
	run -0 --separate-stderr persist-ctl show t --json
	assert_equal "$(jq -sc 'map(.pid) | unique' <<<"$output")" "[$!]"
}

@test "an adopted counter of cycles goes on counting" {
	opener n type=0,config=0,cpu=1,period=0
	count=$(attr n count)
	emit -c 1 -b 100
	assert [ "$(attr n count)" -gt $((count + 10000000)) ]
}

@test "cycles come back after hotplug, made in the kernel or adopted" {
	for how in create record; do
		if [[ $how == create ]]; then
			persist-ctl create h -e cycles -c "$PERIOD" -C 1
		else
			persist-ctl record h -- -C 1 -e cycles -c "$PERIOD" --sample-cpu
		fi
		set_cpu 1 0
		set_cpu 1 1
		wait_until 30 burns_on h 1
		assert_attr h lost_cpus ''
		persist-ctl release h
	done
}
