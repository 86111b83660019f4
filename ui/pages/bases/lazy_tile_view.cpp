#include "ui/pages/bases/lazy_tile_view.h"

#include "ui/pages/bases/basis_rendering.h"

#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QWheelEvent>

namespace facefactor {
namespace {

constexpr int lazyTileMargin = 3;

class LazyTileDelegate : public QStyledItemDelegate {
public:
    explicit LazyTileDelegate(LazyTileView* view) : QStyledItemDelegate(view), view_(view) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const bool isSelected = option.state.testFlag(QStyle::State_Selected);
        const QRect inner = option.rect.adjusted(lazyTileMargin, lazyTileMargin, -lazyTileMargin, 0);
        painter->save();
        if (isSelected)
            painter->fillRect(option.rect, option.palette.highlight());
        else if (option.state.testFlag(QStyle::State_MouseOver))
            painter->fillRect(option.rect, option.palette.mid());
        const QRect image = drawScaledImage(*painter, {inner.topLeft(), view_->iconSize()},
                                            index.data(Qt::DecorationRole).value<QImage>());
        painter->setPen(option.palette.color(QPalette::Mid));
        painter->drawRect(image.adjusted(0, 0, -1, -1));
        painter->setPen(option.palette.color(isSelected ? QPalette::HighlightedText : QPalette::Text));
        painter->drawText(inner, Qt::AlignHCenter | Qt::AlignBottom | Qt::TextSingleLine,
                          option.fontMetrics.elidedText(index.data().toString(), Qt::ElideMiddle, inner.width()));
        painter->restore();
    }

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& /*index*/) const override {
        return view_->cellSize(view_->iconSize());
    }

private:
    LazyTileView* view_;
};

} // namespace

LazyTileView::LazyTileView(const QString& name) : model_(new LazyTileModel(this)) {
    setAccessibleName(name);
    QFont smaller = font();
    smaller.setPointSizeF(0.85 * smaller.pointSizeF());
    setFont(smaller);
    setFlow(LeftToRight);
    setWrapping(true);
    setResizeMode(Adjust);
    setUniformItemSizes(true);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setAttribute(Qt::WA_Hover);
    setItemDelegate(new LazyTileDelegate(this));
    setModel(model_);
}

void LazyTileView::setImageSize(QSize size) {
    if (size == iconSize())
        return;
    setIconSize(size);
    setGridSize(cellSize(size));
    verticalScrollBar()->setSingleStep(size.height() / 3);
    if (selectedRow() >= 0)
        scrollTo(currentIndex());
}

QSize LazyTileView::cellSize(QSize imageSize) const {
    return imageSize + QSize(2 * lazyTileMargin, lazyTileMargin + fontMetrics().height() + 1);
}

int LazyTileView::selectedRow() const {
    return selectedIndexes().value(0).row();
}

void LazyTileView::setSelectedRow(int row) {
    if (row == selectedRow())
        return;
    const QScopedValueRollback guard(isSelectingProgrammatically_, true);
    selectionModel()->setCurrentIndex(model_->index(row), QItemSelectionModel::ClearAndSelect);
}

void LazyTileView::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) {
    QListView::selectionChanged(selected, deselected);
    if (!isSelectingProgrammatically_)
        emit rowSelected(selectedRow());
}

void LazyTileView::wheelEvent(QWheelEvent* event) {
    if (event->modifiers().testFlag(Qt::ControlModifier))
        emit zoomRequested(event->angleDelta().y() / double{QWheelEvent::DefaultDeltasPerStep});
    else
        QListView::wheelEvent(event);
}

void LazyTileView::resizeEvent(QResizeEvent* event) {
    QListView::resizeEvent(event);
    emit resized();
}

} // namespace facefactor
