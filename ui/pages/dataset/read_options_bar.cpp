#include "ui/pages/dataset/read_options_bar.h"

#include "core/data/image_operations.h"
#include "core/io/datasets/path_attributes.h"
#include "core/io/files/qt_text.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QComboBox>
#include <QGridLayout>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QTimer>

namespace facefactor {
namespace {

Strings formatSizeChoices(const std::vector<ImageSize>& sizes) {
    Strings texts;
    for (const ImageSize size : sizes)
        texts.push_back(toText(size));
    return texts;
}

std::optional<std::string> formatSizeChoice(const std::optional<ImageSize>& size) {
    return size ? std::optional(toText(*size)) : std::nullopt;
}

/// The inferred geometry is invalid once the matrix is interpreted differently.
void resetGeometry(ReadOptions& options) {
    options.imageSize.reset();
    options.orientation.reset();
    options.divisor.reset();
    options.workingSize.reset();
}

constexpr int optionsPerRow = 5;

} // namespace

ReadOptionsBar::ReadOptionsBar()
    : layout_(new QGridLayout), errorLabel_(makePlainLabel()), confirmLabels_(new QPushButton(tr("Confirm labels"))),
      files_(new QPushButton(tr("Files"))), fileMenu_(new QMenu(this)) {
    auto* rows = makeColumnLayout(
        this, makeRowLayout(nullptr, layout_, makeColumnLayout(nullptr, Spacer{}, confirmLabels_, files_)),
        errorLabel_);
    confirmLabels_->setObjectName("confirmLabels");
    confirmLabels_->setToolTip(
        tr("The people were guessed from the paths. Clustering is scored against them once you confirm them."));
    confirmLabels_->hide();
    connect(confirmLabels_, &QPushButton::clicked, this, [this] { emit optionsChanged(ReadOptions(used_)); });
    files_->setObjectName("datasetFiles");
    files_->setToolTip(tr("Take labels or attributes from a file of their own, or say where a list's images are."));
    files_->setMenu(fileMenu_);
    rows->setContentsMargins({});
    layout_->setAlignment(Qt::AlignLeft);
    layout_->setVerticalSpacing(1);
    errorLabel_->setObjectName("guessProblem");
    errorLabel_->hide();

    namePattern_ = addOptionField(
        "namePattern", tr("Name pattern"),
        tr("How a path gives the person: {person} is the name, # a number and * anything. Empty means no labels."),
        true, [](const QComboBox& box, ReadOptions& options) {
            options.namePattern = box.currentText().toStdString();
            return true;
        });
    namePattern_.box->setMinimumContentsLength(14);
    namePattern_.box->lineEdit()->setPlaceholderText(tr("No labels"));
    attributePattern_ = addOptionField(
        "attributePattern", tr("Attributes from names"),
        tr("How a file's name gives attributes: each {field} is one, # a number and * anything, as in *_{pose}_*."),
        true, [](const QComboBox& box, ReadOptions& options) {
            const std::string pattern = box.currentText().trimmed().toStdString();
            options.attributePattern = pattern.empty() ? std::nullopt : std::optional(pattern);
            return true;
        });
    attributePattern_.box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    attributePattern_.box->setMinimumContentsLength(14);
    attributePattern_.box->lineEdit()->setPlaceholderText(tr("None"));
    nameEncoding_ = addOptionField("nameEncoding", tr("Name encoding"),
                                   tr("Choose the one that makes the archive's names readable."), true,
                                   [](const QComboBox& box, ReadOptions& options) {
                                       options.nameEncoding = box.currentText().trimmed().toStdString();
                                       return true;
                                   });
    nameEncoding_.box->setMinimumContentsLength(8);
    errorLabel_->setWordWrap(true);
    dataVariable_ = addOptionField("dataVariable", tr("Images from"), tr("The variable that holds the images."), false,
                                   [](const QComboBox& box, ReadOptions& options) {
                                       // Options inferred for one variable do not apply to another.
                                       const std::string variable = box.currentData().toString().toStdString();
                                       if (variable != options.dataVariable)
                                           options = {.dataVariable = variable, .attributeFile = options.attributeFile};
                                       return true;
                                   });
    labelVariable_ =
        addOptionField("labelVariable", tr("Labels from"), tr("The variable or column that names each image's person."),
                       false, [](const QComboBox& box, ReadOptions& options) {
                           options.labelVariable = box.currentData().toString().toStdString();
                           return true;
                       });
    unlabeled_ = addOptionField("unlabeled", tr("Without a person"),
                                tr("Whether images that have no person are skipped, or kept as unlabelled samples."),
                                false, [](const QComboBox& box, ReadOptions& options) {
                                    options.keepsUnlabeled = box.currentIndex() == 1;
                                    return true;
                                });
    sampleKind_ = addOptionField("sampleKind", tr("Read as"),
                                 tr("Feature vectors are not turned or scaled, and get no default preprocessing."),
                                 false, [](const QComboBox& box, ReadOptions& options) {
                                     if (const bool hasFeatureVectors = box.currentIndex() == 1;
                                         hasFeatureVectors != options.hasFeatureVectors) {
                                         resetGeometry(options);
                                         options.sampleAxis.reset();
                                         options.labelVariable.reset();
                                         options.crop.reset();
                                         options.hasFeatureVectors = hasFeatureVectors;
                                     }
                                     return true;
                                 });
    sampleAxis_ = addOptionField(
        "sampleAxis", tr("Sample axis"), tr("The axis that counts the samples. In a matrix, the first is the rows."),
        false, [](const QComboBox& box, ReadOptions& options) {
            if (const char* selected = box.currentIndex() == 0 ? sampleAxes::first : sampleAxes::last;
                options.sampleAxis != selected) {
                resetGeometry(options);
                options.labelVariable.reset();
                options.sampleAxis = selected;
            }
            return true;
        });
    divisor_ = addOptionField(
        "divisor", tr("Divisor"), tr("The value that becomes 1, which is white."), true,
        [this](const QComboBox& box, ReadOptions& options) {
            const double divisor = parseNumber(box.currentText().replace(',', '.').toStdString()).value_or(0);
            if (divisor > 0)
                options.divisor = static_cast<float>(divisor);
            else
                errorLabel_->setText(
                    tr("The divisor must be a number above 0, such as 255, but is '%1'.").arg(box.currentText()));
            return divisor > 0;
        });
    imageSize_ = addOptionField("imageSize", tr("Image size"),
                                tr("Width x height of each image. With the wrong size the faces look like stripes."),
                                true, [this](const QComboBox& box, ReadOptions& options) {
                                    const bool isRead = readSize(box, options.imageSize);
                                    if (options.imageSize != used_.imageSize)
                                        options.workingSize.reset();
                                    return isRead;
                                });
    orientation_ = addOptionField("orientation", tr("Orientation"), tr("Choose the one that makes the faces upright."),
                                  false, [](const QComboBox& box, ReadOptions& options) {
                                      // A 90-degree rotation swaps width and height.
                                      if (box.currentIndex() != options.orientation)
                                          options.workingSize.reset();
                                      options.orientation = box.currentIndex();
                                      return true;
                                  });
    workingSize_ = addOptionField(
        "workingSize", tr("Working size"), tr("Width x height that every image is brought to before preprocessing."),
        true, [this](const QComboBox& box, ReadOptions& options) { return readSize(box, options.workingSize); });
}

ReadOptionsBar::OptionField
ReadOptionsBar::addOptionField(const QString& name, const QString& label, const QString& help, bool isEditable,
                               std::function<bool(const QComboBox&, ReadOptions&)> applyValue) {
    const OptionField option{makeHintLabel(label), new QComboBox(this)};
    option.label->setParent(this);
    option.label->setWordWrap(false);
    option.label->setBuddy(option.box);
    option.box->setObjectName(name);
    option.box->setAccessibleName(label);
    option.box->setToolTip(help);
    option.box->setEditable(isEditable);
    option.box->setInsertPolicy(QComboBox::NoInsert);
    option.box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    const auto request = [this, box = option.box, applyValue = std::move(applyValue)] {
        ReadOptions options = used_;
        const bool isWellFormed = applyValue(*box, options);
        errorLabel_->setVisible(!isWellFormed || used_.nameEncoding == "");
        if (!isWellFormed || options == used_ || std::exchange(isRequesting_, true))
            return;
        requestOptions(std::move(options));
        QTimer::singleShot(0, this, [this] { isRequesting_ = false; });
    };
    connect(option.box, &QComboBox::activated, this, request);
    if (isEditable) {
        option.box->setCompleter(nullptr);
        connect(option.box->lineEdit(), &QLineEdit::editingFinished, this, request);
    }
    return option;
}

void ReadOptionsBar::requestOptions(ReadOptions options) {
    // An explicit name pattern counts as confirmed, so it is omitted when a different field changed.
    if (hasUnconfirmedLabels_ && options.namePattern == used_.namePattern)
        options.namePattern.reset();
    emit optionsChanged(options);
}

void ReadOptionsBar::addFileActions(const QString& title, std::optional<std::filesystem::path> ReadOptions::* member,
                                    const std::function<QString()>& askForPath) {
    const auto setPath = [this, member](const std::optional<std::filesystem::path>& path) {
        ReadOptions options = used_;
        options.*member = path;
        if (member == &ReadOptions::labelFile) {
            resetGeometry(options);
            options.namePattern.reset();
            options.labelVariable.reset();
            options.sampleAxis.reset();
        }
        requestOptions(std::move(options));
    };
    // Queued, because loading a dataset clears the menu.
    connect(
        fileMenu_->addAction(tr("%1…").arg(title)), &QAction::triggered, this,
        [setPath, askForPath] {
            if (const QString path = askForPath(); !path.isEmpty())
                setPath(toPath(path));
        },
        Qt::QueuedConnection);
    if (const auto& path = used_.*member)
        fileMenu_->addAction(tr("Stop using %1").arg(fromPath(path->filename()).replace('&', "&&")), this,
                             [setPath] { setPath(std::nullopt); });
}

void ReadOptionsBar::listFileActions() {
    fileMenu_->clear();
    addFileActions(tr("Labels file"), &ReadOptions::labelFile, [this] {
        return askFileToOpen(this, tr("Choose the labels"),
                             tr("Labels (*.csv *.tsv *.txt *.npy *.npz *.mat);;All files (*)"));
    });
    addFileActions(tr("Attributes file"), &ReadOptions::attributeFile, [this] {
        return askFileToOpen(this, tr("Choose the attributes"), tr("Tables (*.csv *.tsv *.txt);;All files (*)"));
    });
    addFileActions(tr("Mask of missing pixels"), &ReadOptions::maskFile, [this] {
        return askFileToOpen(this, tr("Choose the mask"),
                             tr("Masks (*.png *.pgm *.npy *.npz *.mat *.zip);;All files (*)"));
    });
    if (isList_)
        addFileActions(tr("Image directory"), &ReadOptions::imageDirectory,
                       [this] { return askDirectoryToOpen(this, tr("Choose the image directory")); });
}

bool ReadOptionsBar::readSize(const QComboBox& box, std::optional<ImageSize>& size) {
    const auto typed = parseSize(box.currentText().toStdString());
    if (typed)
        size = typed;
    else
        errorLabel_->setText(
            tr("%1 must be width x height, such as 92x112, but is '%2'.").arg(box.accessibleName(), box.currentText()));
    return typed.has_value();
}

void ReadOptionsBar::showOption(const OptionField& option, const std::optional<std::string>& used, Strings choices) {
    const QSignalBlocker blocker(option.box);
    layout_->removeWidget(option.label);
    layout_->removeWidget(option.box);
    option.box->clear();
    if (used) {
        if (std::ranges::count(choices, *used) == 0)
            choices.insert(choices.begin(), *used);
        for (const auto& choice : choices) {
            const QString text = toQString(choice);
            if (option.box->findData(text) < 0)
                option.box->addItem(text.isEmpty() && !option.box->isEditable() ? tr("No labels") : text, text);
        }
        option.box->setCurrentIndex(option.box->findData(toQString(*used)));
        const int row = 2 * (shownCount_ / optionsPerRow);
        layout_->addWidget(option.label, row, shownCount_ % optionsPerRow);
        layout_->addWidget(option.box, row + 1, shownCount_++ % optionsPerRow);
    }
    option.label->setVisible(used.has_value());
    option.box->setVisible(used.has_value());
}

void ReadOptionsBar::setLoaded(const LoadedDataset& loaded) {
    used_ = loaded.resolvedOptions;
    isList_ = !loaded.listedNames.empty();
    hasUnconfirmedLabels_ = loaded.dataset.hasUnconfirmedLabels;
    confirmLabels_->setVisible(hasUnconfirmedLabels_);
    listFileActions();
    shownCount_ = 0;
    const auto showBinaryOption = [this](const OptionField& option, std::optional<bool> isSecond, const QString& first,
                                         const QString& second) {
        const Strings choices{first.toStdString(), second.toStdString()};
        showOption(option, isSecond.transform([&](bool value) { return choices[value ? 1 : 0]; }), choices);
    };
    errorLabel_->setText(toQString(joinText(loaded.dataset.warnings, " ")));
    errorLabel_->setVisible(!loaded.dataset.warnings.empty());
    Strings labelChoices = loaded.labelVariables;
    labelChoices.emplace_back();
    const Strings orientations = getOrientationNames();
    const ImageSize working = loaded.dataset.workingSize;
    std::vector<ImageSize> workingSizes{working};
    if (!loaded.dataset.samples.empty()) {
        for (const Index side : {128, 64, 48, 32})
            workingSizes.push_back(limitPixelCount(loaded.dataset.samples.front().originalSize, side * side));
    }
    showOption(namePattern_, used_.namePattern, loaded.namePatterns);
    const std::string proposal = proposeAttributePattern(loaded.dataset);
    // The rows of a matrix file have no file names.
    const bool hasFileNames = !used_.dataVariable && !loaded.dataset.isSynthetic;
    showOption(attributePattern_, hasFileNames ? used_.attributePattern.value_or("") : used_.attributePattern,
               {"", proposal});
    showOption(nameEncoding_, used_.nameEncoding, loaded.nameEncodings);
    showOption(dataVariable_, used_.dataVariable, loaded.dataVariables);
    showOption(labelVariable_, used_.labelVariable, labelChoices);
    showBinaryOption(unlabeled_, used_.keepsUnlabeled, tr("Skip"), tr("Keep"));
    showBinaryOption(sampleKind_, used_.hasFeatureVectors, tr("Images"), tr("Feature vectors"));
    showBinaryOption(sampleAxis_,
                     used_.sampleAxis.transform([](const std::string& name) { return name == sampleAxes::last; }),
                     tr("First"), tr("Last"));
    showOption(divisor_, used_.divisor.transform([](float divisor) { return toText(divisor); }), {"1", "255", "65535"});
    showOption(imageSize_, formatSizeChoice(used_.imageSize), formatSizeChoices(loaded.imageSizes));
    showOption(orientation_, used_.orientation ? std::optional(orientations.at(*used_.orientation)) : std::nullopt,
               orientations);
    showOption(workingSize_, formatSizeChoice(used_.workingSize), formatSizeChoices(workingSizes));
}

} // namespace facefactor
