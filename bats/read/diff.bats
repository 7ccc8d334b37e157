#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# report --diff.
# guest-kernel: any
# shellcheck disable=SC2016,SC2154 # jq has variables too; 'run' sets $stderr.

load ../lib/ctl

# is FILE FILTER WANTED
is() {
	assert_equal "$(jq -c "$2" "$1")" "$3"
}

# variant NAME: ./NAME is emit, with emit_NAME in place of emit_one. NAME has three letters.
variant() {
	LC_ALL=C sed "s/emit_one/emit_$1/g" "$(command -v emit)" >"$1"
	chmod +x "$1"
}

# hits NAME COUNT: it sleeps between them, so that its maps are read before it exits.
hits() {
	"./$1" -c 1 -d 500 "$2"
}

# old.data has 20 hits, and the event 'new' every fourth of 200. The shares go from 60% to 10% for
# 'dec', stay at 30% for 'sam', and go from 10% to 0 for 'out', and from 0 to 60% for 'add'.
record_both() {
	local name

	for name in dec sam out add; do
		variant "$name"
	done
	persist-ctl create old -e "$EMIT" -g
	hits dec 12
	hits sam 6
	hits out 2
	persist-ctl dump old -o old.data
	persist-ctl create new -e "$EMIT" -g -c 4
	hits dec 20
	hits sam 60
	hits add 120
}

@test "shares are compared, whatever the length and the rate, and the largest change comes first" {
	record_both
	persist-ctl report new --diff old.data --json >json
	is json '[.old.name, .old.records, .new.name, .new.records, .shares_of, (.sources[] | .name, .old, .new)]' \
		'["old",20,"new",50,"events","'"$EMIT"'",{"records":20,"events":20},{"records":50,"events":200}]'
	is json '.sources[0].comms | map([.comm, .old, .new, .change] | .[1:] |= map(round))' \
		'[["add",0,60,60],["dec",60,10,-50],["out",10,0,-10],["sam",30,30,0]]'
	is json '.sources[0].total | map(select(.function | test("^emit_|^main$")) | [.function, (.old, .new | round)])' \
		'[["emit_add",0,60],["emit_dec",60,10],["emit_out",10,0],["emit_all",100,100],["emit_sam",30,30],["main",100,100]]'
	is json '.sources[0] | [.self, .services | (map(.old), map(.new)) | add | round]' '[100,100,100,100]'

	run -0 --separate-stderr persist-ctl report new --diff old.data --top 2
	assert_line -n 0 --regexp '^old: old: 20 records in [0-9.]+ s, from 2.* to 2.*; 0 records lost$'
	assert_line -n 1 --regexp '^new: new: 50 records in [0-9.]+ s, from 2.* to 2.*; 0 records lost$'
	assert_line -n 2 --partial "Shares are of each side's events"
	assert_line --regexp '^ 0.00% +60.00% +\+60.00  add$'
	assert_line --regexp '^60.00% +10.00% +-50.00  emit_dec$'
	assert_line '(2 more; see --top)'
	refute_line --regexp '  (emit_)?out$'

	run -0 --separate-stderr persist-ctl report new --diff old.data --folded
	assert_equal "$(sed -E 's/;.*emit_all;(emit_...)[^ ]*/;\1/' <<<"$output")" \
		$'add;emit_add 0 30\ndec;emit_dec 30 5\nout;emit_out 5 0\nsam;emit_sam 15 15'
	assert_regex "$stderr" 'scaled to equal totals.*old: old: 20 records.*new: new: 50 records'

	# The graph is 1180 pixels wide. Style 0 is the darkest blue, 4 grey, and 8 the darkest red.
	persist-ctl report new --diff old.data --flamegraph a.svg
	assert_equal "$(sed -En 's/.*<title>(emit_(add|dec|out|sam) .*)<.title><rect class="(s.)".* width="([0-9.]+)".*/\1 \3 \4/p' a.svg)" \
		"$(printf '%s\n' 'emit_add (0.00% → 60.00%) s8 354.0' 'emit_dec (60.00% → 10.00%) s1 413.0' \
			'emit_out (10.00% → 0.00%) s0 59.0' 'emit_sam (30.00% → 30.00%) s4 354.0')"
	assert_equal "$(grep -cE '>(old: old: 20 records in|new: new: 50 records in|Shares of|gone<|new<)' a.svg)" 5
}

@test "a selection is for both sides, but each has times of its own" {
	local split

	record_both
	persist-ctl report new --diff old.data --json --comm dec --comm sam >json
	is json '.sources[0].comms | map([.comm, (.old, .new | round)]) | sort' '[["dec",67,25],["sam",33,75]]'
	persist-ctl report new --diff old.data --json --where 'offset <= 4' -C 1 -e "$EMIT" >json
	is json '[.old.records, .new.records]' '[10,3]'
	persist-ctl report new --diff old.data --json --tail 1 >json
	is json '[.old.records, .new.records]' '[20,1]'

	# The event 'old' has gone on, and so has both parts.
	mkdir folder
	persist-ctl dump old -o folder/all.data
	split=$(persist-ctl show -i old.data --json --tail 1 | jq .time)
	persist-ctl report -i folder --since "$((split + 1))ns" --diff folder --diff-until "${split}ns" --json >json
	is json '[.old.records, .new.records, (.sources[0].comms[] | .change | round)]' '[20,200,60,-50,-10,0]'
	persist-ctl report new --diff folder --diff-since "$((split + 1))ns" --json >json
	is json '[.old.records, (.sources[0].comms[] | .change | round)]' '[200,0,0,0]'

	fails "the old side, 'old', has no records" report new --diff old.data --comm add
	fails "the new side, 'new', has no records" report new --diff old.data --comm out
	run -2 persist-ctl report new --diff old.data --diff-since 2 --diff-until 1
	assert_output --partial '--diff-since is later than --diff-until'
}

@test "each source is compared with its own kind, and never with another" {
	persist-ctl create old -e "$EMIT,$RETURN"
	emit -n first 3
	persist-ctl dump old -o old.data
	persist-ctl create new -e "$EMIT,sched:sched_process_exit" -g
	emit -n $'<\e' 5
	run -0 --separate-stderr persist-ctl report new --diff old.data --folded
	assert_equal "$(cut -d';' -f1,2 <<<"$output")" "$EMIT;<\\x1b"$'\n'"$EMIT;first 5 0"
	assert_regex "$stderr" "$RETURN is left out, since only the old side"
	assert_regex "$stderr" 'sched:sched_process_exit is left out, since only the new side'

	# Only the new side has call chains.
	persist-ctl report new --diff old.data --json >json
	is json '.sources | map([.name, .total, (.comms | map(.comm))])' "[[\"$EMIT\",[],[\"<\\u001b\",\"first\"]]]"
	persist-ctl report new --diff old.data >text
	persist-ctl report new --diff old.data --flamegraph a.svg
	run -1 grep -a $'\e' text a.svg

	persist-ctl create other -e sched:sched_process_exit
	/bin/true
	fails 'no source in common' report other --diff old.data
	fails 'missing.data' report new --diff missing.data
	for options in '--diff-since 1' '--diff old.data --latency' '--diff old.data --pprof a' '--diff old.data --trace a'; do
		# shellcheck disable=SC2086 # They are several words.
		run -2 persist-ctl report new $options
		assert_output --regexp 'need --diff|exclude each other'
	done
}

@test "time off the CPU is compared as shares of each side's" {
	local name old new

	for name in old new; do
		persist-ctl create "$name" -e @sched -g --size 4M
		emit -n nap-both -d 50000 2
		emit -n "nap-$name" -d "$([[ $name == old ]] && echo 50000 || echo 150000)" 2
		persist-ctl stop "$name"
		persist-ctl report "$name" --off-cpu --folded --comm 'nap-*' |
			awk '{ all += $NF } /^nap-both;/ { both += $NF } END { print 100 * both / all }' >"$name.share"
	done
	read -r old <old.share
	read -r new <new.share
	persist-ctl dump old -o old.data
	persist-ctl report new --off-cpu --diff old.data --comm 'nap-*' --json >json
	is json '.sources[0].comms | map({(.comm): .}) | add | [.["nap-old"].new == 0, .["nap-new"].old == 0,
		(.["nap-both"] | (.old - '"$old"', .new - '"$new"') | fabs < 0.05)] | all' true
	is json '[.shares_of, (.sources[0] | any(.self[]; .function == "[sleeping]"),
		any(.total[]; .function == "do_nanosleep" and .kernel and .old > 0 and .new > 0))]' '["duration",true,true]'

	persist-ctl report new --off-cpu --diff old.data --comm 'nap-*' --folded >folded
	run -0 awk '{ old += $(NF - 1); new += $NF } END { print old - new, (new >= 390000) }' folded
	assert_output '0 1'
}
