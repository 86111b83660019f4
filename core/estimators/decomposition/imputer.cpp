#include "core/estimators/decomposition/imputer.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/linalg/columns.h"
#include "core/linalg/least_squares.h"
#include "core/linalg/missing_values.h"
#include "core/linalg/product.h"
#include "core/linalg/symmetric_eigen.h"

namespace facefactor {

Imputer::Imputer(const FitResult& fit) {
    const Matrix& bases = fit.bases.images;
    if (fit.codes.size() == 0 || fit.codes.rows() != bases.cols() || !fit.reconstructionError)
        throw Error("The model cannot fill in missing values, since it lacks its training codes. Train it again.");
    const Vector meanCode = computeMeanColumn(fit.codes);
    mean_ = multiply(bases, meanCode);
    const double meanSquare = computeInnerProduct(computeGram(bases), computeGram(transposeView(fit.codes))) /
                              static_cast<double>(bases.rows() * fit.codes.cols());
    setModel(bases, centerColumns(fit.codes, meanCode), std::pow(*fit.reconstructionError, 2) * meanSquare);
}

Imputer::Imputer(const Matrix& bases, const Matrix& x)
    : mean_(computeMeanColumn(x)), minValue_(x.minCoeff() < 0 ? std::numeric_limits<float>::lowest() : 0) {
    constexpr float ridge = 1e-5F;
    const Matrix unitBases = normalizeColumns(bases);
    const Matrix centered = centerColumns(x, mean_);
    const Matrix codes = solveRidge(computeGram(unitBases), ridge, multiply(transposeView(unitBases), centered));
    setModel(unitBases, codes, computeSquaredResidual(centered, unitBases, codes) / static_cast<double>(x.size()));
}

void Imputer::setModel(const Matrix& bases, const Matrix& centeredCodes, double noiseVariance) {
    // Keeps the systems solvable in single precision after an exact fit.
    constexpr float minRelativeVariance = 1e-5F;
    const Matrix covariance = computeGram(transposeView(centeredCodes)) / static_cast<float>(centeredCodes.cols());
    loadings_ = multiply(applyMatrixFunction(covariance, [](float value) { return std::sqrt(std::max(value, 0.0F)); }),
                         transposeView(bases));
    gram_ = computeGram(transposeView(loadings_));
    noiseVariance_ = std::max(static_cast<float>(noiseVariance), minRelativeVariance * computeMeanDiagonal(gram_));
}

Matrix Imputer::fill(Matrix inputs) const {
    parallelFor(inputs.cols(), [&](Index j) {
        auto sample = inputs.col(j);
        std::vector<int> observed;
        std::vector<int> missing;
        Vector centered = sample - mean_;
        for (int i = 0; i < sample.size(); ++i)
            (std::isnan(sample(i)) ? missing : observed).push_back(i);
        if (missing.empty())
            return;
        centered(missing).setZero();
        Vector estimate = mean_;
        if (!observed.empty()) {
            const bool isMostlyObserved = observed.size() > 2 * missing.size();
            const Matrix loadings = gatherColumns(loadings_, isMostlyObserved ? missing : observed);
            Matrix gram = computeGram(transposeView(loadings));
            if (isMostlyObserved)
                gram = gram_ - gram;
            estimate += multiply(transposeView(loadings_),
                                 solveRidge(std::move(gram), noiseVariance_, multiply(loadings_, centered)));
        }
        sample(missing) = estimate(missing).cwiseMax(minValue_);
    });
    return inputs;
}

} // namespace facefactor
