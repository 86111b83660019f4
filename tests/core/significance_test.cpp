// The expected values are those of SciPy 1.18 and scikit-learn 1.9.
#include "core/estimators/metrics/classification.h"
#include "core/estimators/metrics/distributions.h"
#include "core/estimators/metrics/significance_tests.h"
#include "core/report/charts/rank_diagram.h"
#include "tests/support/test.h"

#include <cmath>

namespace facefactor::test {

class SignificanceTest : public QObject {
    Q_OBJECT

    static bool isClose(double actual, double expected) { return std::abs(actual / expected - 1) < 1e-9; }

private slots:
    void classMetricsMatchSklearn() {
        // Class 2 is never predicted, and class 3 is never true.
        const auto result = computeClassificationMetrics({0, 0, 0, 0, 1, 1, 2, 2, 2}, {0, 0, 1, 3, 1, 1, 0, 0, 1});
        QCOMPARE(result.classes.size(), 4U);
        QCOMPARE(result.classes[1].support, 2);
        QCOMPARE(result.classes[1].metrics.precision, 0.5);
        QCOMPARE(result.classes[1].metrics.recall, 1.0);
        QCOMPARE(result.macroAverage.precision, 0.25);
        QCOMPARE(result.macroAverage.recall, 0.375);
        QCOMPARE(result.macroAverage.f1, 0.29166666666666663);
        QCOMPARE(result.chanceLevel, 4.0 / 9);
    }

    void wilcoxonMatchesScipy() {
        struct Case {
            int count;
            bool hasTies;
            double expected;
        };
        for (const auto& [count, hasTies, expected] : std::vector<Case>{{10, false, 0.625},
                                                                        {10, true, 0.6875},
                                                                        {13, true, 0.8828125},
                                                                        {14, true, 0.7928489826282048},
                                                                        {50, false, 0.03996834652842374},
                                                                        {51, false, 0.02568873999366418},
                                                                        {200, true, 0.1729261499012954}}) {
            std::vector<double> first;
            std::vector<double> second;
            for (int i = 0; i < count; ++i) {
                const int difference = hasTies ? (3 * i * i + i) % 7 - 2 : (i % 3 == 0 ? -1 : 1) * (i + 1);
                // Equal differences of these ratios differ in their last bits.
                first.push_back((100 + i + difference) / 333.0);
                second.push_back((100 + i) / 333.0);
            }
            QVERIFY2(isClose(runWilcoxonTest(first, second), expected), qPrintable(QString::number(count)));
            QCOMPARE(runWilcoxonTest(first, first), 1.0);
        }
    }

    void mcNemarMatchesBinomialTest() {
        QVERIFY(isClose(runMcNemarTest(12, 3), 0.03515625));
        QVERIFY(isClose(runMcNemarTest(480, 560), 0.014259079095385853));
        QCOMPARE(runMcNemarTest(5, 5), 1.0);
        QCOMPARE(runMcNemarTest(0, 0), 1.0);
    }

    void holmIsMonotonicAndSkipsMissingValues() {
        const auto adjusted = applyHolmCorrection({0.04, std::nullopt, 0.01, 0.03, 0.9});
        QVERIFY(!adjusted[1]);
        for (const auto& [index, expected] : {std::pair(0, 0.09), {2, 0.04}, {3, 0.09}, {4, 0.9}})
            QCOMPARE(adjusted[index].value_or(-1), expected);
        QCOMPARE(applyHolmCorrection({0.6, 0.7}).front().value_or(-1), 1.0);
    }

    void friedmanMatchesScipy() {
        const FriedmanTestResult result = runFriedmanTest({{0.9, 0.8, 0.7, 0.7},
                                                           {0.6, 0.65, 0.5, 0.4},
                                                           {0.95, 0.9, 0.9, 0.8},
                                                           {0.7, 0.6, 0.65, 0.5},
                                                           {0.85, 0.8, 0.75, 0.78}});
        QCOMPARE(result.meanRanks, (std::vector{1.2, 2.1, 3.0, 3.7}));
        QVERIFY(isClose(result.statistic, 11.0625));
        QVERIFY(isClose(result.pValue, 0.011392670764473155));
        QVERIFY(isClose(result.criticalDifference, 2.0976056585788982));
        QVERIFY(isClose(computeNormalRangeQuantile(0.95, 2), 2.771807648699355));
        QVERIFY(isClose(computeNormalRangeQuantile(0.95, 100), 6.084637537173171));
        QCOMPARE(runFriedmanTest({{1, 1, 1}, {2, 2, 2}}).pValue, 1.0);
    }

    void rankDiagramJoinsMethodsWithinCriticalDifference() {
        using Cliques = std::vector<std::pair<int, int>>;
        FriedmanTestResult test{{3.0, 1.2, 3.7, 2.1}, 11, 0.01, 2.1};
        const RankDiagram diagram = makeRankDiagram({"c", "a", "d", "b"}, test);
        QCOMPARE(diagram.entries.front().name, "a");
        QVERIFY(diagram.cliques == (Cliques{{0, 2}, {1, 3}}));
        test.pValue = 0.2;
        QVERIFY(makeRankDiagram({"c", "a", "d", "b"}, test).cliques == (Cliques{{0, 3}}));
    }
};

FACEFACTOR_TEST(significance, SignificanceTest);

} // namespace facefactor::test

#include "significance_test.moc"
