#include "ui/models/person_card_model.h"

#include "ui/style/plain_tool_tip.h"

namespace facefactor {

void PersonCardModel::setCards(std::vector<PersonCard> cards) {
    if (!cards.empty() && cards.size() == cards_.size()) {
        cards_ = std::move(cards);
        emit dataChanged(index(0, 0), index(rowCount() - 1, 0));
        return;
    }
    beginResetModel();
    cards_ = std::move(cards);
    endResetModel();
}

QVariant PersonCardModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const PersonCard& card = cards_[index.row()];
    const QString title = !card.name.isEmpty()        ? card.name
                          : card.suggestion.isEmpty() ? tr("Add a name")
                                                      : tr("%1?").arg(card.suggestion);
    switch (role) {
    case Qt::DisplayRole:
        return title;
    case Qt::EditRole:
        return card.name.isEmpty() ? card.suggestion : card.name;
    case Qt::DecorationRole:
        return card.getPortrait();
    case Qt::ToolTipRole:
        return makePlainToolTip(title);
    case Qt::AccessibleDescriptionRole:
        return card.detail;
    default:
        return {};
    }
}

bool PersonCardModel::setData(const QModelIndex& index, const QVariant& value, int role) {
    const QString name = value.toString().trimmed();
    if (!index.isValid() || role != Qt::EditRole || name.isEmpty() || name == cards_[index.row()].name)
        return false;
    emit nameEntered(index.row(), name);
    return true;
}

Qt::ItemFlags PersonCardModel::flags(const QModelIndex& index) const {
    return index.isValid() ? Qt::ItemIsEnabled | Qt::ItemIsSelectable | Qt::ItemIsEditable : Qt::NoItemFlags;
}

} // namespace facefactor
