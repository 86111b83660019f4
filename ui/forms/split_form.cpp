#include "ui/forms/split_form.h"

#include "core/base/error.h"
#include "core/base/try_invoke.h"
#include "core/data/attributes.h"
#include "core/data/prediction_task.h"
#include "core/io/datasets/split_variables.h"
#include "core/io/files/qt_text.h"
#include "ui/forms/section.h"
#include "ui/forms/target_form.h"
#include "ui/models/summaries.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QComboBox>
#include <QFileInfo>
#include <QPushButton>

#include <format>
#include <ranges>

namespace facefactor {

namespace setting {
constexpr Parameter<int> trainingImageCount{"train-per-person", {}, "5", {1}};
constexpr Parameter<int> folds{"folds", {}, "5", {2}};
constexpr Parameter<int> repeats{"repeats", {}, "1", {1, 1000}};
constexpr Parameter<double> fraction{"fraction", {}, "0.5", {0, 1}};
constexpr auto nonMatedPersonCount = Parameter<int>{"strangers", {}, "0"}.asAdvanced();
constexpr auto duplicates = Parameter<bool>{"allow-duplicates", {}, "false"}.asAdvanced();
constexpr Parameter<std::string> trainWhere{"train-where"};
} // namespace setting

SplitForm::SplitForm(QWidget* parent)
    : QWidget(parent), target_(new TargetForm(this)), kind_(makePanelComboBox("split", tr("Split"))),
      form_(new ParameterForm(this)), testSetRow_(new QWidget(this)), testSetName_(makeHintLabel()),
      filesRow_(new QWidget(this)), filesName_(makeHintLabel(tr("MATLAB files with trainIdx and testIdx."))) {
    for (const SplitScheme& scheme : splitSchemes)
        kind_->addItem(scheme.title, static_cast<int>(scheme.type));
    kind_->setToolTip(tr("Which images train, and which are held back for the test"));

    auto* directory = new QPushButton(tr("Test folder…"));
    auto* file = new QPushButton(tr("Test file…"));
    auto* buttons = makeRowLayout(nullptr, directory, file);
    makeCompactColumn(testSetRow_, {testSetName_})->addLayout(buttons);
    auto* splitFile = new QPushButton(tr("Split file…"));
    auto* splitDirectory = new QPushButton(tr("Folder of them…"));
    splitFile->setObjectName("split file");
    splitDirectory->setObjectName("split folder");
    makeCompactColumn(filesRow_, {filesName_})->addLayout(makeRowLayout(nullptr, splitFile, splitDirectory));
    makeCompactColumn(this, {target_, kind_, testSetRow_, filesRow_, form_});

    connect(splitFile, &QPushButton::clicked, this,
            [this] { setSplitFilePath(askFileToOpen(this, tr("Open a split file"), tr("Splits (*.mat *.npz)"))); });
    connect(splitDirectory, &QPushButton::clicked, this,
            [this] { setSplitFilePath(askDirectoryToOpen(this, tr("Open a folder of split files"))); });

    connect(directory, &QPushButton::clicked, this, &SplitForm::testDirectoryRequested);
    connect(file, &QPushButton::clicked, this, &SplitForm::testFileRequested);
    connect(kind_, &QComboBox::currentIndexChanged, this, &SplitForm::showFields);
    connect(target_, &TargetForm::edited, this, [this] {
        // A few images of each class would leave nearly all of a grouped dataset out of training.
        if (kind() == SplitType::RandomPerPerson && !getGroupAttribute(task()).empty())
            kind_->setCurrentIndex(kind_->findData(static_cast<int>(SplitType::KFold)));
        showFields();
    });
    connect(form_, &ParameterForm::changed, this, [this] {
        for (const auto& spec : specs())
            enteredSettings_.erase(spec.key);
        enteredSettings_.merge(form_->values());
        emit changed();
    });
    showData(nullptr, nullptr);
    showFields();
}

SplitType SplitForm::kind() const {
    return static_cast<SplitType>(kind_->currentData().toInt());
}

SplitPlan SplitForm::task() const {
    SplitPlan result;
    target_->applyTo(result);
    return result;
}

ParameterSpecs SplitForm::specs() const {
    const auto count = localizeSpec(setting::trainingImageCount, tr("Training images"),
                                    tr("How many images of each person or class train. The rest are tested."));
    const auto folds = localizeSpec(setting::folds, tr("Folds"), tr("Each image is tested in one of this many folds."));
    const auto repeats = localizeSpec(setting::repeats, tr("Repeats"),
                                      tr("Draws this many splits, and gives accuracy as their mean and deviation."));
    const auto fraction = localizeSpec(setting::fraction, tr("Training share"),
                                       tr("The share of each person's or class's images that trains."));
    const auto nonMatedPersonCount =
        localizeSpec(setting::nonMatedPersonCount, tr("Strangers"),
                     tr("Keeps this many people out of training, and adds the open-set curve to the CMC page."));
    const auto duplicates = localizeSpec(setting::duplicates, tr("Test copies of training images"),
                                         tr("Otherwise a test image that is a copy of a training image is left out."));
    const SplitScheme& scheme = getSplitScheme(kind());
    if (kind() == SplitType::ByAttribute) {
        ParameterSpec rule =
            localizeSpec(setting::trainWhere, tr("Train where"),
                         tr("These images train, such as subset=1 or subset=1,2. All others are tested."));
        rule.choices = rules_;
        rule.defaultValue = rules_.empty() ? "" : rules_.front();
        return {rule, duplicates};
    }
    if (scheme.argumentType == SplitScheme::ArgumentType::None || kind() == SplitType::Files)
        return kind() == SplitType::TrainOnAll ? ParameterSpecs{} : ParameterSpecs{duplicates};
    const auto& size = scheme.argumentType == SplitScheme::ArgumentType::Fraction ? fraction
                       : kind() == SplitType::KFold                               ? folds
                                                                                  : count;
    ParameterSpecs result{size};
    if (scheme.isRandom)
        result.push_back(repeats);
    if (getTargetAttribute(task()).empty() && getGroupAttribute(task()).empty())
        result.push_back(nonMatedPersonCount);
    result.push_back(duplicates);
    return result;
}

void SplitForm::showFields() {
    const bool hasTarget = !getTargetAttribute(task()).empty();
    for (int index = 0; const SplitScheme& scheme : splitSchemes)
        kind_->setItemText(index++, QString(scheme.title).replace("person", hasTarget ? "class" : "person"));
    form_->setSpecs(specs(), enteredSettings_);
    filesRow_->setVisible(kind() == SplitType::Files);
    testSetRow_->setVisible(kind() == SplitType::TestSet);
    emit changed();
}

SplitPlan SplitForm::plan() const {
    Parameters values;
    try {
        values = form_->parameters();
    } catch (const Error& error) {
        throw Error(error.what(), field::split);
    }
    SplitPlan plan{kind()};
    target_->applyTo(plan);
    const auto readValue = [&](const auto& parameter, auto& member) {
        if (values.contains(parameter.key))
            member = values[parameter];
    };
    readValue(setting::trainingImageCount, plan.count);
    readValue(setting::folds, plan.count);
    readValue(setting::fraction, plan.fraction);
    readValue(setting::repeats, plan.repeatCount);
    readValue(setting::nonMatedPersonCount, plan.nonMatedPersonCount);
    readValue(setting::duplicates, plan.allowDuplicates);
    readValue(setting::trainWhere, plan.source);
    if (plan.type == SplitType::Files) {
        if (!listed_)
            throw Error(listed_.error());
        plan.source = filesPath_;
        plan.listed = *listed_;
    }
    return plan;
}

void SplitForm::setPlan(const SplitPlan& plan) {
    target_->setPlan(plan);
    enteredSettings_ = {{plan.type == SplitType::KFold ? "folds" : "train-per-person", std::to_string(plan.count)},
                        {"fraction", QString::number(plan.fraction).toStdString()},
                        {"repeats", std::to_string(plan.repeatCount)},
                        {"strangers", std::to_string(plan.nonMatedPersonCount)},
                        {"allow-duplicates", plan.allowDuplicates ? "true" : "false"}};
    if (plan.type == SplitType::ByAttribute)
        enteredSettings_["train-where"] = plan.source.value_or("");
    if (plan.type == SplitType::Files)
        setSplitFilePath(toQString(plan.source.value_or("")));
    kind_->setCurrentIndex(kind_->findData(static_cast<int>(plan.type)));
    showFields();
}

void SplitForm::setSplitFilePath(const QString& path) {
    if (path.isEmpty())
        return;
    filesPath_ = path.toStdString();
    listed_ = tryInvoke([&] { return readSplitFiles(toPath(path)); });
    filesName_->setText(
        QFileInfo(path).fileName() +
        (listed_ ? ": " + toQString(formatCount(std::ssize(*listed_->splits), "split", "splits")) : ""));
    emit changed();
}

void SplitForm::showData(const Dataset* dataset, const Dataset* testSet) {
    target_->setDataset(dataset);
    Strings rules;
    for (const std::string& name : dataset != nullptr ? listAttributeNames(*dataset) : Strings{}) {
        for (const std::string& value :
             (name == attribute::person ? Strings{} : listAttributeValues(*dataset, name)) | std::views::take(8))
            rules.push_back(std::format("{}={}", name, value));
    }
    if (std::exchange(rules_, rules) != rules && kind() == SplitType::ByAttribute)
        showFields();
    testSetName_->setText(testSet == nullptr ? tr("People are matched by name.")
                                             : toQString(testSet->name) + ": " + formatDatasetCounts(*testSet));
}

} // namespace facefactor
