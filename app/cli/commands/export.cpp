#include "app/cli/command.h"

#include "app/cli/output.h"
#include "core/io/files/qt_text.h"
#include "core/io/models/model_file.h"

#include <format>

namespace facefactor::cli {
namespace {

CommandOutput runExport(const Arguments& arguments, ConsoleMonitor& /*progress*/) {
    const auto output = arguments.getOutputPath(factorFiles);
    const Model model = loadModel(toPath(arguments.getOperands().constFirst()));
    exportFactors(model, output);

    QJsonObject shapes;
    std::string text;
    for (const auto& [name, factor] : getExportedFactors(model)) {
        shapes.insert(toQString(name), QJsonArray{qint64{factor.rows()}, qint64{factor.cols()}});
        text += formatReportLine(name, std::format("{} x {}", factor.rows(), factor.cols()));
    }
    const Strings changes = model.record.inputChanges.value_or(Strings{});
    if (!changes.empty())
        text += formatReportLine("Input", joinText(changes, ", "));
    return {
        QJsonDocument(QJsonObject{{"file", fromPath(output)}, {"factors", shapes}, {"input_changes", toJson(changes)}}),
        text + formatReportLine("Saved", fromPath(output).toStdString())};
}

} // namespace

Command makeExportCommand() {
    return {"export",
            "Write a model's factors as a MATLAB file.",
            {"MODEL"},
            {{{"o", "output"}, "The file to write. Required.", "FILE.mat"}, makeForceOption()},
            "faces.ffmodel -o factors.mat",
            runExport};
}

} // namespace facefactor::cli
