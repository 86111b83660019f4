# What facefactor_estimators links, and so all that the Python package needs. The installed CMake package reads this
# file too.
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(TBB REQUIRED)

# A library that is found by its files. OpenCV's own CMake package would demand all of its modules.
function(facefactor_import name header library)
    find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES opencv4 libsvm REQUIRED)
    find_library(${name}_LIBRARY ${library} REQUIRED)
    if(NOT TARGET imported::${name})
        add_library(imported::${name} UNKNOWN IMPORTED)
    endif()
    set_target_properties(imported::${name} PROPERTIES
        IMPORTED_LOCATION ${${name}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

facefactor_import(dnnl dnnl.h dnnl)
facefactor_import(hwy hwy/highway.h hwy)
facefactor_import(svm svm.h svm)
