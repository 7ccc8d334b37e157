/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The two writers of the race. The auditor stays on CPU 0, and the roamer never comes there. So
 * the auditor knows what ring 0 of its event, the ledger, must add up to.
 */
#ifndef TEST_RACE_AUDIT_H
#define TEST_RACE_AUDIT_H

void step_roam(void);
void step_audit(void);

#endif
