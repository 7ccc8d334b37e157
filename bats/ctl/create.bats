#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# persist-ctl create, with filters, targets, PMUs and breakpoints: as definitions, and adopted.
# guest-kernel: any

load ../lib/ctl

CGROUP='/sys/fs/cgroup/job/test/a b'

teardown() {
	local status=0

	common_teardown || status=1
	[[ ! -d $CGROUP ]] || rmdir "$CGROUP/below" "$CGROUP" || status=1
	return "$status"
}

# Sets $family, $variable and $function.
start_family() {
	rm -f addresses
	family "$@" >addresses 3>&- &
	family=$!
	wait_until 30 test -s addresses
	read -r variable function <addresses
}

run_family() {
	kill -USR1 "$family"
	wait "$family"
}

# in_cgroup FOLDER COMMAND...
in_cgroup() (
	echo 0 >"$1/cgroup.procs"
	exec "${@:2}"
)

# assert_records NAME JQ WANTED: about the array of its records.
assert_records() {
	assert_equal "$(persist-ctl show "$1" --json | jq -sc "map(select(.source)) | $2")" "$3"
}

records_on_cpu_1() {
	emit -c 1 -n wanted 1
	! attr_is "$1" count 0
}

count_of() {
	persist-ctl status "$1" --json | jq .count
}

@test "a filter applies to the -e before it, or to all, and survives hotplug" {
	local -r options=(-C 0-1 --filter 'comm == "wanted"' -e "${EMIT%64}*,$EMIT" --filter 'offset > 3' -e "$RETURN")
	local name

	persist-ctl create defined "${options[@]}"
	create_adopted opened "${options[@]}"
	set_cpu 1 0
	set_cpu 1 1
	wait_until 30 records_on_cpu_1 defined
	wait_until 30 records_on_cpu_1 opened
	persist-ctl clear defined
	persist-ctl clear opened
	emit -c 0 -n wanted -s 1 5
	emit -c 0 -n other -s 100 5
	emit -c 1 -n wanted -s 6 5
	emit -c 1 -n other -s 100 5
	for name in defined opened; do
		assert_numbers "$name" '[range(4; 11)]'
		assert_records "$name" '[length, (map(.comm) | unique)]' '[17,["wanted"]]'
	done
}

@test "the options mean the same for either producer" {
	local options=(-e "$EMIT" -C 1 -c 3 -g --size 60k --disabled) name file

	persist-ctl create defined "${options[@]}"
	create_adopted opened "${options[@]}" --filter 'offset > 0'
	assert_equal "$(attr defined origin) $(attr opened origin)" 'kernel process'
	for file in mode buffer_size cpus enable detached refcount; do
		assert_attr opened "$file" "$(attr defined "$file")"
	done
	emit -c 1 -s 100 3
	persist-ctl start defined
	persist-ctl start opened
	emit -c 0 -s 200 3
	emit -c 1 -n short-lived 30
	assert_numbers opened '[range(3; 31; 3)]'
	for name in defined opened; do
		persist-ctl show "$name" --json | jq -c 'del(.time) | .callchain |= length' >"$name.json"
	done
	assert_equal "$(<opened.json)" "$(<defined.json)"
}

@test "each mode of an adopted event keeps what it says" {
	local mode

	for mode in overwrite keep count; do
		create_adopted "$mode-" -e "$EMIT" --filter 'offset > 100' -C 0 --size 4k --mode "$mode"
		assert_attr "$mode-" mode "$mode"
	done
	emit -c 0 1100
	assert_numbers overwrite- '[range(1101 - ([length, 20] | max); 1101)]'
	assert_numbers keep- '[range(101; 101 + ([length, 20] | max))]'
	assert_equal "$(persist-ctl show keep- --json | jq -s 'map(.lost // 1) | add')" 1000
	assert_equal "$(count_of count-)" 1000
}

@test "-p follows old and new threads and children, also onto a CPU that was offline" {
	start_family 20
	run -0 with_fd_limit 30 create_adopted a -e "$EMIT" -p "$family"
	assert_output ''
	create_adopted n -e "$EMIT" -p "$family" --mode count
	create_adopted f -e "$EMIT" -p "$family" --filter 'offset > 15'
	persist-ctl create d -e "$EMIT" -p "$family" --filter 'offset > 15'
	assert_equal "$(attr d origin) $(attr d pid)" "kernel $family"
	emit -s 100 5
	set_cpu 2 1
	taskset -apc 2 "$family" >/dev/null
	run_family
	assert_numbers a '[range(1; 41)]'
	assert_records a '[(map(.tid) | unique | length), (map(.cpu) | unique)]' '[4,[2]]'
	assert_numbers f '[range(16; 41)]'
	assert_numbers d '[range(16; 41)]'
	assert_equal "$(count_of n)" 40
}

@test "-G records a cgroup and those below it" {
	mkdir -p "$CGROUP/below"
	persist-ctl create a -e "$EMIT" -G "${CGROUP#/sys/fs/cgroup}"
	persist-ctl create b -e "$EMIT" --cgroup "$CGROUP/below/../below"
	create_adopted c -e "$EMIT" -G "${CGROUP#/sys/fs/cgroup}"
	assert_equal "$(attr a origin) $(attr b cgroup)" 'kernel /job/test/a b/below'
	in_cgroup "$CGROUP" emit -c 0 -s 1 5
	emit -s 100 5
	in_cgroup "$CGROUP/below" emit -c 1 -s 6 5
	assert_numbers a '[range(1; 11)]'
	assert_numbers b '[range(6; 11)]'
	assert_numbers c '[range(1; 11)]'
	assert_records a 'map(.comm) | unique' '["emit"]'

	set_cpu 1 0
	set_cpu 1 1
	wait_until 30 attr_is c lost_cpus 1
	assert_attr a lost_cpus ''
}

@test "-G adopts for a mount of a part of the hierarchy, whose paths are not the module's" {
	mkdir -p "$CGROUP/below"
	# shellcheck disable=SC2016 # For the inner shell.
	unshare -m sh -ec 'mount --bind "$1" /sys/fs/cgroup; persist-ctl create a -e "$EMIT" -G below -C 0' sh "$CGROUP"
	in_cgroup "$CGROUP" emit -c 0 -s 100 5
	in_cgroup "$CGROUP/below" emit -c 0 2
	assert_attr a origin process
	assert_numbers a '[1,2]'
}

@test "an adopted event leaves an offline CPU out with a note, or refuses it if it was asked for" {
	run -0 create_adopted a -e "$EMIT" --filter 'offset > 0'
	assert_output --regexp "'a' leaves out the CPUs that are offline.*: 2$"
	assert_attr a cpus 0-1
	run -1 create_adopted b -e "$EMIT" --filter 'offset > 0' -C 1-2
	assert_output --regexp 'CPU 2 is offline.*leave it out of -C'
}

@test "a breakpoint records each write or call" {
	start_family
	persist-ctl create a -e "mem:$variable/8:w,mem:$function:x" -p "$family"
	assert_attr a origin process
	fails 'cannot watch that' create b -e "mem:$((variable + 1))/8:w"
	fails 'all in use' create b -e mem:8,mem:16,mem:24,mem:32,mem:40
	run_family
	assert_records a 'group_by(.source) | map({(.[0].source): length}) | add | [.[]]' '[40,40]'
	assert_records a '.[0:2] | map(.source)' "[\"mem:$function:x\",\"mem:$variable/8:w\"]"

	# Apart from the first, since QEMU reports only one of two watches on an address.
	start_family
	persist-ctl create n -e "mem:$variable" -p "$family" --mode count
	run_family
	assert_equal "$(count_of n)" 40
}

@test "a CPU's breakpoint goes on after hotplug, but on arm64 only if it just counts" {
	start_family
	persist-ctl create n -e "mem:$variable/8:w" -C 1 --mode count
	persist-ctl create a -e "mem:$function:x" -C 1
	set_cpu 1 0
	set_cpu 1 1
	# Nothing shows that the module's work has had its turn.
	sleep 1
	taskset -ap 2 "$family"
	run_family
	assert [ "$(attr n count)" -ge 40 ]
	if [[ $HOSTTYPE == aarch64 ]]; then
		assert_attr a lost_cpus 1
		assert grep -q 'breakpoints cannot resume on CPU 1' "$P/error_log"
	else
		assert_records a length 40
	fi
}

@test "a PMU's event is found by its terms" {
	local source

	source="tracepoint/config1=0,config=$(<"$T/events/${EMIT/://}/id")/"
	persist-ctl create a -e "$source,alignment-faults"
	emit 5
	assert_numbers a '[range(1; 6)]'
}

# The module's own PMU is the only one under emulation that has a cpumask.
@test "a PMU's cpumask decides the CPUs" {
	local cpu

	create a cs
	cpu=$(<"$P/cpumask")
	run -1 create_adopted b -e persistent/a/ -C $((!cpu))
	assert_output --partial "counts only on CPUs '$cpu'; have one of them in -C"
	run -1 create_adopted b -e persistent/a/
	assert_output --partial 'it reads a persistent event; detach that one instead'
	fails 'a persistent event cannot be a source' create b -e persistent/a/
}

@test "a PMU's event is found by its alias or format" {
	requires "${P%/*}/msr/events/tsc"
	persist-ctl create a -e msr/tsc/ --mode count
	persist-ctl create b -e msr/event=0x00/ --mode count -p $$
	assert_equal "$(attr a origin) $(attr b origin)" 'kernel process'
	assert [ "$(count_of a)" -gt 1000000 ]
	assert [ "$(count_of b)" -gt 1000 ]
	assert_regex "$(persist-ctl status a)" msr/tsc/
	fails 'msr/tsc/: the PMU cannot sample*mode=count' create c -e msr/tsc/
	fails 'msr/tsc/: perf can count*try --mode count' create c -e msr/tsc/ -p $$
	fails "no event 'tcs'; did you mean msr/tsc/" create c -e msr/tcs/
	fails "no term 'umask'; see */msr/format" create c -e msr/event=0,umask=1/
	fails "'event' needs a 64-bit number" create c -e msr/event=1x/
}

@test "a bad filter, target or source is explained, and leaves nothing" {
	requires "${P%/*}/uprobe/format/retprobe"
	run -1 create_adopted a -e "$EMIT" --filter 'ofset > 1'
	assert_output --regexp "rejects the filter 'ofset > 1'; its fields are .*fd, offset, len"
	run -1 create_adopted a -e "$EMIT,cs" --filter 'fd > 1'
	assert_output --partial 'cs: only a tracepoint takes a filter'
	fails 'cs: no such field' create a -e "$EMIT,cs" --filter 'fd > 1'
	fails 'there is no process 4194304' create a -e cs -p 4194304
	fails 'there is no process 4194304' create a -e mem:8 -p 4194304
	fails 'cannot open the cgroup /sys/fs/cgroup/nowhere' create a -e cs -G nowhere
	fails 'is not a cgroup' create a -e cs -G ..
	fails "no PMU 'nowhere'" create a -e nowhere/x/
	fails 'nothing after it' create a -e software/config=0/u
	fails "too large for 'retprobe', which has 1 bit" create a -e uprobe/retprobe=2/
	fails 'a breakpoint is mem:ADDRESS' create a -e mem:0x10:q
	fails 'did you mean sched:sched_switch' create a -e sched:sched_swich -p $$
	fails 'no such CPU' create a -e cs -p $$ -C 77
	fails '--size*max_memory' create a -e cs -p $$ --size 1G
	fails '--size*max_memory' create a -e mem:8 -p $$ --size 1G
	fails 'takes no samples' create a -e cs -p $$ --mode count -g
	fails 'reserved*choose another name' create cycles -e cs -p $$
	assert_no_events
}
