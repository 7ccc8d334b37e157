# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016,SC2034,SC2154 # jq and awk have variables too; the tests and bats share ours.
# For bats/host/crash*.bats, which boot a machine again and again on the same RAM.
#
# A boot is a "life". A file lists its own in order, in LIVES, and has a function
# boot_NAME for each. Its job has the guest's side; see crash-guest.bash. A life
# mostly recovers the one before, and then crashes in another way.

bats_require_minimum_version 1.5.0
bats_load_library bats-support
bats_load_library bats-assert

VM=$BATS_TEST_DIRNAME/../../initramfs/vm
PANIC='Kernel panic - not syncing'

setup() {
	mkdir -p "$BATS_FILE_TMPDIR/ram"
	cd "$BATS_FILE_TMPDIR" || return
}

ctl() {
	TZ=UTC "$PERSIST_BUILD/root/usr/bin/persist-ctl" "$@"
}

# kernel_has OPTION
kernel_has() {
	grep -q "^CONFIG_$1=[ym]" "$GUEST/kernel/build/.config"
}

requires_option() {
	local option

	for option; do
		kernel_has "$option" || skip "requires CONFIG_$option"
	done
}

# tag_of LIFE: its records have this tag on CPU 0, and the next on CPU 1.
tag_of() {
	local i

	for i in "${!LIVES[@]}"; do
		[[ ${LIVES[i]} != "$1" ]] || echo $((100 * (i + 1)))
	done
}

# start OPTION...: for a boot_NAME function. It may set 'append' and 'GUEST'.
start() {
	"$VM/boot" -m "$PWD/ram" -a "LIFE=$life TAG=$(tag_of "$life") SEED=${SEED:-1} ${append:-}" "$@" \
		"$GUEST" "$(basename "$BATS_TEST_FILENAME" .bats)-$life" "${BATS_TEST_FILENAME%.bats}-job"
}

unpack_parcels() {
	local name

	for name in $(awk '$1 == "parcel" { print $2 }' "$1" | uniq); do
		mkdir "$name"
		sed -n "s/^parcel $name //p" "$1" | base64 -di | tar -xzC "$name"
	done
}

# lived LIFE: boot those up to this one that have not been. Each leaves a folder of its name.
lived() {
	local life

	for life in "${LIVES[@]}"; do
		if [[ ! -e $life.said ]]; then
			"boot_$life" >"$life.said" 2>&1 3>&- && unpack_parcels "$life.said" && touch "$life.lived"
			dd if=ram/ram0 of="$life.image" bs=1M skip=384 count=16 status=none
			grep -av '^parcel ' "$life.said" | tail -n 40
		fi
		[[ -e $life.lived ]] || fail "the boot '$life' failed"
		[[ $life != "$1" ]] || return 0
	done
	fail "there is no boot '$1'"
}

# recovered LIFE: boot the one after it too, and set FOUND to what that recovered.
recovered() {
	local i

	for i in "${!LIVES[@]}"; do
		[[ ${LIVES[i]} != "$1" ]] || break
	done
	lived "${LIVES[i + 1]}"
	found_in "${LIVES[i + 1]}/found"
}

# found_in FOLDER: a guest's recover has filled it.
found_in() {
	FOUND=$1
	cat "$FOUND.err"
	assert_equal "exit $(<"$FOUND.status")" 'exit 0'
}

# recover_here OPTION...: on the host, which has no module.
recover_here() {
	FOUND=$(mktemp -d "$BATS_TEST_TMPDIR/found.XXXXXX")
	ctl recover -d "$FOUND" "$@" >"$FOUND.out" 2>"$FOUND.err" || fail "recover: $(<"$FOUND.err")"
}

boot_id_of() {
	cut -d' ' -f1 "$1/identity"
}

# file_of LIFE ENDING: the path of that boot's file in FOUND.
file_of() {
	local id

	id=$(boot_id_of "$1")
	compgen -G "$FOUND/*-${id:0:8}.$2" || fail "$1 has no $2 among: $(ls "$FOUND")"
}

# assert_boot LIFE 'KEY VALUE'...
assert_boot() {
	local line

	run -0 cat "$(file_of "$1" boot)"
	for line in "boot_id $(boot_id_of "$1")" "${@:2}"; do
		assert_line "$line"
	done
}

assert_said() {
	grep -Eq -- "$1" "$FOUND.err" || fail "no '$1' in: $(<"$FOUND.err")"
}

# records LIFE EVENT [OPTION...]: as JSON.
records() {
	ctl show -i "$(file_of "$1" "$2.data")" --json "${@:3}"
}

# runs: sum up emit's records, as a line 'CPU COMM TAG FIRST LAST' for each unbroken run.
# A torn record, or one that is older than the one before, makes a line of its own.
runs() {
	jq -r 'select(.fields.offset) | [.cpu, .comm, .fields.fd, .fields.offset, .fields.len, .time] | @tsv' | awk '
		function flush(key) { print key, first[key], last[key] }
		{ key = $1 " " $2 " " $3 }
		$5 != $4 * 7 + $3 || $6 < time[$1] { print "bad record:", $0 }
		key in last && $4 != last[key] + 1 { flush(key); delete last[key] }
		!(key in last) { first[key] = $4 }
		{ last[key] = $4; time[$1] = $6 }
		END { for (key in last) flush(key) }' | sort
}

# assert_filled LIFE [EVENT]: all that fill() made is there, and nothing else.
assert_filled() {
	local tag

	tag=$(tag_of "$1")
	records "$1" "${2:-box}" >"$BATS_TEST_TMPDIR/records"
	assert_equal "$(runs <"$BATS_TEST_TMPDIR/records")" "0 $1 $tag 1 1000"$'\n'"1 $1 $((tag + 1)) 1 700"
	assert_equal "$(jq -c 'select(.lost > 0)' "$BATS_TEST_TMPDIR/records")" ''
}

# assert_messages LIFE TEXT...: the kernel's last messages have these, in this order.
assert_messages() {
	local pattern

	printf -v pattern '%s.*' "last words of $1" "${@:2}"
	output=$(records "$1" printk | jq -r 'select(.source == "printk:console").fields.msg')
	assert_output --regexp "$pattern"
}

# assert_whole LIFE ENDING ['KEY VALUE'...]
assert_whole() {
	assert_filled "$1"
	assert_boot "$1" "ending $2" "kernel $(cut -d' ' -f2 "$1/identity")" 'state saved' 'damaged 0' "${@:3}"
}

# stacks LIFE EVENT
stacks() {
	ctl report -i "$(file_of "$1" "$2.data")" --folded
}
