#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# report --off-cpu and --no-idle.
# guest-kernel: any
# shellcheck disable=SC2154 # 'run' sets $stderr, and slow_disk $disk.

load ../lib/ctl

# weight FILE REGEX: the sum of the folded stacks that match.
weight() {
	awk -v stack="$2" '$0 ~ stack { sum += $NF } END { print sum + 0 }' "$1"
}

# assert_weight FILE REGEX LEAST MOST
assert_weight() {
	local sum

	sum=$(weight "$1" "$2")
	((sum >= $3 && sum <= $4)) || fail "$2 weighs $sum, not from $3 to $4: $(grep -E "$2" "$1")"
}

# seconds MILLISECONDS
seconds() {
	printf '%d.%03d' $(($1 / 1000)) $(($1 % 1000))
}

now() {
	echo "${EPOCHREALTIME/./}"
}

@test "a sleep, a slow read and a stall each weigh their microseconds, under their stack and state" {
	local start slept read stalled spun total

	slow_disk 200
	persist-ctl create a -e @sched -g --size 4M
	start=$(now)
	emit -n sleeper -d 200000 2
	slept=$(now)
	dd if="$disk" of=/dev/null bs=4k count=1 iflag=direct 2>/dev/null
	read=$(now)
	read -r _ _ spun < <(stall -p 200)
	stalled=$(now)
	persist-ctl stop a

	persist-ctl report a --off-cpu --folded >out
	assert_weight out '^sleeper;.*;do_nanosleep_.k.;.*;.sleeping. ' 390000 $((slept - start))
	assert_weight out '^dd;.*;blkdev_read_iter_.k.;.*;.blocked. ' 190000 $((read - slept))
	assert_weight out '^victim;.*await_request;.*;.runnable. ' $((spun / 1000)) $((stalled - read))
	assert_weight out '^swapper' 0 0

	persist-ctl report a --off-cpu --flamegraph a.svg --comm sleeper
	total=$(weight out '^sleeper;')
	printf -v total '%d.%03d ms' $((total / 1000)) $((total % 1000))
	grep -qF "<title>sleeper ($total, 100.00%)" a.svg
	grep -qF ">$total, summed over threads, in " a.svg
}

@test "a stop, a freeze and lost records are no time off the CPU" {
	local name fd time

	mkfifo go
	for name in whole stopped frozen; do
		persist-ctl create "$name" -e "sched:sched_switch,$EMIT" --size 4M
	done
	persist-ctl create wrapped -e "sched:sched_switch,$EMIT" --size 64K
	exec {fd}<>go
	taskset -c 0 head -n 1 go >/dev/null &
	wait_until 10 grep -q '(head) S' "/proc/$!/stat"
	persist-ctl stop stopped
	persist-ctl freeze frozen
	sleep 1
	persist-ctl start stopped
	persist-ctl start frozen
	# On another CPU than that of the sleep's two ends; it may have run there meanwhile.
	emit -c 1 3000
	echo >&"$fd"
	wait $!
	exec {fd}>&-

	persist-ctl report whole --off-cpu --folded >out
	assert_weight out '^head;.sleeping. ' 1000000 600000000
	# Half a second of the sleep, which began before it and ended after.
	time=$(persist-ctl show whole --json -e "$EMIT" | head -n 1 | jq '.time / 1e6 | floor')
	persist-ctl report whole --off-cpu --folded --since "$(seconds $((time - 500)))" \
		--until "$(seconds "$time")" >out
	assert_weight out '^head;.sleeping. ' 499999 500001
	for name in stopped frozen wrapped; do
		persist-ctl report "$name" --off-cpu --folded >out 2>err
		assert_weight out '^head;.sleeping. ' 0 999999
		grep -q 'left out' err || fail "$name: $(<err)"
	done
}

@test "--off-cpu says what to record, or to add" {
	persist-ctl create none -e "$EMIT"
	fails 'no sched:sched_switch*-e @sched -g' report none --off-cpu --folded
	persist-ctl create few -e sched:sched_switch -c 2
	fails 'only one in many' report few --off-cpu --flamegraph a.svg
	assert [ ! -e a.svg ]
	run -2 persist-ctl report few --off-cpu
	assert_output --partial '--folded or --flamegraph'

	persist-ctl create flat -e sched:sched_switch
	emit -n sleeper -d 1000 2
	run -0 --separate-stderr persist-ctl report flat --off-cpu --folded --comm sleeper
	assert_line --regexp '^sleeper;\[sleeping\] [0-9]{4,}$'
	assert_regex "$stderr" 'no call chains; record with -g'
}

@test "--no-idle leaves out the idle tasks, and nothing else" {
	local busy

	persist-ctl create a -e sched:sched_switch -g
	emit -c 1 -d 10000 10
	persist-ctl stop a
	persist-ctl report a --folded >all
	grep -q '^swapper;' all
	persist-ctl report a --folded --no-idle >out
	grep -v '^swapper;' all | diff - out
	persist-ctl report a --flamegraph a.svg --no-idle
	run -1 grep swapper a.svg
	busy=$(weight out .)
	grep -qF ">$busy samples in " a.svg
}

@test "nothing is measured while one ring has a hole, though the others go on" {
	create a sched:sched_switch sched:sched_waking size=128k mode=keep
	taskset -c 1 cost hops 2 1000 >/dev/null
	taskset -c 0 emit -n during -d 20000 3
	echo size=1M >"$P/instances/a/change"
	taskset -c 1 emit -d 1000 2
	taskset -c 0 emit -n after -d 20000 3
	echo 0 >"$P/instances/a/enable"
	persist-ctl report a --off-cpu --folded >stacks 2>/dev/null
	assert_equal "$(weight stacks '^during;')" 0
	assert_weight stacks '^after;' 40000 60000000
}
