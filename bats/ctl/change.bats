#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# persist-ctl change, and apply --update.
# guest-kernel: any
# shellcheck disable=SC2016,SC2154 # Probes have variables too; 'run' sets $stderr.

load ../lib/ctl

# update LINE [OPTION...]
update() {
	persist-ctl apply --update "${@:2}" - <<<"$1"
}

@test "change resizes, adds, refilters and removes, and keeps the records" {
	persist-ctl create a -e "$EMIT" --filter 'offset < 3' -e 1:3 --filter 'cpu > 7' --size 4K
	emit -c 0 5
	run -0 --separate-stderr persist-ctl change a -n --size 1M -e "${EMIT%64}*" --filter 'offset > 8' --remove cs
	assert_output "change a $EMIT filter=(offset > 8) size=1M !1:3"
	assert_regex "$stderr" "would drop filter=\(offset < 3\) from $EMIT;"
	assert_attr a buffer_size 4096
	run -0 persist-ctl change a --size 1M -e "${EMIT%64}*" --filter 'offset > 8' --remove cs
	assert_output "persist-ctl: dropped filter=(offset < 3) from $EMIT; what is added again has only the filters given now"
	assert_attr a definition "a $EMIT filter=(offset > 8) size=1M mode=overwrite"
	emit -c 0 -s 6 5
	persist-ctl change a -e "$EMIT" --freeze-on "$EMIT,warn" --filter 'comm == "last"'
	persist-ctl change a --no-freeze-on error_report:error_report_end
	assert_attr a definition "a $EMIT size=1M mode=overwrite freeze_on=$EMIT filter=(comm == \"last\")"
	emit -c 0 -s 3 1
	emit -c 0 -n last -s 20 2
	assert_numbers a '[1,2,9,10,3,20]'
}

@test "change names the filters that it drops, and no others" {
	create "a filter=(sig == 9) signal:signal_generate signal:signal_deliver size=4K freeze_on=$EMIT filter=(fd == 77)"
	run -0 persist-ctl change a -e 'signal:*' --filter 'sig == 9'
	assert_output ''
	run -0 persist-ctl change a -e 'signal:*' --freeze-on "$EMIT"
	assert_line -n 0 --partial 'dropped filter=(sig == 9) from signal:signal_generate and 1 more;'
	assert_line -n 1 --partial "dropped filter=(fd == 77) from freeze_on=$EMIT;"
}

@test "a shrink says how many records it discards, and a dry run warns of it" {
	create "a $EMIT size=64K"
	emit -c 0 500
	run -0 --separate-stderr persist-ctl change a -n --size 8
	assert_regex "$stderr" "'a' from 64K to 4K a CPU would discard .* it has 500$"
	run -0 --separate-stderr update "a $EMIT size=16K" -n
	assert_regex "$stderr" "to 16K a CPU would discard"
	run -0 update "a $EMIT size=16K"
	assert_line --partial "discarded about $(attr a lost) of its 500 records"
	persist-ctl stop a
	run -0 persist-ctl change a --size 8
	assert_output --regexp 'from 16K to 4K a CPU discarded [0-9]+ of its'
}

@test "change takes globs and sets, and the later of two options holds" {
	create a "$EMIT" size=4K disabled
	persist-ctl change a -e @syscalls,'signal:*' --remove 'signal:*deliver'
	assert_attr a definition "a $EMIT signal:signal_generate raw_syscalls:sys_enter raw_syscalls:sys_exit size=4K mode=overwrite disabled"
	persist-ctl change a --remove @syscalls --remove 's*' -e signal:signal_generate
	assert_attr a definition 'a signal:signal_generate size=4K mode=overwrite disabled'
	run -0 persist-ctl change a -e @profile
	assert_line --partial 'leaving out size=4M of a set'
	assert_attr a definition 'a signal:signal_generate cpu-clock size=4K mode=overwrite disabled'
}

@test "a change that is refused changes nothing, and names its cause" {
	local -r before="a $EMIT size=16K mode=keep"
	local option

	create "$before"
	create_adopted b -e "$EMIT" --filter 'offset > 0' -C 0 --size 4K
	emit -c 0 150
	fails "cannot change 'a': faults: the event has no such source" change a --size 1M --remove faults
	fails 'warn: the event has no such trigger' change a --no-freeze-on warn
	fails 'no source left' change a --remove 'sys*'
	fails 'did you mean sched:sched_switch' change a --size 1M -e cs,sched:sched_swich
	fails 'no such field*  ofset > 1*  ^' change a -e "$EMIT" --filter 'ofset > 1'
	fails 'size=4K: *clear it' change a --size 4K -e cs
	fails '--size*max_memory' change a --size 1G
	fails 'opened through perf' change b --size 8K
	fails "no event is named 'c'" change c --size 8K
	for option in --mode=count --freq=9 --cpus=0 --callchain --pid=1 --cgroup=job; do
		run -2 persist-ctl change a "$option"
		assert_output --partial "${option%=*} cannot be changed in a live event"
	done
	run -2 persist-ctl change a
	run -2 persist-ctl change a --filter 'fd > 1' --size 1M
	run -2 persist-ctl change a -e cs --remove "$EMIT" --filter 'fd > 1'
	assert_attr a definition "$before"
	assert_numbers a '[range(1; 151)]'
}

@test "status and metrics show what was removed or marked, and no series twice" {
	local -r probe=uprobe:/usr/bin/emit:emit_one

	requires uprobes
	persist-ctl create a -e "$EMIT,$probe" -C 0
	emit -c 0 2
	fails 'other arguments' change a -e "$probe(n=\$arg2)"
	persist-ctl change a --remove "$EMIT,$probe" -e "$probe(n=\$arg2)"
	emit -c 0 3
	taskset 1 sh -c 'echo deployed >"$P/instances/a/mark"'
	assert_equal "$(persist-ctl status a --json | jq -c '[.count, (.sources[] | [.name, .removed, .count])]')" \
		"[8,[\"$EMIT\",true,2],[\"$probe\",true,2],[\"$probe\",false,3],[\"persistent:mark\",false,1]]"
	run -0 persist-ctl status a
	assert_line --regexp "^ +2 +$EMIT \(removed\)$"
	run -0 persist-ctl metrics a
	assert_line "perf_persistent_count_total{event=\"a\",source=\"$probe#2\",cpu=\"0\"} 3"
	assert_line 'perf_persistent_count_total{event="a",source="persistent:mark",cpu="0"} 1'
	assert_equal "$(grep -v '^#' <<<"$output" | cut -d' ' -f1 | sort | uniq -d)" ''
}

@test "apply --update changes an event and its companion in place" {
	local -r line="a $EMIT filter=(offset > 4) $RETURN filter=(ret > 0) dummy size=16K freeze_on=$EMIT filter=(offset == 7)"

	create "a $EMIT alignment-faults size=8K freeze_on=warn"
	persist-ctl apply - <<<"a $EMIT alignment-faults $RETURN size=8K freeze_on=warn"
	emit -c 0 2
	run -0 update "$line" -n
	assert_output $'update a\nupdate a--late1'
	assert_attr a buffer_size 8192
	run -0 update "$line"
	assert_output --partial "updated 'a'"
	assert_attr a definition "a $EMIT filter=(offset > 4) dummy size=16K mode=overwrite freeze_on=$EMIT filter=(offset == 7)"
	assert_attr a--late1 definition "a--late1 $RETURN filter=(ret > 0) size=16K mode=overwrite freeze_on=$EMIT filter=(offset == 7)"
	assert_equal "$(update "$line" -n)" $'keep a\nkeep a--late1'
	assert_equal "$(persist-ctl apply -n - <<<"$line")" $'keep a\nkeep a--late1'
	emit -c 0 -s 3 9
	assert_numbers a '[1,2,5,6,7]'
	run -1 update "${line/16K/8K}"
	assert_output --partial 'cannot shrink it while it is frozen'
}

@test "apply --update names what it cannot change, and then changes nothing" {
	local -r before="a $EMIT size=8K mode=overwrite"

	create "$before"
	emit -c 0 2
	run -1 update "a $EMIT cs size=16K mode=keep cpus=0 cgroup=job"
	assert_output --regexp "mode=keep: 'a' has mode=overwrite; cpus=0: .*; cgroup=/job: .*cannot be changed in a live event; 'a' is left"
	run -1 update "a ${EMIT}x cs size=8K"
	assert_line --partial 'left as it is, since the new definition lacks sources'
	run -1 update "a $EMIT filter=(ofset > 1) size=16K"
	assert_line --partial "'a' is left as it is"
	assert_attr a definition "$before"

	update "a $EMIT ?no_such:event size=16K" --replace
	assert_numbers a '[1,2]'
	run -0 update "a $EMIT mode=keep" --replace
	assert_output --partial "replaced 'a'"
}

@test "apply finds that a probe's arguments or its program have changed, and --update renews it" {
	local -r probe=uprobe:$PWD/program:main

	requires uprobes
	cp /usr/bin/actor-pie program
	update "a $probe(n=\$arg1:s32,v=\$arg2)"
	assert_equal "$(update "a uprobe:program:main(n=\$arg1:s32 v=\$arg2)" -n)" 'keep a'
	fails "'a' has $probe@0x" apply - <<<"a $probe(argc=\$arg1:s32)"
	update "a $probe(argc=\$arg1:s32)"
	./program 1
	cp /usr/bin/emit new
	mv new program
	fails 'the file has changed*--update' apply - <<<"a $probe(argc=\$arg1:s32)"
	update "a $probe(argc=\$arg1:s32)"
	./program -c 0 1
	assert_equal "$(persist-ctl show a --json | jq -sc 'map(.fields.argc)')" '[2,4]'
}

@test "status and apply find a program replaced by its like, until the probe is renewed" {
	local -r probe=uprobe:$PWD/program:emit_one
	local -r config="a $probe size=8K"$'\n'"b $probe size=8K disabled cgroup=/"
	local raw

	requires uprobes
	cp /usr/bin/emit program
	update "$config"
	raw="c uprobe:$PWD/program:$(grep -o '0x[0-9a-f]*' "$P/instances/a/definition") size=8K"
	update "$raw"
	touch program
	assert_equal "$(update "$config" -n)" $'keep a\nkeep b'
	cp program new
	mv new program
	run -0 persist-ctl status a
	assert_line --regexp "^probe: +$probe: the file at that path has been replaced"
	fails 'has been replaced*--update' apply - <<<"$config"
	run -0 update "$raw"
	assert_output --regexp 'has been replaced.*check the offset'
	refute_output --partial updated
	run -0 update "$config"
	assert_output --regexp "updated 'a'.*updated 'b'"
	./program -c 0 2
	run -0 persist-ctl status a
	refute_output --partial replaced
	assert_line --regexp "^ +2 +$probe$"
	assert_equal "$(persist-ctl show a -e uprobe:./program:emit_one | grep -c emit_one)" 2
}
