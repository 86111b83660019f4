#include "ui/models/ranking_model.h"

#include "ui/models/photo_identification.h"
#include "ui/style/face_pixmap.h"
#include "ui/style/images.h"

#include <QGuiApplication>

namespace facefactor {

void RankingModel::setRanking(std::shared_ptr<const Model> model, std::vector<Candidate> candidates,
                              float maxBarLength) {
    beginResetModel();
    model_ = std::move(model);
    candidates_ = std::move(candidates);
    maxBarLength_ = maxBarLength;
    endResetModel();
}

QVariant RankingModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const auto [person, score] = candidates_[index.row()];
    if (role == Qt::DisplayRole)
        return QStringList{QString::number(index.row() + 1), formatPersonName(*model_, person),
                           QString::number(score, 'f', 3)}[index.column()];
    if (role == Qt::ToolTipRole && index.column() == Score)
        return QString::number(score, 'f', 3);
    if (role == barLengthRole) {
        const float range = candidates_.front().score - candidates_.back().score;
        return maxBarLength_ * (range > 0 ? (score - candidates_.back().score) / range : 1.0F);
    }
    if (role == Qt::DecorationRole && index.column() == Person) {
        const auto portrait = std::ranges::find(model_->gallery.getImages(), person, &GalleryImage::person);
        if (portrait != model_->gallery.getImages().end() && portrait->thumbnail.size() > 0)
            return makeFacePixmap(toQImage(portrait->thumbnail), {36, 40}, qGuiApp->devicePixelRatio());
    }
    return {};
}

} // namespace facefactor
