#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What users stored with the last release opens whole. fixtures/released/write made the files.
# guest-kernel: any

load ../lib/released

teardown() {
	rm -rf /etc/persist-ctl.d
	common_teardown
}

# take_cursor FILE: copy it to 'cursor', as if it had been written in this boot.
take_cursor() {
	local kind name rest crc

	while read -r kind name rest; do
		case $kind in
		event) rest="$(</proc/sys/kernel/random/boot_id) $(attr "$name" id) $(attr "$name" created)" ;;
		crc32) continue ;;
		esac
		echo "$kind $name $rest"
	done <"$1" >cursor
	read -r crc < <(gzip <cursor | tail -c 8 | od -An -N4 -tx4)
	echo "crc32 $crc" >>cursor
}

# Prints what perf script says of each sample on one line, with fields in decimal.
# It gives a frame's place in its file, which shares only the place in the page with the address.
perfs_samples() {
	local line words word sample=''

	while read -r line; do
		if [[ $line =~ ^(.*[^ ])\ +([0-9]+/[0-9]+)\ +\[0*([0-9]+)\]\ +([0-9]+)\.([0-9]+):\ +([^ ]+):\ (.*) ]]; then
			sample="${BASH_REMATCH[*]:1:3} ${BASH_REMATCH[4]}${BASH_REMATCH[5]} ${BASH_REMATCH[6]}"
			read -ra words <<<"${BASH_REMATCH[7]//,/}"
			for word in "${words[@]}"; do
				[[ $word != 0x* ]] || sample+=" $((word))"
			done
		elif [[ $line ]]; then
			word=${line%% *}
			sample+=" ${word: -3}"
		elif [[ $sample ]]; then
			echo "$sample"
			sample=''
		fi
	done
}

@test "the released config and sets give the events that they gave" {
	requires error_report:error_report_end
	install_config
	persist-ctl apply
	assert_released_definitions
	kill -WINCH "$BASHPID"
	ctl show signals --json
	said '"sig":28,'
}

@test "what the release saved gives the same events, and is saved as it was" {
	requires error_report:error_report_end
	persist-ctl apply "$RELEASED_FILES/saved.conf"
	assert_released_definitions
	ctl save
	grep -v '^#' "$RELEASED_FILES/saved.conf" | diff - out
}

@test "follow takes the released cursor, and resumes each event where that says" {
	make_followed
	cp "$RELEASED_FILES/follow.cursor" cursor
	ctl follow first --json --once --cursor cursor 2>err
	said_numbers "$(echo {1..303})"
	assert grep -q 'boot' err

	take_cursor "$RELEASED_FILES/follow.cursor"
	emit -c 0 -s 304 2
	emit -c 1 -s 306 1
	ctl follow first --json --once --cursor cursor
	said_numbers '304 305 306'
	ctl follow second --json --once --cursor cursor
	sort -o out out
	said_numbers 'lost=2 306'
}

@test "ras takes the released cursor, and resumes each event where that says" {
	requires ras:{mc,aer}_event
	make_logged
	cp "$RELEASED_FILES/ras.cursor" cursor
	ctl ras --json --once --cursor cursor
	said '"dimm":"old".*"device":"old"'

	take_cursor "$RELEASED_FILES/ras.cursor"
	hardware_error mc 0 1 2000 new
	hardware_error aer 2 1 new
	ctl ras --json --once --cursor cursor
	said '"dimm":"new".*"device":"new"'
	refute grep '"old"' out
}

@test "perf reads every record, field, frame and loss of the released dumps" {
	jq -r 'select(.time) | [.comm, "\(.pid)/\(.tid)", .cpu, .time, .source,
		(.fields | del(.__syscall_nr)[]), .callchain[].ip[-3:]] | map(tostring) | join(" ")' \
		"$RELEASED_FILES/dump.json" >wanted
	read -r gap <"$RELEASED_FILES/dump.json"
	[[ $gap =~ \"lost\":([0-9]+) ]]
	lost=${BASH_REMATCH[1]}
	# Each of 103 calls has two records.
	assert_equal $(($(wc -l <wanted) + lost)) 206

	options=(--header --ns -F 'comm,pid,tid,cpu,time,event,trace,ip')
	perf script "${options[@]}" -i "$RELEASED_FILES/file.data" >from-file
	perf script "${options[@]}" -i - < <(cat "$RELEASED_FILES/pipe.data") >from-pipe
	for form in file pipe; do
		grep -v '^#' "from-$form" | perfs_samples | diff wanted -
		assert grep -q "^# cmdline .*CPU 0: $lost records lost" "from-$form"
	done
}
