// The contract that every registered method must meet.
#include "core/base/cancellation.h"
#include "core/data/demo_faces.h"
#include "core/experiment/run.h"
#include "core/io/models/model_file.h"
#include "tests/support/test.h"

#include <QTemporaryDir>

namespace facefactor::test {

class ContractTest : public QObject {
    Q_OBJECT

    const std::shared_ptr<const Dataset> faces_ = std::make_shared<const Dataset>(generateDemoFaces({5, 6, {16, 20}}));
    const Protocol protocol_{.split = {.count = 4}};

    static bool hasParameter(const std::string& key) { return Parameters(getMethod().parameters, {}).contains(key); }
    static const Method& getMethod() {
        QFETCH_GLOBAL(QString, id);
        return findMethod(id.toStdString());
    }
    static PipelineConfig makeConfig(Settings settings = {}) {
        settings.emplace("iterations", "25");
        std::erase_if(settings, [](const auto& setting) { return !hasParameter(setting.first); });
        return {getMethod().id, settings};
    }
    [[nodiscard]] Run runEvaluation(const PipelineConfig& config) const {
        return evaluate(faces_, config, protocol_, Monitor::silent());
    }

private slots:
    void initTestCase_data() {
        QTest::addColumn<QString>("id");
        for (const auto& method : getMethods() | test::builtInFilter)
            QTest::newRow(method.id.c_str()) << QString::fromStdString(method.id);
    }

    void sameSeedGivesTheSameResult() {
        QVERIFY(runEvaluation(makeConfig()).splits[0].scores.values ==
                runEvaluation(makeConfig()).splits[0].scores.values);
    }

    void paperPresetTrains() {
        PipelineConfig paper = makeConfig();
        paper.preset = preset::paper;
        if (getMethod().paperPreset)
            QVERIFY(runEvaluation(paper).splits[0].scores.values.allFinite());
        else
            QCOMPARE(captureError([&] { parsePipeline(paper); }).getField(), field::preset);
    }

    void accuracyExceedsChance() { QVERIFY(runEvaluation(makeConfig()).summary.accuracy.mean >= 0.4); }

    void monotoneObjectiveNeverIncreases() {
        for (const char* solver : {"fast", "paper"}) {
            const Run result = runEvaluation(makeConfig({{"solver", solver}, {"rank", "4"}}));
            for (const SolverStage& stage : result.model->pipeline.getFitResult().stages) {
                QVERIFY(!stage.records.empty() && std::isfinite(stage.records.back().getObjective()));
                for (std::size_t i = 1; i < stage.records.size() && getMethod().traits.isMonotone; ++i)
                    QVERIFY2(stage.records[i].getObjective() <= stage.records[i - 1].getObjective() * 1.0005, solver);
            }
        }
    }

    void worksAtRankOneAndWithEveryChoice() {
        QVERIFY(runEvaluation(makeConfig({{"rank", "1"}})).splits[0].scores.values.allFinite());
        for (const auto& spec : getMethod().parameters) {
            for (const auto& choice : spec.choices)
                QVERIFY2(runEvaluation(makeConfig({{spec.key, choice}, {"iterations", "4"}}))
                             .splits[0]
                             .scores.values.allFinite(),
                         choice.c_str());
        }
        QVERIFY(runEvaluation(makeConfig({{"landmarks", "12"}})).summary.accuracy.mean >= 0.4);
    }

    void flatImagesGiveNoNaN() {
        for (const float gray : {0.0F, 0.5F}) {
            Dataset flat = *faces_;
            for (auto& sample : flat.samples)
                sample.image = std::make_shared<StoredImage>(Image(Image::Constant(20, 16, gray)));
            const Run result = evaluate(std::make_shared<Dataset>(flat), makeConfig(),
                                        {.split = {.count = 4, .allowDuplicates = true}}, Monitor::silent());
            QVERIFY(result.splits[0].scores.values.allFinite());
        }
    }

    void testImagesCannotInfluenceTheModel() {
        const Run first = runEvaluation(makeConfig());
        Dataset altered = *faces_;
        for (const int i : first.splits[0].split.test)
            altered.samples[i].image = std::make_shared<StoredImage>(Random(i).drawUniformMatrix(20, 16));
        const Run second = evaluate(std::make_shared<Dataset>(altered), makeConfig(), protocol_, Monitor::silent());
        QVERIFY(first.model->gallery.getState().features.features ==
                second.model->gallery.getState().features.features);
    }

    void cancelStopsTraining() {
        struct CancelingMonitor : Monitor {
            std::stop_source stop;
            int lastIteration = 0;
            void onFitStarted(ImageSize /*size*/) override { stop.request_stop(); }
            void onIteration(int iteration, const IterationRecord&, const std::function<Matrix()>&) override {
                lastIteration = iteration;
            }
        } monitor;
        const CancellationScope scope(monitor.stop.get_token());
        QVERIFY_THROWS_EXCEPTION(OperationCanceled, evaluate(faces_, makeConfig(), protocol_, monitor));
        QCOMPARE(monitor.lastIteration, 0);
    }

    void savedModelGivesTheSameScores() {
        const Run result = runEvaluation(makeConfig());
        const QTemporaryDir directory;
        const std::filesystem::path path = directory.filePath("m.ffmodel").toStdString();
        saveModel(*result.model, path);
        PreprocessingCache cache(faces_);
        QVERIFY(testModel(loadModel(path), cache, result.splits[0].split, {}).scores.values ==
                result.splits[0].scores.values);
    }
};

FACEFACTOR_TEST(contract, ContractTest);

} // namespace facefactor::test

#include "contract_test.moc"
