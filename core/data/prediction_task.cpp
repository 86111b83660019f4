#include "core/data/prediction_task.h"

#include "core/base/error.h"
#include "core/data/attributes.h"

#include <algorithm>
#include <format>

namespace facefactor {
namespace {

bool isNamed(std::string_view text, std::string_view name) {
    return toLowerAscii(trimWhitespace(text)) == name;
}

/// Labels `dataset` with `labels`, one for each sample, and keeps each sample's person as an attribute.
void replaceLabels(Dataset& dataset, const std::string& target, const Strings& labels) {
    for (int i = 0; i < std::ssize(dataset.samples) && !dataset.hasPredictionTask(); ++i) {
        Sample& sample = dataset.samples[i];
        Attributes attributes = sample.attributes ? *sample.attributes : Attributes{};
        attributes[attribute::person] = getPersonName(dataset, i);
        sample.attributes = std::make_shared<const Attributes>(std::move(attributes));
    }
    dataset.targetAttribute = target;
    assignPeople(dataset, labels);
}

std::string resolveGroupAttribute(const Dataset& dataset, const SplitPlan& plan) {
    const std::string name = getGroupAttribute(plan);
    if (name.empty() || (!plan.groupBy && plan.type == SplitType::TrainOnAll))
        return {};
    if (!plan.groupBy && listAttributeValues(dataset, attribute::person).size() < 2)
        throw Error(std::format("Predicting '{}' keeps each person on one side of a split, but the dataset names fewer "
                                "than two people. Label the people, or set group-by to another attribute or to none.",
                                getTargetAttribute(plan)),
                    field::split);
    return findAttribute(dataset, name, field::split);
}

} // namespace

std::string getTargetAttribute(const SplitPlan& plan) {
    return plan.target && !isNamed(*plan.target, attribute::person) ? *plan.target : "";
}

std::string getGroupAttribute(const SplitPlan& plan) {
    if (plan.groupBy)
        return isNamed(*plan.groupBy, noGrouping) ? "" : *plan.groupBy;
    return getTargetAttribute(plan).empty() ? "" : attribute::person;
}

std::shared_ptr<const Dataset> applyPredictionTask(const std::shared_ptr<const Dataset>& dataset,
                                                   const SplitPlan& plan) {
    if (plan.target == "" || plan.groupBy == "")
        throw Error(
            std::format("'{}' is empty, but must name an attribute.", plan.target == "" ? "target" : "group-by"),
            field::split);
    const std::string requested = getTargetAttribute(plan);
    const std::string target = requested.empty() ? "" : findAttribute(*dataset, requested, field::split);
    const std::string group = resolveGroupAttribute(*dataset, plan);
    const std::string labelAttribute = target.empty() ? attribute::person : target;
    if (group == labelAttribute)
        throw Error(std::format("'group-by' is '{}', which is also the target, so no tested value would have a "
                                "training image. Group by another attribute, or by none.",
                                group),
                    field::split);
    if (target == dataset->targetAttribute && group == dataset->groupAttribute)
        return dataset;

    Strings labels;
    Index unusableCount = 0;
    for (int i = 0; i < std::ssize(dataset->samples); ++i) {
        const bool hasGroup = group.empty() || !getAttribute(*dataset, i, group).empty();
        labels.push_back(hasGroup ? getAttribute(*dataset, i, labelAttribute) : "");
        unusableCount += labels.back().empty() && !dataset->samples[i].isExcluded ? 1 : 0;
    }
    auto result = std::make_shared<Dataset>(*dataset);
    replaceLabels(*result, target, labels);
    result->groupAttribute = group;
    if (!target.empty() && result->people.size() < 2)
        throw Error(std::format("The target '{}' has {} among the usable images, but needs at least 2.", target,
                                formatCount(std::ssize(result->people), "value", "values")),
                    field::split);
    if (unusableCount > 0)
        result->warnings.push_back(std::format("Left out {} without a value of '{}'{}.",
                                               formatCount(unusableCount, "image", "images"), labelAttribute,
                                               group.empty() ? "" : " or '" + group + "'"));
    return result;
}

std::string formatClassCount(const Dataset& dataset, Index count) {
    return dataset.targetAttribute.empty() ? formatCount(count, "person", "people")
                                           : formatCount(count, "class", "classes");
}

} // namespace facefactor
