#include "core/io/images/file_identification.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/io/files/qt_text.h"

#include <QFileInfo>

#include <format>
#include <ranges>

namespace facefactor {

PhotoDetail getPhotoDetail(const Model& model, bool isShown) {
    if (model.pipeline.getExtractor().getTraits().usesColor)
        return PhotoDetail::FullColor;
    return isShown ? PhotoDetail::PreviewColor : PhotoDetail::Gray;
}

std::vector<IdentifiedFile> identifyFiles(const Model& model, const QStringList& files,
                                          const IdentificationOptions& options, Monitor& monitor) {
    constexpr Index batchSize = 64;
    const FaceIdentifier identifier(model, options);
    std::vector<IdentifiedFile> identified(files.size());
    for (Index first = 0; first < files.size(); first += batchSize) {
        monitor.onProgress("Recognising", static_cast<double>(first) / static_cast<double>(files.size()));
        std::vector<std::vector<AlignedFace>> facesByFile(std::min<Index>(batchSize, files.size() - first));
        parallelFor(std::ssize(facesByFile), [&](Index i) {
            try {
                const DecodedPhoto decoded = readPhoto(toPath(files[first + i]), getPhotoDetail(model));
                const std::vector<FaceBox> boxes = identifier.locateFaces(decoded.photo);
                facesByFile[i] = identifier.extractFaces(decoded.photo, boxes);
                const Image& image = decoded.photo.gray;
                const float scale = static_cast<float>(decoded.originalSize.width) / static_cast<float>(image.cols());
                for (const FaceBox& box : boxes)
                    identified[first + i].faces.push_back(
                        {scaleBox(box, scale), box != makeFullImageBox(getImageSize(image))});
            } catch (const Error& error) {
                identified[first + i].errorMessage = error.what();
            }
        });

        for (Index file = first; auto& results : identifier.identify(facesByFile)) {
            for (std::size_t i = 0; i < results.size(); ++i)
                identified[file].faces[i].result = std::move(results[i]);
            ++file;
        }
    }
    return identified;
}

void applyDecisionRule(std::vector<IdentifiedFile>& files, const DecisionRule& rule) {
    for (IdentifiedFile& file : files) {
        for (IdentifiedFace& face : file.faces)
            face.result.applyRule(rule);
    }
}

std::vector<std::vector<IdentificationResult>> collectResults(const std::vector<IdentifiedFile>& files) {
    std::vector<std::vector<IdentificationResult>> results;
    results.reserve(files.size());
    for (const IdentifiedFile& file : files)
        results.push_back(std::ranges::to<std::vector>(file.faces | std::views::transform(&IdentifiedFace::result)));
    return results;
}

EnrollmentFiles readEnrollmentFiles(const Model& model, const QStringList& files) {
    const FaceIdentifier identifier(model);
    EnrollmentFiles result;
    for (const QString& file : files) {
        try {
            const Photo photo = readPhoto(toPath(file), getPhotoDetail(model)).photo;
            const std::vector<FaceBox> boxes = identifier.locateFaces(photo);
            if (boxes.empty())
                throw Error("No face was found.");
            if (boxes.size() > 1)
                result.warnings.push_back(
                    std::format("{} shows {} faces; took the main one.", file.toStdString(), boxes.size()));
            result.samples.push_back(
                {QFileInfo(file).fileName().toStdString(), identifier.extractFace(photo, boxes.front())});
        } catch (const Error& error) {
            throw Error(std::format("Nobody was enrolled. {}: {}", file.toStdString(), error.what()));
        }
    }
    return result;
}

} // namespace facefactor
