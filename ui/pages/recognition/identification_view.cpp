#include "ui/pages/recognition/identification_view.h"

#include "core/base/try_invoke.h"
#include "core/data/image_operations.h"
#include "core/io/images/color_preview.h"
#include "core/vision/embedding_model.h"
#include "ui/jobs/live_identification.h"
#include "ui/pages/recognition/corruption_form.h"
#include "ui/pages/recognition/identification_panel.h"
#include "ui/pages/recognition/photo_view.h"
#include "ui/style/images.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QPushButton>
#include <QTabWidget>

#include <ranges>
#include <tuple>
#include <utility>

namespace facefactor {
namespace {

struct DetectedPhoto {
    std::shared_ptr<const Photo> source;
    QImage image;
    ImageSize frame;
    std::vector<FaceBox> faces;
    float fileScale;
};

/// `network` detects the faces if `model` is null.
DetectedPhoto detectPhotoFaces(const Model* model, const EmbeddingModel& network, const Probe& probe) {
    constexpr Index maxDisplayPixelCount = 1'500'000;
    DecodedPhoto decoded = probe.read(model != nullptr ? getPhotoDetail(*model, true) : PhotoDetail::FullColor);
    const auto photo = std::make_shared<const Photo>(std::move(decoded.photo));
    const ImageSize shown = limitPixelCount(getImageSize(photo->gray), maxDisplayPixelCount);
    std::vector<FaceBox> faces;
    if (model != nullptr)
        faces = FaceIdentifier(*model).locateFaces(*photo);
    else if (network.isInstalled())
        faces = network.findFaces(*photo, FaceSelection::All);
    return {photo,
            photo->colors ? toColorQImage(photo->colors, shown) : toQImage(toBytes(resizeImage(photo->gray, shown))),
            model != nullptr ? model->pipeline.getPreprocessor().getFaceSize() : network.getSpec().inputSize,
            std::move(faces), static_cast<float>(decoded.originalSize.width) / static_cast<float>(photo->gray.cols())};
}

} // namespace

IdentificationView::IdentificationView(QWidget* belowPhoto, QWidget* groupPhotoView, QWidget* peopleView)
    : view_(new PhotoView), name_(makePlainLabel()), sliders_(new CorruptionForm), panel_(new IdentificationPanel),
      views_(new QTabWidget) {
    name_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* detectButton = new QPushButton(tr("Find faces"));
    detectButton->setToolTip(tr("Undo your changes to the boxes"));
    auto* whole = new QPushButton(tr("Whole image"));
    whole->setObjectName("whole image");
    whole->setToolTip(tr("Take the whole image for one face"));
    auto* caption = makeRowLayout(nullptr, Stretched{name_}, detectButton, whole);
    auto* left = makeColumnLayout(nullptr, Stretched{view_, 3}, caption, Stretched{belowPhoto});
    auto* oneFace = new QWidget;
    makeColumnLayout(oneFace, Stretched{panel_}, sliders_);
    views_->setObjectName("answer views");
    views_->addTab(oneFace, tr("This face"));
    views_->addTab(groupPhotoView, tr("Who is present"));
    views_->addTab(peopleView, tr("People"));
    auto* explain = new QPushButton(tr("Why this name?"));
    explain->setObjectName("explain probe");
    explain->setEnabled(false);
    views_->setCornerWidget(explain);
    connect(this, &IdentificationView::resultsChanged, explain,
            [this, explain] { explain->setEnabled(!displayed_.results.empty()); });
    connect(explain, &QPushButton::clicked, this, [this] {
        if (!displayed_.results.empty())
            emit explanationRequested(model_, {photoName().toStdString(), displayed_.face},
                                      explainDecision(*model_, displayed_.results[selected_]));
    });
    auto* layout = makeRowLayout(this, Stretched{left}, Stretched{views_});
    layout->setContentsMargins({});

    // In the other tabs, the photo gets most of the width.
    connect(views_, &QTabWidget::currentChanged, this, [this, layout](int view) {
        layout->setStretch(0, view == 0 ? 1 : 5);
        views_->setMinimumWidth(view == 0 ? 0 : fontMetrics().averageCharWidth() * 68);
        if (sliders_->isActive())
            identifyFaces();
    });
    connect(detectButton, &QPushButton::clicked, this, &IdentificationView::detectFaces);
    connect(whole, &QPushButton::clicked, this, [this] {
        if (photo_) {
            emit stillFrameRequested();
            setFaces({{makeFullImageBox(getImageSize(photo_->gray))}}, 0);
        }
    });
    connect(view_, &PhotoView::boxEdited, this, &IdentificationView::setBox);
    connect(view_, &PhotoView::boxSelected, this, [this](int index) {
        if (!view_->boxes()[index].isMatch)
            emit stillFrameRequested();
        setFaces(faces_, index);
    });
    connect(view_, &PhotoView::nameEditorOpened, this, &IdentificationView::stillFrameRequested);
    connect(view_, &PhotoView::nameEntered, this, [this, peopleView](const FaceBox& box, const QString& name) {
        views_->setCurrentWidget(peopleView);
        emit faceNamed(name, photoName(), photo_, box);
    });
    connect(view_, &PhotoView::boxRemoved, this, [this](int index) {
        auto faces = faces_;
        faces.erase(faces.begin() + index);
        setFaces(faces, 0);
    });
    connect(sliders_, &CorruptionForm::changed, this, &IdentificationView::identifyFaces);
    for (Job* job : {&detectionJob_, &identificationJob_})
        connect(job, &Job::failed, this, [this](const QString& message) { clear(tr("No answer"), message); });
}

void IdentificationView::setModel(std::shared_ptr<const Model> model, bool keepsBoxes) {
    const bool isFirstModel = !model_;
    model_ = std::move(model);
    sliders_->setVisible(model_ != nullptr);
    // Pretrained embeddings are used for ordinary photos, so the corruption sliders start collapsed.
    if (model_ && (!keepsBoxes || isFirstModel))
        sliders_->setExpandedIfInactive(!model_->pipeline.getExtractor().getTraits().isPretrained);
    identificationJob_.cancel();
    displayed_ = {};
    cleanResults_.clear();
    areCleanResultsStale_ = true;
    if (keepsBoxes && photo_)
        identifyFaces();
    else
        detectFaces();
}

void IdentificationView::setProbe(std::optional<Probe> probe) {
    probe_ = std::move(probe);
    isStreaming_ = false;
    detectFaces();
}

void IdentificationView::setDefaultNetwork(const EmbeddingModel& network) {
    defaultNetwork_ = &network;
    if (!model_)
        detectFaces();
}

void IdentificationView::showLiveFrame(const QString& sourceName, const LiveFrame& frame) {
    const bool isCorrupted = model_ && sliders_->isActive() && views_->currentIndex() == 0;
    if (isCorrupted && identificationJob_.isRunning())
        return;
    detectionJob_.cancel();
    identificationJob_.cancel();
    isStreaming_ = true;
    probe_ =
        Probe{sourceName, [image = frame.image](PhotoDetail detail) { return convertToPhoto(image, detail); }, true};
    name_->setText(sourceName);
    photo_ = frame.photo;
    fileScale_ = static_cast<float>(frame.image.width()) / static_cast<float>(photo_->gray.cols());
    view_->setPhoto(frame.image, getImageSize(photo_->gray),
                    model_ ? model_->pipeline.getPreprocessor().getFaceSize() : defaultNetwork_->getSpec().inputSize);
    auto boxes = std::ranges::to<std::vector>(frame.faces | std::views::transform(&TrackedFace::box));
    const int selected = selected_ < std::ssize(boxes) ? selected_ : 0;
    if (isCorrupted || boxes.empty()) {
        setFaces(std::move(boxes), selected);
        return;
    }
    faces_ = std::move(boxes);
    selected_ = selected;
    cleanResults_ = std::ranges::to<std::vector>(frame.faces | std::views::transform(&TrackedFace::result));
    displayed_ = {
        .results = cleanResults_, .overlays = std::vector<QImage>(faces_.size()), .face = frame.faces[selected].face};
    emit hasFaceChanged(true);
    showResults();
}

void IdentificationView::endLiveFrames() {
    if (std::exchange(isStreaming_, false))
        faces_.empty() ? detectFaces() : setFaces(faces_, selected_);
}

void IdentificationView::setTargetFpir(double rate) {
    targetFpir_ = rate;
    showResults();
}

std::optional<EnrollmentSample> IdentificationView::selectedFace() const {
    if (faces_.empty() || !probe_ || !model_)
        return std::nullopt;
    auto face = tryInvoke([this] { return FaceIdentifier(*model_).extractFace(*photo_, faces_[selected_]); });
    if (!face)
        return std::nullopt;
    return EnrollmentSample{probe_->name.toStdString(), std::move(*face)};
}

int IdentificationView::nearestPerson() const {
    return selected_ < std::ssize(cleanResults_) ? cleanResults_[selected_].getNearestPerson() : unlabeled;
}

int IdentificationView::getMatchedPerson() const {
    if (nearestPerson() == unlabeled)
        return unlabeled;
    const Decision decision = cleanResults_[selected_].decision;
    return decision == Decision::Match || decision == Decision::PossibleMatch ? nearestPerson() : unlabeled;
}

void IdentificationView::selectFaceByPerson(int person) {
    const auto face = std::ranges::find_if(cleanResults_, [person](const IdentificationResult& identification) {
        return identification.getNearestPerson() == person && !identification.isSuppressed;
    });
    if (face != cleanResults_.end())
        setFaces(faces_, static_cast<int>(face - cleanResults_.begin()));
}

std::vector<IdentifiedFile> IdentificationView::results() const {
    if (!photo_ || cleanResults_.size() != faces_.size())
        return {};
    IdentifiedFile file;
    for (const auto& [box, identification] : std::views::zip(faces_, cleanResults_))
        file.faces.push_back({scaleBox(box, fileScale_), true, identification});
    return {file};
}

void IdentificationView::detectFaces() {
    name_->setText(probe_ ? probe_->name : QString());
    if (!model_)
        views_->setCurrentIndex(0);
    if (!probe_ || defaultNetwork_ == nullptr) {
        clear(tr("Who is it?"),
              model_ ? tr("Open, drop or paste a photo or a video, or switch on the camera.")
                     : tr("Nobody is known yet. Drop a photo, or take one with Camera; then click a face and type the "
                          "name.\n\nFor many people, press Folder and open one with a subfolder of photos for each."));
        return;
    }
    if (!probe_->isLive)
        clear(tr("Looking…"));
    detectionJob_.start([model = model_, network = defaultNetwork_,
                         probe = probe_.value()](Monitor&) { return detectPhotoFaces(model.get(), *network, probe); },
                        [this](const DetectedPhoto& photo) {
                            photo_ = photo.source;
                            fileScale_ = photo.fileScale;
                            if (model_ && probe_ && !probe_->isLive)
                                views_->setCurrentIndex(photo.faces.size() > 3 ? 1 : 0);
                            view_->setPhoto(photo.image, getImageSize(photo_->gray), photo.frame);
                            setFaces(photo.faces, 0);
                        });
}

void IdentificationView::setFaces(std::vector<FaceBox> faces, int selected) {
    if (faces.size() != faces_.size()) {
        // The existing results belong to the previous boxes.
        identificationJob_.cancel();
        displayed_ = {};
        cleanResults_.clear();
    }
    areCleanResultsStale_ = true;
    faces_ = std::move(faces);
    selected_ = selected;
    emit hasFaceChanged(!faces_.empty());
    if (!model_ && isStreaming_)
        panel_->showMessage(tr("Who is it?"), tr("Stop at a good frame; then click a face and type the name."));
    else if (!model_ && photo_ && !defaultNetwork_->isInstalled())
        panel_->showMessage(tr("The face network is needed"),
                            tr("Naming people in a photo needs it. Download it, or open a folder of people's photos."));
    else if (faces_.empty())
        panel_->showMessage(tr("No face found"),
                            tr("If there is one, drag a box around it on the photo, or press Whole image."));
    else if (!model_)
        panel_->showMessage(tr("Who is this?"), tr("Click a face, type the name, and press Enter."));
    showResults();
    identifyFaces();
}

void IdentificationView::setBox(int index, const FaceBox& box) {
    emit stillFrameRequested();
    detectionJob_.cancel();
    auto faces = faces_;
    faces.resize(std::max<std::size_t>(faces.size(), index + 1));
    faces[index] = box;
    setFaces(faces, index);
}

void IdentificationView::identifyFaces() {
    // A running job is not canceled; otherwise a continuous drag would never show a result.
    isStale_ = identificationJob_.isRunning();
    if (isStale_ || faces_.empty() || !model_)
        return;
    // The corruption applies only while its tab is visible.
    const bool isCorrupted = sliders_->isActive() && views_->currentIndex() == 0;
    identificationJob_.start(
        [model = model_, photo = photo_, faces = faces_, selected = selected_, isCorrupted,
         corruption = isCorrupted ? sliders_->corruption() : ProbeCorruption{},
         clean = std::exchange(areCleanResultsStale_, false) ? std::vector<IdentificationResult>{}
                                                             : cleanResults_](Monitor&) mutable {
            PhotoIdentification shown = identifyPhotoFaces(*model, *photo, faces, selected, corruption);
            if (!isCorrupted)
                clean = shown.results;
            else if (clean.empty())
                clean = identifyPhotoFaces(*model, *photo, faces, -1, {}).results;
            return std::pair(std::move(shown), std::move(clean));
        },
        [this](std::pair<PhotoIdentification, std::vector<IdentificationResult>> result) {
            std::tie(displayed_, cleanResults_) = std::move(result);
            showResults();
            if (isStale_)
                identifyFaces();
        });
}

void IdentificationView::showResults() {
    const DecisionRule rule = model_ ? model_->threshold.makeRule(targetFpir_) : DecisionRule{};
    for (auto* resultList : {&displayed_.results, &cleanResults_}) {
        for (IdentificationResult& result : *resultList)
            result.applyRule(rule);
    }
    std::vector<CaptionedBox> boxes;
    boxes.reserve(faces_.size());
    for (const FaceBox& face : faces_)
        boxes.push_back({face, model_ ? QString() : tr("Click to name")});
    for (std::size_t i = 0; i < displayed_.results.size(); ++i) {
        boxes[i].overlay = displayed_.overlays[i];
        boxes[i].caption = formatDecision(*model_, displayed_.results[i]);
        boxes[i].isPossibleMatch = displayed_.results[i].decision == Decision::PossibleMatch;
        boxes[i].isMatch = displayed_.results[i].decision == Decision::Match;
    }
    view_->setBoxes(std::move(boxes), selected_);
    // Numbers that change in every frame are unreadable, but a change of name is shown at once.
    constexpr std::chrono::milliseconds panelInterval(250);
    if (!displayed_.results.empty() &&
        (!isStreaming_ || panelDeadline_.hasExpired() || panel_->getHeading() != view_->boxes()[selected_].caption)) {
        panel_->showResult(model_, displayed_.results[selected_], displayed_.explanation);
        panelDeadline_.setRemainingTime(panelInterval);
    }
    emit resultsChanged();
}

void IdentificationView::clear(const QString& heading, const QString& detail) {
    detectionJob_.cancel();
    photo_.reset();
    view_->setPhoto({}, {1, 1}, {1, 1});
    setFaces({}, 0);
    panel_->showMessage(heading, detail);
}

} // namespace facefactor
