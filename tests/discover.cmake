# Read by ctest as it starts: registers each unit test, and each test in commands/, by itself.
# So a crash or a leak names its test, and a skip is counted as one.
execute_process(COMMAND ${unit_tests} --list OUTPUT_VARIABLE names RESULT_VARIABLE failure)
if(failure OR NOT names)
    message(FATAL_ERROR "${unit_tests} lists no tests: ${failure}")
endif()
string(REGEX MATCHALL "[^\n]+" names "${names}")
foreach(name IN LISTS names)
    add_test("unit: ${name}" ${unit_tests} ${name})
    set_tests_properties("unit: ${name}" PROPERTIES LABELS unit TIMEOUT 300
                         SKIP_REGULAR_EXPRESSION "SKIPPED" FAIL_REGULAR_EXPRESSION " 0 test.s. run")
endforeach()

file(GLOB files ${source}/tests/commands/*.bats)
foreach(file IN LISTS files)
    get_filename_component(label ${file} NAME_WE)
    file(STRINGS ${file} lines REGEX "^@test ")
    foreach(line IN LISTS lines)
        string(REGEX REPLACE "^@test \"(.*)\" {$" "\\1" name "${line}")
        string(REGEX REPLACE "[][.*+?^$(){}|\\]" "\\\\\\0" pattern "${name}")
        add_test("${label}: ${name}" bats --tap --print-output-on-failure --filter "^${pattern}$" ${file})
        set_tests_properties("${label}: ${name}" PROPERTIES LABELS ${label} TIMEOUT 300
                             ENVIRONMENT BUILD_DIR=${build}
                             SKIP_REGULAR_EXPRESSION "\nok 1 [^\n]* # skip"
                             FAIL_REGULAR_EXPRESSION "^1[.][.]0")
    endforeach()
endforeach()
