#include "core/io/datasets/dataset_source.h"

namespace facefactor {

std::vector<ReadOptionValue> listOptionValues(const ReadOptions& options, const LoadedDataset& loaded) {
    std::vector<ReadOptionValue> values;
    const auto addValue = [&](const char* option, const std::optional<std::string>& value, Strings choices) {
        if (value)
            values.push_back({option, *value, std::move(choices)});
    };
    const auto formatValue = [](auto value) { return toText(value); };
    Strings sizes;
    for (const ImageSize size : loaded.imageSizes)
        sizes.push_back(toText(size));
    addValue("name-pattern", options.namePattern, loaded.namePatterns);
    addValue("name-encoding", options.nameEncoding, loaded.nameEncodings);
    addValue("data-variable", options.dataVariable, loaded.dataVariables);
    addValue("label-variable", options.labelVariable, loaded.labelVariables);
    if (options.hasFeatureVectors)
        addValue("features", *options.hasFeatureVectors ? "true" : "false", {"true", "false"});
    addValue("sample-axis", options.sampleAxis, {sampleAxes::first, sampleAxes::last});
    addValue("image-size", options.imageSize.transform(formatValue), sizes);
    if (options.orientation)
        addValue("orientation", std::to_string(*options.orientation), {});
    addValue("divisor", options.divisor.transform(formatValue), {});
    return values;
}

} // namespace facefactor
