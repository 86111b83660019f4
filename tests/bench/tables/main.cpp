#include "tests/support/test.h"

#include <QGuiApplication>

int main(int argc, char** argv) {
    const QGuiApplication application(argc, argv);
    return facefactor::test::runNamedTest();
}
