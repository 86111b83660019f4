#pragma once

#include "core/biometrics/model.h"
#include "ui/jobs/job.h"

#include <map>
#include <tuple>

namespace facefactor {

/// Suggests a name for a cluster: the person whom a model matches in most of a few of its faces.
class NameSuggester : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    /// Identifies faces of `clusters` in the background, reusing earlier results for the same `model`, which may be
    /// null. `faces` is empty or holds a box for each sample of `dataset`.
    void start(std::shared_ptr<const Model> model, std::shared_ptr<const Dataset> dataset, std::vector<FaceBox> faces,
               const std::vector<Indices>& clusters);
    /// The gallery's spelling of the name; empty if there is no suggestion, or none yet.
    [[nodiscard]] QString getSuggestion(const Indices& cluster) const;
    Job& job() { return job_; }

signals:
    void suggestionsChanged();

private:
    /// The image's hash and the center of the face's box.
    using FaceKey = std::tuple<std::uint64_t, float, float>;

    [[nodiscard]] FaceBox getFaceBox(int sample) const { return faces_.empty() ? FaceBox{} : faces_[sample]; }
    [[nodiscard]] FaceKey makeFaceKey(int sample) const;
    void identifyNextBatch();

    std::shared_ptr<const Model> model_;
    std::shared_ptr<const Dataset> dataset_;
    std::vector<FaceBox> faces_;
    /// An index into the gallery's people, or `unlabeled` for no match.
    std::map<FaceKey, int> matches_;
    Indices pendingSamples_;
    std::size_t requestedCount_ = 0;
    Job job_{this};
};

} // namespace facefactor
