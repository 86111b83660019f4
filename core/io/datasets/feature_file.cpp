#include "core/io/datasets/feature_file.h"

#include "core/base/try_invoke.h"
#include "core/base/version.h"
#include "core/io/storage/npy.h"
#include "core/io/storage/zip.h"
#include "core/linalg/product.h"

namespace facefactor {
namespace {

constexpr const char* featuresMember = "features.npy";
/// Users' own files may have the other members too, so this one identifies the files that may be replaced.
constexpr const char* versionMember = "facefactor_version.npy";

bool isFeatureFile(const std::filesystem::path& path) {
    const auto members =
        tryInvoke([&] { return readZip(path, [](const std::string& name) { return name == versionMember; }); });
    return members && !members->value_or(ZipMembers{}).empty();
}

} // namespace

const FileType featureFiles{"a file of features", isFeatureFile};

void writeFeatures(const std::filesystem::path& path, const Dataset& dataset, const DatasetFeatures& features) {
    Strings images;
    Strings labels;
    for (const int sample : features.samples) {
        images.push_back(dataset.samples[sample].name);
        labels.push_back(getPersonName(dataset, sample));
    }
    const ZipMembers members{{featuresMember, encodeNpy(transposeCopy(features.features))},
                             {"images.npy", encodeTextNpy(images)},
                             {"labels.npy", encodeTextNpy(labels)},
                             {versionMember, encodeTextNpy({getVersion()})}};
    writeAtomically(path, [&](QIODevice& device) { writeZip(device, members, featuresMember); });
}

} // namespace facefactor
