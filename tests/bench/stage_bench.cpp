// Prints the milliseconds from a change on the stage to its painted frame, with MODEL and PHOTO, at 1920 x 1080.
#include "core/base/stopwatch.h"
#include "core/io/models/model_file.h"
#include "ui/jobs/save_queue.h"
#include "ui/pages/stage/degradation_form.h"
#include "ui/pages/stage/stage_view.h"
#include "ui/pages/stage/stage_window.h"

#include <QApplication>
#include <QSlider>

#include <algorithm>
#include <print>

using namespace facefactor;

namespace {

void waitForFrame(const StageWindow& stage) {
    while (stage.isBusy())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    QApplication::processEvents();
}

void measureLatency(const StageWindow& stage, const char* name, const std::function<void(int)>& change) {
    constexpr int stepCount = 20;
    std::vector<double> milliseconds;
    for (int step = 1; step <= stepCount; ++step) {
        const Stopwatch stopwatch;
        change(step);
        waitForFrame(stage);
        milliseconds.push_back(1000 * stopwatch.getElapsedSeconds());
    }
    std::ranges::sort(milliseconds);
    std::println("| {} | {:.0f} ms | {:.0f} ms |", name, milliseconds[stepCount / 2], milliseconds.back());
}

} // namespace

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    if (argc != 3) {
        std::println(stderr, "Usage: stage_bench MODEL PHOTO");
        return 2;
    }
    SaveQueue saves(nullptr);
    StageWindow stage(StageMode::Identification, saves, nullptr);
    stage.resize(1920, 1080);
    stage.show();
    stage.setModel(std::make_shared<const Model>(loadModel(argv[1])));
    stage.openFile(argv[2]);
    waitForFrame(stage);
    if (!stage.findChild<StageView*>()->content().frame.photo.face) {
        std::println(stderr, "No face was found in PHOTO '{}'.", argv[2]);
        return 1;
    }
    auto& form = *stage.findChild<DegradationForm*>();
    const auto moveOcclusion = [&](int /*step*/) { form.moveOcclusion({0, 0.005}); };
    std::println("| Change | Median | Maximum |\n|---|---|---|");
    measureLatency(stage, "occlusion", moveOcclusion);
    const std::array sliderNames{"stage blur", "stage darkness", "stage noise", "stage downsampling"};
    for (const char* name : sliderNames) {
        form.reset();
        waitForFrame(stage);
        measureLatency(stage, name, [&](int step) { stage.findChild<QSlider*>(name)->setValue(5 * step); });
    }
    for (const char* name : sliderNames)
        stage.findChild<QSlider*>(name)->setValue(20);
    waitForFrame(stage);
    measureLatency(stage, "all five", moveOcclusion);
    // The worst case of a drag: the change waits for a frame that has only just started.
    measureLatency(stage, "all five, queued", [&](int step) {
        moveOcclusion(step);
        moveOcclusion(step);
    });
}
