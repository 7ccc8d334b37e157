# SPDX-License-Identifier: GPL-2.0
# The language of filters. Which source a filter belongs to is in definition.bats.

load ../lib/module

FIELDS=test_fields:test_fields
INSTANCE=$T/instances/filter

setup() {
	common_setup
	modprobe test_fields
}

teardown() {
	local status=0

	common_teardown || status=1
	[[ ! -d $INSTANCE ]] || rmdir "$INSTANCE" || status=1
	[[ ! -d $T/events/filter ]] || echo >"$T/dynamic_events" || status=1
	echo "${expedited:-$(</sys/kernel/rcu_expedited)}" >/sys/kernel/rcu_expedited
	wait_until 10 rmmod test_fields || status=1
	return "$status"
}

# hit NUMBER [TEXT]
hit() {
	printf %s "0 $1 0 ${2:-}" >/sys/module/test_fields/parameters/hit
}

# counters SOURCE FILTER...: an event for each.
counters() {
	local filter

	made=0
	for filter in "${@:2}"; do
		create "f$((made++))" "$1" "filter=($filter)" mode=count
	done
}

assert_counts() {
	local i count counts=()

	for ((i = 0; i < made; i++)); do
		read -r count <"$P/instances/f$i/count"
		counts+=("$count")
	done
	assert_equal "${counts[*]}" "$*"
}

# blamed BEFORE REST CAUSE [SOURCE]: the filter is the first two, and the caret is under the second.
blamed() {
	local start="x ${4:-$FIELDS} filter=($1" lines

	refused "$P/create" "$start$2)" 'Invalid argument' "$3"
	mapfile -t lines <"$P/error_log"
	assert_equal "${lines[1]}" "  Command: $start$2)"
	start="  Command: $start"
	assert_equal "${lines[2]}" "${start//?/ }^"
	assert_gone x
}

@test "random filters keep the same hits as in tracefs" {
	# Each round waits for several grace periods, and need not patch the tracepoint in and out.
	expedited=$(</sys/kernel/rcu_expedited)
	echo 1 >/sys/kernel/rcu_expedited
	create base "$FIELDS" mode=count
	mkdir "$INSTANCE"
	two-filters "$INSTANCE" 200
}

@test "CPUS{} and .function work on a kernel whose tracefs lacks them, too" {
	local address

	address=$(awk '$3 == "kfree" { print $1; exit }' /proc/kallsyms)
	counters "$FIELDS" 'mask == CPUS{0-1}' 'mask & CPUS{1}' 'mask != CPUS{0}' 'u8 & CPUS{0,2}' \
		'cpu & CPUS{0-1}' '(code.function==kfree)' 'code.function != vfree' \
		"code.function == 0x$address" 'code.function == do_exit || u8 == 1'
	for number in 1 2 3 4 7; do
		hit "$number"
	done
	assert_counts 1 3 4 1 5 3 3 3 1
}

@test "a system call's arguments, and a path in the process" {
	local long as_kernel=0

	# That guest's CPU has no PAN, so the kernel's own reads reach the process.
	[[ $HOSTTYPE != aarch64 ]] || as_kernel=5
	printf -v long '/%0200d' 1 2 3 4 5
	counters syscalls:sys_enter_chdir 'filename.ustring == "/proc"' 'filename.ustring ~ "/*s"' \
		'filename == "/proc" || filename != "/proc"' 'filename.ustring ~ "*05/end"' \
		'filename.ustring ~ "*05/0123456789abcdefg"' "__syscall_nr > 0 && common_pid == $BASHPID"
	# Otherwise bash looks for the folder first.
	set -P
	cd /proc && cd /sys && cd /proc/sys
	cd "$long/end" 2>/dev/null || :
	# Only its first 1023 bytes are read.
	cd "$long/0123456789abcdefghijk" 2>/dev/null || :
	assert_counts 1 2 "$as_kernel" 1 1 5
}

@test "the arguments of a kprobe that was made in tracefs" {
	requires kprobes
	# shellcheck disable=SC2016 # tracefs reads these.
	echo 'p:filter/set test_fields:hit_set text=+0($arg1):string first=+0($arg1):s8' >>"$T/kprobe_events"
	counters filter:set 'text ~ "* one"' 'first == 48 && __probe_ip.function == hit_set' 'first < 0'
	hit 1 one
	hit 2 two
	assert_counts 1 2 0
}

@test "the arguments of a uprobe that was made in tracefs" {
	local program start

	requires uprobes
	# Its entry point, less the address at which a static program's file is mapped.
	program=$(command -v emit)
	start=$(($(od -A n -t u8 -j 24 -N 8 "$program") - 0x400000))
	# shellcheck disable=SC2016 # tracefs reads these.
	printf 'p:filter/start %s:%#x argc=$stack0:s32 name=$comm\n' "$program" "$start" >>"$T/uprobe_events"
	counters filter:start 'argc == 2' 'argc > 2' 'name == "emit"'
	emit 1
	emit -c 0 1
	emit -c 1 1
	assert_counts 1 2 3
}

@test "a source with no record is filtered on the task and the CPU" {
	counters faults 'comm == "emit" && cpu == 1' 'comm == "emit" && cpu == 0' 'comm == "nobody"' \
		"common_pid == $BASHPID" 'common_pid < 0'
	taskset -c 1 emit 1
	assert [ "$(attr f0 count)" -gt 0 ]
	assert_attr f1 count 0
	assert_attr f2 count 0
	assert [ "$(attr f3 count)" -gt 0 ]
	assert_attr f4 count 0
	blamed 'cpu == 0 && ' 'common_flags & 1' 'has only comm, cpu and common_pid' faults
}

@test "a fault has its cause, and a caret at its place" {
	blamed 'fd == 1 && ' 'length > 0' 'no such field; there are __syscall_nr, fd, buf, count, COMM, CPU and common_*' \
		syscalls:sys_enter_read
	blamed ' ' '' 'expected the name of a field'
	blamed 'u8 == 1 ||' '' 'expected the name of a field'
	blamed 'u8 ' '= 1' 'expected ==, !='
	blamed 'u8 ' '&& u16' 'expected ==, !='
	blamed 'u8 == 1 ' '| u8 == 2' 'expected && or ||'
	blamed 'u8 == ' '-1' 'the field is unsigned'
	blamed 'u8 == 01' '8' 'in base 8'
	blamed 's64 > ' '0x8000000000000000' 'does not fit in 64 signed bits'
	blamed 'u8 == ' '"1"' 'u8 is a number'
	blamed 'u8 ' '~ 1' 'a number takes only'
	blamed 'comm == ' 'bash' 'needs quotes'
	blamed 'comm ' '< "b"' 'a string takes only'
	blamed 'user' '.string == "a"' 'expected .ustring or .function'
	blamed 'u32' '.function == kfree' 'size of an address'
	blamed 'code.function == ' 'no_such_function' 'no such function'
	blamed 'code.function == ' '1' 'no such function'
	blamed 'cpu & CPUS{' '99999}' 'past the last CPU'
	blamed 'cpu & CPUS' '{1' 'brace is not closed'
}

@test "a filter may reach each limit, but not pass it" {
	local blanks open close string longest

	printf -v blanks %32s ''
	open=${blanks// /(} close=${blanks// /)}
	printf -v string %0255d 0
	printf -v longest 'u8==9||%.0s' {1..584}
	longest+='u8 ==  2'
	assert_equal "${#longest}" 4096

	counters "$FIELDS" "${open}u8 == 1$close" "dynamic == '$string'" "$longest"
	hit 1 "$string"
	hit 2 "${string}0"
	hit 2
	assert_counts 1 1 2

	refused "$P/create" "x $FIELDS filter=($open(u8 == 1)$close)" 'Invalid argument' 'nest at most 32 deep'
	refused "$P/create" "x $FIELDS filter=(dynamic == '${string}0')" 'Invalid argument' 'at most 255 bytes'
	refused "$P/create" "x $FIELDS filter=(${longest}0)" '' 4096
}
