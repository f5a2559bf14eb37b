# What an administrator installs: the plugin, the daemon, its hooks, and ping's helper.
add_part(plugin FOLDERS spank spank/* EXCEPT spank/plugin.c NEEDS lib)
target_include_directories(plugin SYSTEM PUBLIC ${SLURM_INCLUDE_DIR} ${pmix_INCLUDE_DIRS})
add_library(spank_mpi_diag MODULE spank/plugin.c)
set_target_properties(spank_mpi_diag PROPERTIES PREFIX "")
target_link_libraries(spank_mpi_diag PRIVATE plugin)
# A thread that is stuck in PMIx outlives the step, so Slurm must not unload its code.
target_link_options(spank_mpi_diag PRIVATE LINKER:-z,nodelete
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/spank/exports.map)
install(TARGETS spank_mpi_diag DESTINATION ${CMAKE_INSTALL_LIBDIR}/slurm)

add_part(daemon FOLDERS daemon EXCEPT daemon/main.c NEEDS lib PkgConfig::hwloc
         PkgConfig::libsystemd)
add_program(mpi-diagd ${CMAKE_INSTALL_SBINDIR} daemon/main.c daemon)

add_part(hooks FOLDERS prolog EXCEPT prolog/prolog.c prolog/epilog.c prolog/healthcheck.c NEEDS lib)
foreach(hook prolog epilog healthcheck)
    add_program(${hook} ${libexec} prolog/${hook}.c hooks)
endforeach()

target_sources(lib PRIVATE ${fabric_sources})
target_include_directories(lib SYSTEM PRIVATE ${pmix_INCLUDE_DIRS} ${libfabric_INCLUDE_DIRS})
add_program(fabric-helper ${libexec} cli/ping/fabric_helper.c cli lib PkgConfig::libfabric
            PkgConfig::pmix)

foreach(sample plugstack.conf slurm.conf)
    configure_file(conf/${sample}.in conf/${sample})
endforeach()
foreach(unit mpi-diagd.service mpi-diag-metrics.service)
    configure_file(packaging/${unit}.in ${unit} @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${unit} DESTINATION lib/systemd/system)
endforeach()
install(FILES packaging/mpi-diag-metrics.timer DESTINATION lib/systemd/system)
install(FILES conf/mpi-diag.conf conf/alerts.yml conf/ignore-options.c
              ${PROJECT_BINARY_DIR}/conf/plugstack.conf
              ${PROJECT_BINARY_DIR}/conf/slurm.conf DESTINATION ${data})
foreach(page mpi-diag.conf.5 mpi-diagd.8 spank_mpi_diag.8)
    string(REGEX MATCH ".$" section ${page})
    install(FILES docs/man/${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
endforeach()
