#include "ui/models/lazy_tile_model.h"

#include "ui/style/plain_tool_tip.h"

namespace facefactor {

void LazyTileModel::setTiles(LazyTiles tiles) {
    const bool resizes = tiles.count != tiles_.count;
    if (resizes)
        beginResetModel();
    tiles_ = std::move(tiles);
    images_.clear();
    if (resizes)
        endResetModel();
    else if (tiles_.count > 0)
        emit dataChanged(index(0), index(tiles_.count - 1));
}

int LazyTileModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : tiles_.count;
}

QVariant LazyTileModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    switch (role) {
    case Qt::DisplayRole:
        return tiles_.label(index.row());
    case Qt::DecorationRole:
        return image(index.row());
    case Qt::ToolTipRole:
        return makePlainToolTip(tiles_.description(index.row()));
    case Qt::AccessibleTextRole:
        return tiles_.description(index.row());
    default:
        return {};
    }
}

QImage LazyTileModel::image(int row) const {
    if (const QImage* cached = images_.object(row))
        return *cached;
    // QPainter scales RGB32 fastest.
    QImage drawn = tiles_.render(row).convertToFormat(QImage::Format_RGB32);
    images_.insert(row, new QImage(drawn), drawn.sizeInBytes());
    return drawn;
}

} // namespace facefactor
