#pragma once

#include "core/biometrics/attendance.h"
#include "core/experiment/breakdown.h"
#include "core/io/files/atomic_file.h"
#include "core/io/images/file_identification.h"
#include "core/report/tables/text_table.h"

namespace facefactor {

// Tables with one row per face, person or sample, for CSV export.

// Each file type is identified by its header row, so that one never overwrites another.
extern const FileType identificationTableFiles;
extern const FileType attendanceTableFiles;
extern const FileType clusterTableFiles;
extern const FileType predictionTableFiles;

/// A row for each face, and for each file without a face.
TextTable makeIdentificationTable(const Model& model, const QStringList& files,
                                  const std::vector<IdentifiedFile>& results);

/// A row for each person. `photos` are the paths of the images from which attendance was taken.
TextTable makeAttendanceTable(const Model& model, const Attendance& attendance, const QStringList& photos);

/// A row for each sample whose entry in `people` is not empty. If the images are files, the CSV opens as a dataset.
TextTable makeClusterTable(const Dataset& dataset, const std::filesystem::path& source, const Strings& people,
                           const Indices& otherFaceSamples = {});

/// A row for each test image of each split, with its attributes.
TextTable makePredictionTable(const Dataset& dataset, const std::vector<SplitResult>& splits);

} // namespace facefactor
