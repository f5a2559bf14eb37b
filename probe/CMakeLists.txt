# The loader puts its name for the processor in place of $PLATFORM in the probe's path. So a 32-bit
# program finds an empty library there, and prints no error. The probe is for x86-64 alone.
set(folder ${libexec}/probe)
install(DIRECTORY DESTINATION ${folder})
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    return()
endif()

# Whatever a distribution adds to its flags, nothing here may call the C library.
set(CMAKE_C_FLAGS "")
set(CMAKE_MODULE_LINKER_FLAGS "")
add_compile_options(-ffreestanding -fno-stack-protector -fvisibility=hidden -U_FORTIFY_SOURCE
                    -fasynchronous-unwind-tables -fcf-protection -fno-lto -g)
add_link_options(-nostdlib LINKER:--hash-style=both,-z,now,-z,noexecstack,-z,noseparate-code)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(probe MODULE ${sources})
file(GENERATE OUTPUT empty.c CONTENT "")
add_library(probe-32 MODULE ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
target_compile_options(probe-32 PRIVATE -m32)
target_link_options(probe-32 PRIVATE -m32)
set_target_properties(probe probe-32 PROPERTIES PREFIX "" OUTPUT_NAME mpi-diag-probe)
set_target_properties(probe PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}/x86_64)
set_target_properties(probe-32 PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}/i686)
install(TARGETS probe DESTINATION ${folder}/x86_64)
install(TARGETS probe-32 DESTINATION ${folder}/i686)

function(install_link target name destination)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${destination})
    file(CREATE_LINK ${target} ${PROJECT_BINARY_DIR}/${destination}/${name} SYMBOLIC)
    install(FILES ${PROJECT_BINARY_DIR}/${destination}/${name} DESTINATION ${destination})
endfunction()
foreach(platform haswell xeon_phi)
    install_link(x86_64 ${platform} ${folder})
endforeach()
foreach(platform i386 i486 i586)
    install_link(i686 ${platform} ${folder})
endforeach()
# Jobs that were started under version 0.1 have this name in LD_PRELOAD.
install_link(probe/x86_64/mpi-diag-probe.so allow-ptrace.so ${libexec})
