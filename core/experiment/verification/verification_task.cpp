#include "core/experiment/verification/verification_task.h"

#include "core/base/error.h"
#include "core/data/attributes.h"

#include <algorithm>
#include <filesystem>
#include <format>

namespace facefactor {

std::vector<double> parseReportedRates(const Strings& texts, const std::string& key) {
    constexpr std::size_t maxRateCount = 20;
    if (texts.size() > maxRateCount)
        throw Error(std::format("'{}' has {} rates, and the limit is {}.", key, texts.size(), maxRateCount), key);
    std::vector<double> rates;
    for (const std::string& text : texts) {
        const auto rate = parseNumber(
            text.ends_with('%') ? std::string(trimWhitespace(text.substr(0, text.size() - 1))) + "e-2" : text);
        if (!rate || *rate <= 0 || *rate >= 1)
            throw Error(std::format("'{}' holds '{}', but a false accept rate must lie between 0 and 1, such as 0.001.",
                                    key, text),
                        key);
        if (!std::ranges::contains(rates, *rate))
            rates.push_back(*rate);
    }
    return rates.empty() ? getDefaultReportedRates() : rates;
}

VerificationTask resolveVerificationTask(VerificationTask task, const Dataset& dataset) {
    if (!task.attribute.empty())
        task.attribute = findAttribute(dataset, task.attribute, "by");
    if (task.readPairList)
        task.pairList = task.readPairList(dataset);
    return task;
}

std::string describe(const VerificationTask& task) {
    return std::format("task=verification pairs={} far={}{}",
                       task.usesSplits()    ? "test-images"
                       : task.usesAllImages ? "all"
                                            : std::filesystem::path(task.pairListPath).filename().string(),
                       joinNumbers(task.falseAcceptRates, ","), task.attribute.empty() ? "" : " by=" + task.attribute);
}

} // namespace facefactor
