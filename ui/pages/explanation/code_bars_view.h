#pragma once

#include "core/report/figures/figure.h"

#include <QWidget>

namespace facefactor {

/// Draws CodeBars, with each row's name at its left and the labels of the marked columns below.
class CodeBarsView : public QWidget {
    Q_OBJECT

public:
    CodeBarsView();

    void setBars(CodeBars bars);
    [[nodiscard]] const CodeBars& bars() const { return bars_; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    CodeBars bars_;
};

} // namespace facefactor
