#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# persist-ctl's command line: help, wrong usage, and the shells that it runs in.
# guest-kernel: any
# shellcheck disable=SC2154 # 'run --separate-stderr' sets $stderr.

load ../lib/helpers

# misused TEXT ARGUMENT...: status 2, nothing on stdout, and TEXT on stderr.
misused() {
	local status=0 said

	persist-ctl "${@:2}" >out 2>err || status=$?
	said=$(<err)
	[[ $status == 2 && ! -s out && $said == *"$1"* ]] || fail "${*:2}: status $status: $said"
}

@test "every command has help on stdout" {
	local command

	run -0 --separate-stderr persist-ctl --help
	for command in create change adopt record detach release list status start stop clear show dump wait mark \
		freeze snapshot archive reserve recover; do
		assert_output --partial "  $command "
		assert_regex "$(persist-ctl "$command" --help)" "^usage: persist-ctl $command"
	done
	assert_equal "$(persist-ctl help show)" "$(persist-ctl show -h)"
	assert_equal "$(persist-ctl help show)" "$(persist-ctl show a --json -Th)"
}

@test "--version tells of the tool and of the module" {
	local version

	version=$(</sys/module/perf_persistent/version)
	assert_regex "$version" '^[0-9]+\.[0-9]+\.[0-9]+$'
	run -0 persist-ctl --version
	assert_output "persist-ctl $version"$'\n'"module $version"
	rmmod perf_persistent
	run -0 persist-ctl --version
	assert_line --index 1 'module not loaded'
}

@test "a reader takes its options in any order and form, and never abbreviated" {
	persist-ctl create a -e "$EMIT"
	emit -n -h -c 1 2
	emit -n other -c 1 3
	assert_equal "$(persist-ctl show --comm -h a | wc -l)" 2
	assert_equal "$(persist-ctl show -TC1 --comm=other --json -- a | jq -s 'map(.wall_time | numbers) | length')" 3
	misused "unknown option '--js'" show a --js
	misused "unknown option '--c'" show a --c 1
	misused "unknown option '-x'" show -Tx a
	misused '--last needs a value' show a --last
	misused '-o needs a value' dump a -o
	misused '--cursor needs a file name' follow a --cursor=
	misused 'status takes one name, but got: a b' status a b a
	misused "'a?b' is not a name" status $'a\033b'
}

@test "no reader has a message for a closed pipe" {
	local command

	persist-ctl create a -e "$EMIT" -g
	emit 2
	mkfifo fifo
	for command in 'show a' 'follow a' 'dump a -o -' 'report a' 'report a --folded' 'report a --trace -' \
		'report a --flamegraph -' list 'status a' metrics; do
		run bash -c "exec 5<>fifo 6>fifo 5<&-; persist-ctl $command >&6"
		assert_equal "$command: $status $output" "$command: 1 "
	done
}

@test "wrong usage gets status 2 and its cause" {
	misused 'usage: persist-ctl COMMAND'
	misused "unknown command 'craete'; did you mean create?" craete
	misused "unknown option '--jsno'; did you mean --json?" list --jsno
	misused '--json takes no value' list --json=1
	misused 'name is missing' show
	misused 'takes one name' stop a b
	misused 'source is missing' create a
	misused '-e needs a value' create a -e
	misused 'exclude each other' create a -e cs -F 10 -c 10
	misused 'output is missing' dump a
	misused 'process id is missing' adopt a
	misused "'12x' is not a process id" adopt a 12x
	misused "put '--' before perf's arguments" record a -e cs
	misused "perf's arguments are missing" record a
	misused "'0' is not a process id" create a -e cs -p 0
	misused 'only one -p or -G' create a -e cs -p 1 -G job
	misused 'needs a cgroup' create a -e cs -G ''
	misused 'needs an expression' create a -e cs --filter ' '
}

@test "no argument can add a word to a definition or to detached" {
	persist-ctl create victim -e cs
	misused 'not a name' create 'a cs' -e cs
	misused 'not a name' detach '!victim'
	misused 'not a name' release 'a,victim'
	misused 'not a name' show ../victim
	misused "'a?b' is not a name" create $'a\nb' -e cs
	misused 'not a source' create a -e 'cs mode=count'
	misused 'not a source' create a -e cs,size=4M
	misused 'not a source' create a -e cs,disabled
	misused 'not a source' create a -e $'cs\nb'
	misused 'not a source' create a -e cs,cgroup=job/test/
	misused 'on one line' create a -e "$EMIT" --filter $'fd > 1\npid=1'
	misused 'not a source' create a -e 'kprobe:f(a) cs'
	run -1 persist-ctl create a -e cs --filter 'cpu == 0) faults filter=(cpu == 0'
	assert_output --partial 'a bracket with no mate'
	misused 'list of CPUs' create a -e cs -C 0,faults
	misused 'needs a size' create a -e cs --size 4K,faults
	misused 'overwrite, keep or count' create a -e cs --mode 'keep count'
	misused 'whole number' create a -e cs -c '1 faults'
	assert_equal "$(<"$P/detached")" victim
}

@test "it runs in dash, ash and bash" {
	local shell script

	script=$(command -v persist-ctl)
	for shell in dash sh bash; do
		$shell "$script" create "in-$shell" -ge "${EMIT%64}*" --size=8k -C1
		emit -c 1 2
		assert_equal "$($shell "$script" show "in-$shell" | grep -c callchain:)" 2
		run -1 $shell "$script" create a -e cpu-clokc
		assert_output --partial 'did you mean cpu-clock?'
		$shell "$script" create open -C1 -e "software/config=7,config1=0/,emulation-faults" \
			-e "$EMIT" --filter 'offset > 1 && comm ~ "e*"' --mode count
		emit -c 1 3
		assert_equal "$(attr open count)" 2
		$shell "$script" release "in-$shell" open
	done
	assert_equal "$(<"$P/detached")" ''
}
