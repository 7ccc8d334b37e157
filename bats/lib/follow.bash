# SPDX-License-Identifier: GPL-2.0
# For the tests of persist-ctl follow, through 'load ../lib/follow'.

load ../lib/module

# follow FILE ARGUMENT...: start a follower that appends JSON to FILE, and set $follower.
follow() {
	local file=$1
	shift
	: >>"$file"
	persist-ctl follow --json "$@" >>"$file" 2>>"$file.err" &
	follower=$!
}

# finish [SIGNAL [PID]]: the follower must end well.
finish() {
	kill "-${1:-TERM}" "${2:-$follower}"
	wait "${2:-$follower}"
}

# is_in PID FUNCTION: whether the process sleeps in that kernel function.
is_in() {
	[[ $(<"/proc/$1/comm") == persist-ctl && $(<"/proc/$1/wchan") == *"$2"* ]]
}

wait_idle() {
	wait_until 30 is_in "${1:-$follower}" poll
}

# wait_for FILE N: until emit's record N is there.
wait_for() {
	wait_until 60 grep -q "\"offset\":$2," "$1"
}

# Prints the numbers of emit's records.
numbers() {
	grep -v '^{"lost"' "$@" | cut -d, -f9 | cut -d: -f2
}

# assert_numbers FILE FIRST LAST: just those records, each once, in order, with no gap.
assert_numbers() {
	numbers "$1" >found
	seq "$2" "$3" | cmp - found
	refute grep '^{"lost"' "$1"
}

# Prints each record's number, and each gap whole.
story() {
	jq -sc 'map(.fields.offset // .)' "$@"
}

# adopt_emit NAME PAGES: emit's tracepoint on CPUs 0 and 1, with names in rings of their own.
adopt_emit() {
	local id names=type=1,config=9,names,forward,writable,pages=8

	id=$(<"$T/events/${EMIT/://}/id")
	opener "$1" "config=$id,pages=$2,cpu="{0,1} "$names,cpu="{0,1}
}
