#include "core/data/attributes.h"
#include "core/data/demo_faces.h"
#include "core/data/prediction_task.h"
#include "core/experiment/run.h"
#include "core/experiment/search/cross_validator.h"
#include "tests/support/test.h"

#include <set>

namespace facefactor::test {

class PredictionTaskTest : public QObject {
    Q_OBJECT

    static constexpr int personCount = 12;
    static constexpr int imagesPerPerson = 6;

    /// "team" is constant for a person and independent of the faces. "pose" and "session" vary within each person.
    static std::shared_ptr<const Dataset> makeFaces() {
        Dataset faces = generateDemoFaces({personCount, imagesPerPerson, {24, 30}});
        for (int i = 0; Sample& sample : faces.samples) {
            sample.attributes = nullptr;
            addAttributes(sample, {{"team", sample.person % 3 == 0 ? "red" : "blue"},
                                   {"pose", std::to_string(i % 2)},
                                   {"session", std::to_string(i % 3)},
                                   {"rare", sample.person == 0 ? "yes" : "no"}});
            ++i;
        }
        return std::make_shared<const Dataset>(std::move(faces));
    }

    [[nodiscard]] std::vector<Split> drawSplits(const SplitPlan& plan, std::uint64_t seed = 1) const {
        return makeSplits(*applyPredictionTask(faces_, plan), plan, seed);
    }

    [[nodiscard]] std::set<std::string> collectValues(const Indices& samples, const std::string& name) const {
        std::set<std::string> values;
        for (const int i : samples)
            values.insert(getAttribute(*faces_, i, name));
        return values;
    }

    [[nodiscard]] bool isDisjoint(const Split& split, const std::string& name) const {
        const auto trained = collectValues(split.train, name);
        return std::ranges::none_of(collectValues(split.test, name),
                                    [&](const std::string& value) { return trained.contains(value); });
    }

    const std::shared_ptr<const Dataset> faces_ = makeFaces();

private slots:
    void everySplitTypeKeepsPeopleOnOneSide() {
        using enum SplitType;
        for (const SplitType type : {RandomPerPerson, FirstPerPerson, Fraction, KFold, LeaveOneOut}) {
            for (const char* target : {"team", "Pose"}) {
                for (const Split& split : drawSplits({.type = type, .count = 4, .repeatCount = 5, .target = target})) {
                    QVERIFY(!split.test.empty() && isDisjoint(split, "person"));
                    QCOMPARE(collectValues(split.train, toLowerAscii(target)).size(), 2U);
                    QVERIFY(type > FirstPerPerson || split.train.size() == 8);
                }
            }
        }
    }

    void foldsAreStratifiedAndTestEachImageOnce() {
        const SplitPlan plan{.type = SplitType::KFold, .count = 4, .target = "team"};
        std::multiset<int> tested;
        for (const Split& split : drawSplits(plan)) {
            tested.insert_range(split.test);
            QCOMPARE(std::ssize(split.test), 3 * imagesPerPerson);
            QCOMPARE(collectValues(split.test, "team").size(), 2U);
        }
        QCOMPARE(std::set(tested.begin(), tested.end()).size(), faces_->samples.size());
        QVERIFY(drawSplits(plan) == drawSplits(plan) && drawSplits(plan) != drawSplits(plan, 2));
        const Split split = drawSplits({.type = SplitType::Fraction, .fraction = 0.75, .target = "team"}).front();
        QCOMPARE(std::ssize(split.train), 9 * imagesPerPerson);
    }

    void groupByAppliesToAnyAttribute() {
        const auto splits = drawSplits({.type = SplitType::LeaveOneOut, .groupBy = "session"});
        QCOMPARE(splits.size(), 3U);
        QVERIFY(std::ranges::all_of(splits, [&](const Split& split) { return isDisjoint(split, "session"); }));
        QVERIFY(!isDisjoint(drawSplits({.type = SplitType::KFold, .target = "team", .groupBy = "none"})[0], "person"));
    }

    void groupingRemovesIdentityLeakage() {
        const auto measureAccuracy = [&](const std::optional<std::string>& groupBy) {
            return evaluate(faces_, {"none"},
                            {{.type = SplitType::KFold, .count = 4, .target = "team", .groupBy = groupBy}},
                            Monitor::silent())
                .summary.accuracy.mean;
        };
        QVERIFY(measureAccuracy("none") > 0.9);
        QVERIFY(measureAccuracy(std::nullopt) < 0.8);
    }

    void modelSelectionKeepsPeopleInOneFold() {
        // All images of a person are nearly equal, so a fold that shares a person with its training set is always
        // right.
        Dataset copies = *faces_;
        Random random(1);
        for (Sample& sample : copies.samples) {
            const Image noise = 0.01F * random.drawNormalMatrix(30, 24);
            sample.image = std::make_shared<const StoredImage>(
                Image(Random(sample.person).drawUniformMatrix(30, 24) + noise.cwiseAbs()));
            sample.representativeHash.reset();
        }
        const auto validate = [&](const std::optional<std::string>& groupBy) {
            const auto labeled =
                applyPredictionTask(std::make_shared<const Dataset>(copies), {.target = "team", .groupBy = groupBy});
            const PipelineSpec spec = parsePipeline({.method = "none", .classifier = "knn"});
            PreprocessingCache cache(labeled);
            CrossValidator validator(cache.getPreprocessed(spec.steps), listIncludedSamples(*labeled), {}, {},
                                     Random(1));
            return std::pair(validator.validate(spec).accuracy, validator.getHeldOutCount());
        };
        QCOMPARE(validate("none").first, 1.0);
        const auto [accuracy, heldOutCount] = validate(std::nullopt);
        QVERIFY(accuracy < 0.85);
        QCOMPARE(heldOutCount, personCount * imagesPerPerson);
    }

    void taskKeepsPersonAndChangesFingerprint() {
        const auto labeled = applyPredictionTask(faces_, {.target = "team"});
        QCOMPARE(labeled->people, (Strings{"blue", "red"}));
        QCOMPARE(getAttribute(*labeled, 7, "person"), getPersonName(*faces_, 7));
        QVERIFY(applyPredictionTask(labeled, {.target = "team"}) == labeled);
        QCOMPARE(computeFingerprint(*applyPredictionTask(labeled, {})), computeFingerprint(*faces_));
        Dataset regrouped = *faces_;
        regrouped.samples[0].person = 3;
        QVERIFY(computeFingerprint(*applyPredictionTask(std::make_shared<const Dataset>(regrouped),
                                                        {.target = "team"})) != computeFingerprint(*labeled));
    }

    void rejectsInfeasibleTasks() {
        const auto getMessage = [&](const SplitPlan& plan) -> std::string {
            return captureError([&] { std::ignore = drawSplits(plan); }).what();
        };
        VERIFY_CONTAINS(getMessage({.target = "hat"}), "Choose from: pose");
        VERIFY_CONTAINS(getMessage({.target = ""}), "'target' is empty");
        VERIFY_CONTAINS(getMessage({.target = "team", .groupBy = "team"}), "also the target");
        VERIFY_CONTAINS(getMessage({.groupBy = "person"}), "also the target");
        VERIFY_CONTAINS(getMessage({.type = SplitType::KFold, .count = 13, .target = "team"}), "at least 13 values");
        VERIFY_CONTAINS(getMessage({.type = SplitType::KFold, .target = "rare"}), "class 'yes'");
        VERIFY_CONTAINS(getMessage({.nonMatedPersonCount = 1, .target = "team"}), "strangers");
        VERIFY_CONTAINS(getMessage({.type = SplitType::ByAttribute, .source = "session=0", .target = "pose"}),
                        "on both sides");
    }
};

FACEFACTOR_TEST(prediction_task, PredictionTaskTest);

} // namespace facefactor::test

#include "prediction_task_test.moc"
