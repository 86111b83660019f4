#include "ui/pages/dataset/sample_inspector.h"

#include "core/io/files/qt_text.h"
#include "ui/pages/dataset/face_tile.h"
#include "ui/style/face_pixmap.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>

namespace facefactor {

SampleInspector::SampleInspector(DatasetViewModel& viewModel)
    : viewModel_(viewModel), title_(makeHeadingLabel()), original_(new FaceTile({104, 128})),
      preprocessed_(new FaceTile({104, 128})), notes_(makePlainLabel()),
      showDuplicate_(new QPushButton(tr("Show the duplicate"))),
      acceptPerson_(new QPushButton(tr("Relabel as suggested"))), person_(new QComboBox), weight_(new QDoubleSpinBox),
      excluded_(new QCheckBox(tr("Exclude"))), distinct_(new QCheckBox(tr("Not a duplicate"))),
      editors_(makeEditors()) {
    setFixedWidth(222);
    title_->setObjectName("selectionTitle");
    notes_->setObjectName("selectionRemarks");
    acceptPerson_->setObjectName("acceptPerson");
    original_->setObjectName("originalFace");
    preprocessed_->setObjectName("preprocessedFace");
    auto* faces = makeRowLayout(nullptr, original_, preprocessed_);

    auto* history = new QHBoxLayout;
    QUndoStack* stack = viewModel.undoStack();
    auto* undo = new QPushButton(tr("Undo"));
    auto* redo = new QPushButton(tr("Redo"));
    undo->setObjectName("undoEdit");
    for (QPushButton* button : {undo, redo}) {
        button->setEnabled(false);
        history->addWidget(button);
    }
    connect(undo, &QPushButton::clicked, stack, &QUndoStack::undo);
    connect(redo, &QPushButton::clicked, stack, &QUndoStack::redo);
    connect(stack, &QUndoStack::canUndoChanged, undo, &QWidget::setEnabled);
    connect(stack, &QUndoStack::canRedoChanged, redo, &QWidget::setEnabled);

    auto* layout = makeColumnLayout(this, title_, faces, editors_, notes_, showDuplicate_, distinct_, acceptPerson_,
                                    Spacer{1}, history, makeHintLabel(tr("Edits never change your files.")));
    layout->setContentsMargins(6, 4, 0, 0);

    connect(showDuplicate_, &QPushButton::clicked, this, [this] {
        if (const auto duplicate = selectedFlags().duplicate)
            emit comparisonRequested({*duplicate});
    });
    distinct_->setObjectName("sampleDistinct");
    distinct_->setToolTip(tr("Count each selected image as a photo of its own, which may be tested whatever trains."));
    connect(distinct_, &QCheckBox::clicked, &viewModel_, &DatasetViewModel::setSelectionDistinct);
    connect(acceptPerson_, &QPushButton::clicked, this, [this] {
        if (const auto lookalike = selectedFlags().conflictingNeighbor)
            viewModel_.relabelSelection(toQString(getPersonName(*viewModel_.dataset(), *lookalike)));
    });
    connect(&viewModel, &DatasetViewModel::selectionChanged, this, &SampleInspector::showSelection);
    connect(&viewModel, &DatasetViewModel::edited, this, &SampleInspector::showSelection);
    connect(&viewModel, &DatasetViewModel::annotationsChanged, this, &SampleInspector::showNotes);
    connect(&viewModel, &DatasetViewModel::previewChanged, this, &SampleInspector::showPreview);
    showSelection();
}

QWidget* SampleInspector::makeEditors() {
    person_->setObjectName("samplePerson");
    person_->setEditable(true);
    person_->setInsertPolicy(QComboBox::NoInsert);
    // Completion would turn a new name such as "Ann" into an existing "Anna".
    person_->setCompleter(nullptr);
    person_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    person_->setToolTip(tr("Choose a person, or type a new name and press Enter. No name removes the label."));
    weight_->setObjectName("sampleWeight");
    weight_->setMaximum(maxSampleWeight);
    weight_->setSingleStep(0.25);
    weight_->setKeyboardTracking(false);
    weight_->setToolTip(tr("How much the image counts in the weighted methods; the others ignore it."));
    excluded_->setObjectName("sampleExcluded");
    excluded_->setToolTip(tr("Keep the selected images out of training and testing (Delete)."));

    auto* editors = new QWidget;
    auto* form = new QFormLayout(editors);
    form->setContentsMargins(0, 6, 0, 6);
    person_->setAccessibleName(tr("Person"));
    weight_->setAccessibleName(tr("Weight"));
    form->addRow(person_->accessibleName(), person_);
    form->addRow(weight_->accessibleName(), weight_);
    form->addRow(QString(), excluded_);

    connect(person_, &QComboBox::textActivated, &viewModel_, &DatasetViewModel::relabelSelection);
    connect(person_->lineEdit(), &QLineEdit::textEdited, this, [this] { isPersonEdited_ = true; });
    connect(person_->lineEdit(), &QLineEdit::editingFinished, this, [this] {
        if (std::exchange(isPersonEdited_, false))
            viewModel_.relabelSelection(person_->currentText());
    });
    connect(weight_, &QDoubleSpinBox::valueChanged, this, [this](double weight) {
        if (weight > 0)
            viewModel_.setSelectionWeight(static_cast<float>(weight));
    });
    connect(excluded_, &QCheckBox::clicked, this,
            [this] { viewModel_.excludeSelection(excluded_->checkState() != Qt::Unchecked); });
    return editors;
}

void SampleInspector::listPeople() {
    if (listedPeople_ == viewModel_.dataset()->people)
        return;
    listedPeople_ = viewModel_.dataset()->people;
    QStringList names;
    for (const auto& name : listedPeople_)
        names << toQString(name);
    person_->clear();
    person_->addItems(names);
}

void SampleInspector::showSelection() {
    const Dataset& dataset = *viewModel_.dataset();
    const Indices& selection = viewModel_.selection();
    listPeople();
    showNotes();
    isPersonEdited_ = false;
    editors_->setEnabled(viewModel_.isComplete() && !selection.empty());
    if (selection.empty()) {
        title_->setText(tr("Select an image"));
        title_->setToolTip({});
        person_->setCurrentIndex(-1);
        return;
    }
    const Sample& first = dataset.samples[selection.front()];
    const auto isUniform = [&](auto member) {
        return std::ranges::all_of(selection,
                                   [&](int sample) { return dataset.samples[sample].*member == first.*member; });
    };
    const QString title = selection.size() == 1 ? toQString(first.name) : tr("%L1 images").arg(selection.size());
    title_->setText(title_->fontMetrics().elidedText(title, Qt::ElideLeft, width() - 10));
    title_->setToolTip(makePlainToolTip(title));
    const bool isOnePerson = isUniform(&Sample::person);
    person_->setCurrentIndex(isOnePerson ? first.person : -1);
    person_->lineEdit()->setPlaceholderText(isOnePerson ? tr("No label") : tr("Several"));
    const QSignalBlocker blocker(weight_);
    // Zero is not a valid weight, so it represents mixed values.
    const bool isOneWeight = isUniform(&Sample::weight);
    weight_->setMinimum(isOneWeight ? 0.01 : 0);
    weight_->setSpecialValueText(isOneWeight ? QString() : tr("Several"));
    weight_->setValue(isOneWeight ? first.weight : 0);
    excluded_->setTristate(false);
    if (isUniform(&Sample::isExcluded))
        excluded_->setCheckState(first.isExcluded ? Qt::Checked : Qt::Unchecked);
    else
        excluded_->setCheckState(Qt::PartiallyChecked);
}

SampleFlags SampleInspector::selectedFlags() const {
    return viewModel_.selection().size() == 1 ? viewModel_.flags(viewModel_.selection().front()) : SampleFlags{};
}

void SampleInspector::showNotes() {
    const Indices& selection = viewModel_.selection();
    notes_->setText(selection.size() == 1 ? viewModel_.describeSample(selection.front()).join('\n') : QString());
    showDuplicate_->setVisible(selectedFlags().duplicate.has_value());
    const auto isDistinct = [&](int sample) { return viewModel_.dataset()->samples[sample].isDistinct; };
    distinct_->setVisible(std::ranges::any_of(
        selection, [&](int sample) { return isDistinct(sample) || viewModel_.flags(sample).duplicate; }));
    distinct_->setChecked(std::ranges::all_of(selection, isDistinct));
    acceptPerson_->setVisible(selectedFlags().conflictingNeighbor.has_value());
}

void SampleInspector::showPreview() {
    const SamplePreview& preview = viewModel_.preview();
    preprocessed_->setToolTip(makePlainToolTip(preview.errorMessage));
    if (preview.original.size() == 0) {
        original_->setFace({}, {});
        preprocessed_->setFace({}, {});
        return;
    }
    const Sample& sample = viewModel_.dataset()->samples[viewModel_.selection().front()];
    original_->setFace(preview.original, tr("Original\n%1").arg(formatImageSize(sample.originalSize)));
    if (!preview.colorImage.isNull())
        original_->setColorImage(preview.colorImage);
    if (preview.stages.empty()) {
        preprocessed_->setFace({}, tr("Check the settings"));
        return;
    }
    const Image& result = preview.stages.back().image;
    preprocessed_->setFace(result, tr("Preprocessed\n%1").arg(formatImageSize(getImageSize(result))));
}

} // namespace facefactor
