#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The rules for references, against the model in programs/model/rules.h.

load ../lib/helpers

BATS_TEST_TIMEOUT=$((${BATS_TEST_TIMEOUT:-120} + ${STRESS:-0} / 15))

@test "random operations give the errnos, refcounts and files that the model does" {
	model "${SEED:-1}" $((${STRESS:-0} / 15)) >&3
}
