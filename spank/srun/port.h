/* The port on which srun takes its nodes' reports. */
#pragma once

/* Returns the listening socket, or -1. */
int srun_port_listen(int *port);
