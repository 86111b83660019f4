#include "core/experiment/group_errors.h"

#include "core/base/cancellation.h"
#include "core/data/attributes.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace facefactor {
namespace {

/// The samples' groups, and the people who have an image in each.
class SampleGroups {
public:
    SampleGroups(const Dataset& dataset, std::string_view attribute)
        : dataset_(dataset), attribute_(attribute), values_(listAttributeValues(dataset, attribute)),
          groupsOfPerson_(dataset.people.size()), personCounts_(values_.size() + 1) {
        std::map<std::string, int> groupByValue{{"", values_.size()}};
        for (int group = 0; group < std::ssize(values_); ++group)
            groupByValue[values_[group]] = group;
        values_.emplace_back("(none)");
        numberSubjects();
        for (int sample = 0; sample < std::ssize(dataset.samples); ++sample) {
            const int group = groups_.emplace_back(groupByValue.at(getAttribute(dataset, sample, attribute)));
            if (const int person = getPerson(sample);
                person != unlabeled && !std::ranges::contains(groupsOfPerson_[person], group)) {
                groupsOfPerson_[person].push_back(group);
                ++personCounts_[group];
            }
        }
    }

    [[nodiscard]] const Strings& getValues() const { return values_; }
    [[nodiscard]] int getGroup(int sample) const { return groups_[sample]; }
    [[nodiscard]] int getPerson(int sample) const { return dataset_.samples[sample].person; }
    [[nodiscard]] GroupTally makeTally() const { return {static_cast<int>(values_.size()), subjectCount_}; }

    /// Adds one comparison of `sample` with `person` to the sample's group.
    void addComparison(GroupTally& tally, int sample, int person, bool isError) const {
        tally.add(groups_[sample], subjects_[sample], subjectOfPerson_[person].value_or(subjects_[sample]), 1,
                  isError ? 1 : 0);
    }

    /// Whether a comparison of `sample` with `person` counts for the sample's group.
    [[nodiscard]] bool isWithinGroup(int sample, int person) const {
        return personCounts_[groups_[sample]] < 2 || std::ranges::contains(groupsOfPerson_[person], groups_[sample]);
    }

    [[nodiscard]] std::vector<RateEstimate> estimateRankOne(const std::vector<ErrorCounts>& sampleCounts) const {
        GroupTally tally = makeTally();
        for (int sample = 0; sample < std::ssize(sampleCounts); ++sample) {
            const auto [testCount, errorCount] = sampleCounts[sample];
            if (testCount > 0)
                tally.add(groups_[sample], subjects_[sample], subjects_[sample], testCount, testCount - errorCount);
        }
        return estimateGroupRates(tally);
    }

    /// Leaves out the groups without trials, and tests for differences. `estimates` is indexed by GroupMetric.
    [[nodiscard]] GroupErrors summarize(float threshold,
                                        const std::array<std::vector<RateEstimate>, 3>& estimates) const {
        GroupErrors errors{attribute_, {}, threshold};
        for (std::size_t group = 0; group < values_.size(); ++group) {
            const auto hasTrials = [&](const auto& rates) { return !rates.empty() && rates[group].trialCount > 0; };
            if (std::ranges::none_of(estimates, hasTrials))
                continue;
            errors.values.push_back(values_[group]);
            for (auto [metric, rates] : std::views::zip(errors.metrics, estimates)) {
                if (!rates.empty())
                    metric.estimates.push_back(rates[group]);
            }
        }
        testGroupDifferences(errors);
        return errors;
    }

private:
    /// The unit of resampling is the value of the attribute "person". A sample without one is a subject of its own.
    void numberSubjects() {
        std::map<std::string, int> subjectByName;
        subjectOfPerson_.resize(dataset_.people.size());
        for (int sample = 0; sample < std::ssize(dataset_.samples); ++sample) {
            const std::string name = getAttribute(dataset_, sample, attribute::person);
            const int subject = name.empty() ? subjectCount_ : subjectByName.emplace(name, subjectCount_).first->second;
            subjects_.push_back(subject);
            subjectCount_ = std::max(subjectCount_, subject + 1);
            if (!name.empty() && name == getPersonName(dataset_, sample))
                subjectOfPerson_[getPerson(sample)] = subject;
        }
    }

    const Dataset& dataset_;
    std::string attribute_;
    Strings values_;
    Indices groups_;
    std::vector<Indices> groupsOfPerson_;
    std::vector<int> personCounts_;
    Indices subjects_;
    /// None for a label that is not a subject.
    std::vector<std::optional<int>> subjectOfPerson_;
    int subjectCount_ = 0;
};

/// Calls `visit(sample, enrolledPerson, score, isMated)` for every mated comparison, and for every non-mated one unless
/// there are millions: then for an evenly spaced subset.
void forEachComparison(const std::vector<SplitResult>& splits, const auto& visit) {
    constexpr Index maxNonMatedCount = 4'000'000;
    Index scoreCount = 0;
    for (const SplitResult& result : splits)
        scoreCount += result.scores.values.size();
    const Index stride = 1 + scoreCount / maxNonMatedCount;
    Index probeCount = 0;
    for (const SplitResult& result : splits) {
        const auto& [values, trueLabels] = result.scores;
        for (Index probe = 0; probe < std::ssize(trueLabels); ++probe) {
            throwIfCanceled();
            const int sample = result.split.test[probe];
            const int trueRow = trueLabels[probe];
            if (trueRow >= 0)
                visit(sample, result.people[trueRow], values(trueRow, probe), true);
            for (Index row = probeCount++ % stride; row < values.rows(); row += stride) {
                if (row != trueRow)
                    visit(sample, result.people[row], values(row, probe), false);
            }
        }
    }
}

} // namespace

GroupErrors computeGroupErrors(const Dataset& dataset, const std::vector<SplitResult>& splits,
                               const std::string& attribute, double falseMatchRate) {
    std::vector<float> nonMatedScores;
    forEachComparison(splits, [&](int /*sample*/, int /*person*/, float score, bool isMated) {
        if (!isMated)
            nonMatedScores.push_back(score);
    });
    const float threshold = computeThresholdAtRate(std::move(nonMatedScores), falseMatchRate);

    const SampleGroups groups(dataset, attribute);
    GroupTally mated = groups.makeTally();
    GroupTally nonMated = groups.makeTally();
    forEachComparison(splits, [&](int sample, int person, float score, bool isMated) {
        if (isMated || groups.isWithinGroup(sample, person))
            groups.addComparison(isMated ? mated : nonMated, sample, person, (score >= threshold) != isMated);
    });
    return groups.summarize(threshold, {groups.estimateRankOne(countErrorsBySample(dataset, splits)),
                                        estimateGroupRates(nonMated), estimateGroupRates(mated)});
}

GroupErrors computeGroupErrors(const Dataset& dataset, const std::vector<ScoredPair>& pairs,
                               const std::string& attribute, float threshold) {
    const SampleGroups groups(dataset, attribute);
    GroupTally mated = groups.makeTally();
    GroupTally nonMated = groups.makeTally();
    for (const ScoredPair& pair : pairs) {
        if (const int sample = groups.getPerson(pair.first) == unlabeled ? pair.first : pair.second;
            groups.getPerson(sample) == unlabeled)
            throw Error(std::format("Errors by group resample people, but '{}' has no person. Give labels.",
                                    dataset.samples[sample].name),
                        "by");
        const auto addSide = [&](int sample, int other) {
            if (pair.isMated || groups.isWithinGroup(sample, groups.getPerson(other)))
                groups.addComparison(pair.isMated ? mated : nonMated, sample, groups.getPerson(other),
                                     (pair.score >= threshold) != pair.isMated);
        };
        addSide(pair.first, pair.second);
        if (groups.getGroup(pair.second) != groups.getGroup(pair.first))
            addSide(pair.second, pair.first);
    }
    return groups.summarize(threshold,
                            {std::vector<RateEstimate>{}, estimateGroupRates(nonMated), estimateGroupRates(mated)});
}

std::map<std::string, RateEstimate>
estimateRankOneRates(const Dataset& dataset, const std::vector<ErrorCounts>& sampleCounts, std::string_view attribute) {
    const SampleGroups groups(dataset, attribute);
    const std::vector<RateEstimate> estimates = groups.estimateRankOne(sampleCounts);
    std::map<std::string, RateEstimate> rates;
    for (const auto& [value, estimate] : std::views::zip(groups.getValues(), estimates))
        rates.emplace(value, estimate);
    return rates;
}

} // namespace facefactor
