# SPDX-License-Identifier: GPL-2.0
# For the tests of wait, through 'load ../lib/wait'.

# status_is NAME FILTER WANTED
status_is() {
	assert_equal "$(persist-ctl status "$1" --json | jq -c "$2")" "$3"
}

# In poll(), or on arm64 in ppoll().
is_polling() {
	[[ $(<"/proc/$1/comm") == persist-ctl && $(<"/proc/$1/syscall") =~ ^(7|73)\  ]]
}

# start_waiter FILE COMMAND...: set $waiter once it sleeps.
start_waiter() {
	"${@:2}" >"$1" 2>&1 &
	waiter=$!
	wait_until 30 is_polling "$waiter"
}

# ends PID STATUS
ends() {
	local status=0

	wait "$1" || status=$?
	assert_equal "$status" "$2"
}
