# SPDX-License-Identifier: GPL-2.0
# A system with the packages installed and nothing configured. The tests run in order.

load system

@test "nothing records or logs after a fresh install" {
	assert_no_unit_failed
	assert_equal "$(events)" ''
	run systemctl is-active perf-persistent-apply.service perf-persistent-ras.service
	assert_output $'inactive\ninactive'
}

@test "DKMS built a module that records" {
	assert_regex "$(modinfo -n perf_persistent)" /updates/dkms/
	assert_regex "$(modinfo -F signer perf_persistent)" DKMS
	persist-ctl create execs -e sched:sched_process_exec
	/usr/bin/uname
	run persist-ctl show execs
	assert_output --partial /usr/bin/uname
}

@test "DKMS skips a kernel of another architecture" {
	local -r module=$(dkms status | cut -d, -f1) tree=$BATS_TEST_TMPDIR

	printf 'CONFIG_%s=y\n' 64BIT PERF_EVENTS EVENT_TRACING >"$tree/.config"
	run -77 dkms build "$module" -k 6.12.0-none/riscv64 --kernelsourcedir "$tree"
	# Ours get as far as looking for the headers.
	for architecture in x86_64 aarch64; do
		run -1 dkms build "$module" -k "6.12.0-none/$architecture" --kernelsourcedir "$tree"
		assert_output --partial 'kernel headers'
	done
}

@test "the units record and save, with the kernel's names, at Debian's perf_event_paranoid" {
	local -r folder=/var/log/perf-persistent

	assert_equal "$(</proc/sys/kernel/perf_event_paranoid)" 3
	mkdir -p /etc/persist-ctl.d
	echo 'calls sched:sched_process_exec callchain freeze_on=syscalls:sys_enter_sync' \
		>/etc/persist-ctl.d/paranoid.conf
	systemctl start perf-persistent-apply.service
	sync
	wait_until 60 compgen -G "$folder/calls.*.data"
	systemctl start perf-persistent-{dump,archive}@calls.service
	for saved in "$folder"/calls.*.data "$folder/calls"; do
		run -0 persist-ctl report -i "$saved" --folded
		assert_output --partial 'do_syscall_64_[k]'
	done
	assert_no_unit_failed

	systemctl stop perf-persistent-apply.service
	rm /etc/persist-ctl.d/paranoid.conf
	persist-ctl release calls
}

@test "adduser makes a reader" {
	udevadm settle
	run -1 as stranger persist-ctl show execs
	adduser stranger perf-persistent
	run -0 as stranger persist-ctl show execs
	assert_output --partial /usr/bin/uname
}

@test "the manual page has every command and option" {
	local page command word
	page=$(MANWIDTH=200 man persist-ctl)
	for command in create apply ras show report wait metrics mark release reserve recover; do
		assert grep -qx "   $command" <<<"$page"
		for word in $(persist-ctl "$command" --help | grep -oE -e '--[a-z-]+'); do
			assert grep -qF -e "$word" <<<"$page"
		done
	done
}

# completions WORD...: what bash offers for the last word.
completions() {
	bash -c '
		. /usr/share/bash-completion/bash_completion
		__load_completion persist-ctl
		COMP_WORDS=(persist-ctl "$@") COMP_CWORD=$# COMP_LINE="persist-ctl $*"
		COMP_POINT=${#COMP_LINE}
		_persist_ctl persist-ctl
		echo "${COMPREPLY[*]}"' - "$@"
}

@test "bash completes commands, options, events and sources" {
	assert_equal "$(completions app)" apply
	assert_equal "$(completions res)" reserve
	assert_equal "$(completions recover --vm)" --vmcore
	assert_equal "$(completions create x --su)" --survive
	assert_equal "$(completions follow --cu)" --cursor
	assert_equal "$(completions show ex)" execs
	assert_equal "$(completions create ex)" ''
	assert_equal "$(completions create x --mode k)" keep
	assert_equal "$(completions create x -e cs,sched:sched_swi)" sched_switch
	assert_equal "$(completions create x -e cs,@pro)" cs,@profile
	assert_equal "$(completions create x --freeze-on war)" warn
	assert_equal "$(completions wait ex)" execs
	assert_equal "$(completions mark ex)" execs
	assert_equal "$(completions mark execs ex)" ''
	assert_equal "$(completions release --co)" --companions
	assert_equal "$(completions report execs --fl)" --flamegraph
}

@test "installing on a running system applies no config, until asked" {
	persist-ctl release execs
	run dpkg --purge perf-persistent
	assert_success
	refute_output --partial 'these events'
	assert [ ! -e "${KEPT%/*}" ]

	mkdir -p /etc/persist-ctl.d
	echo 'waiting cs' >/etc/persist-ctl.d/waiting.conf
	dpkg -i /opt/test/perf-persistent_*.deb
	assert_equal "$(events)" ''
	systemctl start perf-persistent-apply.service
	assert_equal "$(events)" waiting
}

shows_error() {
	journalctl -u perf-persistent-ras | grep -F 'address 0xddd1000'
}

@test "the logger, once enabled, puts an earlier error in the journal" {
	ln -s /usr/share/persist-ctl/ras.conf /etc/persist-ctl.d/
	persist-ctl apply
	/opt/test/inject 0xddd1000
	systemctl enable --now perf-persistent-ras
	wait_until 60 shows_error
}

# storm PREFIX: the logger starts with 300 errors waiting, at addresses that begin so.
storm() {
	local -r cursor=/var/lib/perf-persistent-ras/cursor

	systemctl stop perf-persistent-ras
	/opt/test/inject "${1}000" 300
	cp "$cursor" /run/before-storm
	systemctl start perf-persistent-ras
	wait_until 120 eval "! cmp -s $cursor /run/before-storm"
	# It finishes its pass before it ends.
	systemctl stop perf-persistent-ras
}

@test "a storm far above journald's limit loses no line, as it would with an interval of 0" {
	local -r limit=/run/systemd/journald.conf.d unit=/run/systemd/system/perf-persistent-ras.service.d
	local count

	# No emulated guest reaches the usual limit, of 10,000 lines or more in 30 s.
	mkdir -p "$limit" "$unit"
	printf '%s\n' '[Journal]' RateLimitIntervalSec=1h RateLimitBurst=20 >"$limit/low.conf"
	systemctl restart systemd-journald
	storm 0x5701
	assert_equal "$(logged 'address 0x5701' | grep -o 'address 0x[0-9a-f]*')" \
		"$(printf 'address 0x5701%03x\n' {0..299})"

	printf '%s\n' '[Service]' LogRateLimitIntervalSec=0 LogRateLimitBurst=0 >"$unit/zero.conf"
	systemctl daemon-reload
	storm 0x5702
	count=$(logged 'address 0x5702' | wc -l)
	echo "# with an interval of 0, the journal keeps $count of 300" >&3
	assert [ "$count" -gt 0 ]
	assert [ "$count" -lt 300 ]

	rm -r "$limit" "$unit"
	systemctl daemon-reload
	systemctl restart systemd-journald
}

@test "the steps after 'make install' make the group and enable the unit" {
	systemctl stop perf-persistent-ras
	groupdel perf-persistent
	systemctl disable perf-persistent-apply perf-persistent-recover

	systemd-sysusers
	systemctl enable perf-persistent-apply perf-persistent-recover
	getent group perf-persistent
	assert_equal "$(systemctl is-enabled perf-persistent-{apply,recover})" $'enabled\nenabled'
}
