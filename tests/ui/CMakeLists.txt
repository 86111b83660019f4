facefactor_add_tests(ui facefactor_ui)

# The job tests alone, which spares a build with the thread sanitiser all of core and ui.
set(job_sources core/base/cancellation.cpp tests/support/test.cpp ui/jobs/job.cpp ui/jobs/training_feed.cpp
    ui/widgets/job_bar.cpp ui/widgets/labels.cpp)
list(TRANSFORM job_sources PREPEND ${PROJECT_SOURCE_DIR}/)
add_executable(job_tests EXCLUDE_FROM_ALL main.cpp job_test.cpp ${job_sources})
target_include_directories(job_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(job_tests PRIVATE Eigen3::Eigen Qt6::Test Qt6::Widgets)
set_target_properties(job_tests PROPERTIES AUTOMOC ON UNITY_BUILD ON
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
