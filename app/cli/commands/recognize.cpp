#include "app/cli/command.h"

#include "app/cli/output.h"
#include "app/cli/recognition_options.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/io/files/qt_text.h"
#include "core/io/images/file_identification.h"
#include "core/io/images/image_directory.h"
#include "core/io/models/model_file.h"
#include "core/linalg/warm_up.h"
#include "core/report/tables/record_tables.h"

#include <array>
#include <format>

namespace facefactor::cli {
namespace {

constexpr int defaultTopK = 5;

/// A possible match is "unknown" too, and is named under the key "probably".
const char* getStatus(Decision decision) {
    return std::array{"match", "unknown", "unknown", "uncalibrated"}.at(static_cast<std::size_t>(decision));
}

QJsonObject faceToJson(const Model& model, const IdentifiedFace& face) {
    const IdentificationResult& result = face.result;
    QJsonArray candidates;
    for (const auto& [person, score] : result.candidates)
        candidates.append(QJsonObject{{"person", toQString(model.gallery.getPeople()[person])}, {"score", score}});
    const auto getNameIf = [&](Decision decision) {
        return result.decision == decision ? candidates.first()["person"] : QJsonValue();
    };
    return {{"person", getNameIf(Decision::Match)},
            {"status", getStatus(result.decision)},
            {"probably", getNameIf(Decision::PossibleMatch)},
            {"candidates", candidates},
            {"detected", face.isDetected},
            {"covered", result.occlusion ? QJsonValue(result.occlusion->getOccludedFraction()) : QJsonValue()},
            {"strength", result.comparisonScore},
            {"threshold", result.decision == Decision::Uncalibrated ? QJsonValue() : QJsonValue(result.threshold)},
            {"quality", result.penalty.issue == QualityIssue::None
                            ? QJsonValue()
                            : toQString(getQualityIssueName(result.penalty.issue))},
            {"strangers_below", toJson(model.threshold.computeNonMatedPercentile(result.comparisonScore))},
            {"box", toJson(face.box)}};
}

QJsonObject probeToJson(const Model& model, const QString& image, const IdentifiedFile& result) {
    QJsonArray faces;
    for (const IdentifiedFace& face : result.faces)
        faces.append(faceToJson(model, face));
    QJsonObject json = faces.isEmpty() ? QJsonObject{{"person", QJsonValue()},
                                                     {"status", result.errorMessage.empty() ? "no-face" : "error"},
                                                     {"candidates", QJsonArray()}}
                                       : faces.first().toObject();
    json.insert("image", image);
    json.insert("faces", faces);
    if (!result.errorMessage.empty())
        json.insert("error", toQString(result.errorMessage));
    return json;
}

std::string formatDecision(const Model& model, const IdentificationResult& result) {
    if (result.decision == Decision::Uncalibrated)
        return "no answer, as the model is not calibrated; the list is only a guess";
    const std::string& nearest = model.gallery.getPeople()[result.getNearestPerson()];
    if (result.isSuppressed)
        return std::format("unknown (another face in this image is more like {})", nearest);
    return std::format("{} (strength {:.2f}; a name needs {:.2f}{})",
                       result.decision == Decision::Match           ? nearest
                       : result.decision == Decision::PossibleMatch ? "unknown, but probably " + nearest
                                                                    : "unknown",
                       result.comparisonScore, result.threshold,
                       result.penalty.issue == QualityIssue::None
                           ? ""
                           : std::format(", since the face is {}", getQualityIssueName(result.penalty.issue)));
}

std::string formatProbe(const Model& model, const std::string& image, const std::vector<IdentifiedFace>& faces) {
    std::string text = faces.empty() ? image + ": no face found\n" : "";
    for (const IdentifiedFace& face : faces) {
        const std::string position =
            faces.size() > 1 ? std::format(", face at {:.0f},{:.0f}", face.box.x, face.box.y) : "";
        const float occludedFraction = face.result.occlusion ? face.result.occlusion->getOccludedFraction() : 0;
        text += std::format("{}{}: {}{}\n", image, position, formatDecision(model, face.result),
                            occludedFraction > 0
                                ? std::format("; {:.0f}% of the face left out as covered", 100 * occludedFraction)
                                : "");
        for (int rank = 0; const auto& [person, score] : face.result.candidates)
            text += std::format("{:>4}. {:<20} {:>9.4f}\n", ++rank, model.gallery.getPeople()[person], score);
    }
    return text;
}

/// Replaces the text and JSON of `report` with the attendance, and returns it as a table.
TextTable reportAttendance(const Model& model, const QStringList& images, const std::vector<IdentifiedFile>& results,
                           CommandOutput& report, ConsoleMonitor& progress) {
    const Attendance attendance = computeAttendance(std::ssize(model.gallery.getPeople()), collectResults(results));
    QJsonObject json{{"unknown_faces", attendance.unknownFaceCount}, {"faces", attendance.faceCount}};
    report.text.clear();
    for (Index i = 0; i < images.size(); ++i) {
        if (results[i].faces.empty())
            progress.warn(std::format("No face was found in {}.", images[i].toStdString()));
    }
    for (const auto& [presence, label] :
         {std::pair(Presence::Present, "Present"), {Presence::Probably, "Probably"}, {Presence::Absent, "Absent"}}) {
        Strings names;
        for (const Attendee& item : attendance.people) {
            if (item.presence == presence)
                names.push_back(model.gallery.getPeople()[item.person]);
        }
        json.insert(toText(presence), toJson(names));
        report.text += formatReportLine(std::format("{} ({})", label, names.size()), joinText(names, ", "));
    }
    report.text += formatReportLine("Unknown faces", std::to_string(attendance.unknownFaceCount));
    report.json = QJsonDocument(json);
    return makeAttendanceTable(model, attendance, images);
}

CommandOutput runRecognize(const Arguments& arguments, ConsoleMonitor& progress) {
    const int top = arguments.getInteger("top", {1}).value_or(defaultTopK);
    const FileType& listKind = arguments.isSet("attendance") ? attendanceTableFiles : identificationTableFiles;
    const auto csv = arguments.isSet("csv") ? arguments.getOutputPath(listKind, "csv") : "";
    const Model model = loadModelWithNetwork(toPath(arguments.getOperands().constFirst()), arguments);
    const IdentificationOptions options{parseFalseAcceptRate(arguments, model.threshold.getFalseAcceptRate()), top};
    const QStringList images = expandImagePaths(arguments.getOperands().mid(1));
    // The warm-up of the matrix products overlaps with face detection.
    const std::jthread warmUp = model.pipeline.getPreprocessor().detectsFaces() ? startProductWarmUp() : std::jthread();
    const auto results = identifyFiles(model, images, options, progress);
    if (!model.threshold.getState().problem.empty())
        progress.warn(model.threshold.getState().problem);

    CommandOutput report;
    QJsonArray list;
    for (Index i = 0; i < images.size(); ++i) {
        list.append(probeToJson(model, images[i], results[i]));
        if (results[i].errorMessage.empty())
            report.text += formatProbe(model, images[i].toStdString(), results[i].faces);
        else
            report.failures.push_back(std::format("{}: {}", images[i].toStdString(), results[i].errorMessage));
    }
    report.json = QJsonDocument(list);
    const bool takesAttendance = arguments.isSet("attendance");
    // A person who appears only in an unreadable photo would be listed as absent.
    if (takesAttendance && !report.failures.empty())
        throw Error("No attendance was taken, since a photo could not be read. " + joinText(report.failures, " "));
    const TextTable table = takesAttendance ? reportAttendance(model, images, results, report, progress)
                                            : makeIdentificationTable(model, images, results);
    // An existing CSV file is kept if no image could be read.
    if (!csv.empty() && std::ssize(report.failures) < images.size())
        exportTable(csv, table);
    return report;
}

} // namespace

Command makeRecognizeCommand() {
    return {"recognize",
            "Find the faces in images or folders, and name each or say that it is unknown.",
            {"MODEL", "IMAGE..."},
            {{"top", QString("List the best K people. Default: %1.").arg(defaultTopK), "K"},
             makeFalseAcceptOption(),
             makeNetworkOption(),
             {"attendance", "Say who is in any of the images and who is absent, instead of each face's answer."},
             {"csv", "Also write the answers, or the attendance, to this file.", "FILE"},
             makeForceOption()},
            "faces.ffmodel photo.jpg --top 3",
            runRecognize};
}

} // namespace facefactor::cli
