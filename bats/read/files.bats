#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# -i: dumps in the place of events.
# guest-kernel: any
# shellcheck disable=SC2016 # jq has variables too.

load ../lib/files

@test "a profile reads from its dump as it does live, also once its programs have gone" {
	cp /usr/bin/emit burner
	persist-ctl create p -e @profile -F 499
	./burner -b 300
	stop p
	persist-ctl dump p -o p.data
	persist-ctl dump p -z -o - >packed.data
	same p p.data show
	same p packed.data show --json
	same p p.data report
	same p packed.data report --folded --by-service
	same p p.data show --tail 3 -C 0,1
	persist-ctl report p --folded >wanted
	grep -q '^burner;.*;main;emit_burn ' wanted

	rm burner
	persist-ctl release p
	persist-ctl report -i - --folded <packed.data | cmp - wanted
	persist-ctl dump -i packed.data -o again.data
	persist-ctl report -i again.data --folded | cmp - wanted
	assert_equal "$(perf script -i packed.data -G | wc -l)" "$(persist-ctl show -i p.data | wc -l)"
	assert_equal "$(perf script -i again.data -G -F comm,tid,time)" "$(perf script -i p.data -G -F comm,tid,time)"
}

@test "formats, symbols in fields, gaps, pauses, marks and the trigger travel" {
	local keys='del(.saved, .history, .byte_rate, .minute_size) | walk(if type == "object" then with_entries(select(.key | test("wall_time") | not)) end)'

	persist-ctl create a -e "@sched,$EMIT,timer:hrtimer_start" -g --size 64K \
		--freeze-on "$RETURN" --filter 'ret == -9 && comm == "last"'
	emit -c 1 2000
	stop a
	persist-ctl start a
	persist-ctl mark a 'deploy "42"'
	sleep 0.1
	emit -c 0 -n last 1
	wait_until 30 attr_is a frozen 1
	persist-ctl dump a -o a.data
	same a a.data show
	for part in 'records lost --' '-- stopped for' 'function=hrtimer_wakeup' 'deploy "42"'; do
		grep -qF -- "$part" saved || fail "no $part"
	done
	same a a.data show --json -e timer:hrtimer_start --where 'function.function == hrtimer_wakeup'
	same a a.data report --latency --json
	same a a.data report --off-cpu --folded
	same a a.data report --trace -
	assert_equal "$(persist-ctl status -i a.data --json | jq -S "$keys")" \
		"$(persist-ctl status a --json | jq -S "$keys")"
	run -0 persist-ctl status -i a.data
	assert_line --regexp "^saved: .* Linux $(uname -r | tr + .) "
	assert_line --regexp "^froze: .* by $RETURN on CPU 0"
}

@test "the time of day is that of the recorded machine" {
	local before after time

	create a "$EMIT"
	before=$EPOCHREALTIME
	emit 1
	after=$EPOCHREALTIME
	persist-ctl dump a -o a.data
	date -s "@$((EPOCHSECONDS + 86400))" >/dev/null
	time=$(persist-ctl show -i a.data -T --json | jq '.wall_time / 1000 | floor')
	told 1 -i a.data --since -25h --until -23h
	date -s "@$((EPOCHSECONDS - 86400 + 1))" >/dev/null
	assert [ "$time" -ge "${before/./}" -a "$time" -le "${after/./}" ]
}

@test "several events, a snapshot and an adopted event travel, in one file or in many" {
	create a "$EMIT" "filter=(fd == 1000)"
	create b "$RETURN"
	create_adopted c -e "$EMIT" --filter 'fd == 1000' -g
	emit -c 0 -d 20000 3
	persist-ctl snapshot a
	stop a b c
	mkdir all
	for name in a b a--snap1 c; do
		persist-ctl dump "$name" -o "all/$name.data"
	done
	persist-ctl dump a b -o both.data
	same 'a b' both.data show
	same 'a b' both.data report --json
	same c all/c.data show --json
	same a--snap1 all/a--snap1.data show
	persist-ctl show -i all/a.data -i all/b.data | cmp - <(persist-ctl show a b)
	assert_equal "$(persist-ctl status -i all --json | jq -r '"\(.name)=\(.records)"' | sort | xargs)" \
		'a--snap1=3 a=3 b=3 c=3'
	run -0 persist-ctl status -i all/a--snap1.data
	assert_line --regexp "^definition: a $EMIT filter"
}

@test "dumps of one event that overlap give each record once" {
	create a "$EMIT" cpus=0 size=16k
	emit -c 0 100
	persist-ctl dump a -o 1.data
	emit -c 0 -s 101 180
	persist-ctl dump a -o 2.data 2>err
	err_has 'records lost'
	told 1-280 -i 2.data -i 1.data
	persist-ctl dump a --tail 200 -o part.data 2>/dev/null
	told 1-280 -i 1.data -i part.data
	rm part.data
	assert_equal "$(persist-ctl status -i . --json | jq -c '[.records + .lost]')" '[280]'
}

@test "a dump of a selection is not taken for all that happened" {
	persist-ctl create a -e @sched
	sleep 0.2
	persist-ctl dump a -o whole.data
	persist-ctl dump a --pid $$,0 -o part.data
	assert_equal "$(persist-ctl report -i whole.data --latency --json | jq '.runq.count > 0')" true
	assert_equal "$(persist-ctl report -i part.data --latency --json | jq .runq)" null
	assert_equal "$(persist-ctl status -i part.data --json | jq .saved.partial)" true
}

@test "files from perf record give what perf script does" {
	local form

	perf record -q --no-bpf-event -a -g --all-cgroups -k mono -e "$EMIT" -e "$RETURN" -o plain.data emit -d 20000 5
	perf record -q --no-bpf-event -m 2M -z -g -e "$EMIT" -o packed.data emit 3000
	perf record -q --no-bpf-event -g -e "$EMIT" -o - emit 7 >pipe.data
	for form in plain packed pipe; do
		perf script -i $form.data -G --ns -F comm,tid,time | awk '{ sub(/\./, "", $3); print $1, $2, $3 + 0 }' >wanted
		persist-ctl show -i $form.data --json | jq -r '"\(.comm) \(.tid) \(.time)"' |
			awk '{ print $1, $2, $3 + 0 }' | cmp - wanted
	done
	told 1-5 -i plain.data --cgroup /
	told 1-3000 -i packed.data
	told 1-7 -i pipe.data
	run -0 persist-ctl report -i plain.data --folded -e "$EMIT"
	assert_line --regexp '^emit;.*;main;emit_all;emit_one 5$'

	run -0 persist-ctl show -i plain.data -T --tail 1
	assert_output --regexp " $(date +%Y-%m)"
	refute_output --partial '<='
	run -0 persist-ctl show -i pipe.data -T --tail 1
	assert_output --regexp '<=.*has no time of day|has no time of day.*<='
	fails 'has no time of day; select with --last' show -i pipe.data --since -1h
}

@test "perf's file gets no name from another program at the same path" {
	cp /usr/bin/emit app
	perf record -q --no-bpf-event -g -e "$EMIT" -o p.data ./app 2
	persist-ctl report -i p.data --folded | grep -q ';emit_one'
	cat /usr/bin/tally >app
	persist-ctl report -i p.data --folded >out 2>err
	assert_regex "$(<out)" '^app;(\[unknown\];)?\[app\](;[^;]*_\[k\])* 2$'
	err_has "no symbols for $PWD/app"
}

@test "perf sched record's file tells of latency, with this kernel's names" {
	perf sched record -q --no-bpf-event -g -o s.data stall 200
	persist-ctl report -i s.data --folded -e sched:sched_switch | grep -qF ';__schedule_[k]'
	persist-ctl report -i s.data --latency --json >out
	assert_equal "$(jq '.runq.worst | any(.comm == "victim" and .duration > 150e6)' out)" true
}

@test "what is whole in a file that is cut short or damaged is read, and the rest is told" {
	local size form

	create a "$EMIT" cpus=0 size=1M
	emit -c 0 5000
	persist-ctl dump a -o plain.data
	persist-ctl dump a -z -o packed.data
	persist-ctl dump a -o - >pipe.data
	# perf may write a record twice if it has to read its ring in several passes.
	perf record -q --no-bpf-event -m 2M -e "$EMIT" -o - emit 5000 >perf.data
	for form in plain packed pipe perf; do
		size=$(stat -c %s $form.data)
		head -c $((size * 3 / 4)) $form.data >cut.data
		run -1 story -i cut.data
		assert_output --regexp '^1-[234][0-9]{3} lost=null$'
		err_has 'cut.data is cut short'
	done

	size=$(stat -c %s plain.data)
	head -c $((size - 10)) plain.data >cut.data
	run -1 story -i cut.data
	assert_output 1-5000
	printf 'bad!' | dd of=plain.data bs=1 seek=$((size / 2)) conv=notrunc 2>/dev/null
	run -1 story -i plain.data
	assert_output --regexp '^1-2[0-9]{3} lost=null 2[0-9]{3}-5000$'
	err_has 'plain.data is damaged near byte'
	run -1 persist-ctl dump -i plain.data -o mended.data
	run -0 story -i mended.data
	assert_output --regexp '^1-2[0-9]{3} lost=null 2[0-9]{3}-5000$'
}

@test "what is no recording is refused with the cause" {
	create a "$EMIT"
	emit 2
	mkdir empty mixed
	persist-ctl dump a -o mixed/a.data
	: >none.data
	gzip <mixed/a.data >a.data.gz
	head -c 50 mixed/a.data >short.data
	fails 'none.data is not a recording: it is empty' show -i none.data
	fails 'compressed with gzip; unpack it first' report -i a.data.gz
	fails 'does not start as perf.data does' status -i /etc/passwd
	fails 'ends before its first record' show -i short.data
	fails 'missing cannot be read: No such file' dump -i missing -o out.data
	fails 'it is no regular file' show -i /dev/zero
	fails 'empty holds no recording' show -i empty
	assert [ ! -e out.data ]

	cp none.data mixed
	run -1 story -i mixed
	assert_output 1-2
	run -2 persist-ctl show mixed/a.data
	assert_output --partial 'put -i before it'
	run -2 persist-ctl show a -i mixed
	run -2 persist-ctl follow -i mixed
}

@test "the dumps of the last release open whole" {
	# They hold no symbols, and today's emit is another build.
	local form kept='del(.names, (.callchain[]? | .symbol, .offset))'

	jq -c "$kept" /bats/fixtures/released/dump.json >wanted
	for form in file pipe; do
		persist-ctl show --json -i "/bats/fixtures/released/$form.data" >saved
		jq -c "$kept" saved | diff wanted -
		refute grep -q '"symbol":"' saved
	done
}
