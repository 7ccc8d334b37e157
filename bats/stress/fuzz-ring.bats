# SPDX-License-Identifier: GPL-2.0
# Adopted rings with damaged header pages and records. The checks are in programs/fuzz-ring.c.

load ../lib/follow

# Ring 0 has samples of three sources with side-band records between them, ring 1 only side-band
# records, and ring 2 a few samples. The first two are larger than a reader's smallest buffer.
setup() {
	# IDENTIFIER, IP, TID, TIME, READ, CALLCHAIN, CPU, PERIOD and RAW; values with times and ids.
	local parts=sample=0x105b7,read=7 exec pages=$((131072 / $(page_size)))

	common_setup
	modprobe test_scribble
	exec=$(<"$T/events/sched/sched_process_exec/id")
	opener -a 'emit -c 0 20; taskset -c 0 emit 20; emit -c 1 3' r \
		"$(emit_spec),cpu=0,$parts,names,pages=$pages" \
		"config=$exec,cpu=0,output=0" \
		"type=1,config=2,cpu=0,period=50,sample=0x10187,output=0" \
		"type=1,config=9,cpu=0,names,forward,writable,pages=$pages" \
		"$(emit_spec),cpu=1,pages=1"
	taskset -c 0 sh -c 'emit 1; emit 1; emit 1; emit 1'
	echo 0 >"$P/instances/r/enable"
}

teardown() {
	rmmod test_scribble && common_teardown
}

page_size() {
	awk '/^KernelPageSize/ { print $2 * 1024; exit }' /proc/self/smaps
}

@test "read, the statistics and a perf reader get through damaged rings, and gaps are told" {
	fuzz-ring module 60 r
}

@test "show, follow, dump and report get through damaged rings, and tell of the damage" {
	fuzz-ring tools 8 r
}

# Prints the numbers of the records on CPU 1, and null for a gap of unknown size there.
on_cpu_1() {
	jq -sc 'map(select(.cpu == 1) | .fields.offset // .lost)' "$@"
}

@test "a damaged sample is a gap, and costs no other record" {
	local damage

	echo 1 >"$P/instances/r/enable"
	# The newest sample's CPU, its id, and then a type that belongs in perf's files.
	for damage in '32 0x7fffffff' '8 0' 'type 66'; do
		echo 1 >"$P/instances/r/clear"
		emit -c 1 3
		# shellcheck disable=SC2086 # Two words.
		fuzz-ring set r 2 $damage
		persist-ctl show r --json >records 2>err
		assert_equal "$(on_cpu_1 records)" '[1,2,null]'
		assert_equal "$(<err)" "persist-ctl: ring 2 of 'r' holds damaged records, which count as lost"
	done
}

@test "a string that is said to lie outside its record is not printed" {
	opener x "config=$(<"$T/events/sched/sched_process_exec/id"),cpu=1,pages=1"
	taskset -c 1 emit 1
	echo 0 >"$P/instances/x/enable"
	# The word with the record's pid, and the place and length of its file name.
	fuzz-ring set x 0 48 0x0008fff000000001
	run -0 persist-ctl show x
	assert_regex "${lines[-1]}" ' filename=\? pid=[0-9]+ '
}

@test "a time in the far future does not hold a follower back" {
	persist-ctl follow r --once --cursor cursor >/dev/null
	echo 1 >"$P/instances/r/enable"
	emit -c 1 -s 4 2
	fuzz-ring set r 2 24 $((1 << 62))
	persist-ctl follow r --once --json --cursor cursor >records
	assert_equal "$(on_cpu_1 records)" '[4,5]'
}

@test "a follower that has seen a false head goes on when perf has mended it" {
	follow records r
	wait_idle
	fuzz-ring set r 2 head $((-1 << 40))
	wait_until 60 grep -q '"lost":null,"cpu":1' records
	echo 1 >"$P/instances/r/enable"
	# The record that mends the head goes into a gap, with any that come before the next read.
	wait_until 60 is_followed
	finish
}

is_followed() {
	emit -c 1 -s 200 1
	grep -q '"offset":200,' records
}
