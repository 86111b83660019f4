#include "ui/widgets/job_bar.h"

#include "core/base/stopwatch.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QProgressBar>
#include <QToolButton>

namespace facefactor {

JobBar::JobBar(Job& job, const QString& title, QWidget* parent) : QWidget(parent) {
    constexpr int steps = 1000;
    QLabel* label = makePlainLabel();
    label->setWordWrap(false);
    label->setMinimumWidth(1);
    label->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    auto* bar = new QProgressBar;
    bar->setAccessibleName(title);
    bar->setTextVisible(false);
    bar->setFixedSize(180, 10);
    auto* cancel = new QToolButton;
    cancel->setText(tr("Cancel"));
    auto* layout = makeRowLayout(this, label, bar, cancel);
    layout->setContentsMargins(0, 0, 0, 0);
    hide();

    const auto watch = std::make_shared<Stopwatch>();
    connect(cancel, &QToolButton::clicked, &job, &Job::cancel);
    connect(&job, &Job::runningChanged, this, [=, this](bool isRunning) {
        *watch = {};
        label->setText(title);
        bar->setRange(0, 0);
        setVisible(isRunning);
    });
    connect(&job, &Job::progressChanged, this, [=](const QString& activity, double fraction) {
        const QString left = formatRemainingTime(watch->getElapsedSeconds(), fraction);
        label->setText(left.isEmpty() ? activity : activity + " · " + left);
        bar->setRange(0, steps);
        bar->setValue(qRound(fraction * steps));
    });
}

QString JobBar::formatRemainingTime(double elapsedSeconds, double fraction) {
    if (elapsedSeconds < 0.5 || fraction < 1e-4 || fraction >= 1)
        return {};
    const double seconds = elapsedSeconds * (1 - fraction) / fraction;
    if (seconds < 90)
        return tr("about %1 s left").arg(std::ceil(seconds));
    return seconds < 5400 ? tr("about %1 min left").arg(std::round(seconds / 60))
                          : tr("about %1 h left").arg(std::round(seconds / 3600));
}

} // namespace facefactor
