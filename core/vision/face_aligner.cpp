#include "core/vision/face_aligner.h"

#include <numbers>
#include <numeric>

namespace facefactor {
namespace {

PlanePoint computeCentroid(const Landmarks& points) {
    return std::reduce(points.begin(), points.end()) / static_cast<float>(points.size());
}

} // namespace

PlanePoint estimateSimilarity(const Landmarks& source, const Landmarks& target) {
    const PlanePoint centroid = computeCentroid(source);
    PlanePoint covariance;
    float variance = 0;
    for (std::size_t i = 0; i < source.size(); ++i) {
        covariance += std::conj(source[i] - centroid) * target[i];
        variance += std::norm(source[i] - centroid);
    }
    return covariance / variance;
}

FaceBox alignFace(const Landmarks& landmarks, const AlignmentTemplate& alignment) {
    const PlanePoint similarity = alignment.fitsInCropSpace ? 1.0F / estimateSimilarity(landmarks, alignment.points)
                                                            : estimateSimilarity(alignment.points, landmarks);
    const PlanePoint center =
        computeCentroid(landmarks) + similarity * (PlanePoint(0.5F, 0.5F) - computeCentroid(alignment.points));
    const float side = alignment.cropScale * std::abs(similarity);
    return {center.real(), center.imag(), side, side, std::arg(similarity) * 180 / std::numbers::pi_v<float>};
}

} // namespace facefactor
