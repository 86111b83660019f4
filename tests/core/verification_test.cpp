#include "core/data/attributes.h"
#include "core/data/demo_faces.h"
#include "core/experiment/group_errors.h"
#include "core/experiment/verification/pair_run.h"
#include "tests/support/test.h"

#include <algorithm>
#include <cmath>

namespace facefactor::test {

class VerificationTest : public QObject {
    Q_OBJECT

    /// Mated pairs have the first index 0.
    static RankedPairs makePairs(const std::vector<float>& matedScores, const std::vector<float>& nonMatedScores) {
        std::vector<ScoredPair> pairs;
        for (const bool isMated : {true, false}) {
            for (const float score : isMated ? matedScores : nonMatedScores)
                pairs.push_back({score, isMated, 0, isMated ? 0 : 1, static_cast<int>(pairs.size()) + 2});
        }
        return RankedPairs(pairs);
    }

    static std::vector<float> listScores(const std::vector<ScoredPair>& pairs) {
        return std::ranges::to<std::vector>(std::views::transform(pairs, &ScoredPair::score));
    }

    /// Simulates a recognizer whose people differ much in difficulty, and resemble each other in clusters. People of
    /// group 0 have their mated scores lowered by `bias`.
    static GroupErrors simulateGroups(std::uint64_t seed, int personCount, int groupCount, bool isPerImage,
                                      float bias) {
        constexpr int imagesPerPerson = 6;
        Random random(seed);
        const auto image = std::make_shared<const StoredImage>(Image(Image::Zero(2, 2)));
        Dataset dataset{"simulation"};
        SplitResult result{.split = {}, .scores = {Matrix(personCount, personCount * imagesPerPerson)}};
        const Matrix traits = random.drawNormalMatrix(3, personCount);
        const Matrix resemblance = 0.4F * traits.transpose() * traits;
        const Vector attraction = 0.4F * random.drawNormalMatrix(personCount, 1);
        const std::vector<int> order = random.drawPermutation(personCount);
        for (int person = 0; person < personCount; ++person) {
            dataset.people.push_back(std::to_string(person));
            result.people.push_back(person);
            const float matedMean = 3.2F + random.normal();
            for (int index = 0; index < imagesPerPerson; ++index) {
                const int group = isPerImage ? random.uniformInt(groupCount) : order[person] % groupCount;
                const auto sample = static_cast<int>(dataset.samples.size());
                addAttributes(dataset.samples.emplace_back(Sample{std::to_string(sample), image, person}),
                              {{"group", std::to_string(group)}});
                auto scores = result.scores.values.col(sample);
                scores = resemblance.col(person) + attraction + 0.6F * random.drawNormalMatrix(personCount, 1);
                scores.array() += attraction(person);
                scores(person) = matedMean + 0.5F * random.normal() - (group == 0 ? bias : 0);
                result.split.test.push_back(sample);
                result.scores.trueLabels.push_back(person);
            }
        }
        return computeGroupErrors(dataset, {result}, "group", 0.02);
    }

    static bool claimsDifference(const GroupErrors& errors) {
        return std::ranges::any_of(errors.metrics, [](const auto& metric) { return metric.difference.has_value(); });
    }

    /// Each person's images 0 and 1 form a mated pair, and image 0 a non-mated one with a person of the same fold.
    static VerificationTask makeListTask(int personCount, int imagesPerPerson) {
        PairList list;
        for (int person = 0; person < personCount; ++person) {
            const int first = person * imagesPerPerson;
            list.pairs.push_back({first, first + 1, person % 2, true});
            list.pairs.push_back({first, (person + 2) % personCount * imagesPerPerson + 1, person % 2, false});
        }
        return {.pairListPath = "pairs.txt", .pairList = std::make_shared<const PairList>(list)};
    }

private slots:
    void tiedScoresMatchCountedValues() {
        const RankedPairs pairs = makePairs({2, 3, 3, 5}, {0, 1, 2, 3, 4});
        const PairSummary summary = summarizePairs(pairs, {0.1, 0.2, 0.4, 0.6});
        // Of the 20 mated and non-mated combinations, 13 are ordered and 3 are tied.
        QCOMPARE(summary.metrics.auc.value_or(0), 14.5 / 20);
        QCOMPARE(std::ranges::to<std::vector>(std::views::transform(summary.points, &ReportedPoint::trueAcceptRate)),
                 (std::vector{0.25, 0.25, 0.75, 1.0}));
        QVERIFY(!summary.isResolvable(summary.points[0]) && summary.isResolvable(summary.points[1]));
        QCOMPARE(pairs.countErrors(3).falseMatchCount, 2);
        QCOMPARE(pairs.countErrors(3).falseNonMatchCount, 1);
        QVERIFY(summarizePairs(makePairs({1}, {}), {0.1}).points.empty());
    }

    void worstAndChangedPairsFollowScores() {
        const RankedPairs pairs = makePairs({5, 2, 4, 3}, {1, 4, 0, 2});
        QCOMPARE(listScores(pairs.findWorstPairs(true, 2)), (std::vector{2.0F, 3.0F}));
        QCOMPARE(listScores(pairs.findWorstPairs(false, 9)), (std::vector{4.0F, 2.0F, 1.0F, 0.0F}));
        QCOMPARE(listScores(pairs.findChangedPairs(true, 3, 5, 9)), (std::vector{4.0F, 3.0F}));
        QCOMPARE(listScores(pairs.findChangedPairs(false, 3, 0, 2)), (std::vector{0.0F, 1.0F}));
        QVERIFY(pairs.findChangedPairs(true, 3, 3, 9).empty());
    }

    void foldIsJudgedAtThresholdOfOtherFolds() {
        // Each fold is separable, but not at the other fold's threshold.
        const RankedPairs pairs({{1, false, 0}, {3, true, 0}, {4, false, 1}, {6, true, 1}, {0, false, 1}});
        QCOMPARE(crossValidateAccuracy(pairs, std::nullopt), (std::vector{0.5, 2.0 / 3}));
        QVERIFY(crossValidateAccuracy(makePairs({2}, {1}), std::nullopt).empty());
        QCOMPARE(crossValidateAccuracy(makePairs({2}, {1}), 1.5F), std::vector{1.0});
    }

    void allPairsHaveCosineOfFeatures() {
        const auto faces = std::make_shared<const Dataset>(generateDemoFaces({6, 5, {16, 20}}));
        const PipelineConfig config{.method = "pca", .settings = {{"rank", "5"}}};
        const Protocol protocol{{.count = 2}};
        const Run run = evaluate(faces, config, protocol, Monitor::silent());
        PreprocessingCache cache(faces);
        const PairRun pairs = evaluatePairs(cache, {}, protocol, config, Monitor::silent());
        QCOMPARE(pairs.summary.matedCount, 6 * 3);
        QCOMPARE(pairs.summary.nonMatedCount, 18 * 17 / 2 - 6 * 3);
        for (const ScoredPair& pair : pairs.pairs.getPairs()) {
            QVERIFY(!std::ranges::contains(run.splits[0].split.train, pair.first));
            const Eigen::MatrixXd features = run.model->pipeline
                                                 .transform(cache.getPreprocessed(run.model->pipeline.getSpec().steps)
                                                                .getColumns({pair.first, pair.second}))
                                                 .cast<double>();
            QCOMPARE_LT(std::abs(features.col(0).normalized().dot(features.col(1).normalized()) - pair.score), 1e-4);
        }
        QCOMPARE(listScores(evaluateTestPairs(run, Monitor::silent()).pairs.getPairs()),
                 listScores(pairs.pairs.getPairs()));
    }

    void trainingExcludesTestedImagesTheirCopiesAndPeople() {
        Dataset faces = generateDemoFaces({8, 4, {16, 20}});
        faces.samples[7].image = faces.samples[0].image;
        faces.samples[7].representativeHash = faces.samples[0].representativeHash;
        std::vector<Split> splits = makeFoldSplits(makeListTask(8, 4).pairList->pairs);
        QVERIFY(assignTrainingImages(faces, splits));
        QCOMPARE(splits[0].train, (Indices{4, 5, 6, 12, 13, 14, 15, 20, 21, 22, 23, 28, 29, 30, 31}));

        std::vector<Split> everyPerson{{{}, {0, 4, 8, 12, 16, 20, 24, 28}}};
        QVERIFY(!assignTrainingImages(faces, everyPerson));
        QCOMPARE(everyPerson[0].train.size(), 32U - 8 - 1);
        std::vector<Split> everyImage{{{}, listIncludedSamples(faces)}};
        VERIFY_CONTAINS(captureError([&] { assignTrainingImages(faces, everyImage); }).what(), "leave 0 images");
    }

    void testedImageDoesNotChangeOtherScoresOfItsFold() {
        const Dataset faces = generateDemoFaces({8, 4, {16, 20}});
        const auto verify = [](const Dataset& dataset) {
            PreprocessingCache cache(std::make_shared<const Dataset>(dataset));
            return evaluatePairs(cache, makeListTask(8, 4), {}, {.method = "nmf", .settings = {{"rank", "4"}}},
                                 Monitor::silent())
                .pairs.getPairs();
        };
        Dataset changed = faces;
        changed.samples[0].image = std::make_shared<const StoredImage>(Random(1).drawUniformMatrix(20, 16));
        const std::vector<ScoredPair> before = verify(faces);
        const std::vector<ScoredPair> after = verify(changed);
        QCOMPARE(before.size(), 16U);
        for (const auto& [a, b] : std::views::zip(before, after))
            QCOMPARE(a.score == b.score, a.fold == 0 && a.first != 0);
    }

    void tooManyPairsAreRejected() {
        const Dataset faces = generateDemoFaces({2, 2, {16, 20}});
        VERIFY_CONTAINS(captureError([&] { listAllPairs(faces, {{{}, Indices(10'000)}}, false); }).what(),
                        "49995000 pairs");
        VERIFY_CONTAINS(captureError([&] { listAllPairs(faces, {{{}, {0, 2}}}, false); }).what(), "no mated pair");
    }

    void crossedGroupsCountPairsWithinThem() {
        Dataset faces = generateDemoFaces({4, 2, {16, 20}});
        for (int sample = 0; sample < 8; ++sample)
            addAttributes(faces.samples[sample],
                          {{"sex", sample < 4 ? "f" : "m"}, {"age", sample < 7 ? "old" : "new"}});
        const std::vector<ScoredPair> pairs{{0, true, 0, 0, 1},  {1, true, 0, 2, 3},  {1, true, 0, 4, 5},
                                            {1, false, 0, 0, 2}, {0, false, 0, 1, 3}, {1, false, 0, 0, 4},
                                            {0, false, 0, 4, 6}};
        const GroupErrors errors = computeGroupErrors(faces, pairs, findAttribute(faces, "Sex, age", "by"), 0.5F);
        QCOMPARE(errors.values, (Strings{"f × old", "m × old"}));
        const auto listCounts = [&](GroupMetric metric) {
            Indices counts;
            for (const RateEstimate& estimate : errors.get(metric).estimates)
                counts.insert(counts.end(), {estimate.eventCount, estimate.trialCount});
            return counts;
        };
        QCOMPARE(listCounts(GroupMetric::FalseMatchRate), (Indices{1, 2, 0, 1}));
        QCOMPARE(listCounts(GroupMetric::FalseNonMatchRate), (Indices{1, 2, 0, 1}));
        VERIFY_CONTAINS(captureError([&] { findAttribute(faces, "sex,age,person", "by"); }).what(), "at most two");
    }

    void intervalDependsOnPeopleAndNotOnImages() {
        const auto estimate = [](int imagesPerPerson) {
            GroupTally tally(1, 40);
            for (int person = 0; person < 40; ++person)
                tally.add(0, person, person, imagesPerPerson, person < 10 ? imagesPerPerson : 0);
            return estimateGroupRates(tally).front();
        };
        // scipy.stats.binomtest(10, 40).proportion_ci(method="wilsoncc") is 0.1325 to 0.4152.
        for (const int imagesPerPerson : {1, 500}) {
            QCOMPARE_LT(std::abs(estimate(imagesPerPerson).lowerBound - 0.1325), 0.012);
            QCOMPARE_LT(std::abs(estimate(imagesPerPerson).upperBound - 0.4152), 0.015);
        }
    }

    void randomGroupsRarelyDiffer_data() {
        QTest::addColumn<int>("personCount");
        QTest::addColumn<int>("groupCount");
        QTest::addColumn<bool>("isPerImage");
        QTest::newRow("2 groups of 5 people") << 10 << 2 << false;
        QTest::newRow("2 groups of 30 people") << 60 << 2 << false;
        QTest::newRow("6 groups of 10 people") << 60 << 6 << false;
        QTest::newRow("3 groups of images") << 40 << 3 << true;
    }
    void randomGroupsRarelyDiffer() {
        QFETCH(int, personCount);
        QFETCH(int, groupCount);
        QFETCH(bool, isPerImage);
        constexpr int trialCount = 300;
        int claimCount = 0;
        for (int seed = 0; seed < trialCount; ++seed)
            claimCount += claimsDifference(simulateGroups(seed, personCount, groupCount, isPerImage, 0)) ? 1 : 0;
        qInfo("%d of %d trials claim a difference", claimCount, trialCount);
        QCOMPARE_LE(claimCount, trialCount / 20);
    }

    void realDifferenceIsFound() {
        constexpr int trialCount = 40;
        int claimCount = 0;
        for (int seed = 0; seed < trialCount; ++seed) {
            const auto difference =
                simulateGroups(seed, 60, 2, false, 1.5F).get(GroupMetric::FalseNonMatchRate).difference;
            claimCount += difference && difference->higher == 0 ? 1 : 0;
        }
        qInfo("%d of %d trials find the difference", claimCount, trialCount);
        QCOMPARE_GE(claimCount, trialCount * 3 / 4);
    }

    void intervalCoversTrueRate() {
        // A person's error probability is the square of a uniform value, so its mean is a third.
        constexpr int trialCount = 400;
        int coveredCount = 0;
        for (int seed = 0; seed < trialCount; ++seed) {
            Random random(seed);
            GroupTally tally(1, 20);
            for (int person = 0; person < 20; ++person) {
                const float probability = std::pow(random.uniform(), 2.0F);
                tally.add(0, person, person, 30,
                          static_cast<int>((random.drawUniformMatrix(30, 1).array() < probability).count()));
            }
            const RateEstimate estimate = estimateGroupRates(tally).front();
            coveredCount += estimate.lowerBound <= 1.0 / 3 && 1.0 / 3 <= estimate.upperBound ? 1 : 0;
        }
        QCOMPARE_GE(coveredCount, trialCount * 93 / 100);
        QCOMPARE_LT(coveredCount, trialCount);
    }
};

FACEFACTOR_TEST(verification, VerificationTest);

} // namespace facefactor::test

#include "verification_test.moc"
