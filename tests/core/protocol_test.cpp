#include "core/data/demo_faces.h"
#include "core/experiment/run.h"
#include "tests/support/test.h"

#include <set>

namespace facefactor::test {

class ProtocolTest : public QObject {
    Q_OBJECT

    const Dataset faces_ = generateDemoFaces({4, 6, {12, 15}});

    [[nodiscard]] Error getValidationError(const PipelineConfig& pipeline, const SplitPlan& plan = {.count = 3}) const {
        return captureError([&] { planRun(faces_, pipeline, {plan}); });
    }

private slots:
    void splitsPartitionTheImages() {
        const std::vector<std::tuple<SplitPlan, int, int>> cases{
            {{.count = 2, .repeatCount = 3}, 3, 8},
            {{.type = SplitType::FirstPerPerson, .count = 5, .repeatCount = 3}, 1, 20},
            {{.type = SplitType::Fraction, .fraction = 0.67}, 1, 16},
            {{.type = SplitType::KFold, .count = 3}, 3, 16},
            {{.type = SplitType::LeaveOneOut}, 24, 23},
            {{.count = 2, .nonMatedPersonCount = 1}, 1, 6},
            {{.type = SplitType::TrainOnAll}, 1, 24}};
        for (const auto& [plan, count, trainingCount] : cases) {
            const auto splits = makeSplits(faces_, plan, 1);
            QCOMPARE(std::ssize(splits), count);
            for (const Split& split : splits) {
                QCOMPARE(std::ssize(split.train), trainingCount);
                std::set<int> all(split.train.begin(), split.train.end());
                all.insert(split.test.begin(), split.test.end());
                QVERIFY(all.size() == 24 && std::ssize(split.test) == 24 - trainingCount);
            }
        }
    }

    void foldsTestEachImageOnce() {
        std::multiset<int> tested;
        for (const Split& split : makeSplits(faces_, {.type = SplitType::KFold, .count = 5}, 1))
            tested.insert(split.test.begin(), split.test.end());
        QVERIFY(tested.size() == 24 && std::set(tested.begin(), tested.end()).size() == 24);
    }

    void splitIsDeterministicForSeed() {
        const auto drawTrainingSet = [&](int seed) { return makeSplits(faces_, {.count = 3}, seed)[0].train; };
        QVERIFY(drawTrainingSet(1) == drawTrainingSet(1) && drawTrainingSet(1) != drawTrainingSet(2));
    }

    void duplicatesDoNotLeakAcrossSplit() {
        Dataset duplicated = faces_;
        duplicated.samples[5].image = duplicated.samples[0].image;
        const SplitPlan plan{.type = SplitType::FirstPerPerson, .count = 3};
        const Split split = makeSplits(duplicated, plan, 1)[0];
        QCOMPARE(split.excludedDuplicates, Indices{5});
        QCOMPARE(std::ranges::count(split.test, 5), 0);
        VERIFY_CONTAINS(
            captureError([&] { makeSplits(appendTestSet(faces_, faces_), {.type = SplitType::TestSet}, 1); }).what(),
            "copy of a training image");
    }

    void tiesCountAgainstTheProbe() {
        ScoreMatrix scores{Matrix(3, 4), {0, 1, 2, unlabeled}};
        scores.values << 5, 2, 3, 9, 1, 2, 2, 0, 0, 0, 1, 0;
        QCOMPARE(computeCmc(scores), (std::vector{1.0 / 3, 2.0 / 3, 1.0}));
        QCOMPARE(computeMeanStd({1, 2, 3}).standardDeviation, 1.0);
    }

    void invalidRequestsNameTheirField() {
        QCOMPARE(getValidationError({"nmf"}, {.count = 7}).getField(), field::split);
        QCOMPARE(getValidationError({"nmf"}, {.count = 6}).getField(), field::split);
        QCOMPARE(getValidationError({"lda"}, {.count = 1}).getField(), field::method);
        QCOMPARE(getValidationError({"pca", {{"rank", "12"}}}).getField(), "rank");
        QCOMPARE(getValidationError({"gkbnnmf", {{"kernel", "0*rbf"}}}).getField(), "kernel");
        VERIFY_CONTAINS(getValidationError({"nmf", {}, Strings{"standardize"}}).what(), "the step 'standardize'");
        VERIFY_CONTAINS(getValidationError({"gkbnnmf", {{"kernel", "linear"}}, Strings{"standardize"}}).what(),
                        "negative entries");
        QCOMPARE(std::string(getValidationError({"nmf", {}, Strings{"standardize", "normalize"}}).what()), "");
    }
};

FACEFACTOR_TEST(protocol, ProtocolTest);

} // namespace facefactor::test

#include "protocol_test.moc"
