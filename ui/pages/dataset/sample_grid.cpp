#include "ui/pages/dataset/sample_grid.h"

#include "ui/style/colors.h"

#include <QHeaderView>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QStyledItemDelegate>

namespace facefactor {
namespace {

constexpr int samplePadding = 3;

QFont makeSampleTagFont(QFont font) {
    font.setPointSizeF(font.pointSizeF() * 0.8);
    return font;
}

/// Every annotation has text or a symbol, so that none depends on color alone.
class SampleDelegate : public QStyledItemDelegate {
public:
    SampleDelegate(const DatasetViewModel& viewModel, const SampleGridModel& model, QObject* parent)
        : QStyledItemDelegate(parent), viewModel_(viewModel), model_(model) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const auto sample = model_.sampleAt(index);
        if (!sample)
            return;
        const Sample& shown = viewModel_.dataset()->samples[*sample];
        painter->save();
        painter->setFont(makeSampleTagFont(option.font));
        const bool isSelected = option.state.testFlag(QStyle::State_Selected);
        if (isSelected)
            painter->fillRect(option.rect, option.palette.highlight());

        const int lineHeight = painter->fontMetrics().height();
        const auto face = index.data(Qt::DecorationRole).value<QPixmap>();
        const QRect frame = QStyle::alignedRect(Qt::LeftToRight, Qt::AlignHCenter | Qt::AlignBottom,
                                                face.deviceIndependentSize().toSize(),
                                                option.rect.adjusted(0, samplePadding, 0, -samplePadding - lineHeight));
        painter->setOpacity(shown.isExcluded ? 0.25 : 1);
        painter->drawPixmap(frame.topLeft(), face);
        painter->setOpacity(1);

        auto [word, color] = makeRoleTag(*sample, option.palette);
        const QRect tag(frame.left(), frame.bottom() + 1, frame.width(), lineHeight);
        if (!word.isEmpty()) {
            painter->fillRect(tag, option.palette.base());
            color.setAlpha(80);
            painter->fillRect(tag, color);
            painter->setPen(option.palette.color(QPalette::Text));
            painter->drawText(tag, Qt::AlignCenter, word);
        }
        const SampleFlags& flags = viewModel_.flags(*sample);
        if (flags.duplicate)
            drawBadge(*painter, frame, Qt::AlignLeft | Qt::AlignTop, "=", option.palette.color(QPalette::Highlight));
        if (flags.conflictingNeighbor)
            drawBadge(*painter, frame, Qt::AlignRight | Qt::AlignTop, "?", getErrorColor());
        if (shown.weight != 1)
            drawBadge(*painter, frame, Qt::AlignRight | Qt::AlignBottom, "×" + option.locale.toString(shown.weight),
                      option.palette.color(QPalette::Text));
        painter->restore();
    }

private:
    [[nodiscard]] std::pair<QString, QColor> makeRoleTag(int sample, const QPalette& palette) const {
        if (viewModel_.dataset()->samples[sample].isExcluded)
            return {SampleGrid::tr("excluded"), palette.color(QPalette::Mid)};
        switch (viewModel_.role(sample)) {
        case SplitRole::Train:
            return {SampleGrid::tr("train"), getSeriesColor(0)};
        case SplitRole::Test:
            return {SampleGrid::tr("test"), getSeriesColor(1)};
        case SplitRole::LeftOut:
            return {SampleGrid::tr("left out"), palette.color(QPalette::Mid)};
        case SplitRole::Unused:
            break;
        }
        return {};
    }

    static void drawBadge(QPainter& painter, const QRect& frame, Qt::Alignment corner, const QString& text,
                          const QColor& color) {
        const int height = painter.fontMetrics().height() + 2;
        const QSize size(std::max(height, painter.fontMetrics().horizontalAdvance(text) + 6), height);
        const QRect badge = QStyle::alignedRect(Qt::LeftToRight, corner, size, frame.adjusted(1, 1, -1, -1));
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        painter.setBrush(color);
        painter.drawRoundedRect(badge, height / 2.0, height / 2.0);
        painter.setPen(qGray(color.rgb()) > 140 ? Qt::black : Qt::white);
        painter.drawText(badge, Qt::AlignCenter, text);
    }

    const DatasetViewModel& viewModel_;
    const SampleGridModel& model_;
};

/// A flat vertical header of person names.
class PersonHeader : public QHeaderView {
public:
    explicit PersonHeader(QWidget* parent) : QHeaderView(Qt::Vertical, parent) {
        viewport()->setBackgroundRole(QPalette::Base);
        setSectionsClickable(true);
        setSectionResizeMode(Fixed);
        setFixedWidth(fontMetrics().averageCharWidth() * 14);
    }

protected:
    void paintSection(QPainter* painter, const QRect& rect, int section) const override {
        const QString name = model()->headerData(section, Qt::Vertical).toString();
        const QRect inner = rect.adjusted(6, 0, -2, 0);
        painter->fillRect(rect, palette().base());
        painter->setPen(palette().color(QPalette::Text));
        painter->drawText(inner, Qt::AlignVCenter | Qt::TextWrapAnywhere,
                          fontMetrics().elidedText(name, Qt::ElideMiddle, inner.width() * 5 / 2));
    }

    [[nodiscard]] QSize sectionSizeFromContents(int /*section*/) const override { return {width(), 1}; }
};

} // namespace

SampleGrid::SampleGrid(DatasetViewModel& viewModel, SampleGridModel& model) : viewModel_(viewModel), model_(model) {
    setAccessibleName(tr("Images by person"));
    setVerticalHeader(new PersonHeader(this));
    setModel(&model);
    setItemDelegate(new SampleDelegate(viewModel, model, this));
    setShowGrid(false);
    setTabKeyNavigation(false);
    horizontalHeader()->hide();
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    // A scroll bar that appears on demand would change the column count, which can cause a layout loop.
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    setVerticalScrollMode(ScrollPerPixel);

    connect(&viewModel, &DatasetViewModel::opened, this, [this] {
        fitCells();
        scrollToTop();
    });
    connect(&viewModel, &DatasetViewModel::selectionChanged, this, &SampleGrid::showSelection);
    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this, &SampleGrid::reportSelection);
    connect(&model, &QAbstractItemModel::modelReset, this, &SampleGrid::showSelection);
}

void SampleGrid::setThumbnailHeight(int height) {
    thumbnailHeight_ = height;
    fitCells();
}

void SampleGrid::scrollToSample(int sample) {
    updateGeometries();
    scrollTo(model_.indexOf(sample), PositionAtCenter);
}

void SampleGrid::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    fitCells();
}

void SampleGrid::paintEvent(QPaintEvent* event) {
    QTableView::paintEvent(event);
    if (model_.visibleCount() > 0)
        return;
    QPainter painter(viewport());
    painter.setPen(palette().color(QPalette::PlaceholderText));
    painter.drawText(viewport()->rect(), Qt::AlignCenter | Qt::TextWordWrap,
                     tr("No image matches. Clear the search, or choose All images."));
}

void SampleGrid::fitCells() {
    const ImageSize shape = viewModel_.dataset()->workingSize;
    const double aspect =
        std::clamp(std::max(shape.width, 1) / static_cast<double>(std::max(shape.height, 1)), 0.6, 1.6);
    const QSize thumbnail(qRound(thumbnailHeight_ * aspect), thumbnailHeight_);
    const QSize cell =
        thumbnail + QSize(2 * samplePadding, 2 * samplePadding + QFontMetrics(makeSampleTagFont(font())).height());
    const int columns = std::max(1, viewport()->width() / cell.width());
    const bool rowsChange = columns != model_.columnCount() || cell.height() != verticalHeader()->defaultSectionSize();
    const auto topSample = model_.sampleAt(model_.index(rowAt(0), 0));
    model_.setThumbnailSize(thumbnail, devicePixelRatioF());
    horizontalHeader()->setDefaultSectionSize(cell.width());
    verticalHeader()->setDefaultSectionSize(cell.height());
    model_.setColumns(columns);
    if (rowsChange && topSample) {
        updateGeometries();
        scrollTo(model_.indexOf(*topSample), PositionAtTop);
    }
    viewport()->update();
}

void SampleGrid::showSelection() {
    if (isSyncing_)
        return;
    const QScopedValueRollback syncing(isSyncing_, true);
    // Adjacent cells are merged into ranges, because painting a cell searches all ranges.
    std::vector<std::pair<QModelIndex, QModelIndex>> runs;
    for (const int sample : viewModel_.selection()) {
        const QModelIndex index = model_.indexOf(sample);
        if (!index.isValid())
            continue;
        if (!runs.empty() && runs.back().second.row() == index.row() &&
            runs.back().second.column() + 1 == index.column())
            runs.back().second = index;
        else
            runs.emplace_back(index, index);
    }
    QItemSelection selection;
    for (const auto& [first, last] : runs)
        selection.select(first, last);
    // A full repaint is much faster than computing the region of thousands of ranges.
    const QSignalBlocker blocker(selectionModel());
    selectionModel()->reset();
    selectionModel()->select(selection, QItemSelectionModel::Select);
    if (!runs.empty())
        selectionModel()->setCurrentIndex(runs.front().first, QItemSelectionModel::NoUpdate);
    viewport()->update();
}

void SampleGrid::reportSelection() {
    const QScopedValueRollback syncing(isSyncing_, true);
    Indices samples;
    for (const QModelIndex& index : selectionModel()->selectedIndexes()) {
        if (const auto sample = model_.sampleAt(index))
            samples.push_back(*sample);
    }
    viewModel_.select(std::move(samples));
}

} // namespace facefactor
