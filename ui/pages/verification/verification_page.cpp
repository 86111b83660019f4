#include "ui/pages/verification/verification_page.h"

#include "core/base/parallel.h"
#include "core/data/image_operations.h"
#include "core/io/datasets/pair_list.h"
#include "core/io/files/qt_text.h"
#include "core/io/images/color_preview.h"
#include "core/io/images/image_reader.h"
#include "ui/document/document.h"
#include "ui/models/photo_identification.h"
#include "ui/pages/verification/pair_run_view.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/image_grid.h"
#include "ui/widgets/job_bar.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QFileInfo>
#include <QLabel>
#include <QPushButton>

namespace facefactor {
namespace {

struct PhotoFaces {
    std::vector<FaceTemplate> templates;
    std::vector<CaptionedImage> images;
};

PhotoFaces readPhotoFaces(const QString& path, const FaceVerifier& verifier) {
    constexpr int imageSide = 400;
    const Photo photo = readPhoto(toPath(path), PhotoDetail::FullColor).photo;
    const std::vector<FaceTemplate> templates = verifier.extractTemplates(photo);
    const Sample whole{.name = {}, .image = std::make_shared<const StoredImage>(photo.gray), .colorReader = [&](Index) {
                           return photo.colors;
                       }};
    const QString name = QFileInfo(path).fileName();
    std::vector<CaptionedImage> images(templates.size());
    parallelFor(std::ssize(images), [&](Index i) {
        const FaceBox box = templates[i].box.transform(0, 0, 1.3F);
        const QImage colors = makeColorPreview(whole, box, imageSide);
        images[i] = {colors.isNull() ? toQImage(toBytes(cropImage(photo.gray, box, {imageSide, imageSide}))) : colors,
                     images.size() > 1
                         ? VerificationPage::tr("%1, face %2 of %3").arg(name).arg(i + 1).arg(images.size())
                         : name};
    });
    return {templates, std::move(images)};
}

} // namespace

VerificationPage::VerificationPage(Document& document)
    : document_(document), decisionLabel_(makeHeadingLabel({}, 1.9)), reason_(makeHintLabel()),
      listResult_(makePlainLabel()), photosPane_(new QWidget),
      pairsView_(new PairRunView("network pairs", document.getSaveQueue())),
      back_(new QPushButton(tr("Back to two photos"))) {
    decisionLabel_->setObjectName("pair verdict");
    listResult_->setObjectName("pairs result");
    auto* photos = makeRowLayout(nullptr);
    for (int side = 0; side < 2; ++side) {
        auto* face = new ImageGrid(side == 0 ? tr("First face") : tr("Second face"));
        face->setImages({}, tr("Drop a photo here"));
        auto* next = new QPushButton(tr("Another face of this photo"));
        next->hide();
        Side& sideState = sides_.at(side) = {face, next, new Job(this)};
        connect(next, &QPushButton::clicked, this, [this, &sideState] {
            sideState.shownIndex = (sideState.shownIndex + 1) % static_cast<int>(sideState.templates.size());
            showFace(sideState);
        });
        auto* open = new QPushButton(side == 0 ? tr("First photo…") : tr("Second photo…"));
        auto* photoFrame = new QFrame;
        photoFrame->setFrameShape(QFrame::StyledPanel);
        photoFrame->setBackgroundRole(QPalette::Base);
        photoFrame->setAutoFillBackground(true);
        makeColumnLayout(photoFrame, Stretched{face}, makeRowLayout(nullptr, Spacer{1}, open, next, Spacer{1}));
        photos->addWidget(photoFrame, 1);
        connect(open, &QPushButton::clicked, this,
                [this, side] { openPhoto(side, askFileToOpen(this, tr("Open a photo"), {})); });
        connect(sides_.at(side).job, &Job::failed, this,
                [face](const QString& message) { face->setImages({}, message); });
    }
    for (QLabel* label : {decisionLabel_, reason_})
        label->setAlignment(Qt::AlignCenter);
    auto* list = new QPushButton(tr("Test a list of pairs…"));
    list->setToolTip(tr("A list in the format of Labeled Faces in the Wild, of the open dataset's images"));
    auto* all = new QPushButton(tr("Test all pairs"));
    all->setObjectName("test all pairs");
    all->setToolTip(tr("Every pair of the open dataset's images"));
    makeColumnLayout(photosPane_, decisionLabel_, reason_, Stretched{photos})->setContentsMargins({});
    makeColumnLayout(this, Stretched{photosPane_}, Stretched{pairsView_},
                     makeRowLayout(nullptr, list, all, back_, Stretched{listResult_},
                                   new JobBar(evaluationJob_, tr("Testing pairs"))));
    setPairsVisible(false);

    connect(all, &QPushButton::clicked, this, [this] { verifyDatasetPairs({.usesAllImages = true}); });
    connect(back_, &QPushButton::clicked, this, [this] { setPairsVisible(false); });
    connect(list, &QPushButton::clicked, this, [this] {
        evaluatePairList(askFileToOpen(this, tr("Open a list of pairs"), tr("Lists (*.txt *.csv);;All files (*)")));
    });
    // Embeddings of different networks cannot be compared.
    connect(&document, &Document::networkChanged, this, [this] {
        const QStringList paths{sides_[0].path, sides_[1].path};
        for (Side& side : sides_)
            side.templates.clear();
        openPhoto(0, paths[0]);
        openPhoto(1, paths[1]);
    });
    connect(&evaluationJob_, &Job::failed, listResult_, &QLabel::setText);
    showDecision();
}

FaceVerifier VerificationPage::makeVerifier() const {
    return FaceVerifier(defaultFalseAcceptRate, document_.getNetwork());
}

void VerificationPage::openPhotos(const QStringList& paths) {
    for (const QString& path : paths.mid(0, 2))
        openPhoto(nextSide_, path);
}

void VerificationPage::openPhoto(int side, const QString& path) {
    if (path.isEmpty())
        return;
    emit networkNeeded();
    setPairsVisible(false);
    nextSide_ = 1 - side;
    Side& sideState = sides_.at(side);
    sideState.path = path;
    sideState.templates.clear();
    sideState.shownIndex = 0;
    sideState.next->hide();
    sideState.face->setImages({}, tr("Looking…"));
    showDecision();
    sideState.job->start([path, verifier = makeVerifier()](Monitor&) { return readPhotoFaces(path, verifier); },
                         [this, &sideState](PhotoFaces faces) {
                             sideState.templates = std::move(faces.templates);
                             sideState.images = std::move(faces.images);
                             selectBestPair();
                         });
}

void VerificationPage::selectBestPair() {
    auto& [first, second] = sides_;
    if (!first.templates.empty() && !second.templates.empty()) {
        const VerificationResult best = makeVerifier().verify(first.templates, second.templates);
        first.shownIndex = best.firstFace;
        second.shownIndex = best.secondFace;
    }
    for (Side& side : sides_) {
        if (!side.templates.empty())
            showFace(side);
    }
}

void VerificationPage::showFace(Side& side) {
    side.face->setImages({side.images[side.shownIndex]});
    side.next->setVisible(side.templates.size() > 1);
    showDecision();
}

void VerificationPage::showDecision() {
    const auto& [first, second] = sides_;
    if (first.templates.empty() || second.templates.empty()) {
        decisionLabel_->setText(tr("Are these the same person?"));
        reason_->setText(tr("Give two photos. This needs the face network, and no model."));
        return;
    }
    const VerificationResult result =
        makeVerifier().verify(first.templates, first.shownIndex, second.templates, second.shownIndex);
    if (std::isinf(result.threshold)) {
        decisionLabel_->setText(tr("No answer"));
        reason_->setText(
            tr("The cosine is %1. Your own network gets its threshold from a gallery, and two photos are too few.")
                .arg(result.comparisonScore, 0, 'f', 2));
        return;
    }
    decisionLabel_->setText(result.isMatch                               ? tr("The same person")
                            : result.penalty.issue == QualityIssue::None ? tr("Different people")
                                                                         : tr("Not shown to be the same person"));
    reason_->setText(
        tr("The match has a strength of %1. Strangers have about 0, and it takes %2 to count as one person.")
            .arg(result.comparisonScore, 0, 'f', 2)
            .arg(result.threshold, 0, 'f', 2) +
        explainPenalty(result.penalty));
}

void VerificationPage::setPairsVisible(bool areVisible) {
    photosPane_->setVisible(!areVisible);
    pairsView_->setVisible(areVisible);
    back_->setVisible(areVisible);
}

void VerificationPage::evaluatePairList(const QString& path) {
    if (path.isEmpty())
        return;
    VerificationTask task;
    setPairListPath(task, toPath(path));
    verifyDatasetPairs(task);
}

void VerificationPage::verifyDatasetPairs(const VerificationTask& task) {
    const auto& dataset = document_.data().dataset();
    listResult_->setText(dataset ? QString() : tr("Open the dataset of the pairs first."));
    if (!dataset)
        return;
    if (!dataset->hasFeatureVectors)
        emit networkNeeded();
    evaluationJob_.start(
        [dataset, task, verifier = makeVerifier()](Monitor& monitor) {
            return addDefaultThreshold(
                evaluatePairs(dataset, resolveVerificationTask(task, *dataset), {}, 0, verifier, monitor));
        },
        [this](const ThresholdedPairRun& result) {
            pairsView_->setRun(result.run, DecisionKind::Verification, result.threshold);
            setPairsVisible(true);
        });
}

} // namespace facefactor
