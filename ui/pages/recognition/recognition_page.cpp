#include "ui/pages/recognition/recognition_page.h"

#include "core/experiment/breakdown.h"
#include "core/io/files/qt_text.h"
#include "core/io/images/image_directory.h"
#include "core/io/images/image_reader.h"
#include "ui/document/document.h"
#include "ui/jobs/camera_feed.h"
#include "ui/jobs/live_identification.h"
#include "ui/pages/recognition/attendance_view.h"
#include "ui/pages/recognition/identification_view.h"
#include "ui/pages/recognition/people_panel.h"
#include "ui/pages/recognition/person_dialog.h"
#include "ui/pages/recognition/photo_list.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/message_bar.h"

#include <QApplication>
#include <QClipboard>
#include <QDoubleSpinBox>
#include <QFileDialog>
#include <QMenu>
#include <QMimeData>
#include <QPushButton>

#include <utility>

namespace facefactor {

RecognitionPage::RecognitionPage(Document& document)
    : document_(document), list_(new PhotoList), attendance_(new AttendanceView(document.getSaveQueue())),
      people_(new PeoplePanel(document)), identificationView_(new IdentificationView(list_, attendance_, people_)),
      camera_(new CameraFeed(this)), live_(new LiveIdentification(this)), errorLabel_(new ErrorLabel(this)),
      cameraButton_(new QPushButton(tr("Camera"))), tryTestImage_(new QPushButton(tr("Test image"))),
      targetFpir_(new QDoubleSpinBox) {
    errorLabel_->setObjectName("photo problem");
    makeColumnLayout(content(), buildToolbar(), errorLabel_, Stretched{identificationView_});
    connectCamera();
    connectPeoplePanel();
    connect(this, &RecognitionPage::photosOpened, this, &RecognitionPage::updateEmptyMessage);
    connect(&document, &Document::networkChanged, this, &RecognitionPage::updateNetwork);
    connect(list_, &PhotoList::resultsChanged, this, &RecognitionPage::showAttendance);
    connect(identificationView_, &IdentificationView::resultsChanged, this, &RecognitionPage::showAttendance);
    connect(attendance_, &AttendanceView::personSelected, identificationView_, &IdentificationView::selectFaceByPerson);
    for (const Job* job : {&listingJob_, &enrollmentJob_})
        connect(job, &Job::failed, errorLabel_, &ErrorLabel::setError);
    connect(list_, &PhotoList::fileSelected, this, [this](const QString& file) {
        identificationView_->setProbe(Probe{
            QFileInfo(file).fileName(), [path = toPath(file)](PhotoDetail detail) { return readPhoto(path, detail); }});
    });
    connect(&document.runs(), &RunStore::currentChanged, this, [this] { setRun(document_.runs().current()); });
    connect(&document.data(), &OpenDataset::changed, this, &RecognitionPage::updateEmptyMessage);
    updateNetwork();
    setRun(nullptr);
}

QLayout* RecognitionPage::buildToolbar() {
    auto* open = new QPushButton(tr("Open photos…"));
    auto* directory = new QPushButton(tr("Folder…"));
    auto* video = new QPushButton(tr("Video…"));
    video->setObjectName("open video");
    video->setToolTip(tr("Play a video file, and recognise its faces as with the camera"));
    auto* paste = new QPushButton(tr("Paste"));
    open->setToolTip(tr("You can also drop photos anywhere on the window"));
    directory->setToolTip(tr("Recognise every image in and below a folder; without a model, open it to learn from"));
    paste->setToolTip(tr("Recognise the picture or the files that you copied"));
    tryTestImage_->setToolTip(tr("Try the next of the images that this run was tested on"));
    targetFpir_->setObjectName("false accepts");
    targetFpir_->setDecimals(1);
    targetFpir_->setRange(100 * minFalseAcceptRate, 100 * maxFalseAcceptRate);
    targetFpir_->setValue(100 * defaultFalseAcceptRate);
    targetFpir_->setSuffix(tr("%"));
    targetFpir_->setToolTip(tr("The share of strangers that may get a name. Lower is safer, but leaves more known "
                               "people unknown."));
    auto* label = new QLabel(tr("Strangers that may get a name"));
    label->setBuddy(targetFpir_);
    targetFpir_->setAccessibleName(label->text());
    auto* row = new QHBoxLayout;
    for (QPushButton* button : {open, directory, video, paste, cameraButton_, tryTestImage_})
        row->addWidget(button);
    row->addStretch();
    row->addWidget(label);
    row->addWidget(targetFpir_);
    peopleButton_ = buildPeopleButton();
    row->addWidget(peopleButton_);

    connect(open, &QPushButton::clicked, this, &RecognitionPage::chooseImage);
    connect(directory, &QPushButton::clicked, this, [this] {
        if (!run_)
            emit datasetRequested();
        else if (const QString path = askDirectoryToOpen(this, tr("Recognise a folder")); !path.isEmpty())
            openImages({path});
    });
    connect(video, &QPushButton::clicked, this, [this] {
        if (const QString path = QFileDialog::getOpenFileName(this, tr("Recognise a video")); !path.isEmpty())
            openVideo(path);
    });
    connect(paste, &QPushButton::clicked, this, [this] { openMimeData(QApplication::clipboard()->mimeData()); });
    connect(tryTestImage_, &QPushButton::clicked, this, &RecognitionPage::tryNextTestImage);
    connect(targetFpir_, &QDoubleSpinBox::valueChanged, this, [this](double percent) {
        identificationView_->setTargetFpir(percent / 100);
        list_->setTargetFpir(percent / 100);
        live_->setModel(run_ ? run_->model : nullptr, percent / 100);
    });
    return row;
}

QPushButton* RecognitionPage::buildPeopleButton() {
    auto* button = new QPushButton(tr("People"));
    button->setToolTip(tr("Enrol, rename or remove a person without training again"));
    auto* menu = new QMenu(button);
    button->setMenu(menu);
    QAction* enroll = menu->addAction(tr("&Enrol this face…"), this, [this] {
        if (auto face = identificationView_->selectedFace())
            openPersonDialog(PersonDialog::createEnrollDialog(run_->model, {std::move(*face)}, this),
                             identificationView_->getMatchedPerson());
    });
    menu->addAction(tr("Enrol someone from &photos…"), this, &RecognitionPage::enrollFromPhotos)
        ->setObjectName("enrol photos");
    QAction* rename = menu->addAction(tr("Re&name a person…"), this, [this] {
        openPersonDialog(PersonDialog::createRenameDialog(run_->model, this), identificationView_->nearestPerson());
    });
    QAction* remove = menu->addAction(tr("&Remove a person…"), this, [this] {
        openPersonDialog(PersonDialog::createRemoveDialog(run_->model, this), identificationView_->nearestPerson());
    });
    enroll->setObjectName("enrol face");
    rename->setObjectName("rename person");
    remove->setObjectName("remove person");
    connect(identificationView_, &IdentificationView::hasFaceChanged, enroll, &QAction::setEnabled);
    return button;
}

void RecognitionPage::connectPeoplePanel() {
    connect(identificationView_, &IdentificationView::faceNamed, people_, &PeoplePanel::enrollFace);
    connect(people_, &PeoplePanel::modelEdited, this, &RecognitionPage::applyEditedModel);
    connect(people_, &PeoplePanel::errorChanged, errorLabel_, &ErrorLabel::setError);
    connect(people_, &PeoplePanel::personSelected, identificationView_, &IdentificationView::selectFaceByPerson);
    connect(people_, &PeoplePanel::removalRequested, this,
            [this](int person) { openPersonDialog(PersonDialog::createRemoveDialog(run_->model, this), person); });
}

void RecognitionPage::connectCamera() {
    cameraButton_->setObjectName("camera");
    cameraButton_->setCheckable(true);
    cameraButton_->setToolTip(tr("Recognise faces live. Nothing is recorded; stopping keeps the last frame."));
    connect(cameraButton_, &QPushButton::clicked, this, [this](bool isOn) {
        if (!isOn) {
            stopCamera();
            return;
        }
        resetSource();
        streamName_ = tr("Camera");
        setStreamButtonText(tr("Take photo"));
        emit photosOpened();
        camera_->start();
    });
    const auto showFailure = [this](const QString& message) {
        stopCamera();
        errorLabel_->setError(message);
    };
    connect(camera_, &CameraFeed::failed, this, showFailure);
    connect(live_, &LiveIdentification::failed, this, showFailure);
    connect(camera_, &CameraFeed::finished, this, &RecognitionPage::stopCamera);
    connect(camera_, &CameraFeed::frameReceived, live_, &LiveIdentification::submitFrame);
    connect(live_, &LiveIdentification::frameIdentified, this, [this](const LiveFrame& frame) {
        hasUserPhoto_ = true;
        identificationView_->showLiveFrame(streamName_, frame);
    });
    connect(identificationView_, &IdentificationView::stillFrameRequested, this, &RecognitionPage::stopCamera);
}

void RecognitionPage::openVideo(const QString& path) {
    resetSource();
    hasUserPhoto_ = true;
    emit photosOpened();
    identificationView_->setProbe(std::nullopt);
    streamName_ = QFileInfo(path).fileName();
    setStreamButtonText(tr("Stop video"));
    camera_->playFile(path);
}

void RecognitionPage::setStreamButtonText(const QString& buttonText) {
    cameraButton_->setChecked(!buttonText.isEmpty());
    cameraButton_->setText(buttonText.isEmpty() ? tr("Camera") : buttonText);
}

void RecognitionPage::stopCamera() {
    camera_->stop();
    live_->reset();
    setStreamButtonText({});
    identificationView_->endLiveFrames();
}

void RecognitionPage::updateNetwork() {
    identificationView_->setDefaultNetwork(document_.getNetwork());
}

void RecognitionPage::hideEvent(QHideEvent* /*event*/) {
    stopCamera();
}

void RecognitionPage::showAttendance() {
    const bool isOfList = list_->files().size() > 1;
    attendance_->setResults(run_ ? run_->model : nullptr,
                            isOfList ? list_->files() : QStringList{identificationView_->photoName()},
                            !run_      ? std::vector<IdentifiedFile>{}
                            : isOfList ? list_->results()
                                       : identificationView_->results());
}

void RecognitionPage::resetSource() {
    stopCamera();
    listingJob_.cancel();
    attendance_->clearCorrections();
    list_->setFiles({});
    errorLabel_->setError({});
}

void RecognitionPage::updateEmptyMessage() {
    const auto run = document_.runs().current();
    const auto& dataset = document_.data().dataset();
    const bool canLearn = dataset && !dataset->people.empty();
    if (run_ || (!run && (hasUserPhoto_ || !canLearn)))
        setEmptyMessage({});
    else if (run && !run->model->pipeline.canTransform())
        setEmptyMessage(
            tr("Your own method gives test results, but no model for new photos. Choose another model above."));
    else if (canLearn)
        setEmptyMessage(tr("Press Learn, above, to make a model of the open dataset's people.\nThen give it a photo."));
    else
        setEmptyMessage(tr("This model was trained without labels, so it cannot name anyone."));
}

void RecognitionPage::setRun(std::shared_ptr<const Run> run) {
    const bool canIdentify = run && !run->model->gallery.getPeople().empty() && run->model->pipeline.canTransform();
    enrollmentJob_.cancel();
    // Existing results hold person indices of the previous model.
    run_ = nullptr;
    list_->setRecognitionModel(nullptr);
    run_ = canIdentify ? std::move(run) : nullptr;
    updateEmptyMessage();
    const auto model = run_ ? run_->model : nullptr;
    const bool isEdit = model && model == std::exchange(lastEdit_, {}).lock();
    const bool hasTestImages =
        run_ && run_->dataset && !run_->splits.empty() && !run_->splits.front().split.test.empty();
    tryTestImage_->setVisible(hasTestImages);
    shownTestImageCount_ = 0;
    if (!run_)
        stopCamera();
    identificationView_->setModel(model, isEdit);
    if (!hasUserPhoto_ && !isEdit)
        identificationView_->setProbe(std::nullopt);
    list_->setRecognitionModel(model);
    targetFpir_->setEnabled(model && model->threshold.isCalibrated());
    if (model && !isEdit)
        targetFpir_->setValue(100 * model->threshold.getFalseAcceptRate());
    live_->setModel(model, targetFpir_->value() / 100);
    people_->setModel(model);
    peopleButton_->setEnabled(model != nullptr);
    if (!hasUserPhoto_ && hasTestImages)
        tryNextTestImage();
}

void RecognitionPage::chooseImage() {
    if (const QStringList paths = QFileDialog::getOpenFileNames(this, tr("Recognise photos")); !paths.isEmpty())
        openImages(paths);
}

void RecognitionPage::openImages(const QStringList& paths) {
    if (paths.size() == 1 && isVideoFile(paths.front())) {
        openVideo(paths.front());
        return;
    }
    resetSource();
    hasUserPhoto_ = true;
    emit photosOpened();
    identificationView_->setProbe(std::nullopt);
    listingJob_.start([paths](Monitor&) { return expandImagePaths(paths); },
                      [this](const QStringList& files) { list_->setFiles(files); });
}

void RecognitionPage::openMimeData(const QMimeData* mime) {
    QStringList paths;
    for (const QUrl& url : mime != nullptr ? mime->urls() : QList<QUrl>()) {
        if (url.isLocalFile())
            paths << url.toLocalFile();
    }
    if (!paths.empty()) {
        openImages(paths);
    } else if (mime != nullptr && mime->hasImage()) {
        resetSource();
        hasUserPhoto_ = true;
        emit photosOpened();
        identificationView_->setProbe(
            Probe{tr("Pasted image"), [image = mime->imageData().value<QImage>()](PhotoDetail detail) {
                      return convertToPhoto(image, detail);
                  }});
    } else {
        errorLabel_->setError(tr("There is no image to paste. Copy a picture or an image file first."));
    }
}

void RecognitionPage::tryNextTestImage() {
    const Indices& test = run_->splits.front().split.test;
    // Starting at a typical probe, a large prime stride visits every image, and nearly always changes the person.
    constexpr std::size_t stride = 1'000'003;
    const int sample = test[(findTypicalProbe(run_->splits.front()) + shownTestImageCount_++ * stride) % test.size()];
    const Sample& selected = run_->dataset->samples[sample];
    resetSource();
    hasUserPhoto_ = false;
    identificationView_->setProbe(Probe{
        tr("Test image %1, of %2").arg(toQString(selected.name), toQString(getPersonName(*run_->dataset, sample))),
        [selected](PhotoDetail detail) { return readSamplePhoto(selected, detail); }});
}

void RecognitionPage::enrollFromPhotos() {
    const QStringList files = QFileDialog::getOpenFileNames(this, tr("Choose photos of one person"));
    if (files.isEmpty() || !run_)
        return;
    enrollmentJob_.start(
        [model = run_->model, files](Monitor&) { return readEnrollmentFiles(*model, files); },
        [this](EnrollmentFiles found) {
            errorLabel_->setError(toQString(joinText(found.warnings, " ")));
            openPersonDialog(PersonDialog::createEnrollDialog(run_->model, std::move(found.samples), this), unlabeled);
        });
}

void RecognitionPage::openPersonDialog(PersonDialog* dialog, int person) {
    if (person != unlabeled)
        dialog->selectPerson(person);
    connect(dialog, &PersonDialog::modelChanged, this, &RecognitionPage::applyEditedModel);
    dialog->open();
}

void RecognitionPage::applyEditedModel(const std::shared_ptr<const Model>& model) {
    lastEdit_ = model;
    document_.runs().addEditedModel(model);
}

} // namespace facefactor
