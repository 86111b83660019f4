#pragma once

#include "ui/models/person_card_model.h"

#include <QListView>

namespace facefactor {

/// People as a grid of cards, each with a portrait and a name that is edited in place.
class PersonCardView : public QListView {
    Q_OBJECT

public:
    explicit PersonCardView(const QString& name);

    void setCards(std::vector<PersonCard> cards);
    [[nodiscard]] const std::vector<PersonCard>& cards() const { return model_->cards(); }
    void editName(int row);
    /// The widget width, in logical pixels, that fits `columnCount` cards.
    [[nodiscard]] int computeWidth(int columnCount) const;

signals:
    void nameEntered(int row, const QString& name);
    void cardSelected(int row);
    /// Delete was pressed.
    void removalRequested(int row);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    PersonCardModel* model_;
};

} // namespace facefactor
