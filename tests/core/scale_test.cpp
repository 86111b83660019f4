#include "core/base/random.h"
#include "core/data/demo_faces.h"
#include "core/estimators/classifiers/binary_svm.h"
#include "core/estimators/classifiers/discriminant_analysis.h"
#include "core/estimators/classifiers/local_ridge.h"
#include "core/estimators/classifiers/similarity.h"
#include "core/estimators/decomposition/solvers/nmf_solver.h"
#include "core/estimators/graph/graph.h"
#include "core/experiment/run.h"
#include "core/linalg/columns.h"
#include "core/linalg/least_squares.h"
#include "core/linalg/product.h"
#include "core/linalg/quantized_matrix.h"
#include "tests/core/small_problem.h"
#include "tests/support/test.h"

#include <Eigen/Cholesky>

#include <numeric>
#include <ranges>

namespace facefactor::test {

class ScaleTest : public QObject {
    Q_OBJECT

    struct SyntheticPopulation {
        LabeledFeatures gallery;
        /// Column i is a probe of person i.
        Matrix probes;
    };

    /// Isotropic between-class variation, with large within-class variation in four directions.
    static SyntheticPopulation makePopulation(int people, int imagesPerPerson, Index length, float noise) {
        Random random(5);
        const Matrix persons = random.drawNormalMatrix(length, people);
        const Matrix poses = random.drawNormalMatrix(length, 4);
        const auto drawImages = [&]() -> Matrix {
            return persons + multiply(poses, random.drawNormalMatrix(4, people)) * 0.6F +
                   noise * random.drawNormalMatrix(length, people);
        };
        SyntheticPopulation population{{Matrix(length, Index{people} * imagesPerPerson), {}, people}, drawImages()};
        for (int round = 0; round < imagesPerPerson; ++round)
            population.gallery.features.middleCols(Index{round} * people, people) = drawImages();
        for (int j = 0; j < people * imagesPerPerson; ++j)
            population.gallery.labels.push_back(j % people);
        return population;
    }

    static double computeAccuracy(const Matrix& scores) {
        ScoreMatrix all{scores, std::vector<int>(scores.cols())};
        std::ranges::iota(all.trueLabels, 0);
        return computeCmc(all).front();
    }

private slots:
    void quantizedProductsMatchQuantizedFactors() {
        Random random(1);
        // Maximal quantized values over more than one accumulator block would expose an overflow.
        for (const Matrix& x : {Matrix(toBytes(random.drawUniformMatrix(2101, 71)).cast<float>() / 255),
                                Matrix(Matrix::Ones(129, 2101))}) {
            const QuantizedMatrix data = QuantizedMatrix::tryQuantize(x, computeSquaredNorm(x)).value();
            QVERIFY(std::abs(data.getSquaredNorm() / toDouble(x).squaredNorm() - 1) < 1e-6);
            const Matrix before = random.drawUniformMatrix(x.cols(), 7).array().pow(0.01F);
            Matrix v = before;
            Matrix w = random.drawUniformMatrix(x.rows(), 11);
            w.col(2).setZero();
            const QuantizedFactor codes(v);
            const QuantizedFactor bases(w);
            QVERIFY((v - before).cwiseAbs().maxCoeff() < 1.3e-4F);
            Matrix product;
            data.multiplyByFactor(codes, product);
            QVERIFY(computeRelativeError(toDouble(product), toDouble(x) * toDouble(v)) < 1e-6);
            data.multiplyTransposedByFactor(bases, product);
            QVERIFY(computeRelativeError(toDouble(product), DoubleMatrix(toDouble(x).transpose()) * toDouble(w)) <
                    1e-6);
            QVERIFY(computeRelativeError(toDouble(codes.computeGram()),
                                         DoubleMatrix(toDouble(v).transpose()) * toDouble(v)) < 1e-6);
        }
    }

    void quantizationRejectsNegativesAndOutliers() {
        Matrix x = Random(1).drawUniformMatrix(200, 200);
        for (const float outlier : {-0.1F, 50.0F}) {
            x(3, 3) = outlier;
            QVERIFY(!QuantizedMatrix::tryQuantize(x, computeSquaredNorm(x)));
        }
    }

    void quantizationPreservesReportedError() {
        Random random(2);
        const Matrix clean = multiply(random.drawUniformMatrix(300, 3), random.drawUniformMatrix(3, 200));
        for (const float noise : {0.3F, 0.0F}) {
            const Matrix x = clean + noise * random.drawUniformMatrix(300, 200);
            const auto solver =
                makeNmfSolver(x, {random.drawUniformMatrix(300, 3), random.drawUniformMatrix(200, 3)}, {});
            const SolverStage stage = runSolver("", *solver, {.maxIterations = 150}, Monitor::silent());
            const auto& [w, v] = solver->getFactors();
            const double error = computeRelativeError(toDouble(w) * DoubleMatrix(toDouble(v).transpose()), toDouble(x));
            QVERIFY(noise > 0 ? std::abs(stage.relativeError / error - 1) < 1e-3 : error < 2e-5);
        }
    }

    void neighborsAreFoundAcrossBlocks() {
        const Matrix x = Random(6).drawNormalMatrix(5, 600);
        const NeighborLists nearest = findNearestNeighbors(x, 3);
        for (Index j = 0; j < x.cols(); ++j) {
            const std::vector<int> expected = findTopIndices(-computeSquaredDistances(x, x.col(j)), 4);
            QVERIFY(std::ranges::equal(std::views::values(nearest[j]), std::views::drop(expected, 1)));
        }
    }

    void spanningLandmarksMatchExactKernelPca() {
        const Matrix x = makeFormulaImages(0, 24);
        const FitResult whole = fitSmallProblem("kpca", {{"rank", "2"}, {"kernel", "linear"}});
        const FitResult some = fitSmallProblem("kpca", {{"rank", "2"}, {"kernel", "linear"}, {"landmarks", "14"}});
        QVERIFY(computeRelativeError(toDouble(computeGram(some.codes)), toDouble(computeGram(whole.codes))) < 0.01);
        QVERIFY(computeRelativeError(toDouble(transform(some.transformer, x)), toDouble(some.codes)) < 1e-3);
    }

    void solvesBlockedRidgeSystem() {
        Random random(3);
        const Matrix g = computeGram(random.drawNormalMatrix(200, 300));
        for (const Index columns : {1, 9}) {
            const Matrix b = random.drawNormalMatrix(300, columns);
            const DoubleMatrix solution = toDouble(solveRidge(g, 5, b));
            QVERIFY(computeRelativeError(toDouble(g) * solution + 5 * solution, toDouble(b)) < 1e-4);
        }
        QVERIFY(solveRidge(g, 0, Matrix::Ones(300, 2)).allFinite());
    }

    void localRidgeMatchesGlobalAccuracy() {
        const Classifier& ridge = findClassifier("ridge");
        // Fewer features than it has components, and more.
        for (const int length : {100, 200}) {
            const auto [gallery, probes] =
                makePopulation(750, 2, length, 0.11F * std::sqrt(static_cast<float>(length)));
            const Parameters parameters(ridge.parameters, {});
            NamedMatrices state = ridge.fit(gallery, parameters);
            const double whole = computeAccuracy(ridge.decisionFunction(gallery, state, parameters, probes));
            state.erase("weights");
            fitLocalRidge(gallery, parameters, state);
            const double local = computeAccuracy(ridge.decisionFunction(gallery, state, parameters, probes));
            QVERIFY2(whole > 0.3 && whole < 0.99 && local > whole - 0.02,
                     qPrintable(QString("%1 %2").arg(whole).arg(local)));
        }
    }

    void ridgeStateIsLinearInGallerySize() {
        const auto [gallery, probes] = makePopulation(2001, 2, 200, 0.3F);
        const Classifier& ridge = findClassifier("ridge");
        const Parameters parameters(ridge.parameters, {});
        const NamedMatrices state = ridge.fit(gallery, parameters);
        for (const auto& [name, matrix] : state)
            QVERIFY(matrix.size() <= 150 * gallery.features.cols());
        const Matrix scores = ridge.decisionFunction(gallery, state, parameters, probes.leftCols(100));
        QVERIFY(computeAccuracy(scores) > 0.97);
        QVERIFY(computeRelativeError(toDouble(ridge.decisionFunction(gallery, state, parameters, probes.col(7))),
                                     toDouble(scores.col(7))) < 0.05);
    }

    void linearRidgeIsExactOnLargeGallery() {
        const auto [gallery, probes] = makePopulation(3, 1400, 6, 1);
        const Classifier& ridge = findClassifier("ridge");
        const Parameters parameters(ridge.parameters, {{"classifier.kernel", "linear"}, {"classifier.ridge", "50"}});
        const Vector center = computeMeanColumn(gallery.features);
        const DoubleMatrix x = toDouble(centerColumns(gallery.features, center));
        const DoubleMatrix normal =
            x * DoubleMatrix(x.transpose()) + 50 * x.squaredNorm() / 4199 * DoubleMatrix::Identity(6, 6);
        const DoubleMatrix sums = toDouble(encodeOneHot(gallery.labels, 3)) * DoubleMatrix(x.transpose());
        const DoubleMatrix expected =
            (sums * DoubleMatrix(normal.ldlt().solve(toDouble(centerColumns(probes, center))))).array() + 1.0 / 3;
        QVERIFY(computeRelativeError(
                    toDouble(ridge.decisionFunction(gallery, ridge.fit(gallery, parameters), parameters, probes)),
                    expected) < 1e-4);
    }

    void shortlistSvmMatchesAllPairsAccuracy() {
        // One person more than the limit for fitting a binary SVM to every pair.
        auto [gallery, probes] = makePopulation(101, 3, 30, 0.6F);
        const Classifier& svm = findClassifier("svm");
        const Parameters parameters(svm.parameters, {});
        const auto measureAccuracy = [&](bool hasAllPairs) {
            const NamedMatrices state = svm.fit(gallery, parameters);
            return state.contains("coefficients") == hasAllPairs
                       ? computeAccuracy(svm.decisionFunction(gallery, state, parameters, probes.leftCols(99)))
                       : -1;
        };
        const double shortlistAccuracy = measureAccuracy(false);
        std::ranges::replace(gallery.labels, 100, 99);
        gallery.classCount = 100;
        const double allPairsAccuracy = measureAccuracy(true);
        QVERIFY2(allPairsAccuracy > 0.5 && allPairsAccuracy < 1 && shortlistAccuracy > allPairsAccuracy - 0.02 &&
                     shortlistAccuracy < allPairsAccuracy + 0.05,
                 qPrintable(QString("%1 %2").arg(allPairsAccuracy).arg(shortlistAccuracy)));
    }

    void chunkedSvmSatisfiesKktConditions() {
        constexpr double cost = 2;
        Matrix x = Random(4).drawNormalMatrix(5, 500);
        x.row(0).head(200).array() += 3;
        const Matrix kernel = computeGram(x);
        const SvmKernel precomputedKernel{[&](const Indices& images) { return Matrix(kernel(images, images)); },
                                          [&](const Indices& images, const Indices& supports, const Vector& weights) {
                                              return Vector(Matrix(kernel(images, supports)) * weights);
                                          }};
        const BinarySvm binarySvm = fitBinarySvm(makeEvenlySpacedIndices(500, 500), 200, precomputedKernel, cost);
        const Vector decisions = (kernel * binarySvm.dualCoefficients).array() - binarySvm.threshold;
        QVERIFY(std::abs(binarySvm.dualCoefficients.sum()) < 1e-4F);
        for (Index i = 0; i < x.cols(); ++i) {
            const float sign = i < 200 ? 1 : -1;
            const float weight = sign * binarySvm.dualCoefficients(i);
            QVERIFY(weight >= 0 && (weight == cost || sign * decisions(i) > 0.99F));
            QVERIFY(weight == 0 || sign * decisions(i) < 1.01F);
        }
    }

    void svmIsInvariantToDuplicatedSamples() {
        const Classifier& svm = findClassifier("svm");
        // Duplicating samples does not change a hard-margin SVM.
        const auto [small, probes] = makePopulation(2, 150, 20, 0.4F);
        LabeledFeatures large{small.features.replicate(1, 14), {}, 2};
        for (int copy = 0; copy < 14; ++copy)
            large.labels.append_range(small.labels);
        for (const char* kernelName : {"rbf", "linear"}) {
            const Parameters parameters(svm.parameters, {{"classifier.kernel", kernelName}, {"classifier.c", "1e5"}});
            const auto computeScores = [&](const LabeledFeatures& gallery) {
                return toDouble(svm.decisionFunction(gallery, svm.fit(gallery, parameters), parameters, probes));
            };
            QVERIFY(computeRelativeError(computeScores(large), computeScores(small)) < 0.01);
        }
    }

    void ldaWhitensWithinClassScatter() {
        for (const int people : {4, 40}) {
            const LabeledFeatures gallery = makePopulation(people, 30, 12, 0.5F).gallery;
            const Matrix w = computeLdaDirections(gallery.features, gallery.labels, people, 3, 0);
            const Matrix projected = multiply(transposeView(w), gallery.features);
            const Matrix means = computeClassMeans(projected, gallery.labels, people);
            const Matrix within = computeGram(transposeView(Matrix(projected - gatherColumns(means, gallery.labels))));
            const Matrix between = computeGram(transposeView(centerColumns(means, computeMeanColumn(means))));
            QVERIFY(within.isIdentity(0.01F) && between.isDiagonal(0.01F) && between(0, 0) > between(2, 2));
        }
    }

    void closedFormLeaveOneOutMatchesRefitting() {
        const auto faces = std::make_shared<const Dataset>(generateDemoFaces({5, 4, {12, 15}}));
        const std::vector<std::pair<std::string, Settings>> classifiers{
            {"ridge", {}}, {"ridge", {{"classifier.kernel", "linear"}}}, {"mean", {}},
            {"knn", {}},   {"mean", {{"classifier.metric", "cosine"}}},  {"knn", {{"classifier.k", "30"}}}};
        for (const auto& [classifier, settings] : classifiers) {
            for (const auto& noise :
                 {std::optional<CorruptionSpec>(), std::optional(parseCorruption("gaussian:0.1"))}) {
                const PipelineConfig pipeline{.method = "none", .settings = settings, .classifier = classifier};
                const Protocol protocol{{.type = SplitType::LeaveOneOut}, noise};
                const Run run = evaluate(faces, pipeline, protocol, Monitor::silent());
                const std::vector<Split> splits = makeSplits(*faces, protocol.split, 1);
                PreprocessingCache cache(faces);
                for (int i = 0; i < std::ssize(splits); ++i) {
                    const Model model = planAndTrainModel(cache, splits[i].train, pipeline, Monitor::silent());
                    const SplitResult refitted = testModel(model, cache, splits[i], makeTestCorruption(protocol, 1, i));
                    const SplitResult& result = run.splits.at(i);
                    QVERIFY(result.split.train == splits[i].train && result.people == refitted.people &&
                            result.scores.trueLabels == refitted.scores.trueLabels);
                    QVERIFY(computeRelativeError(toDouble(result.scores.values), toDouble(refitted.scores.values)) <
                            2e-3);
                }
            }
        }
    }

    void autoMatchesLdaOnManyPeople() {
        const auto [gallery, probes] = makePopulation(110, 3, 64, 0.6F);
        Dataset population{"crowd", {8, 8}};
        Strings names;
        for (Index j = 0; j < 440; ++j) {
            const Vector values = j < 330 ? gallery.features.col(j) : probes.col(j - 330);
            const ByteImage image = toBytes((values.reshaped(8, 8) / 16).array() + 0.5F);
            population.samples.push_back({std::to_string(j), std::make_shared<const StoredImage>(image)});
            names.push_back(std::to_string(j % 110));
        }
        assignPeople(population, names);
        const auto runMethod = [&](const char* method) {
            return evaluate(std::make_shared<const Dataset>(population), {method},
                            {{.type = SplitType::FirstPerPerson, .count = 3}}, Monitor::silent());
        };
        const Run found = runMethod(autoValue);
        QVERIFY(found.summary.accuracy.mean >= runMethod("lda").summary.accuracy.mean - 0.01);
        VERIFY_CONTAINS(found.model->record.search.value().summary, "then met on");
    }

    void descriptorAcceptsTrailingLda() {
        const auto parseWithDescriptor = [](const char* descriptor) {
            return parsePipeline({"nmf", {{"projection", "robust"}, {"descriptor", descriptor}}});
        };
        QCOMPARE(parseWithDescriptor("joined+lda:20").descriptorRank, 20);
        QCOMPARE(std::ssize(parseWithDescriptor("joined + lda:20").descriptor), 1);
        for (const char* invalid : {"lda:20", "joined+lda", "joined+lda:0", "joined+lda:2.5", "lda:20+joined"})
            QCOMPARE(captureError([&] { parseWithDescriptor(invalid); }).getField(), "descriptor");
    }
};

FACEFACTOR_TEST(scale, ScaleTest);

} // namespace facefactor::test

#include "scale_test.moc"
