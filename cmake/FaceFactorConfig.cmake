# find_package(FaceFactor) gives FaceFactor::estimators, ::core and ::io, which bring C++23 with them.
if(CMAKE_VERSION VERSION_LESS 4.4)
    message(FATAL_ERROR "FaceFactor needs CMake 4.4 or later, but this is ${CMAKE_VERSION}.")
endif()
include(${CMAKE_CURRENT_LIST_DIR}/Compiler.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/CoreDependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/FaceFactorTargets.cmake)
