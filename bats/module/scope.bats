#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# cgroup= and pid=, and periods that count only the hits that are wanted.

load ../lib/ctl

SERVICE=/sys/fs/cgroup/job/test/svc

teardown() {
	common_teardown && { [[ ! -d $SERVICE ]] || find "$SERVICE"* -depth -type d -exec rmdir {} +; }
}

# in_cgroup FOLDER COMMAND...
in_cgroup() (
	echo 0 >"$1/cgroup.procs"
	exec "${@:2}"
)

# waiting COMMAND: start a shell that runs it once 'go' is called. Sets pid.
waiting() {
	mkfifo gate
	sh -c "read -r _ <gate; $1" &
	pid=$!
}

go() {
	echo >gate
	wait "$pid"
}

slab_kib() {
	awk '$1 == "SUnreclaim:" { print $2 }' /proc/meminfo
}

@test "a cgroup is followed by its path, before it exists and across a restart" {
	create g "$EMIT" cgroup=job//test/svc/
	assert_attr g cgroup /job/test/svc
	assert_attr g definition "g $EMIT size=512K mode=overwrite cgroup=/job/test/svc"
	mkdir "$SERVICE" "${SERVICE}2" "${SERVICE}2/svc"
	in_cgroup "$SERVICE" emit -c 0 10
	rmdir "$SERVICE"
	emit -s 100 5
	in_cgroup "${SERVICE}2" emit -s 100 5
	in_cgroup "${SERVICE}2/svc" emit -s 100 5
	mkdir -p "$SERVICE/below"
	in_cgroup "$SERVICE" emit -c 1 -s 11 5
	set_cpu 1 0
	set_cpu 1 1
	create sync "$EMIT" mode=count
	wait_until 10 records_on sync 1
	wait_until 10 attr_is g lost_cpus ''
	in_cgroup "$SERVICE/below" emit -c 0 -s 16 5
	assert_numbers g '[range(1; 21)]'
	assert_equal "$(cat "$P"/instances/g/{count,lost,origin} | xargs)" '20 0 kernel'
}

@test "a path may be quoted, may be the root, and is read in the writer's namespace" {
	mkdir -p "$SERVICE/a b,c"
	create q "$EMIT" 'cgroup="/job/test/svc/a b,c"'
	assert_attr q definition "q $EMIT size=512K mode=overwrite cgroup=\"/job/test/svc/a b,c\""
	create all "$EMIT" cgroup=/
	in_cgroup "$SERVICE" unshare -C sh -c "echo inner $EMIT cgroup=/ >$P/create"
	assert_attr inner cgroup /job/test/svc
	in_cgroup "$SERVICE/a b,c" emit 3
	emit -s 4 2
	assert_equal "$(cat "$P"/instances/{q,all,inner}/written | xargs)" '3 5 3'
}

@test "a bad scope is refused" {
	local word cause

	while read -r word cause; do
		refused "$P/create" "x cs $word" 'Invalid argument' "$cause" "$word"
	done <<-'EOF'
		cgroup= must be a path
		cgroup="" must be a path
		cgroup=a"b"c must be a path
		cgroup="a never closed
		cgroup=/a/../b cannot have
		cgroup=. cannot have
		pid=0 pid must be
		pid=-1 pid must be
		pid=4194305 pid must be
	EOF
	refused "$P/create" 'x cs pid=1 cgroup=/' 'Invalid argument' 'exclude each other' cgroup=/
	refused "$P/create" 'x cs pid=4194304' 'No such process' 'no process 4194304' pid=4194304
	refused "$P/create" 'x mem:0x1000 mode=count pid=1' 'not supported' 'takes no hardware' mem:0x1000
	assert_no_events
}

@test "a process is followed with its heirs, to the end, and its pid's next owner is not" {
	waiting "emit 5; (emit -s 6 5); emit -s 11 5"
	create p "$EMIT" "pid=$pid"
	assert_attr p pid "$pid"
	emit -s 100 5
	assert_attr p enable 1
	go
	assert_attr p enable 0
	refused "$P/instances/p/mark" late 'resource busy' 'stopped for good'

	# A kernel without checkpoint and restore cannot be told which pid is next.
	if echo $((pid - 1)) 2>/dev/null >/proc/sys/kernel/ns_last_pid; then
		emit -s 100 5 &
		wait $!
	fi
	assert_numbers p '[range(1; 16)]'
	assert_attr p count 15
}

@test "children cost no memory, however many sources there are" {
	local before memory sources

	mapfile -t sources < <(compgen -G "$T/events/syscalls/sys_enter_[a-f]*")
	sources=("${sources[@]##*/}")
	# shellcheck disable=SC2016 # For the inner shell.
	waiting 'for _ in $(seq 40); do sleep 600 & done'
	create p "${sources[@]/#/syscalls:}" "pid=$pid"
	memory=$(attr p memory) before=$(slab_kib)
	go
	# Inherited counters would take 1 KiB for each child, source and CPU.
	assert [ $(($(slab_kib) - before)) -lt $((40 * ${#sources[@]})) ]
	assert_attr p memory "$memory"
	assert_attr p enable 1
	assert [ "$(attr p count)" -ge 40 ]
}

@test "a process gets its own wakeup, though another task reports it" {
	waiting :
	wait_until 10 grep -q fifo_open\\\|wait_for_partner "/proc/$pid/wchan"
	create p sched:sched_waking "filter=(pid == $pid)" "pid=$pid"
	create q "2:$(<"$T/events/sched/sched_waking/id")" "filter=(pid == $pid)" "pid=$pid"
	go
	assert_attr q written "$(attr p written)"
	run persist-ctl show p --json
	assert_line -n 0 --partial "\"tid\":$BASHPID,"
}

@test "a scope keeps the names and symbols of a process that has gone, and spares the trigger" {
	mkdir "$SERVICE"
	waiting 'emit -b 300'
	create g cpu-clock freq=199 callchain cgroup=job/test/svc "freeze_on=$EMIT"
	create p cpu-clock freq=199 callchain "pid=$pid"
	echo "$pid" >"$SERVICE/cgroup.procs"
	emit -n stranger -b 200
	go
	emit 1
	assert_attr g frozen 1
	for name in g p; do
		run -0 persist-ctl report "$name" --folded
		assert_line --regexp 'emit;.*emit_burn'
		refute_output --partial stranger
	done
}

@test "a clock counts the time of the tasks that are wanted, and no other" {
	local name count start most

	mkdir "$SERVICE"
	waiting 'exec emit -n wanted -b 400'
	wait_until 10 grep -q fifo_open\\\|wait_for_partner "/proc/$pid/wchan"
	echo "$pid" >"$SERVICE/cgroup.procs"
	create g cpu-clock mode=count cgroup=job/test/svc
	create p task-clock "pid=$pid"
	create f cpu-clock mode=count 'filter=(comm == "wanted")'
	emit -b 1500
	start=${EPOCHREALTIME/./}
	go
	# The task ran only within go, however long a slow guest took to start and end it.
	most=$(((${EPOCHREALTIME/./} - start) / 1000 + 100))
	for name in g p f; do
		count=$(($(attr "$name" count) / 1000000))
		((count >= 300 && count < most)) || fail "$name counted $count ms, of at most $most"
	done
}

@test "a period is of the hits that pass" {
	create f "$EMIT" 'filter=(offset & 1)' period=10 cpus=0
	create n "$EMIT" 'filter=(offset & 1)' mode=count
	emit -c 0 100
	assert_numbers f '[19, 39, 59, 79, 99]'
	assert_equal "$(jq -sc 'map(.period) | unique' records)" '[10]'
	assert_equal "$(cat "$P"/instances/{f,n}/count | xargs)" '50 50'
}

@test "a period is of hits, whatever each counts for" {
	local all

	waiting 'for _ in 1 2 3 4 5 6 7 8 9 10; do emit -c 0 -d 100 20; done'
	wait_until 10 grep -q fifo_open\\\|wait_for_partner "/proc/$pid/wchan"
	create every sched:sched_stat_runtime cpus=0 "pid=$pid"
	create tenth sched:sched_stat_runtime cpus=0 "pid=$pid" period=10
	create plain sched:sched_stat_runtime cpus=0 period=10 disabled
	create whole sched:sched_stat_runtime cpus=0
	echo 1 >"$P/instances/plain/enable"
	go
	echo 0 >"$P/instances/plain/enable"
	all=$(attr every written)
	assert [ "$all" -ge 100 ]
	assert_attr tenth written $((all / 10))
	assert_attr tenth count "$(attr every count)"
	assert [ "$(attr plain written)" -ge $((all / 10)) ]
	assert [ "$(attr plain written)" -le $(($(attr whole written) / 10)) ]
}

@test "a frequency is of the hits that pass, and the periods add up to them" {
	create f "$EMIT" 'filter=(offset & 1)' freq=50 cpus=0
	emit -c 0 200000
	assert_attr f count 100000
	persist-ctl show f --json >records
	# What has come since the last record is in none.
	run -0 jq -s '(map(.period // 1) | add) == (last.fields.offset + 1) / 2 and
		length < 40 + 200 * (last.time - first.time) / 1e9' records
	assert_output true
}

@test "a source that is also a trigger keeps two filters" {
	create f "$EMIT" 'filter=(offset < 4)' "freeze_on=$EMIT" 'filter=(offset == 7)'
	assert_attr f definition \
		"f $EMIT filter=(offset < 4) size=512K mode=overwrite freeze_on=$EMIT filter=(offset == 7)"
	create lead 'filter=(offset > 5)' "$EMIT" "freeze_on=$RETURN" 'filter=(ret == 12345)'
	emit -c 0 10
	emit -c 0 3
	assert_numbers f '[1, 2, 3, 7]'
	assert_numbers lead '[range(6; 11)]'
	assert_equal "$(cat "$P"/instances/{f,lead}/frozen | xargs)" '1 0'
}
