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

has_lost() {
	[[ $(<"$P/instances/$1/lost") != 0 ]]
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
	assert_line -n 0 --regexp '^NAME +STATE +MEMORY +HITS +RECORDS +LOST +SPAN +AGE +UID +CREATOR'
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

@test "list and status add up only hits, and give other counts their unit" {
	local type

	modprobe test_pmu
	read -r type <"${P%/*}/test_pmu/type"
	echo "clock cpu-clock mode=count" >"$P/create"
	echo "hits $EMIT $RETURN mode=count" >"$P/create"
	echo "mixed $EMIT $type:1 cpu-clock mode=count" >"$P/create"
	emit -c 1 7
	run -0 persist-ctl list
	assert_line -n 0 --regexp ' HITS .* COUNTED$'
	assert_line -n 1 --regexp '^clock +counting +[^ ]+ +- .* [0-9.]+m?s of cpu-clock$'
	assert_line -n 2 --regexp '^hits +counting +[^ ]+ +14 .* -$'
	assert_line -n 3 --regexp "^mixed +counting +[^ ]+ +7 .* [0-9]+ of $type:1,\+1$"
	run -0 persist-ctl status mixed
	assert_line --regexp "^count: +7 hits, and [0-9]+ of $type:1,\+1$"
	assert_line --regexp "^CPU +HITS +$type:1 +cpu-clock$"
	assert_line --regexp '^ +1 +7 +[0-9]+ +[0-9.]+m?s$'
	status_is mixed '[.sources[].unit, .history, .minute_size]' '["hits",null,"nanoseconds",null,null]'
}

@test "status tells who had logged in, and the command that they ran" {
	local -r filter=$'comm == "a\'\e\\\\"'
	local command nobody

	nobody=$(id -u nobody)
	requires /proc/self/loginuid
	(
		echo "$nobody" >/proc/self/loginuid
		printf 'launch\033er' >/proc/self/comm
		persist-ctl create a -e cs --filter 'cpu == 0' --filter "$filter" --mode count
		:
	)
	status_is a '.creator | [.parent, .user, .login_user]' '["launch\u001ber","root","nobody"]'
	run -0 persist-ctl status a
	assert_line --regexp '^created: .* by nobody, as root, in persist-ctl\[[0-9]+\], child of launch\\x1ber$'
	assert_line --partial "persist-ctl create a -e cs --filter 'cpu == 0' --filter \$'comm"
	refute_output --partial $'\e'
	command=$(persist-ctl status a --json | jq -r .creator.command)
	eval "set -- $command"
	assert_equal "$# $9" "11 $filter"
	assert_equal "$(setpriv --reuid=nobody persist-ctl status a --json | jq .creator.command)" null

	(
		echo 1234 >/proc/self/loginuid
		persist-ctl apply --update - <<<'b cs mode=count'
	)
	run -0 persist-ctl status b
	assert_line --regexp '^created: .* by uid 1234, as root, '
	assert_line --regexp '^command: +persist-ctl apply --update -$'

	# shellcheck disable=SC2046 # Many words.
	persist-ctl create c --mode count $(printf -- '-e cs %.0s' {1..60})
	status_is c '.creator.command | test("^persist-ctl create c .*[^.][.]{3}$")' true
}

# A clock gives a known rate, and a record of it takes 32 bytes.
@test "status gives the history that a ring holds, and the size for a minute, without stopped time" {
	local name truth

	echo 'all cpu-clock freq=100 cpus=1 size=64K' >"$P/create"
	echo 'full cpu-clock freq=100 cpus=1 size=4K mode=keep' >"$P/create"
	echo 'grown cpu-clock freq=100 cpus=1 size=4K' >"$P/create"
	echo 'wrapped cpu-clock freq=100 cpus=1 size=8K' >"$P/create"
	emit -c 1 -b 1000000 &
	wait_until 60 has_lost wrapped
	echo size=64K >"$P/instances/grown/change"
	for name in all full grown wrapped; do
		echo 0 >"$P/instances/$name/enable"
	done
	sleep 2
	# One at a time, or a slow guest would overwrite all that came before the stop.
	for name in all full grown wrapped; do
		echo 1 >"$P/instances/$name/enable"
		sleep 0.2
		echo 0 >"$P/instances/$name/enable"
	done
	kill $!

	# A slow guest misses ticks, so the truth is that of the samples and the clock's own count.
	for name in all full grown wrapped; do
		truth=$(($(attr "$name" written) * 1000000000 / ($(attr "$name" count) / 32)))
		persist-ctl status "$name" --json >"$name.json"
		assert jq -e --argjson truth "$truth" '(.byte_rate / $truth | . > 0.6 and . < 1.7) and
			(.minute_size / .byte_rate / 60 | . > 0.99 and . < 2)' "$name.json"
	done
	assert jq -e '.history / .count | . > 0.9 and . < 1.1' all.json
	assert jq -e '.history == null' full.json
	assert jq -e '.last_time - .first_time > 2e9' wrapped.json
	assert jq -e '.history < .last_time - .first_time - 1.5e9' wrapped.json
	run -0 persist-ctl status wrapped
	assert_line --regexp '^history: +[0-9.]+m?s of recording is whole on every CPU$'
	assert_line --regexp '^rate: .* a second on the busiest CPU; a minute needs --size [0-9]+K$'

	echo 1 >"$P/instances/wrapped/clear"
	status_is wrapped '[.history, .byte_rate, .minute_size]' '[null,null,null]'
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
