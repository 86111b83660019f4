#pragma once

#include "ui/models/photo_identification.h"

#include <QWidget>

class QLabel;

namespace facefactor {

class ImageRow;
class RankingModel;
class ScoreHistogram;

/// The identification result for one face: the decision, comparison score, candidate list and explanation.
class IdentificationPanel : public QWidget {
    Q_OBJECT

public:
    explicit IdentificationPanel(QWidget* parent = nullptr);

    void showResult(const std::shared_ptr<const Model>& model, const IdentificationResult& identification,
                    const IdentificationExplanation& explanation);
    /// Replaces the result with a message.
    void showMessage(const QString& heading, const QString& detail = {});
    /// The displayed decision, or the heading of the message.
    [[nodiscard]] QString getHeading() const;

private:
    QLabel* decisionLabel_;
    QLabel* reason_;
    ScoreHistogram* chart_;
    RankingModel* ranking_;
    ImageRow* occlusion_;
    ImageRow* probe_;
    ImageRow* nearest_;
    ImageRow* bases_;
    QWidget* details_;
};

} // namespace facefactor
