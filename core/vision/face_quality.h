#pragma once

#include <string_view>

namespace facefactor {

/// Why a face makes a false match more likely.
enum class QualityIssue { None, Blurred, LowResolution, TurnedAway, Occluded, Noisy, Indistinct };

/// What a face's quality adds to the decision threshold.
struct QualityPenalty {
    /// On the scale of comparison scores. It is negative for a probe that resembles nobody as much as usual.
    float thresholdOffset = 0;
    /// The main cause of the offset.
    QualityIssue issue = QualityIssue::None;
};

/// As users read it, such as "turned away"; empty for `QualityIssue::None`.
constexpr std::string_view getQualityIssueName(QualityIssue issue) {
    switch (issue) {
    case QualityIssue::Blurred:
        return "blurred";
    case QualityIssue::LowResolution:
        return "too small";
    case QualityIssue::TurnedAway:
        return "turned away";
    case QualityIssue::Occluded:
        return "partly covered";
    case QualityIssue::Noisy:
        return "noisy";
    case QualityIssue::Indistinct:
        return "indistinct";
    case QualityIssue::None:
        break;
    }
    return "";
}

} // namespace facefactor
