#pragma once

#include "core/estimators/metrics/identification.h"

namespace facefactor {

/// The prediction for one mated probe in one split.
struct ProbePrediction {
    int split = 0;
    /// The probe's column in the split's score matrix.
    int probe = 0;
    int sample = 0;
    int trueClass = 0;
    int predictedClass = 0;
};

struct ConfusionMatrix {
    /// True classes x predicted classes.
    Eigen::MatrixXi counts{};
    std::vector<ProbePrediction> predictions{};
};

/// The row with the highest score in column `probe`. A tie counts as an error, as it does in the accuracy.
int predictClass(const ScoreMatrix& scores, Index probe);

} // namespace facefactor
