#include "core/report/inspection/reconstruction.h"

#include "core/base/error.h"
#include "core/linalg/least_squares.h"
#include "core/linalg/nnls.h"
#include "core/linalg/product.h"
#include "core/report/inspection/basis_scores.h"

#include <format>

namespace facefactor {

BasisEncoding encodeFace(const BasisImages& bases, const Vector& face) {
    // Negligible for linearly independent bases, but enough to regularize dependent ones.
    constexpr float ridge = 1e-5F;
    const bool hasOffset = bases.offset.size() > 0;
    if (bases.images.rows() != face.size() || (hasOffset && bases.offset.size() != face.size()))
        throw Error(std::format("The preprocessed face has {} pixels, but the basis images have {} and their offset "
                                "has {}. The sizes must be equal, unless the offset is empty.",
                                face.size(), bases.images.rows(), bases.offset.size()));

    const Matrix unitBases = normalizeColumns(bases.images);
    const Matrix centered = hasOffset ? Vector(face - bases.offset) : face;
    const Matrix targets = multiply(transposeView(unitBases), centered);
    const Vector unitCoefficients = bases.isSigned ? solveRidge(computeGram(unitBases), ridge, targets)
                                                   : solveNnls(computeGram(unitBases), targets);

    BasisEncoding encoding{.face = face, .basisNorms = bases.images.colwise().norm().transpose()};
    encoding.coefficients =
        (encoding.basisNorms.array() > 0).select(unitCoefficients.cwiseQuotient(encoding.basisNorms), 0.0F);
    encoding.order = argsortDescending(unitCoefficients.cwiseAbs());
    return encoding;
}

Vector reconstructFace(const BasisImages& bases, const Vector& coefficients, std::span<const int> basisIndices) {
    Vector face = bases.offset.size() > 0 ? bases.offset : Vector::Zero(bases.images.rows());
    for (const int basis : basisIndices)
        face += coefficients(basis) * bases.images.col(basis);
    return face;
}

double computeReconstructionError(const Vector& face, const Vector& reconstruction) {
    const float norm = face.norm();
    return (face - reconstruction).norm() / (norm > 0 ? norm : 1);
}

} // namespace facefactor
