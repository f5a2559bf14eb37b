/*
 * A container inherits LD_PRELOAD but not the probe's file, and its loader would complain at every
 * exec. So in a program that starts one, the probe either has its folder mounted there, or takes
 * itself out of the variable. It edits the environment in place, as Go reads the original list.
 */
#pragma once

void containers_prepare(char **environment);
