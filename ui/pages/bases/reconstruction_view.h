#pragma once

#include "core/report/inspection/reconstruction.h"
#include "core/report/inspection/run_faces.h"
#include "ui/widgets/stack.h"

class QLabel;

namespace facefactor {

class ScaledImageView;
class Job;
class LazyTileView;
class CoefficientEditor;
class StepPlayer;

/// Reconstructs a selected face from a run's bases. Computation is deferred while it is hidden.
class ReconstructionView : public Stack {
    Q_OBJECT

public:
    ReconstructionView();

    /// A null `run` clears the view.
    void setRun(std::shared_ptr<const Run> run);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makeWorkspace();
    void listFaces();
    void fitFace(int row);
    void showFit();
    void showReconstruction();
    void showMessage(const QString& message);

    QLabel* message_;
    LazyTileView* picker_;
    QWidget* workspace_ = nullptr;
    QLabel* title_;
    QLabel* error_;
    QLabel* explanation_;
    ScaledImageView* original_;
    ScaledImageView* reconstruction_;
    ScaledImageView* residual_;
    StepPlayer* player_;
    CoefficientEditor* coefficientEditor_;
    Job* job_;

    std::shared_ptr<const Run> run_;
    std::shared_ptr<const std::vector<RunFace>> faces_;
    /// Kept across runs, so that methods can be compared on the same face.
    std::string selectedName_;
    BasisEncoding parts_;
};

} // namespace facefactor
