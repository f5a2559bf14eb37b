cmake_minimum_required(VERSION 3.16)
project(mpi-diag VERSION 0.2.0 LANGUAGES C)

include(GNUInstallDirs)
option(MPI_DIAG_WERROR "Treat warnings as errors" OFF)
option(MPI_DIAG_TESTS "Build the tests and benchmarks, which need MPI and cmocka" OFF)
option(MPI_DIAG_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
find_path(SLURM_INCLUDE_DIR slurm/spank.h)
string(COMPARE NOTEQUAL "${SLURM_INCLUDE_DIR}" SLURM_INCLUDE_DIR-NOTFOUND has_slurm)
option(MPI_DIAG_PLUGIN "Build Slurm's plugin, the daemon, its hooks and ping" ${has_slurm})

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wvla
                    -Wno-unused-parameter -Wno-missing-field-initializers -Wno-format-nonliteral -fstack-protector-strong
                    $<$<BOOL:${MPI_DIAG_WERROR}>:-Werror>)
add_link_options(LINKER:--as-needed,-z,relro)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
foreach(library json-c inih libevent_core libelf libdw zlib libpcre2-8 libhs)
    pkg_check_modules(${library} REQUIRED IMPORTED_TARGET ${library})
endforeach()
if(MPI_DIAG_PLUGIN)
    include(cmake/find_slurm.cmake)
else()
    message(STATUS "Building the mpi-diag command alone, without Slurm's plugin and the daemon")
    set(SLURM_BIN_DIR /usr/bin CACHE PATH "Where scontrol, squeue and srun are")
endif()
configure_file(lib/util/paths.h.in lib/util/paths.h)

function(sanitize target)
    if(MPI_DIAG_SANITIZE)
        target_compile_options(${target} PRIVATE -fsanitize=address,undefined
                               -fno-sanitize-recover=all)
        target_link_options(${target} PUBLIC -fsanitize=address,undefined)
    endif()
endfunction()

# A part is all the sources of its folders but for the entry points, which the tests do not link.
function(add_part name)
    cmake_parse_arguments(part "" "" "FOLDERS;EXCEPT;NEEDS" ${ARGN})
    list(TRANSFORM part_FOLDERS APPEND /*.c)
    file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${part_FOLDERS})
    list(REMOVE_ITEM sources "" ${part_EXCEPT})
    add_library(${name} STATIC ${sources})
    target_link_libraries(${name} PUBLIC ${part_NEEDS})
    sanitize(${name})
endfunction()

function(add_program name destination source)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ${ARGN})
    sanitize(${name})
    if(MPI_DIAG_SANITIZE AND MPI_DIAG_TESTS)
        target_sources(${name} PRIVATE tests/sanitizer_options.c)
    endif()
    install(TARGETS ${name} DESTINATION ${destination})
    # The build folder is laid out as an installation, so that `explain` and `run` work from it.
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${destination})
endfunction()

set(libexec ${CMAKE_INSTALL_LIBEXECDIR}/mpi-diag)

# A program takes from the archive only what it calls, and links only the libraries which that needs.
set(fabric_sources lib/ping/endpoint.c lib/ping/exchange.c lib/ping/measure.c)
add_part(lib FOLDERS lib/* EXCEPT ${fabric_sources}
         NEEDS Threads::Threads PkgConfig::json-c PkgConfig::inih PkgConfig::libevent_core
               PkgConfig::libelf PkgConfig::libdw PkgConfig::zlib PkgConfig::libpcre2-8
               PkgConfig::libhs stdc++ m ${CMAKE_DL_LIBS})

add_part(agent_part FOLDERS agent EXCEPT agent/main.c NEEDS lib)
add_program(agent ${libexec} agent/main.c agent_part)
add_subdirectory(probe)

add_part(cli FOLDERS cli cli/*
         EXCEPT cli/main.c cli/ping/fabric_helper.c cli/stacks/stack_helper.c
         NEEDS lib)
add_program(mpi-diag ${CMAKE_INSTALL_BINDIR} cli/main.c cli)
add_program(stack-helper ${libexec} cli/stacks/stack_helper.c lib)

set(data ${CMAKE_INSTALL_DATADIR}/mpi-diag)
install(DIRECTORY conf/rules DESTINATION ${data})
install(FILES docs/findings.md DESTINATION ${data})
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${data})
foreach(file conf/rules docs/findings.md)
    get_filename_component(name ${file} NAME)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${file} ${PROJECT_BINARY_DIR}/${data}/${name} SYMBOLIC)
endforeach()
install(FILES packaging/completion.bash RENAME mpi-diag
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN man EXCLUDE)
install(FILES docs/man/mpi-diag.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

if(MPI_DIAG_PLUGIN)
    include(cmake/for_sites.cmake)
endif()
if(MPI_DIAG_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
