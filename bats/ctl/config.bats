#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# persist-ctl apply and save.
# guest-kernel: any
# shellcheck disable=SC2154 # 'run --separate-stderr' sets $stderr.

load ../lib/ctl

LATE=test_tracepoint:test_hit

teardown() {
	local status=0

	common_teardown || status=1
	[[ ! -d /etc/persist-ctl.d ]] || rm -r /etc/persist-ctl.d
	[[ ! -d /sys/module/test_tracepoint ]] || rmmod test_tracepoint
	return "$status"
}

# config LINE...
config() {
	printf '%s\n' "$@" >c.conf
}

assert_events() {
	local names=("$P"/instances/*)

	assert_equal "${names[*]##*/}" "$*"
}

hit() {
	echo "$1" >/sys/module/test_tracepoint/parameters/hit
}

@test "apply takes a version 1 config, twice, in ash and dash" {
	# The call has another name on arm64.
	sed "s/syscalls:sys_enter_fadvise64/$EMIT/" /bats/fixtures/version-1.conf >version-1.conf
	run -0 persist-ctl apply version-1.conf
	assert_output --partial 'version-1.conf:6: skipping no_such:event: no such tracepoint'
	emit -c 1 3
	run -0 dash /usr/bin/persist-ctl apply version-1.conf
	assert_events commas counted globbed plain waiting
	assert_attr commas definition "commas $EMIT size=8K mode=keep cpus=0-1"
	assert_attr globbed definition "globbed $EMIT size=512K mode=overwrite callchain"
	assert_attr waiting definition "waiting $EMIT size=512K mode=overwrite period=2 disabled"
	assert_numbers commas '[1,2,3]'
	assert_attr globbed written 3
	assert_attr plain written 3
	assert_attr counted count 3
	assert_attr waiting count 0
}

@test "apply reads /etc/persist-ctl.d/*.conf in order, and needs none" {
	persist-ctl apply
	mkdir /etc/persist-ctl.d
	persist-ctl apply
	assert_no_events
	cd /etc/persist-ctl.d
	echo "a $EMIT" >'10 first.conf'
	echo "a cs" >20.conf
	echo "old cs" >30.conf.dpkg-old
	ln -s /dev/null masked.conf
	ln -s nowhere dangling.conf
	mkfifo fifo.conf
	run -1 persist-ctl apply
	assert_output - <<-EOF
		persist-ctl: $PWD/20.conf:1: a: the name is already defined at $PWD/10 first.conf:1
		persist-ctl: $PWD/dangling.conf: the link leads nowhere
		persist-ctl: $PWD/fifo.conf: not a regular file
	EOF
	emit 2
	assert_events a
	assert_attr a written 2
}

@test "apply gives each error's file, line and word, and goes on" {
	# shellcheck disable=SC2016 # It must stay text.
	config 'a cs mode=fast' '../b cs' 'c' 'd cs calchain' 'e ? cs' $'f cs \e$(:>made)' \
		'g--late1 cs' 'h nowhere/tsc/' "good $EMIT" 'GOOD cs' 'i no_such:*'
	run -1 persist-ctl apply missing c.conf
	assert_line -n 0 'persist-ctl: missing: no such file or folder'
	assert_line -n 1 --partial 'c.conf:1: mode=fast: mode must be'
	assert_line -n 2 --partial 'c.conf:2: ../b: a name is'
	assert_line -n 3 --partial 'c.conf:3: c: the event has no source'
	assert_line -n 4 --partial 'c.conf:4: calchain: unknown source or option'
	assert_line -n 5 --partial "c.conf:5: ?: '?' goes directly"
	# shellcheck disable=SC2016
	assert_line -n 6 --partial 'c.conf:6: ?$(:>made): no such'
	assert_line --partial 'c.conf:7: g--late1: names that end'
	assert_line --partial 'c.conf:8: nowhere/tsc/: '
	assert_line --partial 'c.conf:10: GOOD: an event called good exists'
	assert_line --partial 'c.conf:11: no_such:*: no tracepoint matches'
	assert [ ! -e made ]
	emit 2
	assert_attr good written 2
	assert_events good
}

@test "apply compares meaning, and neither starts nor stops an event" {
	local id

	id=$(<"$T/events/${EMIT/://}/id")
	create "a $EMIT migrations size=1m"
	create "b $EMIT cpus=0,1 period=1"
	create "c cpu-clock freq=997 disabled"
	create "other $EMIT"
	emit -c 1 3
	echo 0 >"$P/instances/a/enable"
	config "a,mode=overwrite,1:0x4,CPU-migrations,size=1000KiB,2:$id,cpus=$(</sys/devices/system/cpu/possible)" \
		"b disabled size=512k cpus=0-1 $EMIT $EMIT" 'c cpu-clock'
	run -0 persist-ctl apply --replace c.conf
	assert_output ''
	emit -c 1 -s 4 1
	assert_events a b c other
	assert_numbers a '[1,2,3]'
	assert_attr b written 4
	assert_attr c enable 0
	assert_attr other written 4
}

@test "apply reports a changed definition, and leaves the event alone" {
	local name

	for name in a b c d e f; do
		create "$name $EMIT emulation-faults"
	done
	create_adopted g -e "$EMIT" --filter 'offset > 0'
	emit -c 1 3
	config "a $EMIT emulation-faults size=4M" '' "b $EMIT emulation-faults mode=keep" \
		"c $EMIT emulation-faults period=2" "d $EMIT emulation-faults cpus=1" \
		"e $EMIT emulation-faults callchain" "f $EMIT" "g $EMIT"
	run -1 persist-ctl apply c.conf
	assert_line -n 0 --partial "c.conf:1: size=4M: 'a' has size=512K; 'a' is left as it is, and --replace"
	assert_line --partial "c.conf:3: mode=keep: 'b' has mode=overwrite"
	assert_line --partial "c.conf:4: period=2: 'c' has period=1"
	assert_line --partial "c.conf:5: cpus=1: 'd' has cpus=0-2"
	assert_line --partial "c.conf:6: callchain: 'e' was made without it"
	assert_line --partial "c.conf:7: emulation-faults: 'f' has it, but the line does not"
	assert_line --partial "c.conf:8: g: an event that was opened through perf"
	assert_events a b c d e f g
	for name in a b c d e f g; do
		assert_attr "$name" written 3
	done
}

@test "apply --replace discards an event only for one that can be made" {
	local words fd

	create "a $EMIT"
	emit -c 1 3
	for words in "$EMIT mode=fast" "$EMIT size=1G" "$EMIT no_such:event size=8K" '?no_such:event'; do
		config "a $words"
		fails 'left as it is' apply --replace c.conf
	done
	config "a $EMIT size=8K"
	exec {fd}</dev/persistent/a
	fails 'cannot replace it while * holds it' apply --replace c.conf
	exec {fd}<&-
	assert_attr a detached 1
	assert_attr a written 3

	run -0 persist-ctl apply c.conf --replace
	assert_output --partial 'discarded its records'
	emit -c 1 -s 4 2
	assert_events a
	assert_attr a buffer_size 8192
	assert_numbers a '[4,5]'
}

@test "apply --dry-run changes nothing" {
	create "same $EMIT"
	create "changed $EMIT"
	emit 3
	config "same $EMIT" "changed cs" "new cs" 'none ?no_such:event' 'bad cs mode=count callchain'
	run -1 --separate-stderr persist-ctl apply -n --replace c.conf
	assert_output $'keep same\nreplace changed\ncreate new\nskip none'
	assert_regex "$stderr" 'c.conf:5: callchain: mode=count takes no samples'
	assert_events changed same
	assert_attr changed written 3
}

@test "a second apply picks up late sources, and save joins them to their event" {
	config "only $LATE" "both $EMIT $LATE size=8K" "paused $EMIT ?test_tracepoint:*"
	run -1 persist-ctl apply c.conf
	assert_line --partial "c.conf:1: $LATE: no such tracepoint"
	assert_events both paused
	emit -c 1 3
	echo 0 >"$P/instances/paused/enable"

	modprobe test_tracepoint
	persist-ctl apply c.conf
	hit 7
	run -0 persist-ctl apply --replace c.conf
	assert_output ''
	assert_events both both--late1 only paused paused--late1
	assert_numbers both '[1,2,3]'
	assert_regex "$(persist-ctl show both--late1)" '^[^=]*value=7$'
	assert_attr both--late1 buffer_size 8192
	assert_attr only written 1
	assert_attr paused--late1 written 0

	run -0 persist-ctl save
	assert_output - <<-EOF
		both $EMIT $LATE size=8K mode=overwrite
		only $LATE size=512K mode=overwrite
		paused $EMIT $LATE size=512K mode=overwrite disabled
	EOF

	# What a companion records is not recorded twice.
	echo '!both' >"$P/detached"
	assert_regex "$(persist-ctl save)" "^both $LATE size=8K"
	persist-ctl apply c.conf
	assert_attr both definition "both $EMIT size=8K mode=overwrite"
	persist-ctl apply --replace - <<<"both $EMIT $LATE size=16K"
	assert_gone both--late1
	hit 8
	assert_attr both written 1
}

@test "applies at the same time make each event once" {
	local pids=() pid

	create "a $EMIT"
	create "b $EMIT"
	emit 3
	config "a $EMIT emulation-faults" "b $EMIT size=8K" "c $EMIT"
	for pid in 1 2 3; do
		persist-ctl apply --replace c.conf 2>>said &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait "$pid"
	done
	assert_equal "$(grep -c replaced said)" 1
	emit 1
	assert_events a a--late1 b c
	assert_attr a written 4
	assert_attr b written 1
	assert_attr c written 1
}

@test "apply detaches an event that was released but is still held" {
	local fd

	config "a $EMIT"
	persist-ctl apply c.conf
	emit 3
	exec {fd}</dev/persistent/a
	echo '!a' >"$P/detached"
	assert_regex "$(persist-ctl save)" '^# a is not saved: it is not detached$'
	persist-ctl apply c.conf
	exec {fd}<&-
	assert_attr a written 3
}

@test "apply recreates what save prints, and save names what it cannot" {
	local before

	create "a $EMIT emulation-faults size=8K mode=keep cpus=1 callchain"
	create "b $EMIT mode=count"
	create "c cpu-clock freq=10 disabled"
	before=$(cat "$P"/instances/*/definition)
	create_adopted adopted -e "$EMIT" --filter 'offset > 0'
	run -0 --separate-stderr as_nobody persist-ctl save
	assert_line --partial '# adopted is not saved: it has no definition'
	assert_regex "$stderr" "'adopted' is not saved"
	echo '!a !b !c !adopted' >"$P/detached"
	persist-ctl apply - <<<"$output"
	assert_equal "$(cat "$P"/instances/*/definition)" "$before"
	emit -c 1 3
	assert_attr a written 3
	assert_attr b count 3
	run -1 sh -c 'persist-ctl save >/dev/full'
	run -1 as_nobody sh -c 'echo x cs | persist-ctl apply -'
	assert_output --partial 'run it as root'
}

@test "LF, CRLF and CR each end the lines of a file" {
	local end

	for end in '\n' '\r\n' '\r'; do
		printf '%b' "# events${end}a $EMIT # first$end${end}b $EMIT size=8K${end}c cs mode=fast$end" >c.conf
		fails 'c.conf:5: mode=fast' apply c.conf
		emit -c 1 2
		assert_attr a definition "a $EMIT size=512K mode=overwrite"
		assert_attr b definition "b $EMIT size=8K mode=overwrite"
		assert_attr b written 2
		echo '!a !b' >"$P/detached"
	done
}

@test "among LF line ends a CR is a blank, and a comment that runs past one is an error" {
	printf 'a cs\rfaults\r size=8K\r\r\n\rb cs\n' >c.conf
	run -0 persist-ctl apply c.conf
	assert_output --regexp '^persist-ctl: c.conf:1: [^:]*CR in this one is a blank[^:]*$'
	assert_attr a definition 'a cs faults size=8K mode=overwrite'
	printf '# events\rc cs\r\n' >c.conf
	fails 'c.conf:1: *what follows the CR is part of a comment' apply c.conf
	assert_events a b
}

@test "a line whose optional sources are all absent is skipped, whatever its settings" {
	config 'gpu ?no_such:* cpus=800-815' 'nic ?no_such:event cpus=900'
	run -0 --separate-stderr persist-ctl apply -n c.conf
	assert_output $'skip gpu\nskip nic'
	config "nic ?no_such:event ?$EMIT cpus=900"
	fails 'c.conf:1: cpus=900: no such CPU' apply c.conf
}

@test "a config in UTF-16, or with no-break spaces, is read" {
	printf '\xff\xfe#\0\r\0\n\0a\0 \0c\0s\0\r\0\n\0' >little.conf
	printf '\xfe\xff\0b\0 \0c\0s\0\n' >big.conf
	printf 'c\xc2\xa0cs\xc2\xa0size=8K\xc2\xa0# pasted\n' >pasted.conf
	run -0 persist-ctl apply little.conf big.conf pasted.conf
	assert_output ''
	assert_attr a definition 'a cs size=512K mode=overwrite'
	assert_attr b definition 'b cs size=512K mode=overwrite'
	assert_attr c definition 'c cs size=8K mode=overwrite'
}

@test "apply --dry-run finds names that differ only in case, as a real run does" {
	local said

	create "live $EMIT"
	config 'new cs' 'NEW cs' 'Live cs' 'none ?no_such:event' 'NONE cs' "live $EMIT cs" 'LIVE--Late1 cs'
	run -1 --separate-stderr persist-ctl apply --dry-run c.conf
	assert_output $'create new\nskip none\ncreate NONE\nkeep live\ncreate live--late1'
	assert_regex "$stderr" 'c.conf:2: NEW: an event called new exists.*more than case.*c.conf:3: Live: an event called live exists'
	assert_regex "$stderr" 'c.conf:7: LIVE--Late1: an event called live--late1 exists'
	assert_events live
	said=$stderr
	run -1 persist-ctl apply c.conf
	assert_equal "$(grep -v 'has gained' <<<"$output")" "$said"
}

@test "an event that has only a trigger is applied and saved" {
	local -r line="a size=8K mode=overwrite freeze_on=$EMIT"

	persist-ctl apply - <<<"$line"
	assert_equal "$(persist-ctl save)" "$line"
	assert_equal "$(persist-ctl apply -n - <<<"$line")" 'keep a'
	emit 1
	wait_until 10 attr_is a frozen 1
}
