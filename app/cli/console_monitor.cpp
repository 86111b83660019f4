#include "app/cli/console_monitor.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <format>
#include <print>
#include <utility>

namespace facefactor::cli {
namespace {

constexpr double barIntervalSeconds = 0.1;
constexpr double lineIntervalSeconds = 5;
constexpr int barWidth = 24;

int getTerminalWidth() {
    constexpr int defaultWidth = 80;
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : defaultWidth;
}

} // namespace

ConsoleMonitor::ConsoleMonitor(bool isQuiet) : isQuiet_(isQuiet), isTerminal_(isatty(STDERR_FILENO) != 0) {}

ConsoleMonitor::~ConsoleMonitor() {
    eraseBar();
}

void ConsoleMonitor::onProgress(const std::string& activity, double fraction) {
    const std::scoped_lock lock(mutex_);
    if (isQuiet_ || sinceLastUpdate_.getElapsedSeconds() < (isTerminal_ ? barIntervalSeconds : lineIntervalSeconds))
        return;
    sinceLastUpdate_ = {};
    const double done = std::clamp(fraction, 0.0, 1.0);
    const std::string status = std::format("{:3.0f}% {}", 100 * done, activity);
    if (!isTerminal_) {
        std::println(stderr, "{}", status);
        return;
    }
    const std::string cells(static_cast<std::size_t>(done * barWidth), '#');
    // A line that wraps could not be overwritten.
    std::print(stderr, "\r{:.{}}\x1b[K", std::format("[{:-<{}}] {}", cells, barWidth, status), getTerminalWidth() - 1);
    showsBar_ = true;
}

void ConsoleMonitor::onStageStarted(const std::string& name, int iterationLimit) {
    if (reportsIterations_) {
        stage_ = name;
        iterationLimit_ = std::max(1, iterationLimit);
    }
}

void ConsoleMonitor::onIteration(int iteration, const IterationRecord& /*record*/,
                                 const std::function<Matrix()>& /*bases*/) {
    if (reportsIterations_)
        onProgress(std::format("{}, iteration {}", stage_, iteration),
                   static_cast<double>(iteration) / iterationLimit_);
}

void ConsoleMonitor::printMessage(const std::string& message) {
    const std::scoped_lock lock(mutex_);
    eraseBar();
    std::println(stderr, "{}", message);
}

void ConsoleMonitor::eraseBar() {
    if (std::exchange(showsBar_, false))
        std::fputs("\r\x1b[K", stderr);
}

} // namespace facefactor::cli
