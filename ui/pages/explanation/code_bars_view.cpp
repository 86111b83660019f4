#include "ui/pages/explanation/code_bars_view.h"

#include "ui/style/colors.h"

#include <QPainter>

#include <algorithm>

namespace facefactor {

CodeBarsView::CodeBarsView() {
    setAccessibleName(tr("Features of this face and of the two people"));
    setMinimumSize(200, 4 * fontMetrics().height());
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void CodeBarsView::setBars(CodeBars bars) {
    bars_ = std::move(bars);
    setAccessibleDescription(bars_.rowNames.join("; ").replace('\n', ", "));
    update();
}

void CodeBarsView::paintEvent(QPaintEvent* /*event*/) {
    constexpr int gap = 6;
    if (bars_.values.size() == 0)
        return;
    const QFontMetrics metrics = fontMetrics();
    const int nameWidth = 17 * metrics.averageCharWidth();
    const QRectF area(nameWidth + gap, 0, width() - nameWidth - gap, height() - metrics.height());
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    QColor bandColor = palette().color(QPalette::Text);
    bandColor.setAlphaF(0.13F);
    int labelEnd = 0;
    for (const auto& [column, label] : bars_.markedColumns) {
        const QRectF band = bars_.getColumnRect(area, column);
        painter.fillRect(band, bandColor);
        const int labelWidth = metrics.horizontalAdvance(label);
        const int left = std::max(std::min(qRound(band.center().x()) - labelWidth / 2, width() - labelWidth), labelEnd);
        painter.drawText(left, height() - metrics.descent(), label);
        labelEnd = left + labelWidth + 3;
    }
    const double rowHeight = area.height() / static_cast<double>(bars_.values.rows());
    for (int row = 0; row < bars_.values.rows(); ++row) {
        for (const QRectF& bar : bars_.layOutRow(area, row))
            painter.fillRect(bar, getSeriesColor(row));
        QStringList lines = bars_.rowNames[row].split('\n');
        for (QString& line : lines)
            line = metrics.elidedText(line, Qt::ElideMiddle, nameWidth);
        painter.drawText(QRectF(0, row * rowHeight, nameWidth, rowHeight), Qt::AlignRight | Qt::AlignVCenter,
                         lines.join('\n'));
    }
}

} // namespace facefactor
