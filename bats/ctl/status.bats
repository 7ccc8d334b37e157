#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# persist-ctl list and status.
# guest-kernel: any
# shellcheck disable=SC2016,SC2154 # jq has variables too; 'run' sets $stderr.

load ../lib/helpers

# status_is NAME FILTER WANTED
status_is() {
	assert_equal "$(persist-ctl status "$1" --json | jq -c "$2")" "$3"
}

@test "list is empty when there is nothing" {
	run -0 persist-ctl list
	assert_output ''
	assert_equal "$(persist-ctl list --json)" '[]'
}

@test "list gives each event's creator, cost and counts" {
	local before=$EPOCHSECONDS

	echo "e10 $EMIT size=64K" >"$P/create"
	persist-ctl create e9 -e "$EMIT,sched:sched_process_wait" --mode count --disabled
	emit 7

	run -0 persist-ctl list
	assert_line -n 0 --regexp '^NAME +STATE +MEMORY +COUNT +RECORDS +LOST +SPAN +AGE +UID +CREATOR'
	assert_line -n 1 --regexp "^e9 +stopped .* persist-ctl\[[0-9]+\] +detached +$EMIT,\+1$"
	assert_line -n 2 --regexp "^e10 +recording +[0-9]+K +7 +7 +0 .*\[$BASHPID\] +detached +$EMIT$"

	persist-ctl list --json >all
	assert_equal "$(jq -c 'map([.name, .enabled, .count, .refcount, .holders])' all)" \
		'[["e9",false,0,1,[]],["e10",true,7,1,[]]]'
	assert_equal "$(jq -c '.[1] | [.creator.pid, .creator.uid, .memory]' all)" \
		"[$BASHPID,0,$(attr e10 memory)]"
	assert_equal "$(jq -c '.[1] | [.creator.parent, .creator.loginuid, .clock]' all)" \
		"[\"$(attr e10 creator_parent)\",null,\"boottime\"]"
	assert jq -e ".[1].created_wall_time / 1e9 | . >= $before and . <= now" all
}

@test "status agrees with the records, for each source and CPU" {
	local records

	persist-ctl create a -e "$EMIT,syscalls:sys_enter_chroot" --size 4K -C 0-1
	emit -c 0 5
	emit -c 1 1000
	persist-ctl show a --json >shown
	records=$(grep -c '"cpu":1,"pid"' shown)

	status_is a '.sources | map([.count, .per_cpu[].count])' '[[1005,5,1000],[0,0,0]]'
	status_is a '.rings | map([.cpu, .records, .lost])' "[[0,5,0],[1,$records,$((1000 - records))]]"
	status_is a '[.first_time, .last_time]' "$(jq -sc 'map(.time // empty) | [min, max]' shown)"

	run -0 persist-ctl status a
	assert_line --regexp "^lost: +$((1000 - records))$"
	assert_line --regexp "^ +1 +1000 +$records +$((1000 - records)) "
	assert_line --regexp "^ +1005 +$EMIT$"
	assert_line --regexp '^span: +20.* to 20'
}

@test "status tells who had logged in, and whose child the creator was" {
	requires /proc/self/loginuid
	(
		echo 1234 >/proc/self/loginuid
		printf 'launch\033er' >/proc/self/comm
		persist-ctl create a -e cs --mode count
		:
	)
	status_is a '.creator | [.parent, .loginuid]' "[\"$(attr a creator_parent | sed 's/\\033/\\u001b/')\",1234]"
	run -0 persist-ctl status a
	assert_line --regexp '^created: .*, child of [a-z\\1-]+, uid 0, login uid 1234$'
}

@test "status names the holders, whatever they are called" {
	local holder

	persist-ctl create a -e cs --mode count
	(
		printf 'a "b\\\t\033' >/proc/self/comm
		exec </dev/persistent/a
		touch ready
		kill -STOP "$BASHPID"
	) &
	holder=$!
	wait_until 5 test -e ready

	status_is a '[.refcount, .holders]' \
		'[2,[{"kind":"device","pid":'$holder',"comm":"a \"b\\\t\u001b","alive":true}]]'
	run -0 persist-ctl status a
	assert_line --partial 'a "b\\\t\x1b['$holder'] (device)'
}

@test "a user who may not open the device sees the rest" {
	persist-ctl create a -e "$EMIT"
	emit 3
	run -0 setpriv --reuid=nobody persist-ctl status a --json
	assert_equal "$(jq -c '[.name, .detached, .memory > 0, .count, .lost, .sources]' <<<"$output")" \
		'["a",true,true,null,null,null]'
	run -0 --separate-stderr setpriv --reuid=nobody persist-ctl list
	assert_line -n 1 --regexp '^a +recording +[0-9.]+M +\? +\?'
	assert_regex "$stderr" 'need read access'
}

@test "status and start say that an event has ended with its process" {
	local pid

	sleep 100 &
	pid=$!
	persist-ctl create a -e cs --mode count -p "$pid" --disabled
	run -0 persist-ctl start a
	assert_output ''
	kill "$pid"
	wait "$pid" || :
	run -0 persist-ctl status a
	assert_line --regexp '^state: +stopped.*its process has exited'
	refute_output --partial 'persist-ctl start'
	run -0 persist-ctl start a
	assert_output --partial "'a' stays stopped, since process $pid and all its descendants have exited"
}
