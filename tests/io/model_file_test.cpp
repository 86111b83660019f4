#include "core/biometrics/scoring.h"
#include "core/data/demo_faces.h"
#include "core/experiment/training.h"
#include "core/io/files/atomic_file.h"
#include "core/io/files/qt_text.h"
#include "core/io/models/fields.h"
#include "core/io/models/model_file.h"
#include "core/io/storage/container.h"
#include "core/io/storage/zip.h"
#include "tests/support/test.h"

#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTemporaryDir>

namespace facefactor {

class ModelFileTest : public QObject {
    Q_OBJECT

    QTemporaryDir directory_;
    std::filesystem::path path_ = toPath(directory_.filePath("modèle 顔.ffmodel"));
    PreprocessingCache faces_{std::make_shared<Dataset>(generateDemoFaces({4, 5, {12, 14}}))};

    Model trainTestModel(PipelineConfig pipeline) {
        if (parsePipeline(pipeline).parameters.contains("iterations"))
            pipeline.settings["iterations"] = "3";
        return planAndTrainModel(faces_, listIncludedSamples(*faces_.getDataset()), pipeline, Monitor::silent());
    }

    Model trainSmallModel() { return trainTestModel({"nmf", {{"rank", "3"}}}); }

    static Matrix computeProbeScores(const Model& model) {
        return scoreInputs(model, Random(7).drawUniformMatrix(model.pipeline.getInputSize().getPixelCount(), 3),
                           [](Index j) { return Random(j).drawUniformMatrix(14, 12); });
    }

    QByteArray readFileBytes() {
        QFile file(fromPath(path_));
        return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
    }

    std::string getModelLoadError() {
        return test::captureError([&] { loadModel(path_); }).what();
    }

    std::string getErrorForBytes(const QByteArray& bytes) {
        QFile file(fromPath(path_));
        if (file.open(QIODevice::WriteOnly))
            file.write(bytes);
        file.close();
        return getModelLoadError();
    }

    /// Rewrites the ZIP, so that its checksums stay valid.
    std::string getErrorAfterEdit(const std::function<void(QJsonObject&, ZipMembers&)>& edit) {
        saveModel(trainSmallModel(), path_);
        auto members = readZip(path_, [](const std::string&) { return true; }).value_or(ZipMembers{});
        auto manifest = QJsonDocument::fromJson(QByteArray::fromStdString(members["manifest.json"])).object();
        edit(manifest, members);
        members["manifest.json"] = QJsonDocument(manifest).toJson().toStdString();
        writeAtomically(path_, [&](QIODevice& file) { writeZip(file, members, "manifest.json"); });
        return getModelLoadError();
    }

    using Entries = stored::ModelEntries;

    /// Writes the file of `model` with changed entries, and without validating them.
    void saveEdited(const Model& model, const std::function<void(Entries&)>& edit) {
        Entries entries{model.pipeline.getSpec(),    model.pipeline.getFitResult(),
                        model.gallery.getState(),    model.threshold,
                        model.cropGeometry,          model.record,
                        stored::deriveEntries(model)};
        edit(entries);
        writeContainer({"model", modelExtension, 2, "", ""}, path_,
                       [&](ZipMembers& arrays) { return stored::toManifest(entries, arrays); });
    }

    Model editModel(const Model& model, const std::function<void(Entries&)>& edit) {
        saveEdited(model, edit);
        return loadModel(path_);
    }

private slots:
    void reloadedModelGivesSameScores_data() {
        QTest::addColumn<QString>("method");
        QTest::addColumn<QString>("classifier");
        for (const auto& method : getMethods() | test::builtInFilter)
            QTest::newRow(method.id.c_str()) << toQString(method.id) << toQString(getPreset({method.id}).classifier);
        for (const auto& classifier : getClassifiers())
            QTest::newRow(classifier.id.c_str()) << "pca" << toQString(classifier.id);
    }

    void reloadedModelGivesSameScores() {
        QFETCH(QString, method);
        QFETCH(QString, classifier);
        const Model model = trainTestModel(
            {.method = method.toStdString(), .augment = {"mirror"}, .classifier = classifier.toStdString()});
        saveModel(model, path_);
        const Model loaded = loadModel(path_);
        QVERIFY(computeProbeScores(loaded) == computeProbeScores(model));
        QVERIFY(loaded.pipeline.getConfig() == model.pipeline.getConfig());
        QVERIFY(loaded.pipeline.getFitResult().factors == model.pipeline.getFitResult().factors);
    }

    void robustModelRoundTripsAndIsValidated() {
        const Model whole =
            trainTestModel({"nmf", {{"projection", "robust"}, {"descriptor", "gradients"}}, {}, {"mirror"}});
        saveModel(whole, path_);
        QVERIFY(computeProbeScores(loadModel(path_)) == computeProbeScores(whole));
        const std::vector<std::function<void(Entries&)>> corruptions{
            [](Entries& m) { m.gallery.coder.reset(); },
            [](Entries& m) { m.gallery.descriptors.reset(); },
            [](Entries& m) { m.gallery.coder.value().subspace = Matrix::Ones(5, 3); },
            [](Entries& m) { m.gallery.coder.value().noiseLevels = Vector::Ones(1); },
            [](Entries& m) { m.gallery.coder.value().detector.fine.size.width -= 1; },
            [](Entries& m) { m.gallery.coder.value().detector.coarse.residualVariance.setZero(); },
            [](Entries& m) { m.gallery.descriptors.value().gallery.labels[0] = 9; },
            [](Entries& m) { m.gallery.descriptors.value().gallery.features = Matrix::Ones(3, 40); },
        };
        for (const auto& corruption : corruptions) {
            saveEdited(whole, corruption);
            VERIFY_CONTAINS(getModelLoadError(), "is damaged");
        }
    }

    void reducedDescriptorsRoundTripAndAreValidated() {
        Model model = trainTestModel({"nmf", {{"projection", "robust"}, {"descriptor", "gradients+lda:3"}}});
        QCOMPARE(model.gallery.getClassifierInput().features.rows(), 3);
        saveModel(model, path_);
        QVERIFY(computeProbeScores(loadModel(path_)) == computeProbeScores(model));
        saveEdited(model, [](Entries& m) { m.gallery.descriptors.value().reduction = Matrix::Ones(3, 5); });
        VERIFY_CONTAINS(getModelLoadError(), "is damaged");
    }

    void allFieldsExceptPreviewsRoundTrip() {
        const Model original = trainTestModel({.method = "gkbnnmf", .seed = ~std::uint64_t{0}});
        const Strings people{"Zoë \"Z\"", "李 雷", "a/b\\c", "{0}%1"};
        const Model model = editModel(original, [&](Entries& entries) {
            entries.gallery.people = people;
            entries.record.warnings = {"First.", "Second."};
            entries.fit.bases.isSigned = true;
            entries.fit.bases.offset = Random(1).drawUniformMatrix(original.pipeline.getInputSize().getPixelCount(), 1);
            entries.fit.stages.back().stopReason = StopReason::TargetReached;
        });
        QVERIFY(model.gallery.getPeople() == people && model.pipeline.getConfig() == original.pipeline.getConfig());
        QVERIFY(model.pipeline.getFitResult().bases.isSigned && model.record.warnings.size() == 2);
        QCOMPARE(model.pipeline.getFitResult().stages.back().stopReason, StopReason::TargetReached);
        saveModel(original, path_);
        const Model loaded = loadModel(path_);
        const auto makeFieldTuple = [](const Model& m) {
            const FitResult& fit = m.pipeline.getFitResult();
            const FaceGallery::State& gallery = m.gallery.getState();
            return std::tuple(m.pipeline.getConfig(), m.pipeline.getPreprocessor().getWorkingSize(),
                              m.pipeline.getInputSize(), gallery.people, gallery.imageOfColumn, gallery.features.labels,
                              gallery.features.features, m.record.datasetName, m.record.datasetFingerprint,
                              m.record.fitSeconds, fit.codes, fit.mainStage, fit.reconstructionError, fit.bases.images,
                              fit.bases.caption);
        };
        QVERIFY(makeFieldTuple(loaded) == makeFieldTuple(original));
        QVERIFY(
            std::ranges::equal(loaded.gallery.getImages(), model.gallery.getImages(), [](const auto& a, const auto& b) {
                return a.name == b.name && a.person == b.person && a.thumbnail.size() > 0 && a.thumbnail == b.thumbnail;
            }));
        const auto isSameRecord = [](const IterationRecord& a, const IterationRecord& b) {
            return a.seconds == b.seconds && a.loss == b.loss && a.penalty == b.penalty;
        };
        QVERIFY(std::ranges::equal(loaded.pipeline.getFitResult().stages, original.pipeline.getFitResult().stages,
                                   [&](const SolverStage& a, const SolverStage& b) {
                                       return a.name == b.name && a.stopReason == b.stopReason &&
                                              a.relativeError == b.relativeError &&
                                              std::ranges::equal(a.records, b.records, isSameRecord);
                                   }));
    }

    void unlabeledModelRoundTrips() {
        Dataset unlabeledData = *faces_.getDataset();
        assignPeople(unlabeledData, Strings(unlabeledData.samples.size()));
        PreprocessingCache cache(std::make_shared<Dataset>(unlabeledData));
        const Model model = planAndTrainModel(cache, listIncludedSamples(unlabeledData), {"pca"}, Monitor::silent());
        saveModel(model, path_);
        QVERIFY(loadModel(path_).gallery.getPeople().empty());
        QVERIFY(loadModel(path_).pipeline.getFitResult().bases.images == model.pipeline.getFitResult().bases.images);
    }

    void reportsMissingWrongTypeAndNewerFiles() {
        std::filesystem::remove(path_);
        VERIFY_CONTAINS(getModelLoadError(), "modèle 顔.ffmodel' does not exist");
        VERIFY_CONTAINS(test::captureError([&] { loadModel(path_.parent_path()); }).what(), "not a FaceFactor model");
        VERIFY_CONTAINS(getErrorForBytes(""), "is empty");
        VERIFY_CONTAINS(getErrorForBytes("P5 1 1 255 x"), "not a FaceFactor model");
        writeAtomically(path_, [](QIODevice& file) { writeZip(file, {{"s1/1.pgm", "P5"}}, "s1/1.pgm"); });
        VERIFY_CONTAINS(getModelLoadError(), "not a FaceFactor model");
        VERIFY_CONTAINS(getErrorAfterEdit([](auto& manifest, auto&) { manifest["format"] = "x"; }),
                        "not a FaceFactor model");
        VERIFY_CONTAINS(getErrorAfterEdit([](auto& manifest, auto&) { manifest["version"] = 99; }), "newer version");
        QCOMPARE(getErrorAfterEdit([](auto& manifest, auto&) { manifest["later_addition"] = 1; }), "");
    }

    void reportsTruncatedFile() {
        saveModel(trainSmallModel(), path_);
        const QByteArray whole = readFileBytes();
        for (const qsizetype length : {qsizetype{50}, whole.size() / 2, whole.size() - 30, whole.size() - 1})
            VERIFY_CONTAINS(getErrorForBytes(whole.left(length)), "cut off");
    }

    void bitFlipIsRejectedOrHarmless() {
        const Model model = trainSmallModel();
        saveModel(model, path_);
        const QByteArray whole = readFileBytes();
        int rejectionCount = 0;
        int trials = 0;
        for (qsizetype at = 0; at < whole.size(); at += 53, ++trials) {
            QByteArray changed = whole;
            changed[at] = static_cast<char>(changed[at] ^ 4);
            const std::string failure = getErrorForBytes(changed);
            if (failure.empty()) {
                QVERIFY(computeProbeScores(loadModel(path_)) == computeProbeScores(model));
                QVERIFY(loadModel(path_).pipeline.getFitResult().factors == model.pipeline.getFitResult().factors);
            } else {
                VERIFY_CONTAINS(failure, "damaged");
                ++rejectionCount;
            }
        }
        QVERIFY(rejectionCount > trials / 2);
    }

    void reportsInvalidEntryName() {
        VERIFY_CONTAINS(getErrorAfterEdit([](auto& manifest, auto&) { manifest.remove("people"); }),
                        "damaged: 'people'");
        VERIFY_CONTAINS(getErrorAfterEdit([](auto& manifest, auto&) { manifest["main_stage"] = 0.5; }), "'main_stage'");
        VERIFY_CONTAINS(getErrorAfterEdit([](auto&, auto& arrays) { arrays.erase("factors/W.npy"); }), "'factors/W'");
        VERIFY_CONTAINS(getErrorAfterEdit([](auto&, auto& arrays) { arrays["codes.npy"].pop_back(); }), "its length");
        const auto endInNaN = [](auto&, ZipMembers& arrays) {
            std::string& bytes = arrays["codes.npy"];
            bytes.replace(bytes.size() - 4, 4, 4, '\xff');
        };
        VERIFY_CONTAINS(getErrorAfterEdit(endInNaN), "'codes'");
    }

    void rejectsInconsistentShapesAndIndices() {
        const std::vector<std::function<void(Entries&)>> corruptions{
            [](Entries& m) { m.derived.workingSize = {0, 14}; },
            [](Entries& m) { m.derived.workingSize = {100000, 100000}; },
            [](Entries& m) { m.derived.inputSize.width += 1; },
            [](Entries& m) { m.spec.config.method = "other"; },
            [](Entries& m) { m.spec.config.preprocess.reset(); },
            [](Entries& m) { m.gallery.people.pop_back(); },
            [](Entries& m) { m.gallery.images.pop_back(); },
            [](Entries& m) { m.gallery.images[0].person = 4; },
            [](Entries& m) { m.gallery.features.labels[0] = -1; },
            [](Entries& m) { m.gallery.features.labels.pop_back(); },
            [](Entries& m) { std::ranges::fill(m.gallery.features.labels, 0); },
            [](Entries& m) { m.gallery.features.features = Matrix::Ones(2, 20); },
            [](Entries& m) { m.gallery.imageOfColumn[3] = 20; },
            [](Entries& m) { m.gallery.classifierState.clear(); },
            [](Entries& m) { m.fit.mainStage = 7; },
            [](Entries& m) { m.fit.codes = Matrix::Ones(4, 20); },
            [](Entries& m) { m.fit.bases.images = Matrix::Ones(5, 3); },
            [](Entries& m) { m.fit.bases.offset = Vector::Ones(5); },
            [](Entries& m) { m.fit.transformer.supportVectors = Matrix::Ones(5, 20); },
            [](Entries& m) { m.fit.transformer.weights = Matrix::Ones(3, 5); },
            [](Entries& m) { m.fit.transformer.kernel[0].values.clear(); },
            [](Entries& m) { m.fit.transformer.kernel[0].type = "other"; },
        };
        const Model whole = trainTestModel({"gkbnnmf", {{"rank", "3"}, {"kernel", "rbf"}}});
        for (const auto& corruption : corruptions) {
            saveEdited(whole, corruption);
            QVERIFY2(getModelLoadError().find("is damaged") != std::string::npos,
                     QByteArray::number(&corruption - corruptions.data()));
        }
    }

    void saveWithNaNPreservesExistingFile() {
        Model model = trainSmallModel();
        saveModel(model, path_);
        const QByteArray earlier = readFileBytes();
        FitResult fit = model.pipeline.getFitResult();
        fit.codes(0) = std::numeric_limits<float>::quiet_NaN();
        model.pipeline = FittedPipeline(model.pipeline.getSpec(), model.pipeline.getPreprocessor(), fit);
        VERIFY_CONTAINS(test::captureError([&] { saveModel(model, path_); }).what(), "was not written");
        QCOMPARE(readFileBytes(), earlier);
        QCOMPARE(QDir(directory_.path()).entryList(QDir::Files | QDir::Hidden).size(), 1);
    }
};

FACEFACTOR_TEST(model_file, ModelFileTest);

} // namespace facefactor

#include "model_file_test.moc"
