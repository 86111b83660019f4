#pragma once

#include "core/biometrics/enrollment.h"
#include "core/io/images/file_identification.h"
#include "core/io/images/image_reader.h"
#include "core/report/figures/explanation_sheet.h"
#include "ui/jobs/job.h"
#include "ui/models/photo_identification.h"

#include <QDeadlineTimer>
#include <QWidget>

class QLabel;
class QTabWidget;

namespace facefactor {

class IdentificationPanel;
class CorruptionForm;
class PhotoView;
struct LiveFrame;

struct Probe {
    QString name;
    /// Called in a worker thread.
    std::function<DecodedPhoto(PhotoDetail)> read;
    /// True for a camera frame, which replaces the previous one without clearing the view.
    bool isLive = false;
};

/// Shows one photo with its detected faces and identification results, updated when a box or slider changes.
class IdentificationView : public QWidget {
    Q_OBJECT

public:
    /// `belowPhoto` is placed under the photo. `groupPhotoView` is the tab shown for a photo with many faces, and
    /// `peopleView` the one shown after a face is named.
    IdentificationView(QWidget* belowPhoto, QWidget* groupPhotoView, QWidget* peopleView);

    /// Repeats face detection unless `keepsBoxes` is true. `model` may be null.
    void setModel(std::shared_ptr<const Model> model, bool keepsBoxes);
    void setProbe(std::optional<Probe> probe);
    /// The network that detects faces while there is no model. Without its files, none are detected.
    void setDefaultNetwork(const EmbeddingModel& network);
    /// Shows a frame with its tracked faces. They are not explained until endLiveFrames().
    void showLiveFrame(const QString& sourceName, const LiveFrame& frame);
    /// Turns the last live frame, if one is shown, into a still photo.
    void endLiveFrames();
    void setTargetFpir(double rate);
    /// The selected face, without synthetic corruption.
    [[nodiscard]] std::optional<EnrollmentSample> selectedFace() const;
    /// The rank-1 candidate for the selected face, or `unlabeled` if there is no result.
    [[nodiscard]] int nearestPerson() const;
    /// Like nearestPerson(), but only if the decision is a match or a possible match.
    [[nodiscard]] int getMatchedPerson() const;
    /// Selects the unsuppressed face whose rank-1 candidate is `person`, if any.
    void selectFaceByPerson(int person);
    [[nodiscard]] const std::optional<Probe>& probe() const { return probe_; }
    [[nodiscard]] double targetFpir() const { return targetFpir_; }
    /// In the pixels of the probe's gray image.
    [[nodiscard]] std::optional<FaceBox> selectedBox() const {
        return faces_.empty() ? std::nullopt : std::optional(faces_[selected_]);
    }
    [[nodiscard]] QString photoName() const { return probe_ ? probe_->name : QString(); }
    /// The results without synthetic corruption; empty while they are being computed.
    [[nodiscard]] std::vector<IdentifiedFile> results() const;

signals:
    /// The user edits a box or is about to name a face, for which a stream must stop.
    void stillFrameRequested();
    void faceNamed(const QString& name, const QString& photoName, const std::shared_ptr<const facefactor::Photo>& photo,
                   const facefactor::FaceBox& box);
    void resultsChanged();
    void hasFaceChanged(bool hasFace);
    void explanationRequested(const std::shared_ptr<const facefactor::Model>& model, const facefactor::NamedFace& probe,
                              const QString& decision);

private:
    void detectFaces();
    void setFaces(std::vector<FaceBox> faces, int selected);
    void setBox(int index, const FaceBox& box);
    void identifyFaces();
    void showResults();
    void clear(const QString& heading, const QString& detail = {});

    std::shared_ptr<const Model> model_;
    const EmbeddingModel* defaultNetwork_ = nullptr;
    std::optional<Probe> probe_;
    bool isStreaming_ = false;
    /// While streaming, the panel is not updated before this deadline.
    QDeadlineTimer panelDeadline_;
    std::shared_ptr<const Photo> photo_;
    std::vector<FaceBox> faces_;
    int selected_ = 0;
    /// The displayed results, which include the corruption while the sliders are visible.
    PhotoIdentification displayed_;
    /// The results without corruption, for attendance, export and enrollment.
    std::vector<IdentificationResult> cleanResults_;
    /// The model, photo or boxes have changed since the job for `cleanResults_` started.
    bool areCleanResultsStale_ = true;
    /// An input changed while the identification job was running.
    bool isStale_ = false;
    double targetFpir_ = defaultFalseAcceptRate;
    PhotoView* view_;
    QLabel* name_;
    CorruptionForm* sliders_;
    IdentificationPanel* panel_;
    QTabWidget* views_;
    /// The scale from the decoded grayscale image's pixels to the source file's.
    float fileScale_ = 1;
    Job detectionJob_{this};
    Job identificationJob_{this};
};

} // namespace facefactor
