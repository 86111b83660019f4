#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace facefactor {

/// Counts binary trials, such as comparisons, by group and by the subjects whom they involve.
class GroupTally {
public:
    struct Cell {
        int group = 0;
        int subject = 0;
        int otherSubject = 0;
        int trialCount = 0;
        int eventCount = 0;
    };

    /// Both counts must be below 2^21.
    GroupTally(int groupCount, int subjectCount) : groupCount_(groupCount), subjectCount_(subjectCount) {}

    /// `subject` belongs to `group`. `otherSubject` equals it unless the trials involve a second subject.
    void add(int group, int subject, int otherSubject, int trialCount, int eventCount);

    [[nodiscard]] int getGroupCount() const { return groupCount_; }
    [[nodiscard]] int getSubjectCount() const { return subjectCount_; }
    /// Ordered by group, subject and other subject.
    [[nodiscard]] std::vector<Cell> listCells() const;

private:
    int groupCount_;
    int subjectCount_;
    std::unordered_map<std::uint64_t, Cell> cells_;
};

struct RateEstimate {
    int trialCount = 0;
    int eventCount = 0;
    int subjectCount = 0;
    /// The number of independent trials that would estimate the rate as precisely.
    double effectiveCount = 0;
    /// The 95% confidence interval; 0 to 1 unless `hasInterval()`.
    double lowerBound = 0;
    double upperBound = 1;

    /// 0 without trials.
    [[nodiscard]] double getRate() const { return trialCount > 0 ? static_cast<double>(eventCount) / trialCount : 0; }
    [[nodiscard]] bool hasInterval() const { return subjectCount > 1; }
};

/// An estimate for each group, from resampling subjects with a fixed seed.
std::vector<RateEstimate> estimateGroupRates(const GroupTally& tally);

/// Two indices of groups.
struct RateDifference {
    int higher = 0;
    int lower = 0;
};

/// The two groups that differ most clearly, if that is significant at the family-wise `level` over all pairs of groups.
std::optional<RateDifference> findSignificantDifference(const std::vector<RateEstimate>& estimates, double level);

enum class GroupMetric { RankOneAccuracy, FalseMatchRate, FalseNonMatchRate };
inline constexpr std::array groupMetrics{GroupMetric::RankOneAccuracy, GroupMetric::FalseMatchRate,
                                         GroupMetric::FalseNonMatchRate};

/// Its key in JSON, such as "false_match_rate".
const char* getGroupMetricKey(GroupMetric metric);

struct GroupMetricResult {
    /// One for each group; empty if the protocol does not measure this metric.
    std::vector<RateEstimate> estimates{};
    std::optional<RateDifference> difference{};
};

/// The metrics for each value of an attribute, at one threshold.
struct GroupErrors {
    std::string attribute;
    /// The attribute's value in each group.
    std::vector<std::string> values{};
    /// A comparison with a score of at least this is a match.
    float threshold = 0;
    /// Indexed by GroupMetric.
    std::array<GroupMetricResult, groupMetrics.size()> metrics{};

    [[nodiscard]] const GroupMetricResult& get(GroupMetric metric) const {
        return metrics.at(static_cast<std::size_t>(metric));
    }
    /// The number of subjects who were tested in `group`.
    [[nodiscard]] int countSubjects(int group) const;
};

/// Sets each metric's `difference`, at a family-wise level of 5% over all metrics and all pairs of groups.
void testGroupDifferences(GroupErrors& errors);

} // namespace facefactor
