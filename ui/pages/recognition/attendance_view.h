#pragma once

#include "core/biometrics/attendance.h"
#include "core/io/images/file_identification.h"

#include <QWidget>

class QLabel;
class QTreeWidget;

namespace facefactor {

class ErrorLabel;
class SaveQueue;

/// Lists people as present, probably present or absent. The user can override each entry with a check box.
class AttendanceView : public QWidget {
    Q_OBJECT

public:
    explicit AttendanceView(SaveQueue& saves);

    /// The results cover a prefix of `photos` while identification is running. A null `model` clears the view.
    void setResults(std::shared_ptr<const Model> model, const QStringList& photos, std::vector<IdentifiedFile> results);
    /// Discards the user's overrides.
    void clearCorrections() { corrections_.clear(); }

signals:
    void personSelected(int person);

private:
    [[nodiscard]] Attendance correctedAttendance() const;
    void refresh();
    void listPeople(const Attendance& attendance);

    std::shared_ptr<const Model> model_;
    QStringList photos_;
    std::vector<IdentifiedFile> results_;
    /// Keyed by name, because person indices change when the model is edited.
    std::map<std::string, Presence> corrections_;
    /// The displayed entries.
    std::vector<std::pair<std::string, Presence>> listed_;
    QLabel* heading_;
    QLabel* detail_;
    ErrorLabel* warning_;
    QTreeWidget* people_;
    QWidget* buttons_;
};

} // namespace facefactor
