#include "ui/forms/preprocessing_editor.h"

#include "core/io/files/qt_text.h"
#include "core/pipeline/preprocessing/preprocessor.h"
#include "ui/forms/parameter_form.h"
#include "ui/forms/section.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QComboBox>
#include <QToolButton>

namespace facefactor {
namespace {

QToolButton* makeStepButton(const QString& symbol, const QString& name) {
    auto* button = new QToolButton;
    button->setText(symbol);
    button->setAccessibleName(name);
    button->setToolTip(name);
    button->setAutoRaise(true);
    return button;
}

} // namespace

PreprocessingEditor::PreprocessingEditor(QWidget* parent)
    : QWidget(parent), cardLayout_(makeCompactColumn(nullptr, {})), reset_(new QToolButton) {
    QComboBox* add = makePanelComboBox("add step", tr("Add a preprocessing step"));
    add->setPlaceholderText(tr("Add a step…"));
    for (const auto& kind : getStepKinds())
        addChoice(*add, kind.id, kind.title, kind.help);
    connect(add, &QComboBox::currentIndexChanged, this, [this, add](int index) {
        if (index < 0)
            return;
        add->setCurrentIndex(-1);
        const StepKind& kind = getStepKinds()[index];
        if (kind.detectsFaces() && !cards_.empty() && cards_.front().kind->detectsFaces())
            removeCard(0);
        insertCard(kind.detectsFaces() ? 0 : cards_.size(), kind, {});
        markEdited();
    });
    reset_->setText(tr("Default"));
    reset_->setToolTip(tr("Go back to the preset's preprocessing"));
    connect(reset_, &QToolButton::clicked, this, [this] {
        showDefault();
        emit changed();
    });

    auto* buttons = makeRowLayout(nullptr, Stretched{add}, reset_);
    QVBoxLayout* layout = makeCompactColumn(this, {});
    layout->addLayout(cardLayout_);
    layout->addLayout(buttons);
}

void PreprocessingEditor::setDefaultSteps(const Strings& steps) {
    defaultSteps_ = steps;
    if (!isEdited_)
        showDefault();
}

void PreprocessingEditor::setDetectionEnabled(bool isDetectionEnabled) {
    const bool wasDetectionEnabled = std::exchange(isDetectionEnabled_, isDetectionEnabled);
    if (isDetectionEnabled)
        addDetection();
    else if (wasDetectionEnabled && !cards_.empty() && cards_.front().kind->detectsFaces())
        removeCard(0);
    layOutCards();
    emit changed();
}

void PreprocessingEditor::addDetection() {
    if (std::ranges::none_of(cards_, [](const Card& card) { return card.kind->detectsFaces(); }))
        insertCard(0, *parseStep("detect").kind, {});
}

std::optional<Strings> PreprocessingEditor::steps() const {
    if (!isEdited_ && !isDetectionEnabled_)
        return std::nullopt;
    Strings steps;
    for (const auto& card : cards_) {
        Strings pieces{card.kind->id};
        Settings values = card.form->values();
        for (const auto& spec : card.kind->parameters)
            pieces.push_back(values.try_emplace(spec.key, spec.defaultValue).first->second);
        steps.push_back(joinText(pieces, ":"));
    }
    return steps;
}

void PreprocessingEditor::setSteps(const std::optional<Strings>& steps) {
    showDefault();
    if (steps && steps != this->steps()) {
        showCards(*steps);
        markEdited();
    }
}

void PreprocessingEditor::showCards(const Strings& steps) {
    while (!cards_.empty())
        removeCard(0);
    for (const Step& step : parseSteps(steps))
        insertCard(cards_.size(), *step.kind, step.parameters.getSettings());
}

void PreprocessingEditor::showDefault() {
    showCards(defaultSteps_);
    if (isDetectionEnabled_)
        addDetection();
    isEdited_ = false;
    layOutCards();
}

void PreprocessingEditor::insertCard(std::size_t position, const StepKind& kind, const Settings& values) {
    auto* frame = new QFrame(this);
    frame->setObjectName("step " + toQString(kind.id));
    frame->setFrameShape(QFrame::StyledPanel);
    QLabel* title = makePlainLabel(toQString(kind.title));
    title->setToolTip(makePlainToolTip(toQString(kind.help)));
    QToolButton* up = makeStepButton("↑", tr("Move this step earlier"));
    QToolButton* remove = makeStepButton("×", tr("Remove this step"));
    auto* header = makeRowLayout(nullptr, Stretched{title}, up, remove);
    auto* form = new ParameterForm(frame);
    form->setSpecs(kind.parameters, values);
    QVBoxLayout* layout = makeCompactColumn(frame, {form}, 0);
    layout->insertLayout(0, header);
    layout->setContentsMargins(6, 1, 3, kind.parameters.empty() ? 1 : 4);
    cards_.insert(cards_.begin() + static_cast<std::ptrdiff_t>(position), {&kind, frame, form, up});

    connect(form, &ParameterForm::changed, this, &PreprocessingEditor::markEdited);
    connect(up, &QToolButton::clicked, this, [this, frame] {
        std::size_t from = findCardIndex(frame);
        std::swap(cards_[from], cards_[from - 1]);
        markEdited();
    });
    connect(remove, &QToolButton::clicked, this, [this, frame] {
        removeCard(findCardIndex(frame));
        markEdited();
    });
}

void PreprocessingEditor::removeCard(std::size_t position) {
    QWidget* frame = cards_[position].frame;
    cards_.erase(cards_.begin() + static_cast<std::ptrdiff_t>(position));
    // Deferred, because the caller may be a slot of the card's own button.
    frame->setParent(nullptr);
    frame->deleteLater();
}

std::size_t PreprocessingEditor::findCardIndex(const QWidget* frame) const {
    return std::ranges::find(cards_, frame, &Card::frame) - cards_.begin();
}

void PreprocessingEditor::layOutCards() {
    for (const auto& card : cards_) {
        cardLayout_->removeWidget(card.frame);
        cardLayout_->addWidget(card.frame);
        card.up->setEnabled(&card != &cards_.front());
    }
    reset_->setEnabled(isEdited_);
}

void PreprocessingEditor::markEdited() {
    isEdited_ = true;
    layOutCards();
    emit changed();
}

} // namespace facefactor
