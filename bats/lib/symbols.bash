# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # awk has variables too.
# For the tests of user-space symbols, which run the forms of programs/actor.

# An actor's records by the function that made them, or '?', in the form "act_red=2 act_blue=1".
tally_acts() {
	awk "$1"' { n[match($0, /act_[a-z]+|plugin::act/) ? substr($0, RSTART, RLENGTH) : "?"] += weight }
		END { for (name in n) print name "=" n[name] }' | sort | xargs
}

# reported NAME WANTED: its notes are in the file 'notes'.
reported() {
	persist-ctl report "$1" --folded >folded 2>notes || fail "report: $(<notes)"
	assert_equal "report: $(tally_acts '{ weight = $NF }' <folded)" "report: $2"
}

# scripted FILE WANTED
scripted() {
	perf script -i "$1" -F trace:event,ip,sym >stacks 2>warnings || fail "perf: $(<warnings)"
	assert_equal "$(<warnings)" ''
	assert_equal "perf: $(tally_acts 'BEGIN { RS = ""; weight = 1 }' <stacks)" "perf: $2"
}

# both NAME WANTED: report and perf agree, and so do the notes of report and dump.
both() {
	reported "$@"
	persist-ctl dump "$1" -o a.data 2>dump-notes
	assert_equal "$(sed -n /symbol/p dump-notes)" "$(sed -n /symbol/p notes)"
	scripted a.data "$2"
}

noted() {
	grep -qE -- "$1" notes || fail "no '$1' in: $(<notes)"
}
