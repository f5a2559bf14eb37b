/*
 * Under `mpi-diag run`, gets the probe to the other hosts of an mpirun that uses ssh, and only to
 * those that have its file.
 */
#pragma once

/* Before main, with its arguments. */
void remote_shell_prepare(int count, char **arguments);
