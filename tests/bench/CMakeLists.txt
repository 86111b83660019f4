add_executable(dataset_page_bench dataset_page_bench.cpp)
target_link_libraries(dataset_page_bench PRIVATE facefactor_ui)

add_executable(cancel_bench cancel_bench.cpp)
target_link_libraries(cancel_bench PRIVATE facefactor_document)

add_executable(opencv_subspace_bench opencv_subspace_bench.cpp)
target_link_libraries(opencv_subspace_bench PRIVATE facefactor_core imported::opencv_core)

add_executable(recognize_page_bench recognize_page_bench.cpp)
target_link_libraries(recognize_page_bench PRIVATE facefactor_ui)

add_executable(stage_bench stage_bench.cpp)
target_link_libraries(stage_bench PRIVATE facefactor_ui)

add_executable(training_page_bench training_page_bench.cpp)
target_link_libraries(training_page_bench PRIVATE facefactor_ui)

add_executable(product_bench product_bench.cpp)
target_link_libraries(product_bench PRIVATE facefactor_core)

add_executable(decompositions_bench decompositions_bench.cpp)
target_link_libraries(decompositions_bench PRIVATE facefactor_core)

add_executable(network_bench network_bench.cpp)
target_link_libraries(network_bench PRIVATE facefactor_core imported::opencv_core)

# The tables of the docs, as Qt Test classes that also assert their figures. They are too slow for every test run.
file(GLOB table_sources CONFIGURE_DEPENDS tables/*.cpp)
add_executable(tables_bench ${table_sources} ../io/sample_files.cpp)
set_target_properties(tables_bench PROPERTIES AUTOMOC ON)
target_link_libraries(tables_bench PRIVATE facefactor_test_support imported::archive imported::matio imported::zlib)

add_executable(live_bench live_bench.cpp ../support/video_clip.cpp)
target_link_libraries(live_bench PRIVATE facefactor_ui)
