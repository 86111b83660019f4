// Prints the seconds from opening PHOTO on the Recognise page to its painted answer, with MODEL.
#include "core/base/stopwatch.h"
#include "core/io/models/model_file.h"
#include "ui/document/document.h"
#include "ui/models/ranking_model.h"
#include "ui/pages/recognition/recognition_page.h"

#include <QApplication>

#include <algorithm>
#include <print>

using namespace facefactor;

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    if (argc != 3) {
        std::println(stderr, "Usage: recognize_page_bench MODEL PHOTO");
        return 2;
    }
    Document document;
    RecognitionPage page(document);
    document.runs().addEditedModel(std::make_shared<Model>(loadModel(argv[1])));
    page.show();
    QApplication::processEvents();
    std::vector<double> seconds;
    while (seconds.size() < 7) {
        const Stopwatch stopwatch;
        page.openImages({argv[2]});
        while (page.findChild<RankingModel*>()->rowCount() == 0)
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        page.repaint();
        seconds.push_back(stopwatch.getElapsedSeconds());
    }
    const double first = seconds.front();
    std::ranges::sort(seconds);
    std::println("first {:.3f} s, median {:.3f} s", first, seconds[seconds.size() / 2]);
}
