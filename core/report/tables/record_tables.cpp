#include "core/report/tables/record_tables.h"

#include "core/data/attributes.h"
#include "core/estimators/metrics/confusion_matrix.h"

#include <array>
#include <format>

namespace facefactor {

const FileType identificationTableFiles{"a list of recognition results", [](const std::filesystem::path& path) {
                                            return fileStartsWith(path, "image,person,status,");
                                        }};
const FileType attendanceTableFiles{
    "an attendance list", [](const std::filesystem::path& path) { return fileStartsWith(path, "person,presence,"); }};
const FileType clusterTableFiles{"a list of clustered images", [](const std::filesystem::path& path) {
                                     return fileStartsWith(path, "path,person,group_size");
                                 }};
const FileType predictionTableFiles{"a list of test images", [](const std::filesystem::path& path) {
                                        return fileStartsWith(path, "split,image,person,best_match,") ||
                                               fileStartsWith(path, "split,image,class,best_match,");
                                    }};

TextTable makeIdentificationTable(const Model& model, const QStringList& files,
                                  const std::vector<IdentifiedFile>& results) {
    TextTable table{"Answers", {{"image", "person", "status", "nearest", "strength", "centre_x", "centre_y", "width"}}};
    for (qsizetype i = 0; i < std::ssize(results); ++i) {
        const std::string image = files[i].toStdString();
        if (results[i].faces.empty())
            table.rows.push_back(
                {image, "", results[i].errorMessage.empty() ? "no face" : results[i].errorMessage, "", "", "", "", ""});
        for (const auto& [box, isDetected, result] : results[i].faces) {
            const std::string& nearest = model.gallery.getPeople()[result.getNearestPerson()];
            constexpr std::array statusByDecision{"match", "probably", "unknown", "uncalibrated"};
            table.rows.push_back({image, result.decision == Decision::Match ? nearest : "",
                                  statusByDecision.at(static_cast<std::size_t>(result.decision)), nearest,
                                  std::format("{:.3f}", result.comparisonScore), std::format("{:.0f}", box.x),
                                  std::format("{:.0f}", box.y), std::format("{:.0f}", box.width)});
        }
    }
    return table;
}

TextTable makeAttendanceTable(const Model& model, const Attendance& attendance, const QStringList& photos) {
    TextTable table{"Attendance", {{"person", "presence", "strength", "photo"}}};
    for (const auto& [person, presence, comparisonScore, photo] : attendance.people) {
        // A person who was marked present manually has no match.
        const bool isSeen = presence != Presence::Absent && comparisonScore > 0;
        table.rows.push_back({model.gallery.getPeople()[person], toText(presence),
                              isSeen ? std::format("{:.2f}", comparisonScore) : "",
                              isSeen ? photos[photo].toStdString() : ""});
    }
    return table;
}

TextTable makeClusterTable(const Dataset& dataset, const std::filesystem::path& source, const Strings& people,
                           const Indices& otherFaceSamples) {
    std::map<std::string, int> sizes;
    for (const std::string& person : people)
        ++sizes[person];
    std::error_code ignored;
    const auto root = std::filesystem::absolute(is_directory(source, ignored) ? source : source.parent_path() / ".");
    TextTable table{"Groups", {{"path", "person", "group_size"}}};
    const std::size_t sampleCount = people.size() - otherFaceSamples.size();
    std::vector<Strings> otherPeople(sampleCount);
    for (std::size_t face = sampleCount; const int sample : otherFaceSamples)
        otherPeople[sample].push_back(people[face++]);
    if (!otherFaceSamples.empty())
        table.rows.front().emplace_back("also_shown");
    for (std::size_t i = 0; i < sampleCount; ++i) {
        const auto file = (root / dataset.samples[i].name).lexically_normal();
        if (people[i].empty())
            continue;
        table.rows.push_back({is_regular_file(file, ignored) ? file.string() : dataset.samples[i].name, people[i],
                              std::to_string(sizes[people[i]])});
        if (!otherFaceSamples.empty())
            table.rows.back().push_back(joinText(otherPeople[i], "; "));
    }
    return table;
}

TextTable makePredictionTable(const Dataset& dataset, const std::vector<SplitResult>& splits) {
    Strings attributes = listAttributeNames(dataset);
    const bool hasTarget = !dataset.targetAttribute.empty();
    std::erase(attributes, hasTarget ? dataset.targetAttribute : attribute::person);
    TextTable table{"Test images", {{"split", "image", "person", "best_match", "score", "result", "place_of_person"}}};
    if (hasTarget)
        table.rows.front() = {"split", "image", "class", "best_match", "score", "result", "rank_of_class"};
    table.rows.front().append_range(attributes);
    for (int split = 0; const SplitResult& result : splits) {
        ++split;
        for (Index probe = 0; probe < std::ssize(result.scores.trueLabels); ++probe) {
            const int sample = result.split.test[probe];
            const int best = predictClass(result.scores, probe);
            const int rank = computeMatedRank(result.scores, probe);
            Strings& row = table.rows.emplace_back(
                Strings{std::to_string(split), dataset.samples[sample].name, getPersonName(dataset, sample),
                        dataset.people[result.people[best]], toText(result.scores.values(best, probe)),
                        rank == 0   ? "stranger"
                        : rank == 1 ? "right"
                                    : "wrong",
                        rank == 0 ? "" : std::to_string(rank)});
            for (const std::string& name : attributes)
                row.push_back(getAttribute(dataset, sample, name));
        }
    }
    return table;
}

} // namespace facefactor
