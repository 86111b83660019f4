#include "tests/fuzz/mutations.h"

#include "core/base/error.h"
#include "core/io/storage/npy.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>

#include <array>

namespace facefactor::fuzz {
namespace {

constexpr std::array edgeCaseNumbers{"0",   "-1",   "1",     "2",          "3",           "0.5",  "1e-30", "99",
                                     "999", "8000", "65536", "2147483647", "-2147483648", "3e38", "1e300"};
constexpr std::array edgeCaseTokens{"\"", "'", ",", ";",  "\t",   "\n",   "\r",  " ",
                                    "#",  "=", ".", "a.", "/",    "\\",   "nan", "inf",
                                    "[",  "]", "{", "{}", "%1%s", "\xff", "顔",  "\xef\xbb\xbf"};

template <typename List>
auto& chooseRandom(List& list, Random& random) {
    return *std::next(list.begin(), random.uniformInt(static_cast<int>(list.size())));
}

/// False if the text holds no number.
bool replaceNumber(std::string& text, Random& random) {
    static const QRegularExpression number(R"(\d+(\.\d+)?)");
    std::vector<QRegularExpressionMatch> found;
    for (const auto& match : number.globalMatch(QString::fromLatin1(text.data(), std::ssize(text))))
        found.push_back(match);
    if (found.empty())
        return false;
    const auto& match = chooseRandom(found, random);
    text.replace(match.capturedStart(), match.capturedLength(), chooseRandom(edgeCaseNumbers, random));
    return true;
}

QJsonValue mutateJson(const QJsonValue& value, Random& random) {
    const int choice = random.uniformInt(16);
    if (QJsonObject object = value.toObject(); !object.isEmpty() && choice > 0) {
        const QStringList keys = object.keys();
        const QString& key = chooseRandom(keys, random);
        object[key] = choice == 1 ? QJsonValue::Undefined : mutateJson(object.value(key), random);
        return object;
    }
    if (QJsonArray list = value.toArray(); !list.isEmpty() && choice > 0) {
        const int index = random.uniformInt(static_cast<int>(list.size()));
        if (choice == 1)
            list.removeAt(index);
        else if (choice == 2)
            list.append(list.at(index));
        else
            list[index] = mutateJson(list.at(index), random);
        return list;
    }
    if (std::string text = value.toString().toStdString(); value.isString() && choice > 0) {
        if (choice < 3 || !replaceNumber(text, random))
            mutateText(text, random);
        return QString::fromStdString(text);
    }
    if (value.isBool())
        return !value.toBool();
    if (value.isDouble() && choice > 0)
        return choice < 4 ? value.toDouble() + choice - 2
                          : QByteArray(chooseRandom(edgeCaseNumbers, random)).toDouble();
    const std::array<QJsonValue, 5> others{QJsonValue(), QJsonArray(), QJsonObject(), 0, ""};
    return chooseRandom(others, random);
}

/// False if the bytes hold another type of array.
template <typename Array>
bool mutateArray(std::string& bytes, Random& random) {
    Array array;
    try {
        array = decodeNpy<Array>(bytes);
    } catch (const Error&) {
        return false;
    }
    const auto chooseLength = [&](Index length) {
        const std::array<Index, 6> lengths{0, 1, length, length, length + 1, length / 2};
        return chooseRandom(lengths, random);
    };
    if (array.size() == 0 || random.uniformInt(2) == 0) {
        const Index rows = chooseLength(array.rows());
        array.conservativeResizeLike(Array::Ones(rows, Array::IsVectorAtCompileTime ? 1 : chooseLength(array.cols())));
    } else if constexpr (std::is_same_v<typename Array::Scalar, float>) {
        const float value = QByteArray(chooseRandom(edgeCaseNumbers, random)).toFloat();
        if (random.uniformInt(2) == 0)
            array.setConstant(value);
        else
            array(random.uniformInt(static_cast<int>(array.size()))) = value;
    }
    bytes = encodeNpy(array);
    return true;
}

} // namespace

void mutateText(std::string& text, Random& random) {
    constexpr std::size_t maxRepeatLength = 200'000;
    const std::size_t index = random.uniformInt(static_cast<int>(text.size()) + 1);
    const std::string part = text.substr(index, 1 + random.uniformInt(40));
    const std::string word = chooseRandom(edgeCaseTokens, random);
    switch (random.uniformInt(10)) {
    case 0:
        text.replace(index, 1, 1, static_cast<char>(random.uniformInt(256)));
        break;
    case 1:
        text.erase(index, part.size());
        break;
    case 2:
        text.resize(index);
        break;
    case 3:
        text.insert(random.uniformInt(static_cast<int>(text.size()) + 1), part);
        break;
    case 4: {
        const std::string& unit = part.empty() || random.uniformInt(2) == 0 ? word : part;
        std::string repeated;
        for (const std::size_t length = maxRepeatLength >> random.uniformInt(12); repeated.size() < length;)
            repeated += unit;
        text.insert(index, repeated);
        break;
    }
    case 5:
    case 6:
        text.insert(index, word);
        break;
    default:
        replaceNumber(text, random);
    }
}

void mutateMembers(ZipMembers& members, Random& random) {
    if (random.uniformInt(2) == 0) {
        std::string& manifest = members["manifest.json"];
        const QJsonObject object = QJsonDocument::fromJson(QByteArray::fromStdString(manifest)).object();
        manifest = QJsonDocument(mutateJson(object, random).toObject()).toJson(QJsonDocument::Compact).toStdString();
        return;
    }
    std::string& bytes = chooseRandom(members, random).second;
    if (random.uniformInt(8) == 0 || !(mutateArray<Matrix>(bytes, random) || mutateArray<Vector>(bytes, random) ||
                                       mutateArray<ByteImage>(bytes, random)))
        mutateText(bytes, random);
}

} // namespace facefactor::fuzz
