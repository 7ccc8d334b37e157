#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# persist-ctl adopt and record, with stock perf.

load ../lib/ctl

# start_perf COMMAND ARGUMENT...: set $perf once it is recording.
start_perf() {
	local control ack

	mkfifo control ack
	exec {control}<>control {ack}<>ack
	perf "$1" --control fifo:control,ack -o perf.out "${@:2}" 2>perf.err 3>&- &
	perf=$!
	echo ping >&"$control"
	read -r -t 100 -u "$ack" _ || fail "perf did not start: $(<perf.err)"
	exec {control}>&- {ack}>&-
}

end_perf() {
	kill "-$1" "$perf"
	wait "$perf" || :
}

no_perf() {
	! pgrep -x perf >/dev/null
}

@test "adopt keeps perf record's history, and goes on after it is killed" {
	start_perf record --overwrite -a -e "$EMIT" --filter 'offset != 3' \
		--event=syscalls:sys_enter_{reboot,sethostname,setdomainname,syslog,chroot,pivot_root,sync,syncfs}
	emit -c 0 -s 1 10
	# Too few descriptors for them all, unless adopt raises the limit.
	run -0 with_fd_limit 18 persist-ctl adopt a "$perf"
	assert_output ''
	fails 'in a persistent event already; release that first' adopt b "$perf"
	emit -c 1 -s 11 10
	end_perf KILL
	emit -c 0 -s 21 10
	assert_numbers a '[range(1; 31)] - [3]'
	assert_equal "$(attr a origin) $(attr a mode) $(attr a refcount)" 'process overwrite 1'
}

@test "a clean exit of perf shows as stopped, and start revives the events" {
	start_perf record --overwrite -B -N --synth=no -a -e "$EMIT"
	persist-ctl adopt a "$perf"
	emit -s 1 5
	end_perf INT
	assert_attr a enable 0
	assert_regex "$(persist-ctl status a)" stopped
	emit -s 100 5
	persist-ctl start a
	emit -s 6 5
	assert_numbers a '[range(1; 11)]'
}

@test "adopt takes over perf stat, with its counts so far" {
	start_perf stat -a -e "$EMIT"
	emit -c 0 7
	persist-ctl adopt a "$perf"
	end_perf KILL
	emit -c 1 30
	assert_attr a mode count
	assert_equal "$(persist-ctl status a --json | jq .count)" 37
}

@test "a refused perf record goes on, and loses nothing" {
	start_perf record -B -N --synth=no -a -e "$EMIT"
	emit 5
	fails "$EMIT: its ring is written forward*use perf record --overwrite" adopt a "$perf"
	assert_no_events
	emit 6
	end_perf INT
	assert_equal "$(perf script -i perf.out -F event | grep -c "$EMIT")" 11
}

# shellcheck disable=SC2016 # The shell that opener starts expands it.
@test "adopt takes any program's rings, and tells those that keep their oldest records" {
	local source

	source=config=$(<"$T/events/${EMIT/://}/id"),cpu=0
	opener -n -b 'persist-ctl adopt a $PPID' unused "$source,pages=1,writable"
	assert_attr a mode keep
	emit -c 0 500
	assert_numbers a '[range(1; 1 + ([length, 20] | max))]'

	run opener -n -b 'persist-ctl adopt b $PPID' unused "$source"
	assert_output --partial 'it takes samples, but has no ring'
	assert_gone b
}

@test "adopt says why a process will not do" {
	fails 'there is no process 4194305' adopt a 4194305
	fails "process $$ has no perf events open; give the pid of perf itself" adopt a $$
	run -1 as_nobody persist-ctl adopt a $$
	assert_output --partial 'run it as root'
	assert_no_events
}

@test "record leaves an event, and no process or file" {
	mkdir empty
	cd empty
	HOME=$PWD run -0 persist-ctl record a -- -e "$EMIT" --filter 'offset > 4' -g -m 16 -o file
	assert_output ''
	assert_equal "$(ls -A)" ''
	no_perf
	emit -c 0 -s 1 10
	emit -c 1 -s 11 10
	assert_numbers a '[range(5; 21)]'
	assert_equal "$(attr a buffer_size) $(attr a refcount)" '65536 1'
}

@test "record shows perf's errors, and runs no workload" {
	fails "no_such_event*cannot record 'a': perf record failed" record a -- -e no_such_event
	fails 'give no command to run' record a -- -e cs touch ran
	assert [ ! -e ran ]
	create a cs
	fails 'exists*choose another name' record a -- -e cs
	no_perf
	PATH=/nowhere run -1 /usr/bin/dash /usr/bin/persist-ctl record b -- -e cs
	assert_output --partial "cannot find perf in PATH"
	assert_equal "$(<"$P/detached")" a
}

@test "an interrupted record leaves nothing" {
	local signal ctl

	# perf waits in opening its configuration, so it cannot get ready first.
	mkfifo config
	for signal in INT TERM; do
		# With job control, a job has a group of its own and does not ignore SIGINT.
		set -m
		PERF_CONFIG=$PWD/config persist-ctl record a -- -e cs 3>&- &
		ctl=$!
		set +m
		wait_until 60 pgrep -x perf
		if [[ $signal == INT ]]; then kill -INT -- "-$ctl"; else kill "$ctl"; fi
		if wait "$ctl"; then fail "it succeeded after SIG$signal"; fi
		wait_until 30 no_perf
		assert_no_events
	done
}
