#include "core/biometrics/attendance.h"

#include <array>

namespace facefactor {

const char* toText(Presence presence) {
    return std::array{"present", "probably", "absent"}.at(static_cast<std::size_t>(presence));
}

Attendance computeAttendance(Index personCount, const std::vector<std::vector<IdentificationResult>>& resultsByPhoto) {
    Attendance attendance;
    for (int person = 0; person < personCount; ++person)
        attendance.people.push_back({person});
    for (int photo = 0; photo < std::ssize(resultsByPhoto); ++photo) {
        for (const IdentificationResult& result : resultsByPhoto[photo]) {
            const bool isMatch = result.decision == Decision::Match;
            Attendee& attendee = attendance.people[result.getNearestPerson()];
            ++attendance.faceCount;
            if (!isMatch && result.decision != Decision::PossibleMatch)
                ++attendance.unknownFaceCount;
            else if (attendee.presence == Presence::Absent || result.comparisonScore > attendee.comparisonScore)
                attendee = {attendee.person, isMatch ? Presence::Present : Presence::Probably, result.comparisonScore,
                            photo};
        }
    }
    return attendance;
}

} // namespace facefactor
