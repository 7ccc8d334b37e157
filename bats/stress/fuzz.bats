# SPDX-License-Identifier: GPL-2.0
# Mutated definitions, changes, marks, words for "detached", and ioctl arguments. The checks are in programs/fuzz-*.c.

load ../lib/follow

@test "a mutated definition is refused with a cause and no trace, or reads back as itself" {
	local id

	id=$(<"$T/events/${EMIT/://}/id")
	# Mutated sizes stay small, and the usual tracepoints need not be patched in and out.
	echo 8M >"$PARAMETERS/max_memory"
	create base "$EMIT" error_report:error_report_end cs faults size=4k disabled
	fuzz-text definitions 300 \
		"a $EMIT size=4k" \
		"Two-2,$EMIT,cs,size=16KiB,mode=keep,cpus=0-1,0,callchain,disabled" \
		"c_ 2:$id 1:0x2 page-faults mode=count cpus=1" \
		"d	cpu-clock freq=99 size=8192" \
		"e faults period=1000 size=4K freeze_on=warn freeze_on=$EMIT $EMIT" \
		"f cs size=4k disabled snapshots=3 after=1.5ms snapshot_on=slow-io:20m filter=(dev == 1)"
}

@test "so is a mutated definition with filters, a scope or probes" {
	requires kprobes uprobes
	echo 8M >"$PARAMETERS/max_memory"
	create base "$EMIT" error_report:error_report_end cs size=4k disabled
	# Nothing runs actor-red meanwhile, so a probe may land anywhere in it.
	fuzz-text definitions 200 \
		"a filter=(cpu < 2) $EMIT filter=(fd == 1 && !(len & 4)) cs size=4k" \
		"b $EMIT cgroup=\"/a b/c\" freeze_on=$EMIT filter=(comm ~ 'x*,)') size=4k" \
		"c cs,software/config=2,config1=0/,pid=1,mode=count" \
		"d kprobe:ksys_sync(a=\$arg1:u32, b=+0(\$arg2):string) filter=(a > 1) size=4k" \
		"e uretprobe:/usr/bin/actor-red:main@0x1000(r=\$retval) mem:0x1000/8:w mode=count"
	assert_equal "$(<"$T/kprobe_events")" ''
}

@test "a mutated change does what its try foretold, whole or not at all" {
	requires kprobes
	echo 8M >"$PARAMETERS/max_memory"
	create base "$EMIT" error_report:error_report_end cs faults size=4k disabled
	fuzz-text changes 40 "$EMIT cs freeze_on=warn size=8k disabled" \
		size=16k \
		"size=4k !cs faults filter=(comm == 'x')" \
		"filter=(cpu == 0) $EMIT filter=(fd != 3) cs" \
		"!freeze_on=warn freeze_on=$EMIT filter=(offset > 9)" \
		"kprobe:ksys_sync(a=\$arg1) !$EMIT"
	assert_equal "$(<"$T/kprobe_events")" ''
}

@test "a mutated mark makes one record, or is refused with a cause" {
	fuzz-text marks 300 "$EMIT size=4k"
}

@test "a definition reads back whole when its triggers have long names" {
	local event id zeros words=''

	printf -v zeros %0240d 0
	for event in "$T"/events/syscalls/sys_enter_{getpid,getppid,getpgid,getsid}; do
		id=$(<"$event/id")
		words+=" freeze_on=2:$zeros$id 2:$id"
	done
	create long "$words" size=4k
	run -0 attr long definition
	assert_output --regexp " freeze_on=2:$zeros$id\$"
}

@test "mutated words for detached do all that a model says, or nothing" {
	fuzz-text detached 300
}

@test "every ioctl takes or refuses a mutated argument, and stays within its buffers" {
	create compact "$EMIT" cs size=16k callchain cpus=0-1
	create counter "$EMIT" mode=count
	adopt_emit adopted 4
	emit -c 0 1000
	emit -c 1 20
	echo 16M >"$PARAMETERS/max_memory"
	fuzz-ioctl 2500 compact counter adopted
}
