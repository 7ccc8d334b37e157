#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Stops and freezes between records, and snapshots, in the readers.
# guest-kernel: any
# guest-programs: released
# shellcheck disable=SC2016 # jq has variables too.

load ../lib/ras

# restart NAME
restart() {
	echo 0 >"$P/instances/$1/enable"
	echo 1 >"$P/instances/$1/enable"
}

# tells 'WORD...' ARGUMENT...: emit's numbers in the text, and the first word of each mark.
tells() {
	local line got=()

	persist-ctl "${@:2}" >out
	while read -r line; do
		if [[ $line =~ offset:\ (0x[0-9a-f]+) ]]; then
			got+=($((BASH_REMATCH[1])))
		elif [[ $line =~ ^([a-z]*)\ ?--\ ([a-z]+)\  ]]; then
			got+=("${BASH_REMATCH[1]:+${BASH_REMATCH[1]}:}${BASH_REMATCH[2]}")
		else
			got+=(other)
		fi
	done <out
	[[ ${got[*]} == "$1" ]] || fail "${*:2}: '${got[*]}', not '$1'"
}

@test "a stop and a freeze are marked between records, and never as loss" {
	create a "$EMIT" "freeze_on=$EMIT" 'filter=(offset == 3)'
	restart a
	emit -c 0 1
	echo 0 >"$P/instances/a/enable"
	sleep 0.3
	echo 1 >"$P/instances/a/enable"
	emit -c 1 -s 2 2
	echo 1 >"$P/instances/a/enable"
	emit -c 0 -s 4 1
	echo 0 >"$P/instances/a/enable"

	tells '1 stopped 2 3 frozen 4' show a
	refute grep lost out
	assert grep -Eqx -e '-- stopped for [0-9.]+ s, from [0-9.]+ to [0-9.]+ --' out
	tells '1 stopped 2 3 frozen 4' follow a --once -T
	assert grep -Eq -e '-- frozen for [0-9.]+ s, from [-0-9]{10}T' out
	tells '1 stopped frozen 4' show a -C 0
	tells '3 frozen 4' show a --tail 2
	tells '4' follow a --once --tail 1

	persist-ctl show a --json >records
	run -0 jq -sc 'map([.fields.offset, .pauses[]?.frozen]), (.[1].pauses[0] as $p |
		.[0].time < $p.from and $p.to - $p.from >= 3e8 and $p.to < .[1].time)' records
	assert_output $'[[1],[2,false],[3],[4,true]]\ntrue'

	run -0 persist-ctl dump a -o a.data
	assert_output --regexp $'^persist-ctl: stopped for [^\n]*\npersist-ctl: frozen for [^\n]*$'
	run -0 perf script -i a.data --header --show-lost-events
	assert_line --regexp '^# cmdline : .* # stopped for .*, frozen for '
	refute_output --partial LOST
	assert_equal "$(grep -c "$EMIT: " <<<"$output")" 4
}

@test "each of several events, defined or adopted, has its own marks" {
	create a "$EMIT" cpus=0
	opener b "$(emit_spec),cpu=1,pages=1,clock=1"
	emit -c 0 1
	emit -c 1 -s 2 1
	restart a
	emit -c 1 -s 3 1
	restart b
	emit -c 0 -s 4 1
	emit -c 1 -s 5 1
	tells '1 2 3 a:stopped 4 b:stopped 5' show a b
	tells '1 2 3 a:stopped 4 b:stopped 5' follow a b --once
	run -0 persist-ctl dump a b -o both.data
	assert_output --regexp 'a: stopped for .*b: stopped for '
}

@test "a follower marks a pause once, however its cursor and selection fall around it" {
	local -r resume=(follow a --once --cursor cursor)

	create a "$EMIT"
	restart a
	emit -c 0 1
	tells 1 "${resume[@]}"
	restart a
	tells '' "${resume[@]}"
	emit -c 0 -s 2 1
	tells '' "${resume[@]}" -C 1
	emit -c 0 -s 3 1
	tells 'stopped 3' "${resume[@]}"
	emit -c 1 -s 4 1
	tells 4 "${resume[@]}"

	follow log a --cursor cursor
	wait_idle
	restart a
	emit -s 5 2
	wait_for log 6
	finish
	assert_equal "$(jq -sc 'map([.fields.offset, (.pauses | length)])' log)" '[[5,1],[6,0]]'
	emit -s 7 1
	tells 7 "${resume[@]}"
}

@test "the released tools take a cursor that has passed a pause, and keep that fact" {
	[[ -d /released ]] || skip "requires the released commit in git's history"
	create a "$EMIT"
	emit 1
	restart a
	emit -s 2 1
	tells '1 stopped 2' follow a --once --cursor cursor
	emit -s 3 1
	PATH=/released/usr/bin:$PATH tells 3 follow a --once --cursor cursor
	emit -s 4 1
	tells 4 follow a --once --cursor cursor
}

@test "a snapshot reads as a frozen event does, also in stock perf" {
	create a "$EMIT" snapshot_on=slow-syscall:300ms 'filter=(comm == "late")' callchain
	emit -c 0 1
	restart a
	emit -c 1 -s 2 -n late -d 400000 1
	wait_until 30 attr_is a latest_snapshot a--snap1
	emit -s 3 1

	tells '1 stopped 2 other' show a--snap1 --since '1 hour ago' -T
	assert grep -Eq ' late .* [-0-9]{10}T.*persistent:slow_syscall: .* main\+0x' out
	tells '1 stopped 2 other' follow a--snap1 --once --cursor cursor
	tells '' follow a--snap1 --once --cursor cursor
	tells other show a--snap1 --last 1ms
	tells other show a--snap1 --where 'duration >= 300000000'
	assert_equal "$(persist-ctl report a--snap1 --json | jq .records)" 3

	persist-ctl dump a--snap1 -o a.data
	run -0 --separate-stderr perf script -i a.data
	assert_line --regexp '^late .* persistent:slow_syscall: .*duration=[0-9]{9}'
	assert_line --regexp ' main\+0x.*/emit\)'
	assert_equal "$(grep -c "$EMIT: " <<<"$output")" 2
	# shellcheck disable=SC2154 # 'run' sets it.
	assert_equal "$stderr" ''
}

@test "ras does not tell of a snapshot's errors again" {
	requires ras:aer_event
	create errors ras:aer_event
	report aer 2 1 0000:00:1c.0
	persist-ctl snapshot errors
	assert_equal "$(persist-ctl ras --once --json | wc -l)" 1
}
