#include "core/base/cancellation.h"
#include "core/data/demo_faces.h"
#include "core/experiment/run.h"
#include "core/pipeline/pipeline.h"
#include "tests/support/test.h"

namespace facefactor::test {

class ModelSelectionTest : public QObject {
    Q_OBJECT

    static constexpr int imagesPerPerson = 6;
    const Dataset faces_ = generateDemoFaces({6, imagesPerPerson, {24, 30}});

    static Indices selectFirstPerPerson(const Dataset& dataset, int count) {
        return makeSplits(dataset, {.type = SplitType::FirstPerPerson, .count = count}, 1).front().train;
    }

    static Model trainOn(const Dataset& dataset, const Indices& samples, const PipelineConfig& pipeline = {autoValue},
                         Monitor& monitor = Monitor::silent()) {
        PreprocessingCache cache(std::make_shared<Dataset>(dataset));
        return planAndTrainModel(cache, samples, pipeline, monitor);
    }

    static std::vector<Trial> getTrials(const Model& model) {
        return model.record.search.value_or(SearchResult{}).trials;
    }

    static std::vector<double> getLosses(const Model& model) {
        std::vector<double> losses;
        for (const Trial& trial : getTrials(model))
            losses.push_back(trial.marginLoss);
        return losses;
    }

private slots:
    void testImagesDoNotAffectSelection() {
        const Indices samples = selectFirstPerPerson(faces_, 3);
        const Dataset others = generateDemoFaces({6, imagesPerPerson, {24, 30}, 2});
        Dataset changed = faces_;
        for (int i = 0; i < std::ssize(changed.samples); ++i) {
            if (std::ranges::count(samples, i) == 0) {
                changed.samples[i].image = others.samples[i].image;
                changed.samples[i].person = 0;
            }
        }
        for (const PipelineConfig& request :
             {PipelineConfig{autoValue}, PipelineConfig{.method = autoValue, .augment = {"speckle:0.2"}}}) {
            const Model before = trainOn(faces_, samples, request);
            const Model after = trainOn(changed, samples, request);
            QVERIFY(getLosses(before).size() > 10);
            QCOMPARE(getLosses(after), getLosses(before));
            QVERIFY(after.pipeline.getConfig() == before.pipeline.getConfig() &&
                    after.gallery.getClassifierInput().features == before.gallery.getClassifierInput().features);
        }
        const Model original = trainOn(faces_, samples);
        changed.samples[samples.front()].image = others.samples.front().image;
        QVERIFY(getLosses(trainOn(changed, samples)) != getLosses(original));
    }

    void modelMatchesSelectedPipeline() {
        const Indices samples = selectFirstPerPerson(faces_, 4);
        const Model found = trainOn(faces_, samples);
        const Model direct = trainOn(faces_, samples, found.pipeline.getConfig());
        QVERIFY(!direct.record.search);
        QCOMPARE(std::ranges::count(getTrials(found), found.pipeline.getConfig(), &Trial::pipeline), 1);
        QVERIFY(found.gallery.getState().classifierState == direct.gallery.getState().classifierState &&
                found.gallery.getClassifierInput().features == direct.gallery.getClassifierInput().features);
    }

    void duplicatesDoNotLeakAcrossFolds() {
        // The images are pure noise, so a high accuracy would reveal a leak of mirrored, shifted or identical copies.
        Dataset noise = faces_;
        Random random(3);
        for (std::size_t i = 0; i < noise.samples.size(); ++i)
            noise.samples[i].image = i % imagesPerPerson == 1
                                         ? noise.samples[i - 1].image
                                         : std::make_shared<StoredImage>(random.drawUniformMatrix(30, 24));
        const auto trials = getTrials(trainOn(noise, selectFirstPerPerson(noise, 4)));
        QVERIFY(!trials.empty());
        for (const Trial& trial : trials)
            QVERIFY2(trial.accuracy < 0.5, formatCommandOptions(trial.pipeline).c_str());
    }

    void explicitSettingsStayFixed() {
        const PipelineConfig request{
            autoValue, {{"classifier.metric", "cosine"}}, Strings{"equalize"}, {"mirror"}, "knn"};
        const auto trials = getTrials(trainOn(faces_, selectFirstPerPerson(faces_, 3), request));
        QVERIFY(trials.size() > 2);
        for (const Trial& trial : trials) {
            QVERIFY(trial.pipeline.preprocess == request.preprocess && trial.pipeline.classifier == "knn");
            QCOMPARE(trial.pipeline.augment.front(), "mirror");
            QCOMPARE(trial.pipeline.settings.at("classifier.metric"), "cosine");
        }
        const Model raw = trainOn(faces_, selectFirstPerPerson(faces_, 3), {autoValue, {}, Strings{"none"}});
        QVERIFY(raw.pipeline.getConfig().preprocess == Strings{});
    }

    void noiseAugmentationImprovesAccuracy() {
        const auto faces = std::make_shared<Dataset>(generateDemoFaces({10, 8, {48, 60}}));
        const auto measureAccuracy = [&](const Strings& augment) {
            return evaluate(faces, {.method = autoValue, .augment = augment},
                            {{.count = 3}, parseCorruption("salt-pepper:0.3")}, Monitor::silent())
                .summary.accuracy.mean;
        };
        const double augmented = measureAccuracy({"salt-pepper:0.3"});
        const double unaugmented = measureAccuracy({});
        QVERIFY2(augmented > unaugmented, qPrintable(QString("%1 against %2").arg(augmented).arg(unaugmented)));
    }

    void acceptsOneOrTwoImagesPerPerson() {
        const Model single = trainOn(faces_, selectFirstPerPerson(faces_, 1));
        QVERIFY(getTrials(single).empty());
        VERIFY_CONTAINS(single.record.search.value_or(SearchResult{}).summary, "nothing could be cross-validated");
        QCOMPARE(single.gallery.getPeople().size(), 6U);
        QVERIFY(!getTrials(trainOn(faces_, selectFirstPerPerson(faces_, 2))).empty());

        const Model nearlySingle = trainOn(faces_, {0, 1, imagesPerPerson});
        QVERIFY(!getTrials(nearlySingle).empty());
        QCOMPARE(nearlySingle.gallery.getPeople().size(), 2U);
    }

    void validationIsBoundedOnLargeSets() {
        const Dataset many = generateDemoFaces({150, 4, {8, 10}});
        const PipelineConfig request{autoValue, {}, Strings{"normalize"}};
        VERIFY_CONTAINS(
            trainOn(many, selectFirstPerPerson(many, 3), request).record.search.value_or(SearchResult{}).summary,
            "399 training images of 133 people");
    }

    void cancelStopsTheSearch() {
        struct CancelingMonitor : Monitor {
            std::stop_source stop;
            int trialCount = 0;
            void onProgress(const std::string& /*activity*/, double /*fraction*/) override {
                if (++trialCount >= 3)
                    stop.request_stop();
            }
        } monitor;
        const CancellationScope scope(monitor.stop.get_token());
        QVERIFY_THROWS_EXCEPTION(OperationCanceled,
                                 trainOn(faces_, selectFirstPerPerson(faces_, 3), {autoValue}, monitor));
        QCOMPARE(monitor.trialCount, 3);
    }
};

FACEFACTOR_TEST(model_selection, ModelSelectionTest);

} // namespace facefactor::test

#include "model_selection_test.moc"
