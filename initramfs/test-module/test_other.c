// SPDX-License-Identifier: GPL-2.0
#define NAP	other_nap
#define WORK	other_work
#define SETUP	other_setup
#include "test_tenant.h"
