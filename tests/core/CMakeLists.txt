facefactor_add_tests(core imported::hwy)

# OpenMP ties the first thread to one core when told to bind, as clusters often do.
add_test(NAME core.bound_threads COMMAND core_tests base nestedParallelForUsesIdleThreads)
set_tests_properties(core.bound_threads PROPERTIES ENVIRONMENT OMP_PROC_BIND=true)

# The kernels that a processor without AVX-512 runs. main.cpp applies oneDNN's limit to Highway too.
add_test(NAME core.avx2
    COMMAND sh -ec [[for name in numeric cnn objectives; do "$0" $name; done]] $<TARGET_FILE:core_tests>)
set_tests_properties(core.avx2 PROPERTIES
    ENVIRONMENT "ONEDNN_MAX_CPU_ISA=AVX2;OMP_WAIT_POLICY=passive" TIMEOUT 600)
