#pragma once

#include "core/biometrics/comparator.h"

#include <functional>

namespace facefactor {

/// Random people with their distinct images, few enough to bound the cost of calibration.
struct CalibrationSample {
    /// Indices into the gallery's images.
    Indices images;
    /// For each image, an index into `people`.
    std::vector<int> labels;
    /// Indices into the gallery's people.
    Indices people;
};

struct NormalizerFit {
    ScoreNormalizer normalizer;
    /// People x images of the sample. Each image is held out of its own person; that score is not finite if it is
    /// their only image.
    Matrix scores;
};

/// Calibrates a comparator of descriptors: draws a sample, calls `fit` if it has at least 2 people, and derives the
/// threshold and the duplicate people from the held-out scores.
ComparatorCalibration calibrateOnSample(const FaceGallery& gallery, Random random,
                                        const std::function<NormalizerFit(const CalibrationSample&)>& fit);

/// The weight of a prior against an estimate from `personCount` people, from 0 to 1.
float computePriorWeight(Index personCount);

/// Shrinks the leading directions of within-person variation to the magnitude of the next one.
Matrix fitWithinClassDirections(const Matrix& descriptors, const std::vector<int>& labels, int personCount);

/// The geometric mean of `distances` (people x images) without each image's own person, which `labels` gives.
float computeNonMatedDistance(const Matrix& distances, const std::vector<int>& labels);

} // namespace facefactor
