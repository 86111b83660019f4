# The system's GCC libraries may be too old for what this compiler makes, so the programs carry the compiler's own.
# They stay shared: Qt, OpenCV and TBB load libstdc++ too, and exceptions and streams must pass through one copy.
set(gcc_runtime_directory lib/facefactor)
set(gcc_runtime_files "")
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${gcc_runtime_directory})
foreach(name libstdc++.so.6 libgcc_s.so.1 libgomp.so.1)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${name}
        OUTPUT_VARIABLE original OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    set(copy ${PROJECT_BINARY_DIR}/${gcc_runtime_directory}/${name})
    execute_process(COMMAND ${CMAKE_STRIP} --strip-unneeded -o ${copy} ${original} COMMAND_ERROR_IS_FATAL ANY)
    # A search path that suited the compiler's directory would lead out of ours.
    file(RPATH_REMOVE FILE ${copy})
    list(APPEND gcc_runtime_files ${copy})
endforeach()

execute_process(COMMAND ${CMAKE_CXX_COMPILER} --version OUTPUT_VARIABLE gcc_build COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "\\([^\n]*" gcc_build "${gcc_build}")
configure_file(${CMAKE_CURRENT_LIST_DIR}/gcc-copyright.in ${gcc_runtime_directory}/copyright @ONLY)
list(APPEND gcc_runtime_files ${PROJECT_BINARY_DIR}/${gcc_runtime_directory}/copyright)

set(CMAKE_BUILD_RPATH ${PROJECT_BINARY_DIR}/${gcc_runtime_directory})
