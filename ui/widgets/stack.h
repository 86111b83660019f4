#pragma once

#include <QStackedWidget>

namespace facefactor {

/// A QStackedWidget without height-for-width. Qt's queries every page, including hidden ones, several times per nesting
/// level whenever any label in the window changes.
class Stack : public QStackedWidget {
public:
    using QStackedWidget::QStackedWidget;

    [[nodiscard]] bool hasHeightForWidth() const override { return false; }
    [[nodiscard]] QSize sizeHint() const override { return minimumSizeHint(); }
};

} // namespace facefactor
