#include "ui/pages/recognition/attendance_view.h"

#include "core/io/files/qt_text.h"
#include "core/report/tables/record_tables.h"
#include "ui/models/photo_identification.h"
#include "ui/style/face_pixmap.h"
#include "ui/style/images.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/message_bar.h"
#include "ui/widgets/table_export_button.h"

#include <QLabel>
#include <QPushButton>
#include <QTreeWidget>

#include <array>

namespace facefactor {

namespace {

struct AttendanceListOptions {
    /// Each presence category lists at most this many people; the export is complete.
    int maxListedCount = 300;
};
constexpr AttendanceListOptions attendanceListOptions;

} // namespace

AttendanceView::AttendanceView(SaveQueue& saves)
    : heading_(makeHeadingLabel({}, 1.6)), detail_(makeHintLabel()), warning_(new ErrorLabel), people_(new QTreeWidget),
      buttons_(new QWidget) {
    heading_->setObjectName("attendance");
    people_->setObjectName("attendees");
    people_->setAccessibleName(tr("People, by whether they are present"));
    people_->setHeaderHidden(true);
    people_->setIconSize({26, 26});
    QPushButton* attendance = makeTableExportButton(tr("Export attendance…"), "attendance", saves, [this] {
        return [model = model_, photos = photos_, corrected = correctedAttendance()] {
            return makeAttendanceTable(*model, corrected, photos);
        };
    });
    QPushButton* faces = makeTableExportButton(tr("Export every face…"), "faces", saves, [this] {
        return [model = model_, photos = photos_, results = results_] {
            return makeIdentificationTable(*model, photos, results);
        };
    });
    makeRowLayout(buttons_, attendance, faces, Spacer{1})->setContentsMargins({});
    makeColumnLayout(this, heading_, detail_, warning_, Stretched{people_}, buttons_);

    connect(people_, &QTreeWidget::currentItemChanged, this, [this](const QTreeWidgetItem* item) {
        if (item != nullptr && item->parent() != nullptr)
            emit personSelected(item->data(0, Qt::UserRole).toInt());
    });
    connect(people_, &QTreeWidget::itemChanged, this, [this](const QTreeWidgetItem* item) {
        corrections_[model_->gallery.getPeople()[item->data(0, Qt::UserRole).toInt()]] =
            item->checkState(0) == Qt::Checked ? Presence::Present : Presence::Absent;
        // Queued, because the list is still handling the click.
        QMetaObject::invokeMethod(this, &AttendanceView::refresh, Qt::QueuedConnection);
    });
    refresh();
}

void AttendanceView::setResults(std::shared_ptr<const Model> model, const QStringList& photos,
                                std::vector<IdentifiedFile> results) {
    model_ = std::move(model);
    photos_ = photos;
    results_ = std::move(results);
    refresh();
}

Attendance AttendanceView::correctedAttendance() const {
    Attendance attendance = computeAttendance(std::ssize(model_->gallery.getPeople()), collectResults(results_));
    for (Attendee& each : attendance.people) {
        if (const auto corrected = corrections_.find(model_->gallery.getPeople()[each.person]);
            corrected != corrections_.end())
            each.presence = corrected->second;
    }
    return attendance;
}

void AttendanceView::refresh() {
    warning_->setError({});
    // A person who appears only in an unreadable photo would be listed as absent.
    const auto unreadable =
        std::ranges::find_if(results_, [](const IdentifiedFile& file) { return !file.errorMessage.empty(); });
    const bool isComplete =
        model_ && !results_.empty() && std::ssize(results_) == photos_.size() && unreadable == results_.end();
    buttons_->setEnabled(isComplete);
    const Attendance attendance = isComplete ? correctedAttendance() : Attendance{};
    listPeople(attendance);
    if (unreadable != results_.end()) {
        heading_->setText(tr("No attendance"));
        detail_->setText(tr("%1 could not be read. %2 Open the photos again without it.")
                             .arg(photos_.value(unreadable - results_.begin()), toQString(unreadable->errorMessage)));
        return;
    }
    if (!isComplete) {
        heading_->setText(tr("Who is present?"));
        detail_->setText(photos_.size() > 1 ? tr("Looked at %1 of %2 photos…").arg(results_.size()).arg(photos_.size())
                                            : tr("Open a group photo, or several."));
        return;
    }
    const Index uncertainCount = attendance.countPeople(Presence::Probably);
    heading_->setText(
        tr("%1 of %2 present").arg(attendance.countPeople(Presence::Present)).arg(attendance.people.size()) +
        (uncertainCount > 0 ? tr(", %1 to check").arg(uncertainCount) : QString()));
    detail_->setText(
        tr("In %1, with %2. Tick or untick a name to correct the list.")
            .arg(toQString(formatCount(photos_.size(), "photo", "photos")),
                 attendance.unknownFaceCount == 0
                     ? tr("no unknown face")
                     : toQString(formatCount(attendance.unknownFaceCount, "unknown face", "unknown faces"))));
    if (attendance.faceCount == 0)
        warning_->setError(tr("No face was found, so nobody could be marked as present."));
    else if (!model_->pipeline.getExtractor().getTraits().isPretrained)
        warning_->setError(tr("This model does not use the face network, so it misses most people in ordinary "
                              "photos. Absent here means only not recognised."));
}

void AttendanceView::listPeople(const Attendance& attendance) {
    decltype(listed_) requested;
    for (const Attendee& each : attendance.people)
        requested.emplace_back(model_->gallery.getPeople()[each.person], each.presence);
    // Selecting a name delivers the same results again, which must not reset the scroll position.
    if (std::exchange(listed_, requested) == requested)
        return;
    const QSignalBlocker blocker(people_);
    people_->clear();
    std::vector<const ByteImage*> portraits(attendance.people.size());
    for (std::size_t i = 0; !portraits.empty() && i < model_->gallery.getImages().size(); ++i) {
        if (const GalleryImage& image = model_->gallery.getImages()[i];
            image.person != unlabeled && portraits[image.person] == nullptr)
            portraits[image.person] = &image.thumbnail;
    }
    const std::array kinds{std::tuple(Presence::Present, Qt::Checked, tr("Present (%1)")),
                           std::tuple(Presence::Probably, Qt::PartiallyChecked, tr("Probably present (%1)")),
                           std::tuple(Presence::Absent, Qt::Unchecked, tr("Absent (%1)"))};
    for (const auto& [presence, checkState, title] : kinds) {
        if (attendance.countPeople(presence) == 0)
            continue;
        auto* group = new QTreeWidgetItem(people_, {title.arg(attendance.countPeople(presence))});
        QFont bold = font();
        bold.setBold(true);
        group->setFont(0, bold);
        for (const Attendee& each : attendance.people) {
            if (each.presence != presence || group->childCount() == attendanceListOptions.maxListedCount)
                continue;
            auto* item = new QTreeWidgetItem(group, {formatPersonName(*model_, each.person)});
            item->setIcon(0,
                          makeFacePixmap(toQImage(*portraits[each.person]), people_->iconSize(), devicePixelRatioF()));
            item->setData(0, Qt::UserRole, each.person);
            item->setCheckState(0, checkState);
        }
        group->setExpanded(true);
    }
}

} // namespace facefactor
