#include "core/data/demo_faces.h"
#include "core/io/files/qt_text.h"
#include "tests/support/test.h"
#include "ui/document/document.h"

#include <QDir>
#include <QImage>
#include <QSignalSpy>
#include <QTemporaryDir>

using namespace facefactor;

class DocumentTest : public QObject {
    Q_OBJECT

    static bool waitUntilIdle(Document& document) {
        const auto jobs = document.findChildren<Job*>();
        return QTest::qWaitFor(
            [&] { return std::ranges::none_of(jobs, &Job::isRunning) && document.findBusySaveQueue() == nullptr; },
            120'000);
    }

    static void startTraining(Document& document) {
        document.trainer().train({document.data().dataset(), nullptr, {"pca"}, {{.count = 2}}});
    }

    [[nodiscard]] DatasetSource makeSource(const QString& name) const {
        return {toPath(temporaryDirectory_.filePath(name))};
    }

    bool openDataset(Document& document, const QString& name) const {
        document.data().open(makeSource(name));
        return waitUntilIdle(document) && document.data().dataset();
    }

    bool reopenProject(Document& document, const QString& name) const {
        connect(&document, &Document::projectRead, &document, &Document::restore);
        document.readProject(temporaryDirectory_.filePath(name));
        return waitUntilIdle(document) && document.projectPath() == temporaryDirectory_.filePath(name);
    }

    QTemporaryDir temporaryDirectory_;

private slots:
    void initTestCase() {
        for (const auto& [name, people] : {std::pair("three", 3), std::pair("four", 4)}) {
            for (const Sample& sample : generateDemoFaces({people, 4, {32, 40}}).samples) {
                const QString path = temporaryDirectory_.filePath(toQString(name + ('/' + sample.name) + ".png"));
                const Eigen::Matrix<uchar, 40, 32, Eigen::RowMajor> rows = sample.image->toByteImage();
                QVERIFY(QDir().mkpath(QFileInfo(path).path()));
                QVERIFY(QImage(rows.data(), 32, 40, 32, QImage::Format_Grayscale8).save(path));
            }
        }
    }

    void undoClearsUnsavedState() {
        Document document;
        QVERIFY(openDataset(document, "three"));
        OpenDataset& data = document.data();
        data.edit({0, 1}, {.isExcluded = false}, "nothing");
        QCOMPARE(data.undoStack()->count(), 0);
        data.edit({0, 1}, {.isExcluded = true}, "exclude");
        QCOMPARE(listIncludedSamples(*data.dataset()).size(), 10U);
        QVERIFY(document.hasUnsavedChanges());
        data.undoStack()->undo();
        QCOMPARE(listIncludedSamples(*data.dataset()).size(), 12U);
        QVERIFY(!document.hasUnsavedChanges());
    }

    void runRetainsDatasetClosedDuringTraining() {
        Document first;
        QVERIFY(openDataset(first, "three"));
        const std::weak_ptr<const LoadedDataset> three = first.data().source().loaded;
        startTraining(first);
        QVERIFY(openDataset(first, "four"));
        first.saveProjectAs(temporaryDirectory_.filePath("both.ffproject"));
        QVERIFY(waitUntilIdle(first));

        Document second;
        QVERIFY(reopenProject(second, "both.ffproject"));
        QCOMPARE(second.data().dataset()->people.size(), 4U);
        QCOMPARE(computeFingerprint(*second.runs().current()->dataset), computeFingerprint(three.lock()->dataset));
        QCOMPARE(second.runs().entries().at(0).title(), "1. PCA");
        first.runs().removeCurrent();
        QVERIFY(three.expired());
    }

    void changeDuringSaveStaysUnsaved() {
        Document document;
        QVERIFY(openDataset(document, "three"));
        startTraining(document);
        QVERIFY(waitUntilIdle(document));
        document.saveProjectAs(temporaryDirectory_.filePath("early.ffproject"));
        document.runs().addEditedModel(document.runs().current()->model);
        QVERIFY(waitUntilIdle(document));
        QVERIFY(document.runs().entries().at(0).isSaved);
        QVERIFY(document.hasUnsavedChanges());
        document.runs().removeCurrent();
        QVERIFY(!document.hasUnsavedChanges());
    }

    void projectOpenedDuringSaveKeepsItsPath() {
        Document document;
        document.saveProjectAs(temporaryDirectory_.filePath("old.ffproject"));
        document.restore({.path = "new.ffproject", .loaded = {}});
        QVERIFY(waitUntilIdle(document));
        QCOMPARE(document.projectPath(), "new.ffproject");
    }

    void experimentCellOpensAsRun() {
        Document document;
        OpenExperiment& experiment = document.experiment();
        const Experiment settings{.methods = {{{"pca"}}, {{"none"}}}, .protocol = {{.count = 2}}};
        experiment.setExperiment({settings, makeSource("three")}, toPath(temporaryDirectory_.filePath("cells")));
        QVERIFY(waitUntilIdle(document));
        QVERIFY(experiment.sweep().cells.empty() && !experiment.hasUnsavedChanges());
        experiment.run();
        QVERIFY(waitUntilIdle(document));
        const auto cmc = experiment.sweep().results.at(1)->summary.cmc;

        QVERIFY(openDataset(document, "four"));
        experiment.openAsRuns({1});
        QVERIFY(waitUntilIdle(document));
        QCOMPARE(document.runs().current()->summary.cmc, cmc);
        QVERIFY(document.runs().sources().at(0).source == makeSource("three"));

        const QSignalSpy validationFailures(&experiment, &OpenExperiment::validationFailed);
        experiment.setDraft(std::unexpected(Error("No seed.")));
        experiment.run();
        QCOMPARE(validationFailures.value(0), QVariantList{"No seed."});
        QVERIFY(experiment.hasUnsavedChanges());
    }
};

FACEFACTOR_TEST(document, DocumentTest);
#include "document_test.moc"
