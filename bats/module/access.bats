#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Who may do what. Lockdown cannot be undone, so it comes last, in a boot of its own.
# guest-append:

load ../lib/module

# The table of permissions, which these tests follow.
MANUAL=/bats/fixtures/interface.md

# An event to try everything on. The control device holds it, as lockdown refuses a release.
make_subject() {
	exec {control}>/dev/persistent-control
	echo "a $EMIT ras:mc_event size=16K callchain freeze_on=warn" >&"$control"
	emit -c 0 3 &
	emitter=$!
	wait "$emitter"
	echo 'b cs' >b.conf
	chmod 644 b.conf
	held=("$control") rows=() answers=() requests=()
}

close_all() {
	local fd

	for fd in "${held[@]}"; do
		exec {fd}>&-
	done
}

assert_untouched() {
	assert_equal "$(echo "$P"/instances/*)" "$P/instances/a"
	assert_attr a enable 1
	assert_attr a detached "$1"
	assert_equal "$(tally a)" 'cpu=0 shown=3 lost=0 first=1 last=3'
}

# read_column HEADING: set $rows and $answers, without the quotes around code.
read_column() {
	local line cells i column=0

	while read -r line; do
		IFS='|' read -ra cells <<<"${line// | /|}"
		for i in "${!cells[@]}"; do
			[[ $line != '| To |'* || ${cells[i]% } != "$1" ]] || column=$i
		done
		[[ $line != '| To |'* && $line != '|---'* ]] || continue
		line=${cells[column]//\`/}
		rows+=("${cells[1]# }") answers+=("${line% }")
	done < <(sed -n '/^| To | Root /,/^$/{/./p}' "$MANUAL")
	((column && ${#rows[@]})) || fail "the manual has no column '$1'"
}

# use r|w FILE REQUEST...: add to $words. With $early set, the file is opened now, by root.
use() {
	local fd

	if [[ ! ${early-} ]]; then
		words+=" open-$1=$2 ${*:3}"
		return
	elif [[ $1 == r ]]; then
		exec {fd}<"$2"
	else
		exec {fd}>"$2"
	fi
	held+=("$fd")
	words+=" fd=$fd ${*:3}"
}

# use_sysfs ROW: files that it names, or else all that the first row does not.
use_sysfs() {
	local file row=$1 wanted=1

	[[ $row == *\`* ]] || row=${rows[0]} wanted=0
	for file in "$P"/{detached,error_log,features,cpumask,type} "$P"/{events,format,instances/a}/* "$PARAMETERS"/*; do
		[[ $file != */@(clear|change|mark) ]] || continue
		if [[ $row == *"\`${file##*/}\`"* ]]; then
			((!wanted)) || use r "$file" read-nonblock
		else
			((wanted)) || use r "$file" read-nonblock
		fi
	done
}

# Set $requests to poke's words for each row.
plan_requests() {
	local row words device=/dev/persistent/a id

	id=$(<"$P/instances/a/id")
	requests=()
	for row in "${rows[@]}"; do
		words=
		case $row in
		'Read '*perf_event_open*)
			words="perf=$(<"$P/type"):$id ${handed:+setuid=65534} read-nonblock"
			;;
		'Read '*) use_sysfs "$row" ;;
		'Set '*)
			use w "$PARAMETERS/max_memory" write=64M
			use w "$PARAMETERS/max_events" write=100
			;;
		'Use '*) use r "$device" poll=0 read-nonblock mmap info source ring seek=0 read=0 format "maps=$emitter" locate=0,0,0 pauses cgroup module ;;
		*'reading only') use r "$device" detach attach ;;
		*'for writing') use w "$device" detach attach ;;
		'Create, '*) use w /dev/persistent-control write=b,cs adopt=c detach attach "snapshot=$id" ;;
		'Ask '*) use w /dev/persistent-control refusal ;;
		'Write '*)
			use w "$P/create" write=d,cs
			use w "$P/detached" write=a 'write=!a'
			use w "$P/error_log" write=1
			use w "$P/instances/a/change" write=size=1M
			use w "$P/instances/a/mark" write=note
			use w "$P/instances/a/enable" write=0
			use w "$P/instances/a/clear" write=1
			;;
		'Run '*) ;;
		*) fail "no test for the row '$row'" ;;
		esac
		requests+=("$words")
	done
}

# check_requests [COMMAND...]: make them through this command, and compare with $answers.
check_requests() {
	local i got line as

	for i in "${!rows[@]}"; do
		[[ ${requests[i]} ]] || continue
		as=("$@")
		[[ ${requests[i]} != *setuid=* ]] || as=()
		# shellcheck disable=SC2086 # A list of words.
		got=$("${as[@]}" poke 0 ${requests[i]})
		while read -r line _; do
			[[ ${line/#ok/yes} == "${answers[i]}" ]] ||
				fail "${rows[i]}: wanted ${answers[i]} of${requests[i]}, got ${got//$'\n'/, }"
		done <<<"$got"
	done
}

# check_command NAME ANSWER COMMAND...
check_command() {
	local words=a status=0 good=0 said
	local remedy='as root|locked down|CAP_SYS_PTRACE|perf_event_paranoid'

	case $1 in
	list | save) words= ;;
	wait) words='a --timeout 0' good=124 ;;
	follow) words='a --once' ;;
	dump) words='a -o -' ;;
	archive) words="a -d $(mktemp -u /tmp/archive.XXXXXX)" ;;
	ras) words=--once ;;
	reserve) words=32M ;;
	recover) words="-d $(mktemp -u /tmp/boots.XXXXXX)" ;;
	create) words='b -e cs' ;;
	record) words='b -- -e cs -m 1 --synth=no' ;;
	adopt) words="b $counter" ;;
	apply) words=b.conf ;;
	change) words='a --size 1M' ;;
	mark) words='a note' ;;
	release) [[ $(<"$P/instances/a/detached") == 1 ]] || remedy='is not detached' ;;
	esac
	# shellcheck disable=SC2086 # A list of words.
	"${@:3}" persist-ctl "$1" $words >out 2>err || status=$?
	said=$(<err)
	case $2 in
	yes) [[ $status == "$good" && $said != *'counts and losses'* && ($1 == @(wait|ras|archive) || -s out) ]] ;;
	'no counts') [[ $status == 0 && $said == *'counts and losses are left out'* && -s out ]] ;;
	no) [[ $status == 1 && $said =~ $remedy && ! -s out ]] ;;
	*) false ;;
	esac || fail "$1: wanted $2, got status $status: $said"
}

# check_commands [COMMAND...]
check_commands() {
	local i name counter

	(
		close_all
		exec opener -n -b 'echo >opened; sleep 600' none type=1,config=2,cpu=0,period=0
	) &
	counter=$!
	wait_until 30 test -e opened
	for i in "${!rows[@]}"; do
		[[ ${rows[i]} == 'Run '* ]] || continue
		for name in ${rows[i]//,/}; do
			[[ $name != \`*\` || $name == *persist-ctl* ]] ||
				check_command "${name//\`/}" "${answers[i]}" "$@"
		done
	done
}

# check_column HEADING COMMAND...
check_column() {
	read_column "$1"
	plan_requests
	echo a >"$P/detached"
	check_requests "${@:2}"
	check_commands "${@:2}"
	assert_untouched 1
	close_all
}

@test "the table has every command, and root may make its requests" {
	local name

	make_subject
	read_column Root
	while read -r name _; do
		[[ ${rows[*]} == *"Run "*"\`$name\`"* ]] || fail "no row for $name"
	done < <(persist-ctl --help | grep '^  [a-z]')
	plan_requests
	check_requests
	close_all
}

@test "a user gets what the table says, also as root of a namespace" {
	make_subject
	read_column User
	plan_requests
	check_requests as_nobody unshare -Ur
	rows=() answers=()
	check_column User as_nobody
}

@test "a reader gets what the table says" {
	make_subject
	chgrp nogroup /dev/persistent/a
	chmod g+r /dev/persistent/a
	check_column Reader as_nobody
}

@test "root in a user namespace gets what the table says" {
	make_subject
	check_column Namespace unshare -Ur
}

@test "root's descriptors give a user, or root in a namespace, what the table says" {
	make_subject
	read_column Handed
	early=1 handed=1 plan_requests
	check_requests as_nobody
	early=1 handed=1 plan_requests
	check_requests unshare -Ur
	assert_untouched 0
	close_all
}

@test "root cannot be made to change anything through a file that a weaker party opened" {
	local write

	make_subject
	for write in "b,cs $P/create" 'b,cs /dev/persistent-control' "a $P/detached" "1 $P/error_log" \
		"0 $P/instances/a/enable" "1 $P/instances/a/"{clear,mark} "cs $P/instances/a/change"; do
		assert_equal "$write $(poke 0 "open-weak=${write#* }" "write=${write% *}")" "$write EPERM"
	done
	assert_equal "$(poke 0 open-weak=/dev/persistent/a detach)" EPERM
	assert_untouched 0
	close_all
}

@test "changes need CAP_SYS_ADMIN, whatever the files' modes" {
	local write

	create a "$EMIT"
	for write in "b cs >$P/create" "b cs >/dev/persistent-control" "!a >$P/detached" \
		"0 >$P/instances/a/enable" "1 >$P/instances/a/"{clear,mark} "cs >$P/instances/a/change"; do
		run ! setpriv --bounding-set=-sys_admin sh -c "echo $write"
		assert_output --partial 'not permitted'
		run ! unshare -Ur sh -c "echo $write"
		assert_output --partial 'not permitted'
	done
	assert grep -q CAP_SYS_ADMIN "$P/error_log"
	assert_attr a enable 1
	assert_gone b
}

@test "a device opened for reading changes nothing, even for root" {
	create a "$EMIT"
	emit -c 0 3
	exec {reader}</dev/persistent/a {writer}>/dev/persistent/a
	assert_equal "$(poke "$reader" attach detach)" $'EPERM\nEPERM'
	assert_equal "$(as_nobody poke "$writer" attach read=0)" $'EPERM\nEBADF'
	exec {reader}<&- {writer}>&-

	chgrp nogroup /dev/persistent/a
	chmod g+r /dev/persistent/a
	assert_equal "$(as_nobody tally a)" 'cpu=0 shown=3 lost=0 first=1 last=3'
}

@test "a module's addresses need CAP_SYSLOG, and its time does not" {
	create a "$EMIT"
	chmod o+r /dev/persistent/a
	modprobe test_first
	for_root=$(poke -1 open-r=/dev/persistent/a module=test_first)
	for_reader=$(as_nobody poke -1 open-r=/dev/persistent/a module=test_first)
	rmmod test_first
	assert_regex "$for_root" '^ok since=[1-9][0-9]* text=0xffff'
	assert_equal "$for_reader" "${for_root% *} text=0"
}

@test "a process that is sampled in overlayfs keeps its own user, not the mounter's" {
	modprobe -q overlay || grep -qw overlay /proc/filesystems || skip 'requires overlayfs'
	mkdir one two merged
	echo text >one/file
	chmod a+rx . one two
	chmod a+r one/file
	create o kprobe:vfs_iter_read callchain cpus=0
	# shellcheck disable=SC2016 # The inner shell expands it.
	pid=$(taskset 1 unshare -m dash -c 'mount -t overlay -o lowerdir=one:two none merged && exec "$@"' sh \
		setpriv --reuid=4321 dash -c 'read -r line <merged/file && echo $$')
	assert_equal "$(poke 0 "user=$pid" </dev/persistent/o)" 'ok uid=4321'
}

@test "pids are those of the initial namespace" {
	unshare -pf sh -c "echo n $EMIT >$P/create; exec emit 1"
	assert [ "$(attr n creator_pid)" -gt "$BASHPID" ]
	assert_equal "$(persist-ctl show n --json | jq .pid)" "$(attr n creator_pid)"
}

@test "root under lockdown gets what the table says, also through older descriptors" {
	requires lockdown
	make_subject
	read_column Lockdown
	early=1 plan_requests
	echo confidentiality >/sys/kernel/security/lockdown

	check_requests
	assert grep -q lockdown "$P/error_log"
	plan_requests
	check_requests
	check_commands
	assert_untouched 0
	emit -c 0 -s 4 1
	assert_equal "$(tally a)" 'cpu=0 shown=4 lost=0 first=1 last=4'
	close_all
}
