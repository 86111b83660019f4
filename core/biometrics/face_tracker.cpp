// Tracking by local detection. An embedding model's landmark detector follows a face, and a change of its embedding
// triggers a wider search. Other models follow it by normalized cross-correlation with its crop from the last scan.
#include "core/biometrics/face_tracker.h"

#include "core/base/parallel.h"
#include "core/data/opencv_view.h"
#include "core/vision/color_image.h"
#include "core/vision/embedding_model.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cmath>

namespace facefactor {
namespace {

float computeCenterDistance(const FaceBox& a, const FaceBox& b) {
    return std::hypot(a.x - b.x, a.y - b.y);
}

bool isSamePosition(const FaceBox& a, const FaceBox& b) {
    return computeCenterDistance(a, b) < std::min(a.width, b.width) / 2;
}

/// The aligned crop of the detected face that is nearest to `box`, within its search region.
std::optional<FaceBox> detectNearestFace(const EmbeddingModel& network, const cv::Mat& image, const FaceBox& box,
                                         const FaceTrackerOptions& options) {
    const FaceBox region = box.transform(0, 0, options.searchScale);
    const cv::Mat crop = cropColorImage(image, region, {options.detectionSide, options.detectionSide});
    std::optional<FaceBox> nearest;
    for (FaceDetection face : network.getDetector().detect(crop, FaceSelection::Main)) {
        for (PlanePoint& point : face.landmarks) {
            const PlanePoint offset = point / static_cast<float>(options.detectionSide) - PlanePoint(0.5F, 0.5F);
            const FaceBox mapped = region.transform(offset.real(), offset.imag());
            point = {mapped.x, mapped.y};
        }
        const FaceBox aligned = alignFace(face.landmarks, network.getSpec().alignment);
        if (!nearest || computeCenterDistance(aligned, box) < computeCenterDistance(*nearest, box))
            nearest = aligned;
    }
    return nearest;
}

/// `box`, translated to the maximum correlation with `faceTemplate`.
std::optional<FaceBox> matchFaceTemplate(const Image& gray, const Image& faceTemplate, const FaceBox& box,
                                         const FaceTrackerOptions& options) {
    const ImageSize size = getImageSize(faceTemplate);
    const int margin = static_cast<int>(static_cast<float>(size.width) * (options.searchScale - 1) / 2);
    const ImageSize regionSize{size.width + 2 * margin, size.height + 2 * margin};
    FaceBox region = box;
    region.width *= static_cast<float>(regionSize.width) / static_cast<float>(size.width);
    region.height *= static_cast<float>(regionSize.height) / static_cast<float>(size.height);
    const Image surroundings = cropImage(gray, region, regionSize);
    cv::Mat correlations;
    cv::matchTemplate(makeTransposedView(surroundings), makeTransposedView(faceTemplate), correlations,
                      cv::TM_CCOEFF_NORMED);
    double maxCorrelation = 0;
    cv::Point peak;
    cv::minMaxLoc(correlations, nullptr, &maxCorrelation, nullptr, &peak);
    if (maxCorrelation < options.minTemplateCorrelation)
        return std::nullopt;
    // The views are transposed, so the peak's y is the horizontal offset.
    return box.transform(static_cast<float>(peak.y - margin) / static_cast<float>(size.width),
                         static_cast<float>(peak.x - margin) / static_cast<float>(size.height));
}

} // namespace

FaceTracker::FaceTracker(std::shared_ptr<const Model> model, double falseAcceptRate, const FaceTrackerOptions& options)
    : model_(std::move(model)), identifier_(*model_, {falseAcceptRate}),
      rule_(model_->threshold.makeRule(falseAcceptRate)), options_(options) {}

void FaceTracker::resetIfResized(const Photo& frame) {
    if (std::exchange(frameSize_, getImageSize(frame.gray)) != getImageSize(frame.gray))
        tracks_.clear();
}

std::optional<AlignedFace> FaceTracker::followFace(Track& track, const Photo& frame) const {
    const EmbeddingModel* network = model_->pipeline.getExtractor().getEmbeddingModel();
    std::optional<FaceBox> box;
    if (track.box == makeFullImageBox(frameSize_)) {
        box = track.box;
    } else if (network == nullptr) {
        box = matchFaceTemplate(frame.gray, track.faceTemplate, track.box, options_);
    } else {
        const cv::Mat image = frame.colors ? *frame.colors : toColorImage(frame.gray);
        const float scale = computeColorScale(frame);
        const AlignmentTemplate& alignment = network->getSpec().alignment;
        const FaceBox previous = scaleBox(track.box, scale);
        if (const AlignedFace& last = track.filter.getLastFace(); last.image.size() > 0) {
            const FaceBox followed = scaleBox(
                alignFace(network->getDetector().locateLandmarks(image, alignment.getFaceBox(previous)), alignment),
                1 / scale);
            // The tracks take turns, so that the load is even.
            if ((frameIndex_ + track.id) % options_.embeddingInterval != 0 &&
                computeImageCorrelation(last.image, toGrayImage(cropColorImage(image, scaleBox(followed, scale),
                                                                               getImageSize(last.image)))) >=
                    options_.minReuseCorrelation) {
                track.box = followed;
                return last;
            }
            if (AlignedFace face = identifier_.extractFace(frame, followed); isSameFace(*model_, last, face)) {
                track.box = followed;
                return face;
            }
        }
        if (const auto detected = detectNearestFace(*network, image, previous, options_))
            box = scaleBox(*detected, 1 / scale);
    }
    if (!box)
        return std::nullopt;
    track.box = *box;
    return identifier_.extractFace(frame, *box);
}

std::vector<TrackedFace> FaceTracker::update(const Photo& frame) {
    resetIfResized(frame);
    ++frameIndex_;
    std::vector<std::optional<AlignedFace>> followed(tracks_.size());
    parallelFor(std::ssize(tracks_), [&](Index i) { followed[i] = followFace(tracks_[i], frame); });

    std::vector<Track*> visibleTracks;
    std::vector<AlignedFace> faces;
    for (std::size_t i = 0; i < tracks_.size(); ++i) {
        Track& track = tracks_[i];
        std::optional<AlignedFace>& face = followed[i];
        if (!face) {
            ++track.missedFrameCount;
        } else if (std::ranges::any_of(visibleTracks,
                                       [&](const Track* older) { return isSamePosition(older->box, track.box); })) {
            track.missedFrameCount = options_.maxMissedFrameCount;
        } else {
            track.missedFrameCount = 0;
            visibleTracks.push_back(&track);
            faces.push_back(std::move(*face));
        }
    }

    std::vector<IdentificationResult> results;
    if (!faces.empty())
        results = identifier_.identify(faces);
    for (std::size_t i = 0; i < faces.size(); ++i)
        results[i] = visibleTracks[i]->filter.update(*model_, faces[i], results[i]);
    // A held name may equal the name that another face has in this frame.
    suppressDuplicateIdentities(results);
    std::vector<TrackedFace> tracked;
    for (std::size_t i = 0; i < faces.size(); ++i) {
        results[i].applyRule(rule_);
        tracked.push_back({visibleTracks[i]->id, visibleTracks[i]->box, std::move(faces[i]), std::move(results[i])});
    }
    std::erase_if(tracks_, [&](const Track& track) { return track.missedFrameCount >= options_.maxMissedFrameCount; });
    return tracked;
}

void FaceTracker::beginScan() {
    for (Track& track : tracks_)
        track.boxAtScan = track.box;
}

void FaceTracker::finishScan(const Photo& scannedFrame, std::span<const FaceBox> boxes) {
    resetIfResized(scannedFrame);
    for (Track& track : tracks_)
        ++track.missedScanCount;
    for (const FaceBox& box : boxes) {
        auto track = std::ranges::find_if(tracks_, [&](const Track& candidate) {
            return candidate.missedScanCount > 0 && isSamePosition(candidate.boxAtScan, box);
        });
        if (track == tracks_.end())
            track = tracks_.insert(track, {++lastTrackId_, box, box});
        // The track keeps its motion since the scanned frame.
        FaceBox moved = box;
        moved.x += track->box.x - track->boxAtScan.x;
        moved.y += track->box.y - track->boxAtScan.y;
        track->box = moved;
        track->missedScanCount = 0;
        const float templateHeight = static_cast<float>(options_.templateWidth) * box.height / box.width;
        track->faceTemplate =
            cropImage(scannedFrame.gray, box, {options_.templateWidth, std::max(1, static_cast<int>(templateHeight))});
    }
    std::erase_if(tracks_, [&](const Track& track) { return track.missedScanCount >= options_.maxMissedScanCount; });
}

} // namespace facefactor
