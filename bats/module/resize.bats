#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Changing the size of a live event's rings.
# shellcheck disable=SC2154 # tally_cpu sets shown, lost, first and last, and 'follow' $follower.

load ../lib/follow

# resize NAME SIZE...
resize() {
	local size

	for size in "${@:2}"; do
		echo "size=$size" >"$P/instances/$1/change"
	done
}

has_written() {
	(($(<"$P/instances/$1/written") >= $2))
}

@test "growing and shrinking keep every record that fits, on each CPU" {
	create r "$EMIT" size=64k
	emit -c 0 300
	emit -c 1 -s 301 200
	resize r 1M 1M 32k
	assert_attr r buffer_size 32768
	assert_attr r definition "r $EMIT size=32K mode=overwrite"
	resize r 128k
	emit -c 0 -s 301 1000
	assert_equal "$(tally r)" $'cpu=0 shown=1300 lost=0 first=1 last=1300\ncpu=1 shown=200 lost=0 first=301 last=500'
	assert_attr r count 1500
	assert_attr r lost 0
}

@test "a wrapped ring loses nothing more by growing, and by shrinking only its oldest" {
	local before

	create r "$EMIT" size=64k
	emit -c 1 5000
	before=$(tally r)
	resize r 256k
	assert_equal "$(tally r)" "$before"
	tally_cpu r 1
	emit -c 1 -s 5001 1000
	assert_equal "$(tally r)" "cpu=1 shown=$((shown + 1000)) lost=$lost first=$first last=6000"

	resize r 16k 64k 4k 8k
	# These records take 72 bytes, and one of them 24 more to name the task.
	assert_equal "$(tally r)" 'cpu=1 shown=56 lost=5944 first=5945 last=6000'
	assert_attr r lost 5944
	assert_equal "$(snapshot /dev/persistent/r | wc -l)" 56
}

@test "records keep their task's name when the record that gave it does not fit" {
	create r "$EMIT" size=1M
	emit -c 1 -n elder 40
	emit -c 1 -n younger -s 41 30
	resize r 4k
	emit -c 1 -n newest -s 71 2
	assert_equal "$(persist-ctl show r --json | grep -o '"comm":"[a-z]*"' | uniq -c | xargs)" \
		'23 comm:elder 30 comm:younger 2 comm:newest'
}

@test "what a clear has forgotten does not come back" {
	for mode in overwrite keep; do
		create "c-$mode" "$EMIT" size=8k "mode=$mode"
		emit -c 0 1000
		resize "c-$mode" 16k
		echo 1 >"$P/instances/c-$mode/clear"
		emit -c 0 -s 2001 20
		resize "c-$mode" 64k 4k
		emit -c 0 -s 2021 20
		assert_equal "$(tally "c-$mode")" 'cpu=0 shown=40 lost=0 first=2001 last=2040'
	done
}

@test "a running writer loses no record to a resize, from its own CPU or another" {
	local cpu

	create r "$EMIT" size=16M cpus=1
	create k "$EMIT" size=16M cpus=1 mode=keep
	emit -c 1 100000 &
	wait_until 10 has_written r 1
	while kill -0 $! 2>/dev/null; do
		for cpu in 0 1; do
			taskset -pc "$cpu" "$BASHPID" >/dev/null
			resize r 8M 16M
			resize k 8M 16M
		done
	done
	assert_equal "$(tally r)" 'cpu=1 shown=100000 lost=0 first=1 last=100000'
	assert_equal "$(tally k)" 'cpu=1 shown=100000 lost=0 first=1 last=100000'
}

@test "while small rings wrap and are resized, every gap is exactly what was reported" {
	local reader

	create r "$EMIT" size=16k cpus=1
	taskset -pc 0 "$BASHPID" >/dev/null
	tally -f -b 1000 r >got &
	reader=$!
	wait_until 10 attr_is r refcount 2
	emit -c 1 0 >made &
	wait_until 10 has_written r 1
	for _ in {1..25}; do
		resize r 256k 4k 64k 8k
	done
	kill $!
	wait $!
	kill "$reader"
	wait "$reader"
	[[ $(<got) =~ shown=([0-9]+)\ lost=([0-9]+)\ .*last=([0-9]+) ]]
	assert_equal "$((BASH_REMATCH[1] + BASH_REMATCH[2])) ${BASH_REMATCH[3]}" "$(<made) $(<made)"
}

@test "records from interrupts and NMIs cross a resize too" {
	local writer

	requires test-nmi
	create mix "$EMIT" test_nmi:test_nmi irq_vectors:call_function_single_entry size=64k cpus=1
	create nmi test_nmi:test_nmi size=128k cpus=1
	taskset -pc 0 "$BASHPID" >/dev/null
	emit -c 1 0 >made &
	writer=$!
	sh -c 'echo 600 >/sys/module/test_nmi/parameters/storm' &
	# From the CPU that they hit, so that the sender keeps the other.
	taskset -pc 1 "$BASHPID" >/dev/null
	while kill -0 $! 2>/dev/null; do
		resize mix 32k 64k
		resize nmi 256k 128k
	done
	kill "$writer"
	wait "$writer"
	echo 0 >"$P/instances/mix/enable"

	tally_cpu mix 1
	assert_attr mix count $((shown + lost))
	assert [ $((shown + lost)) -ge $(($(<made) + 600)) ]
	persist-ctl show nmi --json | grep -o '"left":[0-9]*' | cut -d: -f2 >found
	seq 600 -1 1 | cmp - found
}

@test "a probe on what the move itself calls does not keep it from ending" {
	requires kprobes
	create p "$EMIT" kprobe:smp_call_function_single kprobe:cpus_read_lock size=64k
	emit -c 1 2000
	resize p 256k 16k
	echo 0 >"$P/instances/p/enable"
	assert_attr p written "$(attr p count)"
	tally_cpu p 1
}

@test "a full ring in keep mode goes on when it grows, and each gap is in its place" {
	local kept

	create k "$EMIT" size=4k mode=keep
	emit -c 0 100
	tally_cpu k 0
	kept=$shown
	resize k 8k
	emit -c 0 -s 101 200
	resize k 16k 32k
	emit -c 0 -s 301 10
	# tally fails unless each jump in the numbers is the loss reported just there.
	for size in 1048576 300; do
		run -0 tally -b "$size" k
		assert_output --regexp '^cpu=0 shown=1[0-9]{2} lost=[0-9]+ first=1 last=310$'
	done
	tally_cpu k 0
	assert_equal $((shown + lost)) 310
	assert_attr k lost "$lost"
	persist-ctl follow k --once --json >out
	assert_equal "$(jq -sc "map(.fields.offset // [.lost]) | .[$kept - 1:$kept + 2]" out)" \
		"[$kept,[$((100 - kept))],101]"
}

@test "a ring in keep mode does not shrink below what it holds, and stays as it was" {
	local memory

	create k "$EMIT" size=64k mode=keep
	emit -c 0 10
	emit -c 1 400
	memory=$(attr k memory)
	refused "$P/instances/k/change" size=16k 'resource busy' 'CPU 1 keeps 29 KiB' size=16k
	assert_attr k buffer_size 65536
	assert_attr k memory "$memory"
	emit -c 0 -s 11 790
	assert_equal "$(tally k)" $'cpu=0 shown=800 lost=0 first=1 last=800\ncpu=1 shown=400 lost=0 first=1 last=400'
}

@test "a shrink that races with a ring's filling either holds or costs no record" {
	local before

	taskset -pc 0 "$BASHPID" >/dev/null
	create k "$EMIT" size=1M mode=keep cpus=1
	for _ in {1..6}; do
		echo 1 >"$P/instances/k/clear"
		emit -c 1 3000 &
		before=0
		while resize k 64k 2>/dev/null; do
			resize k 1M
			read -r before <"$P/instances/k/lost"
			kill -0 $! 2>/dev/null || break
		done
		wait $!
		assert_attr k buffer_size 1048576
		tally_cpu k 1
		assert_equal "$((shown + lost)) $first $lost" "3000 1 $before"
	done
}

@test "a reader in the middle of a pass goes on in the new ring" {
	local change=$P/instances/r/change

	create r "$EMIT" size=256k
	emit -c 0 3000
	run -0 tally -b 1000 -c "echo size=4M >$change" r
	assert_output 'cpu=0 shown=3000 lost=0 first=1 last=3000'
	# Its chunks are larger than this whole ring.
	run -0 tally -b 1000 -c "echo size=8k >$change" r
	[[ $output =~ shown=([0-9]+)\ lost=([0-9]+)\ first=1\ last=3000$ ]]
	assert_equal $((BASH_REMATCH[1] + BASH_REMATCH[2])) 3000
}

@test "a follower is woken by the new ring, and its cursor holds in the next" {
	create r "$EMIT" size=8k
	follow out r --cursor cursor
	emit -c 1 50
	wait_for out 50
	wait_idle
	resize r 1M
	wait_idle
	emit -c 1 -s 51 1000
	wait_for out 1050
	finish
	emit -c 1 -s 1051 25
	resize r 16k
	emit -c 1 -s 1076 25
	persist-ctl follow r --json --once --cursor cursor >>out
	assert_numbers out 1 1100
}

@test "a mapping keeps its records, is told, and is charged until it goes" {
	local small large

	create m "$EMIT" size=64k cpus=0
	small=$(attr m memory)
	create like "$EMIT" size=1M cpus=0
	large=$(attr like memory)
	emit -c 0 10
	run -0 mapper m "echo size=1M >$P/instances/m/change; emit -c 0 -s 11 5; cat $P/instances/m/memory"
	assert [ "${lines[0]}" -gt $((large + 64 * 1024)) ]
	assert_line --index 2 'replaced stored=10 found=10'
	assert_equal "$(snapshot /dev/persistent/m | wc -l)" 15
	resize m 64k
	assert_attr m memory "$small"

	# The old ring can be all that holds the event.
	run -0 mapper m "echo size=8k >$P/instances/m/change; echo '!m' >$P/detached"
	assert_line --index 1 'replaced stored=15 found=15'
	wait_until 10 [ ! -e "$P/instances/m" ]
}

@test "an offline CPU's ring is resized, and records when the CPU is back" {
	create r "$EMIT" size=8k
	emit -c 1 100
	set_cpu 1 0
	resize r 256k
	assert_equal "$(tally r)" 'cpu=1 shown=100 lost=0 first=1 last=100'
	set_cpu 1 1
	# This waits for the work that gives the CPU its counters.
	wait_until 10 records_on r 1
	echo 1 >"$P/instances/r/clear"
	emit -c 1 2000
	assert_equal "$(tally r)" 'cpu=1 shown=2000 lost=0 first=1 last=2000'
}

@test "a resize is charged, and one past max_memory changes nothing" {
	local memory

	create r "$EMIT" size=64k
	emit -c 0 100
	memory=$(attr r memory)
	echo 8M >"$PARAMETERS/max_memory"
	refused "$P/instances/r/change" size=16M 'Cannot allocate memory' max_memory size=16M
	assert_attr r memory "$memory"
	assert_attr r buffer_size 65536
	resize r 1M
	assert [ "$(attr r memory)" -gt $((memory + 2 * (1024 - 64) * 1024)) ]
	resize r 64k
	assert_attr r memory "$memory"
	assert_equal "$(tally r)" 'cpu=0 shown=100 lost=0 first=1 last=100'
}
