#include "app/cli/command.h"
#include "app/cli/figure_options.h"
#include "app/cli/output.h"
#include "core/io/files/qt_text.h"
#include "core/io/images/file_identification.h"
#include "core/io/models/model_file.h"
#include "core/report/figures/explanation_sheet.h"

#include <QFileInfo>

#include <algorithm>
#include <format>

namespace facefactor::cli {
namespace {

/// The explanation of the main face of --image.
ExplanationSheet explainImage(const Model& model, const Arguments& arguments) {
    const QString file = toQString(arguments.getString("image").value_or(""));
    const std::string person = arguments.getString("person").value_or("");
    const FaceIdentifier identifier(model);
    if (arguments.isSet("person") && !std::ranges::contains(model.gallery.getPeople(), person))
        throw Error(std::format("'--person' is '{}', but must be one of the model's people, such as '{}'.", person,
                                model.gallery.getPeople().front()));
    const Photo photo = readPhoto(toPath(file), getPhotoDetail(model)).photo;
    const std::vector<FaceBox> boxes = identifier.locateFaces(photo);
    if (boxes.empty())
        throw Error(std::format("No face was found in '{}'.", file.toStdString()));
    return makeExplanationSheet(
        model, {QFileInfo(file).fileName().toStdString(), identifier.extractFace(photo, boxes.front()), person});
}

CommandOutput runFigure(const Arguments& arguments, ConsoleMonitor& progress) {
    const auto output = arguments.getOutputPath(figureFiles);
    const PrintOptions options = parsePrintOptions(arguments);
    arguments.requireParentOption({QCommandLineOption("person")}, "image");
    const bool explainsImage = arguments.isSet("image");
    const std::string figureName = arguments.getString("of").value_or(explainsImage ? "why" : "");
    if (explainsImage != (figureName == "why"))
        throw UsageError("--of why needs --image FILE, and no other figure takes it.");
    if ((explainsImage || figureName == "codes") && arguments.getOperands().size() > 1)
        throw UsageError(
            std::format("--of {} draws one model, but {} were given.", figureName, arguments.getOperands().size()));
    std::vector<PlottedRun> runs;
    for (const QString& file : arguments.getOperands()) {
        const auto model = std::make_shared<const Model>(loadModel(toPath(file)));
        runs.push_back({QFileInfo(file).completeBaseName().toStdString(), static_cast<int>(runs.size()),
                        std::make_shared<const Run>(Run{.pipeline = model->pipeline.getConfig(), .model = model})});
    }
    std::vector<NamedFigure> figures;
    if (explainsImage)
        figures.emplace_back("why", explainImage(*runs.front().run->model, arguments));
    else
        figures = makeFigures(runs, "");
    Strings names(figures.size());
    std::ranges::transform(figures, names.begin(), &NamedFigure::name);
    const std::string requestedName = arguments.getString("of").value_or(names.empty() ? "bases" : names.front());
    const auto found = std::ranges::find(figures, requestedName, &NamedFigure::name);
    if (found == figures.end())
        throw Error(std::format("There is no figure '{}' of this. {}", requestedName,
                                names.empty() ? "Its method has neither bases nor a curve."
                                              : "Choose from: " + joinText(names, ", ") + "."));
    for (const auto& [title, series, run] : runs) {
        const FitResult& fit = run->model->pipeline.getFitResult();
        if (requestedName == "bases" ? fit.bases.images.size() == 0
                                     : requestedName == "convergence" && fit.stages.empty())
            progress.warn(std::format("'{}' has no {} to draw, and is left out.", title,
                                      requestedName == "bases" ? "bases" : "curve"));
    }
    exportFigure(found->figure, options, describeProvenance(runs), output);
    return {QJsonDocument(QJsonObject{{"file", fromPath(output)}, {"figure", toQString(requestedName)}}),
            formatReportLine("Saved", output.string())};
}

} // namespace

Command makeFigureCommand() {
    return {
        "figure",
        "Draw the bases, codes or convergence of models, or why a face got its name.",
        {"MODEL..."},
        Options{{{"o", "output"}, "The .pdf, .svg or .png file to write. Required.", "FILE"},
                {"of", "bases, convergence, codes, network-parts or why. Default: the first that there is.", "FIGURE"},
                {"image", "The photo whose main face the figure 'why' explains.", "FILE"},
                {"person", "The true person in that photo. Default: compare with the runner-up.", "NAME"},
                makeForceOption()} +
            makePrintOptions(),
        "nmf.ffmodel pca.ffmodel -o bases.pdf --columns 2",
        runFigure};
}

} // namespace facefactor::cli
