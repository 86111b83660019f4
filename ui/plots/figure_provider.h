#pragma once

#include "core/report/figures/figure.h"

#include <QWidget>

#include <functional>

namespace facefactor {

/// Marks its parent widget as exportable as a figure, under the widget's accessible name.
class FigureProvider : public QObject {
    Q_OBJECT

public:
    /// Runs in a worker thread, so it must own the data that it reads.
    using Factory = std::function<Figure()>;

    FigureProvider(QWidget* widget, std::function<Factory()> prepare) : QObject(widget), prepare_(std::move(prepare)) {}

    [[nodiscard]] QWidget& widget() const { return *static_cast<QWidget*>(parent()); }
    [[nodiscard]] Factory factory() const { return prepare_(); }

    /// A factory that returns a copy of `figure`.
    static Factory makeConstantFactory(Figure figure) {
        return [captured = std::move(figure)] { return captured; };
    }

private:
    std::function<Factory()> prepare_;
};

} // namespace facefactor
