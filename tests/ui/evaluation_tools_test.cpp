#include "tests/ui/window_driver.h"

#include "core/io/files/qt_text.h"
#include "core/report/figures/figure.h"
#include "ui/pages/dataset/crop_dialog.h"
#include "ui/pages/results/results_page.h"
#include "ui/plots/rank_diagram_plot.h"
#include "ui/widgets/text_table_view.h"
#include "ui/window/experiment_menu.h"

#include <QAction>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QTemporaryDir>

namespace facefactor::test {

class EvaluationToolsTest : public QObject {
    Q_OBJECT

    [[nodiscard]] std::filesystem::path getPath(const QString& name) const { return toPath(files_.filePath(name)); }

    /// Copies the faces as "named/PERSON_SIDE_NUMBER.png", where the side says which half is darkened.
    void writeNamedFaces() const {
        std::filesystem::create_directories(getPath("named"));
        const Dataset faces = readDataset({getPath("faces")}, Monitor::silent()).dataset;
        for (int i = 0; const Sample& sample : faces.samples) {
            Image image = sample.image->toFloatImage();
            image.middleCols(i % 2 == 0 ? 0 : 16, 16) *= 0.5F;
            QVERIFY(makeGrayscaleImage(image).save(files_.filePath(
                QString("named/s%1_%2_%3.png").arg(sample.person).arg(i % 2 == 0 ? "left" : "right").arg(i))));
            ++i;
        }
    }

    QTemporaryDir files_;

private slots:
    void initTestCase() {
        writeDemoDirectory(files_.filePath("faces"), 8, 6);
        writeDemoDirectory(files_.filePath("others"), 6, 5);
        writeNamedFaces();
        // A unique application name isolates the data directory from concurrent test programs.
        QCoreApplication::setApplicationName(QDir(files_.path()).dirName());
    }

    void cleanup() { std::filesystem::remove_all(OpenExperiment::defaultDirectory().parent_path()); }

    void predictsAttributeFromNamesAndReopensProject() {
        WindowDriver app;
        QVERIFY(app.open(files_.filePath("named")));
        QLineEdit* pattern = app.find<QComboBox>("attributePattern").lineEdit();
        QTest::keyClicks(pattern, "*_{side}_*");
        QTest::keyClick(pattern, Qt::Key_Return);
        QVERIFY(app.waitForJobs());
        app.selectItem("target", "side");
        QVERIFY(app.train());
        QCOMPARE(app.run()->dataset->people, (Strings{"left", "right"}));
        QCOMPARE(app.run()->dataset->groupAttribute, "person");
        QVERIFY(app.run()->protocol.split.type == SplitType::KFold);
        QVERIFY(app.run()->summary.accuracy.mean > 0.9);
        QVERIFY(app.find<QLabel>("overview remark").text().contains("chance level 50.0%"));
        app.show<ResultsPage>();
        QCOMPARE(app.find<TextTableView>("classes").table().rows.at(2).front(), "right");

        app.document->saveProjectAs(files_.filePath("side.ffproject"));
        QVERIFY(app.waitForJobs());
        const LoadedProject loaded = loadProject(getPath("side.ffproject"), Monitor::silent());
        QCOMPARE(loaded.problems, Strings{});
        QCOMPARE(loaded.project.runs.at(0).run->dataset->targetAttribute, "side");
    }

    void comparesDatasetsAgainstChosenMethod() {
        WindowDriver app;
        OpenExperiment& experiment = app.document->experiment();
        const ExperimentFile file{{.methods = {{{"pca", {{"rank", "1"}}}, "Tiny"}, {{"pca"}}, {{"none"}}},
                                   .protocol = {{.count = 3, .repeatCount = 6}}},
                                  DatasetSource{getPath("faces")}};
        QVERIFY(app.find<ExperimentMenu>().loadExperiment(file));
        QTRY_COMPARE(experiment.sweep().cells.size(), 3U);
        acceptFileDialog(files_.filePath("others"), [&] { app.find<QAction>("add dataset directory").trigger(); });
        QTRY_COMPARE(experiment.sweep().cells.size(), 6U);
        QVERIFY(experiment.hasUnsavedChanges());
        app.click("run experiment");
        QVERIFY(app.waitForJobs());
        const auto& diagram = app.find<RankDiagramPlot>();
        QTRY_VERIFY(diagram.isVisible());
        QCOMPARE(diagram.diagram().entries.back().name, "Tiny");
        QVERIFY(app.exportFigure(files_.filePath("ranks.pdf")));

        auto& reference = app.find<QComboBox>("cell rival");
        reference.setCurrentIndex(1);
        emit reference.activated(1);
        app.selectItem("significance scope", "Tests within");
        const auto& tests = app.find<TextTableView>("significance");
        QTRY_VERIFY(tests.table().title.starts_with("Tests against Tiny"));
        QCOMPARE(tests.table().rows.size(), 5U);
        app.find<QAction>("mark by mcnemar").trigger();
        experiment.saveAs(files_.filePath("two.toml"));
        const ExperimentFile saved = readExperiment(getPath("two.toml"));
        QVERIFY(saved.experiment.significance == (SignificanceOptions{"Tiny", PairedTest::McNemar}));
        QCOMPARE(saved.otherDatasets.at(0).source.path, getPath("others"));

        experiment.openAsRuns({1});
        QVERIFY(app.waitForJobs());
        QCOMPARE(app.run()->dataset->name, "others");
        app.document->saveProjectAs(files_.filePath("two.ffproject"));
        QVERIFY(app.waitForJobs());
        QCOMPARE(loadProject(getPath("two.ffproject"), Monitor::silent()).problems, Strings{});
    }

    void experimentFileCarriesCleaning() {
        std::filesystem::copy(getPath("faces"), getPath("dirty"), std::filesystem::copy_options::recursive);
        const auto original =
            getPath("dirty") / readDataset({getPath("dirty")}, Monitor::silent()).dataset.samples[0].name;
        std::filesystem::copy_file(original, original.parent_path() / "zz.png");
        std::string expectedFingerprint;
        {
            WindowDriver app;
            QVERIFY(app.open(files_.filePath("dirty")));
            OpenDataset& openDataset = app.document->data();
            app.find<QAction>("exclude duplicates").trigger();
            QCOMPARE(listIncludedSamples(*openDataset.dataset()).size(), 48U);
            openDataset.edit({1}, {.person = "\"new\", too", .weight = 0.3F}, {});
            app.find<QAction>("crop images").trigger();
            auto& canvas = app.find<QWidget>("crop canvas");
            QTest::mousePress(&canvas, Qt::LeftButton, {}, canvas.rect().center() + QPoint(1, 1));
            QTest::mouseMove(&canvas, {canvas.width(), canvas.height()});
            QTest::mouseRelease(&canvas, Qt::LeftButton);
            app.find<CropDialog>().accept();
            QVERIFY(app.waitForJobs());
            QVERIFY(openDataset.dataset()->workingSize == (ImageSize{16, 20}));
            QCOMPARE(openDataset.edits().size(), 2U);
            expectedFingerprint = computeFingerprint(*openDataset.dataset());
            app.document->experiment().saveAs(files_.filePath("cleaned.toml"));
            acceptFileDialog(files_.filePath("cleaned.csv"), [&] { app.find<QAction>("export list").trigger(); });
            QVERIFY(app.waitForJobs());
        }
        const Dataset listed = readDataset({getPath("cleaned.csv")}, Monitor::silent()).dataset;
        QCOMPARE(listed.samples.size(), 48U);
        QCOMPARE(getPersonName(listed, 1), "\"new\", too");
        const ExperimentFile file = readExperiment(getPath("cleaned.toml"));
        QCOMPARE(computeFingerprint(*loadExperimentDataset(file, Monitor::silent())), expectedFingerprint);

        for (const bool hasOpenDataset : {false, true}) {
            WindowDriver app;
            QVERIFY(!hasOpenDataset || app.open(files_.filePath("others")));
            QVERIFY(app.open(files_.filePath("cleaned.toml")));
            QTRY_COMPARE(app.document->experiment().sweep().datasetFingerprint, expectedFingerprint);
            QVERIFY(!app.document->hasUnsavedChanges());
        }
    }
};

FACEFACTOR_TEST(evaluation_tools, EvaluationToolsTest);

} // namespace facefactor::test

#include "evaluation_tools_test.moc"
