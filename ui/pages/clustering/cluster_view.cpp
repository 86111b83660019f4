#include "ui/pages/clustering/cluster_view.h"

#include "ui/plots/figure_provider.h"
#include "ui/style/colors.h"

#include <QHeaderView>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>

namespace facefactor {
namespace {

constexpr QSize clusterCellSize = ClusterGridModel::faceSize + QSize(8, 8);

class ClusterFaceDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const auto face = index.data(Qt::DecorationRole).value<QPixmap>();
        QRect target({}, face.deviceIndependentSize().toSize());
        target.moveCenter(option.rect.center());
        if (option.state.testFlag(QStyle::State_Selected))
            painter->fillRect(option.rect, option.palette.highlight());
        if (index.data(ClusterGridModel::mismatchRole).toBool())
            painter->fillRect(target.adjusted(-3, -3, 3, 3), getErrorColor());
        painter->drawPixmap(target, face);
    }
};

} // namespace

ClusterView::ClusterView(const QString& name) : model_(new ClusterGridModel(this)) {
    setObjectName(name);
    setAccessibleName(tr("Groups and their faces"));
    setModel(model_);
    setItemDelegate(new ClusterFaceDelegate(this));
    setShowGrid(false);
    setTabKeyNavigation(false);
    setSelectionMode(ExtendedSelection);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    // A scroll bar that appears on demand would change the column count.
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    horizontalHeader()->hide();
    horizontalHeader()->setDefaultSectionSize(clusterCellSize.width());
    verticalHeader()->setDefaultSectionSize(clusterCellSize.height());
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    verticalHeader()->setTextElideMode(Qt::ElideMiddle);
    verticalHeader()->setFixedWidth(fontMetrics().averageCharWidth() * 28);
    new FigureProvider(this, [this] {
        // Exports up to six rows, starting at the first visible one.
        ImageSheet sheet{ImageSheet::Layout::Rows};
        for (int row = std::max(rowAt(0), 0); row < model_->rowCount() && sheet.blocks.size() < 6; ++row) {
            ImageBlock& block = sheet.blocks.emplace_back(
                model_->headerData(row, Qt::Vertical, Qt::DisplayRole).toString().replace('\n', ", "));
            for (int column = 0; model_->sampleAt(model_->index(row, column)) >= 0; ++column)
                block.images.push_back(model_->index(row, column).data(Qt::DecorationRole).value<QPixmap>().toImage());
        }
        return FigureProvider::makeConstantFactory(sheet);
    });
    connect(this, &QTableView::activated, this, [this](const QModelIndex& index) {
        if (const int sample = model_->sampleAt(index); sample >= 0)
            emit sampleActivated(sample);
    });
}

void ClusterView::setClusters(const std::shared_ptr<const Dataset>& dataset, const ClusteringResult& clustering) {
    // The scroll position is preserved across edits.
    const int scrollPosition = verticalScrollBar()->value();
    model_->setClusters(dataset, clustering);
    updateGeometries();
    verticalScrollBar()->setValue(scrollPosition);
}

Indices ClusterView::selectedSamples() const {
    Indices samples;
    for (const QModelIndex& index : selectedIndexes())
        samples.push_back(model_->sampleAt(index));
    std::erase(samples, -1);
    return samples;
}

void ClusterView::selectSample(int sample) {
    for (int row = 0; row < model_->rowCount(); ++row) {
        for (int column = 0; column < model_->columnCount(); ++column) {
            if (const QModelIndex index = model_->index(row, column); model_->sampleAt(index) == sample) {
                selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect);
                scrollTo(index, PositionAtTop);
                return;
            }
        }
    }
}

void ClusterView::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    model_->setColumnCount(std::max(1, viewport()->width() / clusterCellSize.width()));
}

} // namespace facefactor
