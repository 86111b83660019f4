#include "core/estimators/decomposition/transformer.h"

#include "core/base/error.h"
#include "core/estimators/decomposition/solvers/cnn_pass.h"
#include "core/linalg/nnls.h"
#include "core/linalg/product.h"

#include <format>

namespace facefactor {

Matrix transform(const Transformer& transformer, const Matrix& inputs, DistanceCache* distanceCache) {
    Matrix features;
    const Matrix* x = &inputs;
    const auto setFeatures = [&](Matrix values) {
        features = std::move(values);
        x = &features;
    };
    const auto requireRows = [&](Index rows, const char* name) {
        if (x->rows() != rows)
            throw Error(std::format("The model is damaged: its projector's '{}' takes {} values, but its input has {}.",
                                    name, rows, x->rows()));
    };
    if (!transformer.network.empty())
        setFeatures(computeCnnLogits(transformer.network, *x));
    if (!transformer.kernel.empty()) {
        requireRows(transformer.supportVectors.rows(), "support");
        setFeatures(computeKernelMatrix(transformer.kernel, transformer.supportVectors, *x, distanceCache));
    }
    if (transformer.weights.size() > 0) {
        requireRows(transformer.weights.cols(), "weights");
        setFeatures(multiply(transformer.weights, *x));
    }
    if (transformer.offset.size() > 0) {
        requireRows(transformer.offset.size(), "offset");
        setFeatures(x->colwise() - transformer.offset);
    }
    if (transformer.nnlsGram.size() > 0) {
        requireRows(transformer.nnlsGram.rows(), "non_negative_gram");
        requireRows(transformer.nnlsGram.cols(), "non_negative_gram");
        setFeatures(solveNnls(transformer.nnlsGram, *x));
    }
    if (x == &inputs)
        return inputs;
    return features;
}

} // namespace facefactor
