#pragma once

#include "core/biometrics/identity_filter.h"

namespace facefactor {

struct FaceTrackerOptions {
    /// A track ends after this many consecutive frames without its face, or this many full scans without it.
    int maxMissedFrameCount = 8;
    int maxMissedScanCount = 2;
    /// The side of the region that is searched around a track, in widths of its box.
    float searchScale = 2;
    /// The side of that region for a detector, in pixels.
    int detectionSide = 224;
    /// A face is embedded at least once in this many frames, and whenever the correlation of its aligned crop with the
    /// last embedded one is below the minimum.
    int embeddingInterval = 3;
    float minReuseCorrelation = 0.97F;
    /// For a model without a landmark detector: the template's width in pixels, and the correlation that it must reach.
    int templateWidth = 48;
    float minTemplateCorrelation = 0.5F;
};

struct TrackedFace {
    /// Constant for the life of a track.
    int trackId = 0;
    /// In the pixels of the frame's gray image.
    FaceBox box{};
    AlignedFace face{};
    /// Smoothed by the track's IdentityFilter.
    IdentificationResult result{};
};

/// Follows faces from frame to frame by a local search, and identifies them. New faces come from full
/// scans by `FaceIdentifier::locateFaces`, which the caller may run concurrently. It is not thread-safe.
class FaceTracker {
public:
    /// Throws as FaceIdentifier does.
    FaceTracker(std::shared_ptr<const Model> model, double falseAcceptRate, const FaceTrackerOptions& options = {});

    /// The visible faces of the next frame, oldest track first.
    std::vector<TrackedFace> update(const Photo& frame);
    /// Records the tracks' positions in the last frame, of which the caller starts a full scan.
    void beginScan();
    /// Adds the `boxes` that the scan found in `scannedFrame`, which may be several frames old.
    void finishScan(const Photo& scannedFrame, std::span<const FaceBox> boxes);

private:
    struct Track {
        int id = 0;
        FaceBox box{};
        FaceBox boxAtScan{};
        /// The contents of the box in the last scan that found it.
        Image faceTemplate{};
        IdentityFilter filter{};
        int missedFrameCount = 0;
        int missedScanCount = 0;
    };

    void resetIfResized(const Photo& frame);
    /// Moves the track's box to its face in `frame`; none if the face is not found.
    std::optional<AlignedFace> followFace(Track& track, const Photo& frame) const;

    std::shared_ptr<const Model> model_;
    FaceIdentifier identifier_;
    DecisionRule rule_;
    FaceTrackerOptions options_;
    std::vector<Track> tracks_;
    ImageSize frameSize_{};
    int lastTrackId_ = 0;
    std::int64_t frameIndex_ = 0;
};

} // namespace facefactor
