pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

add_subdirectory(programs)

add_library(hfi-sim MODULE hfi-sim/preload.c hfi-sim/driver.c)
set_target_properties(hfi-sim PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY programs/bin)
target_link_libraries(hfi-sim PRIVATE ${CMAKE_DL_LIBS})

file(GLOB units CONFIGURE_DEPENDS unit/*.c)
add_executable(unit-tests ${units})
target_link_libraries(unit-tests PRIVATE cli plugin daemon hooks PkgConfig::cmocka)
target_compile_definitions(unit-tests PRIVATE SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}"
                           BUILT_AGENT="$<TARGET_FILE:agent>")
add_dependencies(unit-tests agent)
sanitize(unit-tests)

add_executable(micro-benchmarks bench/micro.c)
target_link_libraries(micro-benchmarks PRIVATE plugin PkgConfig::hwloc)

# Only clang can link it; see tests/fuzz/run.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/targets.c)
target_link_libraries(fuzzer PRIVATE cli plugin daemon hooks -fsanitize=fuzzer)
target_compile_definitions(fuzzer PRIVATE SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}")
sanitize(fuzzer)

file(GENERATE OUTPUT quick-tests.cmake CONTENT "set(unit_tests [[$<TARGET_FILE:unit-tests>]])
set(source [[${PROJECT_SOURCE_DIR}]])
set(build [[${PROJECT_BINARY_DIR}]])
include([[${CMAKE_CURRENT_SOURCE_DIR}/discover.cmake]])\n")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/quick-tests.cmake)
