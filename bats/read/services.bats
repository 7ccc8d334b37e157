#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# --cgroup on every reader, and reports by service.
# guest-kernel: any
# shellcheck disable=SC2016,SC2154 # jq has variables too; 'run' sets $stderr, and slow_disk $disk.

load ../lib/ctl

CGROUPS=/sys/fs/cgroup
WEB=system.slice/web.service

# inside CGROUP COMMAND...: the cgroup is there only while the command runs.
inside() {
	local status=0

	mkdir -p "$CGROUPS/$1"
	(echo 0 >"$CGROUPS/$1/cgroup.procs" && exec "${@:2}") || status=$?
	(cd "$CGROUPS" && wait_until 10 rmdir -p "$1")
	return "$status"
}

# tags ARGUMENT...: those of emit's records that show prints, joined.
tags() {
	persist-ctl show a "$@" | sed -En 's/.*fd[:=] ?(0x0*)?([0-9]).*/\2/p' | tr -d '\n'
}

# is FILE FILTER WANTED
is() {
	assert_equal "$(jq -c "$2" "$1")" "$3"
}

@test "--cgroup takes a cgroup that has gone and those below it, in any spelling, on every reader" {
	local path

	persist-ctl create a -e "$EMIT"
	inside "$WEB" emit -t 1 2
	inside "$WEB/pool" emit -t 2 1
	inside "${WEB}2" emit -t 3 1
	inside 'system.slice/a\x2db.service' emit -t 4 1

	for path in "$WEB" "/$WEB/" "$CGROUPS/$WEB" "system.slice//./x/../web.service"; do
		assert_equal "$path: $(tags --cgroup "$path")" "$path: 112"
	done
	assert_equal "$(tags --cgroup "$CGROUPS") $(tags --cgroup /) $(tags --cgroup "$WEB" --tail 1)" '11234 11234 2'
	assert_equal "$(tags --cgroup "$WEB/pool" --cgroup 'system.slice/a\x2db.service')" 24
	assert_equal "$(tags --cgroup 'system.slice/a\\x2db.service')" 4

	persist-ctl follow a --once --json --cgroup "$WEB" | jq -s . >out
	is out 'map(.cgroup)' "[\"/$WEB\",\"/$WEB\",\"/$WEB/pool\"]"
	persist-ctl dump a --cgroup "$WEB" -o a.data
	assert_equal "$(perf script -i a.data -F event | wc -l)" 3
	run -0 persist-ctl report a --cgroup "$WEB"
	assert_line -n 0 --partial 'a: 3 records'

	run -0 --separate-stderr persist-ctl show a --cgroup web.service
	assert_output ''
	assert_regex "$stderr" "did you mean '/$WEB'"
	for path in '' a/../..; do
		run -2 persist-ctl show a --cgroup "$path"
		assert_output --partial "bad --cgroup '$path'"
	done
}

@test "records that do not tell their cgroup are counted, and belong to no service" {
	local id

	read -r id <"$T/events/${EMIT/://}/id"
	# PERF_SAMPLE_PERIOD alone.
	opener bare "config=$id,cpu=1,sample=0x100,pages=8"
	emit -c 1 5
	run -0 --separate-stderr persist-ctl show bare --cgroup /
	assert_output ''
	assert_regex "$stderr" '--cgroup left out 5 records whose cgroup is not known'
	persist-ctl report bare --json >out
	is out .services '[{"records":5,"service":null}]'
	run -0 persist-ctl report bare
	refute_output --partial SERVICE
	run -0 --separate-stderr persist-ctl report bare --by-service --folded
	assert_output '[unknown];[unknown] 5'
	assert_regex "$stderr" 'no service is known'
}

@test "a report splits the records by unit, container or path" {
	persist-ctl create a -e "$EMIT"
	inside "$WEB" emit 10
	inside "$WEB/pool" emit -n worker 20
	inside "system.slice/docker-3f2a.scope/$WEB" emit 8
	inside user.slice/user-0.slice/user@0.service/app.slice/sync.service emit 7
	inside "docker/3f2a/$WEB" emit 6
	inside $'<a>;\e\xff' emit 5
	(echo 0 >"$CGROUPS/cgroup.procs" && exec emit 4)

	persist-ctl report a --json >out
	is out '.services | map([.service, .records])' "$(
		jq -c . <<-EOF
			[["web.service", 30], ["docker-3f2a.scope", 8], ["user@0.service/sync.service", 7],
			["/docker/3f2a/$WEB", 6], ["/<a>;\u001b\ufffd", 5], ["/", 4]]
		EOF
	)"
	run -0 persist-ctl report a --top 5
	assert_line --regexp '^ +30 +50.0%  web.service$'
	assert_line --regexp '^ +5 +8.3%  /<a>;\\x1b\\xff$'
	assert_line '(1 more; see --top)'

	run -0 --separate-stderr persist-ctl report a --by-service --folded
	assert_equal "${#lines[@]}" 7
	assert_line 'web.service;emit 10'
	assert_line 'web.service;worker 20'
	assert_line '/<a>\x3b\x1b\xff;emit 5'
	persist-ctl report a --by-service --flamegraph a.svg
	grep -qF '<title>web.service (30 samples, 50.00%)' a.svg
	grep -qF '<title>/&#60;a&#62;;\x1b\xff (5 samples' a.svg

	run -2 persist-ctl report a --by-service
	assert_output --partial '--by-service needs'
}

@test "--cgroup chooses whose waits count, though other cgroups' records tell of them" {
	slow_disk 100
	persist-ctl create a -e @sched,@io -g --size 4M
	inside "$WEB" sh -c "emit -n ours -d 100000 2; dd if=$disk of=/dev/null bs=4k count=2 iflag=direct"
	emit -n theirs -d 100000 2
	dd if="$disk" of=/dev/null bs=4k count=3 iflag=direct
	persist-ctl stop a

	persist-ctl report a --off-cpu --folded --comm ours >by-name
	persist-ctl report a --off-cpu --folded --cgroup "$WEB" >out
	grep -q '^ours;.*do_nanosleep.*;.sleeping. [0-9]\{6,\}$' out
	assert_equal "$(grep -E '^(ours|theirs);' out)" "$(<by-name)"
	persist-ctl report a --off-cpu --folded --by-service --comm ours >out
	assert_equal "$(<out)" "$(sed 's/^/web.service;/' by-name)"

	persist-ctl report a --latency --json --top 1000 --cgroup "$WEB" >out
	is out '[.io.count, (.runq.worst | map(select(.comm == "theirs")) | length)]' '[2,0]'
	is out '.runq.worst | map(select(.comm == "ours")) | length' \
		"$(persist-ctl report a --latency --json --comm ours | jq .runq.count)"

	persist-ctl report a --trace a.json --cgroup "$WEB"
	is a.json '[.traceEvents[] | select(.name == "Sleeping" and .dur > 90000) | .args.comm |
		select(IN("ours", "theirs"))]' '["ours","ours"]'
}

@test "a new thread's first wait for a CPU is its service's, though it has made no record yet" {
	mkdir -p "$CGROUPS/$WEB"
	(
		echo 0 >"$CGROUPS/$WEB/cgroup.procs"
		echo -n parent >"/proc/$BASHPID/comm"
		persist-ctl create a -e @sched --size 4M
		for _ in 1 2 3; do (:); done
		echo 0 >"$P/instances/a/enable"
	)
	(cd "$CGROUPS" && wait_until 10 rmdir -p "$WEB")

	persist-ctl report a --off-cpu --folded --by-service --comm parent >out
	assert_equal "$(cut -d';' -f1 out | uniq)" web.service
	assert_equal "$(persist-ctl report a --latency --json --comm parent --cgroup "$WEB" | jq .runq.count)" \
		"$(persist-ctl report a --latency --json --comm parent | jq .runq.count)"
}

@test "services are compared between two dumps, and --cgroup is for both" {
	persist-ctl create a -e "$EMIT"
	inside "$WEB" emit 1
	inside system.slice/db.service emit 3
	persist-ctl dump a -o old.data
	inside "$WEB" emit 4
	persist-ctl dump a -o new.data

	persist-ctl report -i new.data --diff old.data --json >out
	is out '.sources[0].services | map([.service, (.old, .new | . * 10 | round)])' '[["db.service",750,375],["web.service",250,625]]'
	run -0 --separate-stderr persist-ctl report -i new.data --diff old.data --folded --by-service
	assert_output $'db.service;emit 6 3\nweb.service;emit 2 5'
	persist-ctl report -i new.data --diff old.data --json --cgroup "$WEB" >out
	is out '[.old.records, .new.records]' '[1,5]'
}
