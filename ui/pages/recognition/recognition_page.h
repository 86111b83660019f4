#pragma once

#include "core/experiment/run.h"
#include "ui/jobs/job.h"
#include "ui/widgets/page_stack.h"

class QDoubleSpinBox;
class QMimeData;
class QPushButton;

namespace facefactor {

class AttendanceView;
class CameraFeed;
class Document;
class IdentificationView;
class LiveIdentification;
class PeoplePanel;
class PersonDialog;
class PhotoList;
class ErrorLabel;

/// Identifies the faces in photos from files, the clipboard, a camera or a video. Until the user supplies a photo, it
/// shows one of the run's test images. Without a model, naming a face makes one.
class RecognitionPage : public PageStack {
    Q_OBJECT

public:
    explicit RecognitionPage(Document& document);

    void chooseImage();
    /// `paths` may contain files and directories, or be one video file.
    void openImages(const QStringList& paths);
    /// Opens the image data, files or directories of a paste or drop. `mime` may be null.
    void openMimeData(const QMimeData* mime);
    void openVideo(const QString& path);
    /// Detects faces again with the document's network if there is no model, as after its download.
    void updateNetwork();
    /// An empty `buttonText` means that no stream runs.
    void setStreamButtonText(const QString& buttonText);
    void stopCamera();
    void connectPeoplePanel();
    void applyEditedModel(const std::shared_ptr<const Model>& model);

signals:
    void photosOpened();
    /// The user asked for a directory while there is no model.
    void datasetRequested();

protected:
    void hideEvent(QHideEvent* event) override;

private:
    void setRun(std::shared_ptr<const Run> run);
    void updateEmptyMessage();
    QLayout* buildToolbar();
    QPushButton* buildPeopleButton();
    void connectCamera();
    void resetSource();
    void showAttendance();
    void tryNextTestImage();
    void enrollFromPhotos();
    void openPersonDialog(PersonDialog* dialog, int person);

    Document& document_;
    std::shared_ptr<const Run> run_;
    std::weak_ptr<const Model> lastEdit_;
    bool hasUserPhoto_ = false;
    std::size_t shownTestImageCount_ = 0;
    PhotoList* list_;
    AttendanceView* attendance_;
    PeoplePanel* people_;
    IdentificationView* identificationView_;
    CameraFeed* camera_;
    LiveIdentification* live_;
    /// The caption of the stream's frames.
    QString streamName_;
    ErrorLabel* errorLabel_;
    QPushButton* cameraButton_;
    QPushButton* tryTestImage_;
    QPushButton* peopleButton_ = nullptr;
    QDoubleSpinBox* targetFpir_;
    Job listingJob_{this};
    Job enrollmentJob_{this};
};

} // namespace facefactor
