# What core/ links. The installed CMake package reads this file too.
find_package(Qt6 6.4 REQUIRED COMPONENTS Core Gui)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(TBB REQUIRED)
find_package(tomlplusplus REQUIRED)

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

facefactor_import(archive archive.h archive)
facefactor_import(dnnl dnnl.h dnnl)
facefactor_import(exif libexif/exif-data.h exif)
facefactor_import(hwy hwy/highway.h hwy)
facefactor_import(jpeg jpeglib.h jpeg)
facefactor_import(matio matio.h matio)
facefactor_import(svm svm.h svm)
facefactor_import(opencv_core opencv2/core.hpp opencv_core)
facefactor_import(opencv_imgproc opencv2/imgproc.hpp opencv_imgproc)
facefactor_import(opencv_objdetect opencv2/objdetect.hpp opencv_objdetect)
