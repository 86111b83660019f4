#include "core/base/cancellation.h"
#include "core/base/value_range.h"
#include "core/estimators/decomposition/fit_method.h"
#include "core/estimators/metrics/sparseness.h"
#include "core/estimators/selection/survey.h"
#include "tests/core/low_rank_problem.h"
#include "tests/support/test.h"

#include <algorithm>

namespace facefactor::test {

class SurveyTest : public QObject {
    Q_OBJECT

    static Matrix makeSineBases(double offset, Index count) {
        return Matrix::NullaryExpr(12, count, [=](Index i, Index k) {
            return static_cast<float>(std::sin(0.37 * static_cast<double>(i + 1) * (static_cast<double>(k) + offset) +
                                               static_cast<double>(k * k)));
        });
    }
    static Survey surveyProblem(const LowRankProblem& problem, const SurveyOptions& options,
                                const AccuracyMeasure& measureAccuracy = {}) {
        return runSurvey(problem.method, problem.getContext(), options, measureAccuracy, 2);
    }

private slots:
    void rangesExpand() {
        const auto expand = [](const Strings& items) { return joinText(expandRanges(items, "rank"), " "); };
        QCOMPARE(expand({"5:20:5", "40", "2:4", "1:8:3", "7:7:1"}), "5 10 15 20 40 2 3 4 1 4 7 7");
        QCOMPARE(expand({"0.1:0.5:0.1", " -0.3 : 0 : 0.1 "}), "0.1 0.2 0.3 0.4 0.5 -0.3 -0.2 -0.1 0");
        QCOMPARE(expand({"0.001:10:x10", "dwt:db2:1", "gaussian:0.1"}), "0.001 0.01 0.1 1 10 dwt:db2:1 gaussian:0.1");
        for (const auto& [range, rule] : {std::pair{"60:5:5", "LAST must be at least FIRST"},
                                          {"5:60:0", "STEP must be above 0"},
                                          {"5:5:60", "STEP must come last"},
                                          {"5:a:1", "a range is FIRST:LAST:STEP"},
                                          {"1:2:3:4", "a range is FIRST:LAST:STEP"},
                                          {"0:1:x2", "the factor must be above 1, and FIRST above 0"},
                                          {"1:1e18:1", "a range has at most 5000 values"}})
            VERIFY_CONTAINS(captureError([&] { expand({range}); }).what(),
                            std::string("'rank' has the range '") + range + "', but " + rule);
    }

    // cophenet(linkage(d, "average"), d) of SciPy.
    void copheneticCorrelationMatchesScipy() {
        std::vector labels(7, std::vector<int>(30));
        for (int run = 0; run < 7; ++run) {
            for (int j = 0; j < 30; ++j)
                labels[run][j] = (j * j * (run + 1) / 7 + j / 5 + (j % 4 == 0 ? run : 0)) % 3;
        }
        const Consensus consensus = computeConsensus(labels);
        QVERIFY(std::abs(consensus.copheneticCorrelation - 0.74713887204771) < 1e-10);
        const auto sharedCount = std::ranges::count_if(
            labels, [&](const auto& run) { return run[consensus.samples[2]] == run[consensus.samples[17]]; });
        QCOMPARE(consensus.values(2, 17), static_cast<float>(sharedCount) / 7);
    }

    void consensusOfEqualClusteringsIsBlockDiagonal() {
        const Consensus consensus = computeConsensus({{0, 1, 0, 1}, {1, 0, 1, 0}});
        QCOMPARE(consensus.copheneticCorrelation, 1.0);
        QVERIFY(consensus.values.topLeftCorner(2, 2).isOnes() && consensus.values.topRightCorner(2, 2).isZero());
        QCOMPARE(computeConsensus({std::vector(2000, 0)}).values.rows(), maxConsensusSize);
    }

    // linear_sum_assignment on numpy.corrcoef. The best match of each basis alone would take column 4 twice.
    void matchingMatchesScipy() {
        const BasisMatching matching = matchBases(makeSineBases(1, 7), makeSineBases(3.5, 9), false);
        QCOMPARE(matching.indices, std::vector({5, 6, 3, 1, 8, 7, 4}));
        QVERIFY(std::abs(matching.correlations.sum() - 3.239516) < 1e-5);
        QCOMPARE(matchBases(makeSineBases(3.5, 9), makeSineBases(1, 7), false).indices,
                 std::vector({unmatched, 3, unmatched, 2, 6, 0, 1, 5, 4}));
        const Matrix bases = makeSineBases(1, 4);
        QCOMPARE(matchBases(bases, -3 * bases.rowwise().reverse(), true).indices, std::vector({3, 2, 1, 0}));
    }

    void sparsenessMatchesItsClosedForm() {
        const Matrix bases{{1, 5, 1}, {1, 0, 1}, {1, 0, 0}, {1, 0, 0}};
        QVERIFY(computeHoyerSparseness(bases).isApprox(Eigen::Vector3f(0, 1, 2 - std::numbers::sqrt2_v<float>)));
    }

    void stabilitySeparatesRealPartsFromSurplusOnes() {
        const auto score = [](const char* rank) {
            const LowRankProblem problem("nmf", {{"rank", rank}}, makeLowRankMatrix(150, 100, 4, 0.05F, Random(1)));
            return scoreStability(makeRestart(fitMethod(problem.method, problem.getContext())),
                                  fitRestarts(problem.method, problem.getContext(), 5, 2))
                .scores;
        };
        QVERIFY(score("4").minCoeff() > 0.99);
        QVERIFY(score("10").minCoeff() < 0.85);
    }

    void initSeedReplacesTheSeedOfTheFit() {
        const auto fit = [](const char* seed) {
            const LowRankProblem problem("nmf", {{"rank", "6"}, {"init", "random"}, {"init-seed", seed}},
                                         makeLowRankMatrix(30, 20, 3, 0.1F, Random(2)));
            return fitMethod(problem.method, problem.getContext()).codes;
        };
        QVERIFY(fit("auto") == fit("1"));
        QVERIFY(fit("2") == fit("2") && !fit("2").isApprox(fit("1"), 0.01F));
    }

    void heldOutErrorFindsTheKnownRank() {
        for (const auto& [rank, noise] : {std::pair{3, 0.1F}, {6, 0.05F}, {8, 0.2F}, {5, 0.0F}}) {
            const LowRankProblem problem("nmf", {}, makeLowRankMatrix(200, 120, rank, noise, Random(rank)));
            const Survey survey = surveyProblem(problem, {.values = {"1:12"}, .restartCount = 2});
            QCOMPARE(survey.criterion, SurveyCriterion::HeldOutError);
            QVERIFY(std::abs(survey.getSuggestedPoint().value - rank) <= 1);
            QVERIFY(std::abs(survey.points[rank - 1].heldOutError.value() - noise) < 0.25 * noise + 0.01);
        }
    }

    void methodsWithoutMissingValuesAreValidatedOnSamples() {
        const Matrix x = makeLowRankMatrix(100, 90, 4, 0.05F, Random(3));
        const Survey survey = surveyProblem({"pca", {}, x}, {.values = {"1:8"}});
        QCOMPARE(survey.getSuggestedPoint().value, 4.0);
        QCOMPARE(survey.restartCount, 2);
        const Survey widths = surveyProblem({"gkbnnmf", {{"rank", "4"}}, x}, {.key = "kernel.t", .restartCount = 2});
        QCOMPARE(widths.points.size(), 11U);
        QVERIFY(widths.points.front().heldOutError != widths.points.back().heldOutError);
    }

    void accuracySuggestsTheLowestBestValue() {
        const LowRankProblem problem("nmf", {},
                                     hideValues(makeLowRankMatrix(40, 30, 2, 0.05F, Random(4)), 0.2F, Random(5)));
        const auto measure = [](const std::string& rank) {
            return rank == "5" ? std::nullopt : std::optional(rank < "3" ? 0.5 : 0.9);
        };
        const Survey survey = surveyProblem(problem, {.values = {"5", "1:4", "2"}, .restartCount = 2}, measure);
        QCOMPARE(survey.points.size(), 5U);
        QCOMPARE(survey.criterion, SurveyCriterion::Accuracy);
        QCOMPARE(survey.getSuggestedPoint().value, 3.0);
        QCOMPARE(survey.getSuggestedPoint().bases.images.cols(), 3);
    }

    void invalidOptionsAreRejected() {
        const LowRankProblem problem("nmf", {}, makeLowRankMatrix(10, 10, 2, 0, Random(6)));
        const auto getError = [&](const SurveyOptions& options) {
            return std::string(captureError([&] { surveyProblem(problem, options); }).what());
        };
        VERIFY_CONTAINS(getError({.values = {"0:3"}}), "'rank' is '0', but must be a whole number from 1");
        VERIFY_CONTAINS(getError({.values = {"1:300"}}), "'rank' has 300 values, but a survey takes at most 200");
        VERIFY_CONTAINS(getError({.values = {"auto"}}), "only numbers");
        VERIFY_CONTAINS(getError({.key = "lambda"}), "'lambda' is not a numeric setting of nmf");
        VERIFY_CONTAINS(getError({.restartCount = 1}), "'restarts' is 1");
        VERIFY_CONTAINS(getError({.criterion = SurveyCriterion::Accuracy}), "needs labels");
    }

    void surveyReportsProgressAndCancels() {
        struct CancelingMonitor : Monitor {
            void onProgress(const std::string& /*activity*/, double fraction) override {
                lastFraction = fraction;
                if (fraction > 0.3)
                    source.request_stop();
            }
            std::stop_source source;
            double lastFraction = 0;
        } monitor;
        const LowRankProblem problem("nmf", {}, makeLowRankMatrix(40, 30, 2, 0.05F, Random(7)));
        const CancellationScope scope(monitor.source.get_token());
        QVERIFY_THROWS_EXCEPTION(OperationCanceled, runSurvey(problem.method, problem.getContext(monitor), {}, {}, 2));
        QVERIFY(monitor.lastFraction > 0.3 && monitor.lastFraction < 0.4);
    }
};

FACEFACTOR_TEST(survey, SurveyTest);

} // namespace facefactor::test

#include "survey_test.moc"
