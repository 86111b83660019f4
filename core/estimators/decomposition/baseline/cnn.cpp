// Objective: min mean cross-entropy + decay / 2 |weights|^2, for three layers of 6, 12 and 6 filters of 5 x 5, each
// with 2 x 2 max pooling and tanh, and a fully connected softmax layer.
// Source: the baseline network of the SWNMF paper (section 5.2), which specifies only the filters.
// Departures: the padding, pooling, tanh and Adam are this project's choices; the features are the logits.
#include "core/base/parallel.h"
#include "core/estimators/classifiers/similarity.h"
#include "core/estimators/decomposition/common/parameters.h"
#include "core/estimators/decomposition/solvers/cnn_pass.h"
#include "core/linalg/product.h"

namespace facefactor {

namespace setting {
constexpr Parameter<int> epochs{
    "iterations", "Iterations", "40", {1, 1e6}, "Passes over the training images, in batches of up to 32."};
constexpr Parameter<float> learningRate{"learning-rate", "Learning rate",     "0.005",
                                        {1e-6, 1},       "Adam's step size.", true};
constexpr Parameter<float> weightDecay{"weight-decay",
                                       "Weight decay",
                                       "0.003",
                                       {0, 1},
                                       "The penalty on large weights, against learning the images by heart.",
                                       true};
} // namespace setting

namespace {

struct AdamOptions {
    /// The decay rate of the gradient's first moment.
    float beta1 = 0.9F;
    /// The decay rate of its second moment.
    float beta2 = 0.999F;
    /// Keeps the denominator positive.
    float epsilon = 1e-8F;
    /// The maximum number of samples for one update.
    Index batchSize = 32;
};
constexpr AdamOptions adamOptions;

/// Kingma and Ba, Adam: a method for stochastic optimization, 2015.
class Adam {
public:
    void update(Matrix& weights, const Matrix& gradient, float rate) {
        if (steps_ == 0)
            firstMoment_ = secondMoment_ = Eigen::ArrayXXf::Zero(weights.rows(), weights.cols());
        const auto steps = static_cast<float>(++steps_);
        firstMoment_ = adamOptions.beta1 * firstMoment_ + (1 - adamOptions.beta1) * gradient.array();
        secondMoment_ = adamOptions.beta2 * secondMoment_ + (1 - adamOptions.beta2) * gradient.array().square();
        const float correctedRate =
            rate * std::sqrt(1 - std::pow(adamOptions.beta2, steps)) / (1 - std::pow(adamOptions.beta1, steps));
        weights.array() -= correctedRate * firstMoment_ / (secondMoment_.sqrt() + adamOptions.epsilon);
    }

private:
    Eigen::ArrayXXf firstMoment_;
    Eigen::ArrayXXf secondMoment_;
    Index steps_ = 0;
};

/// One step is one epoch, with the samples shuffled.
class NetworkSolver : public Solver {
public:
    explicit NetworkSolver(const FitContext& context)
        : context_(context), rate_(context.parameters[setting::learningRate]),
          decay_(context.parameters[setting::weightDecay]), shuffleRandom_(context.random.makeStream("order")),
          network_(
              initializeCnn(context.x, context.imageSize, context.classCount, context.random.makeStream("start"))) {
        for (Index shard = 0; shard < adamOptions.batchSize / CnnPass::maxBatchSize; ++shard)
            shards_.push_back({CnnPass(network_, context.x.rows())});
    }

    void step() override {
        const std::vector<int> order = shuffleRandom_.drawPermutation(context_.x.cols());
        const Index sampleCount = std::ssize(order);
        const Index batchCount = (sampleCount + adamOptions.batchSize - 1) / adamOptions.batchSize;
        double loss = 0;
        for (Index batch = 0; batch < batchCount; ++batch)
            loss += trainOnBatch({order.begin() + batch * sampleCount / batchCount,
                                  order.begin() + (batch + 1) * sampleCount / batchCount});
        meanLoss_ = loss / static_cast<double>(sampleCount);
    }

    [[nodiscard]] Objective getObjective() const override {
        double squares = 0;
        for (const auto& [name, adam] : optimizers_)
            squares += isDecayed(name) ? computeSquaredNorm(network_.at(name)) : 0;
        return {meanLoss_, static_cast<double>(decay_) / 2 * squares};
    }

    [[nodiscard]] double getLossScale() const override { return std::log(context_.classCount); }

    [[nodiscard]] Matrix getBasisImages() const override {
        return computeClassMeans(computeCnnSaliency(network_, context_.x, context_.labels), context_.labels,
                                 context_.classCount);
    }

    [[nodiscard]] const NamedMatrices& getNetwork() const { return network_; }

private:
    /// One thread's part of a batch. The partition is fixed, so the sums do not depend on the thread count.
    struct BatchShard {
        CnnPass pass;
        NamedMatrices gradient{};
        double loss = 0;
    };

    static bool isDecayed(const std::string& name) { return name.ends_with("_weights"); }

    /// Returns the batch's summed loss before the update.
    double trainOnBatch(std::span<const int> batch) {
        const Index sampleCount = std::ssize(batch);
        parallelForBlocks(sampleCount, CnnPass::maxBatchSize, [&](Index first, Index count) {
            Matrix inputs(context_.x.rows(), count);
            std::vector<int> labels(count);
            for (Index j = 0; j < count; ++j) {
                inputs.col(j) = context_.x.col(batch[first + j]);
                labels[j] = context_.labels[batch[first + j]];
            }
            BatchShard& shard = shards_[first / CnnPass::maxBatchSize];
            shard.loss = shard.pass.computeLoss(inputs, labels, shard.gradient);
        });
        BatchShard& total = shards_.front();
        for (Index shard = 1; shard * CnnPass::maxBatchSize < sampleCount; ++shard) {
            total.loss += shards_[shard].loss;
            for (auto& [name, sum] : total.gradient)
                sum += shards_[shard].gradient.at(name);
        }
        for (const auto& [name, sum] : total.gradient) {
            Matrix& weights = network_.at(name);
            const float decay = isDecayed(name) ? decay_ : 0;
            optimizers_[name].update(weights, sum / static_cast<float>(sampleCount) + decay * weights, rate_);
        }
        return total.loss;
    }

    const FitContext& context_;
    float rate_;
    float decay_;
    Random shuffleRandom_;
    NamedMatrices network_;
    std::vector<BatchShard> shards_;
    std::map<std::string, Adam> optimizers_;
    double meanLoss_ = 0;
};

FitResult fitCnn(FitContext& context) {
    NetworkSolver solver(context);
    FitResult result;
    result.stages = {runSolver("Network", solver, {context.parameters[setting::epochs]}, context.monitor)};
    result.factors = result.transformer.network = solver.getNetwork();
    result.bases = {solver.getBasisImages(), true,
                    "A network has no bases. Each picture shows, for one person, how brightening a pixel changes that "
                    "person's score, averaged over their training images."};
    return result;
}

} // namespace

Method describeCnn() {
    return {.id = "cnn",
            .title = "Convolutional network",
            .formula = "min −Σ log p(person | face) + ½ λ ‖weights‖²",
            .family = family::baseline,
            .summary = "A small network of 6, 12 and 6 filters, trained from scratch on the training images alone.",
            .citation =
                "Research of SWNMF with new iteration rules for facial feature extraction and recognition, section 5.2",
            .parameters = {setting::epochs, setting::learningRate, setting::weightDecay, setting::initSeed},
            .traits = {.needsLabels = true},
            .paperPreset = Preset{{"normalize", "dwt:db2:1"}, "svm"},
            .fit = fitCnn};
}

} // namespace facefactor
