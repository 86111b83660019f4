#include "ui/models/name_suggester.h"

#include "core/base/parallel.h"
#include "core/base/try_invoke.h"
#include "core/io/files/qt_text.h"
#include "core/io/images/file_identification.h"
#include "core/vision/image_scan.h"

#include <algorithm>

namespace facefactor {
namespace {

/// Up to three members, evenly spaced, since neighboring files are often near-duplicates.
Indices selectClusterProbes(const Indices& cluster) {
    const std::size_t count = std::min<std::size_t>(cluster.size(), 3);
    Indices probes(count);
    for (std::size_t i = 0; i < count; ++i)
        probes[i] = cluster[i * cluster.size() / count];
    return probes;
}

/// The person who matches the face in `box`, or the main face if `box` is empty; else `unlabeled`.
int matchSampleFace(const FaceIdentifier& identifier, const Sample& sample, PhotoDetail detail, const FaceBox& box) {
    const auto decoded = tryInvoke([&] { return readSamplePhoto(sample, detail); });
    if (!decoded)
        return unlabeled;
    for (const FaceBox& face : identifier.locateFaces(decoded->photo)) {
        if (box.width > 0 && !overlapsFace(face, box))
            continue;
        const IdentificationResult result =
            identifier.identify(std::vector{identifier.extractFace(decoded->photo, face)}).front();
        return result.decision == Decision::Match ? result.getNearestPerson() : unlabeled;
    }
    return unlabeled;
}

} // namespace

NameSuggester::FaceKey NameSuggester::makeFaceKey(int sample) const {
    return {dataset_->samples[sample].image->getHash(), getFaceBox(sample).x, getFaceBox(sample).y};
}

void NameSuggester::start(std::shared_ptr<const Model> model, std::shared_ptr<const Dataset> dataset,
                          std::vector<FaceBox> faces, const std::vector<Indices>& clusters) {
    job_.cancel();
    if (model != model_ || !dataset)
        matches_.clear();
    model_ = std::move(model);
    dataset_ = std::move(dataset);
    faces_ = std::move(faces);
    pendingSamples_.clear();
    for (const Indices& cluster : clusters)
        pendingSamples_.append_range(selectClusterProbes(cluster));
    std::erase_if(pendingSamples_, [this](int sample) { return !model_ || matches_.contains(makeFaceKey(sample)); });
    requestedCount_ = pendingSamples_.size();
    identifyNextBatch();
}

void NameSuggester::identifyNextBatch() {
    constexpr Index batchSize = 24;
    if (pendingSamples_.empty())
        return;
    const Indices batch(pendingSamples_.begin(),
                        pendingSamples_.begin() + std::min(batchSize, std::ssize(pendingSamples_)));
    std::vector<FaceBox> boxes(batch.size());
    std::ranges::transform(batch, boxes.begin(), [this](int sample) { return getFaceBox(sample); });
    const double fraction = 1 - static_cast<double>(pendingSamples_.size()) / static_cast<double>(requestedCount_);
    job_.start(
        [model = model_, dataset = dataset_, batch, boxes, fraction](Monitor& monitor) {
            monitor.onProgress(tr("Suggesting names").toStdString(), fraction);
            const FaceIdentifier identifier(*model, {.maxCandidateCount = 1});
            Indices people(batch.size());
            parallelFor(std::ssize(batch), [&](Index i) {
                people[i] = matchSampleFace(identifier, dataset->samples[batch[i]], getPhotoDetail(*model), boxes[i]);
            });
            return people;
        },
        [this, batch](const Indices& people) {
            for (std::size_t i = 0; i < batch.size(); ++i)
                matches_[makeFaceKey(batch[i])] = people[i];
            pendingSamples_.erase(pendingSamples_.begin(), pendingSamples_.begin() + std::ssize(batch));
            identifyNextBatch();
            emit suggestionsChanged();
        });
}

QString NameSuggester::getSuggestion(const Indices& cluster) const {
    const Indices probes = selectClusterProbes(cluster);
    std::map<int, std::size_t> voteCounts;
    for (const int sample : probes) {
        const auto match = matches_.find(makeFaceKey(sample));
        if (match != matches_.end() && match->second != unlabeled && 2 * ++voteCounts[match->second] > probes.size())
            return toQString(model_->gallery.getPeople()[match->second]);
    }
    return {};
}

} // namespace facefactor
