#include "core/io/projects/project_file.h"

#include "core/data/demo_faces.h"
#include "core/io/files/qt_text.h"
#include "core/io/models/model_file.h"
#include "core/io/storage/zip.h"
#include "tests/support/test.h"

#include <QDir>
#include <QImage>
#include <QTemporaryDir>

using namespace facefactor;

class ProjectFileTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> root_;
    Project project_;

    [[nodiscard]] std::filesystem::path getPath(const QString& name) const { return toPath(root_->filePath(name)); }
    [[nodiscard]] LoadedProject loadTestProject(const QString& name) const {
        return loadProject(getPath(name), Monitor::silent());
    }

    OpenedDataset writeFaces(const QString& directory, std::uint64_t seed, int people = 3) {
        const Dataset faces = generateDemoFaces({people, 5, {16, 20}, seed});
        for (int i = 0; i < std::ssize(faces.samples); ++i) {
            const ByteImage rows = faces.samples[i].image->toByteImage().transpose();
            const QDir parent(root_->filePath(directory + "/s" + QString::number(faces.samples[i].person)));
            parent.mkpath(".");
            QImage(rows.data(), 16, 20, QImage::Format_Grayscale8).save(parent.filePath(QString::number(i) + ".png"));
        }
        const DatasetSource source{getPath(directory)};
        return {source, std::make_shared<const LoadedDataset>(readDataset(source, Monitor::silent()))};
    }

    void addRun(const Dataset& dataset, const Protocol& protocol) {
        const PipelineConfig pipeline{.method = "pca", .settings = {{"rank", "4"}}, .seed = 7};
        project_.runs.push_back({"run", std::make_shared<const Run>(evaluate(std::make_shared<const Dataset>(dataset),
                                                                             pipeline, protocol, Monitor::silent()))});
    }

private slots:
    void init() {
        root_ = std::make_unique<QTemporaryDir>();
        project_ = {{writeFaces("study/faces", 1), writeFaces("study/probes", 2)}, 0, 1};
        const Dataset& faces = project_.datasets[0].loaded->dataset;
        project_.edits = {{faces.samples[0].name, {.isExcluded = true}},
                          {faces.samples[6].name, {.person = "s2", .weight = 2.5F}}};
        addRun(faces, {{.count = 2, .repeatCount = 3}, CorruptionSpec{"gaussian", 0.1}});
        addRun(appendTestSet(applySampleEdits(faces, project_.edits), project_.datasets[1].loaded->dataset),
               {{SplitType::TestSet}});
        saveProject(project_, getPath("study/p.ffproject"));
    }

    void openSetThresholdsRoundTrip() {
        project_ = {{writeFaces("crowd", 3, 7)}, 0};
        addRun(project_.datasets[0].loaded->dataset, {{.count = 3, .repeatCount = 2, .nonMatedPersonCount = 2}});
        saveProject(project_, getPath("crowd.ffproject"));
        const DecisionThreshold& before = project_.runs[0].run->splits[1].threshold;
        const DecisionThreshold after = loadTestProject("crowd.ffproject").project.runs[0].run->splits[1].threshold;
        QVERIFY(after.isCalibrated() && after.getState().nonMatedScores == before.getState().nonMatedScores &&
                after.computeThreshold(0.02) == before.computeThreshold(0.02));
        QVERIFY(loadTestProject("crowd.ffproject").project.runs[0].run->splits[1].comparisonScores ==
                project_.runs[0].run->splits[1].comparisonScores);
    }

    void reopensAfterMovingWithItsData() {
        std::filesystem::rename(getPath("study"), getPath("moved é"));
        const auto [project, problems] = loadTestProject("moved é/p.ffproject");
        QCOMPARE(joinText(problems, " "), "");
        QCOMPARE(project.datasets[0].source.path, canonical(getPath("moved é/faces")));
        QVERIFY(project.edits == project_.edits && project.openDataset == 0 && project.testSet == 1);
        QCOMPARE(project.runs.size(), 2U);
        for (int i = 0; i < 2; ++i) {
            const Run& before = *project_.runs[i].run;
            const Run& after = *project.runs[i].run;
            QVERIFY(after.pipeline == before.pipeline && after.protocol == before.protocol);
            QCOMPARE(computeFingerprint(*after.dataset), computeFingerprint(*before.dataset));
            QCOMPARE(after.summary.cmc, before.summary.cmc);
            QCOMPARE(after.splits.back().split.test, before.splits.back().split.test);
            QVERIFY(after.splits.back().scores.values == before.splits.back().scores.values);
            QVERIFY(after.model->gallery.getState().features.features ==
                    before.model->gallery.getState().features.features);
        }
    }

    void movedProjectFindsDataAtOriginalPath() {
        std::filesystem::rename(getPath("study/p.ffproject"), getPath("p.ffproject"));
        QVERIFY(loadTestProject("p.ffproject").problems.empty());
    }

    void keepsStoredResultsOfRunWhoseDataChanged() {
        writeFaces("study/probes", 3);
        const auto [project, problems] = loadTestProject("study/p.ffproject");
        VERIFY_CONTAINS(joinText(problems, " "), "has changed");
        QVERIFY(project.runs[0].run->dataset);
        QVERIFY(!project.runs[1].run->dataset && project.runs[1].run->model);
        QCOMPARE(project.runs[1].run->summary.cmc, project_.runs[1].run->summary.cmc);
    }

    void reportsMissingData() {
        std::filesystem::remove_all(getPath("study/faces"));
        const auto [project, problems] = loadTestProject("study/p.ffproject");
        VERIFY_CONTAINS(problems.at(0), "faces");
        QVERIFY(!project.datasets[0].loaded && project.runs.size() == 2);
    }

    void failedSavePreservesExistingFile() {
        project_.edits.begin()->second.weight = std::numeric_limits<float>::infinity();
        VERIFY_CONTAINS(test::captureError([&] { saveProject(project_, getPath("study/p.ffproject")); }).what(),
                        "was not written");
        QCOMPARE(loadTestProject("study/p.ffproject").project.runs.size(), 2U);
    }

    void loadErrorReportsCause() {
        const auto getErrorMessage = [&](const QString& name) {
            return std::string(test::captureError([&] { std::ignore = loadTestProject(name); }).what());
        };
        saveModel(*project_.runs[0].run->model, getPath("model"));
        VERIFY_CONTAINS(getErrorMessage("model"), "is not a FaceFactor project");
        resize_file(getPath("study/p.ffproject"), 500);
        VERIFY_CONTAINS(getErrorMessage("study/p.ffproject"), "is cut off");
        QFile newer(root_->filePath("newer"));
        QVERIFY(newer.open(QIODevice::WriteOnly));
        writeZip(newer, {{"manifest.json", "{\"format\": \"facefactor-project\", \"version\": 99}"}}, "manifest.json");
        newer.close();
        VERIFY_CONTAINS(getErrorMessage("newer"), "newer version");
    }
};

FACEFACTOR_TEST(project_file, ProjectFileTest);

#include "project_file_test.moc"
