cmake_minimum_required(VERSION 4.4)
project(FaceFactor VERSION 0.1.0 DESCRIPTION "A face-recognition workbench" LANGUAGES C CXX)

option(FACEFACTOR_WERROR "Treat warnings as errors" OFF)
set(FACEFACTOR_SANITIZE "" CACHE STRING "Sanitisers to build with: address,undefined or thread")

include(cmake/BuildSettings.cmake)
include(cmake/Dependencies.cmake)
include(CTest)

add_subdirectory(core)
add_subdirectory(ui)
add_subdirectory(app)
include(cmake/Install.cmake)
include(cmake/Package.cmake)
if(BUILD_TESTING)
    add_subdirectory(tests)
endif()
