// The expected values are scikit-learn 1.9's on the formula images: 24 to train and the next 3 as probes.
#include "core/estimators/classifiers/classifier.h"
#include "tests/core/small_problem.h"
#include "tests/support/test.h"

namespace facefactor::test {

class SklearnParityTest : public QObject {
    Q_OBJECT

    static double computeErrorTo(const Matrix& actual, const std::vector<double>& expected) {
        return computeRelativeError(toDouble(actual),
                                    Eigen::Map<const DoubleMatrix>(expected.data(), std::ssize(expected) / 3, 3));
    }
    /// The sign of a component is arbitrary.
    static Matrix computeAbsoluteFeatures(const std::string& method, const Settings& settings) {
        return transform(fitSmallProblem(method, settings).transformer, makeFormulaImages(24, 3)).cwiseAbs();
    }
    static Matrix computeScores(const std::string& id, const Settings& settings) {
        const Classifier& classifier = findClassifier(id);
        const Parameters parameters(classifier.parameters, settings);
        const LabeledFeatures gallery{makeFormulaImages(0, 24), makeFormulaLabels(), 3};
        return classifier.decisionFunction(gallery, classifier.fit(gallery, parameters), parameters,
                                           makeFormulaImages(24, 3));
    }

private slots:
    void pcaMatchesSklearn() {
        QVERIFY(computeErrorTo(computeAbsoluteFeatures("pca", {{"rank", "3"}}),
                               {0.05334, 0.23525, 0.03916, 0.48361, 0.16661, 0.02036, 0.12609, 0.03813, 0.29195}) <
                1e-3);
    }

    void kernelPcaMatchesSklearn() {
        QVERIFY(computeErrorTo(computeAbsoluteFeatures("kpca", {{"rank", "3"}, {"kernel.t", "1.5"}}),
                               {0.05316, 0.25431, 0.03480, 0.47097, 0.17133, 0.01086, 0.13340, 0.04197, 0.30953}) <
                1e-3);
    }

    // solver="eigen", centered, and divided by sqrt(24): scikit-learn whitens the covariance, and we the scatter.
    void ldaMatchesSklearn() {
        QVERIFY(computeErrorTo(computeAbsoluteFeatures("lda", {{"shrinkage", "0"}}),
                               {0.10266, 0.40739, 0.68609, 0.30205, 0.33958, 0.07782}) < 1e-3);
    }

    void nmfMatchesSklearn() {
        for (const char* solver : {"fast", "paper"}) {
            const FitResult fit =
                fitSmallProblem("nmf", {{"rank", "3"}, {"solver", solver}, {"init", "nndsvd"}, {"iterations", "3000"}});
            QVERIFY(std::abs(fit.stages[0].records.back().loss / 1.08600 - 1) < 2e-3);
        }
    }

    // With l1_ratio=1, alpha_H for our W and alpha_W for our H; its squared error is half of ours.
    void klAndL1NmfMatchSklearn() {
        const auto computeObjectiveError = [](Settings settings, double objective) {
            settings.insert({{"rank", "3"}, {"init", "nndsvd"}, {"iterations", "3000"}, {"tolerance", "0"}});
            const FitResult fit = fitSmallProblem("nmf", settings);
            return std::abs(fit.stages.back().records.back().getObjective() / objective - 1);
        };
        for (const char* solver : {"fast", "paper"}) {
            QCOMPARE_LT(computeObjectiveError({{"solver", solver}, {"loss", "kl"}}, 1.428119), 2e-3);
            QCOMPARE_LT(computeObjectiveError({{"solver", solver}, {"l1-w", "0.002"}, {"l1-h", "0.004"}}, 2.874924),
                        2e-3);
            // scikit-learn's initializations end between 2.333 and 2.351.
            QCOMPARE_LT(computeObjectiveError(
                            {{"solver", solver}, {"loss", "kl"}, {"l1-w", "0.002"}, {"l1-h", "0.004"}}, 2.342),
                        5e-3);
        }
    }

    // The winner's score includes its smallest margin, so only its two votes are compared.
    void svmMatchesSklearn() {
        QVERIFY(
            computeErrorTo(computeScores("svm", {{"classifier.kernel", "rbf"}, {"classifier.c", "10"}}).cwiseMin(2.0F),
                           {2, 0.83266, -0.22097, 0.83359, 2, -0.22567, 1.13954, -0.22351, 2}) < 1e-3);
    }

    void kernelRidgeMatchesSklearn() {
        QVERIFY(computeErrorTo(computeScores("ridge", {}), {1.35105, -0.28175, -0.06930, -0.33479, 1.06570, 0.26909,
                                                            0.64850, -0.08277, 0.43426}) < 2e-3);
    }

    void knnAndNearestCentroidMatchDefinitions() {
        const Matrix gallery = makeFormulaImages(0, 24);
        const Vector probe = makeFormulaImages(24, 1);
        const Matrix mated = gallery(Eigen::all, Eigen::seq(1, 23, 3));
        QVERIFY(std::abs(computeScores("knn", {})(1, 0) + (mated.colwise() - probe).colwise().norm().minCoeff()) <
                1e-3);
        QVERIFY(std::abs(computeScores("mean", {})(1, 0) + (mated.rowwise().mean() - probe).norm()) < 1e-4);
        const Matrix votes = computeScores("knn", {{"classifier.k", "5"}}).array().floor();
        QCOMPARE(votes.sum(), 15.0F);
    }
};

FACEFACTOR_TEST(sklearn_parity, SklearnParityTest);

} // namespace facefactor::test

#include "sklearn_parity_test.moc"
