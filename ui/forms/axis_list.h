#pragma once

#include "core/experiment/sweep/sweep.h"

#include <QWidget>

class QLineEdit;
class QVBoxLayout;

namespace facefactor {

/// Editor for an experiment's sweep axes, with one line edit of values per axis.
class AxisList : public QWidget {
    Q_OBJECT

public:
    explicit AxisList(QWidget* parent = nullptr);

    [[nodiscard]] std::vector<SweepAxis> axes() const;
    void setAxes(const std::vector<SweepAxis>& axes);
    /// Adds an axis for the setting `key`, with initial values derived from `methods`.
    void addAxis(const std::string& key, const std::vector<SweepMethod>& methods);

signals:
    void changed();

private:
    void addRow(const SweepAxis& sweptAxis);

    QVBoxLayout* layout_;
    /// Pairs of axis key and editor. The editor's object name is "values of KEY", and its parent is the row widget.
    std::vector<std::pair<std::string, QLineEdit*>> fields_;
};

} // namespace facefactor
