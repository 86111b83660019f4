// How long each method's worker takes to stop after Cancel: cancel_bench DATASET TRAINING_IMAGES_PER_PERSON
#include "core/base/error.h"
#include "ui/document/document.h"

#include <QCoreApplication>
#include <QEventLoop>

#include <format>
#include <print>

using namespace facefactor;

namespace {

/// The seconds from Cancel until the worker is joined; none if training had already finished.
std::optional<double> measureCancelLatency(const RunRequest& request, int afterMilliseconds) {
    auto document = std::make_unique<Document>();
    document->trainer().train(request);
    QEventLoop loop;
    QTimer::singleShot(afterMilliseconds, &loop, &QEventLoop::quit);
    loop.exec();
    if (!document->trainer().isTraining())
        return std::nullopt;
    const Stopwatch stopwatch;
    document.reset();
    return stopwatch.getElapsedSeconds();
}

} // namespace

int main(int argc, char** argv) try {
    const QCoreApplication application(argc, argv);
    if (argc != 3)
        throw Error("Usage: cancel_bench DATASET TRAINING_IMAGES_PER_PERSON");
    const auto dataset = std::make_shared<const Dataset>(readDataset({argv[1]}, Monitor::silent()).dataset);
    const Protocol protocol{{.count = QString(argv[2]).toInt(), .repeatCount = 200}};
    for (const auto& method : getMethods()) {
        if (acceptsCustomSettings(method))
            continue;
        std::optional<double> maxLatency;
        for (const int milliseconds : {50, 300, 800})
            maxLatency =
                std::max(maxLatency, measureCancelLatency({dataset, nullptr, {method.id}, protocol}, milliseconds));
        std::println("| `{}` | {} |", method.id,
                     maxLatency ? std::format("{:.0f} ms", 1000 * *maxLatency) : "ended first");
    }
    return 0;
} catch (const Error& error) {
    std::println(stderr, "{}", error.what());
    return 1;
}
