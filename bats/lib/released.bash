# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # awk has variables too.
# For the tests of what the last release promised, through 'load ../lib/released'.
#
# Each tour_ function uses some commands as a script for that release would, with
# whichever tools are first in PATH. Between them they use every command and option.

load ../lib/ras

# shellcheck source=bats/fixtures/released/survey.bash
source /bats/fixtures/released/survey.bash

# assert_includes FILE WANTED-FILE: each wanted line is in the file, and there is one.
assert_includes() {
	assert [ -s "$2" ]
	awk -v file="$1" '
		BEGIN { while ((getline line <file) > 0) has[line] }
		!($0 in has) { print "gone: " $0; gone = 1 }
		END { exit gone }' "$2"
}

# A glob's matches come in the order of each kernel's tracefs, so the words are sorted.
assert_released_definitions() {
	local split='{ for (i = 3; i <= NF; i++) print $2, $1, $i }'

	awk "$split" "$RELEASED_FILES/definitions" | sort >wanted
	list_definitions | awk "$split" | sort | diff wanted -
}

# ctl COMMAND ARGUMENT...: run it with its stdout in 'out', and list its options in 'used'.
ctl() {
	local word

	persist-ctl "$@" >out || return
	echo "$1" >>used
	for word in "${@:2}"; do
		[[ $word != -?* ]] || echo "$1 $word" >>used
	done
}

# said PATTERN: an extended regular expression matches in 'out'.
said() {
	local text

	IFS= read -r -d '' text <out || :
	[[ $text =~ $1 ]] || fail "no '$1' in: ${text:0:2000}"
}

# said_numbers NUMBERS: 'out' has just these of emit's records and these gaps, as JSON.
said_numbers() {
	local line found=()

	while read -r line; do
		if [[ $line =~ \"fields\":\{[^}]*\"offset\":([0-9]+) ]]; then
			found+=("${BASH_REMATCH[1]}")
		elif [[ $line =~ \"lost\":([0-9]+|null) ]]; then
			found+=("lost=${BASH_REMATCH[1]}")
		fi
	done <out
	assert_equal "${found[*]}" "$1"
}

# holds NAME NUMBERS
holds() {
	ctl show "$1" --json
	said_numbers "$2"
}

# emit_as VARIABLE ARGUMENT...: emit, and set the variable to its pid.
emit_as() {
	emit "${@:2}" &
	printf -v "$1" %s $!
	wait $!
}

tour_create() {
	local control

	ctl create short -e "$EMIT" -c 2 -C 1 -g
	ctl create long --event "$EMIT" --period 2 --cpus 1 --callchain --size 8K --mode keep --disabled
	emit -c 0 -s 101 4
	emit -c 1 -s 1 4
	ctl start long
	emit -c 1 -s 5 2
	ctl stop short
	emit -c 1 -s 7 2
	holds short '2 4 6'
	said '"callchain":\[\{'
	holds long '6 8'
	said '"callchain":\[\{'
	assert_attr long mode keep
	assert_attr long buffer_size 8192
	ctl clear long
	holds long ''

	ctl create clock -e cpu-clock -F 199
	ctl create flat -e @profile --freq 199 --no-callchain --size 64K
	emit -b 50
	assert_attr clock definition 'clock cpu-clock size=512K mode=overwrite freq=199'
	assert_attr flat definition 'flat cpu-clock size=64K mode=overwrite freq=199'
	ctl report flat --folded --comm emit
	said $'^emit;[^;\n]* [1-9]'

	exec {control}>/dev/persistent-control
	echo "opened $EMIT" >&"$control"
	ctl detach opened
	exec {control}>&-
	emit 2
	holds opened '1 2'
	ctl release short long clock flat opened
	assert_equal "$(<"$P/detached")" ''
}

tour_targets() {
	local gated name

	mkfifo go
	(read -r _ <go && exec emit -s 1 2) &
	gated=$!
	ctl create filtered -e "$EMIT" --filter 'offset != 2'
	ctl create pid-short -e "$EMIT" -p "$gated"
	ctl create pid-long -e "$EMIT" --pid "$gated"
	ctl create group-short -e "$EMIT" -G job/test
	ctl create group-long -e "$EMIT" --cgroup /sys/fs/cgroup/job/test
	echo >go
	wait "$gated"
	emit -s 3 1
	(echo 0 >/sys/fs/cgroup/job/cgroup.procs && exec emit -s 4 1)
	holds filtered '1 3 4'
	for name in short long; do
		holds "pid-$name" '1 2'
		holds "group-$name" '1 2 3'
	done
	ctl release filtered {pid,group}-{short,long}
}

tour_perf() {
	local quick=(-B -N --synth=no --no-bpf-event -m 8 -a -e "$EMIT") control ack perf

	ctl record recorded -- "${quick[@]}"
	mkfifo control ack
	exec {control}<>control {ack}<>ack
	perf record --overwrite --control fifo:control,ack -o perf.out "${quick[@]}" 2>perf.err 3>&- &
	perf=$!
	echo ping >&"$control"
	read -r -t 100 -u "$ack" _ || fail "perf did not start: $(<perf.err)"
	exec {control}>&- {ack}>&-
	emit -s 1 2
	ctl adopt adopted "$perf"
	kill -KILL "$perf"
	wait "$perf" || :
	emit -s 3 2
	holds recorded '1 2 3 4'
	holds adopted '1 2 3 4'
	ctl release recorded adopted
}

tour_freeze() {
	local status=0

	ctl create flight -e "$EMIT" --freeze-on "$RETURN"
	ctl wait flight --timeout 0 || status=$?
	assert_equal "$status" 124
	emit -s 1 3
	ctl wait flight --timeout 1m --dump-dir dumps
	assert [ -s "$(<out)" ]
	holds flight 1
	ctl start flight
	emit -s 4 3
	ctl wait flight
	holds flight '1 4'
	assert_attr flight freezes 2
	ctl release flight
}

tour_config() {
	local option

	echo "kept $EMIT ?no_such:event size=8K" >a.conf
	for option in -n --dry-run; do
		ctl apply "$option" a.conf
		said '^create kept'
		assert_gone kept
	done
	ctl apply a.conf
	emit 2
	ctl apply - <a.conf
	holds kept '1 2'
	ctl apply --replace - <<<"kept $EMIT size=16K"
	emit -s 3 1
	holds kept 3
	ctl save
	assert_equal "$(<out)" "kept $EMIT size=16K mode=overwrite"
	ctl release kept
}

# Each option alone keeps one record out.
tour_selection() {
	local pids=() times short long options

	ctl create mixed -e "$EMIT,$RETURN"
	emit_as 'pids[0]' -c 0 -s 1 2
	emit_as 'pids[1]' -c 1 -s 3 1
	emit -c 0 -s 4 1
	emit_as 'pids[2]' -c 0 -s 5 -n other 1
	emit_as 'pids[3]' -c 0 -s 6 2
	ctl show mixed --json -e "$EMIT"
	mapfile -t times < <(sed 's/.*"time":\([0-9]*\).*/\1/' out)
	printf -v pids '%s,%s,%s,%s' "${pids[@]}"
	short="-e $EMIT -C 0 -p ${pids[0]} --since ${times[1]}ns"
	long="--event $EMIT --cpus 0 --pid ${pids[0]} --last $((times[5] - times[1]))ns"
	for options in "$short -o" "$long --output"; do
		read -ra options <<<"--comm emit --until ${times[5]}ns $options"
		ctl dump mixed "${options[@]}" -
		cp out "selected${options[-1]}"
		unset 'options[-1]'
		ctl show mixed --json "${options[@]}"
		said_numbers '2 6'
		ctl report mixed --json "${options[@]}"
		said '^[^[]*"records":2,'
	done
	for options in -o --output; do
		perf script -i - -F trace < <(cat "selected$options") >out
		said $'^[^\n]*offset: 0x0*2,[^\n]*\n[^\n]*offset: 0x0*6,[^\n]*\n$'
	done
	ctl release mixed
}

tour_read() {
	local option

	ctl create few -e "$EMIT"
	emit -c 0 -n most 2
	emit -c 1 -n least -s 3 1
	ctl list
	said 'few +recording'
	ctl list --json
	said '"records":3,'
	ctl status few
	said "$EMIT"
	ctl status few --json
	said '"records":3,'
	for option in -T --wall-clock; do
		ctl show few --json "$option"
		said '"wall_time":[0-9]{19},'
		ctl follow few --once --json "$option"
		said '"wall_time":[0-9]{19},'
		said_numbers '1 2 3'
	done
	ctl report few --top 1
	said 'most'
	refute grep least out
	ctl report few --folded
	said 'most[^ ]* 2'
	ctl report few --flamegraph graph.svg
	assert grep -q '>most' graph.svg
	ctl report few --trace timeline.json
	assert_equal "$(grep -o '"cat":"record"' timeline.json | wc -l)" 3
	for option in -o --output; do
		ctl metrics few "$option" "series$option"
		assert grep -qx 'perf_persistent_records{event="few",cpu="0"} 2' "series$option"
	done

	ctl follow few --json --once --cursor cursor
	said_numbers '1 2 3'
	follow out.live few --cursor cursor
	emit -s 4 2
	wait_for out.live 5
	finish
	cp out.live out
	said_numbers '4 5'
	ctl release few
}

tour_ras() {
	make_logged
	ctl ras --once --json --cursor ras.cursor
	said '"dimm":"old".*"device":"old"'
	hardware_error mc 1 1 2000 new
	start_syslog syslog
	ctl ras --once --syslog --cursor ras.cursor
	wait_until 30 grep -q 'daemon.err persist-ctl.*uncorrected .*DIMM new' syslog
	stop_syslog
	refute grep 'DIMM old' syslog
	ctl ras --summary --json
	said '"total":\{"corrected":2,"uncorrected":1,'
	ctl release memory pcie
}
