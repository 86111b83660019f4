#include "core/estimators/decomposition/solvers/code_solver.h"

#include "core/base/cancellation.h"
#include "core/base/parallel.h"
#include "core/estimators/decomposition/solvers/kl_divergence.h"
#include "core/linalg/nnls.h"
#include "core/linalg/simd/columnwise.h"
#include "core/linalg/simd/vectors.h"

#include <algorithm>
#include <vector>

namespace facefactor {
namespace {

struct CodeBlockOptions {
    /// The floats in a block of samples, which should fit the L2 cache.
    Index blockSize = 1 << 15;
    /// The limits of the samples in a block, in tiles.
    Index minTileCount = 2;
    Index maxTileCount = 16;
    /// The blocks that a task of the squared error reads into one buffer.
    Index blocksPerTask = 4;
};
constexpr CodeBlockOptions codeBlockOptions;

Index computeBlockWidth(Index featureCount) {
    return simd::columnwiseTileWidth *
           std::clamp(codeBlockOptions.blockSize / (featureCount * simd::columnwiseTileWidth),
                      codeBlockOptions.minTileCount, codeBlockOptions.maxTileCount);
}

/// The left operand of `simd::multiplyColumnwise`, padded with rows of zeros.
class PaddedOperand {
public:
    template <typename Derived>
    explicit PaddedOperand(const Eigen::MatrixBase<Derived>& matrix) {
        const Index unit = 2 * simd::getLaneCount();
        values_.setZero((matrix.rows() + unit - 1) / unit * unit, matrix.cols());
        values_.topRows(matrix.rows()) = matrix;
    }

    [[nodiscard]] Index getPaddedRowCount() const { return values_.rows(); }
    /// `result` has `getPaddedRowCount()` rows. Rows of `b` beyond this operand's columns are ignored.
    void multiplyInto(Eigen::Ref<Matrix> result, const MatrixView& b) const {
        simd::multiplyColumnwise(result.data(), values_.data(), values_.rows(), values_.cols(),
                                 {b.data(), b.outerStride(), b.cols()});
    }

private:
    Matrix values_;
};

Matrix solveSquaredErrorCodes(const Matrix& bases, Index sampleCount, const SampleBlockReader& readBlock,
                              const CodeSolverOptions& options) {
    const Index rank = bases.cols();
    const Index blockWidth = computeBlockWidth(bases.rows());
    const PaddedOperand transposedBases(bases.transpose());
    Matrix gram(transposedBases.getPaddedRowCount(), rank);
    parallelForBlocks(rank, blockWidth, [&](Index first, Index count) {
        transposedBases.multiplyInto(gram.middleCols(first, count), bases.middleCols(first, count));
    });
    gram.diagonal().array() += 2 * options.l2Weight;

    Matrix targets(gram.rows(), sampleCount);
    parallelForBlocks(sampleCount, codeBlockOptions.blocksPerTask * blockWidth, [&](Index first, Index count) {
        Matrix block(bases.rows(), std::min(blockWidth, count));
        for (Index start = first; start < first + count; start += blockWidth) {
            const Index width = std::min(blockWidth, first + count - start);
            readBlock(start, block.leftCols(width));
            transposedBases.multiplyInto(targets.middleCols(start, width), block.leftCols(width));
        }
    });
    return solveNnls(gram.topRows(rank), targets.topRows(rank).array() - options.l1Weight,
                     {options.maxIterations, options.tolerance});
}

/// Multiplicative updates with Nesterov momentum, which each sample restarts when the update opposes its last step
/// (O'Donoghue and Candes, Foundations of Computational Mathematics 15, 2015).
class DivergenceCodeSolver {
public:
    DivergenceCodeSolver(const Matrix& bases, const CodeSolverOptions& options)
        : options_(options), bases_(bases), transposedBases_(bases.transpose()),
          linearWeights_(bases.colwise().sum().transpose().array() + options.l1Weight) {}

    /// Solves the columns of `samples` into `codes`.
    void solveBlock(const Matrix& samples, Eigen::Ref<Matrix> codes) const {
        const Index rank = codes.rows();
        std::vector<ActiveSample> active;
        Matrix extrapolated(rank, samples.cols());
        for (Index j = 0; j < samples.cols(); ++j) {
            active.push_back({j});
            // A copy, since the order of a sum depends on the alignment of its operand.
            const float sum = Vector(samples.col(j)).sum();
            codes.col(j).setConstant(sum / std::max(linearWeights_.sum(), minFactorValue) + minFactorValue);
            extrapolated.col(j) = codes.col(j);
        }
        Matrix ratios(bases_.getPaddedRowCount(), samples.cols());
        Matrix numerators(transposedBases_.getPaddedRowCount(), samples.cols());
        for (int iteration = 0; iteration < options_.maxIterations && !active.empty(); ++iteration) {
            throwIfCanceled();
            const Index count = std::ssize(active);
            bases_.multiplyInto(ratios.leftCols(count), extrapolated.leftCols(count));
            for (Index slot = 0; slot < count; ++slot)
                simd::divideInto(&ratios(0, slot), &samples(0, active[slot].column), false, samples.rows());
            transposedBases_.multiplyInto(numerators.leftCols(count), ratios.leftCols(count));
            Matrix updated = extrapolated.leftCols(count);
            applyKlUpdate(updated, numerators.topLeftCorner(rank, count), linearWeights_.replicate(1, count),
                          options_.l2Weight);
            Index remainingCount = 0;
            for (Index slot = 0; slot < count; ++slot) {
                ActiveSample sample = active[slot];
                if (advanceSample(sample, updated.col(slot), codes.col(sample.column), extrapolated.col(slot))) {
                    extrapolated.col(remainingCount) = extrapolated.col(slot);
                    active[remainingCount++] = sample;
                }
            }
            active.resize(remainingCount);
        }
    }

private:
    struct ActiveSample {
        Index column = 0;
        float stepsSinceRestart = 0;
    };

    /// Moves `codes` to `updated`, and `extrapolated` beyond it. Returns false once the sample has converged.
    bool advanceSample(ActiveSample& sample, const Eigen::Ref<const Vector>& updated, Eigen::Ref<Vector> codes,
                       Eigen::Ref<Vector> extrapolated) const {
        float excess = 0;
        float alignment = 0;
        for (Index k = 0; k < codes.size(); ++k) {
            const float step = updated(k) - codes(k);
            const float descent = updated(k) - extrapolated(k);
            excess += linearWeights_(k) * (std::abs(step) + std::abs(descent) - options_.tolerance * updated(k));
            alignment += linearWeights_(k) * step * descent / extrapolated(k);
        }
        sample.stepsSinceRestart = alignment < 0 ? 0 : sample.stepsSinceRestart + 1;
        extrapolated = extrapolateKlFactor(updated, codes, sample.stepsSinceRestart / (sample.stepsSinceRestart + 3));
        codes = updated;
        return excess > 0;
    }

    CodeSolverOptions options_;
    PaddedOperand bases_;
    PaddedOperand transposedBases_;
    /// The sum of each basis, plus the L1 weight.
    Vector linearWeights_;
};

} // namespace

Matrix solveCodes(const Matrix& bases, Index sampleCount, const SampleBlockReader& readBlock,
                  const CodeSolverOptions& options) {
    if (!options.usesDivergence)
        return solveSquaredErrorCodes(bases, sampleCount, readBlock, options);
    const DivergenceCodeSolver solver(bases, options);
    Matrix codes(bases.cols(), sampleCount);
    parallelForBlocks(sampleCount, 2 * computeBlockWidth(bases.rows()), [&](Index first, Index count) {
        Matrix samples(bases.rows(), count);
        readBlock(first, samples);
        solver.solveBlock(samples, codes.middleCols(first, count));
    });
    return codes;
}

} // namespace facefactor
