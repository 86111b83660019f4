#include "ui/plots/rank_diagram_plot.h"

#include "core/report/figures/figure_export.h"
#include "core/report/figures/layout.h"
#include "ui/plots/figure_provider.h"

#include <QPainter>

#include <algorithm>

namespace facefactor {

RankDiagramPlot::RankDiagramPlot() {
    setAccessibleName(tr("Critical difference"));
    setToolTip(tr("Each method's mean rank over the datasets; 1 is the best. A thick line joins methods that do not "
                  "differ significantly."));
    setMinimumSize(240, 100);
    new FigureProvider(this, [this] { return FigureProvider::makeConstantFactory(diagram_); });
}

void RankDiagramPlot::setDiagram(RankDiagram diagram) {
    diagram_ = std::move(diagram);
    update();
}

void RankDiagramPlot::paintEvent(QPaintEvent* /*event*/) {
    if (diagram_.entries.empty())
        return;
    const double textScale = fontInfo().pixelSize() / Drawing::fontSize;
    Drawing drawing = layOutFigure(diagram_, width() / textScale);
    for (auto& shape : drawing.shapes) {
        if (auto* line = get_if<Drawing::Line>(&shape))
            line->color = palette().color(QPalette::WindowText);
        else if (auto* text = get_if<Drawing::Text>(&shape))
            text->color = palette().color(QPalette::WindowText);
    }
    const double scale = std::min(textScale, height() / drawing.size.height());
    QPainter painter(this);
    painter.translate((width() - scale * drawing.size.width()) / 2, (height() - scale * drawing.size.height()) / 2);
    painter.scale(scale, scale);
    paintShapes(painter, drawing);
}

} // namespace facefactor
