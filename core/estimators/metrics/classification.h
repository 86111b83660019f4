#pragma once

#include <array>
#include <vector>

namespace facefactor {

/// Rates are fractions of 1. A rate whose denominator is 0 is 0, as in scikit-learn.
struct ClassMetrics {
    double precision = 0;
    double recall = 0;
    double f1 = 0;
};

struct ClassMetricSpec {
    /// The name in JSON and CSV.
    const char* key;
    const char* title;
    double ClassMetrics::* value;
};

inline constexpr auto classMetricSpecs =
    std::to_array<ClassMetricSpec>({{"precision", "Precision", &ClassMetrics::precision},
                                    {"recall", "Recall", &ClassMetrics::recall},
                                    {"f1", "F1", &ClassMetrics::f1}});

struct ClassResult {
    int label = 0;
    /// The number of predictions whose true label this is.
    int support = 0;
    ClassMetrics metrics{};
};

struct ClassificationMetrics {
    /// The labels that are true or predicted at least once, in ascending order.
    std::vector<ClassResult> classes{};
    /// The unweighted mean over `classes`.
    ClassMetrics macroAverage{};
    /// The accuracy of always predicting the most frequent true label.
    double chanceLevel = 0;
};

/// Both arguments have an element for each prediction.
ClassificationMetrics computeClassificationMetrics(const std::vector<int>& trueLabels,
                                                   const std::vector<int>& predictedLabels);

} // namespace facefactor
