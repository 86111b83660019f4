add_library(facefactor_test_support STATIC)
file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
target_sources(facefactor_test_support PRIVATE ${support_sources})
target_link_libraries(facefactor_test_support PUBLIC facefactor_io Qt6::Test)

# One program for a directory of tests, since each program costs a link and a parse of the heavy headers. Every file
# NAME_test.cpp defines a Qt Test class, ends with FACEFACTOR_TEST(NAME, Class), and is the CTest test DIRECTORY.NAME.
function(facefactor_add_tests directory)
    set(program ${directory}_tests)
    add_executable(${program})
    facefactor_add_sources(${program})
    target_link_libraries(${program} PRIVATE facefactor_test_support ${ARGN})
    target_compile_options(${program} PRIVATE -O1)
    set_target_properties(${program} PROPERTIES AUTOMOC ON
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    facefactor_precompile(${program} PRIVATE <Eigen/Core> <QTest> <format> <filesystem>)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS *_test.cpp)
    foreach(file IN LISTS files)
        get_filename_component(name ${file} NAME_WE)
        string(REGEX REPLACE "_test$" "" name ${name})
        add_test(NAME ${directory}.${name} COMMAND ${program} ${name})
        set_tests_properties(${directory}.${name} PROPERTIES
            WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
            ENVIRONMENT "QT_QPA_PLATFORM=offscreen;OMP_WAIT_POLICY=passive" SKIP_RETURN_CODE 77 TIMEOUT 600)
    endforeach()
endfunction()

foreach(directory core io document ui app install layout stored fuzz)
    add_subdirectory(${directory})
endforeach()
if(FACEFACTOR_PYTHON_PACKAGE)
    add_subdirectory(python)
endif()
add_subdirectory(bench EXCLUDE_FROM_ALL)
