set(checks programs library)
set(example_flags ${CMAKE_CXX_FLAGS})
if(FACEFACTOR_SANITIZE)
    string(APPEND example_flags " -fsanitize=${FACEFACTOR_SANITIZE}")
else()
    # The sanitisers' own libraries are not installed.
    list(APPEND checks runtime)
endif()
set(environment CXX=${CMAKE_CXX_COMPILER} "CXXFLAGS=${CMAKE_CXX_COMPILER_ARG1} ${example_flags}"
    QT_QPA_PLATFORM=offscreen OMP_WAIT_POLICY=passive)

foreach(check IN LISTS checks)
    add_test(NAME install.${check}
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with-installed ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${check})
    # Each installation writes its list of files into the build directory.
    set_tests_properties(install.${check} PROPERTIES RESOURCE_LOCK install_manifest TIMEOUT 600 SKIP_RETURN_CODE 77
        ENVIRONMENT "${environment}")
endforeach()
