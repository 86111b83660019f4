#include "core/data/demo_faces.h"
#include "core/estimators/cluster/graph_clustering.h"
#include "core/estimators/cluster/infomap.h"
#include "core/estimators/cluster/kmeans.h"
#include "core/estimators/decomposition/solvers/graph_penalties.h"
#include "core/estimators/graph/laplacian_eigen.h"
#include "core/experiment/clustering/clusterer.h"
#include "core/io/dataset_reader.h"
#include "tests/core/small_problem.h"
#include "tests/support/test.h"

#include <Eigen/Eigenvalues>

#include <numeric>

namespace facefactor::test {

class ClusteringTest : public QObject {
    Q_OBJECT

    const Dataset faces_ = generateDemoFaces({5, 8, {24, 30}});

    static std::vector<int> makeCyclicLabels(int clusterCount, int clusterSize) {
        std::vector<int> labels(Index{clusterCount} * clusterSize);
        std::ranges::generate(labels, [clusterCount, j = 0] mutable { return j++ % clusterCount; });
        return labels;
    }

    /// Column j lies near center j % clusterCount.
    static Matrix makeBlobs(int clusterCount, int clusterSize) {
        Random random(2);
        const Matrix centers = 5 * random.drawNormalMatrix(30, clusterCount);
        return centers.replicate(1, clusterSize) + random.drawNormalMatrix(30, Index{clusterCount} * clusterSize);
    }

    static Eigen::SelfAdjointEigenSolver<DoubleMatrix> computeLaplacianSpectrum(const Graph& graph) {
        const DoubleMatrix s = toDouble(graph.multiply(Matrix::Identity(graph.size(), graph.size())));
        return Eigen::SelfAdjointEigenSolver<DoubleMatrix>(
            DoubleMatrix(DoubleMatrix(s.rowwise().sum().asDiagonal()) - s));
    }

    static ClusteringResult cluster(const Dataset& dataset, const ClusterRequest& request) {
        return Clusterer(dataset).cluster(request, Monitor::silent());
    }

    static double measureNmi(const char* file, const char* method, std::optional<int> clusterCount) {
        const Dataset dataset = readDataset({getFaceDataDirectory() / file}, Monitor::silent()).dataset;
        return 100 * evaluateClustering(dataset, cluster(dataset, {{method}, clusterCount}).labels)
                         .value_or(ClusteringMetrics{})
                         .nmi;
    }

private slots:
    void accuracyMatchesOptimalAssignment() {
        Random random(1);
        for (int trial = 0; trial < 200; ++trial) {
            std::vector<int> groups(25);
            std::vector<int> people(25);
            std::ranges::generate(groups, [&] { return random.uniformInt(2 + trial % 5); });
            std::ranges::generate(people, [&] { return random.uniformInt(1 + trial % 6); });
            std::array personByCluster{0, 1, 2, 3, 4, 5};
            int maxCorrectCount = 0;
            for (bool hasNext = true; hasNext; hasNext = std::ranges::next_permutation(personByCluster).found) {
                int correctCount = 0;
                for (int j = 0; j < 25; ++j)
                    correctCount += personByCluster.at(groups[j]) == people[j] ? 1 : 0;
                maxCorrectCount = std::max(maxCorrectCount, correctCount);
            }
            QCOMPARE(computeClusteringMetrics(groups, people).accuracy, maxCorrectCount / 25.0);
        }
    }

    void metricsMatchClosedForms() {
        const ClusteringMetrics halved = computeClusteringMetrics({0, 1, 2, 3, 0, 1, 2, 3}, {7, 7, 9, 9, 7, 7, 9, 9});
        QCOMPARE(halved.nmi, 0.5);
        QCOMPARE(halved.ari, 4.0 / 11);
        QCOMPARE(computeClusteringMetrics({3}, {5}).nmi, 1.0);
        QCOMPARE(computeClusteringMetrics({0, 0, 0}, {0, 1, 2}).nmi, 0.0);
        QCOMPARE(computeClusteringMetrics({0, 0, 0}, {0, 1, 2}).ari, 0.0);
    }

    void recoversBlobsWithAndWithoutClusterCount() {
        for (const int clusterSize : {4, 12}) {
            const Matrix x = makeBlobs(15, clusterSize);
            QCOMPARE(renumberLabels(clusterKMeans(x, 15, Random(1))), makeCyclicLabels(15, clusterSize));
            QCOMPARE(renumberLabels(clusterKnnGraph(x, 15, Random(1))), makeCyclicLabels(15, clusterSize));
            QCOMPARE(renumberLabels(clusterKnnGraph(x, std::nullopt, Random(1))), makeCyclicLabels(15, clusterSize));
        }
    }

    void communityDetectionSeparatesRingOfCliques() {
        constexpr int cliques = 40;
        std::vector<std::map<int, float>> rows(5 * cliques);
        for (int i = 0; i < std::ssize(rows); ++i) {
            for (int step = 1; step < 5; ++step)
                rows[i][(i + step * cliques) % (5 * cliques)] = 1;
        }
        for (int i = 0; i < cliques; ++i)
            rows[i][(i + 1) % cliques + cliques] = rows[(i + 1) % cliques + cliques][i] = 1;
        QCOMPARE(renumberLabels(detectCommunities(makeGraphFromRows(rows), Random(1))), makeCyclicLabels(cliques, 5));
    }

    void rankWeightsAreSymmetrized() {
        const Graph graph =
            buildKnnGraph(Eigen::RowVector4f(0, 1, 3, 7).eval(), {}, {2, NeighborRule::AnyClass, EdgeWeights::Rank});
        QVERIFY(graph.extractSubmatrix({0, 1, 2, 3}) ==
                Matrix({{0, 1, 0.5F, 0}, {1, 0, 0.75F, 0.25F}, {0.5F, 0.75F, 0, 0.5F}, {0, 0.25F, 0.5F, 0}}));
    }

    void eigenpairsAndScaledExponentialMatchDenseSolver() {
        // Six connected components repeat the eigenvalue 0. The smaller graph uses the dense solver.
        for (const int clusterSize : {8, 60}) {
            const Graph graph =
                buildKnnGraph(makeBlobs(6, clusterSize), {}, {5, NeighborRule::AnyClass, EdgeWeights::Rank});
            const auto spectrum = computeLaplacianSpectrum(graph);
            const Eigen::ArrayXd values = spectrum.eigenvalues();
            const LaplacianEigenpairs eigenpairs = computeLaplacianEigenpairs(graph, 15);
            QVERIFY((toDouble(eigenpairs.eigenvalues).array() - values.head(15)).abs().maxCoeff() < 0.01 * values(14));

            const Matrix v = Random(3).drawUniformMatrix(graph.size(), 4);
            const DoubleMatrix weights = 0.02 * (8 * values / values(14)).min(8).exp();
            const DoubleMatrix expected = spectrum.eigenvectors() * weights.col(0).asDiagonal() *
                                          DoubleMatrix(spectrum.eigenvectors().transpose() * toDouble(v));
            const CodePenalty penalty = makeScaledExponentialPenalty(graph, 0.02F, 15);
            const SignedParts parts = penalty.applySplit(v);
            QVERIFY(parts.positive.minCoeff() >= 0 && parts.negative.minCoeff() >= 0);
            QVERIFY(computeRelativeError(toDouble(parts.positive - parts.negative), expected) < 0.02);
            QVERIFY(computeRelativeError(toDouble(penalty.apply(v)), expected) < 0.02);
        }
    }

    void unnormalizedGnmfMatchesPublishedUpdates() {
        const Settings settings{{"rank", "3"},      {"lambda", "0.7"},   {"basis-length", "free"},
                                {"init", "random"}, {"solver", "paper"}, {"edge-weights", "binary"}};
        const auto fitIterations = [&](const char* iterations) {
            Settings limited = settings;
            limited["iterations"] = iterations;
            return fitSmallProblem("gnmf", limited);
        };
        const FitResult first = fitIterations("4");
        const FitResult second = fitIterations("5");
        const DoubleMatrix x = toDouble(makeFormulaImages(0, 24));
        const DoubleMatrix w = toDouble(first.factors.at("W"));
        const DoubleMatrix h = toDouble(first.factors.at("H"));
        // The update of W has no term of the graph, and its direction is the same for any length of the bases.
        const DoubleMatrix next = w.array() * DoubleMatrix(x * h.transpose()).array() /
                                  DoubleMatrix(w * DoubleMatrix(h * h.transpose())).array();
        QVERIFY(computeRelativeError(toDouble(second.factors.at("W")), next.colwise().normalized()) < 1e-4);
        QVERIFY(second.stages[0].records.back().getObjective() < first.stages[0].records.back().getObjective());
    }

    void clusteringIgnoresLabels() {
        Dataset mislabeled = faces_;
        Strings names;
        for (const int label : makeCyclicLabels(2, 20))
            names.push_back(std::to_string(label));
        assignPeople(mislabeled, names);
        for (const Method& method : getMethods() | test::builtInFilter) {
            const ClusterRequest request{{method.id}, 5};
            if (!canCluster(method)) {
                VERIFY_CONTAINS(captureError([&] { cluster(faces_, request); }).what(), "labels");
                continue;
            }
            const std::vector<int> groups = cluster(faces_, request).labels;
            QVERIFY2(groups == cluster(mislabeled, request).labels, method.id.c_str());
            QVERIFY2(listClusterMembers(groups).size() == 5, method.id.c_str());
        }
    }

    void excludedAndBlankImagesAreUnclustered() {
        Dataset withGaps = faces_;
        withGaps.samples[0].isExcluded = true;
        withGaps.samples[9].image = std::make_shared<StoredImage>(Image(Image::Zero(30, 24)));
        const ClusteringResult clustering = cluster(withGaps, {{"gnmf"}, 5, {}, true});
        for (const auto& groups : {clustering.labels, clustering.baselineLabels})
            QVERIFY(groups[0] == unclustered && groups[9] == unclustered &&
                    std::ranges::count(groups, unclustered) == 2);
        VERIFY_CONTAINS(joinText(clustering.warnings, " "), "No face was found in 1 image.");
    }

    void clustersTinyAndUniformDatasets() {
        for (const int images : {2, 3, 7, 120}) {
            Dataset subset = faces_;
            subset.samples.resize(images, subset.samples.front());
            for (const char* id : {"auto", "gnmf", "regnmf", "rmnmf", "none"}) {
                for (const int groups : {1, 2, std::min(images, 7)})
                    QCOMPARE(std::ranges::min(cluster(subset, {{id}, groups}).labels), 0);
            }
            QCOMPARE(std::ranges::min(cluster(subset, {}).labels), 0);
            QCOMPARE(captureError([&] { cluster(subset, {{"nmf"}, images + 1}); }).getField(), "clusters");
        }
        QCOMPARE(captureError([&] { cluster(faces_, {{"nmf"}}); }).getField(), "clusters");
    }

    void defaultsReachExpectedNmiOnRealImages() {
        SKIP_WITHOUT_REAL_FACES();
        QVERIFY(measureNmi("mat/COIL20.mat", "gnmf", 20) >= 87.6);
        QVERIFY(measureNmi("mat/COIL20.mat", "regnmf", 20) >= 80);
        for (const char* file : {"orl", "mat/ORL_32x32.mat"})
            QVERIFY(std::min(measureNmi(file, "gnmf", 40), measureNmi(file, "regnmf", 40)) >
                    measureNmi(file, "nmf", 40));
        QVERIFY(measureNmi("orl", autoValue, 40) >= 94.5);
        QVERIFY(measureNmi("orl", autoValue, std::nullopt) >= 94.5);
    }
};

FACEFACTOR_TEST(clustering, ClusteringTest);

} // namespace facefactor::test

#include "clustering_test.moc"
