#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# show, dump, list and status on events that a process opened.
# guest-kernel: any
# shellcheck disable=SC2016,SC2154 # jq has variables too; 'run' sets $stderr.

load ../lib/module

# PERF_SAMPLE_*
IP=1 TID=2 TIME=4 ADDR=8 READ=0x10 CHAIN=0x20 ID=0x40 CPU=0x80 PERIOD=0x100 STREAM=0x200 RAW=0x400
REGS=0x1000 STACK=0x2000 WEIGHT=0x4000 IDENTIFIER=0x10000

DUMMY=type=1,config=9

setup() {
	common_setup || return
	read -r enter <"$T/events/${EMIT/://}/id"
	read -r leave <"$T/events/${RETURN/://}/id"
	enter=config=$enter leave=config=$leave
}

# quietly COMMAND...: it succeeds with nothing on stderr. Its stdout is in the file 'out'.
quietly() {
	"$@" >out 2>err || fail "$*: status $?: $(<err)"
	[[ ! -s err ]] || fail "$*: $(<err)"
}

# matches COUNT PATTERN: so many lines of 'out' match.
matches() {
	[[ $(grep -cE -- "$2" out) == "$1" ]] || fail "not $1 of '$2' in: $(head -n 40 out)"
}

# shown NAME FILTER WANTED: FILTER gets an array of all the lines.
shown() {
	quietly persist-ctl show "$1" --json
	assert_equal "$(jq -sc "$2" out)" "$3"
}

# status_is NAME FILTER WANTED
status_is() {
	assert_equal "$(persist-ctl status "$1" --json | jq -c "$2")" "$3"
}

# scripted NAME OPTION...: 'out' is what perf script makes of a dump.
scripted() {
	quietly persist-ctl dump "$1" -o a.data
	quietly perf script -i a.data "${@:2}"
}

# has_counted NAME COUNT
has_counted() {
	(($(attr "$1" count) >= $2))
}

@test "one source a CPU is one source, and dummies are hidden" {
	opener a "$DUMMY,names,cpu=0,pages=8" "$DUMMY,names,cpu=1,pages=8" \
		"$enter,cpu=0,output=0" "$enter,cpu=1,output=1"
	emit -c 1 -n one 20
	emit -c 0 -n two -s 21 10
	shown a '[map(.fields.offset) == [range(1; 31)], (map([.comm, .cpu, .source]) | unique)]' \
		"[true,[[\"one\",1,\"$EMIT\"],[\"two\",0,\"$EMIT\"]]]"
	status_is a '[.origin, .clock, .count, .records, .lost, (.sources | map([.name, .per_cpu[].count]))]' \
		"[\"process\",\"perf\",30,30,0,[[\"$EMIT\",10,20]]]"
	run -0 persist-ctl list
	assert_line -n 1 --regexp "^a +recording .* 30 +30 +0 .* $EMIT$"

	scripted a
	matches 20 "^ +one .*\[001\].* $EMIT: fd: 0x000003e8"
	matches 10 "^ +two .*\[000\].* $EMIT: fd: 0x000003e8"
	assert_equal "$(perf evlist -i a.data | grep -v '^#')" "$EMIT"
}

@test "samples with no id, time, CPU or thread are told apart by their tracepoint" {
	opener a "$enter,cpu=1,pages=4,sample=$((RAW))" "$leave,cpu=1,output=0,sample=$((RAW))"
	emit -c 1 -n alive -d 60000000 1 &
	wait_until 10 has_counted a 2
	emit -c 1 -s 2 4
	shown a '[map(.fields | .offset // .ret), (.[:3] | map(.comm)), (.[1] | .time, .cpu, .pid, .tid, .source)]' \
		"[[1,-9,2,-9,3,-9,4,-9,5,-9],[\"alive\",\"alive\",null],null,1,null,$!,\"$RETURN\"]"
	quietly persist-ctl show a -T
	matches 5 "\?: $EMIT: fd: 0x000003e8"

	scripted a
	matches 5 "$EMIT: fd: 0x000003e8"
	matches 5 "$RETURN: 0xfffffffffffffff7"
}

@test "every part of a sample is stepped over, and unlike layouts go into one dump" {
	local all=$((IP | TID | TIME | ADDR | READ | CHAIN | ID | CPU | PERIOD | STREAM | RAW | REGS | STACK | WEIGHT))

	opener a "$enter,cpu=0,pages=16,sample=$all,read=3,regs=0x1c0,stack=512" \
		"$leave,cpu=0,output=0,sample=$((IP | TID | TIME | ADDR | ID | RAW))" \
		"$enter,cpu=1,pages=4,sample=$((TIME | READ | RAW)),read=0x1b" \
		"$DUMMY,names,cpu=1,output=2,sample=$((TID | TIME | CPU | IDENTIFIER))"
	emit -c 0 7
	emit -c 1 -n late -s 8 3
	shown a '[map(.fields.offset // empty), (map(select(.fields.ret == -9)) | length),
		(.[0].callchain | length > 1), .[-1].comm]' '[[1,2,3,4,5,6,7,8,9,10],7,true,"late"]'

	persist-ctl dump a -o - | quietly perf script -i - -F trace:event,trace --no-inline
	matches 10 "$EMIT: fd: 0x000003e8, offset: 0x0000000[1-9a],"
	matches 7 "$RETURN: 0xfffffffffffffff7"
}

@test "a sample with nothing in it is still counted, and perf prints it" {
	opener a "$enter,cpu=1,pages=1,sample=0"
	opener b "type=1,config=2,cpu=1,pages=32,sample=$((TID))"
	emit -c 1 12
	persist-ctl stop b
	shown a '[length, (.[0] | .source, .tid, .comm, .fields)]' "[12,\"$EMIT\",null,null,{}]"
	scripted a
	matches 12 "$EMIT"
	scripted b
	matches "$(attr b written)" page-faults
	assert [ "$(attr b written)" -gt 0 ]
}

@test "a group's values reach perf, with the members that take no samples" {
	opener a "$enter,cpu=1,pages=4,read=12,sample=$((IP | TID | TIME | ID | READ | RAW))" \
		"$leave,cpu=1,group=0,period=0,read=12,sample=$((IP | TID | TIME | ID | READ | RAW))"
	emit -c 1 6
	shown a 'map(.fields.offset)' '[1,2,3,4,5,6]'
	status_is a '.sources | map(.count)' '[6,6]'
	scripted a -F trace:event
	matches 6 "$EMIT"
	matches 5 "$RETURN"
}

@test "names pass from parent to child, and come from /proc for older tasks" {
	emit -c 1 -n $'old\e' -t 1 -d 50000 0 >/dev/null &
	wait_until 10 grep -q old "/proc/$!/comm"
	opener a "$enter,cpu=1,pages=8" "$DUMMY,names,forward,writable,cpu=0,pages=8" \
		"$DUMMY,names,forward,writable,cpu=1,pages=8"
	opener forks "config=$(<"$T/events/syscalls/sys_enter_umask/id"),names,cpu=0,pages=8"
	taskset -c 0 bash -c 'printf parent >/proc/self/comm; (umask 1; umask 2); :'
	wait_until 10 has_counted a 1
	emit -c 1 -t 2 3
	shown a 'map([.fields.fd, .comm]) | unique' '[[1,"old\u001b"],[2,"emit"]]'
	shown forks 'map(select(.fields.mask == (1, 2)) | .comm) | unique' '["parent"]'
}

@test "a wrapped ring has an unknown loss, and gives no name that may be out of date" {
	local kept

	opener a "$enter,names,cpu=0,pages=4" "$enter,names,cpu=1,pages=1"
	taskset -c 0 bash -c 'taskset -c 1 emit 1000; :'
	echo 0 >"$P/instances/a/enable"
	kept=$(persist-ctl status a --json | jq .records)
	shown a "[.[0], map(.fields.offset // empty) == [range(1001 - $kept; 1001)], .[-1].comm]" \
		'[{"lost":null,"cpu":1},true,null]'
	status_is a '[.count, .lost, .rings[].lost]' '[1000,null,0,null]'
	run -0 persist-ctl status a
	assert_line --regexp '^lost: +unknown'
	assert_line --regexp "^ +1 +1000 +$kept +unknown "
	run -0 persist-ctl show a
	assert_line -n 0 '-- CPU 1: an unknown number of records lost --'

	run -0 persist-ctl dump a -o a.data
	assert_output --partial 'CPU 1: an unknown number of records lost'
	quietly perf script -i a.data
	matches "$kept" "^ +:[0-9]+ .*$EMIT"
}

@test "counters with no ring have their counts in status" {
	opener a "$enter,period=0,cpu=0" "$enter,period=0,cpu=1" "$leave,period=0,inherit,pid=$BASHPID"
	emit -c 0 4
	emit -c 1 5
	status_is a '[.mode, .count, (.sources | map([.count, (.per_cpu | map(select(.count > 0) | [.[]]))]))]' \
		'["count",18,[[9,[[0,4],[1,5]]],[9,[[null,9]]]]]'
	run -0 persist-ctl status a
	assert_line --regexp '^ +1 +5$'
	assert_line --regexp '^any +9$'
	assert_line --regexp "^ +9 +$RETURN$"
}

@test "status and the records name a CPU that was lost" {
	opener a "$enter,cpu=1,pages=4" "$leave,cpu=1,group=0,period=0"
	emit -c 1 3
	set_cpu 1 0
	set_cpu 1 1
	wait_until 10 attr_is a lost_cpus 1
	shown a 'map(.fields.offset // .)' '[1,2,3,{"lost":null,"cpu":1,"cpu_lost":true}]'
	status_is a .lost_cpus '"1"'
	run -0 persist-ctl status a
	assert_line --regexp '^CPUs: +1; recording could not resume on 1'
}

@test "a wall-clock time that a suspend has put in doubt is given as a bound" {
	local before=$EPOCHREALTIME after

	requires suspend
	opener a "$enter,cpu=0,pages=1"
	opener boot "type=1,config=2,cpu=0,pages=16,clock=7,sample=$TIME"
	emit -c 0 2
	echo 0 >"$P/instances/boot/enable"
	after=$EPOCHREALTIME
	quietly persist-ctl show a --json -T
	assert jq -se "map(.wall_time / 1e9) | [$before, .[], $after] | . == sort" out

	suspend_for 2
	run -0 --separate-stderr persist-ctl show a --json -T
	assert_regex "$stderr" 'stood still during a suspend'
	assert_equal "$(jq -sc "map([.wall_time, .latest_wall_time / 1e9 > $before])" <<<"$output")" \
		'[[null,true],[null,true]]'
	run -0 persist-ctl show a -T
	assert_line --regexp " <=20.*: $EMIT"
	status_is a '[.records, .first_wall_time]' '[2,null]'
	quietly persist-ctl show boot --json -T
	assert jq -se "map(.wall_time / 1e9) | [$before, .[], $after] | length > 2 and . == sort" out
}

@test "perf reads what perf record took, with names and symbols, and status tells when it stopped" {
	local perf

	perf record --overwrite -a -g -e "$EMIT" -o own.data -- sh -c 'touch ready; exec sleep 600' 2>/dev/null &
	perf=$!
	wait_until 60 test -e ready
	persist-ctl adopt a "$perf"
	emit -c 0 -n gone 30
	kill -INT "$perf"
	wait "$perf" || :

	run -0 persist-ctl status a
	assert_line --regexp "^state: +stopped.*'persist-ctl start a'"
	persist-ctl start a
	emit -c 1 -n later -s 31 10
	shown a '[map(.fields.offset) == [range(1; 41)], (map(.comm) | unique)]' '[true,["gone","later"]]'
	status_is a '.sources | map([.name, .count])' "[[\"$EMIT\",40]]"

	scripted a -F trace:comm,event,trace,ip,sym
	matches 30 "^gone +$EMIT: fd: 0x000003e8"
	matches 10 "^later +$EMIT: fd: 0x000003e8"
	matches 40 ' emit_one$'
	matches 40 ' main$'
	persist-ctl dump a -o - | quietly perf report -i - --stdio --sort comm,sym -g none
	matches 1 "^# Samples: 40 +of event '$EMIT'"
	matches 2 '(gone|later) +\[\.\] emit_one'
}

@test "a user who may only read the device can show and dump, and change nothing" {
	local command

	opener a "$enter,names,cpu=1,pages=4"
	emit -c 1 -n someone 25
	run -0 --separate-stderr as_nobody persist-ctl list
	assert_line -n 1 --regexp '^a +recording .* \? +\? .* detached +\?$'
	chgrp nogroup /dev/persistent/a
	chmod g+r /dev/persistent/a

	for command in stop start clear detach release; do
		run -1 as_nobody persist-ctl "$command" a
		assert_output --regexp "cannot $command a: .*root"
	done
	quietly as_nobody persist-ctl status a --json
	assert_equal "$(jq -c '[.enabled, .detached, .count, .records]' out)" '[true,true,25,25]'
	quietly as_nobody persist-ctl show a --json
	assert_equal "$(jq -sc '[map(.fields.offset) == [range(1; 26)], .[0].comm]' out)" '[true,"someone"]'
	as_nobody persist-ctl dump a -o - >a.data 2>notes
	quietly perf script -i a.data
	matches 25 "someone .*$EMIT: fd: 0x000003e8"
}
