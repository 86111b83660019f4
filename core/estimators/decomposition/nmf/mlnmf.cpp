// Objective (multi-layer NMF): min |X - W1 W2 ... WL H|^2 with every factor >= 0.
// Source: Cichocki and Zdunek, Electronics Letters 42, 2006, for the objective.
// Departure: the solver. Each layer factorizes the codes of the previous one, with ranks that decrease linearly from
// twice the final rank; multiplicative updates of all factors then fine-tune the product.
#include "core/estimators/decomposition/common/pixel_nmf.h"
#include "core/linalg/nnls.h"
#include "core/linalg/product.h"

#include <format>

namespace facefactor {

namespace setting {
constexpr Parameter<int> layers{"layers", "Layers", "2", {2, 6}, "How many basis matrices are multiplied."};
} // namespace setting

namespace {

class FineTuningSolver : public Solver {
public:
    FineTuningSolver(const Matrix& x, std::vector<Matrix> getLayers, Matrix v)
        : x_(x), layers_(std::move(getLayers)), v_(std::move(v)) {}

    void step() override {
        const Matrix data = multiply(x_, v_);
        const Matrix codeGram = computeGram(v_);
        // W = left * layer * right, where an empty product is the identity.
        for (std::size_t i = 0; i < layers_.size(); ++i) {
            Matrix right = Matrix::Identity(v_.cols(), v_.cols());
            for (std::size_t j = layers_.size() - 1; j > i; --j)
                right = multiply(layers_[j], right);
            Matrix numerator = multiply(data, transposeView(right));
            Matrix denominator = multiply(layers_[i], multiply(multiply(right, codeGram), transposeView(right)));
            if (i > 0) {
                const Matrix left = multiplyLayers(i);
                numerator = multiply(transposeView(left), numerator);
                denominator = multiply(computeGram(left), denominator);
            }
            scaleByRatio(layers_[i], numerator, denominator);
        }
        const Matrix w = getBasisImages();
        scaleByRatio(v_, multiply(transposeView(x_), w), multiply(v_, computeGram(w)));
    }

    [[nodiscard]] Objective getObjective() const override {
        return {computeSquaredResidual(x_, getBasisImages(), transposeView(v_))};
    }
    [[nodiscard]] double getLossScale() const override { return computeSquaredNorm(x_); }
    [[nodiscard]] Matrix getBasisImages() const override { return multiplyLayers(layers_.size()); }
    [[nodiscard]] const std::vector<Matrix>& getLayers() const { return layers_; }
    [[nodiscard]] const Matrix& getCodes() const { return v_; }

private:
    [[nodiscard]] Matrix multiplyLayers(std::size_t count) const {
        Matrix product = layers_.front();
        for (std::size_t i = 1; i < count; ++i)
            product = multiply(product, layers_[i]);
        return product;
    }

    const Matrix& x_;
    std::vector<Matrix> layers_;
    Matrix v_;
};

FitResult fitMlnmf(FitContext& context) {
    const Index rank = resolveRank(context);
    const int depth = context.parameters[setting::layers];
    std::vector<Matrix> layers;
    std::vector<SolverStage> stages;
    Matrix codes = context.x;
    for (int layer = 0; layer < depth; ++layer) {
        const Index width = rank + rank * (depth - 1 - layer) / (depth - 1);
        const NmfOptions options{.rule = resolveUpdateRule(context.parameters),
                                 .computeBasisImages = [&](const Factors& factors) {
                                     Matrix basisImages = factors.w;
                                     for (auto previous = layers.rbegin(); previous != layers.rend(); ++previous)
                                         basisImages = multiply(*previous, basisImages);
                                     return basisImages;
                                 }};
        const Factorization factorization = factorize(std::format("Layer {}", layer + 1), codes,
                                                      initializeFactors(codes, width, context), options, context);
        const Factors unit = normalizeBases(factorization.factors);
        layers.push_back(unit.w);
        codes = transposeCopy(unit.v);
        stages.push_back(factorization.stage);
    }
    FineTuningSolver solver(context.x, std::move(layers), transposeCopy(codes));
    const SolverStage last = runStage("Fine-tuning", solver, context);
    const Matrix w = solver.getBasisImages();
    FitResult result = makeNmfResult(context, {{w, solver.getCodes()}, last});
    result.stages.insert(result.stages.begin(), stages.begin(), stages.end());
    result.mainStage = depth;
    for (int layer = 0; layer < depth; ++layer)
        result.factors[std::format("W{}", layer + 1)] = solver.getLayers()[layer];
    result.factors[std::format("W{}", depth)] *= w.colwise().norm().cwiseMax(1e-20F).cwiseInverse().eval().asDiagonal();
    result.bases.caption = "The columns of W, the product of all layers.";
    return result;
}

} // namespace

Method describeMlnmf() {
    return {.id = "mlnmf",
            .title = "Multi-layer NMF",
            .formula = "min ‖X − W₁W₂…H‖²   with every factor ≥ 0",
            .family = family::nmf,
            .summary = "Factorises the codes again, so that small parts combine into larger ones.",
            .citation = "Cichocki and Zdunek, Multilayer nonnegative matrix factorisation, 2006",
            .parameters = makeNmfParameters() + ParameterSpecs{setting::layers},
            .traits = {.needsNonNegative = true, .isMonotone = true},
            .paperPreset = Preset{{"normalize", "dwt:db2:1"},
                                  "svm",
                                  {{"solver", "paper"}, {"init", "random"}, {"projection", "pseudo-inverse"}}},
            .fit = fitMlnmf};
}

} // namespace facefactor
