// Compares our decompositions with Eigen's and Spectra's, in CPU seconds on one thread.
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/linalg/least_squares.h"
#include "core/linalg/quantized_matrix.h"
#include "core/linalg/truncated_eigen.h"
#include "core/linalg/warm_up.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Spectra/SymEigsSolver.h>

#include <ctime>
#include <print>

namespace {

using namespace facefactor;

/// Each function returns one value of its result, on which the two must agree.
void compareTimings(const char* job, Index size, const std::function<float()>& ours,
                    const std::function<float()>& theirs) {
    const auto start = static_cast<double>(std::clock());
    const float ourValue = ours();
    const auto middle = static_cast<double>(std::clock());
    const float theirValue = theirs();
    const double ratio = (static_cast<double>(std::clock()) - middle) / (middle - start);
    std::println("| {} | {} | {:.3f} | {:.1f} | {:.0e} |", job, size, (middle - start) / CLOCKS_PER_SEC, ratio,
                 std::abs(ourValue / theirValue - 1));
}

} // namespace

int main() {
    constexpr Index eigenpairCount = 50;
    static_cast<void>(startProductWarmUp());
    setThreadCount(1);
    for (const Index n : {400, 1200}) {
        // The spectrum of faces falls about as 1 / k.
        const Vector scales = Vector::LinSpaced(n, 1, static_cast<float>(n)).cwiseSqrt().cwiseInverse();
        const Matrix a = computeGram(Matrix(scales.asDiagonal() * Random(1).drawNormalMatrix(n, n)));
        const Matrix b = Random(2).drawNormalMatrix(n, 40);
        compareTimings(
            "All eigenpairs, Eigen", n, [&] { return computeSymmetricEigenpairs(a, n).values(0); },
            [&] { return Eigen::SelfAdjointEigenSolver<Matrix>(a).eigenvalues()(n - 1); });
        compareTimings(
            "50 eigenpairs, Spectra", n,
            [&] { return computeTopEigenpairs(a, eigenpairCount).values(eigenpairCount - 1); },
            [&] {
                Spectra::DenseSymMatProd<float> product(a);
                Spectra::SymEigsSolver solver(product, eigenpairCount, 2 * eigenpairCount);
                solver.init();
                solver.compute(Spectra::SortRule::LargestAlge, 1000, 1e-2F);
                return solver.eigenvalues()(solver.eigenvectors().cols() - 1);
            });
        const Matrix damped = a + Matrix::Identity(n, n);
        compareTimings(
            "Ridge for 40 people, Eigen", n, [&] { return solveRidge(a, 1, b).norm(); },
            [&] { return Matrix(damped.llt().solve(b)).norm(); });
        compareTimings(
            "Inverse Cholesky factor, Eigen", n, [&] { return computeWhiteningMatrix(a, 1).norm(); },
            [&] { return Matrix(damped.llt().matrixU().solve(Matrix::Identity(n, n))).norm(); });
        Matrix v = Random(3).drawUniformMatrix(n, 60);
        const Matrix x = Random(4).drawUniformMatrix(1024, n);
        const QuantizedMatrix quantized = QuantizedMatrix::tryQuantize(x, computeSquaredNorm(x)).value();
        Matrix product(x.rows(), v.cols());
        const auto runRepeatedly = [&](const std::function<void()>& function) {
            for (int round = 0; round < 200; ++round)
                function();
            return product.norm();
        };
        compareTimings(
            "Product at 12 bits, oneDNN", n,
            [&] { return runRepeatedly([&] { quantized.multiplyByFactor(QuantizedFactor(v), product); }); },
            [&] { return runRepeatedly([&] { multiplyInto(product, x, v); }); });
    }
}
