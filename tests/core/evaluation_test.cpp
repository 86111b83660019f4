#include "core/base/random.h"
#include "core/estimators/metrics/confusion_matrix.h"
#include "core/estimators/metrics/distributions.h"
#include "core/estimators/metrics/pair_evaluation.h"
#include "core/estimators/metrics/t_test.h"
#include "core/estimators/metrics/verification.h"
#include "tests/support/test.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace facefactor::test {

class EvaluationTest : public QObject {
    Q_OBJECT

private slots:
    void detCurveMatchesErrorCounts() {
        Random random(1);
        ComparisonScores comparisonScores;
        // Rounding makes ties.
        for (int i = 0; i < 300; ++i) {
            comparisonScores.matedScores.push_back(std::round(10 * random.normal()) + 15);
            comparisonScores.nonMatedScores.push_back(std::round(10 * random.normal()));
        }
        const auto curve = computeVerificationMetrics(comparisonScores).curve;
        for (const OperatingPoint& point : curve) {
            const auto computeAcceptRate = [&](const std::vector<float>& scores) {
                return std::ranges::count_if(scores, [&](double score) { return score >= point.threshold; }) / 300.0;
            };
            QVERIFY(std::abs(point.falseMatchRate - computeAcceptRate(comparisonScores.nonMatedScores)) < 1e-12);
            QVERIFY(std::abs(point.falseNonMatchRate - 1 + computeAcceptRate(comparisonScores.matedScores)) < 1e-12);
        }
        QVERIFY(curve.size() > 20);
        QCOMPARE(curve.front().falseNonMatchRate, 1.0);
        QCOMPARE(curve.back().falseMatchRate, 1.0);
    }

    void equalErrorRateMatchesTheory() {
        Random random(2);
        ComparisonScores comparisonScores;
        for (int i = 0; i < 50'000; ++i) {
            comparisonScores.matedScores.push_back(random.normal() + 2);
            comparisonScores.nonMatedScores.push_back(random.normal());
        }
        const VerificationMetrics metrics = computeVerificationMetrics(comparisonScores);
        // One standard deviation from each mean.
        QVERIFY(std::abs(metrics.equalErrorRate.value_or(0) - 0.158655) < 0.004);
        QVERIFY(metrics.curve.size() < 700);
        QCOMPARE(computeVerificationMetrics({{2, 3}, {0, 1}}).equalErrorRate.value_or(-1), 0.0);
        QCOMPARE(computeVerificationMetrics({{1, 1}, {1, 1, 1}}).equalErrorRate.value_or(-1), 0.5);
        QVERIFY(!computeVerificationMetrics({{}, {1}}).equalErrorRate);
        QVERIFY(std::abs(computeNormalQuantile(0.975) - 1.959964) < 1e-6);
    }

    void tieCountsAsError() {
        const ScoreMatrix scores{Matrix{{1, 1, 0}, {1, 1, 2}}, {0, 1, 1}};
        QCOMPARE(predictClass(scores, 0), 1);
        QCOMPARE(predictClass(scores, 1), 0);
        QCOMPARE(predictClass(scores, 2), 1);
    }

    void distributionsAreFiniteAtTheirLimits() {
        QCOMPARE(computeNormalQuantile(0), -8.0);
        QCOMPARE(computeNormalQuantile(1), 8.0);
        QCOMPARE(computeTwoSidedPValue(0, 4), 1.0);
        QCOMPARE(computeTwoSidedPValue(-1, 1), 0.5);
        QCOMPARE(computeTwoSidedPValue(std::numeric_limits<double>::infinity(), 4), 0.0);
        QCOMPARE(computeTwoSidedPValue(3, 0), 1.0);
    }

    void pairedTestMatchesStudentsTable() {
        for (const auto& [splits, critical] : {std::pair{2, 12.7062}, {5, 2.7764}, {10, 2.2622}, {31, 2.0423}}) {
            // The numbers 0, 1, ... have this variance, and are shifted to a mean that gives the critical t.
            const double variance = splits * (splits + 1) / 12.0;
            std::vector<double> first(splits);
            std::iota(first.begin(), first.end(),
                      critical * std::sqrt(variance * (1.0 / splits + 0.5)) - (splits - 1) / 2.0);
            QVERIFY(std::abs(runPairedTTest(first, std::vector<double>(splits), 0.5).pValue - 0.05) < 1e-4);
        }
        QCOMPARE(runPairedTTest({1, 2}, {1, 2}, 1).pValue, 1.0);
    }

    void correctedTTestControlsTypeOneError() {
        // Two equally good methods, each of which happens to suit some images of one dataset.
        constexpr int datasetCount = 400;
        Random random(3);
        int corrected = 0;
        int uncorrected = 0;
        for (int dataset = 0; dataset < datasetCount; ++dataset) {
            const Matrix advantage = random.drawNormalMatrix(200, 1);
            std::vector<double> differences;
            for (int split = 0; split < 20; ++split) {
                auto tested = random.drawPermutation(200);
                tested.resize(100);
                differences.push_back(static_cast<double>(advantage(tested, 0).mean()));
            }
            corrected += runPairedTTest(differences, std::vector<double>(20), 1).isSignificant() ? 1 : 0;
            uncorrected += runPairedTTest(differences, std::vector<double>(20), 0).isSignificant() ? 1 : 0;
        }
        QVERIFY(corrected < 0.08 * datasetCount);
        QVERIFY(uncorrected > 0.4 * datasetCount);
    }
};

FACEFACTOR_TEST(evaluation, EvaluationTest);

} // namespace facefactor::test

#include "evaluation_test.moc"
