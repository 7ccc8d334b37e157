#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Every kind of operation at once, for STRESS seconds and until each has happened.
# programs/race/ does the work.
# guest-append: memmap=32M$0x10000000 reserve_mem=32M:4096:persist
# guest-programs: drivers/scsi/scsi_common.ko drivers/scsi/scsi_mod.ko drivers/scsi/scsi_debug.ko
# guest-programs: crypto/crct10dif_common.ko lib/crc-t10dif.ko lib/crc/crc-t10dif.ko

load ../lib/module

# race waits up to 300 seconds for an operation, and then its counts say which.
BATS_TEST_TIMEOUT=$((${BATS_TEST_TIMEOUT:-120} + ${STRESS:-0} + 300))

# race loads and unloads test_tracepoint, scsi_mod and scsi_debug. The rest are what those need.
set_out_tenants() {
	local module

	mkdir -p /modules
	cp "/usr/lib/modules/$(uname -r)/test_tracepoint.ko" /modules
	[[ -e /modules/scsi_mod.ko && -e /modules/scsi_debug.ko ]] ||
		echo "# scsi_mod or scsi_debug is no module here, so none with a direct probe is unloaded" >&3
	for module in /modules/{crct10dif_common,crc-t10dif,scsi_common}.ko; do
		[[ ! -e $module ]] || insmod "$module"
	done
}

@test "all operations race, and the records are whole and add up" {
	local counts count

	requires /sys/devices/system/cpu/cpu2/online kprobes uprobes
	load_with_reserved_memory
	set_out_tenants
	set_cpu 2 1
	set -o pipefail
	race "${SEED:-1}" "${STRESS:-8}" "$EMIT" "$(<"$T/events/${EMIT/://}/id")" \
		"/usr/lib/modules/$(uname -r)/perf_persistent.ko" "$RESERVED" | tee counts >&3

	read -ra counts < <(tail -n 1 counts)
	for count in "${counts[@]}"; do
		[[ $count != *=0 ]] || fail "never happened: ${count%=0}; SEED=${SEED:-1}"
	done
}

@test "stopping or starting an adopted event is not undone by a CPU that is going down" {
	local specs=() pids=() name pid

	requires /sys/devices/system/cpu/cpu2/online
	set_cpu 2 1
	for _ in {1..8}; do
		specs+=("$(emit_spec),cpu=1,period=0")
	done
	# They wait for each other on perf's lock for CPU 1, and so are often caught in mid-change.
	for name in a0 b0 a2 b2; do
		opener "$name" "${specs[@]}"
	done
	for name in a0 b0 a2 b2; do
		taskset -c "${name#?}" flicker "$name" >"$name.out" &
		pids+=($!)
	done
	wait_until 60 [ -s a0.out -a -s b0.out -a -s a2.out -a -s b2.out ]
	for _ in {1..5}; do
		# They stand still while the CPU's counters are being made.
		sleep 0.2
		set_cpu 1 0
		set_cpu 1 1
	done
	for pid in "${pids[@]}"; do
		kill "$pid"
		wait "$pid" || assert_equal $? 143
	done
}

@test "a stop while the CPU is away stands, though the CPU goes again before all is revived" {
	local specs=()

	for _ in {1..16}; do
		specs+=("$(emit_spec),cpu=1,period=0")
	done
	opener many "${specs[@]}"
	for _ in {1..4}; do
		echo 1 >"$P/instances/many/enable"
		set_cpu 1 0
		set_cpu 1 1
		wait_until 30 records_on many 1
		set_cpu 1 0
		echo 0 >"$P/instances/many/enable"
		set_cpu 1 1
		set_cpu 1 0
		assert_attr many enable 0
		set_cpu 1 1
	done
}
