#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# persist-ctl create, detach, release, start, stop and clear.
# guest-kernel: any

load ../lib/ctl

@test "create passes each option on, and says nothing" {
	run -0 persist-ctl create a -e "$EMIT,cs" --event faults -g -c 3 -C 0-1 --size 1m --mode keep
	assert_output ''
	assert_equal "$(attr a detached) $(attr a refcount) $(attr a enable)" '1 1 1'
	assert_equal "$(attr a cpus) $(attr a buffer_size) $(attr a mode)" '0-1 1048576 keep'
	assert_regex "$(attr a definition)" "^a $EMIT cs faults .*period=3.*callchain"

	persist-ctl create --disabled -F99 --event=cpu-clock -- b
	assert_regex "$(attr b definition)" freq=99
	assert_equal "$(attr b enable)" 0
}

@test "a glob matches tracepoints, not files" {
	local wanted

	touch sched:sched_wakeup_file
	persist-ctl create a -e 'sched:sched_wakeup*,sched:sched_s[w]itc?'
	wanted='sched:sched_switch sched:sched_wakeup sched:sched_wakeup_new'
	assert_equal "$(persist-ctl status a --json | jq -r '[.sources[].name] | sort | join(" ")')" "$wanted"
	fails "no tracepoint matches 'shced:sched_switch\*'; did you mean sched:sched_switch" \
		create b -e cs -e 'shced:sched_switch*'
	assert [ ! -e "$P/instances/b" ]
}

@test "a glob skips a tracepoint that perf may not sample, and says so" {
	requires irq_vectors:irq_work_exit
	run -0 persist-ctl create a -e 'irq_vectors:irq_work_*'
	assert_output --partial 'skipping irq_vectors:irq_work_exit'
	assert_regex "$(attr a definition)" '^a irq_vectors:irq_work_entry size'
	fails 'try --mode count' create b -e irq_vectors:irq_work_exit
}

@test "globs and fields need no mounted tracefs, and leave none" {
	run -0 unshare -m bash -ec "umount -a -t tracefs; umount -l /sys/kernel/debug
		persist-ctl create a -e '${EMIT%64}*'; emit 1; persist-ctl show a
		! grep tracefs /proc/mounts"
	assert_output --partial 'offset: 0x00000001'
}

@test "a mistyped source gets suggestions" {
	fails 'sched:sched_swich*did you mean sched:sched_switch[?]' create a -e cs,sched:sched_swich
	fails 'did you mean sched:sched_switch[?]' create a -e sched_switch
	fails 'did you mean page-faults[?]' create a -e page_faults
	fails 'did you mean*syscalls:sys_enter_getppid' create a -e syscalls:getppid
	fails 'available_events' create a -e qqqqqqqqqq
	assert_equal "$(<"$P/detached")" ''
}

@test "a refusal names its cause and the remedy" {
	local limits=/sys/module/perf_persistent/parameters

	persist-ctl create a -e cs
	fails 'exists*differs by more than case' create A -e cs
	fails 'reserved*choose another name' create cycles -e cs
	fails 'cpus=77*no such CPU' create b -e cs -C 77
	fails "--size*$limits/max_memory" create b -e cs --size 1G
	echo 1 >"$limits/max_events"
	fails "release an event*$limits/max_events" create b -e cs
	assert_equal "$(<"$P/detached")" a
}

@test "without privilege, every change says what is needed" {
	local words

	persist-ctl create a -e cs
	for words in 'create b -e cs' 'release a' 'stop a'; do
		# shellcheck disable=SC2086 # Several words.
		run -1 setpriv --reuid=nobody persist-ctl $words
		assert_output --partial 'run it as root'
	done
	run -1 setpriv --bounding-set=-sys_admin persist-ctl clear a
	assert_output --partial CAP_SYS_ADMIN
	assert_equal "$(<"$P/detached") $(attr a enable)" 'a 1'
}

@test "create loads the module, and the others do without it" {
	wait_until 5 rmmod perf_persistent
	assert_equal "$(persist-ctl list --json)" '[]'
	fails 'not even loaded' show a
	run -1 setpriv --reuid=nobody persist-ctl create a -e cs
	assert_output --partial 'run this as root'
	assert [ ! -e "$P" ]

	persist-ctl create a -e "$EMIT"
	emit 5
	assert_equal "$(attr a count)" 5
}

@test "stop, start and clear decide which records there are" {
	persist-ctl create a -e "$EMIT"
	emit -s 1 2
	persist-ctl stop a
	emit -s 10 2
	persist-ctl start a
	emit -s 20 2
	assert_equal "$(persist-ctl show a --json | jq -sc 'map(.fields.offset)')" '[1,2,20,21]'
	persist-ctl clear a
	emit -s 30 1
	assert_equal "$(persist-ctl show a --json | jq -sc 'map(.fields.offset)')" '[30]'
}

@test "detach keeps an opened event, and release says who still holds it" {
	local fd

	exec {fd}>/dev/persistent-control
	echo "a $EMIT" >&"$fd"
	fails "'a' is not detached*\[$BASHPID\] (control)" release a
	persist-ctl detach a
	exec {fd}>&-
	assert_equal "$(attr a refcount)" 1

	exec {fd}</dev/persistent/a
	run -0 persist-ctl release a
	assert_output --regexp "lives on .*\[$BASHPID\] \(device\)"
	exec {fd}<&-
	wait_until 3 test ! -e "$P/instances/a"
}

@test "release checks every name first, and takes more than one write holds" {
	local long=a123456789b123456789c123456789d123456789e123456789f123456789 name names

	names=("$long"{100..169})
	for name in "${names[@]}"; do
		echo "$name faults mode=count cpus=0" >"$P/create"
	done
	persist-ctl create sched -e cs
	fails "no event is named 'shced'; did you mean sched[?]" release "${names[@]}" shced
	assert_equal "$(wc -l <"$P/detached")" 71

	run -0 persist-ctl release sched "${names[@]}" sched
	assert_output ''
	assert_equal "$(ls "$P/instances")" ''
}
