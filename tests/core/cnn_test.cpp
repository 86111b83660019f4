#include "core/base/parallel.h"
#include "core/estimators/decomposition/method.h"
#include "core/estimators/decomposition/solvers/cnn_pass.h"
#include "tests/support/test.h"

namespace facefactor {
namespace {

using ReferenceNetwork = std::map<std::string, Eigen::MatrixXd>;
using ReferenceMaps = std::vector<Eigen::MatrixXd>;

/// One layer in plain loops and double precision.
ReferenceMaps applyReferenceLayer(const ReferenceMaps& input, const Eigen::MatrixXd& weights,
                                  const Eigen::MatrixXd& bias) {
    const Index height = input[0].rows();
    const Index width = input[0].cols();
    const Index channels = std::ssize(input);
    ReferenceMaps output(weights.cols(), Eigen::MatrixXd::Constant((height + 1) / 2, (width + 1) / 2, -1));
    for (Index filter = 0; filter < weights.cols(); ++filter) {
        for (Index pixel = 0; pixel < height * width; ++pixel) {
            double sum = bias(filter);
            for (Index tap = 0; tap < weights.rows(); ++tap) {
                const Index row = pixel % height + tap / channels % 5 - 2;
                const Index column = pixel / height + tap / channels / 5 - 2;
                if (row >= 0 && row < height && column >= 0 && column < width)
                    sum += weights(tap, filter) * input[tap % channels](row, column);
            }
            double& pooled = output[filter](pixel % height / 2, pixel / height / 2);
            pooled = std::max(pooled, std::tanh(sum));
        }
    }
    return output;
}

Eigen::VectorXd computeReferenceLogits(const ReferenceNetwork& network, const Eigen::VectorXd& image, ImageSize size) {
    const Eigen::VectorXd scaled = network.at("input_scale")(0) * (image - network.at("input_mean"));
    ReferenceMaps maps{scaled.reshaped(size.height, size.width)};
    for (const std::string layer : {"conv1", "conv2", "conv3"})
        maps = applyReferenceLayer(maps, network.at(layer + "_weights"), network.at(layer + "_bias"));
    Eigen::VectorXd features(maps[0].size() * std::ssize(maps));
    for (Index i = 0; i < features.size(); ++i)
        features(i) = maps[i % maps.size()](i / std::ssize(maps));
    return network.at("dense_weights") * features + network.at("dense_bias");
}

struct CnnFixture {
    ImageSize size;
    std::vector<int> labels{0, 2, 1, 2, 0};
    Matrix x = Random(3).drawUniformMatrix(size.getPixelCount(), 5);
    NamedMatrices network = initializeCnn(x, size, 3, Random(4));
    ReferenceNetwork reference{};

    explicit CnnFixture(ImageSize imageSize) : size(imageSize) {
        for (auto& [name, values] : network) {
            if (name.ends_with("_bias"))
                values = 0.2F * Random(5).drawNormalMatrix(values.rows(), 1);
            reference[name] = values.cast<double>();
        }
    }

    [[nodiscard]] double computeReferenceLoss() const {
        double sum = 0;
        for (Index j = 0; j < x.cols(); ++j) {
            const Eigen::VectorXd scores = computeReferenceLogits(reference, x.col(j).cast<double>(), size);
            sum += std::log(scores.array().exp().sum()) - scores(labels[j]);
        }
        return sum;
    }
};

double computeCentralDifference(double& value, const std::function<double()>& function) {
    constexpr double step = 1e-6;
    value += step;
    const double above = function();
    value -= 2 * step;
    const double below = function();
    value += step;
    return (above - below) / (2 * step);
}

} // namespace

class CnnTest : public QObject {
    Q_OBJECT

    static constexpr std::array<ImageSize, 3> sizes{{{11, 14}, {8, 3}, {1, 1}}};

private slots:
    void logitsMatchReference() {
        for (const ImageSize size : sizes) {
            const CnnFixture example(size);
            const Matrix images = Random(6).drawUniformMatrix(size.getPixelCount(), 19);
            const Matrix scores = computeCnnLogits(example.network, images);
            for (Index j = 0; j < images.cols(); ++j)
                QVERIFY(scores.col(j).cast<double>().isApprox(
                    computeReferenceLogits(example.reference, images.col(j).cast<double>(), size), 1e-4));
        }
    }

    void lossGradientMatchesFiniteDifferences() {
        for (const ImageSize size : sizes) {
            CnnFixture example(size);
            NamedMatrices gradient;
            const double loss =
                CnnPass(example.network, size.getPixelCount()).computeLoss(example.x, example.labels, gradient);
            QVERIFY(std::abs(loss - example.computeReferenceLoss()) < 1e-4);
            QCOMPARE(gradient.size(), std::size_t{8});
            for (const auto& [name, values] : gradient) {
                for (Index i = 0; i < values.size(); i += values.size() > 20 ? 37 : 1) {
                    const double expected = computeCentralDifference(example.reference[name](i),
                                                                     [&] { return example.computeReferenceLoss(); });
                    QVERIFY2(std::abs(static_cast<double>(values(i)) - expected) < 1e-4, name.c_str());
                }
            }
        }
    }

    void pixelGradientMatchesFiniteDifferences() {
        const CnnFixture example(sizes[0]);
        const Matrix gradients = computeCnnSaliency(example.network, example.x, example.labels);
        Eigen::VectorXd image = example.x.col(1).cast<double>();
        const auto computeTrueClassLogit = [&] {
            return computeReferenceLogits(example.reference, image, example.size)(example.labels[1]);
        };
        for (Index i = 0; i < image.size(); ++i)
            QVERIFY(std::abs(static_cast<double>(gradients(i, 1)) -
                             computeCentralDifference(image(i), computeTrueClassLogit)) < 1e-4);
    }

    void fitIsIndependentOfThreadCount() {
        const ImageSize size{9, 10};
        const Matrix x = Random(1).drawUniformMatrix(size.getPixelCount(), 45);
        std::vector<int> labels(x.cols());
        for (int j = 0; j < x.cols(); ++j)
            labels[j] = j % 3;
        const Method& cnn = findMethod("cnn");
        const Parameters parameters(cnn.parameters, {{"iterations", "60"}});
        const Vector weights = Vector::Ones(x.cols());
        const auto fitWithThreads = [&](int threads) {
            setThreadCount(threads);
            FitContext training{x, size, labels, 3, weights, parameters, Random(2), Monitor::silent()};
            return cnn.fit(training);
        };
        const FitResult fit = fitWithThreads(1);
        QVERIFY(fit.factors == fitWithThreads(3).factors);
        setThreadCount(0);
        const Matrix scores = transform(fit.transformer, x);
        for (Index j = 0; j < x.cols(); ++j)
            QCOMPARE(scores(labels[j], j), scores.col(j).maxCoeff());
    }

    void rejectsMissingOrMisshapenWeights() {
        const CnnFixture example(sizes[0]);
        for (const auto& part : example.network) {
            NamedMatrices damaged = example.network;
            damaged[part.first] = Matrix::Ones(2, 7);
            VERIFY_CONTAINS(test::captureError([&] { computeCnnLogits(damaged, example.x); }).what(), "damaged");
            damaged.erase(part.first);
            VERIFY_CONTAINS(test::captureError([&] { computeCnnLogits(damaged, example.x); }).what(), part.first);
        }
    }
};

FACEFACTOR_TEST(cnn, CnnTest);

} // namespace facefactor

#include "cnn_test.moc"
