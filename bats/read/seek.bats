#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# --tail, and how little of a ring it and a window read.
# guest-kernel: any
# shellcheck disable=SC2154 # 'follow' sets $follower.

load ../lib/follow

# gives 'NUMBER...' ARGUMENT...: emit's numbers, with 'gap' for a loss.
gives() {
	local line got=()

	persist-ctl "${@:2}" --json >out 2>err || fail "${*:2}: status $?: $(<err)"
	while read -r line; do
		if [[ $line =~ \"fields\":[^}]*\"offset\":([0-9]+) ]]; then
			got+=("${BASH_REMATCH[1]}")
		else
			got+=(gap)
		fi
	done <out
	[[ ${got[*]} == "$1" ]] || fail "${*:2}: '${got[*]}', not '$1'; $(<err)"
}

# took LEAST MOST: the module has handed out so many records since the last call.
took() {
	local -r count=$(attr reads count)

	echo 1 >"$P/instances/reads/clear"
	((count >= $1 && count <= $2)) || fail "read $count records, not from $1 to $2"
}

@test "a window and a tail read their own records, and not the ring" {
	local since

	requires kprobes
	create a "$EMIT" size=256K
	create b "$EMIT" size=256K cpus=1
	emit -c 1 5000
	emit -c 0 5000
	sleep 0.3
	emit -c 0 -s 9001 2
	echo 0 | tee "$P"/instances/{a,b}/enable
	create reads kprobe:persistent_record_expand mode=count

	gives '9001 9002' show a --tail 2
	took 2 4
	since=$(sed -n '1s/^{"time":\([0-9]*\).*/\1ns/p' out)
	gives '9001 9002' show a b --since "$since"
	took 2 4
	assert_equal "$(<err)" ''
	gives '9001 9002' show a --last 300ms
	took 2 3
	gives '9001 9002' follow a --once --since "$since" --cursor cursor
	took 2 3
	gives '' follow a --once --cursor cursor
	took 0 0
	gives '5000 9001 9002' follow a b --once --tail 3
	took 3 9
	persist-ctl dump a -o a.data --tail 100
	took 100 200
	assert_equal "$(perf script -i a.data | grep -c "$EMIT")" 100
	assert_equal "$(persist-ctl report a --json --since "$since" | jq .records)" 2
	took 2 3

	gives '' show b --since "$since"
	took 1 1
	mv err sought
	gives gap show b --where 'fd == 1'
	took 1000 5000
	assert_equal "$(<sought)" "$(<err)"
}

@test "a tail is the last of what is selected, over all CPUs and events" {
	create a "$EMIT" cpus=0
	opener b "$(emit_spec),cpu=1,pages=8,names,clock=1"
	emit -c 0 -n early 3
	taskset 2 emit -n early -s 4 2
	emit -c 0 -s 6 1
	taskset 2 emit -s 7 1

	gives '5 6 7' show a b --tail 3
	gives '5 7' show b --tail 2
	assert_equal "$(jq -sc 'map(.comm)' out)" '["early","emit"]'
	gives '3 4 5' show a b --tail 3 --comm early
	gives '3 4 5' follow a b --once --tail 3 --comm early
	gives '3 6' show a b --tail 2 -C 0
	gives '1 2 3 6' show a --tail 99999999999999999999999

	follow log a b --tail 2
	wait_for log 7
	emit -c 0 -s 8 3
	wait_for log 10
	finish
	assert_numbers log 6 10

	run -2 persist-ctl show a --tail 0
	assert_output --partial "bad --tail '0': give a number"
	run -2 persist-ctl show a --tail -1
	run -2 persist-ctl follow a --tail 1 --cursor cursor
	assert_output --partial 'exclude each other'
}

@test "a tail tells of the loss that may reach into it" {
	local shown first

	create new "$EMIT" size=4K
	create old "$EMIT" size=4K mode=keep
	emit -c 1 200
	emit -c 0 -s 1001 2

	tally_cpu new 1
	gives '200 1001 1002' show new --tail 3
	gives "gap $(seq -s ' ' "$first" 200) 1001 1002" show new --tail $((shown + 9))
	gives 'gap 1002' show old --tail 1
	gives 'gap 1002' follow old --once --tail 1
}
