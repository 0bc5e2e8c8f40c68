#include "commands.hpp"

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <cstdio>
#include <exception>
#include <string>

int main(int argc, char** argv) {
  using lambent::tool::Target;

  CLI::App app("Lambent runs ordinary C++ lambdas on CUDA, OpenCL and the CPU.", "lambent");
  app.require_subcommand(0, 1);

  bool as_json = false;
  CLI::App* devices = app.add_subcommand("devices", "List devices and their properties, and why a back end is absent");
  devices->add_flag("--json", as_json, "Print JSON");

  std::string path, target;
  CLI::App* show = app.add_subcommand("show", "Print the kernels in a compiled file: source line, captures, code");
  show->add_option("FILE", path, "An object file, archive, library or program")->required();
  show->add_option("--target", target, "Print only this target's code")
      ->transform(CLI::IsMember({"ptx", "opencl"}, CLI::ignore_case));

  std::vector<std::string> ids;
  CLI::App* selftest =
      app.add_subcommand("selftest", "Run a small kernel on each device, and print its bandwidth and launch cost");
  selftest->add_option("DEVICE", ids, "Only these, such as cuda:0 or cpu");

  for (CLI::App* command : {&app, devices, show, selftest})
    command->set_version_flag("--version", "lambent " LAMBENT_VERSION);

  CLI11_PARSE(app, argc, argv);
  try {
    if (*devices) {
      lambent::tool::list_devices(as_json);
    } else if (*selftest) {
      return lambent::tool::test_devices(ids) ? 0 : 1;
    } else if (*show) {
      lambent::tool::show_kernels(path, target.empty() ? Target::all : target == "ptx" ? Target::ptx : Target::opencl);
    } else {
      std::fputs(app.help().c_str(), stderr);
      return 1;
    }
  } catch (const std::exception& failure) {
    fmt::print(stderr, "lambent: {}\n", failure.what());
    return 1;
  }
}
