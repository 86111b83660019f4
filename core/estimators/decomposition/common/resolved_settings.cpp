#include "core/estimators/decomposition/common/resolved_settings.h"

#include "core/estimators/classifiers/similarity.h"
#include "core/estimators/decomposition/common/parameters.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <set>

namespace facefactor {
namespace {

std::string formatResolvedNumber(double number) {
    return number == std::floor(number) || std::abs(number) >= 1e3 ? toText(std::round(number))
                                                                   : std::format("{:.4g}", number);
}

/// A range for numbers, and a list of alternatives otherwise.
std::string describeResolvedValues(const std::set<std::string>& values) {
    std::set<double> numbers;
    for (const std::string& value : values) {
        const auto number = parseNumber(value);
        if (!number)
            return joinText({values.begin(), values.end()}, " or ");
        numbers.insert(*number);
    }
    const std::string minimum = formatResolvedNumber(*numbers.begin());
    const std::string maximum = formatResolvedNumber(*numbers.rbegin());
    return minimum == maximum ? minimum : minimum + " to " + maximum;
}

} // namespace

Settings collectResolvedSettings(const Parameters& parameters, const FitResult& fit) {
    const auto isAuto = [&settings = parameters.getSettings()](std::string_view key) {
        const auto requested = settings.find(key);
        return requested != settings.end() && requested->second == autoValue;
    };
    // Only missing keys are added, so a value that the method or a file recorded takes precedence.
    Settings resolved = fit.resolvedSettings;
    if (const Index rank = std::max(fit.codes.rows(), fit.bases.images.cols()); rank > 0)
        resolved.emplace(setting::rank.key, std::to_string(rank));
    // This factor comes from `resolveGraphWeight`, which also initializes the factors if it chooses lambda.
    if (const auto lambda = fit.factors.find("lambda");
        lambda != fit.factors.end() && lambda->second.size() == 1 && isAuto("lambda")) {
        resolved.emplace("lambda", toText(lambda->second(0)));
        if (fit.codes.rows() < fit.codes.cols())
            resolved.emplace("init", "spectral");
    }
    for (const KernelTerm& term : fit.transformer.kernel) {
        resolved.emplace("landmarks", std::to_string(fit.transformer.supportVectors.cols()));
        for (const auto& [name, value] : term.values)
            resolved.emplace("kernel." + name, toText(value));
    }
    if (parameters.contains("target-error")) {
        const StoppingCriteria criteria = resolveStoppingCriteria(parameters);
        resolved.emplace(setting::iterations.key, std::to_string(criteria.maxIterations));
        resolved.emplace("tolerance", toText(criteria.tolerance));
    }
    resolved.emplace("init", usesFastSolver(parameters) ? "multilevel" : "random");
    if (parameters.contains(setting::ridge.key))
        resolved.emplace(setting::ridge.key, toText(resolveRidge(parameters)));

    std::erase_if(resolved, [&](const auto& entry) { return !isAuto(entry.first); });
    return resolved;
}

std::string describeResolvedSettings(const std::vector<Settings>& repeats) {
    std::map<std::string, std::set<std::string>> valuesByKey;
    for (const Settings& settings : repeats) {
        for (const auto& [key, value] : settings)
            valuesByKey[key].insert(value);
    }
    Strings parts;
    for (const auto& [key, values] : valuesByKey)
        parts.push_back(key + "=" + describeResolvedValues(values));
    return joinText(parts, ", ");
}

} // namespace facefactor
