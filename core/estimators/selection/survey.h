#pragma once

#include "core/estimators/selection/consensus.h"
#include "core/estimators/selection/restarts.h"

namespace facefactor {

/// A measure that can suggest a value.
enum class SurveyCriterion { Accuracy, HeldOutError, Stability, Cophenetic };
/// Their names in options and files, in declaration order.
inline constexpr const char* surveyCriterionNames = "accuracy, held-out-error, stability, cophenetic";
std::string toText(SurveyCriterion criterion);
/// Throws an Error for the field "criterion" that lists the names.
SurveyCriterion parseSurveyCriterion(const std::string& name);

inline constexpr int maxSurveyValueCount = 200;

struct SurveyOptions {
    /// The numeric parameter that varies, such as "kernel.t" or "lambda".
    std::string key = "rank";
    /// Numbers, or ranges for `expandRanges`. If empty, a geometric series that suits the key and the data.
    Strings values{};
    /// For each value, from 2 to `maxRestartCount`.
    int restartCount = defaultRestartCount;
    /// If unset, the accuracy if there is one, and otherwise the held-out error.
    std::optional<SurveyCriterion> criterion{};

    bool operator==(const SurveyOptions&) const = default;
};

/// The measures at one value.
struct SurveyPoint {
    double value = 0;
    /// The root mean square of `measureHeldOutErrors`, in the units of the data.
    std::optional<double> heldOutError{};
    /// The mean of `basisScores`.
    double stability = 0;
    /// Of the samples' dominant bases in each restart. It has no values for a method without codes.
    Consensus consensus{};
    /// Hoyer's measure, averaged over the bases of all restarts.
    double sparseness = 0;
    /// From 0 to 1.
    std::optional<double> accuracy{};
    /// The bases of the restart with the lowest objective, and their `BasisStability::scores` against the others.
    BasisImages bases{};
    Vector basisScores{};

    /// Empty if that measure is not available.
    [[nodiscard]] std::optional<double> getMeasure(SurveyCriterion criterion) const;
};

struct Survey {
    std::string key;
    /// By ascending value.
    std::vector<SurveyPoint> points{};
    /// An index into `points`: the best by `criterion`, and the lowest value among equals. For the rank by held-out
    /// error, errors within one standard error of the lowest count as equal.
    int suggestedIndex = 0;
    SurveyCriterion criterion = SurveyCriterion::HeldOutError;
    /// 2 for a method without a random initialization.
    int restartCount = 0;

    [[nodiscard]] const SurveyPoint& getSuggestedPoint() const { return points[suggestedIndex]; }
};

/// The cross-validated accuracy when the parameter has this value, or nothing. It is called from several threads.
using AccuracyMeasure = std::function<std::optional<double>(const std::string& value)>;

/// The keys that a survey can vary under these parameters; empty for a method without a rank.
Strings listSurveyKeys(const Method& method, const Parameters& parameters);

/// The distinct values of `options`, ascending and in canonical spelling; empty if they are left to the data. Throws an
/// Error for invalid options, or for a method that they do not apply to.
Strings parseSurveyValues(const Method& method, const Parameters& parameters, const SurveyOptions& options);

/// Measures the method on `context.x`, which may have missing values, at each value of one parameter. `measureAccuracy`
/// may be empty. At most `maxConcurrency` fits run at a time, and a value's restarts are released once it is measured.
/// The context's monitor gets the progress.
Survey runSurvey(const Method& method, const FitContext& context, const SurveyOptions& options,
                 const AccuracyMeasure& measureAccuracy, int maxConcurrency);

} // namespace facefactor
