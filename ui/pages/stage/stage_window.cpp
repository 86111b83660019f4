#include "ui/pages/stage/stage_window.h"

#include "core/base/error.h"
#include "core/io/files/qt_text.h"
#include "ui/document/rebuild_model.h"
#include "ui/jobs/camera_feed.h"
#include "ui/jobs/save_queue.h"
#include "ui/pages/stage/degradation_form.h"
#include "ui/pages/stage/stage_view.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/job_bar.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/message_bar.h"
#include "ui/widgets/primary_button.h"
#include "ui/widgets/tab_order.h"

#include <QApplication>
#include <QClipboard>
#include <QMimeData>
#include <QSaveFile>
#include <QShortcut>
#include <QSlider>
#include <QtEvents>

namespace facefactor {
namespace {

QImage cropCenterSquare(const QImage& image) {
    const int side = std::min(image.width(), image.height());
    const QImage square = image.copy((image.width() - side) / 2, (image.height() - side) / 2, side, side);
    return side > maxStagePhotoSide ? square.scaledToWidth(maxStagePhotoSide, Qt::SmoothTransformation) : square;
}

} // namespace

StageWindow::StageWindow(StageMode mode, SaveQueue& saves, QWidget* parent)
    : QWidget(parent, Qt::Window), saves_(saves), view_(new StageView(mode)), form_(new DegradationForm),
      errorLabel_(new ErrorLabel(this)), camera_(new CameraFeed(this)), cameraButton_(new QPushButton(tr("&Camera"))),
      realFacesButton_(makePrimaryButton("use real faces")), playButton_(new QPushButton(tr("Pla&y"))),
      basisCount_(new QSlider(Qt::Horizontal)) {
    setWindowTitle(mode == StageMode::Identification ? tr("Stage") : tr("Rebuild my face"));
    setAcceptDrops(true);
    QFont largeFont = font();
    largeFont.setPointSizeF(1.4 * largeFont.pointSizeF());
    setFont(largeFont);
    // The style's own sliders are too faint for a projector.
    for (QSlider* slider : form_->findChildren<QSlider*>() << basisCount_)
        slider->setStyleSheet(
            "QSlider { min-height: 22px; }"
            "QSlider::groove { height: 6px; border-radius: 3px; background: rgba(128, 128, 128, 110); }"
            "QSlider::handle { width: 16px; margin: -7px 0; border: 2px solid transparent; border-radius: 10px; "
            "background: palette(highlight); }"
            "QSlider::handle:focus { border-color: palette(text); }"
            "QSlider::handle:disabled { background: gray; }");
    errorLabel_->setObjectName("stage error");
    makeColumnLayout(this, buildToolbar(), errorLabel_, new JobBar(trainingJob_, tr("Learning the bases")),
                     Stretched{view_}, form_)
        ->setContentsMargins(14, 10, 14, 12);
    realFacesButton_->hide();
    view_->setFocus();

    connectCamera();
    connect(form_, &DegradationForm::changed, this, &StageWindow::updateFrame);
    connect(view_, &StageView::photoPressed, form_, &DegradationForm::placeOcclusion);
    connect(view_, &StageView::photoDragged, form_, &DegradationForm::moveOcclusion);
    connect(&trainingJob_, &Job::runningChanged, this, [this](bool isRunning) {
        // After a canceled training, the button is also the way to start again.
        realFacesButton_->setVisible(!isRunning);
        view_->setMessage(isRunning ? tr("Learning the bases…") : model_ ? QString() : tr("No bases were learned"));
    });
    connect(&trainingJob_, &Job::failed, errorLabel_, &ErrorLabel::setError);
    connect(&frameJob_, &Job::failed, this, [this](const QString& message) {
        stopCamera();
        source_.reset();
        showFrame({}, false);
        errorLabel_->setError(message);
    });
}

QLayout* StageWindow::buildToolbar() {
    const auto makeButton = [this](const char* name, const QString& text, const QKeySequence& keys,
                                   const std::function<void()>& operation) {
        auto* button = new QPushButton(text);
        button->setObjectName(name);
        button->setToolTip(keys.toString(QKeySequence::NativeText));
        connect(button, &QPushButton::clicked, this, operation);
        connect(new QShortcut(keys, this), &QShortcut::activated, button, &QPushButton::click);
        return button;
    };
    auto* open = makeButton("stage open", tr("&Open a photo…"), QKeySequence::Open,
                            [this] { openFile(askFileToOpen(this, tr("Open a photo"), tr("All files (*)"))); });
    auto* paste = makeButton("stage paste", tr("&Paste"), QKeySequence::Paste,
                             [this] { openMimeData(QApplication::clipboard()->mimeData()); });
    auto* save = makeButton("stage save", tr("Save &image…"), QKeySequence::Save, [this] { saveImage(); });
    auto* leave = makeButton("stage close", tr("Close"), QKeySequence::Cancel, [this] { close(); });
    connect(new QShortcut(Qt::Key_F11, this), &QShortcut::activated, this,
            [this] { setWindowState(windowState() ^ Qt::WindowFullScreen); });
    realFacesButton_->setText(tr(" &Use real faces (ORL)… "));
    realFacesButton_->setMinimumHeight(open->sizeHint().height() + 8);
    realFacesButton_->setFont(font());
    connect(realFacesButton_, &QPushButton::clicked, this, &StageWindow::realFacesRequested);
    return makeRowLayout(nullptr, open, paste, cameraButton_, realFacesButton_, Spacer{1},
                         Stretched{buildBasisControls(), 4}, Spacer{1}, save, leave);
}

QLayout* StageWindow::buildBasisControls() {
    // The first bases are added one at a time, and the later ones in growing groups.
    constexpr int stepIntervalMs = 150;
    constexpr int growthDivisor = 6;
    auto* label = new QLabel(tr("B&ases"));
    label->setBuddy(basisCount_);
    basisCount_->setObjectName("stage basis count");
    basisCount_->setAccessibleName(tr("Number of bases in the rebuilt face"));
    basisCount_->setMaximum(0);
    playButton_->setObjectName("stage play");
    playButton_->setToolTip(tr("Rebuild the face basis by basis"));
    const auto updateEnabled = [this, label] {
        for (QWidget* widget : QWidgetList{label, basisCount_, playButton_})
            widget->setEnabled(basisCount_->maximum() > 0);
    };
    updateEnabled();
    connect(basisCount_, &QSlider::rangeChanged, this, updateEnabled);
    connect(basisCount_, &QSlider::valueChanged, view_, &StageView::setBasisCount);
    connect(basisCount_, &QSlider::actionTriggered, &playTimer_, &QTimer::stop);
    connect(playButton_, &QPushButton::clicked, this, &StageWindow::playReconstruction);
    playTimer_.setInterval(stepIntervalMs);
    connect(&playTimer_, &QTimer::timeout, this, [this] {
        basisCount_->setValue(basisCount_->value() + std::max(1, basisCount_->value() / growthDivisor));
        if (basisCount_->value() == basisCount_->maximum())
            playTimer_.stop();
    });
    return makeRowLayout(nullptr, label, Stretched{basisCount_}, playButton_);
}

void StageWindow::connectCamera() {
    cameraButton_->setObjectName("stage camera");
    cameraButton_->setCheckable(true);
    cameraButton_->setToolTip(tr("Nothing is recorded; switching off keeps the last frame."));
    connect(cameraButton_, &QPushButton::clicked, this, [this](bool isOn) {
        errorLabel_->setError({});
        isOn ? camera_->start() : camera_->stop();
    });
    connect(camera_, &CameraFeed::failed, this, [this](const QString& message) {
        stopCamera();
        errorLabel_->setError(message);
    });
    connect(camera_, &CameraFeed::frameReceived, this, [this](const QVideoFrame& frame) {
        if (isBusy())
            return;
        source_ = StageSource{
            [image = frame.toImage()](PhotoDetail detail) { return convertToPhoto(cropCenterSquare(image), detail); },
            std::nullopt, false};
        photo_.reset();
        updateFrame();
    });
}

void StageWindow::stopCamera() {
    camera_->stop();
    cameraButton_->setChecked(false);
}

void StageWindow::setModel(std::shared_ptr<const Model> model, const IdentificationOptions& options) {
    model_ = std::move(model);
    options_ = options;
    const std::string& featureTitle = model_->pipeline.getExtractor().getTraits().featureTitle;
    view_->setSubtitle(
        tr("%1, with the people of %2")
            .arg(toQString(featureTitle.empty() ? model_->pipeline.getSpec().method->title : featureTitle),
                 toQString(model_->record.datasetName)));
    frameJob_.cancel();
    photo_.reset();
    updateFrame();
}

void StageWindow::startRebuildTraining(const Download& realFaces) {
    errorLabel_->setError({});
    trainingJob_.start([realFaces](Monitor& monitor) { return trainRebuildModel(realFaces, monitor); },
                       [this](const RebuildModel& trained) {
                           setModel(trained.model);
                           realFacesButton_->setVisible(!trained.usesRealFaces);
                           view_->setMessage({});
                           view_->setSubtitle(
                               trained.usesRealFaces
                                   ? tr("Sparse NMF learned these bases from ORL, by AT&T Laboratories Cambridge")
                                   : tr("These bases come from synthetic faces. Those of real faces fit you better."));
                       });
}

void StageWindow::setSource(StageSource source) {
    stopCamera();
    errorLabel_->setError({});
    frameJob_.cancel();
    source_ = std::move(source);
    photo_.reset();
    if (model_)
        view_->setMessage(tr("Looking…"));
    updateFrame();
}

void StageWindow::openFile(const QString& path) {
    if (!path.isEmpty())
        setSource({[file = toPath(path)](PhotoDetail detail) { return readPhoto(file, detail); }});
}

void StageWindow::openMimeData(const QMimeData* mime) {
    if (mime != nullptr && mime->urls().value(0).isLocalFile())
        openFile(mime->urls().front().toLocalFile());
    else if (mime != nullptr && mime->hasImage())
        setSource({[image = mime->imageData().value<QImage>()](PhotoDetail detail) {
            return convertToPhoto(image, detail);
        }});
    else
        errorLabel_->setError(tr("There is no image to paste. Copy a picture or an image file first."));
}

void StageWindow::updateFrame() {
    // A running job is not canceled; otherwise a continuous drag would never show a frame.
    isStale_ = frameJob_.isRunning();
    if (isStale_ || !model_ || !source_)
        return;
    frameJob_.start(
        [model = model_, options = options_, source = *source_, loaded = photo_,
         degradation = form_->degradation()](Monitor&) {
            const StagePhoto photo = loaded ? *loaded : loadStagePhoto(*model, source);
            return std::pair(photo, computeStageFrame(model, photo, degradation, options));
        },
        [this](std::pair<StagePhoto, StageFrame> result) {
            const bool isNewPhoto = !photo_ && !cameraButton_->isChecked();
            photo_ = std::move(result.first);
            showFrame(std::move(result.second), isNewPhoto);
            if (isStale_)
                updateFrame();
        });
}

void StageWindow::showFrame(StageFrame frame, bool isNewPhoto) {
    const bool showedAllBases = basisCount_->value() == basisCount_->maximum();
    basisCount_->setMaximum(frame.getBasisCount());
    if (showedAllBases)
        basisCount_->setValue(basisCount_->maximum());
    if (frame.photo.face)
        form_->setFaceWidth(frame.photo.face->width);
    view_->setFrame(std::move(frame));
    if (isNewPhoto)
        playReconstruction();
}

void StageWindow::playReconstruction() {
    basisCount_->setValue(1);
    playTimer_.start();
}

void StageWindow::saveImage() {
    const QImage image = view_->grab().toImage();
    const QString path = askFileToSave(this, tr("Save the stage as an image"), tr("PNG images"), ".png", "stage");
    saves_.add(path, [image, path](Monitor&) {
        if (QSaveFile file(path); !file.open(QIODevice::WriteOnly) || !image.save(&file, "PNG") || !file.commit())
            throw Error(tr("Cannot write '%1': %2").arg(path, file.errorString()).toStdString());
    });
}

bool StageWindow::focusNextPrevChild(bool isForward) {
    return moveFocusByLayout(*this, isForward);
}

void StageWindow::closeEvent(QCloseEvent* /*event*/) {
    stopCamera();
    frameJob_.cancel();
    trainingJob_.cancel();
}

void StageWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (event->mimeData()->hasImage() || event->mimeData()->urls().value(0).isLocalFile()) {
        // Never Qt::MoveAction, for which the drag source deletes its file.
        event->setDropAction(Qt::CopyAction);
        event->accept();
    }
}

void StageWindow::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    openMimeData(event->mimeData());
}

} // namespace facefactor
