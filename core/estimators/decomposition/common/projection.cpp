#include "core/estimators/decomposition/common/projection.h"

#include "core/linalg/columns.h"
#include "core/linalg/least_squares.h"
#include "core/linalg/product.h"

#include <algorithm>

namespace facefactor {
namespace {

struct CodeRegressionOptions {
    /// The ridge, as a multiple of the mean squared norm of a centered sample.
    double ridge = 0.25;
};
constexpr CodeRegressionOptions codeRegressionOptions;

/// Ridge regression from the centered samples to their centered codes, in the smaller of its primal and dual forms.
Transformer makeRegressionTransformer(const Matrix& x, const Matrix& v) {
    const Vector mean = computeMeanColumn(x);
    const Matrix centered = centerColumns(x, mean);
    const Matrix codes = v.rowwise() - v.colwise().mean();
    const auto damping = static_cast<float>(
        codeRegressionOptions.ridge * computeSquaredNorm(centered) / static_cast<double>(x.cols()) + 1e-12);
    const bool isTall = x.rows() >= x.cols();
    const Matrix inner = computeGram(isTall ? MatrixOperand(centered) : transposeView(centered));
    const Matrix weights = isTall ? multiply(centered, solveRidge(inner, damping, codes))
                                  : solveRidge(inner, damping, multiply(centered, codes));
    return {.weights = transposeCopy(weights), .offset = multiply(transposeView(weights), mean)};
}

} // namespace

Method addDescriptorParameter(Method method) {
    const auto projection = std::ranges::find(method.parameters, setting::projection.key, &ParameterSpec::key);
    if (projection != method.parameters.end()) {
        ParameterSpec spec = setting::descriptor;
        spec.visibleIfKey = setting::projection.key;
        spec.visibleIfValue = setting::robustProjection;
        method.parameters.insert(projection + 1, spec);
    }
    return method;
}

Transformer makeBasisTransformer(const Parameters& parameters, const Matrix& basisGram, const Matrix& weights) {
    if (parameters[setting::projection] == setting::Projection::Nnls)
        return {.weights = weights, .nnlsGram = basisGram};
    const float ridge = 1e-4F * computeMeanDiagonal(basisGram);
    if (parameters[setting::projection] == setting::Projection::PseudoInverse)
        return {.weights = solveRidge(basisGram, ridge, weights)};
    return {.weights = multiply(transposeView(computeWhiteningMatrix(basisGram, ridge)), weights)};
}

Transformer makePixelTransformer(const FitContext& context, const Matrix& w, const Matrix& v) {
    if (context.parameters[setting::projection] == setting::Projection::Regression)
        return context.missing == nullptr
                   ? makeRegressionTransformer(context.x, v)
                   : makeRegressionTransformer(context.missing->select(multiply(w, transposeView(v)), context.x), v);
    return makeBasisTransformer(context.parameters, computeGram(w), transposeCopy(w));
}

FitResult makeLinearResult(const FitContext& context, const Matrix& directions, const Vector& mean,
                           const std::string& caption) {
    FitResult result{
        .transformer = {.weights = transposeCopy(directions), .offset = multiply(transposeView(directions), mean)},
        .bases = {directions, true, caption, mean}};
    result.codes = transform(result.transformer, context.x);
    result.factors = {{"W", directions}, {"H", result.codes}, {"mean", mean}};
    return result;
}

} // namespace facefactor
