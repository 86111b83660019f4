#pragma once

#include "core/biometrics/face_identifier.h"

namespace facefactor {

enum class Presence { Present, Probably, Absent };

struct Attendee {
    /// An index into the gallery's people.
    int person = 0;
    Presence presence = Presence::Absent;
    /// The score of the person's best match, and the index of its photo. Both are 0 if the person is absent.
    float comparisonScore = 0;
    int photoIndex = 0;
};

struct Attendance {
    /// Everyone in the gallery, in its order.
    std::vector<Attendee> people{};
    /// Totals over all photos: every face, and the faces that are neither a match nor a possible match.
    int faceCount = 0;
    int unknownFaceCount = 0;

    [[nodiscard]] Index countPeople(Presence presence) const {
        return std::ranges::count(people, presence, &Attendee::presence);
    }
};

const char* toText(Presence presence);

/// The presence of each of a gallery's `personCount` people in any of the photos.
Attendance computeAttendance(Index personCount, const std::vector<std::vector<IdentificationResult>>& resultsByPhoto);

} // namespace facefactor
