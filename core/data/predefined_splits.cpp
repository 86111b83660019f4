#include "core/data/predefined_splits.h"

#include "core/base/error.h"
#include "core/data/attributes.h"

#include <algorithm>
#include <format>

namespace facefactor {
namespace {

enum class Partition { Training, Test, Validation, Other };

/// From a value such as "Xtrain" or "probes", or from a flag in a column such as "is_train".
Partition parsePartition(std::string_view name, std::string_view value) {
    const auto parseName = [](const std::string& word) {
        if (word.contains("train") || word.starts_with("gallery"))
            return Partition::Training;
        if (word.contains("test") || word.starts_with("probe"))
            return Partition::Test;
        return word.contains("val") || word == "dev" ? Partition::Validation : Partition::Other;
    };
    const std::string word = toLowerAscii(value);
    const bool isSet = word == "1" || word == "true" || word == "yes";
    if (!isSet && word != "0" && word != "false" && word != "no")
        return parseName(word);
    const Partition flagged = parseName(toLowerAscii(name));
    if (isSet || flagged > Partition::Test)
        return flagged;
    return flagged == Partition::Training ? Partition::Test : Partition::Training;
}

Split splitByAttribute(const Dataset& dataset, const SplitPlan& plan) {
    const std::string rule = plan.source.value_or("");
    const Strings requestedValues = rule.contains('=') ? splitText(rule.substr(rule.find('=') + 1), ',') : Strings{};
    if (requestedValues.empty())
        throw Error(std::format("Say which images train as ATTRIBUTE=VALUE, such as subset=1 or subset=1,2. The "
                                "attributes are: {}.",
                                joinText(listAttributeNames(dataset), ", ")),
                    field::split);
    const std::string name = findAttribute(dataset, getSplitAttribute(plan), field::split);
    Strings values = listAttributeValues(dataset, name);
    Strings training;
    for (const std::string& value : requestedValues) {
        const auto before = training.size();
        std::ranges::copy_if(values, std::back_inserter(training), [&](const std::string& known) {
            return toLowerAscii(known) == toLowerAscii(value) ||
                   (parseNumber(known) && parseNumber(known) == parseNumber(value));
        });
        if (training.size() == before) {
            values.resize(std::min<std::size_t>(values.size(), 20));
            throw Error(std::format("No image has {}={}. Its values include: {}.", name, value, joinText(values, ", ")),
                        field::split);
        }
    }
    Split split;
    for (int i = 0; i < std::ssize(dataset.samples); ++i) {
        if (const std::string value = getAttribute(dataset, i, name); !value.empty())
            (std::ranges::contains(training, value) ? split.train : split.test).push_back(i);
    }
    return split;
}

std::vector<Split> resolveListedSplits(const Dataset& dataset, const SplitPlan& plan) {
    if (!plan.listed.splits)
        throw Error("Choose a split file, or a folder of them.", field::split);
    std::vector<Split> splits = *plan.listed.splits;
    const auto count = static_cast<int>(dataset.samples.size());
    for (Split& split : splits) {
        if (const int last = std::max(split.train.back(), split.test.empty() ? 0 : split.test.back()); last >= count)
            throw Error(std::format("'{}' names images past the dataset's {}. It belongs to another dataset{}.",
                                    plan.source.value_or(""), count,
                                    last == count ? ", or counts from 1 where a .npz file must count from 0" : ""),
                        field::split);
        // Without a test list, all other samples are tested.
        for (int i = split.test.empty() ? 0 : count; i < count; ++i) {
            if (!std::ranges::binary_search(split.train, i))
                split.test.push_back(i);
        }
    }
    return splits;
}

} // namespace

bool isPredefinedSplit(SplitType type) {
    return type == SplitType::Predefined || type == SplitType::ByAttribute || type == SplitType::Files;
}

std::optional<Split> findEmbeddedSplit(const Dataset& dataset) {
    for (const std::string& name : listAttributeNames(dataset)) {
        std::map<Partition, Indices> parts;
        for (int i = 0; i < std::ssize(dataset.samples) && !parts.contains(Partition::Other); ++i) {
            if (const std::string value = getAttribute(dataset, i, name); !value.empty())
                parts[parsePartition(name, value)].push_back(i);
        }
        const Partition tested = parts.contains(Partition::Test) ? Partition::Test : Partition::Validation;
        if (name != attribute::person && !parts.contains(Partition::Other) && parts.contains(Partition::Training) &&
            parts.contains(tested))
            return Split{parts[Partition::Training], parts[tested]};
    }
    return std::nullopt;
}

std::vector<Split> makePredefinedSplits(const Dataset& dataset, const SplitPlan& plan) {
    std::vector<Split> splits;
    if (plan.type == SplitType::Files)
        splits = resolveListedSplits(dataset, plan);
    else if (plan.type == SplitType::ByAttribute)
        splits = {splitByAttribute(dataset, plan)};
    else if (auto embedded = findEmbeddedSplit(dataset))
        splits = {std::move(*embedded)};
    else
        throw Error("The dataset carries no split. That takes folders or variables called train and test, a column "
                    "with those words, or trainIdx and testIdx beside the images.",
                    field::split);
    const auto isUnusable = [&](int i) {
        return dataset.samples[i].isExcluded || dataset.samples[i].person == unlabeled;
    };
    for (Split& split : splits) {
        std::erase_if(split.train, isUnusable);
        std::erase_if(split.test, isUnusable);
    }
    return splits;
}

std::string getSplitAttribute(const SplitPlan& plan) {
    const std::string rule = plan.type == SplitType::ByAttribute ? plan.source.value_or("") : "";
    return std::string(trimWhitespace(rule.substr(0, rule.find('='))));
}

} // namespace facefactor
