# What only the plugin, the daemon and ping need.
foreach(library hwloc pmix libfabric libsystemd)
    pkg_check_modules(${library} IMPORTED_TARGET ${library})
    if(NOT ${library}_FOUND)
        list(APPEND missing ${library})
    endif()
endforeach()
if(NOT SLURM_INCLUDE_DIR)
    list(APPEND missing Slurm)
endif()
if(missing)
    message(FATAL_ERROR "The plugin needs the headers of: ${missing}. "
                        "To build the mpi-diag command alone, add -DMPI_DIAG_PLUGIN=OFF")
endif()

# PMIx's pkg-config file adds a run path, which a distribution's package must not have.
if(CMAKE_SKIP_RPATH)
    set_property(TARGET PkgConfig::pmix PROPERTY INTERFACE_LINK_OPTIONS "")
endif()

get_filename_component(slurm_prefix ${SLURM_INCLUDE_DIR} DIRECTORY)
set(SLURM_BIN_DIR ${slurm_prefix}/bin CACHE PATH "Where scontrol, squeue and srun are")
file(STRINGS ${SLURM_INCLUDE_DIR}/slurm/slurm_version.h slurm_number REGEX "SLURM_VERSION_NUMBER 0x")
string(REGEX MATCH "0x[0-9a-fA-F]+" slurm_number "${slurm_number}")
math(EXPR slurm_release "(${slurm_number} >> 16) * 100 + (${slurm_number} >> 8) % 256")
string(REGEX REPLACE "(..)$" ".\\1" SLURM_RELEASE ${slurm_release})
