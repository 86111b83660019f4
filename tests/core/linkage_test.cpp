#include "core/base/random.h"
#include "core/biometrics/attendance.h"
#include "core/estimators/cluster/agglomerative.h"
#include "core/estimators/metrics/clustering_metrics.h"
#include "core/experiment/clustering/clustering_result.h"
#include "core/linalg/product.h"
#include "tests/support/test.h"

#include <algorithm>
#include <numeric>

using namespace facefactor;

class LinkageTest : public QObject {
    Q_OBJECT

    /// Average linkage by brute force: repeatedly merges the two clusters with the highest mean cosine.
    static std::vector<int> clusterNaively(const Matrix& features, int count, double minCosine) {
        const Eigen::MatrixXd units = normalizeColumns(features).cast<double>();
        const Eigen::MatrixXd cosines = units.transpose() * units;
        std::vector<int> labels(features.cols());
        std::ranges::iota(labels, 0);
        for (auto members = listClusterMembers(labels); std::ssize(members) > count;
             members = listClusterMembers(labels)) {
            std::tuple best(-2.0, 0, 0);
            for (int a = 0; a < std::ssize(members); ++a) {
                for (int b = 0; b < a; ++b)
                    best = std::max(best, {cosines(members[a], members[b]).mean(), a, b});
            }
            if (get<0>(best) < minCosine)
                break;
            std::ranges::replace(labels, get<1>(best), get<2>(best));
            labels = renumberLabels(labels);
        }
        return labels;
    }

private slots:
    void matchesNaiveAlgorithm() {
        for (int seed = 0; seed < 10; ++seed) {
            const Matrix features = Random(seed).drawNormalMatrix(6, 40).array() + 3;
            QCOMPARE(renumberLabels(clusterAgglomerative(features, 1 + 3 * seed, 0.93F)),
                     clusterNaively(features, 1 + 3 * seed, -1));
            QCOMPARE(renumberLabels(clusterAgglomerative(features, std::nullopt, 0.93F)),
                     clusterNaively(features, 1, 0.93F));
        }
        QCOMPARE(renumberLabels(clusterAgglomerative(Matrix::Ones(3, 5), std::nullopt, 0.93F)), std::vector<int>(5));
    }

    void pairwiseF1CountsPairs() {
        // There are 4 same-cluster pairs and 3 same-person pairs, of which 2 are both.
        QCOMPARE(computeClusteringMetrics({0, 0, 0, 1, 1, 2}, {0, 0, 1, 2, 2, 1}).pairwiseF1, 4.0 / 7);
    }

    void attendanceTakesEachPersonsBestMatch() {
        const auto makeResult = [](int person, float score) {
            IdentificationResult result{{{person, 1}}, score};
            result.applyRule({.threshold = 0.5F, .possibleMatchThreshold = 0.4F});
            return result;
        };
        const Attendance attendance = computeAttendance(
            3, {{makeResult(0, 0.49F), makeResult(1, 0.49F)}, {makeResult(0, 0.51F), makeResult(2, 0.3F)}});
        QCOMPARE(std::ranges::to<std::vector>(attendance.people | std::views::transform(&Attendee::presence)),
                 (std::vector{Presence::Present, Presence::Probably, Presence::Absent}));
        QCOMPARE(attendance.people[0].photoIndex, 1);
        QCOMPARE(attendance.unknownFaceCount, 1);
    }
};

FACEFACTOR_TEST(linkage, LinkageTest);

#include "linkage_test.moc"
