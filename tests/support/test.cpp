#include "tests/support/test.h"

#include <QCoreApplication>

#include <map>

namespace facefactor::test {
namespace {

auto& getTestRegistry() {
    static std::map<QString, std::unique_ptr<QObject> (*)()> tests;
    return tests;
}

bool isFaceDataMissing = false;

} // namespace

bool registerTest(const char* name, std::unique_ptr<QObject> (*factory)()) {
    return getTestRegistry().emplace(name, factory).second;
}

int runNamedTest() {
    constexpr int skipExitCode = 77;
    QStringList arguments = QCoreApplication::arguments();
    const auto found = getTestRegistry().find(arguments.value(1));
    if (found == getTestRegistry().end()) {
        qInfo("Name a test:");
        for (const auto& [name, factory] : getTestRegistry())
            qInfo("  %s", qPrintable(name));
        return 2;
    }
    arguments.removeAt(1);
    // No result may depend on whether the face network is installed. Tests that need it call useFaceNetwork().
    qputenv("FACEFACTOR_NETWORKS", "/dev/null/networks");
    if (QTest::qExec(found->second().get(), arguments) != 0)
        return 1;
    return isFaceDataMissing ? skipExitCode : 0;
}

std::filesystem::path getFaceDataDirectory() {
    return qgetenv("FACEFACTOR_DATA").toStdString();
}

void useFaceNetwork() {
    qputenv("FACEFACTOR_NETWORKS", (getFaceDataDirectory() / "networks").c_str());
}

void markFaceDataMissing() {
    isFaceDataMissing = true;
}

Error captureError(const std::function<void()>& function) {
    try {
        function();
    } catch (const Error& error) {
        return error;
    }
    return Error("");
}

} // namespace facefactor::test
