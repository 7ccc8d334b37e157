# SPDX-License-Identifier: GPL-2.0
# For the tests of dumps and archives as input, through 'load ../lib/files'.

load ../lib/latency

# Two readings of the clocks differ a little, so a time of day may fall in the next second.
undated() {
	sed -E 's/[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:.]+/TIME/g; s/("[a-z_]*wall_time": ?)[0-9]+/\1TIME/g'
}

# same NAMES FILE COMMAND...: the command says as much of the file as of the events.
same() {
	# shellcheck disable=SC2086 # A list of names.
	persist-ctl "${@:3}" $1 >live 2>/dev/null || fail "${*:3} $1 failed"
	persist-ctl "${@:3}" -i "$2" >saved 2>err || fail "${*:3} -i $2: $(<err)"
	assert [ -s live ]
	cmp -s live saved || diff <(undated <live) <(undated <saved) >differs ||
		fail "${*:3} differs for $2: $(head -c 3000 differs)"
}

# story ARGUMENT...: emit's records and the gaps, as in '1-3 lost=2 6-9'. Keeps show's status.
story() {
	local status=0

	persist-ctl show --json "$@" >records 2>err || status=$?
	awk '
		function end() { if (first) printf "%s%s", n++ ? " " : "", first (last > first ? "-" last : ""); first = 0 }
		match($0, /^\{"lost":[0-9a-z]+/) { end(); printf "%slost=%s", n++ ? " " : "", substr($0, 9, RLENGTH - 8) }
		match($0, /"fields":\{[^}]*"offset":[0-9]+/) {
			number = substr($0, RSTART, RLENGTH)
			sub(/.*:/, "", number)
			if (number != last + 1)
				end()
			last = number + 0
			if (!first)
				first = last
		}
		END { end(); print "" }' records
	return "$status"
}

# told STORY ARGUMENT...
told() {
	run -0 story "${@:2}"
	assert_output "$1"
}

# err_has PATTERN: of the last command whose stderr went to the file 'err'.
err_has() {
	[[ $(<err) == *$1* ]] || fail "no '$1' in: $(<err)"
}
