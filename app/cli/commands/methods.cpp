#include "app/cli/command.h"

#include "app/cli/output.h"
#include "core/io/files/qt_text.h"

#include <format>

namespace facefactor::cli {
namespace {

Strings formatAssignments(const Preset& preset) {
    Strings assignments;
    for (const auto& [key, value] : preset.settings)
        assignments.push_back(std::format("{}={}", key, value));
    return assignments;
}

QJsonValue paperPresetToJson(const std::optional<Preset>& paper) {
    if (!paper)
        return {};
    return QJsonObject{{"preprocess", toJson(paper->preprocess)},
                       {"classifier", toQString(paper->classifier)},
                       {"set", toJson(formatAssignments(*paper))}};
}

QJsonObject methodToJson(const Method& method) {
    const Preset defaultPreset = getPreset({method.id});
    QJsonArray parameters;
    for (const auto& parameter : method.parameters)
        parameters.append(QJsonObject{{"key", toQString(parameter.key)},
                                      {"label", toQString(parameter.label)},
                                      {"default", toQString(parameter.defaultValue)},
                                      {"rule", toQString(parameter.describeConstraint())},
                                      {"choices", toJson(parameter.choices)},
                                      {"help", toQString(parameter.help)}});
    return {{"id", toQString(method.id)},
            {"title", toQString(method.title)},
            {"formula", toQString(method.formula)},
            {"family", toQString(method.family)},
            {"summary", toQString(method.summary)},
            {"citation", toQString(method.citation)},
            {"needs_labels", method.traits.needsLabels},
            {"needs_non_negative", method.traits.needsNonNegative},
            {"preprocess", toJson(defaultPreset.preprocess)},
            {"classifier", toQString(defaultPreset.classifier)},
            {"paper", paperPresetToJson(method.paperPreset)},
            {"parameters", parameters}};
}

std::string formatParameterHelp(const ParameterSpecs& parameters) {
    std::string text;
    for (const auto& parameter : parameters)
        text += std::format("  {}={}  ({})\n      {}\n", parameter.key, parameter.defaultValue,
                            parameter.describeConstraint(), parameter.help);
    return text.empty() ? "  none\n" : text;
}

CommandOutput describeMethod(const Method& method) {
    std::string text = std::format("{}: {}\n{}\n\n", method.id, method.title, method.summary);
    if (!method.formula.empty())
        text += formatReportLine("Objective", method.formula);
    if (!method.citation.empty())
        text += formatReportLine("Source", method.citation);
    const Preset defaultPreset = getPreset({method.id});
    text += formatReportLine("Preprocessing", joinText(defaultPreset.preprocess, ",")) +
            formatReportLine("Classifier", defaultPreset.classifier);
    if (method.paperPreset) {
        const auto& [steps, classifier, settings] = *method.paperPreset;
        std::string options =
            std::format("--preprocess {} --classifier {}", steps.empty() ? "none" : joinText(steps, ","), classifier);
        for (const auto& assignment : formatAssignments(*method.paperPreset))
            options += " --set " + assignment;
        text += formatReportLine("--preset paper", options);
    }
    text += "\nSettings for --set, with their defaults:\n" + formatParameterHelp(method.parameters);
    for (const auto& classifier : getClassifiers()) {
        if (!classifier.parameters.empty())
            text +=
                std::format("\nWith --classifier {}:\n{}", classifier.id, formatParameterHelp(classifier.parameters));
    }
    return {QJsonDocument(QJsonArray{methodToJson(method)}), text};
}

CommandOutput runMethods(const Arguments& arguments, ConsoleMonitor& /*progress*/) {
    if (!arguments.getOperands().isEmpty())
        return describeMethod(findMethod(arguments.getOperands().constFirst().toStdString()));
    QJsonArray list;
    std::string text;
    std::string family;
    for (const auto& method : getMethods()) {
        list.append(methodToJson(method));
        if (method.family != family)
            text += method.family + "\n";
        family = method.family;
        text += std::format("  {:<15} {}\n", method.id, method.title);
    }
    return {QJsonDocument(list), text + "\n'facefactor-cli methods ID' shows a method's settings.\n"};
}

} // namespace

Command makeMethodsCommand() {
    return {"methods", "List the methods, or show the settings of one.", {"[ID]"}, {}, "nmf", runMethods};
}

} // namespace facefactor::cli
