#include "core/biometrics/probe_features.h"

#include "core/base/parallel.h"

#include <algorithm>

namespace facefactor {

Matrix computeProbeFeatures(const Model& model, const Matrix& inputs, const FaceProvider& getFace) {
    // Batches bound the kernel matrices and the unreduced descriptors.
    constexpr Index batchSize = 2048;
    const auto& descriptors = model.gallery.getState().descriptors;
    const auto computeBatch = [&](Index first, Index count) {
        if (!descriptors)
            return model.pipeline.transform(inputs.middleCols(first, count));
        Matrix batch(descriptors->mean.size(), count);
        parallelFor(count, [&](Index j) {
            batch.col(j) = applySteps(model.pipeline.getSpec().descriptor, getFace(first + j)).reshaped();
        });
        return reduceDescriptors(*descriptors, batch);
    };
    Matrix features(model.gallery.getClassifierInput().features.rows(), inputs.cols());
    for (Index first = 0; first < inputs.cols(); first += batchSize) {
        const Index count = std::min(batchSize, inputs.cols() - first);
        const Matrix batch = computeBatch(first, count);
        requireModelEntry(batch.rows() == features.rows(), "gallery", "have as many features as the transformer");
        features.middleCols(first, count) = batch;
    }
    return features;
}

} // namespace facefactor
