#pragma once

#include "core/base/monitor.h"
#include "core/biometrics/face_identifier.h"
#include "core/io/images/image_reader.h"

#include <QStringList>

namespace facefactor {

struct IdentifiedFace {
    /// In the pixels of the upright file.
    FaceBox box;
    /// False if the whole image was treated as a cropped face.
    bool isDetected;
    IdentificationResult result{};
};

struct IdentifiedFile {
    /// The main face first.
    std::vector<IdentifiedFace> faces{};
    /// Why the file could not be read or searched; empty if it could.
    std::string errorMessage{};
};

/// The detail that the model's face extractor uses. `isShown` asks for at least the colors to display.
PhotoDetail getPhotoDetail(const Model& model, bool isShown = false);

/// One result per file. An unreadable file gets an error message, and does not stop the others.
std::vector<IdentifiedFile> identifyFiles(const Model& model, const QStringList& files,
                                          const IdentificationOptions& options, Monitor& monitor);

/// Recomputes every face's decision, for example after a change of the false accept rate.
void applyDecisionRule(std::vector<IdentifiedFile>& files, const DecisionRule& rule);

/// For each file, the results without their boxes.
std::vector<std::vector<IdentificationResult>> collectResults(const std::vector<IdentifiedFile>& files);

struct EnrollmentFiles {
    std::vector<EnrollmentSample> samples{};
    /// Sentences that name the files with several faces.
    Strings warnings{};
};

/// The main face of each file. Throws an Error that names the first file without one.
EnrollmentFiles readEnrollmentFiles(const Model& model, const QStringList& files);

} // namespace facefactor
