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

@test "the steps after 'make install' make the group and enable the unit" {
	systemctl stop perf-persistent-ras
	groupdel perf-persistent
	systemctl disable perf-persistent-apply perf-persistent-recover

	systemd-sysusers
	systemctl enable perf-persistent-apply perf-persistent-recover
	getent group perf-persistent
	assert_equal "$(systemctl is-enabled perf-persistent-{apply,recover})" $'enabled\nenabled'
}
