#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The module built into the kernel. Teardown would release the boot's events, so there is none.
# guest-kernel: builtin
# guest-append: perf_persistent.create=calls,initcall:initcall_start,initcall:initcall_finish,initcall:initcall_level,mode=keep
# guest-append: perf_persistent.create=bad,no:such
# guest-append: kprobe_event=p:boot/probe,ksys_fadvise64_64 perf_persistent.create=probed,boot:probe
# guest-append: perf_persistent.create=numbers,syscalls:sys_enter_fadvise64

load ../lib/module

teardown() {
	:
}

@test "built in, a boot event sees the initcalls from the early ones on" {
	persist-ctl show calls >shown
	assert_attr calls origin boot
	assert_attr calls lost 0
	assert_equal "$(sed -n 's/.*initcall_level: level=//p' shown | xargs)" \
		'pure core postcore arch subsys fs device late'
	# Its own is the first to finish, and the replay of machine checks comes later.
	run grep -m1 initcall_finish shown
	assert_output --partial persistent_early_init
	assert grep -q 'initcall_start: func=mcheck_late_init' shown
	assert_equal "$(($(grep -c initcall_start: shown) + 1))" "$(grep -c initcall_finish: shown)"
}

@test "built in, boot events cover the CPUs that start later, and get their files" {
	emit -c 0 5
	emit -c 1 7
	assert_equal "$(tally numbers)" $'cpu=0 shown=5 lost=0 first=1 last=5\ncpu=1 shown=7 lost=0 first=1 last=7'
	assert_equal "$(<"$P/events/numbers")" "event=$(printf %#x "$(attr numbers id)")"
	echo '!numbers' >"$P/detached"
	assert_gone numbers
}

@test "built in, a source that comes later in the boot gets a second try, and a bad one one message" {
	echo 1 >"$P/instances/probed/clear"
	emit -c 0 4
	assert_attr probed count 4
	assert_gone bad
	assert_equal "$(dmesg | grep -c 'create= refused')" 1
}

@test "built in, a module can use the in-kernel interface" {
	modprobe persistent_example
	echo 1 >/sys/module/persistent_example/parameters/knob
	assert_attr knob-writes written 1
	rmmod persistent_example
	assert_gone knob-writes
}
