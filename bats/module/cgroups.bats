#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The cgroup of each record, and the paths of those that have been removed.
# shellcheck disable=SC2016 # awk and the inner shells have variables too.

load ../lib/ctl

TEST=/sys/fs/cgroup/job/test

teardown() {
	common_teardown || return
	find "$TEST" -mindepth 1 -depth -type d -exec rmdir {} +
	# The next setup loads it with its defaults.
	[[ ! -e reloaded ]] || wait_until 10 rmmod perf_persistent
}

# in_cgroup FOLDER COMMAND...
in_cgroup() (
	echo 0 >"$1/cgroup.procs"
	exec "${@:2}"
)

# assert_whose NAME LINE...
assert_whose() {
	run -0 whose "$1"
	assert_output "$(printf '%s\n' "${@:2}")"
}

has_lost() {
	! attr_is "$1" lost 0
}

# whose_is NAME LINE...: for wait_until, as the kernel knows a removed cgroup for a while.
whose_is() {
	[[ $(whose "$1") == "$(printf '%s\n' "${@:2}")" ]]
}

@test "a record has its task's cgroup, after the task's exit and the cgroup's removal" {
	create a "$EMIT"
	create chain "$EMIT" callchain
	mkdir -p "$TEST/a b/c"
	in_cgroup "$TEST/a b/c" emit -c 0 -n one 3
	in_cgroup /sys/fs/cgroup emit -c 0 -n two 2
	rmdir "$TEST/a b/c"
	mkdir "$TEST/a b/c"
	in_cgroup "$TEST/a b/c" emit -c 0 -n three 1
	in_cgroup "$TEST/a b" emit -c 0 -n four 1
	rmdir "$TEST/a b/c" "$TEST/a b"
	for name in a chain; do
		assert_whose "$name" 'one 3 /job/test/a b/c' 'two 2 /' 'three 1 /job/test/a b/c' 'four 1 /job/test/a b'
	done
	assert_numbers a '[1, 2, 3, 1, 2, 1, 1]'
}

@test "a task that moves is in the new cgroup from its next record on, and a mark is in its writer's" {
	create m syscalls:sys_enter_umask cpus=0
	mkdir "$TEST"/{x,y,z}
	# The kernel may give the memory of the set that a task has left to the next that it joins.
	taskset 1 sh -c 'cd "$1"; for to in x y z x; do
		echo 0 >$to/cgroup.procs; [ $to = y ] || { umask 0; umask 0; }; sleep 0.1
	done; echo 0 >y/cgroup.procs; echo note >"$2"' sh "$TEST" "$P/instances/m/mark"
	run -0 whose m
	assert_output --regexp '^(sh [0-9]+ /job/test/[xz].){3}sh 1 /job/test/y$'
	assert_equal "$(grep -o '.$' <<<"$output" | xargs)" 'x z x y'
}

@test "a ring that wraps, shrinks or is copied keeps the cgroup of its oldest records" {
	create w "$EMIT" size=64k cpus=0
	mkdir "$TEST/svc"
	in_cgroup "$TEST/svc" emit -c 0 5000
	rmdir "$TEST/svc"
	persist-ctl snapshot w
	echo size=4k >"$P/instances/w/change"
	for name in w w--snap1; do
		tally_cpu "$name" 0
		# shellcheck disable=SC2154 # tally_cpu sets it.
		assert_whose "$name" "emit $shown /job/test/svc"
	done
}

@test "the idle tasks and kernel threads are in the root cgroup" {
	create s sched:sched_switch
	sleep 0.2
	echo 0 >"$P/instances/s/enable"
	whose s >found
	run -0 awk '/^(swapper|kworker|rcu_|ksoftirqd)/ { print $NF }' found
	assert_equal "$(sort -u <<<"$output")" /
	grep -q '^swapper/. [0-9]* /$' found
}

@test "tasks of two cgroups that take turns keep theirs, while the ring wraps and is resized" {
	create t cs size=16k cpus=0
	mkdir "$TEST"/{ping,pong}
	for name in ping pong; do
		in_cgroup "$TEST/$name" emit -c 0 -n "$name" -d 50 0 &
	done
	wait_until 30 has_lost t
	for size in 4k 64k 8k 32k 4k 16k; do
		whose t
		echo "size=$size" >"$P/instances/t/change"
		whose t
		whose "$(persist-ctl snapshot t)"
	done >found
	run -0 awk '/^p[io]ng / { seen[$1 " " $3] } END { for (pair in seen) print pair | "sort" }' found
	assert_output $'ping /job/test/ping\npong /job/test/pong'
}

@test "an adopted event has cgroups only with PERF_SAMPLE_CGROUP" {
	# The task, the time and the raw record; then the cgroup, and a page size that follows it.
	opener with "$(emit_spec),cpu=0,pages=8,sample=$((0x406 | 1 << 21 | 1 << 23))"
	opener without "$(emit_spec),cpu=0,pages=8,sample=$((0x406))"
	mkdir "$TEST/svc"
	emit -c 0 2
	in_cgroup "$TEST/svc" emit -c 0 -s 11 3
	rmdir "$TEST/svc"
	assert_equal "$(persist-ctl show with --cgroup /job/test/svc | grep -c fadvise)" 3
	run persist-ctl show without --cgroup /job/test/svc
	refute_output --partial 'offset: '
}

@test "a reader in a cgroup namespace gets the paths of the initial one" {
	create n "$EMIT" cpus=0
	mkdir "$TEST"/{in,out}
	in_cgroup "$TEST/in" emit -c 0 1
	in_cgroup "$TEST/out" emit -c 0 2
	run -0 in_cgroup "$TEST/in" unshare -C whose n
	assert_output $'emit 1 /job/test/in\nemit 2 /job/test/out'
}

@test "a path that the log has lost, or never had whole, is unknown and never another's" {
	wait_until 10 rmmod perf_persistent
	: >reloaded
	modprobe perf_persistent removed_cgroups=16
	create l "$EMIT" cpus=0
	printf -v long %0250d 0
	mkdir -p "$TEST"/{old,new} "$TEST/$long/$long/$long/$long/$long"
	in_cgroup "$TEST/old" emit -c 0 1
	in_cgroup "$TEST/new" emit -c 0 2
	in_cgroup "$TEST/$long/$long/$long/$long/$long" emit -c 0 3
	assert_whose l 'emit 1 /job/test/old' 'emit 2 /job/test/new' "emit 3 /job/test/$long/$long/$long/$long/$long"

	# Out of entries.
	mkdir "$TEST"/{1..15}
	rmdir "$TEST"/{old,new} "$TEST"/{1..15} "$TEST/$long/$long/$long/$long/$long"
	wait_until 30 whose_is l 'emit 1 ENOENT' 'emit 2 /job/test/new' 'emit 3 ENOENT'

	# Out of text.
	echo 1 >"$P/instances/l/clear"
	mkdir "$TEST/again"
	in_cgroup "$TEST/again" emit -c 0 1
	in_cgroup "$TEST/$long" emit -c 0 2
	rmdir "$TEST"/{again,"$long/$long/$long/$long","$long/$long/$long","$long/$long","$long"}
	wait_until 30 whose_is l 'emit 1 ENOENT' "emit 2 /job/test/$long"
}

@test "a path of more than PATH_MAX is unknown, and is not cut" {
	create p "$EMIT" cpus=0
	printf -v long %0250d 0
	# By short steps, as no system call takes the whole.
	(
		cd "$TEST"
		for _ in {1..17}; do
			mkdir "$long"
			cd -P "$long" 2>/dev/null
		done
		unset PWD OLDPWD
		in_cgroup . emit -c 0 1
		whose p
		for _ in {1..17}; do
			cd -P .. 2>/dev/null
			rmdir "$long"
		done
	) | cut -c 1-60 >found
	assert_equal "$(<found)" 'emit 1 ENOENT'
}
