# SPDX-License-Identifier: GPL-2.0
# Mutated definitions, words for "detached", and ioctl arguments. The checks are in programs/fuzz-*.c.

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
		"e faults period=1000 size=4K freeze_on=warn freeze_on=$EMIT $EMIT"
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
