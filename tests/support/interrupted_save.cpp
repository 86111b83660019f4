#include "tests/support/interrupted_save.h"

#include "tests/support/test.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <format>
#include <fstream>

namespace facefactor::test {
namespace {

enum class Interruption { Kill, FullDisk };

/// Writing past a file-size limit raises SIGXFSZ, which fixes the moment of the kill to the byte.
bool isInterrupted(const std::function<void()>& save, Interruption interruption, rlim_t maxFileBytes) {
    const pid_t child = fork();
    if (child == 0) {
        const auto killProcess = +[](int) { std::raise(SIGKILL); };
        std::signal(SIGXFSZ, interruption == Interruption::Kill ? killProcess : SIG_IGN);
        const rlimit limit{maxFileBytes, maxFileBytes};
        setrlimit(RLIMIT_FSIZE, &limit);
        _exit(std::string_view(captureError(save).what()).empty() ? 1 : 0);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child)
        return false;
    return interruption == Interruption::Kill ? WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL : status == 0;
}

std::string readWholeFile(const std::filesystem::path& file) {
    std::ifstream stream(file, std::ios::binary);
    return {std::istreambuf_iterator<char>(stream), {}};
}

auto countSiblingFiles(const std::filesystem::path& file) {
    return std::distance(std::filesystem::directory_iterator(file.parent_path()), {});
}

} // namespace

std::string checkInterruptedSaves(const std::filesystem::path& file, const std::function<void()>& save) {
    save();
    const std::size_t size = std::filesystem::file_size(file);
    // The earlier file must differ from the new one.
    std::ofstream(file, std::ios::app) << "earlier";
    const std::string previousContents = readWholeFile(file);
    const auto fileCount = countSiblingFiles(file);
    for (const auto interruption : {Interruption::FullDisk, Interruption::Kill}) {
        for (const std::size_t maxFileBytes : {std::size_t{0}, size / 2, size - 1}) {
            const std::string context = std::format(
                "{} at byte {} of {}", interruption == Interruption::Kill ? "Kill" : "Full disk", maxFileBytes, size);
            if (!isInterrupted(save, interruption, maxFileBytes))
                return context + ": the save did not end as it should.";
            if (readWholeFile(file) != previousContents)
                return context + ": the earlier file changed.";
            if (interruption == Interruption::FullDisk && countSiblingFiles(file) != fileCount)
                return context + ": a file was left behind.";
        }
    }
    save();
    return std::filesystem::file_size(file) == size ? "" : "The next save did not replace the file.";
}

} // namespace facefactor::test
