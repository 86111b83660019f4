if(SKBUILD)
    include(${CMAKE_CURRENT_LIST_DIR}/EstimatorDependencies.cmake)
else()
    include(${CMAKE_CURRENT_LIST_DIR}/CoreDependencies.cmake)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Network Multimedia PrintSupport Test)
    find_package(QCustomPlotQt6 REQUIRED)
endif()

# Header-only and private to core/, so the installed package does not need it.
find_package(Boost 1.74 REQUIRED CONFIG)
