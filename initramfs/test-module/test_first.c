// SPDX-License-Identifier: GPL-2.0
#define NAP	first_nap
#define WORK	first_work
#define SETUP	first_setup
#include "test_tenant.h"
