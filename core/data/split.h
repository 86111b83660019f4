#pragma once

#include "core/data/dataset.h"

#include <array>

namespace facefactor {

enum class SplitType {
    RandomPerPerson,
    FirstPerPerson,
    Fraction,
    KFold,
    LeaveOneOut,
    TestSet,
    TrainOnAll,
    Predefined,
    ByAttribute,
    Files
};

/// The names and the argument of a split type.
struct SplitScheme {
    enum class ArgumentType { None, Count, Fraction, Text };

    SplitType type;
    /// The identifier in project files.
    const char* id;
    /// The key in experiment files and on the command line.
    const char* key;
    const char* title;
    ArgumentType argumentType = ArgumentType::None;
    /// Only random splits can be repeated.
    bool isRandom = false;
};

inline constexpr auto splitSchemes = [] {
    using enum SplitType;
    using Size = SplitScheme::ArgumentType;
    return std::to_array<SplitScheme>(
        {{RandomPerPerson, "random", "train-per-person", "N per person, at random", Size::Count, true},
         {FirstPerPerson, "first", "train-first", "The first N of each person", Size::Count},
         {Fraction, "fraction", "train-fraction", "A fraction of each person", Size::Fraction, true},
         {KFold, "k-fold", "folds", "K-fold cross-validation", Size::Count, true},
         {LeaveOneOut, "leave-one-out", "leave-one-out", "Leave one out"},
         {TestSet, "test-set", "test-set", "A separate test set"},
         {Predefined, "given", "given-split", "The dataset's own train and test parts"},
         {ByAttribute, "attribute", "train-where", "By an attribute", Size::Text},
         {Files, "files", "split-file", "Published split files", Size::Text},
         {TrainOnAll, "all", "train-on-all", "Train on all, with no test"}});
}();

const SplitScheme& getSplitScheme(SplitType type);

/// Sample indices, each list in ascending order.
struct Split {
    Indices train;
    Indices test{};
    /// Samples removed from `test` because they duplicate a training image.
    Indices excludedDuplicates{};

    bool operator==(const Split&) const = default;
};

/// The splits read from split files, shared between copies.
struct ListedSplits {
    std::shared_ptr<const std::vector<Split>> splits{};

    bool operator==(const ListedSplits& other) const {
        return splits == other.splits || (splits && other.splits && *splits == *other.splits);
    }
};

/// The value of SplitPlan::groupBy that splits the images independently of each other.
inline constexpr const char* noGrouping = "none";

struct SplitPlan {
    SplitType type = SplitType::RandomPerPerson;
    /// Training images for each person, or the number of folds.
    int count = 5;
    /// The fraction of each person's images that is used for training.
    double fraction = 0.5;
    /// Applies to the random split types only.
    int repeatCount = 1;
    /// The number of people, redrawn for each split, who are withheld from training and tested as non-mated probes.
    int nonMatedPersonCount = 0;
    /// If false, test images that duplicate a training image are removed.
    bool allowDuplicates = false;
    /// The training filter, such as "subset=1,2", or the path of the split files.
    std::optional<std::string> source{};
    /// The result of readSplitFiles(`source`).
    ListedSplits listed{};
    /// The attribute to predict; the person if unset. See applyPredictionTask().
    std::optional<std::string> target{};
    /// The attribute of which no value is on both sides, or `noGrouping`. If unset, it is the person, unless that is
    /// the target.
    std::optional<std::string> groupBy{};

    bool operator==(const SplitPlan&) const = default;
};

/// Deterministic in `dataset`, `plan` and `seed`. `dataset` must be the result of applyPredictionTask() for `plan`.
/// Throws an Error for `field::split` if the plan is infeasible.
std::vector<Split> makeSplits(const Dataset& dataset, const SplitPlan& plan, std::uint64_t seed);

/// The key and value that name the plan's kind in an experiment file, such as "folds" and "5".
std::pair<std::string, std::string> getSplitSetting(const SplitPlan& plan);

/// For example "5 training images per person at random, 10 splits".
std::string describe(const SplitPlan& plan);

} // namespace facefactor
