#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Each allocation fails in turn. programs/starve/ makes the calls and checks them.
# guest-append: memmap=32M$0x10000000 reserve_mem=32M:4096:persist

load ../lib/module

FAULTS=/sys/kernel/debug

setup_file() {
	local file

	[[ -d $FAULTS/failslab ]] || return 0
	load_with_reserved_memory
	# Only a task that asks for it is hit.
	for file in "$FAULTS"/{failslab,fail_page_alloc}; do
		echo 1 >"$file/task-filter"
		echo 0 >"$file/verbose"
		echo 100 >"$file/probability"
	done
	echo 0 >"$FAULTS/fail_page_alloc/ignore-gfp-wait"
	echo 0 >"$FAULTS/fail_page_alloc/ignore-gfp-highmem"

	# The checkers' own allocations would double the work. A merged cache cannot be marked.
	# tracefs frees an event's file twice if it has had no memory for a field.
	for file in /sys/kernel/slab/*/failslab; do
		[[ $file == */@(kmemleak_*|debug_objects_cache|ftrace_event_field)/* ]] || echo 1 >"$file" || return 0
	done
	echo 1 >"$FAULTS/failslab/cache-filter"
}

teardown_file() {
	[[ -d $FAULTS/failslab ]] || return 0
	echo 0 >"$FAULTS/failslab/probability"
	echo 0 >"$FAULTS/failslab/cache-filter"
	echo 0 >"$FAULTS/fail_page_alloc/probability"
}

setup() {
	common_setup
	requires fault-injection
	modprobe test_shortage
	# With room for just "old" and "new", a place that is not given back shows at once.
	echo 2 >"$PARAMETERS/max_events"
	budget=$(budget_left)
}

teardown() {
	local status=0

	common_teardown || status=1
	[[ ! ${budget-} ]] || assert_equal "$(budget_left)" "$budget" || status=1
	_restore_settings || status=1
	[[ ! -e /sys/module/test_shortage ]] || rmmod test_shortage || status=1
	echo Y >"$PARAMETERS/direct" || status=1
	return "$status"
}

# within FUNCTION: from here on, allocations fail only during its calls, in whichever task.
within() {
	rmmod test_shortage
	modprobe test_shortage "within=$1"
}

through_perf() {
	echo N >"$PARAMETERS/direct"
}

# Only a refusal tells how much of the budget is in use.
budget_left() {
	echo 64M >"$PARAMETERS/max_memory"
	echo >"$P/error_log"
	create probe cs size=1G 2>/dev/null || grep -o 'max_memory leaves [0-9]*' "$P/error_log"
}

# sweep ARGUMENT...: run starve, and show its figures.
sweep() {
	local status=0 line

	taskset -c 0 starve "$@" >figures || status=$?
	while read -r line; do
		echo "# ${line//$P\//}" >&3
	done <figures
	((status == 0)) || fail "starve $*: failed with SEED=${SEED:-1}"
}

# refusing ARGUMENT...: the same for a path that cannot do without memory.
refusing() {
	sweep "$@"
	[[ $(<figures) != *'lasting 0/'* ]] || fail "no call failed: $(<figures)"
}

# Making an event takes over a hundred allocations, so the quick form fails only some.
making() {
	if [[ ${STRESS-} ]]; then
		refusing "$@"
	else
		refusing -s 17 -f $((1 + (${SEED:-1} + BATS_TEST_NUMBER * 4) % 17)) "$@"
	fi
}

# A change may take too few for such steps to meet any.
changing() {
	if [[ ${STRESS-} ]]; then
		refusing "$@"
	else
		refusing -s 3 -f $((1 + ${SEED:-1} % 3)) "$@"
	fi
}

# met SHORTAGE...: each has made a call of the last sweep fail.
met() {
	local shortage

	for shortage; do
		[[ $(<figures) == *" $shortage "[1-9]* ]] || fail "no call failed for want of $shortage: $(<figures)"
	done
}

read_paths() {
	local path

	for path in open read mmap ioctl-{read,read-on,format} perf-open; do
		refusing "$path"
	done
	for path in ioctl-{info,source,seek,ring}; do
		sweep "$path"
	done
	# It tries again, and so never fails. But the faults must have found its worker.
	sweep perf-feed
	refute grep -E '(slab|lasting) 0/0' figures
}

@test "create through sysfs" {
	create old "$EMIT mode=count"
	making create "new $EMIT size=4K"
}

@test "create through the control device, with call chains and a trigger" {
	# Otherwise each call also registers the tracepoints and the unwinder, which is slow.
	create old "$EMIT syscalls:sys_enter_sync callchain size=4K"
	refusing control-open
	making control-create "new $EMIT size=4K callchain freeze_on=syscalls:sys_enter_sync"
}

# A system call's, one whose record goes on the stack, and one that needs per-CPU room for it.
@test "a tracepoint's first registration" {
	local definition="new $EMIT sched:sched_kthread_stop_ret sched:sched_process_exec cpus=0 size=4K"

	within perf_persistent:persistent_listener_attach
	refusing control-create "$definition"
	met slab percpu
	through_perf
	within perf_trace_init
	refusing control-create "new $EMIT cpus=0 size=4K"
	met slab percpu
}

@test "per-CPU memory: a probe's counts, and a filter's strings" {
	requires kprobes
	sweep -p control-create "new $EMIT syscalls:sys_enter_chroot filter=(filename.ustring == \"/\") size=4K"
	met percpu
	sweep -p control-create "new $EMIT kprobe:ksys_sync callchain cpus=0 size=4K"
	met percpu
}

# tracefs only logs that, and keeps the probe.
@test "a kprobe is refused if tracefs has no memory for its folder" {
	requires kprobes
	# Or else the folder of our group would be made, and fail, first.
	create old "$EMIT kprobe:ksys_read mode=count"
	within eventfs_create_dir
	refusing control-create "new $EMIT kprobe:ksys_sync cpus=0 size=4K"
	met slab
}

@test "a CPU comes back" {
	within perf_persistent:resume_cpus
	refusing cpu-back "new $EMIT software/config=9/ size=4K"
	refusing cpu-back-adopted "$(<"$T/events/${EMIT/://}/id")"
	through_perf
	refusing cpu-back "new $EMIT filter=(fd == 1000) size=4K"
}

@test "a CPU is plugged in that was not present" {
	modprobe test_absent_cpu
	within perf_persistent:resume_cpus
	refusing cpu-plugged "new $EMIT software/config=9/ callchain size=4K"
	met slab page
	[[ ! ${STRESS-} ]] || refusing cpu-plugged "new $EMIT size=4K survive"
}

@test "capture a process's maps" {
	within perf_persistent:persistent_images_add
	refusing maps "new $EMIT callchain cpus=0 size=4K"
	met slab
}

@test "create and change with perf's counters in place of direct probes" {
	through_perf
	create old "$EMIT syscalls:sys_enter_syncfs mode=count"
	making control-create "new $EMIT size=4K"
	changing change "new $EMIT size=8K cpus=0"$'\n'"$EMIT filter=(fd == 1000) syscalls:sys_enter_syncfs"
}

@test "create in count mode" {
	create old "$EMIT mode=count"
	making control-create "new $EMIT cs mode=count"
}

@test "create with filters, a cgroup or a pid" {
	create old "$EMIT cs syscalls:sys_enter_sync size=4K"
	making control-create "new filter=(comm ~ \"st*\" || cpu == 1) $EMIT filter=(fd == 1000) size=4K \
		freeze_on=syscalls:sys_enter_sync filter=(common_pid == 1)"
	making control-create "new $EMIT cs cgroup=/job/test mode=count"
	making control-create "new $EMIT pid=self size=4K"
}

# Nothing hits these, so the records stay emit's.
@test "create with probes, a PMU's terms and a breakpoint" {
	requires kprobes uprobes
	create old "$EMIT mode=count"
	making control-create "new $EMIT kprobe:ksys_sync(first=\$arg1) filter=(first == 1) size=4K"
	making control-create "new $EMIT uretprobe:/usr/bin/actor-red:0x1000(got=\$retval) size=4K"
	making control-create "new $EMIT software/config=9/ mem:0x1000/8:w mode=count"
}

@test "change" {
	local before="new $EMIT syscalls:sys_enter_sync size=8K cpus=0"$'\n'

	create old "$EMIT syscalls:sys_enter_sync syscalls:sys_enter_syncfs mode=count"
	changing change "${before}size=16K" "${before}size=4K $EMIT filter=(fd == 1000)" \
		"${before}!syscalls:sys_enter_sync freeze_on=syscalls:sys_enter_syncfs filter=(fd == 1)"
	changing change-try "${before}size=16K syscalls:sys_enter_syncfs"
	changing change-file "${before}size=16K syscalls:sys_enter_syncfs"
}

@test "change to a source that needs process maps" {
	requires uprobes
	create old "$EMIT mode=count"
	changing change "new $EMIT size=8K cpus=0"$'\n'uprobe:/usr/bin/actor-red:0x1000
}

@test "create, change and mark a surviving event" {
	local before="new $EMIT size=8K cpus=0 survive"$'\n'

	# It keeps the slot, whose taking is slow.
	create old "$EMIT syscalls:sys_enter_syncfs callchain size=4K survive"
	making control-create "new $EMIT size=4K callchain survive"
	changing change "${before}size=16K syscalls:sys_enter_syncfs"
	refusing mark "${before}deployed"
}

@test "take a slot" {
	create old "$EMIT mode=count"
	refusing -s 101 -f $((1 + ${SEED:-1} % 17)) control-create "new $EMIT size=4K cpus=0 survive"
}

@test "mark" {
	create old "$EMIT mode=count"
	refusing mark "new $EMIT size=4K cpus=0"$'\n'deployed
	refusing mark-file "new $EMIT size=4K cpus=0"$'\n'deployed
}

@test "create with timed waits and snapshots, and take one" {
	echo 3 >"$PARAMETERS/max_events"
	create old "$EMIT callchain size=4K freeze_on=slow-runq:1h"
	making control-create "new $EMIT size=4K cpus=0 snapshot_on=slow-runq:1h"
	changing change "new $EMIT size=4K cpus=0 snapshots=1"$'\n'size=8K
	making snapshot "new $EMIT size=4K cpus=0 callchain"$'\n'
}

@test "detach and release, and a write to the control device that gets no buffer" {
	create old "$EMIT mode=count"
	refusing detach "new $EMIT mode=count"
	refusing release "new $EMIT mode=count"
	refusing -l 1 control-create "new $EMIT mode=count"
}

@test "adopt" {
	create old "$EMIT mode=count"
	making adopt "$(<"$T/events/${EMIT/://}/id")"
	making adopt-inherited "$(<"$T/events/${EMIT/://}/id")"
	# For these the module maps the ring into the caller, and must not leave it there.
	refusing -c 'cannot map its ring' adopt "$(<"$T/events/${EMIT/://}/id")"
	refute grep 'slab 0/' figures
}

@test "read an event from a definition" {
	create old "$EMIT size=32K callchain"
	emit -c 0 100
	read_paths
}

@test "read an adopted event" {
	opener old "$(emit_spec),cpu=0,pages=8"
	emit -c 0 100
	read_paths
}

@test "read a process's maps" {
	create old "$EMIT callchain"
	emit -d 100000 0 >/dev/null &
	wait_until 30 records_on old 0
	refusing ioctl-maps $!
}

@test "read the sysfs files" {
	local file files=()

	create old "$EMIT size=4K"
	emit -c 0 200
	run ! create old cs
	for file in "$P"/{detached,error_log,cpumask,events/old} "$P"/instances/old/*; do
		# The rest allocate nothing beyond what sysfs does for any file.
		[[ ${STRESS-} || $file == */@(error_log|definition|holders|written|old/detached) ||
			$file == "$P/detached" ]] || continue
		[[ $file == */@(clear|change|mark) ]] || files+=("$file")
	done
	refusing file "${files[@]}"
}
