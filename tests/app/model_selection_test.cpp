#include "core/io/files/qt_text.h"
#include "core/io/models/model_file.h"
#include "core/pipeline/pipeline.h"
#include "tests/app/workspace.h"
#include "tests/support/test.h"

namespace facefactor {

class ModelSelectionCliTest : public QObject {
    Q_OBJECT

    test::Workspace workspace_;

private slots:
    void initTestCase() { workspace_.writeFaces("faces", {"Ana", "Ben", "Cy", "Di"}, 5); }

    void searchResultIsPrintedAndStored() {
        const auto processResult = workspace_.runCli("train faces --method auto -o best.ffmodel --json");
        VERIFY_DONE(processResult);
        const QJsonArray printed = processResult.parseJson()["tuning"]["trials"].toArray();
        const Model model = loadModel(toPath(workspace_.getPath("best.ffmodel")));
        const SearchResult storedSearch = model.record.search.value_or(SearchResult{});
        QVERIFY(printed.size() > 10);
        QCOMPARE(std::ssize(storedSearch.trials), printed.size());
        for (int i = 0; const Trial& trial : storedSearch.trials)
            QCOMPARE(trial.marginLoss, printed[i++]["risk"].toDouble());
        QCOMPARE(std::ranges::count(storedSearch.trials, model.pipeline.getConfig(), &Trial::pipeline), 1);
        VERIFY_CONTAINS(storedSearch.summary, "20 training images of 4 people");
        QCOMPARE(workspace_.runCli("recognize best.ffmodel faces/Cy/2.pgm --json").parseJson()[0]["person"].toString(),
                 "Cy");
    }

    void printedOptionsReproduceSearchResult() {
        const QString evaluate = "evaluate faces --train-per-person 3 --test-noise gaussian:0.1 ";
        const QString search = evaluate + "--method auto --augment gaussian:0.1";
        const QString text = toQString(workspace_.runCli(search).standardOutput);
        QCOMPARE(text.count("\n* "), 1);
        const QString options = text.section("\n* ", 1).section('\n', 0, 0).section("  ", -1);
        const QJsonDocument repeated = workspace_.runCli(evaluate + options + " --json").parseJson();
        const QJsonDocument searched = workspace_.runCli(search + " --json").parseJson();
        QVERIFY(repeated["tuning"].isNull() && searched["tuning"].isObject());
        QCOMPARE(repeated["pipeline"], searched["pipeline"]);
        QCOMPARE(repeated["cmc"], searched["cmc"]);
    }
};

FACEFACTOR_TEST(model_selection, ModelSelectionCliTest);

} // namespace facefactor

#include "model_selection_test.moc"
