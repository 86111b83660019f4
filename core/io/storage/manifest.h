#pragma once

#include "core/base/error.h"
#include "core/data/split.h"
#include "core/estimators/decomposition/solvers/solver.h"
#include "core/io/files/qt_text.h"
#include "core/io/storage/npy.h"
#include "core/io/storage/zip.h"
#include "core/linalg/columns.h"

#include <QJsonArray>
#include <QJsonObject>

#include <algorithm>
#include <format>

/// Records as JSON and .npy arrays. A record is described once, for saving and loading, by an overload of `fields` in
/// this namespace, which calls `visit(key, member)` for each member.
namespace facefactor::stored {

/// `T` is `Record`, const when saving.
template <typename T, typename Record>
concept Is = std::same_as<std::remove_const_t<T>, Record>;

template <typename T>
concept StoredArray = requires { typename T::Scalar; };
template <typename T>
concept StoredMap = requires { typename T::mapped_type; };
template <typename T>
concept StoredList = std::same_as<T, std::vector<typename T::value_type>>;
template <typename T>
concept StoredOptional = std::same_as<T, std::optional<typename T::value_type>>;

inline std::string joinEntryPath(const std::string& parent, const std::string& key) {
    return parent.empty() ? key : parent + "/" + key;
}

inline void requireEntry(bool isValid, const std::string& entry) {
    if (!isValid)
        throw Error(std::format("'{}' is missing or has an impossible value", entry));
}

template <StoredArray Array>
void requireFiniteEntry(const Array& value, const std::string& entry) {
    if constexpr (std::floating_point<typename Array::Scalar>)
        requireEntry(isFinite(value), entry);
}

template <typename T>
QJsonValue encodeEntry(const T& value, const std::string& entry, ZipMembers& arrays) {
    if constexpr (std::same_as<T, std::string>) {
        return toQString(value);
    } else if constexpr (std::same_as<T, std::uint64_t>) {
        // A JSON number keeps only 53 bits.
        return QString::number(value);
    } else if constexpr (std::same_as<T, StopReason>) {
        return toText(value);
    } else if constexpr (std::same_as<T, SplitType>) {
        return getSplitScheme(value).id;
    } else if constexpr (std::is_arithmetic_v<T>) {
        requireEntry(std::isfinite(static_cast<double>(value)), entry);
        return value;
    } else if constexpr (StoredArray<T>) {
        requireFiniteEntry(value, entry);
        arrays[entry + ".npy"] = encodeNpy(value);
        return toQString(entry);
    } else if constexpr (StoredOptional<T>) {
        return value ? encodeEntry(*value, entry, arrays) : QJsonValue();
    } else if constexpr (StoredList<T>) {
        QJsonArray list;
        for (const auto& item : value)
            list.append(encodeEntry(item, joinEntryPath(entry, std::to_string(list.size())), arrays));
        return list;
    } else {
        QJsonObject object;
        const auto encodeMember = [&](const std::string& key, const auto& member) {
            object.insert(toQString(key), encodeEntry(member, joinEntryPath(entry, key), arrays));
        };
        if constexpr (StoredMap<T>) {
            for (const auto& [key, member] : value)
                encodeMember(key, member);
        } else {
            fields(value, encodeMember);
        }
        return object;
    }
}

inline StopReason decodeStopReason(const QJsonValue& json, const std::string& entry) {
    for (const auto reason : {StopReason::Converged, StopReason::TargetReached}) {
        if (json.toString() == toText(reason))
            return reason;
    }
    requireEntry(json.toString() == toText(StopReason::IterationLimit), entry);
    return StopReason::IterationLimit;
}

template <typename Array>
Array decodeArray(const std::string& name, const ZipMembers& arrays) {
    const auto found = arrays.find(name + ".npy");
    try {
        if (found == arrays.end())
            throw Error("it is missing");
        return decodeNpy<Array>(found->second);
    } catch (const Error& error) {
        throw Error(std::format("the array '{}' cannot be read: {}", name, error.what()));
    }
}

template <typename T>
void decodeEntry(T& value, const QJsonValue& json, const std::string& entry, const ZipMembers& arrays) {
    if constexpr (std::same_as<T, std::string>) {
        requireEntry(json.isString(), entry);
        value = json.toString().toStdString();
    } else if constexpr (std::same_as<T, std::uint64_t>) {
        bool isNumber = false;
        value = json.toString().toULongLong(&isNumber);
        requireEntry(isNumber, entry);
    } else if constexpr (std::same_as<T, StopReason>) {
        value = decodeStopReason(json, entry);
    } else if constexpr (std::same_as<T, SplitType>) {
        const auto* found = std::ranges::find(splitSchemes, json.toString().toStdString(), &SplitScheme::id);
        requireEntry(found != splitSchemes.end(), entry);
        value = found->type;
    } else if constexpr (std::same_as<T, bool>) {
        requireEntry(json.isBool(), entry);
        value = json.toBool();
    } else if constexpr (std::same_as<T, int>) {
        value = json.toInt();
        requireEntry(json.isDouble() && value == json.toDouble(), entry);
    } else if constexpr (std::is_floating_point_v<T>) {
        value = static_cast<T>(json.toDouble());
        requireEntry(json.isDouble() && std::isfinite(value), entry);
    } else if constexpr (StoredArray<T>) {
        requireEntry(json.toString() == toQString(entry), entry);
        value = decodeArray<T>(entry, arrays);
        requireFiniteEntry(value, entry);
    } else if constexpr (StoredOptional<T>) {
        // An earlier release may not have had the entry.
        if (!json.isNull() && !json.isUndefined())
            decodeEntry(value.emplace(), json, entry, arrays);
    } else if constexpr (StoredList<T>) {
        requireEntry(json.isArray(), entry);
        for (const QJsonArray list = json.toArray(); const QJsonValue item : list) {
            const std::string index = std::to_string(value.size());
            decodeEntry(value.emplace_back(), item, joinEntryPath(entry, index), arrays);
        }
    } else {
        requireEntry(json.isObject(), entry);
        const QJsonObject object = json.toObject();
        const auto decodeMember = [&](const std::string& key, auto& member) {
            decodeEntry(member, object.value(toQString(key)), joinEntryPath(entry, key), arrays);
        };
        if constexpr (StoredMap<T>) {
            for (const QString& key : object.keys())
                decodeMember(key.toStdString(), value[key.toStdString()]);
        } else {
            fields(value, decodeMember);
        }
    }
}

/// `visit(key, member)` for an entry that earlier releases did not store. If it is missing, `member` is unchanged.
template <typename T>
void visitIfPresent(const char* key, T& member, auto&& visit) {
    if constexpr (std::is_const_v<T>) {
        visit(key, member);
    } else {
        std::optional<T> entry;
        visit(key, entry);
        if (entry)
            member = std::move(*entry);
    }
}

/// Each array goes into `arrays` as a .npy file, and the JSON holds its name.
QJsonObject toManifest(const auto& record, ZipMembers& arrays) {
    return encodeEntry(record, "", arrays).toObject();
}

/// Throws an Error that names the entry that is missing, of the wrong type or not finite.
template <typename Record>
Record fromManifest(const QJsonObject& manifest, const ZipMembers& arrays) {
    Record record;
    decodeEntry(record, manifest, "", arrays);
    return record;
}

} // namespace facefactor::stored
