#pragma once

#include "core/vision/score_prior.h"

#include <limits>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace facefactor {

/// The target false positive identification rate (FPIR): the fraction of non-mated probes that get a name.
inline constexpr double defaultFalseAcceptRate = 0.02;
inline constexpr double minFalseAcceptRate = 0.001;
inline constexpr double maxFalseAcceptRate = 0.5;

enum class Decision {
    Match,
    /// No match, but it would be one at five times the false accept rate.
    PossibleMatch,
    NoMatch,
    /// The model has no threshold.
    Uncalibrated
};

/// The thresholds for one false accept rate. The default belongs to an uncalibrated model.
struct DecisionRule {
    float threshold = std::numeric_limits<float>::infinity();
    float possibleMatchThreshold = std::numeric_limits<float>::infinity();

    [[nodiscard]] Decision decide(float comparisonScore) const;
};

/// A gallery image has the score 1 against its own person, and must be a match.
inline constexpr float defaultMaxThreshold = 0.9F;

/// A quantile of the held-out non-mated scores, shrunk toward a prior.
struct EmpiricalThresholdParameters {
    /// The weight of the prior, from 0 to 1. Few people give a noisy quantile.
    float priorWeight = 0;
    /// The gallery's people divided by those that were held out: a probe meets that many more candidates.
    float gallerySizeRatio = 1;
    /// The prior is priorThreshold + priorSlope * log(defaultFalseAcceptRate / rate).
    float priorThreshold = 0;
    float priorSlope = 0;
    float maxThreshold = defaultMaxThreshold;
};

/// An embedding model's prior for the gallery's size, plus an offset.
struct ParametricThresholdParameters {
    int personCount = 1;
    /// How much more the gallery's people resemble each other than the prior expects.
    float offset = 0;
    ThresholdPrior prior{};
    float maxThreshold = defaultMaxThreshold;
};

/// Turns a false accept rate into a threshold on comparison scores.
class DecisionThreshold {
public:
    struct State {
        /// `std::monostate` if it is uncalibrated.
        std::variant<std::monostate, EmpiricalThresholdParameters, ParametricThresholdParameters> parameters{};
        /// Ascending. For each held-out image, its best score against the other people.
        std::vector<float> nonMatedScores{};
        /// Ascending. For each held-out image, its score against its own person's other images.
        std::vector<float> matedScores{};
        /// Ascending. Those of `matedScores` whose image the classifier ranked wrongly while it was held out.
        std::vector<float> misrankedScores{};
        /// The rate that the model was saved with.
        double falseAcceptRate = defaultFalseAcceptRate;
        /// Why it is uncalibrated, in whole sentences.
        std::string problem{};
    };

    /// Uncalibrated.
    DecisionThreshold() = default;
    /// Throws an Error if a value is out of range, or if scores are not sorted.
    explicit DecisionThreshold(State state);

    [[nodiscard]] const State& getState() const { return state_; }
    [[nodiscard]] bool isCalibrated() const { return state_.parameters.index() != 0; }
    [[nodiscard]] double getFalseAcceptRate() const { return state_.falseAcceptRate; }
    void setFalseAcceptRate(double rate);

    /// The score that slightly fewer than `falseAcceptRate` of non-mated probes exceed; infinite if uncalibrated.
    [[nodiscard]] float computeThreshold(double falseAcceptRate) const;
    [[nodiscard]] DecisionRule makeRule(double falseAcceptRate) const;

    /// The expected true positive identification rate (TPIR) at `falseAcceptRate()`: the fraction of new mated probes
    /// that both rank first and exceed the threshold. None without held-out images or a prior.
    [[nodiscard]] std::optional<double> estimateTpir() const;

    /// The fraction of the held-out non-mated scores that are below `score`; none if there are none.
    [[nodiscard]] std::optional<double> computeNonMatedPercentile(float score) const;

private:
    State state_;
};

} // namespace facefactor
