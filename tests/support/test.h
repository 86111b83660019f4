#pragma once

#include "core/base/error.h"

#include <QTest>

#include <filesystem>
#include <functional>
#include <memory>
#include <ranges>

namespace facefactor::test {

bool registerTest(const char* name, std::unique_ptr<QObject> (*factory)());

/// Runs the test class named by the program's first argument; the other arguments go to Qt Test.
int runNamedTest();

/// The directory in FACEFACTOR_DATA; empty if it is not set.
std::filesystem::path getFaceDataDirectory();

/// Points FACEFACTOR_NETWORKS at the face data's "networks" directory, for this process and its children.
void useFaceNetwork();

/// Makes CTest report the whole test as skipped, unless something in it fails.
void markFaceDataMissing();

/// Filters getMethods() to those that need no external command.
inline constexpr auto builtInFilter = std::views::filter([](const auto& method) { return method.id != "external"; });

/// The Error that `function` throws; its message is empty if there is none.
Error captureError(const std::function<void()>& function);

} // namespace facefactor::test

#define FACEFACTOR_TEST(name, Class)                                                                                   \
    [[maybe_unused]] const bool name##Added =                                                                          \
        facefactor::test::registerTest(#name, []() -> std::unique_ptr<QObject> { return std::make_unique<Class>(); })

/// For initTestCase() of a class whose tests all need real faces.
#define SKIP_WITHOUT_REAL_FACES()                                                                                      \
    if (facefactor::test::getFaceDataDirectory().empty()) {                                                            \
        facefactor::test::markFaceDataMissing();                                                                       \
        QSKIP("Set FACEFACTOR_DATA to run the tests on real faces.");                                                  \
    }

#define VERIFY_CONTAINS(text, part)                                                                                    \
    do {                                                                                                               \
        const auto wholeText = std::string(text);                                                                      \
        QVERIFY2(wholeText.find(part) != std::string::npos, ("in: " + wholeText).c_str());                             \
    } while (false)
