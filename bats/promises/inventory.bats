#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Nothing that the last release had goes away. Anything may be added.
# guest-kernel: any
# shellcheck disable=SC2016,SC2154 # awk has variables too; emit_as sets $pid.

load ../lib/released

INVENTORY=$RELEASED_FILES/inventory

# The layouts are spelt out in numbers, so that they cannot move with the header.
# words_are FIRST VALUE...: $words has these 32-bit values from that place on.
words_are() {
	assert_equal "at $1: ${words[*]:$1:$#-1}" "at $1: ${*:2}"
}

# Two records with every optional part. Sets $pid, and $time to the two words of the first.
make_two_records() {
	create a "$EMIT" period=2 callchain cpus=1
	emit_as pid -c 1 -n abcdefg -t 9 4
	persist-ctl show a --json >out
	said '"time":([0-9]+)'
	time="$((BASH_REMATCH[1] & 0xffffffff)) $((BASH_REMATCH[1] >> 32))"
}

@test "no sysfs file, device, uevent key, parameter or exported symbol goes away" {
	list_files "/lib/modules/$(uname -r)/perf_persistent.ko" >found
	assert_includes found "$INVENTORY/files"
}

@test "no constant, ioctl number or member of a structure changes, and no structure shrinks" {
	released-header >found
	grep -v '^growing ' "$INVENTORY/header" >wanted
	assert_includes found wanted
	run -0 awk '$1 != "growing" { next } NR == FNR { size[$2] = $3; next } size[$2] < $3' \
		found "$INVENTORY/header"
	assert_output ''
}

@test "nor does what gives cgroups and the times of modules" {
	released-header >found
	cat >wanted <<-END
		constant PERSISTENT_READ_CGROUPS 0x2
		constant PERSISTENT_CGROUP_ROOT 0x1
		constant PERSISTENT_IOC_CGROUP 0xc008b919
		constant PERSISTENT_IOC_MODULE 0xc008b91a
		fixed persistent_comm 72
		member persistent_comm.comm offset 16 size 16
		member persistent_comm.cgroup offset 32 size 8
		member persistent_cgroup.id offset 8 size 8
		member persistent_cgroup.buf offset 16 size 8
		member persistent_cgroup.buf_size offset 24 size 4
		member persistent_cgroup.length offset 28 size 4
		member persistent_module.name offset 8 size 64
		member persistent_module.since offset 72 size 8
		member persistent_module.text offset 80 size 8
		member persistent_module.init offset 88 size 8
		member persistent_module.text_size offset 96 size 4
		member persistent_module.init_size offset 100 size 4
	END
	assert_includes found wanted
}

@test "a record in a mapped ring keeps its layout" {
	make_two_records
	snapshot /dev/persistent/a >records
	mapfile -t records <records
	assert_equal "${#records[@]}" 2

	# After the CPU: source, misc and size; time; ip; task; period; chain; the tracepoint's record.
	read -ra words <<<"${records[1]#1 }"
	assert_equal "$((words[0] & 0xffff)) $((words[1] & 0xff00)) $((words[1] >> 16))" \
		"0 $((0xf00)) $((4 * ${#words[@]}))"
	words_are 2 "${time% *}" "${time#* }"
	words_are 6 "$pid" "$pid" $((0x64636261)) $((0x676665)) 0 0 2 0
	raw=$((16 + 2 * words[14]))
	words_are "$raw" "$pid" "$EMIT_CALL"
	words_are $((raw + 3)) 9 0 2 0 23 0

	# The same task is not named again.
	read -ra words <<<"${records[0]#1 }"
	assert_equal $((words[1] & 0xff00)) $((0xe00))
	words_are 6 2 0
	words_are $((10 + 2 * words[8] + 3)) 9 0 4 0 37 0
}

@test "a frame from read() keeps its layout" {
	make_two_records
	read -r -d '' -a words < <(dd if=/dev/persistent/a bs=128k count=1 status=none | od -An -v -tu4) || :

	# Size and flags; after the header's size and the ring, the CPU, the loss and the position.
	words_are 0 $((4 * ${#words[@]})) 0
	words_are 5 1 0 0 0 0 0 0 0 0
	at=$(((words[2] & 0xffff) / 4))
	# PERF_RECORD_COMM
	words_are "$at" 3 $((64 << 16))
	words_are $((at + 2)) "$pid" "$pid" $((0x64636261)) $((0x676665))
	at=$((at + (words[at + 1] >> 16) / 4))
	# PERF_RECORD_SAMPLE: after the id and ip, the task, time, CPU, period, chain and raw record.
	words_are "$at" 9
	words_are $((at + 6)) "$pid" "$pid" "${time% *}" "${time#* }" 1 0 2 0
	raw=$((at + 16 + 2 * words[at + 14]))
	words_are $((raw + 2)) "$pid" "$EMIT_CALL"
	words_are $((raw + 5)) 9 0 2 0 23 0
	at=$((at + (words[at + 1] >> 16) / 4))
	words_are "$at" 9
	assert_equal $((at + (words[at + 1] >> 16) / 4)) "${#words[@]}"
}

@test "every command and option still does its work" {
	requires ras:{mc,aer}_event
	for tour in create targets perf freeze config selection read ras; do
		"tour_$tour"
	done
	while read -r command option; do
		[[ $option == -h || $option == --help ]] || continue
		ctl "$command" "$option"
		said "^usage: persist-ctl "
	done <"$INVENTORY/commands"
	assert_includes used "$INVENTORY/commands"
}

@test "no JSON key, metric or label goes away or changes its type" {
	requires ras:mc_event
	list_outputs >found
	assert_includes found "$INVENTORY/outputs"
}

@test "no JSON key of a hardware error goes away or changes its type" {
	requires mce:mce_record ras:{mc,aer,memory_failure,arm}_event
	list_ras_outputs >found
	assert_includes found "$INVENTORY/ras-outputs"
}
