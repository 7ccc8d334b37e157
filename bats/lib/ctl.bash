# SPDX-License-Identifier: GPL-2.0
# For the tests of persist-ctl's changes, through 'load ../lib/ctl'.

load ../lib/module

# fails TEXT ARGUMENT...: status 1, nothing on stdout, and the pattern TEXT on stderr.
fails() {
	local status=0 said

	persist-ctl "${@:2}" >out 2>err || status=$?
	said=$(<err)
	[[ $status == 1 && ! -s out && $said == *$1* ]] || fail "${*:2}: status $status: $said"
}

# assert_numbers NAME JQ-ARRAY: the event holds just these of emit's records, in this order.
assert_numbers() {
	persist-ctl show "$1" --json >records
	run -0 jq -sc "map(.fields.offset // empty) | if . == $2 then true else . end" records
	assert_output true
}

assert_no_events() {
	assert_equal "$(echo "$P"/instances/*)" "$P/instances/*"
}

# with_fd_limit NUMBER COMMAND...
with_fd_limit() (
	ulimit -n "$1"
	"${@:2}"
)
