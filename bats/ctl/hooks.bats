#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The initramfs hooks. This boot has run the busybox hook, and then switch_root.
# The first tests look at what that left, so they release nothing.
# guest-kernel: any
# guest-append: rdinit=/bats/fixtures/switch-root-init perf_persistent.max_events=77
# guest-append: perf_persistent.create=commas,$EMIT
# guest-append: perf_persistent.create="inner $EMIT  size=64K"
# guest-append: perf_persistent.create=broken,mode=fast
# guest-append: "perf-persistent.create=outer $EMIT mode=keep"
# guest-append: decoy="x perf_persistent.create=decoy,cs" -- perf_persistent.create=init,cs
# shellcheck disable=SC2154 # tally_cpu sets its results.

load ../lib/ctl

HOOK=/usr/share/persist-ctl/busybox-hook

teardown() {
	[[ -z ${root-} ]] || common_teardown
}

# make_image COMMAND-LINE: a root with only dash and the programs that every
# initramfs has, and no tracefs. Unloads the module.
make_image() {
	local applet

	root=$PWD/root
	_release_events
	rmmod perf_persistent
	mkdir -p root/{dev,sys,proc/sys/kernel,etc/persist-ctl.d,usr/{bin,share,lib,lib64}}
	ln -s usr/{bin,lib,lib64} root
	cp /usr/bin/{busybox,persist-ctl,persist-io} root/usr/bin
	cp /usr/bin/dash root/usr/bin/sh
	for applet in mount umount mkdir sleep insmod; do
		ln -s busybox "root/usr/bin/$applet"
	done
	cp -a /usr/share/persist-ctl root/usr/share
	cp /proc/sys/kernel/osrelease root/proc/sys/kernel
	echo "$1" >root/proc/cmdline
}

# in_image COMMAND...
in_image() {
	# shellcheck disable=SC2016 # For the inner shell.
	unshare -m sh -c 'mount --bind /usr/lib root/usr/lib && mount --bind /usr/lib64 root/usr/lib64 &&
		exec chroot root "$@"' sh "$@"
}

@test "the hook passes on each boot option once, quoted or not" {
	assert_equal "$(sort "$P/detached" | xargs)" 'commas early inner outer'
	assert_attr inner origin boot
	assert_attr inner buffer_size 65536
	assert_attr outer mode keep
	assert_equal "$(<"$PARAMETERS/max_events")" 77
	assert_equal "$(grep -c 'Command: broken' "$P/error_log")" 1
	refute grep -q exists "$P/error_log"
}

@test "the hook reports a bad line, succeeds, and leaves nothing mounted" {
	run -0 cat /etc/hook.log
	assert_line --partial 'test.conf:2: mode=fast: '
	assert_line 'status 0'
	refute grep -E 'sysfs|devtmpfs|tracefs' /etc/mounts.before
}

@test "events record on across switch_root, and a second apply adds a late source" {
	local name

	assert_equal "$(awk '$2 == "/" { print $1 }' /proc/mounts)" tmpfs
	emit -c 0 -s 101 50
	modprobe test_tracepoint
	fails 'mode=fast' apply
	echo 7 >/sys/module/test_tracepoint/parameters/hit
	assert_attr early--late1 written 1
	for name in commas early inner outer; do
		tally_cpu "$name" 0
		assert_equal "$name $first-$last $shown $lost" "$name 1-150 150 0"
	done
}

@test "switch_root frees the initramfs while the events live" {
	local before after

	assert_attr early enable 1
	before=$(awk '$1 == "Shmem:" { print $2 }' /etc/meminfo.before)
	after=$(awk '$1 == "Shmem:" { print $2 }' /proc/meminfo)
	echo "# the initramfs gave back $(((before - after) / 1024)) MiB, with 128 of ballast" >&3
	assert [ $((before - after)) -ge $((128 * 1024)) ]
}

@test "with no config and no option, the hook starts no recording" {
	make_image quiet
	run -0 in_image "$HOOK" 300
	assert_output ''
	assert [ -d "$P" ]
	assert_no_events
}

@test "initramfs-tools' and dracut's boot scripts need only dash and five programs" {
	local script

	make_image "perf_persistent.create=\"option $EMIT\""
	mkdir root/etc/modprobe.d
	echo "options perf-persistent create=file,$EMIT" >root/etc/modprobe.d/a.conf
	mkdir root/etc/persist-ctl.d/sets
	echo "!* ${EMIT%64}*" >root/etc/persist-ctl.d/sets/io.set
	printf '%s\n' "line ${EMIT%64}*" $'bad cs \e' 'own @io' 'shipped @sched' >root/etc/persist-ctl.d/a.conf
	for script in /usr/share/initramfs-tools/scripts/init-top/perf-persistent \
		/usr/lib/dracut/modules.d/*perf-persistent/perf-persistent.sh; do
		cp "$script" root/script
		run -0 in_image /script
		assert_line -n 0 --partial 'a.conf:2: ?: unknown source'
		assert_equal "${#lines[@]}" 2
		emit 3
	done
	assert_attr option written 6
	assert_attr file written 6
	assert_attr line written 6
	assert_attr own written 6
	assert_regex "$(persist-ctl show shipped)" 'sched_process_exec: filename=/usr/bin/emit'
}

@test "the hook starts filters, cgroups and kprobes with nothing mounted, and puts uprobes off" {
	requires kprobes uprobes
	make_image "perf_persistent.create=option,$EMIT,filter=(offset>1&&comm=='emit'),cgroup=job/test"
	cp /usr/bin/emit root/usr/bin
	cat >root/etc/persist-ctl.d/a.conf <<-EOF
		service $EMIT filter=(offset != 2) cgroup=job/test
		probed kprobe:$EMIT_FUNCTION(n=$EMIT_FETCH:u64) filter=(n > 2)
		program uprobe:/usr/bin/emit:emit_one
	EOF
	run -0 in_image "$HOOK" 300
	assert_output --regexp '^[^ ]* [^ ]*a.conf:3: skipping uprobe:[^ ]* until the config is applied on the real root$'
	persist-ctl apply root/etc/persist-ctl.d
	emit 3
	emit -n other 3
	(echo 0 >/sys/fs/cgroup/job/cgroup.procs && exec emit 3)
	assert_numbers option '[2,3]'
	assert_numbers service '[1,3,1,3]'
	assert_attr probed count 3
	assert_attr program count 9
}

@test "the hook lets the boot go on without the module" {
	make_image 'modprobe.blacklist=a,perf_persistent'
	echo 'a cs' >root/etc/persist-ctl.d/a.conf
	run -0 in_image "$HOOK" 300
	assert [ ! -d "$P" ]
	echo 'perf_persistent.max_events=many' >root/proc/cmdline
	run -0 in_image "$HOOK" 300
	assert_output --partial 'the module is not loaded'
	assert [ ! -d "$P" ]
}

@test "the hook gives up on an apply that cannot finish" {
	local fd

	root=/
	exec {fd}</dev/persistent-control
	lock-input <&"$fd"
	"$HOOK" 2 >said 2>&1 {fd}<&-
	assert_regex "$(<said)" 'gave up after 2 s'
	exec {fd}<&-
	assert_gone early
}
