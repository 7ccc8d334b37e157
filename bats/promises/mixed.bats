#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The last release's tools and module, each with today's other half; and both tools side by side.
# guest-kernel: any
# guest-programs: released
# shellcheck disable=SC2016 # jq has variables too.

load ../lib/released

setup() {
	common_setup
	[[ -d /released ]] || skip "requires the released commit in git's history"
}

teardown() {
	[[ ! -d /sys/module/persistent_example ]] || rmmod persistent_example
	rm -rf /etc/persist-ctl.d
	common_teardown || return
	# The next setup loads today's.
	[[ ! -e released-module ]] || wait_until 10 rmmod perf_persistent
}

load_released_module() {
	wait_until 10 rmmod perf_persistent
	: >released-module
	insmod /released/perf_persistent.ko
}

# released COMMAND...: run a program or function with the released programs first in PATH.
released() {
	local PATH=/released/usr/bin:$PATH

	"$@"
}

today() {
	"$@"
}

# both ARGUMENT...: run both tools, into 'old' and 'new'.
both() {
	released persist-ctl "$@" >old
	persist-ctl "$@" >new
	[[ -s old ]] || fail "nothing from: $*"
}

# A wall-clock time is worked out afresh by each run, and so may fall in the next second.
# Today's lines end with the names of any call, error or signal, and a flame graph's script may change.
# Today's summary has a table of services.
same_text() {
	both "$@"
	cmp -s old new && return
	sed -Ei 's/[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:.]+/TIME/g; /<script/,/<\/script>/d' old new
	sed -Ei 's/( (syscall|error|signal)=[A-Za-z0-9_]+)+$//' new
	sed -Ei '/^RECORDS +SHARE +SERVICE$/,/^$/d' new
	diff old new || fail "they differ in: $*"
}

# jq is slow to start, so what differs waits for assert_json_kept.
same_json() {
	both "$@"
	cmp -s old new && return
	echo "\"$*\"" | tee -a old.json >>new.json
	cat old >>old.json
	cat new >>new.json
}

# A timeline may gain categories and tracks, and its slices end a fraction of a nanosecond early.
assert_json_kept() {
	[[ -e old.json ]] || return 0
	run -0 jq -rn --slurpfile old old.json --slurpfile new new.json '
		def released_tracks:
			(objects | .traceEvents // empty) as $events |
			.traceEvents = [$events[] | select(.pid == 1 and (.cat | IN(null, "task", "record", "gap")))];
		def changes($new; $at):
			if . == $new then empty
			elif type != ($new | type) then "\($at): \(type) became \($new | type)"
			elif type == "object" then
				keys[] as $key |
				if $new | has($key) then .[$key] | changes($new[$key]; "\($at).\($key)")
				else "\($at).\($key) is gone" end
			elif type == "array" and length == ($new | length) then
				keys[] as $i | .[$i] | changes($new[$i]; "\($at)[\($i)]")
			elif ($at | endswith("wall_time")) and (. - $new | fabs) < 1e9 then empty
			elif ($at | endswith(".dur")) and (. - $new | fabs) < 0.0005 then empty
			elif ($at | endswith(".timestamp")) and length == ($new | length) then empty
			else "\($at): \(.) became \($new)" end;
		if ($old | length) != ($new | length) then "the number of lines has changed"
		else
			foreach ($old | keys[]) as $i (""; ($old[$i] | strings) // .;
				. as $command | $old[$i] | changes($new[$i] | released_tracks // .; "\($command): "))
		end'
	assert_output ''
}

# same_dump NAME file|pipe: perf finds the same samples, and all else that it found.
same_dump() {
	local side script=(perf script --header --ns --show-task-events --show-mmap-events -F +pid)

	if [[ $2 == pipe ]]; then
		both dump "$1" -o -
	else
		released persist-ctl dump "$1" -o old
		persist-ctl dump "$1" -o new
	fi
	for side in old new; do
		if [[ $2 == pipe ]]; then
			"${script[@]}" -i - < <(cat "$side")
		else
			"${script[@]}" -i "$side"
		fi | sed ':join; /new$/ { N; s/\nline/ line/; b join; }' >"$side.script"
		# That was for a name with a line break, which would split a record in two.
		# The vDSO's map has its build id in place of an inode, and so perf takes its names only
		# from its cache. A woken thread is named before it runs, and the kernel's maps end
		# where its code does.
		sed -Ei 's/ [^ ]+ (\(\[vdso\]\))$/ \1/; s/.* (PERF_RECORD_COMM)/\1/
			s/ @ [^]]*(\]: r-xp \[vdso\])$/\1/
			s/(MMAP2 -1\/0: \[0x[0-9a-f]+)\(0x[0-9a-f]+\)/\1/' "$side.script"
		grep -Ev '^#|PERF_RECORD_' "$side.script" >"$side.samples"
	done
	diff old.samples new.samples
	grep -Ev '^# (captured on|reference time|data offset|data size|feat offset|missing features)' \
		old.script >wanted
	assert_includes new.script wanted
}

same_records() {
	same_text show "$1"
	same_json show "$1" --json
	same_text report "$1"
	same_json report "$1" --json
	same_text report "$1" --folded
	same_json report "$1" --trace -
	same_json status "$1" --json
}

same_totals() {
	same_json list --json
	both metrics
	sed -i '/^# HELP/d; s/^\(perf_persistent_creation_timestamp_seconds.*\) .*/\1/' old new
	assert_includes new old
	assert_json_kept
}

stop_all() {
	local enable

	for enable in "$P"/instances/*/enable; do
		echo 0 >"$enable"
	done
}

@test "the released tools make events on today's module" {
	assert_equal "$(released command -v persist-ctl)" /released/usr/bin/persist-ctl
	for tour in create targets perf freeze config; do
		released "tour_$tour"
	done
}

@test "the released tools read events of today's module" {
	requires ras:{mc,aer}_event
	for tour in selection read ras; do
		released "tour_$tour"
	done
}

@test "the released example programs work on today's module" {
	mkfifo go
	(read -r _ <go && exec emit -c 1 -t 9 3) &
	create ring "$EMIT"
	released faults faulting $!
	echo >go
	wait $!
	assert [ "$(attr faulting count)" -gt 5 ]
	assert_equal "$(persist-ctl show faulting --json | wc -l)" "$(attr faulting count)"
	released snapshot /dev/persistent/ring >out
	said $'^1 [^\n]* 9 0 3 0 30 0 [^\n]*\n1 [^\n]* 9 0 2 0 23 0 [^\n]*\n1 [^\n]* 9 0 1 0 16 0 [^\n]*\n$'
}

@test "the released example module works on today's" {
	insmod /released/persistent_example.ko
	assert_attr knob-writes holders 'kernel 0 alive persistent_example'
	echo 1 >/sys/module/persistent_example/parameters/knob
	# On arm64, a write that is interrupted can hit again.
	[[ $HOSTTYPE == aarch64 && $(attr knob-writes count) == 2 ]] || assert_attr knob-writes count 1
	rmmod persistent_example
	assert_gone knob-writes
	kill -WINCH "$BASHPID"
	ctl show signals --json
	said '"sig":28,'
}

@test "each tool resumes from the other's cursors" {
	requires ras:{mc,aer}_event
	create defined "$EMIT"
	create_adopted adopted -e "$EMIT" --filter 'offset > 0'
	create errors ras:mc_event ras:aer_event
	number=1
	for tools in today released today; do
		emit -c 0 -s "$number" 1
		emit -c 1 -s $((number + 1)) 1
		for name in defined adopted; do
			"$tools" ctl follow "$name" --json --once --cursor follow.cursor
			said_numbers "$number $((number + 1))"
		done
		hardware_error mc 0 1 1000 "dimm$number"
		"$tools" ctl ras --json --once --cursor ras.cursor
		said $'^[^\n]*"dimm":"dimm'$number$'"[^\n]*\n$'
		number=$((number + 2))
	done
}

@test "the released tools apply what today's save" {
	requires error_report:error_report_end
	install_config
	persist-ctl apply
	persist-ctl save >saved.conf
	mapfile -t names <"$P/detached"
	persist-ctl release "${names[@]}"
	load_released_module
	released persist-ctl apply saved.conf
	assert_released_definitions
}

@test "today's apply keeps what the released tools made of a set, at the size that it had then" {
	echo 'a @sched @io' >a.conf
	released persist-ctl apply a.conf
	run -0 persist-ctl apply --update --replace --dry-run a.conf
	assert_line 'keep a'
	persist-ctl apply a.conf
	assert_attr a buffer_size 524288
}

@test "both tools say the same of tracepoints, losses and odd names" {
	create traced "$EMIT" "$RETURN" sched:sched_switch sched:sched_process_exec cpus=1 size=8K
	create wrapped "$EMIT" size=4K
	create kept "$EMIT" size=4K mode=keep
	create counted "$EMIT" cs mode=count
	create frozen "$EMIT" "freeze_on=$RETURN"
	emit -c 0 200
	for comm in 'a b' $'new\nline\t' 'quo"te\;#' $'\xff\xc3\xa9\e[m' '<&> 12' ''; do
		emit -c 1 -n "$comm" -d 1000 2
	done
	stop_all
	same_records traced
	same_records wrapped
	same_text report traced --flamegraph -
	same_text show kept
	same_json show kept --json -C 0 --comm emit
	same_json follow frozen --json --once -T
	same_json status frozen --json
	same_json status counted --json
	same_totals
	same_dump traced pipe
	same_dump wrapped file
	assert_equal "$(grep -c "$EMIT" new.samples)" $((212 - $(attr wrapped lost)))
}

@test "both tools say the same of a profile with call chains" {
	create profile cpu-clock freq=49 callchain cpus=1
	emit -c 1 -b 400
	stop_all
	same_records profile
	same_text report profile --flamegraph -
	assert grep -q emit_burn new
	same_totals
	same_dump profile file
	assert grep -q emit_burn new.samples
}

@test "both tools say the same of adopted events" {
	create_adopted filtered -e "$EMIT" --filter 'offset != 2' --size 4K
	emit -c 0 -n wraps 200
	emit -c 1 -n 'fits in' 3
	stop_all
	same_records filtered
	same_totals
	same_dump filtered file
	assert_equal "$(grep -c 'fits in' new.samples)" 2
}

@test "both tools say the same of hardware errors" {
	requires mce:mce_record ras:{mc,aer,memory_failure,arm}_event
	make_errors
	same_text ras --once
	same_json ras --once --json
	same_text ras --summary
	same_json ras --summary --json
	assert_json_kept
}

@test "today's tools make events on the released module" {
	load_released_module
	for tour in create targets perf freeze config; do
		"tour_$tour"
	done
}

@test "on the released module today's tools adopt what they did, and say to reload it for the rest" {
	local -r reload='the loaded module is older than these tools'
	local words

	load_released_module
	persist-ctl create a -e "$EMIT" --filter 'offset > 1' -C 0
	persist-ctl create b -e software/config=3/ -C 0
	persist-ctl create c -e "$EMIT"
	assert_equal "$(attr a origin) $(attr b origin) $(attr c origin)" 'process process kernel'
	for words in 'create d -e cs -p 1 --freeze-on warn' "create d -e kprobe:$EMIT_FUNCTION" \
		'create d -e uprobe:/usr/bin/emit:emit_one -G job' 'change c --size 8K' \
		'create d -e cs --snapshot-on warn' 'create d --freeze-on slow-io:1s' \
		'create d -e cs -p 1 --after 1' 'create d -e cs --snapshots 3' 'freeze c' 'snapshot c'; do
		# shellcheck disable=SC2086 # Several words.
		run -1 persist-ctl $words
		assert_output --partial "$reload"
	done
	run -1 persist-ctl apply --update - <<-EOF
		c $EMIT size=8K
		d $EMIT filter=(offset > 1)
		e cs cgroup=job
		f ?software/config=3/
		g cs snapshot_on=warn
		h slow-runq:1s
	EOF
	assert_equal "$(grep -c "$reload" <<<"$output")" 6
	assert_equal "$(xargs <"$P/detached")" 'a b c'
	run -0 persist-ctl apply --update --dry-run - <<<"c $EMIT"
	assert_output 'keep c'
}

@test "today's tools read events of the released module" {
	requires ras:{mc,aer}_event
	load_released_module
	for tour in selection read ras; do
		"tour_$tour"
	done
}
