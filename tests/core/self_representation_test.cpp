#include "core/data/demo_faces.h"
#include "core/estimators/cluster/graph_clustering.h"
#include "core/estimators/graph/self_representation.h"
#include "core/estimators/metrics/clustering_metrics.h"
#include "core/experiment/training.h"
#include "tests/core/small_problem.h"
#include "tests/support/test.h"

#include <Eigen/Cholesky>

#include <algorithm>

namespace facefactor::test {

class SelfRepresentationTest : public QObject {
    Q_OBJECT

    static constexpr int personCount = 6;

    /// Each person is a random texture, and each image that texture under one of 12 strong illumination ramps.
    static Dataset makeHarshlyLitDataset() {
        constexpr int side = 24;
        constexpr int lightCount = 12;
        Dataset dataset{"textures", {side, side}};
        Strings people;
        Random random(3);
        for (int person = 0; person < personCount; ++person) {
            const Image albedo = 0.95F + 0.05F * random.drawUniformMatrix(side, side).array();
            for (int light = 0; light < lightCount; ++light) {
                const float angle = 6.2832F * static_cast<float>(light) / lightCount;
                const Image shading = Image::NullaryExpr(side, side, [&](Index y, Index x) {
                    return 0.5F + (std::cos(angle) * (static_cast<float>(x) - side / 2.0F) +
                                   std::sin(angle) * (static_cast<float>(y) - side / 2.0F)) /
                                      (2 * side);
                });
                people.push_back(std::to_string(person));
                dataset.samples.push_back({std::to_string(people.size()),
                                           std::make_shared<const StoredImage>(Image(albedo.cwiseProduct(shading)))});
            }
        }
        assignPeople(dataset, people);
        return dataset;
    }

    /// The ridge regression of column `j` on all the others, in double precision; 0 at index `j`.
    static Eigen::VectorXd regressColumn(const Matrix& x, Index j, double ridge) {
        DoubleMatrix others = toDouble(x).colwise().normalized();
        const Eigen::VectorXd target = others.col(j);
        others.col(j).setZero();
        const DoubleMatrix gram = others.transpose() * others + ridge * DoubleMatrix::Identity(x.cols(), x.cols());
        return gram.llt().solve(others.transpose() * target);
    }

private slots:
    void coefficientsMatchDirectRegression_data() {
        QTest::addColumn<int>("featureCount");
        QTest::addColumn<int>("sampleCount");
        QTest::newRow("sample system") << 50 << 30;
        QTest::newRow("feature system, in two blocks") << 20 << 300;
    }

    void coefficientsMatchDirectRegression() {
        QFETCH(int, featureCount);
        QFETCH(int, sampleCount);
        const Matrix x = Random(1).drawNormalMatrix(featureCount, sampleCount);
        const CoefficientLists lists = findLargestCoefficients(x, {4, 0.5F});
        for (const int j : {0, 7, sampleCount - 1}) {
            const Eigen::VectorXd expected = regressColumn(x, j, 0.5);
            std::vector<double> sorted(expected.begin(), expected.end());
            std::ranges::sort(sorted, std::greater{});
            QCOMPARE(lists[j].size(), 4U);
            for (int rank = 0; const auto& [coefficient, index] : lists[j]) {
                QCOMPARE_LT(std::abs(coefficient - expected(index)), 1e-5);
                QCOMPARE_LT(std::abs(coefficient - sorted[rank++]), 1e-5);
            }
        }
    }

    void graphIsSymmetricAndConnectsBlankSamples() {
        for (const Index featureCount : {3, 12}) {
            Matrix x = Random(2).drawUniformMatrix(featureCount, 6);
            x.col(2).setZero();
            const Graph graph = buildGraphFromCoefficients(findLargestCoefficients(x, {}), 10);
            const Matrix dense = graph.extractSubmatrix({0, 1, 2, 3, 4, 5});
            QVERIFY(dense.allFinite() && dense == dense.transpose() && dense.diagonal().isZero());
            QCOMPARE_GT(graph.computeDegrees().minCoeff(), 0);
        }
    }

    void gradientFeaturesAreScaleInvariantAndBounded() {
        const Image face = generateDemoFaces({1, 1}).samples.front().image->toFloatImage();
        const Matrix features = computeLogGradientFeatures(
            3, getImageSize(face), [&](Index j) -> Image { return face * std::array{1.0F, 0.01F, 0.0F}.at(j); });
        QCOMPARE_LE(features.rows(), 2048);
        QCOMPARE_LT((features.col(0) - features.col(1)).norm(), 1e-3F * features.col(0).norm());
        QCOMPARE_LT(features.col(2).norm(), 0.1F);
    }

    void modularityMatchesClosedForm() {
        // Two triangles and one edge between them: 6/7 - 2 (1/2)^2.
        const Graph graph = makeGraphFromRows({{{1, 1}, {2, 1}},
                                               {{0, 1}, {2, 1}},
                                               {{0, 1}, {1, 1}, {3, 1}},
                                               {{2, 1}, {4, 1}, {5, 1}},
                                               {{3, 1}, {5, 1}},
                                               {{3, 1}, {4, 1}}});
        QCOMPARE(computeModularity(graph, {0, 0, 0, 1, 1, 1}), 5.0 / 14);
        QCOMPARE(computeModularity(graph, {0, 0, 0, 0, 0, 0}), 0.0);
    }

    void clusterBestGraphSelectsTheMoreModular() {
        const Matrix noise = Random(4).drawNormalMatrix(30, 120);
        const Matrix centers = Random(5).drawNormalMatrix(30, personCount);
        std::vector<int> expected(120);
        for (int j = 0; j < 120; ++j)
            expected[j] = j % personCount;
        const Matrix clustered = centers(Eigen::all, expected) + 0.1F * noise;
        for (const std::optional<int> count : {std::optional(personCount), std::optional<int>()}) {
            const GraphClustering regressed =
                clusterBestGraph(noise, [&] { return Matrix(clustered); }, count, Random(1));
            QCOMPARE(regressed.graphType, GraphType::SelfRepresentation);
            QCOMPARE_GT(computeClusteringMetrics(regressed.labels, expected).nmi, 0.99);

            bool hasComputedSecondGraph = false;
            const auto computeFeatures = [&] {
                hasComputedSecondGraph = true;
                return Matrix(noise);
            };
            const GraphClustering nearest = clusterBestGraph(clustered, computeFeatures, count, Random(1));
            QCOMPARE(nearest.graphType, GraphType::NearestNeighbors);
            QCOMPARE(nearest.labels, clusterKnnGraph(clustered, count, Random(1)));
            QVERIFY(!hasComputedSecondGraph);
        }
    }

    void graphMethodsLinkPeopleUnderHarshLight() {
        struct PreviewMonitor : Monitor {
            [[nodiscard]] bool needsPreviews() const override { return true; }
        } monitor;
        PreprocessingCache cache(std::make_shared<const Dataset>(makeHarshlyLitDataset()));
        const Dataset& dataset = *cache.getDataset();
        for (const char* method : {"gnmf", "regnmf", "rmnmf"}) {
            const auto measureSamePersonWeight = [&](const char* graph) {
                const Model model = planAndTrainModel(cache, listIncludedSamples(dataset),
                                                      {method, {{"graph", graph}, {"rank", "4"}}}, monitor);
                const DoubleMatrix weights = unpermutePreview(model.pipeline.getFitResult().previews.at(0));
                const auto isSamePerson =
                    DoubleMatrix::NullaryExpr(weights.rows(), weights.cols(), [&](Index i, Index j) {
                        return dataset.samples[i].person == dataset.samples[j].person ? 1.0 : 0.0;
                    });
                return weights.cwiseProduct(isSamePerson).sum() / weights.sum();
            };
            QCOMPARE_LT(measureSamePersonWeight("knn"), 0.1);
            QCOMPARE_GT(measureSamePersonWeight("self-representation"), 0.9);
        }
    }
};

FACEFACTOR_TEST(self_representation, SelfRepresentationTest);

} // namespace facefactor::test

#include "self_representation_test.moc"
