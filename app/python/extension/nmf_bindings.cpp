// NMF with the penalties, initial factors and codes that scikit-learn's has.
#include "app/python/extension/bindings.h"
#include "app/python/extension/fit_session.h"
#include "app/python/extension/interpreter.h"
#include "app/python/extension/lazy_imputer.h"
#include "core/estimators/decomposition/fit_method.h"
#include "core/estimators/decomposition/nmf/nmf.h"
#include "core/estimators/decomposition/solvers/code_solver.h"
#include "core/linalg/nnls.h"
#include "core/linalg/product.h"

#include <algorithm>
#include <cmath>

namespace facefactor::python {
namespace {

/// scikit-learn's weights of l1 sum(F) + l2 |F|^2 / 2 for one factor F.
using ElasticNetWeights = std::pair<double, double>;

/// Multiplicative updates hold at their lower limit what would be 0, and balancing the norms rescales that.
constexpr float multiplicativeZero = 100 * minFactorValue;

/// The solvers have absolute lower limits, and square their inputs in single precision. So a problem of extreme
/// magnitude is solved for X / s^2, W / s and H / s, where s is a power of two.
class Rescaling {
public:
    /// `magnitude` is about the largest value of X.
    Rescaling(double magnitude, bool usesDivergence) : lossDegree_(usesDivergence ? 2 : 4) {
        constexpr int maxUnscaledExponent = 12;
        if (magnitude > 0 && std::abs(std::ilogb(magnitude)) > maxUnscaledExponent)
            scale_ = std::ldexp(1.0, std::ilogb(magnitude) / 2);
    }

    [[nodiscard]] float getFactorScale() const { return static_cast<float>(scale_); }
    void scaleData(Eigen::Ref<Matrix> x) const {
        if (scale_ != 1)
            x = x * static_cast<float>(1 / scale_) * static_cast<float>(1 / scale_);
    }
    [[nodiscard]] Matrix scaleFactor(const Matrix& factor) const { return factor / static_cast<float>(scale_); }
    /// Values up to `zeroThreshold` become 0.
    [[nodiscard]] Matrix restoreFactor(const Matrix& factor, float zeroThreshold = multiplicativeZero) const {
        return (factor.array() > zeroThreshold).select(factor * static_cast<float>(scale_), 0.0F);
    }
    [[nodiscard]] double restoreLoss(double loss) const { return loss * std::pow(scale_, lossDegree_); }
    [[nodiscard]] float scaleL1Weight(const ElasticNetWeights& weights) const { return scaleWeight(weights.first, 1); }
    [[nodiscard]] float scaleL2Weight(const ElasticNetWeights& weights) const {
        return scaleWeight(weights.second / 2, 2);
    }

private:
    /// `degree` is that of the penalty in the factor.
    [[nodiscard]] float scaleWeight(double weight, int degree) const {
        // Far beyond the weight that zeroes the factors, but its square is still finite.
        constexpr double maxWeight = 1e15;
        return static_cast<float>(std::min(weight * std::pow(scale_, degree - lossDegree_), maxWeight));
    }

    double scale_ = 1;
    int lossDegree_;
};

nb::dict fitNmf(const Samples& samples, const FitRequest& request, const ElasticNetWeights& codeWeights,
                const ElasticNetWeights& basisWeights,
                const std::optional<std::pair<InputArray, InputArray>>& initialCodesAndBases) {
    const bool usesDivergence = request.settings.at("loss") == "kl";
    SolverStage stage;
    float maxValue = 0;
    Matrix bases;
    Matrix codes;
    runWithoutGil(request.maxThreadCount, [&] {
        FitSession session(samples, request);
        maxValue = session.getSummary().maximum;
        const Rescaling rescaling(maxValue, usesDivergence);
        rescaling.scaleData(session.getData());
        NmfSetup setup{.penalties = {{rescaling.scaleL1Weight(basisWeights), rescaling.scaleL1Weight(codeWeights)},
                                     {rescaling.scaleL2Weight(basisWeights), rescaling.scaleL2Weight(codeWeights)}},
                       .balancesNorms = true,
                       .checksEarly = true};
        if (initialCodesAndBases)
            setup.initialFactors = {rescaling.scaleFactor(toMatrix(initialCodesAndBases->second)),
                                    rescaling.scaleFactor(transposeCopy(toMatrix(initialCodesAndBases->first)))};
        NmfSolution solution;
        const auto solve = [&](FitContext& fitContext) { solution = solveNmf(fitContext, setup); };
        FitContext context = session.makeContext();
        // Reading has already searched X for missing values.
        if (session.getSummary().hasMissing)
            runWithMissingMask(context, solve);
        else
            solve(context);
        bases = rescaling.restoreFactor(solution.factors.w);
        codes = rescaling.restoreFactor(transposeCopy(solution.factors.v));
        stage = std::move(solution.stages.back());
        for (IterationRecord& record : stage.records)
            record = {record.seconds, rescaling.restoreLoss(record.loss), rescaling.restoreLoss(record.penalty)};
    });
    nb::dict result = describeStage(stage);
    result["components"] = toArray(std::move(bases));
    result["codes"] = toArray(std::move(codes));
    result["max_value"] = maxValue;
    result["loss"] = stage.records.back().loss;
    result["relative_error"] = stage.relativeError;
    return result;
}

OutputArray solveNmfCodes(const Samples& samples, const InputArray& components,
                          const std::optional<ImputerInputs>& imputerInputs, bool usesDivergence,
                          const ElasticNetWeights& codeWeights, int maxIterations, float tolerance,
                          int maxThreadCount) {
    LazyImputer imputer(imputerInputs);
    const ValueRules rules{"NMF", imputer.isAvailable()};
    Matrix codes;
    runWithoutGil(maxThreadCount, [&] {
        const Matrix bases = toMatrix(components);
        const Rescaling rescaling(std::pow(static_cast<double>(bases.maxCoeff()), 2), usesDivergence);
        const auto readBlock = [&](Index first, Eigen::Ref<Matrix> block) {
            samples.readBlock(first, block);
            const bool hasMissing = validateValues(block, rules).hasMissing;
            rescaling.scaleData(block);
            if (hasMissing)
                imputer.fillMissing(block, rescaling.getFactorScale());
        };
        codes = rescaling.restoreFactor(solveCodes(rescaling.scaleFactor(bases), samples.getSampleCount(), readBlock,
                                                   {usesDivergence, rescaling.scaleL1Weight(codeWeights),
                                                    rescaling.scaleL2Weight(codeWeights), maxIterations, tolerance}),
                                        usesDivergence ? minFactorValue : 0);
    });
    return toArray(std::move(codes));
}

} // namespace

void bindNmf(nb::module_& module) {
    module.def("fit_nmf", fitNmf, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
    module.def("solve_nmf_codes", solveNmfCodes, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
               nb::arg(), nb::arg(), nb::arg());
}

} // namespace facefactor::python
