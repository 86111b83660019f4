add_test(NAME layout.no_cycles COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/no-cycles app core ui
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME layout.cycles_are_found COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cycles-are-found)
