#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# References: "detached", open files, and what happens when the last one goes.

load ../lib/module

@test "an opened event outlives its file once it is detached" {
	exec {control}>/dev/persistent-control
	echo "sw $EMIT" >&"$control"
	assert_attr sw refcount 1
	assert_equal "$(<"$P/detached")" ''
	echo sw >"$P/detached"
	assert_attr sw refcount 2
	exec {control}>&-
	assert_attr sw refcount 1

	emit -c 1 10
	assert_equal "$(tally sw)" 'cpu=1 shown=10 lost=0 first=1 last=10'
	echo '!sw' >"$P/detached"
	assert_gone sw
}

@test "opened events die with their file" {
	exec {control}>/dev/persistent-control
	echo "a $EMIT" >&"$control"
	echo "b $EMIT" >&"$control"
	assert_attr b origin kernel
	exec {control}>&-
	assert_gone a
	assert_gone b
}

@test "an event records after its creator is killed" {
	run -137 sh -c "exec 3>/dev/persistent-control; echo 'k $EMIT' >&3
		echo k >$P/detached; kill -KILL \$\$"
	emit -c 0 25
	assert_attr k refcount 1
	assert_attr k creator_comm sh
	assert_attr k creator_parent "$(</proc/$BASHPID/comm)"
	assert_equal "$(tally k)" 'cpu=0 shown=25 lost=0 first=1 last=25'
}

@test "detached is a set, and opening it does not clear it" {
	create a cs
	create b cs
	echo a >"$P/detached"
	: >"$P/detached"
	echo >"$P/detached"
	assert_attr a refcount 1
	assert_equal "$(<"$P/detached")" $'a\nb'
	echo '!a' >"$P/detached"
	assert_equal "$(<"$P/detached")" b
}

@test "a write to detached takes effect whole or not at all" {
	create a cs
	create b cs
	exec {control}>/dev/persistent-control
	echo 'opened cs' >&"$control"

	refused "$P/detached" '!a opened nope' 'No such file' 'no such event' nope
	refused "$P/detached" '!a !opened' 'Invalid argument' 'not detached' '!opened'
	refused "$P/detached" '!a !a' 'Invalid argument' 'not detached' '!a'
	refused "$P/detached" '!A' 'No such file' 'no such event' '!A'
	refused "$P/detached" '!' 'No such file' 'no such event' '!'
	assert_equal "$(<"$P/detached")" $'a\nb'

	printf '!a\t!b b,opened\r\n' >"$P/detached"
	exec {control}>&-
	assert_equal "$(<"$P/detached")" $'b\nopened'
	assert_gone a
}

@test "an open device keeps a released event recording" {
	create held "$EMIT"
	exec {reader}</dev/persistent/held
	assert_attr held refcount 2
	assert_attr held holders "device $BASHPID alive bash"
	echo '!held' >"$P/detached"
	assert_attr held detached 0
	emit -c 0 5
	assert_attr held count 5
	refused "$P/create" 'held cs' 'File exists' 'exists' held

	exec {reader}<&-
	assert_gone held
}

@test "the ioctls do what name and !name do, on both devices" {
	exec {control}>/dev/persistent-control
	assert_equal "$(poke "$control" detach)" ENOENT
	echo 'a cs' >&"$control"
	assert_equal "$(poke "$control" attach detach detach)" $'EINVAL\nok\nok'
	exec {control}>&-
	assert_attr a refcount 1

	exec {device}<>/dev/persistent/a
	assert_equal "$(poke "$device" attach attach detach)" $'ok\nEINVAL\nok'
	assert_attr a refcount 2
	assert_equal "$(poke "$device" attach)" ok
	exec {device}>&-
	assert_gone a
}

@test "the name is free when the release returns" {
	for _ in {1..20}; do
		create again sched:sched_switch size=4k
		echo '!again' >"$P/detached"
		assert_gone again
	done
}

@test "of several creators of one name, one wins" {
	for i in 1 2 3 4; do
		{ create same "$EMIT" && echo "$i" >>won; } 2>/dev/null &
	done
	wait
	assert_equal "$(wc -l <won)" 1
	assert_attr same refcount 1
}

@test "creating, reading and releasing may race" {
	for _ in 1 2; do
		(
			set +e
			for _ in {1..30}; do
				create racer sched:sched_switch size=4k
				: </dev/persistent/racer
				read -r _ <"$P/instances/racer/lost"
				echo 1 >"$P/instances/racer/clear"
				echo '!racer' >"$P/detached"
			done
		) 2>/dev/null &
	done
	wait
	assert_gone racer
}

@test "the module stays while an event exists" {
	create pin cs
	run ! rmmod perf_persistent
	echo '!pin' >"$P/detached"
	rmmod perf_persistent
	assert [ ! -e "$P" ]
	assert [ ! -e /dev/persistent-control ]
}

@test "detached lists, and takes, more names than fit in a page" {
	local names=() name

	for i in {100..229}; do
		names+=("an-event-with-a-name-that-takes-up-room-in-the-list-$i")
		create "${names[-1]}" dummy mode=count cpus=0
	done
	assert_equal "$(<"$P/detached")" "$(printf '%s\n' "${names[@]}")"

	refused "$P/detached" "${names[*]/#/!} nope" 'No such file' 'no such event' nope
	assert_equal "$(wc -l <"$P/detached")" 130
	echo "${names[@]/#/!}" | cut -d' ' -f1-100 >"$P/detached"
	assert_equal "$(wc -l <"$P/detached")" 30

	# The list must not shift under a reader that is emptying it.
	while read -r name; do
		echo "!$name" >"$P/detached"
	done <"$P/detached"
	assert_equal "$(<"$P/detached")" ''
}

@test "an event has what perf looks for" {
	create seen cs
	assert_equal "$(<"$P/events/seen")" "$(printf 'event=%#x' "$(attr seen id)")"
	assert_equal "$(<"$P/format/event")" config:0-31
	assert_equal "$(<"$P/cpumask")" 0
	assert_equal "$(stat -c %a /dev/persistent/seen /dev/persistent-control)" $'600\n600'
}
