#pragma once

#include <QAbstractListModel>
#include <QCache>
#include <QImage>

#include <functional>

namespace facefactor {

/// A list of tiles given by callbacks. Each callback takes a row, and must own the data that it reads.
struct LazyTiles {
    int count = 0;
    std::function<QImage(int)> render{};
    std::function<QString(int)> label{};
    /// Plain text, for the tooltip and for screen readers.
    std::function<QString(int)> description{};
};

/// Renders and caches tiles on demand, so that replacing the list costs only as much as its visible tiles.
class LazyTileModel : public QAbstractListModel {
    Q_OBJECT

public:
    using QAbstractListModel::QAbstractListModel;

    /// Views keep their scroll position and selection if the tile count is unchanged.
    void setTiles(LazyTiles tiles);

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;

private:
    static constexpr qsizetype maxCacheBytes = 32 << 20;

    [[nodiscard]] QImage image(int row) const;

    LazyTiles tiles_;
    mutable QCache<int, QImage> images_{maxCacheBytes};
};

} // namespace facefactor
