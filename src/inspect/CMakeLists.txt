baton_layer(inspect
  SOURCES
    diagnosis/contest.cc
    diagnosis/diff.cc
    diagnosis/examiner.cc
    diagnosis/partition_operands.cc
    diagnosis/recording.cc
    diagnosis/referee.cc
    diagnosis/sensitivity.cc
    diagnosis/shadow.cc
    diagnosis/trial.cc
    diagnosis/verification.cc
    diagnosis/wording.cc
    dump.cc
    elements.cc
    explain/escape.cc
    explain/explain.cc
    explain/html.cc
    explain/json.cc
    explain/text.cc
    operators.cc
    profile.cc
    seeded_data.cc
    work.cc
  ABOVE backend export graph runtime
  USES absl::str_format absl::strings Eigen3::Eigen)
include(explain/page/embed.cmake)
