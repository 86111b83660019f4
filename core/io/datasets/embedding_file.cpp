#include "core/io/datasets/embedding_file.h"

#include "core/base/try_invoke.h"
#include "core/io/storage/npy.h"
#include "core/io/storage/zip.h"

#include <set>

namespace facefactor {

namespace {

constexpr const char* embeddingsMember = "embeddings.npy";

bool isEmbeddingFile(const std::filesystem::path& path) {
    const auto members = tryInvoke([&] {
        return readZip(path, [](const std::string& name) { return name == "boxes.npy" || name == embeddingsMember; });
    });
    return members && members->value_or(ZipMembers{}).size() == 2;
}

} // namespace

const FileType embeddingFiles{"a file of embeddings", isEmbeddingFile};

void writeEmbeddings(const std::filesystem::path& path, const Dataset& dataset, std::span<const SampleFace> faces) {
    Matrix embeddings(std::ssize(faces), faces.empty() ? 0 : faces.front().face.embedding.size());
    Matrix boxes(embeddings.rows(), 5);
    Strings images;
    Strings labels;
    std::set<int> labeledSamples;
    for (Index row = 0; const auto& [sample, face] : faces) {
        embeddings.row(row) = face.embedding;
        boxes.row(row++) << face.box.x, face.box.y, face.box.width, face.box.height, face.box.degrees;
        images.push_back(dataset.samples[sample].name);
        labels.push_back(labeledSamples.insert(sample).second ? getPersonName(dataset, sample) : "");
    }
    const ZipMembers members{{embeddingsMember, encodeNpy(embeddings)},
                             {"boxes.npy", encodeNpy(boxes)},
                             {"images.npy", encodeTextNpy(images)},
                             {"labels.npy", encodeTextNpy(labels)}};
    writeAtomically(path, [&](QIODevice& device) { writeZip(device, members, embeddingsMember); });
}

} // namespace facefactor
