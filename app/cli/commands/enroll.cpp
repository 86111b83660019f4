#include "app/cli/command.h"

#include "app/cli/output.h"
#include "app/cli/recognition_options.h"
#include "core/base/error.h"
#include "core/biometrics/enrollment.h"
#include "core/io/files/qt_text.h"
#include "core/io/images/file_identification.h"
#include "core/io/images/image_directory.h"
#include "core/io/models/model_file.h"

#include <algorithm>
#include <array>
#include <format>

namespace facefactor::cli {
namespace {

CommandOutput runEnroll(const Arguments& arguments, ConsoleMonitor& progress) {
    const std::string person = arguments.getOperands()[1].toStdString();
    const auto newName = arguments.getString("rename");
    const bool removes = arguments.isSet("remove");
    const bool adds = arguments.getOperands().size() > 2;
    if (std::ranges::count(std::array{adds, removes, newName.has_value()}, true) != 1)
        throw UsageError("After MODEL and PERSON, give exactly one of IMAGE..., --rename NAME and --remove.");
    const auto source = toPath(arguments.getOperands().constFirst());
    const auto output = arguments.isSet("output") ? arguments.getOutputPath(modelFiles) : source;
    checkWritable(output);
    const FileLock lock(output, [&](const std::string& message) { progress.warn(message); });
    Model model = loadModelWithNetwork(source, arguments);

    std::string text;
    bool hasRefitted = false;
    if (adds) {
        const auto [faces, warnings] = readEnrollmentFiles(model, expandImagePaths(arguments.getOperands().mid(2)));
        for (const std::string& warning : warnings)
            progress.warn(warning);
        model = enrollPerson(std::move(model), person, faces);
        text = formatReportLine("Enrolled",
                                std::format("{} of {}", formatCount(std::ssize(faces), "image", "images"), person));
    } else if (newName) {
        model = renamePerson(std::move(model), person, *newName);
        text = formatReportLine("Renamed", std::format("{} to {}", person, *newName));
    } else {
        hasRefitted = hasTrainingImages(model, person);
        model = removePerson(std::move(model), person, progress);
        text = formatReportLine("Removed", person);
        if (hasRefitted)
            text +=
                formatReportLine("Refitted", "to the other people's images as the model holds them, so that nothing "
                                             "learned from the removed ones remains");
    }
    saveModel(model, output);
    return {QJsonDocument(QJsonObject{
                {"model", fromPath(output)}, {"people", toJson(model.gallery.getPeople())}, {"refitted", hasRefitted}}),
            text + formatReportLine("Saved", fromPath(output).toStdString())};
}

} // namespace

Command makeEnrollCommand() {
    return {"enroll",
            "Add, rename or remove a person in a saved model, without training again.",
            {"MODEL", "PERSON", "[IMAGE]..."},
            {{"rename", "Give the person this name.", "NAME"},
             makeNetworkOption(),
             {"remove", "Remove the person."},
             {{"o", "output"}, "Write the changed model here. Default: change MODEL itself.", "MODEL"},
             makeForceOption()},
            "faces.ffmodel Ada ada1.jpg ada2.jpg",
            runEnroll};
}

} // namespace facefactor::cli
