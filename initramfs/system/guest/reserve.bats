# SPDX-License-Identifier: GPL-2.0
# docs/howto/reboot.md, up to its first reboot. crash.bats goes on.

load system

@test "with no reserved memory, the unit that recovers is enabled and skipped" {
	assert_no_unit_failed
	systemctl is-enabled perf-persistent-recover.service
	assert_equal "$(systemctl show -P Result perf-persistent-recover.service)" exec-condition
}

@test "reserve prints the boot options" {
	run -0 howto reboot 1
	assert_line --regexp '^  memmap='
	# This system has no boot loader, so run-tests passes them on.
	sed -n 's/^  \(memmap=.*\)/# boot options: \1/p' <<<"$output" >&3
}
