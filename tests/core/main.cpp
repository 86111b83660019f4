#include "tests/support/test.h"

#include <QCoreApplication>
#include <hwy/targets.h>

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    // Highway has no environment variable. Each of its x86 targets above AVX2 has a lower bit.
    if (qgetenv("ONEDNN_MAX_CPU_ISA") == "AVX2")
        hwy::DisableTargets(HWY_AVX2 - 1);
    return facefactor::test::runNamedTest();
}
