# The compiler that FaceFactor needs. The installed CMake package reads this file too.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
    message(FATAL_ERROR "FaceFactor needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID} "
        "${CMAKE_CXX_COMPILER_VERSION}. Name another in CXX, and configure with --fresh. FaceFactor's "
        "docs/installing.md says where to get one.")
endif()
