#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The text of tracepoints' fields, beside ftrace's for the same hits.
# shellcheck disable=SC2016,SC2154 # awk has variables too; slow_disk sets $disk.

load ../lib/module

INSTANCE=$T/instances/decoding

teardown() {
	local status=0

	common_teardown || status=1
	[[ ! -d $INSTANCE ]] || wait_until 10 rmdir "$INSTANCE" || status=1
	return "$status"
}

# compare WORKLOAD SOURCE...: leave like-ftrace's table in 'verdicts', and its examples in 'wrong'.
compare() {
	local workload=$1 source sources=()

	shift
	mkdir "$INSTANCE"
	echo 0 >"$INSTANCE/tracing_on"
	echo boot >"$INSTANCE/trace_clock"
	echo 8192 >"$INSTANCE/buffer_size_kb"
	echo noirq-info >"$INSTANCE/trace_options"
	for source; do
		! echo "$source" 2>/dev/null >>"$INSTANCE/set_event" || sources+=(-e "$source")
	done
	persist-ctl create a "${sources[@]}" --size 8M --mode keep -C 0-1
	echo 1 >"$INSTANCE/tracing_on"
	persist-ctl clear a
	"$workload"
	persist-ctl stop a
	echo 0 >"$INSTANCE/tracing_on"

	persist-ctl show a >text
	persist-ctl show a --json >json
	like-ftrace "$INSTANCE/trace" text json >verdicts 2>wrong
}

hit_formats() {
	local value

	for value in 0 1 2 3 -1 -21 127 200 40000 -2000000000 3000000000 -81985529216486895; do
		echo "$value" >/sys/module/test_formats/parameters/hit
	done
}

@test "awkward print formats read as in ftrace, or give raw fields" {
	modprobe test_formats
	compare hit_formats 'test_formats:*'
	assert_equal "$(<wrong)" ''
	assert_equal "$(cut -d: -f2 verdicts)" "arrays 12 0 0 0
order 12 0 0 0
plain 12 0 0 0
raw_call 0 0 12 0
raw_char 0 0 12 0
raw_divisor 0 0 12 0
raw_name 0 0 12 0
raw_pointer 0 0 12 0
signs 12 0 0 0
tables 11 1 0 0"
}

# One shell of busybox's runs most of it, which spares the records of many programs' starts.
varied_work() {
	sh -ec '
		dd if=/dev/zero of=$1 bs=4k count=4 conv=fsync
		dd if=$1 of=/dev/null bs=4k count=2 iflag=direct
		ip link set lo up
		nc -l -p 7011 >/dev/null </dev/null &
		until echo hello | nc 127.0.0.1 7011; do usleep 20000; done
		wait
		ping -c 1 127.0.0.1
		sleep 10 &
		kill $!
		mkdir /sys/fs/cgroup/decoding
		rmdir /sys/fs/cgroup/decoding
		usleep 100000
	' sh "$disk" &>work.log
}

@test "the kernel's tracepoints read as in ftrace, or give raw fields" {
	local source

	slow_disk 1
	# Not fib, neigh or x86_fpu, which leave some fields unset.
	compare varied_work {timer,sched,irq,block,signal,workqueue,task,writeback}:\* \
		{net,skb,sock,tcp,napi,power,cgroup,ipi,pagemap,mmap,oom}:\* \
		filemap:mm_filemap_{add_to,delete_from}_page_cache kmem:{kmalloc,mm_page_alloc} \
		raw_syscalls:sys_exit
	# A few fields, such as jiffies, can change between the two records of a hit.
	run -0 awk '$5 > 2 + $2 / 50 || $5 > $2 + $3 + $4' verdicts
	[[ -z $output ]] || fail "$output"$'\n'"$(<wrong)"
	assert [ "$(wc -l <verdicts)" -ge 60 ]
	for source in timer:timer_start sched:sched_switch irq:softirq_entry kmem:kmalloc \
		block:block_bio_queue signal:signal_generate workqueue:workqueue_queue_work \
		task:task_newtask net:net_dev_queue sock:inet_sock_set_state; do
		assert grep -qE "^$source [1-9][0-9]* 0 0 " verdicts
	done
}
