// A seeded mutation fuzzer for the readers of models, projects, experiments and lists.
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/io/files/qt_text.h"
#include "tests/fuzz/mutations.h"
#include "tests/fuzz/targets.h"

#include <QBuffer>
#include <QCoreApplication>
#include <QTemporaryDir>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <format>
#include <fstream>
#include <print>

#ifdef __SANITIZE_ADDRESS__
// AddressSanitizer reserves terabytes of address space, so it must enforce the memory limit itself.
extern "C" const char* __asan_default_options() {
    return "max_allocation_size_mb=2000:quarantine_size_mb=16";
}
#endif

namespace facefactor::fuzz {
namespace {

/// Exit statuses of a case; any other is a fault.
enum CaseStatus { Accepted = 0, Rejected = 64 };

/// A container is repacked after the mutation, so that its checksums are valid.
std::string makeCase(const FuzzTarget& target, const std::string& seedFile, Random random) {
    const int mutationCount = 1 + random.uniformInt(2);
    if (!target.isZip || random.uniformInt(10) == 0) {
        std::ifstream stream(seedFile, std::ios::binary);
        std::string bytes(std::istreambuf_iterator<char>(stream), {});
        for (int i = 0; i < mutationCount; ++i)
            mutateText(bytes, random);
        return bytes;
    }
    ZipMembers members = readZip(seedFile, [](const std::string&) { return true; }).value_or(ZipMembers{});
    for (int i = 0; i < mutationCount; ++i)
        mutateMembers(members, random);
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    writeZip(buffer, members, "manifest.json");
    return buffer.data().toStdString();
}

void setResourceLimits() {
    const rlimit processorSeconds{10, 11};
    const rlimit noCoreFile{0, 0};
    setrlimit(RLIMIT_CPU, &processorSeconds);
    setrlimit(RLIMIT_CORE, &noCoreFile);
    alarm(120);
#ifndef __SANITIZE_ADDRESS__
    const rlimit memory{2'000'000'000, 2'000'000'000};
    setrlimit(RLIMIT_DATA, &memory);
#endif
}

/// Runs in a child process, so that fuzzing continues after a crash. Returns the waitpid status.
int runCase(const FuzzTarget& target, const std::string& file) {
    const pid_t child = fork();
    if (child == 0) {
        setResourceLimits();
        try {
            target.exercise(file);
        } catch (const Error&) {
            _exit(Rejected);
        }
        _exit(Accepted);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child)
        throw std::system_error(errno, std::generic_category(), "Cannot run a case");
    return status;
}

bool runCases(const FuzzTarget& target, int caseCount, int first) {
    QTemporaryDir directory;
    std::filesystem::copy("tests/stored/0.1.0", toPath(directory.path()), std::filesystem::copy_options::recursive);
    std::filesystem::current_path(toPath(directory.path()));
    const Strings seedFiles = target.writeSeedFiles();
    // Triggers lazy library initialization once, before the cases are forked.
    target.exercise(seedFiles.front());

    int accepted = 0;
    int faults = 0;
    for (int number = first; number < first + caseCount; ++number) {
        const std::string file = std::format("case{}{}", number, target.extension);
        std::ofstream(file, std::ios::binary)
            << makeCase(target, seedFiles[number % seedFiles.size()], Random(1).makeStream("case", number));
        const int status = runCase(target, file);
        if (status == Accepted || (WIFEXITED(status) && WEXITSTATUS(status) == Rejected)) {
            accepted += status == Accepted ? 1 : 0;
            std::filesystem::remove(file);
            continue;
        }
        ++faults;
        directory.setAutoRemove(false);
        std::println(stderr, "Fault: {}: {}", std::filesystem::absolute(file).string(),
                     WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "see the report above");
    }
    std::println("{} cases: {} accepted, {} refused, {} faults", caseCount, accepted, caseCount - accepted - faults,
                 faults);
    return faults == 0;
}

} // namespace
} // namespace facefactor::fuzz

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    const QStringList arguments = QCoreApplication::arguments();
    const auto target = facefactor::fuzz::findFuzzTarget(arguments.value(1).toStdString());
    if (!target || arguments.value(2).toInt() <= 0) {
        std::print(stderr,
                   "Usage, in the project's folder: fuzz_readers model|project|experiment|list CASES [FIRST]\n");
        return 2;
    }
    // A forked child has none of its parent's threads.
    facefactor::setThreadCount(1);
    return facefactor::fuzz::runCases(*target, arguments[2].toInt(), arguments.value(3).toInt()) ? 0 : 1;
}
