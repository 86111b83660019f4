#include "core/io/downloads/known_downloads.h"

#include "core/base/try_invoke.h"
#include "core/io/dataset_reader.h"
#include "core/io/files/qt_text.h"
#include "core/vision/sha256.h"

#include <QFile>

namespace facefactor {
namespace {

bool hasSha256(const std::filesystem::path& path, std::string_view digest) {
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly))
        return false;
    const QByteArray bytes = file.readAll();
    return computeSha256(std::string_view(bytes.data(), bytes.size())) == digest;
}

} // namespace

bool hasDatasetFingerprint(const std::filesystem::path& archive, std::string_view digest) {
    const auto found = tryInvoke([&] {
        return computeFingerprint(
            readDataset({archive, {.workingSize = ImageSize{92, 112}}}, Monitor::silent()).dataset);
    });
    return found && *found == digest;
}

Download makeOrlDownload() {
    return {"The ORL Database of Faces",
            "400 images of 40 people, by AT&T Laboratories Cambridge (Samaria and Harter, 1994). When you use them, "
            "give credit to AT&T Laboratories Cambridge.",
            getDataDirectory(),
            {{QUrl("https://www.cl.cam.ac.uk/Research/DTG/attarchive/pub/data/att_faces.zip"), "att_faces.zip",
              4'000'000, 32'000'000,
              [](const std::filesystem::path& path) { return hasDatasetFingerprint(path, "4637ce060499a16e"); }}}};
}

Download makeNetworkDownload(const EmbeddingModel& network) {
    const EmbeddingModelSource& source = network.getSource();
    Download download{"The face network",
                      "Finds and recognises faces in ordinary photos, on this computer alone. " + source.credit,
                      getNetworkDirectory(),
                      {}};
    for (const NetworkFile& file : source.files)
        download.files.push_back(
            {QUrl(toQString(file.baseUrl) + toQString(file.name)), std::string(file.name), file.byteCount,
             file.byteCount,
             [digest = file.sha256](const std::filesystem::path& path) { return hasSha256(path, digest); }});
    return download;
}

} // namespace facefactor
