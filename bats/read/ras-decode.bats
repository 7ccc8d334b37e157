#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# persist-ctl ras: what it says of each kind of error.
# guest-kernel: any

load ../lib/ras

INTEL=0
AMD=2

# The events hold test_renamed, and other tests must not find its tracepoint or a driver.
teardown() {
	common_teardown || return
	[[ ! -d /sys/module/test_renamed ]] || wait_until 30 rmmod test_renamed || return
	[[ ! -e /sys/module/test_ras/parameters/edac ]] || report edac 0
}

@test "a machine check has its time, its own CPU, and its fields in words" {
	requires mce-inject mce:mce_record
	create errors mce:mce_record
	taskset -p 1 "$BASHPID"
	before=$EPOCHSECONDS
	inject 0xabc000 1 3
	wait_until 30 counted errors 1
	run -0 persist-ctl ras --once
	assert_output --regexp '^[-0-9]{10}T[0-9:.]{15}\+00:00 corrected mce:mce_record: memory controller \(read on channel 0\), CPU 1, bank 3, address 0xabc000, status 0x9c00000000000090, flags \[valid, enabled, misc valid, address valid\], '

	run -0 decoded '(.timestamp[:19] + "Z" | fromdate), (.wall_time / 1e9 | floor),
		([.cpu, .bank, .severity, .class, .address, .event, .source, .fields.bank] | join("|"))'
	assert [ "${lines[0]}" -ge "$before" ]
	assert [ "${lines[0]}" -le "$EPOCHSECONDS" ]
	assert_line -n 1 "${lines[0]}"
	assert_line -n 2 '1|3|corrected|memory controller|0xabc000|errors|mce:mce_record|3'
	assert_equal "$(persist-ctl show errors --json | jq .cpu)" 0
}

@test "the simple and compound error codes are told apart" {
	requires mce:mce_record
	create errors mce:mce_record
	for code in 0001 0005 0400 0405 0e0b 000e 0015 00cf 10a3 0291 0136 0151 0d13 0007; do
		report mce 1 0 1 "$INTEL" "900000000000$code" 0 0
	done
	wait_until 30 counted errors 14
	run -0 decoded '"\(.class): \(.description)"'
	assert_output - <<-'EOF'
		unclassified: null
		internal parity: null
		internal timer: null
		internal unclassified: null
		I/O: null
		cache: level 2
		TLB: level 1, data
		memory controller: scrubbing
		memory controller: write on channel 3
		extended memory: read on channel 1
		cache: level 2, data, data read
		cache: level 1, instruction, instruction fetch
		bus: read, memory, generic level, as observer, timed out
		unknown: code 0x0007
	EOF
}

@test "severity and flags follow the CPU's vendor, and an address shows only if valid" {
	requires mce:mce_record
	create errors mce:mce_record
	report mce 1 0 1 "$INTEL" c000100000000001 0 400
	report mce 1 0 1 "$AMD" 8000180000000001 0 0
	report mce 1 0 1 "$INTEL" a580000000000001 6 0
	report mce 1 0 1 "$AMD" a280000000000001 0 0
	report mce 1 0 1 "$INTEL" a000000000000001 4 0
	wait_until 30 counted errors 5
	run -0 decoded '"\(.severity) \(.address) \(.corrected_count): \(.flags | join(", "))"'
	assert_output - <<-'EOF'
		corrected null 64: valid, overflow
		uncorrected null null: valid, deferred, poison
		uncorrected 0x1 null: valid, uncorrected, address valid, signaled, action required
		fatal null null: valid, uncorrected, processor context corrupt, task context corrupt
		fatal null null: valid, uncorrected
	EOF
}

# zen BANK STATUS IPID [SYNDROME [CPUID]]
zen() {
	report mce 1 0 "$1" "$AMD" "$2" 0 0 "${5:-830f10}" "$3" "${4:-0}"
}

@test "on scalable MCA the IPID names the unit, and only a physical address is called one" {
	requires mce:mce_record
	create errors mce:mce_record
	zen 18 9c2041000000011b 9600350f00 a400002
	zen 18 9c4041000000011b 9600150f00
	zen 18 940010000001011b 9600050f00
	zen 18 9c2041000000011b 1009600350f00
	zen 18 9c2041000000011b 9600350f00 1 a90f01
	zen 0 bc00080000010135 1000b000000000
	zen 2 9400000000020136 200b000000000
	zen 5 9000000000030e0f 500b000000000
	zen 27 9000000000020e0f 1002e00000000
	zen 9 900000000000011b 377700000000
	wait_until 30 counted errors 10
	run -0 persist-ctl ras --once
	assert_line -n 0 --partial ' corrected mce:mce_record: memory controller (DRAM ECC error), CPU 0, bank 18, unit UMC, extended code 0, channel 3, chip select 2, normalized address 0x1, '
	run -0 decoded '[.severity, .class, .description, .unit, .extended_code, .channel,
		(keys[] | select(endswith("address")))] | map(. // "-") | join("|")'
	assert_output - <<-'EOF'
		corrected|memory controller|DRAM ECC error|UMC|0|3|normalized_address
		corrected|memory controller|DRAM ECC error|UMC|0|1|address
		uncorrected|memory controller|poisoned data|UMC|1|0|normalized_address
		corrected|memory controller|DRAM ECC error|UMC v2|0|-|normalized_address
		corrected|memory controller|DRAM ECC error|UMC|0|-|normalized_address
		uncorrected|cache|level 1, data, data read|load-store|1|-|address
		corrected|cache|level 2, data, data read|L2 cache|2|-|unit_address
		corrected|processor|-|execution|3|-
		corrected|fabric|-|power and interrupts|2|-
		corrected|unknown|-|0x777 type 0|0|-
	EOF
}

@test "before Zen, a DRAM error is the northbridge's, and its syndrome is not read as flags" {
	requires mce:mce_record
	create errors mce:mce_record
	report mce 1 0 4 "$AMD" 9ce0400000080a13 0 0 600f20
	report mce 1 0 2 "$AMD" 9c00400000080a13 0 0 600f20
	wait_until 30 counted errors 2
	run -0 decoded '"\(.class) \(.address) \(.syndrome): \(.flags | join(", "))"'
	assert_output - <<-'EOF'
		memory controller 0x1 null: valid, enabled, misc valid, address valid
		bus 0x1 null: valid, enabled, misc valid, address valid
	EOF
}

@test "a memory error that firmware reports is blamed on no CPU or bank" {
	modprobe test_ras
	requires mce:mce_record /sys/module/test_ras/parameters/firmware
	create errors mce:mce_record
	for severity in 1 2 3; do
		report firmware "$severity" "7ff00${severity}000"
	done
	wait_until 30 counted errors 3
	run -0 persist-ctl ras --once
	assert_line -n 0 --regexp ' corrected mce:mce_record: memory \(reported by firmware\), address 0x7ff001000$'
	run -0 decoded '"\(.severity) \(.cpu) \(.bank) \(.socket) \(.fields.bank)"'
	assert_output - <<-'EOF'
		corrected null null null 255
		uncorrected null null null 255
		fatal null null null 255
	EOF
	run -0 persist-ctl ras --summary --json
	assert_output --partial '"cpus":[],"banks":[]'
}

@test "a memory error that two sources report has two lines, and counts once" {
	requires mce:mce_record ras:mc_event
	create errors mce:mce_record ras:mc_event
	# Zen's address is not the driver's, so only their thread ties the two together.
	report edac 0x5000
	zen 18 9c2041000000011b 9600350f00
	wait_until 30 counted errors 2
	# Another page, and then the same one.
	report mce 1 0 7 "$INTEL" 9c00000000000090 0 0
	wait_until 30 counted errors 4
	report edac 0x40
	report mce 2 0 7 "$INTEL" 9c00000000000090 0 0
	wait_until 30 counted errors 8
	report edac 0
	assert_equal "$(decoded '.repeats // "-"' | xargs)" \
		'- mce:mce_record - - - mce:mce_record - mce:mce_record'
	run -0 persist-ctl ras --once
	assert_line -n 1 --regexp 'DIMM DIMM_C1, .*; also reported by mce:mce_record$'
	run -0 persist-ctl ras --summary --json
	assert_equal "$(jq -c '[.total, .cpus[], .dimms[] | .corrected]' <<<"$output")" '[5,4,4]'
}

@test "a memory failure is recorded and logged under its name in Linux 6.19 and 7.0" {
	modprobe test_renamed
	persist-ctl apply "$RAS_CONF"
	persist-ctl create all -e @ras
	assert_regex "$(attr all definition)" ' memory_failure:memory_failure_event '
	persist-ctl release all
	echo 4660 >/sys/module/test_renamed/parameters/pfn
	run -0 decoded '"\(.event) \(.source) \(.severity) \(.class) \(.fields.pfn)"'
	assert_output 'ras-memory-failure memory_failure:memory_failure_event uncorrected memory failure 4660'
}

@test "memory-controller errors are decoded" {
	requires ras:mc_event
	create errors ras:mc_event
	report mc 0 3 12340 DIMM_A1
	for type in 1 2 3 4; do
		report mc "$type" 1 0 ''
	done
	run -0 persist-ctl ras --once
	assert_line -n 0 --partial ' corrected ras:mc_event: memory (read error), DIMM DIMM_A1, count 3, location mc1:2:0:?, address 0x12340, syndrome 0xbeef, detail rank 3'
	run -0 decoded '"\(.severity) \(.dimm) \(.count) \(.address) \(.cpu)"'
	assert_output - <<-'EOF'
		corrected DIMM_A1 3 0x12340 null
		uncorrected mc1:2:0:? 1 null null
		uncorrected mc1:2:0:? 1 null null
		fatal mc1:2:0:? 1 null null
		info mc1:2:0:? 1 null null
	EOF
}

@test "PCIe errors are decoded" {
	requires ras:aer_event
	create errors ras:aer_event
	report aer 2 1041 0000:00:1c.0
	report aer 0 101000 0000:03:00.0
	report aer 1 80000020 0000:03:00.0
	run -0 decoded '"\(.severity) \(.device) \(.status): \(.description)"'
	assert_output - <<-'EOF'
		corrected 0000:00:1c.0 0x1041: receiver error, bad TLP, replay timer timeout
		uncorrected 0000:03:00.0 0x101000: poisoned TLP, unsupported request
		fatal 0000:03:00.0 0x80000020: surprise down, bit 31
	EOF
}

@test "the other sources get a severity, each by its own numbering, and their fields" {
	requires ras:{extlog_mem,non_standard,arm,memory_failure}_event
	create errors ras:{extlog_mem,non_standard,arm,memory_failure}_event
	report extlog 1
	report non_standard 1
	report memory_failure 1234
	report arm 2
	arm='unknown processor null'
	! grep -q ' sev;' "$T/events/ras/arm_event/format" || arm='uncorrected processor 5'
	run -0 decoded '"\(.severity) \(.class) \(.dimm // .device // .fields.pfn // .cpu)"'
	assert_output - <<-EOF
		fatal memory DIMM_B2
		corrected vendor-specific riser
		uncorrected memory failure 4660
		$arm
	EOF
	run -0 persist-ctl ras --once
	assert_line -n 0 --partial 'DIMM DIMM_B2, address 0x7000, '
	assert_line -n 2 --partial 'pfn 0x1234: recovery action for free buddy page: Recovered'
}

@test "text from a record stays text" {
	requires ras:mc_event
	create errors ras:mc_event
	label=$'a"\\\e[2J\n%n$(b)'
	modprobe test_ras
	# bash would write each line by itself.
	printf %s "0 1 0 $label" >request
	dd if=request of=/sys/module/test_ras/parameters/mc
	assert_equal "$(decoded .dimm)" "$label"
	assert_equal "$(persist-ctl ras --summary --json | jq -r '.dimms[].dimm')" "$label"
	for option in --once --summary; do
		run -0 persist-ctl ras "$option"
		assert_line --regexp 'DIMM a".*2J.*%n\$\(b\)'
		refute_output --partial $'\e'
	done
}

@test "the summary counts by CPU, bank, DIMM and device, and since a cursor" {
	requires mce:mce_record ras:mc_event ras:aer_event
	create errors mce:mce_record ras:mc_event ras:aer_event
	report mce 1 1 10 "$INTEL" 9000000000000001 0 0
	report mce 1 1 9 "$INTEL" 9000000000000001 0 0
	report mce 1 0 9 "$INTEL" b200000000000001 0 0
	report mc 0 5 0 A1
	report mc 1 1 0 A1
	report aer 2 1 0000:00:1c.0
	wait_until 30 counted errors 6
	run -0 persist-ctl ras --summary --cursor cursor
	assert_output - <<-'EOF'
		CORRECTED  UNCORRECTED  FATAL  INFO  UNKNOWN  WHERE
		        0            0      1     0        0  CPU 0
		        2            0      0     0        0  CPU 1
		        1            0      1     0        0  bank 9
		        1            0      0     0        0  bank 10
		        5            1      0     0        0  DIMM A1
		        1            0      0     0        0  device 0000:00:1c.0
		        8            1      1     0        0  total
	EOF
	report aer 1 20 0000:03:00.0
	run -0 persist-ctl ras --summary --json --cursor cursor
	counts='"corrected":0,"uncorrected":0,"fatal":1,"info":0,"unknown":0'
	assert_output '{"total":{'"$counts"'},"lost":0,"cpus":[],"banks":[],"dimms":[],"devices":[{"device":"0000:03:00.0",'"$counts"'}]}'
}
