#pragma once

#include "ui/models/lazy_tile_model.h"

#include <QListView>

namespace facefactor {

/// A wrapping grid of equally sized, labeled images.
class LazyTileView : public QListView {
    Q_OBJECT

public:
    explicit LazyTileView(const QString& name);

    void setTiles(LazyTiles tiles) { model_->setTiles(std::move(tiles)); }
    void setImageSize(QSize size);
    /// The size of a grid cell for an image of the given size, including its label and margins.
    [[nodiscard]] QSize cellSize(QSize imageSize) const;
    /// The selected row, or -1.
    [[nodiscard]] int selectedRow() const;
    /// Selects `row`, or clears the selection for -1, without emitting rowSelected().
    void setSelectedRow(int row);

signals:
    /// The user selected this row, or -1 for none.
    void rowSelected(int row);
    /// Emitted for Ctrl+wheel. One wheel step is 1.
    void zoomRequested(double notches);
    void resized();

protected:
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;
    void wheelEvent(QWheelEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    LazyTileModel* model_;
    bool isSelectingProgrammatically_ = false;
};

} // namespace facefactor
