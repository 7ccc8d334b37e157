#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Sets of sources, in create and apply.
# guest-kernel: any
# shellcheck disable=SC2154 # 'run --separate-stderr' sets $stderr.

load ../lib/ctl

SETS=/etc/persist-ctl.d/sets
LATE=test_tracepoint:test_hit

teardown() {
	local status=0

	common_teardown || status=1
	[[ ! -d $SETS ]] || rm -r "${SETS%/*}"
	[[ ! -d /sys/module/test_tracepoint ]] || rmmod test_tracepoint
	return "$status"
}

# own_set NAME LINE...
own_set() {
	[[ -d $SETS ]] || mkdir -p "$SETS"
	printf '%s\n' "${@:2}" >"$SETS/$1.set"
}

@test "the shipped sets name real sources, and record them" {
	local source notes=

	run -0 persist-ctl create all -e @sched,@io,@mem,@net,@irq,@syscalls,@ras -C 0 --size 4M
	# The debug kernel is built without some subsystems.
	[[ -d $T/events/cxl ]] || notes='persist-ctl: skipping cxl:*: no tracepoint matches'
	[[ $(uname -r) != *amd64 ]] || assert_output "$notes"
	taskset 1 sleep 0.1
	persist-ctl stop all
	persist-ctl status all --json | jq -r '.sources[] | select(.count > 0).name' >counted
	for source in sched:sched_process_exec mmap:vm_unmapped_area irq:softirq_entry raw_syscalls:sys_exit; do
		assert grep -qx "$source" counted
	done
	assert_regex "$(attr all definition)" ' ras:mc_event'
	[[ $HOSTTYPE != x86_64 ]] || assert_regex "$(attr all definition)" ' mce:mce_record '
}

@test "options override a set's settings, and its rate spares other sources" {
	persist-ctl create plain -e @profile
	assert_attr plain definition 'plain cpu-clock size=4M mode=overwrite freq=49 callchain'
	persist-ctl create own -c 9000000 --no-callchain -e @profile --size 8K
	assert_attr own definition 'own cpu-clock size=8K mode=overwrite period=9000000'
	persist-ctl create counts -e @profile --mode count
	assert_attr counts definition 'counts cpu-clock mode=count'
	run -0 persist-ctl create mixed -e "@profile,$EMIT"
	assert_output --partial 'leaving out freq=49 of @profile'
	emit -c 1 20
	assert_numbers mixed '[range(1; 21)]'
	wait_until 10 sh -c 'persist-ctl show plain | grep -q callchain:'
}

@test "a file in /etc adds to a set or makes one, and absent sources get a note" {
	own_set profile '!cpu-* !callchain # not these' $'no_such:event,no_such:*\r' "${EMIT%64}* period=2"
	run -0 --separate-stderr dash /usr/bin/persist-ctl create a -e @profile
	assert_regex "$stderr" 'skipping no_such:\*: no tracepoint matches.*skipping no_such:event: no such tracepoint'
	assert_attr a definition "a $EMIT size=4M mode=overwrite period=2"

	own_set mine "$EMIT" no_such:event
	persist-ctl create b -e @mine --filter 'offset > 2' -C 1
	emit -c 1 4
	assert_attr a written 2
	assert_numbers b '[3,4]'
}

@test "an unknown, empty or broken set is an error" {
	own_set absent no_such:event
	own_set broken cs 'cpus=0'
	own_set typo cs calchain
	fails '@shced: no such set; did you mean @sched?' create a -e @shced
	fails 'no such set; the sets are @io *@absent' create a -e @../sets/sched
	fails '@absent: the set has no source that' create a -e cs,@absent
	fails "$SETS/broken.set:2: cpus=0: the only settings" create a -e @broken
	fails 'calchain: unknown source*comes from a set' create a -e @typo
	fails ':1: @shced: no such set' apply - <<<'a cs @shced'
	assert_no_events
}

@test "apply takes sets, keeps their events, and adds late sources" {
	own_set mine "$EMIT $LATE size=8K"
	own_set late "$LATE"
	printf '%s\n' 'a @mine' 'b ?@late' 'c @profile !callchain freq=7 cpus=0,1' >c.conf
	run -0 persist-ctl apply c.conf
	assert_line --partial "c.conf:1: skipping $LATE"
	assert_line --partial 'c.conf:2: skipping @late: the set has no source'
	assert_attr c definition 'c cpu-clock size=4M mode=overwrite freq=7 cpus=0-1'
	fails '@late: the set has no source*write ?@late' apply - <<<'b @late'
	assert_gone b

	emit 3
	modprobe test_tracepoint
	dash /usr/bin/persist-ctl apply c.conf
	echo 1 >/sys/module/test_tracepoint/parameters/hit
	assert_attr a written 3
	assert_attr a--late1 definition "a--late1 $LATE size=8K mode=overwrite"
	assert_attr b written 1
}

@test "a set's default size yields to any that is given, and to a lack of memory" {
	echo 64M >"$PARAMETERS/max_memory"
	own_set small "$EMIT" default_size=1M
	own_set large cs default_size=4M
	own_set bad cs default_size=4K
	run -0 persist-ctl create a -e @small,@large -C 0
	assert_output ''
	persist-ctl create b -e @large --size 8K
	persist-ctl create c -e @sched -C 0
	assert_equal "$(cat "$P"/instances/[abc]/buffer_size | xargs)" '4194304 8192 4194304'
	fails 'default_size=4K: a default size is from 512K' create d -e @bad
	persist-ctl release --all

	echo 16M >"$PARAMETERS/max_memory"
	run -0 persist-ctl create a -e @large -C 0 --snapshot-on warn
	assert_output --partial "'a' has 2M a CPU, not its set's 4M"
	persist-ctl release a
	echo 1M >"$PARAMETERS/max_memory"
	run -0 persist-ctl create a -e @large -C 0
	assert_output --partial "'a' has 512K a CPU"
}

@test "to apply, a set's default size is no change, and crowds out no later line" {
	echo 20M >"$PARAMETERS/max_memory"
	own_set mine "$EMIT $LATE" default_size=8M
	printf '%s\n' 'a @mine cpus=0' 'b cs size=16M cpus=0' >c.conf
	run -0 persist-ctl apply c.conf
	assert_line --partial "c.conf:1: 'a' has 512K a CPU, not its set's 8M"
	persist-ctl release b
	run -0 persist-ctl apply --update --replace - <<<'a @mine cpus=0'
	assert_attr a buffer_size 524288
	refute_output --regexp 'updated|replaced'

	persist-ctl change a --size 8K
	fails "size=8M: 'a' has size=8K" apply - <<<'a @mine cpus=0'
	persist-ctl release a
	persist-ctl apply - <<<'a @mine cpus=0'
	modprobe test_tracepoint
	persist-ctl apply - <<<'a @mine cpus=0'
	run -0 persist-ctl save
	assert_output "a $EMIT $LATE size=8M mode=overwrite cpus=0"
}

@test "a set's lines may end in CR" {
	own_set mixed $'cs # was\rfaults'
	printf '%s\r' '# sources' "$EMIT # one" size=8K >"$SETS/mine.set"
	printf '%s\r' '# sources' cs cpus=0 >"$SETS/broken.set"
	run -0 persist-ctl create m -e @mixed
	assert_output --partial "$SETS/mixed.set:1: this file's lines end in LF"
	assert_attr m definition 'm cs size=512K mode=overwrite'
	persist-ctl create a -e @mine
	assert_attr a definition "a $EMIT size=8K mode=overwrite"
	fails "$SETS/broken.set:3: cpus=0" create b -e @broken
}
