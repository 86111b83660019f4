#pragma once

#include "core/report/charts/rank_diagram.h"

#include <QWidget>

namespace facefactor {

/// Shows a critical-difference diagram in the palette's text color. It can be exported as a figure.
class RankDiagramPlot : public QWidget {
    Q_OBJECT

public:
    RankDiagramPlot();

    void setDiagram(RankDiagram diagram);
    [[nodiscard]] const RankDiagram& diagram() const { return diagram_; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    RankDiagram diagram_;
};

} // namespace facefactor
