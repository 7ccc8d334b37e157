#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# show prints most fields itself, and must say just what libtraceevent does.
# guest-kernel: any
# shellcheck disable=SC2016 # jq has variables too.

load ../lib/ctl

# fields: of show's lines or perf's, without the names that show adds.
fields() {
	sed -E 's/^.*(sched|raw_syscalls|signal):[a-z_]+: +//; s/( (syscall|error|signal)=[A-Za-z0-9_]+)+$//'
}

@test "numbers of either sign, arrays, strings and repeated flags read as in perf script" {
	persist-ctl create a -e 'sched:sched_switch,sched:sched_waking,sched:sched_process_exec' \
		-e 'raw_syscalls:sys_enter,raw_syscalls:sys_exit,signal:signal_generate' --size 2M
	emit -c 0 -n fifteen-letters -d 1000 20
	emit -c 1 -n 'a b%s' -s 4294967290 -d 1000 20
	chrt -f 99 emit -d 1000 5
	persist-ctl stop a
	persist-ctl dump a -o a.data
	persist-ctl show a | fields | sort >ours
	perf script -i a.data -F event,trace | fields | sort >theirs
	diff ours theirs
	(($(grep -c 'prev_comm=fifteen-letters .*prev_state=S ' ours) >= 10))
	(($(grep -cE '^NR [0-9]+ = -9$' ours) >= 45))
	(($(grep -cE '^NR [0-9]+ \(.*, 10000000[0-9a-f], ' ours) >= 10))
}

@test "a string that needs escaping gets it, after plain ones too" {
	persist-ctl create a -e sched:sched_switch
	emit -n plain -d 1000 5
	emit -n $'\\\e\xff\n' -d 1000 5
	persist-ctl show a >out
	grep -q 'prev_comm=plain .*prev_state=S ' out
	(($(grep -cF 'prev_comm=\\\x1b\xff\n prev_pid=' out) >= 3))
	run -1 grep -a $'[\e\xff]' out
}
