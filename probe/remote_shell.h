/*
 * Under `mpi-diag run`, gets the probe to the other hosts of an mpirun that uses ssh, and only to
 * those that have its file.
 */
#pragma once

/* Before main, with its arguments; `count` is 0 where they are not known. */
void remote_shell_prepare(int count, char **arguments);
