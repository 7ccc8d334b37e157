# SPDX-License-Identifier: GPL-2.0
# guest-kernel: any
# Mutated config and cursor files. The checks are in programs/fuzz-config.c and fuzz-cursor.c.

load ../lib/ras

@test "each line of a mutated config is applied or named in a message, and none is run" {
	echo 16M >"$PARAMETERS/max_memory"
	fuzz-config 3 "$(command -v persist-ctl)" \
		"$EMIT size=4k" \
		"cs,faults,mode=count,cpus=0,1 # size=1G" \
		"?no:such dummy size=8K mode=keep callchain disabled" \
		"filter=(cpu < 2) $EMIT filter=(offset > 1 || comm == 'a, #b') cs size=4k # (" \
		"software/config=3,config1=0/ cgroup=\"/no such/\" size=4k" \
		"faults period=100 size=4k" \
		"@profile !callchain size=4k disabled"
}

@test "a line or word that is too long for a command is an error of that line alone" {
	{
		printf 'word %0140000d\n' 0
		printf many
		printf ' %04000d' {1..70}
		printf '\nlast cs mode=count\n'
	} >long.conf
	run -1 persist-ctl apply long.conf
	assert_line --index 0 --regexp '^persist-ctl: long.conf:1: .*too long'
	assert_line --index 1 --regexp '^persist-ctl: long.conf:2: .*longer than'
	assert_equal "$(<"$P/detached")" last
}

@test "follow resumes just where a mutated cursor says, or refuses it and leaves it alone" {
	create a "$EMIT" size=16k
	emit -c 0 20
	fuzz-cursor 60 persist-ctl follow a --once --json --cursor cursor
}

@test "ras resumes just where a mutated cursor says, or refuses it and leaves it alone" {
	requires mce:mce_record
	create a mce:mce_record size=16k cpus=0
	taskset -pc 0 "$BASHPID" >/dev/null
	report mce 10 0 1 0 9c00000000000090 0 0
	wait_until 30 counted a 10
	fuzz-cursor 25 persist-ctl ras --once --json --cursor cursor
}
