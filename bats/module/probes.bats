#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Probes that come and go with their event. The program probed has the known values.
# shellcheck disable=SC2016 # A probe's arguments have dollars of their own.

load ../lib/module

KPROBE=kprobe:$EMIT_FUNCTION
PROBED=/usr/bin/probed

setup_file() {
	OFFSET=$(probed offset)
	export OFFSET TAKE=$PROBED:take@$OFFSET
}

teardown() {
	local left

	common_teardown || return
	left=$(<"$T/dynamic_events")
	clear_tracefs
	[[ $left != *persistent_* ]] || fail "left in tracefs: $left"
}

clear_tracefs() {
	[[ ! -d $T/events/kprobes ]] || echo 0 >"$T/events/kprobes/enable"
	echo >"$T/dynamic_events"
}

# assert_records NAME JQ WANTED: about the array of its records.
assert_records() {
	assert_equal "$(persist-ctl show "$1" --json | jq -sc "map(select(.source)) | $2")" "$3"
}

# bad WORD STRERROR CAUSE
bad() {
	refused "$P/create" "b $1" "$2" "$3"
}

no_kprobes() {
	[[ -z $(<"$T/kprobe_events") ]]
}

# start_probed VARIABLE COUNT: it waits for finish_probed, and prints to the file VARIABLE.
start_probed() {
	probed wait "$2" >"$1" 3>&- &
	printf -v "$1" %d $!
	wait_until 30 test -s "$1"
}

finish_probed() {
	kill -USR1 "$1"
	wait "$1"
}

@test "a kprobe and a kretprobe record their arguments, and are in tracefs only while the event is" {
	requires kprobes
	local words="$KPROBE(n=$EMIT_FETCH:u64, who=\$comm) kretprobe:$EMIT_FUNCTION(\$retval:s32)"

	create k "$words"
	assert_equal "$(grep -c ':kprobes/persistent_' "$T/kprobe_events")" 2
	assert_regex "$(attr k definition)" '^k kprobe:.*:u64, who=\$comm\) kretprobe:'
	emit -s 5 2
	assert_records k 'map(.source) | unique' "[\"$KPROBE\",\"kretprobe:$EMIT_FUNCTION\"]"
	assert_records k 'map(.fields | .arg1 // [.n, .who])' '[[5,"emit"],-9,[6,"emit"],-9]'
	echo '!k' >"$P/detached"
	no_kprobes
	assert [ ! -e "$T/events/kprobes" ]
}

@test "two events probe one function, each with its own arguments and filter" {
	requires kprobes
	create a "$KPROBE(n=$EMIT_FETCH:u64) filter=(n > 3)"
	create b "$KPROBE(m=$EMIT_FETCH:u8) filter=(m < 3 || m == 7)"
	emit 5
	assert_records a 'map(.fields.n)' '[4,5]'
	echo '!a' >"$P/detached"
	emit -s 263 1
	assert_records b 'map(.fields.m)' '[1,2,7]'
}

@test "a kretprobe sees every return of a function that many tasks sleep in" {
	requires kprobes
	create k 'kretprobe:hrtimer_nanosleep filter=(comm == "probed") mode=count'
	probed sleep 40
	assert_attr k count 40
}

@test "a kprobe is a trigger, has call chains, and keeps to a pid" {
	requires kprobes
	create f "$RETURN callchain freeze_on=$KPROBE(n=$EMIT_FETCH:u64) filter=(n == 3)"
	emit -c 0 9
	assert_records f '[length, .[-1].source, .[-1].fields.n, (.[-1].callchain | length > 2)]' \
		"[3,\"$KPROBE\",3,true]"

	family >addresses 3>&- &
	wait_until 30 test -s addresses
	create p "$KPROBE pid=$!"
	emit 7
	finish_probed $!
	assert_attr p written 40
}

@test "a kprobe in a module needs the module" {
	requires kprobes
	[[ ! -d /sys/module/test_tracepoint ]] || rmmod test_tracepoint
	bad kprobe:test_tracepoint:hit_set 'No such file' 'no such function'
	modprobe test_tracepoint
	create k kprobe:test_tracepoint:hit_set mode=count
	echo 1 >/sys/module/test_tracepoint/parameters/hit
	assert_attr k count 1
	echo '!k' >"$P/detached"
	rmmod test_tracepoint
}

@test "a bad kprobe is refused with its cause, and leaves nothing" {
	requires kprobes
	local args caret

	bad 'kprobe:no_such_function(%sp)' 'No such file' 'no such function'
	bad kprobe:notify_die Invalid 'allows no probe there'
	bad kprobe:type_show Invalid 'several functions have that name'
	bad "kretprobe:$EMIT_FUNCTION+4" Invalid 'takes no offset'
	for place in '' "$EMIT_FUNCTION%return" "$EMIT_FUNCTION+" /bin/sh:0 'a;b' 12 0x0; do
		bad "kprobe:$place" Invalid '[MODULE:]FUNCTION[+OFFSET]'
	done
	bad "$KPROBE(\$retval)" Invalid 'argument 1: only a kretprobe has $retval'
	bad "$KPROBE(%sp)x" Invalid 'nothing after them'
	bad "$KPROBE(%sp"$'\v'"%sp)" Invalid 'argument 1: it may hold only printable ASCII'
	bad "$KPROBE(a=%sp -:kprobes/x)" Invalid 'argument 2: tracefs refuses it'
	printf -v args '%%sp,%.0s' {1..33}
	bad "$KPROBE($args)" 'too long' 'at most 32 arguments'
	printf -v args '%01900d' 0
	bad "$KPROBE($args)" 'too long' 'at most 1900 bytes'

	bad "$KPROBE(%sp,%sp,%sp:u7,%sp,%no)" Invalid 'argument 3: tracefs refuses it'
	mapfile -t -s 1 caret <"$P/error_log"
	assert_equal "${caret[0]:${#caret[1]}-1:6}" %sp:u7

	# The probe is good, and the event fails later.
	bad "$KPROBE no:such" 'No such file' 'no such tracepoint'
	bad "$KPROBE size=1G" '' max_memory
	no_kprobes
}

@test "a kprobe that somebody has enabled in tracefs goes when they let go, and pins the module" {
	requires kprobes
	local users

	users=$(</sys/module/perf_persistent/refcnt)
	create k "$KPROBE"
	echo 1 >"$T/events/kprobes/enable"
	echo '!k' >"$P/detached"
	assert_gone k
	assert_regex "$(<"$T/kprobe_events")" persistent_
	assert_equal "$(</sys/module/perf_persistent/refcnt)" $((users + 1))
	echo 0 >"$T/events/kprobes/enable"
	wait_until 30 no_kprobes
	wait_until 30 grep -qx "$users" /sys/module/perf_persistent/refcnt
}

@test "a kprobe leaves alone an event that has the name it would take" {
	requires kprobes
	local name

	create k "$KPROBE"
	read -r name _ <"$T/kprobe_events"
	name=${name%_*}_$((${name##*_} + 1))
	echo "$name vfs_mknod" >>"$T/kprobe_events"
	create l "$KPROBE"
	echo '!k' >"$P/detached"
	echo '!l' >"$P/detached"
	assert_equal "$(<"$T/kprobe_events")" "$name vfs_mknod"
	clear_tracefs
}

@test "a tracepoint that is called kprobe:NAME wins" {
	requires kprobes
	echo "p:kprobe/vfs_read $EMIT_FUNCTION" >"$T/kprobe_events"
	create k kprobe:vfs_read mode=count
	emit 3
	assert_attr k count 3
}

@test "a uprobe fetches registers, arguments, memory and strings" {
	requires uprobes
	local args='n=$arg1:s64 r='$EMIT_REGISTER':string text=+0($arg2):ustring who=$comm'

	args+=',small=+0($arg3):s32,byte=+0($arg3):s8,half=+4($arg3):x16,name=+0(+8($arg3)):string'
	args+=',next=+u0(+16($arg3)):u32,back=-1($arg5):u8,$arg6:u8,$arg7:u16,$arg9'
	args+=',null=+0(+16(+16($arg3))):u64,long=+0($arg4):string,after=+2($arg2):string'
	create u "uprobe:$TAKE($args)"
	assert_equal "$(probed call 2)" trapped
	assert_equal "$(<"$T/uprobe_events")" ''
	assert_records u 'map([.source, .comm, .fields.n])' \
		"[[\"uprobe:$PROBED:take\",\"probed\",1],[\"uprobe:$PROBED:take\",\"probed\",2]]"
	assert_records u '.[0].fields | [.r, .text, .who, .name, .after, (.long | test("^x{300,}[.]{3}$"))]' \
		'["a \"text\"","a \"text\"","probed","first","\"text\"",true]'
	assert_records u '.[0].fields | [.small, .byte, .half, .next, .back, .arg11, .arg12, .arg13, .null]' \
		'[-5,-5,48879,77,127,6,7,9,0]'
	echo '!u' >"$P/detached"
	assert_equal "$(probed call 1)" clean
}

@test "a uprobe's records are those of the same probe in tracefs, and perf reads them" {
	requires uprobes
	local args="sp=\$stack top=\$stack0 word=\$stack1:s32 text=+0($EMIT_REGISTER):string"

	args+=" lost=+0(@8):string ip=@$((0x400001)):u8"
	echo "p:test/take $PROBED:$OFFSET $args" >"$T/uprobe_events"
	create theirs test:take
	create ours "uprobe:$PROBED:$OFFSET($args)"
	probed call 1
	assert_records ours 'map([.pid, .ip, .fields])' \
		"$(persist-ctl show theirs --json | jq -sc 'map([.pid, .ip, .fields])')"
	assert_attr ours written 1

	persist-ctl dump ours -o ours.data
	run -0 perf script -i ours.data
	assert_output --partial 'text="a "text""'
}

@test "a uretprobe has the value returned, and shares its function with a filtered uprobe" {
	requires uprobes
	create r "uretprobe:$TAKE(value=\$retval:s64) filter=(value < -2)"
	create u "uprobe:$TAKE(n=\$arg1:u32,text=+0(\$arg2):string) filter=(n & 1 && text ~ \"a *\")"
	probed call 4
	assert_records r 'map(.fields.value)' '[-3,-4]'
	assert_records u 'map(.fields.n)' '[1,3]'
	echo '!u' >"$P/detached"
	probed call 3
	assert_attr r written 3
}

@test "a uprobe is a trigger, has call chains, and names a path with blanks in quotes" {
	requires uprobes
	cp "$PROBED" 'a (b), c'
	create f "uretprobe:\"$PWD/a (b), c\":$OFFSET callchain" \
		"freeze_on=uprobe:\"$PWD/a (b), c\":take@$OFFSET(n=\$arg1:u8) filter=(n == 3)"
	attr f definition >saved
	echo '!f' >"$P/detached"
	cat saved >"$P/create"
	probed call 9
	assert_attr f written 0
	'./a (b), c' call 9
	assert_records f '[length, .[-1].fields.n, (.[-1].callchain | length > 1)]' '[3,3,true]'
}

@test "with pid=, a uprobe is taken out of other processes, unless another event wants it" {
	requires uprobes
	local wanted other shared

	start_probed wanted 3
	start_probed other 5
	start_probed shared 7
	create p "uprobe:$TAKE uretprobe:$TAKE pid=$wanted"
	finish_probed "$other"
	assert_equal "$(<other)" $'ready\nclean'
	assert_equal "$(probed call 1)" clean

	create all "uprobe:$TAKE"
	finish_probed "$shared"
	assert_attr all written 7
	echo '!all' >"$P/detached"
	finish_probed "$wanted"
	assert_equal "$(<wanted)" $'ready\ntrapped'
	assert_records p 'map(.pid) | [length, unique]' "[6,[$wanted]]"
}

@test "with pid=, a uprobe follows threads and children" {
	requires uprobes
	local function

	family >addresses 3>&- &
	wait_until 30 test -s addresses
	read -r _ function <addresses
	# A static program is loaded at that address.
	create p "uprobe:/usr/bin/family:$(printf %#x $((function - 0x400000)))(n=\$arg1:u8) pid=$!"
	finish_probed $!
	assert_records p 'map(.fields.n) == [range(1; 41)]' true
}

@test "a bad uprobe is refused with its cause" {
	requires uprobes
	local arg size

	bad uprobe:/nowhere:0x0 'No such file' 'no such file'
	bad uprobe:/tmp:0x0 Invalid 'not a regular file'
	bad uprobe:/dev/null:0x0 Invalid 'not a regular file'
	bad uprobe:probed:0x0 Invalid "must start with '/'"
	bad "uprobe:$PROBED" Invalid 'PATH:0xOFFSET or'
	bad "uprobe:$PROBED:take" Invalid 'needs the offset'
	bad "uprobe:$PROBED:4096" Invalid 'needs the offset'
	size=$(stat -c %s "$PROBED")
	bad "uprobe:$PROBED:$(printf %#x "$size")" Invalid "beyond the file, which has $size bytes"
	bad "uprobe:$PROBED:0xffffffffffffffff" Invalid 'beyond the file'
	bad "uprobe:$P/type:0x0" Invalid 'no program can run from'
	bad "uretprobe:$TAKE(\$arg1)" Invalid 'argument 1: $argN is gone'
	while read -r arg cause; do
		bad "uprobe:$TAKE(a=%sp $arg)" Invalid "argument 2: $cause"
	done <<-'EOF'
		%no no such register
		$arg0 no such variable
		$retval only a uretprobe
		%sp:u7 no such type
		$comm:u8 $comm is a string
		+0($comm) $comm is a string
		+x(%sp) memory is read with
		+0(%sp)x memory is read with
		+0(+0(+0(+0(+0(+0(+0(+0(+0(%sp))))))))) it may look into memory at most 8 times
		@name @ takes an address
		text a uprobe can fetch
		b= a uprobe can fetch
		a=%sp an earlier argument has that name
		=%sp a name is up to 32
		a%s=%sp a name is up to 32
		common_pid=%sp names that start with common_
	EOF
}

@test "what never reaches perf is refused with that cause, as a source and as a trigger" {
	local id

	bad ftrace:print 'not supported' "the tracer's own records"
	echo "e:test/again ${EMIT/:/.}" >>"$T/dynamic_events"
	bad test:again 'not supported' "an eprobe's hits to ftrace only"
	bad 'cs freeze_on=test:again' 'not supported' "an eprobe's hits to ftrace only"
	id=$(<"$T/events/test/again/id")
	bad "2:$id" 'not supported' "an eprobe's hits to ftrace only"
}

@test "a synthetic event is recorded where the kernel gives it to perf, and refused elsewhere" {
	local trigger="hist:keys=common_pid:n=offset:onmatch(${EMIT/:/.}).made(\$n)"

	requires "$T/synthetic_events"
	echo 's:made u64 n' >>"$T/dynamic_events"
	if ! grep -qw perf_event_raw_event_synth /proc/kallsyms; then
		bad synthetic:made 'not supported' "a synthetic event's hits to ftrace only"
		return
	fi
	create a synthetic:made
	echo "$trigger" >>"$T/events/${EMIT/://}/trigger"
	emit -c 0 3
	echo "!$trigger" >>"$T/events/${EMIT/://}/trigger"
	assert_equal "$(persist-ctl show a --json | jq -sc 'map(.fields.n)')" '[1,2,3]'
}
