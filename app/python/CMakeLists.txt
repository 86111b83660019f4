# The Python package. It is assembled in package/ of this build directory, which the tests import and pip installs.
if(NOT SKBUILD)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/python-packages.txt)
    execute_process(COMMAND ${PROJECT_SOURCE_DIR}/tools/with-python sh -c "command -v python3"
        OUTPUT_VARIABLE interpreter OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    set(Python_EXECUTABLE ${interpreter} CACHE FILEPATH "The interpreter that the Python package is built for")
    set(SKBUILD_SABI_COMPONENT Development.SABIModule)
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind 2.12 REQUIRED CONFIG HINTS ${Python_SITELIB}/nanobind/cmake)
cmake_path(GET Python_EXECUTABLE PARENT_PATH interpreter_directory)
find_program(PATCHELF patchelf HINTS ${interpreter_directory} REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS extension/*.cpp)
nanobind_add_module(facefactor_extension STABLE_ABI NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS ${sources})
get_directory_property(targets BUILDSYSTEM_TARGETS)
list(FILTER targets INCLUDE REGEX "^nanobind")
set_target_properties(${targets} PROPERTIES UNITY_BUILD OFF)
target_compile_options(${targets} PRIVATE -w)
set_target_properties(facefactor_extension PROPERTIES OUTPUT_NAME _core LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# The process may already hold an older libstdc++ and libgcc_s. So the module has its own libstdc++ and libgcc's
# arithmetic, and exports none of it. Only the unwinder is shared, since exceptions pass through TBB.
target_link_libraries(facefactor_extension PRIVATE facefactor_estimators -l:libstdc++.a gcc)
target_link_options(facefactor_extension PRIVATE -static-libstdc++ $<$<BOOL:${SKBUILD}>:-s>
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_options(facefactor_extension PRIVATE -O3)

set(package ${CMAKE_CURRENT_BINARY_DIR}/package/facefactor)
file(GLOB package_files CONFIGURE_DEPENDS facefactor/*.py facefactor/*.pyi facefactor/py.typed)
file(GLOB build_tools CONFIGURE_DEPENDS build_tools/*.py)
# The licenses of what the wheel bundles or compiles in, where Debian keeps them.
set(licensed_packages libdnnl-dev libtbb-dev libhwy-dev libsvm-dev ocl-icd-libopencl1 libeigen3-dev libspectra-dev
    libboost-dev)
list(TRANSFORM licensed_packages REPLACE ".+" "/usr/share/doc/\\0/copyright")
file(GLOB licenses ${licensed_packages} ${Python_SITELIB}/nanobind-*.dist-info/licenses/LICENSE)
add_custom_command(OUTPUT ${package}/decomposition.py
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${package}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${package}
    COMMAND ${CMAKE_COMMAND} -E copy ${package_files} $<TARGET_FILE:facefactor_extension> ${package}
    COMMAND Python::Interpreter build_tools/bundle_libraries.py ${PATCHELF}
        ${package}/$<TARGET_FILE_NAME:facefactor_extension> ${licenses}
    COMMAND Python::Interpreter build_tools/generate_estimators.py ${package}/$<TARGET_FILE_NAME:facefactor_extension>
        ${package}/decomposition.py
    DEPENDS facefactor_extension ${package_files} ${build_tools}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMENT "Assembling the Python package" VERBATIM)
add_custom_target(facefactor_python ALL DEPENDS ${package}/decomposition.py)

if(SKBUILD)
    install(DIRECTORY ${package} DESTINATION . USE_SOURCE_PERMISSIONS)
endif()
