/* Under `mpi-diag run`, has gethostid ask the agent, in a process that has loaded an MPI. */
#pragma once

void hostid_divert(void);
