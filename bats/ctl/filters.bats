#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Filters, cgroups, pids and probes in create, the config, save, list and status.
# guest-kernel: any
# shellcheck disable=SC2016,SC2154 # Probes have variables too; 'run' sets $stderr.

load ../lib/ctl

teardown() {
	rm -rf /etc/persist-ctl.d
	common_teardown
}

@test "a --filter after --freeze-on is the trigger's, and the event is a definition" {
	persist-ctl create a --filter 'comm == "emit"' -e "$EMIT" --filter 'offset < 3' -G job/test \
		--freeze-on "$EMIT" --filter 'offset == 6'
	assert_attr a definition "a $EMIT filter=(comm == \"emit\") filter=(offset < 3) size=512K mode=overwrite cgroup=/job/test freeze_on=$EMIT filter=(offset == 6)"
	emit -c 0 9
	assert_attr a frozen 1
	assert_numbers a '[1,2,6]'
}

@test "a filter's fault gets a caret, however long the filter" {
	local long

	run -1 persist-ctl create a -e "$EMIT" --filter 'fd > 1' --filter 'fd > 2 && ofset > 1'
	assert_line -n 0 --regexp "^persist-ctl: cannot create 'a': $EMIT: no such field.* offset"
	assert_line -n 1 'persist-ctl:   fd > 2 && ofset > 1'
	assert_line -n 2 'persist-ctl:             ^'
	printf -v long 'fd != %d && ' {1..40}
	run -1 persist-ctl apply - <<-EOF
		a $EMIT filter=(${long}len ~ 1)
		b $EMIT filter=(comm == "a) cs
	EOF
	assert_line -n 1 --regexp '^[^:]*: \(standard input\):1:   \.\.\..{56}len ~ 1$'
	assert_line -n 2 --regexp '^[^:]*: \(standard input\):1: {66}\^$'
	assert_line -n 3 --partial 'a quote is not closed'
	assert_line -n 5 --regexp ':2: {19}\^$'
	assert_no_events
}

@test "in a config and a set, '#' and globs mean nothing inside brackets, slashes and quotes" {
	mkdir -p /etc/persist-ctl.d/sets
	echo "no_such:* filter=(cpu > 77) ${EMIT%64}* filter=(comm ~ \"#*\")#it's (" >/etc/persist-ctl.d/sets/mine.set
	cat >c.conf <<-EOF
		a $EMIT filter=(comm == "#, [a])" || offset == 2) # it's "open (
		b filter=(offset > 1) @mine filter=(offset < 3)
		c ?no/such,x=1/ software/config=3,config1=0/ cgroup="/not yet/#*" mode=count
	EOF
	persist-ctl apply c.conf
	emit -c 0 -n '#, [a])' 3
	emit -c 0 3
	assert_numbers a '[1,2,3,2]'
	assert_numbers b '[2]'
	assert_attr c definition 'c software/config=3,config1=0/ mode=count cgroup="/not yet/#*"'
	echo 'filter=(cpu == 0) cs' >/etc/persist-ctl.d/sets/mine.set
	fails 'mine.set:1: *a filter follows its source' create d -e @mine
}

@test "apply recreates what save prints, and save leaves a process out" {
	local before

	requires kprobes uprobes
	cp /usr/bin/emit 'my emit'
	persist-ctl create a --filter 'cpu < 2' -e "$EMIT" --filter 'offset > 1' -e 1:3 -G job/test
	persist-ctl create b -e 'uprobe:"my emit":emit_one' --freeze-on "kprobe:$EMIT_FUNCTION(n=$EMIT_FETCH:u64)" \
		--filter 'n == 3'
	before=$(cat "$P"/instances/*/definition)
	persist-ctl create c -e cs -p $$
	run -0 --separate-stderr persist-ctl save
	assert_line -n 0 "a filter=(cpu < 2) $EMIT filter=(offset > 1) 1:3 size=512K mode=overwrite cgroup=/job/test"
	assert_line -n 1 --partial "b uprobe:\"$PWD/my emit\":emit_one size="
	assert_line -n 2 --partial '# c is not saved: it records one process'
	assert_regex "$stderr" "'c' is not saved"
	echo "$output" >saved.conf
	assert_equal "$(persist-ctl apply -n saved.conf)" $'keep a\nkeep b'
	persist-ctl release a b c
	persist-ctl apply saved.conf
	assert_equal "$(cat "$P"/instances/*/definition)" "$before"
	'./my emit' -c 0 5
	assert_equal "$(persist-ctl show b --json | jq -sc 'map(.source[:6])')" '["uprobe","uprobe","uprobe","kprobe"]'
}

@test "apply compares filters, cgroups and PMU terms by meaning, and gives a companion its own" {
	create "a filter=(cpu < 2) $EMIT filter=(offset > 1) cs cgroup=job/test"
	run -1 persist-ctl apply - <<<"a $EMIT filter=(cpu < 2) cs filter=(cpu < 2) cgroup=job/test"
	assert_output --regexp "$EMIT: the line has filter=\(cpu < 2\), and 'a' has .*offset > 1.*--update would keep them"
	run -1 persist-ctl apply - <<<"a filter=(cpu < 2) $EMIT filter=(offset > 1) cs cgroup=job"
	assert_output --regexp "cgroup=/job: 'a' has cgroup=/job/test; .*discard its records$"
	persist-ctl apply - <<<"a software/config=3/ filter=(cpu < 2) $EMIT filter=(offset > 1) filter=(cpu < 2) cgroup=\"//job/test/\" $RETURN filter=(ret < 0)"
	assert_attr a--late1 definition "a--late1 $RETURN filter=(ret < 0) size=512K mode=overwrite cgroup=/job/test"
	assert_equal "$(persist-ctl save)" \
		"a $EMIT filter=(cpu < 2) filter=(offset > 1) cs filter=(cpu < 2) $RETURN filter=(ret < 0) size=512K mode=overwrite cgroup=/job/test"
}

@test "a uprobe's function is found in each kind of file, and by its version" {
	local -r library=/usr/bin/versioned.so
	local names=(/usr/bin/{emit:emit_one,actor-pie:act_pie,actor-stripped:act_hidden} "$library":{twice,twice@@NEW,twice@OLD,new_twice,old_twice,retired})
	local name offsets=()

	requires uprobes
	names=("${names[@]/#/uprobe:}")
	persist-ctl create a -e "$(IFS=, && echo "${names[*]}")" -e 'uretprobe:/usr/bin/emit:emit_one' --size 8K
	for name in "${names[@]}"; do
		[[ $(<"$P/instances/a/definition") =~ " $name@"(0x[0-9a-f]+) ]] || fail "no $name in $(attr a definition)"
		offsets+=("${BASH_REMATCH[1]}")
	done
	assert_equal "${offsets[*]:3:3}" "${offsets[6]} ${offsets[6]} ${offsets[7]}"
	assert [ "${offsets[6]}" != "${offsets[7]}" ]
	emit 2
	actor-pie 1
	actor-stripped 1
	run -0 persist-ctl status a
	assert_line --regexp '^ +2 +uprobe:/usr/bin/emit:emit_one$'
	assert_line --regexp '^ +2 +uretprobe:/usr/bin/emit:emit_one$'
	assert_line --regexp '^ +1 +uprobe:/usr/bin/actor-pie:act_pie$'
	assert_line --regexp '^ +1 +uprobe:/usr/bin/actor-stripped:act_hidden$'
}

@test "a uprobe that cannot be placed is refused with the cause, or skipped if it is optional" {
	local -r library=uprobe:/usr/bin/versioned.so

	requires uprobes
	fails 'ambiguous: 2 functions have it*offsets 0x* 0x' create a -e "$library:helper"
	fails 'is an IFUNC' create a -e "$library:chosen"
	fails 'no such function, only data' create a -e "$library:counter"
	fails 'no such function, but takes it from a library' create a -e "$library:getpid"
	fails 'twice@NONE: the file has no such function' create a -e "$library:twice@NONE"
	fails 'not an ELF' create a -e uprobe:/usr/bin/persist-ctl:main
	fails 'not a regular file' create a -e uprobe:/dev/null:main
	fails 'cannot open /no/such' create a -e cs --freeze-on uprobe:/no/such:main
	fails 'a bracket is not closed' create a -e "$library:twice(a=\$arg1"
	fails 'adopted event, which cannot have a probe' create a -e "mem:8,$library:twice" -p $$
	assert_no_events
	run -0 persist-ctl apply - <<<"a cs ?uprobe:/no/such:f(a=\$arg1, b=\$arg2) ?$library:nothing ?kprobe:no_such(a=\$arg1)"
	assert_equal "$(grep -c skipping <<<"$output")" 3
	assert_attr a definition 'a cs size=512K mode=overwrite'
}

@test "list and status show filters, the cgroup and the pid to any user, as text" {
	create "a $EMIT filter=(comm == \""$'\e'"\") $RETURN cgroup=\"x y\" freeze_on=$EMIT filter=(fd == 1) filter=(len == 1)"
	create "b filter=(cpu == 0) cs faults pid=$$"
	create c cs
	run -0 as_nobody persist-ctl list
	assert_line -n 0 --regexp ' SOURCES +FREEZE +SCOPE +FILTER$'
	assert_line -n 1 --regexp ' cgroup=/x y +comm == "\\x1b",\+1$'
	assert_line -n 2 --regexp " - +pid=$$ +cpu == 0$"
	assert_line -n 3 --regexp ' cs +- +- +-$'
	run -0 persist-ctl status a
	assert_line --regexp "^filter: +comm == \"\\\\x1b\", for $EMIT$"
	assert_line --regexp "^ +\(fd == 1\) && \(len == 1\), to freeze on $EMIT$"
	assert_line --regexp '^cgroup: +/x y; it does not exist at present$'
	run -0 persist-ctl status b
	assert_line --regexp '^filter: +cpu == 0, for every source$'
	assert_line --regexp "^pid: +$$, "
	run -0 jq -c '.[] | [.cgroup, .pid, (.filters[] | [.source, .trigger, .filter])]' <(persist-ctl list --json)
	assert_output - <<-EOF
		["/x y",null,["$EMIT",false,"comm == \"\u001b\""],["$EMIT",true,"(fd == 1) && (len == 1)"]]
		[null,$$,["cs",false,"cpu == 0"],["faults",false,"cpu == 0"]]
		[null,null]
	EOF
}

@test "apply and status say that a cgroup does not exist, while that is so" {
	run -0 persist-ctl apply - <<<'a cs mode=count cgroup=awaited'
	assert_output --partial "the cgroup /awaited does not exist at present; 'a' waits for it"
	mkdir /sys/fs/cgroup/awaited
	run persist-ctl status a
	rmdir /sys/fs/cgroup/awaited
	assert_line --regexp '^cgroup: +/awaited$'
}

@test "a kprobe's bad argument gets the cause that tracefs gives" {
	requires kprobes
	fails 'argument 2: tracefs refuses it: Invalid register name' create a -e "kprobe:$EMIT_FUNCTION(%sp,%no)"
	persist-ctl create a -e 'kprobe:do_sys_openat2(path=+0($arg2):string)' --size 8K
	: <err
	persist-ctl show a >shown
	assert grep -q 'path="err"' shown
}
