// Opens a directory of synthetic faces on the Dataset page, exercises the page, and prints the event loop's latency.
#include "core/base/memory.h"
#include "core/data/demo_faces.h"
#include "core/io/files/qt_text.h"
#include "tests/bench/stalls.h"
#include "ui/models/dataset_view_model.h"
#include "ui/pages/dataset/dataset_page.h"
#include "ui/plots/face_map_plot.h"
#include "ui/style/images.h"
#include "ui/widgets/theme.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <QLineEdit>
#include <QScrollBar>
#include <QTabWidget>
#include <QTableView>
#include <QTemporaryDir>

#include <print>

using namespace facefactor;

namespace {

void writeFaces(const QDir& directory, int images) {
    const Dataset faces = generateDemoFaces({.personCount = images / 20, .imagesPerPerson = 20, .size = {92, 112}});
    for (const auto& person : faces.people)
        directory.mkdir(toQString(person));
    for (const Sample& sample : faces.samples)
        toQImage(sample.image->toByteImage()).save(directory.filePath(toQString(sample.name + ".pgm")));
}

void measureLoading(MainWindow& window, Document& document, const QString& directory) {
    const Stopwatch clock;
    QObject::connect(&document.data(), &OpenDataset::firstSamplesRead,
                     [clock] { std::println("| First thumbnails | {:.2f} s | | |", clock.getElapsedSeconds()); });
    measureStalls("Load", [&](int iteration) {
        if (iteration == 0)
            window.openPath(directory);
        return !document.data().readingJob().isRunning();
    });
}

} // namespace

int main(int argc, char** argv) {
    configureAllocator();
    const QApplication application(argc, argv);
    const QTemporaryDir directory;
    writeFaces(directory.path(), std::max(20, QApplication::arguments().value(1, "20000").toInt()));
    applyTheme(false);
    Document document;
    MainWindow window(document);
    window.showNormal();
    window.resize(1366, 768);
    QApplication::processEvents();
    DatasetPage& page = *window.findChild<DatasetPage*>();
    auto* exploration = page.findChild<DatasetViewModel*>();
    auto* grid = page.findChild<QTableView*>();
    auto* map = page.findChild<FaceMapPlot*>();
    const auto measureAction = [&](const char* activity, const std::function<void()>& action) {
        measureStalls(activity, [&](int iteration) {
            if (iteration == 0)
                action();
            return !exploration->isAnalyzing();
        });
    };

    measureLoading(window, document, directory.path());
    measureAction("Flags and mean faces", [] {});
    QScrollBar* bar = grid->verticalScrollBar();
    measureSteps("Scroll by wheel", 300, [&](int iteration) { bar->setValue(iteration * 60); });
    measureSteps("Drag from top to end", 200, [&](int iteration) { bar->setValue(bar->maximum() / 200 * iteration); });
    measureSteps("Search", 12, [&](int iteration) {
        page.findChild<QLineEdit*>("imageSearch")->setText(QString("synthetic 12").left(12 - iteration));
    });
    measureAction("Exclude one", [&] { exploration->excludeSelection(true); });
    measureAction("Select all", [&] { grid->selectAll(); });
    measureAction("Weigh all", [&] { exploration->setSelectionWeight(2); });
    measureAction("Undo", [&] { document.data().undoStack()->undo(); });
    measureSteps("Resize", 10, [&](int iteration) { window.resize(1266 + 10 * iteration, 768); });
    measureAction("Summary", [&] { page.findChild<QTabWidget*>()->setCurrentIndex(1); });
    page.findChild<QTabWidget*>()->setCurrentIndex(2);
    measureStalls("Compute the map", [&](int) { return map->pointCount() > 0; });
    measureSteps("Redraw the map", 20, [&](int) { map->showAll(); });
}
