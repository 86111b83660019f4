#include "core/io/datasets/data_variable.h"

#include "core/io/datasets/file_names.h"
#include "core/io/datasets/matrix_labels.h"

#include <algorithm>
#include <format>

namespace facefactor {
namespace {

bool couldHoldImages(const MatVariable& variable) {
    return variable.kind == MatVariable::Kind::Numeric &&
           std::ranges::count_if(variable.shape, [](Index length) { return length > 1; }) >= 2 &&
           variable.getValueCount() >= 16;
}

/// Adds the variable that `name` lists, as in "arr_0+arr_2", and the labels of its parts if each part has its own.
void addJoinedData(MatVariables& variables, const ReadOptions& options) {
    const std::string name = options.dataVariable.value_or("");
    const auto data =
        std::ranges::contains(variables, name, &MatVariable::name) ? std::nullopt : joinVariables(variables, name);
    if (!data)
        return;
    Strings labelNames;
    for (const auto& [partName, sampleCount] : data->parts) {
        // numpy.savez keeps the order of its arguments, in which labels follow their images.
        const auto isLabels = [&](const MatVariable& variable) {
            return variable.getValueCount() == sampleCount && !std::ranges::contains(labelNames, variable.name) &&
                   !decodeLabels(variable).empty();
        };
        const auto labels =
            std::find_if(std::ranges::find(variables, partName, &MatVariable::name), variables.end(), isLabels);
        labelNames.push_back(labels == variables.end() ? "?" : labels->name);
    }
    variables.push_back(*data);
    for (const std::string& labelName : {joinText(labelNames, "+"), options.labelVariable.value_or("")}) {
        if (const auto labels = joinVariables(variables, labelName);
            labels && !std::ranges::contains(variables, labelName, &MatVariable::name))
            variables.push_back(*labels);
    }
}

} // namespace

DataVariable chooseDataVariable(MatVariables& variables, const ReadRequest& request) {
    const ReadOptions& options = request.options;
    addJoinedData(variables, options);
    std::vector<MatVariable> matrices;
    std::ranges::copy_if(variables, std::back_inserter(matrices), couldHoldImages);
    // A file of embeddings has the faces' boxes beside them.
    if (std::ranges::contains(matrices, embeddingsVariable, &MatVariable::name) && options.dataVariable != "boxes")
        std::erase_if(matrices, [](const MatVariable& matrix) { return matrix.name == "boxes"; });
    if (!options.maskFile && matrices.size() > 1)
        std::erase_if(matrices, [&](const MatVariable& matrix) { return matrix.name == options.maskVariable; });
    if (matrices.empty() && std::ranges::contains(variables, "trainIdx", &MatVariable::name))
        throw Error(std::format("'{}' holds a split, and no images. Open the dataset that it belongs to.",
                                escapeFileName(request.path.native())),
                    field::dataset);
    if (matrices.empty())
        throw Error(std::format("'{}' has no matrix of images. {}", escapeFileName(request.path.native()),
                                describeVariables(variables)),
                    field::dataset);
    const Index largest = std::ranges::max(matrices, {}, &MatVariable::getValueCount).getValueCount();
    Strings choices;
    for (const auto& matrix : matrices) {
        // Files often also contain landmarks, split indices and one-hot labels.
        if (matrix.name == options.dataVariable || matrix.getValueCount() == largest ||
            (matrix.getValueCount() > largest / 20 && !isOneHot(matrix)))
            choices.push_back(matrix.name);
    }
    // The parts of a joined variable can be chosen, but do not make it ambiguous.
    Strings candidates = choices;
    for (const auto& matrix : matrices) {
        for (const auto& part : matrix.parts)
            std::erase(candidates, part.first);
    }
    if (!options.dataVariable && candidates.size() > 1) {
        // Variables of equal length are more likely versions of the same images than parts of one set.
        const auto joined = joinVariables(variables, joinText(candidates, "+"));
        if (joined && joined->parts.front().second != joined->parts.back().second)
            choices.insert(choices.begin(), joined->name);
        throw AmbiguousVariableError(std::format("Several variables could hold the images: {}. Choose one as the data "
                                                 "variable, or join several with '+'.",
                                                 joinText(choices, ", ")),
                                     choices);
    }
    const std::string name = options.dataVariable.value_or(candidates.empty() ? choices.front() : candidates.front());
    const auto chosen = std::ranges::find(matrices, name, &MatVariable::name);
    if (chosen == matrices.end())
        throw Error(std::format("There is no matrix of images called '{}'. {}", name, describeVariables(variables)),
                    field::dataset);
    return {*chosen, std::move(choices)};
}

std::string describeVariables(const MatVariables& variables) {
    Strings descriptions;
    std::ranges::transform(variables, std::back_inserter(descriptions), &MatVariable::describe);
    return std::format("The file holds {}.", descriptions.empty() ? "no variables" : joinText(descriptions, ", "));
}

} // namespace facefactor
