#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# persist-ctl ras: what it says of CXL errors. Their tracepoints differ, so every kernel runs these.

load ../lib/ras

@test "CXL errors are recorded by the ready config, and decoded" {
	requires cxl:cxl_dram
	persist-ctl apply "$RAS_CONF"
	report cxl cxl_aer_correctable_error 42 0
	report cxl cxl_aer_uncorrectable_error 2480 80
	report cxl cxl_general_media 2 ffffffffffffffff 1:20 32:4210 40:0101010b000203 50:ab
	report cxl cxl_dram 1 490002000 32:0020 40:0001057b000102 50:0304050100 55:0600
	report cxl cxl_poison 0 2 0:0230 8:02
	report cxl cxl_poison 2 0 0:0030 8:01
	report cxl cxl_memory_module 1 0 32:03020004fffbff 43:07
	report cxl cxl_overflow 2 0 2:0900
	report cxl cxl_generic_event 3 0
	run -0 persist-ctl ras --once
	device='device 0000:0d:00.0, memdev mem0, serial 0x5e71a1'
	assert_line -n 8 --partial " fatal cxl:cxl_generic_event: CXL device (a record that the kernel does not know), $device, log fatal, "
	assert_equal "$(head -n 8 <<<"$output" | cut -d' ' -f2-)" "$(
		cat <<-EOF
			corrected cxl:cxl_aer_correctable_error: CXL (memory data ECC error, physical layer error), $device, status 0x42
			uncorrected cxl:cxl_aer_uncorrectable_error: CXL (memory data ECC error, poison received, bit 13), $device, status 0x2480, first error 0x80
			uncorrected cxl:cxl_general_media: CXL memory (invalid address, host read, not repairable), $device, log failure, flags [needs replacement], device address 0x1040, channel 2, rank 3, component ab000000000000000000000000000000
			corrected cxl:cxl_dram: CXL memory (ECC error in a scrub, internal scrub), $device, log warning, address 0x490002000, device address 0x2000, channel 1, rank 2, bank group 3, dram bank 4, row 261, column 6
			uncorrected cxl:cxl_poison: CXL poison (listed, from the device, poison list overflowed), $device, device address 0x3000, length 128
			info cxl:cxl_poison: CXL poison (cleared), $device, device address 0x3000, length 64
			corrected cxl:cxl_memory_module: CXL device (temperature changed, performance degraded, temperature warning), $device, log warning, celsius -5, dirty shutdowns 0, corrected volatile 7, corrected persistent 0
			unknown cxl:cxl_overflow: CXL device (log overflowed), $device, log failure, dropped 9
		EOF
	)"
	assert_equal "$(decoded '.celsius // .row // empty' | xargs)" '261 -5'
	run -0 persist-ctl ras --summary --json
	assert_equal "$(jq -c '[.lost, .devices[][]]' <<<"$output")" '[9,"0000:0d:00.0",3,3,1,1,0]'
}

@test "a CXL port's errors and a device's sparing are decoded" {
	requires cxl:cxl_port_aer_correctable_error cxl:cxl_memory_sparing
	persist-ctl apply "$RAS_CONF"
	report cxl cxl_port_aer_correctable_error 4 0
	report cxl cxl_port_aer_uncorrectable_error 800 800
	report cxl cxl_memory_sparing 0 0 36:0100 44:030002
	run -0 decoded '"\(.severity) \(.device) \(.spares) \(.channel): \(.description)"'
	assert_output - <<-'EOF'
		corrected 0000:0c:00.0 null null: CRC threshold hit
		uncorrected 0000:0c:00.0 null null: receiver overflow
		info 0000:0d:00.0 3 2: memory sparing
	EOF
}
