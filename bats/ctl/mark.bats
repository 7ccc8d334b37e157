#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# persist-ctl mark, and the how-to that is built on it.
# guest-kernel: any

load ../lib/ctl

SERVICE=/sys/fs/cgroup/system.slice/nginx.service

teardown() {
	local status=0

	common_teardown || status=1
	rm -rf /etc/persist-ctl.d
	[[ ! -d $SERVICE ]] || rmdir "$SERVICE" "${SERVICE%/*}" || status=1
	return "$status"
}

@test "a mark's text is recorded as it was given, in each shell" {
	local -r script=$(command -v persist-ctl) text=$' a  * $x "q" \\n\nb'
	local long

	printf -v long '%01024d' 0
	create a "$EMIT" 'filter=(fd == 99)'
	dash "$script" mark a "$text"
	sh "$script" mark a -- --help
	bash "$script" mark -- a "$long"$'\n'
	persist-ctl show a --json >out
	assert_equal "$(jq -j '.fields.text + "|"' out)" "$text|--help|$long|"
	assert_equal "$(jq -r '"\(.source) \(.comm)"' out | uniq)" 'persistent:mark persist-ctl'
}

@test "a mark that cannot be made is refused with the cause" {
	local long

	printf -v long '%01025d' 0
	create a "$EMIT"
	create counts "$EMIT" mode=count
	opener adopted "$(emit_spec),pages=1,cpu=0"
	run -2 persist-ctl mark a
	assert_output --partial 'the text is missing'
	run -2 persist-ctl mark a ''
	assert_output --partial 'the text is empty'
	run -2 persist-ctl mark a two words
	assert_output --partial 'put the text in quotes'
	run -2 persist-ctl mark a "$long"
	assert_output --partial 'has 1025 bytes, and the limit is 1024'
	fails "no event is named 'b'" mark b text
	fails "cannot mark 'counts': the event only counts" mark counts text
	fails "cannot mark 'adopted': *adopted" mark adopted text
	run -1 as_nobody persist-ctl mark a text
	assert_output --partial 'run it as root'
	persist-ctl stop a
	fails "cannot mark 'a': the event is stopped" mark a text
	assert_attr a count 0
}

# What systemd does at a restart, with a program that fails to open a file.
systemctl() {
	[[ ! -d $SERVICE ]] || rmdir "$SERVICE"
	mkdir -p "$SERVICE"
	# shellcheck disable=SC2016 # For the inner shell.
	bash -c 'echo $$ >"$0/cgroup.procs" && exec /bin/cat /dev/null/page' "$SERVICE" 2>/dev/null || :
}

@test "the how-to for a service, with a plain cgroup in place of systemd" {
	howto service 1 >define
	howto service 2 >deploy
	sh -e define
	systemctl start nginx
	run -1 cat /dev/null/page
	# shellcheck disable=SC1091 # It comes from the page.
	. ./deploy >shown
	assert grep -q 'persistent:mark: deploy 1.4.2$' shown
	assert_equal "$(persist-ctl show web --json | jq -sc 'map(.fields | .text // .filename // .ret // .comm)')" \
		'["/bin/cat",-20,"cat","deploy 1.4.2","/bin/cat",-20,"cat"]'
}
