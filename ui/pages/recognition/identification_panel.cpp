#include "ui/pages/recognition/identification_panel.h"

#include "ui/models/ranking_model.h"
#include "ui/pages/recognition/image_row.h"
#include "ui/pages/recognition/score_histogram.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/row_table.h"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>

namespace facefactor {
namespace {

/// Draws a candidate's score as a bar. A number would be confused with the comparison score.
class ScoreBarDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    [[nodiscard]] QString displayText(const QVariant& /*value*/, const QLocale& /*locale*/) const override {
        return {};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        constexpr int left = 4;
        const double length = (option.rect.width() - left - 4) * index.data(RankingModel::barLengthRole).toDouble();
        const bool isSelected = option.state.testFlag(QStyle::State_Selected);
        painter->fillRect(QRectF(option.rect.left() + left, option.rect.center().y() - 4, std::max(length, 1.0), 10),
                          option.palette.brush(isSelected         ? QPalette::HighlightedText
                                               : index.row() == 0 ? QPalette::Highlight
                                                                  : QPalette::Mid));
    }
};

} // namespace

IdentificationPanel::IdentificationPanel(QWidget* parent)
    : QWidget(parent), decisionLabel_(makeHeadingLabel({}, 1.6)), reason_(makePlainLabel()), chart_(new ScoreHistogram),
      ranking_(new RankingModel(this)), occlusion_(new ImageRow(tr("Checked by the bases"))),
      probe_(new ImageRow(tr("As the model sees it"))), nearest_(new ImageRow(tr("Nearest known images"))),
      bases_(new ImageRow(tr("Bases that weigh most"))), details_(new QWidget) {
    decisionLabel_->setObjectName("verdict");
    reason_->setObjectName("reason");
    reason_->setAlignment(Qt::AlignTop);
    reason_->setMinimumHeight(2 * fontMetrics().lineSpacing());
    occlusion_->setObjectName("cover");
    nearest_->setObjectName("nearest images");
    QTableView* table = makeRowTable(ranking_, tr("People, best first"), 44);
    table->setItemDelegateForColumn(RankingModel::Score, new ScoreBarDelegate(table));
    table->setColumnHidden(RankingModel::Rank, true);
    table->setColumnWidth(RankingModel::Score, 80);
    table->horizontalHeader()->setSectionResizeMode(RankingModel::Person, QHeaderView::Stretch);

    auto* explanation = new QVBoxLayout;
    for (ImageRow* row : {occlusion_, probe_, nearest_, bases_})
        explanation->addWidget(row, 1);
    explanation->addStretch();
    auto* columns = makeRowLayout(details_, Stretched{table}, Stretched{explanation});
    columns->setContentsMargins({});
    auto* layout = makeColumnLayout(this, decisionLabel_, reason_, chart_, Stretched{details_, 100}, Spacer{1});
    layout->setContentsMargins({});
    layout->setSpacing(3);
}

void IdentificationPanel::showResult(const std::shared_ptr<const Model>& model,
                                     const IdentificationResult& identification,
                                     const IdentificationExplanation& explanation) {
    decisionLabel_->setText(formatDecision(*model, identification));
    reason_->setText(explainDecision(*model, identification));
    chart_->setVisible(model->threshold.isCalibrated());
    if (model->threshold.isCalibrated())
        chart_->setScore(identification.comparisonScore, identification.threshold, model->threshold.getState());
    ranking_->setRanking(model, identification.candidates,
                         model->threshold.isCalibrated() ? std::clamp(identification.comparisonScore, 0.1F, 1.0F) : 1);
    occlusion_->setImages(explanation.occlusion);
    occlusion_->setVisible(!explanation.occlusion.empty());
    probe_->setImages(explanation.probe);
    probe_->setVisible(!explanation.probe.empty());
    nearest_->setImages(explanation.nearest);
    nearest_->setVisible(!explanation.nearest.empty());
    bases_->setImages(explanation.bases);
    bases_->setVisible(!explanation.bases.empty());
    details_->show();
}

QString IdentificationPanel::getHeading() const {
    return decisionLabel_->text();
}

void IdentificationPanel::showMessage(const QString& heading, const QString& detail) {
    decisionLabel_->setText(heading);
    reason_->setText(detail);
    ranking_->setRanking(nullptr, {});
    chart_->hide();
    details_->hide();
}

} // namespace facefactor
