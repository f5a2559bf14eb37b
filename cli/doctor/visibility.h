/* What on this site would hide users' programs from the launch checks. */
#pragma once

#include "cli/doctor/examination.h"

void examine_visibility(struct examination *here);
