#include "core/linalg/nnls.h"

#include "core/base/cancellation.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/linalg/panel.h"
#include "core/linalg/product.h"
#include "core/linalg/simd/vectors.h"

#include <array>
#include <bitset>
#include <utility>
#include <vector>

namespace facefactor {
namespace {

struct NnlsOptions {
    /// The number of coordinate orders between two momentum steps. With a single order, the iterates of strongly
    /// correlated bases rotate around the solution, and momentum keeps them from converging.
    int orderCount = 4;
    /// The number of sweeps in each order.
    int sweepsPerOrder = 2;
    /// The limit of the extrapolation weight.
    float maxMomentum = 0.7F;
};
constexpr NnlsOptions nnlsOptions;

/// A Gram matrix with each column divided by its diagonal element, packed in the order in which a sweep reads it.
class PackedGram {
public:
    explicit PackedGram(const Matrix& gram)
        : columnCount_((gram.cols() + group - 1) / group * group), inverseDiagonal_(Vector::Zero(columnCount_)),
          previousWeights_(Vector::Zero(columnCount_ * columnCount_)),
          groupWeights_(Vector::Zero(columnCount_ * group)) {
        const float negligible = 1e-20F * gram.diagonal().maxCoeff() + 1e-30F;
        for (Index k = 0; k < gram.cols(); ++k) {
            const Index member = k % group;
            const Index first = k - member;
            float* getWeights = &previousWeights_(first * columnCount_ + member);
            if (gram(k, k) <= negligible) {
                // The other factor's column k is zero. Leaving this column unchanged lets that one recover.
                getWeights[k * group] = -1;
                continue;
            }
            const float inverse = inverseDiagonal_(k) = 1 / gram(k, k);
            for (Index j = 0; j < gram.rows(); ++j)
                getWeights[j * group] = gram(j, k) * inverse;
            for (Index j = first; j < k; ++j)
                groupWeights_(j * group + member) = std::exchange(getWeights[j * group], 0.0F);
            getWeights[k * group] = 0;
        }
    }

    [[nodiscard]] simd::SweepWeights getWeights() const {
        return {columnCount_, previousWeights_.data(), groupWeights_.data(), inverseDiagonal_.data()};
    }

private:
    static constexpr Index group = simd::sweepGroupSize;
    Index columnCount_;
    Vector inverseDiagonal_;
    Vector previousWeights_;
    Vector groupWeights_;
};

/// A permutation of the coordinates, and the Gram matrix in that order.
struct SweepOrder {
    std::vector<int> coordinates;
    PackedGram gram;
};

/// Solves at most `simd::panelRows` columns of `targets` into `solution`.
void solveNnlsPanel(const std::vector<SweepOrder>& orders, const Vector& basisNorms, const MatrixView& targets,
                    Eigen::Ref<Matrix> solution, const NnlsStoppingCriteria& criteria) {
    const Index rank = targets.rows();
    const Index count = targets.cols();
    const Index paddedRank = orders.front().gram.getWeights().columns;
    std::vector<Panel> targetPanels;
    targetPanels.reserve(orders.size());
    for (const SweepOrder& order : orders) {
        Panel::View panel = targetPanels.emplace_back(paddedRank).getView();
        for (Index k = 0; k < rank; ++k)
            panel.col(k).head(count) = targets.row(order.coordinates[k]).transpose();
    }
    Panel permuted(paddedRank);
    Panel current(rank);
    Panel previous(rank);
    Panel extrapolated(rank);
    std::bitset<simd::panelRows> isFinal;
    for (int iteration = 0; std::cmp_less(isFinal.count(), count); ++iteration) {
        throwIfCanceled();
        std::swap(previous, current);
        std::swap(current, extrapolated);
        for (std::size_t index = 0; index < orders.size(); ++index) {
            const auto& [coordinates, gram] = orders[index];
            for (Index k = 0; k < rank; ++k)
                permuted.getView().col(k) = current.getView().col(coordinates[k]);
            simd::sweepPanel(permuted.getColumn(0), targetPanels[index].getColumn(0), gram.getWeights(),
                             nnlsOptions.sweepsPerOrder, {});
            for (Index k = 0; k < rank; ++k)
                current.getView().col(coordinates[k]) = permuted.getView().col(k);
        }
        const float momentum =
            std::min(nnlsOptions.maxMomentum, static_cast<float>(iteration) / static_cast<float>(iteration + 3));
        simd::extrapolate(extrapolated.getColumn(0), current.getColumn(0), previous.getColumn(0), momentum,
                          simd::panelRows * rank);
        const bool isLast = iteration + 1 >= criteria.maxIterations;
        if (!isLast && criteria.tolerance == 0)
            continue;
        const Panel::View values = current.getView();
        const Panel::View previousValues = previous.getView();
        Eigen::Array<float, simd::panelRows, 1> excess = Eigen::Array<float, simd::panelRows, 1>::Zero();
        for (Index k = 0; k < rank; ++k)
            excess += basisNorms(k) * ((values.col(k) - previousValues.col(k)).array().abs() -
                                       criteria.tolerance * values.col(k).array());
        for (Index j = 0; j < count; ++j) {
            if (!isFinal[j] && (isLast || excess(j) <= 0)) {
                isFinal.set(j);
                solution.col(j) = values.row(j).head(rank).transpose();
            }
        }
    }
}

} // namespace

void runHalsSweeps(const Matrix& initial, Matrix& next, const Matrix& gram, const Matrix& targets, int sweeps,
                   const Extrapolation& extrapolation) {
    const PackedGram packed(gram);
    const auto weights = packed.getWeights();
    const Index rank = initial.cols();
    next.resize(initial.rows(), rank);
    const Index panels = (initial.rows() + simd::panelRows - 1) / simd::panelRows;
    const Index panelsPerTask = std::clamp<Index>(panels / 8, 1, 8);
    parallelForBlocks(panels, panelsPerTask, [&](Index firstPanel, Index count) {
        Panel values(weights.columns);
        Panel targetPanel(weights.columns);
        std::vector<simd::RowBlock> prefetchBlocks;
        for (Index panel = firstPanel; panel < firstPanel + count; ++panel) {
            throwIfCanceled();
            const Index row = panel * simd::panelRows;
            const Index rows = std::min(simd::panelRows, initial.rows() - row);
            values.copyFrom(initial, row, rows);
            targetPanel.copyFrom(targets, row, rows);
            prefetchBlocks.assign({makeRowBlock(next, row)});
            if (extrapolation.result != nullptr)
                prefetchBlocks.push_back(makeRowBlock(*extrapolation.previous, row));
            if (panel + 1 < panels)
                prefetchBlocks.append_range(
                    std::array{makeRowBlock(initial, row + rows), makeRowBlock(targets, row + rows)});
            simd::sweepPanel(values.getColumn(0), targetPanel.getColumn(0), weights, sweeps, prefetchBlocks);
            for (Index k = 0; extrapolation.result != nullptr && k < rank; ++k)
                simd::extrapolate(&(*extrapolation.result)(row, k), values.getColumn(k),
                                  &(*extrapolation.previous)(row, k), extrapolation.weight, rows);
            values.copyTo(next, row, rows);
        }
    });
}

Matrix solveNnls(const Matrix& gram, const Matrix& targets, const NnlsStoppingCriteria& criteria) {
    std::vector<SweepOrder> orders;
    for (Random random(0); std::ssize(orders) < nnlsOptions.orderCount;) {
        const std::vector<int> coordinates = random.drawPermutation(gram.cols());
        orders.emplace_back(coordinates, PackedGram(gram(coordinates, coordinates)));
    }
    const Vector basisNorms = gram.diagonal().cwiseMax(0.0F).cwiseSqrt();
    Matrix solution(targets.rows(), targets.cols());
    parallelForBlocks(targets.cols(), simd::panelRows, [&](Index first, Index count) {
        solveNnlsPanel(orders, basisNorms, targets.middleCols(first, count), solution.middleCols(first, count),
                       criteria);
    });
    return solution;
}

void scaleByRatio(Matrix& factor, const Matrix& numerator, const Matrix& denominator) {
    parallelForBlocks(factor.size(), 1 << 15, [&](Index first, Index count) {
        simd::scaleByRatio(factor.data() + first, numerator.data() + first, denominator.data() + first, minFactorValue,
                           count);
    });
}

} // namespace facefactor
