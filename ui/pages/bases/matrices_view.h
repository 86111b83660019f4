#pragma once

#include "core/experiment/run.h"
#include "ui/widgets/stack.h"

class QComboBox;
class QLabel;

namespace facefactor {

class ScaledImageView;
class PersonHeatMap;

/// Heat maps of a run's kernel matrices and neighbor graphs, one at a time. Drawing is deferred while it is hidden.
class MatricesView : public Stack {
    Q_OBJECT

public:
    MatricesView();

    /// A null `run` clears the view.
    void setRun(std::shared_ptr<const Run> run);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void showMatrix();
    void showCell(int row, int column);
    [[nodiscard]] const MatrixPreview& matrix() const;

    QLabel* message_;
    QComboBox* choice_;
    QLabel* explanation_;
    QLabel* cell_;
    ScaledImageView* rowFace_;
    ScaledImageView* columnFace_;
    PersonHeatMap* map_;
    std::shared_ptr<const Run> run_;
};

} // namespace facefactor
