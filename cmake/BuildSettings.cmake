# Compiler settings that every target shares. There is no -march: vector code picks its instructions at run time.
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_AUTOGEN_ORIGIN_DEPENDS OFF)
# moc needs no library's headers, and would spend most of its time on Eigen's and Qt's.
set(CMAKE_AUTOMOC_INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR})
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Parsing Eigen, Qt and <format> is most of the compile time, so sources are compiled in batches.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile sources in batches")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 20 CACHE STRING "Sources in each batch")

find_program(CCACHE ccache)
if(CCACHE)
    # The sloppiness lets ccache keep objects that were built with a precompiled header. In depend mode, a miss costs
    # no extra run of the preprocessor.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_DEPEND=1
        CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
endif()
find_program(MOLD mold)
if(MOLD)
    set(CMAKE_LINKER_TYPE MOLD)
endif()
add_link_options(LINKER:--as-needed)

add_compile_options(-fno-semantic-interposition -fvisibility-inlines-hidden -Wall -Wextra -Wpedantic -Wshadow
    -Wnon-virtual-dtor -Woverloaded-virtual -Wold-style-cast -Wfloat-conversion -Wimplicit-fallthrough -Wformat=2
    $<$<BOOL:${FACEFACTOR_WERROR}>:-Werror>)
if(CMAKE_UNITY_BUILD)
    # GCC takes a source that a unity file includes for a header, and objects to its private types.
    add_compile_options(-Wno-subobject-linkage)
endif()
if(FACEFACTOR_SANITIZE)
    set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -DNDEBUG")
    add_compile_options(-fsanitize=${FACEFACTOR_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${FACEFACTOR_SANITIZE})
endif()

# Adds every source below the current directory to a target, so that a new file needs no entry anywhere.
function(facefactor_add_sources target)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
    target_sources(${target} PRIVATE ${sources})
    # Otherwise moc does not notice a new file.
    file(REMOVE ${CMAKE_CURRENT_BINARY_DIR}/${target}_autogen/timestamp)
endfunction()

# A unity build parses the heavy headers rarely enough already.
function(facefactor_precompile target)
    if(NOT CMAKE_UNITY_BUILD)
        target_precompile_headers(${target} ${ARGN})
    endif()
endfunction()
