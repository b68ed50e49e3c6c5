#pragma once

#include <map>
#include <string>
#include <vector>

#include "script/reader.h"

namespace longshore::script {

// A script with the world around it, and all that reading it showed.
class TestJob : public Host {
 public:
  explicit TestJob(std::string text, Utility utility = Utility::kMultiLoad)
      : script_{"job", std::move(text)}, utility_(utility) {}

  TestJob& With(const std::string& name, std::string content) {
    outside_[name] = std::move(content);
    return *this;
  }

  [[nodiscard]] Preview Dry() const {
    return PreviewScript(script_, utility_, [this](const std::string& path) -> std::optional<std::string> {
      if (!outside_.contains(path)) return std::nullopt;
      return outside_.at(path);
    });
  }

  // Whole messages, with a ? before those that the job may never meet.
  [[nodiscard]] std::string Problems() const {
    std::string text;
    for (const Finding& finding : Dry().problems)
      text += (finding.certain ? "" : "? ") + finding.error.Describe() + '\n';
    return text;
  }

  std::vector<Step> Read() {
    Reader reader(script_, utility_, Dry(), *this);
    std::vector<Step> steps;
    while (std::optional<Step> step = reader.Next()) {
      steps.push_back(std::move(*step));
      tests_return_code.push_back(reader.NextTestsReturnCode());
    }
    return steps;
  }

  template <typename Action>
  std::vector<Action> All() {
    std::vector<Action> actions;
    for (const Step& step : Read()) {
      if (const auto* action = std::get_if<Action>(&step.action)) actions.push_back(*action);
    }
    return actions;
  }

  std::string Canonical() {
    std::string text;
    for (const Step& step : Read()) text += step.canonical.empty() ? "" : step.canonical + '\n';
    return text;
  }

  std::optional<VariableValue> SystemVariable(std::string_view name) override {
    if (name == "SYSRC") return 3807;
    if (name == "SYSDAY") return "MON";
    return std::nullopt;
  }
  std::string ReadRunFile(const std::string& path) override { return Outside(path); }
  std::string Accept(const AcceptRequest& request) override {
    requests.push_back(request);
    return Outside(request.name);
  }
  void EchoUnit(const Echo& echo) override {
    log += (echo.skipped ? "skipped " : "") + echo.text + '\n';
    if (!echo.substituted.empty()) log += "-> " + echo.substituted + '\n';
  }
  void Warn(const std::string& message) override { log += "warning: " + message + '\n'; }
  std::optional<std::string> ReadLine(bool continued) override {
    if (typed.empty()) return std::nullopt;
    log += continued ? "... " : "> ";
    std::string line = typed.front();
    typed.erase(typed.begin());
    return line;
  }

  std::string log;
  std::vector<std::string> typed;
  std::vector<AcceptRequest> requests;
  std::vector<bool> tests_return_code;

 private:
  [[nodiscard]] std::string Outside(const std::string& name) const {
    if (!outside_.contains(name)) throw UserError("cannot read " + name);
    return outside_.at(name);
  }

  Script script_;
  Utility utility_;
  std::map<std::string, std::string> outside_;
};

inline constexpr const char* kStart = ".LOGTABLE lg; .LOGON h/u,p;\n";

}  // namespace longshore::script
