# SPDX-License-Identifier: GPL-2.0
# guest-kernel: any
# The filters' parser and evaluator, in user space. The checks are in programs/fuzz-filter/.

load ../lib/helpers

@test "a filter passes what C would, and a mutated one is refused or stays within the record" {
	fuzz-filter 5000
}
