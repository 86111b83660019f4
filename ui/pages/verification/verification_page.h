#pragma once

#include "core/biometrics/face_verifier.h"
#include "ui/jobs/job.h"
#include "ui/style/images.h"

#include <QWidget>

#include <array>

class QLabel;
class QPushButton;

namespace facefactor {

class Document;
class ImageGrid;
class PairRunView;
struct VerificationTask;

/// One-to-one verification of two photos, and its evaluation on the open dataset's pairs.
class VerificationPage : public QWidget {
    Q_OBJECT

public:
    explicit VerificationPage(Document& document);

    /// Opens up to two of `paths`, alternating between the two sides.
    void openPhotos(const QStringList& paths);
    void evaluatePairList(const QString& path);

signals:
    void networkNeeded();

private:
    struct Side {
        ImageGrid* face = nullptr;
        QPushButton* next = nullptr;
        Job* job = nullptr;
        /// One template and one image per detected face.
        std::vector<FaceTemplate> templates{};
        std::vector<CaptionedImage> images{};
        int shownIndex = 0;
        QString path{};
    };

    void openPhoto(int side, const QString& path);
    [[nodiscard]] FaceVerifier makeVerifier() const;
    void selectBestPair();
    void showFace(Side& side);
    void showDecision();
    void verifyDatasetPairs(const VerificationTask& task);
    /// Shows either the results of many pairs or the two photos.
    void setPairsVisible(bool areVisible);

    Document& document_;
    std::array<Side, 2> sides_;
    int nextSide_ = 0;
    QLabel* decisionLabel_;
    QLabel* reason_;
    QLabel* listResult_;
    QWidget* photosPane_;
    PairRunView* pairsView_;
    QPushButton* back_;
    Job evaluationJob_{this};
};

} // namespace facefactor
