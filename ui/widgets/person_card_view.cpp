#include "ui/widgets/person_card_view.h"

#include <QKeyEvent>
#include <QLineEdit>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>

namespace facefactor {
namespace {

constexpr int cardPadding = 8;

QSize computeCardSize(const QFontMetrics& metrics) {
    return {std::max(PersonCardModel::portraitSize.width(), 18 * metrics.averageCharWidth()) + 2 * cardPadding,
            PersonCardModel::portraitSize.height() + 3 * metrics.height() + 7 * cardPadding / 2};
}

QRect computeCardNameRect(const QStyleOptionViewItem& option) {
    return {option.rect.left() + cardPadding,
            option.rect.top() + PersonCardModel::portraitSize.height() + 2 * cardPadding,
            option.rect.width() - 2 * cardPadding, option.fontMetrics.height() + cardPadding / 2};
}

class PersonCardDelegate : public QStyledItemDelegate {
public:
    explicit PersonCardDelegate(PersonCardView* view) : QStyledItemDelegate(view), view_(view) {}

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override {
        return computeCardSize(option.fontMetrics);
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const PersonCard& card = view_->cards()[index.row()];
        const bool isSelected = option.state.testFlag(QStyle::State_Selected);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(
            QPen(option.palette.color(isSelected ? QPalette::Highlight : QPalette::Mid), isSelected ? 2 : 1));
        painter->setBrush(option.palette.window());
        painter->drawRoundedRect(QRectF(option.rect).adjusted(3.5, 3.5, -3.5, -3.5), 6, 6);

        const QPixmap portrait = card.getPortrait();
        QRect target({}, portrait.deviceIndependentSize().toSize());
        target.moveCenter({option.rect.center().x(),
                           option.rect.top() + cardPadding + 3 + PersonCardModel::portraitSize.height() / 2});
        painter->drawPixmap(target, portrait);

        const auto drawLine = [&](const QRect& rect, const QString& text, const QFont& font, QPalette::ColorRole role) {
            painter->setFont(font);
            painter->setPen(option.palette.color(role));
            painter->drawText(rect, Qt::AlignCenter, QFontMetrics(font).elidedText(text, Qt::ElideRight, rect.width()));
        };
        QFont nameFont = option.font;
        nameFont.setBold(!card.name.isEmpty());
        nameFont.setItalic(card.name.isEmpty());
        // A long name continues on a second line, after a space.
        QString name = index.data().toString();
        QRect line = computeCardNameRect(option);
        const QFontMetrics metrics(nameFont);
        const QPalette::ColorRole nameRole =
            card.name.isEmpty() && card.suggestion.isEmpty() ? QPalette::PlaceholderText : QPalette::Text;
        if (metrics.horizontalAdvance(name) > line.width()) {
            const qsizetype fittingLength = metrics.elidedText(name, Qt::ElideRight, line.width()).size();
            if (const qsizetype space = name.lastIndexOf(' ', fittingLength - 1); space > 0) {
                drawLine(line, name.left(space), nameFont, nameRole);
                name.remove(0, space + 1);
                line.translate(0, metrics.height());
            }
        }
        drawLine(line, name, nameFont, nameRole);
        drawLine(line.translated(0, metrics.height()), card.detail, option.font, QPalette::PlaceholderText);
        painter->restore();
    }

    QWidget* createEditor(QWidget* parent, const QStyleOptionViewItem& /*option*/,
                          const QModelIndex& /*index*/) const override {
        auto* editor = new QLineEdit(parent);
        editor->setAccessibleName(PersonCardView::tr("Name"));
        editor->setAlignment(Qt::AlignCenter);
        // Enter accepts a suggestion; a loss of focus does not.
        connect(editor, &QLineEdit::returnPressed, editor, [editor] { editor->setModified(true); });
        return editor;
    }

    void setEditorData(QWidget* editor, const QModelIndex& index) const override {
        if (!qobject_cast<QLineEdit*>(editor)->isModified())
            QStyledItemDelegate::setEditorData(editor, index);
    }

    void setModelData(QWidget* editor, QAbstractItemModel* model, const QModelIndex& index) const override {
        if (qobject_cast<QLineEdit*>(editor)->isModified())
            QStyledItemDelegate::setModelData(editor, model, index);
    }

    void updateEditorGeometry(QWidget* editor, const QStyleOptionViewItem& option,
                              const QModelIndex& /*index*/) const override {
        editor->setGeometry(computeCardNameRect(option).adjusted(0, -1, 0, 1));
    }

private:
    PersonCardView* view_;
};

} // namespace

PersonCardView::PersonCardView(const QString& name) : model_(new PersonCardModel(this)) {
    setObjectName(name);
    setAccessibleName(tr("People, as cards"));
    setModel(model_);
    setItemDelegate(new PersonCardDelegate(this));
    setFlow(LeftToRight);
    setWrapping(true);
    setResizeMode(Adjust);
    setUniformItemSizes(true);
    setVerticalScrollMode(ScrollPerPixel);
    setEditTriggers(DoubleClicked | SelectedClicked | EditKeyPressed);
    // Queued, because a receiver replaces the cards while the editor is still committing.
    connect(model_, &PersonCardModel::nameEntered, this, &PersonCardView::nameEntered, Qt::QueuedConnection);
    connect(selectionModel(), &QItemSelectionModel::currentChanged, this, [this](const QModelIndex& index) {
        if (index.isValid())
            emit cardSelected(index.row());
    });
    connect(this, &QListView::clicked, this, [this](const QModelIndex& index) {
        if (cards()[index.row()].name.isEmpty())
            editName(index.row());
    });
}

void PersonCardView::setCards(std::vector<PersonCard> cards) {
    const int scrollPosition = verticalScrollBar()->value();
    model_->setCards(std::move(cards));
    executeDelayedItemsLayout();
    verticalScrollBar()->setValue(scrollPosition);
}

void PersonCardView::editName(int row) {
    setCurrentIndex(model_->index(row, 0));
    edit(currentIndex(), AllEditTriggers, nullptr);
}

int PersonCardView::computeWidth(int columnCount) const {
    return columnCount * computeCardSize(fontMetrics()).width() + verticalScrollBar()->sizeHint().width() +
           2 * frameWidth() + cardPadding;
}

void PersonCardView::keyPressEvent(QKeyEvent* event) {
    const bool hasCard = currentIndex().isValid() && state() != EditingState;
    if (hasCard && (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter))
        editName(currentIndex().row());
    else if (hasCard && event->key() == Qt::Key_Delete)
        emit removalRequested(currentIndex().row());
    else
        QListView::keyPressEvent(event);
}

} // namespace facefactor
