#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Time windows, and selection by source, CPU, pid and name, in show and dump.
# guest-kernel: any
# shellcheck disable=SC2016 # jq has variables too.

load ../lib/ctl

# picks 'NUMBER...' NAME OPTION...: show prints just these of emit's records, with 'gapCPU' for a gap.
picks() {
	local line got=()

	persist-ctl show "${@:2}" >out 2>err || fail "${*:2}: status $?: $(<err)"
	while read -r line; do
		if [[ $line =~ offset:\ (0x[0-9a-f]+) ]]; then
			got+=($((BASH_REMATCH[1])))
		elif [[ $line =~ ^--\ CPU\ ([0-9]+) ]]; then
			got+=("gap${BASH_REMATCH[1]}")
		else
			got+=(other)
		fi
	done <out
	[[ ${got[*]} == "$1" ]] || fail "${*:2}: '${got[*]}', not '$1'; $(<err)"
}

# noted PATTERN: all that the last command said on stderr.
noted() {
	[[ $(<err) =~ ^$1$ ]] || fail "not '$1' on stderr, but: $(<err)"
}

# stamps NAME [OPTION...]: set the array $at to the times that show prints, by emit's number.
stamps() {
	local line

	at=()
	persist-ctl show "$@" >out
	while read -r line; do
		[[ ! $line =~ \ ([^ ]+):\ $EMIT:.*offset:\ (0x[0-9a-f]+) ]] || at[BASH_REMATCH[2]]=${BASH_REMATCH[1]}
	done <out
}

# misused TEXT OPTION...
misused() {
	local status=0

	persist-ctl show a "${@:2}" >out 2>err || status=$?
	[[ $status == 2 && ! -s out && $(<err) == *"$1"* ]] || fail "${*:2}: status $status: $(<err)"
}

@test "a window has just its records, in every form of time" {
	local at ns hour month_day later

	# A zone in which it is about noon, so that today stays today.
	TZ=UTC0 printf -v hour '%(%k)T' -1
	TZ=UTC0 printf -v later '%(%FT%RZ)T' $((EPOCHSECONDS + 600))
	export TZ=ODD$((hour - 12)):30
	printf -v month_day '%(%b %e)T' -1
	echo "a $EMIT" >"$P/create"
	emit -c 0 -d 2000 3
	emit -c 1 -s 4 -d 2000 3

	stamps a
	picks '2 3 4 5' a --since "${at[2]}" --until "${at[5]}"
	noted ''
	stamps a -T
	assert_regex "${at[2]}" 'T1[123]:.*[-+]..:30$'
	TZ=UTC0 picks '2 3 4 5' a --since "${at[2]}" --until "${at[5]}"
	picks '3 4' a --since "${at[3]:0:10} ${at[3]:11:15}" --until "${at[4]:11:15}"
	TZ=UTC0 picks '4 5 6' a --since "${at[4]:11}"
	mapfile -t ns < <(persist-ctl show a -T --json | grep -o 'time":[0-9]*' | cut -d: -f2)
	picks '2 3' a --since "${ns[2]}ns" --until "${ns[5]}"
	picks '5 6' a --since "@${ns[9]:0:10}.${ns[9]:10}" --until now

	picks '1 2 3 4 5 6' a --since 11:00 --until 'today 14:00'
	noted "persist-ctl: the window starts before the oldest record of 'a', which is from [0-9.]+ \(${at[1]:0:19}.*"
	picks '1 2 3 4 5 6' a --since 'yesterday 23:00' --until "$month_day 14:00"
	picks '' a --since "$later"
	noted "persist-ctl: no record is selected; those of 'a' run from .* to .*"
	picks '' a --since 1999-02-28 --until '1 hour ago'
	picks '1 2 3 4 5 6' a --since -1h30m
}

@test "--last counts back from now, or from the newest record of a stopped or frozen event" {
	local name

	modprobe test_tracepoint
	for name in on off; do
		echo "$name $EMIT" >"$P/create"
	done
	echo "cold $EMIT freeze_on=test_tracepoint:test_hit" >"$P/create"
	emit -c 1 2
	sleep 1
	emit -c 0 -s 3 2
	echo 0 >"$P/instances/off/enable"
	echo 1 >/sys/module/test_tracepoint/parameters/hit
	sleep 1

	picks '' on --last 1s
	picks '1 2 3 4' on --last 10m
	picks '3 4' off --last 1
	noted ''
	picks other cold --last 1ns
	picks '1 2 3 4 other' cold --last 1h
	stamps on
	picks '3 4' on --last 1000ms --until "${at[4]}"
}

@test "sources, CPUs, pids and names select, in show and in dump" {
	local odd=$'a b\n+*,\\\'"$x\n' pid

	echo "a $EMIT $RETURN" >"$P/create"
	emit -c 0 -n web-1 1
	emit -c 1 -n web-2 -s 2 1 &
	pid=$!
	wait "$pid"
	emit -c 1 -n "$odd" -s 3 1
	emit -c 0 -n systemd-journald -s 4 1

	picks '1 2 3 4' a -e '*enter*'
	picks '1 other 4 other' a -e "$RETURN,$EMIT" -C 0
	picks '2 other' a -p "1,$pid" -C 0 --cpus 1-5
	picks '1 2 4' a -e "$EMIT" --comm 'web-*' --comm systemd-journald
	picks '3 other' a --comm "$odd"
	picks '3 other' a --comm "a b\\n+*,\\\\'\"\$x\\n"
	picks '' a --comm web
	fails "no source of 'a' matches 'sched:[*]'; it has $EMIT, $RETURN" show a -e "$EMIT,sched:*"

	persist-ctl dump a -o a.data -e "$EMIT" -C 1 --comm 'web*' --last 1h 2>err
	run -0 perf script -i a.data -F trace:comm,pid,event,trace
	assert_output --regexp "^ *web-2 +$pid +$EMIT: fd: 0x000003e8, offset: 0x00000002,[^:]*:[^:]*:[^:]*\$"
}

@test "a gap is reported if it may reach into the window" {
	local at kept

	echo "new $EMIT size=4K" >"$P/create"
	echo "old $EMIT size=4K mode=keep" >"$P/create"
	emit -c 0 -s 1000 1
	emit -c 1 -d 100 200
	emit -c 0 -s 1001 1

	stamps new
	kept=("${!at[@]}")
	picks '199 200 1001' new --since "${at[199]}"
	picks "1000 gap1 ${kept[0]}" new --since "${at[1000]}" --until "${at[kept[0]]}"
	picks '1000 gap1' new --until "${at[1000]}"
	picks '1000 1001' new -C 0
	persist-ctl dump new -o a.data --until "${at[1000]}" 2>err
	noted "persist-ctl: CPU 1: $((kept[0] - 1)) records lost"
	persist-ctl dump new -o a.data --since "${at[199]}" 2>err
	noted ''
	assert_equal "$(perf script -i a.data | grep -c "$EMIT")" 3

	stamps old
	picks '1000 1 2' old --until "${at[2]}"
	picks 'gap1 1001' old --since "${at[1001]}"
}

@test "records that a suspend has put in doubt are taken, with a note" {
	local id at

	requires suspend
	read -r id <"$T/events/${EMIT/://}/id"
	opener a "config=$id,cpu=0,pages=1"
	emit -c 0 2
	stamps a -T
	suspend_for 2
	picks '1 2' a --until "${at[2]}"
	noted '.*stood still during a suspend, so some of these records may lie outside the window'
	picks '' a --until '1h ago'
}

# After that suspend, CLOCK_MONOTONIC is not the time since boot.
@test "an adopted event is selected on its own clock, with names from outside the window" {
	local id at

	read -r id <"$T/events/${EMIT/://}/id"
	opener a "config=$id,cpu=1,pages=8,names,clock=1"
	opener bare "config=$id,cpu=1,pages=1,sample=0x400"
	taskset 2 emit -n first -d 2000 3
	taskset 2 emit -n second -s 4 2
	stamps a
	picks '2 3' a --since "${at[2]}" --comm first
	noted ''
	stamps a -T
	picks '3 4' a --since "${at[3]}" --until "${at[4]}"
	picks '1 2 3 4 5' bare -C 1 -e "$EMIT"
	fails 'cannot select by time' show bare --last 1s
	fails 'cannot select by process' dump bare -p 1 -o a.data
	assert [ ! -e a.data ]
}

@test "bad values are wrong usage, and name their cause" {
	echo "a $EMIT" >"$P/create"
	misused "bad --last '5x': give a duration" --last 5x
	misused "bad --last '99999999999w'" --last 99999999999w
	misused "bad --since '25:00': use a form" --since 25:00
	misused "bad --until '2025-02-30': there is no such date" --until 2025-02-30
	TZ=CET-1CEST,M3.5.0,M10.5.0/3 misused 'skipped that time' --since '2025-03-30 02:30'
	misused "put '-' before it" --since 5m
	misused 'write @N' --since 1740830400
	misused 'exclude each other' --since 1 --last 1s
	misused '--since is later than --until' --since now --until -1m
	misused "bad --cpus '3-1'" -C 3-1
	misused "bad --pid 'x\\x1b'" -p $'x\e'
	misused "bad --comm ''" --comm ''
}
