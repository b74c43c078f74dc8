#include "profiling/io/facts.h"

#include "profiling/base/json_fields.h"

namespace ks {

void mapFields(auto& field, InputFile& file) {
  field.named("role", file.role, std::array{"cloud", "left", "right", "truth", "calibration"});
  field("path", file.path);
  field("bytes", file.bytes);
  field("sha256", file.sha256);
}

void mapFields(auto& field, CloudFacts& cloud) {
  field("points", cloud.points);
  field("finite_points", cloud.finitePoints);
  field("min", cloud.min);
  field("max", cloud.max);
  field("mean", cloud.mean);
  field("origin", cloud.origin);
  field("clouds", cloud.clouds);
  field("colour", cloud.hasColour);
  field("intensity", cloud.hasIntensity);
  field.ifPresent("columns", cloud.rawColumns);
}

void mapFields(auto& field, GroundTruthFacts& truth) {
  field("valid_pixels", truth.validPixels);
  field("min", truth.min);
  field("max", truth.max);
  field("mean", truth.mean);
  field("fits", truth.fits);
}

void mapFields(auto& field, CalibrationFacts& calibration) {
  field("format", calibration.format);
  field("focal", calibration.values.focal);
  field("cx", calibration.values.cx);
  field("cy", calibration.values.cy);
  field("doffs", calibration.values.doffs);
  field("baseline", calibration.values.baseline);
}

void mapFields(auto& field, PairFacts& pair) {
  field("width", pair.width);
  field("height", pair.height);
  field("truth", pair.groundTruth);
  field("calibration", pair.calibration);
  field("side_by_side", pair.sideBySide);
}

void mapFields(auto& field, Unused& unused) {
  field("arrays", unused.arrays);
  field("columns", unused.columns);
  field("files", unused.files);
}

void mapFields(auto& field, InputFacts& facts) {
  field("kind", facts.kind);
  field("name", facts.name);
  field.ifPresent("format", facts.format);
  field.inlined("points", facts.cloud);
  field.inlined("width", facts.pair);
  field.ifPresent("tensors", facts.tensors);
  field("notes", facts.notes);
  field.ifPresent("port_notes", facts.portNotes);
  field("unused", facts.unused);
  field("files", facts.files);
}

Json toJson(const InputFacts& facts) { return encodeFields(facts); }
void fromJson(const Json& json, InputFacts& facts) { decodeFields(json, facts); }

}  // namespace ks
