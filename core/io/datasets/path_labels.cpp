#include "core/io/datasets/path_labels.h"

#include "core/base/cancellation.h"
#include "core/data/attributes.h"
#include "core/io/datasets/file_names.h"
#include "core/io/datasets/name_pattern.h"
#include "core/io/datasets/path_attributes.h"
#include "core/io/files/qt_text.h"

#include <algorithm>
#include <format>
#include <set>

namespace facefactor {
namespace {

/// The directories at one depth below the root.
struct DirectoryLevel {
    std::string pattern;
    std::set<std::string_view> names{};
    std::set<std::string_view> paths{};
    std::size_t imageCount = 0;
};

/// Only the levels that contain more than half of the images.
std::vector<DirectoryLevel> listDirectoryLevels(const Strings& paths) {
    std::vector<DirectoryLevel> levels;
    for (const std::string_view path : paths) {
        std::size_t start = 0;
        for (std::size_t depth = 0, end = 0; (end = path.find('/', start)) != std::string_view::npos; ++depth) {
            if (depth == levels.size())
                levels.push_back({depth == 0 ? "{person}/*" : "*/" + levels.back().pattern});
            levels[depth].names.insert(path.substr(start, end - start));
            levels[depth].paths.insert(path.substr(0, end));
            ++levels[depth].imageCount;
            start = end + 1;
        }
    }
    std::erase_if(levels, [&](const DirectoryLevel& level) { return 2 * level.imageCount <= paths.size(); });
    return levels;
}

bool hasPartitionNames(const DirectoryLevel& level) {
    static const QRegularExpression expression(
        R"(^(train(ing)?|test(ing)?|val(id(ation)?)?|dev|gallery|probes?|(fe)?males?|(wo)?men|images?|photos?|)"
        R"(pictures?|faces|data|session|part|fold|batch|dis[ck])?[ _-]?(set|data|images)?(?<=[a-z _-])[ _-]?\d*$)",
        QRegularExpression::CaseInsensitiveOption);
    return std::ranges::all_of(level.names, [](auto name) { return expression.match(toQString(name)).hasMatch(); });
}

/// Whether a few `outer` directories each contain mostly the same many names, as in "indoors/alice" and
/// "outdoors/alice".
bool groupsPeople(const DirectoryLevel& outer, const DirectoryLevel& inner) {
    return inner.names.size() > 2 * outer.names.size() && 2 * inner.paths.size() >= 3 * inner.names.size();
}

/// Whether at least half of the directories are named like photo albums: by date, event or device.
bool hasAlbumNames(const DirectoryLevel& level) {
    static const QRegularExpression expression(
        R"((^| )(19|20)\d\d( |[_.-][01]\d)|\D (19|20)\d\d$|^\d{3}(apple|canon|andro|media|msdcf|nikon)|)"
        R"((^|[ _-])(albums?|camera( roll)?|dcim|screenshots|downloads|whatsapp|trip|holidays?|vacation|wedding|)"
        R"(birthday|party|christmas)($|[ _-]))",
        QRegularExpression::CaseInsensitiveOption);
    const auto albumCount =
        std::ranges::count_if(level.names, [](auto name) { return expression.match(toQString(name)).hasMatch(); });
    return 2 * albumCount >= std::ssize(level.names);
}

struct PathProposal : PatternProposal {
    /// Every image is in a per-person directory, so the labels need no confirmation.
    bool isCertain = false;
};

PathProposal proposePatterns(const Strings& paths, std::size_t wrapperDepth, bool usesFirstGuessVersion) {
    const std::vector<DirectoryLevel> levels = listDirectoryLevels(paths);
    const auto isAlbumLevel = [&](const DirectoryLevel& level) {
        return !usesFirstGuessVersion && hasAlbumNames(level);
    };
    std::vector<const DirectoryLevel*> likely;
    Strings directoryChoices;
    for (const auto& level : levels) {
        if (level.names.size() < 2)
            continue;
        directoryChoices.push_back(level.pattern);
        if (!hasPartitionNames(level) && !isAlbumLevel(level))
            likely.push_back(&level);
    }

    PathProposal proposal;
    if (likely.empty()) {
        proposal = {proposeFilePatterns(paths, usesFirstGuessVersion)};
    } else {
        const DirectoryLevel& level = *likely[likely.size() > 1 && groupsPeople(*likely[0], *likely[1]) ? 1 : 0];
        proposal.best = level.pattern;
        proposal.isCertain = level.imageCount == paths.size();
    }
    // In "alice/front.jpg" and "alice/left.jpg" the directory is the person; in "class/Ada Moor.jpg" it is not.
    const auto startsInLowerCase = [](const std::string& path) { return toQString(getFileName(path)).at(0).isLower(); };
    const bool hasNoNames = proposal.best.empty() || (!usesFirstGuessVersion && proposal.best == wholeNamePattern &&
                                                      std::ranges::any_of(paths, startsInLowerCase));
    if (hasNoNames && levels.size() > wrapperDepth && !isAlbumLevel(levels.back()) &&
        (levels.back().names.size() > 1 || !hasPartitionNames(levels.back())))
        proposal.best = levels.back().pattern;

    std::ranges::move(directoryChoices, std::back_inserter(proposal.choices));
    std::erase(proposal.choices, proposal.best);
    if (!proposal.best.empty())
        proposal.choices.insert(proposal.choices.begin(), proposal.best);
    return proposal;
}

void applyPattern(LoadedDataset& loaded, const NamePattern& pattern, const ReadOptions& options,
                  const std::string& skipReason) {
    std::vector<Sample>& samples = loaded.dataset.samples;
    if (std::ranges::none_of(samples, [&](const Sample& sample) { return pattern.matchesPath(sample.name); }))
        throw Error(std::format("The name pattern '{}' matches no file. The names look like '{}'.",
                                loaded.resolvedOptions.namePattern.value_or(""), samples.front().name),
                    field::dataset);
    Strings people;
    for (Sample& sample : samples) {
        throwIfCanceled();
        people.push_back(pattern.extractPerson(sample.name));
        addAttributes(sample, pattern.extractAttributes(sample.name));
    }
    if (!options.labelFile && !std::ranges::all_of(people, &std::string::empty))
        assignLabels(loaded, people, options, skipReason);
}

std::string describeUnmatchedName(const std::string& pattern) {
    return std::format("Its name does not match the pattern '{}'.", pattern);
}

} // namespace

void assignLabels(LoadedDataset& loaded, const Strings& people, const ReadOptions& options,
                  const std::string& skipReason) {
    Dataset& dataset = loaded.dataset;
    assignPeople(dataset, people);
    if (!std::ranges::contains(dataset.samples, unlabeled, &Sample::person))
        return;
    loaded.resolvedOptions.keepsUnlabeled = options.keepsUnlabeled.value_or(false);
    if (options.keepsUnlabeled == true)
        return;
    for (const Sample& sample : dataset.samples) {
        if (sample.person == unlabeled)
            dataset.skipped.push_back({sample.name, skipReason});
    }
    std::erase_if(dataset.samples, [](const Sample& sample) { return sample.person == unlabeled; });
}

LoadedDataset labelByPath(Dataset dataset, const ReadOptions& options, std::size_t wrapperDepth) {
    if (!std::ranges::is_sorted(dataset.samples, naturalLess, &Sample::name))
        std::ranges::sort(dataset.samples, naturalLess, &Sample::name);
    Strings paths;
    std::ranges::transform(dataset.samples, std::back_inserter(paths), &Sample::name);
    PathProposal proposal =
        options.labelFile ? PathProposal{} : proposePatterns(paths, wrapperDepth, options.usesFirstGuessVersion());

    LoadedDataset loaded{std::move(dataset)};
    const std::string patternText(trimWhitespace(options.namePattern.value_or(proposal.best)));
    if (options.namePattern || !options.labelFile)
        loaded.resolvedOptions.namePattern = patternText;
    if (!patternText.empty())
        applyPattern(loaded, NamePattern(patternText), options,
                     patternText.contains('/') && patternText == proposal.best ? "It is not in a person's folder."
                                                                               : describeUnmatchedName(patternText));
    loaded.dataset.hasUnconfirmedLabels = !options.namePattern && !proposal.isCertain && !loaded.dataset.people.empty();
    if (!options.labelFile)
        addPathAttributes(loaded.dataset);
    loaded.namePatterns = std::move(proposal.choices);
    std::ranges::sort(loaded.dataset.skipped, naturalLess, &SkippedFile::path);
    return loaded;
}

void labelListByPath(LoadedDataset& loaded, const ReadOptions& options) {
    const std::vector<Sample>& samples = loaded.dataset.samples;
    // The directories that all paths share are not part of what a pattern describes, unless it needs them to match.
    const std::string first = samples.front().name;
    const auto shortenRoot = [&](std::size_t length) { return length < 2 ? 0 : first.rfind('/', length - 2) + 1; };
    std::size_t rootLength = first.rfind('/') + 1;
    for (const Sample& sample : samples) {
        while (!sample.name.starts_with(std::string_view(first).substr(0, rootLength)))
            rootLength = shortenRoot(rootLength);
    }
    Strings paths;
    for (const Sample& sample : samples)
        paths.push_back(sample.name.substr(rootLength));
    loaded.namePatterns = proposePatterns(paths, 0, false).choices;
    const std::string text(trimWhitespace(options.namePattern.value_or("")));
    loaded.resolvedOptions.namePattern = text;
    if (text.empty())
        return;
    while (rootLength > 0 && text.contains('/') && !NamePattern(text, rootLength).matchesPath(first))
        rootLength = shortenRoot(rootLength);
    applyPattern(loaded, NamePattern(text, rootLength), options, describeUnmatchedName(text));
}

} // namespace facefactor
