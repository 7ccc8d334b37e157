#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The tools' side of freezing: --freeze-on, wait, status, apply and save, and the OOM how-to.
# guest-kernel: any
# shellcheck disable=SC2016,SC2154 # jq has variables too; 'run' sets $stderr.

load ../lib/ctl
load ../lib/wait

TRIGGER=syscalls:sys_enter_chroot

fire() {
	taskset -c 1 chroot /no-such-file 2>/dev/null || :
}

@test "status, list and wait tell of a freeze, and start arms it again" {
	local time

	persist-ctl create a -e "$EMIT" --freeze-on "$TRIGGER" --freeze-on warn
	status_is a '[.freeze_on, .armed, .frozen, .freezes, .last_freeze]' \
		"[[\"$TRIGGER\",\"warn\"],true,false,0,null]"
	assert_regex "$(persist-ctl list)" "FREEZE.a +recording .* armed on $TRIGGER, warn$"
	start_waiter said setpriv --reuid=nobody persist-ctl wait a
	assert_attr a refcount 1
	emit -c 1 3
	fire
	ends "$waiter" 0
	emit -c 1 -s 4 3
	assert_regex "$(<said)" "^a froze at 20[0-9T:.+-]+, by $TRIGGER on CPU 1$"

	time=$(persist-ctl show a --json | jq -s 'last.time')
	status_is a "[.armed, .frozen, .freezes, (.last_freeze | .time, .source, .cpu),
		(.last_freeze.wall_time - .last_wall_time | fabs < 1e6)]" "[false,true,1,$time,\"$TRIGGER\",1,true]"
	assert_regex "$(persist-ctl list)" "a +frozen .*s ago, by $TRIGGER$"
	run -0 persist-ctl status a
	assert_line --regexp "^state: +frozen.*'persist-ctl start a' arms it again"
	assert_line --regexp "^froze: .* ago, at 20.*, by $TRIGGER on CPU 1$"
	persist-ctl wait a

	persist-ctl start a
	emit -c 1 -s 7 1
	assert_numbers a '[1,2,3,7]'
	run -0 persist-ctl status a
	assert_line --regexp "^freeze: +armed on $TRIGGER, warn$"
	assert_line --regexp "^last froze: .* by $TRIGGER"
	run -124 persist-ctl wait a --timeout 50ms
}

@test "wait sleeps through a brief freeze and still sees it, and ends with a release" {
	persist-ctl create a -e "$EMIT" --freeze-on "$TRIGGER" --disabled
	start_waiter said persist-ctl wait a
	assert_regex "$(<said)" "'a' is stopped"
	kill -STOP "$waiter"
	echo 1 >"$P/instances/a/enable"
	fire
	echo 1 >"$P/instances/a/enable"
	kill -CONT "$waiter"
	ends "$waiter" 0

	start_waiter said persist-ctl wait a --dump-dir dumps
	echo '!a' >"$P/detached"
	assert_gone a
	create "a $EMIT"
	ends "$waiter" 1
	assert_regex "$(<said)" "'a' was released"
	fails "'a' has no trigger" wait a
	run -2 persist-ctl wait a --timeout soon
}

@test "create explains a trigger that cannot work" {
	fails 'did you mean oom:mark_victim?' create a -e cs --freeze-on oom:mark_vitcim
	fails 'must be a tracepoint*did you mean warn' create a -e cs --freeze-on wran
	fails 'makes an adopted event, which cannot have a trigger' create a -e mem:8 --freeze-on warn -p 1
	run -2 persist-ctl create a -e cs --freeze-on warn --mode count
	run -2 persist-ctl create a -e cs --freeze-on 'warn size=4K'
	assert_no_events
}

@test "apply leaves a frozen event alone, and save writes it as armed" {
	local -r line="a $EMIT size=512K mode=overwrite freeze_on=$TRIGGER freeze_on=warn"

	persist-ctl apply - <<<"$line"
	emit -c 1 2
	fire
	persist-ctl apply - <<<"a freeze_on=error_report:error_report_end,$TRIGGER,$EMIT freeze_on=$TRIGGER"
	fails "freeze_on=warn: 'a' has it, but the line does not" apply - <<<"${line% *}"
	fails "freeze_on=oom:mark_victim: 'a' was made without" apply - <<<"$line freeze_on=oom:mark_victim"
	fails 'cannot replace it while it is frozen' apply --replace - <<<"${line% *}"
	fails 'did you mean oom:mark_victim?' apply - <<<'b cs freeze_on=oom:mark_vitcim'
	assert_attr a frozen 1
	assert_numbers a '[1,2]'
	assert_equal "$(persist-ctl save)" "$line"
}

@test "--dump-dir saves each freeze once" {
	local first files

	persist-ctl create a-b -e "$EMIT" --freeze-on "$TRIGGER"
	fails 'cannot save dumps in /dev/null' wait a-b --dump-dir /dev/null
	run -124 persist-ctl wait a-b --timeout 0 --dump-dir dumps
	start_waiter said persist-ctl wait a-b --dump-dir dumps
	emit -c 1 5
	fire
	first=$(persist-ctl wait a-b --timeout 0 --dump-dir dumps)
	ends "$waiter" 0
	assert_regex "$first" '^dumps/a-b\.20[0-9]{6}T[0-9]{6}Z\.[0-9a-f]{8}-[0-9]+\.data$'
	assert_equal "$(echo dumps/*)" "$first"
	assert_equal "$(perf script -i "$first" -F event | uniq -c | xargs)" "5 $EMIT: 1 $TRIGGER:"

	# Under another date, as after the clock has been set, and compressed.
	mv "$first" "${first/.20/.19}.gz"
	run -0 persist-ctl wait a-b --dump-dir dumps/
	assert_line "${first/.20/.19}.gz"
	persist-ctl start a-b
	fire
	persist-ctl wait a-b --dump-dir dumps
	files=(dumps/*)
	assert_equal "${#files[@]}" 2
}

@test "the how-to catches the seconds before an OOM kill" {
	local victim

	grep -qw memory /sys/fs/cgroup/cgroup.controllers || skip 'requires the memory cgroup controller'
	howto oom >script
	run -0 sh -e script
	echo -memory >/sys/fs/cgroup/cgroup.subtree_control
	victim=$(dmesg | sed -n 's/.*Memory cgroup out of memory: Killed process \([0-9]*\) (dd).*/\1/p' | tail -n 1)
	assert_line --regexp '^oom froze at .*, by oom:mark_victim on CPU'
	assert_line --regexp "sched:sched_process_exec: .* pid=$victim "
	assert_line --regexp " $victim/$victim .*mmap:vm_unmapped_area: .* len=0x4[0-9a-f]{6} "
	assert_line --regexp " $victim/$victim .*vmscan:mm_vmscan_memcg_reclaim_begin"
	assert_line --regexp "oom:mark_victim: pid=$victim\b"
	assert_regex "$output" "PID +NAME.[ 0-9.%]+ $victim +dd"
	assert_regex "$(perf script -i growth.data -F comm,event -G)" 'dd +page-faults.*dd +oom:mark_victim'

	# The page's config means the events that its commands made.
	grep 'freeze_on=' /howto/oom.md >c.conf
	run -0 persist-ctl apply --dry-run c.conf
	assert_output $'keep oom\nkeep growth'
	assert_attr oom enable 1
}
