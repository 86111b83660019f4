#include "ui/forms/experiment_form.h"

#include "core/base/error.h"
#include "core/data/attributes.h"
#include "core/experiment/planning/method_catalog.h"
#include "core/experiment/sweep/axis_ranges.h"
#include "core/experiment/sweep/cell_queries.h"
#include "core/io/experiments/result_directory.h"
#include "core/io/files/qt_text.h"
#include "ui/document/document.h"
#include "ui/forms/axis_list.h"
#include "ui/forms/dataset_list_form.h"
#include "ui/forms/section.h"
#include "ui/forms/split_form.h"
#include "ui/forms/sweep_method_dialog.h"
#include "ui/forms/verification_form.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/message_bar.h"
#include "ui/widgets/primary_button.h"

#include <QComboBox>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QScopedValueRollback>
#include <QScrollArea>

namespace facefactor {

namespace setting {
constexpr Parameter<Auto<int>> clusterCount{axis::clusters, {}, autoValue, {1, maxClusterCount}};
constexpr Parameter<int> seedCount{"seeds", {}, "5", {1, maxSeedCount}};
} // namespace setting

namespace {

constexpr const char* noneValue = "none";

ParameterSpecs makeClusteringSpecs() {
    return {
        localizeSpec(setting::clusterCount, ExperimentForm::tr("Groups"),
                     ExperimentForm::tr("The number of groups, and the default rank. Only Find best can do without.")),
        localizeSpec(setting::seedCount, ExperimentForm::tr("Repeats"),
                     ExperimentForm::tr("Runs each method with this many seeds, and gives the mean and deviation."))};
}

ParameterSpecs makeConditionSpecs() {
    Strings noises{noneValue};
    for (const auto& kind : getCorruptionTypes())
        noises.push_back(kind.id + ":" + kind.level.defaultValue);
    const auto makeTextSpec = [](const char* key, const QString& label, const QString& help, const char* value,
                                 const Strings& choices) {
        return ParameterSpec{key, label.toStdString(), help.toStdString(), ParameterType::Text, value, {}, choices};
    };
    return {makeTextSpec(axis::testNoise, ExperimentForm::tr("Test noise"), ExperimentForm::tr("KIND:LEVEL, or none."),
                         noneValue, noises),
            makeTextSpec(axis::trainingNoise, ExperimentForm::tr("Training noise"),
                         ExperimentForm::tr("KIND:LEVEL, or none."), noneValue, noises),
            makeTextSpec("seed", ExperimentForm::tr("Seed"),
                         ExperimentForm::tr("A whole number. Every method gets the same splits and noise."), "1", {})};
}

QWidget* makeWidgetRow(std::initializer_list<QWidget*> widgets) {
    auto* row = new QWidget;
    makeCompactColumn(row, widgets)->setDirection(QBoxLayout::LeftToRight);
    static_cast<QBoxLayout*>(row->layout())->setStretch(0, 1);
    return row;
}

} // namespace

ExperimentForm::ExperimentForm(Document& document)
    : document_(document), sections_(new QWidget), title_(new QLineEdit), files_(new QPushButton(tr("File"))),
      methodList_(new QListWidget), axes_(new AxisList), task_(makePanelComboBox("experiment task", tr("Task"))),
      split_(new SplitForm),
      breakdownAttribute_(makePanelComboBox("break down by", tr("Attribute to break the accuracy down by"))),
      clustering_(new ParameterForm), conditions_(new ParameterForm), verification_(new VerificationForm),
      errorLabel_(new ErrorLabel), run_(makePrimaryButton("run experiment")) {
    title_->setObjectName("experiment title");
    title_->setAccessibleName(tr("Title of the experiment"));
    title_->setPlaceholderText(tr("Title"));
    errorLabel_->setObjectName("experiment problem");
    methodList_->setObjectName("experiment methods");
    methodList_->setAccessibleName(tr("Methods to compare"));
    methodList_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    addChoice(*task_, "recognition", tr("Recognition").toStdString());
    addChoice(*task_, "verification", tr("Verification").toStdString());
    addChoice(*task_, "clustering", tr("Clustering").toStdString());
    task_->setToolTip(
        tr("Recognise held-back images, verify pairs, or sort all images into groups without their labels"));
    auto* vary = new QPushButton(tr("Vary a setting"));
    vary->setObjectName("vary");
    vary->setToolTip(tr("Every method runs at every combination of the values"));
    vary->setMenu(new QMenu(vary));
    connect(vary->menu(), &QMenu::aboutToShow, this, [this, vary] { buildAxisMenu(*vary->menu()); });

    QVBoxLayout* layout = makeCompactColumn(
        sections_,
        {new Section(tr("Experiment"), {}, {makeWidgetRow({title_, files_}), new DatasetListForm(document)}),
         new Section(tr("Methods"), {}, {methodList_, buildMethodButtons()}),
         new Section(tr("Sweep"), {}, {axes_, vary}),
         new Section(tr("Task"), {}, {task_, verification_, split_, breakdownAttribute_, clustering_}),
         new Section(tr("Noise and randomness"), {}, {conditions_})},
        0);
    layout->setContentsMargins(10, 8, 10, 0);
    layout->addStretch();
    auto* scroll = new QScrollArea;
    scroll->setWidget(sections_);
    scroll->setWidgetResizable(true);
    scroll->setFrameShape(QFrame::NoFrame);
    scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    QVBoxLayout* footer = makeCompactColumn(nullptr, {errorLabel_, run_});
    footer->setContentsMargins(10, 6, 10, 4);
    makeCompactColumn(this, {scroll}, 0)->addLayout(footer);

    connect(title_, &QLineEdit::textChanged, this, &ExperimentForm::publishDraft);
    connect(axes_, &AxisList::changed, this, &ExperimentForm::publishDraft);
    connect(split_, &SplitForm::changed, this, [this] {
        // The train-per-person axis applies only to per-person splits.
        const auto plan = tryInvoke([this] { return split_->plan(); });
        auto sweptAxes = axes_->axes();
        if (!isPopulating_ && plan && plan->type != SplitType::RandomPerPerson &&
            plan->type != SplitType::FirstPerPerson &&
            std::erase_if(sweptAxes, [](const SweepAxis& each) { return each.key == axis::trainPerPerson; }) > 0)
            axes_->setAxes(sweptAxes);
        publishDraft();
    });
    connect(breakdownAttribute_, &QComboBox::currentIndexChanged, this, &ExperimentForm::publishDraft);
    connect(task_, &QComboBox::currentIndexChanged, this, &ExperimentForm::showTask);
    connect(verification_, &VerificationForm::changed, this, &ExperimentForm::showTask);
    connect(clustering_, &ParameterForm::changed, this, &ExperimentForm::publishDraft);
    connect(conditions_, &ParameterForm::changed, this, &ExperimentForm::publishDraft);
    connect(methodList_, &QListWidget::activated, this, &ExperimentForm::editMethod);

    OpenExperiment* open = &document.experiment();
    Job* running = &open->runningJob();
    const auto showDraft = [this, open] { populateFields(open->draft().value_or(Experiment{})); };
    connect(run_, &QPushButton::clicked, this, [=] { running->isRunning() ? running->cancel() : open->run(); });
    connect(open, &OpenExperiment::experimentReplaced, this, showDraft);
    connect(open, &OpenExperiment::planningStarted, this, &ExperimentForm::showData);
    connect(open, &OpenExperiment::validationFailed, errorLabel_, &ErrorLabel::setError);
    connect(open, &OpenExperiment::planned, this, &ExperimentForm::showProgress);
    connect(open, &OpenExperiment::resultsUpdated, this, &ExperimentForm::showProgress);
    connect(running, &Job::runningChanged, this, &ExperimentForm::showProgress);
    showDraft();
    showData();
    showProgress();
}

QWidget* ExperimentForm::buildMethodButtons() {
    auto* add = new QPushButton(tr("Add"));
    add->setObjectName("add method");
    add->setMenu(new QMenu(add));
    buildMethodMenu(*add->menu());
    auto* edit = new QPushButton(tr("Settings…"));
    edit->setObjectName("edit method");
    auto* remove = new QPushButton(tr("Remove"));
    remove->setObjectName("remove method");
    connect(edit, &QPushButton::clicked, this, &ExperimentForm::editMethod);
    connect(remove, &QPushButton::clicked, this, [this] {
        const int row = methodList_->currentRow();
        methods_.erase(methods_.begin() + row);
        showMethods(row);
    });
    connect(methodList_, &QListWidget::currentRowChanged, this, [edit, remove](int row) {
        edit->setEnabled(row >= 0);
        remove->setEnabled(row >= 0);
    });
    return makeWidgetRow({add, edit, remove});
}

void ExperimentForm::buildMethodMenu(QMenu& menu) {
    std::map<std::string, QMenu*> families;
    for (const auto& method : getMethods()) {
        QMenu*& family = families[method.family];
        if (family == nullptr)
            family = menu.addMenu(toQString(method.family));
        QAction* action = family->addAction(toQString(method.title), this, [this, &method] {
            addMethod({method.id});
            if (acceptsCustomSettings(method))
                editMethod();
        });
        action->setObjectName("add " + toQString(method.id));
        action->setStatusTip(toQString(method.summary));
    }
    menu.addSeparator();
    menu.addAction(tr("The method as it is set up for Train"), this, &ExperimentForm::sidePanelMethodRequested)
        ->setObjectName("add from side panel");
}

void ExperimentForm::buildAxisMenu(QMenu& menu) {
    menu.clear();
    qDeleteAll(menu.findChildren<QMenu*>());
    const auto sweptAxes = axes_->axes();
    auto* others = new QMenu(tr("Other settings of the methods"), &menu);
    for (const auto& key : listSweepableKeys(
             {.methods = methods_, .clustering = isClustering() ? std::optional(ClusteringTask{}) : std::nullopt})) {
        const std::string title = getAxisTitle({key});
        // Only commonly swept settings have a title; the others go into the submenu.
        QAction* action = (title == key ? others : &menu)->addAction(toQString(title), this, [this, key] {
            axes_->addAxis(key, methods_);
        });
        action->setObjectName("vary " + toQString(key));
        action->setEnabled(std::ranges::count(sweptAxes, key, &SweepAxis::key) == 0);
    }
    menu.addMenu(others)->setEnabled(!others->isEmpty());
}

void ExperimentForm::addMethod(const PipelineConfig& pipeline) {
    methods_.push_back({pipeline});
    // The experiment's seed applies to all methods.
    methods_.back().pipeline.seed = PipelineConfig{}.seed;
    showMethods(static_cast<int>(methods_.size()) - 1);
}

void ExperimentForm::editMethod() {
    const int row = methodList_->currentRow();
    auto* dialog = new SweepMethodDialog(methods_.at(row), this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog, row] {
        methods_.at(row) = dialog->method();
        showMethods(row);
    });
    dialog->open();
}

void ExperimentForm::showMethods(int current) {
    methodList_->clear();
    for (const auto& method : methods_) {
        auto* item = new QListWidgetItem(toQString(formatTitle(method)), methodList_);
        item->setToolTip(makePlainToolTip(toQString(describe(method.pipeline))));
    }
    methodList_->setCurrentRow(std::min(current, methodList_->count() - 1));
    const int rowHeight = std::max(methodList_->sizeHintForRow(0), fontMetrics().height());
    methodList_->setFixedHeight(std::clamp(methodList_->count(), 3, 8) * rowHeight + 6);
    publishDraft();
}

bool ExperimentForm::isClustering() const {
    return getSelectedId(*task_) == "clustering";
}

bool ExperimentForm::isVerification() const {
    return getSelectedId(*task_) == "verification";
}

void ExperimentForm::showTask() {
    verification_->setVisible(isVerification());
    split_->setVisible(isVerification() ? verification_->usesSplits() : !isClustering());
    breakdownAttribute_->setVisible(!isClustering());
    clustering_->setVisible(isClustering());
    if (isPopulating_)
        return;
    const auto& dataset = document_.data().dataset();
    Settings entered = clustering_->values();
    if (dataset && !dataset->people.empty())
        entered.emplace(axis::clusters, std::to_string(dataset->people.size()));
    clustering_->setSpecs(makeClusteringSpecs(), entered);
    clustering_->setVisible(isClustering());
    auto sweptAxes = axes_->axes();
    std::erase_if(sweptAxes, [this](const SweepAxis& each) { return !isAxisValidForTask(each.key, isClustering()); });
    if (split_->isHidden())
        std::erase_if(sweptAxes, [](const SweepAxis& each) { return each.key == axis::trainPerPerson; });
    axes_->setAxes(sweptAxes);
    publishDraft();
}

void ExperimentForm::disableSweptFields() {
    const auto sweptAxes = axes_->axes();
    for (const char* key : {axis::trainPerPerson, axis::testNoise, axis::trainingNoise, axis::clusters}) {
        for (auto* field : findChildren<QWidget*>(key))
            field->setEnabled(isAxisValidForTask(key, isClustering()) &&
                              std::ranges::count(sweptAxes, key, &SweepAxis::key) == 0);
    }
}

Experiment ExperimentForm::experiment() const {
    const Settings conditions = conditions_->parameters().getSettings();
    const auto readNoise = [&](const char* key) {
        return toLowerAscii(conditions.at(key)) == noneValue ? std::nullopt
                                                             : std::optional(parseCorruption(conditions.at(key)));
    };
    bool isInteger = false;
    Experiment experiment{title_->text().trimmed().toStdString(),
                          base_.description,
                          methods_,
                          axes_->axes(),
                          {.trainingNoise = readNoise(axis::trainingNoise)},
                          toQString(conditions.at("seed")).toULongLong(&isInteger)};
    std::ranges::transform(experiment.axes, experiment.axes.begin(), expandAxisRanges);
    if (!isInteger)
        throw Error(tr("seed must be an integer of 0 or more, but is '%1'.")
                        .arg(toQString(conditions.at("seed")))
                        .toStdString(),
                    "seed");
    if (isClustering()) {
        const Parameters entered = clustering_->parameters();
        experiment.clustering = ClusteringTask{entered[setting::clusterCount]};
        experiment.protocol.split.repeatCount = entered[setting::seedCount];
    } else {
        if (isVerification())
            experiment.verification = verification_->task();
        if (!isVerification() || verification_->usesSplits())
            experiment.protocol.split = split_->plan();
        experiment.breakdownAttribute = getSelectedId(*breakdownAttribute_);
        experiment.protocol.testNoise = readNoise(axis::testNoise);
    }

    // Published results apply only to the published sweep and protocol; the repeat count may differ.
    Protocol comparable = experiment.protocol;
    comparable.split.repeatCount = base_.protocol.split.repeatCount;
    if (experiment.axes != base_.axes || comparable != base_.protocol || experiment.clustering != base_.clustering ||
        experiment.verification != base_.verification) {
        for (auto& method : experiment.methods)
            method.published.clear();
    }
    return experiment;
}

void ExperimentForm::publishDraft() {
    disableSweptFields();
    if (!isPopulating_)
        document_.experiment().setDraft(tryInvoke([this] { return experiment(); }));
    showProgress();
}

void ExperimentForm::setExperiment(const Experiment& experiment) {
    populateFields(experiment);
    publishDraft();
}

void ExperimentForm::populateFields(const Experiment& experiment) {
    const QScopedValueRollback populatingGuard(isPopulating_, true);
    base_ = experiment;
    methods_ = experiment.methods;
    title_->setText(toQString(experiment.title));
    title_->setCursorPosition(0);
    axes_->setAxes(experiment.axes);
    split_->setPlan(experiment.protocol.split);
    listAttributes(experiment.breakdownAttribute);
    Settings clusteringSettings{
        {"seeds", std::to_string(std::min(experiment.protocol.split.repeatCount, maxSeedCount))}};
    if (const auto groups = experiment.clustering.value_or(ClusteringTask{}).clusterCount)
        clusteringSettings[axis::clusters] = std::to_string(*groups);
    clustering_->setSpecs(makeClusteringSpecs(), clusteringSettings);
    verification_->setTask(experiment.verification.value_or(VerificationTask{}));
    selectId(*task_, experiment.clustering ? "clustering" : experiment.verification ? "verification" : "recognition");
    showTask();
    const auto formatNoise = [](const std::optional<CorruptionSpec>& noise) {
        return noise ? toText(*noise) : noneValue;
    };
    conditions_->setSpecs(makeConditionSpecs(), {{axis::testNoise, formatNoise(experiment.protocol.testNoise)},
                                                 {axis::trainingNoise, formatNoise(experiment.protocol.trainingNoise)},
                                                 {"seed", std::to_string(experiment.seed)}});
    showMethods(0);
}

void ExperimentForm::showData() {
    split_->showData(document_.data().dataset().get(), document_.data().testSet().get());
    listAttributes(getSelectedId(*breakdownAttribute_));
    errorLabel_->setError({});
}

void ExperimentForm::listAttributes(const std::string& selected) {
    const auto& dataset = document_.data().dataset();
    Strings names = dataset ? listAttributeNames(*dataset) : Strings{};
    if (!selected.empty() && !std::ranges::contains(names, selected))
        names.push_back(selected);
    const QSignalBlocker blocker(breakdownAttribute_);
    breakdownAttribute_->clear();
    addChoice(*breakdownAttribute_, "", tr("Report the accuracy as a whole").toStdString());
    for (const std::string& name : names)
        addChoice(*breakdownAttribute_, name, tr("Also report it by %1").arg(toQString(name)).toStdString());
    selectId(*breakdownAttribute_, selected);
}

void ExperimentForm::setFileMenu(QMenu* files) {
    files_->setMenu(files);
}

void ExperimentForm::showProgress() {
    OpenExperiment& open = document_.experiment();
    const bool isRunning = open.runningJob().isRunning();
    const auto cellCount = static_cast<int>(open.sweep().cells.size());
    const int remainingCellCount =
        open.isStale() || isFromOtherBuild(open.sweep()) ? cellCount : countPendingCells(open.sweep());
    sections_->setEnabled(!isRunning);
    // An external method's code may have changed since its cells were computed.
    const bool hasCommands = !listExternalCommands(open.sweep().cells).empty();
    run_->setEnabled(isRunning || remainingCellCount > 0 || hasCommands);
    run_->setToolTip(isRunning ? tr("Stop; finished cells are kept (Esc)")
                               : tr("Compute the cells that are missing or failed (Ctrl+Return)"));
    if (isRunning)
        run_->setText(tr("Cancel"));
    else if (remainingCellCount == cellCount)
        run_->setText(tr("Run"));
    else if (remainingCellCount == 0 && hasCommands)
        run_->setText(tr("Run again"));
    else
        run_->setText(remainingCellCount == 0 ? tr("Finished") : tr("Run the rest"));
}

} // namespace facefactor
