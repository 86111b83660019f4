#pragma once

#include "core/experiment/run.h"
#include "core/report/inspection/nearest_sample_finder.h"
#include "ui/jobs/job.h"
#include "ui/models/table_model.h"

#include <QCache>
#include <QPixmap>

namespace facefactor {

/// One row per test image of a split: the probe as tested, then the top five candidates, each shown by their nearest
/// training image. Images are rendered in the background on first request.
class ResultsModel : public TableModel {
    Q_OBJECT

public:
    static constexpr int candidateCount = 5;
    static constexpr QSize imageSize{56, 68};

    explicit ResultsModel(QObject* parent = nullptr);

    /// `run` may be null. `search` is matched against an image's name, person, attributes and rank-1 candidate.
    void setResults(std::shared_ptr<const Run> run, int splitIndex, bool onlyMisclassified, const QString& search = {});
    [[nodiscard]] int sampleAt(int row) const;
    /// Both counts cover the split's mated probes only.
    [[nodiscard]] int countMisclassified() const;
    [[nodiscard]] int countCorrect() const;

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    struct ImageKey {
        /// A column of the split's scores.
        int probe;
        /// 0 for the test image, else the rank of a candidate.
        int rank;

        [[nodiscard]] int toIndex() const { return probe * (candidateCount + 1) + rank; }
        bool operator==(const ImageKey&) const = default;
    };

    struct CachedImage {
        QPixmap pixmap;
        int sample;
    };

    [[nodiscard]] std::size_t tableRowCount() const override { return probeOfRow_.size(); }
    [[nodiscard]] std::size_t tableColumnCount() const override {
        return run_ ? 1 + std::min<std::size_t>(candidateCount, result().people.size()) : 0;
    }
    [[nodiscard]] const SplitResult& result() const { return run_->splits[splitIndex_]; }
    [[nodiscard]] QVariant probeData(int probe, int role) const;
    [[nodiscard]] QVariant candidateData(int probe, int candidateIndex, int role) const;
    [[nodiscard]] QPixmap requestImage(ImageKey key) const;
    void renderRequestedImages();

    std::shared_ptr<const Run> run_;
    std::shared_ptr<PreprocessingCache> inputCache_;
    std::shared_ptr<const NearestSampleFinder> matchFinder_;
    int splitIndex_ = 0;
    std::vector<int> ranks_;
    std::vector<int> probeOfRow_;
    QPixmap blank_{imageSize};
    mutable QCache<int, CachedImage> images_{1000};
    mutable std::vector<ImageKey> requestedKeys_;
    mutable QTimer batchTimer_;
    Job renderJob_{this};
};

} // namespace facefactor
