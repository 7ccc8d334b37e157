# SPDX-License-Identifier: GPL-2.0
# For the tests of 'report --latency', through 'load ../lib/latency'.

load ../lib/ctl

# stop NAME...
stop() {
	local name

	for name; do
		echo 0 >"$P/instances/$name/enable"
	done
}

# latency NAME OPTION...: write the report's JSON to the file 'out'.
latency() {
	persist-ctl report "$@" --latency --json >out
}

# holds JQ-CONDITION...: each is true of 'out'.
holds() {
	local condition all=

	for condition; do
		all+="($condition),"
	done
	jq -c "[${all%,}] | map(. == true) | index(false)" out >failed
	[[ $(<failed) == null ]] || fail "not '${*:$(<failed)+1:1}' in: $(head -c 6000 out)"
}
