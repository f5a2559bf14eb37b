/* The launch checks of the ways between nodes. */
#include "tests/unit/launch_case.h"

#define ON_OFI MPICH("ch4:ofi")
#define ON_UCX MPICH("ch4:ucx")
#define RESOLVES_TO(addresses) .machine.host_addresses = addresses

LAUNCH_CHECK_TEST("hostname-unresolved", a_nodes_name_must_lead_to_an_address_that_others_reach)
{
    static const struct launch_case cases[] = {
        {"warning: does not resolve", OPEN_MPI("4.1.4"), RESOLVES_TO("")},
        {"warning: only to a loopback address", ON_OFI, RESOLVES_TO("127.0.1.1 ::1")},
        {"info: only to a loopback address", OPEN_MPI("4.1.4"), RESOLVES_TO("127.0.1.1")},
        {"info: only to a loopback address", ON_UCX, RESOLVES_TO("127.0.1.1")},
        {"info: could not be looked up in time", ON_OFI, .machine.name_service_hangs = true},
        {NULL, ON_OFI, RESOLVES_TO("127.0.1.1 10.0.0.1")},
        {NULL, ON_OFI, RESOLVES_TO(""), .facts.nodes = 1},
        {NULL, RESOLVES_TO("")},
    };
    assert_launch_cases("hostname-unresolved", cases, COUNT_OF(cases));
}

#define ON_TCP OPEN_MPI("4.1.4"), .components = "btl_tcp pml_ucx"
#define BRIDGED .machine.interfaces = "lo=127.0.0.1 eth0=10.0.0.1 !eth1=10.1.0.1 br0=172.17.0.1"
#define INCLUDE "OMPI_MCA_btl_tcp_if_include="
#define EXCLUDE "OMPI_MCA_btl_tcp_if_exclude="

LAUNCH_CHECK_TEST(ID_TCP_UNREACHABLE, named_interfaces_must_exist_and_the_others_are_told_to_srun)
{
    static const struct launch_case cases[] = {
        {"warning: " INCLUDE "ib0 names no interface", ON_TCP, .environment = INCLUDE "ib0"},
        {"warning: openmpi-mca-params.conf:1 names no", ON_TCP,
         .files = SITE_MCA "btl_tcp_if_include = ib0,ib1"},
        {"warning: FI_TCP_IFACE=ib0 names no", ON_OFI, .environment = "FI_TCP_IFACE=ib0"},
        {"fixed: openmpi-mca-params.conf:1 keeps TCP to the loopback", .changes = INCLUDE,
         OPEN_MPI_6, .files = SITE_MCA "btl_tcp_if_include=lo"},
        {"warning: reaches no other node |  | Name", ON_TCP,
         .environment = INCLUDE "lo,127.0.0.0/8"},
        {"warning: An administrator must", ON_TCP, .files = OVERRIDE_MCA "btl_tcp_if_include=lo"},
        {"warning: FI_TCP_IFACE=lo keeps TCP", ON_OFI, .environment = "FI_TCP_IFACE=lo"},
        {"warning: An administrator must", ON_TCP, .environment = EXCLUDE "lo,br0",
         .files = SITE_MCA "btl_tcp_if_include=lo"},
        {NULL, ON_TCP, .environment = "OMPI_MCA_pml=ucx",
         .files = SITE_MCA "btl_tcp_if_include=lo"},
        {NULL, ON_TCP, .environment = INCLUDE "lo,eth0"},
        {NULL, ON_TCP, .environment = INCLUDE "lo", .facts.nodes = 1},
        {NULL, ON_TCP, .environment = INCLUDE "lo", .files = INFINIBAND},
        {.tells = "10.0.0.1 eth0, 172.17.0.1 br0", ON_TCP, BRIDGED},
        {.tells = "10.0.0.1 eth0", ON_TCP, BRIDGED, .environment = EXCLUDE "lo,br0"},
        {NULL, ON_TCP, BRIDGED, .environment = EXCLUDE "172.17.0.0/16"},
        {NULL, ON_TCP, .environment = INCLUDE "ib0,eth0"},
        {NULL, ON_TCP, .environment = INCLUDE "10.9.0.0/16"},
        {NULL, ON_TCP, .environment = INCLUDE "ib0", .facts.nodes = 1},
        {NULL, ON_TCP, .environment = INCLUDE "ib0", .files = INFINIBAND},
        {NULL, ON_TCP " btl_openib", .environment = INCLUDE "ib0 OMPI_MCA_pml=ob1",
         .files = INFINIBAND},
        {NULL, ON_TCP, .environment = INCLUDE "ib0 OMPI_MCA_pml=ob1", .files = OMNI_PATH},
        {NULL, ON_TCP, .environment = INCLUDE "ib0 OMPI_MCA_pml=ob1",
         .files = "sys/class/infiniband/qib0"},
        {NULL, ON_TCP, .environment = INCLUDE "ib0 OMPI_MCA_btl=^tcp"},
        {NULL, ON_OFI, .environment = "FI_TCP_IFACE=eth0"},
        {NULL, ON_UCX, .environment = "FI_TCP_IFACE=ib0"},
    };
    assert_launch_cases(ID_TCP_UNREACHABLE, cases, COUNT_OF(cases));
}

#define WITH_UCX OPEN_MPI("4.1.4"), .components = "pml_ucx"

LAUNCH_CHECK_TEST("ucx-unavailable", what_is_demanded_of_ucx_must_be_on_the_node)
{
    static const struct launch_case cases[] = {
        {"warning: which Open MPI 4.1.4 was built without", OPEN_MPI("4.1.4"),
         .environment = "OMPI_MCA_pml=ucx"},
        {"warning: declines on a node without InfiniBand", WITH_UCX, .files = USER_MCA "pml=ucx"},
        {"warning: names no device", ON_UCX, .environment = "UCX_NET_DEVICES=mlx5_1:1",
         .files = INFINIBAND},
        {"warning: leaves no transport", ON_UCX, .environment = "UCX_TLS=sm,self,cuda_copy"},
        {"warning: leaves no transport", ON_UCX, .environment = "UCX_TLS=rc_x,sm"},
        {"warning: leaves no transport", ON_UCX, .environment = "UCX_TLS=ud_v,dc_x,gdr_copy,rocm"},
        {NULL, WITH_UCX, .environment = "OMPI_MCA_pml=ucx", .files = INFINIBAND},
        {NULL, WITH_UCX, .environment = "OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any"},
        {NULL, OPEN_MPI("4.1.4"), .environment = "OMPI_MCA_pml=ucx,ob1"},
        {NULL, ON_UCX, .environment = "UCX_NET_DEVICES=mlx5_0:1 UCX_TLS=rc", .files = INFINIBAND},
        {NULL, ON_UCX, .environment = "UCX_NET_DEVICES=eth0 UCX_TLS=sm,tcp"},
        {NULL, ON_UCX, .environment = "UCX_NET_DEVICES=all UCX_TLS=^sm"},
        {NULL, ON_UCX, .environment = "UCX_TLS=sm", .facts.nodes = 1},
        {NULL, ON_OFI, .environment = "UCX_TLS=sm"},
    };
    assert_launch_cases("ucx-unavailable", cases, COUNT_OF(cases));
}

#define WITH_MTL OPEN_MPI("5.0.3"), .components = "pml_ob1 pml_cm mtl_ofi"
#define SITE_PSM2 .files = SITE_MCA "mtl_ofi_provider_include = psm2"

LAUNCH_CHECK_TEST(ID_OFI_PROVIDER, a_chosen_provider_needs_its_adapter_and_its_file)
{
    static const struct launch_case cases[] = {
        {"warning: FI_PROVIDER=psm2 needs an adapter", ON_OFI, .environment = "FI_PROVIDER=psm2",
         .files = INFINIBAND},
        {"warning: needs an adapter", ON_OFI, .environment = "FI_PROVIDER=Verbs;ofi_rxm"},
        {"warning: holds no provider", ON_OFI, .environment = "FI_PROVIDER_PATH=~/lib"},
        {NULL, ON_OFI, .environment = "FI_PROVIDER=psm2", .files = OMNI_PATH},
        {"warning: I_MPI_OFI_PROVIDER=mlx needs", INTELS_MPI,
         .environment = "I_MPI_OFI_PROVIDER=mlx"},
        {NULL, INTELS_MPI, .environment = "I_MPI_OFI_PROVIDER=mlx I_MPI_FABRICS=shm"},
        {NULL, ON_OFI, .environment = "I_MPI_OFI_PROVIDER=mlx"},
        {NULL, ON_OFI, .environment = "FI_PROVIDER=mlx", .files = "sys/class/infiniband/ibp59s0"},
        {"warning: openmpi-mca-params.conf:1 needs", WITH_MTL, SITE_PSM2,
         .environment = "OMPI_MCA_pml=cm"},
        {"warning: provider_include=psm2 needs", WITH_MTL,
         .environment = "OMPI_MCA_mtl_ofi_provider_include=psm2"},
        {NULL, WITH_MTL, SITE_PSM2},
        {NULL, ON_OFI, .environment = "FI_PROVIDER=cxi,tcp"},
        {NULL, ON_OFI, .environment = "FI_PROVIDER=^psm2"},
        {NULL, ON_OFI, .environment = "FI_PROVIDER_PATH=~/bin:~/lib", .files = "lib/libtcp-fi.so"},
        {NULL, ON_OFI, .environment = "FI_PROVIDER_PATH=relative"},
        {NULL, ON_UCX, .environment = "FI_PROVIDER=psm2"},
    };
    assert_launch_cases(ID_OFI_PROVIDER, cases, COUNT_OF(cases));
}

LAUNCH_CHECK_TEST("cxi-no-vni", slingshot_needs_a_vni_wherever_the_adapter_is_opened)
{
    static const struct launch_case cases[] = {
        {"warning: SwitchType=switch/hpe_slingshot", CRAY_MPICH, .files = SLINGSHOT},
        {"warning: Take no_vni out of --network or", CRAY_MPICH, .files = SLINGSHOT,
         .environment = "SLURM_NETWORK=depth=2,no_vni"},
        {"warning: Start the ranks with srun", ON_OFI, .files = SLINGSHOT,
         .facts.rank.launcher = LAUNCHER_HYDRA},
        {"warning: --network=single_node_vni", ON_OFI, .files = SLINGSHOT, .facts.nodes = 1},
        {NULL, CRAY_MPICH, .files = SLINGSHOT, .facts.nodes = 1},
        {NULL, CRAY_MPICH, .files = SLINGSHOT, .environment = "SLINGSHOT_VNIS=1034"},
        {NULL, ON_OFI, .files = SLINGSHOT, .environment = "FI_PROVIDER=tcp"},
        {NULL, ON_UCX, .files = SLINGSHOT},
        {NULL, ON_OFI, .files = INFINIBAND},
    };
    assert_launch_cases("cxi-no-vni", cases, COUNT_OF(cases));
}

#define OSC .components = "osc_rdma osc_pt2pt osc_ucx btl_ofi pml_cm"
#define WINDOWS OPEN_MPI("4.1.4"), OSC, .program.imports = "MPI_Win_create"
#define NO_OSC "osc = ^ucx,pt2pt;"

LAUNCH_CHECK_TEST("rma-window-failed", only_the_sites_exclusion_of_one_sided_transports_is_lifted)
{
    static const struct launch_case cases[] = {
        {"fixed: openmpi-mca-params.conf:1 leaves Open MPI no one-sided",
         .changes = "OMPI_MCA_osc=^ucx", WINDOWS, .files = SITE_MCA NO_OSC},
        {"fixed: osc = ^ucx,pt2pt", .changes = "OMPI_MCA_osc=^pt2pt", OPEN_MPI("4.1.4"), OSC,
         .program.imports = "mpi_win_allocate_ MPI_Init_thread", .files = SITE_MCA NO_OSC},
        {"fixed: osc = rdma", .changes = "OMPI_MCA_osc=rdma,pt2pt", WINDOWS,
         .files = SITE_MCA "osc = rdma"},
        {"fixed: no one-sided", .changes = "OMPI_MCA_osc=^ucx", .tells = "libfabric, fix ^ofi",
         WINDOWS, .files = OMNI_PATH SITE_MCA NO_OSC, .facts.exclude_btl = "ofi"},
        {"info: the program cannot be seen", "", "OMPI_MCA_osc=", WINDOWS, .command = "script",
         .files = SITE_MCA NO_OSC},
        {"warning: Drop that setting", WINDOWS, .environment = "OMPI_MCA_osc=rdma"},
        {"warning: Drop that setting", WINDOWS, .files = USER_MCA NO_OSC},
        {"warning: an administrator must change the line", WINDOWS, .files = OVERRIDE_MCA NO_OSC},
        {NULL, WINDOWS},
        {NULL, WINDOWS, .files = SITE_MCA "osc = ^pt2pt"},
        {NULL, WINDOWS, .files = SITE_MCA NO_OSC, .environment = "OMPI_MCA_osc=pt2pt"},
        {NULL, WINDOWS, .files = OMNI_PATH SITE_MCA NO_OSC},
        {NULL, WINDOWS, .files = SITE_MCA NO_OSC, .facts.nodes = 1},
        {NULL, WINDOWS, .command = "script", .files = SITE_MCA "osc = rdma"},
        {NULL, WINDOWS, .command = "script", .files = SITE_MCA NO_OSC,
         .scope = CHECKS_FOR_ANY_NODE},
        {NULL, OPEN_MPI("4.1.4"), OSC, .files = SITE_MCA NO_OSC},
        {NULL, OPEN_MPI("5.0.3"), OSC, .program.imports = "MPI_Win_create",
         .files = SITE_MCA NO_OSC},
    };
    assert_launch_cases("rma-window-failed", cases, COUNT_OF(cases));
}

#define ASKS_FOR(level)                                                                            \
    .facts.has_probe = true, .facts.rank = {.is_known = true, .thread_level = (level)}
enum { SINGLE, FUNNELED, SERIALIZED, MULTIPLE };

LAUNCH_CHECK_TEST("rma-window-failed", the_transport_follows_the_thread_level_that_a_rank_asks_for)
{
    static const struct launch_case cases[] = {
        {"fixed: no one-sided", .changes = "OMPI_MCA_osc=^ucx", WINDOWS, ASKS_FOR(SINGLE),
         .files = SITE_MCA NO_OSC},
        {"fixed: no one-sided", .changes = "OMPI_MCA_osc=^ucx", OPEN_MPI("4.1.4"), OSC,
         .program.imports = "MPI_Win_create MPI_Init_thread", ASKS_FOR(SERIALIZED),
         .files = SITE_MCA NO_OSC},
        {"fixed: no one-sided", .changes = "OMPI_MCA_osc=^pt2pt", WINDOWS, ASKS_FOR(MULTIPLE),
         .files = SITE_MCA NO_OSC},
        {"fixed: no one-sided", .changes = "OMPI_MCA_osc=^pt2pt", WINDOWS,
         ASKS_FOR(THREAD_LEVEL_UNKNOWN), .files = SITE_MCA NO_OSC},
        /* It may yet load code that makes windows. */
        {.changes = "OMPI_MCA_osc=^ucx",
         OPEN_MPI("4.1.4"),
         OSC,
         ASKS_FOR(FUNNELED),
         .files = SITE_MCA NO_OSC},
        {"info: unless the program is seen at MPI_Init", "", "OMPI_MCA_osc=", WINDOWS,
         .facts.has_probe = true, .files = SITE_MCA NO_OSC},
        {"warning: Drop that setting", WINDOWS, ASKS_FOR(SINGLE), .files = USER_MCA NO_OSC},
        {NULL, OPEN_MPI("4.1.4"), OSC, ASKS_FOR(SINGLE), .files = USER_MCA NO_OSC},
        {NULL, WINDOWS, ASKS_FOR(SINGLE), .facts.nodes = 1, .files = SITE_MCA NO_OSC},
        {NULL, WINDOWS, ASKS_FOR(MULTIPLE)},
    };
    assert_launch_cases("rma-window-failed", cases, COUNT_OF(cases));
}

#define HFI .facts.exclude_btl = "ofi"
#define ON_PSM2 OPEN_MPI("4.1.4"), .components = "pml_cm mtl_psm2"
#define LIBFABRIC(providers) .libraries = {{"libfabric.so.1", .constants = (providers)}}
#define PSM2 "psmx2_getinfo|"
#define OPX "FI_OPX_UUID|endpoints_per_hfi_context"
#define WITH_BTL ON_PSM2 " btl_ofi"

/* contexts.c has the table of what follows from the route. */
LAUNCH_CHECK_TEST(ID_HFI_CONTEXTS, the_route_to_an_omni_path_adapter_follows_from_the_mpi)
{
    static const struct launch_case cases[] = {
        {.tells = "psm2, certain", HFI, ON_PSM2},
        {.tells = "no route", HFI, ON_PSM2, .facts.nodes = 1},
        {.tells = "psm2, certain",
         HFI,
         ON_PSM2,
         .facts.nodes = 1,
         .environment = "PSM2_DEVICES=self,HFI"},
        {.tells = "no route", HFI, ON_PSM2, .environment = "OMPI_MCA_pml=ob1"},
        {.tells = "libfabric", HFI, OPEN_MPI("4.1.4"), .components = "pml_cm mtl_ofi"},
        {.tells = "unknown, Open MPI 5.0.3",
         HFI,
         OPEN_MPI("5.0.3"),
         .components = "pml_cm mtl_ofi"},
        {.tells = "libfabric", HFI, ON_OFI},
        {.tells = "no route", HFI, ON_OFI, .environment = "FI_PROVIDER=tcp"},
        {.tells = "unknown, libfabric's opx provider",
         HFI,
         ON_OFI,
         .environment = "FI_PROVIDER=opx"},
        {.tells = "libfabric", HFI, ON_OFI, LIBFABRIC(PSM2 OPX)},
        {.tells = "opx", HFI, ON_OFI, LIBFABRIC(PSM2 OPX), .environment = "FI_PROVIDER=^psm2"},
        {.tells = "opx", HFI, ON_OFI, LIBFABRIC(OPX)},
        {.tells = "old opx", HFI, ON_OFI, LIBFABRIC("FI_OPX_UUID")},
        {.tells = "no route", HFI, ON_OFI, LIBFABRIC("psm2|opx")},
        {.tells = "opx",
         HFI,
         INTELS_MPI,
         LIBFABRIC(PSM2 OPX),
         .environment = "I_MPI_OFI_PROVIDER=opx"},
        {.tells = "no route",
         HFI,
         INTELS_MPI,
         LIBFABRIC(PSM2),
         .environment = "I_MPI_OFI_PROVIDER=psm3"},
        {.tells = "libfabric",
         HFI,
         INTELS_MPI,
         .environment = "FI_PROVIDER_PATH=~/lib",
         .libraries = {{"libfabric.so.1", .constants = "psm2"},
                       {"libpsmx2-fi.so", .constants = PSM2}}},
        {.tells = "opx",
         HFI,
         OPEN_MPI("5.0.3"),
         .components = "pml_cm mtl_ofi",
         LIBFABRIC(PSM2 OPX),
         .files = SITE_MCA "mtl_ofi_provider_include = opx"},
        {.tells = "opx",
         HFI,
         WITH_MTL,
         LIBFABRIC(PSM2 OPX),
         .environment = "OMPI_MCA_mtl_ofi_provider_exclude=shm,psm2"},
        {.tells = "opx",
         HFI,
         WITH_MTL,
         LIBFABRIC(PSM2 OPX),
         .environment = "OMPI_MCA_mtl_ofi_provider_include=opx",
         .files = SITE_MCA "mtl_ofi_provider_exclude = opx"},
        {.tells = "libfabric",
         HFI,
         ON_OFI,
         LIBFABRIC(PSM2 OPX),
         .environment = "FI_PROVIDER=^psm2;ofi_rxd"},
        {NULL, ON_PSM2},
    };
    assert_launch_cases(ID_HFI_CONTEXTS, cases, COUNT_OF(cases));
}

LAUNCH_CHECK_TEST(ID_HFI_CONTEXTS, other_devices_launchers_and_btl_settings_bear_on_that_route)
{
    static const struct launch_case cases[] = {
        {.tells = "psm2", HFI, MPICH("ch3:psm")},
        {.tells = "no route", HFI, ON_UCX},
        {.tells = "unknown, MPICH 4.1.2", HFI, MPICH("")},
        {.tells = "launcher, fix ^ofi", HFI, .facts.is_batch = true},
        {.tells = "launcher, fix ^ofi", HFI, .command = "mpirun", .files = "bin/mpirun"},
        {.tells = "fix ^ofi", HFI, .command = "script"},
        {.tells = "psm2, certain, fix ^uct,ofi", HFI, WITH_BTL, .files = SITE_MCA "btl = ^uct"},
        {.tells = "psm2, certain", HFI, WITH_BTL, .environment = "OMPI_MCA_btl=^ofi"},
        {.tells = "psm2, certain, chosen by OMPI_MCA_btl=self,ofi",
         HFI,
         WITH_BTL,
         .environment = "OMPI_MCA_btl=self,ofi"},
        {.tells = "psm2, certain, chosen by OMPI_MCA_btl=^uct",
         HFI,
         WITH_BTL,
         .command = "/usr/bin/env OMPI_MCA_btl=^uct app",
         .files = "usr/bin/env"},
        {NULL, HFI, WITH_BTL, .scope = CHECKS_WITHOUT_FILES},
        {NULL, WITH_BTL},
    };
    assert_launch_cases(ID_HFI_CONTEXTS, cases, COUNT_OF(cases));
}
