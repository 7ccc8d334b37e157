#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The examples that make and configure events, as the pages and --help give them.
# guest-kernel: any

load docs

NGINX=/sys/fs/cgroup/system.slice/nginx.service

kill_one() {
	sleep 100 &
	kill "-$1" $!
	wait $! || :
}

# Stall until the started block has got past its wait.
stall_until_done() {
	grep -q 'is a snapshot' block.out && return
	[[ ! -d $P/instances/stalls ]] || stall -c 1 80 >/dev/null
	sleep 0.5
	return 1
}

@test "README: the first commands" {
	start_block README
	interrupt
	end_block
	assert_line --regexp 'sched:sched_switch: prev_comm='
	assert_line --regexp '^sw: [1-9][0-9]* records in '
	assert_equal "$(head -c 8 sw.data)" PERFILE2
	assert_gone sw
}

@test "README: 'detached' takes a reference, and drops it" {
	local control

	exec {control}>/dev/persistent-control
	echo 'sw cs' >&"$control"
	block README:2 | head -n 1 | sh -e
	assert_attr sw refcount 2
	run_block README:2
	assert_attr sw refcount 1
	exec {control}>&-
}

@test "install: the versions" {
	local version

	read -r version </sys/module/perf_persistent/version
	run_block user/install#upgrade
	assert_output "persist-ctl $version"$'\n'"module $version"
}

@test "commands: an event's life" {
	run_block user/commands
	assert_line --regexp '^sched +stopped '
	assert_gone sched
}

@test "commands: changing an event" {
	persist-ctl create sched -e 'sched:sched_wak*,sched:sched_switch'
	run_block user/commands#change-a-live-event
	assert_defined sched '^sched sched:sched_switch filter=\(prev_pid != 0\) sched:sched_migrate_task size=8M'
}

@test "filters: a service, a process and failed calls" {
	requires syscalls:sys_exit_openat
	mkdir -p "$NGINX"
	run_block user/filters#one-service
	run_block user/filters#one-process
	run_block user/filters#failed-calls
	kill_one TERM
	kill_one KILL
	(echo 0 >"$NGINX/cgroup.procs" && exec emit -n nginx -b 100)
	run ! cat /no/such/file
	assert_equal "$(persist-ctl show kills --json | jq -sc 'map(.fields.sig) | unique')" '[9]'
	assert_equal "$(persist-ctl show failed --json | jq -sc 'map(.fields.ret) | [any(. == -2), all(. < 0)]')" '[true,true]'
	assert [ "$(attr shell count)" -gt 0 ]
	assert_regex "$(persist-ctl show web)" ' nginx .* cpu-clock: '

	run -1 persist-ctl create failed2 -e syscalls:sys_exit_openat --filter 'ret < 0 && rte != -2'
	assert_equal "${output#*$'\n'}" "$(block user/filters#failed-calls:2 | tail -n 2)"
}

@test "filters: probes" {
	requires kprobes uprobes
	cp /usr/bin/emit server
	block user/filters#probes | sed 's/handle_request/emit_one/' | sh -e
	./server 3
	head -c 70000 /dev/zero | dd of=big bs=70000 iflag=fullblock 2>/dev/null
	assert_equal "$(persist-ctl show requests --json | jq -sc 'map(.source) | [length, unique[]]')" \
		"[3,\"uprobe:$PWD/server:emit_one\"]"
	assert_equal "$(persist-ctl show writes --json | jq -sc 'map(.fields.bytes) | [any(. == 70000), min > 65536]')" '[true,true]'
}

@test "create --help, and change --help" {
	requires kprobes
	mkdir -p "$NGINX"
	run_block help/create
	assert_defined sched 'sched:sched_switch .*sched:sched_waking'
	assert_defined oom 'vmscan:.* freeze_on=oom:mark_victim'
	assert_defined kills 'filter=\(sig == 9\)'
	assert_defined web cgroup=/system.slice/nginx.service
	assert_regex "$(persist-ctl show opens)" 'kretprobe:do_sys_openat2: .* fd=[0-9]'
	run_block help/change
	assert_defined sched '^sched sched:sched_switch filter=\(prev_pid != 0\) sched:sched_migrate_task size=8M'
}

@test "sets: shipped ones, and one's own" {
	requires block:block_rq_issue
	run_block user/sets
	assert_defined flight 'sched:sched_switch .*irq:softirq_entry .*size=8M'
	assert_defined profile 'cpu-clock size=4M .*freq=199 callchain'

	mkdir -p /etc/persist-ctl.d/sets
	block user/sets#your-own >/etc/persist-ctl.d/sets/io.set
	persist-ctl create io -e @io
	assert_defined io 'block:block_rq_issue .*size=2M'
	refute grep writeback "$P/instances/io/definition"
}

@test "config: apply and save" {
	run_block user/config
	assert_output 'execs sched:sched_process_exec size=2M mode=keep'
}

@test "config: the lines, and a late source" {
	requires kprobes block:block_rq_error error_report:error_report_end
	mkdir /etc/persist-ctl.d
	block user/config#lines >/etc/persist-ctl.d/a.conf
	# The guest has no such driver, so a probe on emit's call stands in for its tracepoint.
	# shellcheck disable=SC2317 # The block calls it.
	modprobe() {
		echo "p:$1/nvme_sq $EMIT_FUNCTION" >>"$T/kprobe_events"
	}
	source_block user/config#late-sources
	assert_defined wakeups 'sched:sched_waking.* size=4M'
	assert_defined flight 'sched:sched_switch .*freeze_on=warn'
	assert_defined disks '^disks block:block_rq_error size='
	assert_defined web 'filter=\(ret < 0\) .*cgroup=/system.slice/nginx.service'
	emit 3
	assert_equal "$(persist-ctl show disks--late1 | grep -c nvme:nvme_sq)" 3
}

@test "apply --help" {
	requires block:block_rq_error
	block help/apply | persist-ctl apply -
	assert_defined disks 'block:block_rq_error size=1M mode=keep'
}

@test "boot: the hook starts the boot option's events" {
	requires mce:mce_record
	# shellcheck disable=SC1090 # It comes from a page.
	. <(block user/boot#the-boot-option:3)
	# GRUB drops the backslashes of the third, and may put those before quotes back.
	GRUB_CMDLINE_LINUX=${GRUB_CMDLINE_LINUX//\\/}
	echo "$(block user/boot#the-boot-option) $(block user/boot#the-boot-option:2) ${GRUB_CMDLINE_LINUX//\'/\\\'}" >cmdline
	block user/boot#a-busybox-image >init
	rmmod perf_persistent
	unshare -m sh -ec 'mount --bind cmdline /proc/cmdline && . ./init'
	assert_defined boot 'sched:sched_switch size=4M mode=keep'
	assert_defined mce mce:mce_record
	assert_attr boot origin boot
	assert_defined ssh "filter=\(ret<0&&comm=='sshd'\) .*cgroup=/system.slice"
	assert_defined cron "filter=\(ret<0&&comm=='cron'\)"
}

@test "freezing: wait for a warning, look, arm again, and save the next" {
	requires block:block_rq_error error_report:error_report_end
	modprobe test_tracepoint
	start_block user/freezing#freezing
	wait_until 60 attr_is flight enable 1
	echo 1 >/sys/module/test_tracepoint/parameters/warn
	end_block
	assert_line --regexp '^flight froze at [-0-9]+T[0-9:.+]+, by '
	assert_regex "$output" 'sched:sched_switch: .*error_report:error_report_end: '
	assert_attr flight frozen 0

	local -r path='^dumps/flight\.[0-9]{8}T[0-9]{6}Z\.[0-9a-f]{8}-[0-9]+\.data$'
	echo 1 >/sys/module/test_tracepoint/parameters/warn
	run_block user/freezing#saving-a-dump
	assert_regex "${lines[-1]}" "$path"
	assert [ -s "${lines[-1]}" ]
	assert_regex "$(block user/freezing#saving-a-dump:2)" "$path"
}

@test "freezing: a snapshot of a stall" {
	start_block user/freezing#snapshots
	# On a slow guest, a wait of that length may come by itself at any time.
	wait_until 120 stall_until_done
	end_block
	assert_line --regexp '^stalls--snap[0-9]+ is a snapshot of stalls, .* by persistent:slow_runq on CPU'
	assert_line --partial 'sched:sched_switch: '
	assert_line --regexp '^snapshots: +[1-9][0-9]* taken'
}

@test "wait --help" {
	create oom "freeze_on=$EMIT" cs
	emit 1
	run_block help/wait
	assert_line --partial 'oom froze at '
	assert_line --partial "$EMIT: "
}

@test "interface: an event outlives its file" {
	run_block api/interface
	assert_line --partial 'sched:sched_switch: prev_comm='
	assert_gone sw
}

@test "interface: a refusal reads as the page shows it" {
	local -r shown=$(block api/interface#sysbusevent_sourcedevicespersistent)

	echo >"$P/error_log"
	cd "$P"
	run -0 sh -c "$(sed -n 's/^# //p' <<<"$shown")"
	assert_equal "${output/\[*\]/}" "$(sed -e '/^# /d' -e 's/^\[.*\]//' <<<"$shown")"
}
