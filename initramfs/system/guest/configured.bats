# SPDX-License-Identifier: GPL-2.0
# A system that booted with boot.conf and ras.conf. The tests run in order.

load system

# The address of the machine check that test-inject.service made.
EARLY=0xea71000

# The first records of the boot trace, which nothing may change.
boot_trace() {
	"${1:-persist-ctl}" show boot --json | head -n 200
}

# has_dumps NAME COUNT
has_dumps() {
	[[ $(compgen -G "/var/log/perf-persistent/$1.*.data" | wc -l) == "$2" ]]
}

# journal_has PATTERN. Not by unit, which journald cannot tell once a brief process has ended.
journal_has() {
	journalctl --sync
	journalctl -b -o cat -t persist-ctl | grep -E -- "$1" >/dev/null
}

@test "the system boots from the right initramfs, and no unit fails" {
	assert_no_unit_failed
	if [[ $SYSTEM == dracut ]]; then
		assert [ -n "$(journalctl -qb -u dracut-cmdline.service)" ]
	else
		persist-ctl show boot | grep -F /scripts/init-top/udev
	fi
}

@test "the trace begun in the initramfs has records from before udev and the disk's driver" {
	local order

	persist-ctl show boot --json >"$BATS_TEST_TMPDIR/trace"
	order=$(jq -r '.fields.filename // .fields.name' "$BATS_TEST_TMPDIR/trace" |
		grep -oE '(/systemd-udevd|^virtio_blk|^ext4|^/opt/test/job)$' | awk '!seen[$0]++' | xargs)
	assert_equal "$order" '/systemd-udevd virtio_blk ext4 /opt/test/job'
	run jq -s 'map(select(has("lost"))) | length' "$BATS_TEST_TMPDIR/trace"
	assert_output 0
}

@test "the unit adds a source whose module loaded after the initramfs hook" {
	sync
	run persist-ctl show late
	assert_output --partial ext4:ext4_sync_fs
}

@test "a config's set works in the initramfs, and a freeze there is saved after the boot" {
	run persist-ctl show early-freeze
	assert_output --partial sched:sched_switch
	assert_output --partial module:module_load
	refute_output --partial /opt/test
	wait_until 60 has_dumps early-freeze 1
	assert grep -q sched_switch /var/log/perf-persistent/early-freeze.*.data
}

@test "udev has each freeze saved once" {
	local round

	persist-ctl create cold -e sched:sched_process_exec --freeze-on syscalls:sys_enter_sync
	for round in 1 2; do
		persist-ctl start cold
		sync
		wait_until 60 has_dumps cold "$round"
		udevadm trigger --settle --action=add /dev/persistent/cold
		# This returns once any run has ended.
		systemctl start perf-persistent-dump@cold.service
		assert has_dumps cold "$round"
	done
	assert grep -q bin/sync /var/log/perf-persistent/cold.*.data
	assert_no_unit_failed
	persist-ctl release cold
}

@test "udev has each snapshot saved and logged, within the limit of disk space" {
	local -r folder=/var/log/perf-persistent
	local -r old=$folder/old--snap1.20010101T000000Z.00000000-1.data
	local -r renamed=$folder/old--snap1.20010101T000000Z.00000000-2.data.kept

	# They have no blocks, but their sizes are over the unit's limit.
	truncate -s 1025M "$old" "$renamed"
	persist-ctl create warm -e sched:sched_process_exec --snapshot-on syscalls:sys_enter_sync
	sync
	wait_until 60 has_dumps warm--snap1 1
	# This returns once any run has ended.
	systemctl start perf-persistent-dump@warm--snap1.service
	assert grep -q bin/sync "$folder"/warm--snap1.*.data
	assert [ ! -e "$old" ]
	assert [ -e "$renamed" ]
	assert has_dumps cold 2
	wait_until 60 journal_has \
		'warm--snap1 is a snapshot of warm, triggered at [0-9].*, by syscalls:sys_enter_sync '
	wait_until 60 journal_has "^$folder/warm--snap1\..*\.data$"
	wait_until 60 journal_has "deleted $old, "

	persist-ctl release warm
	systemctl start perf-persistent-dump@warm--snap1.service
	wait_until 60 journal_has "'warm--snap1' has gone before it could be saved"
	assert_no_unit_failed
	rm "$renamed"
}

@test "masking the udev rule turns the dumps off" {
	ln -s /dev/null /etc/udev/rules.d/90-perf-persistent-dump.rules
	udevadm control --reload
	persist-ctl create quiet -e cs --freeze-on syscalls:sys_enter_sync
	sync
	persist-ctl wait quiet --timeout 60
	udevadm trigger --settle --action=add /dev/persistent/quiet
	# A run would be either unfinished, or have left its dump.
	run -0 systemctl list-jobs --no-legend
	refute_output --partial dump@quiet
	assert has_dumps quiet 0

	rm /etc/udev/rules.d/90-perf-persistent-dump.rules
	udevadm control --reload
	udevadm trigger --settle --action=add /dev/persistent/quiet
	wait_until 60 has_dumps quiet 1
	persist-ctl release quiet
}

@test "a machine check from before the logger started is in the journal once, with a priority" {
	local injected started

	injected=$(systemctl show -P ExecMainExitTimestampMonotonic test-inject.service)
	started=$(systemctl show -P ExecMainStartTimestampMonotonic perf-persistent-ras.service)
	assert [ 0 -lt "$injected" ]
	assert [ "$injected" -lt "$started" ]
	assert_logged_once $EARLY
	run jq -r '"\(._SYSTEMD_UNIT) \(.PRIORITY)"' <<<"$(logged $EARLY)"
	assert_output 'perf-persistent-ras.service 4'
}

@test "restarting the logger repeats nothing and misses nothing" {
	systemctl restart perf-persistent-ras.service
	/opt/test/inject 0xaaa1000
	assert_logged_once $EARLY 0xaaa1000
	systemctl stop perf-persistent-ras.service
	/opt/test/inject 0xbbb1000
	systemctl start perf-persistent-ras.service
	assert_logged_once $EARLY 0xaaa1000 0xbbb1000
}

@test "the logger takes over the cursor that version 0.3.0 kept in /run" {
	systemctl stop perf-persistent-ras.service
	mkdir /run/perf-persistent
	mv /var/lib/perf-persistent-ras/cursor /run/perf-persistent/ras.cursor
	/opt/test/inject 0xabc1000
	systemctl start perf-persistent-ras.service
	assert_logged_once $EARLY 0xbbb1000 0xabc1000
	assert [ ! -e /run/perf-persistent/ras.cursor ]
}

@test "restarting the apply unit keeps the records" {
	local -r before=$(boot_trace)

	systemctl restart perf-persistent-apply.service
	systemctl reload perf-persistent-apply.service
	assert_equal "$(boot_trace)" "$before"
}

@test "a member of the group can read events and not change them; others cannot read" {
	persist-ctl create new -e cs
	udevadm settle
	run stat -c '%G %a' /dev/persistent/{boot,new} /dev/persistent-control
	assert_output $'perf-persistent 640\nperf-persistent 640\nroot 600'

	as member persist-ctl show boot | grep -F virtio_blk
	run -1 as stranger persist-ctl show boot
	for change in stop clear release; do
		run -1 as member persist-ctl "$change" boot
	done
	run -1 as member persist-ctl create mine -e cs
	assert_equal "$(cat "$P"/instances/boot/{enable,detached})" $'1\n1'
}

@test "an upgrade keeps the records, says what to do, and restarts the logger" {
	local -r before=$(boot_trace) logger=$(systemctl show -P MainPID perf-persistent-ras.service)

	run dpkg -i /opt/test/*.deb
	assert_success
	assert_output --regexp 'old module stays loaded.*: boot, .*persist-ctl dump'
	assert_equal "$(boot_trace)" "$before"
	refute [ "$(systemctl show -P MainPID perf-persistent-ras.service)" = "$logger" ]
	/opt/test/inject 0xccc1000
	assert_logged_once $EARLY 0xbbb1000 0xccc1000
}

@test "a purge keeps the records, and its advice works" {
	local -r before=$(boot_trace)

	run dpkg --purge perf-persistent perf-persistent-dkms
	assert_success
	assert_output --partial "$KEPT/bin/persist-ctl dump NAME"
	assert_output --partial 'the module stays loaded'
	assert [ ! -e /usr/bin/persist-ctl ]
	assert [ ! -e /var/lib/perf-persistent-ras ]
	run ! pgrep -x persist-io

	assert_equal "$(boot_trace "$KEPT/bin/persist-ctl")" "$before"
	"$KEPT/bin/persist-ctl" dump boot -o "$BATS_TEST_TMPDIR/boot.data"
	assert grep -q virtio_blk "$BATS_TEST_TMPDIR/boot.data"
	events | xargs "$KEPT/bin/persist-ctl" release
	rmmod perf_persistent
}
