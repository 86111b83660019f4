# Three libraries, so that the compiler keeps OpenCV out of the estimators, and Qt out of all but io/ and report/.
function(facefactor_add_core_library target)
    list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
    add_library(${target} STATIC ${sources})
endfunction()

# Matrices in, matrices out.
facefactor_add_core_library(facefactor_estimators base linalg estimators)
target_include_directories(facefactor_estimators PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_features(facefactor_estimators INTERFACE cxx_std_23)
target_compile_definitions(facefactor_estimators PUBLIC EIGEN_DONT_PARALLELIZE)
target_link_libraries(facefactor_estimators
    PUBLIC Eigen3::Eigen
    PRIVATE OpenMP::OpenMP_CXX TBB::tbb imported::dnnl imported::hwy imported::svm
        $<BUILD_LOCAL_INTERFACE:Boost::headers>)
facefactor_precompile(facefactor_estimators PRIVATE <Eigen/Core> <format> <algorithm> <functional> <map> <memory>
    <mutex> <optional> <string> <variant> <vector>)

# A stored result is reused only by the code that computed it. The data's own fingerprint covers what io/ reads.
file(GLOB_RECURSE computing_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.h *.inc)
list(FILTER computing_files EXCLUDE REGEX "^(io|report)/")
add_custom_command(OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/code_fingerprint.h
    COMMAND ${CMAKE_COMMAND} "-DSOURCES=${computing_files}" -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/code_fingerprint.h
        -P ${PROJECT_SOURCE_DIR}/cmake/CodeFingerprint.cmake
    DEPENDS ${computing_files} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
set_source_files_properties(base/version.cpp PROPERTIES
    COMPILE_DEFINITIONS FACEFACTOR_VERSION="${PROJECT_VERSION}" SKIP_PRECOMPILE_HEADERS ON
    INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR} OBJECT_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/code_fingerprint.h)

# Each is the only user of a library's heavy headers, which a unity batch would parse on every rebuild.
set_source_files_properties(estimators/metrics/distributions.cpp linalg/onednn.cpp
    PROPERTIES SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)

# Highway includes each of these once for every instruction set.
file(GLOB simd_sources CONFIGURE_DEPENDS linalg/simd/*.cpp)
set_source_files_properties(${simd_sources} PROPERTIES
    COMPILE_OPTIONS "-O3;-Wno-psabi" SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)

# The Python package needs only the estimators.
if(SKBUILD)
    return()
endif()

facefactor_add_core_library(facefactor_core data vision pipeline biometrics experiment)
target_link_libraries(facefactor_core
    PUBLIC facefactor_estimators
    PRIVATE OpenMP::OpenMP_CXX imported::nettle imported::opencv_core imported::opencv_dnn imported::opencv_imgproc
        imported::opencv_objdetect)
facefactor_precompile(facefactor_core PRIVATE <Eigen/Core> <format> <algorithm> <functional> <map> <memory> <mutex>
    <optional> <string> <variant> <vector>)

facefactor_add_core_library(facefactor_io io report)
target_link_libraries(facefactor_io
    PUBLIC facefactor_core Qt6::Core Qt6::Gui
    PRIVATE Qt6::Network imported::archive imported::exif imported::heif imported::jpeg imported::matio
        imported::opencv_core imported::opencv_imgproc imported::tiff imported::zlib tomlplusplus::tomlplusplus)
facefactor_precompile(facefactor_io PRIVATE <Eigen/Core> <format> <QJsonArray> <QJsonObject> <QString> <filesystem>)

function(facefactor_add_recipes target)
    set(directory ${PROJECT_SOURCE_DIR}/resources/recipes)
    file(GLOB recipes CONFIGURE_DEPENDS ${directory}/*.toml)
    qt_add_resources(${target} recipes PREFIX /recipes BASE ${directory} FILES ${recipes} OUTPUT_TARGETS outputs)
    set_target_properties(${target} PROPERTIES RESOURCE_TARGETS "${outputs}")
endfunction()
facefactor_add_recipes(facefactor_io)
