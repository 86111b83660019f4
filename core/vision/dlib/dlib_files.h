#pragma once

#include "core/vision/network_files.h"

namespace facefactor {

inline constexpr std::string_view dlibBaseUrl =
    "https://raw.githubusercontent.com/ageitgey/face_recognition_models/"
    "e67de717267507d1e9246de95692eb8be736ab61/face_recognition_models/models/";

inline constexpr NetworkFile embeddingFile{"dlib_face_recognition_resnet_model_v1.dat", dlibBaseUrl,
                                           "55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30",
                                           22'466'066, "dlib"};
inline constexpr NetworkFile landmarkFile{"shape_predictor_5_face_landmarks.dat", dlibBaseUrl,
                                          "c4b1e9804792707d3a405c2c16a80a20269e6675021f64a41d30fffafbc41888", 9'150'489,
                                          "dlib"};
inline constexpr NetworkFile detectorFile{"yunet_120x160.onnx",
                                          "https://raw.githubusercontent.com/ShiqiYu/libfacedetection.train/"
                                          "1688402dbd9b9fc4a3a6793810f558b7407ff384/tasks/task1/onnx/",
                                          "50ef07f702a31741ca46a4c0d947773b64143b9362780237bf0d427d6c79bab7", 345'478,
                                          "dlib"};

} // namespace facefactor
