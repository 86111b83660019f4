#include "core/estimators/decomposition/fit_method.h"

#include "core/base/error.h"
#include "core/estimators/decomposition/imputer.h"

#include <algorithm>
#include <array>
#include <format>

namespace facefactor {
namespace {

using SettingText = std::pair<std::string_view, std::string_view>;

/// A setting that leaves the shared solver, or the codes in pixel space.
std::optional<SettingText> findSettingWithoutMask(const Parameters& parameters) {
    constexpr auto settings = std::to_array<SettingText>(
        {{"loss", "kl"}, {"basis-length", "free"}, {"threshold-mode", "binary-end"}, {"projection", "robust"}});
    for (const SettingText& setting : settings) {
        if (const auto entry = parameters.getSettings().find(setting.first);
            entry != parameters.getSettings().end() && entry->second == setting.second)
            return setting;
    }
    return std::nullopt;
}

} // namespace

Random resolveFitRandom(const FitContext& context) {
    const Auto<int> seed =
        context.parameters.contains(setting::initSeed.key) ? context.parameters[setting::initSeed] : std::nullopt;
    return seed ? Random(*seed).makeStream("fit") : context.random;
}

void runWithMissingMask(FitContext context, const std::function<void(FitContext&)>& fit) {
    if (!hasMissingValues(context.x)) {
        fit(context);
        return;
    }
    const MissingMask missing = context.x.array().isNaN();
    if (missing.all())
        throw Error("All values of the training data are missing, but a fit needs some.", field::dataset);
    const Matrix filled = fillWithFeatureMeans(context.x);
    FitContext maskedContext = context.withData(filled);
    maskedContext.missing = &missing;
    fit(maskedContext);
}

FitResult fitMethod(const Method& method, FitContext context) {
    context.random = resolveFitRandom(context);
    FitResult result;
    runWithMissingMask(context, [&](FitContext& maskedContext) {
        const MissingMask* missing = maskedContext.missing;
        if (missing != nullptr)
            requireMissingValueSupport(method, context.parameters, "the training data");
        result = method.fit(maskedContext);
        if (const Index count = missing != nullptr ? missing->rowwise().all().count() : 0; count > 0)
            result.warnings.push_back(std::format("{} of the {} pixels or features are missing in every training "
                                                  "sample, so nothing is learned about them.",
                                                  count, missing->rows()));
    });
    return result;
}

bool acceptsMissingValues(const Method& method, const Parameters& parameters) {
    return method.traits.acceptsMissingValues && !findSettingWithoutMask(parameters);
}

void requireMissingValueSupport(const Method& method, const Parameters& parameters, const std::string& source) {
    if (!method.traits.acceptsMissingValues) {
        Strings ids;
        for (const Method& other : getDecompositionMethods()) {
            if (other.traits.acceptsMissingValues)
                ids.push_back(other.id);
        }
        std::ranges::sort(ids);
        throw Error(std::format("Missing values come from {}, and the method {} cannot take them. Choose from: {}.",
                                source, method.id, joinText(ids, ", ")),
                    field::method);
    }
    if (const auto setting = findSettingWithoutMask(parameters))
        throw Error(std::format("Missing values come from {}, and {} cannot take them with {}={}. Change that setting.",
                                source, method.id, setting->first, setting->second),
                    std::string(setting->first));
}

Matrix fillMissingValues(const Method& method, const Parameters& parameters, const FitResult& fit, Matrix inputs) {
    requireMissingValueSupport(method, parameters, "the input");
    return Imputer(fit).fill(std::move(inputs));
}

} // namespace facefactor
