#pragma once

#include "ui/models/table_model.h"

#include <QPixmap>

#include <functional>

namespace facefactor {

struct PersonCard {
    /// Empty if the person has no name yet.
    QString name;
    /// A second line, such as the image count.
    QString detail{};
    /// Called when the card is painted.
    std::function<QPixmap()> getPortrait{};
    /// The name that is offered while `name` is empty; may be empty.
    QString suggestion{};
};

/// A list of people. An edit is only emitted as a signal; the name changes on the next setCards().
class PersonCardModel : public TableModel {
    Q_OBJECT

public:
    /// In logical pixels.
    static constexpr QSize portraitSize{88, 88};

    using TableModel::TableModel;

    /// The selection and an open editor are kept if the count is unchanged.
    void setCards(std::vector<PersonCard> cards);
    [[nodiscard]] const std::vector<PersonCard>& cards() const { return cards_; }

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;
    [[nodiscard]] Qt::ItemFlags flags(const QModelIndex& index) const override;

signals:
    /// `name` is trimmed, not empty, and differs from the card's.
    void nameEntered(int row, const QString& name);

private:
    [[nodiscard]] std::size_t tableRowCount() const override { return cards_.size(); }
    [[nodiscard]] std::size_t tableColumnCount() const override { return 1; }

    std::vector<PersonCard> cards_;
};

} // namespace facefactor
