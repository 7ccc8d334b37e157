#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Changing the sources of a live event, and marking it, through sysfs.

load ../lib/ctl

change() {
	echo "${*:2}" >"$P/instances/$1/change"
}

# sources_of NAME: the runs of records, as COUNT SOURCE.
sources_of() {
	persist-ctl show "$1" --json | jq -r .source | uniq -c | xargs
}

@test "sources come and go, and keep their records and counts" {
	create a "$EMIT"
	emit -c 0 3
	change a "$RETURN" "!$EMIT"
	assert_attr a definition "a $RETURN size=512K mode=overwrite"
	emit -c 0 2
	change a "!$RETURN" "$EMIT" 'filter=(offset > 1)'
	assert_attr a definition "a $EMIT filter=(offset > 1) size=512K mode=overwrite"
	emit -c 0 5
	assert_equal "$(sources_of a)" "3 $EMIT 2 $RETURN 4 $EMIT"
	assert_equal "$(cat "$P"/instances/a/{count,written,lost} | xargs)" '9 9 0'

	echo 0 >"$P/instances/a/enable"
	change a "$RETURN"
	emit -c 0 5
	assert_attr a count 9
}

@test "no hit is missed or doubled while the filter and the other sources change" {
	local shown lost first last

	create a "$EMIT" size=16M cpus=1
	emit -c 1 -d 20 0 >made &
	wait_until 10 grep -qvx 0 "$P/instances/a/count"
	for _ in 1 2 3; do
		change a "$EMIT" 'filter=(fd == 1000)' cs
		change a "$EMIT" '!context-switches' "freeze_on=$EMIT" 'filter=(fd == 1)'
		change a "!freeze_on=$EMIT"
	done
	kill $!
	wait $!
	tally_cpu a 1
	assert_equal "$first $last $lost" "1 $(<made) 0"
	assert [ "$shown" -ge "$last" ]
	assert_equal "$(persist-ctl show a --json | grep -c "\"$EMIT\"")" "$last"
}

@test "a source that only counts can be given a filter, and lose it" {
	create n "$EMIT" mode=count
	emit 10
	change n "$EMIT" 'filter=(offset <= 3)'
	emit 10
	change n "$EMIT"
	emit 10
	assert_attr n count 23
}

@test "a source that needs process maps brings them, and a new one resumes after hotplug" {
	create a "$RETURN"
	change a cpu-clock "$EMIT" "!$RETURN"
	emit -b 200
	run -0 persist-ctl report a
	assert_output --partial emit_burn
	change a '!cpu-clock'
	set_cpu 2 1
	wait_until 10 records_on a 2
	echo 1 >"$P/instances/a/clear"
	emit -c 2 4
	assert_equal "$(sources_of a)" "4 $EMIT"
}

@test "a trigger can be added and removed" {
	create a "$EMIT"
	change a "freeze_on=$RETURN"
	emit -c 0 3
	assert_equal "$(cat "$P"/instances/a/{frozen,frozen_by,written} | xargs)" "1 $RETURN 2"
	change a "!freeze_on=$RETURN"
	echo 1 >"$P/instances/a/enable"
	emit -c 0 3
	assert_equal "$(cat "$P"/instances/a/{frozen,written} | xargs)" '0 5'
}

@test "a change that is refused changes nothing" {
	local text error cause definition memory

	create a "$EMIT" freeze_on=warn
	definition=$(attr a definition) memory=$(attr a memory)
	while IFS='|' read -r text error cause; do
		refused "$P/instances/a/change" "$text" "$error" "$cause"
		assert_attr a definition "$definition"
		assert_attr a memory "$memory"
	done <<-EOF
		,|Invalid|the change is empty
		cs mode=keep|Invalid|can be changed
		cs cgroup=/|Invalid|can be changed
		cs no:such|No such|no such tracepoint
		cs !faults|No such|no such source
		!error_report:error_report_end|No such|only as a trigger
		!$EMIT !freeze_on=warn|Invalid|no source left
		!$EMIT filter=(fd == 1)|Invalid|takes no filter
		filter=(fd == 1)|Invalid|has no source
		size=1M cpu-clock $EMIT filter=(nope == 1)|Invalid|nope
		size=1M cpu-clock 4000:0|No such device|no PMU
		cs size=1G|Cannot allocate|max_memory
	EOF
	emit 5
	assert_attr a written 5

	create n cs mode=count
	refused "$P/instances/n/change" size=1M Invalid 'no rings'
	refused "$P/instances/n/change" freeze_on=warn Invalid 'no samples'
}

@test "filters add up, shared ones lead, and the definition can be written back" {
	local text

	create a "$EMIT" 'filter=(comm == "a (b, c")' "$RETURN" 'filter=(ret < 0)' \
		'filter=(comm == "a (b, c")' "$EMIT" 'filter=(fd == 999)' 'filter=(fd == 999)'
	text="a filter=(comm == \"a (b, c\") $EMIT filter=(fd == 999) $RETURN filter=(ret < 0) size=512K mode=overwrite"
	assert_attr a definition "$text"
	emit -n 'a (b, c' -t 999 2
	emit -n 'a (b, c' 3
	emit -t 999 5
	assert_attr a written 7
	echo '!a' >"$P/detached"
	create "$text"
	assert_attr a definition "$text"
}

@test "a tracepoint given by number takes a filter, and is still decoded once removed" {
	local number

	number=2:$(<"$T/events/${EMIT/://}/id")
	create a cs 'filter=(comm == "none")' "$number" 'filter=(offset > 2)'
	emit 4
	change a "!$EMIT"
	emit 4
	assert_numbers a '[3, 4]'
}

@test "a mark is a record of its writer, whatever the event's CPUs and filters" {
	create a "$EMIT" 'filter=(offset > 1)' cpus=1 cgroup=job callchain
	emit -c 1 2
	taskset -c 0 sh -c "echo \$\$ >pid; echo 'deploy \"7\"' >$P/instances/a/mark"
	emit -c 1 -s 3 1
	printf '%1024s' end >"$P/instances/a/mark"
	persist-ctl show a --json >records
	run -0 jq -c '[.source, .comm, (.fields.text // "" | length)]' records
	assert_line -n 1 '["persistent:mark","sh",10]'
	assert_line -n 2 "[\"$EMIT\",\"emit\",0]"
	assert_line -n 3 --regexp '"persistent:mark",.*,1024]'
	assert_equal "$(jq -sc '.[1] | [.pid, .fields.text]' records)" "[$(<pid),\"deploy \\\"7\\\"\"]"
	assert_equal "$(cat "$P"/instances/a/{count,written} | xargs)" '4 4'
	refute_regex "$(attr a definition)" mark

	set_cpu 1 0
	echo away >"$P/instances/a/mark"
	assert_attr a written 5
}

@test "a mark that cannot be kept is refused" {
	create a "$EMIT" size=4k mode=keep cpus=0 "freeze_on=$RETURN" 'filter=(comm == "last")'
	refused "$P/instances/a/mark" '' Invalid 'is empty'
	refused "$P/instances/a/mark" "$(printf '%1025s' x)" 'too long' 'at most 1024'
	emit -c 0 200
	refused "$P/instances/a/mark" x 'No space' 'rings are full'
	assert_attr a written 200
	emit -c 0 -n last 1
	refused "$P/instances/a/mark" x busy frozen
	create off cs disabled
	refused "$P/instances/off/mark" x busy stopped
	create n cs mode=count
	refused "$P/instances/n/mark" x 'not supported' 'only counts'
}

@test "perf stat counts a clock that is added while it runs" {
	create n "$EMIT" mode=count
	perf stat -x, -o counts -e persistent/n/ -a -- \
		sh -c "sleep 0.3; echo cpu-clock >$P/instances/n/change; sleep 1"
	assert [ "$(awk -F, '/persistent/ { print $1 }' counts)" -gt 500000000 ]
}

@test "a probe is not taken for one at another offset, nor made a trigger where it could not fire" {
	local probe=uprobe:/usr/bin/emit:f

	requires uprobes
	refused "$P/create" "a $probe@0x1000 $probe@0x1010" Invalid 'another offset'
	create a "$probe@0x1000" pid=1 disabled
	refused "$P/instances/a/change" "$probe@0x1010" Invalid 'another offset'
	refused "$P/instances/a/change" "freeze_on=$probe@0x1000" Invalid 'removes it and adds it again'
	change a "!$probe" "$probe@0x1000" "freeze_on=$probe@0x1000"
	assert_attr a definition "a $probe@0x1000 size=512K mode=overwrite pid=1 disabled freeze_on=$probe@0x1000"
}
