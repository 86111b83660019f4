// Householder reduction to a tridiagonal matrix, then the implicit QL iteration (Golub and Van Loan, Matrix
// Computations, section 8.3). The transformations are recorded, and applied in reverse order to the requested
// eigenvectors only.
#include "core/linalg/symmetric_eigen.h"

#include "core/base/cancellation.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/linalg/panel.h"
#include "core/linalg/product.h"
#include "core/linalg/simd/vectors.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>
#include <vector>

namespace facefactor {
namespace {

struct Tridiagonal {
    std::vector<double> diagonal;
    /// Element i is at (i + 1, i).
    std::vector<double> subdiagonal;
    /// Column k holds, below the diagonal, the v of the reflection I - v v'.
    Matrix reflections;
};

/// Overwrites `x` with the Householder vector v for which (I - v v') x is a multiple of e_1, and returns that multiple.
double makeReflection(Eigen::Ref<Vector> x) {
    const double norm = std::sqrt(simd::dot(x.data(), x.data(), x.size()));
    if (norm < 1e-15) {
        x.setZero();
        return 0;
    }
    const auto head = static_cast<double>(x(0));
    const double alpha = head > 0 ? -norm : norm;
    x(0) = static_cast<float>(head - alpha);
    x *= static_cast<float>(1 / std::sqrt(norm * (norm + std::abs(head))));
    return alpha;
}

Tridiagonal tridiagonalize(Matrix a) {
    constexpr Index valuesPerTask = 1 << 16;
    constexpr Index vectorWidth = 16;
    const Index n = a.cols();
    // Zero padding makes each column a whole number of vectors.
    const Index padded = (n + vectorWidth - 1) / vectorWidth * vectorWidth;
    a.conservativeResizeLike(Matrix::Zero(padded, n));
    Tridiagonal result{std::vector<double>(n), std::vector<double>(n), {}};
    // The update A -= v w' + w v' of one step is applied in the pass that forms the next step's A v.
    Vector v = Vector::Zero(padded);
    Vector w = v;
    Vector next = v;
    Vector product = v;
    for (Index k = 0; k < n; ++k) {
        const Index remaining = n - k - 1;
        a.col(k) -= w(k) * v + v(k) * w;
        result.diagonal[k] = static_cast<double>(a(k, k));
        if (remaining == 0)
            break;
        result.subdiagonal[k] = makeReflection(a.col(k).segment(k + 1, remaining));
        next.setZero();
        next.segment(k + 1, remaining) = a.col(k).segment(k + 1, remaining);
        product.setZero();
        const Index top = (k + 1) / vectorWidth * vectorWidth;
        parallelForBlocks(remaining, 1 + valuesPerTask / remaining, [&](Index first, Index count) {
            for (Index j = k + 1 + first; j < k + 1 + first + count; ++j)
                product(j) = simd::updateAndDot(&a(top, j), &v(top), w(j), &w(top), v(j), &next(top), padded - top);
        });
        v = next;
        w = product - 0.5F * v.dot(product) * v;
    }
    result.reflections = std::move(a);
    return result;
}

/// The rotations of one QL step: element i acts on coordinates first + i and first + i + 1.
struct QlStep {
    Index first;
    std::vector<simd::Rotation> rotations;
};

QlStep chaseBulge(std::vector<double>& d, std::vector<double>& e, Index first, Index last) {
    QlStep step{first, std::vector<simd::Rotation>(last - first, {1, 0})};
    const double ratio = (d[first + 1] - d[first]) / (2 * e[first]);
    double g = d[last] - d[first] + e[first] / (ratio + std::copysign(std::sqrt(ratio * ratio + 1), ratio));
    double sine = 1;
    double cosine = 1;
    double shift = 0;
    for (Index i = last - 1; i >= first; --i) {
        const double bulge = sine * e[i];
        const double off = cosine * e[i];
        const double norm = std::sqrt(bulge * bulge + g * g);
        e[i + 1] = norm;
        sine = norm > 0 ? bulge / norm : 0;
        cosine = norm > 0 ? g / norm : 1;
        const double lower = d[i + 1] - shift;
        const double mixed = (d[i] - lower) * sine + 2 * cosine * off;
        shift = sine * mixed;
        d[i + 1] = lower + shift;
        g = cosine * mixed - off;
        step.rotations[i - first] = {static_cast<float>(cosine), static_cast<float>(sine)};
    }
    d[first] -= shift;
    e[first] = g;
    e[last] = 0;
    return step;
}

std::vector<QlStep> diagonalize(std::vector<double>& d, std::vector<double>& e) {
    const auto n = std::ssize(d);
    const auto splitsAt = [&](Index i) {
        return std::abs(e[i]) <= 2e-8 * (std::abs(d[i]) + std::abs(d[i + 1])) + 1e-12;
    };
    std::vector<QlStep> steps;
    for (Index first = 0; first + 1 < n;) {
        throwIfCanceled();
        Index last = first;
        while (last + 1 < n && !splitsAt(last))
            ++last;
        if (last == first)
            ++first;
        else if (std::ssize(steps) > 50 * n)
            throw Error(std::format("The eigendecomposition of a {0} x {0} matrix did not converge in {1} QL steps.", n,
                                    steps.size()));
        else
            steps.push_back(chaseBulge(d, e, first, last));
    }
    return steps;
}

} // namespace

Eigenpairs computeSymmetricEigenpairs(const Matrix& symmetric, Index count) {
    if (!symmetric.allFinite())
        throw Error(std::format("Training diverged: the {0} x {0} matrix of an eigenvalue problem must be finite, but "
                                "has values too large for single precision.",
                                symmetric.cols()));
    const Index n = symmetric.cols();
    count = std::min(count, n);
    const float scale = std::max(symmetric.cwiseAbs().maxCoeff(), 1e-30F);
    Tridiagonal reduced = tridiagonalize(symmetric / scale);
    const auto steps = diagonalize(reduced.diagonal, reduced.subdiagonal);
    std::vector<Index> order(n);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](Index i) { return reduced.diagonal[i]; });

    Eigenpairs pairs{Vector(count), Matrix(n, count)};
    parallelForBlocks(count, simd::panelRows, [&](Index first, Index rows) {
        Panel panel(n);
        for (Index i = 0; i < rows; ++i) {
            pairs.values(first + i) = scale * static_cast<float>(reduced.diagonal[order[first + i]]);
            // This offset, far below the rounding error, keeps the eigenvectors' decaying tails from becoming denormal.
            panel.getView().row(i).setConstant(1e-15F);
            panel.getView()(i, order[first + i]) = 1;
        }
        for (auto step = steps.rbegin(); step != steps.rend(); ++step)
            simd::rotatePanel(panel.getColumn(step->first), step->rotations.data(), std::ssize(step->rotations));
        throwIfCanceled();
        for (Index k = n - 2; k >= 0; --k)
            simd::reflectPanel(panel.getColumn(k + 1), &reduced.reflections(k + 1, k), n - k - 1);
        pairs.vectors.middleCols(first, rows) = panel.getView().topRows(rows).transpose();
    });
    return pairs;
}

Matrix applyMatrixFunction(const Matrix& symmetric, const std::function<float(float)>& function) {
    const auto [values, vectors] = computeSymmetricEigenpairs(symmetric, symmetric.cols());
    const Matrix scaled = vectors * values.unaryExpr(function).asDiagonal();
    return multiply(scaled, transposeView(vectors));
}

} // namespace facefactor
