#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Every kind of source.

load ../lib/module

teardown() {
	common_teardown || return
	echo >"$T/dynamic_events"
}

# query NAME FILTER: run jq on the array of the event's records.
query() {
	persist-ctl show "$1" --json | jq -rsc "$2"
}

@test "a kprobe event records its arguments, and cannot be removed while in use" {
	requires kprobes
	echo "p:test/advise $EMIT_FUNCTION n=$EMIT_FETCH:u64" >"$T/kprobe_events"
	create k test:advise
	emit -s 5 3
	assert_equal "$(query k 'map(.fields.n)')" '[5,6,7]'
	run ! sh -c "echo -:test/advise >>$T/kprobe_events"
	echo '!k' >"$P/detached"
	echo -:test/advise >>"$T/kprobe_events"
}

@test "a uprobe event records" {
	requires uprobes
	perf probe -q -x /usr/bin/emit "test:one=emit_one n=$EMIT_REGISTER:u64"
	create u test:one
	emit -s 8 2
	assert_equal "$(query u 'map([.comm, .fields.n])')" '[["emit",8],["emit",9]]'
}

@test "a module's tracepoint pins the module, even with no CPU recording" {
	modprobe test_tracepoint
	create m test_tracepoint:test_hit cpus=2
	run ! rmmod test_tracepoint
	echo '!m' >"$P/detached"
	rmmod test_tracepoint
}

@test "a tracepoint can be given by number" {
	create n "2:$(<"$T/events/${EMIT/://}/id")"
	emit -c 0 4
	assert_equal "$(tally n)" 'cpu=0 shown=4 lost=0 first=1 last=4'
}

@test "a tracepoint that counts in nanoseconds gives one record a hit" {
	create t sched:sched_stat_runtime size=1M
	emit -b 100
	echo 0 >"$P/instances/t/enable"
	assert [ "$(attr t count)" -gt 90000000 ]
	assert [ "$(attr t written)" -lt 10000 ]
}

@test "software events record every hit, beside a perf that shares them" {
	create s page-faults cs callchain size=2M
	perf record -q -R -g -a -e page-faults -c 1 -o perf.data -- emit 1
	echo 0 >"$P/instances/s/enable"
	assert [ "$(attr s count)" -gt 50 ]
	assert_attr s written "$(attr s count)"
}

@test "freq= sets a clock's rate" {
	create slow cpu-clock freq=50 cpus=1
	create fast cpu-clock freq=250 cpus=1
	emit -c 1 -b 400
	assert_equal "$(query slow 'map(.period) | unique')" '[20000000]'
	assert_equal "$(query fast 'map(.period) | unique')" '[4000000]'
	assert [ "$(query fast 'map(select(.comm == "emit")) | length')" -ge 20 ]
}

@test "call chains have their kernel and their user part" {
	create g "$EMIT" sched:sched_process_exit callchain
	emit 1
	persist-ctl dump g -o g.data
	run perf script -i g.data -F comm,event,ip,sym --comms emit
	assert_output --partial do_exit
	assert_output --partial "$EMIT"

	emit -d 10000 0 >/dev/null &
	sleep 0.3
	persist-ctl dump g -o g.data
	run perf script -i g.data -F pid,ip,sym --pid $!
	assert_regex "${output//$'\n'/ }" 'emit_one .* emit_all .* main'
}

@test "call chains obey a lowered perf_event_max_stack" {
	echo 2 >/proc/sys/kernel/perf_event_max_stack
	create g sched:sched_process_exit callchain
	emit 1
	run query g 'map(.callchain | length) | unique'
	echo '!g' >"$P/detached"
	echo 127 >/proc/sys/kernel/perf_event_max_stack
	assert_output '[2]'
}

@test "any PMU can be given by number, and one that cannot sample says so" {
	requires /sys/bus/event_source/devices/msr/events/tsc
	local tsc

	tsc=$(</sys/bus/event_source/devices/msr/type):0x0
	refused "$P/create" "m $tsc" 'not supported' 'mode=count' "$tsc"
	create m "$tsc" mode=count
	emit -b 20
	assert [ "$(attr m count)" -gt 1000000 ]
}

@test "a PMU's event is found by its terms, and two spellings of it are one source" {
	local id

	id=$(<"$T/events/${EMIT/://}/id")
	create t "tracepoint/config1=0,config=$id/ tracepoint/config=$(printf %#x "$id")/"
	emit -c 0 4
	assert_equal "$(tally t)" 'cpu=0 shown=4 lost=0 first=1 last=4'
	assert_regex "$(attr t definition)" "^t tracepoint/config1=0,config=$id/ size="
}

@test "a PMU's event is found by its alias or its format" {
	requires "${P%/*}/msr/events/tsc"
	create a msr/tsc/ mode=count
	create f msr/event=0x00/ mode=count
	emit -b 20
	assert [ "$(attr a count)" -gt 1000000 ]
	assert [ "$(attr f count)" -gt 1000000 ]
	# The user's term wins over the alias's, and the PMU has no such counter.
	refused "$P/create" 'b msr/event=0xffff,tsc/ mode=count' '' '' msr/event=0xffff,tsc/
}

@test "a bad PMU, term or alias is refused with its cause" {
	requires "${P%/*}/uprobe/format/retprobe"
	refused "$P/create" 'b nowhere/x/' 'No such file' "no PMU 'nowhere'" nowhere/x/
	refused "$P/create" 'b ../x/' 'No such file' "no PMU '..'"
	refused "$P/create" 'b software/config=0/u' Invalid 'nothing after it'
	refused "$P/create" 'b software//' Invalid 'PMU/ALIAS/ or'
	refused "$P/create" 'b uprobe/none/' 'No such file' "no event 'none'"
	refused "$P/create" 'b uprobe/../' 'No such file' "no event '..'"
	refused "$P/create" 'b uprobe/umask=1/' Invalid "no term 'umask'; see ${P%/*}/uprobe/format"
	refused "$P/create" 'b uprobe/retprobe=2/' Invalid "too large for 'retprobe', which has 1 bit"
	refused "$P/create" 'b uprobe/retprobe=1x/' Invalid "'retprobe' needs a 64-bit number"
	create a cs
	refused "$P/create" 'b persistent/a/' Invalid 'a persistent event cannot be a source'
}

@test "a hardware event records, or is refused where there is no PMU" {
	if has_hardware_counters; then
		create h cycles
		emit -b 100
		assert [ "$(attr h written)" -gt 0 ]
	else
		refused "$P/create" 'h cycles' 'No such device' 'no PMU' cycles
		refused "$P/create" 'h LLC-load-misses' 'No such device' 'no PMU' LLC-load-misses
	fi
}

@test "600 sources share a ring and are told apart, and the definition goes back in" {
	local sources=("$T"/events/syscalls/sys_e*)

	sources=("${sources[@]/#*\//syscalls:}")
	create many "${sources[@]:0:600}" cpus=1 size=1M
	attr many definition >saved
	assert_equal "$(wc -w <saved)" 604
	echo '!many' >"$P/detached"
	cat saved >"$P/create"

	emit -c 1 -n told 50
	echo 0 >"$P/instances/many/enable"
	assert_attr many written "$(attr many count)"
	run query many 'map(select(.comm == "told") | .source) | group_by(.)[] | "\(.[0]) \(length)"'
	assert_line "$EMIT 50"
	assert_line "$RETURN 50"
	assert_line 'syscalls:sys_enter_exit_group 1'
}
