facefactor_add_tests(app)
# The work is in the program under test, so these need no optimization.
target_compile_options(app_tests PRIVATE -O0)
# Only the link waits for the program, which lets tools/compile-alone check these files without building it.
set_target_properties(app_tests PROPERTIES LINK_DEPENDS $<TARGET_FILE:facefactor-cli>)
target_compile_definitions(app_tests PRIVATE FACEFACTOR_CLI="$<TARGET_FILE:facefactor-cli>")
