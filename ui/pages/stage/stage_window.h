#pragma once

#include "core/io/downloads/download.h"
#include "ui/jobs/job.h"
#include "ui/pages/stage/stage_painter.h"

#include <QWidget>

class QMimeData;
class QPushButton;
class QSlider;

namespace facefactor {

class CameraFeed;
class DegradationForm;
class ErrorLabel;
class SaveQueue;
class StageView;

/// A top-level window that shows each step from a photo to its decision or reconstruction, in large type.
class StageWindow : public QWidget {
    Q_OBJECT

public:
    StageWindow(StageMode mode, SaveQueue& saves, QWidget* parent);

    void setModel(std::shared_ptr<const Model> model, const IdentificationOptions& options = {});
    /// Sets the model of trainRebuildModel(), asynchronously. Offers `realFaces` unless they are installed.
    void startRebuildTraining(const Download& realFaces);
    /// Stops the camera. The photo is read as soon as there is a model.
    void setSource(StageSource source);
    void openFile(const QString& path);
    /// Opens the first file, or else the image data, of a paste or drop. `mime` may be null.
    void openMimeData(const QMimeData* mime);
    /// Whether the displayed frame is older than the inputs.
    [[nodiscard]] bool isBusy() const { return frameJob_.isRunning() || trainingJob_.isRunning(); }

signals:
    void realFacesRequested();

protected:
    bool focusNextPrevChild(bool isForward) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QLayout* buildToolbar();
    QLayout* buildBasisControls();
    void connectCamera();
    void stopCamera();
    void updateFrame();
    void showFrame(StageFrame frame, bool isNewPhoto);
    void playReconstruction();
    void saveImage();

    SaveQueue& saves_;
    std::shared_ptr<const Model> model_;
    IdentificationOptions options_;
    std::optional<StageSource> source_;
    /// Unset until `source_` has been read for `model_`.
    std::optional<StagePhoto> photo_;
    /// The degradation changed while `frameJob_` was running.
    bool isStale_ = false;
    StageView* view_;
    DegradationForm* form_;
    ErrorLabel* errorLabel_;
    CameraFeed* camera_;
    QPushButton* cameraButton_;
    QPushButton* realFacesButton_;
    QPushButton* playButton_;
    QSlider* basisCount_;
    QTimer playTimer_;
    Job frameJob_{this};
    Job trainingJob_{this};
};

} // namespace facefactor
