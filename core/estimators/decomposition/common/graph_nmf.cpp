#include "core/estimators/decomposition/common/graph_nmf.h"

#include "core/estimators/cluster/kmeans.h"
#include "core/estimators/graph/laplacian_eigen.h"
#include "core/linalg/nnls.h"
#include "core/linalg/product.h"

#include <algorithm>

namespace facefactor {
namespace {

struct GraphWeightOptions {
    /// The number of samples per basis at which the first eigenvector beyond the rank is halved. Fewer samples are too
    /// few to average over, so lambda is proportionally lower.
    float samplesPerBasis = 10;
    /// The upper limit of lambda times that eigenvector's eigenvalue.
    float maxStrength = 2;
    /// The number of k-means initializations in the spectral clustering.
    int initCount = 2;
};
constexpr GraphWeightOptions graphWeightOptions;

/// min |X - W V'|^2 + tr(V' M V), by the multiplicative updates of the GNMF and REGNMF papers.
class UnnormalizedGnmfSolver : public Solver {
public:
    UnnormalizedGnmfSolver(const Matrix& x, Factors initial, CodePenalty penalty)
        : x_(x), xTransposed_(transposeCopy(x)), scale_(computeSquaredNorm(x)), factors_(std::move(initial)),
          penalty_(std::move(penalty)), parts_(penalty_.applySplit(factors_.v)), codeGram_(computeGram(factors_.v)) {}

    void step() override {
        auto& [w, v] = factors_;
        scaleByRatio(w, multiply(x_, v), multiply(w, codeGram_));
        const Matrix basisGram = computeGram(w);
        const Matrix inner = multiply(xTransposed_, w);
        scaleByRatio(v, inner + parts_.negative, multiply(v, basisGram) + parts_.positive);
        parts_ = penalty_.applySplit(v);
        codeGram_ = computeGram(v);
        objective_ = {scale_ - 2 * computeInnerProduct(inner, v) + computeInnerProduct(basisGram, codeGram_),
                      computeInnerProduct(v, parts_.positive - parts_.negative)};
        if (objective_.loss < cancellationThreshold * scale_)
            objective_.loss = computeSquaredResidual(x_, w, transposeView(v));
    }

    [[nodiscard]] Objective getObjective() const override { return objective_; }
    [[nodiscard]] double getLossScale() const override { return scale_; }
    [[nodiscard]] Matrix getBasisImages() const override { return factors_.w; }
    [[nodiscard]] const Factors& getFactors() const { return factors_; }

private:
    const Matrix& x_;
    Matrix xTransposed_;
    double scale_;
    Factors factors_;
    CodePenalty penalty_;
    SignedParts parts_;
    Matrix codeGram_;
    Objective objective_;
};

bool hasUnnormalizedBases(const FitContext& context) {
    return context.parameters[setting::basisNorm] == setting::BasisNorm::Free;
}

} // namespace

GraphWeight resolveGraphWeight(FitContext& context, const Graph& graph) {
    if (const auto requested = context.parameters[setting::lambda])
        return {*requested};
    // The penalty scales an eigenvector of L with eigenvalue r by 1 / (1 + lambda r), and H spans `rank` of them.
    const Index rank = resolveRank(context);
    const LaplacianEigenpairs eigenpairs = computeLaplacianEigenpairs(graph, rank + 1);
    const float strength =
        std::min(static_cast<float>(graph.size()) / static_cast<float>(rank) / graphWeightOptions.samplesPerBasis,
                 graphWeightOptions.maxStrength);
    GraphWeight weight{strength / std::max(eigenpairs.eigenvalues.maxCoeff(), minLaplacianEigenvalue)};
    weight.initialFactors = initializeFromEigenvectors(context, eigenpairs.eigenvectors);
    return weight;
}

std::optional<Factors> initializeFromEigenvectors(FitContext& context, const Matrix& eigenvectors) {
    const Index rank = resolveRank(context);
    if (context.parameters[setting::init] != setting::InitMethod::Auto || rank >= context.x.cols())
        return std::nullopt;
    return initializeFromClusters(
        context.x,
        clusterSpectralEmbedding(eigenvectors, rank, context.random.makeStream("groups"), graphWeightOptions.initCount),
        rank, context);
}

std::optional<Factors> initializeAsPublished(FitContext& context) {
    if (!hasUnnormalizedBases(context) || context.parameters[setting::init] != setting::InitMethod::Random)
        return std::nullopt;
    const Index rank = resolveRank(context);
    return Factors{context.random.drawUniformMatrix(context.x.rows(), rank),
                   context.random.drawUniformMatrix(context.x.cols(), rank)};
}

FitResult fitGraphNmf(FitContext& context, CodePenalty penalty, std::optional<Factors> initial) {
    const std::string name = "X ~ W H";
    Factors factors = initial ? std::move(*initial) : initializeFactors(context.x, resolveRank(context), context);
    if (!hasUnnormalizedBases(context))
        return makeNmfResult(context, factorize(name, context.x, std::move(factors),
                                                {resolveUpdateRule(context.parameters), std::move(penalty)}, context));
    UnnormalizedGnmfSolver solver(context.x, std::move(factors), std::move(penalty));
    SolverStage stage = runStage(name, solver, context);
    return makeNmfResult(context, {solver.getFactors(), std::move(stage)});
}

} // namespace facefactor
