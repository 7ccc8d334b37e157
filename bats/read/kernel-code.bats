#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Names in modules and BPF programs that come and go: that of the sample's time, or none.
# guest-programs: released
# shellcheck disable=SC2016 # awk has variables too.

load ../lib/follow

teardown() {
	common_teardown || return
	for name in test_first test_other; do
		[[ ! -d /sys/module/$name ]] || wait_until 10 rmmod "$name"
	done
	# The next setup loads today's.
	[[ ! -e released-module ]] || wait_until 10 rmmod perf_persistent
}

record_naps() {
	create t sched:sched_switch workqueue:workqueue_execute_start callchain size=2M
}

# nap WHICH TASK: sleep in that module, in a task of that name.
nap() (
	printf %s "$2" >/proc/self/comm
	echo 1 >"/sys/module/test_$1/parameters/nap"
)

address_of() {
	awk -v name="test_$1" '$1 == name { print $6 }' /proc/modules
}

# The kernel frees a module's addresses lazily, so the first try may land elsewhere.
lands_at() {
	modprobe test_other
	[[ $(address_of other) == "$1" ]] || { rmmod test_other && false; }
}

replace_first() {
	local address

	# Into the lowest hole, once what earlier loads left has been freed.
	for _ in 1 2 3 4 5; do
		modprobe test_first
		address=$(address_of first)
		nap first early
		[[ -z ${1:-} ]] || "$@"
		rmmod test_first
		! wait_until 3 lands_at "$address" 2>/dev/null || return 0
	done
	skip 'requires a kernel that gives a freed address to the next module'
}

# names_in TASK <FILE: the test modules' functions in that task's lines.
names_in() {
	grep -E "(^ *|;)$1[ ;]" | grep -oE '(first|other)_[a-z]+' | sort -u | xargs
}

one_a_line() {
	awk 'NF { printf "%s ", $0; next } { print "" }' | tr '\t' ' '
}

# script_of NAME: what perf makes of its dump.
script_of() {
	persist-ctl dump "$1" -o "$1.data"
	perf script -i "$1.data" -F comm,ip,sym,dso | one_a_line
}

# start_program NAME: sets $pid once it has run.
start_program() {
	cp "$(command -v jitted)" "$1"
	"./$1" "$1" 300 >"$1.out" &
	pid=$!
	wait_until 60 grep -q ran "$1.out"
}

@test "a module's samples never get the names of the next at its address" {
	record_naps
	replace_first
	nap other late
	echo 0 >"$P/instances/t/enable"

	persist-ctl show t >shown
	grep -q '^ *early .* msleep+0x[0-9a-f]* <- 0xf' shown
	assert_equal "$(names_in early <shown)" ''
	assert_equal "$(names_in late <shown)" other_nap
	# A field with %ps.
	assert_equal "$(grep -c 'function other_work' shown)" 1
	persist-ctl report t --folded >folded
	assert_equal "$(names_in early <folded)/$(names_in late <folded)" /other_nap

	script_of t >lines
	assert_equal "$(names_in early <lines)/$(names_in late <lines)" /other_nap
	grep -q '^ *late .* other_nap (.*test_other' lines
	grep -q '^ *early .* msleep (\[kernel' lines
}

@test "a follower names each module while it is there" {
	record_naps
	persist-ctl follow t >followed &
	replace_first wait_until 60 grep -q 'function first_work' followed
	nap other late
	wait_until 60 grep -q 'function other_work' followed
	assert_equal "$(names_in early <followed)/$(names_in late <followed)" first_nap/other_nap
}

@test "init text has its names only while it is there" {
	record_naps
	modprobe test_first delay=1000000 &
	wait_until 60 sh -c 'persist-ctl show t | grep -q "first_setup.* \[test_first\]"'
	kill "$!"
	wait "$!" || :
	modprobe test_other delay=1000000 &
	wait_until 60 sh -c 'persist-ctl show t >shown; grep -q other_setup shown'
	assert_equal "$(grep -c first_setup shown) $(grep other_setup shown | awk '{ print $2 }' | sort -u)" "0 $!/$!"
}

@test "a BPF program is named over its whole length, and never in place of an earlier one" {
	requires /proc/sys/net/core/bpf_jit_kallsyms
	create p cpu-clock 'filter=(comm == "gone" || comm == "count_pkts")' freq=499 callchain size=2M
	persist-ctl follow p >followed &
	start_program gone
	wait_until 60 grep -q 'bpf_prog_[0-9a-f]*_gone' followed
	kill "$pid"
	wait_until 30 sh -c '! grep -q "bpf_prog_.*_gone" /proc/kallsyms'
	start_program count_pkts
	wait_until 60 grep -q '_count_pkts+0x[1-9a-f]...' followed
	echo 0 >"$P/instances/p/enable"

	persist-ctl show p >shown
	grep -q '^ *count_pkts .* bpf_prog_[0-9a-f]*_count_pkts+0x[1-9a-f]... \[bpf\]' shown
	run -1 grep '^ *count_pkts .*callchain: 0xf' shown
	run -1 grep '^ *gone .*_count_pkts' shown followed
	persist-ctl report p --folded | grep -q '^count_pkts;.*;bpf_prog_[0-9a-f]*_count_pkts'

	script_of p >lines
	assert_equal "$(grep -c ' bpf_prog_[0-9a-f]*_count_pkts ' lines)" "$(grep -c '_count_pkts+' shown)"
	run -1 grep '^ *gone .*_count_pkts' lines
}

@test "perf gives a dump no name of a module that came after it, and finds one that has no file" {
	record_naps
	replace_first persist-ctl dump t -o before.data
	perf script -i before.data -F comm,ip,sym >lines
	grep -q msleep lines
	run -1 grep other_ lines

	nap other late
	unshare -m sh -c 'mount --bind /dev/null "/lib/modules/$(uname -r)/modules.dep" && persist-ctl dump t -o t.data'
	assert_equal "$(perf script -i t.data -F comm,ip,sym | one_a_line | names_in late)" other_nap
}

@test "the released module leaves names to the modules that are older than the event" {
	[[ -d /released ]] || skip "requires the released commit in git's history"
	wait_until 10 rmmod perf_persistent
	: >released-module
	insmod /released/perf_persistent.ko
	record_naps
	replace_first
	create u sched:sched_switch callchain
	nap other late

	persist-ctl show t >shown 2>said
	assert_equal "$(names_in early <shown)" ''
	grep -q 'too old to tell when they came' said
	assert_equal "$(persist-ctl show u | names_in late)" other_nap
}
