facefactor_import(dlib dlib/dnn.h dlib)
find_package(LAPACK REQUIRED)
facefactor_add_tests(io Qt6::Gui imported::archive imported::dlib imported::matio imported::opencv_core imported::tiff
    imported::zlib LAPACK::LAPACK)
# Optimising dlib's nested layers takes minutes.
set_source_files_properties(dlib_reference.cpp PROPERTIES
    COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
