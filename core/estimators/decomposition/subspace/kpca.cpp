// Objective (kernel PCA): maximum variance in the feature space, from the leading eigenvectors of the centered kernel
// matrix.
// Source: Schoelkopf, Smola and Mueller, Neural Computation 10, 1998.
// Departure: with many samples, the components are restricted to the span of the Nystrom landmarks.
#include "core/base/parallel.h"
#include "core/estimators/decomposition/common/kernel_space.h"
#include "core/estimators/decomposition/common/parameters.h"
#include "core/linalg/columns.h"
#include "core/linalg/least_squares.h"
#include "core/linalg/product.h"
#include "core/linalg/svd.h"

namespace facefactor {
namespace {

struct KernelComponents {
    /// The dual coefficients, landmarks x components.
    Matrix a;
    Vector values;
    /// Each landmark's mean kernel value with the training samples.
    Vector means;
    Matrix codes;
};

KernelComponents computeExactComponents(const Matrix& kernel, Index count) {
    const Vector means = computeMeanColumn(kernel);
    const Vector offsets = means.array() - means.mean();
    Matrix centered = allocateMatrix(kernel.rows(), kernel.cols());
    parallelForBlocks(centered.cols(), 64, [&](Index first, Index columns) {
        for (Index j = first; j < first + columns; ++j)
            centered.col(j) = (kernel.col(j) - means).array() - offsets(j);
    });
    const Eigenpairs pairs = computeTopEigenpairs(centered, count);
    const float negligible = 1e-7F * kernel.trace() + 1e-20F;
    const Index rank = std::max<Index>(1, (pairs.values.array() > negligible).count());
    const Vector values = pairs.values.head(rank).cwiseMax(negligible);
    Matrix a = pairs.vectors.leftCols(rank) * values.cwiseSqrt().cwiseInverse().asDiagonal();
    // Columns that sum to zero implicitly center a probe's kernel vector.
    a.rowwise() -= a.colwise().mean().eval();
    return {a, values, means, transposeCopy(a * values.asDiagonal())};
}

/// PCA of all samples, in orthonormal coordinates of the landmarks' span.
KernelComponents computeNystromComponents(const KernelSpace& space, Index count) {
    const Matrix whitening =
        computeWhiteningMatrix(space.getKernelMatrix(), 1e-4F * computeMeanDiagonal(space.getKernelMatrix()));
    Matrix mapped = space.computeCrossKernel();
    const Vector means = computeMeanColumn(mapped);
    mapped = multiply(transposeView(whitening), centerColumns(mapped, means));
    const Svd svd = computeTruncatedSvd(mapped, count);
    return {multiply(whitening, svd.u), svd.values.cwiseAbs2(), means, transposeCopy(svd.v * svd.values.asDiagonal())};
}

FitResult fitKpca(FitContext& context) {
    const KernelSpace space(context);
    const Index count = std::min(resolveRank(context), space.getKernelMatrix().cols() - 1);
    const auto [a, values, means, codes] = space.isExact() ? computeExactComponents(space.getKernelMatrix(), count)
                                                           : computeNystromComponents(space, count);
    FitResult result{
        .transformer = {.weights = transposeCopy(a), .offset = multiply(transposeView(a), means)},
        .bases = {normalizeColumns(multiply(space.getLandmarks(), Matrix(a.rowwise() - a.colwise().mean()))), true,
                  "The components live in the kernel's feature space. Each picture is the same signed sum of the "
                  "training faces in pixel space.",
                  computeMeanColumn(space.getLandmarks())},
        .codes = codes};
    result.factors = {{"A", a}, {"H", codes}, {"eigenvalues", values}};
    space.finalizeResult(result);
    return result;
}

} // namespace

Method describeKpca() {
    return {.id = "kpca",
            .title = "Kernel PCA",
            .formula = "min ‖φ(X) − WWᵀφ(X)‖²   with WᵀW = I",
            .family = family::subspace,
            .summary = "PCA in the feature space of a kernel.",
            .citation =
                "Schölkopf, Smola and Müller, Nonlinear component analysis as a kernel eigenvalue problem, 1998",
            .parameters = ParameterSpecs{setting::rank} + makeKernelSpaceParameters(),
            .paperPreset = Preset{{"dwt:db2:2"}, "mean"},
            .validate =
                [](const TrainingShape& shape, const Parameters& parameters) {
                    requireRankAtMost(parameters, resolveLandmarkCount(shape.sampleCount, parameters) - 1,
                                      "one less than the number of training images or landmarks");
                },
            .fit = fitKpca,
            .estimateExtraFloats = estimateKernelSpaceFloats};
}

} // namespace facefactor
