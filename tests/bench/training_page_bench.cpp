// Trains in the real window. "stalls" prints the event loop's latency; "seconds" prints the median training time with
// the live views and without a window: training_page_bench stalls|seconds DATASET METHOD RANK
#include "core/base/error.h"
#include "core/base/memory.h"
#include "tests/bench/stalls.h"
#include "ui/pages/bases/bases_page.h"
#include "ui/pages/bases/lazy_tile_view.h"
#include "ui/pages/convergence/convergence_page.h"
#include "ui/widgets/theme.h"
#include "ui/window/main_window.h"
#include "ui/window/page_switcher.h"

#include <QApplication>
#include <QScrollBar>

#include <print>

using namespace facefactor;

namespace {

void waitForJob(const Job& job) {
    while (job.isRunning())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    QApplication::processEvents();
}

void printStalls(MainWindow& window, Document& document, const RunRequest& request) {
    PageSwitcher& pages = *window.findChild<PageSwitcher*>();
    const auto train = [&](int iteration) {
        if (iteration == 0)
            document.trainer().train(request);
        return !document.trainer().job().isRunning();
    };
    measureStalls("Train, with the overview", train);
    pages.showPage(window.findChild<BasesPage*>());
    measureStalls("Train, with live bases", train);
    QScrollBar* bar = window.findChild<BasesPage*>()->findChild<LazyTileView*>()->verticalScrollBar();
    measureSteps("Scroll the bases by wheel", 100, [&](int iteration) { bar->setValue(iteration * 60); });
    measureSteps("Drag the bases from end to top", 10,
                 [&](int iteration) { bar->setValue(bar->maximum() / 10 * (10 - iteration)); });
    pages.showPage(window.findChild<ConvergencePage*>());
    measureStalls("Train, with the live curve", train);
    measureSteps("Show each page", 20 * static_cast<int>(pages.pages().size()) - 1,
                 [&](int iteration) { pages.showPage(pages.pages()[iteration / 20].widget); });
}

void printSeconds(Document& document, const RunRequest& request) {
    constexpr int rounds = 7;
    std::vector<double> live;
    std::vector<double> headless;
    Job job(nullptr);
    for (int round = 0; round < rounds; ++round) {
        Stopwatch stopwatch;
        job.start(
            [&](Monitor&) {
                return evaluate(request.dataset, request.pipeline, request.protocol, Monitor::silent(), true);
            },
            [&](const Run&) { headless.push_back(stopwatch.getElapsedSeconds()); });
        waitForJob(job);
        stopwatch = {};
        document.trainer().train(request);
        waitForJob(document.trainer().job());
        live.push_back(stopwatch.getElapsedSeconds());
    }
    if (headless.empty())
        throw Error("Training failed.");
    std::ranges::sort(live);
    std::ranges::sort(headless);
    std::println("{} {}", live[live.size() / 2], headless[headless.size() / 2]);
}

} // namespace

int main(int argc, char** argv) try {
    configureAllocator();
    const QApplication application(argc, argv);
    if (argc != 5)
        throw Error("Usage: training_page_bench stalls|seconds DATASET METHOD RANK");
    applyTheme(false);
    Document document;
    MainWindow window(document);
    window.showNormal();
    window.resize(1366, 768);
    window.openPath(argv[2]);
    waitForJob(document.data().readingJob());
    const auto dataset = document.data().dataset();
    if (!dataset)
        throw Error("The dataset did not open.");
    const RunRequest request{dataset, nullptr, {argv[3], {{"rank", argv[4]}}}, {{.type = SplitType::TrainOnAll}}};
    std::string_view(argv[1]) == "stalls" ? printStalls(window, document, request) : printSeconds(document, request);
    return 0;
} catch (const Error& error) {
    std::println(stderr, "{}", error.what());
    return 1;
}
