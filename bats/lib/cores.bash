# SPDX-License-Identifier: GPL-2.0
# The made-up hybrid CPU of test_cores.c. It stays loaded, so a file needs a boot of its own.

CORES=/sys/module/test_cores/parameters

requires_test_cores() {
	! has_hardware_counters || skip 'requires a machine with no PMU for cycles'
	modprobe test_cores
}

reset_test_cores() {
	[[ ! -d $CORES ]] || echo 1 >"$CORES/slowness"
}
