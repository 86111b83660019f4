#pragma once

#include "core/estimators/selection/basis_matching.h"
#include "core/report/inspection/basis_scores.h"
#include "ui/document/run_entry.h"

#include <QWidget>

class QLabel;

namespace facefactor {

class BasisLegend;
class Job;
class LazyTileView;

enum class BasisOrder { AsLearned, Energy, Sparseness, Separation };

/// A grid of one run's bases at one training snapshot, with the run's caption and warnings.
class BasisPane : public QWidget {
    Q_OBJECT

public:
    static constexpr int minTileWidth = 24;
    static constexpr int maxTileWidth = 320;

    explicit BasisPane(const QString& name);

    /// Shows the finished bases; an entry without a run clears the pane.
    void setEntry(const RunEntry& entry);
    void showLive(const BasisSnapshot& snapshot);
    /// Takes an index into the run's history; the history's size selects the final model.
    void setSnapshotIndex(int snapshotIndex);
    void setOrder(BasisOrder order);
    /// Overrides the order: row i shows `rows.indices[i]` with its correlation, or nothing if that is `unmatched`. The
    /// remaining bases follow. Empty indices restore the order.
    void setAlignment(BasisMatching rows);
    void setTileWidth(int width);
    void setSelectedBasis(int basis);

    [[nodiscard]] const RunEntry& entry() const { return entry_; }
    [[nodiscard]] const BasisScores& scores() const { return scores_; }
    /// The basis in each row of the grid.
    [[nodiscard]] const Indices& basisOrder() const { return basisOfRow_; }
    [[nodiscard]] int lastSnapshotIndex() const;
    /// -1 for none.
    [[nodiscard]] int selectedBasis() const { return selectedBasis_; }
    /// The basis in the current snapshot; null if the snapshot has no such basis.
    [[nodiscard]] QImage image(int basis) const { return frame_.image(basis); }
    [[nodiscard]] bool hasBases() const { return frame_.count() > 0; }
    /// The largest tile width, in pixels, at which all bases fit; otherwise a minimum readable width.
    [[nodiscard]] int computeFittingTileWidth() const;

    /// One line for each available score of `basis`.
    [[nodiscard]] static QStringList formatScores(const BasisScores& scores, int basis);

signals:
    void basisSelected();
    /// The bases or their scores have changed.
    void changed();
    void zoomRequested(double notches);
    void resized();

private:
    struct Frame {
        std::shared_ptr<const Matrix> images{};
        ImageSize size{1, 1};
        bool isSigned = false;

        [[nodiscard]] int count() const;
        [[nodiscard]] QImage image(int basis) const;
    };

    void showFrame(Frame frame);
    void showTexts(const QString& title, const QString& caption, const QStringList& notes);
    void refresh();
    [[nodiscard]] Vector sortKeys() const;
    [[nodiscard]] QSize imageSize(int width) const;

    QLabel* title_;
    QLabel* caption_;
    QLabel* notes_;
    QLabel* empty_;
    BasisLegend* legend_;
    LazyTileView* grid_;
    Job* scoringJob_;

    RunEntry entry_;
    Frame frame_;
    BasisScores scores_;
    BasisOrder order_ = BasisOrder::AsLearned;
    BasisMatching alignment_;
    Indices basisOfRow_;
    int selectedBasis_ = -1;
    int tileWidth_ = minTileWidth;
};

} // namespace facefactor
