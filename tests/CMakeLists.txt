pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

add_subdirectory(programs)

add_library(hfi-sim MODULE hfi-sim/preload.c hfi-sim/driver.c)
set_target_properties(hfi-sim PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY programs/bin)
target_link_libraries(hfi-sim PRIVATE ${CMAKE_DL_LIBS})

# Sends the target's calls of each function that the file names in STAND_IN to its stand-in.
function(link_stand_ins target file)
    file(STRINGS ${file} lines REGEX "^STAND_IN")
    string(REGEX MATCHALL "[a-z][a-z_0-9]*" functions "${lines}")
    list(TRANSFORM functions PREPEND LINKER:--wrap=)
    target_link_options(${target} PRIVATE ${functions})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endfunction()

file(GLOB units CONFIGURE_DEPENDS unit/*.c)
add_executable(unit-tests ${units})
target_link_libraries(unit-tests PRIVATE agent_part cli plugin daemon hooks PkgConfig::cmocka)
link_stand_ins(unit-tests unit/fake_machine.c)
target_compile_definitions(unit-tests PRIVATE SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}"
                           BUILT_AGENT="$<TARGET_FILE:agent>")
add_dependencies(unit-tests agent)
sanitize(unit-tests)

add_executable(micro-benchmarks bench/micro.c)
target_link_libraries(micro-benchmarks PRIVATE plugin PkgConfig::hwloc)
add_executable(width bench/width.c)
target_link_libraries(width PRIVATE plugin)

# Every build compiles the targets, so that they keep up with the code. Only clang can link them.
file(GLOB fuzz_targets CONFIGURE_DEPENDS fuzz/*.c)
add_library(fuzz-targets OBJECT ${fuzz_targets})
target_link_libraries(fuzz-targets PUBLIC agent_part cli plugin daemon hooks)
target_compile_definitions(fuzz-targets PRIVATE SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}")
sanitize(fuzz-targets)
add_executable(fuzzer EXCLUDE_FROM_ALL)
target_link_libraries(fuzzer PRIVATE fuzz-targets -fsanitize=fuzzer)
link_stand_ins(fuzzer fuzz/main.c)
link_stand_ins(fuzzer fuzz/system.c)

file(GENERATE OUTPUT quick-tests.cmake CONTENT "set(unit_tests [[$<TARGET_FILE:unit-tests>]])
set(source [[${PROJECT_SOURCE_DIR}]])
set(build [[${PROJECT_BINARY_DIR}]])
include([[${CMAKE_CURRENT_SOURCE_DIR}/discover.cmake]])\n")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/quick-tests.cmake)
