#include "lib/messages/to_agent.h"

DEFINE_MESSAGE(agent_orders, "orders", MEMBER(agent_orders, job), MEMBER(agent_orders, step),
               MEMBER(agent_orders, node), MEMBER(agent_orders, owner),
               MEMBER(agent_orders, socket), MEMBER_OF(agent_orders, policy, POLICY_TYPE),
               MEMBER_OF(agent_orders, facts, STEP_FACTS_TYPE),
               MEMBER_OF(agent_orders, findings, FINDINGS_TYPE),
               MEMBER_OF(agent_orders, changes, CHANGES_TYPE), MEMBER(agent_orders, hostid),
               MEMBER(agent_orders, own_hostid), MEMBER_OF(agent_orders, units, HFI_UNITS_TYPE),
               MEMBER(agent_orders, ticket), MEMBER(agent_orders, ranks_per_context),
               MEMBER_OF(agent_orders, srun, SRUN_LINK_TYPE), MEMBER(agent_orders, srun_is_outside),
               MEMBER(agent_orders, report_file), MEMBER(agent_orders, slurm_bin),
               MEMBER(agent_orders, slurm_conf));
