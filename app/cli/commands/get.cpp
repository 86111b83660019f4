#include "app/cli/command.h"

#include "app/cli/output.h"
#include "app/cli/recognition_options.h"
#include "core/io/downloads/known_downloads.h"
#include "core/io/files/qt_text.h"

#include <format>

namespace facefactor::cli {
namespace {

Download findDownload(const QString& name, const Arguments& arguments) {
    if (name != "network" && name != "orl")
        throw UsageError(std::format("There is no download '{}'. Choose from: network, orl.", name.toStdString()));
    return name == "orl" ? makeOrlDownload() : makeNetworkDownload(parseNetworkOption(arguments));
}

void downloadWithOfflineHint(const Download& download, const QString& name, ConsoleMonitor& progress) {
    try {
        downloadFiles(download, progress);
    } catch (const Error& error) {
        std::string addresses;
        for (const DownloadFile& file : download.files)
            addresses += "\n  " + file.url.toString().toStdString();
        throw Error(std::format("{}\nWithout a connection here, fetch these on another computer, then run "
                                "'facefactor-cli get {} --from FOLDER':{}",
                                error.what(), name.toStdString(), addresses));
    }
}

CommandOutput runGet(const Arguments& arguments, ConsoleMonitor& progress) {
    const QString name = arguments.getOperands().constFirst();
    Download download = findDownload(name, arguments);
    const auto network = arguments.getString("network");
    const QString request = network ? name + " --network " + toQString(*network) : name;
    const auto from = arguments.getString("from");
    const QString source = toQString(from.value_or(""));
    if (!from) {
        downloadWithOfflineHint(download, request, progress);
    } else if (source.startsWith("http://") || source.startsWith("https://")) {
        for (DownloadFile& file : download.files)
            file.url = QUrl(source + (source.endsWith('/') ? "" : "/") + toQString(file.name));
        downloadWithOfflineHint(download, request, progress);
    } else {
        installFromDirectory(download, toPath(source));
    }
    Strings files;
    std::string text = download.title + "\n" + download.attribution + "\n";
    for (const DownloadFile& file : download.files)
        text += formatReportLine("Installed", files.emplace_back((download.directory / file.name).string()));
    return {QJsonDocument(QJsonObject{{"files", toJson(files)}, {"credit", toQString(download.attribution)}}), text};
}

} // namespace

Command makeGetCommand() {
    return {"get",
            "Download, check and install the face network or the ORL faces.",
            {"network|orl"},
            {{"from", "Take the files from this folder, or from a mirror at this http or https address.", "FOLDER"},
             makeNetworkOption()},
            "network",
            runGet};
}

} // namespace facefactor::cli
